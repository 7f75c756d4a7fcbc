//! An output folder of format version 1, as an earlier Panga left it.

use crate::workdir::{Workdir, assert_mentions};

const SETTINGS: &str = include_str!("stored/settings.json");
const JOURNAL: &str = include_str!("stored/journal");

fn stored(settings: &str, journal: &str) -> Workdir {
    Workdir::with(&[
        ("out/in.txt", include_str!("stored/result.txt")),
        ("out/.panga/inputs/in.txt", include_str!("stored/input.txt")),
        ("out/.panga/settings.json", settings),
        ("out/.panga/journal", journal),
    ])
}

#[test]
fn a_folder_of_an_earlier_panga_is_resumed_with_all_its_history() {
    let dir = stored(SETTINGS, JOURNAL);
    assert_mentions(&dir.panga("resume out").unwrap(), &["Panga's version has changed"]);
    assert_eq!(dir.read("out/in.txt"), "3\n");

    let (report, journal) = (dir.report("out"), dir.read("out/.panga/journal"));
    assert!(journal.starts_with(JOURNAL));
    assert_eq!(report["evaluations"], journal.matches("{\"evaluation\"").count());
    assert_eq!(report["present"], journal.matches("{\"commit\"").count());
}

#[test]
fn a_later_format_is_refused_by_its_version() {
    let later = |text: &str| text.replacen('1', "2", 1);
    for dir in [stored(&later(SETTINGS), JOURNAL), stored(SETTINGS, &later(JOURNAL))] {
        assert_mentions(&dir.panga("resume out").unwrap_err(), &["format version 2"]);
    }
}
