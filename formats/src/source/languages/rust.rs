//! Rust.

use super::super::role::Role::*;
use super::{DEFAULTS, Language};

pub const RUST: Language = Language {
    name: "rust",
    description: "Rust",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    node_types: tree_sitter_rust::NODE_TYPES,
    roles: &[
        (
            Block,
            "source_file block declaration_list field_declaration_list enum_variant_list
             match_block",
        ),
        (Element, "macro_rule"),
        (Optional, "move unsafe"),
        (
            Required,
            "mod_item.body impl_item.body foreign_mod_item.body struct_item.body const_item.value
             static_item.value array_type.length array_expression.length scoped_use_list.path
             visibility_modifier.",
        ),
        (Prefix, "attribute_item"),
        (Comment, "line_comment block_comment shebang"),
        (Number, "integer_literal float_literal"),
        (String, "string_literal raw_string_literal char_literal"),
        (Name, "identifier type_identifier field_identifier shorthand_field_identifier"),
        (TypeName, "type_identifier"),
        (Member, "field_identifier scoped_identifier.name scoped_type_identifier.name"),
        (
            Binding,
            "function_item.name function_signature_item.name struct_item.name enum_item.name
             union_item.name trait_item.name type_item.name associated_type.name const_item.name
             static_item.name macro_definition.name enum_variant.name field_declaration.name
             let_declaration.pattern parameter.pattern closure_parameters. type_parameter.name
             const_parameter.name lifetime_parameter.name use_as_clause.alias",
        ),
        (Variable, "for_expression.pattern let_condition.pattern mod_item.name"),
        (
            Pattern,
            "tuple_pattern. slice_pattern. mut_pattern. ref_pattern. reference_pattern. lifetime.
             tuple_struct_pattern.",
        ),
        (Declaration, "impl_item use_declaration"),
        (Type, "*.type *.return_type let_declaration.value"),
        (Scalar, "primitive_type integer_literal binary_expression"),
        (Scope, "block for_expression"),
        (Value, "let_declaration.value const_item.value static_item.value type_item.type"),
        (Function, "function_item closure_expression"),
        (Parameters, "parameters closure_parameters type_parameters"),
        (Arguments, "arguments type_arguments"),
        (Return, "return_expression"),
        (
            Place,
            "assignment_expression.left compound_assignment_expr.left call_expression.function
             field_expression.value impl_item.trait impl_item.type trait_bounds. parameters.",
        ),
        (
            Operator,
            "binary_expression assignment_expression compound_assignment_expr type_cast_expression",
        ),
        (Loop, "for_expression while_expression loop_expression"),
        (NeedsLoop, "break_expression continue_expression"),
        (NeedsFunction, "return_expression let_declaration expression_statement"),
        (
            Verbatim,
            "token_tree macro_definition lifetime label attribute_item inner_attribute_item",
        ),
    ],
    smallest: &[
        ("unit_type", "()"),
        ("integer_literal", "0"),
        ("primitive_type", "u8"),
        ("string_literal", "\"\""),
        ("loop_expression", "loop{}"),
    ],
    // An endless loop has every type.
    empty_bodies: &["{loop{}}"],
    terminator: ";",
    needs_declarations: true,
    ..DEFAULTS
};
