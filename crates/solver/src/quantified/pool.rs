//! The store of hash-consed formulas.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    /// Uninterpreted; whoever builds the formulas numbers them.
    Opaque(u32),
}

/// A term or formula of one [`Pool`]. Equal ones have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Expr(u32);

/// An uninterpreted function or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Bool(bool),
    /// Where no quantifier binds it, a query treats it as a constant.
    Variable(u32),
    Apply(Name, Vec<Expr>),
    /// Numbers are sums of no parts.
    Sum(Sum),
    Product(Vec<Expr>),
    /// `Div` and `Mod` are Euclid's, as in SMT-LIB.
    Div(Expr, Expr),
    Mod(Expr, Expr),
    NonNegative(Expr),
    Eq(Expr, Expr),
    Not(Expr),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Ite(Expr, Expr, Expr),
    Quantified(Quantified),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quantified {
    pub is_universal: bool,
    pub variables: Vec<Expr>,
    pub body: Expr,
    /// Each lists terms that must all be present for an instance to be made.
    pub patterns: Vec<Vec<Expr>>,
    pub cost: Cost,
}

/// What an instance costs, of the fuel that a chain of instances has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cost {
    /// Its instances cannot go on for ever.
    Free,
    Plain,
    /// An instance has terms that make another.
    Looping,
    /// For a whole fact that is seldom of use. Only a deep search has it.
    Speculative,
}

struct Node {
    shape: Arc<Shape>,
    sort: Sort,
    /// Sorted.
    free: Arc<[Expr]>,
    has_quantifier: bool,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub parameters: Vec<Sort>,
    pub result: Sort,
    pub is_users: bool,
}

/// Builds simplified formulas. Its methods take `&self`, so that calls can nest.
pub struct Pool {
    nodes: RefCell<Vec<Node>>,
    index: RefCell<FxHashMap<Arc<Shape>, Expr>>,
    signatures: RefCell<Vec<Signature>>,
    pub(super) triggered: RefCell<FxHashMap<(Expr, bool), Expr>>,
}

impl Expr {
    pub const FALSE: Expr = Expr(0);
    pub const TRUE: Expr = Expr(1);
}

impl From<bool> for Expr {
    fn from(value: bool) -> Expr {
        Expr(value.into())
    }
}

impl Shape {
    pub fn operands(&self) -> Vec<Expr> {
        match self {
            Self::Bool(_) | Self::Variable(_) => Vec::new(),
            Self::Apply(_, all) | Self::Product(all) | Self::And(all) | Self::Or(all) => {
                all.clone()
            }
            Self::Sum(sum) => sum.parts.iter().map(|(part, _)| *part).collect(),
            Self::NonNegative(a) | Self::Not(a) => vec![*a],
            Self::Div(a, b) | Self::Mod(a, b) | Self::Eq(a, b) => vec![*a, *b],
            Self::Ite(a, b, c) => vec![*a, *b, *c],
            Self::Quantified(quantified) => {
                quantified.patterns.iter().flatten().copied().chain([quantified.body]).collect()
            }
        }
    }
}

impl Default for Pool {
    fn default() -> Self {
        let pool = Pool {
            nodes: RefCell::default(),
            index: RefCell::default(),
            signatures: RefCell::default(),
            triggered: RefCell::default(),
        };
        pool.intern(Shape::Bool(false), Sort::Bool);
        pool.intern(Shape::Bool(true), Sort::Bool);
        pool
    }
}

impl Pool {
    pub fn shape(&self, expr: Expr) -> Arc<Shape> {
        self.nodes.borrow()[expr.0 as usize].shape.clone()
    }

    pub fn sort(&self, expr: Expr) -> Sort {
        self.nodes.borrow()[expr.0 as usize].sort
    }

    pub fn free_variables(&self, expr: Expr) -> Arc<[Expr]> {
        self.nodes.borrow()[expr.0 as usize].free.clone()
    }

    pub fn mentions(&self, expr: Expr, variables: &[Expr]) -> bool {
        self.nodes.borrow()[expr.0 as usize].free.iter().any(|free| variables.contains(free))
    }

    pub fn has_quantifier(&self, expr: Expr) -> bool {
        self.nodes.borrow()[expr.0 as usize].has_quantifier
    }

    pub fn declare(&self, parameters: Vec<Sort>, result: Sort) -> Name {
        let mut signatures = self.signatures.borrow_mut();
        signatures.push(Signature { parameters, result, is_users: false });
        Name(signatures.len() as u32 - 1)
    }

    /// A function of the user's logic. It makes a more telling pattern than others do.
    pub fn declare_users(&self, parameters: Vec<Sort>, result: Sort) -> Name {
        let name = self.declare(parameters, result);
        self.signatures.borrow_mut()[name.0 as usize].is_users = true;
        name
    }

    pub fn is_users(&self, name: Name) -> bool {
        self.signatures.borrow()[name.0 as usize].is_users
    }

    pub(super) fn signature(&self, name: Name) -> Signature {
        self.signatures.borrow()[name.0 as usize].clone()
    }

    pub fn apply(&self, name: Name, arguments: impl Into<Vec<Expr>>) -> Expr {
        let result = self.signatures.borrow()[name.0 as usize].result;
        self.intern(Shape::Apply(name, arguments.into()), result)
    }

    /// A fresh one.
    pub fn variable(&self, sort: Sort) -> Expr {
        let number = self.nodes.borrow().len() as u32;
        self.intern(Shape::Variable(number), sort)
    }

    /// Visits each term under `root` that is not in `seen`, outermost first, and adds it there.
    pub fn walk(
        &self,
        root: Expr,
        seen: &mut FxHashSet<Expr>,
        mut visit: impl FnMut(Expr, &Shape),
    ) {
        let mut pending = vec![root];
        while let Some(expr) = pending.pop() {
            if seen.insert(expr) {
                let shape = self.shape(expr);
                visit(expr, &shape);
                pending.extend(shape.operands().into_iter().rev());
            }
        }
    }

    /// The applications under `root`, outermost first, with their functions.
    pub fn applications(&self, root: Expr) -> Vec<(Name, Expr)> {
        let mut found = Vec::new();
        self.walk(root, &mut FxHashSet::default(), |expr, shape| {
            if let Shape::Apply(name, _) = shape {
                found.push((*name, expr));
            }
        });
        found
    }

    /// The term with exactly this shape, unsimplified.
    pub(super) fn intern(&self, shape: Shape, sort: Sort) -> Expr {
        if let Some(&expr) = self.index.borrow().get(&shape) {
            return expr;
        }
        let mut nodes = self.nodes.borrow_mut();
        let expr = Expr(nodes.len() as u32);
        let (mut free, mut has_quantifier) = (Vec::new(), false);
        for operand in shape.operands() {
            free.extend_from_slice(&nodes[operand.0 as usize].free);
            has_quantifier |= nodes[operand.0 as usize].has_quantifier;
        }
        match &shape {
            Shape::Variable(_) => free.push(expr),
            Shape::Quantified(quantified) => {
                free.retain(|variable| !quantified.variables.contains(variable));
                has_quantifier = true;
            }
            _ => {}
        }
        free.sort();
        free.dedup();
        let shape = Arc::new(shape);
        self.index.borrow_mut().insert(shape.clone(), expr);
        nodes.push(Node { shape, sort, free: free.into(), has_quantifier });
        expr
    }
}
