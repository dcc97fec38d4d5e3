//! From one execution to the candidates that go differently.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use quod_ir::{AssumptionId, CheckId, Compromise};
use quod_ledger::{ObjectName, Placement};
use quod_logic::{Term, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::coverage::Decision;
use crate::frontier::{Candidate, Frontier, Parent, Start};
use crate::guidance::{Guidance, Prospect};
use crate::shapes::{Shape, Shapes};
use crate::trace::{Aim, Trace, Turn};

/// How often an execution that was left out is tried again with other values.
const MAX_REPAIRS: u32 = 8;
/// Of the turns with one aim in one execution, this many of the first and of the last are queued.
const TURNS_AT_EACH_END: usize = 6;
/// How many values are tried for one index or size.
const MAX_VARIATIONS: u32 = 24;

#[derive(Default)]
pub struct Planner {
    pub frontier: Frontier,
    /// What executions have done so far.
    pub decisions: FxHashSet<(Decision, bool)>,
    pub broken: FxHashSet<AssumptionId>,
    rounds: FxHashMap<AssumptionId, u128>,
    margins: FxHashMap<CheckId, u128>,
    /// Hashes of the beginnings of paths that have been run or queued.
    paths: FxHashSet<u64>,
    /// Where a path pins a value: that it is none of those tried, and how many they are.
    variations: FxHashMap<u64, (Term, u32)>,
    shapes: FxHashSet<Shape>,
}

pub struct Ran<'a> {
    pub shapes: Shapes<'a>,
    pub parent: Rc<Parent>,
    pub turns: Vec<Turn>,
    /// If it was left out, how many were before it, in a row.
    pub repairs: Option<u32>,
}

impl Planner {
    /// Gives whether the execution has got further than any before it.
    pub fn plan(&mut self, guidance: &Guidance, terms: &Terms, ran: Ran) -> bool {
        let (shape, trace, count) = (ran.shapes.shape(), ran.shapes.trace, self.decisions.len());
        self.decisions.extend(&trace.decisions);
        self.broken.extend(&trace.breaks);
        let longer = ran.repairs.is_none().then(|| self.most_rounds(trace)).flatten();
        let (is_nearer, nearest) = self.least_margin(trace);
        let mut hashes = vec![FxBuildHasher.hash_one(&shape)];
        for condition in &ran.parent.path {
            hashes.push(FxBuildHasher.hash_one((hashes[hashes.len() - 1], condition)));
        }
        self.paths.extend(&hashes);
        self.queue_shapes(
            guidance,
            &ran.shapes,
            &shape,
            ran.repairs,
            longer.is_some() || is_nearer,
        );
        let mut by_aim: BTreeMap<Aim, Vec<Turn>> = BTreeMap::new();
        for mut turn in ran.turns {
            if turn.aim == Aim::Vary {
                let (others, count) =
                    self.variations.entry(hashes[turn.prefix]).or_insert((Term::TRUE, 0));
                if self.paths.insert(FxBuildHasher.hash_one((
                    hashes[turn.prefix],
                    turn.condition,
                    0,
                ))) && *count < MAX_VARIATIONS
                {
                    (*others, *count) = (terms.and(*others, turn.condition), *count + 1);
                }
                turn.condition = *others;
            }
            if !self.paths.contains(&FxBuildHasher.hash_one((hashes[turn.prefix], turn.condition)))
            {
                by_aim.entry(turn.aim).or_default().push(turn);
            }
        }
        for turns in by_aim.into_values() {
            let count = turns.len();
            for (index, Turn { aim, prefix, condition, prospect }) in turns.into_iter().enumerate()
            {
                if index >= TURNS_AT_EACH_END && index + TURNS_AT_EACH_END < count {
                    continue;
                }
                self.paths.insert(FxBuildHasher.hash_one((hashes[prefix], condition)));
                let start = Start::Turn { parent: ran.parent.clone(), prefix, condition };
                let candidate = Candidate { start, repairs: ran.repairs.map_or(0, |it| it + 1) };
                let leaves_loop = index + 1 == count && longer.is_some_and(|from| from <= prefix);
                match (aim, nearest.filter(|&(_, from)| from <= prefix)) {
                    (Aim::Repair, _) if candidate.repairs <= MAX_REPAIRS => {
                        self.frontier.hurry(candidate)
                    }
                    (Aim::Take(_), _) if leaves_loop => self.frontier.hurry(candidate),
                    (Aim::Take(decision), Some((check, _)))
                        if self.decisions.contains(&(decision, true)) =>
                    {
                        self.frontier.approach(check, candidate)
                    }
                    _ => self.frontier.push(aim, prospect, candidate),
                }
            }
        }
        self.decisions.len() > count || longer.is_some() || is_nearer
    }

