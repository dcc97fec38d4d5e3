//! Formulas as text: all that ACSL and While say alike.

use std::collections::BTreeSet;

use quod_ir::*;

use crate::loops;
use crate::sum::Sum;
use crate::text::{Level, Text, chained};

/// No one would keep a longer piece of an annotation.
const MAX_LENGTH: usize = 2000;
const BOUND_NAMES: [&str; 6] = ["k", "j", "m", "p", "q", "r"];

pub trait Dialect: Sized {
    const TRUTH: [&str; 2];
    const EQUALS: &str;
    const IMPLIES: &str;
    const EQUIVALES: &str;

    /// `None` if the name is hidden, or means something else, at the annotation.
    fn name(&self, variable: VariableId) -> Option<String>;

    /// Whether a bound variable must not have this name.
    fn is_taken(&self, name: &str) -> bool;

    fn at(term: &Text, time: Time) -> Option<Text>;

    /// What goes before the body of a quantifier.
    fn binding(quantifier: Quantifier, variables: &[(String, Type)]) -> Option<String>;

    fn conditional(parts: [Text; 3]) -> Text;

    /// The nodes that the languages do not share.
    fn other(printer: &mut Printer<'_, Self>, formula: &Formula) -> Option<Text>;

    /// Conjuncts, without those that go without saying.
    fn needed<'f>(conjuncts: Vec<&'f Formula>, _: &mut Printer<'_, Self>) -> Vec<&'f Formula> {
        conjuncts
    }

    /// The sides of an inequality.
    fn sides(printer: &mut Printer<'_, Self>, sides: [&Formula; 2]) -> Option<[Text; 2]> {
        Some([printer.text(sides[0])?, printer.text(sides[1])?])
    }
}

pub struct Printer<'a, D> {
    pub dialect: D,
    pub program: &'a Program,
    pub annotation: &'a Inferred,
    /// The state in which a bare name is read.
    pub time: Time,
    bound: Vec<(BinderId, String)>,
    /// The variables that may have changed since the start of the procedure, and of the loop.
    changed: [BTreeSet<VariableId>; 2],
}

impl<'a, D: Dialect> Printer<'a, D> {
    pub fn new(dialect: D, program: &'a Program, annotation: &'a Inferred) -> Self {
        let changed = [None, annotation.head]
            .map(|head| loops::assigned(program, (annotation.procedure, head)));
        Self { dialect, program, annotation, time: Time::Here, bound: Vec::new(), changed }
    }

    /// An invariant or a variant.
    pub fn clause(&mut self) -> Option<Text> {
        match &self.annotation.clause {
            Clause::Invariant(formula) => self.text(formula),
            Clause::Variant(terms) => self.each(terms).map(Text::list),
            Clause::Frame { .. } => None,
        }
    }

