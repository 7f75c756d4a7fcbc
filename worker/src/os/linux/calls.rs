//! The system calls that the sandbox cares about, with their numbers on this processor and in the
//! 32-bit x86 programs that many older planners are.

/// How seccomp names this processor, if it is one whose calls are listed here.
pub const NATIVE: Option<u32> = cfg_select! {
    all(target_arch = "x86_64", target_pointer_width = "64") => Some(0xC000_003E),
    all(target_arch = "aarch64", target_endian = "little") => Some(0xC000_00B7),
    _ => None,
};
pub const I386: u32 = 0x4000_0003;

/// A call that x86-64 has and 64-bit Arm does not.
macro_rules! old {
    ($name:ident) => {
        cfg_select! { target_arch = "x86_64" => &[libc::$name], _ => &[] }
    };
}

macro_rules! calls {
    ($($call:ident: $native:expr, $i386:expr;)+) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Call { $($call),+ }

        impl Call {
            pub fn numbers(self, architecture: u32) -> &'static [libc::c_long] {
                match self {
                    $(Self::$call => if architecture == I386 { &$i386 } else { $native }),+
                }
            }

            pub fn find(architecture: u32, number: i32) -> Option<Self> {
                [$(Self::$call),+].into_iter().find(|call| call.numbers(architecture).contains(&number.into()))
            }
        }
    };
}

impl Call {
    /// The calls that change a file's attributes, which Landlock does not cover.
    pub const CHANGES: &[Self] = {
        use Call::*;
        &[
            Chmod, Fchmod, ChmodAt, Chown, Lchown, Fchown, ChownAt, Truncate, Utime, Utimes,
            UtimesAt, UtimensAt,
        ]
    };
}

use libc::*;

// From 424 on, a call has the same number everywhere.
calls! {
    Socket: &[SYS_socket], [359];
    SocketPair: &[SYS_socketpair], [360];
    Connect: &[SYS_connect], [362];
    SocketMultiplexer: &[], [102];
    IoUring: &[425], [425];
    Open: old!(SYS_open), [5];
    OpenAt: &[SYS_openat], [295];
    OpenAt2: &[437], [437];
    MakeFolder: old!(SYS_mkdir), [39];
    MakeFolderAt: &[SYS_mkdirat], [296];
    MakeNode: old!(SYS_mknod), [14];
    MakeNodeAt: &[SYS_mknodat], [297];
    Create: old!(SYS_creat), [8];
    Bind: &[SYS_bind], [361];
    Symlink: old!(SYS_symlink), [83];
    SymlinkAt: &[SYS_symlinkat], [304];
    Rename: old!(SYS_rename), [38];
    RenameAt: cfg_select! { target_arch = "x86_64" => &[SYS_renameat], _ => &[38] }, [302];
    RenameAt2: &[SYS_renameat2], [353];
    RemoveFolder: old!(SYS_rmdir), [40];
    Stat: old!(SYS_stat), [195];
    Lstat: old!(SYS_lstat), [196];
    StatAt: &[SYS_newfstatat], [300];
    Statx: &[SYS_statx], [383];
    StatFileSystem: cfg_select! { target_arch = "x86_64" => &[SYS_statfs], _ => &[43] }, [268];
    ReadLink: old!(SYS_readlink), [85];
    ReadLinkAt: &[SYS_readlinkat], [305];
    Access: old!(SYS_access), [33];
    AccessAt: &[SYS_faccessat, 439], [307, 439];
    ReadAttributes: &[SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr], [229, 230, 232, 233];
    Execute: &[SYS_execve], [11];
    ChangeFolder: &[SYS_chdir], [12];
    Link: old!(SYS_link), [9];
    LinkAt: &[SYS_linkat], [303];
    Unlink: old!(SYS_unlink), [10];
    UnlinkAt: &[SYS_unlinkat], [301];
    Truncate: &[SYS_truncate], [92, 193];
    Chmod: old!(SYS_chmod), [15];
    Fchmod: &[SYS_fchmod], [94];
    ChmodAt: &[SYS_fchmodat], [306];
    Chown: old!(SYS_chown), [182, 212];
    Lchown: old!(SYS_lchown), [16, 198];
    Fchown: &[SYS_fchown], [95, 207];
    ChownAt: &[SYS_fchownat], [298];
    Utime: old!(SYS_utime), [30];
    Utimes: old!(SYS_utimes), [271];
    UtimesAt: old!(SYS_futimesat), [299];
    UtimensAt: &[SYS_utimensat], [320, 412];
    // fchmodat2, setxattrat, removexattrat and file_setattr.
    NewerAttributes: &[452, 463, 466, 469], [452, 463, 466, 469];
    ExtendedAttributes:
        &[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr],
        [226, 227, 228, 235, 236, 237];
    Ioctl: &[SYS_ioctl], [54];
    Fcntl: &[SYS_fcntl], [55, 221];
    Kill: &[SYS_kill], [37];
    SignalThread:
        &[SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo], [238, 270, 178, 335];
    SignalPidfd: &[424], [424];
    SetGroup: &[SYS_setpgid], [57];
    Adjust:
        &[SYS_prlimit64, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setaffinity, SYS_sched_setattr],
        [340, 154, 156, 241, 351];
    SetPriority: &[SYS_setpriority], [97];
    SetIoPriority: &[SYS_ioprio_set], [289];
    Keys: &[SYS_add_key, SYS_request_key, SYS_keyctl], [286, 287, 288];
    PersistentIpc:
        &[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl,
          SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open, SYS_mq_unlink],
        [117, 393, 394, 395, 396, 397, 399, 400, 401, 402, 420, 277, 278];
}
