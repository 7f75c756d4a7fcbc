//! The intervals on which the members of a pool agree. Clocks are never compared across machines.

use std::time::Duration;

/// How often runs and workers announce themselves, and workers the jobs that they have.
pub const HEARTBEAT: Duration = Duration::from_secs(2);

/// After this long without news, a run takes a worker, another run or a job for lost.
pub const LEASE_TIME: Duration = Duration::from_secs(7);

/// After this long without news of a run, a worker stops its jobs.
pub const RUN_TIMEOUT: Duration = Duration::from_secs(20);
