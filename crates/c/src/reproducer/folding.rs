//! Keeps the compiler from simplifying the faulty operation away, which it does even without
//! optimisation: to `a - b != 0`, say, or `INT_MAX + 1`, or a read whose value is dropped.

use quod_c_syntax::tree::*;
use quod_c_syntax::{Edit, Location, Program as Tree, Span};
use quod_ir::CheckKind;

use super::Writer;

impl Writer<'_> {
    pub(super) fn prevent_folding(&mut self) {
        let tree = self.tree;
        for (id, expr) in tree.expressions() {
            let operand = match (self.check.kind, &expr.kind) {
                (CheckKind::Overflow, &ExprKind::Unary(UnaryOp::Negate, operand))
                | (
                    CheckKind::Overflow,
                    &ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, operand, _),
                ) => Some(operand),
                (CheckKind::Pointer, ExprKind::Load(_)) => None,
                _ => continue,
            };
            if !tree.types.is_scalar(expr.ty) || !self.is_at_check(expr.span) {
                continue;
            }
            let is_constant = operand.is_some() && is_constant(tree, id);
            let may_fold =
                if operand.is_some() { !is_stored(tree, id) } else { is_dropped(tree, id) };
            if is_constant || may_fold {
                self.make_opaque(expr.span);
            }
            if let Some(operand) = operand.filter(|_| is_constant) {
                self.make_opaque(tree[operand].span);
            }
        }
    }

    /// Whether `span` is that of the check, in the body of a function.
    fn is_at_check(&self, span: Span) -> bool {
        let holds_span = |symbol: &Symbol| matches!(&symbol.definition, Definition::Function(function) if function.span.to(span) == function.span);
        self.is_check_place(span) && self.tree.symbols().any(|(_, symbol)| holds_span(symbol))
    }

    pub(super) fn is_check_place(&self, span: Span) -> bool {
        self.is_at(span, self.check)
    }

    pub(super) fn is_at(&self, span: Span, check: &quod_ir::Check) -> bool {
        let (sources, check) = (&self.tree.sources, self.program.sources.spans[check.span]);
        !sources.is_system(span) && {
            let Location { file, line, column, end_line, end_column } = sources.locate(span);
            (line, column, end_line, end_column)
                == (check.line, check.column, check.end_line, check.end_column)
                && sources.path(file) == self.program.sources.files[check.file].path
        }
    }

    fn make_opaque(&mut self, span: Span) {
        // Adding zero makes a bit-field a value that can be declared.
        let before = "({ volatile __auto_type quod_value = (".into();
        self.edits.push(Edit { span, before, after: ") + 0; quod_value; })".into() });
    }
}

fn is_constant(tree: &Tree, id: ExprId) -> bool {
    let mut pending = vec![id];
    while let Some(id) = pending.pop() {
        match tree[id].kind {
            ExprKind::Int(_) => {}
            ExprKind::Unary(_, operand) | ExprKind::Convert { operand, .. } => {
                pending.push(operand)
            }
            ExprKind::Binary(_, left, right) => pending.extend([left, right]),
            _ => return false,
        }
    }
    true
}

/// Whether the value goes, as it is, to where the compiler does not look through it.
fn is_stored(tree: &Tree, id: ExprId) -> bool {
    let is_product = matches!(tree[id].kind, ExprKind::Binary(BinaryOp::Mul, ..));
    let in_expression = tree.expressions().any(|(_, parent)| match &parent.kind {
        ExprKind::Assign { value, .. } => *value == id,
        ExprKind::Call { arguments, .. } => arguments.contains(&id),
        ExprKind::Binary(BinaryOp::Div | BinaryOp::Shr, left, _) => *left == id && !is_product,
        _ => false,
    });
    in_expression
        || tree.statements().any(|statement| {
            matches!(statement.kind, StmtKind::Return(Some(value))
                | StmtKind::Declare { initializer: Some(Initializer::Value(value)), .. } if value == id)
        })
}

fn is_dropped(tree: &Tree, id: ExprId) -> bool {
    let in_expression = tree.expressions().any(|(_, parent)| {
        matches!(parent.kind, ExprKind::Comma(operand, _)
            | ExprKind::Convert { conversion: Conversion::ToVoid, operand, .. } if operand == id)
    });
    in_expression
        || tree
            .statements()
            .any(|statement| matches!(statement.kind, StmtKind::Expr(value) if value == id))
}
