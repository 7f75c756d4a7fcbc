//! Gives an evaluator that imports Machetli what Machetli's own search would.
//!
//! In that search, the evaluator's function gets the strings `task.sas`, or `domain.pddl` and
//! `problem.pddl`. Started on files, Machetli passes on their own names, and that of a SAS+ task as
//! a `Path`. So the script is run by a few lines that put this right.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use bstr::ByteSlice;
use panga_formats::input::Input;
use regex::bytes::Regex;

/// A script may find Machetli only after it has changed `sys.path`, and is then left as it is.
const RUNNER: &str = r#"import importlib.util, os, runpy, shutil, sys
del sys.argv[0]
sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
if importlib.util.find_spec("machetli"):
    from machetli import FORMAT as package
    run = package.run_evaluator
    named = lambda path, name: name if os.path.relpath(path) == name else shutil.copyfile(path, name)
    package.run_evaluator = lambda evaluate: run(lambda *paths: evaluate(*map(named, paths, NAMES)))
runpy.run_path(sys.argv[0], run_name="__main__")"#;

/// The same command, with the runner before its script if that needs one. Paths are absolute.
pub(super) fn adapt(mut command: Vec<OsString>, input: &Input) -> Vec<OsString> {
    if let Some(runner) = runner(input)
        && let Some((position, interpreter)) = (0..command.len())
            .find_map(|position| Some((position, interpreter_to_add(&command, position)?)))
    {
        let words = interpreter.into_iter().chain(["-c".into(), runner.into()]);
        command.splice(position..position, words);
    }
    command
}

/// There is none if it would change nothing, or overwrite another of the input's files.
fn runner(input: &Input) -> Option<String> {
    let format = input.format_name();
    let usual: &[_] = match format {
        "sas" => &[("task", "task.sas")],
        "pddl" => &[("domain", "domain.pddl"), ("problem", "problem.pddl")],
        _ => return None,
    };
    let (roles, mut is_needed) = (input.roles(), format == "sas");
    for (role, name) in usual {
        let (_, own) = roles.iter().find(|(other, _)| other == role)?;
        match input.files.iter().position(|file| file.name == input.directory.join(name)) {
            Some(holder) if holder != *own => return None,
            holder => is_needed |= holder.is_none(),
        }
    }
    let names = format!("{:?}", Vec::from_iter(usual.iter().map(|(_, name)| name)));
    is_needed.then(|| RUNNER.replace("FORMAT", format).replace("NAMES", &names))
}

/// If the word at `position` is a script for Machetli that Python runs: the words of its `#!` line,
/// or none where the command names Python itself.
fn interpreter_to_add(command: &[OsString], position: usize) -> Option<Vec<OsString>> {
    let is_python = |word: &OsString| {
        Path::new(word).file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python"))
    };
    let program = command[..position].iter().rfind(|it| !it.as_encoded_bytes().starts_with(b"-"));
    let (path, has_python) = (Path::new(&command[position]), program.is_some_and(is_python));
    let is_script = has_python || path.extension().is_some_and(|extension| extension == "py");
    if !is_script || !path.is_absolute() || !path.is_file() {
        return None;
    }
    let script = fs::read(path).ok()?;
    let imports = Regex::new(r"(?m)^\W*(from|import) machetli\b").expect("the pattern is valid");
    if !imports.is_match(&script) || !script.contains_str("run_evaluator") {
        return None;
    }
    if has_python {
        return Some(Vec::new());
    }
    let first_line = script.lines().next()?.strip_prefix(b"#!").filter(|_| position == 0)?;
    let words = Vec::from_iter(first_line.fields().map(|word| OsString::from_vec(word.into())));
    words.iter().any(is_python).then_some(words)
}
