//! Generators in other programs. A plug-in is a process that lives as long as the run, and keeps
//! one list of successors for each state that the search is looking at.

mod encoding;
mod process;
mod protocol;

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashSet;

pub(crate) use self::encoding::Encoding;
use self::process::Process;
use self::protocol::{Greeting, ListId, Offer, Reply, Request};
use crate::input::Input;
use crate::{AnyGenerator, AnyState, Entry, Fault, State, Successor, Useless};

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
    let (session, greeting) = Session::start(command, &settings)?;
    let session = Mutex::new(Some(session));
    let plugin = Arc::new(Plugin { command: command.into(), settings, session, lists: 0.into() });
    let generator = |offered: protocol::Offered| {
        let (plugin, name) = (plugin.clone(), offered.name.clone());
        AnyGenerator::from_sources(&offered.name, move |state| {
            let id = ListId(plugin.lists.fetch_add(1, Ordering::Relaxed));
            let mut list = List { plugin: plugin.clone(), name: name.clone(), id, state, taken: 0 };
            Box::new(move || list.next().unwrap_or_else(|fault| Entry::End(Some(fault))))
        })
    };
    Ok(greeting.generators.into_iter().map(generator).collect())
}

/// Stands in for a plug-in that did not start, so that a search reports it as it does any fault.
pub fn failed(command: &str, fault: Fault) -> AnyGenerator<AnyState> {
    AnyGenerator::from_sources(command, move |_| {
        let fault = fault.clone();
        Box::new(move || Entry::End(Some(fault.clone())))
    })
}

struct Plugin {
    command: String,
    settings: Settings,
    /// `None` from a fault until the next request.
    session: Mutex<Option<Session>>,
    lists: AtomicU64,
}

impl Plugin {
    fn session(&self) -> MutexGuard<'_, Option<Session>> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One life of the process.
struct Session {
    process: Process,
    open: HashSet<ListId>,
    ever_opened: usize,
}

impl Session {
    fn start(command: &str, settings: &Settings) -> Result<(Self, Greeting), StartError> {
        let mut process = Process::start(command, &settings.input.base)?;
        let line = process.receive(settings).map_err(|fault| match process.was_not_run() {
            Some(error) => StartError::NotRun(error),
            None => fault.into(),
        })?;
        Ok((Self { process, open: HashSet::default(), ever_opened: 0 }, Greeting::read(&line)?))
    }
}

/// The successors of one generator on one state.
struct List {
    plugin: Arc<Plugin>,
    name: String,
    id: ListId,
    state: Arc<AnyState>,
    taken: usize,
}

impl List {
    fn next(&mut self) -> Result<Entry<AnyState>, Fault> {
        let Plugin { command, settings, .. } = &*self.plugin;
        let mut current = self.plugin.session();
        loop {
            let mut session = match current.take() {
                Some(session) => session,
                None => match Session::start(command, settings) {
                    Ok((session, _)) => session,
                    Err(StartError::Fault(fault)) => return Err(fault),
                    Err(error) => return Err(Fault::Crashed(error.to_string())),
                },
            };
            match self.next_in(&mut session) {
                Ok(entry) => {
                    *current = Some(session);
                    self.taken += 1;
                    return Ok(entry);
                }
                // Another state may be to blame, and which others were looked at depends on timing.
                // So a fault counts only in a process that has seen this list alone.
                Err(fault) if session.ever_opened > 1 && fault != Fault::Interrupted => {}
                Err(fault) => return Err(fault),
            }
        }
    }

    fn next_in(&self, session: &mut Session) -> Result<Entry<AnyState>, Fault> {
        let settings = &self.plugin.settings;
        if session.open.insert(self.id) {
            session.ever_opened += 1;
            session.process.send(&Request::open(self.id, &self.name, &self.state, settings));
            for _ in 0..self.taken {
                self.ask(session)?;
            }
        }
        let Some(mut offer) = self.ask(session)? else { return Ok(Entry::End(None)) };
        let message = offer.message.take().unwrap_or_else(|| format!("Applied {}.", self.name));
        Ok(match self.state.with_files(offer.files(&self.state, &settings.input)?) {
            Ok(state) => Entry::Successor(Successor { state, message }),
            Err(error) => {
                let place = format!("{}:{error}", settings.input.files[error.file].name.display());
                Entry::Useless(Useless::Invalid(place))
            }
        })
    }

    fn ask(&self, session: &mut Session) -> Result<Option<Offer>, Fault> {
        session.process.send(&Request::Next { list: self.id });
        Reply::read(&session.process.receive(&self.plugin.settings)?, self.id)
    }
}

impl Drop for List {
    fn drop(&mut self) {
        if let Some(session) = &mut *self.plugin.session()
            && session.open.remove(&self.id)
        {
            session.process.send(&Request::Close { list: self.id });
        }
    }
}
