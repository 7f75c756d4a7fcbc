//! Reading: errors, limits, sizes.

use std::sync::Arc;

use panga_formats::pddl::{MAX_NESTING, Task};
use panga_formats::{Bytes, Format, ReadError, State};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::checker::{Expr, faults};
use crate::support::*;

const DOMAIN: &str = "(define (domain d))";
const PROBLEM: &str = "(define (problem t))";

fn error(domain: &str, problem: &str) -> ReadError {
    Task::read(vec![domain.to_owned().into(), problem.to_owned().into()]).unwrap_err()
}

#[test]
fn a_malformed_file_says_where_and_what_was_expected() {
    let cases = [
        ("", "1:1: expected `(define`, found the end of the file"),
        ("; só\n  begin_version", "2:3: expected `(define`, found `begin_version`"),
        ("(defin (domain d))", "1:2: expected `define`, found `defin`"),
        ("(define domain d)", "1:9: expected `(domain` or `(problem`, found `domain`"),
        ("(define (task d))", "1:10: expected `domain` or `problem`, found `task`"),
        (PROBLEM, "1:10: expected `domain`, found `problem`"),
        ("(define (domain))", "1:16: expected the domain's name, found `)`"),
        ("(define (domain a b))", "1:19: expected `)` after the domain's name, found `b`"),
        (
            "(define (domain d)\n  (:types a",
            "2:12: expected `)` for the `(` at line 2, column 3, found the end of the file",
        ),
        (
            "(define (domain d)\n  (:predicates (p)\n  (:action a :effect (p)))",
            "3:4: expected `)` for the `(` at line 2, column 3, found `:action`",
        ),
        (
            "(define (domain d)\n  (:types a))\n  (:action a))",
            "3:3: expected the end of the file, since the `)` at line 2, column 13 closes \
             `(define`, found `(`",
        ),
    ];
    for (domain, expected) in cases {
        let error = error(domain, PROBLEM);
        assert_eq!((error.file, error.to_string().as_str()), (0, expected));
    }
}

#[test]
fn an_error_names_its_file() {
    assert_eq!(error(DOMAIN, "(define (problem t)").file, 1);
}

#[test]
fn a_task_is_three_files_at_most() {
    let error = Task::read(vec![Bytes::from(DOMAIN); 4]).unwrap_err();
    assert_eq!(error.message, "expected a domain, a problem and a plan at most, found 4 files");
}

#[test]
fn a_domain_alone_stays_one_valid_file() {
    let task = Task::read(sample("greenhouse").write()[..1].to_vec()).unwrap();
    assert_eq!(task.summary(), "5 actions, 11 predicates");
    let mut random = ChaCha8Rng::seed_from_u64(5);
    walk(&task.into(), &mut random, |generator, _, after| {
        let name = Expr::read(&after.write()[0]).tail()[0].tail()[0].text().to_owned();
        let problem = format!("(define (problem t) (:domain {name}) (:init) (:goal (and)))");
        let files = [after.write(), vec![problem.into()]].concat();
        assert_eq!((files.len(), faults(&files)), (2, [].into()), "{generator}");
    });
}

#[test]
fn one_file_with_both_definitions_is_edited_like_two_files() {
    let apart = sample("ferry");
    for order in [[0, 1], [1, 0]] {
        let joined = |files: Vec<Bytes>| {
            vec![order.map(|at| &files[at][..]).concat().into(), files[2].clone()]
        };
        let task = Arc::new(Task::read(joined(apart.write())).unwrap());
        assert_eq!(task.measure(), apart.measure());
        for generator in ["remove-objects", "remove-predicates", "remove-comments", "tidy-layout"] {
            assert_eq!(
                all_applied(generator, &task).write(),
                joined(all_applied(generator, &apart).write())
            );
        }
        assert_eq!(task.smallest().len(), 2);
    }
}

#[test]
fn an_error_in_the_second_definition_counts_the_lines_of_the_whole_file() {
    let error = Task::read(vec![format!("{DOMAIN}\n\n(define (problem t)\n (:init").into()]);
    let expected = "4:8: expected `)` for the `(` at line 4, column 2, found the end of the file";
    assert_eq!(error.unwrap_err().to_string(), expected);
}

#[test]
fn deeper_nesting_than_the_limit_is_refused() {
    let error = error(&format!("(define (domain d)\n{}", "(".repeat(1_000_000)), PROBLEM);
    assert_eq!((error.line, error.column), (2, MAX_NESTING));
    assert_eq!(error.message, "expected lists nested at most 1000 deep, found one that is deeper");
}

#[test]
fn nesting_up_to_the_limit_fits_a_small_stack() {
    let nested = |open: &str, core: &str, around: usize| {
        let depth = MAX_NESTING - around - 1;
        format!("{}{core}{}", open.repeat(depth), ")".repeat(depth))
    };
    let conditions = ["(and ", "(not ", "(imply (p) ", "(exists (?x) ", "(always ", "(f "];
    let effects = ["(and ", "(when (p) ", "(forall (?x) ", "(oneof "];
    let mut actions = Vec::new();
    actions.extend(conditions.map(|open| format!(":precondition {}", nested(open, "(p)", 2))));
    actions.extend(effects.map(|open| format!(":effect {}", nested(open, "(p)", 2))));
    actions.push(format!(":duration (= ?duration {})", nested("(+ 1 ", "(f)", 3)));
    let actions: String = actions.iter().map(|field| format!("(:action a {field})")).collect();
    let text = format!("(:predicates (p) (q)) (:functions (f)) {actions} | (:goal (p))");

    let run = move || {
        let task = small(&text);
        for generator in Task::generators() {
            let edits = generator.list(&task);
            if let Some(last) = edits.count().checked_sub(1) {
                assert!(edits.apply(&[last]).is_none_or(|it| it.measure() < task.measure()));
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn the_size_counts_symbols_but_not_parentheses_or_comments() {
    let task = read("(define (domain d) ; a b\n(:predicates (held?c)))", PROBLEM);
    assert_eq!(task.measure().unwrap().size(), 9);
}

#[test]
fn the_summary_counts_what_the_task_has() {
    let summary = sample("greenhouse").summary();
    assert_eq!(summary, "5 actions, 11 predicates, 7 objects, 14 initial facts");
}

#[test]
fn the_smallest_task_is_valid() {
    let smallest = Task::read(sample("bakery").smallest()).unwrap();
    assert_eq!(faults(&smallest.write()), [].into());
}

#[test]
fn a_successor_shares_the_file_that_its_edit_leaves_alone() {
    let task = sample("greenhouse");
    let successor = applied("remove-actions", &task, &[0]);
    assert_eq!(successor.write()[1].as_ptr(), task.write()[1].as_ptr());
}
