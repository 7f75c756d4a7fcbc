//! Repeats a test as root and as an ordinary user, with namespaces allowed and refused.

use std::process::Command;

use panga_worker::Site;

use crate::fixture::*;

/// Makes one system call fail with `EPERM`, takes a user's identity, and runs a program.
const LAUNCHER: &str = "
import ctypes, os, struct, sys
refused, user = sys.argv[1], int(sys.argv[2])
program, libc = os.open(sys.argv[3], os.O_RDONLY), ctypes.CDLL(None)
if refused:
    number = {'unshare': (272, 97), 'mount': (165, 40)}[refused][os.uname().machine != 'x86_64']
    rules = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *rule) for rule in rules))
    assert libc.prctl(38, 1, 0, 0, 0) == 0
    assert libc.prctl(22, 2, struct.pack('HP', len(rules), ctypes.addressof(code))) == 0
if user != os.getuid():
    os.setgroups([]); os.setgid(user); os.setuid(user); os.chdir('/')
os.execve(program, sys.argv[3:], os.environ)";

const ORDINARY_USER: u32 = 54321;

/// Runs the calling test again in a process for each kind of machine, where this calls `check` for
/// a local run and for a pool. Default Docker refuses `unshare`. Ubuntu 24.04 allows that, and
/// refuses what follows. Only root can try another user.
pub fn on_each_machine(check: impl Fn(&Fixture, &Site)) {
    if child_folder().is_some() {
        for site in [Site::Local, pool()] {
            println!("{site:?}");
            check(&Fixture::at(site.clone()), &site);
        }
        return;
    }
    let test = as_other_process(std::thread::current().name().unwrap(), "/".as_ref());
    let own = rustix::process::getuid().as_raw();
    let machines = [("", own), ("unshare", own), ("", ORDINARY_USER), ("mount", ORDINARY_USER)];
    for (refused, user) in machines {
        let user = if own == 0 { user } else { own };
        println!("as user {user}, with {refused:?} refused");
        let mut command = Command::new("python3");
        command.args(["-Sc", LAUNCHER, refused, &user.to_string()]).arg(test.get_program());
        command.args(test.get_args()).envs(test.get_envs().flat_map(|(k, v)| Some((k, v?))));
        assert_passes(&mut command);
    }
}

/// Whether this process could mount in a namespace of its own.
pub fn may_mount() -> bool {
    let flags = if rustix::process::getuid().is_root() { "-m" } else { "-Urm" };
    Command::new("unshare").args([flags, "true"]).output().unwrap().status.success()
}
