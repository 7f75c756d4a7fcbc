//! The analysis and the generators of SMT-LIB.

use panga_formats::smt::Script;

use crate::state;

const ALL: fn(&str, &str) -> String = crate::all::<Script>;
const SINGLES: fn(&str, &str) -> Vec<String> = crate::singles::<Script>;

/// The successors of `(assert FORMULA)`, in a script whose other commands keep every name in use.
fn formulas(generator: &str, formula: &str) -> Vec<String> {
    let start =
        "(declare-const p Bool)(declare-const x Int)(declare-const s String)(show p x s)(assert ";
    let successors = SINGLES(generator, &format!("{start}{formula})"));
    let formula = |script: &String| Some(script.strip_prefix(start)?.strip_suffix(')')?.into());
    successors.iter().filter_map(formula).collect()
}

#[test]
fn wrong_sorts_and_malformed_terms_are_errors() {
    let errors = |formula| {
        state::<Script>(format!("(declare-const v (_ BitVec 8))(assert {formula})")).errors()
    };
    for right in
        ["(< 1 2.5)", "(= ((_ extract 3 0) v) #xf)", "(= (concat v #b1) (_ bv0 9))", "(own v)"]
    {
        assert_eq!(errors(right), 0, "{right}");
    }
    for wrong in [
        "1",
        "(= v #b1)",
        "(= ((_ extract 8 1) v) v)",
        "(not)",
        "(let () true)",
        "(v 1)",
        "(= (div 1.5 1) 1)",
    ] {
        assert_eq!(errors(wrong), 1, "{wrong}");
    }
}

#[test]
fn unused_declarations_go_with_those_that_only_they_use() {
    let source = "(declare-sort U 0)(declare-const u U)(define-fun f () U u)(declare-const p Bool)\
        (assert (let ((a 1)) (let ((b a) (c p)) (forall ((y Int)) c))))";
    assert_eq!(ALL("remove-unused", source), "(declare-const p Bool)(assert (let ((c p)) c))");
}

#[test]
fn an_edit_removes_the_declarations_that_it_leaves_unused_and_no_others() {
    let source = "(declare-const idle Int)\n(declare-const p Bool)\n(assert p)\n(check-sat)\n";
    assert_eq!(SINGLES("remove-assertions", source), ["(declare-const idle Int)\n(check-sat)\n"]);
}

#[test]
fn a_last_use_can_go_without_its_declaration() {
    let left = SINGLES("remove-last-uses", "(declare-const x Int)(assert (< x 1))(assert false)");
    let start = "(declare-const x Int)";
    let expected =
        [" (assert false)", "(assert true)(assert false)", "(assert (< 0 1))(assert false)"];
    assert_eq!(left, expected.map(|rest| format!("{start}{rest}")));
}

#[test]
fn an_assertion_whose_label_is_used_stays() {
    let source = "(assert (! true :named first))(check-sat-assuming (first))";
    assert!(SINGLES("remove-assertions", source).is_empty());
}

#[test]
fn push_and_pop_go_together() {
    let left = SINGLES("remove-commands", "(push 1)(assert false)(pop 1)(assert true)");
    assert_eq!(left, ["(assert true)", "(assert false) (assert true)"]);
    let twice = "(push)(declare-const x Int)(pop)(declare-const x Bool)";
    assert_eq!(SINGLES("remove-commands", twice), ["(declare-const x Bool)"]);
}

#[test]
fn operands_go_until_too_few_would_be_left() {
    assert_eq!(
        formulas("remove-operands", "(and p (< 1 2 x))"),
        ["(< 1 2 x)", "p", "(and p (< 2 x))", "(and p (< 1 x))", "(and p (< 1 2))"]
    );
    assert_eq!(ALL("remove-operands", "(assert (= 1 2 (+ 3 4)))"), "(assert (= 2 4))");
}

#[test]
fn a_subterm_is_hoisted_to_a_place_of_its_sort_where_its_variables_are_bound() {
    assert_eq!(
        formulas("hoist-terms", "(= (str.len (str.at s x)) 1)"),
        ["(= (str.len s) 1)", "(= x 1)"]
    );
    assert_eq!(
        formulas("hoist-terms", "(exists ((q Bool)) (or q p))"),
        ["(exists ((q Bool)) q)", "p"]
    );
}

#[test]
fn constants_have_the_sort_of_the_term() {
    let replaced = formulas("replace-by-constants", "(= (str.++ s s) s)");
    assert_eq!(replaced, ["true", "(= \"\" s)", "false", "(= \"a\" s)"]);
    let real = SINGLES("replace-by-constants", "(set-logic QF_LRA)(minimize (- 2.5))");
    assert_eq!(real[0], "(set-logic QF_LRA)(minimize 0)");
    assert_eq!(SINGLES("replace-by-constants", "(eval (concat #xab #x0))")[0], "(eval #x000)");
}

#[test]
fn a_term_becomes_a_variable_in_scope_or_a_new_one() {
    let source =
        "(push)(declare-const a Int)(pop)(declare-const b Int)(eval (abs 1))(declare-const c Int)";
    assert_eq!(SINGLES("replace-by-variables", source), [source.replace("(abs 1)", "b")]);
    assert_eq!(
        SINGLES("abstract-terms", "(eval (seq.unit 1))"),
        ["(declare-const a (Seq Int))\n(eval a)"]
    );
}

