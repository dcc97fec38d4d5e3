//! The executions that are waiting to be tried, and which is next.
//!
//! Each aim has a queue, and the aim that has cost the least for its worth goes first. So breaking
//! assumptions comes before new branches, and those before new paths, but none starves another.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use quod_ir::CheckId;
use quod_ledger::Choices;
use quod_logic::Term;

use crate::guidance::Prospect;
use crate::trace::Aim;

/// How many candidates one aim keeps: the oldest, and the newest.
const MAX_QUEUED: usize = 2_048;

/// An execution that has been run, as far as others start from it.
pub struct Parent {
    pub choices: Choices,
    pub path: Vec<Term>,
}

pub enum Start {
    Ready(Choices),
    /// The parent's first `prefix` conditions, and then this one.
    Turn {
        parent: Rc<Parent>,
        prefix: usize,
        condition: Term,
    },
}

pub struct Candidate {
    pub start: Start,
    /// How many executions before it, in a row, were left out.
    pub repairs: u32,
}

/// How much an aim is worth now, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Worth {
    Assumption,
    New,
    Known,
    None,
}

#[derive(Default)]
struct Queue {
    unverified: VecDeque<Candidate>,
    at_risk: VecDeque<Candidate>,
    attempts: u64,
}

#[derive(Default)]
pub struct Frontier {
    urgent: Vec<Candidate>,
    queues: BTreeMap<Aim, Queue>,
}

impl Frontier {
    /// It goes before all others.
    pub fn hurry(&mut self, candidate: Candidate) {
        self.urgent.push(candidate);
    }

    /// Those with the shortest paths go first, so that a loop's rounds are varied before more are added.
    pub fn approach(&mut self, check: CheckId, candidate: Candidate) {
        let length =
            |it: &Candidate| if let Start::Turn { prefix, .. } = it.start { prefix } else { 0 };
        let queue = &mut self.queues.entry(Aim::Approach(check)).or_default().unverified;
        queue.insert(queue.partition_point(|it| length(it) < length(&candidate)), candidate);
        queue.truncate(MAX_QUEUED);
    }

    /// An execution has come nearer than any before. The ways on from those are ordinary ones now.
    pub fn come_nearer(&mut self, check: CheckId) {
        let old = self
            .queues
            .insert(Aim::Approach(check), Queue::default())
            .unwrap_or_default()
            .unverified;
        old.into_iter().for_each(|candidate| self.push(Aim::Vary, Prospect::AtRisk, candidate));
    }

    pub fn is_approaching(&self, check: CheckId) -> bool {
        self.queues.contains_key(&Aim::Approach(check))
    }

    pub fn push(&mut self, aim: Aim, prospect: Prospect, candidate: Candidate) {
        let Queue { unverified, at_risk, .. } = self.queues.entry(aim).or_default();
        let queue = if prospect == Prospect::Unverified { unverified } else { at_risk };
        if queue.len() == MAX_QUEUED {
            queue.remove(MAX_QUEUED / 2);
        }
        queue.push_back(candidate);
    }

    pub fn pop(&mut self, worth: impl Fn(Aim, bool) -> Worth) -> Option<Candidate> {
        if let Some(candidate) = self.urgent.pop() {
            return Some(candidate);
        }
        let costs = self.queues.iter_mut().filter_map(|(&aim, queue)| {
            let is_unverified = !queue.unverified.is_empty();
            let (start, step) = match worth(aim, is_unverified) {
                _ if !is_unverified && queue.at_risk.is_empty() => return None,
                Worth::Assumption => (0, 1),
                Worth::New => (1, 2),
                Worth::Known => (8, if is_unverified { 4 } else { 8 }),
                Worth::None => return None,
            };
            Some((start + step * queue.attempts, aim, queue))
        });
        let (_, aim, queue) = costs.min_by_key(|&(cost, ..)| cost)?;
        queue.attempts += 1;
        let is_at_risk =
            queue.unverified.is_empty() || queue.attempts % 5 == 0 && !queue.at_risk.is_empty();
        let candidates = if is_at_risk { &mut queue.at_risk } else { &mut queue.unverified };
        // Mostly the oldest, whose values are small; now and then the newest, which goes deep.
        let goes_deep = queue.attempts % 3 == 0 && !matches!(aim, Aim::Approach(_));
        if goes_deep { candidates.pop_back() } else { candidates.pop_front() }
    }
}
