//! The invariants and summaries that support ranking functions.
//!
//! They are checked on the model and not on the program, since they must still hold after an
//! overflow, and since they compare values with those on entry and speak of cells of memory.

use quod_logic::{Kind, Sort, Term};

use super::atoms::{Atoms, distinct, is_of_state};
use super::model::{Cycle, Model, Summary, Symbols};
use super::queries::{Queries, Reply};
use crate::checker::houdini;
use crate::transitions::Linear;

/// With more changing numbers than this, no guess relates two of them.
const MAX_PAIRED: usize = 6;
/// With more than this, none relates one to twice another.
const MAX_WEIGHTED: usize = 3;
const MAX_GUESSES: usize = 300;
const MAX_RESULTS: usize = 8;

/// An unknown condition on some parameters.
struct Predicate {
    parameters: Vec<Term>,
    /// Booleans that stand for it, and guards under which it must hold, each with arguments.
    uses: Vec<(Term, Vec<Term>)>,
    duties: Vec<(Term, Vec<Term>)>,
}

/// Makes the guesses that are inductive together facts of the model. `None` if told to stop.
pub fn establish(model: &Model, queries: &mut Queries<'_>) -> Option<()> {
    let (symbols, terms) = (&model.symbols, &model.symbols.terms);
    let (mut predicates, mut guesses) = (Vec::new(), Vec::new());
    for cycle in &model.cycles {
        let summary =
            cycle.summary.as_ref().map(|it| (of_summary(it), summary_guesses(symbols, cycle, it)));
        for (predicate, own) in
            [(of_cycle(cycle), invariant_guesses(symbols, cycle))].into_iter().chain(summary)
        {
            let own = distinct(own).into_iter().filter(|&guess| guess != Term::TRUE);
            guesses.extend(own.take(MAX_GUESSES).map(|guess| (predicates.len(), guess)));
            predicates.push(predicate);
        }
    }
    let instances = |guesses: &[(usize, Term)], index: usize, arguments: &[Term]| {
        let parameters = predicates[index].parameters.iter().copied();
        let mut substitution = symbols.substitution(parameters.zip(arguments.iter().copied()));
        let own = guesses.iter().enumerate().filter(|(_, guess)| guess.0 == index);
        own.map(|(at, guess)| (at, substitution.apply(guess.1))).collect::<Vec<_>>()
    };
    let assume = |guesses: &[(usize, Term)]| {
        for (index, predicate) in predicates.iter().enumerate() {
            for (stand_in, arguments) in &predicate.uses {
                let all =
                    terms.all(instances(guesses, index, arguments).into_iter().map(|it| it.1));
                symbols.set_fact(*stand_in, terms.implies(*stand_in, all));
            }
        }
    };
    let round = |guesses: &[(usize, Term)]| {
        assume(guesses);
        for (index, predicate) in predicates.iter().enumerate() {
            for (guard, arguments) in &predicate.duties {
                let mut claims = instances(guesses, index, arguments);
                let fails = terms.and(*guard, terms.not(terms.all(claims.iter().map(|it| it.1))));
                match queries.ask(&[fails, symbols.facts(&[fails])]).ok_or(())? {
                    Reply::Impossible => continue,
                    Reply::Possible(mut sample) => claims.retain(|it| !sample.holds(terms, it.1)),
                    Reply::Undecided => {}
                }
                return Ok(claims.into_iter().map(|it| it.0).collect());
            }
        }
        Ok(Vec::new())
    };
    let kept: Result<_, ()> = houdini(guesses, round, |_, _| {});
    assume(kept.as_deref().unwrap_or_default());
    kept.ok().map(drop)
}

fn of_cycle(cycle: &Cycle) -> Predicate {
    let parameters: Vec<_> = cycle.changing.iter().map(|it| it.symbol).collect();
    let duties = vec![
        (cycle.entered, cycle.changing.iter().map(|it| it.first).collect()),
        (cycle.round, cycle.changing.iter().map(|it| it.next).collect()),
    ];
    Predicate { uses: vec![(cycle.invariant, parameters.clone())], parameters, duties }
}

fn of_summary(summary: &Summary) -> Predicate {
    let Summary { parameters, returned, calls, .. } = summary;
    Predicate {
        parameters: parameters.clone(),
        uses: calls.clone(),
        duties: vec![returned.clone()],
    }
}

