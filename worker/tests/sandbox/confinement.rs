//! What a job can and cannot reach, on this kernel and as on older ones. Every target is a file,
//! listener or process that the test has made.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::path::Path;

use panga_proto::{Behaviour, Job};
use panga_worker::{Policy, Sandbox, Site, Slots};
use tempfile::tempdir;

use crate::fixture::*;

fn on_each_kernel(site: &Site, check: impl Fn(&Fixture, u32)) {
    for abi in [1, 2, 4, u32::MAX] {
        println!("{site:?} with ABI {abi}");
        check(&Fixture::new(Policy { site: site.clone(), sandbox: Sandbox::Auto }, abi), abi);
    }
}

fn everywhere(check: impl Fn(&Fixture, u32)) {
    on_each_kernel(&Site::Local, &check);
    on_each_kernel(&pool(), &check);
}

/// A job that runs each Python statement, and prints those that the system does not deny.
fn attempts(statements: &[&str]) -> Job {
    let script = "
import errno, os, resource, signal, sys
from socket import *
out = os.environ.get('OUT')
for statement in sys.argv[1:]:
    try:
        exec(statement)
        print(statement)
    except OSError as error:
        assert error.errno in (errno.EACCES, errno.EPERM, errno.EXDEV, errno.ENOTSUP), statement";
    // Without conditions, no denial can change the verdict and have the job refused.
    command(&[&["python3", "-Sc", script], statements].concat())
        .with(|evaluator| evaluator.steps[0].behaviour = Behaviour::Conditions(vec![]))
}

#[test]
fn a_job_changes_nothing_outside_its_folder() {
    let outside = project_folder();
    let file = outside.path().join("file");
    fs::write(&file, "precious").unwrap();
    let changed = || fs::metadata(&file).map(|file| (file.ctime(), file.ctime_nsec())).unwrap();
    let before = changed();
    let job = attempts(&[
        "open(out + '/new', 'w')",
        "open(out + '/file', 'a')",
        "os.mkdir(out + '/folder')",
        "os.remove(out + '/file')",
        "os.rename(out + '/file', 'taken')",
        "os.link(out + '/file', 'linked')",
        "os.truncate(out + '/file', 0)",
        "os.open(out + '/file', os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(out + '/file', 0o777)",
        "os.fchmod(os.open(out + '/file', os.O_RDONLY), 0o777)",
        "os.symlink(out + '/file', 'link'); os.chmod('link', 0o777)",
        "os.chown(out + '/file', os.getuid(), os.getgid())",
        "os.utime(out + '/file', (1, 1))",
        "os.setxattr(out + '/file', 'user.note', b'')",
    ]);
    everywhere(|fixture, _| assert_eq!(fixture.output(job.clone().with_out(outside.path())), ""));
    let readable = vec![outside.path().into()];
    on_each_kernel(&Site::Pool { readable, writable: vec![], network: false }, |fixture, _| {
        assert_eq!(fixture.output(job.clone().with_out(outside.path())), "");
    });
    assert_eq!((changed(), fs::read_dir(&outside).unwrap().count()), (before, 1));
}

/// On FUSE, Landlock would deny it only after the file was emptied. So it must not get that far,
/// and fails even on the job's own files.
#[test]
fn no_file_is_truncated_by_opening_it_for_reading() {
    let script = "
import ctypes, os, struct
open('file', 'w').write('precious')
libc, flags = ctypes.CDLL(None), os.O_RDONLY | os.O_TRUNC
libc.open(b'file', flags)
OPENAT2, HERE = 437, -100
libc.syscall(OPENAT2, HERE, b'file', struct.pack('3Q', flags, 0, 0), ctypes.c_size_t(24))
print(open('file').read())";
    everywhere(|fixture, _| assert_eq!(fixture.output(python(script)), "precious\n"));
}

#[test]
fn a_job_does_as_it_likes_with_its_own_files_and_processes() {
    let script = r#"set -e
        mkdir sub; echo 'echo ran' >script; chmod 750 script; mv script sub; sub/script
        touch -d @1000 sub/script; cp -p sub/script copy; ln copy link; stat -c '%a %Y' link
        python3 -Sc 'import os; os.truncate("copy", 4); os.chown("copy", -1, os.getgid())'
        cat copy >/dev/stdout; echo >/dev/null; touch /dev/null; head -c 1 /dev/urandom >random
        sh -c 'grep -c VmPeak /proc/self/status'
        timeout 0.01 sleep 300 || echo $?
        sleep 300 & renice -n 19 $! >/dev/null; kill $!; wait $! || echo $?"#;
    everywhere(|fixture, _| {
        assert_eq!(fixture.output(shell(script)), "ran\n750 1000\necho1\n124\n143\n")
    });
}

#[test]
fn a_shell_kills_one_child_after_another_where_signals_are_referred() {
    let fixture = Fixture::new(Policy { site: pool(), sandbox: Sandbox::Auto }, 4);
    let job = shell("sleep 300 & a=$!; sleep 300 & b=$!; kill $a && kill $b");
    // The limit on the wait for a death makes a rare failure possible on a very busy machine.
    let failures = (0..100).filter(|_| !fixture.run(job.clone()).steps[0].held[0]).count();
    assert!(failures < 3, "{failures}");
}

