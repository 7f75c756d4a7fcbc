//! `report.json` and `report.html`.

use crate::workdir::{Workdir, assert_mentions};

const MARKUP: &str = "<script>alert('x')</script>";

#[test]
fn the_page_holds_the_result_and_its_figures_and_users_text_stays_text() {
    let dir = Workdir::with(&[("<b> $(id).txt", &format!("one\n{MARKUP}\x1b[2J\ntwo\n"))]);
    let behaviour = "--stdout '<script>' --generators remove-lines";
    dir.panga(&format!("reduce '<b> $(id).txt' --out out {behaviour} -- cat")).unwrap();
    let (page, report) = (dir.read("out/report.html"), dir.report("out"));
    let sizes = format!("{} → {}", report["size_before"], report["size"]);
    assert_mentions(&page, &["&lt;b&gt; $(id).txt", "<svg", "remove-lines", &sizes]);
    assert_mentions(&page, &["<code>&lt;script&gt;alert", "| &lt;script&gt;alert"]);
    assert!(!page.contains("<script") && !page.contains('\x1b') && !page.contains("http:"));

    assert_eq!(dir.reproduce("out"), format!("{MARKUP}\x1b[2J\n"));
}

#[test]
fn an_input_with_a_reports_name_keeps_it() {
    let dir = Workdir::with(&[("report.html", "a\nb\n")]);
    dir.panga("reduce report.html --out out --generators remove-lines -- grep b").unwrap();
    assert_eq!(dir.read("out/report.html"), "b\n");
    assert_mentions(&dir.read("out/panga-report.html"), &["<svg"]);
}

#[test]
fn the_summary_counts_each_candidate_that_ran_out_of_resources_once() {
    let dir = Workdir::with(&[("in.txt", "a\na\nBUG\n")]);
    dir.script("check", r#"grep -q BUG "$1" && exit 42; exit 34"#);
    let printed = dir.panga("reduce in.txt -j1 -- ./check").unwrap();
    let report = dir.report("panga-out");
    let count = |field: &str| report[field].as_u64().unwrap();
    let exhausted = count("evaluations_out_of_resources");
    assert!(count("out_of_resources") > exhausted, "no verdict came from the cache");
    assert_eq!(exhausted + count("present"), count("evaluations"));
    assert_mentions(&printed, &[&format!("{exhausted} candidates ran out of resources")]);
}
