//! Telling the two files apart, and finding a problem's domain.

use std::path::Path;

use panga_formats::pddl::{Part, domain_candidates, part_of};

#[test]
fn the_head_says_which_file_it_is() {
    let cases: [(&[u8], _); 7] = [
        (b"(define (domain d)", Some(Part::Domain)),
        (b"\xEF\xBB\xBF; (define (domain\r\n( DEFINE;\n(Problem p))", Some(Part::Problem)),
        (b"(in-package \"PDDL\")\n(define(problem", Some(Part::Problem)),
        (b"(define (square x) (* x x))", None),
        (b"(in-package", None),
        (b"begin_version", None),
        (b"", None),
    ];
    for (content, part) in cases {
        assert_eq!(part_of(content), part, "{}", content.escape_ascii());
    }
}

#[test]
fn domains_are_sought_in_fast_downwards_order() {
    let names = [
        "domain.pddl",
        "p07-big-domain.PDDL",
        "p07-domain.pddl",
        "domain_p07-big.PDDL",
        "domain-p07-big.PDDL",
        "domain.hddl",
    ];
    let expected = names.map(|name| Path::new("tasks").join(name));
    assert_eq!(domain_candidates(Path::new("tasks/p07-big.PDDL")), expected);
}

#[test]
fn a_short_name_without_folder_or_extension_has_candidates_too() {
    let expected =
        ["domain.pddl", "é-domain", "é-domain.pddl", "domain_é", "domain-é", "domain.hddl"];
    assert_eq!(domain_candidates(Path::new("é")), expected.map(Path::new));
}

#[test]
fn an_hddl_problem_looks_for_an_hddl_domain_first() {
    let expected = ["domain.hddl", "p01a-domain.hddl", "p01-domain.hddl", "domain.pddl"];
    assert_eq!(domain_candidates(Path::new("p01a.hddl"))[..4], expected.map(Path::new));
}
