//! Calls of functions that have a contract and no body.

use std::collections::BTreeSet;

use quod_c_syntax::acsl::{Assigns, Behavior, Contract, TermKind, Usage};
use quod_c_syntax::tree::SymbolId;
use quod_ir::*;
use quod_logic::Term;

use super::build::{all, any, implies};
use super::contract::clauses;
use super::state::{View, When};
use crate::Source;
use crate::compiled::Delivery;
use crate::lower::Lowerer;
use crate::lower::call::Call;
use crate::lower::globals::Global;
use crate::mentions::{contract_terms, statics, written_statics};
use crate::shape::{Prototype, Shape};

impl<'a> Lowerer<'a> {
    pub fn call_by_contract(
        &mut self,
        function: SymbolId,
        contract: &Contract,
        is_noreturn: bool,
        call: &Call,
    ) -> Term {
        let tree = self.user;
        let name = &tree[tree[function].name];
        self.trust_at("contract", name.to_owned(), contract.span);
        let Prototype { parameters, result: shape, .. } = Prototype::of(tree, function);
        let mut arguments = Vec::new();
        for (index, given) in call.arguments.iter().enumerate() {
            let shape = parameters.get(index).copied().unwrap_or(given.shape);
            let mut value = self.pass(given.value, given.shape, shape, call.span);
            self.silently(|this| value = this.snapshot(value));
            arguments.push((value, shape));
        }
        self.before_call(function, &arguments, call.span);
        let before = View::before(arguments);
        for (behavior, clause) in clauses(contract, |it| &it.requires) {
            if clause.usage == Usage::Admit && self.options.is_on(CheckKind::Requires) {
                self.judge_in_behavior(Some(Role::Assume), &before, &[], behavior, clause);
            }
        }
        let frames = contract.behaviors.iter().flat_map(|behavior| &behavior.assigns);
        let vague = frames.flat_map(|it| &it.regions).filter_map(|it| match &tree[it.place].kind {
            TermKind::Unmodelled(what) => Some(what),
            _ => None,
        });
        // It may free or write more than is lowered here.
        let skipped = contract.unmodelled.iter().filter(|it| !self.leaves_the_heap_alone(it));
        for what in Vec::from_iter(skipped.map(|it| &it.what).chain(vague)) {
            self.unmodelled(call.span, &format!("{what} in the contract of `{name}`"));
        }
        self.leave_callbacks_open(name, call);
        self.expose_to_contract(function, contract, &before);
        let mut after = before.since(self.mark("Old"));
        self.write_frame(function, contract, [&before, &after], call);
        if is_noreturn || self.exits_itself(function) {
            self.exit_by_contract(contract, is_noreturn, &after, call);
        }
        let result = self.any_result(function, shape, call);
        let signature = tree.types.signature(tree[function].ty);
        if let Some(signature) = signature.filter(|_| self.frame.model.is_none()) {
            self.note_value(result, signature.result);
        }
        after.result = Some((result, shape));
        for (behavior, clause) in clauses(contract, |it| &it.ensures) {
            if clause.usage != Usage::Check && self.options.is_on(CheckKind::Ensures) {
                self.judge_in_behavior(Some(Role::Assume), &after, &[], behavior, clause);
            }
        }
        if call.is_used { self.pass(result, shape, call.result, call.span) } else { Term::FALSE }
    }

    /// The contract says what the call does to its caller, and nothing of how it calls back.
    fn leave_callbacks_open(&mut self, name: &str, call: &Call) {
        if self.reach.addressed.is_empty()
            || !call.arguments.iter().any(|argument| self.may_lead_to_code(argument))
        {
            return;
        }
        let calls_back = self.choice("(calls back)", Shape::Bool, call);
        self.when(calls_back, |this| {
            let what = format!("a function pointer handed to `{name}`, which has no body");
            this.unmodelled(call.span, &what);
            this.call_back(call.span);
            this.finish(Exit::Stop(None));
        });
    }

    /// Writes what some `assigns` clause that applies allows, and assumes that all such hold.
    fn write_frame(
        &mut self,
        function: SymbolId,
        contract: &Contract,
        [before, after]: [&View; 2],
        call: &Call,
    ) {
        let frames: Vec<(&Behavior, &Assigns)> =
            contract.behaviors.iter().filter_map(|it| Some((it, it.assigns.as_ref()?))).collect();
        let is_on = self.options.is_on(CheckKind::Assigns);
        let has_frame = |&at: &usize| contract.behaviors[at].assigns.is_some();
        let are_complete = self.options.is_on(CheckKind::Behaviors)
            && contract.complete.iter().any(|set| set.behaviors.iter().all(has_frame));
        let general = frames.iter().find(|(behavior, _)| behavior.assumes.is_empty());
        // Those of the behaviours are the tighter ones.
        let chosen: Vec<_> = match general {
            Some(general) if !are_complete || general.1.regions.is_empty() => vec![*general],
            _ => frames
                .iter()
                .copied()
                .filter(|(it, _)| !it.assumes.is_empty() || it.name.is_some())
                .collect(),
        };
        let is_bounded = match () {
            _ if !is_on => Term::FALSE,
            _ if general.is_some() || are_complete => Term::TRUE,
            _ => self.evaluate(before, contract.span, |it| {
                any(frames.iter().map(|frame| it.assumes(frame.0)))
            }),
        };
        let written = self.overwrite(function, &chosen, before, call);
        self.when(self.terms.not(is_bounded), |this| this.write_anything(function, contract, call));
        let is_exact = frames.len() == 1 && general.is_some()
            || is_bounded == Term::TRUE && chosen.iter().all(|(_, it)| it.regions.is_empty());
        for (behavior, assigns) in frames.into_iter().filter(|_| is_on && !is_exact) {
            self.judge(Role::Assume, after, [assigns.span; 2], |it| {
                implies(it.assumes(behavior), it.unchanged(assigns, after.old, &written))
            });
        }
    }

