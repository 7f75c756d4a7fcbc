//! Values and messages as bytes. Only this module knows that the encoding is bincode.
//! Every message opens with a header that no version of the protocol may change.

use bincode::config;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::message::{Attempt, Envelope, Message};
use crate::names::PeerId;

/// RabbitMQ 4 refuses anything larger.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// The largest value that [`decode_blob`] reads.
pub const MAX_BLOB_BYTES: usize = u32::MAX as usize;

/// Goes up with every change to the encoding or the meaning of a [`Message`].
pub const PROTOCOL_VERSION: u32 = 4;

const MAGIC: [u8; 5] = *b"panga";

/// Bytes that are no valid encoding, or a value that has none.
#[derive(Debug, thiserror::Error)]
#[error("malformed message: {0}")]
pub struct CodecError(String);

/// A run can tell from it that a worker speaks another version: a worker answers a message that it
/// cannot read with one that has a subject.
#[derive(Serialize, Deserialize)]
struct Header {
    magic: [u8; 5],
    version: u32,
    sender: PeerId,
    subject: Option<Attempt>,
}

/// The bytes that [`decode`] turns back into `value`.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, CodecError> {
    bincode::serde::encode_to_vec(value, config::standard())
        .map_err(|error| CodecError(error.to_string()))
}

/// The value in `bytes`. A length in them cannot claim more than [`MAX_MESSAGE_BYTES`].
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, CodecError> {
    decode_start(bytes).map(|(value, _)| value)
}

/// The value in a downloaded blob, which may be larger than a message.
pub fn decode_blob<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, CodecError> {
    bincode::serde::decode_from_slice(bytes, config::standard().with_limit::<MAX_BLOB_BYTES>())
        .map(|(value, _)| value)
        .map_err(|error| CodecError(error.to_string()))
}

fn decode_start<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), CodecError> {
    bincode::serde::decode_from_slice(bytes, config::standard().with_limit::<MAX_MESSAGE_BYTES>())
        .map(|(value, used)| (value, &bytes[used..]))
        .map_err(|error| CodecError(error.to_string()))
}

/// A message as it goes to the broker.
pub fn seal(sender: PeerId, message: &Message) -> Result<Vec<u8>, CodecError> {
    let subject = message.subject();
    let bytes =
        encode(&(Header { magic: MAGIC, version: PROTOCOL_VERSION, sender, subject }, message))?;
    check_size(&bytes)?;
    Ok(bytes)
}

/// What came from the broker.
pub fn open(bytes: &[u8]) -> Result<Envelope, CodecError> {
    check_size(bytes)?;
    let (Header { magic, version, sender, subject }, body) = decode_start(bytes)?;
    if magic != MAGIC {
        Err(CodecError("it is not from Panga".into()))
    } else if version == PROTOCOL_VERSION {
        Ok(Envelope::Message { sender, message: decode(body)? })
    } else {
        Ok(Envelope::OtherVersion { sender, version, subject })
    }
}

fn check_size(bytes: &[u8]) -> Result<(), CodecError> {
    if bytes.len() > MAX_MESSAGE_BYTES {
        return Err(CodecError(format!("{} bytes are over the limit of 16 MiB", bytes.len())));
    }
    Ok(())
}
