//! What a node means where it stands. The same symbol can be a type, an object and a keyword.

use super::words::Word;

/// The kinds of name. Each is a name space of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Type,
    Object,
    Predicate,
    Function,
    /// HDDL's compound tasks too.
    Action,
    Preference,
    Variable,
    Method,
    /// What orderings call a subtask.
    Label,
}

impl Kind {
    /// Its bit in a set of kinds.
    pub fn bit(self) -> u16 {
        1 << self as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Not understood, like everything within it.
    Opaque,
    /// A keyword, or a list that only gives structure.
    Syntax,

    // Symbols.
    Number,
    Requirement,
    /// The `-` before a type.
    Dash,
    DomainName,
    ProblemName,
    ActionName,
    ActionUse,
    MethodName,
    MethodUse,
    LabelName,
    LabelUse,
    TypeName,
    TypeUse,
    ObjectName,
    ObjectUse,
    PredicateName,
    PredicateUse,
    FunctionName,
    FunctionUse,
    PreferenceName,
    PreferenceUse,
    VariableName,
    VariableUse,
    /// A bare name in a comparison or an expression: an object, or a function without arguments.
    Operand,
    /// The number before a step of a plan.
    StartTime,
    /// The number in brackets after a step.
    StepDuration,
    /// The number that starts a line of a hierarchical plan.
    LineNumber,
    /// Such a number among the children of a [`Role::Decomposition`].
    ChildNumber,

    // Sections.
    Requirements,
    Types,
    /// Constants too.
    Objects,
    Predicates,
    Functions,
    /// Durative actions, processes and events too.
    Action,
    Derived,
    Init,
    Goal,
    Constraints,
    Metric,
    /// HDDL's `:task`.
    CompoundTask,
    Method,
    /// `:htn`, the tasks that a plan has to carry out.
    Network,
    /// An [`Role::Invocation`] in a plan, with its time and its duration.
    Step,
    /// A compound task in a hierarchical plan, with its method and its children. The line `root` has
    /// only children.
    Decomposition,

    /// A predicate or function with its typed variables, where it is declared or derived.
    Signature,
    /// The typed variables of an action or a quantifier.
    Variables,
    /// `(= ?duration TERM)`, or an inequality.
    Duration,
    /// `and` or `at` around durations.
    Durations,
    /// MA-PDDL's `(:private OWNER ...)` among declarations.
    Private,

    /// An action or a compound task with its arguments.
    Invocation,
    /// A label and an [`Role::Invocation`].
    Subtask,
    /// `and` around subtasks, or `()`.
    Subtasks,
    /// `(< LABEL LABEL)`, or the older `(LABEL < LABEL)`.
    Ordering,
    /// `and` around orderings, or `()`.
    Orderings,

    // Conditions.
    /// `()` too.
    And,
    Or,
    Not,
    Imply,
    Quantifier,
    /// `at start`, `over all`, `at end`.
    Timed,
    /// `always`, `sometime` and the like.
    Modal,
    Preference,
    Comparison,
    Atom,

    // Effects, and facts of the initial state.
    /// `and`, or `()`.
    Effects,
    /// `oneof`, `probabilistic` and the like.
    Choice,
    ForEach,
    When,
    /// `at start`, `at end`, `at 9.5`.
    TimedEffect,
    Assignment,
    /// `not` around an [`Role::Add`].
    Delete,
    Add,

    // Terms.
    Arithmetic,
    /// A function with its arguments, or `is-violated` with its preference.
    Call,
}

impl Role {
    /// The role of a section that starts with `keyword`.
    pub fn of_section(keyword: Word) -> Option<Self> {
        Some(match keyword {
            Word::REQUIREMENTS => Self::Requirements,
            Word::TYPES => Self::Types,
            Word::CONSTANTS | Word::OBJECTS => Self::Objects,
            Word::PREDICATES => Self::Predicates,
            Word::FUNCTIONS => Self::Functions,
            Word::ACTION | Word::DURATIVE_ACTION | Word::PROCESS | Word::EVENT => Self::Action,
            Word::DERIVED => Self::Derived,
            Word::INIT => Self::Init,
            Word::GOAL => Self::Goal,
            Word::CONSTRAINTS => Self::Constraints,
            Word::METRIC => Self::Metric,
            Word::TASK => Self::CompoundTask,
            Word::METHOD => Self::Method,
            Word::HTN => Self::Network,
            _ => return None,
        })
    }

    /// The kind of name that a symbol in this role declares.
    pub fn declares(self) -> Option<Kind> {
        Some(match self {
            Self::TypeName => Kind::Type,
            Self::ObjectName => Kind::Object,
            Self::PredicateName => Kind::Predicate,
            Self::FunctionName => Kind::Function,
            Self::ActionName => Kind::Action,
            Self::PreferenceName => Kind::Preference,
            Self::VariableName => Kind::Variable,
            Self::MethodName => Kind::Method,
            Self::LabelName => Kind::Label,
            _ => return None,
        })
    }

    /// The kinds of name that a symbol in this role may refer to.
    pub fn uses(self) -> &'static [Kind] {
        match self {
            Self::TypeUse => &[Kind::Type],
            Self::ObjectUse => &[Kind::Object],
            Self::PredicateUse => &[Kind::Predicate],
            Self::FunctionUse => &[Kind::Function],
            Self::PreferenceUse => &[Kind::Preference],
            Self::VariableUse => &[Kind::Variable],
            Self::ActionUse => &[Kind::Action],
            Self::MethodUse => &[Kind::Method],
            Self::LabelUse => &[Kind::Label],
            Self::Operand => &[Kind::Object, Kind::Function],
            _ => &[],
        }
    }

    /// The kind of name that a symbol in this role declares or most likely refers to.
    pub fn kind(self) -> Option<Kind> {
        self.declares().or(self.uses().first().copied())
    }

    /// Whether it is a section that has fields such as `:parameters`.
    pub fn has_fields(self) -> bool {
        matches!(self, Self::Action | Self::CompoundTask | Self::Method | Self::Network)
    }

    pub fn is_conjunction(self) -> bool {
        matches!(self, Self::And | Self::Effects | Self::Subtasks | Self::Orderings)
    }

    pub fn is_condition(self) -> bool {
        use Role::*;
        matches!(
            self,
            And | Or | Not | Imply | Quantifier | Timed | Modal | Preference | Comparison | Atom
        )
    }

    pub fn is_effect(self) -> bool {
        use Role::*;
        matches!(self, Effects | Choice | ForEach | When | TimedEffect | Assignment | Delete | Add)
    }
}
