//! Generators in other programs: what they are told, and what happens when they go wrong.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::workdir::{Workdir, assert_mentions};

const PLUGIN: &str = "--generator-command 'python3 plugin.py'";
const NEEDS_1_AND_6: &str = r#"-- sh -c 'grep -qx 1 "$0" && grep -qx 6 "$0"'"#;

const FRAME: &str = r#"
import json, os, subprocess, sys, time

def drops(request):
    file = request["files"][0]
    lines = file["text"].split("\n")
    for at in range(len(lines) - 1):
        yield {"files": [{"name": file["name"], "text": "\n".join(lines[:at] + lines[at + 1:])}]}

def mine(request):
    text, task = request["files"][0]["text"], request["task"]
    BODY
    yield from ()

lists = {}
print('{"protocol": 1, "generators": [{"name": "mine"}]}', flush=True)
for request in map(json.loads, sys.stdin):
    key = request["list"]
    if request["type"] == "open":
        lists[key] = mine(request)
    elif request["type"] == "next":
        print(json.dumps({"list": key, "next": next(lists[key], None)}), flush=True)
    else:
        del lists[key]
"#;

/// Adds `plugin.py`, whose generator `mine` has this body.
fn with_plugin(dir: Workdir, body: &str) -> Workdir {
    let body = body.replace('\n', "\n    ");
    fs::write(dir.path("plugin.py"), FRAME.replace("BODY", &body)).unwrap();
    dir
}

fn reduce(dir: &Workdir, options: &str) -> String {
    dir.panga(&format!("reduce in.txt -o out {PLUGIN} {options} {NEEDS_1_AND_6}")).unwrap()
}

fn successors(dir: &Workdir, input: &str) -> Result<String, String> {
    dir.panga(&format!("successors {input} -o out --generator mine {PLUGIN}"))
}

#[test]
fn a_plugin_reduces_under_every_strategy_and_any_number_of_jobs() {
    let searches = ["", "--strategy first-choice", "--width 4"];
    for options in searches.iter().flat_map(|it| [1, 8].map(|jobs| format!("{it} -j{jobs}"))) {
        let dir = with_plugin(Workdir::with_lines(8), "yield from drops(request)");
        let printed = reduce(&dir, &format!("--generators mine {options}"));
        assert_eq!(dir.read("out/in.txt"), "1\n6\n");
        assert!(printed.contains("Applied mine.") && !printed.contains("not minimal"), "{printed}");
        assert_eq!(dir.report("out")["not_minimal_for"], serde_json::json!([]));
    }
}

