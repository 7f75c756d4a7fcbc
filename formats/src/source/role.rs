//! What a language's table can say about a node, beyond what its grammar says.

/// A part that a node plays. A node can have any number of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A list whose elements each get a line: statements, members, entries.
    Block,
    /// A block that needs the language's filler when its last element goes.
    NonEmpty,
    /// An element of a list. Those of blocks and those between commas are found without the table.
    Element,
    /// Can go without a replacement, although the grammar does not say so.
    Optional,
    /// Cannot go without a replacement, although the grammar says so.
    Required,
    /// Is never hoisted or replaced, as the grammar does not tell it from its siblings.
    Fixed,
    /// Goes with the sibling that follows it, as an attribute in Rust does.
    Prefix,
    /// Is an error here, although the grammar accepts it.
    Misplaced,

    Comment,
    Number,
    String,
    /// Code inside a string.
    Interpolation,
    /// A token that holds names, such as the body of a macro.
    Words,

    Name,
    TypeName,
    /// A name that is looked up in an object, and so in no scope.
    Member,
    /// A name here is declared by the element around it.
    Binding,
    /// A name here is declared, but the element around it is more than its declaration.
    Variable,
    /// A name here is declared if a body or a semicolon follows, as in `struct name`.
    Tag,
    /// A name here is declared if one in the parent's place would be.
    Pattern,
    /// A declaration even if it declares no name, such as that of an operator.
    Declaration,
    /// Hides the names that are declared inside it.
    Scope,
    /// The type in a declaration.
    Type,
    /// A type or declarator of what a number can stand in for.
    Scalar,
    /// What a declaration gives its name to.
    Value,

    Function,
    Parameters,
    Arguments,
    Return,
    /// A place where a literal makes no sense, such as the left of an assignment.
    Place,
    /// An expression with an infix operator, which gets blanks and may need parentheses.
    Operator,
    /// What `break` can leave.
    Loop,
    NeedsLoop,
    NeedsFunction,

    /// A block that does not indent its elements.
    Flat,
    /// Starts a line at the depth of its parent, as `else` does in Python.
    Clause,
    /// Is followed by a line end.
    Line,
    /// Keeps the white space inside it.
    Verbatim,
    /// Keeps the white space around it.
    Text,

    // The parser gives the remaining roles.
    /// Anything but a keyword or punctuation.
    Named,
    Error,
    InFunction,
    InLoop,
}

/// A set of roles.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roles(u64);

impl Roles {
    pub fn has(self, role: Role) -> bool {
        self.0 & (1 << role as u8) != 0
    }

    pub fn set(&mut self, role: Role, is_set: bool) {
        self.0 = self.0 & !(1 << role as u8) | u64::from(is_set) << role as u8;
    }

    pub fn add(&mut self, role: Role, condition: bool) {
        self.0 |= u64::from(condition) << role as u8;
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
