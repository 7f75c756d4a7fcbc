//! The formats that Panga reads. Each is one value that knows how to recognise its files, find
//! the others that belong to them, and parse them.

use crate::input::{FormatSettings, Gathering, InputError, InputFile};
use crate::source::Language;
use crate::{
    About, AnyState, Format, ReadError, cnf, folder, latex, pddl, records, sas, sexp, smt, text,
};

/// Every format, in the order in which they may claim a file. Text takes whatever is left.
pub fn all() -> impl Iterator<Item = &'static dyn FileFormat> {
    let formats: [&'static dyn FileFormat; _] = [
        &latex::LatexFormat,
        &sas::SasFormat,
        &pddl::PddlFormat,
        &records::RecordsFormat,
        &smt::SmtFormat,
        &cnf::CnfFormat,
        &sexp::SexpFormat,
        &folder::FolderFormat,
        &crate::opaque::OpaqueFormat,
    ];
    let languages = Language::all().iter().map(|language| language as &dyn FileFormat);
    formats.into_iter().chain(languages).chain([TEXT])
}

/// The format that reads any file.
pub const TEXT: &dyn FileFormat = &text::TextFormat;

/// The format of this name.
pub fn named(name: &str) -> Result<&'static dyn FileFormat, InputError> {
    all().find(|format| format.name() == name).ok_or_else(|| InputError::UnknownFormat(name.into()))
}

/// One way to read a user's files.
pub trait FileFormat: Sync {
    /// What `--format` calls it.
    fn name(&self) -> &'static str;

    /// One line for `--help`.
    fn description(&self) -> &'static str;

    /// All generators that its states may have. See [`abouts`].
    fn generators(&self) -> Vec<About>;

    /// Whether a file looks like one of this format, by its name or the start of its content.
    fn detects(&self, file: &InputFile) -> bool;

    /// Parses the files that [`FileFormat::gather`] has left. See [`read`].
    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError>;

    /// The positions of those `files` that make one state of this format, in ascending order.
    /// `is_named` says that the user asked for the format. The default takes one file at a time.
    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        files.iter().position(|file| is_named || self.detects(file)).into_iter().collect()
    }

    /// Whether a state of this format is the centre of its input, as a planning task is. An input
    /// has at most one. It gives the input its format, its placeholders and its size, and other
    /// files are read in their own formats beside it.
    fn is_primary(&self) -> bool {
        false
    }

    /// The option that has set one of this format's own settings, if any. It implies the format.
    fn implying_option(&self, _settings: &FormatSettings) -> Option<&'static str> {
        None
    }

    /// Completes the files that it has claimed, and puts them in the order that it reads them in.
    fn gather(&self, _files: &mut Vec<InputFile>, _from: &mut Gathering) -> Result<(), InputError> {
        Ok(())
    }

    /// Every placeholder that an input of this format may have, such as `domain` for `{domain}`.
    fn roles(&self) -> &'static [&'static str] {
        &[]
    }

    /// What each of the gathered files is to the command.
    fn layout(&self, files: &[InputFile]) -> Layout {
        Layout::new(files.len(), self.roles())
    }

    /// What to tell a user who is about to type a command for such an input.
    fn command_hint(&self) -> Option<&'static str> {
        None
    }

    /// What to tell a user whose original does not show the behaviour.
    fn absence_hint(&self) -> Option<&'static str> {
        None
    }
}

/// What the gathered files of one state are to the command. Numbers are positions among them.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Each placeholder with its file.
    pub roles: Vec<(&'static str, usize)>,
    /// How many files, from the first on, `{}` stands for.
    pub arguments: usize,
    /// How many files, from the first on, make up the result. The others follow from them.
    pub results: usize,
    /// How many files, from the first on, the state cannot be read without. A later one that the
    /// user keeps is left out of the state.
    pub required: usize,
    /// The file that `--stdin` means.
    pub stdin: usize,
    /// A placeholder that stands for the first line of a file, and not for its name.
    pub value_role: Option<(&'static str, usize)>,
    /// Whether the last file only says how to read the others. The command does not get it.
    pub has_settings_file: bool,
    /// Whether the files lie directly in the command's folder, wherever they came from.
    pub has_bare_names: bool,
    /// Whether the command runs in the folder of the first file.
    pub runs_beside_first: bool,
}

impl Layout {
    /// So many files, all of them arguments and results. The first ones have these `roles`.
    pub fn new(files: usize, roles: &[&'static str]) -> Self {
        let roles: Vec<_> = roles.iter().copied().zip(0..files).collect();
        Self { required: roles.len(), roles, arguments: files, results: files, ..Self::default() }
    }
}

/// [`FileFormat::generators`] for a state type.
pub fn abouts<S: Format>() -> Vec<About> {
    S::generators().iter().map(|generator| generator.about().clone()).collect()
}

/// [`FileFormat::read`] for a state type that needs only the files' contents.
pub fn read<S: Format>(files: &[InputFile]) -> Result<AnyState, ReadError> {
    S::read(files.iter().map(|file| file.content.clone()).collect()).map(AnyState::new)
}
