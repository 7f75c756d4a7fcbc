//! Recognises the programs and scripts among a command's words.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use panga_proto::{Condition, Step};

use super::{as_argument, shell_words};

const SCRIPT_EXTENSIONS: [&str; 10] =
    ["awk", "bash", "jar", "js", "lua", "pl", "py", "r", "rb", "sh"];
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
/// Without a version number.
const INTERPRETERS: [&str; 6] = ["Rscript", "lua", "node", "perl", "python", "ruby"];
/// Words after which a program follows, perhaps behind options, numbers and assignments.
const BEFORE_PROGRAM: [&str; 12] =
    ["!", "&&", ";", "|", "||", "env", "exec", "if", "nice", "then", "time", "timeout"];

/// Whether `program` is a shell of the Bourne family.
pub fn is_shell(program: &Path) -> bool {
    program.file_name().is_some_and(|name| SHELLS.iter().any(|shell| name == *shell))
}

fn is_interpreter(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    INTERPRETERS.contains(&name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()))
}

/// Whether `path` means something to run that lies in the user's folder `base`, rather than a
/// program on the `PATH` or a file that the command will write.
pub fn is_found_in(base: &Path, path: &Path, is_program: bool) -> bool {
    let (has_folder, full) = (path.as_os_str().as_bytes().contains(&b'/'), base.join(path));
    if is_program {
        return has_folder || full.is_file() && which::which(path).is_err();
    }
    let Some(metadata) = full.metadata().ok().filter(|metadata| metadata.is_file()) else {
        return false;
    };
    let extension = path.extension().unwrap_or_default();
    let mut start = [0; 2];
    SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || has_folder && metadata.permissions().mode() & 0o111 != 0
        || File::open(full).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"#!"
}

/// The paths of what the typed `steps` run in order to judge a candidate: their programs and shell
/// scripts. An interpreter's script counts too where its success is the whole behaviour. With
/// other conditions, that script is more likely the test case.
pub fn judges(base: &Path, steps: &[Step]) -> Vec<PathBuf> {
    let mut judges = Vec::new();
    for Step { command, behaviour } in steps {
        let script_judges = matches!(behaviour.conditions(), [] | [Condition::ExitCode(0)]);
        let for_shell = command.iter().any(|word| is_shell(word.as_ref()));
        let split = |word: &OsString| {
            let parts = shlex::bytes::split(word.as_bytes())
                .filter(|_| for_shell && !base.join(word).is_file());
            parts.unwrap_or_else(|| vec![word.as_bytes().into()])
        };
        let mut is_program = true;
        for word in command.iter().flat_map(split) {
            let ends_command = word.ends_with(b";");
            let text = String::from_utf8_lossy(&word).into_owned();
            let path =
                PathBuf::from(OsString::from_vec(word.strip_suffix(b";").unwrap_or(&word).into()));
            let is_passed_over =
                text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || text.contains('=');
            if BEFORE_PROGRAM.contains(&&*text)
                || is_shell(&path)
                || script_judges && is_interpreter(&path)
            {
                is_program = true;
            } else if is_program && !is_passed_over {
                judges.push(path);
                is_program = false;
            }
            is_program |= ends_command;
        }
    }
    judges
}

/// The command that a user means who has typed `panga SUBCOMMAND test.sh file.c`, as C-Reduce takes
/// it: a script among the `inputs`, and no command.
pub fn missing_command_hint(base: &Path, subcommand: &str, inputs: &[PathBuf]) -> Option<String> {
    let is_executable = |path: &PathBuf| {
        base.join(path)
            .metadata()
            .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let is_shell_script =
        |path: &PathBuf| path.extension().is_some_and(|own| is_shell(own.as_ref()));
    let position = (inputs.iter().position(is_shell_script))
        .or(inputs.iter().position(is_executable))
        .or(inputs.iter().position(|path| is_found_in(base, path, false)))
        .filter(|_| inputs.len() > 1)?;
    let mut files = inputs.to_vec();
    let script = files.remove(position);
    let runner = match script.extension().and_then(|extension| extension.to_str()) {
        _ if is_executable(&script) => None,
        Some("py") => Some("python3"),
        _ => Some("bash"),
    };
    let script = if script.iter().count() == 1 { Path::new(".").join(script) } else { script };
    let words = (["panga", subcommand].map(OsString::from).into_iter())
        .chain(files.into_iter().map(as_argument))
        .chain(["--"].into_iter().chain(runner).map(OsString::from))
        .chain([script.into()]);
    let command = String::from_utf8_lossy(&shell_words(words)).into_owned();
    Some(format!(
        "the command is missing. The files come first, and the test after `--`:\n  {command}"
    ))
}
