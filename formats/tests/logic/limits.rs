//! Deep and wide files. A recursion would overflow the stack here, and a quadratic step would take hours.

use panga_formats::Format;
use panga_formats::cnf::Formula;
use panga_formats::sexp::Document;
use panga_formats::smt::Script;

use crate::{all, edits, state, structural};

/// Lists the edits of each generator, and applies the later half of them.
fn use_every_generator<S: Format>(source: &str) {
    let state = state::<S>(source);
    state.measure();
    for generator in structural::<S>() {
        let edits = generator.list(&state);
        if edits.count() > 0 {
            edits.apply(&Vec::from_iter(edits.count() / 2..edits.count()));
        }
    }
}

fn nested(opening: &str, core: &str, depth: usize) -> String {
    [&opening.repeat(depth), core, &")".repeat(depth)].concat()
}

#[test]
fn brackets_nest_a_hundred_thousand_deep() {
    use_every_generator::<Document>(&nested("(", "a", 100_000));
    use_every_generator::<Script>(&"(".repeat(100_000));
    use_every_generator::<Script>(&format!(
        "(declare-const a {})",
        nested("(Seq ", "Int", 100_000)
    ));
}

#[test]
fn terms_nest_a_hundred_thousand_deep() {
    let source = format!("(declare-const p Bool)(assert {})", nested("(not ", "p", 100_000));
    use_every_generator::<Script>(&source);
    assert_eq!(all::<Script>("hoist-terms", &source), "(declare-const p Bool)(assert p)");
}

#[test]
fn a_long_chain_of_lets_is_inlined_in_one_step() {
    let source = format!("(eval (let ((x 1)) {}))", nested("(let ((x (- x))) ", "x", 20_000));
    assert_eq!(
        all::<Script>("inline-definitions", &source),
        format!("(eval {})", nested("(- ", "1", 20_000))
    );
}

#[test]
fn inlining_that_would_explode_gives_no_candidate() {
    let source = format!("(eval (let ((x (- 1))) {}))", nested("(let ((x (+ x x))) ", "x", 200));
    let edits = edits::<Script>("expand-definitions", &state(source));
    assert!(edits.apply(&Vec::from_iter(0..edits.count())).is_none());
    assert!(edits.apply(&[5]).is_some());
}

#[test]
fn lists_and_clauses_may_be_very_long() {
    use_every_generator::<Script>(&format!(
        "(declare-const p Bool)(assert (and {}))",
        "p ".repeat(50_000)
    ));
    let chain = (1..30_000).map(|variable| format!("-{variable} {} 0 ", variable + 1));
    let long_clause = (1..30_000).map(|variable| format!("{variable} "));
    use_every_generator::<Formula>(&String::from_iter(chain.chain(long_clause)));
}
