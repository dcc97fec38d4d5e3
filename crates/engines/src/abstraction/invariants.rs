//! The states at loop heads, as terms for other engines.

use quod_domains::accumulate;
use quod_domains::numeric::Fact;
use quod_ir::analysis::reachable_procedures;
use quod_ir::{BlockId, ProcedureId, object};
use quod_ledger::Invariants;
use quod_logic::{OBJECT_BITS, Symbol, Term, Terms};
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
        let write =
            |fact: Fact| fact.terms(&self.terms, &|symbol| self.context.place(symbol).number());
        for symbol in state.symbols().into_iter().filter(|&symbol| is_visible(symbol)) {
            facts.extend(write(Fact::Within(symbol, state.range(symbol))));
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
        for form in forms.iter().take(MAX_RELATIONS) {
            let relation = if forms.contains(&form.negated()) { Fact::Zero } else { Fact::AtMost };
            facts.extend(write(relation(form.widened())));
        }
        facts.retain(|&fact| fact != Term::TRUE);
        facts.sort();
        facts.dedup();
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
}
