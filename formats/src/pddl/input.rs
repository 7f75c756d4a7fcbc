//! PDDL in the registry: which files are a task, and where a missing one is found.

use super::{Part, Task, domain_candidates, part_of};
use crate::input::{Gathering, InputError, InputFile};
use crate::registry::{self, FileFormat, Layout};
use crate::{About, AnyState, Format, ReadError};

pub(crate) struct PddlFormat;

impl FileFormat for PddlFormat {
    fn name(&self) -> &'static str {
        Task::NAME
    }

    fn description(&self) -> &'static str {
        "A PDDL domain and problem"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Task>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        file.has_extension("pddl") || part_of(&file.content).is_some()
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Task>(files)
    }

    /// Of more than two PDDL files, the task is the only domain and the first problem.
    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        let own = Vec::from_iter((0..files.len()).filter(|&at| self.detects(&files[at])));
        let with =
            |part| own.iter().copied().filter(move |&at| part_of(&files[at].content) == Some(part));
        match (&Vec::from_iter(with(Part::Domain))[..], with(Part::Problem).next()) {
            _ if matches!(own.len(), 1 | 2) => own,
            (&[domain], Some(problem)) => vec![domain.min(problem), domain.max(problem)],
            _ if is_named => (0..files.len()).collect(),
            _ => Vec::new(),
        }
    }

    fn is_primary(&self) -> bool {
        true
    }

    /// Leaves the domain first and the problem second.
    fn gather(&self, files: &mut Vec<InputFile>, from: &mut Gathering) -> Result<(), InputError> {
        if let [given] = &files[..]
            && let Some(part) = part_of(&given.content)
        {
            let is_other =
                |kept: &&InputFile| part_of(&kept.content).is_some_and(|own| own != part);
            files.extend(from.kept.iter().find(is_other).cloned());
        }
        let parts: Vec<_> = files.iter().map(|file| part_of(&file.content)).collect();
        match parts[..] {
            [Some(Part::Domain)] => {
                let domain = files[0].path.display();
                return Err(InputError::Files(format!(
                    "{domain} is a PDDL domain. Give its problem too."
                )));
            }
            [_] => files.insert(0, domain_of(&files[0], from)?),
            [Some(Part::Problem), Some(Part::Domain) | None] | [None, Some(Part::Domain)] => {
                files.swap(0, 1)
            }
            [_, _] => {}
            _ => {
                let cause =
                    format!("a PDDL task is a domain and a problem, not {} files", files.len());
                return Err(InputError::Files(cause));
            }
        }
        Ok(())
    }

    fn roles(&self) -> &'static [&'static str] {
        Task::ROLES
    }

    fn layout(&self, files: &[InputFile]) -> Layout {
        Layout { has_bare_names: true, ..Layout::new(files.len(), self.roles()) }
    }
}

fn domain_of(problem: &InputFile, from: &mut Gathering) -> Result<InputFile, InputError> {
    let mut candidates = domain_candidates(&problem.path);
    candidates.retain(|path| !from.same_file(path, &problem.path));
    if let Some(domain) = candidates.iter().find(|path| from.is_file(path)) {
        return from.read(domain);
    }
    if part_of(&problem.content).is_none() {
        let error = ReadError::at(0, b"", 0, "expected `(define (problem`");
        return Err(InputError::malformed(problem, error));
    }
    let tried: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
    let (problem, tried) = (problem.path.display(), tried.join(", "));
    Err(InputError::Files(format!("found no domain for {problem} (tried {tried}). Give it too.")))
}
