//! S-expressions in the registry.

use super::generators::{self, literals, names};
use super::{Document, Editable, ROOT};
use crate::input::InputFile;
use crate::registry::{self, FileFormat};
use crate::{About, AnyGenerator, AnyState, Bytes, Format, ReadError, counted, text};

const EXTENSIONS: [&str; 14] = [
    "sexp", "lisp", "lsp", "el", "scm", "ss", "sld", "rkt", "clj", "cljs", "cljc", "edn", "wat",
    "wast",
];

impl Format for Document {
    const NAME: &'static str = "sexp";
    const UNIT: &'static str = "non-blank byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        let mut all = vec![
            generators::remove_comments(),
            generators::remove_forms(),
            generators::remove_items(),
            generators::hoist_items(),
            literals::shrink_literals(),
            names::rename_definitions(),
            generators::lay_out(),
        ];
        all.extend(text::fallback_generators());
        all
    }

    fn summary(&self) -> String {
        let tree = self.tree();
        let atoms = tree.nodes().filter(|&node| !tree.is_list(node)).count();
        format!("{}, {}", counted(tree.children(ROOT).count(), "form"), counted(atoms, "atom"))
    }

    fn smallest(&self) -> Vec<Bytes> {
        vec![Bytes::new()]
    }
}

pub(crate) struct SexpFormat;

impl FileFormat for SexpFormat {
    fn name(&self) -> &'static str {
        Document::NAME
    }

    fn description(&self) -> &'static str {
        "S-expressions, such as Lisp, Scheme or WebAssembly text"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Document>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        EXTENSIONS.iter().any(|extension| file.has_extension(extension))
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Document>(files)
    }
}
