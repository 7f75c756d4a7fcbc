//! The words of a command that stand for the candidate's files: placeholders, and the inputs' own paths.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use panga_formats::input::{FileKind, Input};
use panga_formats::registry;
use regex::bytes::{Captures, Regex};

use super::{UnknownPlaceholder, as_argument, is_found_in, shell_words};

/// Holds the place of a file's first line until [`Placeholders::fill_value`]. No word has a NUL.
const VALUE: &[u8] = b"\0";

pub(super) struct Placeholders<'a> {
    input: &'a Input,
    /// The positions of the files that `{}` stands for.
    arguments: &'a [usize],
    pattern: Regex,
}

/// What a word has become.
pub(super) struct Filled {
    pub words: Vec<OsString>,
    /// Whether it tells the command where the candidate is.
    pub names_candidate: bool,
}

impl<'a> Placeholders<'a> {
    pub fn new(input: &'a Input, arguments: &'a [usize]) -> Self {
        let pattern = r"\{\{(?<escaped>[a-z-]*)\}\}|\$?\{(?<role>[a-z-]*)\}";
        Self { input, arguments, pattern: Regex::new(pattern).expect("the pattern is valid") }
    }

    /// The files that `{}` stands for.
    pub fn arguments(&self) -> Vec<OsString> {
        self.arguments.iter().map(|&file| self.file(file)).collect()
    }

    fn file(&self, position: usize) -> OsString {
        self.word_for(&self.input.files[position].name)
    }

    /// A name in the job's folder, as a path from where the command runs.
    fn word_for(&self, name: &Path) -> OsString {
        as_argument(
            pathdiff::diff_paths(name, &self.input.directory).unwrap_or_else(|| name.into()),
        )
    }

    /// Whether `path` leads to something here, and to nothing in the job's folder.
    pub fn is_left_behind(&self, path: &Path) -> bool {
        let in_job = self.input.directory.join(path);
        let holds_input = self.input.files.iter().any(|file| file.name.starts_with(&in_job));
        !holds_input && self.input.base.join(path).exists()
    }

    /// What `word` becomes, if it is the path of one of the files or has a placeholder.
    pub fn fill(
        &self,
        word: &OsStr,
        is_program: bool,
        for_shell: bool,
    ) -> Result<Option<Filled>, UnknownPlaceholder> {
        if word == "{}" {
            let as_program = |word| if is_program { runnable(word) } else { word };
            let words = self.arguments().into_iter().map(as_program).collect();
            return Ok(Some(Filled { words, names_candidate: true }));
        }
        if let Some(filled) = self.fill_path(word.as_bytes(), is_program) {
            return Ok(Some(filled));
        }
        // Within a shell's script a file name must stay one word, whatever it contains.
        let is_script = for_shell && word.as_bytes().contains(&b' ');
        let (mut names_candidate, mut lacking) = (false, None);
        let filled = self.pattern.replace_all(word.as_bytes(), |found: &Captures| {
            let (whole, escaped) = (&found[0], found.name("escaped"));
            let role = escaped
                .or(found.name("role"))
                .map_or("".into(), |role| role.as_bytes().to_str_lossy());
            let is_known =
                role.is_empty() || registry::all().any(|format| format.roles().contains(&&*role));
            let own = self.input.roles().into_iter().find(|(own, _)| *own == role);
            let files = match own {
                _ if !is_known || whole.starts_with(b"$") => return whole.to_vec(),
                _ if escaped.is_some() => return whole[1..whole.len() - 1].to_vec(),
                _ if self.input.value_role().is_some_and(|(own, _)| own == role) => {
                    return VALUE.to_vec();
                }
                Some((_, file)) => vec![self.file(file)],
                None if role.is_empty() => self.arguments(),
                None => {
                    lacking = Some(role.into_owned());
                    return Vec::new();
                }
            };
            names_candidate = true;
            if is_script { shell_words(files) } else { files.join(OsStr::new(" ")).into_vec() }
        });
        if let Some(role) = lacking {
            let roles = self.input.roles().into_iter().chain(self.input.value_role());
            let known = String::from_iter(roles.map(|(role, _)| format!(", {{{role}}}")));
            let (format, known) = (self.input.format_name(), format!("{{}}{known}"));
            return Err(UnknownPlaceholder { role, format, known });
        }
        let filled = OsString::from_vec(filled.into_owned());
        Ok((filled != word).then(|| Filled { words: vec![filled], names_candidate }))
    }

    /// A path, or an option with `=` and a path, that leads to the user's original of a file.
    fn fill_path(&self, word: &[u8], is_program: bool) -> Option<Filled> {
        let value = word.find_byte(b'=').filter(|_| word.starts_with(b"-")).map_or(0, |at| at + 1);
        let path = Path::new(OsStr::from_bytes(&word[value..]));
        if word.len() == value || is_program && !is_found_in(&self.input.base, path, true) {
            return None;
        }
        let Input { files, directory, .. } = self.input;
        let in_job = PathBuf::from_iter(
            directory.join(path).components().filter(|part| part.as_os_str() != "."),
        );
        let name = match files.iter().any(|file| file.name == in_job) {
            true => in_job,
            false => self.input.name_of(path)?,
        };
        let holders = files.iter().enumerate().filter(|(_, file)| name.starts_with(&file.name));
        let (position, file) = holders.max_by_key(|(_, file)| file.name.iter().count())?;
        let names_candidate = !file.is_kept || self.arguments.contains(&position);

        let own = self.word_for(&name);
        // It may be the program of another, as in `timeout 5 ./test`.
        let may_run = is_program
            || file.kind != FileKind::Plain
                && word[value..].contains(&b'/')
                && self.input.base.join(path).is_file();
        let own = if may_run { runnable(own) } else { own };
        let slash: &[u8] = if word.ends_with(b"/") { b"/" } else { b"" };
        let word = OsString::from_vec([&word[..value], own.as_bytes(), slash].concat());
        Some(Filled { words: vec![word], names_candidate })
    }

    /// All candidates share one command, but each has its own value for a placeholder such as
    /// `{instance-size}`. So a shell reads that from the candidate's file, and then becomes the command.
    pub fn fill_value(&self, words: Vec<OsString>) -> Vec<OsString> {
        let has_value = |word: &OsString| word.as_bytes().contains_str(VALUE);
        let Some((role, file)) = self.input.value_role().filter(|_| words.iter().any(has_value))
        else {
            return words;
        };
        let mut script = br#"read -r panga_size < "$0" && exec"#.to_vec();
        for (number, word) in (1..).zip(&words) {
            script.push(b' ');
            script.extend(if has_value(word) {
                let parts = word.as_bytes().split_str(VALUE);
                bstr::join(
                    r#""$panga_size""#,
                    parts.map(|part| shell_words([OsStr::from_bytes(part)])),
                )
            } else {
                // As an argument of its own, a shipped path is still rewritten for a worker.
                format!(r#""${{{number}}}""#).into()
            });
        }
        let shell = ["/bin/sh".into(), "-c".into(), OsString::from_vec(script), self.file(file)];
        let as_typed = |word: OsString| {
            OsString::from_vec(word.as_bytes().replace(VALUE, format!("{{{role}}}")))
        };
        shell.into_iter().chain(words.into_iter().map(as_typed)).collect()
    }
}

/// A path that is not looked for on the `PATH`.
fn runnable(path: OsString) -> OsString {
    if path.as_bytes().contains(&b'/') { path } else { Path::new(".").join(path).into() }
}
