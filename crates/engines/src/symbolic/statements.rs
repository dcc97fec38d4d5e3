//! The symbolic meaning of each statement.

use quod_ir::{Action, Assumed, CheckId, Property, Storage, World};
use quod_logic::{Kind, Sort, Term};

use super::executor::{Executor, Halt, SYMBOLIC_WORK, Strategy};
use super::memory::Judgement;
use super::names::Name;
use super::state::State;
use super::unrolling::{Choice, Domain, Meaning};

/// How many inputs have their domains worked out.
const TRACKED_INPUTS: usize = 6;

impl Executor<'_> {
    /// Gives whether some execution may go on.
    pub(super) fn perform(&mut self, state: &mut State, action: &Action) -> Result<bool, Halt> {
        let value = match *action {
            Action::Assume { property, reason } => return Ok(self.assume(state, property, reason)),
            Action::Assert { check, property } => return Ok(self.assert(state, check, property)),
            Action::Annotation(ref annotation) => return Ok(self.annotate(state, annotation)),
            Action::Call { callee, ref arguments, .. } => {
                let arguments: Vec<_> =
                    arguments.iter().map(|&a| self.evaluate(state, a)).collect();
                match self.invoke(std::mem::take(state), callee, &arguments)? {
                    Some((after, result)) => {
                        *state = after;
                        result
                    }
                    None => return Ok(false),
                }
            }
            Action::Assign { value, .. } => Some(self.evaluate(state, value)),
            Action::Havoc { target, .. } => {
                Some(self.havoc(state, self.program.variables[target].sort))
            }
            Action::Print { target, .. } => {
                target.map(|target| self.fresh(self.program.variables[target].sort))
            }
            _ => self.perform_on_memory(state, action),
        };
        if let (Some(target), Some(value)) = (action.target(), value) {
            self.assign(state, target, value);
        }
        Ok(true)
    }

    fn perform_on_memory(&mut self, state: &mut State, action: &Action) -> Option<Term> {
        let mut operands = [Term::FALSE; 3];
        if !matches!(action, Action::Clobber { .. }) {
            let mut slots = operands.iter_mut();
            action.for_each_term(|term| {
                slots.next().into_iter().for_each(|slot| *slot = self.evaluate(state, term))
            });
        }
        let [a, b, c] = operands;
        match *action {
            Action::Allocate { site, .. } => {
                let name = self.fresh_name();
                let object = self.memory.allocate(state, name, a, site);
                self.choose(state, Choice::Object(object));
                if self.program.sites[site].storage == Storage::Stack {
                    self.activation().objects.push(object);
                }
                return Some(self.terms.constant_pointer(self.program.pointer_width, object, 0));
            }
            Action::Load { target, access, .. } => {
                return Some(self.memory.load(
                    state,
                    a,
                    access,
                    self.program.variables[target].sort,
                ));
            }
            Action::SizeOf { .. } => return Some(self.memory.size_of(a)),
            Action::AddressOf { .. } => return Some(self.memory.take_address(a)),
            Action::FromAddress { .. } => return Some(self.memory.pointer_at(&state.heap, a)),
            Action::Compare { relation, .. } => {
                return Some(self.memory.compare(state, relation, a, b));
            }
            Action::Release { .. } => self.memory.release(state, a),
            Action::Store { access, .. } => self.memory.store(state, a, b, access),
            Action::Copy { .. } => {
                let name = self.fresh_name();
                self.memory.copy(state, a, b, c, name)
            }
            Action::Fill { .. } => self.memory.fill(state, a, b, c),
            Action::Clobber { ref pointers, .. } => {
                let pointers: Vec<_> = pointers.iter().map(|&p| self.evaluate(state, p)).collect();
                let name = self.fresh_name();
                self.memory.clobber(&mut state.heap, &pointers, name);
                self.choose(state, Choice::Clobber(name));
            }
            _ => unreachable!("{action:?} does not touch memory"),
        }
        None
    }

    fn fresh_name(&mut self) -> Name {
        self.place.fresh(&self.workspace.names)
    }

    pub(super) fn choose(&mut self, state: &State, choice: Choice) {
        self.out.choices.push((state.guard.term(), choice));
    }

    fn havoc(&mut self, state: &mut State, sort: Sort) -> Term {
        if !sort.is_pointer() {
            let value = self.input(sort);
            let choice = match self.terms.kind(value) {
                Kind::Symbol(array) if sort == Sort::Array => Choice::Array(array),
                _ => Choice::Input(value),
            };
            self.choose(state, choice);
            return value;
        }
        if self.task.goal.world == World::Any {
            return self.memory.any_static_pointer();
        }
        let name = self.fresh_name();
        let is_valid = self.fresh(Sort::Bool);
        let (object, pointer) = self.memory.caller_pointer(name, is_valid);
        self.choose(state, Choice::Input(is_valid));
        self.choose(state, Choice::Object(object));
        pointer
    }

    fn input(&mut self, sort: Sort) -> Term {
        if let Strategy::Case(fixed) = self.strategy
            && let Some(domain) = fixed.iter().find(|domain| domain.input == *self.place.route())
        {
            return self.terms.constant(sort, domain.low as u128);
        }
        let symbol = self.fresh(sort);
        // An execution that was cut earlier might go on to give this input any value.
        let is_tracked = self.out.cuts.is_empty() && self.out.domains.len() < TRACKED_INPUTS;
        if is_tracked && matches!(sort, Sort::Bits(..=64)) {
            let input = self.place.route().clone();
            self.out.domains.push(Domain { input, symbol, low: i64::MAX, high: i64::MIN });
        }
        symbol
    }

    fn judge(&mut self, state: &State, property: Property) -> Judgement {
        let judgement = match property {
            Property::Holds(condition) => Judgement::plain(self.evaluate(state, condition)),
            Property::Accessible { pointer, size, write } => {
                let (pointer, size) = (self.evaluate(state, pointer), self.evaluate(state, size));
                self.memory.accessible(state, pointer, size, write)
            }
            Property::Written { pointer, access } => {
                let pointer = self.evaluate(state, pointer);
                self.memory.written(state, pointer, access)
            }
            Property::Freeable(pointer) => {
                let pointer = self.evaluate(state, pointer);
                self.memory.freeable(state, pointer)
            }
        };
        let passes = state.facts.settle(self.terms, judgement.passes);
        if passes != Term::TRUE {
            self.out.work += SYMBOLIC_WORK;
        }
        Judgement { passes, ..judgement }
    }

    fn assume(&mut self, state: &mut State, property: Property, reason: Assumed) -> bool {
        let passes = self.judge(state, property).passes;
        self.judge_leaks_where(state, self.terms.not(passes));
        match reason {
            Assumed::Stated => state.restrict(self.terms, passes),
            Assumed::SwitchedOff => state.survive(self.terms, passes),
        }
    }

    fn assert(&mut self, state: &mut State, check: CheckId, property: Property) -> bool {
        let (terms, judgement) = (self.terms, self.judge(state, property));
        if self.is_judged(check) {
            let fails = terms.and(terms.not(judgement.passes), terms.not(judgement.is_left_out));
            self.oblige(state, check, fails, Meaning::Fails);
            self.oblige(state, check, judgement.is_unknown, Meaning::FixedAddress);
        }
        self.judge_leaks_at_check(state, check, &judgement);
        state.survive(terms, judgement.passes)
    }
}
