//! `turnwise export`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;

use super::Fault;
use super::database::{StoredDomain, actor};
use super::draft::{self, Draft, Readers};
use crate::service::transfer::Exporter;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: StoredDomain,
    /// Instead of standard output; gzipped if it ends in .gz
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Vouch that no slot was sensitive in the dialogues that release 0.1.0 stored, and write their words
    #[arg(long)]
    none_was_sensitive: bool,
}

async fn write_all(exporter: &mut Exporter, out: impl Write) -> anyhow::Result<usize> {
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

pub fn explain_withheld(exporter: &Exporter) {
    for (id, error) in exporter.unreadable() {
        eprintln!("Dialogue {id} was left out: {error}");
    }
    if let count @ 1.. = exporter.undelivered_withheld() {
        eprintln!("{count} forms that are not yet delivered were withheld. Keep this database until they have been.");
    }
    if let count @ 1.. = exporter.withheld_as_unknown() {
        eprintln!(
            "The words of {count} dialogues were withheld: release 0.1.0 stored them under other domain files, in which a \
             slot may have been sensitive. If none was, export them with --none-was-sensitive."
        );
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (store, agent) = args.target.open(false).await?;
    let record = async |action: &str| store.write().await?.record(&agent.domain().name, &actor(), action).await;
    let mut exporter = Exporter::new(store.clone(), agent.domain()).trusting_unknown(args.none_was_sensitive);
    let mut draft = args.out.as_deref().map(|path| Draft::new(path, Readers::Owner)).transpose()?;
    // Beforehand, so that an export which is cut short leaves a trace too.
    record(if args.none_was_sensitive {
        "began an export, vouching that no slot was sensitive"
    } else {
        "began an export"
    })
    .await?;
    let is_zipped =
        args.out.as_deref().and_then(Path::extension).is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let count = match &draft {
        None => {
            draft::make_output_private();
            write_all(&mut exporter, std::io::stdout()).await?
        }
        Some(draft) if is_zipped => {
            let mut zipped = GzEncoder::new(draft.file(), flate2::Compression::fast());
            let count = write_all(&mut exporter, &mut zipped).await?;
            zipped.finish().map(|_| count)?
        }
        Some(draft) => write_all(&mut exporter, draft.file()).await?,
    };
    let left_out = exporter.unreadable().len();
    if let Some(draft) = draft.as_mut().filter(|_| left_out > 0) {
        eprintln!("The export is incomplete, and goes to {}.", draft.divert("incomplete-").display());
    }
    draft.map(Draft::finish).transpose()?;
    record(&format!("exported {count} dialogues")).await?;
    eprintln!("Exported {count} dialogues.");
    explain_withheld(&exporter);
    if left_out > 0 {
        let message = format!("{left_out} dialogues cannot be read, and were not exported; all the others were");
        return Err(Fault(message).into());
    }
    Ok(())
}
