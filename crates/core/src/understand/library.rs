//! A set of a domain's own or taught examples, looked up word for word, by pattern, or by likeness.

use foldhash::{HashMap, HashSet};

use super::Example;
use super::engine::{Engine, Search};
use super::meaning::{Meaning, add_meaning};
use super::mention::Setting;
use super::sentence::Sentence;
use super::template::Template;
use super::term::Term;
use super::words::Word;
use crate::act::Act;
use crate::domain::Domain;

const SEARCH: Search = Search { neighbours: 8, threshold: 0.5, sharpness: 8 };
/// The success of a new example, which is trusted in full until it does worse than that.
const NEW: f32 = 0.5;

/// The fit of an example whose value is not a parameter: the word that implied it may be the one that differs.
const IMPLIED: f32 = 0.8;

pub struct Library {
    verbatim: HashMap<Term, Vec<Meaning>>,
    stems: HashSet<Term>,
    pub engine: Engine<Template>,
}

/// Weights of associations as shares of one sentence.
fn shares(mut meanings: Vec<Meaning>) -> Option<Vec<Meaning>> {
    let total: f32 = meanings.iter().map(|meaning| meaning.weight).sum();
    meanings.iter_mut().for_each(|meaning| meaning.weight /= total.max(NEW));
    (total > 0.0).then_some(meanings)
}

pub fn is_side_question(acts: &[Act], domain: &Domain) -> bool {
    let mut slots = acts.iter().flat_map(|act| &act.items).filter_map(|item| item.slot.as_ref());
    slots.any(|slot| domain.answers.iter().any(|answer| answer.name == *slot))
}

impl Library {
    pub fn new(examples: Vec<Example>, setting: &Setting<'_>, parse: impl Fn(&str) -> Sentence) -> Self {
        let mut verbatim: HashMap<Term, Vec<Meaning>> = HashMap::default();
        let mut stems = HashSet::default();
        let engine = Engine::new(examples.into_iter().filter(|example| example.weight > 0.0).map(|example| {
            let (sentence, weight) = (parse(&example.text), example.weight.min(1.0));
            add_meaning(verbatim.entry(sentence.verbatim).or_default(), example.acts.clone(), weight);
            stems.extend(sentence.stems());
            (sentence.stems().into_vec(), Template::abstracted(example.acts, &sentence.mentions, setting), weight)
        }));
        Self { verbatim, stems, engine }
    }

    pub fn uses(&self, word: &Word) -> bool {
        self.stems.contains(&Term::of(&word.stem))
    }

    /// What this very sentence was said to mean.
    pub fn verbatim(&self, sentence: &Sentence) -> Option<Vec<Meaning>> {
        shares(self.verbatim.get(&sentence.verbatim)?.clone())
    }

    /// By the examples that differ from it only in their parameters, fillers and endings.
    pub fn same(&self, sentence: &Sentence, setting: &Setting<'_>) -> Option<Vec<Meaning>> {
        let filled = self.engine.exact(&sentence.stems()).iter().filter_map(|(template, weight)| {
            Some(Meaning { acts: template.fill(&sentence.mentions, setting)?, weight: weight * sentence.certainty() })
        });
        shares(filled.collect())
    }

    /// By the vote of the nearest examples, and how near the winner's is. Side questions are left to the classifier.
    pub fn alike(&self, sentence: &Sentence, setting: &Setting<'_>) -> Option<(Vec<Meaning>, f32)> {
        let fill = |template: &Template| {
            let acts =
                template.fill(&sentence.mentions, setting).filter(|acts| !is_side_question(acts, setting.domain))?;
            Some((acts, if template.implies_value() { IMPLIED } else { 1.0 }))
        };
        let ranked = self.engine.rank(&sentence.stems(), &SEARCH, fill);
        let (similarity, total) = (ranked.first()?.similarity, ranked.iter().map(|one| one.votes).sum::<f32>());
        let meanings = ranked.into_iter().map(|one| Meaning { acts: one.expression, weight: one.votes / total });
        Some((meanings.collect(), similarity))
    }
}
