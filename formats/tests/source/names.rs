//! The edits that follow names.

use crate::{all, assert_offers, singles};

#[test]
fn an_unused_declaration_goes_with_all_that_only_it_needs() {
    let text = "int a;\nint b;\nint f() { return a + b; }\nint g() { return b; }\n";
    let successors = singles("c", "remove-unused", text);
    assert_eq!(successors[0], "int a;\nint b;\nint f() { return a + b; }\n");
    assert_eq!(successors[1], "int b;\nint g() { return b; }\n");
}

#[test]
fn declarations_that_only_use_each_other_are_unused() {
    let text = "def a():\n    b()\ndef b():\n    a()\ndef c():\n    0\nc()\n";
    assert_eq!(all("python", "remove-unused", text), "def c():\n    0\nc()\n");
}

#[test]
fn an_enumerator_keeps_its_enum() {
    let text = "enum e { A, B };\nint a = B;\nint b;\n";
    assert_offers("c", "remove-unused", text, "enum e { A, B };\nint a = B;\n");
    assert_offers("c", "remove-unused", text, "enum e { B };\nint a = B;\nint b;\n");
}

#[test]
fn a_local_name_hides_a_global_one() {
    let text = "let a = 1;\nfunction f(a) { return a; }\nf();\n";
    assert_eq!(all("javascript", "remove-unused", text), "function f(a) { return a; }\nf();\n");
}

#[test]
fn a_declaration_goes_with_its_uses() {
    let text = "int f();\nint g() { f(); return f() + 1; }\nint f() { return 2; }\n";
    assert_eq!(singles("c", "remove-declarations", text), ["int g() { return 0 + 1; }\n"]);
    assert_eq!(all("c", "remove-declarations", "typedef long t;\nt a;"), "int a;");
    assert_eq!(all("python", "remove-declarations", "a = 1\nf(a.b)\n"), "f(0)\n");
    assert_eq!(
        all("c", "remove-declarations", "#define A 1\n#define B A\nint b = B;"),
        "int b = 0;"
    );
}

#[test]
fn no_edit_leaves_a_name_undeclared_where_that_is_an_error() {
    let text = "void f() { for (int i = 0; ; ) g(i); }";
    assert_offers("c", "hoist-nodes", text, "void f() { g(0); }");
}

#[test]
fn a_parameter_goes_with_its_arguments_and_uses() {
    let text = "int f(int, int);\nint f(int a, int b) { return a + b; }\nint c = f(1, 2);";
    let without_first = "int f(int);\nint f(int b) { return 0 + b; }\nint c = f(2);";
    assert_eq!(singles("c", "remove-parameters", text).pop().unwrap(), without_first);

    let text = "template <class A, class B> struct s {};\ns<int, long> a;";
    assert_offers("cpp", "remove-parameters", text, "template <class B> struct s {};\ns<long> a;");

    let text = "def f(self, a, b): 0\nc.f(1, 2)\nc.f(b=3, a=4)\n";
    assert_offers("python", "remove-parameters", text, "def f(self, b): 0\nc.f(2)\nc.f(b=3)\n");
}

#[test]
fn an_object_takes_its_statements_with_it_and_a_namespace_only_its_name() {
    assert_eq!(
        all("cpp", "remove-declarations", "s a;\nvoid f() { g(a); h(); }"),
        "void f() { h(); }"
    );
    assert_offers(
        "cpp",
        "hoist-nodes",
        "namespace n { int a; }\nint b = n::a;",
        "int a;\nint b = a;",
    );
}

#[test]
fn the_only_argument_of_a_template_takes_the_place_of_its_parameter() {
    let text = "template <class T> struct s { T a; };\ns<long> b;";
    assert_offers("cpp", "remove-parameters", text, " struct s { long a; };\ns b;");
    assert_offers(
        "rust",
        "remove-parameters",
        "fn f<T>() {}\nfn g() { f::<u8>() }",
        "fn f() {}\nfn g() { f() }",
    );
}

#[test]
fn an_array_or_pointer_becomes_a_plain_variable_everywhere() {
    let text = "int a[2], *b;\nint f() { return a[1] + *b; }";
    assert_eq!(all("c", "make-scalars", text), "int a, b;\nint f() { return a + b; }");
}

#[test]
fn declarations_of_one_type_are_merged() {
    let text = "int a;\nchar b;\nint *c, d;\nint e = a + d;\n";
    assert_eq!(all("c", "merge-declarations", text), "int a, *c, d, e = a + d;\nchar b;\n");
    assert_eq!(all("javascript", "merge-declarations", "let a = 1; let b;"), "let a = 1, b;");
}

