//! `panga inspect`: what Panga makes of an input.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use panga_formats::{Entry, Format, LazyList, State, Successors};

use crate::command_line::Files;
use crate::describe;
use crate::input::{ForFormat, Input, InputOptions};
use crate::output::write_new;
use crate::plugins::PluginOptions;

/// How far a plug-in's list is followed, as it may have no end.
const MOST_SURVEYED: usize = 1000;

#[derive(clap::Args)]
pub struct Inspect {
    #[command(flatten)]
    input: InputOptions,

    /// Also write the parsed input back, into this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,

    #[command(flatten)]
    plugins: PluginOptions,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let input = self.input.read()?;
        input.format.dispatch((&self, &input))
    }
}

impl ForFormat for (&Inspect, &Input) {
    type Output = Result<()>;

    fn run_as<S: Format>(self) -> Result<()> {
        let (options, input) = self;
        let state = Arc::new(input.parse::<S>()?);
        if let Some(folder) = &options.write {
            write_new(folder, &input.names(), &state.write())
                .with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        let mut paths: Vec<_> = input.files.iter().map(|file| file.path.clone().into()).collect();
        paths.dedup();
        say!("Format: {}", S::NAME);
        say!("Files: {}", describe::command(&paths));
        say!("Size: {}", describe::size::<S>(describe::size_of(&*state)));
        say!("Contents: {}", state.summary());
        say!("Edits:");
        for generator in options.plugins.generators::<S>(input, 0)? {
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
