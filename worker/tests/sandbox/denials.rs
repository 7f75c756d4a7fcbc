//! A denied write stops a job if it changes the verdict, and only then.

use std::fs;
use std::process::Command;

use panga_proto::{Job, Verdict};
use panga_worker::Site;

use crate::fixture::*;
use crate::machines::on_each_machine;

#[test]
fn a_silent_denial_that_changes_the_verdict_is_named() {
    let scripts = [
        "cp input $OUT/entry && grep -q candidate $OUT/entry",
        "mkdir -p $OUT/a/b && cp input $OUT/a/b/new && mv $OUT/a/b/new $OUT/a/c && [ -s $OUT/a/c ]",
        "cp input own && python3 -Sc 'import os; os.rename(\"own\", os.environ[\"OUT\"] + \"/x\")'",
        "echo >>$OUT/old",
        "rm $OUT/old",
        "chmod 700 $OUT/old",
        "cp /bin/true $OUT/program && $OUT/program",
        // Here the denial makes the behaviour seem present.
        "! echo >$OUT/new",
    ];
    on_each_machine(|fixture, _| {
        let cache = project_folder();
        fs::write(cache.path().join("old"), "precious").unwrap();
        let remedy = format!("--writable {}", cache.path().display());
        for script in scripts {
            println!("{script}");
            let job = shell(&format!("exec 2>/dev/null; {script}")).with_out(cache.path());
            fixture.assert_refused(job, &[&remedy]);
        }
        assert_eq!(fs::read_to_string(cache.path().join("old")).unwrap(), "precious");
        assert_eq!(fs::read_dir(&cache).unwrap().count(), 1);
    });
}

#[test]
fn a_script_that_fails_to_replace_the_original_is_caught_on_the_first_other_verdict() {
    let project = project_folder();
    fs::write(project.path().join("in"), "candidate\n").unwrap();
    let job = shell("cp input $OUT/in; grep -q candidate $OUT/in").with_out(project.path());
    let fixture = Fixture::local();
    assert_eq!(fixture.run(job.clone()).verdict, Verdict::Present);
    fixture.assert_refused(Job { files: vec!["".into()], ..job }, &["/in,", "--writable"]);
}

#[test]
fn a_harmless_denial_changes_no_verdict() {
    let scripts = [
        "echo >>$OUT/log; grep -q candidate input",
        "grep -q candidate input || { echo >>$OUT/log; exit 1; }",
        "cp input $OUT/entry && exec grep -q candidate $OUT/entry; grep -q candidate input",
    ];
    on_each_machine(|fixture, _| {
        let project = project_folder();
        for job in scripts.map(|script| shell(script).with_out(project.path())) {
            assert_eq!(
                fixture.run(Job { files: vec!["".into()], ..job.clone() }).verdict,
                Verdict::Absent
            );
            assert_eq!(fixture.run(job).verdict, Verdict::Present);
        }
        assert_eq!(fs::read_dir(&project).unwrap().count(), 0);
    });
}

#[test]
fn a_log_costs_one_extra_call_and_pythons_cache_none() {
    let (project, calls) = (project_folder(), project_folder());
    fs::write(project.path().join("module.py"), "").unwrap();
    for (denied, expected) in [("echo >log.$$", 4), ("python3 -Sc 'import module'", 3)] {
        let script = format!("echo >>$OUT/count; cd {}; {denied}; true", project.path().display());
        let job = shell(&script).with_writable_out(calls.path());
        let job = job.with(|it| it.env.push(("PYTHONDONTWRITEBYTECODE".into(), "".into())));
        let fixture = Fixture::local();
        fs::write(calls.path().join("count"), "").unwrap();
        (0..3).for_each(|_| drop(fixture.output(job.clone())));
        assert_eq!(fs::read(calls.path().join("count")).unwrap().len(), expected, "{denied}");
    }
}

#[test]
fn ccache_is_refused_on_a_miss_and_works_with_the_remedy() {
    let script = "export CCACHE_DIR=$OUT XDG_RUNTIME_DIR=$OUT; cp input a.c; ccache gcc -c a.c";
    on_each_machine(|fixture, site| {
        if *site != Site::Local {
            return;
        }
        let (cache, project) = (project_folder(), project_folder());
        fs::write(project.path().join("input"), "int original;").unwrap();
        let mut by_hand = Command::new("sh");
        by_hand.args(["-c", script]).env("OUT", cache.path()).env("PATH", "/usr/bin:/bin");
        assert!(by_hand.current_dir(&project).status().unwrap().success());
        let job = Job { files: vec!["int candidate;".into()], ..shell(script) };
        let remedy = format!("add --writable {} (", cache.path().display());
        fixture.assert_refused(job.clone().with_out(cache.path()), &[&remedy]);
        assert_eq!(fixture.run(job.with_writable_out(cache.path())).verdict, Verdict::Present);
    });
}
