//! From the paths that the user gave to an [`Input`].

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::detection::{self, Group};
use super::{FileKind, Gathering, Input, InputError, InputFile, naming};
use crate::pddl;

/// The settings that only some formats have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct FormatSettings {
    /// For line records, the TOML file that describes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<PathBuf>,
    /// For line records, how many nodes or other entities the instance may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance_size: Option<u64>,
}

/// What to read, and how.
#[derive(Clone, Debug, Default)]
pub struct InputRequest {
    /// The absolute path of the folder that relative paths start from.
    pub base: PathBuf,
    /// The files and folders to reduce.
    pub inputs: Vec<PathBuf>,
    /// The files and folders that the command gets unchanged.
    pub keep: Vec<PathBuf>,
    /// The name of the format. Without one it is detected.
    pub format: Option<String>,
    /// The generators that the user has named. They can decide that a file is plain text.
    pub generators: Vec<String>,
    /// The formats' own settings.
    pub settings: FormatSettings,
    /// The programs that judge a candidate. One that lies in an input folder is kept, unless it is
    /// an input itself, since reducing it would change the question.
    pub judges: Vec<PathBuf>,
    /// Files that no folder passes on, such as those that hold a password.
    pub excluded: Vec<PathBuf>,
}

impl Input {
    /// Reads the user's files, and returns them with the warnings for the user.
    pub fn read(request: &InputRequest) -> Result<(Self, Vec<String>), InputError> {
        if request.inputs.is_empty() {
            return Err(InputError::Files("no input is given".into()));
        }
        let named = detection::named_format(request.format.as_deref(), &request.settings)?;
        let mut from = Gathering::new(&request.base, &request.settings);
        let mut given: Vec<_> =
            request.inputs.iter().map(|path| from.read(path)).collect::<Result<_, _>>()?;
        let judges = judges_in_folders(request, &given, &from);
        for path in request.keep.iter().chain(judges) {
            let real = from.real(path);
            let is_same = |file: &InputFile| from.real(&file.path) == real;
            if let Some(own) = given.iter_mut().find(|file| is_same(file)) {
                own.is_kept = true;
            } else if !from.kept.iter().any(is_same) {
                let file = InputFile { is_kept: true, ..from.read(path)? };
                from.kept.push(file);
            }
        }
        if named.is_none_or(|format| format.is_primary()) {
            pddl::add_kept_task(&mut given, &mut from.kept);
        }
        let typed: HashSet<_> = given.iter().map(|file| from.real(&file.path)).collect();
        let mut groups = detection::groups(given, named, &request.generators, &mut from)?;

        // A file that a format has found is kept if it is, or lies in, something that is kept.
        let mut kept = std::mem::take(&mut from.kept);
        let real_kept: HashSet<_> = kept.iter().map(|file| from.real(&file.path)).collect();
        for file in groups.iter_mut().flat_map(|group| &mut group.files) {
            let real = from.real(&file.path);
            if !typed.contains(&real) && real.ancestors().any(|outer| real_kept.contains(outer)) {
                file.is_kept = true;
            }
        }
        let (files, members) = in_typed_order(groups);
        let mut input = Self::assemble(request.base.clone(), files, members);
        let own: HashSet<_> = input.files.iter().map(|file| from.real(&file.path)).collect();
        kept.retain(|file| !own.contains(&from.real(&file.path)));
        input.files.extend(kept);
        if input.files.iter().all(|file| file.is_kept) {
            return Err(InputError::AllKept);
        }
        naming::name_files(&mut input, &from)?;
        from.fill_folders(&mut input.files, &request.excluded)?;
        input.request = Some(request.clone());
        Ok((input, from.warnings))
    }
}

fn judges_in_folders<'a>(
    request: &'a InputRequest,
    given: &[InputFile],
    from: &Gathering,
) -> Vec<&'a PathBuf> {
    let is_in_folder = |judge: &Path| {
        let mut folders = given.iter().filter(|file| file.kind == FileKind::Folder);
        folders.any(|folder| from.real(judge).starts_with(from.real(&folder.path)))
    };
    let is_given = |judge: &Path| given.iter().any(|file| from.same_file(&file.path, judge));
    request
        .judges
        .iter()
        .filter(|judge| from.is_file(judge) && is_in_folder(judge) && !is_given(judge))
        .collect()
}

/// All files, so that each group's take the places where the user gave them, and the positions of
/// each group's. Files that a format has added come with its first.
fn in_typed_order(groups: Vec<Group>) -> (Vec<InputFile>, Vec<super::Members>) {
    let (mut placed, mut members) = (Vec::new(), Vec::new());
    for (index, Group { format, files, typed }) in groups.into_iter().enumerate() {
        let added = files.len().saturating_sub(typed.len());
        let place = |position: usize| typed[position.saturating_sub(added)];
        placed.extend(files.into_iter().enumerate().map(|(at, file)| (place(at), index, file)));
        members.push((format, Vec::new()));
    }
    placed.sort_by_key(|(place, ..)| *place);
    for (position, (_, group, _)) in placed.iter().enumerate() {
        members[*group].1.push(position);
    }
    (placed.into_iter().map(|(.., file)| file).collect(), members)
}
