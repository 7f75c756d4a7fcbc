//! What a pool needs of a run's shipments, which may have been packed on another machine.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use panga_broker::transfer::{Store, Stored};
use panga_proto::Evaluator;

use super::ShipError;

/// The files that go to workers with the evaluator.
pub trait Shipping: Send {
    /// Puts the archives on offer.
    fn offer(&self, store: &Store) -> Result<Vec<Arc<Stored>>, ShipError>;

    /// The evaluator for workers: what points into a shipment points there on a worker too.
    fn for_workers(&self, evaluator: &Evaluator) -> Evaluator;
}

/// What [`Shipments`](super::Shipments) have given on the user's machine. The archives are passed
/// on unread, and no word is taken for a path.
#[derive(Clone)]
pub struct PackedShipments {
    /// The files that hold the archives.
    pub archives: Vec<PathBuf>,
    /// What each word of the evaluator is on a worker.
    pub words: HashMap<OsString, OsString>,
}

impl Shipping for PackedShipments {
    fn offer(&self, store: &Store) -> Result<Vec<Arc<Stored>>, ShipError> {
        let keep = |path: &PathBuf| {
            let kept = File::open(path).and_then(|file| store.keep_file(file));
            kept.map_err(|cause| ShipError { path: path.clone(), cause })
        };
        self.archives.iter().map(keep).collect()
    }

    fn for_workers(&self, evaluator: &Evaluator) -> Evaluator {
        let mut rewritten = evaluator.clone();
        for word in rewritten.words_mut() {
            if let Some(moved) = self.words.get(word) {
                word.clone_from(moved);
            }
        }
        rewritten
    }
}
