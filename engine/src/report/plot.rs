//! Size over time, as SVG. The scale of sizes is logarithmic, since most of an input goes at once
//! and most of the time goes on the rest.

use maud::{Html, html};

use super::Report;

const LEFT: f64 = 80.0;
const RIGHT: f64 = 770.0;
const TOP: f64 = 15.0;
const BOTTOM: f64 = 245.0;

pub fn plot(report: &Report) -> Html {
    let commits = report.commits.iter().map(|step| (step.seconds, step.size));
    let points: Vec<_> = std::iter::once((0.0, report.size_before)).chain(commits).collect();
    let magnitude = |size: u64| (size.max(1) as f64).log10();
    let magnitudes = || points.iter().map(|&(_, size)| magnitude(size));
    let least = magnitudes().fold(f64::MAX, f64::min).floor();
    let most = magnitudes().fold(0.0, f64::max).ceil().max(least + 1.0);
    let duration = report.seconds.max(0.001);
    let x = |seconds: f64| (LEFT + seconds / duration * (RIGHT - LEFT)).round();
    let y = |size| (BOTTOM - (magnitude(size) - least) / (most - least) * (BOTTOM - TOP)).round();

    let steps = points.iter().map(|&(seconds, size)| format!("H{}V{}", x(seconds), y(size)));
    let path = format!("M{LEFT} {}{}H{RIGHT}", y(report.size_before), steps.collect::<String>());
    let interval = round_interval(duration);
    let decimals = (-interval.log10()).ceil().max(0.0) as usize;
    html! {
        svg viewBox="0 0 800 275" role="img" aria-label="Size over time" {
            @for size in (least as u32..=most as u32).map(|power| 10u64.saturating_pow(power)) {
                line x1=(LEFT) x2=(RIGHT) y1=(y(size)) y2=(y(size)) {}
                text x=(LEFT - 8.0) y=(y(size) + 4.0) text-anchor="end" { (size) }
            }
            @for seconds in (0..=(duration / interval) as u32).map(|n| f64::from(n) * interval) {
                line x1=(x(seconds)) x2=(x(seconds)) y1=(BOTTOM) y2=(BOTTOM + 5.0) {}
                text x=(x(seconds)) y=(BOTTOM + 22.0) text-anchor="middle" {
                    (format!("{seconds:.decimals$} s"))
                }
            }
            text transform="translate(12 130) rotate(-90)" text-anchor="middle" { (report.unit) "s" }
            path d=(path) {}
        }
    }
}

/// One, two or five times a power of ten, such that at most eight of them fit into `span`.
fn round_interval(span: f64) -> f64 {
    let power = 10f64.powf((span / 8.0).log10().floor());
    let mut intervals = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    intervals.find(|interval| span / interval <= 8.0).unwrap_or(10.0 * power)
}
