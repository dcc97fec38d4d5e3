//! The grammar and typing of ACSL, in one pass like those of C, whose scopes and types it uses.
//!
//! An annotation that needs what follows it, such as a function's parameters, is skipped at first
//! and read when that is known.

mod apply;
mod builtin;
mod clause;
mod code;
mod contract;
mod convert;
mod declaration;
mod ghost;
mod implicit;
mod labels;
mod name;
mod node;
mod operator;
mod place;
mod set;
mod sharing;
mod term;
mod types;

use rustc_hash::FxHashMap;

pub(crate) use sharing::Shared;

use super::{Parser, Result};
use crate::acsl::*;
use crate::lex::Tok;
use crate::tree::{LabelId, SymbolId};
use crate::types::TypeId;
use crate::{Name, Span};

/// Stands for the state where a definition with several labels has no default one.
const NO_STATE: State = State::Formal(u32::MAX);

/// What a piece of an annotation stands for, before its use decides what is wanted of it.
#[derive(Clone)]
enum Value {
    Term(TermId),
    /// With the state that it would be read in.
    Place(TermId, State),
    /// A union.
    Set(Vec<set::Part>, Span),
}

/// What a name of a logic function, constant or predicate stands for.
#[derive(Clone, Copy)]
enum Overload {
    Function(FunctionId),
    /// One whose signature has a type that is not modelled, which it names.
    Unmodelled(&'static str),
}

#[derive(Clone)]
enum Bound {
    Variable(BinderId),
    /// A `\let` of an array or structure, or within locations.
    Alias(Value),
    /// A `\let` of a set. Each use reads it again, so as to have binders of its own.
    Set {
        start: u32,
        state: State,
    },
}

/// When a clause is judged, which decides the labels that it may use.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Moment {
    /// In a logic declaration.
    #[default]
    Never,
    /// An assertion, or a clause of a loop.
    InCode,
    Before,
    After,
    AtExit,
    /// The `assigns` of a contract.
    Frame,
}

type Parameter = (Option<Name>, TypeId);

/// Where the term being read is.
#[derive(Default)]
struct Site {
    moment: Moment,
    /// The labels of a logic declaration.
    labels: Vec<Name>,
    /// The function whose contract this is, with its parameters as this declaration names them.
    function: Option<(SymbolId, Vec<Parameter>)>,
    /// Innermost last.
    bound: Vec<(Name, Bound)>,
    /// The state of the innermost `\at`, if any.
    state: Option<State>,
    wanted: Wanted,
}

/// What the term being read is for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Wanted {
    #[default]
    Value,
    /// A set of values, such as the pointers of `\valid`.
    Set,
    /// A set of places, as in `assigns`.
    Places,
}

/// The state of one unit's annotations.
#[derive(Default)]
pub(super) struct Logic {
    /// The first token of the contract that the next declaration takes.
    pub pending_contract: Option<u32>,
    functions: FxHashMap<Name, Vec<Overload>>,
    types: FxHashMap<Name, Type>,
    site: Site,
    /// The function whose body is being read.
    pub function: Option<SymbolId>,
    /// Those of the statement contracts around the current point.
    behaviors: Vec<Name>,
    loops: Vec<code::OpenLoop>,
    /// For each label, how many symbols were declared before it.
    horizons: FxHashMap<LabelId, usize>,
    ghosts: ghost::Ghosts,
}

impl Parser<'_> {
    fn word_at(&self, ahead: u32) -> &str {
        match self.program.sources.tokens.get((self.at + ahead) as usize) {
            Some(token) if token.kind.is_word() || token.kind == Tok::Builtin => {
                &self.program[token.name]
            }
            _ => "",
        }
    }

    fn word(&self) -> &str {
        self.word_at(0)
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word;
        if found {
            self.at += 1;
        }
        found
    }

    fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Reads one or more, with commas between them.
    fn list<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(Tok::Comma) {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// Runs `parse` from the token `start`, and comes back.
    fn revisit<T>(&mut self, start: u32, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let resume = std::mem::replace(&mut self.at, start);
        let result = parse(self)?;
        self.at = resume;
        Ok(result)
    }

    /// Skips to the end of the annotation that the cursor is in or at.
    fn skip_annotation(&mut self) -> Result<()> {
        while !matches!(self.peek(), Tok::AnnotationClose | Tok::End) {
            self.bump();
        }
        self.expect(Tok::AnnotationClose)
    }

    /// Skips past the `;` that ends a clause. Each binder within it has a `;` too.
    fn skip_clause(&mut self) -> Result<()> {
        let mut binders = 0;
        loop {
            match self.peek() {
                Tok::LParen | Tok::LBracket | Tok::LBrace => self.skip_group()?,
                Tok::Semicolon if binders > 0 => {
                    binders -= 1;
                    self.bump();
                }
                next if next.bracket() < 0 || matches!(next, Tok::Semicolon | Tok::End) => {
                    return self.expect(Tok::Semicolon);
                }
                _ => {
                    binders += u32::from(crate::comments::is_binder(self.word()));
                    self.bump();
                }
            }
        }
    }

    /// Skips a bracket and all up to its partner, which must be in the same annotation.
    fn skip_group(&mut self) -> Result<()> {
        let (opening, mut depth) = (self.here(), 0);
        while !matches!(self.peek(), Tok::AnnotationClose | Tok::End) {
            depth += self.peek().bracket();
            self.bump();
            if depth <= 0 {
                return Ok(());
            }
        }
        Err(self.error(opening, "this bracket is never closed"))
    }

    /// Skips a clause or declaration that started at `start`.
    fn skip_unmodelled(&mut self, start: u32, what: String) -> Result<Unmodelled> {
        self.skip_clause()?;
        Ok(Unmodelled { what, span: self.span_from(start) })
    }

    /// The fault that the next word is not one of `wanted`, which are described as `what`.
    fn expected_keyword(&self, what: &str, wanted: &[&str]) -> Box<crate::Error> {
        let mut error = self.expected(what);
        error.help = name::suggestion(self.word(), wanted.iter().copied());
        error
    }

    fn error_with_help(&self, span: Span, message: String, help: &str) -> Box<crate::Error> {
        Box::new(self.error(span, message).with_help(help))
    }
}
