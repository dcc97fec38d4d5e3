//! Function contracts: the wrapper around a body, and the precondition at calls and at entries.

use std::collections::BTreeSet;

use quod_c_syntax::acsl::{self, Behavior, Clause, Usage};
use quod_c_syntax::tree::{Definition, SymbolId};
use quod_c_syntax::{Name, Program, Span};
use quod_ir::{Action, CheckKind, Contract, Exit, Formula, ProcedureId, Role};
use quod_logic::Term;
use rustc_hash::FxHashSet;

use super::build::{all, any, implies, not};
use super::state::View;
use super::translator::Translator;
use crate::Purpose;
use crate::link::Links;
use crate::lower::Lowerer;
use crate::lower::builder::Frame;
use crate::lower::function::Instance;
use crate::reach::{Reach, Surveys};
use crate::shape::{Prototype, Shape};

/// The names of the functions that the entries reach without passing another's contract.
pub fn checked_functions<'a>(
    tree: &'a Program,
    links: &Links,
    reach: &Reach,
    surveys: &mut Surveys,
    entries: Vec<SymbolId>,
) -> FxHashSet<&'a str> {
    let mut found: FxHashSet<_> = entries.iter().copied().collect();
    // Whoever has a function's address may call it.
    let mut pending: Vec<_> = reach.addressed.iter().copied().collect();
    for &entry in &entries {
        pending.extend(&surveys.get(tree, entry).uses);
    }
    while let Some(symbol) = pending.pop().map(|symbol| links.resolve(symbol)) {
        if tree.acsl.contract(symbol).is_none() && found.insert(symbol) {
            pending.extend(&surveys.get(tree, symbol).uses);
        }
    }
    found.into_iter().map(|id| &tree[tree[id].name]).collect()
}

/// The clauses of one kind, each with its behaviour.
pub fn clauses(
    contract: &acsl::Contract,
    kind: fn(&Behavior) -> &Vec<Clause>,
) -> impl Iterator<Item = (&Behavior, &Clause)> {
    let behaviors = contract.behaviors.iter();
    behaviors.flat_map(move |behavior| kind(behavior).iter().map(move |clause| (behavior, clause)))
}

impl<'a> Lowerer<'a> {
    /// Makes `wrapper` the contract of a function, and gives the procedure for its body.
    pub fn wrap(&mut self, wrapper: ProcedureId, instance: Instance<'a>) -> ProcedureId {
        let Instance { tree, symbol, .. } = instance;
        let Some(contract) = tree.acsl.contract(symbol) else { return wrapper };
        let name = &tree[tree[symbol].name];
        let body = self.new_procedure(&format!("{name}.body"));
        self.program.procedures[wrapper].span = Some(self.span_id(tree[symbol].span));
        self.build(Frame::new(wrapper, name), |this| this.wrapper(instance, contract, body));
        body
    }

    fn wrapper(&mut self, instance: Instance<'a>, contract: &'a acsl::Contract, body: ProcedureId) {
        let (function, wrapper) = (instance.symbol, self.frame.procedure);
        let is_trusted = !self.has_checks();
        let (before, place) = self.receive_arguments(function);
        for (behavior, clause) in clauses(contract, |it| &it.requires) {
            let role = match clause.usage {
                Usage::Assert => self.options.is_on(CheckKind::Requires).then_some(Role::Given),
                Usage::Admit => self.role(CheckKind::Requires, clause, Role::Claim),
                Usage::Check => None,
            };
            if let Some(role) = role {
                self.judge(role, &before, [clause.span; 2], |it| it.under(behavior, clause));
            }
        }
        let mut terminates = None;
        if is_trusted {
            self.trust_at("contract", self.frame.function.to_owned(), contract.span);
        } else {
            self.assume_no_aliasing(function, &before);
            self.claim_behaviors(contract, &before);
            terminates = self.terminates_check(contract);
            self.leave_all_open(&contract.unmodelled, Some(function));
        }
        let mut after = before.since(self.mark("Pre"));
        let watch = self.watch_exits(function, contract, &before);
        let result = self.call_wrapped(instance, body);
        self.end_watch(watch);
        after.result = place.or(result).map(|it| (it, Prototype::of(self.user, function).result));
        let written = self.written_by_call(function);
        self.claim_frames(contract, &after, &written);
        self.claim_postconditions(contract, &after);
        self.set_exit(self.frame.current, Exit::Return(result));
        let has_result_place = place.is_some();
        let contract =
            Contract { body, calls: Vec::new(), is_trusted, has_result_place, terminates };
        self.program.specification.contracts.insert(wrapper, contract);
    }

