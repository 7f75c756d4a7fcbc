//! A user's own state type and generator, on workers that know neither.

use std::path::Path;
use std::sync::Arc;

use panga::formats::text::Text;
use panga::{AnyGenerator, Command, Environment, Options, Pool, State, Successor};

use crate::broker;
use crate::fixture::{Fixture, METRICS, metric};

#[test]
fn a_lazy_generator_gives_the_same_result_on_a_pool() {
    let fixture = Fixture::new();
    fixture.write_input(44, 0);
    let _worker = fixture.worker("--slots 3");
    let search = |environment| {
        let drop_pair = AnyGenerator::lazy("drop-pair", |text: Arc<Text>| {
            let file = text.write().remove(0);
            (0..text.line_count() / 2).rev().map(move |pair| {
                let lines = file.split_inclusive(|&byte| byte == b'\n').enumerate();
                let rest = lines.filter(|(at, _)| at / 2 != pair).flat_map(|it| it.1.to_vec());
                Successor::new(Text::read(vec![rest.collect()]).unwrap(), "")
            })
        });
        let (text, check) = (panga::read([fixture.path("input")]), [fixture.path("check")]);
        panga::search(text.unwrap(), [drop_pair], Command::new(check), environment, Options::new())
    };
    let pool = Pool::new(broker::url(fixture.port)).name(&fixture.pool).ship(fixture.path("check"));
    let remote = search(Environment::pool(pool)).unwrap();
    assert_eq!(remote.line_count(), 6);
    assert_eq!(remote.write(), search(Environment::local()).unwrap().write());
}

#[test]
fn the_tutorial_ships_its_evaluator_program_to_the_workers() {
    let fixture = Fixture::new();
    let worker = fixture.worker(METRICS);
    fixture.write("list", "a\nb\nc\nb\n");
    let examples = Path::new(env!("CARGO_BIN_EXE_panga")).with_file_name("examples");
    let mut lines = std::process::Command::new(examples.join("lines"));
    lines.arg(fixture.path("list")).arg(examples.join("has-twins"));
    lines.env("PANGA_BROKER", broker::url(fixture.port)).env("PANGA_POOL", &fixture.pool);
    assert!(fixture.start(&mut lines).succeeds().ends_with("b\nb\n"));
    assert!(metric(&worker, r#"jobs_total{outcome="present"}"#) > 0);
}
