//! Splits a text into tokens.
#![allow(dead_code)]
use std::fmt::{self, Display};

const LIMIT: usize = 4 * 16;
type Tokens<'a> = Vec<Token<'a>>;

#[derive(Debug, Clone)]
pub enum Token<'a> {
    Word(&'a str),
    Number { value: u64, digits: usize },
    End,
}

pub struct Lexer<'a, T: Clone = ()> {
    text: &'a str,
    pub(crate) extra: T,
}

macro_rules! twice {
    ($value:expr) => {
        $value + $value
    };
}

impl<'a, T> Lexer<'a, T>
where
    T: Clone,
{
    /// All tokens.
    fn run(&mut self, skip: usize) -> Tokens<'a> {
        let mut tokens: Tokens = Vec::new();
        for word in self.text.split('{').skip(skip) {
            match word.parse::<u64>() {
                Ok(value) if value > 0 => tokens.push(Token::Number { value, digits: word.len() }),
                Ok(_) => continue,
                Err(_) => tokens.push(Token::Word(word)),
            }
        }
        if tokens.len() > LIMIT { Vec::new() } else { tokens }
    }
}

impl Display for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "({self:?}")
    }
}

fn main() {
    let (text, add) = ("a { 12", move |a: usize, b| a + b);
    let tokens = Lexer { text, extra: () }.run(add(twice!(1), 2) as usize);
    println!("{}", tokens[0]);
}
