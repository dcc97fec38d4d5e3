//! Formulas as SMT-LIB. Every symbol is a number, so no text of the user's is in a query.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::Signed;

use crate::expr::{Expr, Op, Operator, Quantifier, Relation, Shape, Sort, Variable};
use crate::problem::Problem;
use crate::unfold::is_recursive;

/// Division truncates, and by zero it gives some integer.
const BUILT_IN: [(&str, &str); 5] = [
    (
        "quo",
        "(declare-fun quo0 (Int) Int)\n(define-fun quo ((a Int) (b Int)) Int (ite (= b 0) (quo0 a) (ite (>= a 0) (div a b) (- (div (- a) b)))))",
    ),
    (
        "remainder",
        "(declare-fun remainder0 (Int) Int)\n(define-fun remainder ((a Int) (b Int)) Int (ite (= b 0) (remainder0 a) (ite (>= a 0) (mod a b) (- (mod (- a) b)))))",
    ),
    ("factorial", "(declare-fun factorial (Int) Int)"),
    ("least", "(define-fun least ((a Int) (b Int)) Int (ite (<= a b) a b))"),
    ("greatest", "(define-fun greatest ((a Int) (b Int)) Int (ite (<= a b) b a))"),
];

pub struct Script<'p> {
    problem: &'p Problem,
    /// The functions whose definitions may be used. The others, and recursive ones, are uninterpreted.
    defined: &'p BTreeSet<String>,
    variables: BTreeMap<Variable, usize>,
    declared: BTreeSet<String>,
    pub text: String,
    /// Whether it has a function whose definition is left out.
    pub is_inexact: bool,
}

fn sort(sort: Sort) -> &'static str {
    ["Bool", "Int", "(Array Int Int)"][sort as usize]
}

impl<'p> Script<'p> {
    pub fn new(problem: &'p Problem, defined: &'p BTreeSet<String>) -> Self {
        let (variables, declared, text) = Default::default();
        Self { problem, defined, variables, declared, text, is_inexact: false }
    }

    pub fn assert(&mut self, formula: &Expr) {
        let term = self.closed(formula);
        self.text += &format!("(assert {term})\n");
    }

    /// The name of a new constant with the value of `term`.
    pub fn show(&mut self, term: &Expr, number: usize) -> String {
        let value = self.closed(term);
        self.text += &format!("(declare-const s{number} Int)\n(assert (= s{number} {value}))\n");
        format!("s{number}")
    }

    fn closed(&mut self, term: &Expr) -> String {
        for variable in term.free() {
            let name = self.name(&variable);
            if self.declared.insert(name.clone()) {
                self.text += &format!("(declare-const {name} {})\n", sort(variable.sort));
            }
        }
        self.term(term)
    }

    /// A bound variable hides a constant here just as it does in the formula.
    fn name(&mut self, variable: &Variable) -> String {
        let next = self.variables.len();
        format!("v{}", self.variables.entry(variable.clone()).or_insert(next))
    }

    fn binders(&mut self, variables: &[Variable]) -> String {
        variables.iter().map(|it| format!("({} {})", self.name(it), sort(it.sort))).collect()
    }

    fn term(&mut self, term: &Expr) -> String {
        let operands: String =
            term.operands().iter().map(|it| format!(" {}", self.term(it))).collect();
        match term.shape() {
            Shape::Bool(value) => value.to_string(),
            Shape::Integer(value) if value.is_negative() => format!("(- {})", value.abs()),
            Shape::Integer(value) => value.to_string(),
            Shape::Variable(variable) => self.name(variable),
            Shape::Quantified(quantifier, bound, _) => {
                let word = if *quantifier == Quantifier::Forall { "forall" } else { "exists" };
                format!("({word} ({}){operands})", self.binders(bound))
            }
            Shape::Apply(op, _) if operands.is_empty() => self.operator(op),
            Shape::Apply(op, _) => format!("({}{operands})", self.operator(op)),
        }
    }

    fn operator(&mut self, op: &Op) -> String {
        let name = match op {
            Op::Function(head) => return self.function(&head.name),
            Op::Not => "not",
            Op::And => "and",
            Op::Or => "or",
            Op::Implies => "=>",
            Op::Iff | Op::Compare(Relation::Eq) => "=",
            Op::Compare(Relation::Ne) => "distinct",
            Op::Compare(Relation::Lt) => "<",
            Op::Compare(Relation::Le) => "<=",
            Op::Compare(Relation::Gt) => ">",
            Op::Compare(Relation::Ge) => ">=",
            Op::Arithmetic(Operator::Add) => "+",
            Op::Arithmetic(Operator::Sub) | Op::Negate => "-",
            Op::Arithmetic(Operator::Mul) => "*",
            Op::Arithmetic(Operator::Div) => "quo",
            Op::Arithmetic(Operator::Rem) => "remainder",
            Op::Factorial => "factorial",
            Op::Min => "least",
            Op::Max => "greatest",
            Op::Abs => "abs",
            Op::Element => "select",
            Op::Store => "store",
            Op::Conditional => "ite",
        };
        if let Some((_, definition)) =
            BUILT_IN.iter().find(|it| it.0 == name && self.declared.insert(name.into()))
        {
            self.text += &format!("{definition}\n");
        }
        self.is_inexact |= *op == Op::Factorial;
        name.into()
    }

    fn function(&mut self, name: &str) -> String {
        let mut all = self.problem.functions.iter().enumerate();
        let (index, function) = all.find(|it| it.1.head.name == name).expect("it was converted");
        let (symbol, head) = (format!("f{index}"), &function.head);
        if !self.declared.insert(symbol.clone()) {
            return symbol;
        }
        let is_plain = |body: &&Expr| {
            self.defined.contains(name) && !is_recursive(&Op::Function(head.clone()), body)
        };
        let command = match function.body.as_ref().filter(is_plain) {
            Some(body) => {
                let parameters = self.binders(&head.parameters);
                format!(
                    "(define-fun {symbol} ({parameters}) {} {})\n",
                    sort(head.result),
                    self.term(body)
                )
            }
            None => {
                self.is_inexact |= function.body.is_some();
                let sorts: Vec<_> = head.parameters.iter().map(|it| sort(it.sort)).collect();
                format!("(declare-fun {symbol} ({}) {})\n", sorts.join(" "), sort(head.result))
            }
        };
        self.text += &command;
        symbol
    }
}
