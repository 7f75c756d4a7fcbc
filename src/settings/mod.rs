//! Puts the command line and `panga.toml` together into the words that a run goes by. The file's
//! keys are looked up among the options themselves, so that every option works in it.

mod file;

use std::any::TypeId;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};

pub use self::file::{FORMAT_VERSION, SettingsFile};
use crate::behaviour::starts_step;
use crate::evaluator_command::{as_argument, is_found_in, missing_command_hint};

pub const FILE_NAME: &str = "panga.toml";
const CONFIG: &str = "config";
/// The positional arguments, and their keys in the file.
const INPUTS: &str = "inputs";
const COMMAND: &str = "command";

static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();

/// The words in force, from the program's name on, with nothing left to read from a file.
pub fn arguments() -> Vec<OsString> {
    ARGUMENTS.get().cloned().unwrap_or_else(|| std::env::args_os().collect())
}

/// `--config`, which is gone from the words by the time that they are parsed.
pub fn option() -> Arg {
    Arg::new(CONFIG).long(CONFIG).value_name("FILE").value_parser(clap::value_parser!(PathBuf)).help(
        "Read settings from this file, and work in its folder [default: panga.toml, if no INPUT is given]",
    )
}

/// Clap would advise `-- -name`, but here `--` starts the command.
fn refuse_files_like_options(typed: &[OsString]) -> Result<()> {
    for path in typed.iter().take_while(|word| *word != "--").map(Path::new) {
        let word = as_argument(path.into());
        ensure!(
            word == path || !path.is_file(),
            "{} is taken for an option. Give the file as {}",
            path.display(),
            word.display()
        );
    }
    Ok(())
}

/// Reads the file if the command line calls for it, and moves into its folder.
pub fn load(mut panga: Command) -> Result<()> {
    let typed = arguments();
    // Anything else that is wrong, and `--help`, is for the final parse to answer.
    let parsed = panga.clone().try_get_matches_from(&typed);
    match parsed.map_err(|error| error.kind()) {
        Ok(_) | Err(ErrorKind::MissingRequiredArgument) => {}
        Err(ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => return Ok(()),
        Err(_) => return refuse_files_like_options(&typed),
    }
    let matches = panga.clone().ignore_errors(true).try_get_matches_from(&typed)?;
    let Some((name @ ("reduce" | "check"), given)) = matches.subcommand() else { return Ok(()) };
    let path = match given.get_one::<PathBuf>(CONFIG) {
        Some(path) => path.as_path(),
        None if given.contains_id(INPUTS) => {
            let inputs =
                Vec::from_iter(given.get_many::<PathBuf>(INPUTS).into_iter().flatten().cloned());
            let hint = missing_command_hint(Path::new(""), name, &inputs);
            return hint
                .filter(|_| !given.contains_id(COMMAND))
                .map_or(Ok(()), |hint| Err(anyhow!(hint)));
        }
        None => {
            ensure!(
                Path::new(FILE_NAME).exists(),
                "no input is given, and there is no {FILE_NAME} here. Run \
                 `panga {name} INPUT... -- COMMAND`, or let `panga init` write that file."
            );
            Path::new(FILE_NAME)
        }
    };
    let text = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    panga.build();
    let file = SettingsFile::parse(path, &String::from_utf8_lossy(&text), &panga)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let subcommand = panga.find_subcommand(name).expect("it has just been matched");
    let merged = Typed { subcommand, given, moves: folder.is_some() }.over(file)?;
    if let Some(folder) = folder {
        std::env::set_current_dir(folder)
            .with_context(|| format!("cannot enter {}", folder.display()))?;
    }
    ARGUMENTS.get_or_init(|| [typed[0].clone(), name.into()].into_iter().chain(merged).collect());
    Ok(())
}

/// What clap finds wrong, without its advice on usage.
pub fn complaint(error: &clap::Error) -> String {
    let text = error.to_string();
    let text = text.strip_prefix("error: ").unwrap_or(&text);
    let ends = ["\n\nUsage:", "\n\n  tip:", "\n\nFor more information"];
    text[..ends.iter().filter_map(|end| text.find(end)).min().unwrap_or(text.len())].trim().into()
}

/// An option with its value as one word, which no value can be mistaken for another option in.
fn option_word(option: &Arg, value: Option<&OsStr>) -> OsString {
    let mut word = OsString::from(format!("--{}", option.get_long().unwrap_or_default()));
    word.extend(value.into_iter().flat_map(|value| ["=".as_ref(), value]));
    word
}

/// What the user gave on the command line.
struct Typed<'a> {
    subcommand: &'a Command,
    given: &'a ArgMatches,
    /// Whether the run takes place in another folder than the one that its paths were typed in.
    moves: bool,
}

impl Typed<'_> {
    /// The words for the subcommand, with the file filling in what was not typed.
    fn over(&self, mut file: SettingsFile) -> Result<Vec<OsString>> {
        let mut words = Vec::new();
        file.options.retain(|(long, _)| self.leaves_open(long));
        for option in self.subcommand.get_arguments().filter(|option| option.get_id() != CONFIG) {
            if self.source(option) != Some(ValueSource::CommandLine) {
                continue;
            }
            let values = self.values(option)?;
            match option.get_id().as_str() {
                INPUTS => file.inputs = values,
                COMMAND => {
                    if values.iter().any(starts_step) {
                        file.steps.clear();
                    }
                    file.command = values;
                }
                _ if !option.get_action().takes_values() || values.is_empty() => {
                    words.push(option_word(option, None));
                }
                _ => words.extend(values.iter().map(|value| option_word(option, Some(value)))),
            }
        }
        file.options.push((String::new(), words));
        file.into_words()
    }

    fn source(&self, option: &Arg) -> Option<ValueSource> {
        let id = option.get_id();
        self.given.ids().any(|own| own == id).then(|| self.given.value_source(id.as_str()))?
    }

    /// Whether the subcommand has this option, and the user set neither it nor one that it excludes.
    fn leaves_open(&self, long: &str) -> bool {
        let all = || self.subcommand.get_arguments();
        let Some(option) = all().find(|it| it.get_long() == Some(long)) else { return false };
        let excludes = |one, other| self.subcommand.get_arg_conflicts_with(one).contains(&other);
        !all()
            .filter(|it| self.source(it) > Some(ValueSource::DefaultValue))
            .any(|set| set == option || excludes(set, option) || excludes(option, set))
    }

    fn values(&self, option: &Arg) -> Result<Vec<OsString>> {
        let holds_paths = option.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        let raw = self.given.get_raw(option.get_id().as_str()).into_iter().flatten();
        let anchored = raw.enumerate().map(|(index, value)| {
            let is_path = holds_paths
                || option.get_id() == COMMAND
                    && is_found_in(Path::new(""), value.as_ref(), index == 0);
            Ok(if self.moves && is_path {
                std::path::absolute(value)?.into()
            } else {
                value.into()
            })
        });
        anchored.collect()
    }
}
