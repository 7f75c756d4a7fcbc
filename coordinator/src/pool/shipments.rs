//! The files and folders that go to workers with the evaluator. On a worker each lies under its
//! absolute path within one folder, so that relative paths between them hold.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use panga_broker::transfer::{Store, Stored};
use panga_proto::Evaluator;
use panga_proto::message::SHIPMENT_ROOT;
use tar::{Builder, EntryType, Header};
use walkdir::os::unix::MetadataExt as _;
use walkdir::{DirEntry, WalkDir};

use super::Shipping;
use crate::ContentId;

/// A path that cannot be shipped.
#[derive(Debug, thiserror::Error)]
#[error("cannot ship {}: {cause}", path.display())]
pub struct ShipError {
    pub(super) path: PathBuf,
    pub(super) cause: io::Error,
}

/// All that a run ships.
pub struct Shipments {
    /// Where the user typed the command.
    origin: PathBuf,
    shipments: Vec<Shipment>,
    /// Files that stay here even if they lie within a shipment.
    withheld: Vec<PathBuf>,
}

struct Shipment {
    /// The path that the user named, absolute. Its last part may be a link.
    place: PathBuf,
    /// What that leads to.
    source: PathBuf,
}

impl Shipments {
    /// Finds `paths` from the folder `origin`. One that lies within another goes with that.
    pub fn find(origin: &Path, paths: &[PathBuf]) -> Result<Self, ShipError> {
        let mut found = Vec::new();
        for path in paths {
            let shipment = Shipment::find(&origin.join(path));
            found.push(shipment.map_err(|cause| ShipError { path: path.clone(), cause })?);
        }
        found.sort_by(|one, other| one.place.cmp(&other.place));
        let mut shipments = Vec::<Shipment>::new();
        for Shipment { place, source } in found {
            // A link within a shipment stays a link, and its target gets a place of its own.
            let is_free = |path: &PathBuf| !shipments.iter().any(|it| path.starts_with(&it.place));
            if let Some(place) = [place, source.clone()].into_iter().find(is_free) {
                shipments.push(Shipment { place, source });
            }
        }
        Ok(Self { origin: origin.into(), shipments, withheld: Vec::new() })
    }

    /// Leaves a file with credentials out of whatever folder it is in.
    pub fn withhold(&mut self, file: &Path) {
        self.withheld.extend(self.origin.join(file).canonicalize());
    }

    /// Whether this path names something within a shipment, if only a link that leads out of it.
    pub fn cover(&self, path: &Path) -> bool {
        self.locate(&self.origin.join(path)).is_some()
    }

    /// One hash of the names, contents and run bits of all that is shipped, or `None` if nothing is.
    /// It leaves out the folders in `except` and Python's bytecode, which a run itself may change.
    pub fn digest(&self, except: &[PathBuf]) -> Result<Option<ContentId>, ShipError> {
        let except = Vec::from_iter(except.iter().filter_map(|path| path.canonicalize().ok()));
        let mut parts = Vec::new();
        for shipment in self.iter() {
            let counts = |entry: &DirEntry| {
                entry.file_name() != "__pycache__"
                    && (entry.depth() == 0
                        || !except.iter().chain(&self.withheld).any(|it| it == entry.path()))
            };
            let entries = WalkDir::new(&shipment.source).sort_by_file_name().into_iter();
            for entry in entries.filter_entry(counts) {
                let part = entry.map_err(io::Error::from).and_then(|it| shipment.describe(&it));
                parts.extend(part.map_err(|cause| shipment.failed(cause))?);
            }
        }
        Ok((!self.shipments.is_empty()).then(|| ContentId::of(&parts)))
    }

    fn iter(&self) -> impl Iterator<Item = &Shipment> {
        self.shipments.iter()
    }

    /// The evaluator for this machine: what points into a shipment does so from any folder.
    pub fn for_here(&self, evaluator: &Evaluator) -> Evaluator {
        self.rewrite(evaluator, &[])
    }

    fn rewrite(&self, evaluator: &Evaluator, root: &[u8]) -> Evaluator {
        let mut rewritten = evaluator.clone();
        for word in rewritten.words_mut() {
            *word = self.rewrite_word(word.as_bytes(), root, evaluator);
        }
        rewritten
    }

    /// A word is a path, or has paths between `=` and `:`.
    fn rewrite_word(&self, word: &[u8], root: &[u8], evaluator: &Evaluator) -> OsString {
        let moved = |text: &[u8]| {
            let path = Path::new(OsStr::from_bytes(text));
            let place = self.meant(path, evaluator)?;
            let slash: &[u8] = if text.ends_with(b"/") { b"/" } else { b"" };
            Some([root, place.as_os_str().as_bytes(), slash].concat())
        };
        let is_separator = |byte: &u8| b"=:".contains(byte);
        let whole = self.origin.join(OsStr::from_bytes(word)).exists().then(|| moved(word));
        OsString::from_vec(whole.flatten().unwrap_or_else(|| {
            let mut separators = word.iter().filter(|byte| is_separator(byte));
            let mut joined = Vec::new();
            for piece in word.split(is_separator) {
                joined.extend(moved(piece).unwrap_or_else(|| piece.to_vec()));
                joined.extend(separators.next());
            }
            joined
        }))
    }

