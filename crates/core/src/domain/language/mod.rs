//! A language: a folder of data, compiled in or a domain's own. Each file is parsed when it is first needed.

mod files;
mod settings;

pub use settings::{Grammar, LanguageSettings, NumberWords};

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::files::Layer;
use super::names::Names;
use super::phrasebook::Phrasebook;
use super::{DomainError, Folder, Outline, read_toml, suggest};

/// The language of a domain that names none. Its files show what every language must have.
pub const DEFAULT_LANGUAGE: &str = "en";
pub(super) const SETTINGS_FILE: &str = "language.toml";
pub(super) const PROMPTS_FILE: &str = "prompts.toml";
const NAMES_FILE: &str = "names.toml";
pub(super) const FILES: [&str; 8] = [
    SETTINGS_FILE,
    PROMPTS_FILE,
    NAMES_FILE,
    "words.toml",
    "examples.toml",
    "forms.toml",
    "dictation.toml",
    "browsing.toml",
];

static FOLDERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/config/languages");
static BUNDLED: LazyLock<Vec<OnceLock<Result<Language, DomainError>>>> =
    LazyLock::new(|| FOLDERS.dirs().map(|_| OnceLock::new()).collect());

/// Clones share what has been parsed.
#[derive(Clone)]
pub struct Language(Arc<Contents>);

struct Contents {
    /// The bundled language that a folder builds on, if any.
    base: Option<Layer>,
    top: Layer,
    is_bundled: bool,
    settings: LanguageSettings,
    names: OnceLock<Names>,
    phrasebook: OnceLock<Result<Phrasebook, DomainError>>,
    indexes: OnceLock<Result<Arc<dyn Any + Send + Sync>, DomainError>>,
}

impl std::fmt::Debug for Language {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0.top.path_of(""))
    }
}

impl Default for Language {
    #[allow(clippy::expect_used, reason = "the files are compiled in, and a test reads them")]
    fn default() -> Self {
        Self::bundled(DEFAULT_LANGUAGE).expect("the default language is well formed")
    }
}

impl std::ops::Deref for Language {
    type Target = LanguageSettings;

    fn deref(&self) -> &LanguageSettings {
        &self.0.settings
    }
}

impl Language {
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        FOLDERS.dirs().filter_map(|folder| folder.path().to_str())
    }

    /// Read once a process, and shared by its domains.
    pub fn bundled(name: &str) -> Result<Self, DomainError> {
        let mut bundled = FOLDERS.dirs().zip(BUNDLED.iter());
        let (folder, language) = bundled.find(|(folder, _)| folder.path() == Path::new(name)).ok_or_else(|| {
            DomainError::in_file(name, format!("no such language ({})", suggest(name, Self::bundled_names())))
        })?;
        language.get_or_init(|| Self::new(None, Layer::bundled(folder), true)).clone()
    }

    /// The bundled language of this name, or else the folder at this path from a domain's. `None` if there is neither.
    pub(super) fn named(name: &str, domain: &Folder) -> Result<Option<Self>, DomainError> {
        if Self::bundled_names().any(|bundled| bundled == name) {
            return Self::bundled(name).map(Some);
        }
        let top = Layer::read(&domain.subfolder(name.trim_start_matches("./").trim_end_matches('/')))?;
        if top.files().next().is_none() {
            return Ok(None);
        }
        let language = Self::new(base_of(&top)?, top, false)?;
        // Names are looked up in the middle of a call, when it is too late to complain.
        language.read::<Names>(NAMES_FILE)?;
        Ok(Some(language))
    }

    fn new(mut base: Option<Layer>, top: Layer, is_bundled: bool) -> Result<Self, DomainError> {
        if let Some(layer) = &mut base {
            let merged: LanguageSettings = files::read(Some(layer), &top, SETTINGS_FILE)?;
            let inherited: LanguageSettings = files::read(None, layer, SETTINGS_FILE)?;
            if merged.code() != inherited.code() {
                layer.forget(PROMPTS_FILE);
            }
        }
        let settings = files::read(base.as_ref(), &top, SETTINGS_FILE);
        // One report of all that is missing saves an author a run for each file.
        let settings = files::with_missing_files(settings, base.as_ref(), &top)?;
        let contents = Contents {
            base,
            top,
            is_bundled,
            settings,
            names: OnceLock::new(),
            phrasebook: OnceLock::new(),
            indexes: OnceLock::new(),
        };
        Ok(Self(Arc::new(contents)))
    }

    /// One of the files, laid over that of the base.
    pub fn read<T: DeserializeOwned>(&self, file: &str) -> Result<T, DomainError> {
        files::read(self.0.base.as_ref(), &self.0.top, file)
    }

    /// How messages name one of the files.
    pub fn path_of(&self, file: &str) -> String {
        self.0.top.path_of(file)
    }

    pub fn names(&self) -> &Names {
        // A folder's own names were read when it was loaded, and a test reads the bundled ones.
        self.0.names.get_or_init(|| self.read(NAMES_FILE).unwrap_or_default())
    }

    /// What understanding builds from the files, which is built once and lives as long as the language.
    pub(crate) fn indexes<T: Any + Send + Sync>(
        &self,
        build: impl FnOnce() -> Result<T, DomainError>,
    ) -> Result<Arc<T>, DomainError> {
        let built = self.0.indexes.get_or_init(|| Ok(Arc::new(build()?))).clone()?;
        built.downcast().map_err(|_| DomainError::in_file(self.path_of(""), "its indexes are of another type"))
    }

    pub(super) fn phrasebook(&self) -> Result<&Phrasebook, DomainError> {
        self.0.phrasebook.get_or_init(|| Phrasebook::read(self)).as_ref().map_err(DomainError::clone)
    }

    /// The path and text of each file that is not compiled in.
    pub(super) fn own_files(&self) -> impl Iterator<Item = (String, &str)> {
        self.0.top.files().filter(|_| !self.0.is_bundled).map(|(file, text)| (self.path_of(file), text))
    }

    pub(super) fn outlines(&self) -> impl Iterator<Item = Outline> {
        self.own_files().map(|(path, text)| Outline::of_settings(path, text))
    }

    /// The folder that a `domain.toml` names as its language, even if neither of them loads.
    pub fn folder_named_in(settings: &Path) -> Option<PathBuf> {
        #[derive(Deserialize)]
        struct Line {
            language: String,
        }
        let text = super::decode("", &std::fs::read(settings).ok()?).ok()?;
        let mut lines = text.lines().filter(|line| line.contains("language"));
        let name = lines.find_map(|line| toml::from_str::<Line>(line).ok())?.language;
        Self::bundled_names().all(|bundled| bundled != name).then(|| settings.with_file_name("").join(name))
    }
}

/// The files of the language that every other is compared with.
pub(super) fn reference() -> Option<Layer> {
    FOLDERS.get_dir(DEFAULT_LANGUAGE).map(Layer::bundled)
}

fn base_of(top: &Layer) -> Result<Option<Layer>, DomainError> {
    #[derive(Deserialize)]
    struct Head {
        base: Option<toml::Spanned<String>>,
    }
    let path = top.path_of(SETTINGS_FILE);
    let text = top.text(SETTINGS_FILE).unwrap_or_default();
    let head: Head = read_toml(&path, text)?;
    let Some(base) = head.base else { return Ok(None) };
    let folder = FOLDERS.get_dir(base.get_ref()).ok_or_else(|| {
        let hint = suggest(base.get_ref(), Language::bundled_names());
        DomainError::at_offset(path, text, base.span().start, format!("base: no such language is bundled ({hint})"))
    })?;
    Ok(Some(Layer::bundled(folder)))
}
