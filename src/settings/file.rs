//! Reads `panga.toml` as command-line words, and names the place of anything wrong in it.

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, ensure};
use clap::{Arg, ArgAction, Command, CommandFactory};
use panga_formats::ReadError;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{COMMAND, CONFIG, INPUTS, complaint, option_word};
use crate::behaviour::{REFERENCE, THEN, TypedStep};
use crate::evaluator_command::as_argument;

pub const FORMAT_VERSION: u32 = 1;
const VERSION_KEY: &str = "format-version";

type Value<'a> = Spanned<DeValue<'a>>;

#[derive(Default)]
pub struct SettingsFile {
    path: PathBuf,
    pub(super) inputs: Vec<OsString>,
    /// Each option's name, and its words.
    pub(super) options: Vec<(String, Vec<OsString>)>,
    pub(super) command: Vec<OsString>,
    /// The later commands, from the first `--then` or `--reference` on.
    pub(super) steps: Vec<OsString>,
}

impl SettingsFile {
    /// The file may set whatever `reduce` takes, within the built command `panga`.
    pub fn parse(path: &Path, text: &str, panga: &Command) -> Result<Self> {
        let reader = Reader { path, text: text.trim_start_matches('\u{FEFF}') };
        let table = DeTable::parse(reader.text)
            .map_err(|error| reader.error(error.span().unwrap_or_default(), error.message()))?;
        let mut table = table.into_inner();
        if let Some(version) = table.remove(VERSION_KEY)
            && reader.scalar(&version)? != FORMAT_VERSION.to_string()
        {
            let cause = format!("this Panga reads only {VERSION_KEY} {FORMAT_VERSION}");
            return Err(reader.error(version.span(), cause));
        }
        let inputs = table.remove(INPUTS).map(|value| reader.list(&value)).transpose()?;
        let steps = reader.steps(&mut table)?;
        let reduce = panga.find_subcommand("reduce").expect("Panga can reduce");
        let file = reader.table(table, reduce)?;
        Ok(Self { path: path.into(), inputs: inputs.unwrap_or_default(), steps, ..file })
    }

    /// The arguments of the subcommand.
    pub fn into_words(self) -> Result<Vec<OsString>> {
        for (key, words) in [(INPUTS, &self.inputs), (COMMAND, &self.command)] {
            ensure!(!words.is_empty(), "{} has no `{key}`", self.path.display());
        }
        let inputs = self.inputs.into_iter().map(|input| as_argument(input.into()));
        let options = self.options.into_iter().flat_map(|(_, words)| words);
        Ok(inputs
            .chain(options)
            .chain(["--".into()])
            .chain(self.command)
            .chain(self.steps)
            .collect())
    }
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Reader<'_> {
    fn error(&self, place: Range<usize>, cause: impl Display) -> Error {
        let error = ReadError::at(0, self.text.as_bytes(), place.start, cause.to_string());
        anyhow!("{}:{error}", self.path.display())
    }

    /// Takes `[[then]]` and `[reference]` out of `table`, in the order of the file.
    fn steps(&self, table: &mut DeTable) -> Result<Vec<OsString>> {
        let mut found = Vec::new();
        for separator in [THEN, REFERENCE] {
            let value = table.remove(separator.trim_start_matches('-'));
            found.extend(value.iter().flat_map(entries).map(|step| (separator, step.clone())));
        }
        found.sort_by_key(|(_, step)| step.span().start);
        let mut known = TypedStep::command();
        known.build();
        let mut words = Vec::new();
        for (separator, step) in found {
            let lack = self.error(step.span(), format!("expected a table with a `{COMMAND}`"));
            let DeValue::Table(table) = step.into_inner() else { return Err(lack) };
            let SettingsFile { options, command, .. } = self.table(table, &known)?;
            ensure!(!command.is_empty(), lack);
            words.push(separator.into());
            words.extend(options.into_iter().flat_map(|(_, words)| words));
            words.push("--".into());
            words.extend(command);
        }
        Ok(words)
    }

