//! What a machine finds out about itself before it runs jobs.

use std::fs;
use std::path::Path;
use std::process::Command;

use panga_worker::{Policy, Sandbox, self_test};

use crate::fixture::*;
use crate::machines::{may_mount, on_each_machine};

fn try_machine(cache: &Path) -> Result<(), String> {
    self_test(&Policy { site: pool(), sandbox: Sandbox::Auto }, cache).map_err(|it| it.to_string())
}

#[test]
fn a_healthy_machine_passes_its_self_test() {
    on_each_machine(|_, _| {
        let cache = project_folder();
        assert_eq!(try_machine(cache.path()), Ok(()));
        assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
    });
}

#[test]
fn a_noexec_or_tiny_folder_fails_the_self_test() {
    if let Some(cache) = child_folder() {
        let cause = try_machine(&cache).unwrap_err();
        return assert!(cause.contains(&std::env::var("EXPECTED").unwrap()), "{cause}");
    }
    if !may_mount() {
        return println!("not tried, since this machine allows no mounts");
    }
    let (good, bad) = (project_folder(), project_folder());
    for (options, cache, scratch, expected) in [
        ("noexec", &bad, &good, "noexec, so no program can start from there: set --cache"),
        ("noexec", &good, &bad, "noexec, so no program can start from there: set TMPDIR"),
        ("size=64k", &good, &bad, "No space left"),
    ] {
        let test = as_other_process(std::thread::current().name().unwrap(), cache.path());
        let script = format!("mount -t tmpfs -o {options} none {} && \"$@\"", bad.path().display());
        let mut command = Command::new("unshare");
        command.args(["-Urm", "sh", "-c", &script, "sh"]).arg(test.get_program());
        command.args(test.get_args()).envs(test.get_envs().flat_map(|(k, v)| Some((k, v?))));
        assert_passes(command.env("TMPDIR", scratch.path()).env("EXPECTED", expected));
    }
}

/// Rejects a ruleset with the signal scope, as some kernels of RHEL 9 do.
const PARTIAL_LANDLOCK: &str = "
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
long syscall(long number, long *a, long b, long c, long d, long e, long f) {
    if (number == 444 && a && b >= 24 && a[2] & 2) return errno = EINVAL, -1;
    long (*real)(long, ...) = dlsym(RTLD_NEXT, \"syscall\");
    return real(number, a, b, c, d, e, f);
}";

#[test]
fn a_kernel_that_rejects_its_own_landlock_version_gets_an_earlier_one() {
    if child_folder().is_some() {
        let outside = project_folder();
        // Only the signal scope would keep a local job from signalling its supervisor.
        let job = shell("kill -0 $PPID && echo signalled; echo >$OUT/file; true");
        assert_eq!(Fixture::local().output(job.clone().with_out(outside.path())), "signalled\n");
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
        return assert_eq!(try_machine(outside.path()), Ok(()));
    }
    let folder = project_folder();
    fs::write(folder.path().join("shim.c"), PARTIAL_LANDLOCK).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-shared", "-fPIC", "shim.c", "-o", "shim.so", "-ldl"]).current_dir(&folder);
    assert!(gcc.status().unwrap().success());
    let mut test = as_other_process(std::thread::current().name().unwrap(), folder.path());
    assert_passes(test.env("LD_PRELOAD", folder.path().join("shim.so")));
}
