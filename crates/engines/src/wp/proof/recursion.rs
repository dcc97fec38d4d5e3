//! The axioms of recursive definitions.
//!
//! A definition such as `f(n) = f(n) + 1` would prove anything. So a function is unfolded only
//! where each call that its body reaches has a smaller measure. Some function satisfies that axiom
//! whatever the measure is, so the measure is only guessed, and needs no proof.

use quod_ir::{FunctionId, Meaning};
use quod_ledger::Cause;
use quod_solver::Unknown;
use quod_solver::quantified::{Cost, Expr, Name, Pool, Shape, Sort};

use super::inductive::is_monotone;
use super::library::Measure;
use super::{Context, Worker};
use crate::wp::theory::{Theory, Use, Value};

const MAX_CANDIDATES: usize = 6;
/// The most terms that are looked through for calls.
const MAX_VISITS: usize = 20_000;

/// An application in a body, which matters only if `condition` holds.
pub(super) struct Call {
    /// The variables of the quantifiers around it.
    pub bound: Vec<Expr>,
    pub conditions: Vec<Expr>,
    pub name: Name,
    pub application: Expr,
}

struct Definition {
    parameters: Vec<Expr>,
    heads: Vec<Expr>,
    is_typed: Expr,
    body: Value,
    equation: Expr,
    /// `None` if there are too many.
    calls: Option<Vec<Call>>,
}

/// For each function of a cycle, a tuple in lexicographic order.
type Measures = Vec<Vec<Expr>>;

/// The applications that are `chosen`, outermost first.
pub(super) fn calls_in(
    pool: &Pool,
    roots: &[Expr],
    chosen: &dyn Fn(Name, Expr) -> bool,
) -> Option<Vec<Call>> {
    let has_call =
        |expr: Expr| pool.applications(expr).into_iter().any(|(name, it)| chosen(name, it));
    let mut pending: Vec<_> = roots.iter().map(|&root| (root, Vec::new(), Vec::new())).collect();
    let (mut calls, mut visits) = (Vec::new(), 0..MAX_VISITS);
    while let Some((expr, bound, conditions)) = pending.pop() {
        visits.next()?;
        let mut visit = |operand, bound: &[Expr], more: Vec<Expr>| {
            if has_call(operand) {
                pending.push((operand, bound.to_vec(), [conditions.clone(), more].concat()));
            }
        };
        match &*pool.shape(expr) {
            &Shape::Ite(condition, then, otherwise) => {
                visit(condition, &bound, Vec::new());
                visit(then, &bound, pool.juncts(condition, true));
                visit(otherwise, &bound, pool.juncts(pool.not(condition), true));
            }
            shape @ (Shape::And(all) | Shape::Or(all)) => {
                for (index, &operand) in all.iter().enumerate() {
                    let before =
                        all.iter().enumerate().filter(|&(at, &it)| at < index || !has_call(it));
                    let undecided =
                        before.map(
                            |(_, &it)| {
                                if matches!(shape, Shape::And(_)) { it } else { pool.not(it) }
                            },
                        );
                    visit(operand, &bound, undecided.collect());
                }
            }
            Shape::Quantified(it) => {
                visit(it.body, &[&bound[..], &it.variables].concat(), Vec::new())
            }
            shape => {
                shape.operands().into_iter().for_each(|operand| visit(operand, &bound, Vec::new()));
                if let Shape::Apply(name, _) = *shape
                    && chosen(name, expr)
                {
                    calls.push(Call { bound, conditions, name, application: expr });
                }
            }
        }
    }
    Some(calls)
}

struct Cycle {
    definitions: Vec<Definition>,
    /// Each function's symbols, with its place among the definitions.
    names: Vec<(Name, usize)>,
}

impl Cycle {
    fn new(theory: &Theory, members: &[FunctionId]) -> Option<Cycle> {
        let generals: Vec<_> = members.iter().map(|&id| theory.general(id)).collect();
        let names: Vec<_> = (generals.iter().enumerate())
            .flat_map(|(index, it)| {
                theory.heads(it.value).into_iter().map(move |head| (theory.name_in(head), index))
            })
            .collect();
        let definition = |(&id, general): (&FunctionId, crate::wp::theory::General)| {
            let Meaning::Defined(body) = &theory.program.specification.logic.functions[id].meaning
            else {
                return None;
            };
            let body = theory.formula(body, &general.scope, Use::Exact);
            let calls = calls_in(&theory.pool, &body.parts(), &|name, _| {
                names.iter().any(|it| it.0 == name)
            });
            let (heads, equation) =
                (theory.heads(general.value), theory.equal(general.value, body));
            Some(Definition {
                parameters: general.variables,
                heads,
                is_typed: general.is_typed,
                body,
                equation,
                calls,
            })
        };
        let definitions = members.iter().zip(generals).map(definition).collect::<Option<_>>()?;
        Some(Cycle { definitions, names })
    }

