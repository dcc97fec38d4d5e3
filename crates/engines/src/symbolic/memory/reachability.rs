//! Which objects a set of pointers reaches: for leaks, and for what an unknown function may write.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use quod_ir::{CheckId, Fill, object};
use quod_logic::{Sort, Term};
use rustc_hash::FxHashSet;

use super::contents::{Contents, Layer, Source};
use super::datum::{Datum, is_real};
use super::objects::ObjectKind;
use super::spot::Spot;
use super::{Change, Heap, Memory};
use crate::symbolic::facts::Facts;
use crate::symbolic::names::{Name, Part};

/// Passes over a cyclic heap when looking for leaks. Too few can only make more seem lost.
const LEAK_PASSES: usize = 4;

#[derive(Default)]
struct Graph {
    /// For each object, what it points to and when.
    edges: BTreeMap<u32, Vec<(u32, Term)>>,
    /// Each object after all that it points to, but for cycles.
    finished: Vec<u32>,
    /// Whether some pointer may lead where the edges do not show.
    is_open: bool,
}

impl Memory<'_> {
    /// The leak check of each heap object, and when the object is alive.
    pub fn live_blocks(&mut self, heap: &Heap) -> Vec<(CheckId, Term)> {
        self.blocks(heap).into_iter().map(|(_, check, alive)| (check, alive)).collect()
    }

    fn blocks(&mut self, heap: &Heap) -> Vec<(u32, CheckId, Term)> {
        let live = heap.alive.entries().into_iter();
        live.filter_map(|(number, alive)| match self.object(number).kind {
            ObjectKind::Heap { leak: Some(check) } if alive != Term::FALSE => {
                Some((number, check, alive))
            }
            _ => None,
        })
        .collect()
    }

    /// As [`live_blocks`](Self::live_blocks), when nothing reaches the object either.
    pub fn lost_blocks(&mut self, heap: &Heap, variables: &[Term]) -> Vec<(CheckId, Term)> {
        let (terms, blocks) = (self.terms, self.blocks(heap));
        if blocks.is_empty() {
            return Vec::new();
        }
        // Only an object that has been written can point to a block.
        let mut roots: Vec<_> =
            heap.contents.entries().into_iter().map(|(n, _)| (n, Term::TRUE)).collect();
        roots.retain(|&(number, _)| !matches!(self.object(number).kind, ObjectKind::Heap { .. }));
        variables.iter().for_each(|&pointer| roots.extend(self.objects_of(pointer).iter()));
        let (reached, _) = self.reach(heap, &roots, LEAK_PASSES);
        let is_reached = |number| reached.get(&number).copied().unwrap_or(Term::FALSE);
        blocks
            .into_iter()
            .map(|(n, check, alive)| (check, terms.and(alive, terms.not(is_reached(n)))))
            .collect()
    }

    pub fn clobber(&mut self, heap: &mut Heap, pointers: &[Term], name: Name) {
        let mut roots: Vec<_> =
            pointers.iter().flat_map(|&p| self.objects_of(p).to_vec()).collect();
        // A pointer that was copied byte by byte may be among what they reach.
        for number in self.scattered.clone() {
            roots.push((number, self.unknown(Sort::Bool)));
        }
        let (reached, is_open) = self.reach(heap, &roots, usize::MAX);
        if is_open && self.generalises {
            self.is_loose = true;
            self.change_unlisted();
            self.generalise_all(heap, self.names.under(name, Part::Base));
        }
        for (number, condition) in reached {
            self.exposed.insert(number);
            if self.object(number).kind != (ObjectKind::Static { read_only: true }) {
                self.record(number, Change::Wrote { start: 0, end: u64::MAX, may_unwrite: false });
                let any =
                    self.filled(Fill::Any, self.names.under(name, Part::Object(number)), number);
                let old = self.contents(heap, number);
                heap.contents.insert(number, self.join_contents(condition, any, &old));
            }
        }
    }

    /// When each object is alive and reached, and whether others may be reached too.
    fn reach(
        &mut self,
        heap: &Heap,
        roots: &[(u32, Term)],
        passes: usize,
    ) -> (BTreeMap<u32, Term>, bool) {
        let (terms, mut graph) = (self.terms, Graph::default());
        roots.iter().for_each(|&(number, _)| self.explore(heap, number, &mut graph));
        let mut pointed_to: BTreeMap<u32, Term> =
            graph.finished.iter().map(|&n| (n, Term::FALSE)).collect();
        let add = |pointed_to: &mut BTreeMap<u32, Term>, number, condition| {
            pointed_to.entry(number).and_modify(|known| *known = terms.or(*known, condition));
        };
        roots.iter().for_each(|&(number, condition)| add(&mut pointed_to, number, condition));
        for _ in 0..passes.min(graph.finished.len()) {
            let (mut passed, mut is_stale) = (BTreeSet::new(), false);
            for &number in graph.finished.iter().rev() {
                passed.insert(number);
                let is_reached = terms.and(pointed_to[&number], self.is_alive(heap, number));
                for &(next, condition) in
                    graph.edges[&number].iter().filter(|edge| edge.0 != number)
                {
                    let before = pointed_to.get(&next).copied();
                    add(&mut pointed_to, next, terms.and(is_reached, condition));
                    is_stale |= passed.contains(&next) && before != pointed_to.get(&next).copied();
                    self.work += 1;
                }
            }
            if !is_stale {
                break;
            }
        }
        let reached =
            pointed_to.into_iter().map(|(n, when)| (n, terms.and(when, self.is_alive(heap, n))));
        (reached.filter(|&(_, when)| when != Term::FALSE).collect(), graph.is_open)
    }

    fn explore(&mut self, heap: &Heap, number: u32, graph: &mut Graph) {
        graph.is_open |= number == object::FIXED;
        if !is_real(number)
            || graph.edges.contains_key(&number)
            || self.is_alive(heap, number) == Term::FALSE
        {
            return;
        }
        let (terms, contents, size) =
            (self.terms, self.contents(heap, number), self.object(number).size);
        let (mut offsets, mut edges) = (BTreeSet::new(), Vec::new());
        self.pointer_offsets(
            &contents,
            &mut FxHashSet::default(),
            &mut offsets,
            &mut graph.is_open,
        );
        let last = i128::from(terms.bounds(size).high) - i128::from(self.pointer_bytes);
        for offset in offsets {
            let Some(spot) = Spot::of(terms, &Facts::default(), offset, last) else { continue };
            let bytes = self.offset(self.pointer_bytes);
            let fits = terms.and(terms.ule(bytes, size), terms.ule(offset, terms.sub(size, bytes)));
            let held = self.read(&contents, spot, self.pointer_bytes, true).object;
            edges.extend(
                self.object_cases(held).iter().map(|&(next, when)| (next, terms.and(fits, when))),
            );
        }
        graph.edges.insert(number, edges.clone());
        for (next, _) in edges {
            self.descend(|memory| memory.explore(heap, next, graph));
        }
        graph.finished.push(number);
    }

    /// Adds every offset at which a pointer to an object may be.
    fn pointer_offsets(
        &mut self,
        contents: &Contents,
        seen: &mut FxHashSet<*const Layer>,
        offsets: &mut BTreeSet<Term>,
        is_open: &mut bool,
    ) {
        let mut note = |memory: &mut Self, offset: Term, datum: Datum| {
            *is_open |= memory.is_object(datum.object, object::FIXED) != Term::FALSE;
            offsets.extend(memory.may_point(datum).then_some(offset));
        };
        for (at, datum) in contents.cells.entries() {
            note(self, self.offset(at.into()), datum);
        }
        if !seen.insert(Rc::as_ptr(&contents.base)) {
            return;
        }
        self.work += 1;
        let below = match &*contents.base {
            Layer::Zero | Layer::Unknown { .. } => return,
            Layer::General { .. } => return *is_open = true,
            Layer::Caller { owner, .. } => {
                let read = self.census.pointees.get(owner).into_iter().flatten();
                return offsets.extend(read.map(|&(offset, _)| offset));
            }
            Layer::Store { spot, datum, below } => {
                note(self, spot.offset, *datum);
                below
            }
            Layer::Range { source: Source::Byte(_), below, .. } => below,
            Layer::Range { range, source: Source::Copy { contents, from }, below } => {
                let mut copied = BTreeSet::new();
                self.pointer_offsets(contents, &mut FxHashSet::default(), &mut copied, is_open);
                let shift = self.terms.sub(range.start.offset, from.offset);
                offsets.extend(copied.into_iter().map(|offset| self.terms.add(offset, shift)));
                below
            }
            Layer::Choice { then, otherwise, .. } => {
                self.pointer_offsets(then, seen, offsets, is_open);
                otherwise
            }
        };
        self.pointer_offsets(below, seen, offsets, is_open);
    }
}
