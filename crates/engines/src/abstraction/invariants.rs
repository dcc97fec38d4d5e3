//! The states at loop heads, as terms for other engines.

use quod_domains::accumulate;
use quod_domains::numbers::Range;
use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_ir::analysis::reachable_procedures;
use quod_ir::{BlockId, ProcedureId, object};
use quod_ledger::Invariants;
use quod_logic::{OBJECT_BITS, Sort, Symbol, Term, Terms};
use rustc_hash::FxHashMap;

use super::analysis::Finding;
use super::context::Context;
use super::memory::{ObjectId, Targets};
use super::places::Role;
use super::relations::Linear;
use super::state::State;
use crate::Task;

/// A solver pays for each relation with a wide sum, so only the simplest are handed on.
const MAX_RELATIONS: usize = 16;
const MAX_LISTED_OBJECTS: usize = 16;
const MAX_FACTS: usize = 200_000;

/// `None` if the engine was told to stop.
pub fn collect(
    task: &Task<'_>,
    context: &Context<'_>,
    findings: &[Finding<'_>],
) -> Option<Invariants> {
    let is_visible = |symbol: Symbol, (procedure, head): (ProcedureId, BlockId)| {
        context.place(symbol).role == Role::Global
            || task.subject.shape(procedure).liveness.at_start(head).contains(symbol.into())
    };
    let mut states = FxHashMap::default();
    for finding in findings {
        if let &Finding::Head(procedure, head, ref state) = finding {
            (task.keep_going)().then_some(())?;
            let state = state.variables_only(|symbol| is_visible(symbol, (procedure, head)));
            accumulate(states.entry((procedure, head)).or_default(), state);
        }
    }
    let (writer, mut at) = (Writer { context, terms: Terms::new() }, FxHashMap::default());
    let (harness, mut count) = (context.program.entries[task.goal.entry].harness, 0);
    for procedure in reachable_procedures(context.program, harness) {
        let loops = task.subject.shape(procedure).order.loops.iter();
        for point in loops.filter(|(_, range)| range.is_some()).map(|(head, _)| (procedure, head)) {
            (task.keep_going)().then_some(())?;
            let facts = match states.get(&point).and_then(Option::as_ref) {
                Some(state) if count < MAX_FACTS => writer.facts(state, |s| is_visible(s, point)),
                Some(_) => continue,
                None => vec![Term::FALSE],
            };
            count += facts.len();
            at.extend((!facts.is_empty()).then_some((point, facts)));
        }
    }
    Some(Invariants { terms: writer.terms.into_table(), at })
}

struct Writer<'a> {
    context: &'a Context<'a>,
    terms: Terms,
}

