//! `report.html`: one page that needs no other file and runs no script. Every value in the
//! templates is escaped.

use bytes::Bytes;
use bytesize::ByteSize;
use maud::{DOCTYPE, Html, html};
use panga_formats::counted;

use super::plot::plot;
use super::{Report, percent_gone};
use crate::describe::printable;

/// How much of each file the page shows.
const SHOWN_BYTES: usize = 256 << 10;
const SHOWN_FILES: usize = 50;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// `files` are those of the result.
pub fn page(report: &Report, files: &[Bytes]) -> String {
    let title = match &report.files[..] {
        [first, rest @ ..] if rest.len() > 3 => {
            format!("Reduction of {first} and {} more", rest.len())
        }
        files => format!("Reduction of {}", files.join(", ")),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (Html::from_already_escaped_const(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                (overview(report))
                h2 { "Result" }
                p { (report.summary) }
                @for (name, content) in report.files.iter().zip(files).take(SHOWN_FILES) { (file(name, content)) }
                @if files.len() > SHOWN_FILES { p { "The result has " (counted(files.len() - SHOWN_FILES, "more file")) "." } }
                (reproduction(report))
                h2 { "Size over time" }
                (plot(report))
                (generators(report))
                (commits(report))
                footer {
                    "Panga " (report.panga_version) " · format " (report.format) " · strategy "
                    (serde_json::json!(report.strategy).as_str().unwrap_or_default())
                    @if let Some(width) = report.width { " · width " (width) }
                    " · seed " (report.seed)
                }
            }
        }
    };
    page.into_string()
}

fn overview(report: &Report) -> Html {
    let gone = percent_gone(report.size_before, report.size);
    html! {
        p { "The behaviour: the command " (printable(&report.behaviour)) "." }
        @if let Some(error) = &report.error {
            p.warning { "The search is not complete: " (printable(error)) }
        }
        @for warning in &report.warnings { p.warning { (printable(warning)) } }
        ul.figures {
            li { b { (report.size_before) " → " (report.size) } (report.unit) "s" }
            li { b { (format!("{gone:.1}%")) } "gone" }
            li { b { (format!("{:.1} s", report.seconds)) } "in all" }
            li { b { (report.tally.evaluations) } "evaluations" }
            li { b { (report.commits.len()) } "commits" }
        }
    }
}

fn file(name: &str, content: &[u8]) -> Html {
    let (shown, rest) = content.split_at(content.len().min(SHOWN_BYTES));
    html! {
        h3 { (name) }
        (verbatim(&String::from_utf8_lossy(shown)))
        @if !rest.is_empty() { p { "The file has " (ByteSize(rest.len() as u64)) " more." } }
    }
}

fn verbatim(text: &str) -> Html {
    html! { pre { code { (printable(&text.replace("\r\n", "\n"))) } } }
}

fn reproduction(report: &Report) -> Html {
    html! {
        h2 { "To reproduce it" }
        p { "Run this in the folder that holds this page:" }
        (verbatim(&report.reproduce))
        @if !report.variables.is_empty() {
            p { "Set these variables first: " code { (report.variables.join(" ")) } }
        }
        h2 { "The command's output" }
        p { "Compare the two, to see that the result still shows the same bug." }
        div.runs {
            section {
                h3 { "On the original" }
                @match &report.first_run {
                    Some(run) => (verbatim(run)),
                    None => p { "No run on the original is on record." },
                }
            }
            section {
                h3 { "On the result" }
                @match &report.final_run {
                    Some(run) => (verbatim(run)),
                    None => p { "The run stopped before the result was evaluated again." },
                }
            }
        }
    }
}

fn generators(report: &Report) -> Html {
    let tally = &report.tally;
    let (used, idle): (Vec<_>, Vec<_>) = tally.generators.iter().partition(|it| it.candidates > 0);
    let idle: Vec<_> = idle.iter().map(|generator| &*generator.name).collect();
    html! {
        h2 { "Generators" }
        table {
            tr { th { "Generator" } th.n { "Candidates" } th.n { "Commits" } th.n { "Gain in " (report.unit) "s" } }
            @for generator in used {
                tr {
                    td { (generator.name) }
                    td.n { (generator.candidates) }
                    td.n { (generator.commits) }
                    td.n { (generator.gain) }
                }
            }
        }
        @if !idle.is_empty() { p { "Without a candidate: " (idle.join(", ")) "." } }
        p {
            "Verdicts: " (tally.present + tally.uncommitted) " present, " (tally.absent) " absent, "
            (tally.out_of_resources) " out of resources, " (tally.failed) " failed. Stopped as no \
            longer needed: " (counted(tally.cancelled as usize, "evaluation")) "."
        }
    }
}

fn commits(report: &Report) -> Html {
    html! {
        h2 { "Commits" }
        p { "To go back to commit N, with sharper conditions if need be: " code { "panga resume DIR --from N" } }
        table {
            tr { th.n { "N" } th.n { "Seconds" } th.n { "Size" } th { "Generator" } th { "Change" } }
            @for (number, commit) in (1..).zip(&report.commits) {
                tr {
                    td.n { (number) }
                    td.n { (format!("{:.1}", commit.seconds)) }
                    td.n { (commit.size) }
                    td { (commit.generator) }
                    td.change {
                        @match &commit.diff {
                            Some(text) => details { summary { (printable(&commit.message)) } (diff(text)) },
                            None => (printable(&commit.message)),
                        }
                    }
                }
            }
        }
    }
}

fn diff(text: &str) -> Html {
    html! {
        pre { code {
            @for line in text.lines().map(printable) {
                @match line.as_bytes() {
                    [b'@', ..] | [b'-', b'-', b'-', b' ', ..] => (line),
                    [b'-', ..] => del { (line) },
                    [b'+', ..] => ins { (line) },
                    _ => (line),
                }
                "\n"
            }
        } }
    }
}
