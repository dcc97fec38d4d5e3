//! The first-order theory of one program: its memory, its logic functions, and what its formulas mean.
//!
//! Each symbol carries the axioms that define it. They hold of some value of that symbol whatever
//! the older ones are, so any of them may be added to any query.

mod alignment;
mod cells;
mod formulas;
mod functions;
mod memory;
mod numbers;
mod objects;

use std::cell::RefCell;

use quod_ir::{FunctionId, Meaning, Operator, Program, Type, VariableId};
use quod_ledger::Cause;
use quod_solver::quantified::{Expr, Name, Pool, Shape, Sort};
use rustc_hash::FxHashMap;

use self::alignment::Alignments;
pub use self::cells::Cells;
pub use self::formulas::{Scope, Use};
pub use self::functions::{Functions, General, Treatment};
pub use self::memory::{Memory, Range};
pub use self::numbers::machine_range;
pub use self::objects::Pointer;

pub struct Theory {
    pub program: &'static Program,
    pub pool: Pool,
    pub functions: Functions,
    pub cells: Vec<Cells>,
    /// For a program that promises none.
    alignments: Option<Alignments>,
    axioms: RefCell<FxHashMap<Name, Vec<Expr>>>,
    built_in: RefCell<FxHashMap<BuiltIn, Name>>,
    /// The symbols of which less is known than the user wrote.
    doubts: RefCell<FxHashMap<Name, Cause>>,
}

/// The symbols that are declared when first used.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum BuiltIn {
    /// By an index into [`Theory::cells`]; a pointer has a second part.
    Read(usize, usize),
    MisalignedRead(usize, usize),
    IsAlive,
    IsWritten,
    Size,
    IsReadOnly,
    IsFreeable,
    Address,
    Static(u32),
    Element,
    BitAnd,
    BitXor,
    Unspecified(Operator),
    PowerOfTwo,
    Float(String),
    Logic(FunctionId, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Scalar(Expr),
    Pointer(Pointer),
}

pub const ARRAY: Sort = Sort::Opaque(0);
/// Parts of memory and abstract types take the sorts after this, by turns.
const FIRST_FREE_SORT: u32 = 1;

impl Value {
    pub fn parts(self) -> Vec<Expr> {
        match self {
            Self::Scalar(expr) => vec![expr],
            Self::Pointer(pointer) => vec![pointer.object, pointer.offset],
        }
    }

    pub fn scalar(self) -> Expr {
        match self {
            Self::Scalar(expr) => expr,
            Self::Pointer(_) => unreachable!("the IR is well typed"),
        }
    }

    pub fn pointer(self) -> Pointer {
        match self {
            Self::Pointer(pointer) => pointer,
            Self::Scalar(_) => unreachable!("the IR is well typed"),
        }
    }
}

impl Theory {
    pub fn new(program: &'static Program) -> Self {
        let alignments = program.specification.is_empty().then(|| Alignments::of(program));
        let cells = Cells::all_in(program, alignments.as_ref());
        Self {
            program,
            pool: Pool::default(),
            functions: Functions::new(program, &cells),
            cells,
            alignments,
            axioms: RefCell::default(),
            built_in: RefCell::default(),
            doubts: RefCell::default(),
        }
    }

    pub fn axioms_of(&self, name: Name) -> Vec<Expr> {
        self.axioms.borrow().get(&name).cloned().unwrap_or_default()
    }

    pub fn doubt_about(&self, name: Name) -> Option<Cause> {
        self.doubts.borrow().get(&name).cloned()
    }

    /// Whether every meaning that its axioms allow is one that the program's logic allows.
    pub fn is_exact(&self, name: Name) -> bool {
        let functions = &self.program.specification.logic.functions;
        match self.built_in.borrow().iter().find(|(_, other)| **other == name) {
            Some((&BuiltIn::Logic(id, _), _)) => match functions[id].meaning {
                Meaning::Declared { .. } => {
                    // Two arrays with the same elements need not be one to the solver.
                    let mut parameters = functions[id]
                        .parameters
                        .iter()
                        .map(|&it| self.program.specification.logic.binders[it].ty);
                    functions[id].labels == 0
                        && parameters.all(|ty| ty != Type::Array)
                        && !matches!(functions[id].result, Type::Pointer { .. })
                }
                _ => self.functions.treatments[id] == Treatment::Folded,
            },
            Some((which, _)) => *which == BuiltIn::Element,
            None => self.doubt_about(name).is_none(),
        }
    }

    pub fn doubt(&self, application: Expr, cause: Cause) {
        self.doubts.borrow_mut().insert(self.name_in(application), cause);
    }

