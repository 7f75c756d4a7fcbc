//! SAS+ tasks: reading, each generator, properties of random tasks, and a real planner's verdict.

mod generators;
mod model;
mod notation;
mod planner;
mod plans;
mod properties;
mod random;
mod reading;

use std::sync::Arc;

use panga_formats::sas::Task;
use panga_formats::{EditList, Format, State};

fn read(text: &str) -> Arc<Task> {
    Arc::new(Task::read(vec![text.to_owned().into()]).unwrap())
}

fn written(task: &Task) -> String {
    String::from_utf8(task.write().concat()).unwrap()
}

fn edits(task: &Arc<Task>, generator: &str) -> Box<dyn EditList<Task>> {
    Task::generators().iter().find(|any| any.about().name == generator).unwrap().list(task)
}
