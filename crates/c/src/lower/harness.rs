//! The procedure that sets up an entry's state, calls it, and stops.

use quod_c_syntax::Program as Tree;
use quod_c_syntax::acsl;
use quod_c_syntax::tree::{Definition, Storage, SymbolId};
use quod_c_syntax::types::Qualifiers;
use quod_ir::analysis::reachable_procedures;
use quod_ir::*;
use quod_logic::Term;

use super::Lowerer;
use super::builder::Frame;
use super::call::Call;
use super::function::Instance;
use super::globals::Global;
use crate::entries::Start;
use crate::reach::Reach;
use crate::shape::{Prototype, Shape, holds_pointer};
use crate::{Purpose, Source};

fn parameters(tree: &Tree, function: SymbolId) -> &[SymbolId] {
    match &tree[function].definition {
        Definition::Function(body) => &body.parameters,
        _ => &[],
    }
}

/// A contract may speak of any parameter.
fn uses(tree: &Tree, function: SymbolId, parameter: SymbolId) -> bool {
    tree[parameter].is_used || tree.acsl.contract(function).is_some()
}

/// Whether the function uses a parameter that holds a pointer.
pub(super) fn takes_pointers(tree: &Tree, function: SymbolId) -> bool {
    parameters(tree, function)
        .iter()
        .any(|&id| uses(tree, function, id) && holds_pointer(tree, tree[id].ty))
}

/// Whether some entry's caller can hand it a pointer to any of its own objects.
pub(super) fn may_get_pointers(tree: &Tree, reach: &Reach, entries: &[(SymbolId, Start)]) -> bool {
    let is_pointer_global = |&id: &SymbolId| {
        tree[id].storage == Storage::Static
            && holds_pointer(tree, tree[id].ty)
            && !tree.types.qualifiers(tree[id].ty).contains(Qualifiers::CONST)
            && !tree[id].is_system
    };
    entries.iter().any(|&(entry, start)| start != Start::Main && takes_pointers(tree, entry))
        || entries.iter().any(|it| it.1 == Start::Function)
            && reach.symbols.iter().any(is_pointer_global)
}

