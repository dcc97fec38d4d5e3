//! Function definitions.

use super::declarator::{Declarator, Naming, Parameters};
use super::jump::{Labels, Switch};
use super::{Parser, Result, Specifiers, StorageClass};
use crate::Name;
use crate::lex::Tok;
use crate::tree::*;
use crate::types::{Signature, TypeId};
use crate::typing::{Declaration, Meaning};

/// The state of the function whose body is being read.
pub(super) struct Body {
    pub name: Name,
    pub result: TypeId,
    pub is_variadic: bool,
    pub labels: Labels,
    pub switches: Vec<Switch>,
    pub open_loops: u32,
    /// The object that `__func__` names, once it is used.
    pub name_string: Option<ExprId>,
}

impl Parser<'_> {
    pub(super) fn body(&mut self) -> &mut Body {
        self.function.as_mut().expect("statements are read only in functions")
    }

    pub(super) fn function_definition(
        &mut self,
        start: u32,
        specifiers: &Specifiers,
        declarator: &Declarator,
        mut parameters: Parameters,
        contract: Option<u32>,
    ) -> Result<()> {
        let &Declarator { span, mut ty, ref attributes, .. } = declarator;
        let name = declarator.name.expect("the declarator is named");
        if self.in_function() {
            let error = self.error(span, "nested functions are not supported");
            return Err(Box::new(
                error.with_help("move it to file scope, or look for a missing `}` above"),
            ));
        }
        if specifiers.storage == Some(StorageClass::Typedef) {
            return Err(self.error(span, "a typedef cannot have a body"));
        }
        let result = self.program.types.signature(ty).expect("it has parameters").result;
        if !self.program.types.is_void(result) {
            self.require_complete(result, span)?;
        }
        if !parameters.has_prototype {
            self.old_style_parameters(&mut parameters)?;
            ty = self.earlier_prototype(name, result, &parameters).unwrap_or(ty);
        }
        let symbol = self.declare(&Declaration {
            name,
            span,
            ty,
            specifiers,
            attributes,
            is_definition: true,
        })?;

        self.annotate_function(symbol, &parameters, contract)?;
        self.logic.function = Some(symbol);
        self.function = Some(Body {
            name,
            result,
            is_variadic: self
                .program
                .types
                .signature(ty)
                .is_some_and(|signature| signature.variadic),
            labels: Labels::default(),
            switches: Vec::new(),
            open_loops: 0,
            name_string: None,
        });
        self.scopes.reopen(std::mem::take(&mut parameters.scope));
        let symbols = self.parameter_symbols(&parameters)?;
        let body_start = self.at;
        let mut block = Block::default();
        for binding in parameters.bindings {
            self.locals.push(binding.symbol);
            block.statements.push(
                self.add_statement(StmtKind::Bind(binding), self.program[binding.value].span),
            );
        }
        self.block_items(&mut block.statements)?;
        block.locals = std::mem::take(&mut self.locals);
        self.scopes.close();
        let labels = self.placed_labels()?;
        self.function = None;

        let body = self.add_statement(StmtKind::Block(block), self.span_from(body_start));
        let function = Function {
            parameters: symbols,
            body,
            labels,
            inline_only: false,
            span: self.span_from(start),
        };
        self.program.symbols[symbol.index()].definition = Definition::Function(Box::new(function));
        Ok(())
    }

    /// Reads the declarations between the list of names and the body.
    fn old_style_parameters(&mut self, parameters: &mut Parameters) -> Result<()> {
        self.scopes.open();
        while self.at_type_name(0) {
            let specifiers = self.parameter_specifiers()?;
            loop {
                let declared = self.parameter(&specifiers, Naming::Named)?;
                match parameters.list.iter_mut().find(|listed| listed.name == declared.name) {
                    Some(listed) => *listed = declared,
                    None => {
                        return Err(self.error(declared.span, "the function has no such parameter"));
                    }
                }
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
            self.expect(Tok::Semicolon)?;
        }
        for parameter in &parameters.list {
            if let Some(name) = parameter.name.filter(|&name| self.scopes.innermost(name).is_none())
            {
                self.scopes.declare(name, Meaning::Parameter(parameter.ty, parameter.span));
            }
        }
        parameters.scope = self.scopes.close_keeping();
        parameters.bindings = std::mem::take(&mut self.bindings);
        self.locals.clear();
        Ok(())
    }

    /// The type that an old-style definition has if a prototype came before it. As in gcc, that
    /// may give each parameter its declared type or its promoted one.
    fn earlier_prototype(
        &mut self,
        name: Name,
        result: TypeId,
        parameters: &Parameters,
    ) -> Option<TypeId> {
        let earlier = &self.program[self.linked.get(&name)?.symbol];
        let signature =
            self.program.types.signature(earlier.ty).filter(|s| s.has_prototype)?.clone();
        let types = &mut self.program.types;
        let listed = parameters.list.iter().enumerate().map(|(index, parameter)| {
            let declared = types.unqualified(parameter.ty);
            let is_exact =
                signature.parameters.get(index).is_some_and(|&ty| types.compatible(ty, declared));
            if is_exact { declared } else { types.promoted_argument(declared) }
        });
        let parameters = listed.collect();
        Some(types.function(Signature { result, parameters, ..signature }))
    }

    fn parameter_symbols(&mut self, parameters: &Parameters) -> Result<Vec<SymbolId>> {
        let mut symbols = Vec::with_capacity(parameters.list.len());
        for parameter in &parameters.list {
            self.require_complete(parameter.ty, parameter.span)?;
            let name =
                parameter.name.unwrap_or_else(|| self.program.names.intern(b"(unnamed parameter)"));
            symbols.push(match self.scopes.innermost(name) {
                Some(Meaning::Symbol(symbol)) if symbols.contains(&symbol) => {
                    return Err(self.error(parameter.span, "this parameter is listed twice"));
                }
                Some(Meaning::Symbol(symbol)) => symbol,
                _ => self.add_parameter(name, parameter.ty, parameter.span),
            });
        }
        Ok(symbols)
    }
}
