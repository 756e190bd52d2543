//! The channels that people use, each a thin layer over the same turn.

use super::routes::Routes;

/// Flags of `turnwise serve`, which are also `TURNWISE_*` variables and settings of its file.
#[derive(Clone, Default, clap::Args)]
pub struct ChannelSettings {}

pub fn routes(routes: Routes) -> Routes {
    routes
}
