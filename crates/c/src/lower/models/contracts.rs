//! What the wrappers of CBMC's contracts call, and the predicates that make memory where they are assumed.

use std::collections::BTreeSet;

use quod_c_syntax::tree::{
    BinaryOp, ContractUse, Definition, ExprId, ExprKind, StmtKind, Storage, SymbolId,
};
use quod_c_syntax::{Program, Span};
use quod_ir::{Action, Assumed, CheckKind, Fill, Origin, Property, Variable, VariableId, object};
use quod_logic::{OBJECT_BITS, Sort, Term};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Call, Lowerer, ModelCall, NOTHING, Outcome, Shape};
use crate::Source;
use crate::lower::place::Place;
use crate::reach::Reach;

/// The objects that one list of conditions may call fresh.
const MAX_FRESH: usize = 8;
const PREDICATES: [&str; 3] =
    ["__CPROVER_is_fresh", "__CPROVER_pointer_in_range_dfcc", "__CPROVER_pointer_equals"];
const MISPLACED: &str =
    "this predicate outside a contract, or in an assumed clause that may hold without it";

#[derive(Default)]
pub(in crate::lower) struct Contracts {
    /// Globals of the IR, by what they are for.
    state: FxHashMap<(&'static str, usize), VariableId>,
    /// What `predicate_calls_wrapper` has found.
    predicates: FxHashMap<SymbolId, Option<bool>>,
    /// The names of the functions that the enforced one may call, with its own.
    framed: BTreeSet<String>,
    /// How many targets its frame has, and how many of those have been lowered.
    targets: (usize, usize),
    /// Likewise for the blocks that it may free.
    blocks: (usize, usize),
    /// The calls that, if they give false, make false the clause or the result that they are part of.
    decisive: FxHashSet<Span>,
}

fn decisive_calls(tree: &Program) -> FxHashSet<Span> {
    let is_assume =
        |callee| tree.callee(callee).is_some_and(|id| &tree[tree[id].name] == "__CPROVER_assume");
    let assumed = tree.expressions().filter_map(|(_, it)| match &it.kind {
        ExprKind::Call { callee, arguments } if is_assume(*callee) => arguments.first().copied(),
        _ => None,
    });
    let results = tree
        .statements()
        .filter_map(|it| if let StmtKind::Return(result) = it.kind { result } else { None });
    let (mut pending, mut calls) = (Vec::from_iter(assumed.chain(results)), FxHashSet::default());
    while let Some(id) = pending.pop() {
        match tree[id].kind {
            ExprKind::Call { .. } => _ = calls.insert(tree[id].span),
            ExprKind::Convert { operand, .. } | ExprKind::Or(_, operand) => pending.push(operand),
            ExprKind::And(a, b)
            | ExprKind::Binary(BinaryOp::BitAnd, a, b)
            | ExprKind::Conditional { then: a, otherwise: b, .. } => pending.extend([a, b]),
            _ => {}
        }
    }
    calls
}

impl<'a> Lowerer<'a> {
    pub(in crate::lower) fn prepare_contracts(&mut self) {
        let tree = self.user;
        if !tree.wrappers.is_empty() {
            self.contracts.decisive = decisive_calls(tree);
        }
        for it in &tree.wrappers {
            match it.purpose {
                ContractUse::Replace => self.trust(
                    "contract",
                    tree[it.function].to_owned(),
                    Some(tree[it.wrapper].span),
                ),
                ContractUse::Enforce => {
                    let mut reach = Reach::default();
                    reach.extend(tree, self.links, &mut self.surveys, [it.original]);
                    let addressed =
                        self.reach.addressed.iter().copied().filter(|_| reach.calls_indirectly);
                    reach.extend(tree, self.links, &mut self.surveys, Vec::from_iter(addressed));
                    self.contracts.framed =
                        reach.symbols.iter().map(|&id| tree[tree[id].name].to_owned()).collect();
                    let notes = tree.expressions().filter_map(|(_, it)| {
                        if let ExprKind::Call { callee, .. } = it.kind {
                            tree.callee(callee)
                        } else {
                            None
                        }
                    });
                    let notes: Vec<_> = notes.map(|id| &tree[tree[id].name]).collect();
                    let count = |name| notes.iter().filter(|&&it| it == name).count();
                    (self.contracts.targets.0, self.contracts.blocks.0) =
                        (count("__quod_may_write"), count("__quod_may_free"));
                }
            }
        }
    }

    fn state(&mut self, role: &'static str, number: usize, sort: Sort) -> VariableId {
        let variable =
            || Variable { name: format!("%{role}{number}"), sort, owner: None, shown: None };
        *self
            .contracts
            .state
            .entry((role, number))
            .or_insert_with(|| self.program.variables.push(variable()))
    }

