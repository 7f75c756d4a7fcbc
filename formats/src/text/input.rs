//! Text in the registry: all files that no other format has claimed, as one state.

use super::Text;
use crate::input::InputFile;
use crate::registry::{self, FileFormat};
use crate::{About, AnyState, Format, ReadError};

pub(crate) struct TextFormat;

impl FileFormat for TextFormat {
    fn name(&self) -> &'static str {
        Text::NAME
    }

    fn description(&self) -> &'static str {
        "Any files, as bytes"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Text>()
    }

    fn detects(&self, _: &InputFile) -> bool {
        true
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Text>(files)
    }

    fn claim(&self, files: &[InputFile], _: bool) -> Vec<usize> {
        (0..files.len()).collect()
    }
}
