//! Reads a flat TOML table into nested settings. Each field takes the key of its name, and its type
//! says what the value may be: a switch, one text or number, or a list of them.

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub type Value<'a> = Spanned<DeValue<'a>>;

/// What is wrong in the file, and at which bytes.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub message: String,
    pub place: Option<Range<usize>>,
}

impl Fault {
    pub fn at(place: Range<usize>, message: impl Display) -> Self {
        Self { message: message.to_string(), place: Some(place) }
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), place: None }
    }
}

pub fn read<T: DeserializeOwned>(table: DeTable) -> Result<T, Fault> {
    T::deserialize(Field { table: &RefCell::new(table), key: "" })
}

/// One value stands for a list of one.
pub fn entries<'a>(value: Value<'a>) -> Vec<Value<'a>> {
    match value.get_ref() {
        DeValue::Array(entries) => entries.to_vec(),
        _ => vec![value],
    }
}

/// A text or a number, as the text that would be typed on a command line.
pub fn text(value: &Value) -> Result<String, Fault> {
    let text = match value.get_ref() {
        DeValue::String(text) => Some(text.to_string()).filter(|text| !text.contains('\0')),
        DeValue::Integer(number) => {
            i128::from_str_radix(number.as_str(), number.radix()).ok().map(|it| it.to_string())
        }
        DeValue::Float(number) => Some(number.as_str().into()),
        _ => None,
    };
    text.ok_or_else(|| Fault::at(value.span(), "expected a text or a number"))
}

/// A field of the settings, which is a group of further fields or takes `key` from the table.
#[derive(Clone, Copy)]
struct Field<'a, 'b> {
    table: &'a RefCell<DeTable<'b>>,
    key: &'static str,
}

impl<'b> Field<'_, 'b> {
    fn take(self) -> Option<Value<'b>> {
        self.table.borrow_mut().remove(self.key)
    }
}

impl<'de> Deserializer<'de> for Field<'_, '_> {
    type Error = Fault;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor
            .visit_map(MapDeserializer::new(fields.iter().map(|&key| (key, Self { key, ..self }))))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Some(value) = self.take() else { return visitor.visit_bool(false) };
        let switch = value.get_ref().as_bool();
        visitor.visit_bool(switch.ok_or(Fault::at(value.span(), "expected true or false"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Some(value) = self.take() else { return visitor.visit_none() };
        match &entries(value.clone())[..] {
            [] => visitor.visit_none(),
            [only] => Scalar::of(only)?.read(|scalar| visitor.visit_some(scalar)),
            _ => Err(Fault::at(value.span(), "expected one value, not a list")),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(List(self.take().map(entries).unwrap_or_default().into_iter()))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
        Err(de::Error::custom(format!("the setting `{}` cannot be left unset", self.key)))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Field<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

struct List<'a>(std::vec::IntoIter<Value<'a>>);

impl<'de> de::SeqAccess<'de> for List<'_> {
    type Error = Fault;

    fn next_element_seed<T: de::DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Fault> {
        let Some(value) = self.0.next() else { return Ok(None) };
        let scalar = Scalar { text: text(&value)?, place: value.span() };
        scalar.read(|scalar| seed.deserialize(scalar)).map(Some)
    }
}

/// One value, which is parsed from its text as a flag's would be.
#[derive(Clone)]
struct Scalar {
    text: String,
    place: Range<usize>,
}

impl Scalar {
    /// `true` and `false` count as text too, for an option whose value may be left out.
    fn of(value: &Value) -> Result<Self, Fault> {
        let text =
            value.get_ref().as_bool().map_or_else(|| text(value), |it| Ok(it.to_string()))?;
        Ok(Self { text, place: value.span() })
    }

    fn read<T>(self, read: impl FnOnce(Self) -> Result<T, Fault>) -> Result<T, Fault> {
        read(self.clone()).map_err(|fault| {
            Fault::at(self.place, format!("invalid value '{}': {fault}", self.text))
        })
    }
}

macro_rules! as_number {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            visitor.visit_u64(self.text.parse().map_err(de::Error::custom)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Scalar {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_string(self.text)
    }

    as_number!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    /// A path is a struct of one field.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_seq(SeqDeserializer::new([self.text].into_iter()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(self.text.into_deserializer())
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map identifier ignored_any
    }
}