impl Lowerer<'_> {
    pub fn lower_entries(&mut self, entries: &[(SymbolId, Start)]) {
        let tree = self.user;
        // Every global gets its place first, so that each harness knows their initial values.
        for &symbol in self.reach.symbols.iter().filter(|&&id| tree[id].storage == Storage::Static)
        {
            self.global(symbol);
        }
        let initializer = self.initialize_globals();
        self.lower_logic();
        self.prepare_exits();
        let mut exposed = Vec::new();
        for &(function, start) in entries {
            let name = &tree[tree[function].name];
            let harness = self.new_procedure(&format!("({name})"));
            let mut inputs = CallerInputs::default();
            self.build(Frame::new(harness, name), |this| {
                if let Some(callee) = initializer.filter(|_| start != Start::Function) {
                    this.emit(Action::Call { target: None, callee, arguments: Vec::new() });
                }
                this.set_globals(function, start, &mut inputs);
                if start == Start::Function {
                    this.keep_initial_functions(function, &mut inputs);
                }
                this.assume_of_globals(start);
                this.call_entry(function, start, &mut inputs);
            });
            let span = Some(self.span_id(tree[function].span));
            if start == Start::Function {
                let mut text =
                    format!("the parameters and mutable globals of `{name}` hold any value");
                if inputs.has_precondition {
                    text += " that its precondition allows";
                }
                if self.promises_alignment() && !inputs.pointers.is_empty() {
                    text += ", and its pointers are aligned";
                }
                self.trust("entry-state", text, Some(tree[function].span));
            }
            let (function_name, initial_statics) = (name.to_owned(), start != Start::Function);
            let entry = self.program.entries.push(Entry {
                function: function_name,
                harness,
                initial_statics,
                assumption: None,
                span,
            });
            if inputs.has_precondition {
                self.program.specification.entries_with_precondition.push(entry);
            }
            self.origins.entries.push(function);
            exposed.push(inputs);
        }
        self.lower_pending_functions();
        for (entry, inputs) in self.program.entries.ids().zip(exposed) {
            self.program.entries[entry].assumption = self.entry_assumption(entry, inputs);
        }
    }

    fn entry_assumption(&self, entry: EntryId, inputs: CallerInputs) -> Option<String> {
        let program = &self.program;
        let loads_pointers = || {
            (reachable_procedures(program, program.entries[entry].harness).into_iter())
                .flat_map(|procedure| program.procedures[procedure].blocks.values())
                .flat_map(|block| &block.statements)
                .any(|statement| {
                    matches!(statement.action,
                    Action::Load { target, .. } if program.variables[target].sort.is_pointer())
                })
        };
        let tree = self.user;
        let casts_to_pointers = |term: &acsl::Term| {
            matches!((&term.kind, term.ty),
                (acsl::TermKind::Convert(acsl::Conversion::Pointer, _), acsl::Type::C(ty))
                if tree.types.pointee(ty).is_some_and(|to| holds_pointer(tree, to)))
        };
        let loads_pointers = || loads_pointers() || tree.acsl.terms.iter().any(casts_to_pointers);
        let names = match &inputs {
            CallerInputs { pointers, .. } if !pointers.is_empty() => pointers,
            CallerInputs { bytes, .. } if !bytes.is_empty() && loads_pointers() => bytes,
            _ => return None,
        };
        let kept = match inputs.kept.as_slice() {
            [] => String::new(),
            kept => format!(
                ", and the function pointers in {} have their initial values",
                kept.join(", ")
            ),
        };
        Some(format!(
            "the pointers that `{}` gets in {} are not null where they are used, point to enough memory and do not alias{kept}",
            program.entries[entry].function,
            names.join(", ")
        ))
    }

    /// The objects with static storage that an entry can reach.
    fn globals_of(&mut self, function: SymbolId) -> Vec<SymbolId> {
        let (tree, mut reach) = (self.user, Reach::default());
        let hooks = self.constructors.iter().chain(&self.destructors).copied();
        reach.extend(tree, self.links, &mut self.surveys, hooks.chain([function]));
        if reach.calls_indirectly {
            reach.extend(tree, self.links, &mut self.surveys, self.reach.addressed.iter().copied());
        }
        reach.symbols.into_iter().filter(|&id| tree[id].storage == Storage::Static).collect()
    }

    /// A function of the caller's could do anything. So where pointers are separate, the globals
    /// that start as functions are still those, and the entry's assumption says so.
    fn keep_initial_functions(&mut self, function: SymbolId, inputs: &mut CallerInputs) {
        let tree = self.user;
        if tree.acsl.contract(function).is_some() || self.options.enforced().is_some() {
            return;
        }
        let mut actions = Vec::new();
        for id in
            self.globals_of(function).into_iter().filter(|&id| holds_pointer(tree, tree[id].ty))
        {
            let kept = self.initial_functions(id);
            inputs.kept.extend((!kept.is_empty()).then(|| format!("`{}`", &tree[tree[id].name])));
            actions.extend(kept);
        }
        if !actions.is_empty() {
            // A caller's pointer has offset 0 in that world, and any offset in the other.
            let input = self.input("(world)", Origin::Internal, Shape::Pointer, Source::default());
            let probe =
                self.compute(self.sort(Shape::Pointer), |target| Action::Havoc { target, input });
            self.when(self.terms.is_zero(self.terms.offset_of(probe)), |this| {
                actions.into_iter().for_each(|action| this.emit(action))
            });
        }
    }

    /// What gives a mutable global back the functions that its initialiser put in it.
    fn initial_functions(&mut self, id: SymbolId) -> Vec<Action> {
        let (global, terms) = (self.global(id), self.terms);
        let is_function = |value: Term| {
            let object = terms
                .sort(value)
                .is_pointer()
                .then(|| terms.value(terms.object_of(value)))
                .flatten();
            let symbol =
                object.and_then(|it| self.origins.statics[self.program.static_of(it as u32)?]);
            symbol.is_some_and(|it| self.user[it].storage == Storage::Function)
        };
        match global {
            _ if self.is_constant(id) => Vec::new(),
            Global::Variable(target) => {
                let value = self.globals.initial_values.get(&target).filter(|&&it| is_function(it));
                Vec::from_iter(value.map(|&value| Action::Assign { target, value }))
            }
            Global::Object(object) => {
                let store = |&Initial { offset, access, value }: &Initial| {
                    let pointer = terms.advance(self.static_address(object), self.size(offset));
                    Action::Store { pointer, value, access }
                };
                self.program.statics[object]
                    .contents
                    .iter()
                    .filter(|it| is_function(it.value))
                    .map(store)
                    .collect()
            }
        }
    }

    /// Gives the global variables that the entry can reach their first values.
    fn set_globals(&mut self, function: SymbolId, start: Start, inputs: &mut CallerInputs) {
        let tree = self.user;
        for id in self.globals_of(function) {
            let (symbol, name) = (&tree[id], &tree[tree[id].name]);
            let is_undefined = matches!(symbol.definition, Definition::None);
            let variable = match self.global(id) {
                Global::Variable(variable) => variable,
                Global::Object(object) => {
                    if start == Start::Function && !self.program.statics[object].read_only {
                        inputs.note(tree, id, true);
                    }
                    if self.has_foreign_pointers && self.is_exported(id) {
                        self.address_of(self.static_address(object));
                    }
                    continue;
                }
            };
            let keeps_value = start != Start::Function || self.is_constant(id) || is_undefined;
            match self.globals.initial_values.get(&variable) {
                Some(&value) if keeps_value => {
                    if self.terms.value(value) != Some(0) {
                        self.assign(variable, value);
                    }
                }
                None if start != Start::Function && !is_undefined => {}
                _ => {
                    let (shape, source) = (
                        self.shape(symbol.ty),
                        Source { symbol: Some(id), span: Some(symbol.span) },
                    );
                    let input = self.input(name, Origin::Global, shape, source);
                    if start == Start::Function && shape == Shape::Pointer {
                        inputs.note(tree, id, false);
                        self.emit(Action::Havoc { target: variable, input });
                    } else {
                        self.havoc(variable, shape, input);
                    }
                }
            }
        }
    }

    fn call_entry(&mut self, function: SymbolId, start: Start, inputs: &mut CallerInputs) {
        let (tree, span) = (self.user, self.user[function].span);
        if start != Start::Function {
            for constructor in self.constructors.clone() {
                self.call_function(constructor, &Call::implicit([], span));
            }
        }
        let Prototype { parameters: shapes, result, variadic } = Prototype::of(tree, function);
        let mut arguments = Vec::new();
        if let Shape::Aggregate { size, align } = result {
            arguments.push(self.temporary_object(size, align, Fill::Unwritten));
        }
        let (mut count, mut given) = (None, Vec::new());
        for (index, (&parameter, shape)) in
            parameters(tree, function).iter().zip(shapes).enumerate()
        {
            let is_used = uses(tree, function, parameter) || self.mentions.all.contains(&parameter);
            let value = match (start, index, shape, count) {
                (Start::Main, 0, Shape::Int(_), _) => {
                    *count.insert(self.argument_count(parameter, is_used, shape))
                }
                (Start::Main, 1.., Shape::Pointer, _) if !is_used => self.null(),
                (Start::Main, 1, Shape::Pointer, Some(count)) => {
                    self.argument_vector(parameter, count, inputs)
                }
                _ => self.entry_argument(parameter, is_used, shape, inputs),
            };
            arguments.push(value);
            given.push((value, shape));
        }
        inputs.has_precondition = self.assume_precondition(function, &given);
        if variadic {
            let input = self.input("...", Origin::Parameter, Shape::Pointer, Source::default());
            let target = self.named_variable("(arguments)", Shape::Pointer);
            self.emit(Action::Havoc { target, input });
            arguments.push(self.read(target));
            inputs.pointers.push("`...`".to_owned());
        }
        let callee = self.procedure_of(Instance { tree, symbol: function, model: None });
        let target = result.is_scalar().then(|| self.named_variable("(result)", result));
        self.emit(Action::Call { target, callee, arguments });
        let status = match (target, result) {
            (Some(target), Shape::Bool | Shape::Int(_)) if start == Start::Main => {
                self.convert(self.read(target), result, Shape::INT, span)
            }
            _ => self.zero(Shape::INT),
        };
        match start {
            Start::Main => self.exit(status, span),
            _ => self.finish(Exit::Stop(Some(status))),
        }
    }

    /// Any value, in a named variable or a live object, which makes it a root for leaks.
    fn entry_argument(
        &mut self,
        id: SymbolId,
        is_used: bool,
        shape: Shape,
        inputs: &mut CallerInputs,
    ) -> Term {
        let tree = self.user;
        let (name, source) =
            (&tree[tree[id].name], Source { symbol: Some(id), span: Some(tree[id].span) });
        if is_used {
            inputs.note(tree, id, shape.is_aggregate());
        }
        if let Shape::Aggregate { size, align } = shape {
            let site = self.stack_site(name, Fill::Caller, align, source);
            return self.allocate(site, self.size(size));
        }
        let target = self.named_variable(name, shape);
        self.note_value(self.read(target), tree[id].ty);
        let input = self.input(name, Origin::Parameter, shape, source);
        match shape {
            Shape::Pointer if !is_used => {}
            Shape::Pointer => self.emit(Action::Havoc { target, input }),
            _ => self.havoc(target, shape, input),
        }
        self.read(target)
    }

    fn argument_count(&mut self, id: SymbolId, is_used: bool, shape: Shape) -> Term {
        if self.options.purpose == Purpose::Run || !is_used && !self.has_callers {
            return self.terms.constant(self.sort(shape), 1);
        }
        let count = self.entry_argument(id, is_used, shape, &mut CallerInputs::default());
        self.assume(Property::Holds(self.terms.not(self.sign_of(count))), Assumed::Stated);
        count
    }

    /// `count` strings of the caller's, and then a null pointer.
    fn argument_vector(&mut self, id: SymbolId, count: Term, inputs: &mut CallerInputs) -> Term {
        let (tree, terms) = (self.user, self.terms);
        let (step, access) = (u64::from(self.width / 8), Access::whole(self.width));
        let count = terms.resize(count, self.width, false);
        let length = terms.add(count, self.size(1));
        self.assume(Property::Holds(self.product_fits(length, self.size(step))), Assumed::Stated);
        let source = Source { symbol: Some(id), span: Some(tree[id].span) };
        let site = self.stack_site(&tree[tree[id].name], Fill::Caller, step, source);
        let vector = self.allocate(site, terms.mul(length, self.size(step)));
        let end = terms.advance(vector, terms.mul(count, self.size(step)));
        // A missing program name breaks only the entry's assumption, as a caller's null does.
        let callers_null = terms.constant_pointer(self.width, object::CALLER_NULL, 0);
        let value = terms.ite(terms.is_zero(count), callers_null, self.null());
        self.emit(Action::Store { pointer: end, value, access });
        if self.options.purpose == Purpose::Check {
            inputs.note(tree, id, true);
            return vector;
        }
        let name = b"a.out\0";
        let site = self.stack_site("(program name)", Fill::Zero, 1, Source::default());
        let (value, text) =
            (self.allocate(site, self.size(name.len() as u64)), self.literal(name, 1));
        self.copy(value, text, name.len() as u64);
        self.emit(Action::Store { pointer: vector, value, access });
        vector
    }
}

/// The names of what an entry's caller supplies.
#[derive(Default)]
struct CallerInputs {
    pointers: Vec<String>,
    /// Memory whose type has no pointer, though a cast could find one there.
    bytes: Vec<String>,
    /// The globals that keep their initial functions.
    kept: Vec<String>,
    has_precondition: bool,
}

impl CallerInputs {
    fn note(&mut self, tree: &Tree, id: SymbolId, is_in_memory: bool) {
        let name = format!("`{}`", &tree[tree[id].name]);
        if holds_pointer(tree, tree[id].ty) {
            self.pointers.push(name);
        } else if is_in_memory {
            self.bytes.push(name);
        }
    }
}
