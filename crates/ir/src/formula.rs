//! The logic of annotations: mathematical integers, quantifiers, and functions that read memory.
//!
//! A formula mentions no program variable. It is the body of a [`Function`], which a statement
//! applies to terms. Every formula has a value. Where that is not specified (a division by zero, a
//! load that is not valid or not written), it is some fixed function of the operands, on which no
//! proof or refutation may depend.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::{Access, BinderId, CheckId, FunctionId, SpanId, StaticId, Table};

#[derive(Clone, Debug, Default)]
pub struct Logic {
    pub binders: Table<BinderId, Binder>,
    pub functions: Table<FunctionId, Function>,
    /// Axioms and lemmas, in source order. A lemma may use every axiom, and earlier lemmas.
    pub facts: Vec<Fact>,
    /// The names of the types that are only declared. Each has at least one value.
    pub abstract_types: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Integer,
    /// The integers that fit. Operators treat them as any other integer, and never wrap.
    Machine {
        bits: u8,
        is_signed: bool,
    },
    /// Its offset is a multiple of `align`.
    Pointer {
        align: u32,
    },
    /// A map from all integers to integers.
    Array,
    /// An index into [`Logic::abstract_types`].
    Abstract(u32),
}

/// A parameter, or a variable of a quantifier or a `Let`.
#[derive(Clone, Debug)]
pub struct Binder {
    pub name: String,
    pub ty: Type,
}

/// A state of memory: the nth that the enclosing function, fact or case is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// A function or predicate. Its arguments and its body have the types that it declares: a front end
/// puts in a `Wrap` where an integer may not fit.
#[derive(Clone, Debug)]
pub struct Function {
    /// Empty for the formula of one annotation.
    pub name: String,
    pub span: Option<SpanId>,
    /// How many states of memory it takes.
    pub labels: u32,
    pub parameters: Vec<BinderId>,
    pub result: Type,
    pub meaning: Meaning,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// It may be recursive, alone or with others. Nothing says that the recursion ends.
    Defined(Formula),
    /// The least predicate of which the cases hold.
    Inductive(Vec<Case>),
    /// Known only through axioms. It depends on its arguments and on the bytes that it `reads`, or
    /// with `None` on all memory in its states.
    Declared { reads: Option<Vec<(Label, Region)>> },
}

/// Quantifiers and implications that end in an application of the predicate.
#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    pub labels: u32,
    pub formula: Formula,
}

/// A formula with no free variable, which holds for all states of memory.
#[derive(Clone, Debug)]
pub struct Fact {
    pub name: String,
    pub span: Option<SpanId>,
    pub labels: u32,
    pub formula: Formula,
    /// `None` for an axiom.
    pub check: Option<CheckId>,
    /// False for a lemma that is only to be checked.
    pub is_usable: bool,
}

/// `size` bytes from `start`, for each value of the binders that meets `guard`. It is empty where
/// `size` is not positive. A plain range has no binder.
#[derive(Clone, Debug)]
pub struct Region {
    pub binders: Vec<BinderId>,
    pub guard: Formula,
    pub start: Formula,
    pub size: Formula,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub node: Arc<Node>,
    /// The source that it stands for. Each conjunct has one, so that a diagnosis can name it.
    pub span: Option<SpanId>,
}

#[derive(Debug)]
pub enum Node {
    Bool(bool),
    Integer(BigInt),
    Null,
    /// The start of this object.
    Static(StaticId),
    Variable(BinderId),
    Not(Formula),
    Binary(Operator, Formula, Formula),
    Ite(Formula, Formula, Formula),
    /// The binder's value, and the formula in its scope.
    Let(BinderId, Formula, Formula),
    Quantified(Quantifier, Vec<BinderId>, Formula),
    Apply {
        function: FunctionId,
        labels: Vec<Label>,
        arguments: Vec<Formula>,
    },
    /// The integer of this machine type that is congruent to the value.
    Wrap {
        value: Formula,
        bits: u8,
        is_signed: bool,
    },
    /// The start of the object that a pointer is in.
    Base(Formula),
    /// How many bytes a pointer is past its base; it may be negative.
    Offset(Formula),
    /// `ty` is a pointer, or a machine integer of the access's width.
    Load {
        label: Label,
        pointer: Formula,
        access: Access,
        ty: Type,
    },
    /// The size of the object that a pointer is in.
    SizeOf(Label, Formula),
    /// It holds of any pointer if `size` is not positive.
    Bytes {
        state: ByteState,
        label: Label,
        pointer: Formula,
        size: Formula,
    },
    /// The pointer is the start of a live heap object.
    Freeable(Label, Formula),
    /// Two ranges, each a pointer and a size, share no byte.
    Separated([Formula; 2], [Formula; 2]),
    /// Outside the regions, each byte of each object that was alive at `since` and still is at
    /// `until` is the same at both.
    Unchanged {
        since: Label,
        until: Label,
        except: Vec<Region>,
    },
    /// A construct that Quod does not model, by name. Its value may depend on anything at all.
    Unmodelled(String, Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    Forall,
    Exists,
}

/// What is said of a range of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteState {
    /// Within one live object.
    Readable,
    /// Within one live object that is not read-only.
    Writable,
    /// Readable, and every bit has been written.
    Written,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    And,
    Or,
    Implies,
    /// On two values of any one type. Pointers are equal if their objects and offsets are.
    Eq,
    /// `Lt` and `Le` are on integers.
    Lt,
    Le,
    Add,
    Sub,
    Mul,
    /// `Div` and `Rem` truncate, as in C.
    Div,
    Rem,
    /// The bitwise operators are on two's complement of unbounded width.
    BitAnd,
    BitOr,
    BitXor,
    /// Times, and rounded down over, a power of two. A negative count is not specified.
    Shl,
    Shr,
    /// A pointer, and the number of bytes to move it by.
    Advance,
    /// An array, and an index.
    Element,
}

