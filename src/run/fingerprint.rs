//! One hash of all that decides a search's verdicts and its path, to tell whether those of an
//! earlier process still hold.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_proto::Evaluator;
use panga_proto::blob::Blob;

use crate::commands::Reduce;
use crate::evaluator_command::is_found_in;

/// So little of a variable's hash enters that a guess at a secret cannot be checked against it.
const VALUE_HASH_BYTES: usize = 2;

/// `evaluator` is as the user gave it, before any run has settled its behaviour.
pub fn fingerprint(evaluator: &Evaluator, options: &Reduce) -> Result<ContentId> {
    let mut public = evaluator.clone();
    public.keep_failed = false;
    public.env.sort();
    for (_, value) in &mut public.env {
        let hash = blake3::hash(value.as_bytes());
        *value = OsString::from_vec(hash.as_bytes()[..VALUE_HASH_BYTES].into());
    }
    let Reduce { generators, repeat, protect, .. } = options;
    let search =
        (options.evaluator.limits(), options.search_options(), generators, repeat, protect);
    let mut parts: Vec<Bytes> = vec![format!("{public:?} {search:?}").into()];
    for program in evaluator.commands().flat_map(|command| programs(evaluator, command)) {
        let content = File::open(program).and_then(Blob::of_stream).ok();
        parts.push(serde_json::to_vec(&content)?.into());
    }
    Ok(ContentId::of(&parts))
}

/// The program, and the scripts and programs among its arguments or within a shell's script. Other
/// files do not count, since the command may well write to them.
fn programs(evaluator: &Evaluator, command: &[OsString]) -> Vec<PathBuf> {
    let own_path = evaluator.env.iter().rfind(|(name, _)| name == "PATH");
    let path = own_path.map(|(_, value)| value.clone()).or(std::env::var_os("PATH"));
    let program = command.first().and_then(|program| which::which_in(program, path, "/").ok());
    let within = command.iter().flat_map(|word| shlex::bytes::split(word.as_bytes())).flatten();
    let words = command.iter().cloned().chain(within.map(OsString::from_vec)).map(PathBuf::from);
    let is_script = |path: &Path| path.is_absolute() && is_found_in(Path::new("/"), path, false);
    let mut programs: Vec<_> =
        program.into_iter().chain(words.filter(|path| is_script(path))).collect();
    programs.sort();
    programs.dedup();
    programs
}
