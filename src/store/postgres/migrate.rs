//! Bringing Postgres's schema up to date. If it already is, that takes no right but to read.

use sqlx::migrate::{Migrate, MigrateError, Migrator};
use sqlx::{Connection, PgConnection};

use crate::store::{Result, StoreError, migrations};

/// Replicas that start together take turns. The key is "turnwise" in ASCII.
const LOCK: &str = "SELECT pg_advisory_xact_lock(x'7475726e77697365'::BIGINT)";
const INSUFFICIENT_PRIVILEGE: &str = "42501";

/// It is all one transaction, with that transaction's lock, since a pooler keeps a session for no longer.
pub async fn run(connection: &mut PgConnection) -> Result<()> {
    let mut migrator = migrations::migrator(&migrations::POSTGRES);
    migrator.set_locking(false);
    let mut transaction = connection.begin().await?;
    sqlx::raw_sql(LOCK).execute(&mut *transaction).await?;
    if !is_up_to_date(&migrator, &mut transaction).await? {
        migrator.run_direct(None, &mut *transaction, false).await.map_err(with_advice)?;
    }
    Ok(transaction.commit().await?)
}

/// sqlx would begin with `CREATE TABLE IF NOT EXISTS`, which needs the right to create even if the table exists.
async fn is_up_to_date(migrator: &Migrator, connection: &mut PgConnection) -> Result<bool> {
    let table = "_sqlx_migrations";
    let exists = sqlx::query_scalar::<_, bool>("SELECT to_regclass($1) IS NOT NULL").bind(table);
    if !exists.fetch_one(&mut *connection).await? {
        return Ok(false);
    }
    let applied = connection.list_applied_migrations(table).await?;
    Ok(migrator.iter().all(|ours| applied.iter().any(|it| it.version == ours.version && it.checksum == ours.checksum)))
}

fn with_advice(error: MigrateError) -> StoreError {
    match &error {
        MigrateError::Execute(sqlx::Error::Database(refusal))
        | MigrateError::ExecuteMigration(sqlx::Error::Database(refusal), _)
            if refusal.code().as_deref() == Some(INSUFFICIENT_PRIVILEGE) =>
        {
            StoreError::Database(format!(
                "the schema is not up to date, and this role may not change it ({}); run `turnwise migrate` as its owner",
                refusal.message()
            ))
        }
        _ => error.into(),
    }
}
