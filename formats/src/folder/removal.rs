//! `remove-files` and `remove-folders`.

use std::sync::Arc;

use super::{Folder, Node};
use crate::naming::{listed, named_removal};
use crate::{About, Edits, Generator, Key, Stage, counted};

pub(super) enum Remove {
    Files,
    Folders,
}

impl Generator for Remove {
    type State = Folder;
    /// A position among the original's entries.
    type Edit = usize;

    fn about(&self) -> About {
        match self {
            Self::Files => About::new("remove-files", Stage::Shortcut, "Remove files and links"),
            Self::Folders => About::new(
                "remove-folders",
                Stage::Coarse,
                "Remove subfolders with all that is in them",
            ),
        }
    }

    fn edits(&self, folder: &Arc<Folder>) -> Edits<usize> {
        let files = Vec::from_iter(folder.files());
        let Self::Folders = self else { return files.into() };
        let holds_files = |&id: &usize| {
            let next = files.get(files.partition_point(|&file| file < id));
            next.is_some_and(|file| folder.subtree(id).contains(file))
        };
        let is_folder = |&id: &usize| folder.shape.entries[id].node == Node::Folder;
        // Those without files nearly always go, so they are listed together.
        let (full, empty): (Vec<_>, Vec<_>) =
            folder.present.iter().copied().filter(is_folder).partition(holds_files);
        [empty, full].concat().into()
    }

    fn apply(&self, folder: &Folder, edits: &[usize]) -> Option<Folder> {
        let mut is_gone = vec![false; folder.shape.entries.len()];
        edits.iter().for_each(|&id| is_gone[folder.subtree(id)].fill(true));
        let present = folder.present.iter().copied().filter(|&id| !is_gone[id]).collect();
        let parts = folder.parts.iter().filter(|part| !is_gone[part.id]).cloned().collect();
        Some(Folder { shape: folder.shape.clone(), present, parts })
    }

    fn key(&self, folder: &Folder, &id: &usize) -> Key {
        Key::of(&folder.shape.entries[id].name)
    }

    fn message(&self, _: &[usize], before: &Folder, after: &Folder) -> String {
        let is_meant = |&id: &usize| {
            let is_folder = before.shape.entries[id].node == Node::Folder;
            is_folder == matches!(self, Self::Folders) && after.present.binary_search(&id).is_err()
        };
        let went = Vec::from_iter(before.present.iter().copied().filter(is_meant));
        let names =
            listed(&went, |&id| before.shape.entries[id].name.as_os_str().as_encoded_bytes());
        let files = |folder: &Folder| folder.files().count();
        let folders = |folder: &Folder| folder.present.len() - files(folder);
        let gone = files(before).saturating_sub(files(after));
        match self {
            Self::Files => named_removal("file", &names, files(before), files(after)),
            Self::Folders if gone == 0 => {
                named_removal("subfolder", &names, folders(before), folders(after))
            }
            Self::Folders => {
                let folders = counted(folders(before).saturating_sub(folders(after)), "subfolder");
                format!("Removed {folders} with {}: {names}.", counted(gone, "file"))
            }
        }
    }
}