    /// Gives the wrapper the body's parameters. The term is the place for a structure result.
    fn receive_arguments(&mut self, function: SymbolId) -> (View, Option<Term>) {
        let tree = self.user;
        let Prototype { parameters: shapes, result, variadic } = Prototype::of(tree, function);
        let Definition::Function(definition) = &tree[function].definition else {
            unreachable!("only definitions get procedures")
        };
        let signature = tree.types.signature(tree[function].ty).expect("it is a function");
        let place = result.is_aggregate().then(|| self.parameter("(result)", Shape::Pointer));
        place.into_iter().for_each(|place| self.note_object(place, signature.result));
        let mut parameters = Vec::new();
        for (&id, shape) in definition.parameters.iter().zip(shapes) {
            let variable = self.named_variable(&tree[tree[id].name], shape);
            self.program.procedures[self.frame.procedure].parameters.push(variable);
            self.note_value(self.read(variable), tree[id].ty);
            parameters.push((self.read(variable), shape));
        }
        if variadic {
            self.parameter("(arguments)", Shape::Pointer);
        }
        self.program.procedures[self.frame.procedure].result =
            result.is_scalar().then(|| self.sort(result));
        (View::before(parameters), place)
    }

    fn call_wrapped(&mut self, instance: Instance<'a>, callee: ProcedureId) -> Option<Term> {
        let (tree, function) = (self.user, instance.symbol);
        let shape = Prototype::of(tree, function).result;
        let parameters = &self.program.procedures[self.frame.procedure].parameters;
        let arguments = parameters.iter().map(|&parameter| self.read(parameter)).collect();
        let target = shape.is_scalar().then(|| self.named_variable("\\result", shape));
        self.emit(Action::Call { target, callee, arguments });
        let (target, signature) = (target?, tree.types.signature(tree[function].ty)?);
        self.note_value(self.read(target), signature.result);
        if let Some(flag) = self.result_flag(instance) {
            self.when(self.terms.not(self.read(flag)), |this| {
                let value = this.indeterminate(shape, tree[function].span);
                this.assign(target, value);
            });
        }
        Some(self.read(target))
    }

    pub(super) fn claim_behaviors(&mut self, contract: &acsl::Contract, view: &View) {
        let sets = (contract.complete.iter().map(|set| (set, true)))
            .chain(contract.disjoint.iter().map(|set| (set, false)));
        for (set, is_complete) in sets.filter(|_| self.options.is_on(CheckKind::Behaviors)) {
            let check = self.clause_check(CheckKind::Behaviors, set.span, set.span);
            let failure = if is_complete { "no behaviour applies" } else { "two behaviours apply" };
            self.program.checks[check].failure = failure.to_owned();
            self.judge(Role::Observe(check), view, [set.span; 2], |it| {
                let cases: Vec<Formula> =
                    set.behaviors.iter().map(|&at| it.assumes(&contract.behaviors[at])).collect();
                let overlaps = (0..cases.len())
                    .flat_map(|second| (0..second).map(move |first| [first, second]))
                    .map(|pair| all(pair.map(|at| cases[at].clone())));
                let claim = if is_complete { any(cases.clone()) } else { all(overlaps.map(not)) };
                implies(it.applies(&contract.for_behaviors), claim)
            });
        }
    }

    /// Under a trusted contract, they are given.
    pub(super) fn claim_frames(
        &mut self,
        contract: &acsl::Contract,
        view: &View,
        written: &BTreeSet<SymbolId>,
    ) {
        for behavior in contract.behaviors.iter().filter(|_| self.options.is_on(CheckKind::Assigns))
        {
            let Some(assigns) = &behavior.assigns else { continue };
            let role = match self.has_checks() {
                true => {
                    Role::Claim(self.clause_check(CheckKind::Assigns, assigns.span, assigns.span))
                }
                false => Role::Given,
            };
            self.judge(role, view, [assigns.span; 2], |it| {
                let applies = all([it.applies(&contract.for_behaviors), it.assumes(behavior)]);
                implies(applies, it.unchanged(assigns, view.old, written))
            });
        }
    }

