//! The dashboard's pictures, as SVG. They hold numbers only, and take their colours from the style sheet.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use maud::{Html, html};
use panga_proto::message::JobCounts;

use crate::monitor::Load;
use crate::short_duration;

const LEFT: f64 = 40.0;
const RIGHT: f64 = 1190.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 150.0;
/// The load is drawn over the shortest of these times that holds all that is known.
const SPANS_IN_MINUTES: [u64; 9] = [1, 2, 3, 4, 8, 12, 20, 40, 60];
const TICKS: u32 = 4;

/// Slots, busy slots and the queue over time.
pub fn load(history: &VecDeque<(Instant, Load)>) -> Html {
    let Some(((first, _), (now, _))) = history.front().zip(history.back()) else { return html! {} };
    let spans = SPANS_IN_MINUTES.map(|minutes| Duration::from_secs(60 * minutes));
    let span = spans.into_iter().find(|span| *now - *first <= *span).unwrap_or(*now - *first);
    let highest = history.iter().map(|(_, load)| load.slots.max(load.queue)).max().unwrap_or(0);
    let highest = highest.max(1).next_multiple_of(2);
    let x = |ago: Duration| (RIGHT - ago.div_duration_f64(span) * (RIGHT - LEFT)).round();
    let y = |count: u64| (BOTTOM - count as f64 / highest as f64 * (BOTTOM - TOP)).round();
    let steps = |count: fn(&Load) -> u64| {
        let points = history.iter().map(|(time, load)| (x(*now - *time), y(count(load))));
        format!("M{} {BOTTOM}{}H{RIGHT}", x(*now - *first), staircase(points))
    };
    html! {
        svg.load viewBox="0 0 1200 175" role="img" aria-label="Slots and queue over time" {
            @for count in [0, highest / 2, highest] {
                line x1=(LEFT) x2=(RIGHT) y1=(y(count)) y2=(y(count)) {}
                text x=(LEFT - 8.0) y=(y(count) + 4.0) text-anchor="end" { (count) }
            }
            @for ago in (1..TICKS).map(|tick| span * tick / TICKS) {
                text x=(x(ago)) y=(BOTTOM + 20.0) text-anchor="middle" { (short_duration(ago)) " ago" }
            }
            text x=(RIGHT) y=(BOTTOM + 20.0) text-anchor="end" { "now" }
            path.busy d={ (steps(|load| load.busy)) "V" (BOTTOM) } {}
            path.slots d=(steps(|load| load.slots)) {}
            path.queue d=(steps(|load| load.queue)) {}
        }
    }
}

/// A run's size until `seconds`. The scale is logarithmic, as in a report.
pub fn size(curve: &[(f64, u64)], seconds: f64) -> Html {
    let magnitude = |size: u64| (size as f64).ln_1p();
    let highest = curve.iter().map(|&(_, size)| magnitude(size)).fold(1.0, f64::max);
    let end = curve.iter().map(|&(time, _)| time).fold(seconds.max(0.001), f64::max);
    let y = |size| (31.0 - 29.0 * magnitude(size) / highest).round();
    let points = curve.iter().map(|&(time, size)| ((160.0 * time / end).round(), y(size)));
    html! {
        @if let Some(&(_, original)) = curve.first() {
            svg.size viewBox="0 0 160 32" role="img" aria-label="Size over time" {
                path d={ "M-2 34V" (y(original)) (staircase(points)) "H162V34" } {}
            }
        }
    }
}

/// The part that each outcome has among a worker's jobs.
pub fn outcomes(done: &JobCounts) -> Html {
    let total = done.by_outcome.iter().map(|&count| count as f64).sum::<f64>().max(1.0);
    let widths = done.by_outcome.map(|count| 160.0 * count as f64 / total);
    html! {
        svg.outcomes viewBox="0 0 160 12" role="img" aria-label="Outcomes of its jobs" {
            @for (at, outcome) in JobCounts::OUTCOMES.into_iter().enumerate() {
                rect class=(outcome) x=(widths[..at].iter().sum::<f64>()) width=(widths[at]) height="12" {}
            }
        }
    }
}

/// The moves of a path that keeps each height until the next point.
fn staircase(points: impl Iterator<Item = (f64, f64)>) -> String {
    let mut points = Vec::from_iter(points);
    points.dedup_by_key(|(_, y)| *y);
    points.into_iter().map(|(x, y)| format!("H{x}V{y}")).collect()
}
