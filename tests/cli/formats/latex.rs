//! A document of several files, from the main file to the output folder.

use super::Workdir;

const MAIN: &str = "\\documentclass{own}\n\\input{parts/a}\n\\includegraphics{parts/figure}\n";

fn thesis() -> Workdir {
    Workdir::with(&[
        ("doc/Main.TEX", MAIN),
        ("doc/own.cls", "\\LoadClass{article}\n"),
        ("doc/parts/a.tex", "\\include{./parts/deep/b}\n\\input{missing}\n% \\input{unused}\n"),
        ("doc/parts/deep/b.tex", "\\input{parts/../parts/a.tex}\nBUG\n"),
        ("doc/parts/figure.png", "\0whole\nimage\n"),
        ("doc/unused.tex", "text\n"),
        ("outside.tex", "text\n"),
    ])
}

#[test]
fn the_files_that_a_document_names_are_gathered_once_each() {
    let printed = thesis().panga("inspect doc/Main.TEX").unwrap();
    let files =
        "doc/Main.TEX doc/own.cls doc/parts/a.tex doc/parts/figure.png doc/./parts/deep/b.tex";
    assert!(printed.contains(&format!("Format: latex\nFiles: {files}\n")), "{printed}");
}

#[test]
fn a_file_named_by_its_full_path_is_left_where_it_is() {
    let dir = thesis();
    let source = format!("\\input{{{}}}", dir.path("outside").display());
    std::fs::write(dir.path("doc/Main.TEX"), source).unwrap();
    let printed = dir.panga("inspect doc/Main.TEX").unwrap();
    assert!(printed.contains("is not reduced") && printed.contains("Files: doc/Main.TEX\n"));
}

#[test]
fn only_the_main_file_is_handed_to_the_command() {
    for arguments in ["doc/Main.TEX -- echo", "doc/parts/a.tex doc/Main.TEX -- echo {}"] {
        let printed = thesis().panga(&format!("check {arguments}")).unwrap();
        assert!(printed.contains("Command: echo Main.TEX\n"), "{printed}");
    }
}

#[test]
fn the_result_keeps_its_subfolders_and_needed_images_stay_whole() {
    let dir = thesis();
    let command = "sh -c 'grep -q BUG parts/deep/b.tex && grep -q image parts/figure.png'";
    dir.panga(&format!("reduce doc/Main.TEX --out out -- {command}")).unwrap();
    assert_eq!(dir.read("out/parts/deep/b.tex"), "BUG");
    assert_eq!(dir.read("out/parts/figure.png"), "\0whole\nimage\n");
    assert_eq!(dir.read("out/Main.TEX") + &dir.read("out/own.cls"), "");
    assert!(!dir.path("out/parts/deep/b.tex").is_symlink());
    assert_eq!(dir.read("doc/Main.TEX"), MAIN);
}

#[test]
fn files_in_subfolders_can_be_read_while_the_run_lasts() {
    let dir = thesis();
    let saved = dir.path("out/parts/deep/b.tex");
    // Only candidates with a readable earlier result pass, other than the original.
    let script = "grep -q BUG parts/deep/b.tex && { ! test -L \"$0\" || grep -q BUG \"$0\"; }";
    let command = format!("sh -c '{script}' {}", saved.display());
    dir.panga(&format!("reduce doc/Main.TEX --out out -- {command}")).unwrap();
    assert_eq!(dir.read("out/parts/deep/b.tex"), "BUG");
}

#[test]
fn a_file_above_the_main_one_is_reduced_and_the_command_runs_beside_the_main_file() {
    let dir =
        Workdir::with(&[("tex/main.tex", "\\input{../tables/g}\n"), ("tables/g.tex", "a\nBUG\n")]);
    let command = "sh -c 'test -f main.tex && grep -q BUG ../tables/g.tex'";
    dir.panga(&format!("reduce tex/main.tex --out out -- {command}")).unwrap();
    assert_eq!([dir.read("out/tex/main.tex"), dir.read("out/tables/g.tex")], ["", "BUG"]);
    dir.reproduce("out");
}

#[test]
fn files_are_found_along_input_path_wherever_that_is_set() {
    for definition in [
        "\\def\\input@path{{none/}{parts/}}",
        "\\providecommand*{\\input@path}{{parts/}}",
        "\\g@addto@macro\\input@path{%\n  {./parts}%\n}",
    ] {
        let dir = Workdir::with(&[
            ("main.tex", "\\input{setup}\\usepackage{own}\\input{a}\\includegraphics{b}"),
            ("setup.tex", &format!("\\makeatletter\n{definition}\n\\makeatother")),
            ("parts/own.sty", ""),
            ("parts/a.tex", ""),
            ("parts/b.png", ""),
        ]);
        let printed = dir.panga("inspect main.tex").unwrap().replace("./", "");
        assert!(printed.contains("setup.tex parts/own.sty parts/a.tex parts/b.png\n"), "{printed}");
    }
}

#[test]
fn a_file_that_the_document_names_can_be_kept() {
    let dir = thesis();
    dir.panga("reduce doc/Main.TEX --keep doc/own.cls --out out -- grep -q BUG parts/deep/b.tex")
        .unwrap();
    assert_eq!(
        [dir.read("out/own.cls"), dir.read("out/Main.TEX")],
        [dir.read("doc/own.cls"), "".into()]
    );
}
