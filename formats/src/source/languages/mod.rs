//! The tables of the languages. Each is behind the Cargo feature that brings its grammar.

#[cfg(any(feature = "lang-c", feature = "lang-cpp"))]
mod c;
mod data;
#[cfg(feature = "lang-javascript")]
mod javascript;
#[cfg(feature = "lang-python")]
mod python;
#[cfg(feature = "lang-rust")]
mod rust;

use super::Language;

/// Of two languages with the same extension the first gets it: a `.h` file may hold C++.
pub static ALL: &[Language] = &[
    #[cfg(feature = "lang-cpp")]
    c::CPP,
    #[cfg(feature = "lang-c")]
    c::C,
    #[cfg(feature = "lang-javascript")]
    javascript::JAVASCRIPT,
    #[cfg(feature = "lang-json")]
    data::JSON,
    #[cfg(feature = "lang-python")]
    python::PYTHON,
    #[cfg(feature = "lang-rust")]
    rust::RUST,
    #[cfg(feature = "lang-toml")]
    data::TOML,
    #[cfg(feature = "lang-xml")]
    data::XML,
    #[cfg(feature = "lang-yaml")]
    data::YAML,
];

/// What a table leaves out.
const DEFAULTS: Language = Language {
    name: "",
    description: "",
    extensions: &[],
    grammar: || unreachable!("every table names its grammar"),
    node_types: "",
    roles: &[],
    smallest: &[],
    synonyms: &[],
    empty_bodies: &[],
    filler: "",
    terminator: "",
    needs_declarations: false,
    type_errors: |_| Vec::new(),
    library_types: &[],
    indentation_matters: false,
    has_line_markers: false,
    has_brackets: true,
    has_tags: false,
    most_bytes: 32 << 20,
    indent: Some("    "),
};
