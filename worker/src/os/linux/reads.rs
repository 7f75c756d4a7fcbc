//! The files that a job on a pool gets from the supervisor, because a Landlock rule cannot describe
//! them: its own part of `/proc`, and empty stand-ins for settings that may hold passwords.

use std::path::Path;

use rustix::fs::{self, Mode, OFlags};
use rustix::io::Errno;

use super::caller::{Answer, Caller};
use super::file_call::Name;
use super::resolve::{is_within, pin, pinned, process_of, resolve};
use super::system_paths::BLANKED;
use super::targets::within_job;
use super::writes::Reach;

/// Answers a call that opens `name` for reading. Landlock decides on all that proceeds.
pub fn open(caller: &Caller, name: &Name, flags: OFlags, reach: &Reach) -> Result<Answer, Errno> {
    // Most calls end here, at little cost.
    let may_matter = ["/proc", "/etc", "/dev"].iter().any(|folder| name.path.starts_with(folder));
    if flags.intersects(OFlags::DIRECTORY | OFlags::PATH) || name.path.is_absolute() && !may_matter
    {
        return Ok(Answer::Proceed);
    }
    let Some(path) = resolve(caller, name, None) else { return Ok(Answer::Proceed) };
    let read = |path: &Path| {
        fs::open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())
    };
    let file = if path.starts_with("/proc") {
        let file = read(&pinned(&pin(&path)?))?;
        // This comes after the opening, as a process's number can pass to another.
        if process_of(&path).is_some_and(|process| within_job(process).is_err()) {
            return Err(Errno::ACCESS);
        }
        file
    } else if BLANKED.iter().any(|blanked| name.path == **blanked)
        && path.exists()
        && !is_within(&path, &reach.readable)
    {
        read("/dev/null".as_ref())?
    } else {
        return Ok(Answer::Proceed);
    };
    caller.give(&file, flags).map(Answer::Done)
}
