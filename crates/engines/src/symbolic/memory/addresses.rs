//! Numeric addresses. An object gets one only when something looks at it.

use quod_ir::{Relation, object};
use quod_logic::{Sort, Term};

use super::datum::is_real;
use super::objects::{Object, ObjectKind};
use super::spot::Spot;
use super::targets::Target;
use super::{Heap, Memory};
use crate::symbolic::names::Part;
use crate::symbolic::state::State;

/// Later objects are not kept apart from each other, which allows more than the real layouts.
const MAX_SEPARATED: usize = 64;

impl Memory<'_> {
    /// What holds of the addresses given out so far.
    pub fn layout(&self) -> Term {
        self.layout
    }

    /// The bytes that no contemporary shares. A caller's object claims only its first.
    fn extent(&self, object: &Object) -> Term {
        let is_minimal = self
            .terms
            .or(self.terms.is_zero(object.size), (object.kind == ObjectKind::Caller).into());
        self.terms.ite(is_minimal, self.offset(1), object.size)
    }

    fn base(&mut self, number: u32) -> Term {
        self.identify(number);
        if let Some(&base) = self.census.bases.get(&number) {
            return base;
        }
        let (terms, object) = (self.terms, self.object(number));
        let name = self.names.under(self.census.names[&number], Part::Base);
        let base = terms.mul(
            self.names.symbol(terms, name, Sort::bits(self.width)),
            self.offset(object.align.max(1)),
        );
        let end = terms.add(base, self.extent(&object));
        let fits = terms.and(terms.not(terms.is_zero(base)), terms.ult(base, end));
        self.layout = terms.and(self.layout, terms.implies(object.allocated, fits));
        for index in 0..self.placed.len().min(MAX_SEPARATED) {
            let other_number = self.placed[index];
            let (other, other_base) = (self.object(other_number), self.census.bases[&other_number]);
            let (later, earlier) =
                if other.birth < object.birth { (&object, other_number) } else { (&other, number) };
            let coexist = terms.and(later.allocated, self.is_among(&later.contemporaries, earlier));
            let other_end = terms.add(other_base, self.extent(&other));
            let apart = terms.or(terms.ule(end, other_base), terms.ule(other_end, base));
            self.layout = terms.and(self.layout, terms.implies(coexist, apart));
            self.work += 4;
        }
        self.placed.push(number);
        self.census.bases.insert(number, base);
        base
    }

    /// The address of a pointer, or the offset if `object` is none.
    pub(super) fn address(&mut self, object: Term, offset: Term, is_taken: bool) -> Term {
        let mut base = self.offset(0);
        for &(number, condition) in self.object_cases(object).iter() {
            let own = match number {
                // Wild pointers do not keep their offsets here.
                object::WILD => self.unknown(Sort::bits(self.width)),
                _ if is_real(number) => self.base(number),
                _ => continue,
            };
            if is_taken && is_real(number) {
                self.exposed.insert(number);
            }
            base = self.terms.ite(condition, own, base);
        }
        self.terms.add(base, offset)
    }

    pub fn take_address(&mut self, pointer: Term) -> Term {
        self.address(self.terms.object_of(pointer), self.terms.offset_of(pointer), true)
    }

    /// The pointer that an address stands for.
    pub fn pointer_at(&mut self, heap: &Heap, address: Term) -> Term {
        let terms = self.terms;
        let is_null = terms.is_zero(address);
        let null = terms.constant_pointer(self.width, object::NULL, 0);
        if is_null == Term::TRUE {
            return null;
        }
        let mut candidates = self.exposed.clone();
        if self.generalises {
            self.is_loose = true;
            // Rounds that were skipped may have taken any address.
            candidates.extend(self.listed_objects(heap));
        }
        let mut candidates: Vec<_> = candidates.into_iter().map(|n| (self.object(n), n)).collect();
        candidates.sort_by_key(|(object, _)| object.birth);
        // Each case overrides those before it.
        let (mut ended, mut past, mut inside) = (Vec::new(), Vec::new(), Vec::new());
        for (object, number) in candidates {
            let (offset, alive) =
                (terms.sub(address, self.base(number)), self.is_alive(heap, number));
            let size =
                if object.kind == ObjectKind::Caller { object.size } else { self.extent(&object) };
            let (is_within, pointer) =
                (terms.ult(offset, size), terms.pointer(self.number(number), offset));
            if terms.and(alive, is_within) == Term::TRUE {
                return pointer;
            }
            ended.push((terms.all([object.allocated, terms.not(alive), is_within]), pointer));
            past.push((terms.and(alive, terms.eq(offset, size)), pointer));
            inside.push((terms.and(alive, is_within), pointer));
        }
        // In a general state the address may be in an object that is not listed.
        ended.retain(|_| !self.generalises);
        self.work += 4 * inside.len() as u64;
        let fixed = terms.pointer(self.number(object::FIXED), address);
        let cases = ended.into_iter().chain(past).chain(inside).chain([(is_null, null)]);
        cases.fold(fixed, |others, (condition, pointer)| terms.ite(condition, pointer, others))
    }

    /// Where an access at a fixed address lands, if arithmetic has carried it into an object.
    pub(super) fn strayed_into(
        &mut self,
        state: &State,
        address: Term,
        bytes: u64,
        is_fixed: Term,
    ) -> Vec<Target> {
        let (terms, mut targets) = (self.terms, Vec::new());
        for number in self.exposed.clone() {
            let (object, offset) = (self.object(number), terms.sub(address, self.base(number)));
            let last = i128::from(terms.bounds(object.size).high) - i128::from(bytes);
            let fits = terms.ule(offset, terms.sub(object.size, self.offset(bytes)));
            let condition = terms.all([is_fixed, self.is_alive(&state.heap, number), fits]);
            if condition != Term::FALSE && object.kind != (ObjectKind::Static { read_only: true }) {
                let spot = Spot::of(terms, &state.facts, offset, last);
                targets.extend(spot.map(|spot| Target { object: number, spot, condition }));
            }
        }
        targets
    }

    pub fn compare(&mut self, state: &State, relation: Relation, left: Term, right: Term) -> Term {
        let terms = self.terms;
        let (ours, theirs) =
            (self.possible_objects(state, left), self.possible_objects(state, right));
        let is_null = |number| number < object::FIXED;
        let mut same_object = Term::from(terms.object_of(left) == terms.object_of(right));
        for (&(a, if_a), &(b, if_b)) in ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b)))
        {
            if a == b || (is_null(a) && is_null(b)) {
                same_object = terms.or(same_object, terms.and(if_a, if_b));
            } else if self.is_callers(a) && self.is_callers(b) {
                self.identify(a);
                self.identify(b);
            }
        }
        let is_wild = |cases: &[(u32, Term)]| {
            terms.any(cases.iter().filter(|c| c.0 == object::WILD).map(|c| c.1))
        };
        let (a, b) = (terms.offset_of(left), terms.offset_of(right));
        let by_offsets = terms.and(same_object, terms.not(is_wild(&ours)));
        let mut by_addresses = terms.not(by_offsets);
        if relation == Relation::Equal {
            let is_loose = |&(number, condition): &(u32, Term)| match number {
                object::FIXED | object::WILD => condition,
                object::NULL | object::CALLER_NULL => Term::FALSE,
                _ => terms.and(condition, terms.not(self.is_alive(&state.heap, number))),
            };
            let both = || ours.iter().chain(&theirs);
            let has_null = terms.any(both().filter(|case| is_null(case.0)).map(|case| case.1));
            by_addresses =
                terms.all([by_addresses, terms.not(has_null), terms.any(both().map(is_loose))]);
        }
        let by_addresses = state.facts.settle(terms, by_addresses);
        let (x, y) = match by_addresses {
            Term::FALSE => (a, b),
            _ => (
                self.address(terms.object_of(left), a, false),
                self.address(terms.object_of(right), b, false),
            ),
        };
        match relation {
            Relation::Equal => {
                terms.ite(by_addresses, terms.eq(x, y), terms.and(by_offsets, terms.eq(a, b)))
            }
            Relation::Less => terms.ite(by_addresses, terms.ult(x, y), terms.slt(a, b)),
            Relation::Distance => terms.ite(by_addresses, terms.sub(x, y), terms.sub(a, b)),
        }
    }
}
