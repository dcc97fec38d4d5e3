//! Properties, and quantifiers, which are written out as one case for each value.

use quod_while::syntax::model::{ALWAYS, EVENTUALLY, NEXT, UNTIL};
use quod_while::syntax::{Connective, Expression, ExpressionKind as E, Name, Quantifier, Relation};

use super::term::Typed;
use super::*;

fn is_temporal(expression: &Expression) -> bool {
    expression.contains(&|kind| {
        matches!(kind, E::Apply(name, _) if [ALWAYS, EVENTUALLY, NEXT, UNTIL].contains(&&*name.text))
    })
}

fn conjuncts(formula: &Expression) -> Vec<&Expression> {
    match &formula.kind {
        E::Logical(Connective::And, operands) => operands.iter().flat_map(conjuncts).collect(),
        _ => vec![formula],
    }
}

/// Formulas without which `body` makes no difference to the quantifier.
fn premises(quantifier: Quantifier, body: &Expression) -> Vec<&Expression> {
    match (quantifier, &body.kind) {
        (Quantifier::Forall, E::Logical(Connective::Implies, operands)) => {
            operands[..operands.len() - 1].iter().flat_map(conjuncts).collect()
        }
        (Quantifier::Forall, _) => Vec::new(),
        (Quantifier::Exists, _) => conjuncts(body),
    }
}

impl<'s> Compiler<'s> {
    pub(super) fn properties(&mut self, syntax: &'s syntax::Model) -> Result {
        let mut olds = Vec::new();
        for formula in &syntax.ensures {
            if self.instances.is_empty() {
                return Err(Error::at(
                    formula.span,
                    "`ensures` is judged when the processes end, and there is none",
                )
                .help("write `ltl NAME : always F;`"));
            }
            self.olds = Some(olds);
            let holds = self.claim(|it| it.formula(formula))?;
            olds = self.olds.take().unwrap_or_default();
            let ended = Expr::all(self.instances.iter().map(|it| Expr::At(it.id, LabelId(0))));
            let check = self.check(Kind::Ensures, formula.span, "the postcondition does not hold");
            self.invariant(check, ended, holds);
        }
        let first = syntax.requires.len();
        self.model.setup.splice(first..first, olds);
        for (name, formula) in &syntax.properties {
            self.function = &name.text;
            let temporal = self.claim(|it| it.temporal(formula))?;
            let check = self.check(Kind::Ltl, formula.span, &format!("`{name}` does not hold"));
            self.model.properties.push((check, temporal));
        }
        Ok(())
    }

    pub(super) fn invariant(&mut self, check: CheckId, premise: Expr, holds: Expr) {
        let formula = Temporal::Atom(Expr::any([premise.negated(), holds]));
        self.model.properties.push((check, Temporal::Always(formula.into())));
    }

    /// A property is not executed, so it has no checks of its own. Those within it only mark where
    /// it is undefined.
    pub(super) fn claim<T>(&mut self, compile: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.is_claim = true;
        let result = compile(self);
        self.is_claim = false;
        result
    }

    fn temporal(&mut self, formula: &'s Expression) -> Result<Temporal> {
        match is_temporal(formula) {
            true => self.deeper(formula.span, |it| it.temporal_operator(formula)),
            false => self.formula(formula).map(Temporal::Atom),
        }
    }

    fn temporal_operator(&mut self, formula: &'s Expression) -> Result<Temporal> {
        Ok(match &formula.kind {
            E::Not(inner) => self.temporal(inner)?.negated(),
            E::Apply(name, it) if name.text == ALWAYS => {
                Temporal::Always(self.temporal(&it[0])?.into())
            }
            E::Apply(name, it) if name.text == EVENTUALLY => {
                Temporal::Eventually(self.temporal(&it[0])?.into())
            }
            E::Apply(name, it) if name.text == NEXT => {
                Temporal::Next(self.temporal(&it[0])?.into())
            }
            E::Apply(name, it) if name.text == UNTIL => {
                Temporal::Until([self.temporal(&it[0])?, self.temporal(&it[1])?].into())
            }
            E::Logical(Connective::Iff, operands) => {
                let mut left = self.temporal(&operands[0])?;
                for operand in &operands[1..] {
                    let right = self.temporal(operand)?;
                    self.spend(left.size() + right.size(), operand.span)?;
                    let neither =
                        Temporal::And(vec![left.clone().negated(), right.clone().negated()]);
                    left = Temporal::Or(vec![Temporal::And(vec![left, right]), neither]);
                }
                left
            }
            E::Logical(connective, operands) => {
                let (is_and, mut values) = (*connective == Connective::And, Vec::new());
                for (index, operand) in operands.iter().enumerate() {
                    let value = self.temporal(operand)?;
                    let is_premise =
                        *connective == Connective::Implies && index + 1 < operands.len();
                    values.push(if is_premise { value.negated() } else { value });
                    if matches!(values[index], Temporal::Atom(Expr::Constant(it)) if (it == 0) == is_and)
                    {
                        break;
                    }
                }
                junction(is_and, values)
            }
            E::Quantified(quantifier, names, body) => junction(
                *quantifier == Quantifier::Forall,
                self.cases(*quantifier, names, body, &mut Self::temporal)?,
            ),
            // This gives the error, at the operator that is out of place.
            _ => Temporal::Atom(self.formula(formula)?),
        })
    }

