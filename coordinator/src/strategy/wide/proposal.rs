//! Candidates in the terms in which the wide search learns about them.

use std::rc::Rc;

use panga_formats::Key;

/// Some edits of one generator.
#[derive(Clone)]
pub struct Cut {
    pub generator: usize,
    /// Ascending positions in its table.
    pub edits: Rc<[usize]>,
    /// Expected, or measured once it has been built.
    pub gain: f64,
}

#[derive(Clone)]
pub struct Proposal {
    /// There is at least one.
    pub cuts: Vec<Cut>,
    /// Generators, each with a number that picks an edit of whatever state it is applied to.
    pub blind_steps: Vec<(usize, usize)>,
    pub cleans_up: bool,
}

impl Proposal {
    pub fn of(cuts: Vec<Cut>, cleans_up: bool) -> Self {
        Self { cuts, blind_steps: Vec::new(), cleans_up }
    }

    pub fn only_cut(&self) -> Option<&Cut> {
        if let ([cut], []) = (&self.cuts[..], &self.blind_steps[..]) { Some(cut) } else { None }
    }

    /// The generator and the position of its edit, if it is one edit and nothing else.
    pub fn only_edit(&self) -> Option<(usize, usize)> {
        let cut = self.only_cut().filter(|cut| cut.edits.len() == 1 && !self.cleans_up)?;
        Some((cut.generator, cut.edits[0]))
    }

    /// Tells apart the proposals that have only one cut.
    pub fn key(&self) -> Key {
        Key::of((self.cuts[0].generator, &self.cuts[0].edits, self.cleans_up))
    }

    /// Its edits by generator, in the order in which the generators first occur.
    pub fn parts(&self) -> Vec<(usize, Vec<usize>)> {
        let mut parts: Vec<(usize, Vec<usize>)> = Vec::new();
        for cut in &self.cuts {
            match parts.iter_mut().find(|part| part.0 == cut.generator) {
                Some(part) => part.1.extend(&*cut.edits),
                None => parts.push((cut.generator, cut.edits.to_vec())),
            }
        }
        for (_, edits) in &mut parts {
            edits.sort_unstable();
            edits.dedup();
        }
        parts
    }
}
