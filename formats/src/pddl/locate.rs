//! Tells a task's files apart, and finds the domain that goes with a problem.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::syntax::{self, Part, Role};
use crate::Bytes;

/// Whether `content` starts like a domain or like a problem. The rest of it is not looked at.
pub fn part_of(content: &[u8]) -> Option<Part> {
    syntax::read_head(content).ok().map(|head| head.part)
}

/// Whether `content` holds both a domain and a problem.
pub fn is_whole_task(content: &[u8]) -> bool {
    syntax::second_definition(content).is_some()
}

/// Whether a file beside a task is a plan: most of its lines are steps, or its name says so and it
/// has a step or nothing but comments.
pub fn is_plan(name: &Path, content: &Bytes) -> bool {
    let Ok(plan) = syntax::parse(content, Part::Plan) else { return false };
    let others = plan.sections().filter(|section| section.role() == Role::Opaque).count();
    let steps = plan.sections().count() - others;
    let name = name.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut words = name.split(|it: char| !it.is_alphabetic());
    let is_named = words.any(|word| matches!(word, "plan" | "sol" | "soln" | "solution"));
    steps > others || (is_named && (steps > 0 || others == 0))
}

/// Where the domain of `problem` may be, by Fast Downward's naming rules and in its order.
/// An HDDL problem's domain is first sought under the same names with `.hddl`.
pub fn domain_candidates(problem: &Path) -> Vec<PathBuf> {
    let name = problem.file_name().unwrap_or_default();
    let prefixed = |prefix: &str| OsString::from_iter([prefix.as_ref(), name]);

    let mut suffixed = problem.file_stem().unwrap_or_default().to_owned();
    suffixed.push("-domain");
    if let Some(extension) = problem.extension() {
        suffixed.extend([".".as_ref(), extension]);
    }
    let number: String = name.to_string_lossy().chars().take(3).collect();
    let is_hddl = problem.extension().is_some_and(|it| it.eq_ignore_ascii_case("hddl"));

    let mut names: Vec<OsString> = Vec::new();
    if is_hddl {
        names.extend(["domain.hddl".into(), suffixed, format!("{number}-domain.hddl").into()]);
        names.push("domain.pddl".into());
    } else {
        names.extend(["domain.pddl".into(), suffixed, format!("{number}-domain.pddl").into()]);
    }
    names.extend([prefixed("domain_"), prefixed("domain-")]);
    names.extend((!is_hddl).then(|| "domain.hddl".into()));
    names.into_iter().map(|name| problem.with_file_name(name)).collect()
}
