//! The edits of source code and structured data, each written once for every language.

mod bodies;
mod declarations;
mod flatten;
mod forced;
mod hoist;
mod inline;
mod keywords;
mod line_markers;
mod merge;
mod nodes;
mod numbers;
mod parameters;
mod placeholders;
mod rename;
mod scalars;
mod smallest;
mod strings;
mod substitute;
mod tags;
mod tidy;
mod token_runs;
mod unused;
mod words;

use std::sync::Arc;

use foldhash::HashMap;

use super::Source;
use super::outline::RemoveChunks;
use super::rewrite::Rewrite;
use super::role::Role;
use super::tree::{Node, NodeId, Tree};
use crate::text::{self, Textual, cutting};
use crate::{About, AnyGenerator, Edits, Generator, Key, counted};

pub fn all() -> Vec<AnyGenerator<Source>> {
    let mut all = vec![
        cutting(line_markers::RemoveLineMarkers),
        AnyGenerator::new(RemoveChunks),
        on_tree(nodes::RemoveNodes::Comments),
        on_tree(unused::RemoveUnused),
        on_tree(nodes::RemoveNodes::Outer),
        on_tree(bodies::EmptyBodies),
        on_tree(declarations::RemoveDeclarations),
        on_tree(hoist::HoistNodes),
        on_tree(nodes::RemoveNodes::Inner),
        on_tree(smallest::ReplaceNodes),
        on_tree(parameters::RemoveParameters),
        on_tree(nodes::RemoveNodes::Parts),
        AnyGenerator::new(strings::ShrinkStrings::Whole),
        on_tree(tags::CloseTags),
        on_tree(inline::Inline::Shrinking),
        on_tree(scalars::MakeScalars),
        on_tree(flatten::FlattenStructs),
        on_tree(keywords::ShortenKeywords),
        on_tree(merge::MergeDeclarations),
        on_tree(rename::ShortenNames),
        on_tree(placeholders::RemovePlaceholders),
        AnyGenerator::new(strings::ShrinkStrings::Pieces),
        on_tree(words::ShortenWords),
        on_tree(numbers::ShrinkNumbers),
        on_tree(substitute::MergeNames),
        on_tree(inline::Inline::Growing),
        AnyGenerator::new(tidy::LayOut),
        on_tree(nodes::RemoveNodes::Arguments).as_fallback(),
        on_tree(token_runs::RemoveTokenRuns).as_fallback(),
        on_tree(forced::ForceEdits).as_fallback(),
    ];
    all.extend(text::fallback_generators());
    all
}

/// Which successors a rule gives, of those that parse.
enum Check {
    /// Those without a [semantic error](Source::semantic_errors) that their parent lacks.
    OnlyValid,
    OnlyInvalid,
    /// All, for a rule that changes names. An old error would look new under another name.
    None,
}

/// A generator that works on the syntax tree. See [`Generator`] for its methods.
trait TreeRule: Send + Sync + 'static {
    type Edit: Clone + Send + Sync + 'static;
    const CHECK: Check = Check::OnlyValid;

    fn about(&self) -> About;
    fn edits(&self, source: &Source) -> Vec<Self::Edit>;
    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite);
    fn key(&self, source: &Source, edit: &Self::Edit) -> Key;
    /// The verb and the noun of a message such as "Removed 3 nodes."
    fn words(&self) -> (&'static str, &'static str);
}

fn on_tree(rule: impl TreeRule) -> AnyGenerator<Source> {
    AnyGenerator::new(OnTree(rule))
}

struct OnTree<R>(R);

impl<R: TreeRule> Generator for OnTree<R> {
    type State = Source;
    type Edit = R::Edit;

    fn about(&self) -> About {
        self.0.about()
    }

    fn edits(&self, source: &Arc<Source>) -> Edits<R::Edit> {
        self.0.edits(source).into()
    }

    fn apply(&self, source: &Source, edits: &[R::Edit]) -> Option<Source> {
        let mut rewrite = Rewrite::new(source);
        self.0.apply(edits, &mut rewrite);
        rewrite.finish().filter(|successor| match R::CHECK {
            Check::OnlyValid => !successor.has_errors_beyond(source),
            Check::OnlyInvalid => successor.has_errors_beyond(source),
            Check::None => true,
        })
    }

    fn key(&self, source: &Source, edit: &R::Edit) -> Key {
        self.0.key(source, edit)
    }

    fn message(&self, edits: &[R::Edit], _: &Source, _: &Source) -> String {
        let (verb, noun) = self.0.words();
        format!("{verb} {}.", counted(edits.len(), noun))
    }
}

/// Recognises a node in later states, by its kind and where it started in the original.
fn identity(source: &Source, node: Node) -> (u32, u16) {
    (source.text().origin(node.span().start), node.kind())
}

/// The nodes of a role, with those of equal text together, in the order of their first.
fn equal_tokens(tree: &Tree, role: Role) -> Vec<Arc<[NodeId]>> {
    let mut by_text: HashMap<&[u8], Vec<NodeId>> = HashMap::default();
    for node in tree.walk(|node| node.is(role)).filter(|node| node.is(role)) {
        by_text.entry(node.text()).or_default().push(node.id);
    }
    let mut groups: Vec<_> = by_text.into_values().map(Arc::from).collect();
    groups.sort_unstable();
    groups
}
