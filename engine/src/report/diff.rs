//! The start of the difference between two states, as the report shows it for each commit.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use similar::TextDiff;

/// Comparing larger states would hold up the search, and show too little of the change to help.
const MOST_BYTES: usize = 1 << 20;
const MOST_LINES: usize = 40;
const MOST_COLUMNS: usize = 160;
/// After this long, the difference is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_millis(10);

/// A unified diff of the files that differ, unless they are large.
pub fn diff(before: Vec<(PathBuf, Bytes)>, after: Vec<(PathBuf, Bytes)>) -> Option<String> {
    let after = BTreeMap::from_iter(after);
    let changed = Vec::from_iter(before.iter().filter(|(name, old)| after.get(name) != Some(old)));
    if changed.iter().map(|(_, old)| old.len()).sum::<usize>() > MOST_BYTES {
        return None;
    }
    let mut lines = Vec::new();
    for (name, old) in changed {
        let Some(new) = after.get(name) else {
            lines.push(format!("--- {} is removed", name.display()));
            continue;
        };
        let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
        let difference = TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &*new);
        let text =
            difference.unified_diff().context_radius(1).missing_newline_hint(false).to_string();
        lines.push(format!("--- {}", name.display()));
        lines.extend(text.lines().map(shortened));
    }
    if lines.len() > MOST_LINES {
        let rest = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("[{rest} more lines]"));
    }
    Some(lines.join("\n"))
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(MOST_COLUMNS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.into(),
    }
}