    /// Each round more of a loop is a step towards breaking its bound. If the execution has taken
    /// one, this gives the length of its path at the last round.
    fn most_rounds(&mut self, trace: &Trace) -> Option<usize> {
        let mut longer = None;
        for (&id, &(rounds, prefix)) in trace.rounds.iter().filter(|it| !self.broken.contains(it.0))
        {
            if self.rounds.get(&id).is_none_or(|&most| most < rounds) {
                self.rounds.insert(id, rounds);
                longer = Some(prefix);
            }
        }
        longer
    }

    /// Whether it has come nearer to failing some check than any before; and a check whose margin
    /// has been seen to shrink, to which it has come as near as any.
    fn least_margin(&mut self, trace: &Trace) -> (bool, Option<(CheckId, usize)>) {
        let (mut is_nearer, mut nearest) = (false, None);
        for (&check, &(margin, prefix)) in &trace.margins {
            let least = self.margins.entry(check).or_insert(margin);
            if margin < *least {
                (*least, is_nearer) = (margin, true);
                self.frontier.come_nearer(check);
            }
            if margin == *least && self.frontier.is_approaching(check) {
                nearest = nearest.or(Some((check, prefix)));
            }
        }
        (is_nearer, nearest)
    }

    /// With `grows`, the next new object comes before all else.
    fn queue_shapes(
        &mut self,
        guidance: &Guidance,
        shapes: &Shapes,
        shape: &Shape,
        repairs: Option<u32>,
        grows: bool,
    ) {
        let Some(repairs) = repairs else {
            self.shapes.insert(shape.clone());
            return shape
                .iter()
                .for_each(|it| self.queue_alternatives(guidance, shapes, shape, it, grows));
        };
        if let Some(choices) = shapes.moved().filter(|_| repairs < MAX_REPAIRS) {
            self.frontier.hurry(Candidate { start: Start::Ready(choices), repairs: repairs + 1 });
        }
        // Of an execution that was left out, only the last pointer is to blame, if nothing chose it.
        if let Some(last) =
            shape.last().filter(|it| !shapes.choices.memory.placements.contains_key(&it.0))
        {
            self.queue_alternatives(guidance, shapes, shape, last, false);
        }
    }

    fn queue_alternatives(
        &mut self,
        guidance: &Guidance,
        shapes: &Shapes,
        shape: &Shape,
        pointer @ (name, _): &(ObjectName, Placement),
        grows: bool,
    ) {
        let is_root = shapes.trace.roots.iter().any(|root| root.name == *name);
        let apart = guidance.assumptions().filter(|&id| {
            is_root && shapes.program.assumptions[id].compromise == Some(Compromise::NoAliasing)
        });
        let apart = apart.min_by_key(|id| (self.broken.contains(id), *id));
        for placement in shapes.alternatives(pointer) {
            let mut changed = shape.clone();
            changed.iter_mut().filter(|it| it.0 == *name).for_each(|it| it.1 = placement.clone());
            if !self.shapes.insert(changed) {
                continue;
            }
            let candidate =
                Candidate { start: Start::Ready(shapes.with(name, placement.clone())), repairs: 0 };
            match (placement, apart) {
                (Placement::Fresh { .. }, _) if grows => self.frontier.hurry(candidate),
                (Placement::Fresh { .. }, _) => {
                    self.frontier.push(Aim::Vary, Prospect::Unverified, candidate)
                }
                (Placement::Beside { .. }, Some(id)) => {
                    self.frontier.push(Aim::Break(id), Prospect::Unverified, candidate)
                }
                _ => self.frontier.push(Aim::Vary, Prospect::AtRisk, candidate),
            }
        }
    }
}
