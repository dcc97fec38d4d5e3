//! Guesses at an invariant of the interleaving, fitted to sample states. Such an invariant says what
//! holds of the data while one process, or two, are at certain places (Owicki and Gries, 1976), and
//! how the data counts the processes at each.

use std::collections::BTreeSet;

use num_integer::Integer;

use super::*;
use crate::execution::{Interpreter, State};
use crate::graph::Graph;

/// The states nearest the start, and random walks for those that are further.
const NEAR: usize = 3_000;
const WALKS: usize = 60;
const WALK_LENGTH: usize = 150;
const MAX_COLUMNS: usize = 24;
const MAX_CASES: usize = 128;
const MAX_HINTS: usize = 3_000;
/// A variable with no more values than this tells cases apart, as a location does.
const FEW_VALUES: u64 = 4;

type Position = (ProcessId, LocationId);

/// A number, with its value in each sample.
struct Column {
    term: Term,
    /// If only one process uses it: the locations at which that may read it again.
    places: Option<BTreeSet<Position>>,
    values: Vec<i64>,
}

/// That a location, or a variable with few values, has one of them.
struct Case {
    term: Term,
    /// Which location or variable it is about.
    subject: usize,
    position: Option<Position>,
    holds: Vec<bool>,
}

/// A column, or the difference of two.
struct Form<'c> {
    term: Term,
    columns: [&'c Column; 2],
    values: Vec<i64>,
}

/// Of a form, over some samples.
#[derive(Clone, Copy)]
struct Extent {
    least: i64,
    most: i64,
    has_zero: bool,
}

/// Each with the values that it started from.
pub(super) type Samples<'m> = Vec<(Interpreter<'m>, Vec<State>)>;

pub(super) fn samples<'m>(model: &'m Model, keep_going: &dyn Fn() -> bool) -> Samples<'m> {
    let (interpreter, mut random) =
        (Interpreter::new(model, BTreeMap::new()), fastrand::Rng::with_seed(0));
    let near = Graph::explore(&interpreter, None, NEAR, keep_going)
        .states
        .into_iter()
        .take(NEAR)
        .collect();
    let mut all = vec![(interpreter, near)];
    let free: Vec<_> =
        model.variables.iter().filter(|it| it.1.start.is_none()).map(|it| (it.0, 0)).collect();
    while all.len() <= WALKS && keep_going() {
        let interpreter =
            Interpreter::new(model, free.iter().map(|&cell| (cell, random.i64(-4..24))).collect());
        let mut pick = |outcomes: &mut dyn Iterator<Item = Option<State>>| {
            random.choice(Vec::from_iter(outcomes.take(64).flatten()))
        };
        let first = pick(&mut interpreter.starts().map(|it| it.1.1.ok()));
        let walk = std::iter::successors(first, |state| {
            pick(&mut interpreter.moves(state).map(|it| it.1.1.ok()))
        });
        let states = walk.take(WALK_LENGTH).take_while(|_| keep_going()).collect();
        all.push((interpreter, states));
    }
    all
}

