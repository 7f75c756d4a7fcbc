//! Shows a run that is on the server: its log, with the panel below it on a terminal.

use panga_server::{Followed, Line, Progress, RunState};

use super::panel::{Panel, Status};
use super::upload::Upload;

pub struct RemoteDisplay {
    quiet: bool,
    panel: Option<Panel>,
    transfer: Upload,
}

impl RemoteDisplay {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, panel: None, transfer: Upload::with_server() }
    }

    pub fn show(&mut self, followed: Followed) {
        match followed {
            Followed::Line(Line::Warning(text)) => Panel::above(&self.panel, || warn!("{text}")),
            _ if self.quiet => {}
            Followed::Line(Line::Progress(text)) => Panel::above(&self.panel, || say!("{text}")),
            Followed::Transfer(done, total) => {
                self.transfer.advance(done, total, None).inspect(|line| say!("{line}"));
            }
            Followed::Run(run) if run.state != RunState::Running => self.panel = None,
            Followed::Run(run) if run.progress.unit.is_empty() => {}
            Followed::Run(run) => {
                self.panel = self.panel.take().or_else(Panel::on_terminal);
                let Progress {
                    size,
                    size_before,
                    ref unit,
                    ref doing,
                    seconds,
                    evaluations,
                    busy,
                    slots,
                    ..
                } = run.progress;
                if let Some(panel) = &mut self.panel {
                    let unit = &panga_engine::describe::printable(unit);
                    panel.show(&Status {
                        size,
                        size_before,
                        unit,
                        doing,
                        seconds,
                        evaluations,
                        busy,
                        slots,
                    });
                }
            }
        }
    }
}