    /// What may fall in one function: what its calls' conditions bound, and its numbers.
    fn candidates(&self, theory: &Theory, definition: &Definition) -> Vec<Expr> {
        let (pool, mut found) = (&theory.pool, Vec::new());
        for &condition in definition.calls.iter().flatten().flat_map(|call| &call.conditions) {
            match (&*pool.shape(condition), &*pool.shape(pool.not(condition))) {
                (&Shape::NonNegative(bound), _) => found.push(bound),
                (_, &Shape::Eq(a, b)) if pool.sort(a) == Sort::Int => {
                    {
                        // Counting down to a constant is more common than counting up to one.
                        let (a, b) = if pool.value(a).is_some() { (b, a) } else { (a, b) };
                        found.extend([pool.sub(a, b), pool.sub(b, a)])
                    }
                }
                _ => {}
            }
        }
        let numbers: Vec<_> = definition
            .parameters
            .iter()
            .copied()
            .filter(|&it| pool.sort(it) == Sort::Int)
            .collect();
        found.retain(|&it| pool.as_sum(it).parts.iter().all(|(part, _)| numbers.contains(part)));
        found.extend(&numbers);
        // A pointer is an object and an index, and may walk up to the end of the object.
        found.extend(numbers.windows(2).map(|pair| pool.sub(theory.size(pair[0]), pair[1])));
        let moves = |&it: &Expr| {
            self.definitions.len() > 1
                || definition.calls.iter().flatten().any(|call| self.at(pool, it, call) != it)
        };
        found.retain(moves);
        let mut seen = Vec::new();
        found.retain(|it| !seen.contains(it) && (seen.push(*it), true).1);
        found.truncate(MAX_CANDIDATES);
        found
    }

    fn callee(&self, call: &Call) -> usize {
        self.names.iter().find(|it| it.0 == call.name).map_or(0, |it| it.1)
    }

    /// A term over the callee's parameters, at the call.
    fn at(&self, pool: &Pool, term: Expr, call: &Call) -> Expr {
        pool.substitute(
            term,
            &self.definitions[self.callee(call)].parameters,
            &pool.shape(call.application).operands(),
        )
    }

    fn all_measures(&self, theory: &Theory) -> Vec<Measures> {
        let candidates: Vec<_> =
            self.definitions.iter().map(|it| self.candidates(theory, it)).collect();
        let places = 0..candidates.iter().map(Vec::len).max().unwrap_or(0);
        let pairs = places
            .clone()
            .flat_map(|a| places.clone().filter(move |&b| b != a).map(move |b| vec![a, b]));
        let (count, mut all) = (candidates.len(), Vec::new());
        for tuple in places.clone().map(|it| vec![it]).chain(pairs) {
            // Where one function calls another with the same measure, their order breaks the tie.
            for is_reversed in [false, true].into_iter().take(count) {
                let measure = |(index, own): (usize, &Vec<Expr>)| {
                    let rank = theory.pool.number(if is_reversed { index } else { count - index });
                    let parts = tuple.iter().map(|&place| own.get(place).or(own.last()).copied());
                    parts.chain([Some(rank)]).collect::<Option<Vec<_>>>()
                };
                all.extend(candidates.iter().enumerate().map(measure).collect::<Option<Vec<_>>>());
            }
        }
        all
    }

    /// That each call of this function's that matters has a smaller measure.
    fn descends(&self, pool: &Pool, index: usize, measures: Option<&Measures>) -> Expr {
        let Some(calls) = &self.definitions[index].calls else { return Expr::FALSE };
        pool.and(calls.iter().map(|call| {
            let is_less = measures.map_or(Expr::FALSE, |measures| {
                let pairs = measures[self.callee(call)].iter().zip(&measures[index]).rev();
                pairs.fold(Expr::FALSE, |later, (&new, &old)| {
                    let new = self.at(pool, new, call);
                    pool.or([
                        pool.and([pool.non_negative(old), pool.lt(new, old)]),
                        pool.and([pool.le(new, old), later]),
                    ])
                })
            });
            pool.forall(
                &call.bound,
                pool.implies(pool.and(call.conditions.iter().copied()), is_less),
            )
        }))
    }

