//! `remove-unused`: removes declarations that nothing refers to, with all that only they need.
//!
//! What makes a compiler fail is often unused itself. So each unused declaration is an edit, and a
//! successor keeps whatever can be reached from those that stay.

use std::sync::Arc;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::{DanglingUses, Rewrite};
use crate::source::role::Role;
use crate::source::tree::NodeId;
use crate::{About, Key, Stage};

pub struct RemoveUnused;

impl TreeRule for RemoveUnused {
    /// One of the graph's roots.
    type Edit = (Arc<Graph>, usize);

    fn about(&self) -> About {
        let description = "Remove unused declarations, with all that only they use";
        About::new("remove-unused", Stage::Shortcut, description)
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let graph = Arc::new(Graph::new(source));
        graph.roots.iter().map(|&root| (graph.clone(), root)).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        let Some((graph, _)) = edits.first() else { return };
        rewrite.dangling_uses = DanglingUses::Keep;
        let mut dropped = edits.iter().map(|&(_, root)| root).peekable();
        let mut marks = Marks::new(graph);
        for &root in graph.roots.iter().filter(|&root| dropped.next_if_eq(root).is_none()) {
            marks.want(root);
        }
        for (position, declaration) in graph.declarations.iter().enumerate() {
            if !marks.is_live[position] && marks.is_live[declaration.parent] {
                rewrite.remove(declaration.node);
            }
        }
    }

    fn key(&self, source: &Source, (graph, root): &Self::Edit) -> Key {
        Key::of(identity(source, source.tree().node(graph.declarations[*root].node)))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Removed", "unused declaration")
    }
}

/// Stands for all code outside declarations, which always stays.
const TOP: usize = 0;

pub struct Graph {
    /// [`TOP`], and then the others in order.
    declarations: Vec<Declaration>,
    /// For each symbol, the declarations that a use of it needs.
    needs: Vec<Vec<usize>>,
    /// Declarations that no other needs, last first. All others can be reached from them.
    roots: Vec<usize>,
}

#[derive(Default)]
struct Declaration {
    node: NodeId,
    parent: usize,
    children: Vec<usize>,
    /// The symbols that it uses outside its children.
    uses: Vec<usize>,
}

impl Graph {
    fn new(source: &Source) -> Self {
        let (tree, symbols) = (source.tree(), source.symbols());
        let mut declares = vec![false; tree.entries.len()];
        symbols.iter().flat_map(|it| &it.elements).for_each(|&id| declares[id as usize] = true);
        let mut declarations = vec![Declaration::default()];
        // For each node, the innermost declaration that holds it.
        let mut owners = Vec::with_capacity(declares.len());
        for node in tree.nodes() {
            let mut owner = node.parent().map_or(TOP, |parent| owners[parent.id as usize]);
            if declares[node.id as usize] || node.is(Role::Declaration) && node.is(Role::Element) {
                let parent = std::mem::replace(&mut owner, declarations.len());
                declarations[parent].children.push(owner);
                declarations.push(Declaration { node: node.id, parent, ..Declaration::default() });
            }
            owners.push(owner);
        }

        let mut needs = vec![Vec::new(); symbols.len()];
        let mut is_used = vec![false; declarations.len()];
        for (position, symbol) in symbols.iter().enumerate() {
            for &element in &symbol.elements {
                let own = owners[element as usize];
                needs[position].push(own);
                // The `a` of `int a, b;` or of `enum { a, b };` can be used without what holds it.
                if !tree.node(element).is_statement() {
                    needs[position].push(declarations[own].parent);
                }
            }
            for &needed in &needs[position] {
                is_used[needed] |= symbol.is_used_outside(tree.node(declarations[needed].node));
            }
            if !symbol.elements.is_empty() {
                symbol
                    .uses
                    .iter()
                    .for_each(|&it| declarations[owners[it as usize]].uses.push(position));
            }
        }

        let mut graph = Self { declarations, needs, roots: Vec::new() };
        let mut marks = Marks::new(&graph);
        let others = (TOP + 1..is_used.len()).rev();
        let mut roots: Vec<_> = others.clone().filter(|&it| !is_used[it]).collect();
        roots.iter().for_each(|&root| marks.want(root));
        // What is left is used only in circles. Outer declarations come first, as they may use
        // their members.
        let (outer, inner): (Vec<_>, _) =
            others.partition(|&it| graph.declarations[it].parent == TOP);
        for declaration in outer.into_iter().chain(inner) {
            if !marks.is_wanted[declaration] {
                roots.push(declaration);
                marks.want(declaration);
            }
        }
        roots.sort_unstable_by(|a, b| b.cmp(a));
        graph.roots = roots;
        graph
    }
}

/// A declaration is live when it is wanted and lies in one that is live.
struct Marks<'g> {
    graph: &'g Graph,
    is_wanted: Vec<bool>,
    is_live: Vec<bool>,
    is_symbol_used: Vec<bool>,
}

impl<'g> Marks<'g> {
    fn new(graph: &'g Graph) -> Self {
        let none = vec![false; graph.declarations.len()];
        let is_symbol_used = vec![false; graph.needs.len()];
        let mut marks = Self { graph, is_wanted: none.clone(), is_live: none, is_symbol_used };
        marks.want(TOP);
        marks
    }

    fn want(&mut self, declaration: usize) {
        let mut pending = vec![declaration];
        while let Some(next) = pending.pop() {
            let Declaration { parent, children, uses, .. } = &self.graph.declarations[next];
            self.is_wanted[next] = true;
            if self.is_live[next] || next != TOP && !self.is_live[*parent] {
                continue;
            }
            self.is_live[next] = true;
            pending.extend(children.iter().filter(|&&child| self.is_wanted[child]));
            for &symbol in uses {
                if !std::mem::replace(&mut self.is_symbol_used[symbol], true) {
                    pending.extend(&self.graph.needs[symbol]);
                }
            }
        }
    }
}
