//! `turnwise init`.

use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::check::describe;
use super::terminal::{print, write_file};
use crate::assemble::Agent;
use crate::authoring::{Draft, draft, guesses};
use crate::domain::{DEFAULT_LANGUAGE, Folder, Kind, Language, Table, identifier, read_at_most};

#[derive(clap::Args)]
pub struct Args {
    /// A spreadsheet (.xlsx, .xls, .ods or CSV) or a JSON file, with one row for each thing that callers may be offered
    catalog: PathBuf,
    /// The folder to write [default: the domain's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The domain's name [default: from the catalog's file name]
    #[arg(long)]
    name: Option<String>,
    /// What one row is, such as "hotel" [default: from the name]
    #[arg(long)]
    entity: Option<String>,
    /// The column that names a row [default: a guess]
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    #[arg(long, default_value = DEFAULT_LANGUAGE, value_parser = Vec::from_iter(Language::bundled_names()))]
    language: String,
    /// Whose way of writing dates, numbers and phone numbers to follow, such as GB or US
    #[arg(long)]
    region: Option<String>,
    /// The sheet of a workbook [default: the first that holds a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

/// Words of a file's name that say nothing of what is in it.
const FILLERS: [&str; 8] = ["db", "data", "list", "catalog", "catalogue", "export", "sheet1", "our"];

/// `hotels` is about a `hotel`.
fn entity_of(name: &str, language: &Language) -> anyhow::Result<String> {
    let last = name
        .rsplit(['_', '-'])
        .find(|word| word.len() > 2 && word.chars().all(char::is_alphabetic) && !FILLERS.contains(word));
    Ok(last.map_or_else(|| language.entity(Kind::Search), |word| Ok(language.singular(word)))?.into())
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let path = args.catalog.display().to_string();
    let bytes = read_at_most(&args.catalog, Table::most_bytes(&path)).with_context(|| path.clone())?;
    let (table, _) = Table::read(&path, &bytes, args.sheet.as_deref())?;
    let stem = identifier(&args.catalog.file_stem().unwrap_or_default().to_string_lossy());
    let telling: Vec<&str> =
        stem.split('_').filter(|word| word.is_ascii() && !word.is_empty() && !FILLERS.contains(word)).collect();
    let name = args.name.unwrap_or_else(|| if telling.is_empty() { "catalog".into() } else { telling.join("_") });
    let language = Language::bundled(&args.language)?;
    let entity = args.entity.map_or_else(|| entity_of(&name.to_lowercase(), &language), Ok)?;
    let file = &*format!("catalog.{}", Table::ending_for(&path));
    let region = args.region.as_deref();
    let drafted = draft(
        &table,
        &Draft { name: &name, entity: &entity, language: &args.language, region, file, key: args.key.as_deref() },
    )?;

    // Nothing is written unless it loads, and nothing is overwritten.
    let files = [(file, bytes), ("domain.toml", drafted.settings.into_bytes())];
    let agent = Agent::load(Folder::of_bytes("", files.clone())).map_err(|error| match error.file == file {
        true => crate::domain::DomainError { file: path, ..error },
        false => error,
    })?;
    let out = args.out.unwrap_or_else(|| name.into());
    for (file, bytes) in &files {
        let path = out.join(file);
        ensure!(
            !path.exists() || std::fs::read(&path).is_ok_and(|there| there == *bytes),
            "{} is there already; choose another folder with --out",
            path.display()
        );
    }
    std::fs::create_dir_all(&out).with_context(|| out.display().to_string())?;
    files.iter().try_for_each(|(file, bytes)| write_file(&out.join(file), bytes))?;
    print(describe(&agent))?;
    guesses(agent.domain()).iter().chain(&drafted.notes).for_each(|line| eprintln!("  {line}"));
    eprintln!("Wrote {}. Next: turnwise chat --domain {}", out.join("domain.toml").display(), out.display());
    Ok(())
}
