//! The seccomp filter, which closes what Landlock leaves open. It sees a call's number and plain
//! arguments, and refers what depends on a path or a process to the [`Guard`](super::Guard).

use std::ffi::{c_int, c_ulong};
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, sock_filter};
use rustix::io::Errno;

use super::calls::{Call, I386, NATIVE};
use super::checked;
use super::confinement::{Confinement, abi};

/// Marks the `execve` that starts a command, in an argument that the call does not use. That one
/// must not be referred, since the supervisor is suspended until it is done.
pub const FIRST_EXECUTION: c_int = 0x5041_4E47;

/// Instructions that end in a decision on every path.
type Code = Vec<sock_filter>;

pub struct Filter {
    code: Code,
    refers: bool,
}

impl Filter {
    /// Calls that write to a path are referred, and with `sees_reads` all others that name one.
    pub fn new(confinement: &Confinement, network: bool, sees_reads: bool) -> Self {
        let rules = rules(confinement, network, sees_reads);
        let for_architecture = |architecture| {
            let mut code = vec![load(0)];
            // These are the calls of the x32 interface, which would get round every rule.
            code.extend([jump(BPF_JGE, 0x4000_0000, 0, 1)].into_iter().chain(fail(libc::ENOSYS)));
            for (calls, decision) in &rules {
                let numbers = calls.iter().flat_map(|call| call.numbers(architecture));
                code.extend(branch(
                    BPF_JEQ,
                    &numbers.map(|&n| n as u32).collect::<Vec<_>>(),
                    decision,
                ));
            }
            [code, allow()].concat()
        };
        let i386 = cfg!(target_arch = "x86_64").then_some(I386);
        let mut code = vec![load(4)];
        for architecture in [NATIVE, i386].into_iter().flatten() {
            // A conditional jump cannot skip so many instructions.
            let own = for_architecture(architecture);
            let skip = statement(BPF_JMP | libc::BPF_JA, own.len() as u32);
            code.extend([jump(BPF_JEQ, architecture, 1, 0), skip].into_iter().chain(own));
        }
        Self { code: [code, fail(libc::ENOSYS)].concat(), refers: confinement.can_refer }
    }

