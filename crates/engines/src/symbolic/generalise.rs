//! The general state of a loop, from which a step of induction starts.
//!
//! A loop's frame says what its rounds may change. It is guessed from the exact rounds, if there are
//! any, and from earlier attempts. It is checked on the rounds that start from the general state: if
//! one of those changes more, the frame grows and the unrolling must be done again.

use std::collections::{BTreeMap, BTreeSet};

use quod_ir::{BlockId, VariableId, object};
use quod_logic::{BinaryOp, Kind, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::executor::{Executor, Strategy};
use super::memory::{Change, Footprint, Marks};
use super::names::Name;
use super::state::State;

/// How far into a new value its old one is looked for.
const STRIDE_DEPTH: u32 = 8;

/// Among a pointer's objects: any of the caller's that had not been reached when the loop was generalised.
const UNREACHED: u32 = u32::MAX;

/// The frames found so far, by the place of the loop.
#[derive(Default)]
pub struct Frames {
    frames: FxHashMap<Name, Frame>,
    /// Whether a frame grew after it was used, which voids the unrolling.
    pub grew: bool,
    /// Whether the caller's objects have proved too many to follow.
    pub(super) avoids_callers: bool,
}

impl Frames {
    pub(super) fn without_callers() -> Self {
        Self { grew: true, avoids_callers: true, ..Self::default() }
    }
}

#[derive(Default)]
struct Frame {
    variables: BTreeMap<VariableId, Drift>,
    objects: BTreeMap<u32, Footprint>,
    marks: Marks,
}

/// How a variable may differ from its value at the origin.
#[derive(Clone, PartialEq)]
struct Drift {
    /// So many low bits, of the offset for a pointer, stay as they are.
    fixed_bits: u32,
    /// What a pointer may point to. Objects that the loop allocates appear as `FIXED`.
    objects: BTreeSet<u32>,
}

/// The state at a loop's head that all its later rounds descend from.
pub struct Origin {
    pub round: u32,
    name: Name,
    pub state: State,
    frame: Frame,
    /// How many objects there were, and how much of the memory's journal has been read.
    objects: u32,
    journal: usize,
    /// How many there were when it was generalised. The caller's among them were there all along.
    reached: u32,
}

impl Executor<'_> {
    fn frames(&mut self) -> Option<&mut Frames> {
        match &mut self.strategy {
            Strategy::Induction { frames, .. } => Some(frames),
            _ => None,
        }
    }

    pub(super) fn origin(&mut self, state: &State, round: u32) -> Origin {
        let name = self.place.name(&self.workspace.names);
        let frame = self.frames().and_then(|known| known.frames.remove(&name)).unwrap_or_default();
        let (objects, journal) = (self.memory.births(), self.memory.journal().len());
        Origin { round, name, state: state.clone(), frame, objects, journal, reached: u32::MAX }
    }

    pub(super) fn forget_origin(&mut self, origin: Origin) {
        if let Some(known) = self.frames() {
            known.frames.insert(origin.name, origin.frame);
        }
    }

    /// Makes the frame cover the round that has led to `state`.
    pub(super) fn widen_frame(
        &mut self,
        origin: &mut Origin,
        state: &State,
        head: BlockId,
        is_used: bool,
    ) {
        let (workspace, procedure) = (self.workspace, self.activation().procedure);
        let locals = origin.state.locals.differences(&state.locals).into_iter();
        let locals = locals.filter(|&(slot, ..)| self.local_matters(slot, Some(head)));
        let locals =
            locals.filter_map(|(slot, ..)| workspace.layout.locals[procedure].get(slot as usize));
        let globals = origin.state.globals.differences(&state.globals).into_iter();
        let globals = globals.map(|(slot, ..)| &workspace.layout.globals[slot as usize]);
        let changed: Vec<VariableId> = locals.chain(globals).copied().collect();
        let mut grew = false;
        for id in changed {
            let (old, new) = (self.variable(&origin.state, id), self.variable(state, id));
            if old != new {
                grew |= self.cover(origin, id, new);
            }
        }
        let mut changes_unreached = false;
        for &(object, change) in &self.memory.journal()[origin.journal..] {
            let listed = self.listed(origin, object);
            changes_unreached |= listed == UNREACHED;
            if listed == object {
                grew |= origin.frame.objects.entry(object).or_default().add(change);
            } else if is_used && let Change::Allocated(Some(leak)) = change {
                // The blocks of the rounds that were skipped are not in the state.
                self.out.unjudged.push(leak);
            }
        }
        if changes_unreached {
            self.memory.change_unlisted();
        }
        origin.journal = self.memory.journal().len();
        grew |= self.memory.collect_marks(&mut origin.frame.marks, origin.objects);
        if let Some(known) = self.frames() {
            known.grew |= grew && is_used;
        }
    }

    /// Lets the variable have `value`, and its value at the origin. Gives whether the frame grew.
    fn cover(&mut self, origin: &mut Origin, id: VariableId, value: Term) -> bool {
        let mut drift = self.drift(origin, self.variable(&origin.state, id), value);
        if let Some(known) = origin.frame.variables.get(&id) {
            drift.fixed_bits = drift.fixed_bits.min(known.fixed_bits);
            drift.objects.extend(&known.objects);
        }
        origin.frame.variables.insert(id, drift.clone()) != Some(drift)
    }

    /// What stands for `object` in the frame.
    fn listed(&self, origin: &Origin, object: u32) -> u32 {
        match self.memory.is_callers(object) {
            true if !self.memory.is_among_first(object, origin.reached) => UNREACHED,
            false if !self.memory.is_among_first(object, origin.objects) => object::FIXED,
            _ => object,
        }
    }

    fn drift(&mut self, origin: &Origin, old: Term, new: Term) -> Drift {
        let terms = self.terms;
        let mut objects = BTreeSet::new();
        let fixed_bits = match terms.sort(old) {
            Sort::Bool | Sort::Int | Sort::Array => 0,
            // Guesses say better what stays, and are simpler over whole words.
            Sort::Bits(_) if self.limits.rounds == 0 => 0,
            Sort::Bits(_) => equal_low_bits(terms, old, new, STRIDE_DEPTH),
            Sort::Pointer(_) => {
                for pointer in [old, new] {
                    let cases = self.memory.objects_of(pointer);
                    objects.extend(cases.iter().map(|&(object, _)| self.listed(origin, object)));
                }
                // The offset of a `FIXED` pointer is an address, of which nothing is known.
                let offsets = (terms.offset_of(old), terms.offset_of(new));
                let fixed_bits = equal_low_bits(terms, offsets.0, offsets.1, STRIDE_DEPTH);
                if objects.contains(&object::FIXED) { 0 } else { fixed_bits }
            }
        };
        Drift { fixed_bits, objects }
    }

    /// The origin with all of the frame unknown, for the executions of `latest`.
    pub(super) fn generalise(
        &mut self,
        origin: &mut Origin,
        latest: &State,
        head: BlockId,
    ) -> State {
        origin.reached = self.memory.births();
        self.fit_frame(origin);
        self.out.has_induction_step = true;
        self.activation().at = (head, 0);
        let terms = self.terms;
        let mut state = State {
            guard: latest.guard.clone(),
            survived: latest.survived,
            conforms: latest.conforms,
            facts: latest.facts.clone(),
            ..origin.state.clone()
        };
        self.forget_snapshots_of_loop(&mut state, head);
        for (&id, drift) in &origin.frame.variables {
            let old = self.variable(&origin.state, id);
            let value = match terms.sort(old) {
                sort @ (Sort::Bool | Sort::Int | Sort::Array) => self.fresh(sort),
                Sort::Bits(_) => self.drifted(old, drift.fixed_bits),
                Sort::Pointer(_) => {
                    let mut objects: Vec<u32> = drift.objects.iter().copied().collect();
                    if let Some(last @ &mut UNREACHED) = objects.last_mut() {
                        *last = self.memory.stand_in(self.place.fresh(&self.workspace.names));
                    }
                    let selector = self.fresh(Sort::OBJECT);
                    let offset = self.drifted(terms.offset_of(old), drift.fixed_bits);
                    terms.pointer(self.memory.one_of(selector, &objects), offset)
                }
            };
            self.assign(&mut state, id, value);
        }
        let name = self.place.fresh(&self.workspace.names);
        self.memory.generalise(&mut state.heap, &origin.frame.objects, name);
        self.memory.apply_marks(&origin.frame.marks);
        state
    }

    /// A frame from an earlier attempt may name objects that this one has not made, and lack some
    /// that a pointer now starts in.
    fn fit_frame(&mut self, origin: &mut Origin) {
        origin.frame.objects.retain(|&object, _| self.memory.exists(object));
        for drift in origin.frame.variables.values_mut() {
            drift.objects.retain(|&object| object == UNREACHED || self.memory.exists(object));
        }
        for id in Vec::from_iter(origin.frame.variables.keys().copied()) {
            self.cover(origin, id, self.variable(&origin.state, id));
        }
    }

    /// Any value with the same low bits as `old`.
    fn drifted(&mut self, old: Term, fixed_bits: u32) -> Term {
        let (terms, width) = (self.terms, self.terms.width(old));
        if fixed_bits >= width {
            return old;
        }
        let upper = self.fresh(Sort::bits(width - fixed_bits));
        if fixed_bits == 0 { upper } else { terms.concat(upper, terms.extract(old, 0, fixed_bits)) }
    }
}

