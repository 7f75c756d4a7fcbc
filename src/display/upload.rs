//! Shows an upload to the broker, or a transfer with the server: as a bar on a terminal, and elsewhere as a line now and then.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressStyle};

use super::panel::Panel;

const BAR: &str = "{prefix} {bar:20.cyan} {binary_bytes} of {binary_total_bytes}, {eta} left";
/// Also how long an upload may take without a word.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Upload {
    /// The bar, and when the last line was printed or the upload began.
    under_way: Option<(ProgressBar, Instant)>,
    is_with_server: bool,
}

impl Upload {
    pub fn with_server() -> Self {
        Self { is_with_server: true, ..Self::default() }
    }

    pub fn is_under_way(&self) -> bool {
        self.under_way.is_some()
    }

    /// Returns a line to print, if one is due.
    pub fn advance(&mut self, sent: u64, total: u64, panel: Option<&Panel>) -> Option<String> {
        if sent >= total {
            self.under_way.take().inspect(|(bar, _)| bar.finish_and_clear());
            return None;
        }
        let (bar, last_line) = self.under_way.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(BAR).expect("the template is valid");
            let prefix = if self.is_with_server { "Transferring" } else { "Uploading" };
            let bar = ProgressBar::new(total).with_style(style).with_prefix(prefix);
            (panel.map_or(bar.clone(), |panel| panel.add(bar)), Instant::now())
        });
        bar.set_length(total);
        bar.set_position(sent);
        (bar.is_hidden() && last_line.elapsed() >= LINE_INTERVAL).then(|| {
            *last_line = Instant::now();
            let [sent, total] = [sent, total].map(ByteSize);
            match self.is_with_server {
                true => format!("Transferred {sent} of {total}."),
                false => format!("Uploaded {sent} of {total} to the broker."),
            }
        })
    }
}