    /// The place in a shipment that a piece of the command stands for. A relative path may as well
    /// mean the job's own folder, so it has to exist, and a bare word has to name a whole shipment:
    /// `--plan-file plan` must not lead to a stale file in a shipped working folder.
    fn meant(&self, path: &Path, evaluator: &Evaluator) -> Option<PathBuf> {
        let absolute = self.origin.join(path);
        let place = self.locate(&absolute)?;
        let text = path.as_os_str().as_bytes();
        let is_bare = !text.contains(&b'/') && text != b"." && text != b"..";
        let mut in_job = evaluator.directory.clone();
        for part in path.components().filter(|part| *part != Component::CurDir) {
            if part != Component::ParentDir || !in_job.pop() {
                in_job.push(part);
            }
        }
        let is_candidate = evaluator.files.iter().any(|file| {
            in_job.starts_with(&file.name)
                || in_job != evaluator.directory && file.name.starts_with(&in_job)
        });
        let is_whole = || !text.is_empty() && self.iter().any(|it| it.place == place);
        let meant = !is_candidate && absolute.exists() && (!is_bare || is_whole());
        (path.is_absolute() || meant).then_some(place)
    }

    /// Where an absolute path lies among the shipments. Links within one are kept as they are.
    fn locate(&self, path: &Path) -> Option<PathBuf> {
        let parts: Vec<_> = path.components().collect();
        let first = parts.iter().rposition(|part| *part == Component::ParentDir).unwrap_or(0);
        (first + 1..=parts.len()).find_map(|split| {
            let real = PathBuf::from_iter(&parts[..split]).canonicalize().ok()?;
            self.iter().find_map(|shipment| {
                let mut place = shipment.place.clone();
                place.extend(real.strip_prefix(&shipment.source).ok()?);
                place.extend(&parts[split..]);
                Some(place)
            })
        })
    }

    /// Writes a tar archive that is the same for the same names, contents and run bits.
    fn pack(&self, shipment: &Shipment, out: &mut dyn Write) -> io::Result<()> {
        let mut archive = Builder::new(out);
        for entry in WalkDir::new(&shipment.source).sort_by_file_name() {
            let path = entry?.into_path();
            if self.withheld.contains(&path) {
                continue;
            }
            let mut place = shipment.place.clone();
            place.extend(path.strip_prefix(&shipment.source).map_err(io::Error::other)?);
            self.append(&mut archive, &path, &place).map_err(|cause| {
                io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
            })?;
        }
        archive.finish()
    }

    fn append(
        &self,
        archive: &mut Builder<impl Write>,
        path: &Path,
        place: &Path,
    ) -> io::Result<()> {
        let metadata = fs::symlink_metadata(path)?;
        let name = place.strip_prefix("/").map_err(io::Error::other)?;
        let mut header = Header::new_gnu();
        header.set_size(0);
        header.set_mode(if metadata.is_file() && metadata.mode() & 0o100 == 0 {
            0o644
        } else {
            0o755
        });
        // Python compiles a module again, in every evaluation, unless its time fits the bytecode.
        let is_python = path.extension().is_some_and(|extension| extension == "py");
        header.set_mtime(if is_python { metadata.mtime().unsigned_abs() } else { 1 });
        if metadata.is_file() {
            header.set_size(metadata.len());
            archive.append_data(&mut header, name, File::open(path)?.take(metadata.len()))
        } else if metadata.is_dir() {
            header.set_entry_type(EntryType::Directory);
            archive.append_data(&mut header, name, io::empty())
        } else if metadata.is_symlink() {
            header.set_entry_type(EntryType::Symlink);
            archive.append_link(&mut header, name, self.link_target(path, place)?)
        } else {
            Ok(())
        }
    }

    /// A link into a shipment becomes relative. Any other leads to the worker's own file.
    fn link_target(&self, link: &Path, place: &Path) -> io::Result<PathBuf> {
        let target = link.with_file_name(fs::read_link(link)?);
        let relative =
            self.locate(&target).and_then(|it| pathdiff::diff_paths(it, place.parent()?));
        Ok(relative.map_or(target, |path| Path::new(".").join(path)))
    }
}

impl Shipping for Shipments {
    fn offer(&self, store: &Store) -> Result<Vec<Arc<Stored>>, ShipError> {
        let pack = |shipment: &Shipment| {
            let archive = store.keep_on_disk(|file| self.pack(shipment, file));
            archive.map_err(|cause| shipment.failed(cause))
        };
        self.iter().map(pack).collect()
    }

    fn for_workers(&self, evaluator: &Evaluator) -> Evaluator {
        self.rewrite(evaluator, &[SHIPMENT_ROOT])
    }
}

impl Shipment {
    fn find(path: &Path) -> io::Result<Self> {
        let source = path.canonicalize()?;
        if !source.is_file() && !source.is_dir() || source.parent().is_none() {
            return Err(io::Error::other("it is neither a file nor a folder below the root"));
        }
        let place = match path.parent().zip(path.file_name()) {
            Some((folder, name)) => folder.canonicalize()?.join(name),
            None => source.clone(),
        };
        Ok(Self { place, source })
    }

    /// The name of one of its entries, and what is there.
    fn describe(&self, entry: &DirEntry) -> io::Result<[Bytes; 2]> {
        let name = entry.path().strip_prefix(&self.source).map_err(io::Error::other)?;
        let metadata = entry.metadata()?;
        let content = if metadata.is_file() {
            let hash = blake3::Hasher::new().update_reader(File::open(entry.path())?)?.finalize();
            format!("{hash} {:o}", metadata.mode() & 0o100).into_bytes()
        } else if metadata.is_symlink() {
            fs::read_link(entry.path())?.into_os_string().into_vec()
        } else {
            Vec::new()
        };
        Ok([name.as_os_str().as_bytes().to_vec().into(), content.into()])
    }

    fn failed(&self, cause: io::Error) -> ShipError {
        ShipError { path: self.place.clone(), cause }
    }
}

#[cfg(test)]
mod tests;