impl From<Node> for Formula {
    fn from(node: Node) -> Formula {
        Formula { node: Arc::new(node), span: None }
    }
}

impl Formula {
    pub fn truth(value: bool) -> Formula {
        Node::Bool(value).into()
    }

    pub fn integer(value: impl Into<BigInt>) -> Formula {
        Node::Integer(value.into()).into()
    }

    pub fn binary(operator: Operator, left: Formula, right: Formula) -> Formula {
        Node::Binary(operator, left, right).into()
    }

    pub fn at(self, span: SpanId) -> Formula {
        Formula { span: Some(span), ..self }
    }

    pub fn operands(&self) -> Vec<&Formula> {
        match &*self.node {
            Node::Bool(_) | Node::Integer(_) | Node::Null | Node::Static(_) => Vec::new(),
            Node::Variable(_) | Node::Unmodelled(..) => Vec::new(),
            Node::Not(a) | Node::Quantified(_, _, a) | Node::Wrap { value: a, .. } => vec![a],
            Node::Base(a) | Node::Offset(a) | Node::Load { pointer: a, .. } => vec![a],
            Node::SizeOf(_, a) | Node::Freeable(_, a) => vec![a],
            Node::Binary(_, a, b) | Node::Let(_, a, b) => vec![a, b],
            Node::Bytes { pointer, size, .. } => vec![pointer, size],
            Node::Ite(a, b, c) => vec![a, b, c],
            Node::Apply { arguments, .. } => arguments.iter().collect(),
            Node::Separated(left, right) => left.iter().chain(right).collect(),
            Node::Unchanged { except, .. } => except.iter().flat_map(Region::formulas).collect(),
        }
    }

    /// The same node, over other operands and in other states.
    pub fn rebuilt(
        &self,
        operand: &mut impl FnMut(&Formula) -> Formula,
        state: &impl Fn(Label) -> Label,
    ) -> Formula {
        let node = match &*self.node {
            Node::Bool(_) | Node::Integer(_) | Node::Null | Node::Static(_) => return self.clone(),
            Node::Variable(_) | Node::Unmodelled(..) => return self.clone(),
            Node::Not(a) => Node::Not(operand(a)),
            Node::Binary(operator, a, b) => Node::Binary(*operator, operand(a), operand(b)),
            Node::Ite(a, b, c) => Node::Ite(operand(a), operand(b), operand(c)),
            Node::Let(binder, a, b) => Node::Let(*binder, operand(a), operand(b)),
            Node::Quantified(kind, binders, a) => {
                Node::Quantified(*kind, binders.clone(), operand(a))
            }
            Node::Apply { function, labels, arguments } => Node::Apply {
                function: *function,
                labels: labels.iter().copied().map(state).collect(),
                arguments: arguments.iter().map(operand).collect(),
            },
            &Node::Wrap { ref value, bits, is_signed } => {
                Node::Wrap { value: operand(value), bits, is_signed }
            }
            Node::Base(a) => Node::Base(operand(a)),
            Node::Offset(a) => Node::Offset(operand(a)),
            &Node::Load { label, ref pointer, access, ty } => {
                Node::Load { label: state(label), pointer: operand(pointer), access, ty }
            }
            Node::SizeOf(label, a) => Node::SizeOf(state(*label), operand(a)),
            Node::Bytes { state: bytes, label, pointer, size } => Node::Bytes {
                state: *bytes,
                label: state(*label),
                pointer: operand(pointer),
                size: operand(size),
            },
            Node::Freeable(label, a) => Node::Freeable(state(*label), operand(a)),
            Node::Separated(a, b) => {
                Node::Separated(a.each_ref().map(&mut *operand), b.each_ref().map(operand))
            }
            Node::Unchanged { since, until, except } => {
                let region = |it: &Region| {
                    let [guard, start, size] = it.formulas().map(&mut *operand);
                    Region { binders: it.binders.clone(), guard, start, size }
                };
                let except = except.iter().map(region).collect();
                Node::Unchanged { since: state(*since), until: state(*until), except }
            }
        };
        Formula { node: Arc::new(node), span: self.span }
    }

    /// With `values` for some free variables, and other states for its own. No binder is renamed.
    pub fn instantiated(
        &self,
        values: &[(BinderId, Formula)],
        state: &impl Fn(Label) -> Label,
    ) -> Formula {
        let is_this = |(binder, _): &&(BinderId, Formula)| matches!(*self.node, Node::Variable(it) if it == *binder);
        match values.iter().find(is_this) {
            Some((_, value)) => value.clone(),
            None => self.rebuilt(&mut |operand| operand.instantiated(values, state), state),
        }
    }

    pub fn conjuncts(&self) -> Vec<&Formula> {
        match &*self.node {
            Node::Binary(Operator::And, a, b) => [a.conjuncts(), b.conjuncts()].concat(),
            _ => vec![self],
        }
    }

    /// Visits this formula and all within it, but not the bodies of the functions that it applies.
    pub fn walk<'f>(&'f self, visit: &mut impl FnMut(&'f Formula)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.walk(visit));
    }
}

impl Region {
    pub fn formulas(&self) -> [&Formula; 3] {
        [&self.guard, &self.start, &self.size]
    }
}

impl Meaning {
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Defined(body) => vec![body],
            Self::Inductive(cases) => cases.iter().map(|case| &case.formula).collect(),
            Self::Declared { reads } => {
                reads.iter().flatten().flat_map(|(_, region)| region.formulas()).collect()
            }
        }
    }
}
