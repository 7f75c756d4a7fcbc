#![no_main]

use panga_proto::codec;
use panga_proto::message::{Envelope, File, Message, Payload};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(Envelope::Message { sender, message }) = codec::open(data) else { return };
    let sealed = codec::seal(sender, &message).expect("what was read can be sent");
    if let Message::Job { job, .. } = &message {
        for file in &job.files {
            if let File::Derived { delta, patch: Payload::Inline(patch), .. } = file {
                let _ = delta.apply(data, patch);
            }
        }
    }
    assert_eq!(codec::open(&sealed).unwrap(), Envelope::Message { sender, message });
});