    pub fn each<'f>(&mut self, all: impl IntoIterator<Item = &'f Formula>) -> Option<Vec<Text>> {
        all.into_iter().map(|formula| self.text(formula)).collect()
    }

    pub fn text(&mut self, formula: &Formula) -> Option<Text> {
        use Operator::*;
        let text = match &*formula.node {
            &Node::Bool(value) => Text::atom(D::TRUTH[usize::from(value)]),
            Node::Integer(_) | Node::Binary(Add | Sub | Mul, ..) => self.sum(formula)?.text(),
            &Node::Variable(binder) => self.variable(binder)?,
            Node::Not(operand) => self.negation(operand)?,
            Node::Binary(And, ..) => {
                let conjuncts = D::needed(formula.conjuncts(), self);
                let parts = chained(self.each(conjuncts)?);
                Text::joined(parts, " && ", Level::Comparison, Level::Conjunction)
            }
            Node::Binary(Or, ..) => Text::joined(
                self.each(disjuncts(formula))?,
                " || ",
                Level::Comparison,
                Level::Disjunction,
            ),
            Node::Binary(Implies, a, b) => {
                let (a, b) = (
                    self.text(a)?.within(Level::Disjunction),
                    self.text(b)?.within(Level::Implication),
                );
                Text::new(format!("{a} {} {b}", D::IMPLIES), Level::Implication)
            }
            Node::Binary(Eq, a, b) if self.is_boolean(a) => {
                let sign = format!(" {} ", D::EQUIVALES);
                Text::joined(self.each([a, b])?, &sign, Level::Disjunction, Level::Whole)
            }
            Node::Binary(Eq, a, b) => Text::compare(&self.text(a)?, D::EQUALS, &self.text(b)?),
            Node::Binary(Lt, a, b) => self.inequality(a, "<", b)?,
            Node::Binary(Le, a, b) => self.inequality(a, "<=", b)?,
            Node::Ite(a, b, c) => D::conditional([self.text(a)?, self.text(b)?, self.text(c)?]),
            Node::Let(binder, value, body) => {
                self.text(&body.instantiated(&[(*binder, value.clone())], &|label| label))?
            }
            Node::Quantified(quantifier, binders, body) => {
                let (variables, body) = self.binding(binders, |this| this.text(body))?;
                Text::new(format!("{} {body}", D::binding(*quantifier, &variables)?), Level::Whole)
            }
            _ => D::other(self, formula)?,
        };
        (text.len() <= MAX_LENGTH).then_some(text)
    }

    pub fn sum(&mut self, formula: &Formula) -> Option<Sum> {
        Some(match &*formula.node {
            Node::Integer(value) => Sum::number(value.clone()),
            Node::Binary(Operator::Add, a, b) => self.sum(a)?.plus(1, &self.sum(b)?),
            Node::Binary(Operator::Sub, a, b) => self.sum(a)?.plus(-1, &self.sum(b)?),
            Node::Binary(Operator::Mul, a, b) => {
                let (a, b) = (self.sum(a)?, self.sum(b)?);
                match (a.as_number(), b.as_number()) {
                    (Some(factor), _) => Sum::default().plus(factor.clone(), &b),
                    (_, Some(factor)) => Sum::default().plus(factor.clone(), &a),
                    _ => Sum::of(product(&a.text(), '*', &b.text())),
                }
            }
            _ => Sum::of(self.text(formula)?),
        })
    }

    /// A division or a remainder.
    pub fn quotient(&mut self, formula: &Formula) -> Option<Text> {
        let (a, sign, b) = match &*formula.node {
            Node::Binary(Operator::Div, a, b) => (a, '/', b),
            Node::Binary(Operator::Rem, a, b) => (a, '%', b),
            _ => return None,
        };
        Some(product(&self.text(a)?, sign, &self.text(b)?))
    }

    /// Names the binders while `write` runs.
    pub fn binding<T>(
        &mut self,
        binders: &[BinderId],
        write: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Vec<(String, Type)>, T)> {
        let (outer, mut variables) = (self.bound.len(), Vec::new());
        for &id in binders {
            let Binder { name, ty } = self.binder(id);
            let numbered = (1..).map(|number| format!("k{number}"));
            let is_plain = name.len() <= 2 && name.starts_with(|c: char| c.is_ascii_alphabetic());
            let own = Some(name.as_str()).filter(|_| is_plain);
            let mut names = own.into_iter().chain(BOUND_NAMES).map(String::from).chain(numbered);
            let is_bound = |name: &str| self.bound.iter().any(|(_, other)| other == name);
            let name = names.find(|name| !is_bound(name) && !self.dialect.is_taken(name))?;
            self.bound.push((id, name.clone()));
            variables.push((name, *ty));
        }
        let body = write(self);
        self.bound.truncate(outer);
        Some((variables, body?))
    }

    /// What `write` gives when all its bare names and loads are read at `time`.
    pub fn in_state(
        &mut self,
        time: Time,
        write: impl FnOnce(&mut Self) -> Option<Text>,
    ) -> Option<Text> {
        let outer = std::mem::replace(&mut self.time, time);
        let text = write(self);
        self.time = outer;
        if time == outer { text } else { D::at(&text?, time) }
    }

    pub fn binder(&self, id: BinderId) -> &'a Binder {
        self.annotation.vocabulary.binder(&self.program.specification.logic, id)
    }

    fn variable(&self, binder: BinderId) -> Option<Text> {
        match self.annotation.vocabulary.word(binder) {
            Word::Bound => self.bound.iter().rfind(|it| it.0 == binder).map(|it| Text::atom(&it.1)),
            Word::Value(variable, time) => {
                let name = Text::atom(self.dialect.name(variable)?);
                let changed =
                    &self.changed[usize::from(time != Time::Pre && self.time != Time::Pre)];
                let is_same = time == self.time || !changed.contains(&variable);
                if is_same { Some(name) } else { D::at(&name, time) }
            }
        }
    }

    fn inequality(&mut self, left: &Formula, sign: &str, right: &Formula) -> Option<Text> {
        let [left, right] = D::sides(self, [left, right])?;
        Some(Text::compare(&left, sign, &right))
    }

    fn negation(&mut self, operand: &Formula) -> Option<Text> {
        match &*operand.node {
            Node::Not(inner) => self.text(inner),
            Node::Binary(Operator::Lt, a, b) => self.inequality(b, "<=", a),
            Node::Binary(Operator::Le, a, b) => self.inequality(b, "<", a),
            Node::Binary(Operator::Eq, a, b) if !self.is_boolean(a) => {
                Some(Text::compare(&self.text(a)?, "!=", &self.text(b)?))
            }
            _ => Some(Text::new(
                format!("!{}", self.text(operand)?.within(Level::Postfix)),
                Level::Comparison,
            )),
        }
    }

    fn is_boolean(&self, formula: &Formula) -> bool {
        use Operator::*;
        match &*formula.node {
            Node::Bool(_) | Node::Not(_) | Node::Quantified(..) | Node::Bytes { .. } => true,
            Node::Freeable(..) | Node::Separated(..) | Node::Unchanged { .. } => true,
            Node::Binary(operator, ..) => matches!(operator, And | Or | Implies | Eq | Lt | Le),
            Node::Ite(_, inner, _) | Node::Let(_, _, inner) => self.is_boolean(inner),
            Node::Variable(binder) => self.binder(*binder).ty == Type::Bool,
            Node::Apply { function, .. } => {
                self.program.specification.logic.functions[*function].result == Type::Bool
            }
            _ => false,
        }
    }
}

fn product(left: &Text, sign: char, right: &Text) -> Text {
    let (left, right) = (left.within(Level::Product), right.within(Level::Prefix));
    Text::new(format!("{left} {sign} {right}"), Level::Product)
}

fn disjuncts(formula: &Formula) -> Vec<&Formula> {
    match &*formula.node {
        Node::Binary(Operator::Or, a, b) => [disjuncts(a), disjuncts(b)].concat(),
        _ => vec![formula],
    }
}
