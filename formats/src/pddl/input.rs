//! PDDL in the registry: which files are a task, and where a missing one is found.

use super::locate::{domain_candidates, is_plan, is_whole_task, part_of};
use super::syntax::Part;
use super::task::Task;
use crate::input::{FileKind, Gathering, InputError, InputFile};
use crate::registry::{self, FileFormat, Layout};
use crate::sas::is_sas;
use crate::{About, AnyState, Format, ReadError, State};

pub(crate) struct PddlFormat;

impl FileFormat for PddlFormat {
    fn name(&self) -> &'static str {
        Task::NAME
    }

    fn description(&self) -> &'static str {
        "A PDDL or HDDL domain, with its problem and a plan"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Task>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        file.has_extension("pddl") || file.has_extension("hddl") || part_of(&file.content).is_some()
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        let task = Task::read(files.iter().map(|file| file.content.clone()).collect())?;
        Ok(AnyState::new(task.keeping(|file| files[file].is_kept)))
    }

    /// Of more than two PDDL files, the task is the only domain and the first problem. Of several
    /// plans, the first is the task's.
    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        if !is_named && !files.iter().any(|file| self.detects(file)) {
            return Vec::new();
        }
        let (plans, others): (Vec<_>, Vec<_>) =
            (0..files.len()).partition(|&at| files.len() > 1 && holds_plan(&files[at]));
        let own = Vec::from_iter(others.iter().copied().filter(|&at| self.detects(&files[at])));
        let with =
            |part| own.iter().copied().filter(move |&at| part_of(&files[at].content) == Some(part));
        let mut task = match (&Vec::from_iter(with(Part::Domain))[..], with(Part::Problem).next()) {
            _ if let Some(&both) = own.iter().find(|&&at| is_whole_task(&files[at].content)) => {
                vec![both]
            }
            _ if matches!(own.len(), 1 | 2) => own,
            (&[domain], Some(problem)) => vec![domain, problem],
            _ if is_named => others,
            _ => return Vec::new(),
        };
        task.extend(plans.first());
        task.sort_unstable();
        task
    }

    fn is_primary(&self) -> bool {
        true
    }

    /// Leaves the domain first, the problem second and the plan last.
    fn gather(&self, files: &mut Vec<InputFile>, from: &mut Gathering) -> Result<(), InputError> {
        let plan = take_plan(files, from)?;
        if !files.iter().any(|file| is_whole_task(&file.content)) {
            gather_definitions(files, from)?;
            if let [domain] = &files[..] {
                let domain = domain.path.display();
                return plan.filter(|plan| !plan.is_kept).map_or(Ok(()), |plan| {
                    let plan = plan.path.display();
                    Err(InputError::Files(format!(
                        "{plan} is a plan, but {domain} is only a domain. Give its problem too."
                    )))
                });
            }
        }
        files.extend(plan);
        Ok(())
    }

    fn roles(&self) -> &'static [&'static str] {
        Task::ROLES
    }

    fn layout(&self, files: &[InputFile]) -> Layout {
        let shares_file = files.first().is_some_and(|file| is_whole_task(&file.content));
        let positions = if shares_file { [0, 0, 1] } else { [0, 1, 2] };
        let roles = self.roles().iter().copied().zip(positions).filter(|&(_, at)| at < files.len());
        let (roles, required) = (roles.collect(), files.len());
        Layout { roles, required, has_bare_names: true, ..Layout::new(files.len(), &[]) }
    }
}

/// Telling a plan takes a parse, which a large task is spared.
pub(crate) fn holds_plan(file: &InputFile) -> bool {
    part_of(&file.content).is_none() && !is_sas(&file.content) && is_plan(&file.name, &file.content)
}

/// Adds the task that is only `kept` to a plan that is `given` without one, so they are read together.
pub(crate) fn add_kept_task(given: &mut Vec<InputFile>, kept: &mut Vec<InputFile>) {
    let is_task = |file: &InputFile| part_of(&file.content).is_some() || is_sas(&file.content);
    if kept.iter().any(is_task) && !given.iter().any(is_task) && given.iter().any(holds_plan) {
        given.extend(kept.extract_if(.., |file| is_task(file)));
    }
}

/// Takes the plan out of a task's files. Without one there, a plan that is kept is the task's.
pub(crate) fn take_plan(
    files: &mut Vec<InputFile>,
    from: &Gathering,
) -> Result<Option<InputFile>, InputError> {
    if let Some(file) = files.iter().find(|file| file.is_utf16()) {
        return Err(InputError::Utf16(file.path.clone()));
    }
    let given = files.iter().position(holds_plan).filter(|_| files.len() > 1);
    let kept =
        || from.kept.iter().find(|it| it.kind != FileKind::Folder && holds_plan(it)).cloned();
    Ok(given.map(|position| files.remove(position)).or_else(kept))
}

fn gather_definitions(files: &mut Vec<InputFile>, from: &mut Gathering) -> Result<(), InputError> {
    if let [given] = &files[..]
        && let Some(part) = part_of(&given.content)
    {
        let is_other = |kept: &&InputFile| part_of(&kept.content).is_some_and(|own| own != part);
        files.extend(from.kept.iter().find(is_other).cloned());
    }
    let parts: Vec<_> = files.iter().map(|file| part_of(&file.content)).collect();
    match parts[..] {
        [Some(Part::Problem) | None] => files.insert(0, domain_of(&files[0], from)?),
        [Some(Part::Problem), Some(Part::Domain) | None] | [None, Some(Part::Domain)] => {
            files.swap(0, 1)
        }
        [_] | [_, _] => {}
        _ => {
            let cause = format!("a PDDL task is a domain and a problem, not {} files", files.len());
            return Err(InputError::Files(cause));
        }
    }
    Ok(())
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
