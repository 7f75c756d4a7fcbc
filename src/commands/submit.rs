//! `panga submit`: hands a run to the pool's server, and stays until its checks have passed.

use anyhow::Result;
use panga_engine::config::RunConfig;
use panga_engine::{Submission, describe};
use panga_server::{Remote, RunId, RunRecord};

use super::follow::{connect, exit_like};
use super::layers::ConfigOption;
use super::print_notices;
use crate::signals::Signals;

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.help("Only named in the `panga fetch` command that this prints")))]
pub struct Submit {
    #[command(flatten)]
    typed: RunConfig,

    #[command(flatten)]
    file: ConfigOption,
}

impl Submit {
    pub fn run(self) -> Result<()> {
        let config = self.file.under(self.typed, "submit")?;
        Submission::check(&config)?;
        let (id, quiet) = (RunId::random(), config.session.quiet);
        let mut remote = connect(&config.environment.broker, quiet)?;
        let submission = Submission::pack(&config, remote.store(), &mut print_notices)?;
        remote.stop_on(Signals::install()?.flag());
        let submitted = submit(&mut remote, id, submission);
        if submitted.is_err() && remote.withdraw(id).is_err() {
            warn!("The run may still be on the server. To remove it: panga cancel --delete {id}");
        }
        drop(remote);
        submitted?;
        if !quiet {
            let out = config.out.as_deref().unwrap_or("DIR".as_ref());
            say!("The run goes on without this terminal. To watch it: panga follow {id}");
            say!("For its result: panga fetch {id} --out {}", describe::command(&[out.into()]));
        }
        say!("{id}");
        Ok(())
    }
}

fn submit(remote: &mut Remote, id: RunId, submission: Submission) -> Result<()> {
    remote.submit(id, &submission)?;
    drop(submission);
    let is_accepted = |run: &RunRecord| run.progress.is_accepted;
    let run = remote.follow(id, is_accepted)?;
    if is_accepted(&run) { Ok(()) } else { exit_like(&run) }
}
