//! The schema's changes, compiled in. sqlx's own macro for this would build sqlx and its TLS a second time.

use include_dir::{Dir, File, include_dir};
use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

pub static POSTGRES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations/postgres");
pub static SQLITE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations/sqlite");

fn migration(file: &'static File<'_>) -> Option<Migration> {
    let (version, name) = file.path().to_str()?.strip_suffix(".sql")?.split_once('_')?;
    let sql = file.contents_utf8()?.into_sql_str();
    Some(Migration::new(version.parse().ok()?, name.replace('_', " ").into(), MigrationType::Simple, sql, false))
}

/// It accepts a database that a later release has migrated further, as during a rolling upgrade.
pub fn migrator(folder: &'static Dir<'_>) -> Migrator {
    let mut migrator = Migrator::with_migrations(folder.files().filter_map(migration).collect());
    migrator.set_ignore_missing(true);
    migrator
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn they_are_as_sqlx_reads_them_from_their_folders() {
        for (folder, name) in [(&POSTGRES, "postgres"), (&SQLITE, "sqlite")] {
            let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations").join(name);
            let gist = |all: &Migrator| {
                Vec::from_iter(all.iter().map(|it| (it.version, it.description.clone(), it.checksum.clone(), it.no_tx)))
            };
            assert_eq!(gist(&migrator(folder)), gist(&Migrator::new(path).await.unwrap()));
        }
    }
}
