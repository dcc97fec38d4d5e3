//! The result of parsing: every table that ids point into.

use std::ops::Index;

use crate::tree::*;
use crate::types::Types;
use crate::{Name, Names, Sources, Target, acsl};

/// Typed translation units, not yet linked. Index it by any id of the tree, or by a [`Name`].
#[derive(Debug)]
pub struct Program {
    pub units: Vec<Unit>,
    pub types: Types,
    pub names: Names,
    pub sources: Sources,
    pub acsl: acsl::Specification,
    pub wrappers: Vec<Wrapper>,
    /// The text of the contract that each was made from.
    pub(crate) wrapped_clauses: Vec<Vec<u8>>,
    /// Whether it has `==>` or a quantifier of CBMC's, which no compiler takes.
    pub has_cbmc_expressions: bool,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) stmts: Vec<Stmt>,
    pub(crate) labels: Vec<Label>,
    pub(crate) strings: Vec<Vec<u8>>,
}

impl Program {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            units: Vec::new(),
            types: Types::new(target),
            names: Names::default(),
            sources: Sources::default(),
            acsl: acsl::Specification::default(),
            wrappers: Vec::new(),
            wrapped_clauses: Vec::new(),
            has_cbmc_expressions: false,
            symbols: Vec::new(),
            exprs: Vec::new(),
            stmts: Vec::new(),
            labels: Vec::new(),
            strings: Vec::new(),
        }
    }

    pub fn target(&self) -> &Target {
        self.types.target()
    }

    /// Every symbol of every unit, locals included.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = (SymbolId, &Symbol)> {
        self.symbols.iter().enumerate().map(|(index, symbol)| (SymbolId(index as u32), symbol))
    }

    /// Leaves the function only declared.
    pub fn take_definition(&mut self, id: SymbolId) -> Option<Box<Function>> {
        match std::mem::replace(&mut self.symbols[id.index()].definition, Definition::None) {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    /// Gives `id` the body that was taken from `old`, and its name and place. The linker keeps its own.
    pub fn define_as(&mut self, id: SymbolId, old: SymbolId, body: Box<Function>) {
        self.rename(id, self[old].name);
        let (span, ty, symbol) = (self[old].span, self[old].ty, &mut self.symbols[id.index()]);
        (symbol.span, symbol.ty, symbol.definition) = (span, ty, Definition::Function(body));
    }

    /// For reports. The linker keeps the old name.
    pub fn rename(&mut self, id: SymbolId, name: Name) {
        let symbol = &mut self.symbols[id.index()];
        symbol.attributes.asm_label.get_or_insert(std::mem::replace(&mut symbol.name, name));
    }

    /// Makes it external, and known to the linker by `label`.
    pub fn relabel(&mut self, id: SymbolId, label: &str) {
        let (label, symbol) = (self.names.intern(label.as_bytes()), &mut self.symbols[id.index()]);
        (symbol.linkage, symbol.attributes.asm_label) = (Linkage::External, Some(label));
    }

    /// Every expression of every unit, in no particular order.
    pub fn expressions(&self) -> impl Iterator<Item = (ExprId, &Expr)> {
        self.exprs.iter().enumerate().map(|(index, expr)| (ExprId(index as u32), expr))
    }

    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        self.stmts.iter()
    }

    /// A statement comes after those that it holds.
    pub fn statement_ids(&self) -> impl Iterator<Item = StmtId> + use<> {
        (0..self.stmts.len() as u32).map(StmtId)
    }

    /// The memory of a string literal, with its terminator, in the target's byte order.
    pub fn string(&self, id: StringId) -> &[u8] {
        &self.strings[id.index()]
    }

    /// The function that the `callee` of a call names, if the call is direct.
    pub fn callee(&self, mut callee: ExprId) -> Option<SymbolId> {
        loop {
            match self[callee].kind {
                ExprKind::Decay(inner) | ExprKind::AddressOf(inner) | ExprKind::Deref(inner) => {
                    callee = inner
                }
                ExprKind::Symbol(id) if self[id].storage == Storage::Function => return Some(id),
                _ => return None,
            }
        }
    }
}

macro_rules! index {
    ($($id:ty => $($table:ident).+: $item:ty),*) => {$(
        impl Index<$id> for Program {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$($table).+[id.index()]
            }
        }
    )*};
}
index!(
    UnitId => units: Unit,
    SymbolId => symbols: Symbol,
    ExprId => exprs: Expr,
    StmtId => stmts: Stmt,
    LabelId => labels: Label,
    acsl::TermId => acsl.terms: acsl::Term,
    acsl::BinderId => acsl.binders: acsl::Binder,
    acsl::FunctionId => acsl.functions: acsl::LogicFunction,
    acsl::ContractId => acsl.contracts: acsl::Contract
);

impl Index<Name> for Program {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.names[name]
    }
}
