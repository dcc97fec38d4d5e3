//! A recurrent set: facts that hold where the run's period begins, that imply its conditions, and
//! that hold again at its end. Each fact is true in the run, and those that are not kept are dropped.

use quod_ir::{Program, Representation, SpanId};
use quod_logic::{BinaryOp, Kind, Sort, Symbol, Term, Terms, integer};
use rustc_hash::FxHashSet;

use super::period::{Home, Part, Period};
use crate::Task;
use crate::checker::houdini;
use crate::termination::queries::{Queries, Reply};
use crate::transitions::Substitution;

/// With more conditions or changing parts than this, no solver is asked.
const MAX_CONDITIONS: usize = 200;
const MAX_PARTS: usize = 40;
const MAX_PAIRED: usize = 6;
const MAX_MINIMISED: usize = 40;

type Fact = (Term, String);

/// The facts in words. `None` if no set is found.
pub fn set_of(task: &Task<'_>, period: &Period) -> Option<Vec<String>> {
    let (program, terms) = (task.subject.program, &period.terms);
    // A condition that the run's own state breaks would make an empty set seem recurrent.
    let mut in_run = fixing(terms, &Vec::from_iter(&period.parts));
    period.conditions.iter().all(|it| in_run.apply(it.0) != Term::FALSE).then_some(())?;
    let relevant = relevant(period);
    let constants = constants(task, terms, relevant.clone())?;
    let mut fixed = fixing(terms, &constants);
    let mut conditions: Vec<_> =
        period.conditions.iter().map(|&(it, span)| (fixed.apply(it), span)).collect();
    let mut seen = FxHashSet::default();
    conditions.retain(|it| it.0 != Term::TRUE && seen.insert(it.0));
    let mut words: Vec<_> =
        constants.iter().filter_map(|part| said(program, terms, part, "=")).collect();
    if conditions.is_empty() {
        return Some(words);
    }
    let changing: Vec<_> = relevant
        .into_iter()
        .filter(|part| constants.iter().all(|it| it.symbol != part.symbol))
        .collect();
    (conditions.len() <= MAX_CONDITIONS && changing.len() <= MAX_PARTS).then_some(())?;
    let mut after =
        substitution(terms, changing.iter().map(|part| (part.symbol, fixed.apply(part.next))));
    let path = terms.all(conditions.iter().map(|it| it.0));
    let mut queries = Queries::new(task, terms);
    let all = |facts: &[Fact]| terms.all(facts.iter().map(|it| it.0));
    let round = |facts: &[Fact]| {
        let next: Vec<_> = facts.iter().map(|it| after.apply(it.0)).collect();
        match queries
            .ask(&[all(facts), path, terms.not(terms.all(next.iter().copied()))])
            .ok_or(())?
        {
            Reply::Possible(mut sample) => {
                Ok((0..next.len()).filter(|&at| !sample.holds(terms, next[at])).collect())
            }
            Reply::Impossible => Ok(Vec::new()),
            Reply::Undecided => Err(()),
        }
    };
    let mut facts =
        houdini(guesses(program, terms, &changing, &conditions), round, |_, _| {}).ok()?;
    let mut is_recurrent = |facts: &[Fact]| {
        queries.rules_out(&[all(facts), terms.not(terms.and(path, after.apply(all(facts))))])
    };
    is_recurrent(&facts)?.then_some(())?;
    for at in (0..facts.len().min(MAX_MINIMISED)).rev() {
        let fact = facts.remove(at);
        if !is_recurrent(&facts)? {
            facts.insert(at, fact);
        }
    }
    words.extend(facts.into_iter().map(|it| it.1));
    words.dedup();
    Some(words)
}

/// The parts that the conditions depend on, in this period or a later one.
fn relevant(period: &Period) -> Vec<&Part> {
    let (mut seen, mut pending) =
        (FxHashSet::default(), Vec::from_iter(period.conditions.iter().map(|it| it.0)));
    while let Some(term) = pending.pop() {
        match period.terms.kind(term) {
            _ if !seen.insert(term) => {}
            Kind::Symbol(Symbol(number)) => pending.push(period.parts[number as usize].next),
            kind => pending.extend(kind.operands()),
        }
    }
    period.parts.iter().filter(|part| seen.contains(&part.symbol)).collect()
}

/// The parts that have their values again after each period, whatever the others are.
fn constants<'p>(
    task: &Task<'_>,
    terms: &Terms,
    mut parts: Vec<&'p Part>,
) -> Option<Vec<&'p Part>> {
    parts.retain(|part| part.value.is_some());
    let round = |parts: &[&Part]| {
        let mut fixed = fixing(terms, parts);
        let changes = |&at: &usize| terms.value(fixed.apply(parts[at].next)) != parts[at].value;
        (task.keep_going)().then(|| (0..parts.len()).filter(changes).collect()).ok_or(())
    };
    houdini(parts, round, |_, _| {}).ok()
}

