//! The templates of a domain's prompts, its own beside the built-in ones, and the bounds that they run within.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};

use crate::act::Text;

pub(super) const VARIABLES: [&str; 13] = [
    "entity",
    "name",
    "label",
    "value",
    "facts",
    "description",
    "wish",
    "sought",
    "options",
    "question",
    "choices",
    "items",
    KNOWN,
];
/// The variable that holds what has been looked up.
pub(super) const KNOWN: &str = "known";
/// One unit pays for an instruction or for 64 bytes. A loop over a form's items takes a few hundred.
const FUEL: u64 = 20_000;
/// Well within the stack of a server's thread.
const DEEPEST_NESTING: usize = 60;
/// In bytes: over ten minutes of speech.
const LONGEST_PROMPT: usize = 10_000;

/// Why a wording cannot be said.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unsayable {
    #[error(transparent)]
    Failed(#[from] minijinja::Error),
    #[error("it takes too much work; look for a long loop or a huge string")]
    TooCostly,
    #[error("it is longer than {LONGEST_PROMPT} bytes")]
    TooLong,
    #[error("it leaves out the value of \"{0}\", which the caller must hear to confirm it")]
    LeavesOut(Text),
}

#[derive(Debug)]
pub(super) struct Wording {
    /// The name of its template.
    pub name: String,
    /// Those that its text mentions. The others are not worked out.
    pub variables: Vec<&'static str>,
    is_own: bool,
    includes_another: bool,
    is_logged: AtomicBool,
}

impl Wording {
    /// Logs its first failure. The details of a template's error may quote the caller, so they are left out.
    pub fn log(&self, domain: &str, why: &Unsayable) {
        if self.is_logged.swap(true, Ordering::Relaxed) {
            return;
        }
        let error = match why {
            Unsayable::Failed(error) => error.kind().to_string(),
            other => other.to_string(),
        };
        tracing::warn!(domain, prompt = self.name, error, "a template failed; the built-in wording stands in");
    }
}

/// For `request` or `request.food`, its first wording, then its rephrasings.
type Wordings = HashMap<Text, Vec<Wording>>;

/// Wordings, and the environment that has them compiled.
#[derive(Debug)]
pub(super) struct Compiled {
    environment: Environment<'static>,
    pub wordings: Wordings,
}

impl Compiled {
    fn empty() -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(FUEL));
        environment.set_recursion_limit(DEEPEST_NESTING);
        Self { environment, wordings: Wordings::default() }
    }

    /// A language's. They take more memory than all the rest of a small domain, so domains share them.
    pub fn built_in(prompts: &BTreeMap<String, Vec<String>>) -> Result<Self, Unsayable> {
        let mut compiled = Self::empty();
        prompts.iter().try_for_each(|(prompt, texts)| compiled.add(prompt, texts, false))?;
        Ok(compiled)
    }

    fn add(&mut self, prompt: &str, texts: &[String], is_own: bool) -> Result<(), Unsayable> {
        let add = |(number, text): (usize, &String)| {
            let name = format!("{prompt} #{number}");
            self.environment.add_template_owned(name.clone(), text.clone())?;
            // A wording that includes another, by such a name, needs that one's variables too.
            let includes_another = text.contains(" #");
            let variables = VARIABLES.into_iter().filter(|&it| includes_another || text.contains(it)).collect();
            Ok(Wording { name, variables, is_own, includes_another, is_logged: AtomicBool::new(false) })
        };
        let wordings = (1..).zip(texts).map(add).collect::<Result<_, Unsayable>>()?;
        self.wordings.insert(prompt.into(), wordings);
        Ok(())
    }
}

#[derive(Debug)]
pub(super) struct Templates {
    pub built_in: Arc<Compiled>,
    /// They take the names of the built-in ones, so a wording that includes one gets the domain's.
    pub own: Compiled,
}

impl Templates {
    pub fn new(built_in: Arc<Compiled>) -> Self {
        let (mut own, shared) = (Compiled::empty(), Arc::clone(&built_in));
        own.environment
            .set_loader(move |name| Ok(shared.environment.get_template(name).ok().map(|it| it.source().to_owned())));
        Self { built_in, own }
    }

    pub fn add_own(&mut self, prompt: &str, texts: &[String]) -> Result<(), Unsayable> {
        self.own.add(prompt, texts, true)
    }

    pub fn render(&self, wording: &Wording, context: Value) -> Result<String, Unsayable> {
        let own = &self.own;
        let may_include_own = || {
            let is_replaced =
                wording.name.split_once(" #").is_some_and(|(prompt, _)| own.wordings.contains_key(prompt));
            wording.includes_another && !own.wordings.is_empty() && !is_replaced
        };
        let compiled = if wording.is_own || may_include_own() { own } else { &self.built_in };
        match compiled.environment.get_template(&wording.name)?.render(context) {
            Ok(text) if text.len() > LONGEST_PROMPT && wording.is_own => Err(Unsayable::TooLong),
            Err(error) if error.kind() == ErrorKind::OutOfFuel => Err(Unsayable::TooCostly),
            rendered => Ok(rendered?),
        }
    }

    /// The facts that the domain's wordings name, such as `patient.name`.
    pub fn facts_used(&self) -> impl Iterator<Item = String> {
        let templates =
            self.own.wordings.values().flatten().filter_map(|it| self.own.environment.get_template(&it.name).ok());
        let variables = templates.flat_map(|template| template.undeclared_variables(true));
        variables.filter_map(|name| Some(name.strip_prefix(KNOWN)?.strip_prefix('.')?.to_owned()))
    }

    /// A name that the wording uses, in any of its branches, and that stands for nothing.
    pub fn unknown_variable(&self, wording: &Wording) -> Option<String> {
        let is_known =
            |name: &str| VARIABLES.contains(&name) || self.own.environment.globals().any(|(global, _)| global == name);
        let used = self.own.environment.get_template(&wording.name).ok()?.undeclared_variables(false);
        used.into_iter().filter(|name| !is_known(name)).min()
    }
}