impl Writer<'_> {
    fn facts(&self, state: &State<'_>, is_visible: impl Fn(Symbol) -> bool) -> Vec<Term> {
        let mut facts = Vec::new();
        for symbol in state.symbols().into_iter().filter(|&symbol| is_visible(symbol)) {
            facts.extend(self.range(self.number(symbol), state.range(symbol)));
            facts.extend(self.targets(symbol, &state.pointees(symbol)));
        }
        let relations = state.relations();
        let equations =
            relations.aliases().iter().filter_map(|(s, form)| form.minus(&Linear::symbol(*s)));
        let mut forms: Vec<_> = equations.flat_map(|zero| [zero, zero.negated()]).collect();
        forms.extend(relations.facts());
        forms.retain(|form| form.maximum(|symbol| state.bounds(symbol)) > 0);
        let weight = |form: &Linear| {
            form.terms().map(|term| term.1.abs()).sum::<i128>() + form.constant.abs()
        };
        forms.sort_by_key(weight);
        let simplest = forms.iter().take(MAX_RELATIONS);
        facts.extend(
            simplest.filter_map(|form| self.relation(form, forms.contains(&form.negated()))),
        );
        facts.retain(|&fact| fact != Term::TRUE);
        facts.sort();
        facts.dedup();
        facts
    }

    /// For a pointer, its offset.
    fn number(&self, symbol: Symbol) -> Term {
        let sort = self.context.place(symbol).sort;
        let term = self.terms.symbol(symbol, sort);
        if sort.is_pointer() { self.terms.offset_of(term) } else { term }
    }

    fn range(&self, number: Term, range: Range) -> Vec<Term> {
        let (terms, width) = (&self.terms, range.width());
        if terms.sort(number) == Sort::Int {
            return self.integers(number, range);
        } else if let Some(bits) = range.value() {
            return vec![terms.eq(number, terms.constant(terms.sort(number), bits))];
        } else if range.is_wide() || terms.sort(number) == Sort::Bool {
            return Vec::new();
        }
        let (numbers, int) = (range.hull(Signed), |value| terms.int(width, value));
        let mut facts =
            vec![terms.sle(int(numbers.low), number), terms.sle(number, int(numbers.high))];
        if range.parts(Signed).count() == 2 {
            let (low, high) = range.bounds(Unsigned);
            facts.extend([terms.ule(int(low), number), terms.ule(number, int(high))]);
        }
        let fixed = numbers.stride.trailing_zeros();
        if (1..width).contains(&fixed) {
            facts.push(terms.eq(terms.extract(number, 0, fixed), terms.int(fixed, numbers.low)));
        }
        facts
    }

    fn integers(&self, number: Term, range: Range) -> Vec<Term> {
        let (terms, numbers, (low, high)) = (&self.terms, range.hull(Signed), range.ends());
        if let Some(value) = low.filter(|_| low == high) {
            return vec![terms.eq(number, terms.integer(value))];
        }
        let mut facts = Vec::from_iter(low.map(|low| terms.int_le(terms.integer(low), number)));
        facts.extend(high.map(|high| terms.int_le(number, terms.integer(high))));
        if numbers.stride > 1 {
            let aligned =
                terms.int_sub(number, terms.integer(numbers.low.rem_euclid(numbers.stride)));
            facts.push(terms.is_zero(terms.int_rem(aligned, terms.integer(numbers.stride))));
        } else if numbers.low < 0 && numbers.high > 0 && !range.contains(0) {
            facts.push(terms.not(terms.is_zero(number)));
        }
        facts
    }

    fn targets(&self, symbol: Symbol, targets: &Targets) -> Option<Term> {
        let (terms, objects) = (&self.terms, targets.known()?);
        let number = terms.object_of(terms.symbol(symbol, self.context.place(symbol).sort));
        let is_below = |limit: u32| terms.ult(number, terms.bits(OBJECT_BITS, limit.into()));
        let is_in = |&id: &ObjectId| match id {
            _ if id.is_null() => is_below(object::FIXED),
            ObjectId::INVALID => terms.not(is_below(object::WILD)),
            _ if id.0 >= self.context.first_allocated() => {
                terms.not(is_below(object::FIRST_STATIC))
            }
            _ => terms.eq(number, terms.bits(OBJECT_BITS, id.0.into())),
        };
        (objects.len() <= MAX_LISTED_OBJECTS).then(|| terms.any(objects.iter().map(is_in)))
    }

    /// That `form` is at most zero, or is zero, in a width where nothing wraps.
    fn relation(&self, form: &Linear, is_equation: bool) -> Option<Term> {
        let terms = &self.terms;
        let is_leading = form.terms().next()?.1 > 0;
        let form = if is_equation && !is_leading { form.negated() } else { *form };
        if self.context.place(form.terms().next()?.0).sort == Sort::Int {
            let mut sides = [form.constant, -form.constant].map(|k| terms.integer(k.max(0)));
            for (symbol, factor) in form.terms() {
                let side = &mut sides[usize::from(factor < 0)];
                *side = terms.int_add(
                    *side,
                    terms.int_mul(self.number(symbol), terms.integer(factor.abs())),
                );
            }
            let [left, right] = sides;
            return Some(if is_equation {
                terms.eq(left, right)
            } else {
                terms.int_le(left, right)
            });
        }
        let sizes = form.terms().map(|(s, k)| k.abs() << self.context.place(s).sort.width());
        let width = (sizes.sum::<i128>() + form.constant.abs()).ilog2() + 2;
        let mut sides = [form.constant, -form.constant].map(|k| terms.int(width, k.max(0)));
        for (symbol, factor) in form.terms() {
            let place = self.context.place(symbol);
            (place.sort != Sort::Bool).then_some(())?;
            let number = terms.resize(self.number(symbol), width, place.reading == Signed);
            let side = &mut sides[usize::from(factor < 0)];
            *side = terms.add(*side, terms.mul(number, terms.int(width, factor.abs())));
        }
        Some(if is_equation { terms.eq(sides[0], sides[1]) } else { terms.sle(sides[0], sides[1]) })
    }
}
