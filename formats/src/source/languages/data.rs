//! JSON, TOML, XML and YAML.

use super::super::role::Role::*;
use super::{DEFAULTS, Language};

#[cfg(feature = "lang-json")]
pub const JSON: Language = Language {
    name: "json",
    description: "JSON",
    extensions: &["json", "jsonc", "jsonl", "ndjson", "geojson"],
    grammar: || tree_sitter_json::LANGUAGE.into(),
    node_types: tree_sitter_json::NODE_TYPES,
    roles: &[
        (Block, "document object array"),
        (NonEmpty, "document"),
        (Comment, "comment"),
        (Number, "number"),
        (String, "string"),
    ],
    smallest: &[("number", "0"), ("string", "\"\"")],
    filler: "0",
    most_bytes: super::super::outline::LARGE_FILE,
    indent: Some("  "),
    ..DEFAULTS
};

#[cfg(feature = "lang-toml")]
pub const TOML: Language = Language {
    name: "toml",
    description: "TOML",
    extensions: &["toml"],
    grammar: || tree_sitter_toml_ng::LANGUAGE.into(),
    node_types: tree_sitter_toml_ng::NODE_TYPES,
    roles: &[
        (Block, "document"),
        (Element, "table>pair table_array_element>pair"),
        (Fixed, "pair bare_key quoted_key dotted_key"),
        (Comment, "comment"),
        (Number, "integer float"),
        (String, "string quoted_key"),
        (Name, "bare_key"),
        (Clause, "table>pair table_array_element>pair"),
    ],
    smallest: &[("integer", "0")],
    has_brackets: false,
    indent: Some(""),
    ..DEFAULTS
};

#[cfg(feature = "lang-xml")]
pub const XML: Language = Language {
    name: "xml",
    description: "XML",
    extensions: &["xml", "xsd", "xsl", "xslt", "svg", "xhtml", "plist", "rng"],
    grammar: || tree_sitter_xml::LANGUAGE_XML.into(),
    node_types: tree_sitter_xml::XML_NODE_TYPES,
    roles: &[
        (Block, "document prolog content"),
        (Element, "Attribute"),
        (Fixed, "element. Attribute Name AttValue"),
        (Comment, "Comment"),
        (String, "AttValue CharData CData"),
        (Name, "Name"),
        (Flat, "prolog"),
        (Clause, "ETag document.root"),
        (
            Verbatim,
            "STag ETag EmptyElemTag XMLDecl doctypedecl PI StyleSheetPI CDSect EntityRef CharRef",
        ),
        (Text, "CharData CDSect EntityRef CharRef"),
    ],
    smallest: &[("element", "<a/>")],
    has_tags: true,
    has_brackets: false,
    indent: Some("  "),
    ..DEFAULTS
};

#[cfg(feature = "lang-yaml")]
pub const YAML: Language = Language {
    name: "yaml",
    description: "YAML",
    extensions: &["yaml", "yml"],
    grammar: || tree_sitter_yaml::LANGUAGE.into(),
    node_types: tree_sitter_yaml::NODE_TYPES,
    roles: &[
        (Block, "stream block_mapping block_sequence"),
        (Optional, "anchor tag --- ..."),
        (
            Required,
            "block_mapping_pair.key block_mapping_pair.value flow_pair.key flow_pair.value
             document>block_node document>flow_node",
        ),
        (Place, "block_mapping_pair.key flow_pair.key"),
        (Comment, "comment"),
        (Number, "integer_scalar float_scalar"),
        (String, "string_scalar double_quote_scalar single_quote_scalar block_scalar"),
        (Name, "anchor_name alias_name"),
        (Variable, "anchor_name"),
    ],
    smallest: &[("flow_node", "0"), ("block_node", "")],
    needs_declarations: true,
    indentation_matters: true,
    has_brackets: false,
    indent: None,
    ..DEFAULTS
};
