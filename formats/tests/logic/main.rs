//! DIMACS CNF, S-expressions and SMT-LIB: each generator's exact successors, random sets of edits
//! judged by real solvers, and very large or deep files.

mod cnf;
mod limits;
mod properties;
mod sexp;
mod smt;

use std::sync::Arc;

use panga_formats::{AnyGenerator, Bytes, EditList, Format};

fn state<S: Format>(source: impl AsRef<[u8]>) -> Arc<S> {
    Arc::new(S::read(vec![Bytes::copy_from_slice(source.as_ref())]).unwrap())
}

fn shown(state: &impl Format) -> String {
    String::from_utf8_lossy(&state.write()[0]).into()
}

/// The generators that know the format.
fn structural<S: Format>() -> Vec<AnyGenerator<S>> {
    S::generators().into_iter().filter(|generator| !generator.about().is_fallback).collect()
}

fn edits<S: Format>(generator: &str, state: &Arc<S>) -> Box<dyn EditList<S>> {
    S::generators().iter().find(|any| any.about().name == generator).unwrap().list(state)
}

#[test]
fn the_manual_names_every_generator() {
    fn check<S: Format>(page: &str) {
        for generator in structural::<S>() {
            let name = &generator.about().name;
            assert!(page.contains(&format!("| `{name}` |")), "{} lacks {name}", S::NAME);
        }
    }
    check::<panga_formats::cnf::Formula>(include_str!("../../../docs/reference/cnf.md"));
    check::<panga_formats::sexp::Document>(include_str!("../../../docs/reference/sexp.md"));
    check::<panga_formats::smt::Script>(include_str!("../../../docs/reference/smt.md"));
}

/// What each edit gives alone, unless that is invalid.
fn singles<S: Format>(generator: &str, source: &str) -> Vec<String> {
    let edits = edits::<S>(generator, &state(source));
    (0..edits.count()).filter_map(|position| Some(shown(&edits.apply(&[position])?))).collect()
}

/// What all edits give together.
fn all<S: Format>(generator: &str, source: &str) -> String {
    let edits = edits::<S>(generator, &state(source));
    shown(&edits.apply(&Vec::from_iter(0..edits.count())).unwrap())
}
