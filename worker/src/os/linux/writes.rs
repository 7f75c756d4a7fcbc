//! Watches where one job writes. A write outside the job's own places is either denied by Landlock
//! and noted here, or goes to a mount or a [`Shadow`] and is thrown away with it.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use rustix::fs::{Access, AtFlags, OFlags};
use rustix::io::Errno;

use super::caller::{Answer, Caller};
use super::emulation::{carry_out, needs_kernel};
use super::file_call::{Action, FileCall};
use super::mounts::{Mount, Namespace, overlay_suits};
use super::resolve::{is_within, resolve};
use super::shadow::Shadow;
use crate::folder;
use crate::supervisor::denials::{Discard, Findings};

/// The folders where programs keep temporary files whatever `TMPDIR` says.
pub static TEMPORARY: LazyLock<Vec<PathBuf>> =
    LazyLock::new(|| ["/tmp", "/dev/shm"].into_iter().flat_map(fs::canonicalize).collect());

/// Caches that Python and Java try to write in nearly every run, and are known to do without.
const OPTIONAL: [&str; 2] = ["__pycache__", "hsperfdata_"];
const MOST_NOTED_DENIALS: usize = 64;

/// What a job is entitled to, as real paths.
pub struct Reach {
    pub on_pool: bool,
    pub writable: Vec<PathBuf>,
    /// What a job on a pool may read besides, other than system folders.
    pub readable: Vec<PathBuf>,
}

pub struct Writes {
    pub reach: Rc<Reach>,
    /// The job's folder and the paths that it was allowed to write to.
    pub own: Vec<PathBuf>,
    /// The job's own places and those that the supervisor has made for it.
    pub writable: Vec<PathBuf>,
    /// The folder that holds all that is thrown away, if anything is.
    storage: Option<PathBuf>,
    mounts: Vec<Mount>,
    shadow: Option<Shadow>,
    /// The folders in which writes go to the shadow.
    shadowed: Vec<PathBuf>,
    pub findings: Findings,
}

impl Reach {
    /// Whether `path` is something that the job is entitled to, or lies on the way there.
    pub fn leads_through(&self, path: &Path) -> bool {
        let mut roots = self.writable.iter().chain(&self.readable);
        roots.any(|root| root.starts_with(path) || path.starts_with(root))
    }
}

pub fn is_directly_temporary(path: &Path) -> bool {
    TEMPORARY.iter().any(|folder| path.parent() == Some(folder))
}

fn temporary_folder(path: &Path) -> Option<&'static PathBuf> {
    TEMPORARY.iter().find(|folder| path.starts_with(folder))
}

impl Writes {
    /// Without a `namespace`, nothing is mounted.
    pub fn new(
        mut reach: Reach,
        job_folder: &Path,
        discard: &Discard,
        namespace: Option<&Namespace>,
    ) -> io::Result<Self> {
        let (own, mut writable) = (reach.writable.clone(), reach.writable.clone());
        let (mut mounts, mut shadowed) = (Vec::new(), Vec::new());
        let is_needed = discard.everywhere || !discard.temporary.is_empty();
        let storage = is_needed.then(|| folder::discard_folder(job_folder));
        if let Some(storage) = &storage {
            DirBuilder::new().mode(0o700).create(storage)?;
            reach.writable.push(storage.clone());
            writable.push(storage.clone());
            for (index, path) in discard.temporary.iter().enumerate() {
                let Some(folder) = temporary_folder(path) else { continue };
                let suits = match reach.on_pool {
                    true => !is_within(folder, &reach.readable),
                    false => overlay_suits(folder, path),
                };
                let cover =
                    |it: &Namespace| it.cover(folder, &storage.join(index.to_string()), &reach);
                match namespace.filter(|_| suits).map(cover) {
                    Some(Ok(mount)) => mounts.push(mount),
                    _ => shadowed.push(folder.clone()),
                }
            }
        }
        writable.extend(mounts.iter().map(|mount| mount.folder.clone()));
        shadowed.extend(discard.everywhere.then(|| "/".into()));
        let reach = Rc::new(reach);
        let shadow = storage.as_ref().filter(|_| !shadowed.is_empty());
        let shadow = shadow.map(|it| Shadow::new(it.join("shadow"), reach.clone())).transpose()?;
        let findings = Findings::default();
        Ok(Self { reach, own, writable, storage, mounts, shadow, shadowed, findings })
    }

    /// Whether the supervisor has to see every call that names a file, and not only the writes.
    pub fn has_shadow(&self) -> bool {
        self.shadow.is_some()
    }

    /// The folders that the supervisor has made for the job, and Landlock has to let it write to.
    pub fn granted(&self) -> impl Iterator<Item = &PathBuf> {
        let storage = self.storage.iter().filter(|_| !self.reach.on_pool);
        self.mounts.iter().map(|mount| &mount.folder).chain(storage)
    }

    pub fn discarded_bytes(&self) -> u64 {
        self.storage.as_deref().map_or(0, folder::measure)
    }

    /// Throws away what the job wrote outside its own places. Its processes must be gone.
    pub fn finish(mut self) -> io::Result<Findings> {
        drop((self.shadow, self.mounts));
        self.findings.discarded_bytes = self.storage.as_deref().map_or(Ok(0), folder::remove)?;
        Ok(self.findings)
    }

