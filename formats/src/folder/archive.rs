//! A folder as one file: a tar archive that is the same for the same names, contents, run bits and
//! links.

use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};

use tar::{Archive, Builder, EntryType, Header};

use crate::Bytes;

/// The start of 2001. All files have this time, so that none is newer than another by chance. Some
/// programs refuse a time near zero.
const TIME: u64 = 978_307_200;
/// An archive consists of blocks of this size. Each entry has one as its header.
pub(crate) const BLOCK: usize = 512;

/// A file, link or subfolder of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its path below the folder.
    pub name: PathBuf,
    /// What it is.
    pub node: Node,
}

/// What an [`Entry`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    /// A plain file.
    File {
        /// What it holds.
        content: Bytes,
        /// Whether it has its run bit.
        is_executable: bool,
    },
    /// A symbolic link to this path.
    Link(PathBuf),
    /// A subfolder. Its entries directly follow it.
    Folder,
}

/// The archive of these entries, in this order.
pub fn pack(entries: &[Entry]) -> Bytes {
    let length = |entry: &Entry| match &entry.node {
        Node::File { content, .. } => BLOCK + content.len().next_multiple_of(BLOCK),
        _ => BLOCK,
    };
    let size = entries.iter().map(length).sum::<usize>() + 2 * BLOCK;
    let mut archive = Builder::new(Vec::with_capacity(size));
    let appended = entries.iter().try_for_each(|entry| append(&mut archive, entry));
    let packed = appended.and_then(|()| archive.into_inner());
    packed.expect("entries have relative names, and memory takes any write").into()
}

fn append(archive: &mut Builder<Vec<u8>>, Entry { name, node }: &Entry) -> io::Result<()> {
    let mut header = Header::new_gnu();
    header.set_mtime(TIME);
    header.set_mode(0o755);
    header.set_size(0);
    match node {
        Node::File { content, is_executable } => {
            header.set_mode(if *is_executable { 0o755 } else { 0o644 });
            header.set_size(content.len() as u64);
            archive.append_data(&mut header, name, &content[..])
        }
        Node::Link(target) => {
            header.set_entry_type(EntryType::Symlink);
            archive.append_link(&mut header, name, target)
        }
        Node::Folder => {
            header.set_entry_type(EntryType::Directory);
            archive.append_data(&mut header, name, io::empty())
        }
    }
}

/// The entries of an archive that [`pack`] has made. Their contents are not copied.
pub fn entries(archive: &Bytes) -> io::Result<Vec<Entry>> {
    let mut reader = Archive::new(Cursor::new(&archive[..]));
    let mut entries = Vec::new();
    for entry in reader.entries_with_seek()? {
        let entry = entry?;
        let name = entry.path()?.into_owned();
        let damaged = || io::Error::other(format!("the archive's entry {name:?} is damaged"));
        let node = match entry.header().entry_type() {
            _ if !is_below(&name) => return Err(damaged()),
            EntryType::Regular => {
                let start = entry.raw_file_position() as usize;
                let end =
                    start.checked_add(entry.size() as usize).filter(|&end| end <= archive.len());
                let content = archive.slice(start..end.ok_or_else(damaged)?);
                Node::File { content, is_executable: entry.header().mode()? & 0o100 != 0 }
            }
            EntryType::Symlink => Node::Link(entry.link_name()?.ok_or_else(damaged)?.into_owned()),
            EntryType::Directory => Node::Folder,
            _ => return Err(damaged()),
        };
        entries.push(Entry { name, node });
    }
    Ok(entries)
}

fn is_below(name: &Path) -> bool {
    name.file_name().is_some() && name.components().all(|part| matches!(part, Component::Normal(_)))
}
