//! Checks that no name in a submitted input leads out of the output folder. Generators only take
//! files away, so what holds for the input holds for every state.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use panga_formats::folder::{Node, archive};
use panga_formats::input::{FileKind, Input, WORK_FOLDER};

use super::unusable;
use crate::Error;
use crate::config::RunConfig;
use crate::environment::FAILURE_FOLDERS;

pub fn check(config: &RunConfig, input: &Input) -> Result<(), Error> {
    let (mut names, mut links) = (Vec::new(), Vec::<PathBuf>::new());
    for file in input.files_to_store() {
        if !is_below(&file.name) {
            return Err(refused(&file.name, "lies outside the input"));
        }
        if file.kind == FileKind::Folder {
            for entry in archive::entries(&file.content).map_err(unusable)? {
                let list =
                    if matches!(entry.node, Node::Link(_)) { &mut links } else { &mut names };
                list.push(file.name.join(entry.name));
            }
        }
        names.push(file.name);
    }
    let is_link = HashSet::<_>::from_iter(links.iter().map(PathBuf::as_path));
    let on_the_way =
        names.iter().map(PathBuf::as_path).chain(links.iter().flat_map(|it| it.parent()));
    if let Some(link) = on_the_way.flat_map(Path::ancestors).find(|it| is_link.contains(it)) {
        return Err(refused(link, "is a link, and the way to another file too"));
    }
    match links.iter().find(|link| is_in_own_folder(config, link)) {
        Some(link) => Err(refused(link, "is a link in a folder that Panga writes to. Rename that")),
        None => Ok(()),
    }
}

fn is_below(name: &Path) -> bool {
    name.file_name().is_some()
        && !name.starts_with(WORK_FOLDER)
        && name.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Whether the name lies where a run with these settings keeps files beside its result.
fn is_in_own_folder(config: &RunConfig, name: &Path) -> bool {
    let first = name.iter().next().unwrap_or_default().to_string_lossy();
    let stage = config.sas.sas_stage.as_deref();
    let keeps_failed =
        [config].into_iter().chain(stage).any(|it| it.evaluation.keep_failed.is_some());
    keeps_failed && FAILURE_FOLDERS.iter().any(|(_, folder)| *folder == first)
        || stage.is_some() && (first == "sas" || first.starts_with("sas-"))
}

fn refused(name: &Path, fault: &str) -> Error {
    unusable(format_args!("{} {fault}", name.display()))
}

#[cfg(test)]
mod tests {
    use panga_formats::folder::archive::Entry;
    use panga_formats::input::InputFile;

    use super::*;
    use crate::config::FailureCount;

    fn folder_with_links(name: &str, links: &[&str]) -> InputFile {
        let link = |name: &&str| Entry { name: name.into(), node: Node::Link("/etc".into()) };
        let content = archive::pack(&Vec::from_iter(links.iter().map(link)));
        InputFile { kind: FileKind::Folder, ..InputFile::new(name, content) }
    }

    #[test]
    fn an_input_passes_only_if_all_its_files_lie_within_the_output_folder() {
        let mut config = RunConfig::default();
        config.evaluation.keep_failed = Some(FailureCount(1));
        let passes = |files| check(&config, &Input::plain(files, "/".into())).is_ok();
        let file = |name| InputFile::new(name, "");
        assert!(passes(vec![folder_with_links("work", &["a", "b/c"]), file("work/b/d")]));
        for name in ["../up", "a/../../up", "/absolute", "", ".panga/lock", "./.panga/lock"] {
            assert!(!passes(vec![file(name)]), "{name}");
        }
        assert!(!passes(vec![folder_with_links("work", &["a", "a/b"])]));
        assert!(!passes(vec![folder_with_links("work", &["a"]), file("work/a/b")]));
        assert!(!passes(vec![folder_with_links("work", &["a"]), folder_with_links("work/a", &[])]));
        assert!(!passes(vec![folder_with_links("failed", &["1.txt"])]));
    }
}
