//! The generators that work on a command and the arguments that follow it on its line.

use std::sync::Arc;

use super::message;
use crate::latex::Document;
use crate::latex::declarations::{Role, role};
use crate::latex::lexer::Kind;
use crate::latex::tokens::Tokens;
use crate::text::{Rule, Span, Text};
use crate::{About, Edits, Stage};

pub struct RemoveArguments;

impl Rule<Document> for RemoveArguments {
    type Cut = [Span; 1];

    fn about(&self) -> About {
        let description = "Remove optional arguments, and empty mandatory ones";
        About::new("remove-arguments", Stage::Fine, description)
    }

    fn cuts(&self, document: &Arc<Document>) -> Edits<Self::Cut> {
        let tokens = &document.outline().tokens;
        let mut spans = Vec::new();
        for at in 0..tokens.list.len() {
            if !matches!(tokens.kind(at), Kind::Command | Kind::Begin) {
                continue;
            }
            spans.extend(tokens.arguments(at).filter_map(|argument| match tokens.kind(argument) {
                Kind::OpenBracket => Some(tokens.span(argument..tokens.after(argument))),
                _ => (!is_declaration(tokens, at)).then(|| tokens.inside(argument)),
            }));
        }
        spans.into_iter().rev().filter(|span| span.start < span.end).map(|span| [span]).collect()
    }

    fn message(&self, count: usize, _: &Text, _: &Text) -> String {
        message("Removed", count, "argument")
    }
}

pub struct UnwrapCommands;

impl Rule<Document> for UnwrapCommands {
    type Cut = [Span; 2];

    fn about(&self) -> About {
        About::new("unwrap-commands", Stage::Fine, "Replace commands by their last arguments")
    }

    fn cuts(&self, document: &Arc<Document>) -> Edits<Self::Cut> {
        let tokens = &document.outline().tokens;
        let cut = |at| {
            let last =
                tokens.arguments(at).filter(|&at| tokens.kind(at) == Kind::OpenBrace).last()?;
            let close = tokens.partner(last).filter(|&close| close > last + 1)?;
            Some([tokens.span(at..last + 1), tokens.span(close..tokens.after_arguments(at))])
        };
        plain_commands(tokens).rev().filter_map(cut).collect()
    }

    fn message(&self, count: usize, _: &Text, _: &Text) -> String {
        message("Unwrapped", count, "command")
    }
}

/// Each command that has arguments, with them.
pub fn calls(tokens: &Tokens) -> impl Iterator<Item = Span> {
    let calls = plain_commands(tokens).filter(|&at| tokens.is_argument(at + 1));
    calls.map(|at| tokens.lines(at..tokens.after_arguments(at)))
}

fn plain_commands(tokens: &Tokens) -> impl DoubleEndedIterator<Item = usize> {
    (0..tokens.list.len())
        .filter(|&at| tokens.kind(at) == Kind::Command && !is_declaration(tokens, at))
}

fn is_declaration(tokens: &Tokens, at: usize) -> bool {
    matches!(role(tokens.name(at)), Some(Role::Class | Role::Package | Role::Definition(_)))
}
