//! What surrounds an annotation, and so which point each of its labels stands for.

use quod_c_syntax::acsl::{Contract, State};
use quod_c_syntax::tree::*;
use quod_c_syntax::{Program as Tree, Span};

use super::Point;

#[derive(Clone)]
pub(super) struct Site {
    /// Where the formula is evaluated.
    pub now: Point,
    pub old: Point,
    /// The function that it is in, or whose contract it is of.
    pub function: Option<SymbolId>,
    /// The innermost loop.
    pub repeated: Option<StmtId>,
}

impl Site {
    pub fn at(now: Point, function: Option<SymbolId>) -> Self {
        Self { now, old: now, function, repeated: None }
    }

    /// At a point of a statement.
    pub fn within(tree: &Tree, statement: StmtId, now: Point) -> Self {
        let is_loop = |kind: &StmtKind| loop_body(kind).is_some();
        let repeated = around(tree, tree[statement].span).find(|&it| is_loop(&tree[it].kind));
        Self { repeated, ..Self::at(now, function_around(tree, tree[statement].span)) }
    }

    /// `None` for a label of a logic definition.
    pub fn point(&self, tree: &Tree, state: State) -> Option<Point> {
        Some(match state {
            State::Here | State::Post => self.now,
            State::Old => self.old,
            State::Pre if matches!(self.now, Point::Call(..) | Point::Stub(_)) => self.now,
            State::Pre => Point::Start(self.function?),
            State::LoopEntry => Point::Entry(self.repeated?),
            // In a loop's own clauses, `LoopCurrent` is `Here`.
            State::LoopCurrent if matches!(self.now, Point::Head(_) | Point::Latch(_)) => self.now,
            State::LoopCurrent => Point::Current(self.repeated?),
            State::Init => Point::Init,
            State::Label(label) => {
                let is_it = |kind: &StmtKind| matches!(*kind, StmtKind::Label(it) if it == label);
                Point::At(tree.statement_ids().find(|&it| is_it(&tree[it].kind))?)
            }
            State::Formal(_) => return None,
        })
    }
}

pub fn holds(outer: Span, inner: Span) -> bool {
    outer.to(inner) == outer
}

pub fn loop_body(kind: &StmtKind) -> Option<StmtId> {
    match *kind {
        StmtKind::While { body, .. }
        | StmtKind::DoWhile { body, .. }
        | StmtKind::For { body, .. } => Some(body),
        _ => None,
    }
}

/// The statements that hold a span, innermost first: a statement is made after its parts.
pub fn around(tree: &Tree, span: Span) -> impl Iterator<Item = StmtId> {
    tree.statement_ids().filter(move |&it| holds(tree[it].span, span))
}

pub fn definition(tree: &Tree, function: SymbolId) -> Option<&Function> {
    match &tree[function].definition {
        Definition::Function(function) => Some(function),
        _ => None,
    }
}

pub fn function_around(tree: &Tree, span: Span) -> Option<SymbolId> {
    let mut symbols = tree.symbols().map(|(id, _)| id);
    symbols.find(|&id| definition(tree, id).is_some_and(|function| holds(function.span, span)))
}

/// The contracts whose behaviours a clause at `span` may name, innermost first, each with its start.
pub fn contracts_around(tree: &Tree, span: Span) -> Vec<(&Contract, Point)> {
    let of_statements = around(tree, span)
        .filter_map(|it| Some((tree.acsl.statement_contracts.get(&it)?, Point::Before(it))));
    let of_function = function_around(tree, span)
        .and_then(|it| Some((tree.acsl.contract(it)?, Point::Start(it))));
    of_statements.chain(of_function).collect()
}

/// The named variables of a function that are declared before `span`, and in scope there.
pub fn visible_locals(tree: &Tree, span: Span) -> Vec<SymbolId> {
    let in_blocks = around(tree, span).flat_map(|it| match &tree[it].kind {
        StmtKind::Block(block) => &block.locals[..],
        _ => &[],
    });
    let function = function_around(tree, span).and_then(|it| definition(tree, it));
    let mut visible: Vec<SymbolId> = Vec::new();
    for &id in in_blocks.chain(function.iter().flat_map(|it| &it.parameters)) {
        let is_hidden = visible.iter().any(|&inner| tree[inner].name == tree[id].name);
        if tree[id].span < span && !is_hidden && !tree[tree[id].name].starts_with('(') {
            visible.push(id);
        }
    }
    visible
}