#[test]
fn a_name_that_is_defined_once_is_inlined() {
    assert_eq!(
        all("rust", "inline-names", "fn f() { let a = 1 + 2; a * 3 }"),
        "fn f() { (1 + 2) * 3 }"
    );
    assert_eq!(all("c", "inline-names", "typedef const char *t;\nt a;"), "const char* a;");
    assert_eq!(all("c", "inline-names", "#define F(x) (x + 1)\nint a = F(2);"), "int a = (2 + 1);");
    assert_eq!(
        all("javascript", "inline-names", "function f(a) { return a.b; }\ng(f(c));"),
        "g(c.b);"
    );
    let text = "def f(a):\n    g(a)\n    h()\nif b:\n  f(1)\n";
    assert_eq!(all("python", "inline-names", text), "if b:\n  g(1)\n  h()\n");
    assert!(singles("python", "inline-names", "a = 1\na = 2\nf(a)\n").is_empty());
}

#[test]
fn inlining_that_adds_bytes_is_a_detour() {
    let text = "a = first + second\nf(a, a, a)\n";
    assert!(singles("python", "inline-names", text).is_empty());
    let expanded = "f(first + second, first + second, first + second)\n";
    assert_eq!(singles("python", "expand-names", text), [expanded]);
}

#[test]
fn names_are_shortened_wherever_they_are_spelt() {
    let text =
        "#define GET(p) p.count\nstruct item { int count; } a;\nint main() { puts(GET(a)); }";
    let short = "#define b(p) p.c\nstruct d { int c; } a;\nint e() { puts(b(a)); }";
    assert_eq!(all("c", "shorten-names", text), short);
    assert_eq!(all("xml", "shorten-names", "<list size='1'></list>"), "<a b='1'></a>");
}

#[test]
fn a_name_is_followed_through_all_files() {
    let text = "int used;\nint spare;\n\x0Cint a = used;\n";
    assert_offers("c", "remove-unused", text, "int used;\n\x0Cint a = used;\n");
    assert_offers("c", "shorten-names", text, "int b;\nint spare;\n\x0Cint a = b;\n");
}

#[test]
fn a_struct_keeps_its_members_where_its_alias_is_inlined() {
    let text = "typedef struct { int a; } t;\nt b;\nint f() { return b.a; }";
    assert_offers("c", "inline-names", text, "struct { int a; } b;\nint f() { return b.a; }");
}

#[test]
fn a_tag_and_an_alias_of_one_spelling_are_two_names() {
    let text = "typedef struct a a;\nstruct a {};\na b;";
    assert_eq!(all("c", "inline-names", text), "struct a {};\nstruct a b;");
}

#[test]
fn a_type_that_a_header_declares_is_a_name() {
    assert_eq!(all("c", "shorten-names", "typedef long size_t; size_t n;"), "typedef long a; a n;");
}

#[test]
fn a_struct_of_one_member_gives_way_to_its_type() {
    let text = "typedef struct { int *a; } t;\nint f(t b, t *c) { return *b.a + c->a[1]; }";
    let flat = "typedef int *t;\nint f(t b, t *c) { return *b + c[0][1]; }";
    assert_eq!(singles("c", "flatten-structs", text), [flat]);
    let text = "struct s { long a; };\nstruct s b;\nint f() { return b.a; }";
    assert_eq!(all("c", "flatten-structs", text), "typedef long s;\ns b;\nint f() { return b; }");
}

#[test]
fn structs_whose_members_are_spelt_alike_are_flattened_together() {
    let text = "struct { int a; } b;\nstruct { long a; } c;\nint f() { return b.a + c.a; }";
    assert_eq!(
        singles("c", "flatten-structs", text),
        ["int b;\nlong c;\nint f() { return b + c; }"]
    );
    assert!(
        singles("c", "flatten-structs", "struct { int a; } b; struct { int a, c; } d;").is_empty()
    );
}

#[test]
fn one_declaration_takes_the_place_of_another() {
    assert_offers("c", "merge-names", "int a;\nint b;\nint c = a + b;", "int a;\nint c = a + a;");
    let text = "def f(): 0\ndef g(): f()\ng()\n";
    assert_offers("python", "merge-names", text, "def f(): 0\nf()\n");
}

#[test]
fn a_word_is_shortened_in_names_and_strings_at_once() {
    let text = "serde = 1\nfeatures = ['dep:serde']\n";
    assert_eq!(singles("toml", "shorten-words", text), ["a = 1\nfeatures = ['dep:a']\n"]);
}