#[test]
fn a_variable_is_eliminated_by_its_equation_a_constant_or_another_variable() {
    let start = "(declare-const x Int)";
    let left = SINGLES(
        "eliminate-variables",
        &format!("{start}(declare-const y Int)(assert (= y (- x)))(eval y)"),
    );
    assert_eq!(left[0], format!("{start} (eval (- x))"));
    assert!(left.contains(&format!("{start} (assert (= 0 (- x)))(eval 0)")), "{left:?}");
    assert!(left.contains(&format!("{start} (assert (= x (- x)))(eval x)")), "{left:?}");
}

#[test]
fn definitions_are_inlined_through_each_other() {
    let source = "(define-sort N () Int)(define-fun neg ((n N)) N (- n))(define-fun twice ((n N)) N (+ n n))\
        (eval (let ((a (neg 1))) (let ((b (twice a))) (twice b))))";
    let shorter = ALL("inline-definitions", source);
    assert_eq!(shorter, "(define-fun twice ((n Int)) Int (+ n n))(eval (twice (twice (- 1))))");
    assert_eq!(ALL("expand-definitions", &shorter), "(eval (+ (+ (- 1) (- 1)) (+ (- 1) (- 1))))");
}

#[test]
fn a_parameter_goes_with_its_arguments() {
    let source = "(declare-fun f (Int Bool) Int)(eval (f (f 1 true) false))";
    assert_eq!(
        SINGLES("remove-parameters", source)[1],
        "(declare-fun f (Int) Int)(eval (f (f 1)))"
    );
    assert_eq!(ALL("remove-parameters", source), "(declare-fun f () Int)(eval f)");
}

#[test]
fn only_unused_constructors_go() {
    let source = "(declare-datatypes () ((T one two (more (rest T)))))(eval (is-two (rest two)))";
    assert_eq!(SINGLES("remove-parts", source), [source.replace("one ", "")]);
}

#[test]
fn the_last_attribute_takes_its_annotation_along() {
    assert_eq!(
        formulas("remove-parts", "(! p :named n :own 2)"),
        ["(! p :own 2)", "(! p :named n)"]
    );
    assert_eq!(formulas("remove-parts", "(! p :named n)"), ["p"]);
}

#[test]
fn patterns_go_with_their_quantifier() {
    let formula = "(forall ((y Int)) (! p :pattern ((- x))))";
    assert_eq!(formulas("remove-unused", formula), ["p"]);
    assert!(!formulas("hoist-terms", formula).iter().any(|hoisted| hoisted.starts_with("(!")));
}

#[test]
fn names_are_shortened_by_scope_and_collide_with_nothing() {
    let source = "(declare-datatype List ((nil)))(declare-const |the list| List)\
        (assert (and a (is-nil |the list|) (let ((|the list| 1)) (= |the list| |the list|))))";
    let renamed = "(declare-datatype c ((d)))(declare-const f c)(assert (and a (is-d f) (let ((b 1)) (= b b))))";
    assert_eq!(ALL("rename", source), renamed);
}

#[test]
fn bit_vectors_are_narrowed_with_their_constants() {
    let source = "(declare-const v (_ BitVec 32))(assert (= v (_ bv263 32) #x000000f2))";
    let narrowed = SINGLES("narrow-bit-vectors", source);
    assert!(narrowed.contains(&"(declare-const v (_ BitVec 4))(assert (= v #x7 #x2))".into()));
    let halves =
        "(declare-const v (_ BitVec 32))(assert (= v (concat ((_ extract 31 16) v) #x0001)))";
    let divided = "(declare-const v (_ BitVec 2))(assert (= v (concat ((_ extract 1 1) v) #b1)))";
    assert_eq!(SINGLES("narrow-bit-vectors", halves)[0], divided);
}

#[test]
fn commands_get_simpler_forms() {
    let source =
        "(set-logic QF_UFLIA)(define-fun f ((x Int)) Bool true)(check-sat-assuming ((f 1)))";
    let simpler = "(set-logic ALL) (declare-fun f (Int) Bool) (assert (f 1))\n(check-sat)";
    assert_eq!(ALL("simplify-commands", source), simpler);
    assert_eq!(ALL("merge-assertions", "(assert a)(assert b)(assert c)"), "(assert (and a b c))");
}

#[test]
fn operators_are_flattened_and_shortened() {
    assert_eq!(formulas("flatten-terms", "(or p (or p (and p p)))"), ["(or p p (and p p))"]);
    assert_eq!(formulas("replace-operators", "(str.prefixof s s)"), ["(= s s)"]);
}

#[test]
fn what_is_not_understood_is_edited_as_plain_lists() {
    assert_eq!(
        SINGLES("hoist-items", "(check-sat-using (then simplify))"),
        ["(check-sat-using simplify)"]
    );
    let unclosed = "(assert (not true)\n(check-sat)";
    assert!(SINGLES("remove-items", unclosed).contains(&"(assert\n(check-sat)".into()));
}

#[test]
fn quotes_hide_brackets_and_backslashes_escape_nothing() {
    let source = r#"(set-info :source |a ) b|)(echo "\")(echo "a"")")"#;
    assert_eq!(state::<Script>(source).errors(), 0);
    assert_eq!(SINGLES("remove-commands", source).len(), 3);
}
