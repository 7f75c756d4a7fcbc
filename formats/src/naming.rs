//! Names the elements that an edit concerns, for the message of its commit.

use bstr::ByteSlice;

use crate::removal;

const MOST_NAMES: usize = 3;
const LONGEST_NAME: usize = 60;

/// The first few names, such as "board, fly, refuel and 9 more".
pub(crate) fn listed<T, N: AsRef<[u8]>>(elements: &[T], name: impl Fn(&T) -> N) -> String {
    let names = elements.iter().take(MOST_NAMES).map(|element| shown(name(element).as_ref()));
    let names = Vec::from_iter(names).join(", ");
    match elements.len().saturating_sub(MOST_NAMES) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}

/// A [`removal`] that says what went, such as "Removed 2 operators: board, fly. 63 remain."
pub(crate) fn named_removal(noun: &str, names: &str, before: usize, after: usize) -> String {
    removal(noun, before, after).replacen(". ", &format!(": {names}. "), 1)
}

/// The user's bytes as short text that cannot steer a terminal.
fn shown(name: &[u8]) -> String {
    let mut characters = name.trim_ascii().chars().map(|it| if it.is_control() { ' ' } else { it });
    let mut text: String = characters.by_ref().take(LONGEST_NAME).collect();
    text.extend(characters.next().map(|_| '…'));
    text
}
