//! Follows deductions to what they rest on in the end.
//!
//! Each check gets the best grade among its proofs and deductions, and a deduction has the worst
//! grade among its premises. Grades start at the best and only fall, so a cycle of deductions
//! closes: it is one induction (see [`Support`](crate::Support)).

use quod_ir::{CheckKind, SpanId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::record::{Deduction, Grade, Node, Proof};
use crate::state::State;
use crate::{Assumption, Assumptions, Obstacle};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    /// A chain ends at a refuted check.
    Actual,
    /// As if nothing were refuted.
    Unrefuted,
    /// Likewise, and without the deductions that use something trusted.
    Untrusting,
}

pub(crate) struct Resolution<'s> {
    state: &'s State,
    view: View,
    /// For the nodes that have deductions.
    grades: FxHashMap<Node, Grade>,
}

/// The best argument for a check.
#[derive(Clone, Copy)]
pub(crate) enum Argument<'s> {
    Deduced(&'s Deduction),
    Proved(&'s Proof),
    None,
}

impl<'s> Resolution<'s> {
    /// Grades `roots`, and all that they rest on.
    pub fn new(state: &'s State, view: View, roots: impl IntoIterator<Item = Node>) -> Self {
        let mut resolution = Self { state, view, grades: FxHashMap::default() };
        let mut users: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(node) = pending.pop() {
            if resolution.deductions(node).next().is_some()
                && resolution.grades.insert(node, Grade::Outright).is_none()
            {
                for &premise in resolution.deductions(node).flat_map(|it| &it.premises) {
                    users.entry(premise).or_default().push(node);
                    pending.push(premise);
                }
            }
        }
        let mut stale: FxHashSet<_> = resolution.grades.keys().copied().collect();
        pending.extend(&stale);
        while let Some(node) = pending.pop() {
            stale.remove(&node);
            let grade = resolution.best(node).0;
            if resolution.grades.insert(node, grade) != Some(grade) {
                pending
                    .extend(users.get(&node).into_iter().flatten().filter(|&&u| stale.insert(u)));
            }
        }
        resolution
    }

    pub fn grade(&self, node: Node) -> Grade {
        self.grades.get(&node).copied().unwrap_or_else(|| self.best(node).0)
    }

    /// Of equal arguments a deduction is preferred, so that the user's annotations get the credit.
    pub fn best(&self, node: Node) -> (Grade, Argument<'s>) {
        let deduced = self.deductions(node).map(|it| (self.grade_of(it), Argument::Deduced(it)));
        let proofs = self.state.record(node).proofs.iter().filter(|_| self.counts(node));
        let proved = proofs.map(|proof| (proof.grade(), Argument::Proved(proof)));
        let arguments = deduced.chain(proved.filter(|(grade, _)| *grade != Grade::Blocked));
        arguments.min_by_key(|(grade, _)| *grade).unwrap_or_else(|| {
            let grade = if self.obstacle(node).is_some() { Grade::Blocked } else { Grade::Claim };
            (grade, Argument::None)
        })
    }

    pub fn grade_of(&self, deduction: &Deduction) -> Grade {
        let grades = deduction.premises.iter().map(|&premise| self.grade(premise));
        grades.max().unwrap_or(Grade::Outright)
    }

    /// What `deduction`, of `node`, assumes in the end; or what keeps it from counting.
    pub fn assumptions(
        &self,
        node: Node,
        deduction: &'s Deduction,
    ) -> Result<Assumptions, Vec<Obstacle>> {
        let (mut assuming, mut obstacles) = (Assumptions::new(), Vec::new());
        let is_weak = |premise| self.grade(premise) != Grade::Outright;
        for (premise, argument) in self.chain(node, deduction, is_weak) {
            match (argument, self.obstacle(premise)) {
                (Argument::Deduced(_), _) => {}
                (Argument::Proved(proof), _) => assuming.extend(&proof.assuming),
                (Argument::None, Some(obstacle)) => obstacles.push(obstacle),
                (Argument::None, None) => assuming.extend([Assumption::Claim(premise.1)]),
            }
        }
        if obstacles.is_empty() { Ok(assuming) } else { Err(obstacles) }
    }

    /// All that is trusted in the chain of `deduction`, of `node`.
    pub fn trusted(&self, node: Node, deduction: &'s Deduction) -> Vec<SpanId> {
        let mut spans = deduction.support.trusted.clone();
        for (_, argument) in self.chain(node, deduction, |_| true) {
            if let Argument::Deduced(link) = argument {
                spans.extend(&link.support.trusted);
            }
        }
        spans.sort();
        spans.dedup();
        spans
    }

    /// The premises that `follows` picks, and in turn those of their best arguments.
    fn chain(
        &self,
        node: Node,
        deduction: &'s Deduction,
        follows: impl Fn(Node) -> bool,
    ) -> Vec<(Node, Argument<'s>)> {
        let (mut chain, mut seen) = (Vec::new(), FxHashSet::from_iter([node]));
        let mut pending = vec![deduction];
        while let Some(deduction) = pending.pop() {
            for &premise in deduction.premises.iter().filter(|&&p| follows(p) && seen.insert(p)) {
                let argument = self.best(premise).1;
                if let Argument::Deduced(next) = argument {
                    pending.push(next);
                }
                chain.push((premise, argument));
            }
        }
        chain
    }

    fn deductions(&self, node: Node) -> impl Iterator<Item = &'s Deduction> + use<'s> {
        let (counts, trusts) = (self.counts(node), self.view != View::Untrusting);
        let all = self.state.record(node).deductions.iter();
        all.filter(move |deduction| counts && (trusts || deduction.support.trusted.is_empty()))
    }

    fn counts(&self, node: Node) -> bool {
        self.view != View::Actual || self.state.refuted_at(node.1) != Some(node.0)
    }

    /// Why no result may be conditional on this check.
    fn obstacle(&self, (_, check): Node) -> Option<Obstacle> {
        match self.state.checks[check].kind {
            CheckKind::Unmodelled => Some(Obstacle::Unmodelled(check)),
            kind if kind.is_undefined_behaviour() => Some(Obstacle::MayEndByFailure(check)),
            _ => None,
        }
    }
}
