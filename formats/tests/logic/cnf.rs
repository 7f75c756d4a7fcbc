//! The generators of DIMACS CNF.

use std::sync::Arc;

use panga_formats::State;
use panga_formats::cnf::Formula;

use crate::{edits, shown, state};

const ALL: fn(&str, &str) -> String = crate::all::<Formula>;
const SINGLES: fn(&str, &str) -> Vec<String> = crate::singles::<Formula>;

#[test]
fn a_true_header_stays_true() {
    let left = SINGLES("remove-clauses", "p cnf 3 2\n1 -2 0\n2 3 0\n");
    assert_eq!(left, ["p cnf 2 1\n1 -2 0\n", "p cnf 3 1\n2 3 0\n"]);
}

#[test]
fn a_false_header_stays_false_in_the_same_way() {
    let last_removed =
        |header| SINGLES("remove-clauses", &format!("{header}\n1 2 0\n2 0\n5 0\n")).remove(0);
    assert_eq!(last_removed("p cnf 9 7"), "p cnf 9 6\n1 2 0\n2 0\n");
    assert_eq!(last_removed("p cnf 4 2"), "p cnf 1 1\n1 2 0\n2 0\n");
    assert_eq!(last_removed("p cnf five"), "p cnf five\n1 2 0\n2 0\n");
}

#[test]
fn a_false_header_is_corrected_one_count_at_a_time() {
    let headers = SINGLES("correct-header", "p cnf 9 7\n1 2 0\n");
    assert_eq!(headers, ["p cnf 2 7\n1 2 0\n", "p cnf 9 1\n1 2 0\n", "p cnf 9 2\n1 2 0\n"]);
    assert_eq!(ALL("correct-header", "p cnf 9 7\n1 2 0\n"), "p cnf 2 1\n1 2 0\n");
}

#[test]
fn the_probe_decides_once_whether_the_header_follows_the_clauses() {
    let probe = edits::<Formula>("probe-header", &state("p cnf 2 3\n1 0\n-1 0\n1 2 0\n"));
    assert!(probe.apply(&[0, 1]).is_none());
    for (edit, expected) in [(0, "p cnf 1 1\n1 0\n"), (1, "p cnf 2 3\n1 0\n")] {
        let successor = Arc::new(probe.apply(&[edit]).unwrap());
        assert_eq!(edits("probe-header", &successor).count(), 0);
        assert_eq!(shown(&edits("remove-clauses", &successor).apply(&[0]).unwrap()), expected);
    }
}

#[test]
fn clauses_may_share_a_line_or_span_several() {
    let left = SINGLES("remove-clauses", "p cnf 3 3\r\n1 0 3\r\n2 0\r\n  3 0\r\n");
    let expected = ["1 0 3\r\n2 0\r\n", "1 0 \n  3 0\r\n", "3\r\n2 0\r\n  3 0\r\n"];
    assert_eq!(left, expected.map(|clauses| format!("p cnf 3 2\r\n{clauses}")));
}

#[test]
fn the_end_mark_of_satlib_is_no_clause() {
    assert_eq!(ALL("remove-comments", "c one\np cnf 1 1\n1 0\n%\n0\n"), "p cnf 1 1\n1 0\n");
}

#[test]
fn a_run_of_literals_shortens_many_clauses() {
    let literals = edits::<Formula>("remove-literals", &state("p cnf 3 2\n1 2 3 0\n-1 -2 -3 0\n"));
    assert_eq!(shown(&literals.apply(&[0, 1]).unwrap()), "p cnf 2 2\n1 2 0\n-1 -2 0\n");
}

#[test]
fn a_variable_goes_with_its_clauses() {
    assert_eq!(
        SINGLES("remove-variables", "p cnf 3 3\n1 3 0\n1 2 0\n-3 0\n")[0],
        "p cnf 2 1\n1 2 0\n"
    );
}

#[test]
fn setting_a_variable_propagates_units_up_to_a_conflict() {
    let left = SINGLES("set-variables", "p cnf 4 3\n4 3 0\n-3 1 2 0\n4 -1 -2 0\n");
    assert_eq!(left[0], "p cnf 3 1\n-3 1 2 0\n");
    assert_eq!(left[4], "p cnf 2 2\n1 2 0\n-1 -2 0\n");
    assert_eq!(SINGLES("set-variables", "p cnf 2 2\n2 1 0\n2 -1 0\n")[2], "p cnf 0 1\n0\n");
}

#[test]
fn merging_drops_what_it_makes_redundant() {
    let merged = SINGLES("merge-variables", "p cnf 3 4\n2 3 0\n-2 3 0\n1 2 0\n3 1 0\n");
    assert_eq!(merged[..2], ["p cnf 2 2\n2 0\n1 2 0\n", "p cnf 2 3\n-2 0\n1 2 0\n-2 1 0\n"]);
}

#[test]
fn the_commonest_variables_get_the_lowest_numbers() {
    assert_eq!(
        ALL("renumber-variables", "p cnf 90 2\n40 -90 0\n90 2 0\n"),
        "p cnf 3 2\n3 -1 0\n1 2 0\n"
    );
    let dense = "1 2 3 4 5 6 7 8 9 10 0\n-10 1 0\n";
    assert_eq!(ALL("renumber-variables", dense), "1 10 3 4 5 6 7 8 9 2 0\n-2 1 0\n");
    assert_eq!(ALL("flip-variables", "-1 2 0\n-1 -2 0\n"), "1 2 0\n1 -2 0\n");
}

#[test]
fn variables_of_lines_that_are_not_understood_keep_their_numbers() {
    let quantified = "p cnf 7 1\na 7 1 0\n7 5 0\n";
    assert_eq!(ALL("renumber-variables", quantified), "p cnf 7 1\na 7 1 0\n7 2 0\n");
    assert_eq!(ALL("remove-clauses", quantified), "p cnf 7 0\na 7 1 0\n");
}

#[test]
fn only_an_unsatisfiable_formula_has_a_core() {
    let core = ALL("keep-core", "p cnf 4 6\n1 2 0\n3 4 0\n-1 2 0\n1 -2 0\n-3 1 4 0\n-1 -2 0\n");
    assert_eq!(core, "p cnf 2 4\n1 2 0\n-1 2 0\n1 -2 0\n-1 -2 0\n");
    assert!(SINGLES("keep-core", "p cnf 2 2\n1 2 0\n-1 0\n").is_empty());
}

#[test]
fn the_search_for_a_core_gives_up_on_a_hard_formula() {
    const HOLES: usize = 14;
    let sits = |pigeon: usize, hole: usize| pigeon * HOLES + hole + 1;
    let mut source = String::new();
    for pigeon in 0..=HOLES {
        source.extend((0..HOLES).map(|hole| format!("{} ", sits(pigeon, hole))));
        source += "0\n";
        for (other, hole) in (0..pigeon).flat_map(|other| (0..HOLES).map(move |hole| (other, hole)))
        {
            source += &format!("-{} -{} 0\n", sits(pigeon, hole), sits(other, hole));
        }
    }
    assert!(SINGLES("keep-core", &source).is_empty());
}

#[test]
fn the_layout_has_a_clause_on_each_line_and_is_preferred() {
    let (untidy, tidy) =
        ("\u{feff}p  cnf 2 2\r\n\r\n 1\t2 0 -1\nc x\n0", "p cnf 2 2\n1 2 0\n-1\nc x\n0\n");
    assert_eq!(ALL("lay-out", untidy), tidy);
    let squeezed = state::<Formula>("p cnf 2 2\n1 2 0 -1\nc x\n0");
    assert!(state::<Formula>(tidy).measure() < squeezed.measure());
}
