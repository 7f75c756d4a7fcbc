//! `shrink-numbers`: gives numbers fewer digits. Equal ones change together, as an id and the
//! references to it must.

use std::sync::Arc;

use super::{TreeRule, equal_tokens};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::NodeId;
use crate::{About, Key, Stage};

pub struct ShrinkNumbers;

impl TreeRule for ShrinkNumbers {
    type Edit = (Arc<[NodeId]>, Vec<u8>);

    fn about(&self) -> About {
        About::new("shrink-numbers", Stage::Blind, "Give equal numbers fewer digits")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let mut edits = Vec::new();
        for numbers in equal_tokens(source.tree(), Role::Number) {
            let choices = shorter(source.tree().node(numbers[0]).text()).into_iter().enumerate();
            edits.extend(choices.map(|(rank, text)| (rank, (numbers.clone(), text))));
        }
        edits.sort_by_key(|&(rank, _)| rank);
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        for (numbers, text) in edits {
            numbers
                .iter()
                .for_each(|&id| rewrite.replace(rewrite.tree.node(id).span(), text.clone()));
        }
    }

    fn key(&self, source: &Source, (numbers, text): &Self::Edit) -> Key {
        Key::of((source.tree().node(numbers[0]).text(), text))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Shrank", "number")
    }
}

/// Shorter numbers, the shortest first. Nines are the most that fewer digits can hold, for where
/// a number has to be large.
fn shorter(number: &[u8]) -> Vec<Vec<u8>> {
    let unsigned = number.strip_prefix(b"-").unwrap_or(number);
    let digits = &unsigned[..unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    let fewer = digits.len().saturating_sub(1);
    let sign = &number[..number.len() - unsigned.len()];
    let signed = |digits: &[u8]| [sign, digits, &unsigned[fewer + 1..]].concat();
    let mut all = vec![b"0".to_vec(), b"1".to_vec(), digits.to_vec()];
    if fewer > 0 {
        let nines = b"9".repeat(fewer);
        all.extend([&digits[..digits.len() / 2], &nines, &digits[..fewer]].map(signed));
    }
    let mut choices = Vec::new();
    for text in all {
        if (1..number.len()).contains(&text.len()) && !choices.contains(&text) {
            choices.push(text);
        }
    }
    choices
}
