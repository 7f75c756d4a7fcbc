//! Generators in other programs. A plug-in is a process that lives as long as the run, and keeps
//! one list of successors or edits for each state that the search is looking at.

mod edits;
mod encoding;
mod process;
mod protocol;
mod session;

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub(crate) use self::encoding::Encoding;
use self::protocol::{Offered, Request};
use self::session::{List, Plugin};
use crate::input::Input;
use crate::{AnyGenerator, AnyState, Entry, Fault};

/// What a plug-in is told, and how long it is waited for.
#[derive(Clone)]
pub struct Settings {
    /// Gives the format, and the name of each of a state's files.
    pub input: Arc<Input>,
    /// For plug-ins that shuffle.
    pub seed: u64,
    /// The longest wait for one line.
    pub timeout: Duration,
    /// Ends any wait when it is set.
    pub stop: Arc<AtomicBool>,
}

/// Why a plug-in has no generators.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// There is no such program, or it cannot be run.
    #[error("cannot be run: {0}")]
    NotRun(#[from] io::Error),
    /// It ran, but did not name its generators.
    #[error(transparent)]
    Fault(#[from] Fault),
}

/// Runs `command` in a shell, and returns the generators that it offers. The process and its
/// children end when the last of them is dropped, or this program ends in any way.
pub fn start(command: &str, settings: Settings) -> Result<Vec<AnyGenerator<AnyState>>, StartError> {
    let (plugin, greeting) = Plugin::start(command, settings)?;
    let generator = |Offered { name, edits, may_grow }| match edits {
        true => edits::generator(plugin.clone(), name),
        false => lazy_generator(plugin.clone(), name).growing(may_grow),
    };
    Ok(greeting.generators.into_iter().map(generator).collect())
}

fn lazy_generator(plugin: Arc<Plugin>, name: String) -> AnyGenerator<AnyState> {
    AnyGenerator::from_sources(&name.clone(), move |state| {
        let (list, mut taken) = (List::new(&plugin, &name, state), 0);
        Box::new(move || {
            let next = list.converse(|process, is_new| {
                let mut ask = || list.ask(process, &Request::Next { list: list.id })?.next();
                for _ in 0..if is_new { taken } else { 0 } {
                    ask()?;
                }
                ask()?.map_or(Ok(Entry::End(None)), |offer| list.entry(offer))
            });
            taken += 1;
            next.unwrap_or_else(|fault| Entry::End(Some(fault)))
        })
    })
}

/// Stands in for a plug-in that did not start, so that a search reports it as it does any fault.
pub fn failed(command: &str, fault: Fault) -> AnyGenerator<AnyState> {
    AnyGenerator::from_sources(command, move |_| {
        let fault = fault.clone();
        Box::new(move || Entry::End(Some(fault.clone())))
    })
}
