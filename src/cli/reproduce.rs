//! `turnwise reproduce`.

use std::path::PathBuf;

use anyhow::Context;

use super::domain::DomainArgs;
use super::terminal::{print, progress};
use crate::reproduce::{Experiment, Run, experiments};

#[derive(clap::Args)]
pub struct Args {
    /// The experiments to run, by name or by the number of a figure; all of them if none is named
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// List the experiments
    #[arg(long)]
    list: bool,
    /// Small runs, which show that the experiments work and little else
    #[arg(long)]
    quick: bool,
    /// Independent runs of each [default: 20, or 4 with --quick]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: Option<u64>,
    /// Where the SVG charts and CSV tables go
    #[arg(long, default_value = "reproduced", value_name = "DIR")]
    out: PathBuf,
    /// The corpus, for the experiments that learn from one
    #[arg(long, value_name = "CORPUS")]
    corpus: Option<PathBuf>,
    #[command(flatten)]
    domain: DomainArgs,
}

fn chosen(args: &Args) -> anyhow::Result<Vec<Experiment>> {
    let all = experiments();
    if args.names.is_empty() {
        return Ok(all.into_iter().filter(|experiment| args.corpus.is_some() || !experiment.needs_corpus).collect());
    }
    let named = |name: &String| {
        all.iter().find(|experiment| experiment.answers_to(name)).copied().with_context(|| {
            let names: Vec<&str> = all.iter().map(|experiment| experiment.name).collect();
            format!("there is no experiment \"{name}\"; expected one of: {}", names.join(", "))
        })
    };
    args.names.iter().map(named).collect()
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.list {
        return experiments().iter().try_for_each(|one| print(format!("{:10} {}", one.name, one.description)));
    }
    let experiments = chosen(&args)?;
    let Args { quick, seeds, out, corpus, domain, .. } = args;
    // An experiment keeps its own domain unless another is named.
    let folder = domain.domain.is_some().then(|| domain.folder()).transpose()?;
    let domain = folder.as_ref().map(ToString::to_string);
    std::fs::create_dir_all(&out).with_context(|| out.display().to_string())?;
    let run = Run { quick, seeds: seeds.unwrap_or(if quick { 4 } else { 20 }), out, corpus, domain };

    let bar = progress("reproducing", experiments.len());
    for Experiment { name, description, run: experiment, .. } in experiments {
        bar.set_message(name);
        let findings = experiment(&run).context(name)?;
        let rows = findings.iter().map(|finding| (&finding.label, finding.estimate.mean, finding.estimate.margin));
        run.table(&format!("{name}-findings"), &["finding", "mean", "margin"], rows)?;
        bar.suspend(|| {
            print(format!("{name}: {description}"))?;
            findings.iter().try_for_each(|one| print(format!("  {:>16}  {}", one.estimate.to_string(), one.label)))
        })?;
        bar.inc(1);
    }
    Ok(())
}