#[test]
fn plugins_join_the_usual_generators_and_may_keep_the_size() {
    let body =
        r#"yield {"files": [{"name": "in.txt", "text": text.replace("x", str(request["seed"]))}]}"#;
    let dir = with_plugin(Workdir::with(&[("in.txt", "hay\n<x>\nhay\n")]), body);
    let other = dir.read("plugin.py").replace("mine", "other").replace(r#""x""#, r#""<""#);
    fs::write(dir.path("other.py"), other).unwrap();
    let plugins = format!("{PLUGIN} --generator-command 'python3 other.py'");
    dir.panga(&format!("reduce in.txt -o out --seed 7 {plugins} -- grep -q '[<7][x7]>'")).unwrap();
    assert_eq!(dir.read("out/in.txt"), "77>");
}

#[test]
fn only_a_generator_that_may_grow_gets_larger_successors_committed() {
    let body = r#"if len(text) < 7: yield {"files": [{"name": "in.txt", "text": text + "x"}]}"#;
    for (may_grow, result) in [("true", "1\n6\nxxx"), ("false", "1\n6\n")] {
        let dir = with_plugin(Workdir::with(&[("in.txt", "1\n6\n")]), body);
        let offer = format!(r#""mine", "may_grow": {may_grow}"#);
        let plugin = dir.read("plugin.py").replace(r#""mine""#, &offer);
        fs::write(dir.path("plugin.py"), plugin).unwrap();
        reduce(&dir, "--generators mine");
        assert_eq!(dir.read("out/in.txt"), result);
    }
}

#[test]
fn a_plugin_that_goes_wrong_is_named_and_the_others_go_on() {
    for (body, fault) in [
        ("raise ValueError('oops')", "crashed: it ended with exit status: 1"),
        ("print('hello', flush=True)", "starts `hello`"),
        ("yield {'flies': []}", "unknown field `flies`"),
        ("yield {'files': [{'name': 'x', 'text': ''}]}", r#"no file "x""#),
        ("yield {'task': {}}", "has no task"),
        ("while True: yield {'files': []}", "went round in circles"),
    ] {
        let dir = with_plugin(Workdir::with_lines(8), body);
        let printed = reduce(&dir, "--generators mine,remove-lines --strategy first-choice");
        assert_eq!(dir.read("out/in.txt"), "1\n6\n");
        assert_mentions(&printed, &["The result is not minimal for `mine`", fault]);
        let shortfall = &dir.report("out")["not_minimal_for"][0];
        assert_eq!(shortfall["generator"], "mine");
        assert_mentions(shortfall["fault"].as_str().unwrap(), &[fault]);
    }
}

#[test]
fn a_plugin_that_hangs_is_given_up() {
    let dir = Workdir::with_lines(8);
    dir.script("slow", r#"echo '{"protocol": 1, "generators": [{"name": "slow"}]}'; sleep 999"#);
    let plugin = "--generator-command ./slow --generator-timeout 2s --generators slow,remove-lines";
    let printed = dir.panga(&format!("reduce in.txt -o out {plugin} {NEEDS_1_AND_6}")).unwrap();
    assert_mentions(&printed, &["not minimal for `slow`, which hung"]);
    assert_eq!(dir.read("out/in.txt"), "1\n6\n");
}

#[test]
fn a_plugin_that_does_not_start_is_named_by_its_command() {
    let dir = Workdir::with_lines(8);
    dir.script("future", r#"echo '{"protocol": 2}'"#);
    let with = |command| {
        dir.panga(&format!("reduce in.txt --generator-command {command} {NEEDS_1_AND_6}"))
    };
    assert_mentions(&with("./future").unwrap(), &["not minimal for `./future`", "protocol 2"]);
    assert_mentions(&with("./absent").unwrap_err(), &["`./absent` cannot be run"]);
    dir.script("twin", r#"echo '{"protocol": 1, "generators": [{"name": "remove-lines"}]}'"#);
    assert_mentions(&with("./twin").unwrap_err(), &["offers `remove-lines`", "Rename"]);
}

#[test]
fn a_fault_on_a_state_that_is_never_committed_changes_nothing() {
    for fault in ["os._exit(1)", "print('{\"list\": %d, \"next\": null}' % request['list'])"] {
        let body = format!(
            "if not text.startswith('1'):\n  open('faulted', 'w'); {fault}\nyield from drops(request)"
        );
        let dir = with_plugin(Workdir::with_lines(8), &body);
        // The state without line 1 is rejected only once the plug-in has failed on it.
        let faulted = dir.path("faulted").display().to_string();
        let wait = format!("until [ -e {faulted} ]; do sleep 0.05; done");
        dir.script("check", &format!("grep -qx 1 $1 || {{ {wait}; exit 1; }}; grep -qx 6 $1"));
        let options = format!("{PLUGIN} --generators mine -j16 --timeout 60 --exit-code 0");
        let printed = dir.panga(&format!("reduce in.txt -o out {options} -- ./check")).unwrap();
        assert!(dir.path("faulted").exists(), "speculation never got there");
        assert_eq!(dir.read("out/in.txt"), "1\n6\n");
        assert!(!printed.contains("`mine`"), "{printed}");
    }
}

#[test]
fn no_process_of_a_plugin_outlives_panga() {
    let child = "subprocess.Popen(['sleep', '999'], stdout=2); print('busy', file=sys.stderr)";
    for signal in [None, Some(Signal::INT), Some(Signal::KILL)] {
        let wait = if signal.is_some() { "time.sleep(999)" } else { "" };
        let dir = with_plugin(Workdir::with_lines(8), &format!("{child}\n{wait}"));
        let options = format!("{PLUGIN} --generators mine --generator-timeout 999");
        let mut panga = dir.command(&format!("reduce in.txt -o out {options} {NEEDS_1_AND_6}"));
        let mut panga = panga.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut errors = BufReader::new(panga.stderr.take().unwrap());
        assert!(errors.by_ref().lines().any(|line| line.unwrap() == "busy"));
        if let Some(signal) = signal {
            kill_process(Pid::from_child(&panga), signal).unwrap();
        }
        // The pipe ends only when every process that holds it has ended.
        errors.read_to_end(&mut Vec::new()).unwrap();
        let code = panga.wait().unwrap().code();
        if signal == Some(Signal::INT) {
            assert_eq!(code, Some(130));
            assert_eq!(dir.report("out")["not_minimal_for"], serde_json::json!([]));
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_survive() {
    let dir = with_plugin(Workdir::with(&[]), "yield from drops(request)");
    let bytes = Vec::from_iter((0..=255).filter(|&byte| byte != b'\n').chain(*b"\r\n"));
    for (name, kept) in [("binary", &bytes[..]), ("unicode", "é ✓ \u{2028}\n".as_bytes())] {
        fs::write(dir.path(name), [b"first\n", kept].concat()).unwrap();
        successors(&dir, name).unwrap();
        assert_eq!(fs::read(dir.path(&format!("out/1/{name}"))).unwrap(), kept);
    }
}

#[test]
fn a_sas_task_comes_back_with_only_the_change() {
    let task = b"begin_version\n3\nend_version\nbegin_metric\n1\nend_metric\n2\n\
        begin_variable\ncaf\xE9\n-1\n2\nshut\nopen\nend_variable\n\
        begin_variable\nbusy\n0\n2\nno\nyes\nend_variable\n\
        1\nbegin_mutex_group\n2\n0 0\n1 1\nend_mutex_group\nbegin_state\n0\n0\nend_state\n\
        begin_goal\n1\n1 1\nend_goal\n\
        1\nbegin_operator\nunlock\n1\n1 0\n1\n1 0 0 0 -1 1\n57\nend_operator\n\
        1\nbegin_rule\n1\n0 1\n1 0 1\nend_rule\n";
    let body = r#"
assert task["variables"][0] == {"name": "caf\xe9", "axiom_layer": -1, "values": ["shut", "open"]}
effect = {"conditions": [[0, 0]], "variable": 0, "before": None, "after": 1}
assert task["operators"] == [{"name": "unlock", "prevail": [[1, 0]], "effects": [effect], "cost": 57}]
yield {"task": task | {"goal": [[9, 9]]}}
task["operators"][0]["cost"] = 3
yield {"task": task}"#;
    let dir = with_plugin(Workdir::with(&[]), body);
    let task = bstr::ByteSlice::replace(&task[..], "\n", "\r\n");
    fs::write(dir.path("t.sas"), &task).unwrap();
    assert_mentions(&successors(&dir, "t.sas").unwrap(), &["a variable below 2", "Wrote 1 "]);
    let expected = bstr::ByteSlice::replace(&task[..], "57", "3");
    assert_eq!(fs::read(dir.path("out/1/t.sas")).unwrap(), expected);
}

#[test]
fn a_pddl_task_comes_as_lists_and_keeps_its_spelling() {
    let body = r#"
assert task["problem"][3] == [":init", ["sunny"], ["warm"]], task
del task["problem"][3][2]
yield {"task": task}"#;
    let domain = "; Weather\n(define (domain w)   (:predicates (Sunny) (warm)))";
    let problem = "(define (problem p) (:domain w) (:INIT (Sunny) (warm)) (:goal (Sunny)))";
    let dir = with_plugin(Workdir::with(&[("d.pddl", domain), ("p.pddl", problem)]), body);
    successors(&dir, "d.pddl p.pddl").unwrap();
    assert_eq!(dir.read("out/1/d.pddl"), domain);
    let expected = "(define (problem p)\n  (:domain w)\n  (:INIT (Sunny))\n  (:goal (Sunny)))\n";
    assert_eq!(dir.read("out/1/p.pddl"), expected);
}

#[test]
fn inspect_and_successors_show_an_author_what_a_plugin_does() {
    let body = "yield {'files': []}\nyield from drops(request)\nsys.exit(3)";
    let dir = with_plugin(Workdir::with_lines(4), body);
    let printed = dir.panga(&format!("inspect in.txt {PLUGIN}")).unwrap();
    assert_mentions(&printed, &["mine", " 4, and then it crashed"]);
    let printed = successors(&dir, "in.txt").unwrap_err();
    assert_mentions(&printed, &["repeats the state", "out/4: Applied mine.", "`mine` crashed"]);
    let limited = format!("successors in.txt -o few --generator mine --limit 4 {PLUGIN}");
    assert_mentions(&dir.panga(&limited).unwrap(), &["Wrote 4 successors."]);
}

#[test]
fn a_plugin_does_not_get_the_url_of_the_broker() {
    let dir = with_plugin(Workdir::with_lines(2), "assert 'PANGA_BROKER' not in os.environ");
    let mut panga = dir.command(&format!("successors in.txt -o out --generator mine {PLUGIN}"));
    assert!(panga.env("PANGA_BROKER", "secret").output().unwrap().status.success());
}

#[test]
fn a_run_is_resumed_with_a_plugin_that_has_been_mended() {
    let body = "assert len(text) > 10\nyield from drops(request)";
    let dir = with_plugin(Workdir::with_lines(8), body);
    assert_mentions(&reduce(&dir, "--generators mine"), &["not minimal for `mine`"]);
    assert_eq!(dir.read("out/in.txt"), "1\n5\n6\n7\n8\n");
    let dir = with_plugin(dir, "yield from drops(request)");
    dir.panga("resume out").unwrap();
    assert_eq!(dir.read("out/in.txt"), "1\n6\n");
    assert_eq!(dir.report("out")["not_minimal_for"], serde_json::json!([]));
}
