//! How near each kind of simulated caller comes to real callers whom it was not fitted to.

use super::split::Split;
use crate::corpus::Record;
use crate::corpus::imitate::{Demonstrations, Frequencies, Mixer};
use crate::reproduce::{Finding, Run};
use crate::simulate::{Callers, Population};

pub fn run(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let Split { manager, train, test } = Split::of(run)?;
    let watch = |records: &[Record]| {
        let mut seen = Demonstrations::default();
        records.iter().try_for_each(|one| seen.add(&manager, &one.call).map_err(|error| one.error(error)))?;
        anyhow::Ok(seen)
    };
    let (train, real) = (watch(&train)?, watch(&test)?.frequencies);
    let study = train.study(|_| ())?;
    let callers: [(&str, &dyn Callers); 5] = [
        ("imitated, blend", &study.caller(Mixer::Blend)),
        ("imitated, best policy", &study.caller(Mixer::Best)),
        ("imitated, Gibbs mixture", &study.caller(Mixer::Gibbs)),
        ("bigram", &train.bigram()?),
        ("built-in agenda", &Population::Mixed),
    ];

    let label = |name| format!("distance from the held-out callers: {name}");
    let mut findings =
        vec![Finding::new(label("the training calls themselves"), [real.distance_to(&train.frequencies)])];
    let mut rows = Vec::new();
    for (name, callers) in callers {
        let trials = run.each_seed(|seed| Ok(Frequencies::simulated(&manager, callers, seed)?))?;
        findings.push(Finding::new(label(name), trials.iter().map(|trial| real.distance_to(trial))));
        for (said, acts) in real.shared(&trials[0]) {
            let row = |act| (name, said.to_owned(), act, real.share(said, act), trials[0].share(said, act));
            rows.extend(acts.into_iter().map(row));
        }
    }
    run.table("callers-acts", &["caller", "system's act", "caller's act", "real share", "simulated share"], rows)?;
    Ok(findings)
}
