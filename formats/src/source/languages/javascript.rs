//! JavaScript, with JSX.

use super::super::role::Role::*;
use super::{DEFAULTS, Language};

pub const JAVASCRIPT: Language = Language {
    name: "javascript",
    description: "JavaScript",
    extensions: &["js", "mjs", "cjs", "jsx"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    node_types: tree_sitter_javascript::NODE_TYPES,
    roles: &[
        (Block, "program statement_block class_body switch_body switch_case switch_default"),
        (Element, "jsx_element. jsx_attribute"),
        (Optional, "async static"),
        (
            Required,
            "arrow_function.parameter arrow_function.parameters export_statement.declaration
             export_statement.value export_statement.source catch_clause.parameter
             jsx_opening_element.name jsx_closing_element.name import_clause optional_chain",
        ),
        (Comment, "comment html_comment hash_bang_line"),
        (Number, "number"),
        (String, "string template_string regex_pattern jsx_text"),
        (Interpolation, "template_substitution"),
        (
            Name,
            "identifier property_identifier shorthand_property_identifier statement_identifier
             shorthand_property_identifier_pattern",
        ),
        (Member, "property_identifier"),
        (
            Binding,
            "variable_declarator.name function_declaration.name generator_function_declaration.name
             class_declaration.name method_definition.name field_definition.property pair.key
             formal_parameters. import_specifier.name import_specifier.alias import_clause.
             namespace_import.",
        ),
        (
            Variable,
            "for_in_statement.left catch_clause.parameter arrow_function.parameter
             labeled_statement.label function_expression.name class.name",
        ),
        (
            Pattern,
            "array_pattern. object_pattern. rest_pattern. pair_pattern.value
             assignment_pattern.left object_assignment_pattern.left",
        ),
        (Scope, "statement_block for_statement for_in_statement catch_clause arrow_function"),
        (Value, "variable_declarator.value"),
        (
            Function,
            "function_declaration function_expression generator_function arrow_function
             generator_function_declaration method_definition",
        ),
        (Parameters, "formal_parameters"),
        (Arguments, "arguments"),
        (Return, "return_statement"),
        (
            Place,
            "assignment_expression.left augmented_assignment_expression.left
             call_expression.function member_expression.object subscript_expression.object
             update_expression.argument new_expression.constructor class_heritage.",
        ),
        (
            Operator,
            "binary_expression assignment_expression augmented_assignment_expression
             ternary_expression arrow_function",
        ),
        (Loop, "for_statement for_in_statement while_statement do_statement switch_statement"),
        (NeedsLoop, "break_statement continue_statement"),
        (NeedsFunction, "return_statement yield_expression"),
        (Verbatim, "regex jsx_element jsx_self_closing_element"),
    ],
    smallest: &[("number", "0"), ("empty_statement", ";"), ("number", "1")],
    synonyms: &[("const", "let", "")],
    empty_bodies: &["{}"],
    terminator: ";",
    indent: Some("  "),
    ..DEFAULTS
};
