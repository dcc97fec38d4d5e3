//! Declarations of variables, functions and typedefs.

use super::declarator::{Declarator, Naming};
use super::{Context, Parser, Result, Specifiers, StorageClass};
use crate::lex::{Tok, lex};
use crate::tree::*;
use crate::types::{TypeId, TypeKind};
use crate::typing::{Declaration, Meaning};
use crate::{Name, Span, prelude};

impl Parser<'_> {
    /// Reads a declaration or a function definition. What it executes is added to `statements`.
    pub(super) fn declaration(&mut self, statements: &mut Vec<StmtId>) -> Result<()> {
        if self.peek() == Tok::StaticAssert {
            return self.static_assertion();
        }
        if !self.at_type_name(0)
            && !matches!(self.peek(), Tok::Identifier | Tok::Star | Tok::LParen | Tok::LBracket)
        {
            return Err(self.expected("a declaration"));
        }
        let (start, outer_bindings) = (self.at, self.bindings.len());
        let mut contract = self.logic.pending_contract.take();
        let specifiers = self.specifiers()?;
        let mut is_first = true;
        while !is_first || self.peek() != Tok::Semicolon {
            let mut declarator = self.declarator(&specifiers, Naming::Named)?;
            if let (true, Some(function)) =
                (self.bindings.len() > outer_bindings, &mut self.function)
            {
                function.labels.open_barrier(self.at, "the scope of an array of variable length");
            }
            for binding in self.bindings.split_off(outer_bindings) {
                statements.push(
                    self.add_statement(StmtKind::Bind(binding), self.program[binding.value].span),
                );
            }
            if let (Some(name), Some(parameters)) = (declarator.name, &declarator.parameters) {
                self.cbmc_contract(name, declarator.ty, parameters)?;
            }
            let starts_body = |parameters: &mut Box<super::declarator::Parameters>| {
                self.peek() == Tok::LBrace
                    || !parameters.has_prototype
                        && !parameters.list.is_empty()
                        && self.at_type_name(0)
            };
            if is_first && let Some(parameters) = declarator.parameters.take_if(starts_body) {
                let parameters = *parameters;
                return self.function_definition(
                    start,
                    &specifiers,
                    &declarator,
                    parameters,
                    contract,
                );
            }
            let (name, parameters) = (declarator.name, declarator.parameters.take());
            if let Some(kind) = self.init_declarator(&specifiers, declarator)? {
                statements.push(self.add_statement(kind, self.span_from(start)));
            }
            if let Some(Meaning::Symbol(symbol)) = name.and_then(|name| self.scopes.lookup(name))
                && self.program[symbol].storage == Storage::Function
            {
                self.annotate_function(symbol, &parameters.unwrap_or_default(), contract.take())?;
            }
            is_first = false;
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        if let Some(contract) = contract {
            return Err(self.misplaced_contract(contract));
        }
        self.bindings.truncate(outer_bindings);
        self.expect(Tok::Semicolon)
    }

    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Result<Option<StmtKind>> {
        let Declarator { name, span, ty, attributes, .. } = declarator;
        let name = name.expect("the declarator is named");
        if specifiers.storage == Some(StorageClass::Typedef) {
            let types = &mut self.program.types;
            if let (true, TypeKind::Record(id)) = (attributes.transparent_union, types.kind(ty)) {
                types.records[id.index()].is_transparent = types.record(id).is_union;
            }
            let ty = attributes.symbol.align.map_or(ty, |align| types.aligned(ty, align));
            return self.declare_typedef(name, span, ty).map(|()| None);
        }
        let ty = self.ghost_if_due(ty);
        let is_definition = self.eat(Tok::Assign);
        if is_definition && self.program.types.is_function(ty) {
            return Err(self.error(span, "a function cannot have an initialiser"));
        }
        let is_static = !self.in_function() || specifiers.storage == Some(StorageClass::Static);
        let context = Context { in_static_initializer: is_static, ..self.context };
        let mut declaration =
            Declaration { name, span, ty, specifiers, attributes: &attributes, is_definition };
        let mut initializer = None;
        if specifiers.is_inferred {
            let value =
                self.within(context, |parser| parser.inferred_initializer(&mut declaration))?;
            initializer = Some(Initializer::Value(value));
        }
        let symbol = self.declare(&declaration)?;
        if is_definition && initializer.is_none() {
            initializer = Some(self.within(context, |parser| parser.initializer(symbol))?);
        }
        let is_automatic = self.program[symbol].storage == Storage::Automatic;
        if self.program[symbol].linkage == Linkage::None {
            self.require_complete(self.program[symbol].ty, span)?;
        }
        match initializer {
            Some(initializer) if !is_automatic => self.define_static(symbol, initializer)?,
            _ if is_automatic => {
                if let Some(Initializer::Value(value)) = initializer {
                    self.remember_if_const(symbol, value);
                }
                return Ok(Some(StmtKind::Declare { symbol, initializer }));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Reads the initialiser of an `__auto_type` variable, and gives the variable its type.
    fn inferred_initializer(&mut self, declaration: &mut Declaration) -> Result<ExprId> {
        if !declaration.is_definition || declaration.ty != declaration.specifiers.ty {
            return Err(
                self.error(declaration.span, "`__auto_type` needs a plain name and an initialiser")
            );
        }
        let value = self.assignment_value()?;
        let ty = self.object_type(self.program[value].ty);
        declaration.ty =
            self.program.types.qualified(ty, self.program.types.qualifiers(declaration.ty));
        self.assignable(value, ty)
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let span = self.bump();
        self.expect(Tok::LParen)?;
        let holds = self.constant_expression("a static assertion")? != 0;
        let message =
            if self.eat(Tok::Comma) { format!(": {}", self.text()?) } else { String::new() };
        self.expect(Tok::RParen)?;
        if !holds {
            return Err(self.error(span, format!("static assertion failed{message}")));
        }
        self.expect(Tok::Semicolon)
    }

    /// Declares a function that is used with no declaration in scope. Unless it `is_called`, it must
    /// be one of gcc's builtins.
    pub(super) fn declare_implicitly(
        &mut self,
        name: Name,
        span: Span,
        is_called: bool,
    ) -> Result<SymbolId> {
        if !is_called && !self.program[name].starts_with("__builtin_") {
            return Err(self.undeclared(name, span));
        }
        let symbol = match self.linked.get(&name) {
            Some(linked) => linked.symbol,
            None => {
                let (ty, attributes) = self.prelude_declaration(name)?.unwrap_or_else(|| {
                    (self.unprototyped_function(TypeId::INT), SymbolAttributes::default())
                });
                self.add_implicit_function(name, span, ty, attributes)
            }
        };
        self.scopes.declare(name, Meaning::Symbol(symbol));
        Ok(symbol)
    }

    fn prelude_declaration(&mut self, name: Name) -> Result<Option<(TypeId, SymbolAttributes)>> {
        let Some(text) = prelude::prototype(&self.program[name], &self.options.prelude) else {
            return Ok(None);
        };
        let lexed = lex(text.as_bytes(), self.dialect, &mut self.program.names);
        let file = self.program.sources.add_file("<prelude>".as_ref(), text.into_bytes());
        let start = self.program.sources.add_direct(file, &lexed);
        let resume = std::mem::replace(&mut self.at, start);
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers, Naming::Named)?;
        self.at = resume;
        let is_function = self.program.types.is_function(declarator.ty);
        Ok(is_function.then_some((declarator.ty, declarator.attributes.symbol)))
    }

    pub(super) fn undeclared(&self, name: Name, span: Span) -> Box<crate::Error> {
        let name = &self.program[name];
        let help = match name {
            "NULL" | "size_t" => "add `#include <stddef.h>`",
            "true" | "false" | "bool" => "add `#include <stdbool.h>`",
            "INT_MAX" | "INT_MIN" | "UINT_MAX" | "LONG_MAX" | "LONG_MIN" => {
                "add `#include <limits.h>`"
            }
            _ => "declare it before this use, or include the header that does",
        };
        Box::new(self.error(span, format!("`{name}` is not declared")).with_help(help))
    }
}
