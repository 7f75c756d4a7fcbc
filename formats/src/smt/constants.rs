//! The simplest values of each sort.

use super::analysis::Analysis;
use super::sorts::Sort;

/// How many constants a sort has at most.
pub const MOST_CONSTANTS: usize = 2;

/// The constant of `sort` with this rank, the simplest being 0.
pub fn constant(analysis: &Analysis, sort: Sort, rank: usize) -> Option<Vec<u8>> {
    let pick = |choices: [&str; MOST_CONSTANTS]| Some(choices[rank].into());
    let shape = analysis.sorts.shape(sort);
    match (sort, &shape.name[..], &shape.indices[..]) {
        (Sort::BOOL, ..) => pick(["true", "false"]),
        _ if sort == Sort::INT || sort == analysis.numerals => pick(["0", "1"]),
        (Sort::REAL, ..) => pick(["0.0", "1.0"]),
        (Sort::STRING, ..) => pick(["\"\"", "\"a\""]),
        (Sort::REG_LAN, ..) => pick(["re.all", "re.allchar"]),
        (Sort::ROUNDING_MODE, ..) => pick(["RNE", "RTZ"]),
        (_, b"BitVec", &[width]) => Some(bit_vector(rank as u8, width)),
        (_, b"FloatingPoint", [exponent, significand]) => {
            Some(format!("(_ {} {exponent} {significand})", ["+zero", "NaN"][rank]).into())
        }
        (_, b"Seq", _) if rank == 0 => {
            Some([b"(as seq.empty ", &shape.spelling[..], b")"].concat())
        }
        _ => None,
    }
}

/// The shortest spelling of `value`, cut down to `width` bits.
pub fn bit_vector(value: u8, width: u64) -> Vec<u8> {
    let value = if width < 8 { value % (1 << width) } else { value };
    match width as usize {
        bits @ 4..=24 if bits % 4 == 0 => format!("#x{value:0digits$x}", digits = bits / 4),
        bits @ 1..=5 => format!("#b{value:0bits$b}"),
        _ => format!("(_ bv{value} {width})"),
    }
    .into()
}
