//! `turnwise export`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use flate2::write::GzEncoder;

use super::database::{StoredDomain, actor};
use crate::service::transfer::Exporter;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: StoredDomain,
    /// Instead of standard output; gzipped if it ends in .gz
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

async fn write_all(mut exporter: Exporter, out: impl Write) -> anyhow::Result<usize> {
    let (mut out, mut count) = (BufWriter::with_capacity(1 << 16, out), 0);
    while let Some(calls) = exporter.page().await? {
        for call in &calls {
            serde_json::to_writer(&mut out, call).map_err(std::io::Error::from)?;
            out.write_all(b"\n")?;
        }
        count += calls.len();
    }
    out.flush()?;
    Ok(count)
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (store, bot) = args.target.open(false).await?;
    let exporter = Exporter::new(store.clone(), bot.domain());
    let count = match &args.out {
        None => write_all(exporter, std::io::stdout()).await?,
        Some(path) => {
            let file = File::create(path).with_context(|| path.display().to_string())?;
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
                let mut zipped = GzEncoder::new(file, flate2::Compression::fast());
                let count = write_all(exporter, &mut zipped).await?;
                zipped.finish().map(|_| count)?
            } else {
                write_all(exporter, file).await?
            }
        }
    };
    store.write().await?.record(&bot.domain().name, &actor(), &format!("exported {count} dialogues")).await?;
    eprintln!("Exported {count} dialogues.");
    Ok(())
}
