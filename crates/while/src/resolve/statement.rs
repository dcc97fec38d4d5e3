//! The names and types of statements, and what they write.

use super::{CallSite, Context, Resolver, Storage, Type, Variable};
use crate::error::{Error, Result};
use crate::syntax::{Call, ExpressionKind, File, Loop, Name, Statement, StatementKind as S};

impl<'f> Resolver<'f> {
    pub(super) fn statements(&mut self, statements: &'f [Statement]) -> Result {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'f Statement) -> Result {
        match &statement.kind {
            S::Skip => Ok(()),
            S::Assign { target, index, value } => {
                self.written(target)?;
                self.give_type(target, if index.is_some() { Type::Array } else { Type::Integer })?;
                index.iter().chain([value]).try_for_each(|it| self.expect(it, Type::Integer))
            }
            S::Call(call) => self.call(call),
            S::Block(statements) | S::Choose(statements) => self.statements(statements),
            S::If { arms, otherwise } => {
                for (condition, then) in arms {
                    self.expect(condition, Type::Bool)?;
                    self.statement(then)?;
                }
                otherwise.iter().try_for_each(|otherwise| self.statement(otherwise))
            }
            S::While(inner) => self.repetition(inner),
            S::Havoc(name) => self.written(name),
            S::Assume(it) | S::Assumed(it, _) | S::Assert(it) => {
                self.expect_in(Context::Annotation, it, Type::Bool)
            }
            S::Midcondition(it) => self.expect_in(Context::Midcondition, it, Type::Bool),
        }
    }

    fn written(&mut self, name: &'f Name) -> Result {
        self.variable(name)?;
        let slot = self.symbols.slot(name);
        let is_global = self.symbols.variable(slot).storage == Storage::Global;
        if is_global || self.symbols.type_of(slot) == Type::Array {
            self.effects.writes.insert(slot);
        }
        Ok(())
    }

    fn repetition(&mut self, Loop { condition, invariants, variant, body }: &'f Loop) -> Result {
        self.expect(condition, Type::Bool)?;
        invariants.iter().try_for_each(|it| self.expect_in(Context::Annotation, it, Type::Bool))?;
        let outer = self.measure;
        for term in variant {
            self.expect_in(Context::Annotation, term, Type::Integer)?;
            let name = Name { text: "V0".into(), span: term.span };
            let ty = Some(Type::Integer);
            let slot = self.new_variable(Variable { name, storage: Storage::Measure, ty });
            self.symbols.measures.insert(term.span, slot);
            self.measure = Some(slot).filter(|_| variant.len() == 1);
        }
        self.statement(body).map(|()| self.measure = outer)
    }

    fn call(&mut self, Call { target, procedure: name, arguments, span }: &'f Call) -> Result {
        let Some(&callee) = self.symbols.procedure_names.get(&name.text) else {
            return Err(match self.symbols.callee(name) {
                None => self.undefined("procedure", name),
                Some(_) => Error::at(name.span, format!("`{name}` is a function, not a procedure"))
                    .help(format!("use its value, as in `x := {name}(...)`")),
            });
        };
        let procedure = &self.file.procedures[callee];
        if let Some(target) = target {
            if procedure.result.is_none() {
                return Err(Error::at(name.span, format!("`{name}` has no result"))
                    .help("give it one with `returns r`, or call it without `:=`"));
            }
            self.written(target)?;
            self.give_type(target, Type::Integer)?;
        }
        self.arguments(name, &procedure.parameters, arguments)?;
        let arrays = procedure.parameters.iter().zip(arguments).filter_map(|(parameter, given)| {
            let ExpressionKind::Variable(array) = &given.kind else { return None };
            let [formal, actual] = [&parameter.name, array].map(|name| self.symbols.slot(name));
            parameter.is_array.then_some((formal, actual, given.span))
        });
        let arrays = arrays.collect();
        self.effects.calls.push(CallSite { callee, span: *span, arrays });
        Ok(())
    }
}

/// Each assumption has a name of its own, and each name in a result is one of them.
pub(super) fn assumption_names(file: &File) -> Result {
    let mut lines = rustc_hash::FxHashMap::default();
    for (name, _) in &file.assumptions {
        if let Some(line) = lines.insert(&name.text, name.span.start.line) {
            return Err(Error::at(name.span, format!("there is already an assumption `{name}`"))
                .help(format!("it is on line {line}; give each a name of its own")));
        }
    }
    let mut used = file.decorations.iter().flat_map(|it| &it.results).flatten();
    match used.find(|name| !lines.contains_key(&name.text)) {
        None => Ok(()),
        Some(name) => Err(Error::at(name.span, format!("there is no assumption `{name}`"))
            .help(format!("state it with `assumed F as {name}`"))),
    }
}
