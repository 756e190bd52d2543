//! A statement's parameters, and how each database takes them.

use sqlx::Arguments;
use sqlx::postgres::PgArguments;
use sqlx::sqlite::SqliteArguments;

/// A bound parameter.
#[derive(Clone, Copy)]
pub(super) enum Arg<'a> {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<&'a str>),
    Bytes(Option<&'a [u8]>),
    /// For `= ANY ($1)`.
    List(&'a [i64]),
}

impl Arg<'_> {
    /// The most bytes that it takes in a Postgres array.
    fn size(self) -> usize {
        match self {
            Self::Text(Some(text)) => 4 + text.len(),
            Self::Bytes(Some(bytes)) => 4 + bytes.len(),
            _ => 12,
        }
    }
}

macro_rules! arg_from {
    ($($variant:ident: $type:ty),*) => {$(
        impl<'a> From<$type> for Arg<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(Some(value))
            }
        }

        impl<'a> From<Option<$type>> for Arg<'a> {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}
arg_from!(Integer: i64, Real: f64, Text: &'a str, Bytes: &'a [u8]);

macro_rules! args {
    ($($value:expr),* $(,)?) => { &[$(crate::store::args::Arg::from($value)),*] };
}
pub(super) use args;

pub(super) type Bound<T> = std::result::Result<T, sqlx::error::BoxDynError>;

pub(super) fn for_postgres(args: &[Arg<'_>]) -> Bound<PgArguments> {
    let mut bound = PgArguments::default();
    for arg in args {
        match *arg {
            Arg::Integer(value) => bound.add(value),
            Arg::Real(value) => bound.add(value),
            // Postgres has no room in a text for a NUL.
            Arg::Text(value) => bound.add(value.map(|text| text.replace('\0', "\u{fffd}"))),
            Arg::Bytes(value) => bound.add(value),
            Arg::List(values) => bound.add(values),
        }?;
    }
    Ok(bound)
}

/// One array for each column of `rows`.
pub(super) fn for_postgres_by_column<'a>(rows: &[impl AsRef<[Arg<'a>]>]) -> Bound<PgArguments> {
    let mut bound = PgArguments::default();
    bound.reserve(0, rows.iter().flat_map(AsRef::as_ref).map(|arg| arg.size()).sum::<usize>() + 1024);
    macro_rules! column {
        ($index:expr, $variant:ident) => {
            bound.add(
                rows.iter()
                    .map(|row| if let Arg::$variant(value) = row.as_ref()[$index] { value } else { None })
                    .collect::<Vec<_>>(),
            )
        };
    }
    for (index, first) in rows.first().into_iter().flat_map(AsRef::as_ref).enumerate() {
        match first {
            Arg::Integer(_) | Arg::List(_) => column!(index, Integer),
            Arg::Real(_) => column!(index, Real),
            Arg::Text(_) => column!(index, Text),
            Arg::Bytes(_) => column!(index, Bytes),
        }?;
    }
    Ok(bound)
}

pub(super) fn for_sqlite(args: &[Arg<'_>]) -> Bound<SqliteArguments> {
    let mut bound = SqliteArguments::default();
    for arg in args {
        match *arg {
            Arg::Integer(value) => bound.add(value),
            Arg::Real(value) => bound.add(value),
            Arg::Text(value) => bound.add(value),
            Arg::Bytes(value) => bound.add(value),
            Arg::List(values) => bound.add(format!("{values:?}")),
        }?;
    }
    Ok(bound)
}
