//! The messages between Panga and a slot's supervisor, on their socket. Both are the same
//! program, so these messages need no version.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use panga_proto::{Evaluator, KeptFile, Limits, codec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::os::Confinement;

/// The first message that a supervisor gets.
#[derive(Serialize, Deserialize)]
pub struct SlotSettings {
    pub confinement: Option<Confinement>,
    /// Marks the slot's processes, so that they can be found if the supervisor dies.
    pub tag: u64,
}

/// Every later message. A supervisor answers each `Start` with one [`Outcome`].
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The jobs that follow use this evaluator.
    Prepare(Setup),
    /// The contents of the files follow on the socket.
    Start(Start),
    /// Stop the job with this folder, if it is still the present one.
    Cancel(#[serde(with = "panga_proto::raw_path")] PathBuf),
}

/// An evaluator that the policy admits.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub evaluator: Evaluator,
    /// The command's environment, less the variables that name its folder.
    pub environment: Vec<(OsString, OsString)>,
    /// The variables that name its folder.
    pub folder_variables: Vec<OsString>,
    /// [`Evaluator::writable`], without symbolic links.
    #[serde(with = "panga_proto::raw_path::list")]
    pub writable: Vec<PathBuf>,
}

/// A job, less its evaluator and the contents of its files.
#[derive(Serialize, Deserialize)]
pub struct Start {
    #[serde(with = "panga_proto::raw_path")]
    pub folder: PathBuf,
    pub file_sizes: Vec<u64>,
    #[serde(with = "panga_proto::raw_path::list")]
    pub shipped: Vec<PathBuf>,
    pub limits: Limits,
    pub kept_output: u32,
}

pub fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = codec::encode(message).map_err(io::Error::other)?;
    socket.write_all(&[&body.len().to_ne_bytes()[..], &body].concat())
}

/// Reads no further than the message's end, so that `poll` still tells whether another waits.
pub fn receive<T: DeserializeOwned>(mut socket: impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let length = usize::from_ne_bytes(length);
    if length > codec::MAX_MESSAGE_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length];
    socket.read_exact(&mut body)?;
    codec::decode(&body).map_err(io::Error::other)
}

/// Output files may be larger than a message, so their contents follow it on the socket.
pub fn send_outcome(mut socket: impl Write, mut outcome: Outcome) -> io::Result<()> {
    let contents: Vec<_> =
        outputs(&mut outcome).iter_mut().map(|file| file.content.take()).collect();
    let sizes: Vec<_> = contents.iter().map(|content| Some(content.as_ref()?.len())).collect();
    send(&mut socket, &(outcome, sizes))?;
    contents.iter().flatten().try_for_each(|content| socket.write_all(content))
}

pub fn receive_outcome(mut socket: impl Read) -> io::Result<Outcome> {
    let (mut outcome, sizes): (Outcome, Vec<Option<usize>>) = receive(&mut socket)?;
    for (file, size) in outputs(&mut outcome).iter_mut().zip(sizes) {
        if let Some(size) = size {
            let mut content = vec![0; size];
            socket.read_exact(&mut content)?;
            file.content = Some(content.into());
        }
    }
    Ok(outcome)
}

fn outputs(outcome: &mut Outcome) -> &mut [KeptFile] {
    match outcome {
        Outcome::Evaluated(evaluation) => &mut evaluation.outputs,
        _ => &mut [],
    }
}
