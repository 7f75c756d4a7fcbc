//! The lines of JSON that go to and from a plug-in, as `docs/reference/plugins.md` describes them.

use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Encoding, Settings};
use crate::{Bytes, Fault, Format};

const VERSION: u32 = 1;
/// How much of a line that makes no sense is shown.
const QUOTED_CHARACTERS: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ListId(pub u64);

/// A plug-in's first line.
#[derive(Deserialize)]
pub struct Greeting {
    pub generators: Vec<Offered>,
}

#[derive(Deserialize)]
pub struct Offered {
    pub name: String,
}

impl Greeting {
    pub fn read(line: &[u8]) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Versioned {
            protocol: u32,
        }
        let Versioned { protocol } = parse(line)?;
        if protocol != VERSION {
            return nonsense(format!("it speaks protocol {protocol}, and Panga speaks {VERSION}"));
        }
        let greeting: Self = parse(line)?;
        let is_unusable = |name: &&str| name.is_empty() || name.contains(',') || *name == "default";
        match greeting.generators.iter().map(|it| &*it.name).find(is_unusable) {
            Some(name) => nonsense(format!("a generator cannot be called {name:?}")),
            None if greeting.generators.is_empty() => nonsense("it offers no generator".into()),
            None => Ok(greeting),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Request<'a> {
    Open {
        list: ListId,
        generator: &'a str,
        seed: u64,
        format: &'a str,
        files: Vec<File>,
        task: Option<Value>,
    },
    Next {
        list: ListId,
    },
    Close {
        list: ListId,
    },
}

impl<'a> Request<'a> {
    pub fn open<S: Format>(list: ListId, generator: &'a str, state: &S, run: &Settings) -> Self {
        let file = |(name, bytes): (&String, Bytes)| {
            let encoding = Encoding::of(&bytes);
            File { name: name.clone(), text: encoding.decode(&bytes), encoding: Some(encoding) }
        };
        let files = run.file_names.iter().zip(state.write()).map(file).collect();
        let task = state.to_plain();
        Self::Open { list, generator, seed: run.seed, format: S::NAME, files, task }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    name: String,
    text: String,
    /// A reply without one means that of the file as it was sent.
    encoding: Option<Encoding>,
}

#[derive(Deserialize)]
pub struct Reply {
    list: ListId,
    /// It has to be there even if null, so that a misspelt field does not pass for the end.
    #[serde(deserialize_with = "Option::deserialize")]
    next: Option<Offer>,
}

impl Reply {
    pub fn read(line: &[u8], asked: ListId) -> Result<Option<Offer>, Fault> {
        let Self { list, next } = parse(line)?;
        if list != asked {
            return nonsense("it answered for a list that it was not asked for".into());
        }
        Ok(next)
    }
}

/// A successor as a plug-in gives it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    files: Option<Vec<File>>,
    task: Option<Value>,
    pub message: Option<String>,
}

impl Offer {
    /// All files of this successor of `state`.
    pub fn files(self, state: &impl Format, names: &[String]) -> Result<Vec<Bytes>, Fault> {
        let changed = match (self.files, self.task) {
            (Some(files), None) => files,
            (None, Some(task)) => return state.files_of_plain(task).map_err(Fault::Nonsense),
            _ => return nonsense("a successor has either `files` or `task`".into()),
        };
        let mut files = state.write();
        for File { name, text, encoding } in changed {
            let Some((_, file)) = names.iter().zip(&mut files).find(|(own, _)| **own == name)
            else {
                return nonsense(format!("the state has no file {name:?}"));
            };
            let encoding = encoding.unwrap_or_else(|| Encoding::of(file));
            *file = encoding.encode(text).map_err(Fault::Nonsense)?.into();
        }
        Ok(files)
    }
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, Fault> {
    serde_json::from_slice(line).map_err(|error| {
        let start: String = line.trim_ascii().chars().take(QUOTED_CHARACTERS).collect();
        Fault::Nonsense(format!("{error}, in the line that starts `{start}`"))
    })
}

fn nonsense<T>(what: String) -> Result<T, Fault> {
    Err(Fault::Nonsense(what))
}
