//! The experiments that learn from a corpus. `docs/corpora.md` holds their results.

mod callers;
mod split;
mod states;
mod three_slots;
mod tiger;

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    Experiment {
        name: "imitate",
        description: "imitation of the paper's hand-crafted caller on its three-slot task",
        needs_corpus: false,
        run: three_slots::run,
    },
    Experiment {
        name: "callers",
        description: "imitated, bigram and built-in callers against a corpus's held-out callers",
        needs_corpus: true,
        run: callers::run,
    },
    Experiment {
        name: "discover",
        description: "each classifier's errors on a corpus's discovered states, and reward against solving time",
        needs_corpus: true,
        run: states::run,
    },
    Experiment {
        name: "tiger",
        description: "point-based value iteration on the Tiger problem, whose value is 19.37",
        needs_corpus: false,
        run: tiger::run,
    },
];
