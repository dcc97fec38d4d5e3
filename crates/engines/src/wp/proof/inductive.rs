//! Inductive predicates: their cases, inversion, and induction on a derivation.

use quod_ir::FunctionId;
use quod_ledger::Cause;
use quod_solver::quantified::{Cost, Expr, Name, Pool, Shape};

use super::Knowledge;
use super::induction::Clause;

/// For all values of the variables, the premise makes the predicate hold of the arguments.
pub(super) struct Case {
    variables: Vec<Expr>,
    premise: Expr,
    arguments: Vec<Expr>,
}

/// Whether `formula` can only become truer, or with `!is_positive` falser, as the predicates grow.
pub(super) fn is_monotone(pool: &Pool, formula: Expr, names: &[Name], is_positive: bool) -> bool {
    let is_free = |it: &Expr| pool.applications(*it).iter().all(|(name, _)| !names.contains(name));
    let same = |it: &Expr| is_monotone(pool, *it, names, is_positive);
    match &*pool.shape(formula) {
        _ if is_free(&formula) => true,
        Shape::Apply(name, arguments) => {
            is_positive && names.contains(name) && arguments.iter().all(is_free)
        }
        Shape::Not(inner) => is_monotone(pool, *inner, names, !is_positive),
        Shape::And(all) | Shape::Or(all) => all.iter().all(same),
        Shape::Ite(condition, then, otherwise) => {
            is_free(condition) && same(then) && same(otherwise)
        }
        Shape::Quantified(quantified) => same(&quantified.body),
        _ => false,
    }
}

impl Knowledge {
    /// The cases have a least solution only if each premise is monotone in the predicate.
    pub(super) fn define_inductive(&mut self, id: FunctionId, cases: &[quod_ir::Case]) {
        let (theory, pool) = (&self.theory, &self.theory.pool);
        let general = theory.general(id);
        let (atom, name) = (general.value.scalar(), theory.name_in(general.value.scalar()));
        let horn = |case: &quod_ir::Case| {
            let scope = theory.any_state(case.labels);
            let formula = theory.condition(&case.formula, &scope);
            let Clause { variables, mut literals } =
                Clause::new(pool, &scope.variables, formula, |_| None);
            let is_head =
                |it: &Expr| matches!(*pool.shape(*it), Shape::Apply(other, _) if other == name);
            if formula == Expr::TRUE {
                return Some(None);
            }
            let head = literals.remove(literals.iter().position(is_head)?);
            let (premise, arguments) = (pool.not(pool.or(literals)), pool.shape(head).operands());
            let is_sound = is_monotone(pool, pool.and([premise, head]), &[name], true)
                && is_monotone(pool, premise, &[name], true);
            is_sound.then_some(Some(Case { variables, premise, arguments }))
        };
        let is_alone = theory.functions.cycle(id).len() <= 1;
        let Some(cases) = cases.iter().map(horn).collect::<Option<Vec<_>>>().filter(|_| is_alone)
        else {
            let name = theory.program.specification.logic.functions[id].name.clone();
            return theory.doubt(atom, Cause::IllFounded(name));
        };
        let cases: Vec<_> = cases.into_iter().flatten().collect();
        for Case { variables, premise, arguments } in &cases {
            theory.define(
                atom,
                pool.forall(variables, pool.implies(*premise, pool.apply(name, &arguments[..]))),
            );
        }
        let derivations = cases.iter().map(|case| {
            let (variables, fits) =
                matched(pool, &case.variables, &case.arguments, &general.variables, case.premise);
            pool.exists(&variables, fits)
        });
        theory.define(
            atom,
            pool.rule(
                &general.variables,
                pool.implies(atom, pool.or(derivations)),
                &[atom],
                Cost::Looping,
            ),
        );
        self.library.cases.insert(name, cases);
    }

    /// For each inductive predicate that the clause assumes: that the rest of it follows by cases.
    pub(super) fn inductions_on_predicates(&self, clause: &Clause) -> Vec<Expr> {
        let pool = &self.theory.pool;
        let step = |&literal: &Expr| {
            let Shape::Apply(name, pattern) = &*pool.shape(pool.not(literal)) else { return None };
            let rest = pool.or(clause.literals.iter().copied().filter(|&it| it != literal));
            let claim = |arguments: &[Expr]| {
                let (variables, breaks) =
                    matched(pool, &clause.variables, pattern, arguments, pool.not(rest));
                pool.forall(&variables, pool.not(breaks))
            };
            let cases = self.library.cases.get(name)?.iter().map(|case| {
                let premise = pool.replace(case.premise, &|term, shape| match shape {
                    Shape::Apply(other, arguments) if other == name => {
                        Some(pool.and([term, claim(arguments)]))
                    }
                    _ => None,
                });
                pool.forall(&case.variables, pool.implies(premise, claim(&case.arguments)))
            });
            Some(pool.and(cases))
        };
        clause.literals.iter().filter_map(step).collect()
    }
}

/// That `pattern` is `values` and `body` holds, with the variables that this does not solve for.
fn matched(
    pool: &Pool,
    variables: &[Expr],
    pattern: &[Expr],
    values: &[Expr],
    body: Expr,
) -> (Vec<Expr>, Expr) {
    let mut left = variables.to_vec();
    let mut formula =
        pool.and(pattern.iter().zip(values).map(|(&a, &b)| pool.eq(a, b)).chain([body]));
    for index in 0..pattern.len() {
        let (part, value) = (pattern[index], values[index]);
        let solution = match left.iter().find(|&&it| pool.mentions(part, &[it])) {
            Some(&variable) if variable == part => Some((variable, value)),
            Some(&variable) if pool.sort(part) == quod_solver::quantified::Sort::Int => {
                pool.solve(pool.sub(part, value), variable).map(|solution| (variable, solution))
            }
            _ => None,
        };
        if let Some((variable, solution)) =
            solution.filter(|(_, it)| !pool.mentions(*it, variables))
        {
            formula = pool.substitute(formula, &[variable], &[solution]);
            left.retain(|&it| it != variable);
        }
    }
    (left, formula)
}