fn invariant_guesses(symbols: &Symbols, cycle: &Cycle) -> Vec<Term> {
    let (terms, mut guesses) = (&symbols.terms, vec![Term::FALSE]);
    let mut on_entry = symbols.substitution(cycle.changing.iter().map(|it| (it.symbol, it.first)));
    let compare = |a: Term, b: Term| [terms.int_le(a, b), terms.int_le(b, a)];
    let signs =
        |value: Term| [-1, 0, 1].into_iter().flat_map(move |k| compare(value, terms.integer(k)));
    let mut numbers = Vec::new();
    for changing in &cycle.changing {
        let (symbol, first) = (changing.symbol, changing.first);
        match terms.sort(symbol) {
            Sort::Bool => guesses.extend([symbol, terms.not(symbol)]),
            Sort::Int if changing.is_object => guesses.push(terms.eq(symbol, first)),
            Sort::Int => {
                guesses.extend(changing.range.iter().map(|range| range.contains(terms, symbol)));
                guesses.extend(compare(symbol, first).into_iter().chain(signs(symbol)));
                let next = symbols.without_excess(changing.next);
                let step = terms.integer_value(terms.int_sub(next, symbol));
                for modulus in strides(symbols, next, symbol) {
                    let left = terms.int_rem(terms.int_sub(symbol, first), terms.integer(modulus));
                    guesses.push(terms.eq(left, terms.integer(0)));
                }
                numbers.push((symbol, step));
            }
            _ => {}
        }
    }
    let mut sums = Atoms::of(symbols, cycle).gaps;
    guesses.extend(sums.iter().flat_map(|&gap| signs(gap)));
    let stops = cycle
        .stops
        .iter()
        .flat_map(|&(offset, stop)| compare(symbols.without_excess(offset), stop));
    let stops = distinct(stops.chain(cycle.hints.iter().copied()).collect());
    guesses.extend(stops.into_iter().filter(|&guess| is_of_state(symbols, cycle, guess)));
    for (at, (a, a_step)) in numbers.iter().enumerate().filter(|_| numbers.len() <= MAX_PAIRED) {
        for (b, b_step) in &numbers[..at] {
            let twice = |it: Term| terms.int_mul(it, terms.integer(2));
            let weighted = [(*a, *b), (twice(*a), *b), (*a, twice(*b))];
            for (a, b) in
                weighted.into_iter().take(if numbers.len() <= MAX_WEIGHTED { 3 } else { 1 })
            {
                sums.extend([terms.int_add(a, b), terms.int_sub(a, b)]);
            }
            if let Some((i, j)) = a_step.clone().zip(b_step.clone()) {
                sums.push(terms.int_sub(
                    terms.int_mul(*a, terms.integer(j)),
                    terms.int_mul(*b, terms.integer(i)),
                ));
            }
        }
    }
    guesses.extend(sums.into_iter().flat_map(|sum| compare(sum, on_entry.apply(sum))));
    guesses
}

/// The steps above 1 by which some path takes `symbol` to `next`.
fn strides(symbols: &Symbols, next: Term, symbol: Term) -> Vec<u32> {
    let terms = &symbols.terms;
    let steps =
        choices(symbols, next).into_iter().map(|it| Linear::of(terms, terms.int_sub(it, symbol)));
    let steps = steps.filter(|step| step.parts.is_empty()).map(|step| step.constant.unsigned_abs());
    steps
        .filter_map(|step| u32::try_from(step).ok().filter(|&step| (2..1 << 16).contains(&step)))
        .collect()
}

/// The first few values among which `term` chooses.
fn choices(symbols: &Symbols, term: Term) -> Vec<Term> {
    let (mut pending, mut found) = (vec![term], Vec::new());
    while let Some(term) = pending.pop().filter(|_| found.len() < MAX_RESULTS) {
        match symbols.terms.kind(term) {
            Kind::Ite(_, a, b) => pending.extend([a, b]),
            _ => found.push(term),
        }
    }
    found
}

/// Each output against the inputs, and against the values that it is given without recursion.
fn summary_guesses(symbols: &Symbols, cycle: &Cycle, summary: &Summary) -> Vec<Term> {
    let (terms, mut guesses) = (&symbols.terms, vec![Term::FALSE]);
    let is_number = |term: &Term| terms.sort(*term) == Sort::Int;
    let inputs: Vec<_> = cycle.changing[..summary.inputs]
        .iter()
        .filter(|it| !it.is_object)
        .map(|it| it.symbol)
        .filter(is_number)
        .collect();
    let outputs = summary.parameters.iter().zip(&summary.returned.1).skip(summary.inputs);
    for (&output, &value) in outputs.filter(|(output, _)| is_number(output)) {
        let is_of_inputs = |term: &Term| {
            let own = symbols.symbols_of(&[*term], false);
            own.iter().all(|it| inputs.contains(it) || symbols.epoch_of(*it) < cycle.epoch)
        };
        let given =
            choices(symbols, symbols.without_excess(value)).into_iter().filter(is_of_inputs);
        for bound in given.chain(inputs.iter().copied()).chain([0, 1].map(|it| terms.integer(it))) {
            guesses.extend([terms.int_le(output, bound), terms.int_le(bound, output)]);
            guesses.extend([terms.int_lt(output, bound), terms.int_lt(bound, output)]);
        }
    }
    guesses
}
