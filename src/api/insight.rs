//! Admin routes for looking back over stored dialogues, and into the policy.

use super::routes::Routes;

pub fn routes(routes: Routes) -> Routes {
    routes
}