    /// A command, and options of those that `known` has.
    fn table(&self, table: DeTable, known: &Command) -> Result<SettingsFile> {
        let settable = || {
            let named =
                known.get_arguments().filter_map(|option| Some((option.get_long()?, option)));
            named.filter(|(long, _)| ![CONFIG, "help"].contains(long))
        };
        let mut file = SettingsFile::default();
        for (key, value) in table {
            let name: &str = key.get_ref();
            if name == COMMAND {
                file.command = self.command(&value)?;
            } else if let Some((_, option)) = settable().find(|(long, _)| *long == name) {
                file.options.push((name.into(), self.option(option, &value)?));
            } else {
                let mut keys: Vec<_> = settable().map(|(long, _)| long).collect();
                keys.extend(known.get_positionals().map(|own| own.get_id().as_str()));
                keys.sort_unstable();
                let cause = format!("unknown key `{name}`. Here they are {}.", keys.join(", "));
                return Err(self.error(key.span(), cause));
            }
        }
        Ok(file)
    }

    /// A list of words, or one text that is split as a shell would.
    fn command(&self, value: &Value) -> Result<Vec<OsString>> {
        let DeValue::String(text) = value.get_ref() else { return self.list(value) };
        let words = shlex::split(text).map(|words| words.into_iter().map(Into::into).collect());
        self.scalar(value)?;
        words.ok_or_else(|| {
            self.error(value.span(), "a quotation mark in the command is not closed")
        })
    }

    fn option(&self, option: &Arg, value: &Value) -> Result<Vec<OsString>> {
        let may_stand_alone = option.get_num_args().is_some_and(|count| count.min_values() == 0);
        let (action, each) = (option.get_action(), entries(value));
        match value.get_ref() {
            DeValue::Boolean(true) if may_stand_alone => {
                return Ok(vec![option_word(option, None)]);
            }
            DeValue::Boolean(false) if may_stand_alone => return Ok(Vec::new()),
            _ if !action.takes_values() => Err(self.error(value.span(), "expected true or false")),
            _ if each.len() > 1 && !matches!(action, ArgAction::Append) => {
                Err(self.error(value.span(), "expected one value, not a list"))
            }
            _ => Ok(()),
        }?;
        let word = |value: &Value| {
            let word = option_word(option, Some(self.scalar(value)?.as_ref()));
            // On its own, without the options that it requires or excludes.
            let alone = Command::new("panga").arg(
                Arg::new("value")
                    .value_parser(option.get_value_parser().clone())
                    .value_delimiter(option.get_value_delimiter()),
            );
            match alone.try_get_matches_from(["panga", "--", &self.scalar(value)?]) {
                Ok(_) => Ok(word),
                Err(error) => {
                    Err(self.error(value.span(), complaint(&error).replace(" for '[value]'", "")))
                }
            }
        };
        each.iter().map(word).collect()
    }

    fn list(&self, value: &Value) -> Result<Vec<OsString>> {
        entries(value).iter().map(|entry| Ok(self.scalar(entry)?.into())).collect()
    }

    fn scalar(&self, value: &Value) -> Result<String> {
        let text = match value.get_ref() {
            DeValue::String(text) => Some(text.to_string()).filter(|text| !text.contains('\0')),
            DeValue::Integer(number) => {
                i128::from_str_radix(number.as_str(), number.radix()).ok().map(|it| it.to_string())
            }
            DeValue::Float(number) => Some(number.as_str().into()),
            _ => None,
        };
        text.ok_or_else(|| self.error(value.span(), "expected a text or a number"))
    }
}

/// One value stands for a list of one.
fn entries<'a, 'b>(value: &'a Value<'b>) -> &'a [Value<'b>] {
    match value.get_ref() {
        DeValue::Array(entries) => entries,
        _ => std::slice::from_ref(value),
    }
}
