//! The lists of runs and workers in a terminal.

use console::{Alignment, measure_text_width, pad_str};
use panga_engine::describe::printable;
use panga_formats::counted;

/// The cells come from the network, so each is kept to one line of plain text.
pub fn print<const COLUMNS: usize>(heading: [&str; COLUMNS], rows: Vec<[String; COLUMNS]>) {
    let plain = |cell: String| printable(&cell).replace(['\n', '\t'], " ");
    let rows = rows.into_iter().map(|row| row.map(plain));
    let rows = Vec::from_iter([heading.map(String::from)].into_iter().chain(rows));
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max();
    let widths = Vec::from_iter((0..COLUMNS).filter_map(width));
    for row in &rows {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| pad_str(cell, *width, Alignment::Left, None));
        say!("{}", Vec::from_iter(cells).join("  ").trim_end());
    }
}

/// Such as "12 of 372 symbols", or a dash for a run that has no size.
pub fn size(size: u64, before: u64, unit: &str) -> String {
    if unit.is_empty() {
        "-".into()
    } else {
        format!("{size} of {}", counted(before as usize, unit))
    }
}
