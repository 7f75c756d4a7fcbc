//! `remove-line-markers`: the lines such as `# 12 "file.h"` in preprocessed C and C++. They can
//! stand in the middle of any expression, where the grammars do not expect them.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::source::Source;
use crate::text::{Rule, Span, Text, Textual};
use crate::{About, Edits, Stage, counted};

pub struct RemoveLineMarkers;

impl Rule<Source> for RemoveLineMarkers {
    type Cut = [Span; 1];

    fn about(&self) -> About {
        About::new("remove-line-markers", Stage::Shortcut, "Remove a preprocessor's line markers")
    }

    fn cuts(&self, source: &Arc<Source>) -> Edits<Self::Cut> {
        let mut markers = Vec::new();
        for (body, _) in source.bodies().filter(|(_, language)| language.has_line_markers) {
            let mut start = body.start;
            for line in source.text()[body].lines_with_terminator() {
                let end = start + line.len() as u32;
                if matches!(line, [b'#', b' ', b'0'..=b'9', ..]) || line.starts_with(b"#line ") {
                    markers.push([Span { start, end }]);
                }
                start = end;
            }
        }
        markers.into()
    }

    fn message(&self, count: usize, _: &Text, _: &Text) -> String {
        format!("Removed {}.", counted(count, "line marker"))
    }
}
