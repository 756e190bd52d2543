//! The templates of a domain's prompts, its own beside the built-in ones, and the bounds that they run within.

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
    is_logged: AtomicBool,
}

impl Clone for Wording {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), variables: self.variables.clone(), is_logged: AtomicBool::new(false) }
    }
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

/// Clones share what has been compiled.
#[derive(Clone, Debug)]
pub(super) struct Templates {
    environment: Environment<'static>,
    pub built_in: Wordings,
    pub own: Wordings,
}

impl Templates {
    pub fn new<'a>(built_in: impl IntoIterator<Item = (&'a String, &'a Vec<String>)>) -> Result<Self, Unsayable> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(FUEL));
        environment.set_recursion_limit(DEEPEST_NESTING);
        let mut templates = Self { environment, built_in: Wordings::default(), own: Wordings::default() };
        for (prompt, texts) in built_in {
            let wordings = templates.compile(prompt, texts)?;
            templates.built_in.insert(prompt.into(), wordings);
        }
        Ok(templates)
    }

    fn compile(&mut self, prompt: &str, texts: &[String]) -> Result<Vec<Wording>, Unsayable> {
        let add = |(number, text): (usize, &String)| {
            let name = format!("{prompt} #{number}");
            self.environment.add_template_owned(name.clone(), text.clone())?;
            // A wording that includes another, by such a name, needs that one's variables too.
            let is_needed = |variable: &&str| text.contains(variable) || text.contains(" #");
            let variables = VARIABLES.into_iter().filter(is_needed).collect();
            Ok(Wording { name, variables, is_logged: AtomicBool::new(false) })
        };
        (1..).zip(texts).map(add).collect()
    }

    /// The domain's wordings take the names of the built-in ones, which are kept to fall back on.
    pub fn add_own(&mut self, prompt: &str, texts: &[String]) -> Result<(), Unsayable> {
        for wording in self.built_in.get_mut(prompt).into_iter().flatten() {
            let text = self.environment.get_template(&wording.name)?.source().to_owned();
            wording.name.insert_str(0, "built-in ");
            self.environment.add_template_owned(wording.name.clone(), text)?;
        }
        let wordings = self.compile(prompt, texts)?;
        self.own.insert(prompt.into(), wordings);
        Ok(())
    }

    pub fn render(&self, wording: &Wording, context: Value) -> Result<String, Unsayable> {
        match self.environment.get_template(&wording.name)?.render(context) {
            Ok(text) if text.len() > LONGEST_PROMPT && self.is_own(wording) => Err(Unsayable::TooLong),
            Err(error) if error.kind() == ErrorKind::OutOfFuel => Err(Unsayable::TooCostly),
            rendered => Ok(rendered?),
        }
    }

    fn is_own(&self, wording: &Wording) -> bool {
        self.own.values().flatten().any(|own| own.name == wording.name)
    }

    /// The facts that the domain's wordings name, such as `patient.name`.
    pub fn facts_used(&self) -> impl Iterator<Item = String> {
        let templates = self.own.values().flatten().filter_map(|it| self.environment.get_template(&it.name).ok());
        let variables = templates.flat_map(|template| template.undeclared_variables(true));
        variables.filter_map(|name| Some(name.strip_prefix(KNOWN)?.strip_prefix('.')?.to_owned()))
    }

    /// A name that the wording uses, in any of its branches, and that stands for nothing.
    pub fn unknown_variable(&self, wording: &Wording) -> Option<String> {
        let is_known =
            |name: &str| VARIABLES.contains(&name) || self.environment.globals().any(|(global, _)| global == name);
        let used = self.environment.get_template(&wording.name).ok()?.undeclared_variables(false);
        used.into_iter().filter(|name| !is_known(name)).min()
    }
}
