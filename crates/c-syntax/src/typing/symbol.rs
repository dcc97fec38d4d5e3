//! Declaring symbols, and merging the declarations of one (C17 6.2.2, 6.9.2).

use super::Meaning;
use crate::parse::{Attributes, Parser, Result, Specifiers, StorageClass};
use crate::tree::*;
use crate::types::*;
use crate::{Error, Name, Span};

pub(crate) struct Declaration<'a> {
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    pub specifiers: &'a Specifiers,
    pub attributes: &'a Attributes,
    /// Whether it has an initialiser or a body.
    pub is_definition: bool,
}

/// A symbol with linkage, and what its declarations at file scope have said of inlining.
pub(crate) struct Linked {
    pub symbol: SymbolId,
    /// C99: whether each is `inline` without `extern`.
    always_plain_inline: bool,
    /// GNU C89: whether one is `inline` without `extern`, or defines it without `inline`.
    gnu_external: bool,
    gnu_inline: bool,
}

impl Parser<'_> {
    fn add_symbol(
        &mut self,
        name: Name,
        ty: TypeId,
        storage: Storage,
        linkage: Linkage,
        span: Span,
    ) -> SymbolId {
        let symbol = Symbol {
            name,
            ty,
            span,
            unit: self.unit,
            storage,
            linkage,
            definition: Definition::None,
            is_used: false,
            address_taken: false,
            is_system: self.program.sources.is_system(span),
            is_implicit: false,
            extra_size: 0,
            attributes: SymbolAttributes::default(),
        };
        let symbol = SymbolId::push(&mut self.program.symbols, symbol);
        if self.context.is_ghost || self.program.types.qualifiers(ty).contains(Qualifiers::GHOST) {
            self.program.acsl.ghost_symbols.insert(symbol);
        }
        match storage {
            Storage::Automatic if self.in_function() => self.locals.push(symbol),
            Storage::Automatic | Storage::Parameter => {}
            Storage::Static | Storage::Function => {
                self.program.units[self.unit.index()].symbols.push(symbol)
            }
        }
        if linkage != Linkage::None {
            let gnu_inline = !self.dialect.c99;
            self.linked.insert(
                name,
                Linked { symbol, always_plain_inline: true, gnu_external: false, gnu_inline },
            );
        }
        symbol
    }

    pub fn add_unnamed(
        &mut self,
        description: &str,
        ty: TypeId,
        storage: Storage,
        span: Span,
    ) -> SymbolId {
        let name = self.program.names.intern(description.as_bytes());
        let symbol = self.add_symbol(name, ty, storage, Linkage::None, span);
        self.program.symbols[symbol.index()].is_used = true;
        symbol
    }

    pub fn add_parameter(&mut self, name: Name, ty: TypeId, span: Span) -> SymbolId {
        let symbol = self.add_symbol(name, ty, Storage::Parameter, Linkage::None, span);
        self.scopes.redefine(name, Meaning::Symbol(symbol));
        symbol
    }

    pub fn add_implicit_function(
        &mut self,
        name: Name,
        span: Span,
        ty: TypeId,
        attributes: SymbolAttributes,
    ) -> SymbolId {
        let id = self.add_symbol(name, ty, Storage::Function, Linkage::External, span);
        self.program.acsl.ghost_symbols.remove(&id);
        let symbol = &mut self.program.symbols[id.index()];
        (symbol.is_implicit, symbol.attributes) = (true, attributes);
        id
    }

    pub fn unprototyped_function(&mut self, result: TypeId) -> TypeId {
        self.program.types.function(Signature {
            result,
            parameters: Vec::new(),
            variadic: false,
            has_prototype: false,
        })
    }

    /// Declares a name that the innermost scope must not have yet.
    pub fn declare_new(&mut self, name: Name, span: Span, meaning: Meaning) -> Result<()> {
        if self.scopes.innermost(name).is_some() {
            return Err(self.error(
                span,
                format!("`{}` is already declared in this scope", &self.program[name]),
            ));
        }
        self.scopes.declare(name, meaning);
        Ok(())
    }

    pub fn declare_typedef(&mut self, name: Name, span: Span, ty: TypeId) -> Result<()> {
        match self.scopes.innermost(name) {
            Some(Meaning::Typedef(earlier)) if self.program.types.compatible(earlier, ty) => Ok(()),
            _ => self.declare_new(name, span, Meaning::Typedef(ty)),
        }
    }

    pub fn declare(&mut self, declaration: &Declaration) -> Result<SymbolId> {
        let &Declaration { name, span, ty, specifiers, attributes, is_definition } = declaration;
        let is_function = self.program.types.is_function(ty);
        let is_extern = specifiers.storage == Some(StorageClass::Extern);
        let is_static = specifiers.storage == Some(StorageClass::Static);
        let is_local = self.in_function();
        let fault = if is_local && is_extern && is_definition {
            Some("an `extern` variable in a function cannot have an initialiser")
        } else if !is_local
            && specifiers.storage == Some(StorageClass::Automatic)
            && attributes.symbol.asm_label.is_none()
        {
            Some("only a local variable can be `auto` or `register`")
        } else if is_local && is_static && is_function {
            Some("a function cannot be declared `static` in a block")
        } else if (is_static || is_extern) && self.program.types.is_variable_length(ty) {
            Some("the length of a static array must be a constant")
        } else {
            None
        };
        if let Some(fault) = fault {
            return Err(self.error(span, fault));
        }
        let id = if is_function || is_extern || !is_local {
            self.declare_linked(declaration)?
        } else {
            let storage = if is_static { Storage::Static } else { Storage::Automatic };
            let id = self.add_symbol(name, ty, storage, Linkage::None, span);
            self.declare_new(name, span, Meaning::Symbol(id))?;
            id
        };
        let is_system = self.program.sources.is_system(span);
        let symbol = &mut self.program.symbols[id.index()];
        merge_attributes(&mut symbol.attributes, &attributes.symbol);
        let is_tentative =
            symbol.storage == Storage::Static && !is_extern && symbol.attributes.alias.is_none();
        if is_definition || is_tentative && matches!(symbol.definition, Definition::None) {
            (symbol.span, symbol.is_system) = (span, is_system);
            if !is_function && symbol.storage == Storage::Static {
                symbol.definition = Definition::Zero;
            }
        }
        Ok(id)
    }

    fn declare_linked(&mut self, declaration: &Declaration) -> Result<SymbolId> {
        let &Declaration { name, span, ty, specifiers, attributes, is_definition } = declaration;
        let is_static = specifiers.storage == Some(StorageClass::Static);
        let symbol = match self.linked.get(&name) {
            Some(linked) => self.redeclare(linked.symbol, declaration)?,
            None => {
                let storage = if self.program.types.is_function(ty) {
                    Storage::Function
                } else {
                    Storage::Static
                };
                self.add_symbol(
                    name,
                    ty,
                    storage,
                    if is_static { Linkage::Internal } else { Linkage::External },
                    span,
                )
            }
        };
        if !matches!(self.scopes.innermost(name), Some(Meaning::Symbol(known)) if known == symbol) {
            self.declare_new(name, span, Meaning::Symbol(symbol))?;
        }
        if let (false, Some(linked)) = (self.in_function(), self.linked.get_mut(&name)) {
            let is_plain_inline =
                specifiers.is_inline && specifiers.storage != Some(StorageClass::Extern);
            linked.always_plain_inline &= is_plain_inline;
            linked.gnu_external |= is_plain_inline || is_definition && !specifiers.is_inline;
            linked.gnu_inline |= attributes.gnu_inline;
        }
        Ok(symbol)
    }

    fn redeclare(&mut self, id: SymbolId, declaration: &Declaration) -> Result<SymbolId> {
        let &Declaration { name, span, ty, specifiers, is_definition, .. } = declaration;
        let (earlier, types, linked) =
            (&self.program[id], &self.program.types, &self.linked[&name]);
        let is_static = specifiers.storage == Some(StorageClass::Static);
        let is_function = types.is_function(ty);
        // gcc lets a real declaration replace an implicit one, and a definition an `extern inline`.
        let replaces = earlier.is_implicit && is_function;
        let yields = is_function
            && linked.gnu_inline
            && !linked.gnu_external
            && earlier.linkage == Linkage::External;
        let is_defined =
            matches!(earlier.definition, Definition::Initialized(_) | Definition::Function(_));
        let fault = if !replaces && !types.compatible(earlier.ty, ty) {
            format!("is declared as {}, but was {}", self.quoted(ty), self.quoted(earlier.ty))
        } else if self.context.is_ghost != self.program.acsl.ghost_symbols.contains(&id) {
            "is declared both in ghost code and outside it".into()
        } else if is_definition && is_defined && !yields {
            "is defined twice".into()
        } else if is_static
            && earlier.linkage == Linkage::External
            && !replaces
            && !(yields && is_defined)
        {
            "is declared `static`, but was not".into()
        } else if earlier.linkage == Linkage::Internal
            && specifiers.storage.is_none()
            && !is_function
        {
            "was declared `static`, but is not here".into()
        } else {
            let ty =
                if replaces { ty } else { self.program.types.composite(self.program[id].ty, ty) };
            let is_system = self.program.sources.is_system(span);
            let symbol = &mut self.program.symbols[id.index()];
            if replaces {
                (symbol.span, symbol.is_system, symbol.is_implicit) = (span, is_system, false);
                symbol.attributes = SymbolAttributes::default();
            }
            symbol.ty = ty;
            if is_static {
                symbol.linkage = Linkage::Internal;
            }
            return Ok(id);
        };
        Err(self.conflict(id, span, &fault))
    }

    fn conflict(&self, earlier: SymbolId, span: Span, fault: &str) -> Box<Error> {
        let (earlier, sources) = (&self.program[earlier], &self.program.sources);
        let location = sources.locate(earlier.span);
        let help = format!(
            "the earlier declaration is at {}:{}",
            sources.path(location.file).display(),
            location.line
        );
        Box::new(
            self.error(span, format!("`{}` {fault}", &self.program[earlier.name])).with_help(help),
        )
    }

    pub fn define_static(&mut self, symbol: SymbolId, initializer: Initializer) -> Result<()> {
        let mut offender = None;
        initializer.for_each_value(|value| {
            offender = offender.or((!self.program.is_constant(value)).then_some(value))
        });
        if let Some(value) = offender {
            return Err(self.error(
                self.program[value].span,
                "the initialiser of a static object must be a constant",
            ));
        }
        self.program.symbols[symbol.index()].definition = Definition::Initialized(initializer);
        Ok(())
    }

    /// Settles what only the end of the unit can: the types of tentative definitions, and inlining.
    pub fn complete_tentative_definitions(&mut self) -> Result<()> {
        for index in 0..self.program[self.unit].symbols.len() {
            let id = self.program[self.unit].symbols[index];
            let symbol = &mut self.program.symbols[id.index()];
            let (ty, span) = (symbol.ty, symbol.span);
            match (&mut symbol.definition, self.program.types.kind(ty)) {
                (Definition::Zero, TypeKind::Array(element, ArrayLength::Unknown)) => {
                    symbol.ty =
                        self.program.types.intern(TypeKind::Array(element, ArrayLength::Fixed(1)))
                }
                (Definition::Zero, _) => self.require_complete(ty, span)?,
                (Definition::Function(function), _) if symbol.linkage == Linkage::External => {
                    let linked = &self.linked[&symbol.name];
                    function.inline_only = if linked.gnu_inline {
                        !linked.gnu_external
                    } else {
                        linked.always_plain_inline
                    };
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn merge_attributes(into: &mut SymbolAttributes, new: &SymbolAttributes) {
    into.noreturn |= new.noreturn;
    into.returns_twice |= new.returns_twice;
    into.weak |= new.weak;
    into.thread_local |= new.thread_local;
    into.align = into.align.max(new.align);
    into.cleanup = new.cleanup.or(into.cleanup);
    into.constructor = new.constructor.or(into.constructor);
    into.destructor = new.destructor.or(into.destructor);
    into.alias = new.alias.or(into.alias);
    into.asm_label = into.asm_label.or(new.asm_label);
}
