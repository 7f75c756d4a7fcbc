//! The capabilities of a supervisor and its jobs. The supervisor works with those of its jobs, and
//! keeps any others in reserve for mounting.

use rustix::io::Errno;
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

#[derive(Clone, Copy)]
pub struct Privileges {
    of_jobs: CapabilitySets,
}

impl Privileges {
    /// The user's own jobs keep root's powers over files, as they may read what the user can.
    pub fn lower(on_pool: bool) -> Result<Self, Errno> {
        let over_files = CapabilitySet::DAC_OVERRIDE
            | CapabilitySet::DAC_READ_SEARCH
            | CapabilitySet::FOWNER
            | CapabilitySet::CHOWN;
        let mut of_jobs = capabilities(None)?;
        for set in [&mut of_jobs.effective, &mut of_jobs.permitted, &mut of_jobs.inheritable] {
            *set &= if on_pool { CapabilitySet::empty() } else { over_files };
        }
        let privileges = Self { of_jobs };
        privileges.raised(|| ()).map(|()| privileges)
    }

    /// Does `work` with the capabilities that are in reserve.
    pub fn raised<T>(&self, work: impl FnOnce() -> T) -> Result<T, Errno> {
        let sets = capabilities(None)?;
        set_capabilities(None, CapabilitySets { effective: sets.permitted, ..sets })?;
        let result = work();
        let permitted = capabilities(None)?.permitted;
        set_capabilities(None, CapabilitySets { permitted, ..self.of_jobs }).map(|()| result)
    }

    /// Gives up the reserve for good. This allocates nothing.
    pub fn drop_reserve(&self) -> Result<(), Errno> {
        set_capabilities(None, self.of_jobs)
    }
}
