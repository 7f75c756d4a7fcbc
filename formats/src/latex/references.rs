//! The files that a document names. Whether they exist is for the caller to find out.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::document::is_image;
use super::lexer::Kind;
use super::tokens::Tokens;
use crate::text::Text;
use crate::{Bytes, State};

const SOURCE: &[&str] = &[".tex", ""];
const GRAPHIC: &[&str] = &["", ".pdf", ".png", ".jpg", ".jpeg", ".eps", ".PDF", ".PNG", ".JPG"];

/// Finds what the files of one document name, given each in turn from the main file on.
pub struct References {
    /// Where any file is looked for: the main file's folder, and then those of `\input@path`.
    input_path: Vec<Vec<u8>>,
    /// Where graphics are looked for, each with a final slash.
    graphics_path: Vec<Vec<u8>>,
    /// The bibliography that BibTeX or Biber has made for the main file.
    made_bibliography: PathBuf,
}

impl References {
    /// For the document whose main file has this name.
    pub fn new(main: &Path) -> Self {
        let (input_path, graphics_path) = (vec![Vec::new()], vec![Vec::new()]);
        Self { input_path, graphics_path, made_bibliography: main.with_extension("bbl") }
    }

    /// In how many folders files are looked for so far.
    pub fn input_folders(&self) -> usize {
        self.input_path.len()
    }

    /// For each file that `content` names, the paths that LaTeX tries for it, in order. They
    /// start from the main file's folder. Comments and verbatim text name nothing.
    pub fn in_file(&mut self, content: &Bytes) -> Vec<Vec<PathBuf>> {
        let Some(tokens) = tokens_of(content) else { return Vec::new() };
        let mut found = Vec::new();
        for at in (0..tokens.list.len()).filter(|&at| tokens.kind(at) == Kind::Command) {
            self.in_command(&tokens, at, &mut found);
        }
        found
    }

    fn in_command(&mut self, tokens: &Tokens, at: usize, found: &mut Vec<Vec<PathBuf>>) {
        let braced = |at| tokens.arguments(at).filter(|&at| tokens.kind(at) == Kind::OpenBrace);
        let argument = |index| braced(at).nth(index).map(|at| plain_text(tokens, at));
        let first = || argument(0).unwrap_or_default();
        let input_path = &self.input_path;
        let mut each = |prefix: &str, endings: &[&str]| {
            let names = first();
            let named = |name: &[u8]| {
                paths(input_path, &[prefix.as_bytes(), name.trim()].concat(), endings)
            };
            found.extend(names.split_str(",").map(named));
        };
        match tokens.name(at) {
            b"input" if !tokens.is_argument(at + 1) => {
                found.push(paths(input_path, &unbraced_name(tokens, at + 1), SOURCE));
            }
            b"input" | b"include" | b"subfile" | b"InputIfFileExists" | b"includestandalone" => {
                found.push(paths(input_path, &first(), SOURCE));
            }
            b"import" | b"subimport" => {
                found.push(paths(&[first()], &argument(1).unwrap_or_default(), SOURCE));
            }
            b"usepackage" | b"RequirePackage" | b"RequirePackageWithOptions" => each("", &[".sty"]),
            b"documentclass" | b"LoadClass" | b"LoadClassWithOptions" => each("", &[".cls"]),
            b"usetheme" => each("beamertheme", &[".sty"]),
            b"bibliographystyle" => each("", &[".bst"]),
            b"bibliography" | b"addbibresource" => {
                each("", &[".bib", ""]);
                found.push(vec![self.made_bibliography.clone()]);
            }
            b"includegraphics" | b"includepdf" => {
                let folders = [&self.graphics_path[..], &input_path[1..]].concat();
                found.push(paths(&folders, &first(), GRAPHIC));
            }
            b"lstinputlisting" | b"verbatiminput" | b"VerbatimInput" => {
                found.push(paths(input_path, &first(), &[""]));
            }
            b"inputminted" => {
                found.push(paths(input_path, &argument(1).unwrap_or_default(), &[""]))
            }
            b"graphicspath" if tokens.is_argument(at + 1) => {
                self.graphics_path.truncate(1);
                self.graphics_path.extend(braced(at + 1).map(|at| plain_text(tokens, at)));
            }
            b"input@path" => self.add_input_folders(tokens, at),
            _ => {}
        }
    }

    /// Takes the list after `\def\input@path`, `\newcommand{\input@path}` and the like. Folders are
    /// only ever added, since only TeX knows which definition holds where.
    fn add_input_folders(&mut self, tokens: &Tokens, at: usize) {
        let list = at + 1 + usize::from(tokens.kind(at + 1) == Kind::CloseBrace);
        if !tokens.is_argument(list) {
            return;
        }
        for at in (list + 1..tokens.after(list)).filter(|&at| tokens.is_argument(at)) {
            let mut folder = plain_text(tokens, at);
            folder.extend(folder.last().is_some_and(|&last| last != b'/').then_some(b'/'));
            if !self.input_path.contains(&folder) {
                self.input_path.push(folder);
            }
        }
    }
}

/// Whether `content` has a `\documentclass`, as a main file does.
pub fn has_class(content: &Bytes) -> bool {
    tokens_of(content)
        .is_some_and(|tokens| (0..tokens.list.len()).any(|at| tokens.name(at) == b"documentclass"))
}

fn tokens_of(content: &Bytes) -> Option<Tokens> {
    let text = Text::read(vec![content.clone()]).ok().filter(|_| !is_image(content))?;
    Some(Tokens::of(&text))
}

/// What the argument at `at` holds, without comments and line ends. It is empty if it holds a
/// command, whose value only TeX knows.
fn plain_text(tokens: &Tokens, at: usize) -> Vec<u8> {
    let mut text = Vec::new();
    for token in &tokens.list[at + 1..tokens.after(at) - 1] {
        match token.kind {
            Kind::Command => return Vec::new(),
            Kind::Comment | Kind::LineEnd | Kind::OpenBrace | Kind::CloseBrace => {}
            _ => text.extend(tokens.source(token.span)),
        }
    }
    text
}

/// The name in `\input name`, which ends at a blank.
fn unbraced_name(tokens: &Tokens, at: usize) -> Vec<u8> {
    let words = tokens.list[at..].iter().take_while(|t| matches!(t.kind, Kind::Words | Kind::Sign));
    let bytes = words.flat_map(|token| tokens.source(token.span));
    bytes.copied().take_while(|byte| !byte.is_ascii_whitespace()).collect()
}

fn paths(prefixes: &[impl AsRef<[u8]>], name: &[u8], endings: &[&str]) -> Vec<PathBuf> {
    let name = name.trim().replace("\"", "");
    let mut paths = Vec::new();
    for ending in endings.iter().filter(|_| !name.is_empty()) {
        for prefix in prefixes {
            paths.push([prefix.as_ref(), &name, ending.as_bytes()].concat().to_path_lossy().into());
        }
    }
    paths
}
