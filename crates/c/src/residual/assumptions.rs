//! `assumed P as a`, at each place where an assumption is made.

use quod_c_syntax::tree::{
    BinaryOp, Definition, ExprId, ExprKind, StmtId, StmtKind, SymbolId, UnaryOp,
};
use quod_c_syntax::types::{Qualifiers, TypeId};
use quod_ir::{CheckId, CheckKind};

use super::Residual;
use crate::compiled::Made;
use crate::lower::may_be_jumped_into;
use crate::plain::Plain;

pub fn flag(name: &str) -> String {
    format!("quod_{name}_kept")
}

impl Residual<'_> {
    pub(super) fn express_assumptions(&mut self) {
        for (id, name) in self.residue.names.clone() {
            let (flag, program) = (flag(&name), &self.compiled.program);
            let done = match self.compiled.origins.assumptions.get(&id) {
                Some(&Made::Exact(expression)) => self.exact(expression, &flag),
                Some(&Made::Rounds(statement, bound)) => self.rounds(statement, bound, &name),
                Some(&Made::Apart(function, pair)) => self.apart(function, pair, &flag),
                // It is written with the other annotations of its function.
                Some(&Made::Stated(statement)) => {
                    let clause = &self.tree.acsl.assertions[&statement];
                    let holds = Plain::new(self.tree, self.plain.names).now(clause.predicate);
                    holds.filter(|_| clause.behaviors.is_empty()).map(drop)
                }
                None => program.assumptions[id].check().and_then(|check| self.fits(check, &flag)),
            };
            self.expressed.extend(done.map(|()| id));
        }
    }

    fn fits(&mut self, check: CheckId, flag: &str) -> Option<()> {
        let (id, _) = self.tree.expressions().find(|(_, it)| {
            matches!(
                it.kind,
                ExprKind::Binary(..)
                    | ExprKind::Update { .. }
                    | ExprKind::Unary(UnaryOp::Negate, _)
            ) && !self.tree.sources.is_system(it.span)
                && self.checks_at(CheckKind::Overflow, it.span) == [check]
        })?;
        self.exact(id, flag)
    }

    /// The operands are evaluated twice, so they must have no effect.
    fn operand(&self, id: ExprId) -> Option<String> {
        let (tree, mut pending) = (self.tree, vec![id]);
        while let Some(expr) = pending.pop().map(|id| &tree[id]) {
            use ExprKind::*;
            let has_effect = matches!(
                expr.kind,
                Assign { .. }
                    | Update { .. }
                    | Call { .. }
                    | Builtin(..)
                    | Statements { .. }
                    | Bind { .. }
                    | Unsupported { .. }
            );
            if has_effect || tree.types.qualifiers(expr.ty).contains(Qualifiers::VOLATILE) {
                return None;
            }
            expr.kind.for_each_operand(|operand| pending.push(operand));
        }
        let text = tree.sources.expanded(tree[id].span)?;
        // A span leaves out the parentheses around its ends.
        let mut depths = text.chars().scan(0, |depth, c| {
            *depth += i32::from(c == '(') - i32::from(c == ')');
            Some(*depth)
        });
        let is_whole = depths.all(|depth| depth >= 0)
            && text.matches('(').count() == text.matches(')').count();
        is_whole.then_some(text)
    }

    fn converted(&self, id: ExprId, ty: TypeId) -> Option<String> {
        let (tree, text) = (self.tree, self.operand(id)?);
        let is_same = tree.types.unqualified(tree[id].ty) == ty
            && !matches!(tree[id].kind, ExprKind::Convert { explicit: false, .. });
        Some(if is_same {
            text
        } else {
            format!("({})({text})", self.plain.names.declaration(ty, "")?)
        })
    }

    fn exact(&mut self, id: ExprId, flag: &str) -> Option<()> {
        let (tree, types) = (self.tree, &self.tree.types);
        let fits = |operation: &str, [a, b]: [&str; 2], ty: TypeId| {
            let name = self.plain.names.declaration(types.unqualified(ty), "");
            let name = name.filter(|name| {
                types.is_integer(ty) && !types.is_bool(ty) && !name.starts_with("enum")
            })?;
            Some(format!("!__builtin_{operation}_overflow({a}, {b}, &({name}){{0}})"))
        };
        let operation = |op| match op {
            BinaryOp::Add => Some("add"),
            BinaryOp::Sub => Some("sub"),
            BinaryOp::Mul => Some("mul"),
            _ => None,
        };
        let (ty, span) = (tree[id].ty, tree[id].span);
        let holds = match tree[id].kind {
            ExprKind::Binary(op, a, b) => {
                fits(operation(op)?, [&self.converted(a, ty)?, &self.converted(b, ty)?], ty)?
            }
            ExprKind::Unary(_, a) => fits("sub", ["0", &self.converted(a, ty)?], ty)?,
            ExprKind::Convert { operand, .. } => fits("add", [&self.operand(operand)?, "0"], ty)?,
            ExprKind::Update { op, target, value, computation, .. } => {
                // The 1 of `++` and `--` has no text, and takes the place of the whole.
                let step = if tree[value].span == span {
                    "1".into()
                } else {
                    self.converted(value, computation)?
                };
                let operands = [&*self.converted(target, computation)?, &*step];
                let own = fits(operation(op)?, operands, computation)?;
                let stored = fits(operation(op)?, operands, tree[target].ty)?;
                if own == stored { own } else { format!("{own} && {stored}") }
            }
            _ => return None,
        };
        self.edit(span, format!("(QUOD_ASSUMED({holds}, {flag}), "), ")");
        Some(())
    }

    fn rounds(&mut self, statement: StmtId, bound: u32, name: &str) -> Option<()> {
        let tree = self.tree;
        let (StmtKind::While { body, .. }
        | StmtKind::DoWhile { body, .. }
        | StmtKind::For { body, .. }) = tree[statement].kind
        else {
            return None;
        };
        if may_be_jumped_into(tree, statement) {
            return None;
        }
        let counter = format!("quod_{name}_rounds");
        self.edit(
            tree[body].span,
            format!("{{ QUOD_ASSUMED({counter}++ < {bound}, {}); ", flag(name)),
            " }",
        );
        self.edit(tree[statement].span, format!("{{ unsigned {counter} = 0; "), " }");
        Some(())
    }

    fn apart(&mut self, function: SymbolId, pair: [SymbolId; 2], flag: &str) -> Option<()> {
        let tree = self.tree;
        let Definition::Function(definition) = &tree[function].definition else { return None };
        let [a, b] = pair.map(|id| match definition.parameters.contains(&id) {
            true => tree[tree[id].name].to_owned(),
            false => format!("&{}", &tree[tree[id].name]),
        });
        self.edit(
            tree[definition.body].span.start(),
            "",
            format!("\n    QUOD_ASSUMED(QUOD_DIFFERENT_OBJECTS({a}, {b}), {flag});"),
        );
        Some(())
    }
}