    /// Binds the calling thread for good, and returns where its referred calls arrive. This
    /// allocates nothing.
    pub fn install(&self) -> Result<Option<OwnedFd>, Errno> {
        rustix::thread::set_no_new_privs(true)?;
        let program =
            libc::sock_fprog { len: self.code.len() as u16, filter: self.code.as_ptr().cast_mut() };
        let install = |flags: c_ulong| {
            // Before Linux 5.16 a filter would otherwise switch on defences that slow a job down.
            let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
            // SAFETY: the kernel only copies the instructions, whose number is right.
            checked(unsafe {
                libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
            })
        };
        if !self.refers {
            return install(0).map(|_| None);
        }
        let listen = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        // From Linux 5.19 on, a signal need not interrupt a call that is being answered.
        let requests = install(listen | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
            .or_else(|_| install(listen))?;
        // SAFETY: the descriptor is new and has no other owner.
        Ok(Some(unsafe { OwnedFd::from_raw_fd(requests) }))
    }
}

fn rules(
    confinement: &Confinement,
    network: bool,
    sees_reads: bool,
) -> Vec<(&'static [Call], Code)> {
    use Call::*;
    use libc::*;

    let (landlock, on_pool) = (confinement.abi, confinement.is_for_pool());
    let denied = || fail(EPERM);
    let refer_or = |otherwise: Code| match confinement.can_refer {
        true => decide(SECCOMP_RET_USER_NOTIF),
        false => otherwise,
    };
    let refer = || refer_or(if on_pool { denied() } else { allow() });
    let watch = || refer_or(allow());
    let opening = |flags| {
        let reading = match (sees_reads, confinement.hides_processes()) {
            (true, _) => watch(),
            (false, true) => if_any_bit(flags, O_DIRECTORY | O_PATH, allow(), watch()),
            (false, false) => allow(),
        };
        let rest = if_any_bit(flags, O_WRONLY | O_RDWR | O_CREAT, watch(), reading);
        // FUSE truncates a file as it opens it, which is before Landlock checks truncation.
        let not_writing = [O_TRUNC, O_TRUNC | O_ACCMODE];
        if_masked(flags, O_TRUNC | O_ACCMODE, &not_writing, fail(EACCES), rest)
    };
    // FS_IOC_SETFLAGS in two sizes, FS_IOC_FSSETXATTR, FS_IOC_ENABLE_VERITY, FIOSETOWN, SIOCSPGRP
    // and TIOCSTI.
    let controls = [0x4008_6602, 0x4004_6602, 0x401C_5820, 0x4080_6685, 0x8901, 0x8902, 0x5412];

    let mut rules: Vec<(&[Call], Code)> = vec![
        (&[Open], opening(1)),
        (&[OpenAt], opening(2)),
        (&[Ioctl], if_is(1, &controls, denied(), allow())),
        (
            &[Create, MakeFolder, MakeFolderAt, MakeNode, MakeNodeAt, Bind, Symlink, SymlinkAt],
            watch(),
        ),
        (&[Link, LinkAt, Rename, RenameAt, RenameAt2, Unlink, UnlinkAt, RemoveFolder], watch()),
        (Call::CHANGES, refer()),
        (&[ExtendedAttributes], fail(EOPNOTSUPP)),
        (&[IoUring, NewerAttributes, OpenAt2], fail(ENOSYS)),
    ];
    if landlock >= abi::TRUNCATION && !confinement.can_refer {
        rules.insert(0, (&[Truncate], allow()));
    }
    if sees_reads {
        rules.extend([
            (&[Stat, Lstat, StatFileSystem, ReadLink, ReadLinkAt, Access, AccessAt][..], watch()),
            (&[ReadAttributes, ChangeFolder][..], watch()),
            (&[StatAt], if_any_bit(3, AT_EMPTY_PATH, allow(), watch())),
            (&[Statx], if_any_bit(2, AT_EMPTY_PATH, allow(), watch())),
            (&[Execute], if_is(3, &[FIRST_EXECUTION], allow(), watch())),
        ]);
    }
    if on_pool || !network {
        let connected_only =
            || if_masked(1, 0xF, &[SOCK_STREAM, SOCK_SEQPACKET], allow(), fail(EACCES));
        let (unix, pair) = match (landlock >= abi::UNIX_SOCKETS, on_pool) {
            (true, _) => (allow(), allow()),
            (false, false) if confinement.can_refer => {
                rules.push((&[Connect], refer()));
                (connected_only(), allow())
            }
            // One end of a pair of datagram sockets can send to any address.
            (false, _) => (fail(EACCES), connected_only()),
        };
        let families: &[c_int] = if network { &[AF_INET, AF_INET6, AF_NETLINK] } else { &[] };
        let other = if_is(0, families, allow(), fail(EACCES));
        rules.extend([
            (&[Socket][..], if_is(0, &[AF_UNIX], unix, other)),
            (&[SocketPair], if_is(0, &[AF_UNIX], pair, fail(EACCES))),
            (&[SocketMultiplexer], fail(EACCES)),
        ]);
    }
    if on_pool {
        let own_or_referred = |process| if_is(process, &[0], allow(), refer());
        rules.extend([
            (&[Keys, PersistentIpc][..], fail(ENOSYS)),
            (&[Adjust], own_or_referred(0)),
            (&[SetPriority], if_is(0, &[0], own_or_referred(1), denied())),
            (&[SetIoPriority], if_is(0, &[1], own_or_referred(1), denied())),
        ]);
    }
    if landlock < abi::SCOPES && on_pool {
        const F_SETOWN_EX: c_int = 15;
        let supervisor = std::process::id() as c_int;
        rules.extend([
            (&[Kill][..], if_is(0, &[0], allow(), if_is(1, &[0], allow(), refer()))),
            (&[SignalThread], refer()),
            (&[SignalPidfd], fail(ENOSYS)),
            (&[SetGroup], if_is(1, &[supervisor], denied(), allow())),
            (&[Fcntl], if_is(1, &[F_SETOWN, F_SETOWN_EX], denied(), allow())),
        ]);
    } else if landlock < abi::SCOPES {
        rules.push((&[Kill], if_is(0, &[-1], denied(), allow())));
    }
    rules
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

/// Loads the low half of an argument, which is all that the kernel reads of an `int`.
fn argument(index: u32) -> sock_filter {
    load(16 + 8 * index)
}

fn jump(test: u32, k: u32, if_so: usize, if_not: usize) -> sock_filter {
    let short = |distance| u8::try_from(distance).expect("the filter's rules are short");
    sock_filter { jt: short(if_so), jf: short(if_not), ..statement(BPF_JMP | test, k) }
}

fn decide(action: u32) -> Code {
    vec![statement(BPF_RET, action)]
}

fn allow() -> Code {
    decide(libc::SECCOMP_RET_ALLOW)
}

fn fail(error: c_int) -> Code {
    decide(libc::SECCOMP_RET_ERRNO | error as u32)
}

/// Runs `then` if what is loaded passes `test` against one of `values`, and otherwise goes on.
fn branch(test: u32, values: &[u32], then: &[sock_filter]) -> Vec<sock_filter> {
    let Some((&last, others)) = values.split_last() else { return Vec::new() };
    let others = others.iter().enumerate().map(|(i, &k)| jump(test, k, others.len() - i, 0));
    others.chain([jump(test, last, 0, then.len())]).chain(then.iter().copied()).collect()
}

fn if_is(index: u32, values: &[c_int], then: Code, otherwise: Code) -> Code {
    if_masked(index, -1, values, then, otherwise)
}

fn if_masked(index: u32, mask: c_int, values: &[c_int], then: Code, otherwise: Code) -> Code {
    let mut code = vec![argument(index)];
    code.extend((mask != -1).then(|| statement(libc::BPF_ALU | libc::BPF_AND, mask as u32)));
    let values: Vec<u32> = values.iter().map(|&value| value as u32).collect();
    [code, branch(BPF_JEQ, &values, &then), otherwise].concat()
}

fn if_any_bit(index: u32, bits: c_int, then: Code, otherwise: Code) -> Code {
    [vec![argument(index)], branch(BPF_JSET, &[bits as u32], &then), otherwise].concat()
}
