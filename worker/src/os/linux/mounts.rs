//! Gives a job its own `/tmp` or `/dev/shm` by mounting over it, where the kernel lets the
//! supervisor have a mount namespace. A local job gets an overlay, through which it still reads the
//! real folder. A job on a pool gets an empty folder.

use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_ulong};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::{Pid, WaitOptions, getegid, geteuid, waitpid};

use super::checked;
use super::privileges::Privileges;
use super::resolve::{is_within, pin, pinned};
use super::writes::Reach;
use crate::supervisor::processes::read;

/// The supervisor's mount namespace, which it enters when a job first needs it.
pub struct Namespace {
    privileges: Privileges,
    is_entered: OnceCell<bool>,
}

/// A temporary folder that is covered until this is dropped.
pub struct Mount {
    pub folder: PathBuf,
    privileges: Privileges,
}

impl Namespace {
    pub fn new(privileges: Privileges) -> Self {
        Self { privileges, is_entered: OnceCell::new() }
    }

    /// Covers `folder`, so that what is written there goes into the new folder `storage`.
    pub fn cover(&self, folder: &Path, storage: &Path, reach: &Reach) -> io::Result<Mount> {
        let enter = || self.privileges.raised(|| can_enter() && enter().is_ok()) == Ok(true);
        if !self.is_entered.get_or_init(enter) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        // What the job is entitled to in the real folder is mounted again on top, outermost first.
        let mut kept: Vec<_> = (reach.writable.iter().chain(&reach.readable))
            .filter(|path| path.starts_with(folder))
            .map(|path| Ok((path, pin(path)?)))
            .collect::<io::Result<_>>()?;
        kept.sort_by_key(|(path, _)| *path);

        let [upper, work] = ["upper", "work"].map(|name| storage.join(name));
        [&upper, &work].into_iter().try_for_each(fs::create_dir_all)?;
        fs::set_permissions(&upper, Permissions::from_mode(0o1777))?;
        self.privileges.raised(|| match reach.on_pool {
            true => bind(&upper, folder),
            false => overlay(folder, &upper, &work),
        })??;
        let cover = Mount { folder: folder.into(), privileges: self.privileges };
        for (path, real) in kept {
            let real = pinned(&real);
            if !path.exists() {
                fs::create_dir_all(if real.is_dir() {
                    path
                } else {
                    path.parent().unwrap_or(path)
                })?;
                if !real.is_dir() {
                    File::create(path)?;
                }
            }
            self.privileges.raised(|| {
                bind(&real, path)?;
                // Landlock lets the job write to everything below the covered folder.
                if is_within(path, &reach.writable) { Ok(()) } else { make_read_only(path) }
            })??;
        }
        Ok(cover)
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let Ok(folder) = c_path(&self.folder) else { return };
        // SAFETY: the path ends with a NUL and outlives the call.
        let _ =
            self.privileges.raised(|| unsafe { libc::umount2(folder.as_ptr(), libc::MNT_DETACH) });
    }
}

/// Whether an overlay on `folder` would show all of it, and let the job write to `path` there.
pub fn overlay_suits(folder: &Path, path: &Path) -> bool {
    let inner = format!(" {}/", folder.display());
    let hides_mounts = read("/proc/self/mounts").is_none_or(|mounts| mounts.contains(&inner));
    // In a user namespace, an overlay cannot copy what belongs to another user or group.
    let own = (geteuid().as_raw(), getegid().as_raw());
    let on_the_way = path.ancestors().take_while(|outer| *outer != folder);
    let mut owners = on_the_way.flat_map(fs::metadata).map(|file| (file.uid(), file.gid()));
    !hides_mounts && (geteuid().is_root() || owners.all(|owner| owner == own))
}

/// Tries it in a child. Some systems, such as Ubuntu 24.04, let a process enter a user namespace
/// and then refuse it everything there, and there is no way back.
fn can_enter() -> bool {
    // SAFETY: the supervisor has one thread, so the child may do all that the parent could.
    match unsafe { libc::fork() } {
        // SAFETY: this only ends the child.
        0 => unsafe { libc::_exit(enter().is_err().into()) },
        ..0 => false,
        child => waitpid(Pid::from_raw(child), WaitOptions::empty())
            .is_ok_and(|ended| ended.is_some_and(|(_, status)| status.exit_status() == Some(0))),
    }
}

fn enter() -> io::Result<()> {
    let (user, group) = (geteuid(), getegid().as_raw());
    // Root takes no user namespace, where it could not read other users' files any more.
    let flags = libc::CLONE_NEWNS | if user.is_root() { 0 } else { libc::CLONE_NEWUSER };
    // SAFETY: the call takes no pointer, and these flags leave memory and descriptors alone.
    checked(unsafe { libc::unshare(flags) }.into())?;
    if !user.is_root() {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    // The machine's later mounts still arrive here, and none made here gets out.
    mount("none".as_ref(), "/".as_ref(), c"", libc::MS_REC | libc::MS_SLAVE, "")
}

fn overlay(folder: &Path, upper: &Path, work: &Path) -> io::Result<()> {
    // Naming the layers by descriptor saves escaping their paths.
    let layers = [pin(folder)?, pin(upper)?, pin(work)?];
    let [lower, upper, work] = layers.each_ref().map(|layer| pinned(layer).display().to_string());
    // Without `volatile`, unmounting would wait for the whole disk to be written out.
    let mut options = format!("lowerdir={lower},upperdir={upper},workdir={work},volatile");
    if !geteuid().is_root() {
        options += ",userxattr";
    }
    mount("overlay".as_ref(), folder, c"overlay", 0, &options)
}

fn bind(source: &Path, target: &Path) -> io::Result<()> {
    mount(source, target, c"", libc::MS_BIND | libc::MS_REC, "")
}

fn mount(source: &Path, target: &Path, kind: &CStr, flags: c_ulong, data: &str) -> io::Result<()> {
    let (source, target, data) = (c_path(source)?, c_path(target)?, CString::new(data)?);
    // SAFETY: every string ends with a NUL and outlives the call.
    let result = unsafe {
        libc::mount(source.as_ptr(), target.as_ptr(), kind.as_ptr(), flags, data.as_ptr().cast())
    };
    Ok(checked(result.into()).map(drop)?)
}

fn make_read_only(path: &Path) -> io::Result<()> {
    const MOUNT_SETATTR: libc::c_long = 442;
    // A `struct mount_attr` that sets `MOUNT_ATTR_RDONLY` and changes nothing else.
    let attributes: [u64; 4] = [1, 0, 0, 0];
    let (path, size) = (c_path(path)?, size_of_val(&attributes));
    // SAFETY: the path ends with a NUL, and the attributes have the size that is passed.
    let result = unsafe {
        libc::syscall(
            MOUNT_SETATTR,
            libc::AT_FDCWD,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &attributes,
            size,
        )
    };
    Ok(checked(result).map(drop)?)
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}
