//! `panga generators`: one generator a line, its name and then its description.

use anyhow::Result;
use panga_engine::config::flags;
use panga_formats::registry;

#[derive(clap::Args)]
pub struct Generators {
    /// Only those of this format
    #[arg(long, value_parser = flags::formats())]
    format: Option<String>,
}

impl Generators {
    pub fn run(self) -> Result<()> {
        let chosen = self.format.as_deref();
        for format in
            registry::all().filter(|format| chosen.is_none_or(|name| name == format.name()))
        {
            let label =
                if chosen.is_none() { format!("[{}] ", format.name()) } else { String::new() };
            for about in format.generators() {
                let request = if about.on_request { " (on request)" } else { "" };
                say!("{:31} {label}{}{request}", about.name, about.description);
            }
        }
        Ok(())
    }
}
