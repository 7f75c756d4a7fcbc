//! The `panga.toml` that an interview builds up, with a comment on each setting.

use std::fmt;

use toml::Value;

use crate::config_file::FORMAT_VERSION;

/// The settings of one table, in the order of the file.
#[derive(Clone, Default)]
pub struct Table(Vec<(&'static str, Value)>);

impl Table {
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.remove(key);
        self.0.push((key, value.into()));
    }

    fn remove(&mut self, key: &str) {
        self.0.retain(|(own, _)| *own != key);
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(own, _)| *own == key)
    }
}

#[derive(Clone, Default)]
pub struct Draft {
    pub main: Table,
    pub reference: Option<Table>,
}

impl Draft {
    /// With this time limit, unless it has one.
    pub fn with_timeout(&self, time: &str) -> Self {
        let mut draft = self.clone();
        if !draft.main.has("timeout") {
            draft.main.set("timeout", time);
        }
        draft
    }

    /// With a reference that runs whatever its number will be.
    pub fn with_reference(&self, reference: &Table) -> Self {
        let mut main = self.main.clone();
        main.remove("compare");
        Self { main, reference: Some(reference.clone()) }
    }
}

fn comment(key: &str) -> &'static str {
    match key {
        "inputs" => "The files to reduce. They are never changed.",
        "command" => "It runs in a fresh folder. {} stands for the candidate's files.",
        "stdin" => "Every command gets the candidate on its standard input.",
        "timeout" => "The time that one command may take.",
        "memory" => "The memory that one command may take.",
        "width" => "Search in rounds of this many candidates, one for each slot.",
        "exit-code" => "Condition: it exits with this code.",
        "signal" => "Condition: it dies of this signal.",
        "hang" => "Condition: it is still running when the time is up.",
        "stdout" => "Condition: its standard output matches this regular expression.",
        "stderr" => "Condition: its standard error matches this regular expression.",
        "value" => "Condition: it prints a number, given as NAME=REGEX. The last match counts.",
        _ => "Condition: the numbers compare like this.",
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|(key, value)| write!(out, "\n# {}\n{key} = {value}\n", comment(key)))
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "# `panga check` tries these settings once, and `panga reduce` reduces with them.\n\
             # Every option of `panga reduce --help` works as a key, and flags override keys.\n\
             # On a pool of 16 slots or more, set width to their number: the search is then faster.\n\
             # The behaviour is present where all conditions hold.\n\
             format-version = {FORMAT_VERSION}\n{}",
            self.main
        )?;
        self.reference.iter().try_for_each(|reference| {
            write!(out, "\n# Runs next, in the same folder. Other options go above.\n[reference]\n{reference}")
        })
    }
}
