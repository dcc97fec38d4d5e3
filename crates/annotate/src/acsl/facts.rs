//! The engines' facts at loop heads, as expressions of C that cannot overflow.

use std::collections::HashMap;

use quod_c::Compiled;
use quod_c_syntax::tree::{StmtId, StmtKind};
use quod_ir::{BlockId, ProcedureId, Representation};
use quod_logic::{BinaryOp, Kind, Sort, Term, TermTable, UnaryOp, mask, signed};

use super::scope::Scope;

/// A longer fact is of use to no reader.
const MAX_TEXT: usize = 600;

/// For each loop statement, what holds before each test of its condition. A fact that C cannot say
/// there is left out.
pub fn loop_facts<'t, S: 't>(
    compiled: &Compiled,
    found: impl Iterator<Item = (&'t TermTable, &'t HashMap<(ProcedureId, BlockId), Vec<Term>, S>)>,
) -> Vec<(StmtId, Vec<String>)> {
    let mut loops: Vec<(StmtId, Vec<String>)> = Vec::new();
    for (terms, (&(procedure, head), facts)) in
        found.flat_map(|(terms, at)| at.iter().map(move |it| (terms, it)))
    {
        let Some(scope) = Scope::at(compiled, (procedure, Some(head))) else { continue };
        let is_at_start = |&it: &StmtId| starts_at(compiled, it, (procedure, head));
        let Some(statement) = scope.statement.filter(is_at_start) else { continue };
        let writer = Writer { scope, terms };
        let texts = facts
            .iter()
            .filter_map(|&fact| writer.condition(fact, true, MAX_DEPTH))
            .filter(|it| it.len() <= MAX_TEXT);
        match loops.iter_mut().find(|it| it.0 == statement) {
            Some((_, known)) => known.extend(texts),
            None => loops.push((statement, texts.collect())),
        }
    }
    loops.retain_mut(|(_, facts)| {
        facts.sort();
        facts.dedup();
        !facts.is_empty()
    });
    loops.sort_by_key(|&(statement, _)| compiled.syntax[statement].span);
    loops
}

/// Whether the head is where the statement's rounds begin, and not the target of a jump in its body.
/// That of a `do` is not before its condition.
fn starts_at(
    compiled: &Compiled,
    statement: StmtId,
    (procedure, head): (ProcedureId, BlockId),
) -> bool {
    let (tree, program) = (&compiled.syntax, &compiled.program);
    let (StmtKind::While { condition, .. } | StmtKind::For { condition: Some(condition), .. }) =
        tree[statement].kind
    else {
        return false;
    };
    let (block, place) =
        (&program.procedures[procedure].blocks[head], tree.sources.locate(tree[condition].span));
    let first = block
        .statements
        .iter()
        .find_map(|it| it.span)
        .or(block.span)
        .map(|it| program.sources.spans[it]);
    let is_tested = first.is_some_and(|it| (it.line, it.column) == (place.line, place.column));
    let whole = tree[statement].span;
    let has_label = || {
        tree.statements().any(|it| {
            matches!(it.kind, StmtKind::Label(label) if tree[label].name.is_some())
                && whole.to(it.span) == whole
        })
    };
    is_tested || tree.integer_constant(condition).is_some_and(|it| it != 0) && !has_label()
}

/// Terms share their parts, so as text a deeper one may be far larger than it looks.
const MAX_DEPTH: u32 = 12;

struct Writer<'a> {
    scope: Scope<'a>,
    terms: &'a TermTable,
}

/// An expression whose value is exact in `long long`, or is a variable or a constant.
struct Number {
    text: String,
    low: i128,
    high: i128,
}