    pub(super) fn claim_postconditions(&mut self, contract: &acsl::Contract, view: &View) {
        for (behavior, clause) in clauses(contract, |it| &it.ensures) {
            let is_given = self.options.is_on(CheckKind::Ensures) && clause.usage != Usage::Check;
            let role = match self.has_checks() {
                true => self.role(CheckKind::Ensures, clause, Role::Claim),
                false => is_given.then_some(Role::Given),
            };
            self.judge_in_behavior(role, view, &contract.for_behaviors, behavior, clause);
        }
    }

    pub(super) fn judge_in_behavior(
        &mut self,
        role: Option<Role>,
        view: &View,
        outer: &[Name],
        behavior: &Behavior,
        clause: &Clause,
    ) {
        let Some(role) = role else { return };
        let translate =
            |it: &mut Translator<'_, 'a>| implies(it.applies(outer), it.under(behavior, clause));
        if let Some(check) = role.check() {
            self.trust_results((check, clause), view, translate);
        }
        self.judge(role, view, [clause.span; 2], translate);
    }

    /// All that is claimed just before a call of one of the user's functions.
    pub fn before_call(&mut self, callee: SymbolId, arguments: &[(Term, Shape)], at: Span) {
        if self.user.acsl.is_empty() {
            return;
        }
        let view = View::before(arguments.iter().copied());
        self.claim_precondition(callee, &view, at);
        self.claim_ending(callee, &view, at);
        self.claim_progress(callee, &view, at);
    }

    fn claim_precondition(&mut self, callee: SymbolId, view: &View, at: Span) {
        let tree = self.user;
        let contract =
            tree.acsl.contract(callee).filter(|_| self.options.is_on(CheckKind::Requires));
        for (behavior, clause) in contract.into_iter().flat_map(|it| clauses(it, |it| &it.requires))
        {
            let role = match (clause.usage, self.has_checks()) {
                (Usage::Admit, _) | (Usage::Check, false) => continue,
                (Usage::Assert, false) => Role::Assume,
                (usage, true) => {
                    let check = self.clause_check(CheckKind::Requires, at, clause.span);
                    self.program.checks[check].failure =
                        format!("the precondition of `{}` is false", &tree[tree[callee].name]);
                    if usage == Usage::Assert {
                        self.annotations.calls.entry(callee).or_default().push(check);
                    }
                    if usage == Usage::Assert { Role::Claim(check) } else { Role::Observe(check) }
                }
            };
            self.judge(role, view, [at, clause.span], |it| it.under(behavior, clause));
        }
    }

    /// Restricts an entry to the calls that its contract allows, and says whether it has any rule.
    pub fn assume_precondition(&mut self, entry: SymbolId, arguments: &[(Term, Shape)]) -> bool {
        let (tree, view) = (self.user, View::before(arguments.iter().copied()));
        if self.options.purpose == Purpose::Run {
            self.claim_precondition(entry, &view, tree[entry].span);
            return false;
        }
        let contract =
            tree.acsl.contract(entry).filter(|_| self.options.is_on(CheckKind::Requires));
        let mut has_any = false;
        for (behavior, clause) in contract.into_iter().flat_map(|it| clauses(it, |it| &it.requires))
        {
            let role = (clause.usage != Usage::Check).then_some(Role::Precondition);
            has_any |= role.is_some();
            self.judge_in_behavior(role, &view, &[], behavior, clause);
        }
        has_any
    }

    /// Tells each contract of its calls, once all are lowered.
    pub fn complete_contracts(&mut self) {
        for (callee, mut calls) in std::mem::take(&mut self.annotations.calls) {
            let wrapper = self.procedures.get(&(callee, None));
            let contracts = &mut self.program.specification.contracts;
            if let Some(contract) = wrapper.and_then(|wrapper| contracts.get_mut(wrapper)) {
                calls.sort_unstable();
                calls.dedup();
                contract.calls = calls;
            }
        }
        self.program.specification.access_alignment = self.annotations.alignment;
    }
}
