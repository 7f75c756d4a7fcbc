//! Turns the command that the user typed into one that works in a fresh folder, where the
//! candidate lies under the inputs' names.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use panga_proto::Step;
use regex::bytes::{Captures, Regex};

const SCRIPT_EXTENSIONS: [&str; 10] =
    ["awk", "bash", "jar", "js", "lua", "pl", "py", "r", "rb", "sh"];
const INSTANCE_SIZE: &str = "{instance-size}";
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];

/// The files of a candidate.
pub trait Files {
    /// What they are called in the fresh folder.
    fn names(&self) -> Vec<PathBuf>;

    /// How many of them, from the first on, `{}` stands for.
    fn arguments(&self) -> usize {
        self.names().len()
    }

    /// The one that holds the instance size, if any does.
    fn size_file(&self) -> Option<usize> {
        None
    }

    /// Whether `path` leads to the user's original of the file at `index`.
    fn is_original(&self, _index: usize, _path: &Path) -> bool {
        false
    }
}

#[derive(Default)]
pub struct CommandLine {
    /// The steps, with every placeholder filled in.
    pub steps: Vec<Step>,
    /// The programs and scripts that the user named by a relative path, made absolute.
    pub found: Vec<PathBuf>,
    /// Arguments that name a file beside the user, which the fresh folder lacks.
    pub left_behind: Vec<PathBuf>,
}

impl CommandLine {
    /// `roles` are the placeholders of the input's files. With `stdin`, no file is appended.
    pub fn resolve(
        typed: &[Step],
        input: &dyn Files,
        roles: &[&str],
        stdin: bool,
    ) -> io::Result<Self> {
        let placeholders = Placeholders::new(input, roles);
        let mut line = Self::default();
        for step in typed {
            let command = line.resolve_one(&step.command, &placeholders, stdin)?;
            line.steps.push(Step { command, behaviour: step.behaviour.clone() });
        }
        Ok(line)
    }

    fn resolve_one(
        &mut self,
        typed: &[OsString],
        placeholders: &Placeholders,
        stdin: bool,
    ) -> io::Result<Vec<OsString>> {
        let mut resolved = Vec::new();
        let mut names_candidate = stdin;
        let mut for_shell = false;
        for (index, word) in typed.iter().enumerate() {
            let path = Path::new(word);
            if let Some(words) = placeholders.fill(word, index == 0, for_shell) {
                resolved.extend(words);
                names_candidate = true;
            } else if path.is_relative() && is_found_here(path, index == 0) {
                let found = std::path::absolute(path)?;
                resolved.push(found.clone().into());
                self.found.push(found);
            } else {
                if index > 0 && path.is_relative() && path.exists() {
                    self.left_behind.push(path.into());
                }
                resolved.push(word.clone());
            }
            for_shell |= is_shell(path);
        }
        if !names_candidate {
            resolved.extend_from_slice(placeholders.arguments());
        }
        if let Some(file) = placeholders.input.size_file() {
            resolved = with_instance_size(resolved, &placeholders.files[file]);
        }
        Ok(resolved)
    }
}

/// All candidates share one command, but each has its own instance size. So a shell reads that
/// from the candidate's `size_file`, and then becomes the command.
fn with_instance_size(words: Vec<OsString>, size_file: &OsStr) -> Vec<OsString> {
    let has_size = |word: &OsString| word.as_bytes().contains_str(INSTANCE_SIZE);
    if !words.iter().any(has_size) {
        return words;
    }
    let mut script = br#"read -r panga_size < "$0" && exec"#.to_vec();
    for (number, word) in (1..).zip(&words) {
        script.push(b' ');
        script.extend(if has_size(word) {
            let parts = word.as_bytes().split_str(INSTANCE_SIZE);
            bstr::join(r#""$panga_size""#, parts.map(|part| shell_words([OsStr::from_bytes(part)])))
        } else {
            // As an argument of its own, a shipped path is still rewritten for a worker.
            format!(r#""${{{number}}}""#).into()
        });
    }
    let shell = ["/bin/sh".into(), "-c".into(), OsString::from_vec(script), size_file.into()];
    shell.into_iter().chain(words).collect()
}

struct Placeholders<'a> {
    input: &'a dyn Files,
    roles: &'a [&'a str],
    /// Each file as an argument.
    files: Vec<OsString>,
    pattern: Regex,
}

