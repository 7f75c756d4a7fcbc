//! What suggests that an evaluator or a machine is at fault, in the user's words.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use panga_coordinator::{Diagnosis, FailedCheck, Shortfall, Tally, Worker};
use panga_formats::counted;
use panga_proto::machetli::{ABSENT, OUT_OF_RESOURCES, PRESENT};
use panga_proto::{Evaluation, Evaluator, Verdict};

use crate::command::{is_found_in, is_shell};
use crate::describe;

/// How programs report a call that the sandbox has denied, in lower case.
const DENIALS: [&str; 5] =
    ["permission denied", "not permitted", "name resolution", "resolve host", "failed to connect"];

/// Likely causes of a run that did not show the behaviour, each with its remedy on a new line.
pub fn of_evaluation(evaluation: &Evaluation) -> String {
    let mut causes = String::new();
    let streams = evaluation.steps.iter().flat_map(|run| [&run.stdout, &run.stderr]);
    let output = String::from_iter(streams.map(describe::excerpt)).to_lowercase();
    if DENIALS.iter().any(|denial| output.contains(denial)) {
        causes += "\nThe sandbox lets the command write only to its own folder, and keeps it off the \
                   network: --writable PATH and --network allow more. On a pool it reads only \
                   system folders, and what --ship PATH sends.";
    }
    causes
}

/// The same for what lies in the user's scripts.
pub fn of_scripts(evaluator: &Evaluator) -> String {
    let mut causes = String::new();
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
        && is_found_in(Path::new("/"), script, false)
        && fs::read(script).is_ok_and(|text| text.contains_str("\r\n"))
}

/// What a finished search says of its evaluator and its generators.
pub fn of_search(tally: &Tally, smallest_passes: bool) -> Vec<String> {
    let mut warnings = Vec::new();
    if smallest_passes {
        warnings.push(
            "The result is empty or trivial, and even the smallest valid input shows the behaviour, \
             so the evaluator probably accepts too much. Describe the behaviour more closely, such as \
             by its message with --stdout or --stderr, and make sure that the command reads the \
             candidate."
                .into(),
        );
    }
    if tally.has_mostly_failed() {
        let all = tally.failed + tally.present + tally.absent + tally.out_of_resources;
        warnings.push(format!(
            "The evaluator failed on most candidates ({} of {all}): it crashed, or ended with none \
             of the exit codes {PRESENT}, {ABSENT} and {OUT_OF_RESOURCES}. The result may be larger than it need be.",
            tally.failed
        ));
    }
    for Shortfall { generator, fault } in &tally.idle {
        warnings.push(format!("The generator `{generator}` never did anything: it {fault}."));
    }
    warnings
}

/// Which machine failed a check, what follows from it, and what the command printed there.
pub fn of_check(failure: &FailedCheck, evaluator: &Evaluator) -> String {
    let FailedCheck { worker, diagnosis, mistake, voided } = failure;
    let is_local = *worker == Worker::local();
    let place = if is_local { worker.name.clone() } else { format!("worker {}", worker.name) };
    let wrong = match mistake {
        Some((evaluation, _)) if evaluation.verdict != Verdict::Present => {
            "did not show the behaviour on a state that has it"
        }
        Some(_) => "showed the behaviour on a state that lacks it",
        None => "gave a verdict that did not hold",
    };
    let cause = match diagnosis {
        Diagnosis::Broken if is_local => {
            "It does so every time now. Check that the program and all that it needs are still \
             there. If the behaviour shows only rarely, it is flaky: give --repeat."
        }
        Diagnosis::Broken => {
            "It is wrong every time, so the worker is broken and gets no more of this run's jobs."
        }
        Diagnosis::Erratic => {
            "Its answers vary where those of other workers do not, so the worker is broken and gets \
             no more of this run's jobs."
        }
        Diagnosis::Lapse => {
            "It is right again now, so either the machine had a passing fault or the behaviour is \
             flaky. In that case, --repeat N commits only what shows it N times in a row."
        }
        Diagnosis::Flaky => {
            "The behaviour is flaky: it does not always show on the same state. --repeat N commits \
             only what shows it N times in a row."
        }
    };
    let mut text = format!("On {place}, the command {wrong}. {cause}");
    if *voided > 0 {
        text += &format!(" Thrown away: {}.", counted(*voided, "verdict"));
    }
    if let Some((evaluation, limits)) = mistake {
        text += &format!("\n{}", describe::evaluation(evaluation, evaluator, limits));
        text += &of_evaluation(evaluation);
    }
    text
}
