//! Expressions of SMT-LIB: shared, folded where they are constant, printed and read.

mod fold;
mod instances;
mod integers;
mod operator;
mod print;
mod read;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) use fold::ON_BITS;
pub use operator::Op;
pub use read::Sexp;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    /// From 1 to 128.
    Bits(u32),
    Int,
    /// From integers to integers.
    Array,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Form {
    /// An integer is in two's complement.
    Constant(u128),
    Node(u32),
}

/// Ordered by age, with constants first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expr {
    form: Form,
    pub sort: Sort,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<Expr>,
    sort: Sort,
    /// A bit for each level of quantifier whose variable is free in it.
    free: u64,
    has: Features,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Features {
    /// Bits that are not constant are multiplied somewhere in it.
    pub product: bool,
    /// It is an equation, or connectives join one to others.
    pub equation: bool,
    pub quantifier: bool,
}

#[derive(Default)]
pub struct Exprs {
    nodes: RefCell<Vec<Rc<Node>>>,
    index: RefCell<FxHashMap<Rc<Node>, u32>>,
    /// A function is known by its name and its sorts.
    names: RefCell<(Vec<String>, FxHashMap<String, u32>)>,
    /// The variables of the quantifiers whose bodies are being built.
    bound: RefCell<Vec<Expr>>,
    serial: Cell<u32>,
}

impl Expr {
    pub const FALSE: Expr = Expr { form: Form::Constant(0), sort: Sort::Bool };
    pub const TRUE: Expr = Expr { form: Form::Constant(1), sort: Sort::Bool };

    pub fn truth(value: bool) -> Expr {
        if value { Self::TRUE } else { Self::FALSE }
    }

    pub fn bits(width: u32, value: u128) -> Expr {
        Expr { form: Form::Constant(value & u128::MAX >> (128 - width)), sort: Sort::Bits(width) }
    }

    pub fn int(value: i128) -> Expr {
        Expr { form: Form::Constant(value as u128), sort: Sort::Int }
    }

    pub fn value(self) -> Option<u128> {
        if let Form::Constant(value) = self.form { Some(value) } else { None }
    }

    pub fn signed_value(self) -> Option<i128> {
        let unused = if let Sort::Bits(width) = self.sort { 128 - width } else { 0 };
        self.value().map(|value| (value << unused) as i128 >> unused)
    }

    /// 0 for anything but bits.
    pub fn width(self) -> u32 {
        if let Sort::Bits(width) = self.sort { width } else { 0 }
    }

    /// A number of the same sort.
    pub fn like(self, value: i128) -> Expr {
        if self.sort == Sort::Int {
            Self::int(value)
        } else {
            Self::bits(self.width(), value as u128)
        }
    }
}

macro_rules! binary {
    ($($name:ident $op:ident),*) => {$(
        pub fn $name(&self, a: Expr, b: Expr) -> Expr {
            self.apply(Op::$op, &[a, b])
        }
    )*};
}

impl Exprs {
    binary!(and And, or Or, eq Eq, add Add, sub Sub, mul Mul, ult Ult, less Less, concat Concat);

