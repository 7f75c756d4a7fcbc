//! Tests of the PDDL format, through its public interface.

mod checker;
mod costs;
mod declarations;
mod decompositions;
mod dialects;
mod files;
mod formulas;
mod keeping;
mod odd_files;
mod plans;
mod polish;
mod properties;
mod reading;
mod removals;
mod rewrites;
mod shortcuts;
mod support;
mod translator;
mod unified_planning;
