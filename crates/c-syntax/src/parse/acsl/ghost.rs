//! Ghost code, and the rules that keep it from changing what the program does.

use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::acsl::Unmodelled;
use crate::lex::Tok;
use crate::parse::Context;
use crate::parse::declarator::{Naming, Parameters};
use crate::tree::*;
use crate::types::{Qualifiers, TypeId};
use crate::{Name, Span};

#[derive(Default)]
pub(super) struct Ghosts {
    /// The names of ghost and model fields, which are not modelled.
    pub fields: Vec<Name>,
    /// The ghost variables that have a type of the logic.
    unmodelled: Vec<Name>,
    /// The ghost comment being read within a plain function: its first token, and how many loops
    /// and switches were open there.
    region: Option<(u32, u32, usize)>,
    /// The ghost comment that each ghost label is in.
    labels: FxHashMap<LabelId, u32>,
    gotos: Vec<(LabelId, Option<u32>, Span)>,
    parameter_counts: FxHashMap<SymbolId, usize>,
}

impl Parser<'_> {
    /// Runs `parse` on the inside of a ghost comment.
    pub(in crate::parse) fn ghost<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = self.at;
        self.expect(Tok::GhostOpen)?;
        let region = self.function.as_ref().map(|it| (start, it.open_loops, it.switches.len()));
        self.logic.ghosts.region = region;
        let inside = self.within(Context { is_ghost: true, ..self.context }, parse)?;
        self.logic.ghosts.region = None;
        self.expect(Tok::GhostClose).and(Ok(inside))
    }

    pub(super) fn ghost_statements(&mut self, statements: &mut Vec<StmtId>) -> Result<()> {
        let first = statements.len();
        self.ghost(|parser| parser.items(statements))?;
        self.program.acsl.ghost_statements.extend(&statements[first..]);
        Ok(())
    }

    /// Reads the branch of a ghost `else`. What follows it in its comment is added to `after`.
    pub(in crate::parse) fn ghost_else(&mut self, after: &mut Vec<StmtId>) -> Result<StmtId> {
        let branch = self.ghost(|parser| {
            parser.bump();
            let branch = parser.substatement()?;
            parser.items(after).and(Ok(branch))
        })?;
        self.program.acsl.ghost_statements.extend(after.iter().chain([&branch]));
        Ok(branch)
    }

    pub(in crate::parse) fn skip_ghost_fields(&mut self) -> Result<bool> {
        let start = self.at;
        if !self.eat(Tok::GhostOpen) {
            return Ok(false);
        }
        while !matches!(self.peek(), Tok::GhostClose | Tok::End) {
            if self.peek() == Tok::Identifier && !self.at_type_name(0) {
                self.logic.ghosts.fields.push(self.token().name);
            }
            self.bump();
        }
        self.expect(Tok::GhostClose)?;
        let skipped = Unmodelled { what: "a ghost field".into(), span: self.span_from(start) };
        self.leave_out(skipped)
    }

    fn leave_out(&mut self, skipped: Unmodelled) -> Result<bool> {
        self.program.sources.skipped_ghosts.push(skipped.span);
        self.program.acsl.unmodelled.push(skipped);
        Ok(true)
    }

    /// Skips the declaration of a ghost variable with a type of the logic, or an assignment to one,
    /// if that is next. Annotations then find that the variable is not modelled.
    pub(in crate::parse) fn skip_logic_ghost(&mut self) -> Result<bool> {
        const WHAT: &str = "a ghost variable with a type of the logic";
        let (start, name) = (self.at, self.token().name);
        if !self.context.is_ghost {
            return Ok(false);
        } else if self.named_type(0).is_some() {
            self.result_type()?;
            let (name, _) = self.identifier()?;
            self.declare_unmodelled(name, WHAT);
            self.logic.ghosts.unmodelled.push(name);
        } else if self.logic.ghosts.unmodelled.contains(&name) && self.scopes.lookup(name).is_none()
        {
            self.bump();
        } else {
            return Ok(false);
        }
        let first = self.at + 1;
        let skipped = self.skip_unmodelled(start, WHAT.into())?;
        let mut rest = self.program.sources.tokens[first as usize..self.at as usize].iter();
        if rest.any(|token| token.kind.is_assignment()) {
            return Err(
                self.error(skipped.span, format!("{WHAT} cannot be mixed with other changes"))
            );
        }
        self.leave_out(skipped)
    }

    pub(in crate::parse) fn ghost_if_due(&mut self, ty: TypeId) -> TypeId {
        match self.context.is_ghost && !self.program.types.is_void(ty) {
            true => self.program.types.qualified(ty, Qualifiers::GHOST),
            false => ty,
        }
    }

    fn at_ghost_list(&self) -> bool {
        self.peek() == Tok::GhostOpen && self.peek_at(1) == Tok::LParen
    }

    pub(in crate::parse) fn ghost_parameters(&mut self, parameters: &mut Parameters) -> Result<()> {
        if !self.at_ghost_list() {
            return Ok(());
        }
        if parameters.variadic {
            return Err(
                self.error(self.here(), "a function with `...` cannot have ghost parameters")
            );
        }
        self.program.sources.ghost_lists.push(self.at);
        let mut ghosts = self.ghost(|parser| {
            parser.parenthesized(|parser| {
                parser.list(|parser| {
                    if !parser.at_type_name(0) && !parser.at_unknown_type() {
                        return Err(parser.expected("a parameter"));
                    }
                    let specifiers = parser.parameter_specifiers()?;
                    let parameter = parser.parameter(&specifiers, Naming::Either)?;
                    parser.require_complete(parameter.ty, parameter.span).and(Ok(parameter))
                })
            })
        })?;
        parameters.has_prototype |= parameters.list.is_empty();
        parameters.ghosts = ghosts.len();
        parameters.list.append(&mut ghosts);
        Ok(())
    }

    pub(super) fn note_ghost_parameters(&mut self, function: SymbolId, count: usize) {
        if count > 0 {
            self.logic.ghosts.parameter_counts.insert(function, count);
        }
    }

    /// Adds the ghost arguments of a call, if any follow, and checks that the call is allowed.
    pub(in crate::parse) fn ghost_arguments(
        &mut self,
        callee: ExprId,
        arguments: &mut Vec<ExprId>,
    ) -> Result<()> {
        let (plain, span) = (arguments.len(), self.program[callee].span);
        if self.context.is_ghost {
            return self.check_ghost_call(callee);
        }
        if self.at_ghost_list() {
            self.program.sources.ghost_lists.push(self.at);
            arguments.append(&mut self.ghost(Self::arguments)?);
        }
        let counts = &self.logic.ghosts.parameter_counts;
        if counts.is_empty() && arguments.len() == plain {
            return Ok(());
        }
        let Some(function) = self.program.callee(callee) else { return Ok(()) };
        let (wanted, given) =
            (counts.get(&function).copied().unwrap_or(0), arguments.len() - plain);
        if wanted == given {
            return Ok(());
        }
        let plural = if wanted == 1 { "" } else { "s" };
        let message = format!("this function takes {wanted} ghost argument{plural}, not {given}");
        Err(self.error_with_help(span, message, "they follow the others: `f(a) /*@ ghost (b) */`"))
    }

    fn check_ghost_call(&self, callee: ExprId) -> Result<()> {
        let is_ghost = |symbol| self.program.acsl.ghost_symbols.contains(&symbol);
        let function = self.program.callee(callee);
        let assigns =
            function.and_then(|it| self.contract_so_far(it)?.behaviors[0].assigns.as_ref());
        let is_harmless = assigns.is_some_and(|assigns| {
            assigns.regions.iter().all(|region| {
                matches!(*self.root(region.place), crate::acsl::TermKind::Symbol(it) if is_ghost(it))
            })
        });
        if is_harmless || function.is_some_and(is_ghost) || self.context.is_unevaluated {
            return Ok(());
        }
        let message =
            "ghost code cannot call a function that may change the program's state".into();
        let help = "declare the function in ghost code, or give it `assigns \\nothing`";
        Err(self.error_with_help(self.program[callee].span, message, help))
    }

    pub(in crate::parse) fn check_ghost_use(&self, symbol: SymbolId, span: Span) -> Result<()> {
        if self.context.is_ghost || !self.program.acsl.ghost_symbols.contains(&symbol) {
            return Ok(());
        }
        let name = &self.program[self.program[symbol].name];
        Err(self.error(
            span,
            format!("`{name}` is ghost, so only annotations and ghost code can use it"),
        ))
    }

    /// Ghost code may write through a `\ghost` pointer, so no other pointer may become one.
    pub fn check_ghost_pointer(&self, value: ExprId, to: TypeId) -> Result<()> {
        if !self.context.is_ghost || self.is_null_constant(value) {
            return Ok(());
        }
        let types = &self.program.types;
        let is_ghost = |ty: Option<TypeId>| {
            ty.is_some_and(|ty| types.qualifiers(ty).contains(Qualifiers::GHOST))
        };
        let (mut from, mut to) = (types.pointee(self.program[value].ty), types.pointee(to));
        while let Some(target) = to {
            if is_ghost(to) && !is_ghost(from) {
                let message = "a `\\ghost` pointer can point only to ghost memory";
                return Err(self.error(self.program[value].span, message));
            }
            (from, to) = (from.and_then(|ty| types.pointee(ty)), types.pointee(target));
        }
        Ok(())
    }

    /// Refuses the next statement if it would take control out of ghost code.
    pub(in crate::parse) fn check_ghost_statement(&mut self) -> Result<()> {
        let Some((_, loops, switches)) = self.logic.ghosts.region else { return Ok(()) };
        let (in_loop, in_switch) =
            (self.body().open_loops > loops, self.body().switches.len() > switches);
        let leaves = match self.peek() {
            Tok::Return | Tok::Asm => true,
            Tok::Goto => self.peek_at(1) == Tok::Star,
            Tok::Break => !in_loop && !in_switch,
            Tok::Continue => !in_loop,
            _ => false,
        };
        if leaves { Err(self.ghost_jump(self.here())) } else { Ok(()) }
    }

    fn ghost_jump(&self, span: Span) -> Box<crate::Error> {
        self.error(span, "ghost code cannot change the control flow of the program")
    }

    pub(in crate::parse) fn note_label(&mut self, label: LabelId, span: Span) -> Result<()> {
        self.logic.horizons.insert(label, self.program.symbols.len());
        if let Some((region, _, switches)) = self.logic.ghosts.region {
            if self.program[label].name.is_none() && self.body().switches.len() <= switches {
                return Err(self.ghost_jump(span));
            }
            self.logic.ghosts.labels.insert(label, region);
        }
        Ok(())
    }

    pub(in crate::parse) fn note_goto(&mut self, label: LabelId, span: Span) {
        let ghosts = &mut self.logic.ghosts;
        ghosts.gotos.push((label, ghosts.region.map(|region| region.0), span));
    }

    /// Checks, at the end of a function, that no `goto` enters or leaves a ghost comment.
    pub(in crate::parse) fn check_ghost_jumps(&mut self) -> Result<()> {
        let gotos = std::mem::take(&mut self.logic.ghosts.gotos);
        let labels = std::mem::take(&mut self.logic.ghosts.labels);
        match gotos.iter().find(|(label, region, _)| labels.get(label) != region.as_ref()) {
            Some(&(_, None, span)) => {
                Err(self.error(span, "only ghost code can jump to a ghost label"))
            }
            Some(&(_, _, span)) => Err(self.ghost_jump(span)),
            None => Ok(()),
        }
    }
}
