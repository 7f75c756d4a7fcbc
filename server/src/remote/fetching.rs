//! Brings a run's output folder to this machine. Nothing is written outside the folder that the
//! user names, and nothing of the user's is overwritten.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use panga_broker::transfer::{DownloadError, Route};
use panga_engine::output::archive;
use panga_proto::blob::Blob;
use panga_proto::names::PeerId;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::{Followed, Remote, RemoteError, pauses};
use crate::protocol::{Reply, Request};
use crate::{RunId, RunRecord};

/// Names the run, and has the hash of the folder as it was fetched. A folder that still has that
/// hash holds nothing of the user's, so a later fetch may replace it.
const RECEIPT: &str = ".panga/fetched";

/// An archive on its way from one process of the server.
struct Download {
    source: (PeerId, Blob),
    file: File,
    task: JoinHandle<Result<File, DownloadError>>,
}

impl Drop for Download {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Remote {
    /// Writes the run's output folder as it is now to `out`, and returns the run as it was then.
    pub fn fetch(&mut self, id: RunId, out: &Path) -> Result<RunRecord, RemoteError> {
        let cannot_write = |error| RemoteError::Output(out.into(), error);
        let is_new = out.symlink_metadata().is_err();
        replaceable(out, id)?;
        fs::create_dir_all(out).map_err(cannot_write)?;
        let fetched = self.download(id, out).and_then(|(archive, run)| {
            let old = replaceable(out, id)?;
            unpack(archive, out, id, &old).map(|()| run).map_err(cannot_write)
        });
        if fetched.is_err() && is_new {
            let _ = fs::remove_dir(out);
        }
        fetched
    }

    /// Goes on asking, which keeps the archive on offer and shows whether the server has restarted.
    fn download(&mut self, id: RunId, out: &Path) -> Result<(File, RunRecord), RemoteError> {
        let cannot_write = |error| RemoteError::Output(out.into(), error);
        let (mut current, mut pauses) = (None::<Download>, pauses());
        loop {
            let pause = pauses.next().unwrap_or_default();
            let (source, run) = match (self.ask(&Request::Fetch { id })?, self.server) {
                (Reply::Packed(blob, run), Some(server)) => ((server, blob), run),
                (Reply::Packing, _) => {
                    std::thread::sleep(pause);
                    continue;
                }
                _ => return Err(RemoteError::Unexpected),
            };
            let mut download = match current.take().filter(|it| it.source == source) {
                Some(download) => download,
                None => self.start_download(source, out).map_err(cannot_write)?,
            };
            let total = source.1.size;
            match self.runtime.block_on(async { timeout(pause, &mut download.task).await }) {
                Ok(Ok(Ok(file))) => {
                    (self.show)(Followed::Transfer(total, total));
                    return Ok((file, *run));
                }
                Ok(Ok(Err(DownloadError::Withdrawn(_)))) => {}
                Ok(Ok(Err(error))) => return Err(cannot_write(io::Error::other(error))),
                Ok(Err(error)) => return Err(cannot_write(error.into())),
                Err(_) => {
                    let received = download.file.metadata().map_err(cannot_write)?.len();
                    (self.show)(Followed::Transfer(received, total));
                    current = Some(download);
                }
            }
        }
    }

    fn start_download(&self, source: (PeerId, Blob), out: &Path) -> io::Result<Download> {
        let (file, client) = (tempfile::tempfile_in(out)?, self.client.clone());
        let target = file.try_clone()?;
        let task = self.runtime.spawn(async move {
            client.transfers().download(source.0, source.1, Route::Direct, target).await
        });
        Ok(Download { source, file, task })
    }
}

/// What `out` holds, if that is nothing or an earlier fetch of this run that nobody has changed.
fn replaceable(out: &Path, id: RunId) -> Result<Vec<PathBuf>, RemoteError> {
    let entries = match entries(out) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        entries => entries.map_err(|error| RemoteError::Output(out.into(), error))?,
    };
    let is_unchanged = |stored: String| receipt(out, id).is_ok_and(|now| now == stored);
    match entries.is_empty() || fs::read_to_string(out.join(RECEIPT)).is_ok_and(is_unchanged) {
        true => Ok(entries),
        false => Err(RemoteError::Exists(out.into())),
    }
}

fn receipt(folder: &Path, id: RunId) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    archive::pack(folder, Some(RECEIPT.as_ref()), &mut hasher)?;
    Ok(format!("{id} {}\n", hasher.finalize()))
}

/// The `old` entries of `out` are removed only when the new ones are all there.
fn unpack(archive: File, out: &Path, id: RunId, old: &[PathBuf]) -> io::Result<()> {
    let (new, replaced) = (tempfile::tempdir_in(out)?, tempfile::tempdir_in(out)?);
    panga_worker::archive::unpack(BufReader::new(archive), new.path())?;
    // The archive could have a link in either place.
    if !new.path().join(".panga").symlink_metadata()?.is_dir() {
        return Err(io::Error::other("the server has sent no output folder"));
    }
    let text = receipt(new.path(), id)?;
    io::Write::write_all(&mut File::create_new(new.path().join(RECEIPT))?, text.as_bytes())?;
    move_into(old, replaced.path())?;
    move_into(&entries(new.path())?, out)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn move_into(paths: &[PathBuf], folder: &Path) -> io::Result<()> {
    paths
        .iter()
        .try_for_each(|path| fs::rename(path, folder.join(path.file_name().unwrap_or_default())))
}

#[cfg(test)]
mod tests {
    use std::io::Seek;

    use panga_formats::folder::archive::pack;
    use panga_formats::folder::{Entry, Node};

    use super::*;

    #[test]
    fn no_archive_from_a_server_writes_outside_the_folder() {
        let outer = tempfile::tempdir().unwrap();
        let [out, outside] = ["out", "outside"].map(|name| outer.path().join(name));
        [&out, &outside].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        let entry = |name: &str, node| Entry { name: name.into(), node };
        let file = || Node::File { content: "text".into(), is_executable: false };
        for hostile in [
            [entry(".panga", Node::Link(outside.clone())), entry("result", file())],
            [entry("door", Node::Link(outside.clone())), entry("door/file", file())],
            [entry(".panga", Node::Folder), entry(RECEIPT, Node::Link(outside.join("file")))],
        ] {
            let mut archive = tempfile::tempfile().unwrap();
            io::Write::write_all(&mut archive, &pack(&hostile)).unwrap();
            archive.rewind().unwrap();
            assert!(unpack(archive, &out, RunId::random(), &[]).is_err());
            assert!(entries(&outside).unwrap().is_empty() && entries(&out).unwrap().is_empty());
        }
    }
}
