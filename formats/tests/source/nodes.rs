//! The edits that go by the shape of the tree.

use crate::{all, assert_offers, singles};

#[test]
fn an_element_goes_with_its_separator() {
    assert_eq!(singles("json", "remove-nodes", "[1, 2, 3]"), ["[1, 2]", "[1, 3]", "[2, 3]"]);
    assert_eq!(all("json", "remove-nodes", "[1, 2, 3]"), "[]");
    assert_offers("c", "remove-nodes", "int a, b;", "int a;");
    assert_offers("javascript", "remove-nodes", "f(a, /* b */ b);", "f(a /* b */);");
    assert_offers("toml", "remove-nodes", "a = 1\nb = [1, 2]\n", "a = 1\nb = [2]\n");
    assert_offers("xml", "remove-nodes", "<a b='1' c='2'><d/></a>", "<a c='2'><d/></a>");
}

#[test]
fn the_first_entry_of_a_yaml_item_leaves_its_dash_to_the_next() {
    let successors = ["remove-nodes", "remove-inner-nodes"]
        .map(|generator| singles("yaml", generator, "- a: 1\n  b: 2\n"))
        .concat();
    assert!(successors.contains(&"- b: 2\n".to_owned()), "{successors:?}");
}

#[test]
fn a_declaration_without_names_goes_altogether() {
    assert_eq!(all("c", "remove-nodes", "int a, b;"), "");
}

#[test]
fn a_python_block_is_never_left_empty() {
    assert_offers("python", "remove-inner-nodes", "if a:\n    first(1)\n", "if a:\n    pass\n");
}

#[test]
fn an_attribute_goes_with_its_item() {
    let text = "#[test]\nfn a() {}\nfn b() {}\n";
    assert_offers("rust", "remove-inner-nodes", text, "fn b() {}\n");
}

#[test]
fn an_optional_part_goes_with_what_introduces_it() {
    assert_offers("rust", "remove-parts", "fn f() -> u8 { 0 }", "fn f() { 0 }");
    assert_offers("rust", "remove-parts", "fn f() { let a: u8 = 0; }", "fn f() { let a = 0; }");
    assert_offers("c", "remove-parts", "static const int a;", "const int a;");
    assert_offers("python", "remove-parts", "async def f(): 0\n", "def f(): 0\n");
    assert_offers("javascript", "remove-parts", "if (a) b; else c;", "if (a) b;");
}

#[test]
fn comments_go_and_leave_the_code() {
    assert_eq!(all("c", "remove-comments", "// a\nint/**/b; // c\nint d;\n"), "int b;\nint d;\n");
}

#[test]
fn line_markers_go_wherever_they_stand() {
    let text = "# 1 \"a.h\"\nint a =\n# 2 \"a.h\" 3\n0;\n";
    assert_eq!(all("c", "remove-line-markers", text), "int a =\n0;\n");
}

