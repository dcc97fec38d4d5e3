//! Whether the logic is well typed, closed, and within its states of memory.

use super::{Checked, find, well_sized};
use crate::*;

const POINTER: Type = Type::Pointer { align: 1 };

/// All integers go together, and all pointers: that a value fits is the front end's to know.
fn family(ty: Type) -> Type {
    match ty {
        Type::Machine { .. } => Type::Integer,
        Type::Pointer { .. } => POINTER,
        other => other,
    }
}

/// Checks one function, case or fact.
pub(super) struct Typer<'a> {
    program: &'a Program,
    labels: u32,
    bound: Vec<BinderId>,
}

impl<'a> Typer<'a> {
    pub fn new(program: &'a Program, labels: u32) -> Self {
        Self { program, labels, bound: Vec::new() }
    }

    pub fn function(&mut self, id: FunctionId, function: &Function) -> Checked {
        self.span(function.span)?;
        self.exists(function.result)?;
        self.within(&function.parameters, |typer| match &function.meaning {
            Meaning::Defined(body) => typer.expect(body, function.result),
            Meaning::Declared { reads } => {
                reads.iter().flatten().try_for_each(|(label, region)| {
                    typer.label(*label).and_then(|()| typer.region(region))
                })
            }
            Meaning::Inductive(cases) => {
                require!(function.result == Type::Bool, "it is inductive, and not a predicate");
                cases.iter().try_for_each(|Case { name, labels, formula }| {
                    Typer::new(typer.program, *labels).expect(formula, Type::Bool)?;
                    require!(concludes(formula, id), "case {name} does not end in the predicate");
                    Ok(())
                })
            }
        })
    }

    pub fn fact(&mut self, fact: &Fact) -> Checked {
        self.span(fact.span)?;
        fact.check.map(|check| find(&self.program.checks, check)).transpose()?;
        self.expect(&fact.formula, Type::Bool)
    }

    fn span(&self, span: Option<SpanId>) -> Checked {
        span.map_or(Ok(()), |span| find(&self.program.sources.spans, span).map(drop))
    }

    fn exists(&self, ty: Type) -> Checked {
        let exists = match ty {
            Type::Machine { bits, .. } => (1..=128).contains(&bits),
            Type::Pointer { align } => align.is_power_of_two(),
            Type::Abstract(n) => (n as usize) < self.logic().abstract_types.len(),
            Type::Bool | Type::Integer | Type::Array => true,
        };
        require!(exists, "there is no type {ty:?}");
        Ok(())
    }

