//! Reads the sections of a file into a task.
//!
//! It checks form and ranges, and nothing else: an unsound task may be the very test case. Arrays
//! grow with what is read, never by a count that the file states.

use std::fmt;
use std::sync::Arc;

use super::lists::Lists;
use super::names::Names;
use super::operators::{Change, Effects, OperatorHead, Operators};
use super::scanner::{Result, Scanner};
use super::task::{Fact, Task, VariableHead, Variables};
use crate::text::Span;
use crate::{Bytes, ReadError};

pub(super) fn task(file: Bytes) -> std::result::Result<Task, ReadError> {
    Span::check_size(0, file.len())?;
    let reader = Reader { scanner: Scanner::new(&file), variables: Variables::default() };
    reader.task(&file).map_err(|error| *error)
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    variables: Variables,
}

impl Reader<'_> {
    fn task(mut self, file: &Bytes) -> Result<Task> {
        let crlf = self.scanner.is_crlf();
        self.scanner.keyword("begin_version")?;
        self.scanner.number_line(3..=3, "version 3")?;
        self.scanner.keyword("end_version")?;
        self.scanner.keyword("begin_metric")?;
        let metric = self.scanner.number_line(0..=1, "0 or 1 for the metric")? == 1;
        self.scanner.keyword("end_metric")?;
        self.repeat("the number of variables", Self::variable)?;
        let mut mutexes = Lists::default();
        self.repeat("the number of mutex groups", |reader| reader.mutex_group(&mut mutexes))?;
        let initial_state = self.initial_state()?;
        let mut goal = Vec::new();
        self.scanner.keyword("begin_goal")?;
        self.fact_lines("the number of goals", &mut goal)?;
        self.scanner.keyword("end_goal")?;
        let mut operators = Operators::default();
        self.repeat("the number of operators", |reader| reader.operator(&mut operators))?;
        let mut axioms = Effects::default();
        self.repeat("the number of axioms", |reader| reader.axiom(&mut axioms))?;
        self.scanner.end_file()?;
        Ok(Task {
            source: Some(file.clone()),
            crlf,
            plan: None,
            names: Names::new(file.clone()),
            metric,
            variables: Arc::new(self.variables),
            mutexes: Arc::new(mutexes),
            initial_state,
            goal,
            operators: Arc::new(operators),
            axioms: Arc::new(axioms),
        })
    }

    /// Reads a line with a count, and then that many elements.
    fn repeat(
        &mut self,
        count: &str,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        (0..self.scanner.number_line(0.., count)?).try_for_each(|_| element(self))
    }

    fn variable(&mut self) -> Result<()> {
        self.scanner.keyword("begin_variable")?;
        let name = self.scanner.name("the name of a variable")?;
        let layer = self.scanner.number_line(.., "an axiom layer")?;
        self.repeat("the number of values", |reader| {
            reader.variables.values.items.push(reader.scanner.name("the name of a value")?);
            Ok(())
        })?;
        self.variables.values.close();
        self.variables.heads.push(VariableHead { name, layer });
        self.scanner.keyword("end_variable")
    }

    fn mutex_group(&mut self, mutexes: &mut Lists<Fact>) -> Result<()> {
        self.scanner.keyword("begin_mutex_group")?;
        self.fact_lines("the number of facts in the group", &mut mutexes.items)?;
        mutexes.close();
        self.scanner.keyword("end_mutex_group")
    }

    fn initial_state(&mut self) -> Result<Vec<u32>> {
        let mut state = Vec::new();
        self.scanner.keyword("begin_state")?;
        for variable in 0..self.variables.len() as u32 {
            state.push(self.value(variable, 0)? as u32);
            self.scanner.end_line()?;
        }
        self.scanner.keyword("end_state")?;
        Ok(state)
    }

    fn operator(&mut self, operators: &mut Operators) -> Result<()> {
        self.scanner.keyword("begin_operator")?;
        let name = self.scanner.name("the name of an operator")?;
        self.fact_lines("the number of prevail conditions", &mut operators.prevails.items)?;
        self.repeat("the number of effects", |reader| {
            for _ in 0..reader.scanner.number(0.., "the number of effect conditions")? {
                operators.effects.conditions.items.push(reader.fact()?);
            }
            reader.change(&mut operators.effects)
        })?;
        let cost = self.scanner.number_line(.., "the operator's cost")?;
        operators.close(OperatorHead { name, cost });
        self.scanner.keyword("end_operator")
    }

    fn axiom(&mut self, axioms: &mut Effects) -> Result<()> {
        self.scanner.keyword("begin_rule")?;
        self.fact_lines("the number of conditions", &mut axioms.conditions.items)?;
        self.change(axioms)?;
        self.scanner.keyword("end_rule")
    }

    /// Reads the rest of an effect whose conditions have been added to `effects`.
    fn change(&mut self, effects: &mut Effects) -> Result<()> {
        let variable = self.variable_number()?;
        let before = u32::try_from(self.value(variable, -1)?).ok();
        let value = self.value(variable, 0)? as u32;
        effects.push([], Change::new(before, Fact { variable, value }));
        self.scanner.end_line()
    }

    fn fact_lines(&mut self, count: &str, facts: &mut Vec<Fact>) -> Result<()> {
        self.repeat(count, |reader| {
            facts.push(reader.fact()?);
            reader.scanner.end_line()
        })
    }

    #[inline]
    fn fact(&mut self) -> Result<Fact> {
        let variable = self.variable_number()?;
        Ok(Fact { variable, value: self.value(variable, 0)? as u32 })
    }

    #[inline]
    fn variable_number(&mut self) -> Result<u32> {
        let count = self.variables.len() as i64;
        let what = fmt::from_fn(move |f| write!(f, "a variable below {count}"));
        Ok(self.scanner.number(0..count, what)? as u32)
    }

    /// Reads a value of `variable`. A `lowest` of -1 allows for "any value".
    #[inline]
    fn value(&mut self, variable: u32, lowest: i64) -> Result<i64> {
        let count = self.variables.ids(variable).len() as i64;
        let what = fmt::from_fn(move |f| {
            let any = if lowest < 0 { "-1 or " } else { "" };
            write!(f, "{any}a value of variable {variable} below {count}")
        });
        self.scanner.number(lowest..count, what)
    }
}
