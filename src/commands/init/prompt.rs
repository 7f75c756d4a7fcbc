//! Questions with answers of one line, piped or typed with line editing.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result, bail};
use panga_coordinator::SearchError;
use panga_engine::Error;
use panga_engine::config::FILE_NAME;
use rustyline::completion::FilenameCompleter;
use rustyline::error::ReadlineError;
use rustyline::{
    Completer, CompletionType, Config, Editor, Helper, Highlighter, Hinter, Validator,
};

/// The answer that declines.
pub const NONE: &str = "none";

/// Completes paths at the Tab key.
#[derive(Default, Completer, Helper, Highlighter, Hinter, Validator)]
struct Paths(#[rustyline(Completer)] FilenameCompleter);

/// Asks until `accept` takes the answer. An empty one means `default`.
pub fn ask<T>(
    question: &str,
    default: &str,
    mut accept: impl FnMut(&str) -> Result<T>,
) -> Result<T> {
    let hint = if default.is_empty() { String::new() } else { format!(" [{default}]") };
    let (prompt, is_typed) = (format!("{question}{hint}: "), io::stdin().is_terminal());
    let mut editor = Editor::<Paths, _>::with_config(
        Config::builder().completion_type(CompletionType::List).auto_add_history(true).build(),
    )?;
    editor.set_helper(Some(Paths::default()));
    loop {
        let line = editor.readline(if is_typed { prompt.as_str() } else { "" });
        let answer =
            line.as_deref().unwrap_or_default().trim_start_matches('\u{FEFF}').trim().to_owned();
        if !is_typed {
            say!("{prompt}{answer}");
        }
        match line {
            Err(ReadlineError::Eof) => {
                bail!("the answers ended before the questions, so {FILE_NAME} was not written")
            }
            Err(ReadlineError::Interrupted) => bail!(Error::from(SearchError::Stopped)),
            other => other.context("cannot read the answer")?,
        };
        match accept(if answer.is_empty() { default } else { &answer }) {
            Err(error) if is_typed => warn!("{error:#}"),
            // Piped answers would each go to the wrong question from here on.
            result => return result,
        }
    }
}

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    ask(question, if default { "yes" } else { "no" }, |answer| {
        match answer.to_lowercase().as_str() {
            "y" | "yes" => Ok(true),
            "n" | "no" => Ok(false),
            _ => bail!("answer yes or no"),
        }
    })
}

/// Numbers the choices from 1.
pub fn list(choices: impl IntoIterator<Item = impl std::fmt::Display>) {
    (1..).zip(choices).for_each(|(number, choice)| say!("  {number}  {choice}"));
}

/// The position of the choice that `answer` names, among `count`.
pub fn position(answer: &str, count: usize) -> Result<usize> {
    let number = answer.parse::<usize>().ok().filter(|number| (1..=count).contains(number));
    number.map(|number| number - 1).with_context(|| format!("answer with 1 to {count}"))
}
