//! PDDL, then SAS+, in one run.

use crate::workdir::{Workdir, assert_mentions, tool};

/// Every action is needed, so that the task stays solvable.
const PDDL_STAGE: &str =
    "--out out --generators remove-actions --jobs 1 --stdout '(?s)(:action.*){6}'";

fn reduce(translator: &str, stage: &str, more: &str) -> String {
    let [translator, stage] = [translator, stage].map(|text| shlex::try_quote(text).unwrap());
    format!(
        "reduce problem.pddl {PDDL_STAGE} --translate {translator} --sas-stage {stage} {more} -- cat"
    )
}

#[test]
fn both_results_are_kept_and_either_stage_can_be_resumed() {
    let dir = Workdir::with_example();
    let translator = format!("{} -m fast_downward.translate", tool("venv/bin/python"));
    dir.script("check", "[ \"$TOKEN\" = hunter2 ] && grep -q 'fill rover' \"$1\"");
    dir.panga(&reduce(&translator, "-- ./check", "--env TOKEN=hunter2 --max-evaluations 1"))
        .unwrap();
    assert!(!dir.path("out/sas").exists());

    let resume = "resume out --env TOKEN=hunter2";
    while !dir.path("out/sas/report.json").exists() {
        dir.panga(&format!("{resume} --max-evaluations 4")).unwrap();
    }
    assert_eq!(dir.report("out/sas")["complete"], false);
    assert_mentions(
        &dir.panga(resume).unwrap(),
        &["Result: out/domain.pddl", "Result: out/sas/output.sas"],
    );
    assert_mentions(&dir.panga("inspect out/sas/output.sas").unwrap(), &["1 operator"]);
    assert_eq!([&dir.report("out")["complete"], &dir.report("out/sas")["complete"]], [true; 2]);
    assert!(!dir.read("out/sas/.panga/settings.json").contains("hunter2"));
    let printed = dir.panga("resume out/sas --env TOKEN=hunter2").unwrap();
    assert!(!printed.contains("changed"), "{printed}");
}

#[test]
fn a_translated_task_may_be_larger_than_a_message() {
    let dir = Workdir::with_example();
    let translator = format!("{} -m fast_downward.translate", tool("venv/bin/python"));
    let padding = "head -c 17000000 /dev/zero | tr '\\0' '\\n' >>output.sas";
    dir.script("translate", &format!("{translator} \"$@\" && {padding}"));
    let stage = "--generators remove-goals --exit-code 0 -- true";
    dir.panga(&reduce("./translate", stage, "")).unwrap();
    assert!(dir.path("out/sas/.panga/inputs/output.sas").metadata().unwrap().len() > 17_000_000);
}

#[test]
fn a_translator_that_fails_leaves_the_pddl_result() {
    let dir = Workdir::with_example();
    let printed = dir.panga(&reduce("echo nothing written", "-- true", "")).unwrap_err();
    assert_mentions(&printed, &["write output.sas", "nothing written", "panga resume out"]);
    assert_eq!(dir.report("out")["complete"], true);
}

#[test]
fn mistakes_in_the_second_stage_are_found_before_the_first() {
    let dir = Workdir::with_example();
    for (stage, message) in [
        ("./check", "needs an evaluator after `--`"),
        ("--timeout soon -- ./check", "--timeout"),
        ("--env A=secret -- ./check", "outside --sas-stage"),
        ("-- 'check", "not closed"),
    ] {
        assert_mentions(&dir.panga(&reduce("true", stage, "")).unwrap_err(), &[message]);
        assert!(!dir.path("out").exists());
    }
}
