//! Requests to commands in any formal language. A command is only ever text: it is suggested, never run.

mod request;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::act::Text;
use crate::domain::{DomainError, Language, fold};
use crate::understand::engine::{Engine, Search};
use crate::understand::jsonl;
use crate::understand::term::Term;
use crate::understand::words::Splitter;
use request::{Kind, Piece, pieces, places};

const SHAPE: &str = r#"{"text": "list the files in /tmp", "command": "ls /tmp"}"#;
const SEARCH: Search = Search { neighbours: 200, threshold: 0.2, sharpness: 6 };
/// What is left of a similarity when the command lacks a parameter of the request, or keeps one of its example.
const DROPPED: f32 = 0.8;
const KEPT: f32 = 0.7;
/// The same, when a parameter takes the place of one of another kind.
const RECAST: f32 = 0.92;
/// A word in this many requests is part of the language, even if their commands hold it too: "find", "sort".
const EVERYDAY: u32 = 12;

/// A request and the command that does it.
#[derive(Clone, Debug, Deserialize)]
pub struct CommandExample {
    pub text: String,
    pub command: String,
    /// Its success so far, from 0 to 1.
    #[serde(default = "full_weight")]
    pub weight: f32,
}

fn full_weight() -> f32 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    pub command: String,
    /// From 0 to 1.
    pub score: f32,
}

/// A command, and where the parameters of its request stand in it.
#[derive(PartialEq)]
struct Template {
    command: String,
    parameters: Vec<(Kind, Text)>,
    /// Byte offsets in order, each with the index of its parameter.
    holes: Vec<(usize, usize)>,
}

/// The distinct parameters among some pieces.
fn parameters<'a>(pieces: &[Piece<'a>]) -> Vec<(Kind, &'a str)> {
    let mut found = Vec::new();
    for parameter in pieces.iter().filter_map(|piece| Some((piece.kind?, piece.text))) {
        if !found.contains(&parameter) {
            found.push(parameter);
        }
    }
    found
}

impl Template {
    fn new(command: String, parameters: &[(Kind, &str)]) -> Self {
        let length = |index: usize| parameters[index].1.len();
        let found = parameters.iter().enumerate();
        let mut holes: Vec<_> =
            found.flat_map(|(index, one)| places(&command, one.1).map(move |at| (at, index))).collect();
        holes.sort_by_key(|&(at, index)| (at, usize::MAX - length(index)));
        holes.dedup_by(|later, earlier| later.0 < earlier.0 + length(earlier.1));
        Self { command, parameters: parameters.iter().map(|&(kind, text)| (kind, text.into())).collect(), holes }
    }

    /// The command with the request's parameters, and how well they fit.
    fn fill(&self, given: &[(Kind, &str)]) -> (String, f32) {
        let is_used = |index: usize| self.holes.iter().any(|hole| hole.1 == index);
        let mut chosen: SmallVec<Option<usize>, 8> = std::iter::repeat_n(None, self.parameters.len()).collect();
        let mut fit = 1.0;
        // Equal parameters pair up first, then those of one kind in their order, then whatever is left.
        for pass in 0..3 {
            for (index, (kind, text)) in self.parameters.iter().enumerate() {
                let suits = |&(other, written): &(Kind, &str)| match pass {
                    0 => written == text,
                    1 => other == *kind && is_used(index),
                    _ => is_used(index) && ![other, *kind].iter().any(|k| matches!(k, Kind::Number | Kind::Extension)),
                };
                if chosen[index].is_none() {
                    chosen[index] = (0..given.len()).find(|&at| suits(&given[at]) && !chosen.contains(&Some(at)));
                    fit *= if pass == 2 && chosen[index].is_some() { RECAST } else { 1.0 };
                }
            }
        }
        let kept = (0..chosen.len()).filter(|&index| chosen[index].is_none() && is_used(index)).count();
        let dropped = given.len() - chosen.iter().flatten().count();

        let (mut command, mut end) = (String::with_capacity(self.command.len() + 16), 0);
        for &(at, index) in &self.holes {
            let own = self.parameters[index].1.as_str();
            command.extend([&self.command[end..at], chosen[index].map_or(own, |at| given[at].1)]);
            end = at + own.len();
        }
        command.push_str(&self.command[end..]);
        (command, fit * KEPT.powi(kept as i32) * DROPPED.powi(dropped as i32))
    }
}

/// Tells a request's words from its parameters, by how the examples use them.
struct Reader {
    /// The stem of each word that the examples use as a word.
    stems: HashMap<Text, Term>,
    splitter: Splitter,
}

impl Reader {
    fn new(examples: &[CommandExample]) -> Self {
        let mut uses: HashMap<Text, u32> = HashMap::default();
        for CommandExample { text, command, .. } in examples {
            let program = command.split(|c: char| !c.is_alphanumeric()).next();
            for word in pieces(text).iter().filter(|piece| piece.kind.is_none()) {
                let is_copied = program != Some(word.text) && places(command, word.text).next().is_some();
                *uses.entry(fold(word.text)).or_default() += if is_copied { 1 } else { EVERYDAY };
            }
        }
        let splitter = Splitter::new(&Language::default());
        let words = uses.into_iter().filter(|&(_, uses)| uses >= EVERYDAY);
        Self { stems: words.map(|(word, _)| (word.clone(), Term::of(&splitter.stem(&word)))).collect(), splitter }
    }

