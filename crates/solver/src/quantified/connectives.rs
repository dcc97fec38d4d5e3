//! Equality, the Boolean connectives and the quantifiers.

use rustc_hash::FxHashSet;

use super::{Cost, Expr, Pool, Quantified, Shape, Sort};

/// A wider operand stays nested, so that a long chain is not copied at each link.
const MAX_FLATTENED: usize = 64;

impl Pool {
    pub fn not(&self, expr: Expr) -> Expr {
        match *self.shape(expr) {
            Shape::Bool(value) => (!value).into(),
            Shape::Not(inner) => inner,
            Shape::NonNegative(sum) => self.lt(sum, self.number(0)),
            _ => self.intern(Shape::Not(expr), Sort::Bool),
        }
    }

    pub fn and(&self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        self.junction(operands, true)
    }

    pub fn or(&self, operands: impl IntoIterator<Item = Expr>) -> Expr {
        self.junction(operands, false)
    }

    pub fn implies(&self, premise: Expr, conclusion: Expr) -> Expr {
        self.or([self.not(premise), conclusion])
    }

    /// The operands of `expr` as a conjunction, or else as a disjunction.
    pub fn juncts(&self, expr: Expr, is_conjunction: bool) -> Vec<Expr> {
        match (&*self.shape(expr), is_conjunction) {
            (Shape::And(all), true) | (Shape::Or(all), false) => all.clone(),
            (Shape::Not(inner), _) => {
                let dual = self.juncts(*inner, !is_conjunction);
                dual.into_iter().map(|operand| self.not(operand)).collect()
            }
            _ => vec![expr],
        }
    }

    fn junction(&self, operands: impl IntoIterator<Item = Expr>, is_conjunction: bool) -> Expr {
        let (neutral, absorbing) = (Expr::from(is_conjunction), Expr::from(!is_conjunction));
        let (mut kept, mut seen) = (Vec::new(), FxHashSet::from_iter([neutral]));
        for operand in operands {
            let nested = self.juncts(operand, is_conjunction);
            for junct in if nested.len() <= MAX_FLATTENED { nested } else { vec![operand] } {
                if seen.contains(&self.not(junct)) {
                    return absorbing;
                } else if seen.insert(junct) {
                    kept.push(junct);
                }
            }
        }
        match kept[..] {
            [] => neutral,
            [only] => only,
            _ if is_conjunction => self.intern(Shape::And(kept), Sort::Bool),
            _ => self.intern(Shape::Or(kept), Sort::Bool),
        }
    }

    pub fn eq(&self, left: Expr, right: Expr) -> Expr {
        match (left.min(right), left.max(right)) {
            _ if left == right => Expr::TRUE,
            (Expr::TRUE, other) => other,
            (Expr::FALSE, other) => self.not(other),
            _ if self.sort(left) == Sort::Int => self.equal_numbers(left, right),
            (first, second) => self.intern(Shape::Eq(first, second), Sort::Bool),
        }
    }

    pub fn ite(&self, condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        match (condition, then, otherwise) {
            _ if then == otherwise => then,
            (Expr::TRUE, ..) => then,
            (Expr::FALSE, ..) => otherwise,
            (_, Expr::TRUE, _) => self.or([condition, otherwise]),
            (_, Expr::FALSE, _) => self.and([self.not(condition), otherwise]),
            (_, _, Expr::TRUE) => self.implies(condition, then),
            (_, _, Expr::FALSE) => self.and([condition, then]),
            // The alignment of an offset stays visible.
            _ if self.sort(then) == Sort::Int => {
                let (then, otherwise, common) = self.without_common_divisor(then, otherwise);
                self.times(self.intern(Shape::Ite(condition, then, otherwise), Sort::Int), common)
            }
            _ => self.intern(Shape::Ite(condition, then, otherwise), self.sort(then)),
        }
    }

    pub fn forall(&self, variables: &[Expr], body: Expr) -> Expr {
        self.rule(variables, body, &[], Cost::Plain)
    }

    pub fn exists(&self, variables: &[Expr], body: Expr) -> Expr {
        let (variables, patterns) = (variables.to_vec(), Vec::new());
        let cost = Cost::Plain;
        self.quantified(Quantified { is_universal: false, variables, body, patterns, cost })
    }

    /// A universal formula, with an instance for each term that matches one of `patterns`.
    pub fn rule(&self, variables: &[Expr], body: Expr, patterns: &[Expr], cost: Cost) -> Expr {
        let (variables, patterns) =
            (variables.to_vec(), patterns.iter().map(|&p| vec![p]).collect());
        self.quantified(Quantified { is_universal: true, variables, body, patterns, cost })
    }

    pub fn quantified(&self, mut quantified: Quantified) -> Expr {
        if quantified.patterns.is_empty() {
            self.absorb_inner_quantifier(&mut quantified);
            let body = quantified.body;
            quantified.variables.retain(|&variable| self.mentions(body, &[variable]));
        }
        if quantified.variables.is_empty() || matches!(quantified.body, Expr::TRUE | Expr::FALSE) {
            return quantified.body;
        }
        self.intern(Shape::Quantified(quantified), Sort::Bool)
    }

    /// Turns `∀x. A ∨ ∀y. B` into `∀x,y. A ∨ B`, and likewise for `∃` and `∧`, so that a pattern
    /// can be chosen from both.
    fn absorb_inner_quantifier(&self, outer: &mut Quantified) {
        let is_conjunction = !outer.is_universal;
        let mut juncts = self.juncts(outer.body, is_conjunction);
        for index in 0..juncts.len() {
            if let Shape::Quantified(inner) = &*self.shape(juncts[index])
                && inner.is_universal == outer.is_universal
                && inner.patterns.is_empty()
            {
                let (variables, body) = self.open(inner);
                outer.variables.extend(variables);
                juncts[index] = body;
                outer.body = self.junction(juncts, is_conjunction);
                return;
            }
        }
    }
}
