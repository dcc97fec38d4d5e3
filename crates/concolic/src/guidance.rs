//! What the verification results say of a place in an execution: whether anything is left to test.
//!
//! This is the talk's `assume a1 && a2 ==> P`, worked out ahead of the check so that it prunes.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use quod_ir::*;
use quod_ledger::{Assumption, Verified};
use rustc_hash::{FxHashMap, FxHashSet};

/// Checks and assumptions, each by its number in the [`Guidance`].
pub type Points = FixedBitSet;

/// What going on from a place may lead to, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prospect {
    /// Every check ahead is proved of this execution.
    Nothing,
    /// An assumption may yet be broken, or a check that rests on one has yet to be run.
    AtRisk,
    /// There is a check ahead that no result speaks of.
    Unverified,
}

/// For one entry.
pub struct Guidance<'p> {
    program: &'p Program,
    /// The checks that are not proved, each with the points that its results assume.
    checks: Vec<(CheckId, Vec<Vec<usize>>)>,
    of_check: FxHashMap<CheckId, usize>,
    of_marker: FxHashMap<VariableId, (usize, AssumptionId)>,
    /// The checks that have no result.
    open: Points,
    conditional: Vec<usize>,
    /// What each procedure that the entry reaches has from the start of each block on.
    ahead: FxHashMap<ProcedureId, Table<BlockId, Points>>,
    heads: FxHashSet<(ProcedureId, BlockId)>,
    /// Whether any execution at all is worth a test.
    pub is_everywhere: bool,
}

impl<'p> Guidance<'p> {
    /// An entry leaves the checks of another to that one's own tests.
    pub fn new(
        program: &'p Program,
        verified: &Verified,
        entry: EntryId,
        refuted: &BTreeSet<CheckId>,
    ) -> Self {
        let Entry { function, harness, .. } = &program.entries[entry];
        let is_own = |check: &Check| {
            check.function == *function
                || program.entries.values().all(|other| other.function != check.function)
        };
        let mut unproved = analysis::checks_of(program, *harness);
        unproved.retain(|&id| {
            let check = &program.checks[id];
            let is_hidden =
                check.kind == CheckKind::Unmodelled || program.cycles.hidden.contains(&id);
            !is_hidden && is_own(check) && !verified.is_proved(id) && !refuted.contains(&id)
        });
        let of_check: FxHashMap<_, _> = unproved.iter().copied().zip(0..).collect();
        let mut of_marker = FxHashMap::default();
        let mut point = |assumption: &Assumption| {
            let Assumption::Named(id) = *assumption else { return None };
            let next = of_check.len() + of_marker.len();
            match program.assumptions[id].condition {
                Condition::Marked { marker, .. } => {
                    Some(of_marker.entry(marker).or_insert((next, id)).0)
                }
                Condition::Holds(check) => of_check.get(&check).copied(),
            }
        };
        let checks = unproved.iter().map(|&check| {
            // What a bounded search has covered is not known of a single execution.
            let results = verified.of(check).iter().map(|proof| &proof.assuming);
            let results = results.filter(|set| !set.iter().any(|it| it.is_bound()));
            (check, results.map(|set| set.iter().filter_map(&mut point).collect()).collect())
        });
        let checks: Vec<(CheckId, Vec<_>)> = checks.collect();
        let mut open = Points::with_capacity(of_check.len() + of_marker.len());
        open.extend((0..checks.len()).filter(|&at| checks[at].1.is_empty()));
        let conditional = (0..checks.len()).filter(|&at| !open[at]).collect();
        let is_everywhere =
            open.ones().any(|at| program.checks[checks[at].0].kind == CheckKind::Termination);
        let (ahead, heads) = Default::default();
        let mut guidance = Self {
            program,
            checks,
            of_check,
            of_marker,
            open,
            conditional,
            ahead,
            heads,
            is_everywhere,
        };
        guidance.look_ahead(*harness);
        guidance
    }

    pub fn has_work(&self) -> bool {
        !self.checks.is_empty() || self.is_everywhere
    }

    pub fn unproved(&self) -> impl Iterator<Item = CheckId> {
        self.checks.iter().map(|&(check, _)| check)
    }

    pub fn nothing(&self) -> Points {
        Points::with_capacity(self.open.len())
    }

