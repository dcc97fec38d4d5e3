//! The IR's terms as formulas that can be written down. Conversions are left out, in the hope that
//! nothing wraps, so the result is only a guess.

use std::sync::Arc;

use num_bigint::BigInt;
use quod_ir::*;
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, TermTable, UnaryOp, integer, signed};

use super::guesses::Place;

/// No one would write a larger term.
const MAX_NODES: u32 = 80;

pub struct Lifter {
    program: &'static Program,
    vocabulary: Vocabulary,
    clauses: Vec<(Place, Clause)>,
    nodes_left: u32,
}

impl Lifter {
    pub fn new(program: &'static Program) -> Self {
        let vocabulary = Vocabulary::new(&program.specification.logic);
        Self { program, vocabulary, clauses: Vec::new(), nodes_left: 0 }
    }

    pub fn guess(&mut self, place: Place, invariant: Formula) {
        self.clauses.push((place, Clause::Invariant(invariant)));
    }

    pub fn finish(self) -> Vec<Inferred> {
        let vocabulary = Arc::new(self.vocabulary);
        let inferred = |((procedure, head), clause)| Inferred {
            procedure,
            head,
            clause,
            vocabulary: vocabulary.clone(),
        };
        self.clauses.into_iter().map(inferred).collect()
    }

    /// `None` unless the source names it.
    pub fn variable(&mut self, id: VariableId, time: Time) -> Option<Formula> {
        let Variable { name, sort, shown, .. } = &self.program.variables[id];
        let ty = match (*sort, (*shown)?) {
            (_, Representation::Float(_)) => return None,
            (Sort::Bool, _) => Type::Bool,
            (Sort::Int, _) => Type::Integer,
            (Sort::Array, _) => Type::Array,
            (Sort::Pointer(_), _) => Type::Pointer { align: 1 },
            (Sort::Bits(bits), shown) => {
                Type::Machine { bits, is_signed: shown == Representation::Signed }
            }
        };
        Some(Node::Variable(self.vocabulary.value(id, time, name, ty)).into())
    }

    pub fn lift(&mut self, terms: &TermTable, term: Term) -> Option<Formula> {
        self.nodes_left = MAX_NODES;
        self.term(terms, term, true)
    }

    /// A constant is read as `is_signed` says.
    fn term(&mut self, terms: &TermTable, term: Term, is_signed: bool) -> Option<Formula> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        let mut operand = |it| self.term(terms, it, is_signed);
        Some(match (terms.kind(term), terms.sort(term)) {
            (Kind::Symbol(symbol), _) => self.variable(symbol.into(), Time::Here)?,
            (Kind::Const(value), Sort::Bool) => Formula::truth(value != 0),
            (Kind::Const(value), Sort::Int) => Formula::integer(integer::try_decode(value)?),
            (Kind::Const(value), Sort::Bits(bits)) if is_signed && bits > 1 => {
                Formula::integer(signed(value, bits.into()))
            }
            (Kind::Const(value), Sort::Bits(_)) => Formula::integer(value),
            (Kind::Const(0), Sort::Pointer(_)) => Node::Null.into(),
            (Kind::Ite(c, a, b), _) => Node::Ite(operand(c)?, operand(a)?, operand(b)?).into(),
            (Kind::Unary(UnaryOp::Not, a), Sort::Bool) => negation(operand(a)?),
            (Kind::Unary(UnaryOp::Neg, a), _) => {
                Formula::binary(Operator::Sub, Formula::integer(0), operand(a)?)
            }
            (Kind::Unary(UnaryOp::Extract(0), a), Sort::Bits(bits @ ..8)) => {
                Formula::binary(Operator::Rem, operand(a)?, Formula::integer(1 << bits))
            }
            (
                Kind::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend | UnaryOp::Extract(0), a),
                _,
            ) => operand(a)?,
            (Kind::Unary(UnaryOp::OffsetOf, a), _) => Node::Offset(operand(a)?).into(),
            (Kind::Binary(op, a, b), sort) => self.binary(terms, op, [a, b], sort == Sort::Bool)?,
            _ => return None,
        })
    }

    fn binary(
        &mut self,
        terms: &TermTable,
        op: BinaryOp,
        operands: [Term; 2],
        is_bool: bool,
    ) -> Option<Formula> {
        use BinaryOp::*;
        let operator = match op {
            And if is_bool => Operator::And,
            Or if is_bool => Operator::Or,
            And => Operator::BitAnd,
            Add | Integer(IntegerOp::Add) => Operator::Add,
            Sub | Integer(IntegerOp::Sub) => Operator::Sub,
            Mul | Integer(IntegerOp::Mul) => Operator::Mul,
            UDiv | SDiv | Integer(IntegerOp::Div) => Operator::Div,
            URem | SRem | Integer(IntegerOp::Rem) => Operator::Rem,
            Ult | Slt | Integer(IntegerOp::Lt) => Operator::Lt,
            Shl => Operator::Shl,
            LShr | AShr => Operator::Shr,
            Eq => Operator::Eq,
            Read => Operator::Element,
            _ => return None,
        };
        let is_unsigned = |it: &Term| matches!(terms.kind(*it), Kind::Symbol(it) if self.program.variables[it.into()].shown == Some(Representation::Unsigned));
        let is_signed =
            !(matches!(op, Ult | UDiv | URem) || op == Eq && operands.iter().any(is_unsigned));
        let [a, b] = operands.map(|it| self.term(terms, it, is_signed));
        Some(tidy(operator, a?, b?))
    }
}

fn negation(formula: Formula) -> Formula {
    match &*formula.node {
        Node::Not(inner) => inner.clone(),
        Node::Binary(Operator::Lt, a, b) => Formula::binary(Operator::Le, b.clone(), a.clone()),
        Node::Binary(Operator::Le, a, b) => Formula::binary(Operator::Lt, b.clone(), a.clone()),
        _ => Node::Not(formula).into(),
    }
}

/// As people write it: `x - 1`, `2 * x` and `x == 3`.
fn tidy(operator: Operator, a: Formula, b: Formula) -> Formula {
    match (operator, &*a.node, &*b.node) {
        (Operator::Add | Operator::Eq, Node::Integer(_), other)
            if !matches!(other, Node::Integer(_)) =>
        {
            tidy(operator, b, a)
        }
        (Operator::Add, _, Node::Integer(it)) if *it < BigInt::ZERO => {
            Formula::binary(Operator::Sub, a, Formula::integer(-it))
        }
        (Operator::Mul, _, Node::Integer(_)) => Formula::binary(operator, b, a),
        _ => Formula::binary(operator, a, b),
    }
}
