//! Short names that nothing in the file has yet.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::node_key;
use crate::fn_generator::FnGenerator;
use crate::sexp::{Document, Editable, NodeId, Tree};
use crate::{About, AnyGenerator, Stage};

/// Without `e` and `t`, which are constants to some solvers and to Lisp.
const LETTERS: &[u8] = b"abcdfghijklmnopqrsuvwxyzABCDFGHIJKLMNOPQRSUVWXYZ";

/// `a`, `b`, ..., `Z`, `a0`, `b0` and so on, less those that occur in `tree`.
pub fn unused_names(tree: &Tree) -> impl Iterator<Item = Vec<u8>> {
    let atoms = tree.nodes().filter_map(|node| tree.atom(node));
    let used: HashSet<&[u8]> = atoms.map(|atom| without_sigil(without_bars(atom))).collect();
    let numbers = std::iter::once(String::new()).chain((0u32..).map(|number| number.to_string()));
    let with_letters =
        |number: String| LETTERS.iter().map(move |&it| [&[it], number.as_bytes()].concat());
    numbers.flat_map(with_letters).filter(move |name| !used.contains(&name[..]))
}

/// `|x|` and `x` are the same symbol.
pub fn without_bars(atom: &[u8]) -> &[u8] {
    if let [b'|', name @ .., b'|'] = atom { name } else { atom }
}

/// A name in WebAssembly has to begin with `$`.
fn without_sigil(atom: &[u8]) -> &[u8] {
    atom.strip_prefix(b"$").unwrap_or(atom)
}

/// A shorter name for each of `names` that can have one, in the same order. Each comes with what
/// identifies it and with how often it occurs: the commonest get the shortest names.
pub fn shorter_names<T: Ord + Copy>(
    tree: &Tree,
    mut names: Vec<(T, &[u8], usize)>,
) -> Vec<(T, Vec<u8>)> {
    names.sort_by_key(|&(id, _, count)| (Reverse(count), id));
    let mut unused = unused_names(tree).peekable();
    let shorter =
        |(id, old, _): (T, &[u8], _)| Some((id, unused.next_if(|new| new.len() < old.len())?));
    let mut renamed: Vec<_> = names.into_iter().filter_map(shorter).collect();
    renamed.sort_unstable();
    renamed
}

/// An edit is the first atom with the name, and the new name.
pub fn rename_definitions() -> AnyGenerator<Document> {
    FnGenerator {
        about: About::new("rename", Stage::Fine, "Give short names to what the file defines"),
        message: ("Shortened", "name"),
        edits: |document: &Document| {
            let tree = document.tree();
            let defined = |(name, atoms): (_, Vec<NodeId>)| {
                let is_defined = atoms.iter().any(|&atom| is_definition(tree, atom));
                is_defined.then(|| (atoms[0], without_sigil(name), atoms.len()))
            };
            shorter_names(tree, occurrences(tree).into_iter().filter_map(defined).collect())
        },
        apply: |document, renamed| {
            let (tree, occurrences) = (document.tree(), occurrences(document.tree()));
            document.edit(|patch| {
                for (first, new) in renamed {
                    let old = tree.text(*first);
                    let new = [&old[..old.len() - without_sigil(old).len()], new].concat();
                    occurrences[old].iter().for_each(|&atom| patch.write(atom, &new[..]));
                }
            })
        },
        key: |document, (first, _)| node_key(document, first),
    }
    .into_any()
}

fn occurrences(tree: &Tree) -> BTreeMap<&[u8], Vec<NodeId>> {
    let mut occurrences = BTreeMap::<_, Vec<_>>::new();
    for node in tree.nodes().filter(|&node| !tree.is_list(node)) {
        occurrences.entry(tree.text(node)).or_default().push(node);
    }
    occurrences
}

/// Whether an atom looks like a name that is being defined: a function, a parameter or a variable.
fn is_definition(tree: &Tree, atom: NodeId) -> bool {
    let (list, first) = (tree.parent(atom), tree.text(atom)[0]);
    let is_second_in = |node: NodeId, prefix: &[u8]| {
        node == tree.parent(node) + 2 && tree.head(tree.parent(node)).starts_with(prefix)
    };
    let follows_name = list == tree.parent(list) + 3 && is_second_in(list - 1, b"defun");
    let is_parameter = follows_name || is_second_in(list, b"def") || is_second_in(list, b"lambda");
    let is_variable = tree.is_head(atom) && is_second_in(tree.parent(list), b"let");
    first == b'$'
        || (first.is_ascii_alphabetic() || first == b'*')
            && (is_second_in(atom, b"def") || is_parameter || is_variable)
}
