//! Python.

use super::super::role::Role::*;
use super::{DEFAULTS, Language};

pub const PYTHON: Language = Language {
    name: "python",
    description: "Python",
    extensions: &["py", "pyi", "pyw"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    node_types: tree_sitter_python::NODE_TYPES,
    roles: &[
        (Block, "module block"),
        (NonEmpty, "block"),
        (Element, "decorator elif_clause concatenated_string."),
        (Optional, "async if_clause"),
        (Required, "assignment.right try_statement>block as_pattern.alias import_from_statement.name"),
        (Comment, "comment line_continuation"),
        (Number, "integer float"),
        (String, "string"),
        (Interpolation, "interpolation"),
        (Name, "identifier"),
        (Member, "attribute.attribute keyword_argument.name"),
        (
            Binding,
            "function_definition.name class_definition.name assignment.left parameters.
             lambda_parameters. default_parameter.name typed_default_parameter.name
             typed_parameter. aliased_import.alias import_statement.name import_from_statement.name",
        ),
        (Variable, "for_statement.left for_in_clause.left as_pattern.alias named_expression.name"),
        (
            Pattern,
            "pattern_list. tuple_pattern. list_pattern. list_splat_pattern.
             dictionary_splat_pattern. dotted_name. as_pattern_target>identifier",
        ),
        (
            Scope,
            "function_definition.body list_comprehension set_comprehension dictionary_comprehension
             generator_expression",
        ),
        (Value, "assignment.right"),
        (Function, "function_definition lambda"),
        (Parameters, "parameters lambda_parameters"),
        (Arguments, "argument_list"),
        (Return, "return_statement"),
        (Place, "call.function attribute.object subscript.value delete_statement. decorator."),
        (
            Operator,
            "binary_operator boolean_operator comparison_operator conditional_expression
             augmented_assignment named_expression",
        ),
        (Loop, "for_statement while_statement"),
        (NeedsLoop, "break_statement continue_statement"),
        (NeedsFunction, "return_statement yield await nonlocal_statement"),
        (Clause, "else_clause elif_clause except_clause finally_clause"),
        (Line, "decorator"),
        (Verbatim, "relative_import"),
    ],
    smallest: &[("integer", "0"), ("expression_statement", "0"), ("integer", "1")],
    empty_bodies: &["pass"],
    filler: "pass",
    indentation_matters: true,
    has_brackets: false,
    ..DEFAULTS
};
