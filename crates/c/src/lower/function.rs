//! Function definitions, and returning from them.
//!
//! A structure is passed as a pointer, and the callee copies it. A function that returns one takes
//! first a pointer to the place for it. A variadic one takes last a pointer to its extra arguments.

use std::rc::Rc;

use quod_c_syntax::tree::{Definition, ExprId, StmtKind, SymbolId};
use quod_c_syntax::{self as syntax, Span};
use quod_ir::{CheckKind, Exit, ProcedureId, Variable, VariableId};
use quod_logic::{Sort, Term};

use super::Lowerer;
use super::acsl::Departure;
use super::builder::Frame;
use super::locals::Local;
use super::order::Effects;
use crate::shape::{Prototype, Shape};
use crate::survey::Survey;

/// The user's call of a library function.
#[derive(Clone, Copy)]
pub(super) struct ModelCall<'a> {
    pub name: &'a str,
    pub symbol: Option<SymbolId>,
    pub span: Span,
    /// The user's function that holds the call.
    pub caller: &'a str,
}

/// A function of the user's, or the clone of a model for one call.
#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub tree: &'a syntax::Program,
    pub symbol: SymbolId,
    pub model: Option<ModelCall<'a>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Returning {
    shape: Option<Shape>,
    /// Where a structure goes.
    place: Option<Term>,
    /// See [`Lowerer::result_flag`].
    flag: Option<VariableId>,
    /// The function's name, where it is defined.
    name: Option<Span>,
}

impl<'a> Lowerer<'a> {
    /// The procedure of a function that has a body. It is lowered later.
    pub fn procedure_of(&mut self, instance: Instance<'a>) -> ProcedureId {
        let key = (instance.symbol, instance.model.map(|call| call.span));
        if let Some(&procedure) = self.procedures.get(&key) {
            return procedure;
        }
        let procedure = self.new_procedure(&instance.tree[instance.tree[instance.symbol].name]);
        self.procedures.insert(key, procedure);
        self.pending.push_back((procedure, instance));
        procedure
    }

    /// A global that says whether the function's latest return gave a value, if that is in doubt.
    pub fn result_flag(&mut self, instance: Instance<'a>) -> Option<VariableId> {
        let Instance { tree, symbol, model } = instance;
        let name = &tree[tree[symbol].name];
        let is_in_doubt = model.is_none()
            && self.options.is_on(CheckKind::Uninit)
            && name != "main"
            && self.shape_of_result(instance).is_scalar()
            && self.surveys.get(tree, symbol).may_return_nothing;
        is_in_doubt.then(|| {
            *self.result_flags.entry(symbol).or_insert_with(|| {
                let name = format!("{name}.returned");
                self.program.variables.push(Variable {
                    name,
                    sort: Sort::Bool,
                    owner: None,
                    shown: None,
                })
            })
        })
    }

    fn shape_of_result(&self, Instance { tree, symbol, .. }: Instance<'a>) -> Shape {
        tree.types.signature(tree[symbol].ty).map_or(Shape::Void, |s| Shape::of(tree, s.result))
    }

    pub fn lower_pending_functions(&mut self) {
        while let Some((procedure, instance)) = self.pending.pop_front() {
            let Instance { tree, symbol, model } = instance;
            let name = &tree[tree[symbol].name];
            let procedure = self.wrap(procedure, instance);
            let mut frame = Frame::new(procedure, model.map_or(name, |call| call.caller));
            frame.model = model;
            frame.survey = match model {
                Some(_) => Rc::new(Survey::of(tree, symbol)),
                None => self.surveys.get(tree, symbol),
            };
            if model.is_none() {
                self.origins.functions.insert(procedure, symbol);
                let span = self.span_id(tree[symbol].span);
                let procedure = &mut self.program.procedures[procedure];
                (procedure.function, procedure.span) = (Some(name.to_owned()), Some(span));
            }
            self.tree = tree;
            self.build(frame, |this| this.function_body(instance));
            self.tree = self.user;
        }
    }

    fn function_body(&mut self, instance: Instance<'a>) {
        let Instance { tree, symbol, .. } = instance;
        let Definition::Function(function) = &tree[symbol].definition else {
            unreachable!("only definitions get procedures")
        };
        let Prototype { result, variadic, .. } = Prototype::of(tree, symbol);
        let place = result.is_aggregate().then(|| self.parameter("(result)", Shape::Pointer));
        for &parameter in &function.parameters {
            self.receive(parameter);
        }
        self.frame.extra_arguments =
            variadic.then(|| self.parameter("(arguments)", Shape::Pointer));
        self.program.procedures[self.frame.procedure].result =
            result.is_scalar().then(|| self.sort(result));
        let (flag, name) = (self.result_flag(instance), Some(tree[symbol].span));
        self.frame.returning = Returning { shape: Some(result), place, flag, name };
        self.frame.labels = &function.labels;
        self.mark_start(symbol);

        // Returning ends the locals of the outermost block.
        if let StmtKind::Block(block) = &tree[function.body].kind {
            self.open_block(block);
        }
        self.frame.span = Some(tree[function.body].span.end());
        self.return_statement(None);
        self.resolve_jumps();
    }

    pub fn parameter(&mut self, name: &str, shape: Shape) -> Term {
        let variable = self.variable(name, self.sort(shape), None);
        self.program.procedures[self.frame.procedure].parameters.push(variable);
        self.read(variable)
    }

    fn receive(&mut self, symbol: SymbolId) {
        let (tree, shape) = (self.tree, self.shape(self.tree[symbol].ty));
        if let Local::Variable { variable, .. } = self.local(symbol) {
            return self.program.procedures[self.frame.procedure].parameters.push(variable);
        }
        let value = self.parameter(&tree[tree[symbol].name], shape);
        self.begin_local(symbol);
        let place = self.local_place(symbol);
        self.write(&place, value, shape);
    }

    pub fn return_statement(&mut self, source: Option<ExprId>) {
        let Returning { shape: Some(shape), place, flag, name: Some(name) } = self.frame.returning
        else {
            unreachable!("statements are only in functions")
        };
        let (mark, cleanups) = (self.frame.temporaries.len(), self.pending_cleanups());
        let mut value = source.map(|source| self.value(source));
        // The result is no location, so a statement's frame does not cover its copy.
        self.depart(Departure::Return);
        if let (Some(to), Some(from), Shape::Aggregate { size, .. }) = (place, value, shape) {
            self.copy(to, from, size);
        }
        value = match value {
            _ if !shape.is_scalar() => None,
            Some(value) if cleanups.is_empty() => Some(value),
            Some(value) => Some(self.keep(value, shape, Effects::Any)),
            // With `uninit` on, no execution goes on to use the value.
            None if self.frame.function == "main" || self.options.is_on(CheckKind::Uninit) => {
                Some(self.zero(shape))
            }
            None => Some(self.indeterminate(shape, name)),
        };
        self.frame.temporaries.truncate(mark);
        cleanups.into_iter().for_each(|symbol| self.call_cleanup(symbol));
        if let Some(flag) = flag {
            let has_value = if source.is_some() { Term::TRUE } else { Term::FALSE };
            self.silently(|this| this.assign(flag, has_value));
        }
        self.finish(Exit::Return(value));
    }
}
