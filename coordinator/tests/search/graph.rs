//! A toy format whose generators interact: a directed graph with the root 0. A cut leaves other
//! nodes unreachable, a node can be bypassed only once its other edges have gone, and each guard
//! that goes doubles the cost.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;
use panga_formats::{About, AnyGenerator, Edits, Generator, Key, Measure, ReadError, Stage, State};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

const GUARDS: u16 = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    pub nodes: BTreeSet<u16>,
    pub edges: BTreeSet<(u16, u16)>,
    pub guards: BTreeSet<u16>,
}

impl Graph {
    /// Each node has an edge from one of the eight before it, and some have two.
    pub fn random(nodes: u16, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let edge = |to: u16| (random.random_range(to.saturating_sub(8)..to), to);
        let edges = (1..nodes).chain((1..nodes).step_by(4)).map(edge).collect();
        Self { nodes: (0..nodes).collect(), edges, guards: (0..GUARDS).collect() }
    }

    /// Edges lead to higher nodes, so one pass finds all.
    pub fn reachable(&self) -> BTreeSet<u16> {
        let mut reached = BTreeSet::from([0]);
        for &(from, to) in &self.edges {
            if reached.contains(&from) {
                reached.insert(to);
            }
        }
        reached
    }

    fn remove_node(&mut self, node: u16) {
        self.nodes.remove(&node);
        self.edges.retain(|&(from, to)| from != node && to != node);
    }

    /// The edge that can stand for `node`, if that has one edge in and one out.
    fn bypass(&self, node: u16) -> Option<(u16, u16)> {
        match Vec::from_iter(self.edges.iter().filter(|it| it.0 == node || it.1 == node))[..] {
            [&(from, entered), &(left, to)] if entered == left => Some((from, to)),
            _ => None,
        }
    }
}

impl State for Graph {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(serde_json::from_slice(&files[0]).unwrap())
    }

    fn write(&self) -> Vec<Bytes> {
        vec![serde_json::to_vec(self).unwrap().into()]
    }

    fn measure(&self) -> Option<Measure> {
        Some(Measure::new((self.nodes.len() + self.edges.len() + self.guards.len()) as u64, []))
    }

    fn cost(&self) -> Option<u64> {
        Some((self.nodes.len() as u64) << (usize::from(GUARDS) - self.guards.len()))
    }

    fn is_degenerate(&self) -> bool {
        self.reachable().len() == 1
    }
}

struct Rule<E> {
    about: About,
    edits: fn(&Graph) -> Vec<E>,
    apply: fn(&mut Graph, E),
}

impl<E: Copy + std::hash::Hash + Send + Sync + 'static> Generator for Rule<E> {
    type State = Graph;
    type Edit = E;

    fn about(&self) -> About {
        self.about.clone()
    }

    fn edits(&self, graph: &Arc<Graph>) -> Edits<E> {
        (self.edits)(graph).into()
    }

    fn apply(&self, graph: &Graph, edits: &[E]) -> Option<Graph> {
        let mut graph = graph.clone();
        edits.iter().for_each(|&edit| (self.apply)(&mut graph, edit));
        Some(graph)
    }

    fn key(&self, _: &Graph, edit: &E) -> Key {
        Key::of(edit)
    }

    fn message(&self, _: &[E], _: &Graph, _: &Graph) -> String {
        self.about.name.to_string()
    }
}

/// With `cleans_up`, the search may remove unreachable nodes together with a cut.
pub fn generators(cleans_up: bool) -> Vec<AnyGenerator<Graph>> {
    let unreachable = About::new("unreachable", Stage::Shortcut, "");
    vec![
        AnyGenerator::new(Rule {
            about: if cleans_up { unreachable.cleanup() } else { unreachable },
            edits: |graph| graph.nodes.difference(&graph.reachable()).copied().collect(),
            apply: Graph::remove_node,
        }),
        AnyGenerator::new(Rule {
            about: About::new("guards", Stage::Coarse, ""),
            edits: |graph| graph.guards.iter().copied().collect(),
            apply: |graph, guard| _ = graph.guards.remove(&guard),
        }),
        AnyGenerator::new(Rule {
            about: About::new("nodes", Stage::Coarse, ""),
            edits: |graph| graph.nodes.iter().copied().skip(1).collect(),
            apply: Graph::remove_node,
        }),
        AnyGenerator::new(Rule {
            about: About::new("edges", Stage::Fine, ""),
            edits: |graph| graph.edges.iter().copied().collect(),
            apply: |graph, edge| _ = graph.edges.remove(&edge),
        }),
        AnyGenerator::new(Rule {
            about: About::new("bypasses", Stage::Fine, ""),
            edits: |graph| {
                graph.nodes.iter().copied().filter(|&it| graph.bypass(it).is_some()).collect()
            },
            apply: |graph, node| {
                if let Some(edge) = graph.bypass(node) {
                    graph.remove_node(node);
                    graph.edges.insert(edge);
                }
            },
        }),
    ]
}
