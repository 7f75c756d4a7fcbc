//! One evaluation of the input as it is.

use std::num::NonZeroUsize;
use std::sync::Arc;

use panga_coordinator::Dispatcher;
use panga_proto::{Evaluation, Evaluator, Job, Limits};

use crate::config::RunConfig;
use crate::evaluator::PreparedEvaluator;
use crate::session::Session;
use crate::{Error, Event, Listener, describe, input};

const SHOWN_OUTPUT: u32 = 64 << 10;

/// One evaluation, with all that it takes to explain it.
pub struct Checked {
    /// With the conditions that the user gave.
    pub evaluator: Evaluator,
    /// How its commands ran.
    pub evaluation: Evaluation,
    /// The limits that they ran under.
    pub limits: Limits,
    /// The behaviour in words if the input shows one, and otherwise advice.
    pub behaviour: Result<String, String>,
}

/// Evaluates the input once, as a reduction with these settings would.
pub fn check(config: &RunConfig, listener: &mut dyn Listener) -> Result<Checked, Error> {
    config.validate()?;
    let input = input::read(config, listener)?;
    input.parse()?;
    let mut prepared = PreparedEvaluator::new(config, &input, &input.arguments())?;
    let one_job = Some(NonZeroUsize::MIN);
    let mut session = Session::new(&config.session, Arc::default(), listener);
    let mut environment = config.environment.open(one_job, &prepared, &session.handle)?;
    let evaluator = prepared.evaluator.clone();
    session.emit(Event::CommandsResolved(&evaluator));

    let job = |caps| Job {
        kept_output: SHOWN_OUTPUT,
        ..prepared.job(input.contents(), prepared.first_limits(caps))
    };
    let (evaluation, limits) =
        Dispatcher::new(&mut *environment, &mut session).evaluate_within_caps(job)?;
    let behaviour = if prepared.shown_behaviour(&evaluation).is_some() {
        prepared.settle(evaluation.ending());
        Ok(describe::behaviour(&prepared.evaluator))
    } else {
        Err(prepared.advice(&evaluation))
    };
    Ok(Checked { evaluator, evaluation, limits, behaviour })
}
