//! Putting terms in the place of others.

use rustc_hash::FxHashMap;

use super::{Expr, Pool, Quantified, Shape};

impl Pool {
    /// Replaces free variables, all at once.
    pub fn substitute(&self, root: Expr, variables: &[Expr], values: &[Expr]) -> Expr {
        let mut done = variables.iter().copied().zip(values.iter().copied()).collect();
        self.substitute_in(root, variables, values, &mut done)
    }

    fn substitute_in(
        &self,
        expr: Expr,
        variables: &[Expr],
        values: &[Expr],
        done: &mut FxHashMap<Expr, Expr>,
    ) -> Expr {
        if !self.mentions(expr, variables) {
            return expr;
        } else if let Some(&known) = done.get(&expr) {
            return known;
        }
        let clashes = |bound: &[Expr]| {
            variables.iter().chain(values).any(|&other| self.mentions(other, bound))
        };
        let source = match &*self.shape(expr) {
            Shape::Quantified(quantified) if clashes(&quantified.variables) => {
                Shape::Quantified(self.renamed(quantified))
            }
            shape => shape.clone(),
        };
        let new =
            self.rebuild(&source, |operand| self.substitute_in(operand, variables, values, done));
        done.insert(expr, new.unwrap_or(expr));
        done[&expr]
    }

    /// Replaces each outermost term for which `replacement` gives one. Bound variables are not
    /// renamed, so a replacement must bring in none of them.
    pub fn replace(&self, root: Expr, replacement: &impl Fn(Expr, &Shape) -> Option<Expr>) -> Expr {
        self.replace_in(root, replacement, &mut FxHashMap::default())
    }

    fn replace_in(
        &self,
        expr: Expr,
        replacement: &impl Fn(Expr, &Shape) -> Option<Expr>,
        done: &mut FxHashMap<Expr, Expr>,
    ) -> Expr {
        if let Some(&known) = done.get(&expr) {
            return known;
        }
        let shape = self.shape(expr);
        let new = replacement(expr, &shape).or_else(|| {
            self.rebuild(&shape, |operand| self.replace_in(operand, replacement, done))
        });
        done.insert(expr, new.unwrap_or(expr));
        done[&expr]
    }

    /// The body, over fresh variables.
    pub fn open(&self, quantified: &Quantified) -> (Vec<Expr>, Expr) {
        let Quantified { variables, body, .. } = self.renamed(quantified);
        (variables, body)
    }

    pub fn fresh_copies(&self, variables: &[Expr]) -> Vec<Expr> {
        variables.iter().map(|&variable| self.variable(self.sort(variable))).collect()
    }

    fn renamed(&self, quantified: &Quantified) -> Quantified {
        let variables = self.fresh_copies(&quantified.variables);
        let renamed =
            quantified.map(|expr| self.substitute(expr, &quantified.variables, &variables));
        Quantified { variables, ..renamed }
    }

    /// The simplified term of this shape, with each operand mapped; `None` for a leaf.
    pub(super) fn rebuild(&self, shape: &Shape, mut map: impl FnMut(Expr) -> Expr) -> Option<Expr> {
        let mut all = |operands: &[Expr]| operands.iter().map(|&it| map(it)).collect::<Vec<_>>();
        Some(match shape {
            Shape::Bool(_) | Shape::Variable(_) => return None,
            Shape::Apply(name, arguments) => self.apply(*name, all(arguments)),
            Shape::And(operands) => self.and(all(operands)),
            Shape::Or(operands) => self.or(all(operands)),
            Shape::Product(factors) => all(factors).into_iter().reduce(|a, b| self.mul(a, b))?,
            Shape::Sum(sum) => {
                let parts = sum.parts.iter().map(|(part, factor)| (map(*part), factor.clone()));
                self.combine(&parts.collect::<Vec<_>>(), sum.constant.clone())
            }
            Shape::Div(a, b) => self.div(map(*a), map(*b)),
            Shape::Mod(a, b) => self.modulo(map(*a), map(*b)),
            Shape::NonNegative(a) => self.non_negative(map(*a)),
            Shape::Eq(a, b) => self.eq(map(*a), map(*b)),
            Shape::Not(a) => self.not(map(*a)),
            Shape::Ite(a, b, c) => self.ite(map(*a), map(*b), map(*c)),
            Shape::Quantified(quantified) => self.quantified(quantified.map(map)),
        })
    }
}

impl Quantified {
    fn map(&self, mut map: impl FnMut(Expr) -> Expr) -> Quantified {
        let patterns = self
            .patterns
            .iter()
            .map(|terms| terms.iter().map(|&term| map(term)).collect())
            .collect();
        Quantified { body: map(self.body), patterns, variables: self.variables.clone(), ..*self }
    }
}
