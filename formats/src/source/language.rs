//! A language is a tree-sitter grammar and a table.

use std::fmt;
use std::path::Path;

use super::languages::ALL;
use super::role::Role;
use super::tree::Tree;
use crate::Key;

/// A language of source code or structured data.
pub struct Language {
    /// What `--format` calls it.
    pub name: &'static str,
    /// What its users call it.
    pub description: &'static str,
    /// The extensions of its files, without the dot.
    pub extensions: &'static [&'static str],
    pub(super) grammar: fn() -> tree_sitter::Language,
    /// The grammar's `node-types.json`, which says what fits where.
    pub(super) node_types: &'static str,
    /// Each role with the nodes that have it. A node is named as `kind`, as `parent>kind`, or by
    /// its place: `parent.field`, `parent.` for children in no field, or `*.field`.
    pub(super) roles: &'static [(Role, &'static str)],
    /// Kinds of node with their shortest text. The first that fits stands in for a removed name.
    pub(super) smallest: &'static [(&'static str, &'static str)],
    /// Keywords, each with one that may do as well and a word that this makes needless.
    pub(super) synonyms: &'static [(&'static str, &'static str, &'static str)],
    /// What can stand in for the body of any function.
    pub(super) empty_bodies: &'static [&'static str],
    /// What a list that must not be empty holds at the least. Without it, its first element stays.
    pub(super) filler: &'static str,
    /// What turns an expression into a statement.
    pub(super) terminator: &'static str,
    /// Whether it is an error to use a name that is not declared.
    pub(super) needs_declarations: bool,
    /// Finds what else a compiler would reject in a tree.
    pub(super) type_errors: fn(&Tree) -> Vec<Key>,
    /// The endings of names that the grammar takes for built-in types, although headers declare them.
    pub(super) library_types: &'static [&'static str],
    pub(super) indentation_matters: bool,
    /// Whether a preprocessor leaves lines such as `# 12 "file.h"` in its files.
    pub(super) has_line_markers: bool,
    /// Whether its lists are in brackets, so that a large file can be cut without parsing it.
    pub(super) has_brackets: bool,
    /// Whether it nests by start and end tags.
    pub(super) has_tags: bool,
    /// A larger file gets no tree, as parsing it would take longer than cutting it down without.
    pub(super) most_bytes: usize,
    /// One level of indentation. Without one, the layout keeps the line breaks as they are.
    pub(super) indent: Option<&'static str>,
}

impl Language {
    /// The languages of this build.
    pub fn all() -> &'static [Self] {
        ALL
    }

    /// The language that `--format` calls `name`.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|language| language.name == name)
    }

    /// The language of a file, by its extension.
    pub fn of_file(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        let with = |extension: &str| ALL.iter().find(|each| each.extensions.contains(&extension));
        with(extension).or_else(|| with(&extension.to_ascii_lowercase()))
    }

    /// Whether a file has one of its extensions, which another language may have too.
    pub(super) fn suits(&self, path: &Path) -> bool {
        path.extension().is_some_and(|own| self.extensions.iter().any(|&it| own == it))
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
