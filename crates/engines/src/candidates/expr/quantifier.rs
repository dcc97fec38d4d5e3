//! Quantifiers, and the ranges that their guards give their variables.

use quod_ir::{Operator, Quantifier, Type};

use super::{Expr, Name, Op};

impl Expr {
    pub fn quantified(quantifier: Quantifier, names: Vec<(Name, Type)>, body: Expr) -> Expr {
        if matches!(body.op(), Op::Bool(_) | Op::Unknown) {
            return body;
        }
        let (premise, inner) = match (quantifier, body.op(), body.operands()) {
            (Quantifier::Forall, Op::Binary(Operator::Implies), [premise, rest]) => {
                (premise.clone(), rest)
            }
            _ => (Expr::truth(true), &body),
        };
        // One quantifier lets the guards of each variable bound the others.
        if let Op::Quantified(same, more) = inner.op()
            && *same == quantifier
        {
            let joined =
                match (quantifier, inner.operands()[0].op(), inner.operands()[0].operands()) {
                    (Quantifier::Forall, Op::Binary(Operator::Implies), [guard, rest]) => {
                        Expr::all(premise.conjuncts().into_iter().chain(guard.conjuncts()))
                            .implies(rest)
                    }
                    _ => premise.implies(&inner.operands()[0]),
                };
            return Expr::quantified(quantifier, [&names[..], more].concat(), joined);
        }
        let differences: Vec<_> = guards(quantifier, &body).iter().flat_map(not_negative).collect();
        let variables: Vec<_> = names.iter().map(|it| Expr::name(it.0)).collect();
        let mut operands = vec![body];
        for (index, variable) in variables.iter().enumerate() {
            let known = without(differences.clone(), &variables[index + 1..]);
            let bound = |sign: i128| {
                let rest = |it: &Expr| it.minus(&variable.times(sign));
                let mut fitting = known.iter().filter(|it| it.factor_of(variable) == sign);
                fitting.find(|it| !rest(it).contains(variable)).map_or_else(Expr::unknown, rest)
            };
            operands.extend([bound(1).times(-1), bound(-1).plus(1)]);
        }
        Expr::raw(Op::Quantified(quantifier, names), operands)
    }

    /// `low <= name < high`.
    pub fn between(name: Name, low: &Expr, high: &Expr) -> Expr {
        let index = Expr::name(name);
        let above = match low.linear() {
            (terms, 1) if !terms.is_empty() => low.plus(-1).with(Operator::Lt, &index),
            _ => low.with(Operator::Le, &index),
        };
        above.with(Operator::And, &index.below(high))
    }

    /// `self < high`, with `<=` if that is shorter.
    pub fn below(&self, high: &Expr) -> Expr {
        match high.linear() {
            (terms, 1) if !terms.is_empty() => self.with(Operator::Le, &high.plus(-1)),
            _ if high.constant() == Some(1) => self.with(Operator::Le, &high.plus(-1)),
            _ => self.with(Operator::Lt, high),
        }
    }

    /// `body` holds for each `name` from `low` up to `high`. A quantifier in `body` joins this one.
    pub fn for_each(name: Name, low: &Expr, high: &Expr, body: &Expr) -> Expr {
        let (mut names, mut body) = (vec![(name, Type::Integer)], body.clone());
        if let Op::Quantified(Quantifier::Forall, inner) = body.op() {
            names.extend(inner);
            body = body.operands()[0].clone();
        }
        let mut guard = Expr::between(name, low, high).conjuncts();
        while let (Op::Binary(Operator::Implies), [premise, rest]) = (body.op(), body.operands()) {
            guard.extend(premise.conjuncts());
            body = rest.clone();
        }
        Expr::quantified(Quantifier::Forall, names, Expr::all(guard).implies(&body))
    }

    /// What a quantifier says of its variables, apart from their bounds. For `Exists` it is negated.
    pub fn matrix(&self) -> Option<(Vec<Name>, Expr)> {
        let Op::Quantified(quantifier, names) = self.op() else { return None };
        let (names, mut body): (Vec<_>, _) =
            (names.iter().map(|it| it.0).collect(), &self.operands()[0]);
        let is_bound = |it: &Expr| {
            it.is_scalar()
                && !not_negative(it).is_empty()
                && it.free_names().iter().any(|name| names.contains(name))
        };
        let others = Expr::all(guards(*quantifier, body).into_iter().filter(|it| !is_bound(it)));
        while let (Op::Binary(Operator::Implies), [_, rest]) = (body.op(), body.operands()) {
            body = rest;
        }
        let matrix = match quantifier {
            Quantifier::Forall => others.implies(body),
            Quantifier::Exists => others.not(),
        };
        Some((names, matrix))
    }
}

fn guards(quantifier: Quantifier, body: &Expr) -> Vec<Expr> {
    match (quantifier, body.op(), body.operands()) {
        (Quantifier::Exists, ..) => body.conjuncts(),
        (_, Op::Binary(Operator::Implies), [premise, rest]) => {
            [premise.conjuncts(), guards(quantifier, rest)].concat()
        }
        _ => Vec::new(),
    }
}

/// The integer that an inequality says is not negative.
fn not_negative(comparison: &Expr) -> Vec<Expr> {
    match (comparison.op(), comparison.operands()) {
        (Op::Binary(Operator::Le), [a, b]) => vec![b.minus(a)],
        (Op::Binary(Operator::Lt), [a, b]) => vec![b.minus(a).plus(-1)],
        _ => Vec::new(),
    }
}

/// What follows of the other variables, by Fourier-Motzkin elimination on unit factors.
fn without(mut differences: Vec<Expr>, variables: &[Expr]) -> Vec<Expr> {
    const MAX_DIFFERENCES: usize = 16;
    for variable in variables {
        let with = |sign| differences.iter().filter(move |it| it.factor_of(variable) == sign);
        let sums = with(1).flat_map(|a| with(-1).map(|b| a.with(Operator::Add, b)));
        let all = differences.iter().cloned().chain(sums);
        differences = all.filter(|it| !it.contains(variable)).take(MAX_DIFFERENCES).collect();
    }
    differences
}
