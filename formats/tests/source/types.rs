//! Edits that a compiler would reject wait until they are forced.

use crate::{assert_offers, singles};

/// `generator` skips the edit that turns `old` into `new`, and `force-edits` makes it.
#[track_caller]
fn assert_waits(language: &str, generator: &str, text: &str, [old, new]: [&str; 2]) {
    let successor = text.replacen(old, new, 1);
    assert!(!singles(language, generator, text).contains(&successor), "{successor}");
    assert_offers(language, "force-edits", text, &successor);
}

#[test]
fn a_number_stands_in_for_no_struct() {
    let text = "struct s { int a; } b; int g(struct s); int f() { return g((b)) + (b).a; }";
    assert_waits("c", "replace-nodes", text, ["g((b))", "g(0)"]);
    assert_offers("c", "replace-nodes", text, &text.replace("(b).a", "0"));
}

#[test]
fn an_operand_is_hoisted_only_where_its_type_fits() {
    let text = "struct s { int a; } b, *c; int f() { return 1 * b.a + c[1].a; }";
    assert_waits("c", "hoist-nodes", text, ["b.a", "b"]);
    assert_waits("c", "hoist-nodes", text, ["c[1]", "c"]);
    assert_offers("c", "hoist-nodes", text, &text.replace("1 * ", ""));
}

#[test]
fn a_prototype_agrees_with_its_definition() {
    assert_waits("c", "replace-nodes", "long f(); long f() {}", ["long", "int"]);
}

#[test]
fn an_object_needs_the_body_of_its_struct() {
    assert_waits("c", "remove-parts", "struct s { int a; }; struct s b;", [" { int a; }", ""]);
}

#[test]
fn a_pointer_in_cpp_takes_no_number_but_zero() {
    assert_waits("cpp", "replace-nodes", "int *a = new int;", ["new int", "1"]);
    assert_offers("cpp", "replace-nodes", "int *a = new int;", "int *a = 0;");
}

#[test]
fn an_error_that_the_file_has_already_holds_no_edit_back() {
    let text = "int a; int f() { return a.b + (1 + 2); }";
    assert_offers("c", "replace-nodes", text, "int a; int f() { return a.b + 0; }");
}
