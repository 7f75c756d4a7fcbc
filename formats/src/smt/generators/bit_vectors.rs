//! `narrow-bit-vectors`: sorts get fewer bits, and so do their constants.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::fn_generator::FnGenerator;
use crate::sexp::{Editable, NodeId, Patch, Tree};
use crate::smt::Script;
use crate::smt::analysis::indexed;
use crate::smt::constants::bit_vector;
use crate::{About, AnyGenerator, Key, Stage};

const NARROW_WIDTHS: [u64; 4] = [1, 2, 4, 8];
const DIVISORS: [u64; 5] = [32, 16, 8, 4, 2];

#[derive(Clone, Copy, Hash)]
enum Narrowing {
    /// All widths that this divides. `concat`, `extract` and the extensions then still fit.
    Divide(u64),
    One {
        old: u64,
        new: u64,
    },
}

pub fn narrow_bit_vectors() -> AnyGenerator<Script> {
    let description =
        "Divide all widths of bit vectors, or give those of one width 1, 2, 4 or 8 bits";
    FnGenerator {
        about: About::new("narrow-bit-vectors", Stage::Fine, description),
        message: ("Made", "narrowing"),
        edits: |script: &Script| {
            let widths = widths(script);
            let divides = |divisor: &u64| widths.iter().any(|width| width % divisor == 0);
            let wider = |new| widths.range(new + 1..).map(move |&old| Narrowing::One { old, new });
            let divisions = DIVISORS.into_iter().filter(divides).map(Narrowing::Divide);
            divisions.chain(NARROW_WIDTHS.into_iter().flat_map(wider)).collect()
        },
        apply: |script, edits| {
            script.edit(|patch| match edits.first() {
                Some(&Narrowing::Divide(divisor)) => divide(script, patch, divisor),
                _ => {
                    let pairs = edits.iter().rev().filter_map(|&edit| match edit {
                        Narrowing::One { old, new } => Some((old, new)),
                        Narrowing::Divide(_) => None,
                    });
                    let new_widths = HashMap::from_iter(pairs);
                    change_widths(script, patch, |old| new_widths.get(&old).copied());
                }
            })
        },
        key: |_, edit| Key::of(edit),
    }
    .into_any()
}

fn widths(script: &Script) -> BTreeSet<u64> {
    let (tree, analysis) = (script.tree(), script.analysis());
    let width = |node| width_of_sort(tree, node).or(analysis.sorts.width(analysis.sort_of[node]));
    tree.nodes().filter_map(width).collect()
}

fn change_widths(script: &Script, patch: &mut Patch, new_width: impl Fn(u64) -> Option<u64>) {
    let (tree, analysis) = (script.tree(), script.analysis());
    for node in tree.nodes() {
        if let Some(new) = width_of_sort(tree, node).and_then(&new_width) {
            patch.write(node + 3, new.to_string());
        } else if let Some(new) = analysis.sorts.width(analysis.sort_of[node]).and_then(&new_width)
            && let Some(value) = lowest_byte(tree, node)
        {
            patch.write(node, bit_vector(value, new));
        }
    }
}

fn divide(script: &Script, patch: &mut Patch, divisor: u64) {
    let divided = |width: u64| width.is_multiple_of(divisor).then_some(width / divisor);
    change_widths(script, patch, divided);
    for node in script.tree().nodes() {
        let Some((name, indices)) = indexed(script.tree(), node) else { continue };
        let new_indices = match (script.tree().text(name), &indices[..]) {
            (b"extract", &[high, low]) => {
                let width = divided(high.saturating_sub(low).saturating_add(1)).unwrap_or(1);
                vec![low / divisor + width - 1, low / divisor]
            }
            (b"zero_extend" | b"sign_extend" | b"int2bv", &[bits]) => vec![bits.div_ceil(divisor)],
            _ => continue,
        };
        (name + 1..).zip(new_indices).for_each(|(index, new)| patch.write(index, new.to_string()));
    }
}

/// The width in `(_ BitVec 8)`.
fn width_of_sort(tree: &Tree, node: NodeId) -> Option<u64> {
    let [_, name, width] = tree.exactly(node).filter(|_| tree.head(node) == b"_")?;
    tree.number(width).filter(|_| tree.text(name) == b"BitVec")
}

/// The lowest eight bits of a constant.
fn lowest_byte(tree: &Tree, term: NodeId) -> Option<u8> {
    let (digits, radix) = match tree.text(term) {
        [b'#', b'b', digits @ ..] => (digits, 2),
        [b'#', b'x', digits @ ..] => (digits, 16),
        _ if tree.head(term) == b"_" => {
            (tree.text(tree.children(term).nth(1)?).strip_prefix(b"bv")?, 10)
        }
        _ => return None,
    };
    digits.iter().try_fold(0u8, |value, &digit| {
        Some(
            value.wrapping_mul(radix).wrapping_add(char::from(digit).to_digit(radix.into())? as u8),
        )
    })
}
