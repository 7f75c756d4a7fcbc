//! The exchange of requests and answers with a plug-in, which is started anew after a fault.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;

use super::process::Process;
use super::protocol::{Greeting, ListId, Offer, Reply, Request};
use super::{Settings, StartError};
use crate::{AnyState, Entry, Fault, State, Successor, Useless};

pub struct Plugin {
    command: String,
    settings: Settings,
    /// `None` from a fault until the next request.
    session: Mutex<Option<Session>>,
    lists: AtomicU64,
}

impl Plugin {
    pub fn start(command: &str, settings: Settings) -> Result<(Arc<Self>, Greeting), StartError> {
        let (session, greeting) = Session::start(command, &settings)?;
        let session = Mutex::new(Some(session));
        Ok((Self { command: command.into(), settings, session, lists: 0.into() }.into(), greeting))
    }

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

/// The successors or the edits of one generator on one state.
pub struct List {
    pub id: ListId,
    pub state: Arc<AnyState>,
    plugin: Arc<Plugin>,
    name: String,
    settings: Settings,
}

impl List {
    pub fn new(plugin: &Arc<Plugin>, name: &str, state: Arc<AnyState>) -> Self {
        let id = ListId(plugin.lists.fetch_add(1, Ordering::Relaxed));
        let settings = plugin.settings.clone();
        Self { id, state, plugin: plugin.clone(), name: name.into(), settings }
    }

    /// The same list, whose answers are waited for even when the run is to stop.
    pub fn uninterrupted(mut self) -> Self {
        self.settings.stop = AtomicBool::new(false).into();
        self
    }

    /// Lets `exchange` talk to a process in which this list is open. It is told whether the list
    /// has only just been opened there.
    pub fn converse<T>(
        &self,
        mut exchange: impl FnMut(&mut Process, bool) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut current = self.plugin.session();
        loop {
            let mut session = match current.take() {
                Some(session) => session,
                None => match Session::start(&self.plugin.command, &self.settings) {
                    Ok((session, _)) => session,
                    Err(StartError::Fault(fault)) => return Err(fault),
                    Err(error) => return Err(Fault::Crashed(error.to_string())),
                },
            };
            let is_new = session.open.insert(self.id);
            if is_new {
                session.ever_opened += 1;
                let open = Request::open(self.id, &self.name, &self.state, &self.settings);
                session.process.send(&open);
            }
            match exchange(&mut session.process, is_new) {
                Ok(answer) => {
                    *current = Some(session);
                    return Ok(answer);
                }
                // Another state may be to blame, and which others were looked at depends on timing.
                // So a fault counts only in a process that has seen this list alone.
                Err(fault) if session.ever_opened > 1 && fault != Fault::Interrupted => {}
                Err(fault) => return Err(fault),
            }
        }
    }

    pub fn ask(&self, process: &mut Process, request: &Request) -> Result<Reply, Fault> {
        process.send(request);
        Reply::read(&process.receive(&self.settings)?, self.id)
    }

    /// Reads a successor that the plug-in has made.
    pub fn entry(&self, mut offer: Offer) -> Result<Entry<AnyState>, Fault> {
        let input = &self.settings.input;
        let message = offer.message.take().unwrap_or_else(|| self.usual_message());
        Ok(match self.state.with_files(offer.files(&self.state, input)?) {
            Ok(state) => Entry::Successor(Successor { state, message }),
            Err(error) => {
                let place = format!("{}:{error}", input.files[error.file].name.display());
                Entry::Useless(Useless::Invalid(place))
            }
        })
    }

    pub fn usual_message(&self) -> String {
        format!("Applied {}.", self.name)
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
