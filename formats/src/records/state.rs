//! Valid records as a state. They are kept encoded, so that removing some only copies bytes.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use super::entities::Entities;
use super::parser::{Discard, Parser, Record, integer};
use super::removal::{RemoveEntities, RemoveRecords};
use super::renumber::Renumber;
use super::schema::Schema;
use crate::text::{Text, Textual, cutting};
use crate::{AnyGenerator, Bytes, Format, Measure, ReadError, State, counted};

/// An instance of some size, and a solution to it.
///
/// Its four files are all records, the instance size, the instance and the solution. The last two
/// only repeat the first, and are not read.
pub struct Records<P = Schema> {
    pub(super) parser: Arc<P>,
    schema: Bytes,
    instance_size: u64,
    /// The instance and the solution, with a line end after each record.
    text: Text,
    entities: OnceLock<Entities>,
}

impl<P: Parser> Records<P> {
    /// Takes `raw` through the parser's steps, and says which lines were dropped on the way.
    /// An error is in file 0 for `raw`, and in file 4 for the schema.
    pub fn clean(
        raw: &[u8],
        schema: Bytes,
        instance_size: u64,
    ) -> Result<(Self, Vec<Discard>), ReadError> {
        let parser = P::from_schema(&schema).map_err(|error| ReadError { file: 4, ..error })?;
        let (text, discards) = parse(&parser, parser.decode(raw), instance_size)?;
        let (parser, entities) = (Arc::new(parser), OnceLock::new());
        Ok((Self { parser, schema, instance_size, text, entities }, discards))
    }

    /// Reads the four files of a state.
    pub(super) fn read_with(files: &[Bytes], schema: Bytes) -> Result<Self, ReadError> {
        let [all, size, _, _] = files else {
            let message = format!("expected 4 files, found {}", files.len());
            return Err(ReadError::at(0, b"", 0, message));
        };
        let instance_size = integer(size.trim_ascii()).and_then(|size| size.try_into().ok());
        let instance_size =
            instance_size.ok_or_else(|| ReadError::at(1, size, 0, "expected the instance size"))?;
        Ok(Self::clean(all, schema, instance_size)?.0)
    }

    /// How many entities of each kind there may be.
    pub fn instance_size(&self) -> u64 {
        self.instance_size
    }

    /// The successor with other records and another size, if all of them are valid in it.
    pub(super) fn with(&self, records: Vec<Record>, instance_size: u64) -> Option<Self> {
        let (text, discards) = parse(&*self.parser, records, instance_size).ok()?;
        discards.is_empty().then(|| Self { instance_size, ..self.with_text(text) })
    }

    pub(super) fn entities(&self) -> &Entities {
        self.entities.get_or_init(|| Entities::of(&*self.parser, self.text.joined()))
    }
}

fn parse(
    parser: &impl Parser,
    records: Vec<Record>,
    instance_size: u64,
) -> Result<(Text, Vec<Discard>), ReadError> {
    let mut discards = Vec::new();
    let (instance, solution) = parser.split_into_instance_and_solution(records, &mut discards);
    let parts = [
        parser.parse_instance(instance, instance_size, &mut discards),
        parser.parse_solution(solution, instance_size, &mut discards),
    ];
    discards.sort_by_key(|discard| discard.line);
    let files = parts.map(|records| {
        let mut file = parser.encode(&records);
        file.extend((!records.is_empty()).then_some(b'\n'));
        file.into()
    });
    let text = Text::read(files.into()).map_err(|error| ReadError { file: 0, ..error })?;
    Ok((text, discards))
}

impl<P: Parser> State for Records<P> {
    /// For a parser that needs no schema. With one, use [`Records::clean`].
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Self::read_with(&files, Bytes::new())
    }

    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        Self::read_with(&files, self.schema.clone())
    }

    fn settings(&self) -> Option<Bytes> {
        Some(self.schema.clone())
    }

    fn write(&self) -> Vec<Bytes> {
        let mut files =
            vec![self.text.joined().clone(), format!("{}\n", self.instance_size).into()];
        files.extend(self.text.write());
        files
    }

    fn measure(&self) -> Option<Measure> {
        let (records, bytes) = (self.text.line_count() as u64, self.text.size() as u64);
        Some(Measure::new(records, [self.instance_size, bytes]))
    }
}

impl<P: Parser> Textual for Records<P> {
    fn text(&self) -> &Text {
        &self.text
    }

    fn with_text(&self, text: Text) -> Self {
        let (parser, schema) = (self.parser.clone(), self.schema.clone());
        Self { parser, schema, instance_size: self.instance_size, text, entities: OnceLock::new() }
    }
}

impl<P: Parser> Format for Records<P> {
    const NAME: &'static str = "records";
    const UNIT: &'static str = "record";

    fn generators() -> Vec<AnyGenerator<Self>> {
        vec![
            AnyGenerator::new(RemoveEntities(PhantomData)),
            cutting(RemoveRecords),
            AnyGenerator::new(Renumber(PhantomData)),
        ]
    }

    fn summary(&self) -> String {
        let parts = self.text.write();
        let count = |part: usize| memchr::memchr_iter(b'\n', &parts[part]).count();
        let (instance, solution) = (counted(count(0), "record"), count(1));
        let size = self.instance_size;
        format!("{instance} in the instance and {solution} in the solution, instance size {size}")
    }

    fn smallest(&self) -> Vec<Bytes> {
        self.with_text(self.text.without(self.text.files())).write()
    }
}
