//! `\sum`, `\product`, `\min` and `\max` over a range, as recursive functions.

use std::fmt::Write;

use quod_c_syntax::Span;
use quod_c_syntax::acsl::{self, Fold, TermId};
use quod_ir::*;

use super::build::equal;
use super::translator::{Capture, Translator};

impl Translator<'_, '_> {
    /// Folds that differ only in their bounds and free variables are one function, so that an
    /// invariant's is the postcondition's.
    pub fn fold(
        &mut self,
        fold: Fold,
        bounds: [TermId; 2],
        variable: acsl::BinderId,
        body: TermId,
        span: Span,
    ) -> Formula {
        let mut inner = Translator::new(self.lowerer, self.view.clone());
        let [low, high] = ["low", "high"].map(|name| inner.binder(name, Type::Integer));
        let mut index = Formula::from(Node::Variable(high));
        if let Type::Machine { bits, is_signed } = inner.lowerer.logic_type(inner.tree[variable].ty)
        {
            index = Node::Wrap { value: index, bits, is_signed }.into();
        }
        inner.bound.insert(variable, vec![index]);
        let last = inner.term(body);
        let Translator { captures, labels, .. } = inner;
        let mut parameters = vec![low, high];
        parameters.extend(captures.iter().map(|&(_, binder)| binder));

        let form = format!("{fold:?} {}", form(self.logic(), &parameters, &last));
        let function = self.lowerer.annotations.folds.get(&form).copied().unwrap_or_else(|| {
            let span = self.lowerer.span_id(span);
            let function =
                define(self.logic(), fold, parameters, labels.len() as u32, last.clone(), span);
            self.lowerer.origins.folds.insert(function, last);
            self.lowerer.annotations.folds.insert(form, function);
            function
        });
        let mut arguments = Vec::from(bounds.map(|bound| self.term(bound)));
        for (capture, binder) in captures {
            let Binder { name, ty } = self.logic().binders[binder].clone();
            arguments.push(match capture {
                Capture::Outer(variable, index) => self.variable(variable, index),
                Capture::Value(_) => self.capture(capture, &name, ty),
            });
        }
        let labels = labels.into_iter().filter_map(|when| self.label(when)).collect();
        Node::Apply { function, labels, arguments }.into()
    }
}

/// `last` is the element at the second parameter, which is the upper bound.
fn define(
    logic: &mut Logic,
    fold: Fold,
    parameters: Vec<BinderId>,
    labels: u32,
    last: Formula,
    span: SpanId,
) -> FunctionId {
    let name = format!("\\{fold:?}").to_lowercase();
    let variables: Vec<Formula> = parameters.iter().map(|&it| Node::Variable(it).into()).collect();
    let (low, high) = (variables[0].clone(), variables[1].clone());
    let apply = |function, arguments| {
        Formula::from(Node::Apply { function, labels: (0..labels).map(Label).collect(), arguments })
    };
    let declare = |logic: &mut Logic, name, parameters| {
        let (span, meaning) = (Some(span), Meaning::Declared { reads: None });
        logic.functions.push(Function {
            name,
            span,
            labels,
            parameters,
            result: Type::Integer,
            meaning,
        })
    };
    let function = declare(logic, name.clone(), parameters.clone());
    let mut shorter = variables.clone();
    shorter[1] = Formula::binary(Operator::Sub, high.clone(), Formula::integer(1));
    let rest = apply(function, shorter);
    let (empty, step) = match fold {
        Fold::Sum => (Formula::integer(0), Formula::binary(Operator::Add, rest, last)),
        Fold::Product => (Formula::integer(1), Formula::binary(Operator::Mul, rest, last)),
        Fold::Min | Fold::Max => {
            let copies = parameters.iter().map(|&it| logic.binders.push(logic.binders[it].clone()));
            let copies = copies.collect();
            let unspecified = declare(logic, format!("{name} of nothing"), copies);
            let best = logic.binders.push(Binder { name, ty: Type::Integer });
            let so_far = Formula::from(Node::Variable(best));
            let (a, b) = if fold == Fold::Min { (&last, &so_far) } else { (&so_far, &last) };
            let is_better = Formula::binary(Operator::Lt, a.clone(), b.clone());
            let longer = Node::Let(best, rest, Node::Ite(is_better, last.clone(), so_far).into());
            let step = Node::Ite(equal(low.clone(), high.clone()), last, longer.into());
            (apply(unspecified, variables), step.into())
        }
    };
    let is_empty = Formula::binary(Operator::Lt, high, low);
    logic.functions[function].meaning = Meaning::Defined(Node::Ite(is_empty, empty, step).into());
    function
}

/// A text that two formulas share only if they are the same but for the names of their variables.
fn form(logic: &Logic, parameters: &[BinderId], formula: &Formula) -> String {
    let (mut text, mut binders) = (String::new(), parameters.to_vec());
    formula.walk(&mut |part| {
        let detail = match &*part.node {
            Node::Variable(binder) => {
                let number = binders.iter().position(|other| other == binder);
                format!("{number:?} {:?}", logic.binders[*binder].ty)
            }
            Node::Let(binder, ..) => {
                binders.push(*binder);
                String::new()
            }
            Node::Quantified(quantifier, bound, _) => {
                binders.extend(bound);
                format!("{quantifier:?} {}", bound.len())
            }
            Node::Binary(operator, ..) => format!("{operator:?}"),
            Node::Apply { function, labels, .. } => format!("{function:?} {labels:?}"),
            Node::Wrap { bits, is_signed, .. } => format!("{bits} {is_signed}"),
            Node::Load { label, access, ty, .. } => format!("{label:?} {access:?} {ty:?}"),
            Node::SizeOf(label, _) | Node::Freeable(label, _) => format!("{label:?}"),
            Node::Bytes { state, label, .. } => format!("{state:?} {label:?}"),
            Node::Not(_) | Node::Ite(..) | Node::Base(_) | Node::Offset(_) => String::new(),
            Node::Null | Node::Separated(..) => String::new(),
            Node::Bool(_) | Node::Integer(_) | Node::Static(_) => format!("{:?}", part.node),
            // No two are known to be equal.
            Node::Unmodelled(..) | Node::Unchanged { .. } => format!("{parameters:?}"),
        };
        _ = write!(text, "{:?} {detail};", std::mem::discriminant(&*part.node));
    });
    text
}
