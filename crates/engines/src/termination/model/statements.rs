//! The meaning of each statement over the integers.

use quod_ir::{
    Access, Action, Annotation, Assumed, CheckId, CheckKind, Fill, Property, Relation,
    Representation, Role, object,
};
use quod_logic::{Sort, Term};

use super::memory::{Cell, FIRST_ALLOCATED, Node};
use super::ranges::Range;
use super::state::{RESULT, State, Value};
use super::symbols::Function;
use super::walk::Walk;
use super::{Choice, formulas};

impl<'a> Walk<'a> {
    /// The state after the action, if some execution gets there.
    pub fn perform(&mut self, mut state: State<'a>, action: &Action) -> Option<Option<State<'a>>> {
        let (program, table) = (self.program, &self.program.terms);
        let sort = action.target().map_or(Sort::Bool, |target| program.variables[target].sort);
        let value = match *action {
            Action::Assume { property, reason: Assumed::SwitchedOff } => {
                return Some(self.defined(state, None, property));
            }
            Action::Assert { check, property }
                if program.checks[check].kind.is_undefined_behaviour() =>
            {
                return Some(self.defined(state, Some(check), property));
            }
            Action::Assume { property, .. } | Action::Assert { property, .. } => {
                let Property::Holds(condition) = property else { return Some(Some(state)) };
                let holds = state.evaluate(table, condition).term;
                state.learn(table, condition, true);
                return Some(self.stated(state, holds));
            }
            Action::Annotation(Annotation::Judge {
                ref formula,
                role: Role::Assert(_) | Role::Assume | Role::Precondition,
            }) => {
                let holds = formulas::value(program, &mut state, formula).unwrap_or(Term::TRUE);
                return Some(self.stated(state, holds));
            }
            Action::Annotation(Annotation::Evaluate { ref formula, .. }) => {
                formulas::value(program, &mut state, formula).map(Value::from)
            }
            Action::Call { callee, ref arguments, .. } => {
                let arguments = arguments.iter().map(|&it| state.evaluate(table, it)).collect();
                let Some(after) = self.call(state, callee, arguments)? else { return Some(None) };
                state = after;
                state.variables.remove(&RESULT)
            }
            Action::Assign { value, .. } => Some(state.evaluate(table, value)),
            Action::Havoc { input, .. } => {
                let value =
                    state.any(sort, program.inputs[input].shown != Representation::Unsigned);
                match value.object {
                    Some(object) => {
                        _ = self.symbols.confine(object, Range::new(0, FIRST_ALLOCATED - 1))
                    }
                    None => {
                        self.choices.push(Choice { input, guard: state.guard(), value: value.term })
                    }
                }
                Some(value)
            }
            _ => self.perform_on_memory(&mut state, action, sort),
        };
        if let Some(target) = action.target() {
            let value = value.unwrap_or_else(|| state.any(sort, true));
            state.variables.insert(target, value);
        }
        Some(Some(state))
    }

    /// The value of the target, if anything is known of it.
    fn perform_on_memory(
        &mut self,
        state: &mut State<'a>,
        action: &Action,
        sort: Sort,
    ) -> Option<Value> {
        let (program, table, terms) = (self.program, &self.program.terms, self.terms);
        let cell = |state: &mut State<'a>, pointer: Term, access: Access, sort: Sort| {
            let (object, offset) = locate(state, table, pointer);
            Cell { object, offset, access, is_pointer: sort.is_pointer() }
        };
        match *action {
            Action::Allocate { site, .. } => {
                let object = terms.integer(FIRST_ALLOCATED + self.objects.len() as u32);
                self.objects.push(site);
                let is_zero = program.sites[site].fill == Fill::Zero;
                state.memory = self.add_node(Node::Forget {
                    older: state.memory,
                    object: Some(object),
                    is_zero,
                });
                return Some(Value::pointer(object, terms.integer(0)));
            }
            Action::Load { pointer, access, .. } => {
                let cell = cell(state, pointer, access, sort);
                return Some(self.load(state, cell, sort));
            }
            Action::Store { pointer, value, access } => {
                let (cell, value) =
                    (cell(state, pointer, access, table.sort(value)), state.evaluate(table, value));
                self.store(state, cell, value)
            }
            Action::Copy { to, .. } | Action::Fill { to, .. } => {
                let object = state.evaluate(table, to).object;
                self.forget(state, object)
            }
            Action::Clobber { ref pointers, .. }
                if pointers.iter().all(|&it| self.is_constant_text(state, it)) => {}
            Action::Clobber { .. } | Action::Annotation(Annotation::Overwrite { .. }) => {
                self.forget(state, None)
            }
            Action::AddressOf { pointer, .. } => {
                let (object, offset) = locate(state, table, pointer);
                let base = state.ranges.unknown(Function::Base, &[object], sort);
                return Some(terms.int_add(base, offset).into()).filter(|_| self.is_older(object));
            }
            Action::Compare { relation, left, right, .. } => {
                let [(a, i), (b, j)] = [left, right].map(|it| locate(state, table, it));
                let within = match relation {
                    Relation::Equal => terms.eq(i, j),
                    Relation::Less => terms.int_lt(i, j),
                    Relation::Distance => terms.int_sub(i, j),
                };
                let [is_null, other_is_null] =
                    [a, b].map(|it| terms.int_lt(it, terms.integer(object::FIXED)));
                let is_one = terms.or(terms.eq(a, b), terms.and(is_null, other_is_null));
                let mut across = state.any(sort, true).term;
                if relation == Relation::Equal {
                    across = terms.and(across, terms.not(terms.or(is_null, other_is_null)));
                }
                return Some(terms.ite(is_one, within, across).into());
            }
            _ => {}
        }
        None
    }

