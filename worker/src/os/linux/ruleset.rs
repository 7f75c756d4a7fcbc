//! The Landlock rules of one job: what it may read, and where it may write.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope,
};

use super::confinement::Confinement;
use super::system_paths::NETWORK;
use super::writes::Writes;

const WRITABLE_DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full"];

/// A ruleset that allows nothing yet, and the rights that it handles.
fn empty(
    confinement: &Confinement,
    network: bool,
) -> io::Result<(RulesetCreated, BitFlags<AccessFs>)> {
    let abi = ABI::from(confinement.abi as i32);
    let (mut handled, mut scopes) = (AccessFs::from_all(abi), Scope::from_all(abi));
    if !confinement.is_for_pool() {
        // What the user can read is not restricted at all, which costs nothing at each open.
        handled &= !(AccessFs::from_read(abi) | AccessFs::IoctlDev);
        if network {
            handled.remove(AccessFs::ResolveUnix);
            scopes.remove(Scope::AbstractUnixSocket);
        }
    }
    let mut ruleset = Ruleset::default().handle_access(handled).map_err(io::Error::other)?;
    if !scopes.is_empty() {
        ruleset = ruleset.scope(scopes).map_err(io::Error::other)?;
    }
    Ok((ruleset.create().map_err(io::Error::other)?, handled))
}

fn into_descriptor(ruleset: RulesetCreated) -> io::Result<OwnedFd> {
    Option::from(ruleset).ok_or_else(|| io::Error::other("Landlock is not available"))
}

/// A ruleset with every right and scope that a job's ruleset can have.
pub fn for_trial(confinement: &Confinement) -> io::Result<OwnedFd> {
    into_descriptor(empty(confinement, false)?.0)
}

pub fn for_job(confinement: &Confinement, network: bool, writes: &Writes) -> io::Result<OwnedFd> {
    let (mut ruleset, handled) = empty(confinement, network)?;

    // A path that this machine lacks needs no rule. Rights that only folders have are dropped
    // from the rule for a file.
    let mut allow = |path: &Path, access: BitFlags<AccessFs>| match PathFd::new(path) {
        Ok(path) => (&mut ruleset)
            .add_rule(PathBeneath::new(path, access & handled))
            .map(drop)
            .map_err(io::Error::other),
        Err(_) => Ok(()),
    };
    let write = handled & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    for path in &writes.own {
        allow(path, write)?;
    }
    for path in WRITABLE_DEVICES {
        allow(path.as_ref(), AccessFs::ReadFile | AccessFs::WriteFile)?;
    }
    for path in writes.granted() {
        // On a pool, the operator's readable folders may be mounted below, with sockets in them.
        allow(
            path,
            if confinement.is_for_pool() { write & !AccessFs::ResolveUnix } else { write },
        )?;
    }
    if confinement.is_for_pool() {
        let read = AccessFs::from_read(ABI::from(confinement.abi as i32));
        let network = NETWORK.iter().filter(|_| network).map(Path::new);
        let readable = confinement.system.iter().chain(&writes.reach.readable);
        for path in readable.map(AsRef::as_ref).chain(network) {
            allow(path, read)?;
        }
        let of_processes =
            if confinement.hides_processes() { AccessFs::ReadDir.into() } else { read };
        allow("/proc".as_ref(), of_processes)?;
    }
    into_descriptor(ruleset)
}
