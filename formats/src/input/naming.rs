//! Gives each file its path in a job's folder: the one below the folder that holds them all.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{FileKind, Gathering, Input, InputError, InputFile};

/// Names the files of `input`, whose names are still bare, and sets the command's folder.
pub(super) fn name_files(input: &mut Input, from: &Gathering) -> Result<(), InputError> {
    let folder_of =
        |file: &InputFile| from.place(&file.path).parent().map(Path::to_owned).unwrap_or_default();
    let mut is_bare = vec![false; input.files.len()];
    let mut is_input = is_bare.clone();
    for part in &input.parts {
        for &file in &part.files {
            // The path of a pipe, as a shell gives for `<(command)`, says nothing.
            let is_stream = input.files[file].kind != FileKind::Folder
                && !from.is_file(&input.files[file].path);
            (is_input[file], is_bare[file]) = (!is_stream, part.layout.has_bare_names || is_stream);
        }
    }
    let inputs = input.files.iter().zip(&is_input).filter(|(_, is_input)| **is_input);
    let of_inputs =
        common(inputs.map(|(file, _)| folder_of(file))).unwrap_or_else(|| from.base.into());

    // What is kept by a relative path stays where that path leads.
    for (position, file) in
        input.files.iter().enumerate().filter(|&(position, _)| !is_input[position])
    {
        is_bare[position] |= file.path.is_absolute() && !folder_of(file).starts_with(&of_inputs);
    }
    let placed = input.files.iter().zip(&is_bare).filter(|(_, is_bare)| !**is_bare);
    let root = common(placed.map(|(file, _)| folder_of(file)).chain([of_inputs.clone()]))
        .unwrap_or_default();

    let base = from.place(Path::new(""));
    let holds_base = |file: &InputFile| {
        file.kind == FileKind::Folder && base.starts_with(from.place(&file.path))
    };
    let directory = match input.primary() {
        Some(part) if part.layout.runs_beside_first => folder_of(&input.files[part.files[0]]),
        _ if root != of_inputs || input.files.iter().any(holds_base) => base,
        _ => root.clone(),
    };
    let below_root =
        |folder: &Path| folder.strip_prefix(&root).map(Path::to_owned).unwrap_or_default();
    input.directory = below_root(&directory);
    for (file, is_bare) in input.files.iter_mut().zip(is_bare) {
        let folder = if is_bare { input.directory.clone() } else { below_root(&folder_of(file)) };
        file.name = folder.join(&file.name);
    }
    if let Some((first, settings)) = input.files.first().zip(input.settings_file.as_mut()) {
        settings.name = first.name.with_file_name(&settings.name);
    }
    check_distinct(&input.files)
}

/// The innermost folder that holds all `folders`.
fn common(folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    folders.reduce(|one, other| {
        one.iter().zip(&other).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
    })
}

/// No two files have one name, and no file has the name of another's folder.
fn check_distinct(files: &[InputFile]) -> Result<(), InputError> {
    let clash = |one: &InputFile, other: &InputFile| {
        InputError::SameName(one.path.clone(), other.path.clone())
    };
    let mut by_name = HashMap::new();
    for file in files {
        if let Some(twin) = by_name.insert(&*file.name, file) {
            return Err(clash(twin, file));
        }
    }
    for file in files {
        let mut outer = file.name.ancestors().skip(1).filter_map(|folder| by_name.get(folder));
        if let Some(outer) = outer.find(|outer| outer.kind != FileKind::Folder) {
            return Err(clash(outer, file));
        }
    }
    Ok(())
}