/// How many low bits `new` surely shares with `old`.
fn equal_low_bits(terms: &Terms, old: Term, new: Term, depth: u32) -> u32 {
    let zeros = |term| u32::from(terms.bounds(term).trailing_zeros);
    if let (Some(a), Some(b)) = (terms.value(old), terms.value(new)) {
        return (a ^ b).trailing_zeros().min(terms.width(old));
    }
    if old == new {
        return terms.width(old);
    }
    let within = |operand| equal_low_bits(terms, old, operand, depth - 1);
    let by_shape = match terms.kind(new) {
        _ if depth == 0 => 0,
        Kind::Ite(_, a, b) => within(a).min(within(b)),
        Kind::Binary(BinaryOp::Add, a, b) => within(a).min(zeros(b)).max(within(b).min(zeros(a))),
        Kind::Binary(BinaryOp::Sub, a, b) => within(a).min(zeros(b)),
        Kind::Binary(BinaryOp::Concat, _, low)
            if terms.extract(old, 0, terms.width(low)) == low =>
        {
            terms.width(low)
        }
        _ => 0,
    };
    let by_difference = terms.constant_difference(new, old).map_or(0, u128::trailing_zeros);
    by_shape.max(by_difference).max(zeros(old).min(zeros(new))).min(terms.width(old))
}