    /// The request's terms, and its parameters. A word that no example uses as a word is taken for a name.
    fn read<'a>(&self, request: &'a str) -> (Vec<Term>, Vec<(Kind, &'a str)>) {
        let mut pieces = pieces(request);
        let mut terms = Vec::with_capacity(pieces.len() + 4);
        for piece in &mut pieces {
            let stem = piece.kind.is_none().then(|| self.stem(piece.text)).flatten();
            terms.push(stem.unwrap_or_else(|| piece.kind.get_or_insert(Kind::Name).term()));
        }
        let parameters = parameters(&pieces);
        // A parameter also counts as itself, so that an example with the very same one is nearer.
        terms.extend(parameters.iter().map(|(_, text)| Term::of(text)));
        (terms, parameters)
    }

    fn has_words(&self, request: &str) -> bool {
        pieces(request).iter().any(|piece| piece.kind.is_none() && self.stem(piece.text).is_some())
    }

    fn stem(&self, word: &str) -> Option<Term> {
        let word = fold(word);
        self.stems.get(&word).or_else(|| self.stems.get(&self.splitter.stem(&word))).copied()
    }
}

/// Suggests commands for requests, from examples.
pub struct Mapper {
    reader: Reader,
    engine: Engine<Template>,
}

impl Mapper {
    pub fn new(examples: Vec<CommandExample>) -> Self {
        let reader = Reader::new(&examples);
        let engine = Engine::new(examples.into_iter().map(|CommandExample { text, command, weight }| {
            let (terms, parameters) = reader.read(&text);
            (terms, Template::new(command, &parameters), weight)
        }));
        Self { reader, engine }
    }

    /// From the text of a `.jsonl` file.
    pub fn from_jsonl(file: &str, text: &str) -> Result<Self, DomainError> {
        let examples = jsonl::read(file, text, SHAPE, |example: CommandExample| match &example {
            CommandExample { text, .. } if text.trim().is_empty() => Err("text: expected a request".into()),
            CommandExample { command, .. } if command.trim().is_empty() => Err("command: expected a command".into()),
            CommandExample { weight, .. } if !(0.0..=1.0).contains(weight) => Err("weight: expected 0 to 1".into()),
            _ => Ok(example),
        })?;
        if examples.is_empty() {
            return Err(DomainError::in_file(file, format!("there are no examples; expected lines such as {SHAPE}")));
        }
        Ok(Self::new(examples))
    }

    /// At most `top` commands, best first; none if no example is near enough.
    pub fn suggest(&self, request: &str, top: usize) -> Vec<Suggestion> {
        let (terms, given) = self.reader.read(request);
        // Parameters alone, which is what nonsense looks like, ask for nothing.
        if self.engine.exact(&terms).is_empty() && !self.reader.has_words(request) {
            return Vec::new();
        }
        let ranked = self.engine.rank(&terms, &SEARCH, |template| Some(template.fill(&given)));
        // The root takes votes back to the scale of a similarity.
        let score = |votes: f32| votes.powf(1.0 / SEARCH.sharpness as f32).min(1.0);
        ranked
            .into_iter()
            .take(top)
            .map(|one| Suggestion { command: one.expression, score: score(one.votes) })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const EXAMPLES: &str = r#"{"text": "copy \"a.txt\" to /tmp/b", "command": "cp a.txt /tmp/b"}
        {"text": "show the first 5 lines of notes.md", "command": "head -n 5 notes.md"}
        {"text": "find *.log files over 10M", "command": "find . -name '*.log' -size +10M"}"#;

    fn best(request: &str) -> Option<String> {
        Mapper::from_jsonl("test", EXAMPLES).unwrap().suggest(request, 1).pop().map(|found| found.command)
    }

    #[test]
    fn parameters_are_filled_back_in() {
        assert_eq!(best("show the first 20 lines of todo.org").unwrap(), "head -n 20 todo.org");
        assert_eq!(best("copy 'x.y' to ~/z").unwrap(), "cp x.y ~/z");
        assert_eq!(best("find .png files over 3M").unwrap(), "find . -name '*.png' -size +3M");
    }

    #[test]
    fn a_request_like_no_example_gets_silence() {
        assert_eq!((best(""), best("sing loudly")), (None, None));
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = Mapper::from_jsonl("bad.jsonl", &format!("{EXAMPLES}\n{{\"text\": \"x\"}}")).err().unwrap();
        assert!(error.to_string().starts_with("bad.jsonl:4: missing field `command`"), "{error}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_example_gives_its_own_command_back(text in "[a1é'\"“”*./ ,(-]{0,16}x", command in "[a1é*./ -]{1,16}") {
            let mapper = Mapper::new(vec![CommandExample { text: text.clone(), command: command.clone(), weight: 1.0 }]);
            prop_assert_eq!(&mapper.suggest(&text, 1)[0].command, &command);
        }
    }
}