    /// Adds an axiom to the function that `application` applies.
    pub fn define(&self, application: Expr, axiom: Expr) {
        self.axioms.borrow_mut().entry(self.name_in(application)).or_default().push(axiom);
    }

    pub fn name_in(&self, application: Expr) -> Name {
        match *self.pool.shape(application) {
            Shape::Apply(name, _) => name,
            _ => unreachable!("only applications have names"),
        }
    }

    pub fn constant(&self, sort: Sort) -> Expr {
        self.pool.apply(self.pool.declare(Vec::new(), sort), [])
    }

    /// A constant that stands for `expr`, which has no free variable.
    pub fn abbreviate(&self, expr: Expr) -> Expr {
        if self.pool.shape(expr).operands().is_empty() {
            return expr;
        }
        let constant = self.constant(self.pool.sort(expr));
        self.define(constant, self.pool.eq(constant, expr));
        constant
    }

    /// Applies a built-in function. On its first use, `axioms` gets variables and its value on them.
    fn built_in(
        &self,
        which: BuiltIn,
        arguments: &[Expr],
        result: Sort,
        axioms: impl FnOnce(&[Expr], Expr) -> Vec<Expr>,
    ) -> Expr {
        let pool = &self.pool;
        let known = self.built_in.borrow().get(&which).copied();
        let name = known.unwrap_or_else(|| {
            let sorts = arguments.iter().map(|&argument| pool.sort(argument)).collect();
            let name = match which {
                BuiltIn::Logic(..) => pool.declare_users(sorts, result),
                _ => pool.declare(sorts, result),
            };
            self.built_in.borrow_mut().insert(which, name);
            let variables = pool.fresh_copies(arguments);
            let general = pool.apply(name, &variables[..]);
            axioms(&variables, general).into_iter().for_each(|axiom| self.define(general, axiom));
            name
        });
        pool.apply(name, arguments)
    }

    fn sort_of(&self, ty: Type) -> Sort {
        match ty {
            Type::Bool => Sort::Bool,
            Type::Integer | Type::Machine { .. } | Type::Pointer { .. } => Sort::Int,
            Type::Array => ARRAY,
            Type::Abstract(index) => Sort::Opaque(FIRST_FREE_SORT + 2 * index),
        }
    }

    /// A value of `ty` that is made of what `part` gives, the parts, and what the type says of them.
    pub fn assemble(
        &self,
        ty: Type,
        mut part: impl FnMut(Sort) -> Expr,
    ) -> (Value, Vec<Expr>, Expr) {
        let first = part(self.sort_of(ty));
        match ty {
            Type::Pointer { align } => {
                let index = part(Sort::Int);
                let offset = self.pool.times(index, self.alignment(align));
                let pointer = Value::Pointer(Pointer { object: first, offset });
                (pointer, vec![first, index], Expr::TRUE)
            }
            Type::Machine { bits, is_signed } => {
                (Value::Scalar(first), vec![first], self.fits(first, bits.into(), is_signed))
            }
            _ => (Value::Scalar(first), vec![first], Expr::TRUE),
        }
    }

    /// The inverse of [`assemble`](Self::assemble).
    fn disassemble(&self, ty: Type, value: Value) -> Vec<Expr> {
        match (ty, value) {
            (Type::Pointer { align }, Value::Pointer(Pointer { object, offset })) => {
                vec![object, self.pool.div(offset, self.pool.number(self.alignment(align)))]
            }
            _ => value.parts(),
        }
    }

    /// As much of `align` as the program promises.
    pub fn alignment(&self, align: u32) -> u32 {
        align.min(self.program.specification.access_alignment).max(1)
    }

    /// Of the offsets of a pointer variable.
    pub fn alignment_of(&self, variable: VariableId) -> u32 {
        let promised = self.program.specification.pointer_alignment.get(&variable);
        let evident = self.alignments.as_ref().map_or(1, |it| it.of_variable(variable));
        self.alignment(promised.copied().unwrap_or(1)).max(evident)
    }

    pub fn choose(&self, condition: Expr, then: Value, otherwise: Value) -> Value {
        let ite = |a, b| self.pool.ite(condition, a, b);
        match (then, otherwise) {
            (Value::Pointer(a), Value::Pointer(b)) => Value::Pointer(Pointer {
                object: ite(a.object, b.object),
                offset: ite(a.offset, b.offset),
            }),
            _ => Value::Scalar(ite(then.scalar(), otherwise.scalar())),
        }
    }

    pub fn equal(&self, left: Value, right: Value) -> Expr {
        self.pool.and(left.parts().into_iter().zip(right.parts()).map(|(a, b)| self.pool.eq(a, b)))
    }
}
