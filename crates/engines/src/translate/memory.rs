//! The formulas about pointers and memory.

use num_traits::ToPrimitive;
use quod_ir::{
    Access, Applied, ByteState, Formula, Meaning, Moment, Node, Operator, Region, Type, is_null,
    object,
};
use quod_logic::Term;

use super::number::Number;
use super::quantifier::Guards;
use super::value::{Partial, Value};
use super::{Aim, Call, Translator, Truth};

/// Of a longer range, it is not known that all of it is written.
const MAX_WRITTEN_BYTES: u32 = 64;

/// The bytes of one region of a frame.
#[derive(Clone, Copy)]
pub struct Extent {
    /// All the bytes are in the object of this pointer, if there is one.
    pub start: Option<Term>,
    pub size: Term,
    /// Where the region is just `size` bytes from `start`, and where it has none.
    pub is_exact: Term,
    pub is_empty: Term,
}

/// A pointer and a size.
type Range = (Partial, Number);

impl Translator<'_> {
    /// The regions of an [`Overwrite`](quod_ir::Annotation::Overwrite).
    pub fn extents(&mut self, frame: &Applied) -> Vec<Extent> {
        let function = &self.program.specification.logic.functions[frame.function];
        let (terms, width) = (self.terms, self.program.pointer_width);
        let anywhere = Extent {
            start: None,
            size: terms.bits(width, 0),
            is_exact: Term::FALSE,
            is_empty: Term::FALSE,
        };
        let Meaning::Defined(body) = &function.meaning else { return vec![anywhere] };
        let Node::Unchanged { except, .. } = &*body.node else { return vec![anywhere] };
        self.bindings = function.parameters.iter().copied().zip(self.arguments(frame)).collect();
        let (function, moments) = (frame.function, frame.moments.clone());
        self.calls = vec![Call { function, moments, undecided: 0, depth: 0 }];
        // A region's own variables are not bound, so what depends on them is unknown.
        let extent = |region: &Region| {
            let guard = self.operand(&region.guard).truth();
            let size = self.operand(&region.size).number();
            let is_empty = terms.or(terms.not(guard.may), self.is_empty(&size).must);
            let Some(start) = self.operand(&region.start).pointer() else {
                return Extent { is_empty, ..anywhere };
            };
            let size = self.arithmetic.narrowed(&size, width);
            let is_exact = terms.all([guard.must, start.known, size.known, terms.not(is_empty)]);
            let size = self.arithmetic.bits(&size, width);
            let is_in_object = start.known == Term::TRUE || self.is_rooted(&region.start);
            match is_in_object {
                true => Extent { start: Some(start.term), size, is_exact, is_empty },
                false => Extent { is_empty, ..anywhere },
            }
        };
        except.iter().map(extent).collect()
    }

    /// Whether a pointer is a known one, moved by any distance.
    fn is_rooted(&mut self, pointer: &Formula) -> bool {
        match &*pointer.node {
            Node::Binary(Operator::Advance, base, _) => self.is_rooted(base),
            _ => self.operand(pointer).pointer().is_some_and(|it| it.known == Term::TRUE),
        }
    }

    pub(super) fn on_memory(&mut self, node: &Node, aim: Aim) -> Option<Value> {
        let (terms, width) = (self.terms, self.program.pointer_width);
        let start_of = |object| {
            let term = terms.constant_pointer(width, object, 0);
            Value::Pointer(Partial { term, known: Term::TRUE })
        };
        Some(match node {
            Node::Null => start_of(object::NULL),
            Node::Static(id) => start_of(id.object()),
            Node::Base(pointer) => {
                let pointer = self.operand(pointer).pointer()?;
                let term = terms.pointer(terms.object_of(pointer.term), terms.bits(width, 0));
                Value::Pointer(Partial { term, known: self.object(pointer).known })
            }
            Node::Offset(pointer) => {
                let pointer = self.operand(pointer).pointer()?;
                let known = self.object(pointer).known;
                Value::Number(self.offset(Partial { known, ..pointer }))
            }
            &Node::Load { label, ref pointer, access, ty } => {
                let pointer = self.operand(pointer).pointer()?;
                let sort = match ty {
                    Type::Pointer { .. } => self.program.pointer_sort(),
                    _ => quod_logic::Sort::Bits(access.width),
                };
                let (term, known) =
                    self.host.load(self.moment(label), pointer.term, access, sort)?;
                self.of_term(term, ty, terms.and(pointer.known, known))
            }
            Node::SizeOf(label, pointer) => {
                let pointer = self.operand(pointer).pointer()?;
                let (size, known) = self.host.size_of(self.moment(*label), pointer.term)?;
                let ty = Type::Machine { bits: width as u8, is_signed: true };
                self.of_term(size, ty, terms.and(pointer.known, known))
            }
            Node::Bytes { state, label, pointer, size } => {
                let range = self.range(pointer, size)?;
                Value::Truth(self.bytes(*state, self.moment(*label), &range))
            }
            Node::Freeable(label, pointer) => {
                let pointer = self.operand(pointer).pointer()?;
                let truth = self.host.is_freeable(self.moment(*label), pointer.term);
                Value::Truth(truth.only_where(terms, pointer.known))
            }
            Node::Separated([a, m], [b, n]) => {
                let (a, b) = (self.range(a, m)?, self.range(b, n)?);
                Value::Truth(self.separated(&a, &b))
            }
            Node::Unchanged { since, until, except } => {
                let changes = self.host.changes(self.moment(*since), self.moment(*until))?;
                if aim != Aim::Prove && !changes.is_empty() {
                    return None;
                }
                self.fresh_symbols += changes.len() as u32;
                Value::Truth(changes.into_iter().fold(Truth::TRUE, |all, (byte, has_changed)| {
                    let is_kept = Truth::exact(terms.not(has_changed));
                    let is_listed = |it: Truth, region| it.or(terms, self.lists(region, byte));
                    all.and(terms, except.iter().fold(is_kept, is_listed))
                }))
            }
            _ => return None,
        })
    }

    fn range(&mut self, pointer: &Formula, size: &Formula) -> Option<Range> {
        Some((self.operand(pointer).pointer()?, self.operand(size).number()))
    }

    fn object(&mut self, pointer: Partial) -> Partial {
        let unknown = (self.terms.object_of(pointer.term), Term::FALSE);
        let (term, known) = self.host.object(pointer.term).unwrap_or(unknown);
        Partial { term, known: self.terms.and(pointer.known, known) }
    }

    fn offset(&self, pointer: Partial) -> Number {
        let offset = self.terms.offset_of(pointer.term);
        let number = self.arithmetic.word(offset, true, self.host.bounds(self.terms, offset));
        self.arithmetic.only_where(number, pointer.known)
    }

    pub(super) fn advance(&self, pointer: Partial, bytes: &Number) -> Partial {
        let (terms, width) = (self.terms, self.program.pointer_width);
        let offset = self.arithmetic.binary(Operator::Add, self.offset(pointer), bytes.clone());
        let offset = self.arithmetic.narrowed(&offset, width);
        let moved = self.arithmetic.bits(&offset, width);
        Partial { term: terms.pointer(terms.object_of(pointer.term), moved), known: offset.known }
    }

    pub(super) fn equal_pointers(&mut self, a: Partial, b: Partial) -> Truth {
        let terms = self.terms;
        let known = terms.and(a.known, b.known);
        let (a_is_null, b_is_null) = (is_null(terms, a.term), is_null(terms, b.term));
        let by_null = Truth::exact(terms.and(a_is_null, b_is_null));
        let (left, right) = (self.object(a), self.object(b));
        let same_offset = terms.eq(terms.offset_of(a.term), terms.offset_of(b.term));
        let same = terms.and(terms.eq(left.term, right.term), same_offset);
        let by_object = Truth::partial(terms, same, terms.and(left.known, right.known));
        let has_null = Truth::exact(terms.or(a_is_null, b_is_null));
        Truth::choice(terms, has_null, by_null, by_object).only_where(terms, known)
    }

    fn is_empty(&self, size: &Number) -> Truth {
        self.compare(Operator::Le, size, &Number::constant(0))
    }

    fn bytes(&mut self, state: ByteState, at: Moment, (pointer, size): &Range) -> Truth {
        let (terms, width) = (self.terms, self.program.pointer_width);
        let narrow = self.arithmetic.narrowed(size, width);
        let bits = self.arithmetic.bits(&narrow, width);
        let accessible =
            self.host.is_accessible(at, pointer.term, bits, state == ByteState::Writable);
        let greatest = Number::constant(self.program.max_size());
        let mut holds = accessible
            .only_where(terms, terms.and(pointer.known, narrow.known))
            .and(terms, self.compare(Operator::Le, size, &greatest));
        if state == ByteState::Written && holds != Truth::UNKNOWN {
            let most = size.interval().and_then(|it| it.high.to_u32()).unwrap_or(u32::MAX);
            let limit = Number::constant(most.min(MAX_WRITTEN_BYTES));
            let mut all =
                Truth { must: self.compare(Operator::Le, size, &limit).must, may: Term::TRUE };
            for index in 0..most.min(MAX_WRITTEN_BYTES) {
                let byte = terms.advance(pointer.term, terms.bits(width, index.into()));
                let is_past = self.compare(Operator::Le, size, &Number::constant(index));
                let is_written = self.host.is_written(at, byte, Access::whole(8));
                all = all.and(terms, is_past.or(terms, is_written));
            }
            holds = holds.and(terms, all.only_where(terms, holds.must));
        }
        self.is_empty(size).or(terms, holds)
    }

    fn separated(&mut self, a: &Range, b: &Range) -> Truth {
        let terms = self.terms;
        let (left, right) = (self.object(a.0), self.object(b.0));
        let known = terms.and(left.known, right.known);
        let mut apart = Truth::exact(terms.ne(left.term, right.term));
        for ((start, size), (other, _)) in [(a, b), (b, a)] {
            let end = self.arithmetic.binary(Operator::Add, self.offset(*start), size.clone());
            apart = apart.or(terms, self.compare(Operator::Le, &end, &self.offset(*other)));
        }
        self.is_empty(&a.1).or(terms, self.is_empty(&b.1)).or(terms, apart.only_where(terms, known))
    }

    /// Whether the region has this byte.
    fn lists(&mut self, region: &Region, byte: Term) -> Truth {
        let (terms, mut guards) = (self.terms, Guards::default());
        guards.learn(&region.guard, true);
        let byte = (Partial { term: byte, known: Term::TRUE }, Number::constant(1));
        let misses = |this: &mut Self| {
            let guard = this.operand(&region.guard).truth();
            let range = this.range(&region.start, &region.size);
            let apart = range.map_or(Truth::UNKNOWN, |range| this.separated(&range, &byte));
            guard.not(terms).or(terms, apart)
        };
        self.for_all(&region.binders, &guards, Aim::Evaluate, &misses).not(terms)
    }
}
