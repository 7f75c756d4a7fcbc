//! Plug-ins that list edits, which the search combines.

use std::fs;

use rand::SeedableRng;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;

use crate::workdir::{Workdir, assert_mentions};

const EXAMPLE: &str = include_str!("../../examples/lines/drop_lines.py");
const PLUGIN: &str = "--generator-command 'python3 plugin.py'";
const NEEDS_1_AND_6: &str = r#"-- sh -c 'grep -qx 1 "$0" && grep -qx 6 "$0"'"#;
const KEYS: &str = r#""edits": lines_of(files[key])"#;
const SUCCESSOR: &str = r#""next": without(files[key], set(request["edits"]))"#;

/// Adds the example as `plugin.py`, with `old` replaced by `new`.
fn with_example(dir: Workdir, old: &str, new: &str) -> Workdir {
    assert!(EXAMPLE.contains(old));
    fs::write(dir.path("plugin.py"), EXAMPLE.replace(old, new)).unwrap();
    dir
}

#[test]
fn a_few_needed_lines_among_many_take_few_calls_whatever_the_keys() {
    let needed = sample(&mut ChaCha8Rng::seed_from_u64(1), 2000, 40).into_vec();
    let line = |at| format!("{}{at}\n", if needed.contains(&at) { "needed " } else { "" });
    let text = String::from_iter((0..2000).map(line));
    for keys in [KEYS, r#""edits": list(range(len(lines_of(files[key]))))"#] {
        let dir = with_example(Workdir::with(&[("in.txt", &text)]), KEYS, keys);
        let options = format!("{PLUGIN} --generators drop-lines -j1 --stdout '^40$'");
        dir.panga(&format!("reduce in.txt -o out {options} -- grep -c needed")).unwrap();
        assert_eq!(dir.read("out/in.txt").lines().count(), 40);
        let evaluations = dir.report("out")["evaluations"].as_u64().unwrap();
        assert!(evaluations <= 450, "{evaluations} evaluations with {keys}");
    }
}

#[test]
fn edits_give_one_result_under_both_strategies_and_any_number_of_jobs() {
    for options in ["-j8", "-j1 --strategy first-choice", "-j8 --format opaque"] {
        let dir = with_example(Workdir::with_lines(12), KEYS, KEYS);
        let options = format!("{PLUGIN} --generators drop-lines {options}");
        let printed =
            dir.panga(&format!("reduce in.txt -o out {options} {NEEDS_1_AND_6}")).unwrap();
        assert_eq!(dir.read("out/in.txt"), "1\n6\n");
        assert!(printed.contains("Dropped") && !printed.contains("not minimal"), "{printed}");
    }
}

#[test]
fn a_generator_of_edits_that_goes_wrong_is_named_and_the_others_go_on() {
    for (old, new, fault) in [
        (KEYS, r#""edits": 1 / 0"#, "crashed: it ended"),
        (KEYS, r#""next": None"#, "missing the field `edits`"),
        (SUCCESSOR, r#""error": "no luck""#, "crashed: no luck"),
    ] {
        let dir = with_example(Workdir::with_lines(8), old, new);
        let options = format!("{PLUGIN} --generators drop-lines,remove-lines");
        let printed =
            dir.panga(&format!("reduce in.txt -o out {options} {NEEDS_1_AND_6}")).unwrap();
        assert_eq!(dir.read("out/in.txt"), "1\n6\n");
        assert_mentions(&printed, &["not minimal for `drop-lines`", fault]);
    }
}

#[test]
fn edits_that_give_no_state_cost_no_evaluation() {
    let dir = with_example(Workdir::with_lines(8), SUCCESSOR, r#""next": None"#);
    let options = format!("{PLUGIN} --generators drop-lines");
    dir.panga(&format!("reduce in.txt -o out {options} {NEEDS_1_AND_6}")).unwrap();
    let report = dir.report("out");
    assert_eq!((&report["evaluations"], &report["complete"]), (&0.into(), &true.into()));
}
