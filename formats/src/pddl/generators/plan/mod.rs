//! The generators for a task with a plan.

mod head;
mod steps;
mod tail;
mod times;
mod unplanned;

pub use head::ApplySteps;
pub use steps::RemoveSteps;
pub use tail::CutPlan;
pub use times::ShiftSteps;
pub use unplanned::RemoveUnplanned;
