//! Reading terms. They are kept as written, unsimplified.

use std::sync::LazyLock;

use quod_logic::{
    BinaryOp, FloatBinary, FloatFormat, FloatUnary, IntegerOp, Kind, Rounding, Sort, Term, UnaryOp,
    integer, mask, pointer_value,
};
use rustc_hash::FxHashMap;

use super::MAX_NESTING;
use super::declarations::Parser;
use super::line::{self, Line, Parsed};

#[derive(Clone, Copy)]
enum Operator {
    Ite,
    Store,
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// A shorthand such as `sle`.
    Comparison {
        op: BinaryOp,
        swapped: bool,
        negated: bool,
    },
}

static OPERATORS: LazyLock<FxHashMap<String, Operator>> = LazyLock::new(|| {
    use {BinaryOp::*, FloatUnary::*, Rounding::*, UnaryOp::*};
    let mut unary = vec![Not, Neg, ZeroExtend, SignExtend, ObjectOf, OffsetOf];
    unary.extend((0..128).map(Extract));
    let mut binary = vec![And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr];
    binary.extend([Eq, Ult, Slt, Concat, Pointer]);
    binary.extend([AddOverflows, SubOverflows, MulOverflows, UnsignedMulOverflows]);
    let integers = {
        use IntegerOp as I;
        [I::Add, I::Sub, I::Mul, I::Div, I::Rem, I::Lt]
    };
    binary.extend(integers.map(Integer).into_iter().chain([Read]));
    for format in FloatFormat::ALL {
        use FloatBinary as F;
        let roundings = [NearestEven, NearestAway, Up, Down, TowardZero].map(RoundToIntegral);
        let others = [Sqrt, FromSigned, FromUnsigned, ToSigned, ToUnsigned];
        let ops = [roundings, others, FloatFormat::ALL.map(Convert)].concat();
        unary.extend(ops.into_iter().map(|op| UnaryOp::Float(op, format)));
        let ops = [F::Add, F::Sub, F::Mul, F::Div, F::Eq, F::Lt, F::Le];
        binary.extend(ops.map(|op| BinaryOp::Float(op, format)));
    }
    let shorthands = [
        ("ne", Eq, false, true),
        ("ule", Ult, true, true),
        ("sle", Slt, true, true),
        ("ugt", Ult, true, false),
        ("sgt", Slt, true, false),
        ("uge", Ult, false, true),
        ("sge", Slt, false, true),
    ];
    let mut table =
        FxHashMap::from_iter([("ite".into(), Operator::Ite), ("store".into(), Operator::Store)]);
    table.extend(unary.into_iter().map(|op| (op.name(), Operator::Unary(op))));
    table.extend(binary.into_iter().map(|op| (op.name(), Operator::Binary(op))));
    table.extend(shorthands.map(|(name, op, swapped, negated)| {
        (name.into(), Operator::Comparison { op, swapped, negated })
    }));
    table
});

enum Operand {
    Term(Term),
    /// A number that takes its sort from where it stands.
    Number(String),
}

/// Splits `text:sort`.
fn annotated(text: &str) -> Parsed<(&str, Option<Sort>)> {
    let Some((text, sort)) = text.rsplit_once(':') else { return Ok((text, None)) };
    Ok((text, Some(line::sort(sort).ok_or_else(|| format!("`{sort}` is not a sort"))?)))
}

impl Parser {
    /// A term, of the sort `expected` if that is given.
    pub(super) fn term(&self, line: &mut Line, expected: Option<Sort>) -> Parsed<Term> {
        self.checked(self.operand(line, expected, 0)?, expected)
    }

    fn of_sort(&self, line: &mut Line, sort: Sort, depth: usize) -> Parsed<Term> {
        self.checked(self.operand(line, Some(sort), depth + 1)?, Some(sort))
    }

    fn checked(&self, operand: Operand, expected: Option<Sort>) -> Parsed<Term> {
        let term = self.settle(operand, expected)?;
        match (self.terms.sort(term), expected) {
            (found, Some(sort)) if found != sort => {
                Err(format!("expected a term of sort {sort}, found {found}"))
            }
            _ => Ok(term),
        }
    }

    fn settle(&self, operand: Operand, sort: Option<Sort>) -> Parsed<Term> {
        let (text, width) = match (operand, sort) {
            (Operand::Term(term), _) => return Ok(term),
            (Operand::Number(text), Some(Sort::Bits(width))) => (text, u32::from(width)),
            (Operand::Number(text), Some(sort @ (Sort::Int | Sort::Array))) => {
                let code = text.parse().ok().map(|number| integer::encode(&number));
                let code = code.filter(|&code| integer::is_exact(code));
                let code =
                    code.ok_or_else(|| format!("{text} is not a decimal integer in range"))?;
                return Ok(self.terms.constant(sort, code));
            }
            (Operand::Number(text), _) => {
                return Err(format!("{text} needs a sort, as in {text}:b32"));
            }
        };
        let (digits, is_negative) =
            text.strip_prefix('-').map_or((&*text, false), |rest| (rest, true));
        let magnitude =
            digits.strip_prefix("0x").map_or(digits.parse(), |hex| u128::from_str_radix(hex, 16));
        match magnitude {
            Ok(n) if is_negative && n <= 1_u128 << (width - 1) => {
                Ok(self.terms.bits(width, n.wrapping_neg()))
            }
            Ok(n) if !is_negative && n <= mask(width) => Ok(self.terms.bits(width, n)),
            _ => Err(format!("{text} is not a number of {width} bits")),
        }
    }

