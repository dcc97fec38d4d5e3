//! Functions with a contract and no body: each replays what it wrote, and whether it exited.
//! The stub that any function with no body has then gives its result.

use std::collections::BTreeMap;

use quod_c_syntax::acsl::{Contract, Region, TermKind};
use quod_c_syntax::tree::{ExprKind, SymbolId};
use quod_ir::{InputId, Origin};
use quod_ledger::{InputValue, ObjectSource};

use super::formula::{Compiler, implies};
use super::hooks::Likeness;
use super::site::Site;
use super::{Point, Writer};
use crate::link::linker_name;
use crate::reproducer::objects::{by_call, counter};
use crate::reproducer::text;
use crate::shape::{Prototype, Shape};

/// Statements, by the call that runs them.
type ByCall = BTreeMap<usize, String>;

impl<'a> Writer<'a> {
    pub(super) fn supply_contracts(&mut self) {
        for &id in &self.origins.undefined_functions {
            let is_trusted =
                |item: &quod_ir::Trusted| item.kind == "contract" && item.text == self.name(id);
            if let Some(contract) = self.tree.acsl.contract(id)
                && self.program.trusted.iter().any(is_trusted)
            {
                self.supply_contract(id, contract);
            }
        }
    }

    fn supply_contract(&mut self, id: SymbolId, contract: &'a Contract) {
        let mut cases = ByCall::new();
        let listing = self.replay_overwrites(id, contract, &mut cases);
        self.replay_globals(id, &mut cases);
        self.replay_exit(id, &mut cases);
        self.replay_pointers(id, &mut cases);
        if cases.is_empty() {
            return;
        }
        self.logic.hook(Point::Stub(id)).code += &listing;
        self.logic.stubbed.push(id);
        let Likeness { result, parameters, call } = self.likeness(id);
        let (hook, cases) = (self.hook_call(Point::Stub(id)), by_call(cases));
        let body = format!(
            "{}    extern char quod_plain_{n}[];\n    void *quod_next = quod_plain_{n};\n    quod_word quod_done = 0;\n    \
             {hook};\n{cases}    return {call};\n",
            counter(&cases),
            n = id.index(),
        );
        // Its types are declared with the hooks, and so it must come after them.
        let earlier = std::mem::take(&mut self.definitions);
        self.define_linked(id, &result, &parameters, &body);
        self.logic.code += &std::mem::replace(&mut self.definitions, earlier);
    }

    fn is_same_function(&self, a: SymbolId, b: SymbolId) -> bool {
        linker_name(self.tree, a) == linker_name(self.tree, b)
    }

    /// Gives the statements that list where it may write.
    fn replay_overwrites(
        &mut self,
        id: SymbolId,
        contract: &'a Contract,
        cases: &mut ByCall,
    ) -> String {
        let is_own = |input: InputId| {
            self.origins.inputs[input].symbol.is_some_and(|it| self.is_same_function(it, id))
        };
        let own: Vec<_> =
            self.found.memory.overwrites.iter().filter(|it| is_own(it.input)).collect();
        let Some(frames) = own.first().and_then(|first| self.origins.frames.get(&first.input))
        else {
            return String::new();
        };
        for (call, overwrite) in own.iter().enumerate() {
            for (_, bytes) in &overwrite.writes {
                *cases.entry(call).or_default() += &format!(
                    "    quod_overwrite(&quod_done, {}, {});\n",
                    text::string(bytes),
                    bytes.len()
                );
            }
        }
        let (tree, globals) = (self.tree, &self.origins.globals);
        let is_in_memory = |region: &&Region| match tree[region.place].kind {
            TermKind::Symbol(named) => {
                !globals.iter().any(|it| linker_name(tree, it.1) == linker_name(tree, named))
            }
            _ => true,
        };
        let mut compiler = Compiler::new(self, Site::at(Point::Stub(id), None));
        let mut code = String::from("    quod_listed_count = 0;\n");
        for behavior in &contract.behaviors {
            if let Some(assigns) = behavior.assigns.as_ref().filter(|it| frames.contains(&it.span))
            {
                let applies = compiler.assumes(behavior, Point::Stub(id));
                let listing = compiler.list(assigns.regions.iter().filter(is_in_memory));
                code += &format!("    {};\n    quod_doubt = 0;\n", implies(applies, listing));
            }
        }
        code
    }

