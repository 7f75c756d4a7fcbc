//! Times what the search asks of each format: parsing, listing edits, applying them and printing.

mod inputs;

use std::sync::Arc;
use std::time::Duration;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use panga_formats::{
    AnyGenerator, Bytes, EditList, Format, ReadError, Stage, State, cnf, latex, pddl, records, sas,
    smt, text,
};

fn main() {
    // There are over a hundred benchmarks, so each is kept short.
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    time_format::<sas::Task>(&mut criterion, inputs::sas(10_000));
    time_format::<pddl::Task>(&mut criterion, inputs::pddl(10_000));
    time_format::<text::Text>(&mut criterion, inputs::text(10_000));
    time_format::<latex::Document>(&mut criterion, inputs::latex(10_000));
    time_format::<smt::Script>(&mut criterion, inputs::smt(10_000));
    time_format::<cnf::Formula>(&mut criterion, inputs::cnf(10_000));
    let schema = "[instance]\ne = ['node', 'node']\n[solution]\ns = ['node']\n";
    let (empty, _) = <records::Records>::clean(b"", schema.into(), 0).expect("the schema is valid");
    time_reading(&mut criterion, inputs::records(10_000), |files| empty.with_files(files));
    criterion.final_summary();
}

fn time_format<S: Format>(criterion: &mut Criterion, files: Vec<String>) {
    time_reading(criterion, files, S::read);
}

fn time_reading<S: Format>(
    criterion: &mut Criterion,
    files: Vec<String>,
    read: impl Fn(Vec<Bytes>) -> Result<S, ReadError>,
) {
    let files: Vec<_> = files.into_iter().map(Bytes::from).collect();
    let read = || read(files.clone()).expect("generated inputs are valid");
    let state = Arc::new(read());
    let mut group = criterion.benchmark_group(S::NAME);
    group.throughput(Throughput::Bytes(files.iter().map(|file| file.len() as u64).sum()));
    group.bench_function("parse", |bencher| bencher.iter(read));

    // An untouched state may only hand back its source, so this prints one with a single edit.
    let edited = || {
        let mut coarse = S::generators().into_iter().filter(|it| it.about().stage == Stage::Coarse);
        let successor = coarse.find_map(|generator| {
            let edits = generator.list(&state);
            edits.apply(&[edits.count().checked_sub(1)?])
        });
        successor.expect("generated inputs have something to remove")
    };
    group.bench_function("print", |bencher| {
        bencher.iter_batched_ref(edited, |state| state.write(), BatchSize::PerIteration);
    });

    for generator in S::generators() {
        let name = &generator.about().name;
        group.bench_function(BenchmarkId::new("list", name), |bencher| {
            // A state may keep what listing works out, so each round gets a new one.
            let fresh = || Arc::new(read());
            bencher.iter_batched_ref(fresh, |state| generator.list(state), BatchSize::PerIteration);
        });
        let edits = generator.list(&state);
        let chunk = first_chunk(&generator, &*edits);
        if !chunk.is_empty() {
            group.bench_function(BenchmarkId::new("apply", name), |bencher| {
                bencher.iter(|| edits.apply(&chunk));
            });
        }
    }
    group.finish();
}

/// The positions of as many edits as the search would try together.
fn first_chunk<S>(generator: &AnyGenerator<S>, edits: &dyn EditList<S>) -> Vec<usize> {
    let count = match generator.about().stage {
        Stage::Quadratic => edits.count().min(1),
        _ => edits.count().div_ceil(2),
    };
    (0..count).collect()
}
