//! What suggests that an evaluator is at fault, in the user's words: the command and the library
//! say the same.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use bytes::Bytes;
use panga_coordinator::Tally;
use panga_proto::machetli::{ABSENT, OUT_OF_RESOURCES, PRESENT};
use panga_proto::{Evaluation, Evaluator};

use crate::command_line::{is_found_here, is_shell};
use crate::describe;

/// How programs report a call that the sandbox has denied, in lower case.
const DENIALS: [&str; 5] =
    ["permission denied", "not permitted", "name resolution", "resolve host", "failed to connect"];

/// Likely causes of a run that did not show the behaviour, each with its remedy on a new line.
pub fn about_run(evaluation: &Evaluation, evaluator: &Evaluator) -> String {
    let mut causes = String::new();
    let streams = evaluation.steps.iter().flat_map(|run| [&run.stdout, &run.stderr]);
    let output = String::from_iter(streams.map(describe::excerpt)).to_lowercase();
    if DENIALS.iter().any(|denial| output.contains(denial)) {
        causes += "\nThe sandbox lets the command write only to its own folder, and keeps it off the \
                   network: --writable PATH and --network allow more. On a pool it reads only \
                   system folders, and what --ship PATH sends.";
    }
    let for_shell =
        evaluator.commands().filter(|words| words.first().is_some_and(|it| is_shell(it.as_ref())));
    for script in for_shell.filter_map(|words| words[1..].iter().map(Path::new).find(has_crlf)) {
        causes += &format!(
            "\n{} has CRLF line ends, which a shell takes for text: convert it with dos2unix.",
            script.display()
        );
    }
    causes
}

fn has_crlf(script: &&Path) -> bool {
    script.is_absolute()
        && is_found_here(script, false)
        && fs::read(script).is_ok_and(|text| text.contains_str("\r\n"))
}

/// Whether the evaluator failed more often than it gave any other verdict.
pub fn mostly_failed(tally: &Tally) -> bool {
    tally.failed > tally.present + tally.absent + tally.out_of_resources
}

/// What a finished search says of its evaluator.
pub fn about_search(tally: &Tally, result_is_trivial: bool) -> Vec<String> {
    let mut doubts = Vec::new();
    if result_is_trivial {
        doubts.push(
            "The result is empty or trivial, so the evaluator probably accepts too much. Describe \
             the behaviour more closely, such as by its message with --stdout or --stderr."
                .into(),
        );
    }
    if mostly_failed(tally) {
        let all = tally.failed + tally.present + tally.absent + tally.out_of_resources;
        doubts.push(format!(
            "The evaluator failed on most candidates ({} of {all}): it crashed, or ended with none \
             of the exit codes {PRESENT}, {ABSENT} and {OUT_OF_RESOURCES}. The result may be larger than it need be.",
            tally.failed
        ));
    }
    doubts
}

/// Whether the files hold nothing but blanks.
pub fn are_blank(files: &[Bytes]) -> bool {
    files.iter().all(|file| file.trim_ascii().is_empty())
}
