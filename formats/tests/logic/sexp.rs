//! The reader and the generators of plain S-expressions.

use panga_formats::sexp::Document;

const ALL: fn(&str, &str) -> String = crate::all::<Document>;
const SINGLES: fn(&str, &str) -> Vec<String> = crate::singles::<Document>;

#[test]
fn forms_go_last_first() {
    assert_eq!(SINGLES("remove-forms", "(a b)\n[c]\n"), ["(a b)\n", "[c]\n"]);
}

#[test]
fn an_item_goes_with_its_prefix_and_leaves_comments_whole() {
    let left = SINGLES("remove-items", "(f ; why\n '(a) #\"b\")");
    assert_eq!(left, ["(f ; why\n  #\"b\")", "(f ; why\n '(a))"]);
}

#[test]
fn brackets_in_strings_characters_and_comments_do_not_count() {
    let source = r#"(f "\")" #\( #| ) |# (;0;) x)"#;
    assert_eq!(SINGLES("hoist-items", source), [r#""\")""#, r"#\(", "x"]);
    assert_eq!(SINGLES("remove-spans", source), [""]);
}

#[test]
fn atoms_that_become_neighbours_stay_apart() {
    assert_eq!(SINGLES("hoist-items", "(f(g a)b)")[1], "(f a b)");
}

#[test]
fn unmatched_brackets_leave_the_rest_of_the_tree_usable() {
    assert_eq!(SINGLES("remove-forms", "(a))\n(b (c)"), ["(a))", "(a)\n(b (c)", ")\n(b (c)"]);
    assert_eq!(SINGLES("remove-items", "(b (c) d"), ["(b d", "(b (c)"]);
}

#[test]
fn literals_lose_digits_and_whole_escape_sequences() {
    assert_eq!(SINGLES("shrink-literals", "-12.50 a12"), ["-1.50 a12", "-12 a12", "-12.5 a12"]);
    assert_eq!(SINGLES("shrink-literals", r#""é\"""#), [r#""\"""#, r#""é""#]);
}

#[test]
fn only_defined_names_are_shortened() {
    let scheme = "(define (area width) (let ((half 2)) (expt width half)))";
    assert_eq!(ALL("rename", scheme), "(define (c a) (let ((b 2)) (expt a b)))");
    assert_eq!(ALL("rename", "(func $main (call $main) $a)"), "(func $b (call $b) $a)");
}

#[test]
fn the_layout_breaks_only_lists_that_do_not_fit() {
    assert_eq!(ALL("lay-out", "( a\r\n(b) )(c;why\n)"), "(a (b))\n(c\n;why\n)\n");
    let long = "x".repeat(60);
    let laid_out = ALL("lay-out", &format!("(let((a 1))(let((b 2))(and(f {long})(g {long}))))"));
    assert_eq!(
        laid_out,
        format!("(let ((a 1))\n(let ((b 2))\n  (and\n    (f {long})\n    (g {long}))))\n")
    );
}
