//! The signatures of the built-in operators, which `theories.txt` lists.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::sorts::{Sort, Sorts};

pub struct Signature {
    operands: Vec<Slot>,
    is_variadic: bool,
    result: Slot,
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Exactly(Sort),
    /// The one sort of the signature that may vary, and the names that it may have.
    Family(&'static [&'static str]),
    /// The first parameter of that sort.
    Index,
    /// Its last parameter.
    Element,
    Computed(&'static str),
}

static SIGNATURES: LazyLock<HashMap<&[u8], Signature>> = LazyLock::new(|| {
    let lines = include_str!("theories.txt").lines().filter(|line| !line.starts_with('#'));
    let mut signatures = HashMap::default();
    for (names, sorts) in lines.filter_map(|line| line.split_once(" : ")) {
        signatures.extend(names.split(' ').map(|name| (name.as_bytes(), Signature::parse(sorts))));
    }
    signatures
});

pub fn signature(name: &[u8]) -> Option<&'static Signature> {
    SIGNATURES.get(name)
}

impl Signature {
    fn parse(text: &'static str) -> Self {
        let slot = |word: &'static str| match word {
            "?" => Slot::Exactly(Sort::UNKNOWN),
            "any" => Slot::Family(&[]),
            "number" => Slot::Family(&["Int", "Real"]),
            "bits" => Slot::Family(&["BitVec"]),
            "float" => Slot::Family(&["FloatingPoint"]),
            "array" => Slot::Family(&["Array"]),
            "sequence" => Slot::Family(&["String", "Seq"]),
            "set" => Slot::Family(&["Set", "Array"]),
            "index" => Slot::Index,
            "element" => Slot::Element,
            _ => Sort::simple(word.as_bytes()).map_or(Slot::Computed(word), Slot::Exactly),
        };
        let words = text.split_whitespace().filter(|word| !["...", "->"].contains(word));
        let mut operands = Vec::from_iter(words.map(slot));
        let result = operands.pop().expect("each line of the table has a result");
        Self { operands, is_variadic: text.contains("..."), result }
    }

    /// If any operand may go without a change of sort, the fewest that must stay. Where that is
    /// one, the last operand can stand for the whole term.
    pub fn fewest_operands(&self) -> Option<usize> {
        (self.is_variadic && !matches!(self.result, Slot::Computed(_)))
            .then_some(self.operands.len())
    }

    /// The sort of an application, or `None` if the operands do not fit. Operands of unknown sort
    /// get the one that is due.
    pub fn check(&self, sorts: &mut Sorts, indices: &[u64], operands: &mut [Sort]) -> Option<Sort> {
        let due = self.operands.len();
        if operands.len() < due || operands.len() > due && !self.is_variadic {
            return None;
        }
        let slots = || self.operands.iter().chain(self.operands.last().into_iter().cycle());
        let mut varying = Sort::UNKNOWN;
        for (&operand, slot) in operands.iter().zip(slots()) {
            if let (Slot::Family(names), false) = (slot, operand == Sort::UNKNOWN) {
                let name = &sorts.shape(operand).name;
                (names.is_empty() || names.iter().any(|it| it.as_bytes() == name)).then_some(())?;
                varying = if varying.fits(operand) { operand } else { varying };
            }
        }
        let parameters = &sorts.shape(varying).arguments;
        let expected = |slot: &Slot| match *slot {
            Slot::Exactly(sort) => sort,
            Slot::Family(_) => varying,
            Slot::Index => parameters.first().copied().unwrap_or_default(),
            Slot::Element => parameters.last().copied().unwrap_or_default(),
            Slot::Computed(_) => Sort::UNKNOWN,
        };
        for (operand, slot) in operands.iter_mut().zip(slots()) {
            operand.fits(expected(slot)).then_some(())?;
            if *operand == Sort::UNKNOWN {
                *operand = expected(slot);
            }
        }
        match self.result {
            Slot::Computed(rule) => compute(rule, sorts, indices, operands),
            result => Some(expected(&result)),
        }
    }
}

fn compute(rule: &str, sorts: &mut Sorts, indices: &[u64], operands: &[Sort]) -> Option<Sort> {
    let widths: Option<Vec<u64>> = operands.iter().map(|&operand| sorts.width(operand)).collect();
    let width = match (rule, indices, widths.as_deref()) {
        ("<sequence>", ..) => return Some(sorts.applied(b"Seq", operands.to_vec())),
        ("<set>", ..) => return Some(sorts.applied(b"Set", operands.to_vec())),
        ("<float>", [_, _], _) => return Some(sorts.indexed(b"FloatingPoint", indices.to_vec())),
        ("<fp>", _, Some(&[1, exponent, significand])) => {
            return Some(
                sorts.indexed(b"FloatingPoint", vec![exponent, significand.checked_add(1)?]),
            );
        }
        ("<bit>", ..) => 1,
        ("<bits>", &[width], _) => width,
        ("<extract>", &[high, _], Some(&[width])) if high >= width => return None,
        ("<extract>", &[high, low], _) => high.checked_sub(low)?.checked_add(1)?,
        ("<concat>", _, Some(widths)) => {
            widths.iter().try_fold(0u64, |sum, &it| sum.checked_add(it))?
        }
        ("<extend>", &[more], Some(&[width])) => width.checked_add(more)?,
        ("<repeat>", &[times], Some(&[width])) => width.checked_mul(times)?,
        _ => return operands.contains(&Sort::UNKNOWN).then_some(Sort::UNKNOWN),
    };
    Some(sorts.bit_vector(width))
}
