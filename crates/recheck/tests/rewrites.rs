//! Each way in which the checker rewrites an expression keeps its value, on seeded terms of the IR.

use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp, apply_binary, apply_unary};
use quod_recheck::apply;
use quod_recheck::smt::{Expr, Exprs, Op};

const BINARY: [BinaryOp; 13] = {
    use BinaryOp::*;
    [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr]
};
const PREDICATES: [BinaryOp; 7] = {
    use BinaryOp::*;
    [Eq, Ult, Slt, AddOverflows, SubOverflows, MulOverflows, UnsignedMulOverflows]
};

struct Generator {
    exprs: Exprs,
    random: fastrand::Rng,
    /// That each symbol has its value.
    values: Vec<Expr>,
}

/// An expression, and the value that the IR gives it.
type Known = (Expr, u128);

impl Generator {
    fn made(&self, kind: Kind, sort: Sort, [a, b]: [Expr; 2]) -> Expr {
        apply(&self.exprs, kind, sort, |it| if it == Term::FALSE { a } else { b }.into()).plain
    }

    fn binary(&mut self, op: BinaryOp, sort: Sort, widths: [u32; 2], depth: u32) -> Known {
        let a = self.bits(widths[0], depth);
        let b = if widths[0] == widths[1] && self.random.u8(..8) == 0 {
            a
        } else {
            self.bits(widths[1], depth)
        };
        (
            self.made(Kind::Binary(op, Term::FALSE, Term::TRUE), sort, [a.0, b.0]),
            apply_binary(op, widths[1], a.1, b.1),
        )
    }

    fn condition(&mut self, depth: u32) -> Known {
        let (op, width) = (self.random.choice(PREDICATES).unwrap(), self.random.u32(2..9));
        self.binary(op, Sort::Bool, [width; 2], depth)
    }

    fn bits(&mut self, width: u32, depth: u32) -> Known {
        let (sort, value) = (
            Sort::bits(width),
            self.random.choice([0, 1, 3, u128::MAX, self.random.clone().u128(..)]).unwrap(),
        );
        let (value, other) = (sort.truncate(value), self.random.u32(1..12));
        let unary = |this: &mut Self, op, from| {
            let a = this.bits(from, depth - 1);
            (
                this.made(Kind::Unary(op, Term::FALSE), sort, [a.0; 2]),
                apply_unary(op, Sort::bits(from), sort, a.1),
            )
        };
        match self.random.u8(if depth == 0 { 0..2 } else { 0..12 }) {
            0 => (Expr::bits(width, value), value),
            1 => {
                let symbol = self.exprs.unknown("x", Expr::bits(width, 0).sort);
                self.values.push(self.exprs.eq(symbol, Expr::bits(width, value)));
                (symbol, value)
            }
            2 => unary(self, [UnaryOp::Not, UnaryOp::Neg][other as usize % 2], width),
            3 | 4 if other < width => {
                unary(self, [UnaryOp::ZeroExtend, UnaryOp::SignExtend][value as usize % 2], other)
            }
            3 | 4 => {
                let low = self.random.u8(..=(other - width) as u8);
                unary(self, UnaryOp::Extract(low), other)
            }
            5 if other < width => {
                self.binary(BinaryOp::Concat, sort, [width - other, other], depth - 1)
            }
            6 => {
                let (condition, a, b) = (
                    self.condition(depth - 1),
                    self.bits(width, depth - 1),
                    self.bits(width, depth - 1),
                );
                (self.exprs.ite(condition.0, a.0, b.0), if condition.1 == 1 { a.1 } else { b.1 })
            }
            7 => {
                let (condition, base) = (self.condition(depth - 1), self.bits(width, depth - 1));
                let steps = [value, other.into()];
                let [a, b] = steps.map(|it| self.exprs.add(base.0, Expr::bits(width, it)));
                let step = steps[usize::from(condition.1 == 0)];
                (self.exprs.ite(condition.0, a, b), sort.truncate(base.1 + step))
            }
            _ => {
                let op = self.random.choice(BINARY).unwrap();
                self.binary(op, sort, [width; 2], depth - 1)
            }
        }
    }
}

fn answers(scripts: &[String]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, scripts.join("(reset)\n")).unwrap();
    let output =
        std::process::Command::new("cvc5").arg("--lang=smt2").arg(file.path()).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[test]
fn folding_and_the_integers_keep_every_value() {
    let (mut scripts, mut wanted) = (Vec::new(), Vec::new());
    for seed in 0..400 {
        let mut generator = Generator {
            exprs: Exprs::default(),
            random: fastrand::Rng::with_seed(seed),
            values: Vec::new(),
        };
        let ((expr, value), exprs) = (generator.bits(8, 3), &generator.exprs);
        let (inputs, is_right) =
            (exprs.all(generator.values), exprs.eq(expr, Expr::bits(8, value)));
        let [right, wrong] =
            [is_right, exprs.apply(Op::Not, &[is_right])].map(|it| exprs.and(inputs, it));
        scripts.push(exprs.script(Expr::TRUE, &[wrong]));
        wanted.push((seed, "unsat"));
        let integers = exprs.on_integers(&[right, wrong]).unwrap();
        for (condition, answer) in integers
            .conditions
            .iter()
            .zip(["sat", "unsat"])
            .take(1 + usize::from(integers.is_exact))
        {
            scripts.push(exprs.script(integers.ranges, &[*condition]));
            wanted.push((seed, answer));
        }
    }
    let answers = answers(&scripts);
    assert_eq!(answers.len(), wanted.len());
    for (answer, (seed, wanted)) in answers.iter().zip(wanted) {
        assert_eq!(answer, wanted, "seed {seed}");
    }
}
