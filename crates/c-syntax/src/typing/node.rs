//! Making expression nodes, and asking simple things of them.

use crate::parse::{Parser, Result};
use crate::tree::*;
use crate::types::*;
use crate::{ByteOrder, Span};

impl Parser<'_> {
    pub fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        let mut height = 0;
        kind.for_each_operand(|operand| height = height.max(self.height(operand)));
        self.heights.push(height + 1);
        ExprId::push(&mut self.program.exprs, Expr { kind, ty, span })
    }

    pub fn height(&self, expr: ExprId) -> u32 {
        self.heights[expr.index() - self.first_expr]
    }

    /// `value`, wrapped to the integer type `ty`.
    pub fn integer(&mut self, value: i128, ty: TypeId, span: Span) -> ExprId {
        let integer = self.program.types.integer(ty).expect("the type is an integer");
        self.add(ExprKind::Int(integer.truncate(value as u128)), ty, span)
    }

    pub fn add_string(&mut self, element: IntKind, units: &[u32], span: Span) -> ExprId {
        let target = self.program.target();
        let width = target.int_layout(element).size as usize;
        let mut bytes = Vec::with_capacity((units.len() + 1) * width);
        for unit in units.iter().chain(&[0]) {
            match target.byte_order {
                ByteOrder::Little => bytes.extend(&unit.to_le_bytes()[..width]),
                ByteOrder::Big => bytes.extend(&unit.to_be_bytes()[4 - width..]),
            }
        }
        let length = ArrayLength::Fixed(units.len() as u64 + 1);
        let ty = self.program.types.intern(TypeKind::Array(TypeId::int(element), length));
        let string = StringId::push(&mut self.program.strings, bytes);
        self.add(ExprKind::String(string), ty, span)
    }

    /// The code unit of type `element` at a byte offset into a string.
    pub fn code_unit(&self, string: StringId, element: TypeId, offset: u64) -> Option<i128> {
        let width = self.program.types.size_of(element)? as usize;
        let bytes =
            self.program.string(string).get(usize::try_from(offset).ok()?..)?.get(..width)?.iter();
        let append = |unit: i128, &byte: &u8| unit << 8 | i128::from(byte);
        Some(match self.program.target().byte_order {
            ByteOrder::Little => bytes.rfold(0, append),
            ByteOrder::Big => bytes.fold(0, append),
        })
    }

    /// An operation on complex numbers or vectors.
    pub fn unsupported(&mut self, operands: Vec<ExprId>, ty: TypeId, span: Span) -> ExprId {
        let mut types = operands.iter().map(|&operand| self.program[operand].ty).chain([ty]);
        let has_vector =
            types.any(|ty| matches!(self.program.types.kind(ty), TypeKind::Vector(..)));
        let what = if has_vector { "a vector operation" } else { "complex arithmetic" };
        self.add(ExprKind::Unsupported { what, operands }, ty, span)
    }

    pub fn is_complex_or_vector(&self, ty: TypeId) -> bool {
        matches!(self.program.types.kind(ty), TypeKind::Complex(_) | TypeKind::Vector(..))
    }

    /// Makes a hidden variable for `value`.
    pub fn bind(&mut self, description: &str, value: ExprId) -> Binding {
        let Expr { ty, span, .. } = self.program[value];
        Binding { symbol: self.add_unnamed(description, ty, Storage::Automatic, span), value }
    }

    pub fn after_bindings(&mut self, bindings: Vec<Binding>, value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        if bindings.is_empty() {
            value
        } else {
            self.add(ExprKind::Bind { bindings, value }, ty, span)
        }
    }

    pub fn has_effects(&self, expr: ExprId) -> bool {
        use ExprKind::*;
        let kind = &self.program[expr].kind;
        let mut found = matches!(kind, Assign { .. } | Update { .. } | Call { .. } | Builtin(..))
            || matches!(kind, Statements { .. } | Bind { .. } | Unsupported { .. });
        kind.for_each_operand(|operand| found = found || self.has_effects(operand));
        found
    }

    pub fn required_constant(&self, value: ExprId, what: &str) -> Result<i128> {
        (self.program.integer_constant(value)).ok_or_else(|| {
            self.error(self.program[value].span, format!("{what} needs an integer constant"))
        })
    }

    pub fn holds(&self, ty: TypeId, value: i128) -> bool {
        self.program.types.integer(ty).is_some_and(|integer| integer.holds(value))
    }

    /// A type as messages show it.
    pub fn quoted(&self, ty: TypeId) -> String {
        format!("`{}`", self.program.types.display(ty, &self.program.names))
    }

    /// The fault that `expr` is not of the `wanted` class of types.
    pub fn mistyped(&self, expr: ExprId, wanted: &str) -> Box<crate::Error> {
        let Expr { ty, span, .. } = self.program[expr];
        self.error(span, format!("expected {wanted}, found a value of type {}", self.quoted(ty)))
    }
}