    /// Gives any values to all that the clauses list, and returns the variables among that.
    fn overwrite(
        &mut self,
        function: SymbolId,
        frames: &[(&Behavior, &Assigns)],
        before: &View,
        call: &Call,
    ) -> BTreeSet<SymbolId> {
        let Some((_, first)) = frames.first() else { return BTreeSet::new() };
        let mut has_regions = false;
        let frame = self.applied(before, first.span, |it| {
            let mut except = Vec::new();
            for (behavior, assigns) in frames {
                for region in it.listed_regions(assigns) {
                    except.push(Region {
                        guard: all([it.assumes(behavior), region.guard]),
                        ..region
                    });
                }
            }
            has_regions = !except.is_empty();
            it.in_state(When::Now, Type::Bool, |now| Node::Unchanged {
                since: now,
                until: now,
                except,
            })
        });
        if has_regions {
            let input = self.call_input(function, &self.text(call.span), Shape::Bool, call);
            self.origins.frames.insert(input, frames.iter().map(|frame| frame.1.span).collect());
            self.emit(Action::Annotation(Annotation::Overwrite { frame, input }));
        }
        let listed = written_statics(self.user, frames.iter().map(|frame| frame.1));
        let listed: BTreeSet<_> = listed.into_iter().map(|id| self.links.resolve(id)).collect();
        listed.iter().for_each(|&symbol| _ = self.havoc_global(function, symbol, call));
        listed
    }

    /// Gives a global any value if it is a variable, and otherwise gives its address.
    fn havoc_global(&mut self, function: SymbolId, symbol: SymbolId, call: &Call) -> Option<Term> {
        let tree = self.user;
        match self.global(symbol) {
            Global::Object(object) => return Some(self.static_address(object)),
            Global::Variable(_) if self.is_constant(symbol) => {}
            Global::Variable(variable) => {
                let (name, shape) = (&tree[tree[symbol].name], Shape::of(tree, tree[symbol].ty));
                let origin = Origin::Call(tree[tree[function].name].to_owned());
                let source = Source { symbol: Some(symbol), span: Some(call.span) };
                let input = self.input(name, origin, shape, source);
                self.havoc(variable, shape, input);
            }
        }
        None
    }

    /// With no frame, it writes what any function with no body may, and the globals that it names.
    fn write_anything(&mut self, function: SymbolId, contract: &Contract, call: &Call) {
        self.unknown_effects(function, call);
        let named = statics(self.user, contract_terms(contract)).into_iter();
        let named = BTreeSet::from_iter(named.map(|id| self.links.resolve(id))).into_iter();
        let objects: Vec<_> =
            named.filter_map(|id| self.havoc_global(function, id, call)).collect();
        if !objects.is_empty() {
            let pointers = objects.into_iter().map(|object| (object, None)).collect();
            self.clobber(function, call, pointers, Delivery::InPlace);
        }
    }

    fn exit_by_contract(
        &mut self,
        contract: &Contract,
        is_certain: bool,
        view: &View,
        call: &Call,
    ) {
        let exits = match is_certain {
            true => Term::TRUE,
            false => self.choice("(exits)", Shape::Bool, call),
        };
        self.when(exits, |this| {
            let status = this.choice("\\exit_status", Shape::INT, call);
            let view = View { exit_status: Some(status), ..view.clone() };
            for (behavior, clause) in clauses(contract, |it| &it.exits) {
                if clause.usage != Usage::Check && this.options.is_on(CheckKind::Exits) {
                    this.judge_in_behavior(Some(Role::Assume), &view, &[], behavior, clause);
                }
            }
            this.claim_exits(Some(status), call.span);
            this.finish(Exit::Stop(Some(status)));
        });
    }

    /// A choice of the callee's that is not its result. A `Bool` is a truth value.
    fn choice(&mut self, name: &str, shape: Shape, call: &Call) -> Term {
        let source = Source { symbol: None, span: Some(call.span) };
        let input = self.input(name, Origin::Unwritten, shape, source);
        let value = self.arbitrary(shape, input);
        if shape == Shape::Bool { self.truth(value, shape) } else { value }
    }
}
