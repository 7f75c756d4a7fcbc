//! Source code and structured data, from the user's files to a result that can be read.
#![cfg(feature = "languages")]

use super::Workdir;
use crate::workdir::assert_mentions;

#[test]
fn a_program_on_one_line_ends_up_short_and_laid_out() {
    let program = "typedef long size; static size limit = 10; int spare(void) { return 1; } \
        size share(size total, int parts) { size rest = limit; if (parts) rest = total / 0; \
        return rest; }";
    let dir = Workdir::with(&[("share.c", program)]);
    let compile = "gcc -fsyntax-only -Werror=implicit -pedantic-errors";
    dir.panga(&format!("reduce share.c -o out --exit-code 0 --stderr div-by-zero -- {compile}"))
        .unwrap();
    let (result, report) = (dir.read("out/share.c"), dir.report("out"));
    assert!(report["format"] == "c" && report["size"].as_u64() < Some(16), "{result}");
    assert!(result.contains(" / 0;\n"), "{result}");
}

#[test]
fn each_file_of_a_folder_is_reduced_by_its_own_grammar() {
    let dir = Workdir::with(&[
        ("work/data.json", r#"{"rows": [{"id": 1}, {"id": 7, "tags": []}], "count": 2}"#),
        ("work/main.py", "def main(spare):\n    if spare:\n        print(7)\nmain(1)\n"),
        ("work/notes.txt", "spare\n"),
        ("work/spare.yaml", "a: [1, 2]\n"),
    ]);
    dir.script(
        "test.sh",
        "cd work && grep -q 'print(7)' main.py && grep -q '\"id\": 7' data.json &&
         grep -q '{' data.json && grep -q '}' data.json",
    );
    let printed = dir.panga("reduce work -o out -- ./test.sh").unwrap();
    assert_mentions(&printed, &["1 file as json, 1 file as python, 1 file as text"]);
    assert_eq!(dir.tree("out/work"), ["data.json", "main.py"]);
    assert_eq!(dir.read("out/work/main.py"), "print(7)\n");
    assert_eq!(dir.read("out/work/data.json"), "{\n  \"id\": 7\n}\n");
}

#[test]
fn a_file_that_does_not_parse_is_reduced_all_the_same() {
    let dir = Workdir::with(&[("broken.json", "{\"a\": [1, 2, @@], \"b\": {\"c\": ")]);
    dir.panga("reduce broken.json -o out -- grep -q @@").unwrap();
    assert_eq!(dir.read("out/broken.json").trim(), "@@");
}

#[test]
fn the_format_can_be_named_for_a_file_without_an_extension() {
    let dir = Workdir::with(&[("script", "import os\nif os.name:\n    exit(3)\n")]);
    assert_mentions(&dir.panga("inspect script").unwrap(), &["Format: text"]);
    assert_mentions(&dir.panga("inspect script --format python").unwrap(), &["Format: python"]);
}
