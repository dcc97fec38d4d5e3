//! Expressions as formulas, in the shapes that people write.

use quod_ir::{
    Access, Binder, BinderId, Formula, Node, Operator, Program, Region, Type, Vocabulary,
};
use rustc_hash::FxHashMap;

use super::{Expr, Name, Op};

/// It gives the same formula each time that it is asked for the same expression.
pub struct Exporter<'p> {
    program: &'p Program,
    pub vocabulary: Vocabulary,
    formulas: FxHashMap<Expr, Formula>,
    bound: Vec<(Name, BinderId)>,
}

impl<'p> Exporter<'p> {
    pub fn new(program: &'p Program) -> Self {
        let vocabulary = Vocabulary::new(&program.specification.logic);
        Exporter { program, vocabulary, formulas: FxHashMap::default(), bound: Vec::new() }
    }

    /// `None` if some part of it is unknown.
    pub fn formula(&mut self, expr: &Expr) -> Option<Formula> {
        if !self.formulas.contains_key(expr) {
            self.bound.clear();
            let formula = self.convert(expr)?;
            self.formulas.insert(expr.clone(), formula);
        }
        self.formulas.get(expr).cloned()
    }

    /// The exceptions of an [`Op::Unchanged`].
    pub fn regions(&mut self, frame: &Expr) -> Option<Vec<Region>> {
        let mut region = |pair: &[Expr]| {
            let (start, size) = (self.convert(&pair[0])?, self.bytes(&pair[1])?);
            Some(Region { binders: Vec::new(), guard: Formula::truth(true), start, size })
        };
        frame.operands().chunks(2).map(&mut region).collect()
    }

    fn convert(&mut self, expr: &Expr) -> Option<Formula> {
        let operands = expr.operands();
        let node = match *expr.op() {
            Op::Bool(value) => Node::Bool(value),
            Op::Null => Node::Null,
            Op::Static(id) => Node::Static(id),
            Op::Variable(variable, time, ty) => {
                let name = &self.program.variables[variable].name;
                Node::Variable(self.vocabulary.value(variable, time, name, ty))
            }
            Op::Name(name) => Node::Variable(self.bound.iter().rfind(|it| it.0 == name)?.1),
            Op::Sum(..) => return self.sum(expr),
            Op::Not => Node::Not(self.convert(&operands[0])?),
            Op::Binary(Operator::Advance) => Node::Binary(
                Operator::Advance,
                self.convert(&operands[0])?,
                self.bytes(&operands[1])?,
            ),
            Op::Binary(operator) => {
                Node::Binary(operator, self.convert(&operands[0])?, self.convert(&operands[1])?)
            }
            Op::Ite => {
                let [condition, a, b] = [0, 1, 2].map(|nth| self.convert(&operands[nth]));
                Node::Ite(condition?, a?, b?)
            }
            Op::Quantified(quantifier, ref names) => {
                let outer = self.bound.len();
                let binders = names.iter().map(|&(name, ty)| self.bind(name, ty)).collect();
                let body = self.convert(&operands[0])?;
                self.bound.truncate(outer);
                Node::Quantified(quantifier, binders, body)
            }
            Op::Apply(function, ref labels) => {
                let logic = &self.program.specification.logic;
                let types =
                    logic.functions[function].parameters.iter().map(|&it| logic.binders[it].ty);
                let arguments = operands.iter().zip(types).map(|(it, ty)| self.fitted(it, ty));
                Node::Apply {
                    function,
                    labels: labels.clone(),
                    arguments: arguments.collect::<Option<_>>()?,
                }
            }
            Op::Wrap(bits, is_signed) => {
                Node::Wrap { value: self.convert(&operands[0])?, bits, is_signed }
            }
            Op::Base => Node::Base(self.convert(&operands[0])?),
            Op::Offset => Node::Offset(self.convert(&operands[0])?),
            Op::Distance(size) => {
                let [to, from] =
                    [0, 1].map(|nth| Some(Node::Offset(self.convert(&operands[nth])?).into()));
                match (Formula::binary(Operator::Sub, to?, from?), size) {
                    (bytes, 1) => return Some(bytes),
                    (bytes, _) => Node::Binary(Operator::Div, bytes, Formula::integer(size)),
                }
            }
            Op::Load(label, ty) => {
                let access = Access::whole(match ty {
                    Type::Machine { bits, .. } => bits.into(),
                    _ => self.program.pointer_width,
                });
                Node::Load { label, pointer: self.convert(&operands[0])?, access, ty }
            }
            Op::Bytes(state, label) => {
                let (pointer, size) = (self.convert(&operands[0])?, self.bytes(&operands[1])?);
                Node::Bytes { state, label, pointer, size }
            }
            Op::Separated => {
                let mut range = |nth: usize| {
                    Some([self.convert(&operands[nth])?, self.bytes(&operands[nth + 1])?])
                };
                Node::Separated(range(0)?, range(2)?)
            }
            Op::Unchanged(since, until) => {
                Node::Unchanged { since, until, except: self.regions(expr)? }
            }
            Op::Unknown => return None,
        };
        Some(node.into())
    }