    fn replay_globals(&mut self, id: SymbolId, cases: &mut ByCall) {
        let (program, origins, name) = (self.program, self.origins, self.name(id));
        let groups = self.inputs_by(|input| {
            let is_own = matches!(&program.inputs[input].origin, Origin::Call(it) if it == name);
            origins.inputs[input].symbol.filter(|&it| is_own && !self.is_same_function(it, id))
        });
        for (global, values) in groups {
            let (shape, address) =
                (Shape::of(self.tree, self.tree[global].ty), self.static_address(global));
            for (call, (_, input)) in values.into_iter().enumerate() {
                let known = (shape == Shape::Pointer).then(|| self.native_pointer(id, input.value));
                let value = known.flatten().unwrap_or_else(|| text::literal(shape, input.value));
                *cases.entry(call).or_default() +=
                    &format!("    *({} *){address} = {value};\n", text::scalar_type(shape));
            }
        }
    }

    fn replay_exit(&mut self, id: SymbolId, cases: &mut ByCall) {
        let tree = self.tree;
        let calls: Vec<_> = (tree.expressions())
            .filter(|(_, expr)| {
                matches!(expr.kind, ExprKind::Call { callee, .. } if tree.callee(callee).is_some_and(|it| self.is_same_function(it, id)))
            })
            .map(|(_, expr)| Some(expr.span))
            .collect();
        let choices = |name: &str| -> Vec<InputValue> {
            let is_it = |it: &&InputValue| {
                self.program.inputs[it.input].name == name
                    && calls.contains(&self.origins.inputs[it.input].span)
            };
            self.found.inputs.iter().filter(is_it).copied().collect()
        };
        if let Some(status) = choices("\\exit_status").first() {
            *cases.entry(choices("(exits)").len().saturating_sub(1)).or_default() +=
                &format!("    quod_exit({});\n", text::literal(Shape::INT, status.value));
        }
    }

    /// A result that points into an object is an address that only the counterexample has.
    fn replay_pointers(&mut self, id: SymbolId, cases: &mut ByCall) {
        let is_result = |it: &&InputValue| {
            self.origins.inputs[it.input].symbol.is_some_and(|it| self.is_same_function(it, id))
        };
        let results: Vec<_> = self.found.inputs.iter().filter(is_result).collect();
        for (call, result) in results.into_iter().enumerate() {
            if Prototype::of(self.tree, id).result == Shape::Pointer
                && let Some(pointer) = self.native_pointer(id, result.value)
            {
                *cases.entry(call).or_default() += &format!("    return {pointer};\n");
            }
        }
    }

    /// An expression, in the stub of `function`, for the pointer that has this address.
    fn native_pointer(&mut self, function: SymbolId, address: u128) -> Option<String> {
        let (number, object, offset) =
            self.found.memory.objects.iter().find_map(|(&number, object)| {
                let offset = (address as u64).checked_sub(object.address?)?;
                (offset <= object.size).then_some((number, object, offset))
            })?;
        if !matches!(object.source, ObjectSource::Site(..))
            && let Some(start) = self.known_object(number)
        {
            return Some(format!("({start} + {offset}UL)"));
        }
        // A local or a block of the heap: it is the argument's whose object is as large.
        let parameters = Prototype::of(self.tree, function).parameters.into_iter().enumerate();
        let choices = parameters.filter(|it| it.1 == Shape::Pointer).map(|(index, _)| {
            let object_of = format!("quod_object_of(QUOD_ADDRESS(quod_{index}))");
            format!(
                "{object_of}.size == {}UL ? (char *){object_of}.start + {offset}UL : ",
                object.size
            )
        });
        Some(format!("({}(char *)0)", choices.collect::<String>()))
    }
}
