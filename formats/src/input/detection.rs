//! Decides which of the user's files are read together, and in which format.

use super::{FileKind, FormatSettings, Gathering, InputError, InputFile};
use crate::folder::FolderFormat;
use crate::registry::{self, FileFormat};

/// The files of one state, as its format has gathered them.
pub(super) struct Group {
    pub format: &'static dyn FileFormat,
    pub files: Vec<InputFile>,
    /// Where those that the user gave stood among all inputs, in ascending order.
    pub typed: Vec<usize>,
}

/// The format that the user has named, or that an option implies.
pub(super) fn named_format(
    name: Option<&str>,
    settings: &FormatSettings,
) -> Result<Option<&'static dyn FileFormat>, InputError> {
    let mut named = name.map(registry::named).transpose()?;
    for format in registry::all() {
        if let Some(option) = format.implying_option(settings)
            && named.get_or_insert(format).name() != format.name()
        {
            return Err(InputError::ForeignOption { option, format: format.name() });
        }
    }
    Ok(named)
}

/// Lets the `named` format, and then every other, claim files. A primary group comes first.
pub(super) fn groups(
    given: Vec<InputFile>,
    named: Option<&'static dyn FileFormat>,
    generators: &[String],
    from: &mut Gathering,
) -> Result<Vec<Group>, InputError> {
    let (folders, mut left): (Vec<_>, Vec<_>) =
        given.into_iter().enumerate().partition(|(_, file)| file.kind == FileKind::Folder);
    let mut groups: Vec<Group> = Vec::new();
    let formats = named.map(|format| (format, true)).into_iter();
    let detected = registry::all().filter(|&format| !are_only_fallbacks(generators, format));
    for (format, is_named) in formats.chain(detected.map(|format| (format, false))) {
        while !(format.is_primary() && groups.iter().any(|group| group.format.is_primary())) {
            let claimed = claim(format, is_named, &left);
            if claimed.is_empty() {
                break;
            }
            let taken = left.extract_if(.., |(typed, _)| claimed.binary_search(typed).is_ok());
            let (typed, mut files): (Vec<_>, Vec<_>) = taken.unzip();
            check_encoding(format, &files)?;
            format.gather(&mut files, from)?;
            check_encoding(format, &files)?;
            groups.push(Group { format, files, typed });
        }
    }
    if named.is_none() {
        for file in groups.iter().flat_map(|group| &group.files).filter(|file| file.is_utf16()) {
            from.warn(format!(
                "{} is in UTF-16, so it is reduced as plain bytes.",
                file.path.display()
            ));
        }
    }
    let inner_format = named.filter(|format| format.name() != FolderFormat.name());
    groups.extend(folders.into_iter().map(|(typed, folder)| {
        let files = vec![InputFile { inner_format, ..folder }];
        Group { format: &FolderFormat, files, typed: vec![typed] }
    }));
    groups.sort_by_key(|group| (!group.format.is_primary(), group.typed[0]));
    Ok(groups)
}

/// Whether `names` holds some of the text generators that `format` falls back on, and none of its
/// own. The user then wants the file cut as text, and not parsed or measured in another way.
fn are_only_fallbacks(names: &[String], format: &dyn FileFormat) -> bool {
    let mut named = format.generators();
    named.retain(|about| names.iter().any(|name| *name == about.name || name == "default"));
    let of_text = registry::TEXT.generators();
    let is_borrowed = |name: &str| of_text.iter().any(|about| about.name == name);
    !named.is_empty() && named.iter().all(|about| about.is_fallback && is_borrowed(&about.name))
}

/// Where the files that `format` takes stood among all inputs. A primary format sees through UTF-16,
/// so that it can refuse the file by that name. Of the others only text takes such a file.
fn claim(format: &dyn FileFormat, is_named: bool, left: &[(usize, InputFile)]) -> Vec<usize> {
    let view = |(typed, file): &(usize, InputFile)| match file.utf16_start() {
        Some(content) if format.is_primary() => {
            Some((*typed, InputFile { content, ..file.clone() }))
        }
        Some(_) if format.name() != registry::TEXT.name() => None,
        _ => Some((*typed, file.clone())),
    };
    let (typed, files): (Vec<_>, Vec<_>) = left.iter().filter_map(view).unzip();
    if files.is_empty() {
        return Vec::new();
    }
    format.claim(&files, is_named).into_iter().map(|position| typed[position]).collect()
}

/// Other files of a primary format, such as a document's images, may be in any encoding.
fn check_encoding(format: &dyn FileFormat, files: &[InputFile]) -> Result<(), InputError> {
    let is_source = |&(position, file): &(usize, &InputFile)| position == 0 || format.detects(file);
    let mut sources = files.iter().enumerate().filter(is_source).map(|(_, file)| file);
    match sources.find(|file| format.is_primary() && file.is_utf16()) {
        Some(file) => Err(InputError::Utf16(file.path.clone())),
        None => Ok(()),
    }
}
