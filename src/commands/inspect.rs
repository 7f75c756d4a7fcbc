//! `panga inspect`: what Panga makes of an input.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use panga_engine::command::file_specs;
use panga_engine::config::{GeneratorConfig, InputConfig, PluginConfig, RunConfig};
use panga_engine::output::write_new;
use panga_engine::{describe, generators, input};
use panga_formats::{Entry, LazyList, State, Successors};

use super::print_notices;

/// How far a plug-in's list is followed, as it may have no end.
const MOST_SURVEYED: usize = 1000;

#[derive(clap::Args)]
pub struct Inspect {
    #[command(flatten)]
    input: InputConfig,

    /// Also write the parsed input back, into this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,

    #[command(flatten)]
    plugins: PluginConfig,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let generators = GeneratorConfig { plugins: self.plugins, ..Default::default() };
        let config = RunConfig { input: self.input, generators, ..RunConfig::default() };
        let input = &input::read(&config, &mut print_notices)?;
        let state = Arc::new(input.parse()?);
        if let Some(folder) = &self.write {
            write_new(folder, &file_specs(&input.files), &state.write())
                .with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        let mut paths: Vec<_> =
            input.files_to_store().into_iter().map(|file| file.path.into()).collect();
        paths.dedup();
        say!("Format: {}", input.format_name());
        say!("Files: {}", describe::command(&paths));
        input.reading(&state).inspect(|reading| say!("{reading}"));
        say!("Size: {}", state.in_unit(state.size()));
        say!("Contents: {}", state.summary());
        say!("Edits:");
        for generator in
            generators::available(&config, input, &state, Arc::default(), &mut print_notices)?
        {
            let (count, remark) = match generator.successors(&state) {
                Successors::Edits(edits) => (edits.count(), String::new()),
                Successors::Lazy(list) => survey(&list),
            };
            say!("  {:32}{count:>12}{remark}", generator.about().name);
        }
        Ok(())
    }
}

/// How many useful successors a list has, and what else there is to say of it.
fn survey<S: State>(list: &LazyList<S>) -> (usize, String) {
    let mut count = 0;
    for entry in list.drain() {
        match entry {
            Entry::Successor(_) if count == MOST_SURVEYED => return (count, " and more".into()),
            Entry::Successor(_) => count += 1,
            Entry::End(Some(fault)) => return (count, format!(", and then it {fault}")),
            Entry::Useless(_) | Entry::End(None) => {}
        }
    }
    (count, String::new())
}