    fn flag(&mut self, role: &'static str) -> Term {
        let variable = self.state(role, 0, Sort::Bool);
        self.read(variable)
    }

    fn set_flag(&mut self, role: &'static str, value: Term) {
        let variable = self.state(role, 0, Sort::Bool);
        self.assign(variable, value);
    }

    fn kept_pointer(&mut self, role: &'static str, number: usize) -> (VariableId, Term) {
        let variable = self.state(role, number, self.sort(Shape::Pointer));
        (variable, self.read(variable))
    }

    pub(super) fn contract_model(
        &mut self,
        spelled: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, pointer, size) = (self.terms, Shape::Pointer, self.size_shape());
        match spelled {
            "__quod_conditions" => {
                let is_nested = self.flag("judging");
                self.when(is_nested, |this| {
                    this.unmodelled(call.span, "a contract that is used within a clause of another")
                });
                self.set_flag("judging", Term::TRUE);
                self.set_flag("assuming", self.condition_argument(call)?);
                for number in 0..MAX_FRESH {
                    let (seen, _) = self.kept_pointer("fresh", number);
                    self.assign(seen, self.null());
                }
            }
            "__quod_end_conditions" => ["judging", "assuming"]
                .into_iter()
                .for_each(|role| self.set_flag(role, Term::FALSE)),
            "__quod_precondition"
            | "__quod_postcondition"
            | "__quod_invariant"
            | "__quod_variant" => {
                let failure = format!("the {} does not hold", &spelled["__quod_".len()..]);
                // Unlike an assertion, a clause that is not checked ends no execution.
                if self.is_checked_assertion(spelled) {
                    self.assertion(spelled, self.condition_argument(call)?, call.span, &failure);
                }
            }
            "__quod_enter" => {
                let is_inside = self.flag("inside");
                self.when(is_inside, |this| {
                    this.unmodelled(
                        call.span,
                        "a recursive call of a function whose contract is enforced",
                    )
                });
                self.set_flag("inside", Term::TRUE);
            }
            "__quod_leave" => self.set_flag("inside", Term::FALSE),
            "__quod_may_write" => {
                let ([start, bytes], number) =
                    (self.arguments(call, [pointer, size])?, self.contracts.targets.1);
                let (target, length) = (
                    self.kept_pointer("target", number).0,
                    self.state("length", number, Sort::bits(self.width)),
                );
                self.assign(target, start);
                self.assign(length, bytes);
                self.contracts.targets.1 += 1;
            }
            "__quod_may_free" => {
                let ([given], (block, _)) = (
                    self.arguments(call, [pointer])?,
                    self.kept_pointer("block", self.contracts.blocks.1),
                );
                self.assign(block, given);
                self.contracts.blocks.1 += 1;
            }
            "__CPROVER_is_fresh" => {
                let [given, bytes] = self.arguments(call, [pointer, size])?;
                return Some(self.predicate(
                    call,
                    |this| this.make_fresh(bytes, model),
                    |this| this.is_fresh(given, bytes, call),
                ));
            }
            "__CPROVER_pointer_equals" => {
                let [given, other] = self.arguments(call, [pointer; 2])?;
                return Some(self.predicate(call, |_| (0, other), |_| terms.eq(given, other)));
            }
            "__CPROVER_pointer_in_range_dfcc" => {
                let [low, given, high] = self.arguments(call, [pointer; 3])?;
                let is_ordered = |a, b| {
                    terms.and(
                        terms.eq(terms.object_of(a), terms.object_of(b)),
                        terms.ule(terms.offset_of(a), terms.offset_of(b)),
                    )
                };
                let choose = |this: &mut Self| {
                    this.assume(Property::Holds(is_ordered(low, high)), Assumed::Stated);
                    (
                        1,
                        terms.advance(
                            low,
                            this.any_up_to(
                                terms.sub(terms.offset_of(high), terms.offset_of(low)),
                                model,
                            ),
                        ),
                    )
                };
                return Some(self.predicate(call, choose, |_| {
                    terms.and(is_ordered(low, given), is_ordered(given, high))
                }));
            }
            _ => return None,
        }
        Some(NOTHING)
    }

    /// Where conditions are assumed it is made true: `make` gives an argument, and a new value for it.
    fn predicate(
        &mut self,
        call: &Call,
        make: impl FnOnce(&mut Self) -> (usize, Term),
        test: impl FnOnce(&mut Self) -> Term,
    ) -> Outcome {
        let (is_assuming, holds) = (self.flag("assuming"), self.temporary(Sort::Bool));
        let is_judging = self.flag("judging");
        self.when(self.terms.not(is_judging), |this| this.unmodelled(call.span, MISPLACED));
        self.demand_decisive(call, true);
        self.assign(holds, Term::TRUE);
        self.when(self.terms.not(is_assuming), |this| {
            let value = test(this);
            this.assign(holds, value);
        });
        self.when(is_assuming, |this| {
            let (at, value) = make(this);
            match call.arguments[at].source.and_then(|it| this.pointer_place(it)) {
                Some(place) => this.give_back(place, value),
                None => this.unmodelled(
                    call.span,
                    "this predicate of what is not a variable, a member or an element",
                ),
            }
        });
        self.truth_value(self.read(holds))
    }

