//! Why a formula is false.

use quod_ir::{BinderId, Formula, Meaning, Node, Operator, Quantifier, SpanId};

use super::{Call, Evaluation, Outcome, Value};
use crate::memory::When;

/// How far the search for a cause goes into a formula.
const MAX_DESCENT: u32 = 200;

#[derive(Default)]
pub(crate) struct Explanation {
    /// The false conjunct of the annotation itself.
    pub conjunct: Option<SpanId>,
    /// The innermost false part, within quantifiers and definitions, if that is another.
    pub cause: Option<SpanId>,
    pub witness: Vec<(BinderId, Value)>,
    /// The two sides of the comparison that is false, in the order of the source.
    pub sides: Option<(Value, Value)>,
    /// The earlier and the present value of each term of a variant.
    pub measure: Vec<[Value; 2]>,
    /// The object and the offset of a byte that should not have changed.
    pub changed: Option<(u32, u64)>,
    /// The first of two parameters that should have been equal.
    pub unequal: Option<BinderId>,
    is_inside: bool,
    is_variant: bool,
}

/// The earlier and the present terms, if the formula says that they fall lexicographically.
fn measure(mut formula: &Formula) -> Option<Vec<[&Formula; 2]>> {
    fn operands(operator: Operator, formula: &Formula) -> Option<(&Formula, &Formula)> {
        match &*formula.node {
            Node::Binary(found, a, b) if *found == operator => Some((a, b)),
            _ => None,
        }
    }
    let mut terms = Vec::new();
    loop {
        let choice = operands(Operator::Or, formula);
        let (is_bounded, is_less) = operands(Operator::And, choice.map_or(formula, |it| it.0))?;
        operands(Operator::Le, is_bounded)?;
        let (after, before) = operands(Operator::Lt, is_less)?;
        terms.push([before, after]);
        let Some((_, later)) = choice else { return Some(terms) };
        formula = operands(Operator::And, later)?.1;
    }
}

impl<'p> Evaluation<'_, 'p> {
    /// The call must be false. If the work runs out, the explanation is less exact.
    pub fn explain(&mut self, call: &Call, is_variant: bool) -> Explanation {
        let mut explanation = Explanation::default();
        self.note_likely(call);
        let _ = self.with_deep_calls(|this| {
            explanation = Explanation { is_variant, ..Default::default() };
            this.blame_call(call, &mut explanation, 0).map(|()| Value::Unknown)
        });
        explanation
    }

    fn blame_call(&mut self, call: &Call, found: &mut Explanation, depth: u32) -> Outcome<()> {
        match &self.program.specification.logic.functions[call.function].meaning {
            Meaning::Defined(body) if !self.theory.is_recursive[call.function] => {
                self.inside(call, |this| this.blame(body, &call.states, found, depth))
            }
            _ => Ok(()),
        }
    }

    fn is_written_before(&self, a: &Formula, b: &Formula) -> bool {
        let [a, b] = [a, b].map(|it| it.span.map(|span| self.program.sources.spans[span]));
        a.zip(b).is_some_and(|(a, b)| a.file == b.file && (a.line, a.column) < (b.line, b.column))
    }

    fn blame(
        &mut self,
        formula: &'p Formula,
        states: &[When],
        found: &mut Explanation,
        depth: u32,
    ) -> Outcome<()> {
        let span = if found.is_inside { &mut found.cause } else { &mut found.conjunct };
        *span = formula.span.or(*span);
        let depth = depth + 1;
        if let Some(terms) = found.is_variant.then(|| measure(formula)).flatten() {
            for [before, after] in terms {
                found.measure.push([self.value(before, states)?, self.value(after, states)?]);
            }
            return Ok(());
        }
        match &*formula.node {
            _ if depth > MAX_DESCENT => {}
            Node::Binary(Operator::And, a, b) => {
                let part = if self.truth(a, states)? == Some(false) { a } else { b };
                self.blame(part, states, found, depth)?
            }
            Node::Binary(Operator::Implies, _, conclusion) => {
                self.blame(conclusion, states, found, depth)?
            }
            Node::Binary(Operator::Eq | Operator::Lt | Operator::Le, a, b) => {
                if let (&Node::Variable(binder), Node::Variable(_)) = (&*a.node, &*b.node) {
                    found.unequal = Some(binder);
                }
                let (a, b) = if self.is_written_before(b, a) { (b, a) } else { (a, b) };
                let (a, b) = (self.value(a, states)?, self.value(b, states)?);
                found.sides = a.integer().and(b.integer()).map(|_| (a, b));
            }
            Node::Ite(condition, then, otherwise) => {
                let part =
                    if self.truth(condition, states)? == Some(true) { then } else { otherwise };
                self.blame(part, states, found, depth)?
            }
            Node::Let(binder, value, body) => {
                let value = self.value(value, states)?;
                self.scoped(|this| {
                    this.bind(*binder, value);
                    this.blame(body, states, found, depth)
                })?
            }
            Node::Quantified(Quantifier::Forall, _, body)
                if self.truth(formula, states)? == Some(false) =>
            {
                let mut witness = std::mem::take(&mut self.witness);
                witness.sort_by_key(|(binder, _)| *binder);
                found.witness.extend_from_slice(&witness);
                found.is_inside = true;
                self.scoped(|this| {
                    witness.into_iter().for_each(|(binder, value)| this.bind(binder, value));
                    this.blame(body, states, found, depth)
                })?
            }
            Node::Apply { function, labels, arguments } => {
                let call = self.call_of(*function, labels, arguments, states)?;
                found.is_inside = true;
                self.blame_call(&call, found, depth)?
            }
            Node::Unchanged { .. } => {
                self.truth(formula, states)?;
                found.changed = self.changed;
            }
            _ => {}
        }
        Ok(())
    }
}
