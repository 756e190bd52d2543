//! Cuts a request into words and parameters: quoted text, paths, extensions, numbers and names.

use unicode_normalization::char::is_combining_mark;

use crate::understand::term::Term;

/// Pieces past this many are ignored, which bounds the work on any request.
const MOST_PIECES: usize = 100;
const QUOTES: [(char, &[char]); 6] =
    [('"', &['"']), ('\'', &['\'']), ('`', &['`', '\'']), ('“', &['”']), ('‘', &['’', '\'']), ('«', &['»'])];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    Path,
    /// The "txt" of "*.txt" or ".txt".
    Extension,
    Name,
}

impl Kind {
    pub fn term(self) -> Term {
        Term::of(["{number}", "{path}", "{extension}", "{name}"][self as usize])
    }
}

/// A parameter, or with no kind a plain word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub kind: Option<Kind>,
}

fn parameter(text: &str) -> Piece<'_> {
    let extension = text.trim_start_matches('*').strip_prefix('.');
    let (text, kind) = match extension.filter(|rest| (1..=5).contains(&rest.len())) {
        Some(extension) if extension.chars().all(char::is_alphanumeric) => (extension, Kind::Extension),
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => (text, Kind::Number),
        _ if text.contains('/') || text.starts_with(['~', '$']) => (text, Kind::Path),
        _ => (text, Kind::Name),
    };
    Piece { text, kind: Some(kind) }
}

/// Quoted text at the start of `rest`, and what follows it.
fn quoted(rest: &str) -> Option<(&str, &str)> {
    let (inner, closers) = QUOTES.iter().find_map(|(open, closers)| Some((rest.strip_prefix(*open)?, *closers)))?;
    let splits = inner.match_indices(closers).map(|(at, closer)| (&inner[..at], &inner[at + closer.len()..]));
    splits.into_iter().find(|(text, after)| !text.is_empty() && !after.starts_with(char::is_alphanumeric))
}

fn push_unquoted<'a>(token: &'a str, pieces: &mut Vec<Piece<'a>>) {
    let trimmed = token.trim_end_matches([',', '.', ';', ':', ')', '?', '!']);
    let token = if trimmed.is_empty() { token } else { trimmed };
    let word = |text| Piece { text, kind: None };
    let unit = token.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_wording =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphabetic() || is_combining_mark(c) || c == '\'');
    // "files/directories" is two words, and "src/main" is taken for them too: only its quotes could tell.
    if token.split(['-', '/']).all(is_wording) {
        pieces.extend(token.split(['-', '/']).map(word));
    } else if unit.len() < token.len() && unit.len() <= 3 && is_wording(unit) {
        pieces.extend([parameter(&token[..token.len() - unit.len()]), word(unit)]);
    } else if token.contains(|c: char| !matches!(c, ',' | ')' | ':' | ';')) {
        pieces.push(parameter(token));
    }
}

pub fn pieces(request: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut rest) = (Vec::new(), request);
    while pieces.len() < MOST_PIECES {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '(');
        if rest.is_empty() {
            break;
        } else if let Some((text, after)) = quoted(rest) {
            pieces.push(parameter(text));
            rest = after.trim_start_matches([',', '.', ';', ':', ')']);
        } else {
            let (token, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            push_unquoted(token, &mut pieces);
            rest = after;
        }
    }
    pieces
}

/// Where `text` stands in a command as a whole, and not as part of a longer word or number.
pub fn places<'a>(command: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let joins = |a: Option<char>, b: Option<char>| {
        // A number keeps its unit: the 10 of "10M" is a parameter.
        a.zip(b).is_some_and(|(a, b)| a.is_alphanumeric() && b.is_alphanumeric() && (!a.is_numeric() || b.is_numeric()))
    };
    command.match_indices(text).map(|(at, _)| at).filter(move |&at| {
        !joins(command[..at].chars().next_back(), text.chars().next())
            && !joins(text.chars().next_back(), command[at + text.len()..].chars().next())
    })
}
