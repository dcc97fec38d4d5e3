//! Random abstract states over three symbols, each with valuations that it must cover.

use fastrand::Rng;
use quod_domains::numbers::Reading::{Signed, Unsigned};
use quod_domains::numeric::{DomainName, Number, Product, Space};
use quod_domains::{Domain, accumulate};
use quod_logic::{BinaryOp, IntegerOp, Kind, Sort, Symbol, Term, Terms, apply_binary, apply_unary};

use crate::numeric::Settings;

pub type Valuation = [u128; 3];

#[derive(Clone)]
pub struct Sample<'a> {
    pub state: Product<'a>,
    pub members: Vec<Valuation>,
}

pub struct Generator<'a> {
    space: &'a Space,
    domains: Vec<DomainName>,
    sort: Sort,
    pub random: Rng,
}

/// Runs a test with bit-vectors of three bits for the even seeds, and unbounded integers for the odd.
pub fn for_seeds(mut settings: Settings, count: u64, test: impl Fn(&mut Generator<'_>, u64)) {
    for seed in super::seeds(count) {
        let sort = [Sort::Bits(3), Sort::Int][seed as usize % 2];
        let readings = [Signed, Signed, if sort == Sort::Int { Signed } else { Unsigned }];
        settings.set_size = 2 + seed as usize % 3;
        let symbols = readings.map(|reading| (Number { sort, reading }, 0));
        let space = &Space::new(Terms::new(), symbols, settings.set_size);
        let random = Rng::with_seed(seed);
        test(&mut Generator { space, domains: settings.domains(), sort, random }, seed);
    }
}

impl<'a> Generator<'a> {
    fn value(&mut self) -> u128 {
        self.sort.truncate(self.random.i128(-4..4) as u128)
    }

    pub fn valuation(&mut self) -> Valuation {
        [(); 3].map(|()| self.value())
    }

    /// All of them for bit-vectors, and as many near zero for unbounded integers.
    pub fn valuations(&self) -> impl Iterator<Item = Valuation> + use<> {
        let sort = self.sort;
        (0..512_i128).map(move |n| [0, 3, 6].map(|at| sort.truncate(((n >> at & 7) - 4) as u128)))
    }

    pub fn any(&self) -> Product<'a> {
        Product::any(self.space, &self.domains)
    }

    /// The abstraction of one valuation.
    pub fn point(&self, values: Valuation) -> Product<'a> {
        let mut state = self.any();
        for (symbol, value) in (0..).zip(values) {
            state.assign(Symbol(symbol), self.space.terms.constant(self.sort, value)).unwrap();
        }
        state
    }

    pub fn abstraction(&self, members: &[Valuation]) -> Option<Product<'a>> {
        let mut all = None;
        members.iter().for_each(|&values| accumulate(&mut all, self.point(values)));
        all
    }

    fn evaluate(&self, term: Term, values: &Valuation) -> u128 {
        let (terms, of) = (&self.space.terms, |operand| self.evaluate(operand, values));
        match terms.kind(term) {
            Kind::Const(bits) => bits,
            Kind::Symbol(symbol) => values[symbol.0 as usize],
            Kind::Unary(op, a) => apply_unary(op, terms.sort(a), terms.sort(term), of(a)),
            Kind::Binary(op, a, b) => apply_binary(op, terms.width(b), of(a), of(b)),
            Kind::Ite(condition, a, b) => of(if of(condition) == 1 { a } else { b }),
            Kind::Select(..) | Kind::Store(..) => unreachable!(),
        }
    }

    /// Whether all that the state says is true of these valuations.
    pub fn covers(&self, state: &Product<'_>, members: &[Valuation]) -> bool {
        let number = |symbol| self.space.number(symbol);
        let mut facts =
            state.facts().into_iter().flat_map(|it| it.terms(&self.space.terms, &number));
        facts.all(|fact| members.iter().all(|values| self.evaluate(fact, values) == 1))
    }

    fn number(&mut self, depth: u32) -> Term {
        use BinaryOp::*;
        let terms = &self.space.terms;
        let operators = match self.sort {
            Sort::Int => {
                use IntegerOp::*;
                [Add, Add, Add, Add, Sub, Sub, Sub, Mul, Div, Rem].map(Integer)
            }
            _ => [Add, Add, Add, Sub, Sub, Mul, SDiv, URem, And, LShr],
        };
        match self.random.u32(..if depth == 0 { 3 } else { 8 }) {
            0 => terms.constant(self.sort, self.value()),
            1 | 2 => terms.symbol(Symbol(self.random.u32(..3)), self.sort),
            _ => {
                let op = operators[self.random.usize(..operators.len())];
                terms.binary(op, self.number(depth - 1), self.number(0))
            }
        }
    }

    fn condition(&mut self) -> Term {
        use BinaryOp::*;
        let less = Integer(IntegerOp::Lt);
        let tests = match self.sort {
            Sort::Int => [Eq, less, less, less, less],
            _ => [Eq, Slt, Slt, Ult, AddOverflows],
        };
        self.space.terms.binary(tests[self.random.usize(..5)], self.number(1), self.number(0))
    }

    /// A random assignment, choice or condition, unless it leaves no member.
    pub fn step(&mut self, sample: &mut Sample<'a>) {
        let Sample { state, members } = sample;
        let target = self.random.usize(..3);
        match self.random.u32(..8) {
            0 => {
                state.forget(Symbol(target as u32));
                members.iter_mut().for_each(|values| values[target] = self.value());
            }
            1..5 => {
                let term = self.number(2);
                state.assign(Symbol(target as u32), term).expect("a state has members");
                members.iter_mut().for_each(|values| values[target] = self.evaluate(term, values));
            }
            _ => {
                let condition = self.condition();
                let truth = self.evaluate(condition, &members[0]);
                state.assume(condition, truth == 1).expect("a member passes");
                members.retain(|values| self.evaluate(condition, values) == truth);
            }
        }
    }

    pub fn sample(&mut self) -> Sample<'a> {
        let count = [1, 2, 3, 40][self.random.usize(..4)];
        let members: Vec<_> = (0..count).map(|_| self.valuation()).collect();
        let state = if count < 40 { self.abstraction(&members).unwrap() } else { self.any() };
        let mut sample = Sample { state, members };
        (0..self.random.u32(..5)).for_each(|_| self.step(&mut sample));
        sample
    }
}

pub fn joined<'a>(a: &Product<'a>, b: &Product<'a>) -> Product<'a> {
    let mut both = a.clone();
    both.join(b.clone());
    both
}

pub fn are_equal<'a>(a: &Product<'a>, b: &Product<'a>) -> bool {
    a.is_within(b) && b.is_within(a)
}