    /// That all functions descend, where `domain` holds of their measure.
    fn descend(
        &self,
        pool: &Pool,
        measures: &Measures,
        domain: impl Fn(&Definition, &[Expr]) -> Expr,
    ) -> Expr {
        pool.and(self.definitions.iter().enumerate().map(|(index, definition)| {
            let premise = pool.and([definition.is_typed, domain(definition, &measures[index])]);
            pool.implies(premise, self.descends(pool, index, Some(measures)))
        }))
    }
}

impl Worker<'_> {
    /// The first function of a cycle defines them all.
    pub(super) fn define_recursive(&mut self, id: FunctionId) -> Result<(), Unknown> {
        let members = self.knowledge().theory.functions.cycle(id);
        let members: Vec<_> = {
            let treatments = &self.knowledge().theory.functions.treatments;
            members
                .into_iter()
                .filter(|&it| treatments[it] == crate::wp::theory::Treatment::Symbol)
                .collect()
        };
        let cycle = Cycle::new(&self.knowledge().theory, &members);
        let Some(cycle) = cycle.filter(|_| members.first() == Some(&id)) else { return Ok(()) };
        let measures = self.choose_measures(&cycle)?;
        let mut knowledge = self.knowledge();
        let super::Knowledge { theory, library, .. } = &mut *knowledge;
        let (pool, names) = (&theory.pool, Vec::from_iter(cycle.names.iter().map(|it| it.0)));
        // Monotone predicates have a fixed point, whether or not their recursion ends.
        let has_fixed_point = cycle.definitions.iter().all(|definition| match definition.body {
            Value::Scalar(body) => {
                pool.sort(body) == Sort::Bool && is_monotone(pool, body, &names, true)
            }
            Value::Pointer(_) => false,
        });
        for (index, definition) in cycle.definitions.iter().enumerate() {
            let domain =
                pool.or([has_fixed_point.into(), cycle.descends(pool, index, measures.as_ref())]);
            let equation =
                pool.implies(pool.and([definition.is_typed, domain]), definition.equation);
            let axiom =
                pool.rule(&definition.parameters, equation, &definition.heads, Cost::Looping);
            // With patterns of its own choosing, a recursive call also brings up its caller.
            let upwards = pool.rule(&definition.parameters, equation, &[], Cost::Speculative);
            for &head in &definition.heads {
                theory.define(head, axiom);
                theory.define(head, upwards);
                let Some(measures) = &measures else {
                    let name =
                        theory.program.specification.logic.functions[members[index]].name.clone();
                    (!has_fixed_point).then(|| theory.doubt(head, Cause::IllFounded(name)));
                    continue;
                };
                let changes = |&place: &usize| {
                    let mut calls = definition.calls.iter().flatten();
                    calls.any(|call| {
                        pool.shape(call.application).operands().get(place)
                            != definition.parameters.get(place)
                    })
                };
                let (parameters, changing) = (
                    definition.parameters.clone(),
                    (0..definition.parameters.len()).filter(changes).collect(),
                );
                library.measures.insert(
                    theory.name_in(head),
                    Measure { parameters, value: measures[index][0], changing },
                );
            }
        }
        members.iter().for_each(|&member| theory.tabulate(member));
        drop(knowledge);
        match members[..] {
            [only] => self.derive_frame(only),
            _ => Ok(()),
        }
    }

    /// One that falls everywhere; or else wherever it is not negative; or else for natural numbers.
    fn choose_measures(&mut self, cycle: &Cycle) -> Result<Option<Measures>, Unknown> {
        let (all, mut goals) = (cycle.all_measures(&self.knowledge().theory), Vec::new());
        {
            let pool = &self.knowledge().theory.pool;
            let natural = |all: &[Expr]| {
                pool.and(
                    all.iter()
                        .filter(|&&it| pool.sort(it) == Sort::Int)
                        .map(|&it| pool.non_negative(it)),
                )
            };
            for kind in 0..3 {
                for (index, measures) in all.iter().enumerate() {
                    let goal = cycle.descend(pool, measures, |definition, measure| match kind {
                        0 => Expr::TRUE,
                        1 => natural(measure),
                        _ => natural(&definition.parameters),
                    });
                    // What needs no solver comes first, and short tuples before long ones.
                    goals.push((
                        (kind > 0 || goal != Expr::TRUE, measures[0].len(), kind),
                        index,
                        goal,
                    ));
                }
            }
        }
        goals.sort_by_key(|goal| goal.0);
        for (_, index, goal) in goals.into_iter().filter(|it| it.2 != Expr::FALSE) {
            if self.proves(&Context::default(), goal)?.is_some() {
                return Ok(Some(all[index].clone()));
            }
        }
        Ok(None)
    }
}
