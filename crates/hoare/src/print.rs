//! Formulas, updates and programs as text. The parser reads back every formula with no store in it.

use std::collections::BTreeSet;

use num_traits::{Signed, Zero};

use crate::expr::{Expr, Head, Op, Operator, Quantifier, Relation, Shape, Variable};
use crate::{Goal, Statement, Triple};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect<'a> {
    While,
    /// While, with the signs of the lectures.
    Printed,
    /// KeY's formulas, with the names of its Booleans.
    Key(&'a BTreeSet<String>),
    /// The expressions of KeY's programs.
    Java(&'a BTreeSet<String>),
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Whole,
    Implies,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negative,
    Atom,
}

impl<'a> Dialect<'a> {
    /// The spelling for While, in print, for KeY and for Java.
    fn pick(self, spellings: [&'static str; 4]) -> &'static str {
        spellings[match self {
            Self::While => 0,
            Self::Printed => 1,
            Self::Key(_) => 2,
            Self::Java(_) => 3,
        }]
    }

    fn is_boolean(self, name: &str) -> bool {
        matches!(self, Self::Key(names) | Self::Java(names) if names.contains(name))
    }

    fn of_code(self) -> Self {
        if let Self::Key(booleans) = self { Self::Java(booleans) } else { self }
    }

    pub fn text(self, expr: &Expr) -> String {
        self.within(expr, Level::Whole)
    }

    pub fn list(self, all: &[Expr]) -> String {
        Vec::from_iter(all.iter().map(|it| self.text(it))).join(", ")
    }

    fn within(self, expr: &Expr, level: Level) -> String {
        let (text, own) = self.levelled(expr);
        if own < level { format!("({text})") } else { text }
    }

    fn levelled(self, expr: &Expr) -> (String, Level) {
        match expr.shape() {
            Shape::Bool(value) => (value.to_string(), Level::Atom),
            Shape::Integer(value) => {
                (value.to_string(), if value.is_negative() { Level::Negative } else { Level::Atom })
            }
            Shape::Variable(Variable { name, is_old: true, .. }) => {
                (format!("old({name})"), Level::Atom)
            }
            Shape::Variable(variable) => (variable.name.to_string(), Level::Atom),
            Shape::Apply(op, operands) => self.application(op, operands),
            Shape::Quantified(quantifier, bound, body) => {
                let word = self.pick(match quantifier {
                    Quantifier::Forall => ["forall ", "∀", "\\forall int ", "\\forall int "],
                    Quantifier::Exists => ["exists ", "∃", "\\exists int ", "\\exists int "],
                });
                let (names, body) =
                    (Vec::from_iter(bound.iter().map(|it| &*it.name)).join(", "), self.text(body));
                match self {
                    Self::While | Self::Printed => {
                        (format!("{word}{names} : {body}"), Level::Whole)
                    }
                    _ => (format!("{word}{names}; ({body})"), Level::Not),
                }
            }
        }
    }

    fn application(self, op: &Op, operands: &[Expr]) -> (String, Level) {
        use Level::*;
        let part = |index: usize, level| self.within(&operands[index], level);
        let infix = |sign: &str, [left, own, right]: [Level; 3]| {
            (format!("{} {sign} {}", part(0, left), part(1, right)), own)
        };
        let call = |name| (format!("{name}({})", self.list(operands)), Atom);
        match op {
            Op::Not => (format!("{}{}", self.pick(["!", "¬", "!", "!"]), part(0, Atom)), Not),
            Op::And => self.conjunction(operands),
            Op::Or => {
                let parts = Vec::from_iter(operands.iter().map(|it| self.within(it, Not)));
                (parts.join(self.pick([" || ", " ∨ ", " | ", " || "])), Or)
            }
            Op::Implies => infix(self.pick(["->", "→", "->", "->"]), [Or, Implies, Implies]),
            Op::Iff => infix(self.pick(["<->", "↔", "<->", "<->"]), [Or, Whole, Or]),
            Op::Compare(relation) => match (operands[0].shape(), operands[1].number()) {
                (Shape::Variable(it), Some(zero))
                    if *relation == Relation::Ne && zero.is_zero() && self.is_boolean(&it.name) =>
                {
                    (part(0, Atom) + self.pick(["", "", " = TRUE", ""]), Comparison)
                }
                _ => infix(self.relation(*relation), [Sum, Comparison, Sum]),
            },
            Op::Arithmetic(Operator::Add) => infix("+", [Sum, Sum, Product]),
            Op::Arithmetic(Operator::Sub) => infix("-", [Sum, Sum, Product]),
            Op::Arithmetic(Operator::Mul) => {
                infix(self.pick(["*", "·", "*", "*"]), [Product, Product, Negative])
            }
            Op::Arithmetic(Operator::Div) => infix("/", [Product, Product, Negative]),
            Op::Arithmetic(Operator::Rem) => infix("%", [Product, Product, Negative]),
            Op::Negate => (format!("-{}", part(0, Atom)), Negative),
            Op::Factorial => (format!("{}!", part(0, Atom)), Atom),
            Op::Min => call("min"),
            Op::Max => call("max"),
            Op::Abs => call("abs"),
            Op::Element => (format!("{}[{}]", part(0, Atom), part(1, Whole)), Atom),
            Op::Store => {
                (format!("{}[{} := {}]", part(0, Atom), part(1, Whole), part(2, Whole)), Atom)
            }
            Op::Conditional => match self {
                Self::Key(_) => (
                    format!(
                        "\\if ({}) \\then ({}) \\else ({})",
                        part(0, Whole),
                        part(1, Whole),
                        part(2, Whole)
                    ),
                    Whole,
                ),
                Self::Java(_) => {
                    (format!("{} ? {} : {}", part(0, Or), part(1, Sum), part(2, Sum)), Whole)
                }
                _ => (
                    format!("if {} then {} else {}", part(0, Or), part(1, Sum), part(2, Sum)),
                    Whole,
                ),
            },
            Op::Function(head) => (self.function(head, operands), Atom),
        }
    }

    fn relation(self, relation: Relation) -> &'static str {
        self.pick(match relation {
            Relation::Eq => ["=", "=", "=", "=="],
            Relation::Ne => ["!=", "≠", "!=", "!="],
            Relation::Lt => ["<"; 4],
            Relation::Le => ["<=", "≤", "<=", "<="],
            Relation::Gt => [">"; 4],
            Relation::Ge => [">=", "≥", ">=", ">="],
        })
    }

    /// While chains `0 <= i && i < n`.
    fn conjunction(self, conjuncts: &[Expr]) -> (String, Level) {
        let (mut text, mut level, mut last) = (String::new(), Level::Comparison, None);
        for conjunct in conjuncts {
            let rising = match conjunct.shape() {
                Shape::Apply(Op::Compare(sign @ (Relation::Lt | Relation::Le)), sides) => {
                    Some((*sign, sides))
                }
                _ => None,
            };
            match rising
                .filter(|it| last == Some(&it.1[0]) && matches!(self, Self::While | Self::Printed))
            {
                Some((sign, sides)) => {
                    text +=
                        &format!(" {} {}", self.relation(sign), self.within(&sides[1], Level::Sum))
                }
                None if text.is_empty() => text = self.within(conjunct, Level::Not),
                None => {
                    text += self.pick([" && ", " ∧ ", " & ", " && "]);
                    text += &self.within(conjunct, Level::Not);
                    level = Level::And;
                }
            }
            last = rising.map(|it| &it.1[1]);
        }
        (text, level)
    }

    /// The globals that it reads are shown only where they have other values.
    fn function(self, head: &Head, operands: &[Expr]) -> String {
        let hidden = head
            .parameters
            .iter()
            .zip(operands)
            .skip(head.declared)
            .filter(|it| it.0.term() != *it.1);
        let hidden: String = hidden
            .map(|(global, value)| format!("; {} := {}", global.name, self.text(value)))
            .collect();
        format!("{}({}{hidden})", head.name, self.list(&operands[..head.declared]))
    }

    /// One for each element, if `value` is stores into `target`.
    fn assignments(self, target: &Variable, value: &Expr, sign: &str) -> Vec<String> {
        let (mut array, mut stores) = (value, Vec::new());
        while let (Shape::Apply(Op::Store, _), [earlier, index, element]) =
            (array.shape(), array.operands())
        {
            stores.insert(
                0,
                format!("{}[{}] {sign} {}", target.name, self.text(index), self.text(element)),
            );
            array = earlier;
        }
        let value = match value.shape() {
            Shape::Apply(Op::Conditional, parts) if self.is_boolean(&target.name) => {
                self.within(&parts[0], Level::And)
            }
            _ => self.text(value),
        };
        if *array == target.term() && !stores.is_empty() {
            stores
        } else {
            vec![format!("{} {sign} {value}", target.name)]
        }
    }

    pub fn update(self, triple: &Triple) -> String {
        let parts = triple
            .update
            .0
            .iter()
            .flat_map(|(target, value)| self.assignments(target, value, ":="));
        Vec::from_iter(parts).join(" || ")
    }

    /// All of a simple statement, and of another its first line.
    pub fn heading(self, statement: &Statement) -> String {
        let (code, is_java) = (self.of_code(), matches!(self, Self::Key(_)));
        match statement {
            Statement::Assign(target, value) => {
                code.assignments(target, value, if is_java { "=" } else { ":=" }).concat() + ";"
            }
            Statement::If(condition, ..) if is_java => format!("if ({}) {{", code.text(condition)),
            Statement::If(condition, ..) => format!("if {} then {{", code.text(condition)),
            Statement::While(inner) if is_java => {
                format!("while ({}) {{", code.text(&inner.condition))
            }
            Statement::While(inner) => format!("while {} do {{", code.text(&inner.condition)),
            Statement::Assert(formula) => format!("assert {};", code.text(formula)),
            Statement::Assume(formula) => format!("assume {};", code.text(formula)),
            Statement::Havoc(target) => format!("havoc {};", target.name),
            Statement::Choose(_) => "choose {".into(),
        }
    }

    pub fn program(self, program: &[std::sync::Arc<Statement>]) -> Vec<String> {
        let mut lines = Vec::new();
        for statement in program {
            lines.push(self.heading(statement));
            let (parts, between) = match &**statement {
                Statement::If(_, then, otherwise) if otherwise.is_empty() => (vec![then], ""),
                Statement::If(_, then, otherwise) => (vec![then, otherwise], "} else {"),
                Statement::While(inner) => (vec![&inner.body], ""),
                Statement::Choose(choices) => (choices.iter().collect(), "} or {"),
                _ => continue,
            };
            for (index, part) in parts.iter().enumerate() {
                lines.extend(self.program(part).iter().map(|line| format!("  {line}")));
                lines.push(if index + 1 == parts.len() { "}" } else { between }.into());
            }
        }
        lines
    }

    /// On one line, with the program cut after its first statement.
    pub fn goal(self, goal: &Goal) -> String {
        match goal {
            Goal::Formula { hypotheses, conclusion } => {
                format!("{} ⊢ {}", self.list(hypotheses), self.text(conclusion)).trim().into()
            }
            Goal::Triple(triple) => {
                let first = triple.program.first().map(|it| self.heading(it)).unwrap_or_default();
                let rest = match (first.ends_with('{'), triple.program.len()) {
                    (true, 1) => "…} ",
                    (true, _) => "…} … ",
                    (false, 0) => "",
                    (false, 1) => " ",
                    (false, _) => " … ",
                };
                let (pre, post) =
                    (self.text(&Expr::all(triple.pre.clone())), self.text(&triple.post));
                format!("{{{pre}}} [{}] {first}{rest}{{{post}}}", self.update(triple))
            }
        }
    }
}
