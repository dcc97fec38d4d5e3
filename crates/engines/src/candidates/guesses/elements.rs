//! What may be true of each index in a range: what the contract, a guard or a write says of one
//! element, how elements compare, and the same of two indices.

use quod_ir::Operator::{Eq, Le, Lt, Rem};
use quod_ir::{ByteState, Quantifier, Time, Type};

use super::equalities::Solutions;
use super::ranges::Ranges;
use super::{Breadth, Guesses};
use crate::candidates::expr::{Expr, Name, Op};
use crate::candidates::simulation::bytes_of;
use crate::candidates::site::Array;

const MAX_FACTS: usize = 500;
const MAX_PAIRS: usize = 8;
/// What a fact such as `v < a[k + (high - k) / 2]` costs beyond one that a person would write.
const TANGLED: u32 = 8;

/// Formulas of [`Name::K`], and those of [`Name::L`] too, each with its cost.
#[derive(Default)]
struct Facts {
    single: Vec<(Expr, u32)>,
    double: Vec<(Expr, u32)>,
}

impl Facts {
    fn add(&mut self, fact: Expr, cost: u32) {
        let list = match &fact.free_names()[..] {
            [Name::K] => &mut self.single,
            [Name::K, Name::L] | [Name::L, Name::K] => &mut self.double,
            _ => return,
        };
        if list.len() < 4 * MAX_FACTS && list.iter().all(|it| it.0 != fact) {
            list.push((fact, cost));
        }
    }
}

