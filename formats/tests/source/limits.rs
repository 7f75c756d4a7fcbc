//! Files that are large or deeply nested.

use panga_formats::source::{Language, Source};
use panga_formats::{Format, State};

use crate::{edits, shown, source};

/// Lists every generator's edits, and applies the first half of them.
fn try_everything(language: &str, text: &str) {
    let source = source(language, text);
    source.measure();
    for generator in Source::generators() {
        let edits = generator.list(&source);
        edits.apply(&Vec::from_iter(0..edits.count().div_ceil(2)));
    }
}

#[test]
fn a_hundred_thousand_brackets_overflow_no_stack() {
    let (open, close) = ("[".repeat(100_000), "]".repeat(100_000));
    try_everything("json", &format!("{open}1{close}"));
    try_everything("cpp", &open);
}

#[test]
fn a_deep_tree_without_brackets_overflows_no_stack() {
    try_everything("c", &format!("int a = {}1;", "-!".repeat(10_000)));
    try_everything("python", &format!("a{}", ".b".repeat(10_000)));
}

#[test]
fn xml_has_no_tree_where_its_depth_would_make_parsing_quadratic() {
    let nested = |depth| format!("{}<b/>{}", "<a>".repeat(depth), "</a>".repeat(depth));
    let hoists = |text: &str| edits(&source("xml", text), "hoist-nodes").count();
    assert!(hoists(&nested(300)) > 0);
    assert!(hoists(&format!("<a>{}</a>", nested(2).repeat(600))) > 0);
    assert_eq!(hoists(&nested(100_000)), 0);
}

#[test]
fn deep_indentation_does_not_reach_the_scanners_that_it_would_overflow() {
    let stairs = |line: &str| String::from_iter((0..600).map(|depth| " ".repeat(depth) + line));
    for text in ["- ".repeat(600) + "a", "? ".repeat(600) + "a", stairs("a:\n")] {
        assert_eq!(source("yaml", text).syntax_errors(), 1);
    }
    assert_eq!(source("python", stairs("if 'a':\n")).syntax_errors(), 1);
}

#[test]
fn any_chunks_of_a_large_json_file_leave_it_valid() {
    let row = format!(r#"{{"text": "a, ] {}", "list": [1, 2]}}"#, "x".repeat(20_000));
    let text = format!(r#"{{"rows": [{}], "end": 0}}"#, vec![row; 30].join(", "));
    let chunks = edits(&source("json", &text), "remove-chunks");
    assert_eq!(chunks.count(), 31);
    for positions in [vec![0], vec![1], vec![1, 2, 4], vec![0, 30], Vec::from_iter(0..31)] {
        let successor = shown(&chunks.apply(&positions).unwrap());
        let value: serde_json::Value = serde_json::from_str(&successor).unwrap();
        let kept = value["rows"].as_array().unwrap().len() + usize::from(value["end"] == 0);
        assert_eq!(kept, 31 - positions.len());
    }
}

#[test]
fn the_chunks_of_a_large_program_are_its_declarations() {
    let function = format!("int f(int a, int b) {{ g(\"}}{}\"); }}\n", "x".repeat(20_000));
    let text = format!("namespace n {{\n{}struct s {{}};\n}}\n", function.repeat(30));
    let chunks = edits(&source("cpp", &text), "remove-chunks");
    assert_eq!(chunks.count(), 31);
    let successor = chunks.apply(&Vec::from_iter(1..31)).unwrap();
    assert_eq!(shown(&successor), "namespace n {\nstruct s {};\n}\n");
}

#[test]
fn a_language_is_known_by_its_extension_in_any_case() {
    let of = |name: &str| Language::of_file(name.as_ref()).map(|language| language.name);
    assert_eq!(
        ["a.c", "a.C", "A.JSON", "a.txt"].map(of),
        [Some("c"), Some("cpp"), Some("json"), None]
    );
}
