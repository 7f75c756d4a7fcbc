//! Files as people really write and save them, and what removals do to the text around them.

use panga_formats::State;

use crate::support::*;

#[test]
fn a_variable_needs_no_blank_before_it() {
    let task = "(:predicates (lit?x) (on)) (:action a :parameters(?x):effect(and(lit?x)(on)))";
    let expected = "(:predicates (on)) (:action a :parameters(?x):effect(and(on)))";
    assert_eq!(after("remove-predicates", &[0], task), expected);
}

#[test]
fn a_type_needs_no_blank_after_its_dash() {
    let task = "(:types lamp) (:constants a -lamp b)";
    assert_eq!(after("remove-objects", &[0], task), "(:types lamp) (:constants b)");
}

#[test]
fn names_match_in_any_case_and_keep_their_spelling() {
    let task =
        "| (:OBJECTS Desk hall) (:Init (LIT DESK) (Lit Hall)) (:goal (AND (lit desk) (lit HALL)))";
    let expected = "| (:OBJECTS hall) (:Init (Lit Hall)) (:goal (AND (lit HALL)))";
    assert_eq!(after("remove-objects", &[0], task), expected);
}

#[test]
fn empty_lists_stay_and_emptied_ones_become_a_conjunction() {
    let task = "(:predicates (p) (q)) (:action a :precondition () :effect ()) \
        (:action b :precondition (and (p)) :effect (not (p)))";
    let expected = "(:predicates (q)) (:action a :precondition () :effect ()) \
        (:action b :precondition (and) :effect (and))";
    assert_eq!(after("remove-predicates", &[1], task), expected);
}

#[test]
fn an_object_may_share_its_name_with_a_type_and_a_predicate() {
    let domain = "(:types lamp) (:predicates (lamp ?x - lamp))";
    let task = format!("{domain} | (:objects lamp b - lamp) (:init (lamp lamp) (lamp b))");
    let expected = format!("{domain} | (:objects b - lamp) (:init (lamp b))");
    assert_eq!(after("remove-objects", &[0], &task), expected);
}

#[test]
fn the_last_object_of_a_type_takes_the_type_along() {
    assert_eq!(
        each("remove-objects", "| (:objects a - lamp b - (either room hall) c)"),
        [
            "| (:objects b - (either room hall) c)",
            "| (:objects a - lamp c)",
            "| (:objects a - lamp b - (either room hall))"
        ]
    );
}

#[test]
fn values_go_with_their_object_and_other_numbers_keep_their_text() {
    let task = "| (:objects a b) (:init (= (watts a) 40) (= (watts b) 0.000010))";
    assert_eq!(
        after("remove-objects", &[0], task),
        "| (:objects b) (:init (= (watts b) 0.000010))"
    );
}

#[test]
fn an_object_may_be_a_number() {
    let task = "(:constants 1) (:action a :precondition (= ?x 1) :effect (increase (f) 1))";
    let expected = "(:action a :precondition (and) :effect (increase (f) 1))";
    assert_eq!(each("remove-objects", task), [expected]);
}

#[test]
fn a_signature_may_repeat_a_variable() {
    assert_eq!(
        each("remove-arguments", "(:predicates (wire ?x ?x)) | (:init (wire a b))"),
        [
            "(:predicates (wire ?x)) | (:init (wire b))",
            "(:predicates (wire ?x)) | (:init (wire a))"
        ]
    );
}

#[test]
fn comments_are_any_bytes_to_the_end_of_the_line_or_file() {
    let text =
        |action: &[u8]| [b"; \xE9t\xE9 (\n(define (domain d) ;)\r", action, b") ; end"].concat();
    let task = read(text(b"(:action a)"), "(define (problem t))");
    assert_eq!(task.write()[0], text(b"(:action a)"));
    assert_eq!(applied("remove-actions", &task, &[0]).write()[0], text(b""));
}

#[test]
fn a_windows_file_is_edited_like_a_clean_one_and_stays_a_windows_file() {
    let windows = |text: String| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let clean = sample("greenhouse");
    let [domain, problem] = texts(&clean).map(windows);
    let saved = read(domain, problem);
    assert_eq!(saved.measure(), clean.measure());
    for generator in
        ["remove-predicates", "remove-types", "remove-comments", "tidy-layout", "rename"]
    {
        let expected = texts(&all_applied(generator, &clean)).map(windows);
        assert_eq!(texts(&all_applied(generator, &saved)), expected, "{generator}");
    }
}

#[test]
fn removed_lines_leave_no_blank_ones() {
    let task = "| (:init\n  (a)\n  (b) (c)\n\n  (d)\n\n  (e)\n)";
    assert_eq!(after("remove-facts", &[0, 1, 3], task), "| (:init\n  (c)\n\n  (e)\n)");
    assert_eq!(after("remove-facts", &[0, 1, 2, 3, 4], task), "| (:init\n)");
}

#[test]
fn a_comment_swallows_no_code() {
    let task = "| (:init (a) ; first\n  (b) (c))";
    assert_eq!(after("remove-facts", &[1], task), "| (:init (a) ; first\n  (c))");
    assert_eq!(after("remove-facts", &[1, 2], task), "| (:init (a) ; first\n  )");
}

#[test]
fn symbols_are_not_glued_together() {
    let task = "| (:goal (<(+(f)2)3))";
    assert_eq!(after("simplify-terms", &[1], task), "| (:goal (< 2 3))");
}

#[test]
fn an_unknown_section_passes_through_and_holds_on_to_what_it_names() {
    let axiom = "(:axiom m :implies (go ?x home))";
    let task = format!("(:constants home yard) (:action go :parameters (?y)) {axiom}");
    assert_eq!(each("remove-objects", &task), [task.replace(" yard", "")]);
    assert_eq!(each("remove-actions", &task), [""; 0]);
    assert_eq!(each("remove-parameters", &task), [""; 0]);
    assert_eq!(
        each("remove-unknown", &task),
        ["(:constants home yard) (:action go :parameters (?y))"]
    );
}