    pub fn count(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn node(&self, expr: Expr) -> Option<Rc<Node>> {
        let Form::Node(index) = expr.form else { return None };
        Some(self.nodes.borrow()[index as usize].clone())
    }

    /// The operands, if it applies `op`.
    pub fn parts<const N: usize>(&self, expr: Expr, op: Op) -> Option<[Expr; N]> {
        self.node(expr).filter(|node| node.op == op)?.operands[..].try_into().ok()
    }

    pub fn has(&self, expr: Expr) -> Features {
        self.node(expr).map(|it| it.has).unwrap_or_default()
    }

    /// `None` if the sorts do not fit.
    pub fn checked(&self, op: Op, operands: &[Expr]) -> Option<Expr> {
        let sort = op.result(operands)?;
        Some(self.fold(op, operands, sort).unwrap_or_else(|| self.intern(op, operands, sort)))
    }

    pub fn apply(&self, op: Op, operands: &[Expr]) -> Expr {
        self.checked(op, operands).expect("the IR is valid, so the sorts fit")
    }

    fn intern(&self, op: Op, operands: &[Expr], sort: Sort) -> Expr {
        let free_in = |&operand| self.node(operand).map_or(0, |node| node.free);
        let free = match op {
            Op::Bound(level) => 1 << level,
            Op::Forall => free_in(&operands[1]) & !free_in(&operands[0]),
            _ => operands.iter().map(free_in).fold(0, |all, it| all | it),
        };
        let any = |feature: fn(Features) -> bool| operands.iter().any(|&it| feature(self.has(it)));
        let is_product =
            op == Op::Mul && sort != Sort::Int && operands.iter().all(|it| it.value().is_none());
        let is_logic = sort == Sort::Bool && matches!(op, Op::Not | Op::And | Op::Or);
        let has = Features {
            product: is_product || any(|it| it.product),
            equation: op == Op::Eq || is_logic && any(|it| it.equation),
            quantifier: op == Op::Forall || any(|it| it.quantifier),
        };
        let node = Rc::new(Node { op, operands: operands.to_vec(), sort, free, has });
        let mut nodes = self.nodes.borrow_mut();
        let index = *self.index.borrow_mut().entry(node.clone()).or_insert_with(|| {
            nodes.push(node);
            nodes.len() as u32 - 1
        });
        Expr { form: Form::Node(index), sort }
    }

    /// Some function, which is the same wherever it has this name and these sorts.
    pub fn function(&self, name: &str, arguments: &[Expr], sort: Sort) -> Expr {
        let (list, numbers) = &mut *self.names.borrow_mut();
        let number = *numbers.entry(name.into()).or_insert_with(|| {
            list.push(name.into());
            list.len() as u32 - 1
        });
        self.intern(Op::Function(number), arguments, sort)
    }

    /// A name that nothing has yet.
    pub fn new_name(&self, hint: &str) -> String {
        format!("{hint}!{}", self.serial.replace(self.serial.get() + 1))
    }

    /// Any value. Under a quantifier, it may be another for each value of the variable.
    pub fn unknown(&self, hint: &str, sort: Sort) -> Expr {
        self.function(&self.new_name(hint), &self.bound.borrow(), sort)
    }

    pub fn bound_variables(&self) -> Vec<Expr> {
        self.bound.borrow().clone()
    }

    pub fn forall(&self, sort: Sort, body: impl FnOnce(Expr) -> Option<Expr>) -> Option<Expr> {
        let level = u32::try_from(self.bound.borrow().len()).ok().filter(|&it| it < u64::BITS)?;
        let variable = self.intern(Op::Bound(level), &[], sort);
        self.bound.borrow_mut().push(variable);
        let body = body(variable);
        self.bound.borrow_mut().pop();
        self.checked(Op::Forall, &[variable, body?])
    }

    pub fn zero(&self, sort: Sort) -> Expr {
        match sort {
            Sort::Array => self.apply(Op::Constant, &[Expr::int(0)]),
            sort => Expr { form: Form::Constant(0), sort },
        }
    }

    pub fn not(&self, a: Expr) -> Expr {
        self.apply(Op::Not, &[a])
    }

    pub fn ite(&self, condition: Expr, a: Expr, b: Expr) -> Expr {
        self.apply(Op::Ite, &[condition, a, b])
    }

    pub fn is_zero(&self, a: Expr) -> Expr {
        self.eq(a, a.like(0))
    }

    pub fn ule(&self, a: Expr, b: Expr) -> Expr {
        self.not(self.ult(b, a))
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Expr>) -> Expr {
        conditions.into_iter().fold(Expr::TRUE, |all, next| self.and(all, next))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Expr>) -> Expr {
        conditions.into_iter().fold(Expr::FALSE, |any, next| self.or(any, next))
    }

    pub fn extract(&self, a: Expr, low: u32, width: u32) -> Expr {
        self.apply(Op::Extract { low, width }, &[a])
    }

    /// Keeps the low bits, or extends.
    pub fn resize(&self, a: Expr, width: u32, is_signed: bool) -> Expr {
        match width.checked_sub(a.width()) {
            Some(by @ 1..) => self.apply(Op::Extend { by, is_signed }, &[a]),
            _ => self.extract(a, 0, width),
        }
    }

    /// The nodes under `roots` that `enters` lets in, each once, and after its operands.
    pub fn cone(&self, roots: &[Expr], enters: impl Fn(&Node) -> bool) -> Vec<(Expr, Rc<Node>)> {
        let (mut found, mut pending) = (std::collections::BTreeMap::new(), roots.to_vec());
        while let Some(expr) = pending.pop() {
            if let Some(node) =
                self.node(expr).filter(|it| !found.contains_key(&expr) && enters(it))
            {
                pending.extend(&node.operands);
                found.insert(expr, node);
            }
        }
        found.into_iter().collect()
    }
}