    pub(super) fn cases<T>(
        &mut self,
        quantifier: Quantifier,
        names: &'s [Name],
        body: &'s Expression,
        compile: &mut impl FnMut(&mut Self, &'s Expression) -> Result<T>,
    ) -> Result<Vec<T>> {
        let Some(name) = names.first() else { return Ok(vec![compile(self, body)?]) };
        let (mut low, mut high) = (None, None);
        for premise in premises(quantifier, body) {
            let (least, greatest) = self.bounds_in(premise, names)?;
            (low, high) = (low.max(least), high.into_iter().chain(greatest).min());
        }
        let (Some(low), Some(high)) = (low, high) else {
            return Err(Error::at(name.span, format!("in a model, `{name}` needs bounds"))
                .help("write `forall i : 0 <= i < N -> F` or `exists i : 0 <= i < N && F`, with ends that have a range"));
        };
        let mut all = Vec::new();
        for value in low..=high {
            self.scope.push((&name.text, Meaning::Value(Typed::integer(Expr::Constant(value)))));
            all.extend(
                self.deeper(name.span, |it| it.cases(quantifier, &names[1..], body, compile))?,
            );
            self.scope.pop();
        }
        Ok(all)
    }

    /// What a chain such as `0 <= i < j < N` says of the first of `names`.
    fn bounds_in(
        &mut self,
        premise: &'s Expression,
        names: &[Name],
    ) -> Result<(Option<i64>, Option<i64>)> {
        let E::Comparison(_, rest) = &premise.kind else { return Ok((None, None)) };
        let (mut chain, mut relations) =
            (premise.operands(), Vec::from_iter(rest.iter().map(|it| it.0)));
        if relations.iter().all(|it| matches!(it, Relation::Gt | Relation::Ge)) {
            chain.reverse();
            relations.reverse();
        } else if !relations.iter().all(|it| matches!(it, Relation::Lt | Relation::Le)) {
            return Ok((None, None));
        }
        let is_named = |kind: &E, names: &[Name]| matches!(kind, E::Variable(it) if names.iter().any(|name| name.text == it.text));
        let Some(at) = chain.iter().position(|it| is_named(&it.kind, &names[..1])) else {
            return Ok((None, None));
        };
        let gap = |links: &[Relation]| {
            links.iter().filter(|it| matches!(it, Relation::Lt | Relation::Gt)).count() as i64
        };
        let (mut low, mut high) = (None, None::<i64>);
        for (index, end) in
            chain.into_iter().enumerate().filter(|it| !it.1.contains(&|kind| is_named(kind, names)))
        {
            match self.term(end)?.expr.bounds(&self.model) {
                Some((least, _)) if index < at => {
                    low = low.max(Some(least.saturating_add(gap(&relations[index..at]))))
                }
                Some((_, most)) => {
                    high = high
                        .into_iter()
                        .chain([most.saturating_sub(gap(&relations[at..index]))])
                        .min()
                }
                None => {}
            }
        }
        Ok((low, high))
    }
}

/// Without the constants that make no difference.
fn junction(is_and: bool, mut operands: Vec<Temporal>) -> Temporal {
    let is_constant = |it: &Temporal, value: bool| matches!(it, Temporal::Atom(Expr::Constant(found)) if (*found != 0) == value);
    if operands.iter().any(|it| is_constant(it, !is_and)) {
        return Temporal::Atom(Expr::Constant((!is_and).into()));
    }
    operands.retain(|it| !is_constant(it, is_and));
    match operands.len() {
        0 | 1 => operands.pop().unwrap_or(Temporal::Atom(Expr::Constant(is_and.into()))),
        _ if is_and => Temporal::And(operands),
        _ => Temporal::Or(operands),
    }
}
