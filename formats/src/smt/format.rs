//! SMT-LIB in the registry.

use super::Script;
use crate::input::InputFile;
use crate::registry::{self, FileFormat};
use crate::sexp::{Editable, ROOT};
use crate::{About, AnyGenerator, AnyState, Bytes, Format, ReadError, counted};

impl Format for Script {
    const NAME: &'static str = "smt";
    const UNIT: &'static str = "non-blank byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        super::generators::all()
    }

    fn summary(&self) -> String {
        let (commands, terms) =
            (self.tree().children(ROOT).count(), self.analysis().terms().count());
        format!("{}, {}", counted(commands, "command"), counted(terms, "term"))
    }

    fn smallest(&self) -> Vec<Bytes> {
        vec!["(check-sat)\n".into()]
    }
}

pub(crate) struct SmtFormat;

impl FileFormat for SmtFormat {
    fn name(&self) -> &'static str {
        Script::NAME
    }

    fn description(&self) -> &'static str {
        "A script in SMT-LIB 2"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Script>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        ["smt2", "smt", "sy"].iter().any(|extension| file.has_extension(extension))
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Script>(files)
    }
}
