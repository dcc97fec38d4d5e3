//! Joining and widening states.

use std::rc::Rc;

use quod_domains::linear::Linearise;
use quod_domains::numbers::{Range, Reading};
use quod_domains::{Domain, Widening};
use quod_logic::Symbol;

use super::notes::Claim;
use super::{State, UNBOUNDED};
use crate::abstraction::memory::{Life, ObjectId, Targets};
use crate::abstraction::relations::{Relations, Search};

/// In later rounds, ranges are widened past their thresholds.
const THRESHOLD_ROUNDS: u32 = 12;
/// What is stored mostly comes from variables, so memory is widened only once they have settled.
const MEMORY_ROUNDS: u32 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Merge {
    Join,
    /// A join of the states before and after a loop's round, which looks for new relations.
    Extrapolate,
    Widen(u32),
}

impl Domain for State<'_> {
    fn is_within(&self, other: &Self) -> bool {
        !other.clone().merge(self.clone(), Merge::Widen(THRESHOLD_ROUNDS))
    }

    fn join(&mut self, other: Self) {
        let extrapolates = self.context.is_summarising.get() || self.context.is_thorough.get();
        self.merge(other, if extrapolates { Merge::Extrapolate } else { Merge::Join });
    }

    /// It learns its thresholds from the conditions that it meets.
    fn widen(&mut self, other: &Self, Widening { round, .. }: Widening<'_>) -> bool {
        let mut widened = self.clone();
        if !widened.merge(other.clone(), Merge::Widen(round)) {
            return false;
        }
        if round == 0
            || self.is_relational()
                && (round == 1 || round < THRESHOLD_ROUNDS && self.starts_moving(other))
        {
            self.merge(other.clone(), Merge::Extrapolate);
        } else {
            *self = widened;
        }
        true
    }
}

impl State<'_> {
    /// Whether a number that has been constant so far is not in `next`, so that it may have
    /// relations that are still to be found.
    fn starts_moving(&self, next: &Self) -> bool {
        let mut moves = false;
        self.numbers.differences(&next.numbers, &mut |_, old, new| {
            moves |=
                new.is_some() && old.is_some_and(|old| old.width() > 1 && old.value().is_some())
        });
        moves
    }

    /// Gives whether anything changed.
    fn merge(&mut self, mut other: Self, how: Merge) -> bool {
        let mut changed = self.merge_notes(&mut other);
        changed |= self.merge_holders(&other);
        let thresholds = match how {
            Merge::Widen(MEMORY_ROUNDS..THRESHOLD_ROUNDS) => Some(self.context.memory_thresholds()),
            Merge::Widen(THRESHOLD_ROUNDS..) => Some(Vec::new()),
            _ => None,
        };
        changed |= self.merge_objects(&mut other, thresholds.as_deref());
        changed |= self.merge_relations(&other, how);
        let context = self.context;
        changed |= self.numbers.intersect(&other.numbers, |key, old, new| match how {
            Merge::Widen(THRESHOLD_ROUNDS..) => old.widen(*new, &[]),
            Merge::Widen(_) => old.widen(*new, &context.thresholds(Symbol(key))),
            _ => old.join(*new),
        });
        changed | self.targets.intersect(&other.targets, |_, old, new| Targets::join(old, new))
    }

    fn merge_notes(&mut self, other: &mut Self) -> bool {
        if self.notes == other.notes {
            return false;
        }
        let before = self.notes.clone();
        let drop_unshared = |state: &mut Self, other: &Self| {
            let unshared = state.notes.clone();
            for note in unshared.iter().filter(|note| !other.notes.contains(note)) {
                if let Claim::PointsTo(ghost, _) = note.claim {
                    state.forget(ghost);
                }
            }
        };
        drop_unshared(self, other);
        drop_unshared(other, self);
        Rc::make_mut(&mut self.notes).retain(|note| other.notes.contains(note));
        self.notes != before
    }

    /// A holder of an object that is not alive is as good as any.
    fn merge_holders(&mut self, other: &Self) -> bool {
        if self.holders == other.holders {
            return false;
        }
        let allows = |state: &Self, pair: &(ObjectId, Symbol)| {
            state.holders.contains(pair)
                || state.object(pair.0).is_none_or(|o| o.life == Life::Ended)
        };
        let kept = self.holders.iter().filter(|pair| allows(other, pair));
        let added =
            other.holders.iter().filter(|pair| !self.holders.contains(pair) && allows(self, pair));
        let holders = Rc::new(kept.chain(added).copied().collect());
        std::mem::replace(&mut self.holders, holders) != self.holders
    }

    fn merge_objects(&mut self, other: &mut Self, widening: Option<&[i128]>) -> bool {
        let (mut differing, mut changed) = (Vec::new(), false);
        self.objects.differences(&other.objects, &mut |id, _, _| differing.push(ObjectId(id)));
        for id in differing {
            let merged = match (self.object(id), other.object(id)) {
                (Some(old), Some(new)) => {
                    Some(old.join(new, widening)).filter(|merged| merged != old)
                }
                (None, new) => {
                    let new = new.cloned();
                    self.imitate(id, other);
                    new
                }
                (Some(_), None) => {
                    other.imitate(id, self);
                    None
                }
            };
            if merged.is_some() {
                changed |= self.objects.set(id.0, merged);
            }
        }
        changed
    }

    /// The measures of an object that does not exist may be anything. These values lose least in a
    /// join with the `model`, where it does exist.
    fn imitate(&mut self, id: ObjectId, model: &Self) {
        if !self.is_relational() {
            return;
        }
        for ghost in self.context.measures(id) {
            self.forget(ghost);
            let form = model.relations.alias(ghost).and_then(|form| self.relations.expand(&form));
            let bounded = form.filter(|form| form.factor(ghost) == 0).and_then(|form| {
                let high = form.maximum(|symbol| self.bounds(symbol));
                let low = -form.negated().maximum(|symbol| self.bounds(symbol));
                (-UNBOUNDED <= low && high <= UNBOUNDED).then_some((form, low, high))
            });
            let Some((form, low, high)) = bounded else {
                self.numbers.set(ghost.0, model.numbers.get(ghost.0).copied());
                continue;
            };
            let width = self.context.program.pointer_width;
            let (least, most) = Reading::Signed.limits(width);
            let fits = least <= low && high <= most;
            self.numbers
                .set(ghost.0, fits.then(|| Range::between(width, Reading::Signed, low, high)));
            Rc::make_mut(&mut self.relations).define(ghost, &form.into(), true);
        }
    }

    fn merge_relations(&mut self, other: &Self, how: Merge) -> bool {
        if !self.is_relational() || how != Merge::Extrapolate && self.relations == other.relations {
            return false;
        }
        if let Merge::Widen(_) = how {
            return Rc::make_mut(&mut self.relations).widen(&other.relations, &|s| other.bounds(s));
        }
        let mut moved = Vec::new();
        if how == Merge::Extrapolate {
            self.numbers.differences(&other.numbers, &mut |key, old, new| {
                moved.extend(old.and(new).filter(|range| range.width() > 1).map(|_| Symbol(key)))
            });
        }
        let (own, others) = (|symbol| self.bounds(symbol), |symbol| other.bounds(symbol));
        let search = if self.context.is_thorough.get() { Search::Orders } else { Search::Lines };
        let joined =
            Relations::join([(&self.relations, &own), (&other.relations, &others)], &moved, search);
        self.relations = Rc::new(joined);
        true
    }
}