    /// Whether `object` is surely the same in all rounds of the active cycles.
    fn is_older(&self, object: Term) -> bool {
        self.terms.value(object).is_some_and(|number| {
            self.active.iter().all(|&cycle| self.heads[cycle].has_seen(number as u32))
        })
    }

    /// Whether `pointer` is null, or leads only to read-only bytes.
    fn is_constant_text(&self, state: &mut State<'a>, pointer: Term) -> bool {
        let program = self.program;
        let is_text = |number: u32| {
            let object = program.static_of(number).map(|id| &program.statics[id]);
            object.is_some_and(|it| {
                it.read_only
                    && it.fill == Fill::Zero
                    && it.contents.iter().all(|it| !program.terms.sort(it.value).is_pointer())
            })
        };
        let object = state.evaluate(&program.terms, pointer).object(self.terms);
        self.targets(object).is_some_and(|targets| targets.into_iter().all(is_text))
    }

    fn stated(&mut self, mut state: State<'a>, holds: Term) -> Option<State<'a>> {
        self.note_condition(holds);
        state.restrict(holds).then_some(state)
    }

    /// Goes past a check for undefined behaviour, or the assumption that takes its place.
    fn defined(
        &mut self,
        mut state: State<'a>,
        check: Option<CheckId>,
        property: Property,
    ) -> Option<State<'a>> {
        let (table, terms) = (&self.program.terms, self.terms);
        // A cycle goes on past a failed check, so a range that is learnt from one would hide a
        // wrap-around. Only for signed results and offsets is that made up for, by an excess.
        let is_passed = self.active.is_empty();
        let passes = match property {
            Property::Holds(condition) => {
                let holds = state.evaluate(table, condition).term;
                let kind = check.map(|check| self.program.checks[check].kind);
                if is_passed || kind == Some(CheckKind::Overflow) {
                    state.learn(table, condition, true);
                }
                holds
            }
            Property::Accessible { pointer, size, .. } => {
                let (object, offset) = locate(&mut state, table, pointer);
                let size =
                    terms.integer_value(state.number(table, size, false)).unwrap_or_default();
                let range = Range::new(0, self.program.max_size() - size);
                // An access at a fixed address goes on, though its check is never proved.
                let is_known = self.targets(object).is_some();
                let may_wrap = !state.ranges.fits(offset, table.sort(pointer).width() - 1, true);
                if is_known && (is_passed || may_wrap) {
                    state.ranges.learn(offset, Some(range.clone()));
                } else if is_passed {
                    return Some(state);
                }
                terms.and(
                    terms.int_le(terms.integer(object::FIRST_STATIC), object),
                    range.contains(terms, offset),
                )
            }
            Property::Written { .. } | Property::Freeable(_) => Term::TRUE,
        };
        match check {
            _ if is_passed => state.restrict(passes).then_some(state),
            Some(check) if passes != Term::TRUE => {
                let switch = *self
                    .switches
                    .entry(check)
                    .or_insert_with(|| self.symbols.fresh_in(0, Sort::Bool, None));
                self.active.iter().for_each(|&cycle| _ = self.cycles[cycle].checks.insert(check));
                state.restrict(terms.implies(switch, passes)).then_some(state)
            }
            _ => Some(state),
        }
    }
}

/// The object and the offset.
fn locate(state: &mut State<'_>, table: &quod_logic::TermTable, pointer: Term) -> (Term, Term) {
    (state.evaluate(table, pointer).object(state.terms()), state.number(table, pointer, true))
}
