//! What runs and workers of different machines and releases rely on.

mod caps;
mod delta;
mod wire;

use std::time::Duration;

use panga_proto::Limits;
use proptest::test_runner::{Config, RngSeed};

const LIMITS: Limits = Limits {
    wall_time: Some(Duration::from_millis(1500)),
    unloaded_time: None,
    cpu_time: Some(Duration::from_secs(2)),
    memory: 1 << 30,
    processes: 3,
    disk: 4 << 20,
    output: 5,
};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
