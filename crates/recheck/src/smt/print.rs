//! Expressions as text.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::operator::NAMES;
use super::{Expr, Exprs, Form, Node, Op, Sort};

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "Bool"),
            Self::Bits(width) => write!(f, "(_ BitVec {width})"),
            Self::Int => write!(f, "Int"),
            Self::Array => write!(f, "(Array Int Int)"),
        }
    }
}

/// A constant, or the name that a script gives a node.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.form, self.sort) {
            (Form::Node(index), _) => write!(f, "e{index}"),
            (Form::Constant(value), Sort::Bool) => write!(f, "{}", value == 1),
            (Form::Constant(value), Sort::Bits(width)) => write!(f, "(_ bv{value} {width})"),
            (Form::Constant(value), _) if (value as i128) < 0 => {
                write!(f, "(- {})", value.wrapping_neg())
            }
            (Form::Constant(value), _) => write!(f, "{value}"),
        }
    }
}

impl Exprs {
    /// On one line, with shared parts repeated. `None` if that is longer than `limit`.
    pub fn term(&self, root: Expr, limit: usize) -> Option<String> {
        let mut texts: FxHashMap<Expr, String> = FxHashMap::default();
        for (expr, node) in self.cone(&[root], |_| true) {
            let operand = |it: Expr| texts.get(&it).cloned().unwrap_or_else(|| it.to_string());
            let text = self.application(&node, false, &operand);
            texts.insert(expr, Some(text).filter(|it| it.len() <= limit)?);
        }
        Some(texts.remove(&root).unwrap_or_else(|| root.to_string()))
    }

    /// A script that is satisfiable if one of the `conditions` can hold beside `fact`.
    pub fn script(&self, fact: Expr, conditions: &[Expr]) -> String {
        let (mut declarations, mut definitions, mut logic) = (BTreeSet::new(), String::new(), 0);
        for (expr, node) in self.cone(&[conditions, &[fact]].concat(), |_| true) {
            if let Op::Function(_) = node.op {
                let sorts = Vec::from_iter(node.operands.iter().map(|it| it.sort.to_string()));
                let name = self.head(&node, true);
                declarations.insert(format!(
                    "(declare-fun {name} ({}) {})\n",
                    sorts.join(" "),
                    expr.sort
                ));
                logic = logic.max(usize::from(!sorts.is_empty()));
            }
            if node.op == Op::Forall || matches!(expr.sort, Sort::Int | Sort::Array) {
                logic = 2;
            }
            if node.free == 0 {
                let _ = writeln!(
                    definitions,
                    "(define-fun {expr} () {} {})",
                    expr.sort,
                    self.definition(&node)
                );
            }
        }
        let (logic, declarations) =
            (["QF_BV", "QF_UFBV", "ALL"][logic], String::from_iter(declarations));
        let any = String::from_iter(conditions.iter().map(|it| format!(" {it}")));
        format!(
            "(set-logic {logic})\n{declarations}{definitions}(assert (and {fact} (or false false{any})))\n(check-sat)\n"
        )
    }

    /// A quantifier names the nodes of which its variable is the innermost free one.
    fn definition(&self, node: &Node) -> String {
        let (Op::Forall, &[variable, body]) = (node.op, &node.operands[..]) else {
            return self.application(node, true, &|it| it.to_string());
        };
        let own = self.node(variable).map_or(0, |it| it.free);
        let mut named = self.cone(&[body], |it| it.free & own != 0);
        named.retain(|(expr, it)| *expr != variable && it.free / 2 < own);
        let lets =
            named.iter().map(|(expr, it)| format!("(let (({expr} {})) ", self.definition(it)));
        let (lets, ends) = (String::from_iter(lets), ")".repeat(named.len()));
        format!("(forall (({variable} {})) {lets}{body}{ends})", variable.sort)
    }

    fn application(
        &self,
        node: &Node,
        is_script: bool,
        operand: &dyn Fn(Expr) -> String,
    ) -> String {
        let head = self.head(node, is_script);
        match (node.op, &node.operands[..]) {
            (_, []) => head,
            (Op::Forall, &[variable, body]) => {
                format!("(forall (({} {})) {})", operand(variable), variable.sort, operand(body))
            }
            (_, operands) => {
                format!(
                    "({head}{})",
                    String::from_iter(operands.iter().map(|&it| " ".to_owned() + &operand(it)))
                )
            }
        }
    }

    fn head(&self, node: &Node, is_script: bool) -> String {
        match node.op {
            Op::Extract { low, width } => format!("(_ extract {} {low})", low + width - 1),
            Op::Extend { by, is_signed: true } => format!("(_ sign_extend {by})"),
            Op::Extend { by, is_signed: false } => format!("(_ zero_extend {by})"),
            Op::ToBits(width) => format!("(_ int2bv {width})"),
            Op::Constant => format!("(as const {})", Sort::Array),
            Op::Bound(level) => format!("k{level}"),
            Op::Function(number) => {
                let name = &self.names.borrow().0[number as usize];
                let is_plain =
                    |it: &char| it.is_ascii_graphic() && !"|\\\"".contains(*it) || *it == ' ';
                let name = String::from_iter(name.chars().filter(is_plain));
                // Other characters must not make two names one, and nor must other sorts.
                let widths = node.operands.iter().map(|it| it.sort).chain([node.sort]).map(
                    |sort| match sort {
                        Sort::Bits(width) => format!(".{width}"),
                        other => format!(".{other:?}"),
                    },
                );
                match is_script {
                    true => format!("|{name} {number}{}|", String::from_iter(widths)),
                    false => format!("|{name}|"),
                }
            }
            op => {
                let names =
                    NAMES.iter().find(|it| it.0 == op).map_or(["forall"; 2], |it| [it.2, it.1]);
                names[usize::from(node.operands[0].width() > 0)].into()
            }
        }
    }
}
