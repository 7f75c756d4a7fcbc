//! Sorts, each stored once so that they compare as numbers.

use foldhash::HashMap;

/// `define-sort` can double a sort's length with each command. A longer one counts as unknown.
const MOST_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sort(u32);

impl Sort {
    /// Of a term that is not understood, or one that depends on a sort parameter.
    pub const UNKNOWN: Self = Self(0);
    pub const BOOL: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const REAL: Self = Self(3);
    pub const STRING: Self = Self(4);
    pub const REG_LAN: Self = Self(5);
    pub const ROUNDING_MODE: Self = Self(6);

    /// The built-in sort of this name that has no parameters.
    pub fn simple(name: &[u8]) -> Option<Self> {
        SIMPLE.iter().position(|simple| simple.as_bytes() == name).map(|at| Self(at as u32))
    }

    /// Whether a term of this sort may stand where `expected` is due. Solvers take an integer for a real.
    pub fn fits(self, expected: Self) -> bool {
        self == expected
            || [self, expected].contains(&Self::UNKNOWN)
            || (self, expected) == (Self::INT, Self::REAL)
    }
}

const SIMPLE: [&str; 7] = ["", "Bool", "Int", "Real", "String", "RegLan", "RoundingMode"];

#[derive(Clone)]
pub struct Shape {
    pub name: Vec<u8>,
    /// The numbers of `(_ BitVec 8)`.
    pub indices: Vec<u64>,
    /// The sorts of `(Array Int Bool)`.
    pub arguments: Vec<Sort>,
    pub spelling: Vec<u8>,
}

#[derive(Clone)]
pub struct Sorts {
    shapes: Vec<Shape>,
    by_spelling: HashMap<Vec<u8>, Sort>,
}

impl Default for Sorts {
    fn default() -> Self {
        let mut sorts = Self { shapes: Vec::new(), by_spelling: HashMap::default() };
        for name in SIMPLE {
            sorts.applied(name.as_bytes(), Vec::new());
        }
        sorts
    }
}

impl Sorts {
    pub fn shape(&self, sort: Sort) -> &Shape {
        &self.shapes[sort.0 as usize]
    }

    pub fn applied(&mut self, name: &[u8], arguments: Vec<Sort>) -> Sort {
        if arguments.contains(&Sort::UNKNOWN) {
            return Sort::UNKNOWN;
        }
        let mut spelling = name.to_vec();
        if !arguments.is_empty() {
            let parts = arguments.iter().map(|&argument| &self.shape(argument).spelling[..]);
            spelling = [b"(", name, b" ", &bstr::join(" ", parts), b")"].concat();
        }
        self.intern(Shape { name: name.into(), indices: Vec::new(), arguments, spelling })
    }

    pub fn indexed(&mut self, name: &[u8], indices: Vec<u64>) -> Sort {
        let numbers = bstr::join(" ", indices.iter().map(u64::to_string));
        let spelling = [b"(_ ", name, b" ", &numbers, b")"].concat();
        self.intern(Shape { name: name.into(), indices, arguments: Vec::new(), spelling })
    }

    pub fn bit_vector(&mut self, width: u64) -> Sort {
        self.indexed(b"BitVec", vec![width])
    }

    /// The width of a sort of bit vectors.
    pub fn width(&self, sort: Sort) -> Option<u64> {
        let shape = self.shape(sort);
        shape.indices.first().copied().filter(|_| shape.name == b"BitVec")
    }

    fn intern(&mut self, shape: Shape) -> Sort {
        if shape.spelling.len() > MOST_BYTES {
            return Sort::UNKNOWN;
        }
        *self.by_spelling.entry(shape.spelling.clone()).or_insert_with(|| {
            self.shapes.push(shape);
            Sort(self.shapes.len() as u32 - 1)
        })
    }
}