    /// Under a name that no variable has.
    fn bind(&mut self, name: Name, ty: Type) -> BinderId {
        let letters = if ty == Type::Integer { ["k", "l", "m", "q"] } else { ["v", "w", "x", "y"] };
        let numbered = (1..).map(|nth| format!("{}{nth}", letters[0]));
        let logic = &self.program.specification.logic;
        let is_free = |text: &String| {
            let stem = |name: &'p str| name.trim_start_matches('&').split('#').next();
            self.program
                .variables
                .values()
                .all(|it| it.shown.is_none() || stem(&it.name) != Some(text))
                && self.bound.iter().all(|it| self.vocabulary.binder(logic, it.1).name != *text)
        };
        let text = letters.map(String::from).into_iter().chain(numbered).find(is_free);
        let binder = self.vocabulary.bound(Binder { name: text.unwrap_or_default(), ty });
        self.bound.push((name, binder));
        binder
    }

    /// An argument must have the type of its parameter.
    fn fitted(&mut self, argument: &Expr, ty: Type) -> Option<Formula> {
        let value = self.convert(argument)?;
        let Type::Machine { bits, is_signed } = ty else { return Some(value) };
        let logic = &self.program.specification.logic;
        let own = match (argument.op(), &*value.node) {
            (Op::Load(_, own), _) => *own,
            (&Op::Wrap(bits, is_signed), _) => Type::Machine { bits, is_signed },
            (Op::Apply(function, _), _) => logic.functions[*function].result,
            (_, Node::Variable(binder)) => self.vocabulary.binder(logic, *binder).ty,
            _ => Type::Integer,
        };
        let fits = own == ty || argument.constant().is_some_and(|it| (0..128).contains(&it));
        Some(if fits { value } else { Node::Wrap { value, bits, is_signed }.into() })
    }

    /// As a count of elements times their size, where it is one.
    fn bytes(&mut self, bytes: &Expr) -> Option<Formula> {
        let (terms, constant) = bytes.linear();
        let size = terms.iter().fold(0, |size, it| num_integer::gcd(size, it.1));
        if size <= 1 {
            return self.convert(bytes);
        }
        // The size of an element is a power of two more often than an index has such a factor.
        let size = if constant % size == 0 { size } else { num_integer::gcd(size, constant) };
        let count = self.convert(&bytes.divided(size)?)?;
        Some(Formula::binary(Operator::Mul, count, Formula::integer(size)))
    }

    /// What is added comes before what is subtracted.
    fn sum(&mut self, sum: &Expr) -> Option<Formula> {
        let (mut terms, mut constant) = sum.linear();
        terms.sort_by_key(|it| it.1 < 0);
        let starts_with_constant = terms.first().is_none_or(|it| it.1 < 0);
        let mut total =
            starts_with_constant.then(|| Formula::integer(std::mem::take(&mut constant)));
        let mut add = |part: Formula, sign: i128| {
            let operator = if sign < 0 { Operator::Sub } else { Operator::Add };
            total =
                Some(total.take().map_or(part.clone(), |it| Formula::binary(operator, it, part)));
        };
        for (term, factor) in terms {
            let part = self.convert(&term)?;
            let multiple =
                Formula::binary(Operator::Mul, Formula::integer(factor.abs()), part.clone());
            add(if factor.abs() == 1 { part } else { multiple }, factor);
        }
        if constant != 0 {
            add(Formula::integer(constant.abs()), constant);
        }
        total
    }
}
