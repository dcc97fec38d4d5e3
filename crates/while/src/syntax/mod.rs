//! The syntax tree: what was written, with its place. Names are not resolved in it.

mod expression;
pub mod model;

use std::fmt;

pub use expression::*;

/// The name of the top level.
pub const MAIN: &str = "main";
/// What the name of a variable starts with if the parser has made it up.
pub const TEMPORARY: char = '#';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    /// In bytes, from 0.
    pub offset: u32,
    /// Lines and columns count characters from 1.
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: Position,
    /// One past the last character.
    pub end: Position,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A `.while` file. Each list is in source order.
#[derive(Clone, Debug, Default)]
pub struct File {
    pub functions: Vec<Function>,
    pub facts: Vec<Fact>,
    pub procedures: Vec<Procedure>,
    /// The statements and the specification outside procedures, as a procedure named [`MAIN`].
    pub top_level: Option<Procedure>,
    /// The name of each `assumed`, and the place of its formula.
    pub assumptions: Vec<(Name, Span)>,
    pub decorations: Vec<Decoration>,
    /// If it is a `.key` file.
    pub triple: Option<Triple>,
}

/// What a `.key` file says beside its top level.
#[derive(Clone, Debug, Default)]
pub struct Triple {
    pub is_total: bool,
    /// How many of the first statements stand for the initial update.
    pub update: usize,
    /// The variables and functions that are declared as Booleans.
    pub booleans: std::collections::BTreeSet<String>,
}

/// `verified {a, b}, {c}`, before the formula of an `assert` or an `ensures`.
#[derive(Clone, Debug)]
pub struct Decoration {
    pub results: Vec<Vec<Name>>,
    pub span: Span,
    pub formula: Span,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// `None` if it is uninterpreted.
    pub body: Option<Expression>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub is_array: bool,
}

#[derive(Clone, Debug)]
pub struct Fact {
    /// A lemma has a name, and an axiom has none.
    pub name: Option<Name>,
    pub formula: Expression,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub result: Option<Name>,
    pub specification: Specification,
    pub body: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Specification {
    pub requires: Vec<Expression>,
    pub ensures: Vec<Expression>,
    /// The names of all its `modifies` clauses, and the span of the first.
    pub modifies: Option<(Vec<Name>, Span)>,
    /// Lexicographic; empty if there is none.
    pub variant: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Skip,
    Assign {
        target: Name,
        index: Option<Expression>,
        value: Expression,
    },
    Call(Call),
    Block(Vec<Statement>),
    /// `if`, and each `else if` after it.
    If {
        arms: Vec<(Expression, Statement)>,
        otherwise: Option<Box<Statement>>,
    },
    While(Box<Loop>),
    Havoc(Name),
    Assume(Expression),
    /// `assumed F as a`.
    Assumed(Expression, Name),
    Assert(Expression),
    /// `(| F |)`.
    Midcondition(Expression),
    Choose(Vec<Statement>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub target: Option<Name>,
    pub procedure: Name,
    pub arguments: Vec<Expression>,
    /// Without the target.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub condition: Expression,
    pub invariants: Vec<Expression>,
    /// Lexicographic; empty if there is none.
    pub variant: Vec<Expression>,
    pub body: Statement,
}

/// A `.cfa` file.
#[derive(Clone, Debug)]
pub struct Automaton {
    pub initial: Name,
    pub bad: Vec<Name>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub from: Name,
    pub to: Name,
    /// Only `skip`, assignments, `havoc`, `assume` and `assert`.
    pub statements: Vec<Statement>,
    pub span: Span,
}

impl File {
    /// The procedures, and then the top level.
    pub fn routines(&self) -> impl Iterator<Item = &Procedure> {
        self.procedures.iter().chain(&self.top_level)
    }
}

impl Specification {
    pub fn is_empty(&self) -> bool {
        let Self { requires, ensures, modifies, variant } = self;
        requires.is_empty() && ensures.is_empty() && modifies.is_none() && variant.is_empty()
    }
}

impl Span {
    /// From the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start.offset as usize..self.end.offset as usize]
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
