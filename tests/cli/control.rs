//! `--protect` and `--keep-failed`.

use std::fs;

use crate::workdir::{Workdir, assert_mentions};

/// Operators `step 0` and so on, each of which sets a variable of its own.
fn switches(count: usize) -> Workdir {
    let each = |part: fn(usize) -> String| String::from_iter((0..count).map(part));
    let variables = each(|n| {
        format!("begin_variable\nvar{n}\n-1\n2\nAtom on{n}()\nAtom off{n}()\nend_variable\n")
    });
    let operators =
        each(|n| format!("begin_operator\nstep {n} \n0\n1\n0 {n} 0 1\n1\nend_operator\n"));
    let task = format!(
        "begin_version\n3\nend_version\nbegin_metric\n0\nend_metric\n{count}\n{variables}0\n\
         begin_state\n{}end_state\nbegin_goal\n1\n0 1\nend_goal\n{count}\n{operators}0\n",
        "0\n".repeat(count)
    );
    Workdir::with(&[("task.sas", &task)])
}

#[test]
fn protected_operators_outlast_cascades_and_renaming_and_hold_up_nothing() {
    let dir = switches(200);
    let options = "--generators default,rename --protect 'step 77' --protect '(STEP 150)' -j 1";
    dir.panga(&format!("reduce task.sas {options} --exit-code 0 -o out -- true")).unwrap();
    let result = dir.read("out/task.sas");
    assert_mentions(&result, &["step 77 \n", "step 150 \n"]);
    assert_eq!(result.matches("begin_operator").count(), 2);

    let options = "--generators remove-operators --protect 'step 77' -j 1";
    dir.panga(&format!("reduce task.sas {options} --exit-code 0 -o bulk -- true")).unwrap();
    assert_eq!(dir.report("bulk")["commits"].as_array().unwrap().len(), 1);
}

#[test]
fn protected_actions_objects_and_predicates_are_in_every_candidate() {
    let domain = "(define (domain d) (:predicates (at ?x) (Lit ?x) (spare))
        (:action Go :parameters (?x) :precondition (spare) :effect (at ?x))
        (:action light :parameters (?x) :precondition (at ?x) :effect (lit ?x)))";
    let problem = "(define (problem p) (:domain d) (:objects hall attic cellar)
        (:init (spare)) (:goal (at hall)))";
    let dir = Workdir::with(&[("domain.pddl", domain), ("problem.pddl", problem)]);
    dir.script(
        "test",
        r#"for name in go lit attic; do grep -qiw $name "$@" || exit 1; done; exit 42"#,
    );
    let options = "--generators default,rename --protect go --protect lit --protect ATTIC";
    dir.panga(&format!("reduce problem.pddl {options} --keep-failed -o out -- ./test")).unwrap();
    assert!(!dir.path("out/failed").exists());
    let result = dir.read("out/domain.pddl") + &dir.read("out/problem.pddl");
    assert_mentions(&result, &["Go", "Lit", "attic"]);
    assert!(!result.contains("light") && !result.contains("cellar"), "{result}");
}

#[test]
fn a_plug_in_cannot_remove_what_is_protected() {
    let dir = switches(3);
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/goals/drop_goal.py");
    let plugin = fs::read_to_string(plugin).unwrap().replace("goal", "operator");
    fs::write(dir.path("plugin.py"), plugin.replace(r#""operator""#, r#""operators""#)).unwrap();
    let options = "--generator-command 'python3 plugin.py' --generators drop-operator";
    dir.panga(&format!(
        "reduce task.sas {options} --protect 'step 0' --exit-code 0 -o out -- true"
    ))
    .unwrap();
    let result = dir.read("out/task.sas");
    assert!(result.contains("step 0") && result.matches("step").count() == 1, "{result}");
}

#[test]
fn an_unknown_name_cannot_be_protected() {
    let printed = switches(2).panga("reduce task.sas --protect step -o out -- true").unwrap_err();
    assert_mentions(&printed, &["nothing in the input is called `step`"]);
}

#[test]
fn a_bounded_number_of_failed_folders_is_kept_with_their_output() {
    let dir = Workdir::with_lines(8);
    let failing = "mkdir logs; cp \"$1\" logs/seen; ln -s in.txt link; echo broken >&2; exit 1";
    dir.script("test", &format!(r#"[ "$(grep -c . "$1")" = 8 ] && exit 42; {failing}"#));
    dir.panga("reduce in.txt --generators remove-lines --keep-failed=2 -o out -- ./test").unwrap();
    assert_eq!(fs::read_dir(dir.path("out/failed")).unwrap().count(), 4);
    assert_eq!(dir.read("out/failed/2/logs/seen"), dir.read("out/failed/2/in.txt"));
    assert!(dir.path("out/failed/2/link").symlink_metadata().is_err());
    assert_mentions(&dir.read("out/failed/2.txt"), &["exited with code 1", "broken"]);
}
