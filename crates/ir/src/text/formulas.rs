//! Reading formulas.

use super::declarations::{Parser, access, find};
use super::line::{Line, Parsed};
use super::names::name_of;
use crate::*;

/// Formulas have no abbreviations, so they may nest deeper than terms.
const MAX_DEPTH: usize = 500;

/// The binders in scope, outermost first, with their labels.
pub(super) type Scope = Vec<(String, BinderId)>;

pub(super) fn logic_type(line: &mut Line) -> Parsed<Type> {
    line.take("a type", |token| match &*token.text {
        "bool" => Some(Type::Bool),
        "int" => Some(Type::Integer),
        "array" => Some(Type::Array),
        text => match text.split_once('.') {
            Some(("pointer", align)) => Some(Type::Pointer { align: align.parse().ok()? }),
            Some(("abstract", number)) => Some(Type::Abstract(number.parse().ok()?)),
            _ => machine(text).map(|(bits, is_signed)| Type::Machine { bits, is_signed }),
        },
    })
}

fn machine(text: &str) -> Option<(u8, bool)> {
    Some((text.strip_prefix(['i', 'u'])?.parse().ok()?, text.starts_with('i')))
}

pub(super) fn label(line: &mut Line) -> Parsed<Label> {
    line.take("a label such as L0", |token| token.text.strip_prefix('L')?.parse().ok().map(Label))
}

impl Parser {
    /// `(name type, name type)`, which it puts in scope.
    pub(super) fn binders(&mut self, line: &mut Line, scope: &mut Scope) -> Parsed<Vec<BinderId>> {
        line.list(|line| {
            let label = line.name()?;
            let binder = Binder { name: name_of(&label).into(), ty: logic_type(line)? };
            let id = self.program.specification.logic.binders.push(binder);
            scope.push((label, id));
            Ok(id)
        })
    }

    pub(super) fn region(
        &mut self,
        line: &mut Line,
        scope: &mut Scope,
        depth: usize,
    ) -> Parsed<Region> {
        line.expect("(").and_then(|()| line.expect("region"))?;
        let (outer, binders) = (scope.len(), self.binders(line, scope)?);
        let mut next = || self.formula(line, scope, depth + 1);
        let region = Region { binders, guard: next()?, start: next()?, size: next()? };
        scope.truncate(outer);
        line.expect(")").and(Ok(region))
    }

    pub(super) fn formula(
        &mut self,
        line: &mut Line,
        scope: &mut Scope,
        depth: usize,
    ) -> Parsed<Formula> {
        if !line.eat("(") {
            return self.leaf(line, scope).map(Formula::from);
        } else if depth > MAX_DEPTH {
            return Err(format!("a formula nests more than {MAX_DEPTH} deep"));
        }
        let outer = scope.len();
        let node = self.node(line, scope, depth)?;
        scope.truncate(outer);
        let span = self.span(line)?;
        line.expect(")").and(Ok(Formula { node: node.into(), span }))
    }

    fn leaf(&self, line: &mut Line, scope: &Scope) -> Parsed<Node> {
        line.take("a constant or a bound variable", |token| {
            let variable = scope.iter().rfind(|(label, _)| *label == token.text);
            let variable = variable.map(|&(_, id)| Node::Variable(id));
            match &*token.text {
                _ if token.is_quoted => variable,
                "true" | "false" => Some(Node::Bool(token.text == "true")),
                "null" => Some(Node::Null),
                text => match text.strip_prefix('@') {
                    Some(object) => {
                        let numbered =
                            object.parse().ok().and_then(|it| self.program.static_of(it));
                        numbered.or(self.statics.get(object).copied()).map(Node::Static)
                    }
                    None => variable.or_else(|| text.parse().ok().map(Node::Integer)),
                },
            }
        })
    }

    fn node(&mut self, line: &mut Line, scope: &mut Scope, depth: usize) -> Parsed<Node> {
        macro_rules! next {
            () => {
                self.formula(line, scope, depth + 1)?
            };
        }
        if let Ok(operator) = line.keyword() {
            return Ok(Node::Binary(operator, next!(), next!()));
        } else if let Ok(quantifier) = line.keyword() {
            return Ok(Node::Quantified(quantifier, self.binders(line, scope)?, next!()));
        } else if let Ok(state) = line.keyword() {
            return Ok(Node::Bytes { state, label: label(line)?, pointer: next!(), size: next!() });
        }
        Ok(match &*line.name()? {
            "just" => self.leaf(line, scope)?,
            "not" => Node::Not(next!()),
            "ite" => Node::Ite(next!(), next!(), next!()),
            "let" => match (next!(), &self.binders(line, scope)?[..]) {
                (value, &[binder]) => Node::Let(binder, value, next!()),
                _ => return Err("`let` binds one variable".into()),
            },
            "apply" => {
                let function = find(&self.functions, "logic function", line)?;
                let labels = line.optional("in", |line| line.list(label))?.unwrap_or_default();
                let mut arguments = Vec::new();
                while !line.is_done() && !line.has(0, ")") {
                    arguments.push(next!());
                }
                Node::Apply { function, labels, arguments }
            }
            "wrap" => {
                let (bits, is_signed) =
                    line.take("a machine type", |token| machine(&token.text))?;
                Node::Wrap { bits, is_signed, value: next!() }
            }
            "base" => Node::Base(next!()),
            "offset" => Node::Offset(next!()),
            "load" => {
                let (label, ty) = (label(line)?, logic_type(line)?);
                let width = match ty {
                    Type::Machine { bits, .. } => bits.into(),
                    _ => self.program.pointer_width,
                };
                Node::Load { label, ty, access: access(line, width)?, pointer: next!() }
            }
            "size-of" => Node::SizeOf(label(line)?, next!()),
            "freeable" => Node::Freeable(label(line)?, next!()),
            "separated" => Node::Separated([next!(), next!()], [next!(), next!()]),
            "unchanged" => {
                let (since, until, mut except) = (label(line)?, label(line)?, Vec::new());
                while line.has(0, "(") {
                    except.push(self.region(line, scope, depth)?);
                }
                Node::Unchanged { since, until, except }
            }
            "unmodelled" => Node::Unmodelled(name_of(&line.name()?).into(), logic_type(line)?),
            other => return Err(format!("`{other}` is not an operator of formulas")),
        })
    }
}
