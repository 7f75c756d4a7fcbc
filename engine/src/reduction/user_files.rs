//! What a stage needs to know of the user's files, apart from its input. It is found once, where
//! those files are, so that the stage itself can run on another machine.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use panga_coordinator::ContentId;
use panga_proto::Evaluator;
use panga_proto::blob::Blob;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::command::is_found_in;
use crate::config::RunConfig;
use crate::evaluator::PreparedEvaluator;

#[derive(Clone, Serialize, Deserialize)]
pub struct UserFiles {
    /// The hash of each program and script that the commands run, if it can be read.
    pub programs: Vec<Option<Blob>>,
    /// The hash of what `--ship` names.
    pub shipped: Option<ContentId>,
    /// An input that goes to the workers of a pool within a shipment too.
    pub shipped_input: Option<String>,
}

impl UserFiles {
    /// The run changes its `output` folder, which therefore does not count within a shipment.
    pub fn find(
        config: &RunConfig,
        prepared: &PreparedEvaluator,
        output: Option<&Path>,
    ) -> Result<Self, Error> {
        let PreparedEvaluator { input, evaluator, .. } = prepared;
        let programs = evaluator.commands().flat_map(|command| programs(evaluator, command));
        let mut changing = evaluator.writable.clone();
        changing.extend(output.map(Into::into));
        let shipments = config.environment.shipments(&input.base, &[])?;
        let mut paths = input.files.iter().map(|file| &file.path);
        let shipped_input =
            config.environment.broker.is_set().then(|| paths.find(|path| shipments.cover(path)));
        Ok(Self {
            programs: programs.map(|it| File::open(it).and_then(Blob::of_stream).ok()).collect(),
            shipped: shipments.digest(&changing)?,
            shipped_input: shipped_input.flatten().map(|path| path.display().to_string()),
        })
    }
}

/// The program, and the scripts and programs among its arguments or within a shell's script. Other
/// files do not count, since the command may well write to them.
fn programs(evaluator: &Evaluator, command: &[OsString]) -> Vec<PathBuf> {
    let own_path = evaluator.env.iter().rfind(|(name, _)| name == "PATH");
    let path = own_path.map(|(_, value)| value.clone()).or(std::env::var_os("PATH"));
    let program = command.first().and_then(|program| which::which_in(program, path, "/").ok());
    let within = command.iter().flat_map(|word| shlex::bytes::split(word.as_bytes())).flatten();
    let words = command.iter().cloned().chain(within.map(OsString::from_vec)).map(PathBuf::from);
    let is_script = |path: &Path| path.is_absolute() && is_found_in("/".as_ref(), path, false);
    let mut programs: Vec<_> =
        program.into_iter().chain(words.filter(|path| is_script(path))).collect();
    programs.sort();
    programs.dedup();
    programs
}
