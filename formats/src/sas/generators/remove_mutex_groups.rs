//! `remove-mutex-groups`: a group goes, which changes no plan.

use super::removal::{Removal, facts_key};
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemoveMutexGroups;

impl Removal for RemoveMutexGroups {
    const NOUN: &'static str = "mutex group";

    fn about() -> About {
        About::new("remove-mutex-groups", Stage::Coarse, "Remove mutex groups")
    }

    fn count(task: &Task) -> usize {
        task.mutexes.len()
    }

    fn cuts(mutex_groups: Marks) -> Cuts {
        Cuts { mutex_groups, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        facts_key(task, &task.mutexes[position])
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        let names = task.mutexes[position].iter().map(|&fact| task.value_name(fact));
        Vec::from_iter(names).join(b" / ".as_slice())
    }
}
