//! Counts a generator's faults once the search has really reached them.

use panga_formats::{Fault, State};

use super::Search;
use crate::snapshot::ContentId;
use crate::{Observer, SearchError};

impl<S: State> Search<S> {
    pub(super) fn count_faults(&mut self, observer: &mut dyn Observer) -> Result<(), SearchError> {
        for (generator, fault) in self.root.given_up.iter() {
            if *fault == Fault::Interrupted {
                return Err(SearchError::Stopped);
            }
            self.tally.blame(*generator, fault, observer);
        }
        let logs = self.origin.generators.iter().map(|generator| generator.fault_log());
        for (generator, log) in logs.enumerate().filter_map(|(at, log)| Some((at, log?))) {
            for (state, fault) in log.take() {
                self.faults.push((generator, ContentId::of_state(&*state, &state.write()), fault));
            }
            let mut own = self.faults.iter().filter(|(owner, ..)| *owner == generator);
            if let Some((.., fault)) = own.find(|(_, state, _)| self.cycles.is_committed(*state)) {
                log.give_up();
                self.tally.blame(generator, fault, observer);
            }
        }
        Ok(())
    }
}