fn fixing<'t>(terms: &'t Terms, parts: &[&Part]) -> Substitution<'t> {
    let value =
        |part: &&Part| Some((part.symbol, terms.constant(terms.sort(part.symbol), part.value?)));
    substitution(terms, parts.iter().filter_map(value))
}

fn substitution(terms: &Terms, pairs: impl Iterator<Item = (Term, Term)>) -> Substitution<'_> {
    let pairs = pairs.filter_map(|(symbol, value)| match terms.kind(symbol) {
        Kind::Symbol(symbol) => Some((symbol, value)),
        _ => None,
    });
    Substitution::new(terms, pairs.collect::<Vec<_>>())
}

/// The plainest first.
fn guesses(
    program: &Program,
    terms: &Terms,
    parts: &[&Part],
    conditions: &[(Term, Option<SpanId>)],
) -> Vec<Fact> {
    let (mut facts, mut numbers) = (Vec::new(), Vec::new());
    for part in parts {
        let (symbol, sort) = (part.symbol, terms.sort(part.symbol));
        let Some(bits) = part.value else { continue };
        let (value, name) = (terms.constant(sort, bits), name(program, part));
        let mut add = |fact: Term, relation| {
            facts.extend(said(program, terms, part, relation).map(|it| (fact, it)))
        };
        add(terms.eq(symbol, value), "=");
        let at_most = |a, b| match (sort, shown(program, part)) {
            (Sort::Int, _) => Some(terms.int_le(a, b)),
            (Sort::Bits(_), Representation::Signed) => Some(terms.sle(a, b)),
            (Sort::Bits(_), Representation::Unsigned) => Some(terms.ule(a, b)),
            _ => None,
        };
        for (fact, relation) in [(at_most(value, symbol), ">="), (at_most(symbol, value), "<=")] {
            fact.into_iter().for_each(|fact| add(fact, relation));
        }
        for low in 1..=4 {
            let (modulus, left) = (1 << low, bits % (1 << low));
            let fact = match sort {
                Sort::Bits(width) if low < width.into() => {
                    terms.eq(terms.extract(symbol, 0, low), terms.bits(low, left))
                }
                Sort::Int if low <= 2 && integer::small(bits).is_some() => {
                    let left = terms.int_rem(terms.int_sub(symbol, value), terms.integer(modulus));
                    terms.eq(left, terms.integer(0))
                }
                _ => continue,
            };
            facts.push((fact, format!("{name} is {left} modulo {modulus}")));
        }
        numbers.extend((sort == Sort::Int).then_some((symbol, value, name)));
    }
    for (at, (a, i, first)) in numbers.iter().enumerate().filter(|_| numbers.len() <= MAX_PAIRED) {
        for (b, j, second) in &numbers[..at] {
            let sums = [
                ("+", terms.int_add(*a, *b), terms.int_add(*i, *j)),
                ("-", terms.int_sub(*a, *b), terms.int_sub(*i, *j)),
            ];
            for (sign, sum, value) in sums {
                let shown = terms.integer_value(value).unwrap_or_default();
                facts.push((
                    terms.int_le(value, sum),
                    format!("{first} {sign} {second} >= {shown}"),
                ));
                facts.push((
                    terms.int_le(sum, value),
                    format!("{first} {sign} {second} <= {shown}"),
                ));
            }
        }
    }
    let mut pending = conditions.to_vec();
    while let Some((condition, span)) = pending.pop() {
        match terms.kind(condition) {
            Kind::Binary(BinaryOp::And, a, b) => pending.extend([(a, span), (b, span)]),
            _ => facts
                .push((condition, format!("the test{} goes as it does", at_line(program, span)))),
        }
    }
    facts
}

fn said(program: &Program, terms: &Terms, part: &Part, relation: &str) -> Option<String> {
    let (sort, name) = (terms.sort(part.symbol), name(program, part));
    Some(match sort {
        Sort::Pointer(_) => format!("{name} points where it does"),
        _ => format!("{name} {relation} {}", shown(program, part).display(sort, part.value?)),
    })
}

fn shown(program: &Program, part: &Part) -> Representation {
    match part.home {
        Home::Variable(id) => program.variables[id].shown.unwrap_or(Representation::Signed),
        Home::Memory(..) => Representation::Signed,
    }
}

fn name(program: &Program, part: &Part) -> String {
    match part.home {
        Home::Variable(id) => program.variables[id].name.clone(),
        Home::Memory(..) => format!("the value loaded{}", at_line(program, part.span)),
    }
}

fn at_line(program: &Program, span: Option<SpanId>) -> String {
    span.map(|span| format!(" at line {}", program.sources.spans[span].line)).unwrap_or_default()
}
