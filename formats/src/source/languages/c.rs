//! C and C++, which share a table: the grammar of C++ extends that of C.

use super::super::role::Role::*;
use super::{DEFAULTS, Language};

#[cfg(feature = "lang-c")]
pub const C: Language = Language {
    name: "c",
    description: "C",
    extensions: &["c", "h", "i"],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    node_types: tree_sitter_c::NODE_TYPES,
    ..SHARED
};

#[cfg(feature = "lang-cpp")]
pub const CPP: Language = Language {
    name: "cpp",
    description: "C++",
    extensions: &["cpp", "cc", "cxx", "c++", "C", "ii", "h", "hpp", "hh", "hxx", "tcc", "cu"],
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    node_types: tree_sitter_cpp::NODE_TYPES,
    ..SHARED
};

const SHARED: Language = Language {
    roles: &[
        (
            Block,
            "translation_unit compound_statement declaration_list field_declaration_list
             case_statement requirement_seq preproc_if preproc_ifdef preproc_else preproc_elif",
        ),
        (
            Optional,
            "virtual base_class_clause>access_specifier template_declaration>requires_clause",
        ),
        (
            Required,
            "case_statement.value function_definition.body function_definition.type
             declaration.type sizeof_expression.type sizeof_expression.value
             qualified_identifier.scope namespace_definition.name preproc_call.argument
             default_method_clause delete_method_clause",
        ),
        (NonEmpty, "enumerator_list"),
        (Misplaced, "function_definition>identifier function_definition>field_identifier"),
        (Comment, "comment"),
        (Number, "number_literal"),
        (String, "string_literal raw_string_literal char_literal"),
        (Words, "preproc_arg"),
        (
            Name,
            "identifier type_identifier field_identifier namespace_identifier statement_identifier",
        ),
        (TypeName, "type_identifier"),
        (Member, "field_identifier qualified_identifier.name"),
        (
            Binding,
            "*.declarator enumerator.name alias_declaration.name concept_definition.name
             preproc_def.name preproc_function_def.name preproc_params. type_parameter_declaration.
             variadic_type_parameter_declaration. optional_type_parameter_declaration.name
             namespace_alias_definition.name",
        ),
        (Variable, "namespace_definition.name labeled_statement.label"),
        (
            Tag,
            "struct_specifier.name class_specifier.name union_specifier.name enum_specifier.name",
        ),
        (
            Pattern,
            "reference_declarator. parenthesized_declarator. structured_binding_declarator.
             variadic_declarator. attributed_declarator. qualified_identifier.name
             template_function.name template_type.name",
        ),
        (
            Declaration,
            "function_definition declaration template_declaration template_instantiation
             type_definition using_declaration friend_declaration static_assert_declaration
             enum_specifier",
        ),
        (Type, "*.type"),
        (
            Scalar,
            "primitive_type sized_type_specifier placeholder_type_specifier enum_specifier
             pointer_declarator",
        ),
        (Scope, "compound_statement for_statement for_range_loop"),
        (
            Value,
            "init_declarator.value type_definition.type alias_declaration.type preproc_def.value
             preproc_function_def.value",
        ),
        (Function, "function_definition lambda_expression"),
        (Parameters, "parameter_list template_parameter_list preproc_params"),
        (Arguments, "argument_list template_argument_list"),
        (Return, "return_statement"),
        (
            Place,
            "assignment_expression.left call_expression.function field_expression.argument
             subscript_expression.argument update_expression.argument pointer_expression.argument
             init_declarator>argument_list",
        ),
        (Operator, "binary_expression assignment_expression conditional_expression"),
        (Loop, "for_statement for_range_loop while_statement do_statement switch_statement"),
        (NeedsLoop, "break_statement continue_statement case_statement"),
        (
            NeedsFunction,
            "compound_statement expression_statement return_statement if_statement for_statement
             for_range_loop while_statement do_statement switch_statement labeled_statement
             goto_statement try_statement throw_statement",
        ),
        (Flat, "preproc_if preproc_ifdef preproc_else preproc_elif"),
        (Clause, "#endif preproc_else preproc_elif"),
        (Line, "preproc_def preproc_function_def preproc_include preproc_call #endif"),
        (Verbatim, "preproc_def preproc_function_def preproc_include preproc_call operator_name"),
    ],
    smallest: &[
        ("number_literal", "0"),
        ("primitive_type", "int"),
        ("expression_statement", ";"),
        ("type_descriptor", "int"),
        ("number_literal", "1"),
    ],
    synonyms: &[("typename", "class", ""), ("class", "struct", "public")],
    empty_bodies: &["{}", ";"],
    terminator: ";",
    needs_declarations: true,
    type_errors: super::super::typecheck::errors,
    library_types: &["_t", "bool"],
    has_line_markers: true,
    ..DEFAULTS
};