#[test]
fn a_node_gives_way_to_a_descendant_that_fits() {
    assert_eq!(singles("json", "hoist-nodes", r#"{"a": [1]}"#)[0], "[1]");
    assert_offers("c", "hoist-nodes", "int a = f(1 + 2);", "int a = 1 + 2;");
    assert_offers("c", "hoist-nodes", "void f() { if (g()) { a; b; } }", "void f() { a; b; }");
    assert_offers("c", "hoist-nodes", "void f() { if (g()) { a; b; } }", "void f() { (g()); }");
    assert_offers("cpp", "hoist-nodes", "namespace a { struct b {}; }", "struct b {};");
    assert_offers("xml", "hoist-nodes", "<a><b>c</b></a>", "<b>c</b>");
}

#[test]
fn hoisted_lines_lose_their_indentation_but_strings_keep_theirs() {
    let text = "class A:\n    if b:\n        c = '''\n        d'''\n        e\n";
    assert_offers("python", "hoist-nodes", text, "if b:\n    c = '''\n        d'''\n    e\n");
    assert_eq!(all("python", "hoist-nodes", "if a:\n  if b:\n    c\n    d\n"), "c\nd\n");
    assert_offers("yaml", "hoist-nodes", "a:\n  b: |\n    c\n  d: 1\n", "b: |\n  c\nd: 1\n");
}

#[test]
fn no_statement_is_hoisted_out_of_the_function_or_loop_that_it_needs() {
    let text = "def f():\n    while a:\n        if b:\n            break\n    return 1\n";
    for successor in singles("python", "hoist-nodes", text) {
        assert!(!successor.contains("break") || successor.contains("while"), "{successor}");
        assert!(!successor.contains("return") || successor.contains("def"), "{successor}");
    }
}

#[test]
fn a_node_gives_way_to_the_smallest_of_its_kind() {
    assert_eq!(all("c", "replace-nodes", "unsigned long a = b + c;"), "int a = 0;");
    assert_offers("json", "replace-nodes", r#"{"key": [true]}"#, r#"{"": [true]}"#);
    assert_offers("python", "replace-nodes", "def f():\n    pass\n", "def f():\n    0\n");
    assert_eq!(all("javascript", "replace-nodes", "first = second;"), "first = 0;");
}

#[test]
fn a_body_is_emptied() {
    assert_eq!(all("c", "empty-bodies", "int f() { return 1; }"), "int f() {}");
    assert_eq!(all("cpp", "empty-bodies", "int f() {}"), "int f() ;");
    assert_eq!(all("python", "empty-bodies", "def f():\n  a()\n  b()\n"), "def f():\n  pass\n");
    assert_eq!(
        all("rust", "empty-bodies", "fn f() -> u8 { 1 + 2 + 3 + 4 }"),
        "fn f() -> u8 {loop{}}"
    );
}

#[test]
fn a_keyword_gives_way_to_a_shorter_one() {
    let text = "template <typename T> class a : public T { public: int b; };";
    assert_eq!(all("cpp", "shorten-keywords", text), "template <class T> struct a : T { int b; };");
}

#[test]
fn the_value_of_a_rust_block_stays_a_value_and_a_statement_a_statement() {
    assert_offers("rust", "hoist-nodes", "fn f() -> u8 { g() + 1 }", "fn f() -> u8 { g() }");
    assert_offers("rust", "hoist-nodes", "fn f() { match a { _ => g() } 1 }", "fn f() { g(); 1 }");
}

#[test]
fn equal_numbers_shrink_together() {
    let successors = singles("json", "shrink-numbers", "[1234, 1234]");
    assert_eq!(successors, ["[0, 0]", "[1, 1]", "[12, 12]", "[999, 999]", "[123, 123]"]);
}

#[test]
fn equal_strings_shrink_together_and_keep_their_escapes_whole() {
    let successors = singles("json", "shrink-strings", r#"{"a\n": "a\n"}"#);
    assert_eq!(successors, [r#"{"\n": "\n"}"#, r#"{"a": "a"}"#]);
    assert_eq!(all("python", "shrink-strings", "rb'''text'''"), "rb''''''");
    assert_eq!(all("yaml", "shrink-strings", "key: value"), "k: v");
}

#[test]
fn a_file_with_errors_is_edited_where_it_has_a_tree() {
    let text = "int a = @;\nint f() { return 1; }\n";
    assert_eq!(all("c", "empty-bodies", text), "int a = @;\nint f() {}\n");
}

#[test]
fn a_successor_with_a_new_syntax_error_is_skipped() {
    // A `for` needs the semicolon that the grammar counts to its declaration.
    let successors = singles("c", "remove-parts", "void f() { for (int i; ; ) ; }");
    assert!(successors.iter().all(|it| it.contains("int i")), "{successors:?}");
}

#[test]
fn the_text_generators_count_no_brackets_in_strings_or_comments() {
    assert_eq!(singles("c", "remove-spans", "f(\")\" /* ( */);"), ["f;"]);
    assert_eq!(singles("python", "empty-spans", "f(')')"), ["f()"]);
}

#[test]
fn a_backslash_goes_with_its_line_end() {
    assert_eq!(all("python", "remove-comments", "a = \\\n    1\n"), "a = 1\n");
}

#[test]
fn a_long_string_is_emptied_at_once() {
    let text = "f('a long explanation', 'key')";
    assert_eq!(singles("python", "empty-strings", text), ["f('', 'key')"]);
}

#[test]
fn an_empty_element_becomes_one_tag() {
    assert_eq!(singles("xml", "close-tags", "<a><b c=''></b></a>"), ["<a><b c=''/></a>"]);
    assert_eq!(singles("javascript", "close-tags", "a = <b></b>"), ["a = <b/>"]);
}

#[test]
fn a_placeholder_goes_with_its_value() {
    let successors = singles("c", "remove-placeholders", r#"int a = f("%% %5ld %s", 1, 2);"#);
    assert_eq!(successors, [r#"int a = f("%%  %s", 2);"#, r#"int a = f("%% %5ld ", 1);"#]);
    assert_offers("python", "remove-placeholders", "'{}{!r}'.format(a, b)", "'{!r}'.format(b)");
    assert_offers("python", "remove-placeholders", "'%s%d' % (a, b)", "'%s' % (a)");
}

#[test]
fn a_run_of_tokens_joins_two_neighbours() {
    let successors = singles("json", "remove-token-runs", r#"[{"a": 1}, {"b": 2}]"#);
    assert!(successors.contains(&r#"[{"a":  2}]"#.into()), "{successors:?}");
    assert_offers(
        "javascript",
        "remove-token-runs",
        "function f(){a;}function g(){b;}",
        "function f(){a;b;}",
    );
}