impl Writer<'_> {
    fn condition(&self, term: Term, holds: bool, depth: u32) -> Option<String> {
        let depth = depth.checked_sub(1)?;
        let compare = |a, b, is_signed, operators: [&str; 2]| {
            let (a, b) = (self.number(a, is_signed, depth)?, self.number(b, is_signed, depth)?);
            // C would compare a negative number with an unsigned one as unsigned.
            let cast = if a.low.min(b.low) < 0 && a.high.max(b.high) > i32::MAX.into() {
                "(long long)"
            } else {
                ""
            };
            (cast.is_empty() || a.high.max(b.high) <= i64::MAX.into())
                .then(|| format!("{cast}{} {} {}", a.text, operators[usize::from(holds)], b.text))
        };
        match self.terms.kind(term) {
            Kind::Const(bits) => Some(u8::from((bits != 0) == holds).to_string()),
            Kind::Unary(UnaryOp::Not, a) => self.condition(a, !holds, depth),
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let joint = if (op == BinaryOp::And) == holds { "&&" } else { "||" };
                Some(format!(
                    "({} {joint} {})",
                    self.condition(a, holds, depth)?,
                    self.condition(b, holds, depth)?
                ))
            }
            Kind::Binary(BinaryOp::Slt, a, b) => compare(a, b, true, [">=", "<"]),
            Kind::Binary(BinaryOp::Ult, a, b) => compare(a, b, false, [">=", "<"]),
            Kind::Binary(BinaryOp::Eq, a, b) => {
                compare(a, b, true, ["!=", "=="]).or_else(|| compare(a, b, false, ["!=", "=="]))
            }
            _ => None,
        }
    }

    /// The number that the term is, with or without a sign.
    fn number(&self, term: Term, is_signed: bool, depth: u32) -> Option<Number> {
        let Sort::Bits(width @ 2..=126) = self.terms.sort(term) else { return None };
        let (low, high) = if is_signed {
            (-1 << (width - 1), (1 << (width - 1)) - 1)
        } else {
            (0, mask(width.into()) as i128)
        };
        if let Some(bits) = self.terms.value(term) {
            return constant(if is_signed { signed(bits, width.into()) } else { bits as i128 });
        }
        let exact = self.congruent(term, depth).filter(|it| low <= it.low && it.high <= high);
        exact.or_else(|| {
            let ty = [(8, "char"), (16, "short"), (32, "int"), (64, "long long")]
                .into_iter()
                .find(|it| it.0 == width)?
                .1;
            let sign = if is_signed { "signed" } else { "unsigned" };
            Some(Number { text: format!("({sign} {ty}){}", self.wrapped(term, depth)?), low, high })
        })
    }

    /// Some number whose low bits are the term's.
    fn congruent(&self, term: Term, depth: u32) -> Option<Number> {
        let (depth, width) = (depth.checked_sub(1)?, self.terms.sort(term).width());
        let number = match self.terms.kind(term) {
            Kind::Const(bits) if width <= 126 => return constant(signed(bits, width)),
            Kind::Symbol(symbol) => {
                let (name, _) = self.scope.symbol(symbol.into()).filter(|it| !it.1)?;
                let (low, high) = match self.scope.compiled.program.variables[symbol.into()]
                    .shown
                    .filter(|_| (2..=64).contains(&width))?
                {
                    Representation::Signed => (-1 << (width - 1), mask(width - 1) as i128),
                    Representation::Unsigned => (0, mask(width) as i128),
                    _ => return None,
                };
                return Some(Number { text: self.scope.name_of(name)?, low, high });
            }
            Kind::Unary(UnaryOp::SignExtend, a) => return self.number(a, true, depth),
            Kind::Unary(UnaryOp::ZeroExtend, a) => return self.number(a, false, depth),
            Kind::Unary(UnaryOp::Extract(0), a) => return self.congruent(a, depth),
            Kind::Unary(UnaryOp::Neg, a) => {
                combine(constant(0)?, BinaryOp::Sub, self.congruent(a, depth)?)
            }
            Kind::Binary(op, a, b) => {
                combine(self.congruent(a, depth)?, op, self.congruent(b, depth)?)
            }
            _ => None,
        };
        number.filter(|it| i128::from(i64::MIN) < it.low && it.high <= i64::MAX.into())
    }

    /// An `unsigned long long` whose low bits are the term's.
    fn wrapped(&self, term: Term, depth: u32) -> Option<String> {
        let (depth, exact) = (depth.checked_sub(1)?, self.congruent(term, depth));
        let (op, a, b) = match (exact, self.terms.kind(term)) {
            (Some(exact), _) => return Some(format!("(unsigned long long){}", exact.text)),
            (None, Kind::Unary(UnaryOp::Neg, a)) => {
                return Some(format!("(-{})", self.wrapped(a, depth)?));
            }
            (None, Kind::Unary(UnaryOp::Extract(0), a)) => return self.wrapped(a, depth),
            (None, Kind::Binary(op, a, b)) => (op, a, b),
            _ => return None,
        };
        Some(format!("({} {} {})", self.wrapped(a, depth)?, symbol(op)?, self.wrapped(b, depth)?))
    }
}

fn symbol(op: BinaryOp) -> Option<char> {
    [(BinaryOp::Add, '+'), (BinaryOp::Sub, '-'), (BinaryOp::Mul, '*')]
        .into_iter()
        .find(|it| it.0 == op)
        .map(|it| it.1)
}

fn constant(value: i128) -> Option<Number> {
    let text = match value {
        _ if value.abs() <= i32::MAX.into() => value.to_string(),
        _ if value.abs() <= i64::MAX.into() => format!("{value}LL"),
        _ => format!("{}ULL", u64::try_from(value).ok()?),
    };
    Some(Number { text, low: value, high: value })
}

fn combine(a: Number, op: BinaryOp, b: Number) -> Option<Number> {
    let is_narrow = |it: &Number| it.high <= i64::MAX.into();
    let apply = |(x, y): (i128, i128)| match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        _ => x * y,
    };
    let symbol = symbol(op).filter(|_| is_narrow(&a) && is_narrow(&b))?;
    let corners = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(apply);
    let cast = if a.text.starts_with("((long long)") { "" } else { "(long long)" };
    Some(Number {
        text: format!("({cast}{} {symbol} {})", a.text, b.text),
        low: corners.into_iter().min()?,
        high: corners.into_iter().max()?,
    })
}
