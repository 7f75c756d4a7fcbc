//! Keeps every committed state, so that a run can go back to it. Each is a file named by its id: a
//! line of JSON that says how it differs from its parent, and then the patches.

use std::path::PathBuf;
use std::{fs, io};

use bstr::ByteSlice;
use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_proto::delta::Delta;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Header {
    /// Another state in the store, or else the input.
    parent: Option<ContentId>,
    /// For each file that differs from the parent's, its delta and the length of its patch.
    files: Vec<Option<(Delta, usize)>>,
}

pub struct CommitStore {
    folder: PathBuf,
    input: Vec<Bytes>,
    /// The state that this process has added last.
    latest: Option<(ContentId, Vec<Bytes>)>,
}

impl CommitStore {
    pub fn new(folder: PathBuf, input: Vec<Bytes>) -> Self {
        Self { folder, input, latest: None }
    }

    pub fn has(&self, id: ContentId) -> bool {
        self.folder.join(id.to_string()).exists()
    }

    pub fn add(&mut self, id: ContentId, files: &[Bytes]) -> io::Result<()> {
        let latest = self.latest.replace((id, files.into()));
        // A state keeps its first parent, or parents could form a circle.
        if self.has(id) {
            return Ok(());
        }
        let (parent, base) = latest.as_ref().map_or((None, &self.input), |it| (Some(it.0), &it.1));
        let (mut header, mut patches) = (Header { parent, files: Vec::new() }, vec![b'\n']);
        for (old, new) in base.iter().zip(files) {
            let change = (old != new).then(|| Delta::between(old, new)).transpose()?;
            header.files.push(change.as_ref().map(|(delta, patch)| (*delta, patch.len())));
            patches.extend(change.into_iter().flat_map(|(_, patch)| patch));
        }
        fs::create_dir_all(&self.folder)?;
        let draft = self.folder.join("draft");
        fs::write(&draft, [serde_json::to_vec(&header)?, patches].concat())?;
        fs::rename(draft, self.folder.join(id.to_string()))
    }

    pub fn get(&self, id: ContentId) -> io::Result<Vec<Bytes>> {
        let damaged = || io::Error::other("a stored commit is damaged");
        let (mut chain, mut next) = (Vec::new(), Some(id));
        while let Some(id) = next {
            if chain.iter().any(|(other, _, _)| *other == id) {
                return Err(damaged());
            }
            let content = fs::read(self.folder.join(id.to_string()))?;
            let (header, patches) = content.split_once_str("\n").ok_or_else(damaged)?;
            let header: Header = serde_json::from_slice(header)?;
            next = header.parent;
            chain.push((id, header.files, patches.to_vec()));
        }
        let mut files = self.input.clone();
        for (_, changes, patches) in chain.into_iter().rev() {
            let mut rest = &patches[..];
            for (file, change) in files.iter_mut().zip(changes) {
                if let Some((delta, length)) = change {
                    *file =
                        delta.apply(file, rest.split_off(..length).ok_or_else(damaged)?)?.into();
                }
            }
        }
        Ok(files)
    }
}
