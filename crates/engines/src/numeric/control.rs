//! Branches and jumps, where states die down to the live variables and their histories change.

use quod_domains::fixpoint::Edges;
use quod_ir::{BlockId, VariableId};
use quod_logic::{BinaryOp, Kind, Symbol, Term, Terms, UnaryOp};

use super::cases::{Cases, History};
use super::frame::Frame;

impl<'a> Frame<'_, '_, 'a> {
    /// The states that go each way, which remember the decision.
    pub fn branch(&self, block: BlockId, condition: Term, mut cases: Cases<'a>) -> [Cases<'a>; 2] {
        let keeps_paths = self.analysis.request.effort.keeps_paths;
        if let Some(first) =
            first_part(&self.analysis.space.terms, condition).filter(|_| keeps_paths)
        {
            for (history, state) in cases.take() {
                for (mut state, was_false) in [(state.clone(), false), (state, true)] {
                    if state.assume(first, !was_false).is_some() {
                        cases.add(History { was_false, ..history }, state);
                    }
                }
            }
        }
        let [first, second] = self.outline.decisions[block];
        [(cases.clone(), true, first), (cases, false, second)].map(|(mut side, holds, decision)| {
            side.apply(|state| state.assume(condition, holds));
            if keeps_paths && decision > 0 {
                side.remember(|old| History { decision, ..old });
            }
            side
        })
    }

    /// The symbol for the value that the variable had when a loop that changes it was entered.
    fn origin(&self, variable: VariableId) -> Symbol {
        Symbol(self.analysis.request.subject.program.variables.len() as u32 + variable.0)
    }

    /// With these, an equation can say how far variables have moved together.
    fn keep_origins(&self, head: BlockId, cases: &mut Cases<'a>) {
        let space = self.analysis.space;
        for &variable in self.outline.movers.get(&head).into_iter().flatten() {
            let (symbol, origin) = (Symbol::from(variable), self.origin(variable));
            cases.apply(|state| {
                state.forget(origin);
                match state.range(symbol).value() {
                    Some(_) => Some(()),
                    None => {
                        state.assign(origin, space.terms.symbol(symbol, space.number(symbol).sort))
                    }
                }
            });
        }
    }

    pub fn forget_origins(&self, cases: &mut Cases<'a>) {
        let movers = self.outline.movers.values().flatten();
        for &variable in movers.filter(|_| self.analysis.request.effort.keeps_paths) {
            cases.for_each(|state| state.forget(self.origin(variable)));
        }
    }

    pub fn jump(
        &self,
        from: BlockId,
        to: BlockId,
        mut cases: Cases<'a>,
        edges: &mut Edges<Cases<'a>>,
    ) {
        let (order, live) = (&self.shape.order, self.shape.liveness.at_start(to));
        let dead =
            || self.outline.plan.blocks[from].at_exit.iter().filter(|&&it| !live.contains(it));
        cases.for_each(|state| dead().for_each(|&local| state.forget(local.into())));
        if order.loops[to].is_some() {
            self.reach_head(to, order.position[to] <= order.position[from], &mut cases);
        }
        if !cases.is_empty() {
            edges.send(order.position[to], cases);
        }
    }

    fn reach_head(&self, head: BlockId, goes_back: bool, cases: &mut Cases<'a>) {
        if !self.analysis.request.effort.keeps_paths {
            cases.remember(|_| History::default());
        } else if goes_back {
            cases.remember(|old| History {
                has_looped: [true, old.has_looped[1]],
                was_false: false,
                ..old
            });
        } else {
            cases.remember(|old| History {
                has_looped: [false, old.has_looped[0]],
                ..History::default()
            });
            self.keep_origins(head, cases);
        }
    }
}

/// The first operand of a conjunction or disjunction, which tells apart two reasons to go one way.
fn first_part(terms: &Terms, condition: Term) -> Option<Term> {
    let positive = match terms.kind(condition) {
        Kind::Unary(UnaryOp::Not, inner) => inner,
        _ => condition,
    };
    match terms.kind(positive) {
        Kind::Binary(BinaryOp::And | BinaryOp::Or, first, _) => Some(first),
        _ => None,
    }
}
