//! Files that only plug-ins understand. They have no generators and no measure, so a successor need
//! not be smaller.

use crate::input::InputFile;
use crate::registry::{self, FileFormat};
use crate::{About, AnyGenerator, AnyState, Bytes, Format, ReadError, State, counted};

struct Opaque(Vec<Bytes>);

impl State for Opaque {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self(files))
    }

    fn write(&self) -> Vec<Bytes> {
        self.0.clone()
    }
}

impl Format for Opaque {
    const NAME: &'static str = "opaque";
    const UNIT: &'static str = "byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        Vec::new()
    }

    fn summary(&self) -> String {
        counted(self.0.iter().map(Bytes::len).sum(), "byte")
    }

    fn smallest(&self) -> Vec<Bytes> {
        vec![Bytes::new(); self.0.len()]
    }
}

pub(crate) struct OpaqueFormat;

impl FileFormat for OpaqueFormat {
    fn name(&self) -> &'static str {
        Opaque::NAME
    }

    fn description(&self) -> &'static str {
        "Files that only plug-ins edit"
    }

    fn generators(&self) -> Vec<About> {
        Vec::new()
    }

    fn detects(&self, file: &InputFile) -> bool {
        file.has_extension(Opaque::NAME)
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Opaque>(files)
    }
}
