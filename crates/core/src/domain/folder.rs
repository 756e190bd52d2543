//! Where a domain's files live: on disk, or compiled in.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use include_dir::{Dir, include_dir};

use super::error::suggest;
use super::{DomainError, Table};

pub const DOMAIN_FILE: &str = "domain.toml";
/// How many bytes of a table, from its first that is not ASCII, show its encoding.
const ENCODING_SAMPLE: usize = 1 << 16;
static BUNDLED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/config/domains");

#[derive(Clone, Debug, PartialEq)]
pub enum Folder {
    Disk(PathBuf),
    Memory { name: String, files: BTreeMap<String, Cow<'static, [u8]>> },
}

/// Text from UTF-8, or from UTF-16 with a byte-order mark.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, DomainError> {
    decode_as(encoding_rs::UTF_8, file, bytes)
}

/// Text from a spreadsheet program, which on Windows saves in the system's own encoding.
pub(super) fn decode_saved(file: &str, bytes: &[u8]) -> Result<String, DomainError> {
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + ENCODING_SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    // The hint favours the encoding of Western Europe and the Americas, where the bundled languages are written.
    decode_as(detector.guess(Some(b"uk"), Utf8Detection::Allow), file, bytes)
}

pub fn read_at_most(path: &Path, most: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode_as(encoding: &'static Encoding, file: &str, bytes: &[u8]) -> Result<String, DomainError> {
    let (text, _, malformed) = encoding.decode(bytes);
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
        Some(at) => Err(DomainError::at_offset(file, &text, at, "this is not UTF-8 text; save the file as UTF-8")),
        None => Ok(text.into_owned()),
    }
}

impl Folder {
    pub fn in_memory<'a>(name: &str, files: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        Self::of_bytes(name, files.into_iter().map(|(file, text)| (file, text.into_bytes())))
    }

    pub fn of_bytes<'a>(name: &str, files: impl IntoIterator<Item = (&'a str, Vec<u8>)>) -> Self {
        let files = files.into_iter().map(|(file, bytes)| (file.to_owned(), Cow::Owned(bytes)));
        Self::Memory { name: name.to_owned(), files: files.collect() }
    }

    pub fn bundled() -> Vec<Self> {
        let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = |dir: &Dir<'static>| {
            let within = |path: &Path| path.strip_prefix(dir.path()).unwrap_or(path).to_string_lossy().into_owned();
            let files = dir.files().chain(dir.dirs().flat_map(Dir::files));
            let files = files.map(|file| (within(file.path()), Cow::Borrowed(file.contents())));
            Self::Memory { name: name_of(dir.path()), files: files.collect() }
        };
        BUNDLED.dirs().map(folder).collect()
    }

    /// `root` itself if it is a domain, or else the domains directly inside it.
    pub fn all_under(root: &Path) -> Result<Vec<Self>, DomainError> {
        if root.join(DOMAIN_FILE).exists() {
            return Ok(vec![Self::Disk(root.to_owned())]);
        }
        let problem = |message: String| DomainError::in_file(root.display().to_string(), message);
        let entries = root.read_dir().map_err(|error| problem(format!("expected a folder of domains: {error}")))?;
        let mut folders: Vec<PathBuf> =
            entries.flatten().map(|entry| entry.path()).filter(|path| path.join(DOMAIN_FILE).exists()).collect();
        folders.sort();
        if folders.is_empty() {
            return Err(problem(format!("no {DOMAIN_FILE} here, or in any folder directly inside")));
        }
        Ok(folders.into_iter().map(Self::Disk).collect())
    }

    /// The folder at this path, or else the bundled domain of this name.
    pub fn locate(path_or_name: &str) -> Result<Self, DomainError> {
        if Path::new(path_or_name).join(DOMAIN_FILE).exists() {
            return Ok(Self::Disk(path_or_name.into()));
        }
        let bundled = Self::bundled();
        let names: Vec<String> = bundled.iter().map(Self::to_string).collect();
        bundled.into_iter().find(|folder| folder.to_string() == path_or_name).ok_or_else(|| {
            let hint = suggest(path_or_name, names.iter().map(String::as_str));
            let message = format!("neither a folder with a {DOMAIN_FILE} nor a bundled domain ({hint})");
            DomainError::in_file(path_or_name, message)
        })
    }

    pub(super) fn subfolder(&self, name: &str) -> Self {
        let Self::Memory { files, .. } = self else { return Self::Disk(self.path_of(name).into()) };
        let inside = |(path, bytes): (&String, &Cow<'static, [u8]>)| {
            Some((path.strip_prefix(name)?.strip_prefix('/')?.to_owned(), bytes.clone()))
        };
        Self::Memory { name: self.path_of(name), files: files.iter().filter_map(inside).collect() }
    }

    /// How messages name a file of this folder.
    pub fn path_of(&self, file: &str) -> String {
        Path::new(&self.to_string()).join(file).display().to_string()
    }

    fn bytes(&self, file: &str, most: u64) -> Result<Option<Cow<'_, [u8]>>, DomainError> {
        match self {
            Self::Memory { files, .. } => Ok(files.get(file).map(|bytes| Cow::Borrowed(&**bytes))),
            Self::Disk(root) => match read_at_most(&root.join(file), most) {
                Ok(bytes) => Ok(Some(Cow::Owned(bytes))),
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                Err(error) => Err(DomainError::in_file(self.path_of(file), error)),
            },
        }
    }

    pub fn read_if_present(&self, file: &str) -> Result<Option<String>, DomainError> {
        self.bytes(file, u64::MAX)?.map(|bytes| decode(&self.path_of(file), &bytes)).transpose()
    }

    /// A table and its text, if there is such a file.
    pub(super) fn table(&self, file: &str, sheet: Option<&str>) -> Result<Option<(Table, String)>, DomainError> {
        let bytes = self.bytes(file, Table::most_bytes(file))?;
        bytes.map(|bytes| Table::read(&self.path_of(file), &bytes, sheet)).transpose()
    }

    pub fn read(&self, file: &str) -> Result<String, DomainError> {
        self.read_if_present(file)?.ok_or_else(|| DomainError::in_file(self.path_of(file), "no such file"))
    }
}

impl std::fmt::Display for Folder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Disk(root) => root.display().fmt(f),
            Self::Memory { name, .. } => name.fmt(f),
        }
    }
}