impl Guesses<'_> {
    pub(super) fn quantified(&mut self, solutions: &Solutions) {
        let (site, mut facts) = (self.site, Facts::default());
        self.said_by_goals(&mut facts);
        self.said_by_code(solutions, &mut facts);
        self.comparisons(&mut facts);
        for list in [&mut facts.single, &mut facts.double] {
            list.retain(|it| {
                site.scope.strangers(&it.0).is_empty() && !it.0.any(&Expr::is_unknown)
            });
            list.sort_by_key(|it| it.1);
        }
        let ranges = Ranges::of(site, self.reach());
        let reach = if self.breadth == Breadth::Wide { u32::MAX } else { 10 };
        for (fact, cost) in facts.single.iter().take(MAX_FACTS).filter(|it| it.1 <= reach) {
            self.over_ranges(&ranges, fact, *cost, &|_| true);
        }
        for (fact, cost) in facts.double.iter().take(MAX_PAIRS).filter(|it| it.1 <= reach) {
            self.begin().over_pairs(&ranges, fact, *cost);
        }
    }

    fn said_by_goals(&self, facts: &mut Facts) {
        let site = self.site;
        let indices = [Name::K, Name::L];
        for (goal, cost) in self.goals() {
            let is_quantified = |it: &Expr| matches!(it.op(), Op::Quantified(..));
            let opened = (0..3).fold(goal, |goal, _| match goal.op() {
                Op::Not => {
                    site.simulator.theory.unfold(&goal.operands()[0]).map_or(goal, |it| it.not())
                }
                _ => goal,
            });
            let outermost = opened.find(&is_quantified).into_iter().take(1);
            for (names, matrix) in
                outermost.filter_map(|it| it.matrix()).filter(|it| it.0.len() <= 2)
            {
                let renamed: Vec<_> = names.into_iter().zip(indices.map(Expr::name)).collect();
                for (fact, extra) in
                    self.filled(&site.scope.localise(&matrix.substitute(&renamed)), &indices)
                {
                    fact.conjuncts().into_iter().for_each(|it| facts.add(it, cost + extra + 2));
                    self.add_reindexed(&fact, cost + extra + 4, facts);
                }
            }
        }
    }

    /// An equation between two elements, by the index of the second, and the other way round in time.
    fn add_reindexed(&self, fact: &Expr, cost: u32, facts: &mut Facts) {
        let k = Expr::name(Name::K);
        for (_, index) in fact.find(&Expr::is_read).iter().filter_map(Array::of) {
            let (factor, rest) = (index.factor_of(&k), index.minus(&k.times(index.factor_of(&k))));
            if factor.abs() == 1 && index != k && rest.free_names().is_empty() {
                facts.add(fact.replace(&k, &k.minus(&rest).times(factor)), cost);
            }
        }
    }

    fn said_by_code(&self, solutions: &Solutions, facts: &mut Facts) {
        let (site, mut sayings) = (self.site, Vec::new());
        for write in &site.reading.writes {
            let [path, cell, value] =
                [&write.path, &write.cell, &write.value].map(|it| site.scope.localise(it));
            sayings.push((cell.equals(&value), 4));
            sayings.push((path.implies(&cell.equals(&value)), 7));
            // A write that is made only sometimes may leave what its guard says of the value.
            sayings.push((path.replace(&value, &cell), 7));
            let pair = Expr::new(
                Op::Ite,
                vec![path.equals(&Expr::name(Name::L)), value.clone(), cell.clone()],
            );
            for old in site.earlier(&pair) {
                let [path, value, before] = old.operands() else { continue };
                let path = path.replace(&Expr::name(Name::L), &Expr::truth(true));
                sayings.push((cell.equals(value), 5));
                sayings.push((path.implies(&cell.equals(value)), 8));
                sayings.push((path.not().implies(&cell.equals(before)), 8));
            }
        }
        for test in site.reading.tests.iter().map(|it| site.scope.localise(it)) {
            // To get from neighbours to all pairs takes an induction, which a solver does not make.
            let reads: Vec<_> = test.find(&Expr::is_read).iter().filter_map(Array::of).collect();
            let is_of_neighbours =
                matches!(&reads[..], [a, b] if a.0 == b.0 && a.1.minus(&b.1).constant().is_some());
            let cost = if is_of_neighbours { 14 } else { 6 };
            sayings.extend([(test.not(), cost), (test, cost)]);
        }
        let steps = site.reading.arrivals.iter().filter_map(|(id, value)| match (value.op(), value.operands()) {
            (Op::Sum(_, step), [only]) if matches!(only.op(), Op::Variable(own, ..) if own == id) => Some((only, step.abs())),
            _ => None,
        });
        let strides: Vec<_> = steps.filter(|it| it.1 > 1).collect();
        let (k, l) = (Expr::name(Name::K), Expr::name(Name::L));
        for (saying, cost) in sayings.into_iter().filter(|it| it.0.free_names().is_empty()) {
            let solved = solutions.values.iter().filter(|it| saying.contains(&it.0));
            let forms: Vec<_> =
                solved.map(|(own, value)| (saying.replace(own, value), cost + 1)).collect();
            for (form, cost) in [(saying, cost)].into_iter().chain(forms) {
                let counters = self.counters_of(&form);
                for (nth, (counter, shift)) in counters.iter().enumerate() {
                    let fact = form.replace(counter, &k.plus(-shift));
                    let cost = if has_tangled_index(&fact) { cost + TANGLED } else { cost };
                    for (other, shift) in &counters[nth + 1..] {
                        facts.add(fact.replace(other, &l.plus(-shift)), cost + 2);
                    }
                    for (_, step) in strides.iter().filter(|it| it.0 == counter) {
                        for rest in (0..*step.min(&4)).map(Expr::integer) {
                            facts.add(
                                k.with(Rem, &Expr::integer(*step)).equals(&rest).implies(&fact),
                                cost + 2,
                            );
                        }
                    }
                    facts.add(fact, cost);
                }
            }
        }
    }

    /// The variables in subscripts, each with what its first subscript adds to it.
    fn counters_of(&self, formula: &Expr) -> Vec<(Expr, i128)> {
        let mut counters: Vec<(Expr, i128)> = Vec::new();
        for (_, index) in formula.find(&Expr::is_read).iter().filter_map(Array::of) {
            let (mut terms, constant) = index.linear();
            terms.sort_by_key(|it| -it.1.abs());
            let is_counter = |it: &Expr| {
                matches!(it.op(), Op::Variable(..) | Op::Distance(_))
                    && self.site.scope.is_assigned(it)
            };
            for (term, factor) in &terms {
                let found =
                    if is_counter(term) { vec![term.clone()] } else { term.find(&is_counter) };
                for counter in found.into_iter().filter(|it| {
                    !matches!(it.op(), Op::Variable(_, _, Type::Pointer { .. } | Type::Array))
                }) {
                    if counters.iter().all(|it| it.0 != counter) {
                        counters.push((
                            counter,
                            if terms.len() == 1 && *factor == 1 { constant } else { 0 },
                        ));
                    }
                }
            }
        }
        counters.truncate(3);
        counters
    }

    fn comparisons(&mut self, facts: &mut Facts) {
        let (site, k, l) = (self.site, Expr::name(Name::K), Expr::name(Name::L));
        for array in &site.arrays {
            let own = array.element(&k);
            let is_written = site.writes(array);
            for datum in site.data.iter().filter(|it| {
                is_written || site.scope.may_change(&it.expr) || site.arrays.len() <= 3
            }) {
                let (other, cost) = (&datum.expr, 7 + datum.cost);
                for operator in [Le, Lt] {
                    facts.add(own.with(operator, other), cost);
                    facts.add(other.with(operator, &own), cost);
                }
                facts.add(own.equals(other), cost);
                facts.add(own.equals(other).not(), cost + 1);
            }
            for scalar in site.changing().filter(|it| !it.is_index) {
                for end in site.ends.iter().filter(|it| it.cost == 0) {
                    let body = Expr::between(Name::K, &Expr::integer(0), &end.expr)
                        .with(quod_ir::Operator::And, &own.equals(&scalar.term.expr));
                    self.offer(
                        Expr::quantified(Quantifier::Exists, vec![(Name::K, Type::Integer)], body),
                        10,
                    );
                }
            }
            // Another array may overlap it.
            if is_written || site.arrays.iter().any(|it| site.writes(it)) {
                site.earlier(&own).iter().for_each(|old| facts.add(own.equals(old), 5));
            }
            if !is_written {
                continue;
            }
            if let Some((_, ty)) = array.layout {
                let size = Expr::integer(bytes_of(ty, site.simulator.program.pointer_width).into());
                let written = Expr::new(
                    Op::Bytes(ByteState::Written, Time::Here.label()),
                    vec![array.address(&k), size],
                );
                facts.add(written, 8);
            }
            for other in &site.arrays {
                for (index, cost) in [(k.clone(), 8), (k.plus(-1), 10), (k.plus(1), 10)] {
                    let source = other.element(&index);
                    site.earlier(&source)
                        .iter()
                        .for_each(|old| facts.add(own.with(Eq, old), cost + 1));
                    facts.add(own.with(Eq, &source), cost);
                }
            }
            for (low, high) in [(&k, &l), (&l, &k)] {
                facts.add(array.element(low).with(Le, &array.element(high)), 11);
            }
        }
    }
}

/// Whether a subscript mixes [`Name::K`] with other terms in a way that is not linear.
fn has_tangled_index(fact: &Expr) -> bool {
    let k = Expr::name(Name::K);
    fact.find(&Expr::is_read).iter().filter_map(Array::of).any(|(_, index)| {
        let terms = index.linear().0;
        let has_variable = |term: &Expr| term.any(&|it| matches!(it.op(), Op::Variable(..)));
        terms.iter().any(|(term, _)| {
            *term != k
                && !term.is_read()
                && term.contains(&k)
                && (terms.len() > 1 || has_variable(term))
        })
    })
}
