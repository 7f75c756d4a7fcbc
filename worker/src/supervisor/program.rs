//! Finds the program of a command, and explains why it cannot be run.

use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use panga_proto::Refusal;
use rustix::fs::{Access, access};
use rustix::io::Errno;

use crate::ipc::Setup;
use crate::{os, refusal};

/// As much of a `#!` line as Linux reads.
const FIRST_LINE_BYTES: u64 = 256;

/// A command as `execve` takes it.
pub struct Program {
    pub path: CString,
    pub arguments: Vec<CString>,
    pub environment: Vec<CString>,
    /// Where it starts.
    pub directory: PathBuf,
    /// What its `#!` line names.
    interpreter: Option<PathBuf>,
}

impl Program {
    pub fn find(command: &[OsString], setup: &Setup, folder: &Path) -> Result<Self, Refusal> {
        let search_path = setup.environment.iter().find(|(name, _)| name == "PATH");
        let search_path = search_path.map_or(OsStr::new("/usr/bin:/bin"), |(_, value)| value);
        let name = Path::new(&command[0]);
        let directory = PathBuf::from_iter(folder.iter().chain(&setup.evaluator.directory));
        let path = locate(name, search_path, &directory)?;
        let interpreter = interpreter(&path, search_path, &directory)?;

        let value = |name| if name == "PWD" { directory.as_os_str() } else { folder.as_os_str() };
        let own = setup.folder_variables.iter().map(|name| (name, value(name)));
        let variables = setup.environment.iter().map(|(name, value)| (name, value.as_os_str()));
        let assignments = variables
            .chain(own)
            .map(|(name, value)| [name.as_os_str(), value].join(OsStr::new("=")));
        Ok(Self {
            path: c_string(path.into())?,
            arguments: (command.iter().cloned().map(c_string)).collect::<Result<_, _>>()?,
            environment: assignments.map(c_string).collect::<Result<_, _>>()?,
            directory,
            interpreter,
        })
    }

    /// The cause and the remedy, where starting the program gave `error`.
    pub fn explain(&self, error: &io::Error, reads_are_confined: bool) -> Refusal {
        let path = self.path.to_string_lossy();
        let advice = match (Errno::from_io_error(error), &self.interpreter) {
            (Some(Errno::NOEXEC), None) => {
                "it has no #! line and is no program for this machine: \
                 start a script with a line such as #!/bin/sh"
            }
            (Some(Errno::NOENT), _) => {
                "the loader or interpreter that it names is missing: build it for this machine"
            }
            (Some(Errno::ACCESS), interpreter) if reads_are_confined => {
                let or = interpreter.iter().map(|path| format!(" or {}", path.display()));
                return refusal!(
                    "the sandbox does not let jobs read {path}{}: \
                     send it with --ship, or start the worker with --readable for its folder",
                    or.collect::<String>()
                );
            }
            (Some(Errno::AGAIN | Errno::NOMEM), _) => "try fewer jobs at once",
            _ => return refusal!("cannot run {path}: {error}"),
        };
        refusal!("cannot run {path}: {error}; {advice}")
    }
}

fn c_string(text: OsString) -> Result<CString, Refusal> {
    CString::new(text.into_vec())
        .map_err(|_| refusal!("the command or its environment holds a NUL byte: remove it"))
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

fn locate(name: &Path, search_path: &OsStr, folder: &Path) -> Result<PathBuf, Refusal> {
    let is_bare = !name.as_os_str().as_bytes().contains(&b'/');
    let places: Vec<PathBuf> = match is_bare {
        true => std::env::split_paths(search_path).map(|on| folder.join(on).join(name)).collect(),
        false => vec![folder.join(name)],
    };
    if let Some(path) = places.iter().find(|path| is_executable(path)) {
        return Ok(path.clone());
    }
    let name = name.display();
    Err(match places.iter().find(|path| path.exists()) {
        Some(path) if path.is_dir() => refusal!("{name} is a folder: name a program to run"),
        Some(path) if os::forbids_execution(path) => refusal!(
            "{} lies on a file system that is mounted noexec: move it, or set TMPDIR elsewhere",
            path.display()
        ),
        Some(path) => refusal!("{name} is not executable: run chmod +x {}", path.display()),
        None if is_bare => refusal!(
            "{name} was not found on the job's PATH ({}): install it, or give its path",
            search_path.display()
        ),
        None => refusal!("{name} was not found: check the path; on a pool, send it with --ship"),
    })
}

/// The interpreter of a script. This is checked before the run, because `env` would turn a fault
/// in the `#!` line into an exit code, and so into a verdict.
fn interpreter(
    script: &Path,
    search_path: &OsStr,
    folder: &Path,
) -> Result<Option<PathBuf>, Refusal> {
    let mut start = Vec::with_capacity(FIRST_LINE_BYTES as usize);
    // A program may be executable without being readable.
    let _ = File::open(script).and_then(|file| file.take(FIRST_LINE_BYTES).read_to_end(&mut start));
    let script = script.display();
    if start.starts_with(b"\xEF\xBB\xBF#!") {
        return Err(refusal!("{script} has a byte-order mark before its #! line: save it without"));
    }
    let line = start.split(|&byte| byte == b'\n').next().and_then(|line| line.strip_prefix(b"#!"));
    let Some(line) = line else { return Ok(None) };
    if line.ends_with(b"\r") {
        return Err(refusal!(
            "{script} has CRLF line ends, which break its #! line: convert it with dos2unix"
        ));
    }
    let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let words: Vec<&Path> = words.map(|word| Path::new(OsStr::from_bytes(word))).collect();
    let is_name = |word: &Path| {
        let word = word.as_os_str().as_bytes();
        !word.starts_with(b"-") && !word.contains(&b'=')
    };
    let name = match words[..] {
        [] => return Ok(None),
        [env, name] if env.ends_with("env") && is_name(name) => name,
        [name, ..] => name,
    };
    locate(name, search_path, folder).map(Some).map_err(|_| {
        refusal!(
            "the interpreter {} of {script} was not found: install it, or change the #! line",
            name.display()
        )
    })
}
