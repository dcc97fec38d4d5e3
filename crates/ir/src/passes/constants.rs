//! Conditional constant propagation (Wegman and Zadeck, 1991) of a procedure's temporaries.

use quod_domains::Domain;
use quod_domains::fixpoint::{self, Edges, Iteration, Node, Strategy, System, Unfinished};
use quod_logic::{Term, Terms};
use rustc_hash::FxHashMap;

use super::substitute::{map_terms, substitute};
use crate::analysis::{Liveness, Order};
use crate::*;

/// The temporaries that hold a known constant.
#[derive(Clone)]
struct Constants(FxHashMap<VariableId, Term>);

impl Domain for Constants {
    fn is_within(&self, other: &Self) -> bool {
        other.0.iter().all(|(variable, value)| self.0.get(variable) == Some(value))
    }

    fn join(&mut self, other: Self) {
        self.0.retain(|variable, value| other.0.get(variable) == Some(value));
    }
}

/// The program's terms are in `terms` meanwhile.
pub(super) fn propagate(program: &mut Program, id: ProcedureId, live: &Liveness, terms: &Terms) {
    let procedure = &program.procedures[id];
    let order = Order::of(procedure);
    let follows_unmodelled = follows_unmodelled(program, procedure);
    let blocks = procedure.blocks.clone();
    let mut folder =
        Folder { program, procedure, terms, order: &order, live, follows_unmodelled, blocks };

    let zeroed = live.at_start(BlockId::START).iter();
    let zeroed = zeroed.filter(|&v| folder.is_temporary(v) && !procedure.parameters.contains(&v));
    let zero = |variable| (variable, terms.constant(program.variables[variable].sort, 0));
    let starts = [(0, Constants(zeroed.map(zero).collect()))];
    if fixpoint::solve(&mut folder, starts, Strategy::exact(Iteration::Worklist)).is_ok() {
        program.procedures[id].blocks = folder.blocks;
    }
}

struct Folder<'a> {
    program: &'a Program,
    procedure: &'a Procedure,
    terms: &'a Terms,
    order: &'a Order,
    live: &'a Liveness,
    follows_unmodelled: Table<BlockId, bool>,
    /// Each as it was last folded.
    blocks: Table<BlockId, Block>,
}

impl System for Folder<'_> {
    type State = Constants;

    fn size(&self) -> Node {
        self.order.blocks.len() as Node
    }

    fn run(
        &mut self,
        node: Node,
        mut constants: Constants,
        edges: &mut Edges<Constants>,
    ) -> Result<(), Unfinished> {
        let block = self.order.blocks[node as usize];
        self.blocks[block] = self.fold(block, &mut constants);
        for next in self.blocks[block].exit.successors() {
            let needed = self.live.at_start(next).iter();
            let known =
                needed.filter_map(|variable| Some((variable, *constants.0.get(&variable)?)));
            edges.send(self.order.position[next], Constants(known.collect()));
        }
        Ok(())
    }
}

impl Folder<'_> {
    fn is_temporary(&self, variable: VariableId) -> bool {
        let variable = &self.program.variables[variable];
        variable.owner.is_some() && variable.shown.is_none()
    }

    /// The block with the constants put in. They become those at its end.
    fn fold(&self, id: BlockId, constants: &mut Constants) -> Block {
        let mut block = self.procedure.blocks[id].clone();
        block.statements.retain_mut(|Statement { action, .. }| {
            map_terms(action, |term| self.folded(term, constants));
            if let Some(Role::Cut(_)) = action.role() {
                constants.0.clear();
            }
            match *action {
                Action::Assume { property: Property::Holds(Term::TRUE), .. } => return false,
                Action::Assign { target, value }
                    if self.is_temporary(target) && self.terms.value(value).is_some() =>
                {
                    constants.0.insert(target, value)
                }
                _ => action.target().and_then(|target| constants.0.remove(&target)),
            };
            true
        });
        let folded = |term| self.folded(term, constants);
        block.exit = match block.exit {
            Exit::Return(value) => Exit::Return(value.map(folded)),
            Exit::Stop(status) => Exit::Stop(status.map(folded)),
            exit if self.follows_unmodelled[id] => exit,
            Exit::Goto(target) => Exit::Goto(self.destination(target, constants)),
            Exit::Branch { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|to| self.destination(to, constants));
                match folded(condition) {
                    Term::TRUE => Exit::Goto(then),
                    Term::FALSE => Exit::Goto(otherwise),
                    condition => Exit::Branch { condition, then, otherwise },
                }
            }
        };
        block
    }

    fn folded(&self, term: Term, constants: &Constants) -> Term {
        if constants.0.is_empty() {
            return term;
        }
        substitute(self.terms, term, |variable| constants.0.get(&variable).copied())
    }

    /// Skips a block that only tests what this edge has decided, as after `&&` and `||`.
    fn destination(&self, target: BlockId, constants: &Constants) -> BlockId {
        let block = &self.procedure.blocks[target];
        match block.exit {
            Exit::Branch { condition, then, otherwise }
                if block.statements.is_empty() && self.order.loops[target].is_none() =>
            {
                match self.folded(condition, constants) {
                    Term::TRUE => then,
                    Term::FALSE => otherwise,
                    _ => target,
                }
            }
            _ => target,
        }
    }
}

/// The blocks whose exit can be reached from an unmodelled construct. Nothing is known of what that
/// did, so they keep all their edges: the checks behind them must stay open.
fn follows_unmodelled(program: &Program, procedure: &Procedure) -> Table<BlockId, bool> {
    let is_unmodelled = |statement: &Statement| match statement.action {
        Action::Assert { check, .. } => program.checks[check].kind == CheckKind::Unmodelled,
        _ => false,
    };
    let mut follows = procedure.blocks.map(|block| block.statements.iter().any(is_unmodelled));
    let mut pending: Vec<_> = follows.ids().filter(|&block| follows[block]).collect();
    while let Some(block) = pending.pop() {
        let successors = procedure.blocks[block].exit.successors();
        pending.extend(successors.filter(|&next| !std::mem::replace(&mut follows[next], true)));
    }
    follows
}