    fn logic(&self) -> &'a Logic {
        &self.program.specification.logic
    }

    fn label(&self, Label(label): Label) -> Checked {
        require!(label < self.labels, "there is no label L{label} among {}", self.labels);
        Ok(())
    }

    fn within<T>(
        &mut self,
        binders: &[BinderId],
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let outer = self.bound.len();
        for &binder in binders {
            let Binder { name, ty } = find(&self.logic().binders, binder)?;
            self.exists(*ty)?;
            require!(!self.bound[outer..].contains(&binder), "{name} is bound twice at once");
            self.bound.push(binder);
        }
        let result = check(self);
        self.bound.truncate(outer);
        result
    }

    fn region(&mut self, region: &Region) -> Checked {
        self.within(&region.binders, |typer| {
            typer.expect(&region.guard, Type::Bool)?;
            typer.range(&region.start, &region.size)
        })
    }

    fn range(&mut self, start: &Formula, size: &Formula) -> Checked {
        self.expect(start, POINTER).and_then(|()| self.expect(size, Type::Integer))
    }

    fn expect(&mut self, formula: &Formula, ty: Type) -> Checked {
        let (found, ty) = (family(self.type_of(formula)?), family(ty));
        require!(found == ty, "a formula is {found:?}, not {ty:?}");
        Ok(())
    }

    fn type_of(&mut self, formula: &Formula) -> Checked<Type> {
        use Type::{Bool, Integer};
        self.span(formula.span)?;
        match &*formula.node {
            Node::Bool(_) => Ok(Bool),
            Node::Integer(_) => Ok(Integer),
            Node::Null => Ok(POINTER),
            Node::Static(id) => find(&self.program.statics, *id).and(Ok(POINTER)),
            Node::Variable(id) => {
                let Binder { name, ty } = find(&self.logic().binders, *id)?;
                require!(self.bound.contains(id), "{name} is not bound");
                Ok(*ty)
            }
            Node::Not(a) => self.expect(a, Bool).and(Ok(Bool)),
            Node::Binary(operator, a, b) => {
                let found = family(self.type_of(a)?);
                let [left, right, result] = signature(*operator, found);
                require!(found == left, "{operator:?} does not take {found:?}");
                self.expect(b, right).and(Ok(result))
            }
            Node::Ite(condition, a, b) => {
                self.expect(condition, Bool)?;
                let ty = self.type_of(a)?;
                self.expect(b, ty).and(Ok(ty))
            }
            Node::Let(binder, value, body) => {
                self.expect(value, find(&self.logic().binders, *binder)?.ty)?;
                self.within(&[*binder], |typer| typer.type_of(body))
            }
            Node::Quantified(_, binders, body) => {
                self.within(binders, |typer| typer.expect(body, Bool)).and(Ok(Bool))
            }
            Node::Apply { function, labels, arguments } => {
                let function = find(&self.logic().functions, *function)?;
                takes(function, labels.len(), arguments.len())?;
                labels.iter().try_for_each(|&label| self.label(label))?;
                for (argument, &parameter) in arguments.iter().zip(&function.parameters) {
                    self.expect(argument, find(&self.logic().binders, parameter)?.ty)?;
                }
                Ok(function.result)
            }
            &Node::Wrap { ref value, bits, is_signed } => {
                self.exists(Type::Machine { bits, is_signed })?;
                self.expect(value, Integer).and(Ok(Integer))
            }
            Node::Unmodelled(_, ty) => self.exists(*ty).and(Ok(*ty)),
            node => self.type_in_memory(node),
        }
    }

    fn type_in_memory(&mut self, node: &Node) -> Checked<Type> {
        use Type::{Bool, Integer};
        match node {
            Node::Base(a) => self.expect(a, POINTER).and(Ok(POINTER)),
            Node::Offset(a) => self.expect(a, POINTER).and(Ok(Integer)),
            &Node::Load { label, ref pointer, access, ty } => {
                self.label(label).and(self.exists(ty)).and(well_sized(access))?;
                let fits = match ty {
                    Type::Machine { bits, .. } => bits == access.width,
                    Type::Pointer { .. } => {
                        access.shift == 0 && u32::from(access.width) == self.program.pointer_width
                    }
                    _ => false,
                };
                require!(fits, "a load of {} bits has the type {ty:?}", access.width);
                self.expect(pointer, POINTER).and(Ok(ty))
            }
            Node::SizeOf(label, a) => {
                self.label(*label).and(self.expect(a, POINTER)).and(Ok(Integer))
            }
            Node::Bytes { label, pointer, size, .. } => {
                self.label(*label).and(self.range(pointer, size)).and(Ok(Bool))
            }
            Node::Freeable(label, a) => {
                self.label(*label).and(self.expect(a, POINTER)).and(Ok(Bool))
            }
            Node::Separated([a, m], [b, n]) => self.range(a, m).and(self.range(b, n)).and(Ok(Bool)),
            Node::Unchanged { since, until, except } => {
                self.label(*since).and(self.label(*until))?;
                except.iter().try_for_each(|region| self.region(region)).and(Ok(Bool))
            }
            other => unreachable!("{other:?} is not about memory"),
        }
    }
}

pub(super) fn takes(function: &Function, labels: usize, arguments: usize) -> Checked {
    let name = if function.name.is_empty() { "the formula" } else { &function.name };
    let taken = function.parameters.len();
    require!(arguments == taken, "{name} takes {taken} arguments, not {arguments}");
    let taken = function.labels as usize;
    require!(labels == taken, "{name} takes {taken} labels, not {labels}");
    Ok(())
}

/// The types of the two operands and of the result.
fn signature(operator: Operator, left: Type) -> [Type; 3] {
    use {Operator::*, Type::*};
    match operator {
        And | Or | Implies => [Bool; 3],
        Eq => [left, left, Bool],
        Lt | Le => [Integer, Integer, Bool],
        Add | Sub | Mul | Div | Rem | BitAnd | BitOr | BitXor | Shl | Shr => [Integer; 3],
        Advance => [POINTER, Integer, POINTER],
        Element => [Array, Integer, Integer],
    }
}

fn concludes(case: &Formula, predicate: FunctionId) -> bool {
    match &*case.node {
        Node::Quantified(Quantifier::Forall, _, rest)
        | Node::Binary(Operator::Implies, _, rest)
        | Node::Let(_, _, rest) => concludes(rest, predicate),
        Node::Apply { function, .. } => *function == predicate,
        _ => false,
    }
}