impl Lowering<'_> {
    pub(super) fn hints(&self, samples: &Samples) -> Vec<Term> {
        let (model, terms) = (self.model, &self.terms);
        let over = |value: &dyn Fn(&Interpreter, &State) -> i64| {
            Vec::from_iter(
                samples
                    .iter()
                    .flat_map(|(it, states)| states.iter().map(move |state| value(it, state))),
            )
        };
        let mut places = Vec::new();
        for id in model.processes.ids() {
            places.push(Column {
                term: self.read(self.locations[id]),
                places: None,
                values: over(&|_, it| it.locations[id.index()].0.into()),
            });
        }
        let (mut data, mut flags) = (Vec::new(), Vec::new());
        for (id, variable) in
            model.variables.iter().filter(|it| !it.1.is_transient && !self.is_whole(it.0))
        {
            let has_few =
                variable.domain.range.is_some_and(|(low, high)| high.abs_diff(low) < FEW_VALUES);
            for (index, &cell) in (0..).zip(&self.variables[id]) {
                let column = || Column {
                    term: self.read(cell),
                    places: places_of_use(model, id),
                    values: over(&|it, state| it.value(state, (id, index))),
                };
                flags.extend((has_few && flags.len() < MAX_COLUMNS).then(column));
                data.extend((data.len() < MAX_COLUMNS && !variable.domain.is_bool).then(column));
            }
        }
        let cases = places.iter().chain(&flags).enumerate().flat_map(|(subject, column)| {
            BTreeSet::from_iter(column.values.iter().copied()).into_iter().map(move |value| Case {
                term: terms.eq(column.term, terms.integer(value)),
                subject,
                position: (subject < model.processes.len())
                    .then(|| (ProcessId::new(subject), LocationId(value as u32))),
                holds: column.values.iter().map(|&it| it == value).collect(),
            })
        });
        let cases: Vec<_> = cases.take(MAX_CASES).collect();
        let reached = places.iter().enumerate().map(|(subject, _)| {
            terms.any(cases.iter().filter(|it| it.subject == subject).map(|it| it.term))
        });
        let mut hints: Vec<_> = reached.chain(equalities(terms, &data, &cases)).collect();
        hints.extend(self.bounds(&forms(terms, &data), &cases));
        hints.retain(|&it| terms.value(it).is_none());
        hints.truncate(MAX_HINTS);
        hints
    }

    /// What holds always, in each case, and in each two cases together, where it is news.
    fn bounds(&self, forms: &[Form], cases: &[Case]) -> Vec<Term> {
        let (terms, mut hints) = (&self.terms, Vec::new());
        let mut constants = BTreeSet::from([self.model.processes.len() as u64, 2]);
        for (_, _, step) in self.model.steps() {
            step.guard.visit(&mut |it| constants.extend(it.constant().map(i64::unsigned_abs)));
        }
        // Any other bound tells only how far the samples went.
        let is_likely = |bound: i64| {
            let size = bound.unsigned_abs();
            size <= self.model.processes.len() as u64
                || constants.range(size - 1..=size + 1).next().is_some()
        };
        let mut add = |premise: Term, form: &Form, own: Extent, wider: &[Extent]| {
            let number = |it: i64| terms.integer(it);
            let facts = [
                (
                    is_likely(own.least) && wider.iter().all(|it| it.least < own.least),
                    terms.int_le(number(own.least), form.term),
                ),
                (
                    is_likely(own.most) && wider.iter().all(|it| it.most > own.most),
                    terms.int_le(form.term, number(own.most)),
                ),
                (
                    own.least > 0 && wider.iter().all(|it| it.least < 0),
                    terms.int_le(number(0), form.term),
                ),
                (
                    own.most < 0 && wider.iter().all(|it| it.most > 0),
                    terms.int_le(form.term, number(0)),
                ),
                (
                    !own.has_zero && wider.iter().all(|it| it.has_zero),
                    terms.ne(form.term, number(0)),
                ),
            ];
            hints
                .extend(facts.into_iter().filter(|it| it.0).map(|it| terms.implies(premise, it.1)));
        };
        let rows = |holds: &dyn Fn(usize) -> bool| {
            Vec::from_iter(
                (0..cases.first().map_or(0, |it| it.holds.len())).filter(|&it| holds(it)),
            )
        };
        let extents =
            |rows: Vec<usize>| Option::<Vec<_>>::from_iter(forms.iter().map(|it| it.extent(&rows)));
        let Some(always) = extents(rows(&|_| true)) else { return Vec::new() };
        forms
            .iter()
            .zip(&always)
            .filter(|it| it.0.is_about(&[]))
            .for_each(|(form, &own)| add(Term::TRUE, form, own, &[]));
        let single: Vec<_> = cases
            .iter()
            .map(|case| extents(rows(&|it| case.holds[it])).unwrap_or_default())
            .collect();
        for (case, own) in cases.iter().zip(&single) {
            let relevant = forms.iter().enumerate().filter(|it| it.1.is_about(&[case]));
            relevant.for_each(|(at, form)| {
                add(case.term, form, own[at], form.is_about(&[]).then_some(always[at]).as_slice())
            });
        }
        let mut apart = Vec::new();
        for ((first, a), (second, b)) in
            cases.iter().enumerate().flat_map(|a| cases.iter().enumerate().map(move |b| (a, b)))
        {
            if a.subject >= b.subject {
                continue;
            }
            let (both, rows) = (terms.and(a.term, b.term), rows(&|it| a.holds[it] && b.holds[it]));
            apart.extend(rows.is_empty().then(|| terms.not(both)));
            for (at, form) in forms.iter().enumerate().filter(|it| it.1.is_about(&[a, b])) {
                let wider =
                    [(a, first), (b, second)].into_iter().filter(|it| form.is_about(&[it.0]));
                let wider: Vec<_> = wider.map(|it| single[it.1][at]).collect();
                form.extent(&rows).into_iter().for_each(|own| add(both, form, own, &wider));
            }
        }
        [apart, hints].concat()
    }
}

