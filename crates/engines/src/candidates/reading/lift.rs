//! Terms as expressions over the integers, in the hope that nothing wraps.

use quod_ir::{Applied, Label, Moment, Operator, Program, Representation, Time, Type, VariableId};
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Term, UnaryOp, pointer_parts, signed};
use rustc_hash::FxHashMap;

use crate::candidates::expr::{Expr, Op};
use crate::candidates::simulation::Simulator;

const MAX_DEPTH: u32 = 10;

/// The values of the variables that have been assigned on a path.
#[derive(Clone, Default)]
pub struct Values(pub FxHashMap<VariableId, Expr>);

pub fn variable(program: &Program, id: VariableId, time: Time) -> Expr {
    let declared = &program.variables[id];
    let ty = match (declared.sort, declared.shown) {
        (_, Some(Representation::Float(_))) => return Expr::unknown(),
        (Sort::Bool, _) => Type::Bool,
        (Sort::Int, _) => Type::Integer,
        (Sort::Array, _) => Type::Array,
        (Sort::Bits(bits), shown) => {
            Type::Machine { bits, is_signed: shown != Some(Representation::Unsigned) }
        }
        (Sort::Pointer(_), _) => Type::Pointer {
            align: program.specification.pointer_alignment.get(&id).copied().unwrap_or(1),
        },
    };
    Expr::leaf(Op::Variable(id, time, ty))
}

impl Values {
    pub fn lift(&self, program: &Program, term: Term) -> Expr {
        self.at_depth(program, term, 0)
    }

    /// Each snapshot is taken for the start of the procedure.
    pub fn formula(&self, simulator: &Simulator<'_>, applied: &Applied, now: Time) -> Expr {
        let label = |it: &Moment| if *it == Moment::Now { now } else { Time::Pre }.label();
        let labels: Vec<Label> = applied.moments.iter().map(label).collect();
        let arguments = applied.arguments.iter().map(|&it| self.lift(simulator.program, it));
        let application = Expr::new(Op::Apply(applied.function, labels), arguments.collect());
        simulator.theory.unfold(&application).unwrap_or(application)
    }

    fn at_depth(&self, program: &Program, term: Term, depth: u32) -> Expr {
        let (terms, sort) = (&program.terms, program.terms.sort(term));
        let lift = |term| self.at_depth(program, term, depth + 1);
        let power = |count: u128| Expr::integer(1 << count.min(96));
        match terms.kind(term) {
            _ if depth > MAX_DEPTH => Expr::unknown(),
            Kind::Symbol(symbol) => (self.0.get(&symbol.into()).cloned())
                .unwrap_or_else(|| variable(program, symbol.into(), Time::Here)),
            Kind::Const(bits) => match sort {
                Sort::Bool => Expr::truth(bits != 0),
                Sort::Pointer(width) => {
                    let (object, offset) = pointer_parts(bits);
                    let bytes = Expr::integer(signed(offset.into(), width.into()));
                    start_of(program, object).with(Operator::Advance, &bytes)
                }
                _ => Expr::sum([], signed(bits, sort.width())),
            },
            Kind::Ite(condition, a, b) => {
                Expr::new(Op::Ite, vec![lift(condition), lift(a), lift(b)])
            }
            Kind::Unary(op, a) => match op {
                UnaryOp::Not if sort == Sort::Bool => lift(a).not(),
                UnaryOp::Not => lift(a).times(-1).plus(-1),
                UnaryOp::Neg => lift(a).times(-1),
                UnaryOp::ZeroExtend | UnaryOp::SignExtend => lift(a),
                UnaryOp::Extract(0) if sort.width() < 8 => {
                    lift(a).with(Operator::Rem, &power(sort.width().into()))
                }
                UnaryOp::Extract(low) => lift(a).with(Operator::Div, &power(low.into())),
                UnaryOp::OffsetOf => Expr::new(Op::Offset, vec![lift(a)]),
                UnaryOp::ObjectOf | UnaryOp::Float(..) => Expr::unknown(),
            },
            Kind::Binary(BinaryOp::Pointer, object, offset) => {
                let start = match terms.kind(object) {
                    Kind::Unary(UnaryOp::ObjectOf, pointer) => lift(pointer).split_pointer().0,
                    Kind::Const(number) => start_of(program, number as u32),
                    _ => return Expr::unknown(),
                };
                start.with(
                    Operator::Advance,
                    &lift(offset).minus(&Expr::new(Op::Offset, vec![start.clone()])),
                )
            }
            Kind::Binary(BinaryOp::Concat, high, low) => lift(high)
                .with(Operator::Mul, &power(terms.sort(low).width().into()))
                .with(Operator::Add, &lift(low)),
            Kind::Binary(op, a, b) => match (op, terms.value(b)) {
                (BinaryOp::Shl, Some(count)) => lift(a).with(Operator::Mul, &power(count)),
                (BinaryOp::LShr | BinaryOp::AShr, Some(count)) => {
                    lift(a).with(Operator::Div, &power(count))
                }
                (BinaryOp::Xor, _) if sort == Sort::Bool => lift(a).equals(&lift(b)).not(),
                _ => operator(op, sort).map_or_else(Expr::unknown, |it| lift(a).with(it, &lift(b))),
            },
            Kind::Select(..) | Kind::Store(..) => Expr::unknown(),
        }
    }
}

fn start_of(program: &Program, object: u32) -> Expr {
    Expr::leaf(program.static_of(object).map_or(Op::Null, Op::Static))
}

fn operator(op: BinaryOp, sort: Sort) -> Option<Operator> {
    use BinaryOp::*;
    Some(match op {
        And if sort == Sort::Bool => Operator::And,
        Or if sort == Sort::Bool => Operator::Or,
        And => Operator::BitAnd,
        Or => Operator::BitOr,
        Xor => Operator::BitXor,
        Add | Integer(IntegerOp::Add) => Operator::Add,
        Sub | Integer(IntegerOp::Sub) => Operator::Sub,
        Mul | Integer(IntegerOp::Mul) => Operator::Mul,
        UDiv | SDiv | Integer(IntegerOp::Div) => Operator::Div,
        URem | SRem | Integer(IntegerOp::Rem) => Operator::Rem,
        Ult | Slt | Integer(IntegerOp::Lt) => Operator::Lt,
        Eq => Operator::Eq,
        Read => Operator::Element,
        _ => return None,
    })
}
