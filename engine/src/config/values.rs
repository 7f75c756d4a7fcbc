//! The values that settings take. Each is read from the text that users write, and is checked then.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::ops::Deref;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use bstr::ByteSlice;
use bytesize::ByteSize;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use signal_hook::low_level::signal_name;

const HIGHEST_SIGNAL: i32 = 64;

/// Why a text is no valid value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ValueError(String);

impl ValueError {
    pub(super) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// Stores each type as the text that its `Display` writes and its `FromStr` reads.
macro_rules! stored_as_text {
    ($($type:ty),*) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}
pub(super) use stored_as_text;

stored_as_text!(FailureCount, Pattern, Signal, Size, Time);

/// A word of a command. It is stored as text, or as a list of bytes where it is not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Word(pub OsString);

impl<T: Into<OsString>> From<T> for Word {
    fn from(word: T) -> Self {
        Self(word.into())
    }
}

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str() {
            Some(text) => to.serialize_str(text),
            None => to.serialize_bytes(self.0.as_bytes()),
        }
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct TextOrBytes;

        impl<'de> Visitor<'de> for TextOrBytes {
            type Value = Word;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a text")
            }

            fn visit_str<E>(self, text: &str) -> Result<Word, E> {
                Ok(text.into())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Word, A::Error> {
                let bytes = Vec::deserialize(de::value::SeqAccessDeserializer::new(bytes))?;
                Ok(OsString::from_vec(bytes).into())
            }
        }
        from.deserialize_any(TextOrBytes)
    }
}

/// A path that the user gave. It is stored under the key `path`, by which
/// [`RunConfig::within`](super::RunConfig::within) finds all paths among the settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UserPath {
    path: Word,
}

impl<T: Into<PathBuf>> From<T> for UserPath {
    fn from(path: T) -> Self {
        Self { path: path.into().into() }
    }
}

impl Deref for UserPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        Path::new(&self.path.0)
    }
}

/// A text that is never printed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(pub String);

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("(secret)")
    }
}

/// A variable for the command, written as `NAME=VALUE` or `NAME`. Its value is never printed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Word", into = "Word")]
pub struct Variable {
    /// Its name.
    pub name: OsString,
    /// Without one, it has the value that it has for Panga.
    pub value: Option<OsString>,
}

impl TryFrom<Word> for Variable {
    type Error = ValueError;

    fn try_from(Word(text): Word) -> Result<Self, ValueError> {
        let owned = |bytes| OsStr::from_bytes(bytes).to_owned();
        match text.as_bytes().split_once_str("=") {
            Some(([], _)) => Err(ValueError::new("the name is missing")),
            Some((name, value)) => Ok(Self { name: owned(name), value: Some(owned(value)) }),
            None => Ok(Self { name: text, value: None }),
        }
    }
}

impl From<Variable> for OsString {
    fn from(Variable { name, value }: Variable) -> Self {
        Vec::from_iter([name].into_iter().chain(value)).join(OsStr::new("="))
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(out)
    }
}

/// A length of time, such as `30s` or `1h 30m`. A number alone means seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub Duration);

impl FromStr for Time {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let time = match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(ValueError::new)?,
            Err(_) => humantime::parse_duration(text).map_err(ValueError::new)?,
        };
        if time.is_zero() {
            Err(ValueError::new("it must be more than zero"))
        } else {
            Ok(Self(time))
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(out)
    }
}

/// A number of bytes, such as `2G`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.parse::<ByteSize>().map_err(ValueError::new)? {
            size if size >= ByteSize::mb(1) => Ok(Self(size.as_u64())),
            _ => {
                Err(ValueError::new("it must be at least 1M. A number without a unit means bytes"))
            }
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A regular expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(pub String);

impl FromStr for Pattern {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        regex::bytes::Regex::new(text).map(|_| Self(text.into())).map_err(ValueError::new)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// A signal, written as `SEGV`, `SIGSEGV` or `11`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub i32);

impl FromStr for Signal {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let name = text.to_ascii_uppercase();
        let name = format!("SIG{}", name.strip_prefix("SIG").unwrap_or(&name));
        let is_meant =
            |&number: &i32| text.parse() == Ok(number) || signal_name(number) == Some(&name);
        (1..=HIGHEST_SIGNAL).find(is_meant).map(Self).ok_or(ValueError::new(
            "no signal has that name or number. For exit code 139 or 245, use --exit-code",
        ))
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// How many failed evaluations to keep. `true` stands for the usual number, and `false` for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailureCount(pub u16);

impl FromStr for FailureCount {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text {
            "true" => Ok(Self(10)),
            "false" => Ok(Self(0)),
            number => number.parse().map(Self).map_err(ValueError::new),
        }
    }
}

impl fmt::Display for FailureCount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
