//! Line records in the registry: the user's file is cleaned by a schema, and becomes four files.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::{Discard, Records};
use crate::input::{FormatSettings, Gathering, InputError, InputFile};
use crate::registry::{self, FileFormat, Layout};
use crate::{About, AnyState, Format, ReadError, State, counted};

/// What is added to the input's name for each of the state's files, and for the schema.
const ENDINGS: [&str; 5] = ["", ".size", ".instance", ".solution", ".schema"];
const SIZE: usize = 1;
const INSTANCE: usize = 2;
const SCHEMA: usize = 4;
const ROLES: [&str; 5] = ["records", "size-file", "instance", "solution", "instance-size"];
const DISCARDS_SHOWN: usize = 10;

pub(crate) struct RecordsFormat;

impl FileFormat for RecordsFormat {
    fn name(&self) -> &'static str {
        <Records>::NAME
    }

    fn description(&self) -> &'static str {
        "One record a line, as --schema describes them"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Records>()
    }

    fn detects(&self, _: &InputFile) -> bool {
        false
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        let mut contents: Vec<_> = files.iter().map(|file| file.content.clone()).collect();
        let schema = contents.pop().unwrap_or_default();
        <Records>::read_with(&contents, schema).map(AnyState::new)
    }

    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        (0..files.len()).filter(|_| is_named).collect()
    }

    fn is_primary(&self) -> bool {
        true
    }

    fn implying_option(&self, settings: &FormatSettings) -> Option<&'static str> {
        let schema = settings.schema.as_ref().map(|_| "--schema");
        schema.or(settings.instance_size.map(|_| "--instance-size"))
    }

    /// Replaces the user's file by the files of the cleaned state and the schema.
    fn gather(&self, files: &mut Vec<InputFile>, from: &mut Gathering) -> Result<(), InputError> {
        let FormatSettings { schema: Some(schema), instance_size: Some(size), .. } = from.settings
        else {
            let cause = "--format records needs --schema FILE and --instance-size N";
            return Err(InputError::Files(cause.into()));
        };
        let [given] = &files[..] else {
            return Err(InputError::Files(format!(
                "line records are one file, not {}",
                files.len()
            )));
        };
        let schema = from.read(schema)?;
        let origin = |file| if file == SCHEMA { &schema } else { given };
        let (state, discards) = <Records>::clean(&given.content, schema.content.clone(), *size)
            .map_err(|error| InputError::malformed(origin(error.file), error))?;
        if !discards.is_empty() {
            from.warn(describe(&given.path, &discards));
        }
        let file = |(file, content)| {
            let mut name = given.name.clone();
            name.as_mut_os_string().push(ENDINGS[file]);
            InputFile { name, content, ..origin(file).clone() }
        };
        *files = state.write().into_iter().chain(state.settings()).enumerate().map(file).collect();
        Ok(())
    }

    fn roles(&self) -> &'static [&'static str] {
        &ROLES
    }

    fn layout(&self, files: &[InputFile]) -> Layout {
        Layout {
            arguments: 1,
            results: SIZE + 1,
            required: files.len(),
            stdin: INSTANCE,
            value_role: ROLES.last().map(|&role| (role, SIZE)),
            has_settings_file: true,
            ..Layout::new(SCHEMA, &ROLES)
        }
    }

    fn absence_hint(&self) -> Option<&'static str> {
        Some(
            "The command got the cleaned input: the valid records, written plainly, the instance \
             first. If the behaviour needs what that leaves out, reduce the file as it is, with \
             --format text in place of --schema and --instance-size.",
        )
    }
}

/// The count for each reason, and its first lines.
fn describe(path: &Path, discards: &[Discard]) -> String {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for discard in discards {
        by_reason.entry(discard.reason).or_default().push(discard);
    }
    let mut text = format!("Discarded {} of {}:", counted(discards.len(), "line"), path.display());
    for (reason, discards) in by_reason {
        let _ = write!(text, "\n  {reason} ({})", discards.len());
        for Discard { line, detail, .. } in discards.iter().take(DISCARDS_SHOWN) {
            let _ = write!(text, "\n    line {line}: {detail}");
        }
        if let [next, .., last] | [next @ last] = discards.get(DISCARDS_SHOWN..).unwrap_or_default()
        {
            let more = discards.len() - DISCARDS_SHOWN;
            let _ = write!(text, "\n    and {more} more in lines {} to {}", next.line, last.line);
        }
    }
    text
}
