//! Typed statements.

use super::{Binding, ExprId, Initializer, SymbolId};
use crate::ids::id;
use crate::{Name, Span};

id! { StmtId }
id! {
    /// A named label, a `case` or a `default`. It is placed by exactly one `StmtKind::Label`.
    LabelId
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Empty,
    /// A value, evaluated and dropped.
    Expr(ExprId),
    Block(Block),
    /// The declaration of an automatic variable is reached. A `static` one has no statement.
    Declare {
        symbol: SymbolId,
        initializer: Option<Initializer>,
    },
    /// Evaluates an array length, just before the declaration that holds it.
    Bind(Binding),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    /// The first clause comes before this statement, in a block that holds both.
    For {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    /// Jumps to a label within `body`, or past it. `value` is promoted; the cases are disjoint.
    Switch {
        value: ExprId,
        cases: Vec<Case>,
        default: Option<LabelId>,
        body: StmtId,
    },
    /// Marks a position; the statement that was labelled follows it in the same block.
    Label(LabelId),
    Goto(LabelId),
    /// `goto *pointer`.
    ComputedGoto(ExprId),
    Break,
    Continue,
    /// The value has the function's return type, even if that is `void`. It may be missing
    /// in any function.
    Return(Option<ExprId>),
    Asm(Box<Asm>),
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub statements: Vec<StmtId>,
    /// The automatic objects that end with this block, in order: variables, compound literals and
    /// the symbols of bindings. A jump into the block may skip their `Declare`.
    pub locals: Vec<SymbolId>,
}

/// `case low ... high`, inclusive; a plain case has `low == high`. They are bits of the switch
/// value's type, as in `ExprKind::Int`, and are ordered by its sign.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: u128,
    pub high: u128,
    pub label: LabelId,
}

#[derive(Clone, Debug)]
pub struct Label {
    /// `None` for `case` and `default`.
    pub name: Option<Name>,
    pub span: Span,
    pub address_taken: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Asm {
    pub template: String,
    /// Places.
    pub outputs: Vec<AsmOperand>,
    /// Values.
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Debug)]
pub struct AsmOperand {
    pub constraint: String,
    pub expr: ExprId,
}
