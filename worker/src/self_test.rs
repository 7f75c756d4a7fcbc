//! Tries a real job before a worker joins a pool. A worker that cannot run jobs answers them faster
//! than any other, and so would take most of them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use panga_proto::{Condition, Evaluator, FileKind, FileSpec, Job, Limits, Step, Verdict};

use crate::slots::StartError;
use crate::{Outcome, Policy, Slots, os};

/// Writes to its folder, and reads about itself as many programs do. It needs only a shell.
const SCRIPT: &str = "#!/bin/sh\necho written >file && read -r line <file || exit\n\
                      [ ! -e /proc/self/status ] || read -r line </proc/self/status\n";

/// A job's folder has to hold at least this much, or no real job would fit.
const ROOM_BYTES: usize = 1 << 20;

const LIMITS: Limits = Limits {
    wall_time: Some(Duration::from_secs(120)),
    unloaded_time: None,
    cpu_time: None,
    memory: 1 << 30,
    processes: 16,
    disk: 64 << 20,
    output: 1 << 20,
};

/// Runs a job under `policy` that starts one program from `cache`, as a shipped one would be, and
/// one from its own folder. The error names the cause if that fails.
pub fn self_test(policy: &Policy, cache: &Path) -> Result<(), StartError> {
    let failed = |cause: String| StartError(format!("this machine cannot run jobs: {cause}"));
    let (sender, outcomes) = mpsc::channel();
    let slots = Slots::new(policy.clone(), move |_, outcome| drop(sender.send(outcome)))?;
    let unusable = |error| failed(format!("cannot write to {}: {error}", cache.display()));
    fs::create_dir_all(cache).map_err(unusable)?;
    for (folder, setting) in [(&*std::env::temp_dir(), "TMPDIR"), (cache, "--cache")] {
        if os::forbids_execution(folder) {
            return Err(failed(format!(
                "{} is mounted noexec, so no program can start from there: set {setting} to \
                 another folder, or add this one to ExecPaths= in a systemd unit",
                folder.display()
            )));
        }
    }
    // An image without a shell can still run shipped binaries.
    if !Path::new("/bin/sh").exists() {
        return Ok(());
    }
    let shipped = tempfile::tempdir_in(cache).map_err(unusable)?;
    let program = shipped.path().join("program");
    fs::write(&program, SCRIPT).map_err(unusable)?;
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).map_err(unusable)?;

    let step = |program: &Path| Step::new(vec![program.into()], vec![Condition::ExitCode(0)]);
    let evaluator = Evaluator {
        steps: vec![step(&program), step("./program".as_ref())],
        files: vec![FileSpec { name: "program".into(), kind: FileKind::Executable }, "data".into()],
        ..Evaluator::default()
    };
    let files = vec![SCRIPT.into(), vec![0; ROOM_BYTES].into()];
    let job = Job { evaluator: Arc::new(evaluator), files, limits: LIMITS, kept_output: 1024 };
    slots.start(0, job, &[shipped.path().into()]);
    match outcomes.recv() {
        Ok(Outcome::Evaluated(evaluation)) if evaluation.verdict == Verdict::Present => Ok(()),
        Ok(Outcome::Evaluated(evaluation)) => {
            let printed =
                evaluation.steps.iter().map(|step| String::from_utf8_lossy(&step.stderr.head));
            let printed: String = printed.collect();
            Err(failed(format!(
                "a trial script failed in the sandbox, printing {:?}",
                printed.trim()
            )))
        }
        Ok(Outcome::Refused(refusal)) => Err(failed(refusal.cause)),
        Ok(Outcome::Cancelled) | Err(_) => Err(failed("a trial job was stopped".into())),
    }
}
