//! DIMACS CNF in the registry.

use super::Formula;
use super::reader::begins_as_cnf;
use crate::input::InputFile;
use crate::registry::{self, FileFormat};
use crate::{About, AnyGenerator, AnyState, Bytes, Format, ReadError, counted};

impl Format for Formula {
    const NAME: &'static str = "cnf";
    const UNIT: &'static str = "non-blank byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        super::generators::all()
    }

    fn summary(&self) -> String {
        let (variables, clauses) = (self.variables().len(), self.syntax().clauses.len());
        format!("{}, {}", counted(variables, "variable"), counted(clauses, "clause"))
    }

    fn smallest(&self) -> Vec<Bytes> {
        vec!["p cnf 0 0\n".into()]
    }
}

pub(crate) struct CnfFormat;

impl FileFormat for CnfFormat {
    fn name(&self) -> &'static str {
        Formula::NAME
    }

    fn description(&self) -> &'static str {
        "A formula in DIMACS CNF"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Formula>()
    }

    /// The extension alone does not decide, since MySQL and OpenSSL use it for their settings.
    fn detects(&self, file: &InputFile) -> bool {
        begins_as_cnf(&file.content, file.has_extension("cnf") || file.has_extension("dimacs"))
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Formula>(files)
    }
}
