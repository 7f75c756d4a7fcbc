//! A language's grammar and table in the form that the parser looks things up in.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use serde::Deserialize;

use super::Language;
use super::role::{Role, Roles};

/// The grammar's number for a kind of node.
pub type Kind = u16;
/// The grammar's number for a field, or 0 for the children in none.
type Field = u16;

/// Stands for the kinds and fields that a grammar does not have.
const UNKNOWN: u16 = u16::MAX - 2;
const ANY_PARENT: Kind = u16::MAX - 3;

pub struct Grammar {
    pub language: &'static Language,
    pub parser: tree_sitter::Language,
    /// The language's smallest nodes.
    pub smallest: Vec<(Kind, &'static str)>,
    /// The kind of a statement that is only an expression.
    pub expression_statement: Kind,
    /// By kind.
    names: Vec<String>,
    slots: HashMap<(Kind, Field), Slot>,
    /// By parent and kind.
    kind_roles: HashMap<(Kind, Kind), Roles>,
    field_roles: HashMap<(Kind, Field), Roles>,
}

/// A place for children in a kind of node.
#[derive(Debug)]
pub struct Slot {
    /// Empty for the children in no field.
    pub field: String,
    pub is_required: bool,
    pub is_list: bool,
    /// Sorted.
    kinds: Vec<Kind>,
}

impl Slot {
    pub fn accepts(&self, kind: Kind) -> bool {
        self.kinds.binary_search(&kind).is_ok()
    }
}

impl Grammar {
    /// The grammar of `language`, which is prepared when it is first needed.
    pub fn of(language: &'static Language) -> &'static Self {
        static PREPARED: LazyLock<HashMap<&str, OnceLock<Grammar>>> = LazyLock::new(|| {
            Language::all().iter().map(|each| (each.name, OnceLock::new())).collect()
        });
        PREPARED[language.name].get_or_init(|| Self::new(language))
    }

    fn new(language: &'static Language) -> Self {
        let parser = (language.grammar)();
        let mut grammar = Self {
            language,
            smallest: language
                .smallest
                .iter()
                .map(|&(of, text)| (kind(&parser, of), text))
                .collect(),
            expression_statement: kind(&parser, "expression_statement"),
            names: (0..parser.node_kind_count() as Kind)
                .map(|kind| parser.node_kind_for_id(kind).unwrap_or_default().into())
                .collect(),
            slots: slots(&parser, language.node_types),
            kind_roles: HashMap::default(),
            field_roles: HashMap::default(),
            parser,
        };
        for &(role, patterns) in language.roles {
            for pattern in patterns.split_ascii_whitespace() {
                let (roles, key) = match Pattern::parse(&grammar.parser, pattern) {
                    Pattern::Kind(parent, kind) => (&mut grammar.kind_roles, (parent, kind)),
                    Pattern::Field(parent, field) => (&mut grammar.field_roles, (parent, field)),
                };
                roles.entry(key).or_default().set(role, true);
            }
        }
        grammar
    }

    pub fn name(&self, kind: Kind) -> &str {
        self.names.get(usize::from(kind)).map_or("", |name| name)
    }

    pub fn slot(&self, parent: Kind, field: Field) -> Option<&Slot> {
        self.slots.get(&(parent, field))
    }

    /// The roles that the table gives a node. One without a `field` has none for its place.
    pub fn roles(&self, parent: Kind, field: Option<Field>, kind: Kind) -> Roles {
        let under = |parent| {
            let by_field = field.and_then(|field| self.field_roles.get(&(parent, field)));
            self.kind_roles.get(&(parent, kind)).into_iter().chain(by_field).copied()
        };
        under(parent).chain(under(ANY_PARENT)).fold(Roles::default(), Roles::union)
    }

    pub fn is_misplaced(&self, parent: Kind, kind: Kind) -> bool {
        self.roles(parent, None, kind).has(Role::Misplaced)
    }
}

/// How a table names nodes: see [`Language::roles`].
enum Pattern {
    Kind(Kind, Kind),
    Field(Kind, Field),
}

impl Pattern {
    fn parse(parser: &tree_sitter::Language, pattern: &str) -> Self {
        let split = |sign| pattern.split_once(sign).filter(|(parent, _)| !parent.is_empty());
        match (split('>'), split('.')) {
            (Some((parent, child)), _) => Self::Kind(kind(parser, parent), kind(parser, child)),
            (_, Some(("*", name))) => Self::Field(ANY_PARENT, field(parser, name)),
            (_, Some((parent, name))) => Self::Field(kind(parser, parent), field(parser, name)),
            _ => Self::Kind(ANY_PARENT, kind(parser, pattern)),
        }
    }
}

/// The kind of this name, or else the keyword.
fn kind(parser: &tree_sitter::Language, name: &str) -> Kind {
    let ids = [true, false].into_iter().map(|is_named| parser.id_for_node_kind(name, is_named));
    ids.into_iter().find(|&id| id != 0).unwrap_or(UNKNOWN)
}

fn field(parser: &tree_sitter::Language, name: &str) -> Field {
    if name.is_empty() { 0 } else { parser.field_id_for_name(name).map_or(UNKNOWN, Field::from) }
}

#[derive(Deserialize)]
struct NodeType {
    #[serde(rename = "type")]
    name: String,
    named: bool,
    #[serde(default)]
    subtypes: Vec<NodeType>,
    #[serde(default)]
    fields: HashMap<String, Children>,
    children: Option<Children>,
}

#[derive(Deserialize)]
struct Children {
    multiple: bool,
    required: bool,
    types: Vec<NodeType>,
}

fn slots(parser: &tree_sitter::Language, node_types: &str) -> HashMap<(Kind, Field), Slot> {
    let mut types: Vec<NodeType> =
        serde_json::from_str(node_types).expect("a grammar's node types are well formed");
    types.retain(|each| each.named);
    let by_name: HashMap<&str, _> = types
        .iter()
        .map(|each| (&*each.name, (kind(parser, &each.name), &each.subtypes)))
        .collect();
    let slot = |field: &str, children: &Children| {
        let (mut kinds, mut pending) = (Vec::new(), Vec::from_iter(&children.types));
        while let Some(next) = pending.pop() {
            if let Some(&(kind, subtypes)) = by_name.get(&*next.name).filter(|_| next.named) {
                kinds.push(kind);
                pending.extend(subtypes);
            }
        }
        kinds.sort_unstable();
        Slot {
            field: field.into(),
            is_required: children.required,
            is_list: children.multiple,
            kinds,
        }
    };
    let mut slots = HashMap::default();
    for parent in &types {
        let named = parent.fields.iter().map(|(name, children)| (&**name, children));
        for (name, children) in named.chain(parent.children.iter().map(|children| ("", children))) {
            slots.insert((by_name[&*parent.name].0, field(parser, name)), slot(name, children));
        }
    }
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_names_only_what_its_grammar_has() {
        // C shares the table of C++.
        for language in Language::all().iter().filter(|language| language.name != "c") {
            let parser = (language.grammar)();
            let patterns = language.roles.iter().flat_map(|(_, all)| all.split_ascii_whitespace());
            for pattern in patterns.chain(language.smallest.iter().map(|&(kind, _)| kind)) {
                let (Pattern::Kind(parent, child) | Pattern::Field(parent, child)) =
                    Pattern::parse(&parser, pattern);
                assert!(parent != UNKNOWN && child != UNKNOWN, "{language:?} has no {pattern}");
            }
        }
    }
}
