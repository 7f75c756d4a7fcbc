//! `panga successors`: writes what each single edit of a generator gives.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use panga_engine::config::{InputConfig, PluginConfig, RunConfig};
use panga_engine::output::write_result;
use panga_engine::{generators, input};
use panga_formats::{Entry, Stage, State, Successor, Successors as List, counted};

use super::print_notices;

#[derive(clap::Args)]
pub struct Successors {
    #[command(flatten)]
    input: InputConfig,

    /// The generator, as `panga generators` lists it
    #[arg(long, value_name = "NAME")]
    generator: String,

    /// The successors go into its subfolders 1, 2 and so on
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,

    /// Write at most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    /// The seed that plug-ins get
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Plug-ins")]
    seed: u64,

    #[command(flatten)]
    plugins: PluginConfig,
}

impl Successors {
    pub fn run(self) -> Result<()> {
        let mut config = RunConfig { input: self.input, ..RunConfig::default() };
        (config.generators.plugins, config.search.seed) = (self.plugins, Some(self.seed));
        config.generators.generators = vec![self.generator.clone()];
        let input = &input::read(&config, &mut print_notices)?;
        let state = Arc::new(input.parse()?);
        let all =
            generators::available(&config, input, &state, Arc::default(), &mut print_notices)?;
        let generators = generators::choose(input, all, std::slice::from_ref(&self.generator))?;
        let cannot_write = || format!("cannot write to {}", self.out.display());
        std::fs::create_dir_all(&self.out).with_context(cannot_write)?;

        let mut written = 0;
        for generator in &generators {
            let (name, list) = (&generator.about().name, generator.successors(&state));
            let mut entries = entries(&list, &state, generator.about().stage == Stage::Detour);
            while self.limit != Some(written)
                && let Some(entry) = entries.next()
            {
                match entry {
                    Entry::Successor(Successor { state, message }) => {
                        written += 1;
                        let folder = self.out.join(written.to_string());
                        write_result(&folder, input, state.write()).with_context(cannot_write)?;
                        say!("{}: {message}", folder.display());
                    }
                    Entry::Useless(why) => warn!("Passed over a successor, as {why}."),
                    Entry::End(Some(fault)) => bail!("the generator `{name}` {fault}"),
                    Entry::End(None) => {}
                }
            }
        }
        say!("Wrote {}.", counted(written, "successor"));
        Ok(())
    }
}

/// What a lazy list holds, or else what single edits give: smaller states, unless they are detours.
fn entries<'a, S: State>(
    list: &'a List<S>,
    state: &'a S,
    is_detour: bool,
) -> Box<dyn Iterator<Item = Entry<Arc<S>>> + 'a> {
    let edits = match list {
        List::Lazy(list) => return Box::new(list.drain()),
        List::Edits(edits) => edits,
    };
    let measure = state.measure();
    Box::new((0..edits.count()).filter_map(move |edit| {
        let successor = edits.apply(&[edit]).filter(|it| is_detour || it.measure() < measure)?;
        let message = edits.message(&[edit], state, &successor);
        Some(Entry::Successor(Successor::new(Arc::new(successor), message)))
    }))
}
