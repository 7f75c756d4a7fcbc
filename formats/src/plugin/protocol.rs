//! The lines of JSON that go to and from a plug-in, as `docs/reference/plugins.md` describes them.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Encoding, Settings};
use crate::folder::{Node, archive};
use crate::input::{FileKind, Input};
use crate::{AnyState, Bytes, Fault, State};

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
    /// Whether it lists edits, and not successors.
    #[serde(default)]
    pub edits: bool,
    /// Whether its successors are tried even if they are larger than the state.
    #[serde(default)]
    pub may_grow: bool,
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
    Edits {
        list: ListId,
    },
    Apply {
        list: ListId,
        edits: &'a [usize],
    },
    Close {
        list: ListId,
    },
}

impl<'a> Request<'a> {
    pub fn open(list: ListId, generator: &'a str, state: &AnyState, run: &Settings) -> Self {
        let mut files = Vec::new();
        visit_files(&run.input, &mut state.write(), |name, content| {
            let encoding = Encoding::of(content);
            files.push(File { name, text: encoding.decode(content), encoding: Some(encoding) });
        });
        let (format, task) = (run.input.format_name(), state.to_plain());
        Self::Open { list, generator, seed: run.seed, format, files, task }
    }
}

/// Shows `visit` each plain file of a state by its name, and takes over what it makes of the
/// content. A plug-in sees the files in a folder, and nothing of a folder that is kept.
fn visit_files(input: &Input, contents: &mut [Bytes], mut visit: impl FnMut(String, &mut Bytes)) {
    for (file, content) in input.files.iter().zip(contents) {
        if file.kind != FileKind::Folder {
            visit(file.name.display().to_string(), content);
        } else if !file.is_kept {
            let mut entries = archive::entries(content).unwrap_or_default();
            for entry in &mut entries {
                if let Node::File { content, .. } = &mut entry.node {
                    visit(file.name.join(&entry.name).display().to_string(), content);
                }
            }
            *content = archive::pack(&entries);
        }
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
    /// Null differs from absent, so that a misspelt field does not pass for the end.
    #[serde(default, deserialize_with = "present")]
    next: Option<Option<Offer>>,
    edits: Option<Vec<Value>>,
    error: Option<String>,
}

fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<Offer>>, D::Error> {
    Option::deserialize(from).map(Some)
}

impl Reply {
    pub fn read(line: &[u8], asked: ListId) -> Result<Self, Fault> {
        match parse::<Self>(line)? {
            Self { list, .. } if list != asked => {
                nonsense("it answered for a list that it was not asked for".into())
            }
            Self { error: Some(error), .. } => Err(Fault::Crashed(error)),
            reply => Ok(reply),
        }
    }

    /// The answer to `next` or `apply`.
    pub fn next(self) -> Result<Option<Offer>, Fault> {
        self.next.map_or_else(|| nonsense("its answer is missing the field `next`".into()), Ok)
    }

    /// The answer to `edits`: the key of each.
    pub fn edits(self) -> Result<Vec<Value>, Fault> {
        self.edits.map_or_else(|| nonsense("its answer is missing the field `edits`".into()), Ok)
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
    pub fn files(self, state: &AnyState, input: &Input) -> Result<Vec<Bytes>, Fault> {
        let mut files = match self.task {
            Some(task) => state.files_of_plain(task).map_err(Fault::Nonsense)?,
            None if self.files.is_some() => state.write(),
            None => return nonsense("a successor needs `files` or `task`".into()),
        };
        let mut changed: BTreeMap<_, _> =
            self.files.into_iter().flatten().map(|file| (file.name.clone(), file)).collect();
        let mut fault = None;
        visit_files(input, &mut files, |name, content| {
            if let Some(File { text, encoding, .. }) = changed.remove(&name) {
                match encoding.unwrap_or_else(|| Encoding::of(content)).encode(text) {
                    Ok(bytes) => *content = bytes.into(),
                    Err(why) => fault = Some(why),
                }
            }
        });
        let unknown = changed.keys().next().map(|name| format!("the state has no file {name:?}"));
        unknown.or(fault).map_or(Ok(files), nonsense)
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
