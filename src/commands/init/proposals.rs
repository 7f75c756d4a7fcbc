//! Patterns that are likely to describe a run, and to go on matching as the input shrinks,
//! and the user's choice among them.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use panga_engine::describe;
use panga_proto::{Number, StepResult};
use regex::Regex;

use super::prompt::{self, NONE, ask};

const MOST_PROPOSALS: usize = 8;
const MOST_WORDS: usize = 12;
const NUMBER: &str = r"(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|infinity)";

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static ALARMING: LazyLock<Regex> = LazyLock::new(|| {
    compiled("(?i)error|assert|exception|fail|abort|panic|fault|invalid|without finding|unsolvable")
});
/// The labels of numbers that may be wrong, the likeliest first.
static OF_INTEREST: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    ["(?i)cost|metric|objective", "(?i)value|makespan|quality|result", "(?i)length"].map(compiled)
});
/// Such numbers may be equal in two runs by chance.
static MEASURED: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"(?i)time|memory|elapsed|\d\s*(m?s|m?sec|seconds|[kmg]i?b)\b"));
/// Such as `[t=0.01s, 9 KB]`.
static STAMP: LazyLock<Regex> = LazyLock::new(|| compiled(r"^\s*\[[^\]]*\d[^\]]*\]"));
static DIGITS: LazyLock<Regex> = LazyLock::new(|| compiled(r"0x[[:xdigit:]]+|\d+"));
static LABELLED: LazyLock<Regex> =
    LazyLock::new(|| compiled(&format!(r"^(.*?\p{{L}}.*?[\s:=]){NUMBER}")));

pub struct Proposal {
    /// `stdout` or `stderr`.
    pub stream: &'static str,
    /// The line that it was made from.
    pub line: String,
    pub pattern: String,
}

/// Lines that may tell what went wrong, the likeliest first.
pub fn messages(run: &StepResult) -> Vec<Proposal> {
    let mut found = proposals(run, |line| {
        let words: Vec<_> = line.split_inclusive(' ').take(MOST_WORDS).collect();
        Some(generalised(words.concat().trim_end()))
    });
    found.sort_by_key(|proposal| !ALARMING.is_match(&proposal.line));
    found.truncate(MOST_PROPOSALS);
    found
}

/// Lines with a number that is the same in both runs of a command, the likeliest first.
fn numbers([run, again]: &[StepResult; 2]) -> Vec<Proposal> {
    let mut found = proposals(run, |line| Some(generalised(&LABELLED.captures(line)?[1]) + NUMBER));
    found.retain(|Proposal { stream, pattern, .. }| {
        let number = number(run, stream, pattern);
        number.is_some() && number == self::number(again, stream, pattern)
    });
    found.sort_by_key(|Proposal { line, .. }| {
        let interest = OF_INTEREST.iter().position(|label| label.is_match(line));
        (interest.unwrap_or(usize::MAX), MEASURED.is_match(line))
    });
    found.truncate(MOST_PROPOSALS);
    found
}

/// The number that `--value` would read from a stream.
pub fn number(run: &StepResult, stream: &str, pattern: &str) -> Option<Number> {
    let (_, text) = printed(run).into_iter().find(|(name, _)| *name == stream)?;
    let pattern = Regex::new(pattern).ok()?;
    let found = text.lines().rev().find_map(|line| pattern.captures(line))?;
    Number::parse(found.get(1).or(found.get(0))?.as_str())
}

/// Whether a message is worth keeping without being asked for.
pub fn is_alarming(proposal: &Proposal) -> bool {
    proposal.stream == "stderr" || ALARMING.is_match(&proposal.line)
}

fn printed(run: &StepResult) -> [(&'static str, String); 2] {
    [("stderr", describe::excerpt(&run.stderr)), ("stdout", describe::excerpt(&run.stdout))]
}

/// Standard error comes before standard output, and later lines before earlier ones.
fn proposals(run: &StepResult, pattern: impl Fn(&str) -> Option<String>) -> Vec<Proposal> {
    let mut found: Vec<Proposal> = Vec::new();
    for (stream, text) in printed(run) {
        for line in text.lines().rev() {
            let line = STAMP.replace(line, "").trim().to_owned();
            if line.chars().any(char::is_alphabetic)
                && let Some(pattern) = pattern(&line)
                && found.iter().all(|other| other.pattern != pattern)
            {
                found.push(Proposal { stream, line, pattern });
            }
        }
    }
    found
}

/// Matches `text` with other numbers, addresses and paths too.
fn generalised(text: &str) -> String {
    let word = |word: &str| {
        if word.contains(['/', char::REPLACEMENT_CHARACTER]) {
            return r"\S+".into();
        }
        let any = |found: &regex::Captures| if found[0].contains('x') { r"\w+" } else { r"\d+" };
        DIGITS.replace_all(&regex::escape(word), any).into_owned()
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// A stream and a pattern: one of the `proposals`, or the user's own.
pub fn pick(
    question: &str,
    run: &StepResult,
    proposals: &[Proposal],
    first_is_default: bool,
    is_optional: bool,
) -> Result<Option<(&'static str, String)>> {
    prompt::list(proposals.iter().map(|proposal| &proposal.line));
    let default = if first_is_default && !proposals.is_empty() { "1" } else { NONE };
    ask(question, default, |answer| {
        if answer == NONE {
            ensure!(is_optional, "without one there is nothing to keep");
            return Ok(None);
        }
        if answer.parse::<usize>().is_ok() {
            let Proposal { stream, pattern, .. } =
                &proposals[prompt::position(answer, proposals.len())?];
            return Ok(Some((*stream, pattern.clone())));
        }
        let pattern = regex::RegexBuilder::new(answer).multi_line(true).crlf(true).build()?;
        let stream = printed(run).into_iter().find(|(_, text)| pattern.is_match(text));
        Ok(Some((stream.context("the command printed nothing like that")?.0, answer.into())))
    })
}

/// The stream and the pattern of a number, given two runs of the command that prints it.
pub fn pick_number(question: &str, runs: &[StepResult; 2]) -> Result<(&'static str, String)> {
    Ok(pick(question, &runs[0], &numbers(runs), true, false)?.expect("it is not optional"))
}

/// A number as `--value` takes it.
pub fn as_value((stream, pattern): &(&str, String)) -> String {
    match *stream {
        "stdout" => format!("number={pattern}"),
        _ => format!("number@{stream}={pattern}"),
    }
}
