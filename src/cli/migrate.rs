//! `turnwise migrate`, for a database whose servers have no right to change its schema.

use super::database::Database;
use super::terminal;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    database: Database,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    Store::open(&args.database.url(), false).await?.close().await;
    terminal::print("The schema is up to date.")
}
