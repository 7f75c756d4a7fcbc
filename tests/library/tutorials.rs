//! The two tutorials in `examples/`, in Rust and as plug-ins, run as `docs/guide/extending.md` shows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PANGA: &str = env!("CARGO_BIN_EXE_panga");
const LAMPS: &str = "examples/goals/lamps.sas";
const UNSOLVABLE: &str = "examples/goals/unsolvable.sh";
const SHOPPING: &str = "examples/lines/shopping.txt";

fn example(name: &str) -> PathBuf {
    let path = Path::new(PANGA).with_file_name("examples").join(name);
    assert!(path.exists(), "{name} is missing: run scripts/test, or cargo build --examples");
    path
}

fn output(command: &mut Command) -> String {
    let output = command.env_remove("PANGA_BROKER").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn by_plugin(input: &str, script: &str, generator: &str, evaluator: &Path) -> String {
    assert!(fs::read_to_string(script).unwrap().lines().count() <= 25);
    let out = tempfile::tempdir().unwrap();
    let mut panga = Command::new(PANGA);
    panga.args(["reduce", input, "--generator-command", &format!("python3 {script}")]);
    output(
        panga.args(["--generators", generator, "--out"]).arg(out.path()).arg("--").arg(evaluator),
    );
    fs::read_to_string(out.path().join(Path::new(input).file_name().unwrap())).unwrap()
}

#[test]
fn removing_goals_leaves_the_one_that_cannot_be_reached() {
    let expected =
        fs::read_to_string(LAMPS).unwrap().replace("4\n0 1\n1 1\n2 1\n3 1\n", "1\n2 1\n");
    assert_eq!(output(Command::new(example("goals")).args([LAMPS, UNSOLVABLE])), expected);
    let script = "examples/goals/drop_goal.py";
    assert_eq!(by_plugin(LAMPS, script, "drop-goal", UNSOLVABLE.as_ref()), expected);
}

#[test]
fn dropping_lines_leaves_the_twins() {
    let (evaluator, expected) = (example("has-twins"), "plums\nplums\n");
    assert_eq!(output(Command::new(example("lines")).arg(SHOPPING).arg(&evaluator)), expected);
    let script = "examples/lines/drop_line.py";
    assert_eq!(by_plugin(SHOPPING, script, "drop-line", &evaluator), expected);
}

#[test]
fn an_evaluator_program_exits_by_the_codes_of_machetli() {
    let code = |files: &[&str]| {
        Command::new(example("has-twins")).args(files).output().unwrap().status.code().unwrap()
    };
    assert_eq!(code(&[SHOPPING]), 42);
    assert_eq!(code(&[UNSOLVABLE]), 33);
    assert_eq!([code(&[]), code(&["no-such-file"]), code(&[SHOPPING, SHOPPING])], [1; 3]);
}
