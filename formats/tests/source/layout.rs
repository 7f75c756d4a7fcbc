//! How a result is laid out.

use panga_formats::State;

use crate::{all, source};

#[test]
fn c_gets_a_statement_a_line() {
    let text =
        "#define A 1\nstruct s{int*a;};int f(int a,...){if(a<-A){return- -a;}else g(a->b,\"  \");}";
    let tidy = "#define A 1\nstruct s {\n    int *a;\n};\nint f(int a, ...) {\n    if (a < -A) {\n        \
                return - -a;\n    } else g(a->b, \"  \");\n}\n";
    assert_eq!(all("c", "lay-out", text), tidy);
}

#[test]
fn python_gets_four_blanks_a_level() {
    let text = "@d\n\ndef f( a ):\n\tif a:return[ 1,2 ] # Why.\n\n\telse :\n\t\tpass";
    let tidy = "@d\ndef f(a):\n    if a:\n        return [1, 2] # Why.\n    else:\n        pass\n";
    assert_eq!(all("python", "lay-out", text), tidy);
}

#[test]
fn data_is_indented_and_keeps_its_text() {
    let tidy = "{\n  \"a\": [\n    1,\n    {}\n  ]\n}\n";
    assert_eq!(all("json", "lay-out", "\u{feff}{\"a\":[1,{ }]}\r\n"), tidy);
    let tidy = "<a>\n  <b> c </b>\n  <d/>\n</a>\n";
    assert_eq!(all("xml", "lay-out", "<a><b> c </b><d/></a>"), tidy);
    assert_eq!(all("yaml", "lay-out", "\na:  \r\n\n   - b"), "a:\n  - b\n");
    assert_eq!(
        all("toml", "lay-out", "[a]\n\n b=[1,2]\nc={d=1}"),
        "[a]\nb = [1, 2]\nc = {d = 1}\n"
    );
}

#[test]
fn yaml_gets_two_blanks_a_level_unless_a_string_has_several_lines() {
    let text = " a:\n      -   b:    1\n          c:\n           - - d\n             - e\n f: 2";
    let tidy = "a:\n  - b: 1\n    c:\n      - - d\n        - e\nf: 2\n";
    assert_eq!(all("yaml", "lay-out", text), tidy);
    assert_eq!(all("yaml", "lay-out", "a:\n b: |\n  c"), "a:\n b: |\n  c\n");
}

#[test]
fn a_file_that_is_laid_out_is_better_than_one_with_less_white_space() {
    let [tidy, dense, loose] =
        ["a = 1\n", "a=1", "a  =  1\n"].map(|text| source("python", text).measure().unwrap());
    assert!(tidy < dense && dense < loose);
    assert_eq!(tidy.size(), 3);
}
