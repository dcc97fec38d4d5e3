//! Taking a goal apart along the lines of the user's text.

use quod_ir::{Formula, Meaning, Node, Operator, Quantifier, SpanId, Type};
use quod_solver::quantified::Expr;

use crate::wp::conditions::Conclusion;
use crate::wp::theory::{Scope, Theory, Treatment, Use, Value};

/// For all values of the variables, the premises imply the conclusion.
#[derive(Clone)]
pub struct Part {
    pub variables: Vec<Expr>,
    pub premises: Vec<Expr>,
    pub conclusion: Expr,
    source: Option<(Formula, Scope)>,
    /// The conjunct in the goal, then the one in each predicate that was unfolded.
    pub spans: Vec<Option<SpanId>>,
    /// The numbers among the variables, by the user's names.
    pub witnesses: Vec<(String, Expr)>,
}

impl Part {
    pub fn plain(conclusion: Expr) -> Part {
        let (variables, premises, witnesses) = (Vec::new(), Vec::new(), Vec::new());
        Part { variables, premises, conclusion, source: None, spans: vec![None], witnesses }
    }

    pub fn written(theory: &Theory, formula: Formula, scope: Scope) -> Part {
        Part::plain(Expr::TRUE).narrowed(theory, &formula, &scope)
    }

    pub fn of(theory: &Theory, conclusion: &Conclusion) -> Part {
        match conclusion {
            Conclusion::Plain(conclusion) => Part::plain(*conclusion),
            Conclusion::Written(formula, scope) => {
                Part::written(theory, formula.clone(), scope.clone())
            }
        }
    }

    /// With the variables free.
    pub fn goal(&self, theory: &Theory) -> Expr {
        theory.pool.implies(theory.pool.and(self.premises.iter().copied()), self.conclusion)
    }

    fn narrowed(&self, theory: &Theory, formula: &Formula, scope: &Scope) -> Part {
        let mut part = self.clone();
        part.conclusion = theory.formula(formula, scope, Use::Proved).scalar();
        part.source = Some((formula.clone(), scope.clone()));
        part.spans.last_mut().into_iter().for_each(|span| *span = formula.span.or(*span));
        part
    }

    /// Its conjuncts, with no predicate unfolded but those that are not symbols.
    pub fn conjuncts(&self, theory: &Theory) -> Vec<Part> {
        let Some((formula, scope)) = &self.source else { return vec![self.clone()] };
        let (mut inner, mut outer) = (scope.clone(), self.clone());
        let body = match &*formula.node {
            _ if self.conclusion == Expr::TRUE => return Vec::new(),
            Node::Binary(Operator::And, left, right) => {
                let left = self.narrowed(theory, left, scope);
                // The right may rest on the left, as `p != \null && *p == 0` does.
                outer.premises.push(left.conclusion);
                return [
                    left.conjuncts(theory),
                    outer.narrowed(theory, right, scope).conjuncts(theory),
                ]
                .concat();
            }
            Node::Binary(Operator::Implies, premise, conclusion) => {
                outer.premises.push(theory.condition(premise, scope));
                conclusion
            }
            Node::Binary(Operator::Eq, left, right) if self.is_equivalence(theory, left, scope) => {
                let halves = [(left, right), (right, left)].map(|(from, to)| {
                    let half = Formula::binary(Operator::Implies, from.clone(), to.clone());
                    self.narrowed(theory, &half, scope).conjuncts(theory)
                });
                return halves.concat();
            }
            Node::Let(binder, bound, body) => {
                inner.values.insert(*binder, theory.formula(bound, scope, Use::Exact));
                body
            }
            Node::Quantified(Quantifier::Forall, binders, body) => {
                let (variables, is_typed) = theory.bind(&mut inner, binders);
                outer.variables.extend(variables);
                outer.premises.push(is_typed);
                for id in binders {
                    let binder = theory.binder(scope, *id);
                    if matches!(binder.ty, Type::Integer | Type::Machine { .. }) {
                        outer.witnesses.push((binder.name.clone(), inner.values[id].scalar()));
                    }
                }
                body
            }
            _ => {
                return self
                    .unfolded(theory, Treatment::Inlined)
                    .unwrap_or_else(|| vec![self.clone()]);
            }
        };
        let mut parts = outer.narrowed(theory, body, &inner).conjuncts(theory);
        // What is all of one piece is named as a whole.
        if let [only] = &mut parts[..] {
            only.spans[..self.spans.len()].copy_from_slice(&self.spans);
        }
        parts
    }

    fn is_equivalence(&self, theory: &Theory, side: &Formula, scope: &Scope) -> bool {
        let is_bool = |it| theory.pool.sort(it) == quod_solver::quantified::Sort::Bool;
        matches!(theory.formula(side, scope, Use::Exact), Value::Scalar(it) if is_bool(it))
    }

    /// The conjuncts of its definition, if it applies a predicate that has this treatment.
    pub fn unfolded(&self, theory: &Theory, treatment: Treatment) -> Option<Vec<Part>> {
        let (formula, scope) = self.source.as_ref()?;
        let Node::Apply { function, labels, arguments } = &*formula.node else { return None };
        let Meaning::Defined(body) =
            &theory.program.specification.logic.functions[*function].meaning
        else {
            return None;
        };
        (theory.functions.treatments[*function] == treatment).then(|| {
            let mut part = self.clone();
            part.spans.push(None);
            part.narrowed(theory, body, &theory.callee_scope(*function, labels, arguments, scope))
                .conjuncts(theory)
        })
    }
}