/// `None` if it is of use everywhere, as far as can be told.
fn places_of_use(model: &Model, variable: VariableId) -> Option<BTreeSet<Position>> {
    let (mut is_read, mut users, mut places, mut passes) =
        (false, BTreeSet::new(), BTreeSet::new(), Vec::new());
    model
        .properties
        .iter()
        .flat_map(|it| it.1.atoms())
        .for_each(|it| it.reads(&mut |it| is_read |= it.0 == variable));
    for (process, at, step) in model.steps() {
        let mut reads = false;
        step.guard.reads(&mut |it| reads |= it.0 == variable);
        step.effect.iter().for_each(|it| it.reads(&mut |it| reads |= it.0 == variable));
        let writes = step.effect.iter().any(|it| it.target() == Some(&Place::scalar(variable)));
        let partner = step.partner.iter().map(|it| (it.process, it.from, it.arrival.target));
        for (mover, from, to) in partner.chain([(process, at, step.arrival.target)]) {
            let is_own = model.variables[variable].owner.is_none_or(|it| it == mover);
            users.extend((is_own && (reads || writes)).then_some(mover));
            places.extend((is_own && reads).then_some((mover, from)));
            passes.extend((!writes).then_some(((mover, from), (mover, to))));
        }
    }
    while let Some(&(from, _)) =
        passes.iter().find(|it| places.contains(&it.1) && !places.contains(&it.0))
    {
        places.insert(from);
    }
    let user = users.first().filter(|_| users.len() == 1 && !is_read)?;
    (places.len() < model.processes[*user].locations.len()).then_some(places)
}

impl Form<'_> {
    /// Whether its variables are of use in these cases. Of a stale value, much is true by accident.
    fn is_about(&self, cases: &[&Case]) -> bool {
        let mut needs = self.columns.iter().filter_map(|it| it.places.as_ref());
        needs.all(|places| cases.iter().filter_map(|it| it.position).any(|it| places.contains(&it)))
    }

    fn extent(&self, rows: &[usize]) -> Option<Extent> {
        let values = rows.iter().map(|&row| self.values[row]);
        Some(Extent {
            least: values.clone().min()?,
            most: values.clone().max()?,
            has_zero: values.clone().any(|it| it == 0),
        })
    }
}

fn forms<'c>(terms: &Terms, data: &'c [Column]) -> Vec<Form<'c>> {
    let single =
        data.iter().map(|it| Form { term: it.term, columns: [it; 2], values: it.values.clone() });
    let pairs = data.iter().enumerate().flat_map(|(at, a)| data[..at].iter().map(move |b| (a, b)));
    let differences = pairs.map(|(a, b)| Form {
        term: terms.int_sub(a.term, b.term),
        columns: [a, b],
        values: a.values.iter().zip(&b.values).map(|(a, b)| a.saturating_sub(*b)).collect(),
    });
    single.chain(differences).collect()
}

/// The linear equations that every sample meets, in which a case counts as 0 or 1.
fn equalities(terms: &Terms, data: &[Column], cases: &[Case]) -> Vec<Term> {
    let width = 1 + cases.len() + data.len();
    let mut basis: Vec<Vec<i64>> =
        (0..width).map(|one| (0..width).map(|at| (at == one).into()).collect()).collect();
    for sample in 0..cases.first().map_or(0, |it| it.holds.len()) {
        let row = [1]
            .into_iter()
            .chain(cases.iter().map(|it| it.holds[sample].into()))
            .chain(data.iter().map(|it| it.values[sample]));
        let row: Vec<i64> = row.collect();
        let product = |vector: &[i64]| {
            vector
                .iter()
                .zip(&row)
                .try_fold(0_i64, |sum, (a, b)| sum.checked_add(a.checked_mul(*b)?))
        };
        let Some(first) = basis.iter().position(|it| product(it) != Some(0)) else { continue };
        let pivot = basis.remove(first);
        let eliminate = |vector: Vec<i64>| {
            let (own, theirs) = (product(&vector)?, product(&pivot)?);
            let combined = vector
                .iter()
                .zip(&pivot)
                .map(|(a, b)| a.checked_mul(theirs)?.checked_sub(b.checked_mul(own)?));
            let combined: Vec<_> =
                Option::from_iter(combined.map(|it| it.filter(|&it| it != i64::MIN)))?;
            let divisor = combined.iter().fold(0, |all, it| it.gcd(&all)).max(1);
            Some(combined.iter().map(|it| it / divisor).collect())
        };
        basis = basis.into_iter().filter_map(eliminate).collect();
    }
    let (zero, one) = (terms.integer(0), terms.integer(1));
    let columns = [one]
        .into_iter()
        .chain(cases.iter().map(|it| terms.ite(it.term, one, zero)))
        .chain(data.iter().map(|it| it.term));
    let columns: Vec<_> = columns.collect();
    // That each subject is in just one of its cases needs no saying.
    let is_news = |vector: &&Vec<i64>| {
        let subjects = BTreeSet::from_iter(
            cases.iter().zip(&vector[1..]).filter(|it| *it.1 != 0).map(|it| it.0.subject),
        );
        subjects.len() > 1 || vector[1 + cases.len()..].iter().any(|&it| it != 0)
    };
    let sum = |vector: &Vec<i64>| {
        vector.iter().zip(&columns).fold(zero, |sum, (&factor, &it)| {
            terms.int_add(sum, terms.int_mul(terms.integer(factor), it))
        })
    };
    basis.iter().filter(is_news).map(|it| terms.eq(sum(it), zero)).collect()
}
