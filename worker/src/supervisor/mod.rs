//! The process behind a slot. It runs one job at a time, and outlives Panga just long enough to
//! clean up. It is the running program started again, and takes over before `main`.

mod candidate;
mod clock;
mod conditions;
pub mod denials;
mod job;
mod meter;
mod output;
mod output_files;
mod pattern;
pub mod processes;
pub mod program;
mod step;
mod value;

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use panga_proto::Refusal;

use self::conditions::Conditions;
use self::denials::History;
use crate::ipc::{self, Request, Setup, SlotSettings};
use crate::os::{self, Host};
use crate::{Outcome, refusal};

/// The variable that makes a program a supervisor.
const MARKER: &str = "PANGA_SUPERVISOR";

/// Starts a supervisor. It ends when the socket closes.
pub fn start() -> io::Result<(UnixStream, Child)> {
    let (ours, theirs) = UnixStream::pair()?;
    // The program may need this to load at all.
    let library_path = std::env::vars_os().filter(|(name, _)| name == "LD_LIBRARY_PATH");
    let process = Command::new(os::own_program()?)
        // Without "panga" in it, so that killing Panga by name spares what cleans up after it.
        .arg0("job-supervisor")
        .env_clear()
        .envs(library_path)
        .env(MARKER, "1")
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok((ours, process))
}

// SAFETY: before `main` the C library is ready, and the supervisor needs nothing that Rust's own
// start-up does: it reads no arguments, and sets up its signals itself.
#[allow(unsafe_code)]
#[ctor::ctor(unsafe)]
fn take_over() {
    if std::env::var_os(MARKER).is_some() {
        std::process::exit(serve().is_err().into());
    }
}

/// An evaluator, ready for any number of jobs.
struct Prepared {
    setup: Setup,
    /// The conditions of each command.
    conditions: Vec<Conditions>,
}

fn serve() -> io::Result<()> {
    rustix::process::setsid()?;
    os::close_stray_descriptors();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let host = Host::new(ipc::receive::<SlotSettings>(&socket)?)?;
    let mut prepared: Result<Prepared, Refusal> = Err(refusal!("the job has no evaluator"));
    let mut history = History::default();
    loop {
        match ipc::receive(&socket)? {
            Request::Prepare(setup) => {
                history.select(&setup.evaluator);
                prepared = Conditions::of_each(&setup.evaluator)
                    .map(|conditions| Prepared { setup, conditions });
            }
            Request::Start(start) => {
                if host.was_told_to_end() {
                    return Ok(());
                }
                let mut contents = (&socket).take(start.file_sizes.iter().sum());
                let outcome = match &mut prepared {
                    Ok(prepared) => {
                        job::run(&host, prepared, history.current(), &start, &mut contents)?
                    }
                    Err(refusal) => Outcome::Refused(refusal.clone()),
                };
                io::copy(&mut contents, &mut io::sink())?;
                ipc::send_outcome(&socket, outcome)?;
            }
            Request::Cancel(_) => {}
        }
    }
}