    /// To make a predicate true would lose the executions in which it is false and the clause holds.
    fn demand_decisive(&mut self, call: &Call, can_be_made_true: bool) {
        if !can_be_made_true || !self.contracts.decisive.contains(&call.span) {
            let is_assuming = self.flag("assuming");
            self.when(is_assuming, |this| this.unmodelled(call.span, MISPLACED));
        }
    }

    fn make_fresh(&mut self, size: Term, model: ModelCall<'a>) -> (usize, Term) {
        self.assume(
            Property::Holds(self.terms.ule(size, self.size(self.program.max_size()))),
            Assumed::Stated,
        );
        let site = self.heap_site(Fill::Unwritten, 16, model);
        (0, self.allocate(site, size))
    }

    /// Whether it is accessible, and in none of the objects that these conditions have called fresh.
    fn is_fresh(&mut self, pointer: Term, size: Term, call: &Call) -> Term {
        let (terms, is_accessible) = (self.terms, self.is_accessible(pointer, size, false, call));
        let seen: Vec<_> =
            (0..MAX_FRESH).map(|number| self.kept_pointer("fresh", number)).collect();
        let is_new = terms
            .all(seen.iter().map(|it| terms.ne(terms.object_of(it.1), terms.object_of(pointer))));
        let holds = self.snapshot(terms.and(is_accessible, is_new));
        self.when(terms.ne(seen[MAX_FRESH - 1].1, self.null()), |this| {
            this.unmodelled(call.span, "so many fresh objects in one contract")
        });
        seen.windows(2).rev().for_each(|pair| self.assign(pair[1].0, pair[0].1));
        self.assign(seen[0].0, pointer);
        holds
    }

    /// The place that a pointer argument was read from.
    fn pointer_place(&self, argument: ExprId) -> Option<ExprId> {
        match self.tree[argument].kind {
            ExprKind::Convert { operand, .. } => self.pointer_place(operand),
            ExprKind::Load(place) => (self.shape_of(place) == Shape::Pointer).then_some(place),
            _ => None,
        }
    }

    /// If the place is a parameter, the caller will give the value back in its turn.
    fn give_back(&mut self, id: ExprId, value: Term) {
        let (value, place): (_, Place) = (self.snapshot(value), self.place(id));
        self.check_access(&place, id, true);
        self.write(&place, value, Shape::Pointer);
        if let ExprKind::Symbol(symbol) = self.tree[id].kind
            && self.tree[symbol].storage == Storage::Parameter
        {
            let (out, _) = self.kept_pointer("out", symbol.index());
            self.assign(out, value);
        }
    }

    /// Makes a call so that what a predicate in the callee assigns to a parameter reaches the argument.
    /// Gives `None`, and does nothing, unless the callee is written with such predicates.
    pub(in crate::lower) fn call_predicate(
        &mut self,
        function: SymbolId,
        call: &Call,
    ) -> Option<Term> {
        let (tree, function) = (self.user, self.links.resolve(function));
        let Definition::Function(body) = &tree[function].definition else { return None };
        if tree.wrappers.is_empty()
            || tree.wrappers.iter().any(|it| [it.wrapper, it.original].contains(&function))
        {
            return None;
        }
        let calls_wrapper = self.predicate_calls_wrapper(function)?;
        self.demand_decisive(call, !calls_wrapper);
        if calls_wrapper {
            return None;
        }
        let places = body.parameters.iter().zip(&call.arguments).filter_map(|(parameter, it)| {
            Some((parameter.index(), it.value, self.pointer_place(it.source?)?))
        });
        let places: Vec<_> = places.collect();
        for &(parameter, value, _) in &places {
            let (out, _) = self.kept_pointer("out", parameter);
            self.assign(out, value);
        }
        let (result, is_assuming) = (self.call_function(function, call), self.flag("assuming"));
        self.when(is_assuming, |this| {
            for (parameter, _, place) in places {
                let (_, value) = this.kept_pointer("out", parameter);
                this.give_back(place, value);
            }
        });
        Some(result)
    }

    /// `None` if it applies no predicate. One that calls a wrapper is ordinary code.
    fn predicate_calls_wrapper(&mut self, function: SymbolId) -> Option<bool> {
        let tree = self.user;
        *self.contracts.predicates.entry(function).or_insert_with(|| {
            let mut reach = Reach::default();
            reach.extend(tree, self.links, &mut self.surveys, [function]);
            let is_predicate =
                reach.symbols.iter().any(|&id| PREDICATES.contains(&&tree[tree[id].name]));
            is_predicate.then(|| tree.wrappers.iter().any(|it| reach.symbols.contains(&it.wrapper)))
        })
    }

