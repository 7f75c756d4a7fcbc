//! Unpacks the tar archives in which shipments and a candidate's folders travel.

use std::io;
use std::path::{Path, PathBuf};

use tar::{Archive, EntryType};

/// Unpacks files, folders and symbolic links, none of them outside `root`, and lists them.
pub fn unpack(archive: impl io::Read, root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut archive, mut unpacked) = (Archive::new(archive), Vec::new());
    for entry in archive.entries()? {
        let mut entry = entry?;
        let name = entry.path()?.into_owned();
        let is_plain = matches!(
            (entry.header().entry_type(), entry.header().mode()?),
            (EntryType::Regular, 0o644 | 0o755)
                | (EntryType::Directory | EntryType::Symlink, 0o755)
        );
        if !(is_plain && name.is_relative() && entry.unpack_in(root)?) {
            return Err(io::Error::other(format!("an archive may not contain {name:?}")));
        }
        unpacked.push(root.join(name));
    }
    Ok(unpacked)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tar::{Builder, Header};

    use super::*;

    /// An archive whose names are written as they are, which `tar` itself would not do.
    fn archive(entries: &[(&str, EntryType, &Path)]) -> Vec<u8> {
        let mut builder = Builder::new(Vec::new());
        for (name, kind, target) in entries {
            let mut header = Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_link_name(target).unwrap();
            header.set_entry_type(*kind);
            header.set_mode(0o755);
            header.set_size(0);
            header.set_cksum();
            builder.append(&header, io::empty()).unwrap();
        }
        builder.into_inner().unwrap()
    }

    #[test]
    fn an_archive_cannot_unpack_outside_its_folder() {
        let outer = tempfile::tempdir().unwrap();
        let (root, outside) = (outer.path().join("root"), outer.path().join("outside"));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&outside).unwrap();
        let (absolute, own) = (outside.join("file"), outer.path().join("own"));
        fs::write(&own, "kept").unwrap();
        let file = |name| (name, EntryType::Regular, outside.as_path());
        for entries in [
            vec![file("../outside/file")],
            vec![file(absolute.to_str().unwrap())],
            vec![("door", EntryType::Symlink, &outside), file("door/file")],
            vec![("door", EntryType::Symlink, &outside), file("door/folder/file")],
            vec![("twin", EntryType::Link, &own)],
            vec![("pipe", EntryType::Fifo, &own)],
        ] {
            assert!(unpack(&archive(&entries)[..], &root).is_err(), "{entries:?}");
        }
        let _ = unpack(&archive(&[("own", EntryType::Symlink, &own), file("own")])[..], &root);
        assert_eq!(fs::read_dir(&outside).unwrap().count(), 0);
        assert_eq!(fs::read(&own).unwrap(), b"kept");
    }
}