impl<'a> Placeholders<'a> {
    fn new(input: &'a dyn Files, roles: &'a [&'a str]) -> Self {
        let files = input.names().into_iter().map(as_argument).collect();
        let pattern = Regex::new(r"\$?\{([a-z-]*)\}").expect("the pattern is valid");
        Self { input, roles, files, pattern }
    }

    /// The files that `{}` stands for.
    fn arguments(&self) -> &[OsString] {
        &self.files[..self.input.arguments()]
    }

    /// What `word` becomes, if it stands for any of the candidate's files.
    fn fill(&self, word: &OsStr, is_program: bool, for_shell: bool) -> Option<Vec<OsString>> {
        if word == "{}" {
            return Some(self.arguments().into());
        }
        let word = word.as_bytes();
        let value = word.find_byte(b'=').filter(|_| word.starts_with(b"-")).map_or(0, |at| at + 1);
        if let Some(file) =
            self.file_named(Path::new(OsStr::from_bytes(&word[value..]))).filter(|_| !is_program)
        {
            return Some(vec![OsString::from_vec([&word[..value], file.as_bytes()].concat())]);
        }
        // Within a shell's script a file name must stay one word, whatever it contains.
        let is_script = for_shell && word.contains(&b' ');
        let mut changed = false;
        let filled = self.pattern.replace_all(word, |found: &Captures| {
            let role = self.roles.iter().position(|role| role.as_bytes() == &found[1]);
            let files = match role {
                _ if found[0].starts_with(b"$") => return found[0].to_vec(),
                Some(role) => &self.files[role..=role],
                None if found[1].is_empty() => self.arguments(),
                None => return found[0].to_vec(),
            };
            changed = true;
            match is_script {
                true => shell_words(files),
                false => files.join(OsStr::new(" ")).into_vec(),
            }
        });
        changed.then(|| vec![OsString::from_vec(filled.into_owned())])
    }

    fn file_named(&self, path: &Path) -> Option<&OsString> {
        let mut names = self.input.names().into_iter().enumerate();
        let found =
            names.find(|(index, name)| name == path || self.input.is_original(*index, path));
        found.map(|(index, _)| &self.files[index])
    }
}

/// A path as a word that no program takes for an option.
pub fn as_argument(path: PathBuf) -> OsString {
    match path.as_os_str().as_bytes() {
        [b'-', ..] => Path::new(".").join(path).into(),
        _ => path.into(),
    }
}

pub fn is_shell(program: &Path) -> bool {
    program.file_name().is_some_and(|name| SHELLS.iter().any(|shell| name == *shell))
}

/// Whether a relative path means something to run that lies where the user is, rather than a
/// program on the `PATH` or a file that the command will write.
pub fn is_found_here(path: &Path, is_program: bool) -> bool {
    let has_folder = path.as_os_str().as_bytes().contains(&b'/');
    if is_program {
        return has_folder || path.is_file() && which::which(path).is_err();
    }
    let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else {
        return false;
    };
    let extension = path.extension().unwrap_or_default();
    let mut start = [0; 2];
    SCRIPT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        || has_folder && metadata.permissions().mode() & 0o111 != 0
        || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == *b"#!"
}

/// The words as a shell would need them typed.
pub fn shell_words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    let quote = |word: &OsStr| {
        shlex::bytes::try_quote(word.as_bytes()).expect("an argument holds no NUL").into_owned()
    };
    bstr::join(" ", words.into_iter().map(|word| quote(word.as_ref())))
}