    /// Answers a call that concerns the shadow. Others are left to the caller of this method.
    pub fn answer(&mut self, caller: &Caller, call: &FileCall) -> Result<Option<Answer>, Errno> {
        let FileCall { action, file } = call;
        if !action.writes() && self.shadow.is_none() {
            return Ok(None);
        }
        let path = resolve(caller, file, self.shadow.as_mut());
        let source = match action {
            Action::Link(old) | Action::Rename(old, _) => {
                resolve(caller, old, self.shadow.as_mut())
            }
            _ => None,
        };
        let link = self.shadow.as_mut().and_then(Shadow::take_link);
        let Some(path) = path else { return Ok(None) };

        let mut stored_source = None;
        if let Some(source) = &source {
            // A link to a file would let the job change it, so the file counts as written to.
            stored_source = self.place(source, &Action::Remove(AtFlags::empty()), true)?;
        }
        let keeps_content = match action {
            Action::Open(flags, _) => !flags.contains(OFlags::TRUNC),
            _ => matches!(action, Action::Change(_)),
        };
        let stored = self.place(&path, action, keeps_content)?;
        let Some(shadow) = &mut self.shadow else { return Ok(None) };
        let is_own = |path: &&PathBuf| is_within(path, &self.writable);
        let source = stored_source.as_ref().or(source.as_ref().filter(is_own));
        let target = stored.as_ref().or(stored_source.as_ref().and(Some(&path).filter(is_own)));

        let is_read = !matches!(action, Action::Open(flags, _) if flags.contains(OFlags::WRONLY));
        let is_removal = matches!(action, Action::Remove(_));
        self.findings.was_read_back |= stored.is_some() && is_read && !is_removal;
        let for_kernel = match target {
            Some(target) if !needs_kernel(caller, action, target) => {
                return carry_out(caller, action, target, source.map(AsRef::as_ref)).map(Some);
            }
            Some(_) => link.unwrap_or(path),
            None => match (link, action) {
                (Some(link), _) => link,
                (None, Action::Open(flags, _))
                    if TEMPORARY.contains(&path)
                        && !action.writes()
                        && flags.contains(OFlags::DIRECTORY) =>
                {
                    let listed = shadow.listing(&path);
                    return listed.map(|it| carry_out(caller, action, &it, None)).transpose();
                }
                (None, _) => return Ok(None),
            },
        };
        // A socket cannot be made in the place of the link that would publish it.
        let is_socket = matches!(action, Action::MakeSocket) && is_directly_temporary(&for_kernel);
        if is_socket || !shadow.publish(&for_kernel) {
            self.findings.unsupported.get_or_insert(for_kernel);
        }
        Ok(None)
    }

    /// Where the shadow stores `path`, which it starts to do if `action` is a write that Landlock
    /// would deny. If the shadow does not cover the path, such a write is noted instead.
    fn place(
        &mut self,
        path: &Path,
        action: &Action,
        copy: bool,
    ) -> Result<Option<PathBuf>, Errno> {
        if let Some(stored) = self.shadow.as_mut().and_then(|shadow| shadow.stored(path)) {
            return Ok(Some(stored));
        }
        let is_optional = |part: &std::ffi::OsStr| {
            OPTIONAL.iter().any(|name| part.as_encoded_bytes().starts_with(name.as_bytes()))
        };
        if !action.writes() || is_within(path, &self.writable) || path.iter().any(is_optional) {
            return Ok(None);
        }
        // On a pool, what others keep in a temporary folder must not get in the job's way.
        let entry = path.ancestors().find(|outer| is_directly_temporary(outer));
        let is_hidden = self.reach.on_pool && entry.is_some_and(|it| !self.reach.leads_through(it));
        if !is_hidden && !would_succeed(path, action) {
            return Ok(None);
        }
        // On a pool, shipped and readable files are no temporary files, wherever they lie.
        let is_temporary =
            temporary_folder(path).is_some() && !is_within(path, &self.reach.readable);
        let covers = |folder: &PathBuf| path.starts_with(folder) && (is_temporary || folder == "/");
        if !is_temporary && self.findings.denied.len() < MOST_NOTED_DENIALS {
            self.findings.denied.push(path.into());
        }
        match &mut self.shadow {
            Some(shadow) if self.shadowed.iter().any(covers) => {
                let failed = |error| Errno::from_io_error(&error).unwrap_or(Errno::IO);
                return match action {
                    // A file without a name needs only some folder to be made in.
                    Action::Open(flags, _) if flags.contains(OFlags::TMPFILE) => {
                        Ok(self.storage.clone())
                    }
                    Action::Change(_) if path.is_dir() => Ok(None),
                    _ => shadow.replace(path, copy).map(Some).map_err(failed),
                };
            }
            _ if is_temporary => self.findings.temporary = Some(path.into()),
            _ => {}
        }
        Ok(None)
    }
}

/// Whether a write to `path` would succeed without the sandbox. If not, its failure is no denial.
fn would_succeed(path: &Path, action: &Action) -> bool {
    let may_write = |path: &Path| rustix::fs::access(path, Access::WRITE_OK).is_ok();
    let may_change_folder = || path.parent().is_some_and(|it| it.is_dir() && may_write(it));
    if path.starts_with("/proc") || path.starts_with("/sys") {
        return false;
    }
    match (action, path.symlink_metadata()) {
        (Action::Open(flags, _), Ok(_)) if flags.contains(OFlags::TMPFILE) => may_write(path),
        (Action::Open(flags, _), Ok(file)) => {
            file.is_file() && !flags.contains(OFlags::CREATE | OFlags::EXCL) && may_write(path)
        }
        (Action::Open(flags, _), Err(_)) => flags.contains(OFlags::CREATE) && may_change_folder(),
        (Action::Change(_), Ok(file)) => (file.is_file() || file.is_dir()) && may_write(path),
        (Action::Change(_) | Action::Remove(_), Err(_)) => false,
        (Action::Remove(_) | Action::Rename(..), Ok(_)) | (_, Err(_)) => may_change_folder(),
        (_, Ok(_)) => false,
    }
}