    fn operand(&self, line: &mut Line, hint: Option<Sort>, depth: usize) -> Parsed<Operand> {
        if !line.eat("(") {
            return self.atom(line);
        }
        if depth > MAX_NESTING {
            return Err(format!(
                "a term nests more than {MAX_NESTING} deep; name parts with `let`"
            ));
        }
        let head = line.name()?;
        let (name, stated) = annotated(&head)?;
        let operator =
            *OPERATORS.get(name).ok_or_else(|| format!("`{name}` is not an operator"))?;
        let hint = stated.or(hint);
        let sort = |term| self.terms.sort(term);
        let binary = |op: BinaryOp, a, b| {
            let (left, right) = (sort(a), sort(b));
            let result = op
                .result(left, right)
                .ok_or_else(|| format!("`{name}` does not take {left} and {right}"))?;
            Parsed::Ok(self.terms.raw(Kind::Binary(op, a, b), result))
        };
        let term = match operator {
            Operator::Unary(op) => {
                let keeps_sort = matches!(op, UnaryOp::Not | UnaryOp::Neg);
                let inner = hint.filter(|_| keeps_sort);
                let a = self.settle(self.operand(line, inner, depth + 1)?, inner)?;
                let to = if keeps_sort { Some(sort(a)) } else { hint };
                let to = to.ok_or_else(|| format!("`{name}` needs a sort, as in {name}:b32"))?;
                if !op.accepts(sort(a), to) {
                    return Err(format!("`{name}` does not take {} to {to}", sort(a)));
                }
                self.terms.raw(Kind::Unary(op, a), to)
            }
            Operator::Binary(op @ BinaryOp::Read) => {
                let array = self.of_sort(line, Sort::Array, depth)?;
                binary(op, array, self.of_sort(line, Sort::Int, depth)?)?
            }
            Operator::Binary(op @ BinaryOp::Integer(_)) => {
                let (a, b) = self.pair(line, Some(Sort::Int), depth)?;
                binary(op, a, b)?
            }
            Operator::Store => {
                let array = self.of_sort(line, Sort::Array, depth)?;
                let index = self.of_sort(line, Sort::Int, depth)?;
                let value = self.of_sort(line, Sort::Int, depth)?;
                self.terms.raw(Kind::Store(array, index, value), Sort::Array)
            }
            Operator::Binary(op) => {
                let keeps_sort =
                    !op.is_predicate() && !matches!(op, BinaryOp::Concat | BinaryOp::Pointer);
                let (a, b) = self.pair(line, hint.filter(|_| keeps_sort), depth)?;
                binary(op, a, b)?
            }
            Operator::Comparison { op, swapped, negated } => {
                let (a, b) = self.pair(line, None, depth)?;
                let term = if swapped { binary(op, b, a)? } else { binary(op, a, b)? };
                if negated {
                    self.terms.raw(Kind::Unary(UnaryOp::Not, term), Sort::Bool)
                } else {
                    term
                }
            }
            Operator::Ite => {
                let condition = self.settle(self.operand(line, None, depth + 1)?, None)?;
                let (a, b) = self.pair(line, hint, depth)?;
                if sort(condition) != Sort::Bool || sort(a) != sort(b) {
                    return Err("`ite` takes a bool and two terms of one sort".into());
                }
                self.terms.raw(Kind::Ite(condition, a, b), sort(a))
            }
        };
        line.expect(")").map(|()| Operand::Term(term))
    }

    /// Two operands. A bare number takes the sort of the other.
    fn pair(&self, line: &mut Line, hint: Option<Sort>, depth: usize) -> Parsed<(Term, Term)> {
        let known = |operand: &Operand| match operand {
            Operand::Term(term) => Some(self.terms.sort(*term)),
            Operand::Number(_) => None,
        };
        let a = self.operand(line, hint, depth + 1)?;
        let b = self.operand(line, known(&a).or(hint), depth + 1)?;
        let sort = known(&a).or(known(&b)).or(hint);
        Ok((self.settle(a, sort)?, self.settle(b, sort)?))
    }

    fn atom(&self, line: &mut Line) -> Parsed<Operand> {
        let token = line.take("a term", |token| Some(token.clone()))?;
        let pointer = |value| self.terms.constant(self.program.pointer_sort(), value);
        let variable = |label| {
            let id = self.variable(label)?;
            Parsed::Ok(self.terms.symbol(id.into(), self.program.variables[id].sort))
        };
        if token.is_quoted {
            return variable(&token.text).map(Operand::Term);
        }
        let (text, sort) = annotated(&token.text)?;
        let (base, offset) = text.split_once('+').unwrap_or((text, "0"));
        let offset = offset
            .parse::<u64>()
            .ok()
            .filter(|&n| u128::from(n) <= mask(self.program.pointer_width));
        Ok(Operand::Term(match text.chars().next() {
            _ if text == "true" || text == "false" => (text == "true").into(),
            _ if text == "null" => pointer(0),
            Some('0'..='9' | '-') if sort.is_none() => return Ok(Operand::Number(text.into())),
            Some('0'..='9' | '-') => self.settle(Operand::Number(text.into()), sort)?,
            Some('$') => *self.lets.get(text).ok_or_else(|| format!("there is no `let {text}`"))?,
            Some('@') => {
                let object = base[1..]
                    .parse()
                    .ok()
                    .or_else(|| self.statics.get(&base[1..]).map(|id| id.object()));
                let (object, offset) =
                    object.zip(offset).ok_or_else(|| format!("`{text}` is not a pointer"))?;
                pointer(pointer_value(object, offset))
            }
            _ => variable(text)?,
        }))
    }
}