    pub fn point_of(&self, check: CheckId) -> Option<usize> {
        self.of_check.get(&check).copied()
    }

    /// The assumption with this marker, if a result rests on it.
    pub fn marked_by(&self, marker: VariableId) -> Option<(usize, AssumptionId)> {
        self.of_marker.get(&marker).copied()
    }

    pub fn assumptions(&self) -> impl Iterator<Item = AssumptionId> {
        self.of_marker.values().map(|&(_, id)| id)
    }

    /// Whether some result of a check speaks of an execution that has broken just these.
    pub fn is_covered(&self, point: usize, broken: &Points) -> bool {
        self.checks[point].1.iter().any(|result| result.iter().all(|&it| !broken[it]))
    }

    /// Whether to break the check is to break an assumption.
    pub fn is_assumed(&self, point: usize) -> bool {
        self.checks[point].1.iter().all(|result| result.contains(&point))
    }

    /// Whether it is the head of a loop of the source.
    pub fn is_head(&self, procedure: ProcedureId, block: BlockId) -> bool {
        self.heads.contains(&(procedure, block))
    }

    pub fn at_start(&self, procedure: ProcedureId, block: BlockId) -> &Points {
        &self.ahead[&procedure][block]
    }

    /// What is in a procedure from this statement on.
    pub fn from(&self, procedure: ProcedureId, block: BlockId, index: usize) -> Points {
        let (block, mut points) =
            (&self.program.procedures[procedure].blocks[block], self.nothing());
        block.exit.successors().for_each(|next| points.union_with(self.at_start(procedure, next)));
        for statement in block.statements.iter().skip(index) {
            match statement.action {
                Action::Call { callee, .. } => {
                    points.union_with(self.at_start(callee, BlockId::START))
                }
                Action::Allocate { site, .. } => {
                    points.extend(self.program.sites[site].leak.and_then(|it| self.point_of(it)))
                }
                ref action => {
                    points.extend(action.check().and_then(|it| self.point_of(it)));
                    points.extend(action.target().and_then(|it| self.marked_by(it)).map(|it| it.0));
                }
            }
        }
        points
    }

    /// `ahead` is in two parts: in the present call, and after it. `met` are the checks that some
    /// execution has run.
    pub fn prospect(&self, ahead: [&Points; 2], broken: &Points, met: &Points) -> Prospect {
        if self.is_everywhere || ahead.iter().any(|part| !part.is_disjoint(&self.open)) {
            return Prospect::Unverified;
        }
        let is_ahead = |point: usize| ahead.iter().any(|part| part[point]);
        let of_check = |&point: &usize| {
            let is_safe =
                |result: &Vec<usize>| result.iter().all(|&it| !broken[it] && !is_ahead(it));
            match is_ahead(point) {
                false => Prospect::Nothing,
                true if !self.is_covered(point, broken) => Prospect::Unverified,
                true if met[point] && self.checks[point].1.iter().any(is_safe) => Prospect::Nothing,
                true => Prospect::AtRisk,
            }
        };
        self.conditional.iter().map(of_check).max().unwrap_or(Prospect::Nothing)
    }

    fn look_ahead(&mut self, harness: ProcedureId) {
        let program = self.program;
        let procedures = analysis::reachable_procedures(program, harness);
        for &id in &procedures {
            self.ahead.insert(id, program.procedures[id].blocks.map(|_| self.nothing()));
        }
        let orders =
            procedures.iter().rev().map(|&id| (id, analysis::Order::of(&program.procedures[id])));
        let orders: Vec<_> = orders.collect();
        for (id, order) in orders.iter().filter(|it| program.procedures[it.0].function.is_some()) {
            let heads = order.blocks.iter().filter(|&&block| order.loops[block].is_some());
            self.heads.extend(heads.map(|&head| (*id, head)));
        }
        let mut has_grown = !self.checks.is_empty();
        while std::mem::take(&mut has_grown) {
            for (id, order) in &orders {
                for &block in order.blocks.iter().rev() {
                    let points = self.from(*id, block, 0);
                    has_grown |= points != *self.at_start(*id, block);
                    self.ahead.entry(*id).and_modify(|blocks| blocks[block] = points);
                }
            }
        }
    }
}