    /// Before an action, where a contract is enforced: whatever it changes that was there at the call
    /// must be in the frame. Of the objects that were allocated by then, any one is watched.
    pub(in crate::lower) fn check_frame(&mut self, action: &Action) {
        if self.contracts.framed.is_empty() || !self.contracts.framed.contains(self.frame.function)
        {
            return;
        }
        let (terms, whole) = (self.terms, self.size(self.program.max_size()));
        let ranges = match *action {
            Action::Store { pointer, access, .. } => {
                vec![(pointer, self.size(access.bytes().into()))]
            }
            Action::Copy { to, size, .. } | Action::Fill { to, size, .. } => vec![(to, size)],
            Action::Release { pointer } => vec![(pointer, whole)],
            Action::Clobber { ref pointers, .. } => {
                pointers.iter().map(|&it| (it, whole)).collect()
            }
            // A global that a frame can name is in memory.
            Action::Assign { target, .. }
            | Action::Havoc { target, .. }
            | Action::Load { target, .. } => {
                let is_shared = |it: &(VariableId, SymbolId)| {
                    it.0 == target && self.user[it.1].linkage != quod_c_syntax::tree::Linkage::None
                };
                if self.origins.globals.iter().any(is_shared) {
                    self.require_in_frame(Term::FALSE);
                }
                return;
            }
            _ => return,
        };
        let blocks = if let Action::Release { .. } = action { self.contracts.blocks.0 } else { 0 };
        for (pointer, size) in ranges {
            let (object, watched) = (terms.object_of(pointer), self.kept_pointer("watched", 0).1);
            let is_old =
                terms.or(terms.eq(object, terms.object_of(watched)), self.is_shared_static(object));
            let is_freeable = terms.any((0..blocks).map(|number| {
                terms.eq(object, terms.object_of(self.kept_pointer("block", number).1))
            }));
            let targets = (0..self.contracts.targets.0).map(|number| {
                let (start, length) = (
                    self.kept_pointer("target", number).1,
                    self.state("length", number, Sort::bits(self.width)),
                );
                let (length, offset) = (
                    self.read(length),
                    terms.sub(terms.offset_of(pointer), terms.offset_of(start)),
                );
                terms.all([
                    terms.eq(object, terms.object_of(start)),
                    terms.ule(size, length),
                    terms.ule(offset, terms.sub(length, size)),
                ])
            });
            let is_allowed = terms.any(targets.chain([
                is_freeable,
                terms.not(is_old),
                terms.is_zero(size),
                terms.eq(object, terms.bits(OBJECT_BITS, object::NULL.into())),
            ]));
            self.require_in_frame(is_allowed);
        }
    }

    /// Whether the object is a global of the user's. All that the program reaches are made now, to be listed.
    fn is_shared_static(&mut self, object: Term) -> Term {
        let (terms, tree) = (self.terms, self.user);
        let is_shared = |id: &SymbolId| {
            tree[*id].storage == Storage::Static
                && tree[*id].linkage != quod_c_syntax::tree::Linkage::None
        };
        let places = Vec::from_iter(
            self.reach.symbols.iter().copied().filter(is_shared).map(|id| self.global_place(id)),
        );
        terms.any(places.into_iter().filter_map(|it| {
            if let Place::Memory(memory) = it {
                Some(terms.eq(object, terms.object_of(memory.pointer)))
            } else {
                None
            }
        }))
    }

    fn require_in_frame(&mut self, is_allowed: Term) {
        let (is_inside, Some(span)) = (self.flag("inside"), self.frame.span) else { return };
        if self.options.is_on(CheckKind::Assert) {
            let check = self.check_id(CheckKind::Assert, span, || {
                "this changes what the contract does not assign or free".into()
            });
            self.emit(Action::Assert {
                check,
                property: Property::Holds(self.terms.implies(is_inside, is_allowed)),
            });
        }
    }

    /// After an allocation, where a contract is enforced.
    pub(in crate::lower) fn may_watch(&mut self, new: VariableId) {
        if !self.contracts.framed.is_empty() {
            let input = self.input("watched", Origin::Internal, Shape::Bool, Source::default());
            let (choice, is_inside, (watched, old)) = (
                self.arbitrary(Shape::Bool, input),
                self.flag("inside"),
                self.kept_pointer("watched", 0),
            );
            let is_chosen =
                self.terms.and(self.truth(choice, Shape::Bool), self.terms.not(is_inside));
            self.assign(watched, self.terms.ite(is_chosen, self.read(new), old));
        }
    }
}