#[test]
fn a_job_reaches_no_listener_unless_it_has_the_network() {
    let outside = tempdir().unwrap();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _stream = UnixListener::bind(outside.path().join("stream")).unwrap();
    let _datagram = UnixDatagram::bind(outside.path().join("datagram")).unwrap();
    let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
    let statements = [
        &format!("socket().connect(('127.0.0.1', {tcp_port}))"),
        &format!("socket(type=SOCK_DGRAM).sendto(b'', ('127.0.0.1', {udp_port}))"),
        "socket(AF_UNIX).connect(out + '/stream')",
        "socket(AF_UNIX, SOCK_DGRAM).sendto(b'', out + '/datagram')",
        "socketpair()",
    ];
    let job = attempts(&statements).with_out(outside.path());
    everywhere(|fixture, _| assert_eq!(fixture.output(job.clone()), "socketpair()\n"));

    let job = job.with(|evaluator| evaluator.network = true);
    assert_eq!(Fixture::local().output(job.clone()), statements.join("\n") + "\n");
    on_each_kernel(
        &Site::Pool { readable: vec![], writable: vec![], network: true },
        |fixture, _| {
            let expected = format!("{}\n{}\nsocketpair()\n", statements[0], statements[1]);
            assert_eq!(fixture.output(job.clone()), expected);
        },
    );
}

#[test]
fn a_job_on_a_pool_reads_only_what_is_shipped_or_readable() {
    let [secret, shipped, readable] = [(); 3].map(|()| tempdir().unwrap());
    for folder in [&secret, &shipped, &readable] {
        write_program(&folder.path().join("tool"), "#!/bin/sh\necho ran");
    }
    let tool = |folder: &Path| command(&[folder.join("tool").to_str().unwrap()]);
    let site =
        Site::Pool { readable: vec![readable.path().into()], writable: vec![], network: false };
    let mut fixture = Fixture::at(site);
    fixture.shipped = vec![shipped.path().into()];
    assert_eq!(
        fixture.output(tool(shipped.path())) + &fixture.output(tool(readable.path())),
        "ran\nran\n"
    );
    fixture.assert_refused(tool(secret.path()), &["sandbox", "--ship", "--readable"]);
    let reads = attempts(&["open(out + '/tool')", "os.listdir(out)"]);
    assert_eq!(fixture.output(reads.clone().with_out(secret.path())), "");
    assert_eq!(Fixture::local().output(reads.clone().with_out(secret.path())).lines().count(), 2);
    fixture.shipped.clear();
    assert_eq!(fixture.output(reads.with_out(shipped.path())), "");
}

#[test]
fn a_job_on_a_pool_cannot_get_at_the_worker_or_another_job() {
    let out = tempdir().unwrap();
    let site = Site::Pool { readable: vec![], writable: vec![out.path().into()], network: false };
    on_each_kernel(&site, |fixture, abi| {
        let script = format!("echo $PWD $$ $PPID >$OUT/{abi}; exec sleep 300");
        fixture.start(1, shell(&script).with_writable_out(out.path()));
        let other = wait_for_words(&out.path().join(abi.to_string()));
        let mut statements = vec![format!("open('{}/input')", other[0])];
        for target in [&other[1], &other[2], &std::process::id().to_string(), "os.getppid()"] {
            statements.extend([
                format!("os.kill({target}, signal.SIGCONT)"),
                format!("open('/proc/%d/environ' % {target}).read()"),
                format!("os.readlink('/proc/%d/cwd' % {target})"),
                format!("os.sched_setaffinity({target}, os.sched_getaffinity({target}))"),
                format!("resource.prlimit({target}, resource.RLIMIT_CORE)"),
            ]);
        }
        let statements: Vec<&str> = statements.iter().map(AsRef::as_ref).collect();
        assert_eq!(fixture.output(attempts(&statements)), "");
    });
}

#[test]
fn even_an_unconfined_job_cannot_read_the_workers_command_line() {
    if child_folder().is_none() {
        let name = "confinement::even_an_unconfined_job_cannot_read_the_workers_command_line";
        return assert_passes(as_other_process(name, Path::new("/")).arg("pass-word"));
    }
    let job = command(&["cat", &format!("/proc/{}/cmdline", std::process::id())]);
    assert!(Fixture::local().output(job.clone()).contains("pass-word"));
    let unconfined = Fixture::new(Policy { site: pool(), sandbox: Sandbox::None }, u32::MAX);
    assert!(!unconfined.output(job).contains("pass-word"));
    assert_eq!(std::env::args().next_back().unwrap(), "pass-word");
}

#[test]
fn without_landlock_a_local_run_says_so_and_a_worker_does_not_start() {
    let slots =
        |site, sandbox, abi| Slots::with_landlock_abi(Policy { site, sandbox }, abi, |_, _| ());
    let fixture = Fixture::new(Policy { site: Site::Local, sandbox: Sandbox::Auto }, 0);
    assert!(fixture.slots.gaps()[0].contains("Landlock"));
    assert_eq!(fixture.output(shell("echo ran")), "ran\n");
    let error = slots(pool(), Sandbox::Auto, 0).err().unwrap();
    assert!(error.to_string().contains("--sandbox none"));
    assert!(slots(pool(), Sandbox::None, 0).unwrap().gaps()[0].contains("sandbox is off"));

    on_each_kernel(&Site::Local, |fixture, _| assert!(fixture.slots.gaps().is_empty()));
    let open =
        Site::Pool { readable: vec![std::env::temp_dir()], writable: vec![], network: false };
    let gaps = slots(open, Sandbox::Auto, 1).unwrap().gaps().concat();
    assert!(gaps.contains("each other's files") && gaps.contains("rename"), "{gaps}");
}
