//! The last statements of an execution, and the steps that users see of them.

use quod_ir::{Action, Annotation, CheckId, Exit, Program, SpanId, Storage};
use quod_ledger::{Event, Step};
use quod_logic::Sort;

use super::slice::slice;
use crate::Machine;
use crate::code::Place;
use crate::memory::Pointer;

/// The longest trace.
const MAX_STEPS: usize = 200;

/// Bytes of one object.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub start: Pointer,
    pub size: u64,
}

/// One execution of a statement or an exit.
pub(super) struct Executed {
    pub place: Place,
    /// How many calls were active.
    pub depth: usize,
    /// The call that it returns to.
    pub returns_to: Option<Place>,
    /// Its own source, or else that of the call of the library function that it is in.
    span: Option<SpanId>,
    pub read: Option<Extent>,
    pub written: Option<Extent>,
    /// The object that it allocated or released, or that its property is about.
    pub object: Option<u32>,
    event: Option<Event>,
}

impl Executed {
    pub fn before(machine: &Machine<'_>) -> Executed {
        use quod_ir::Property::*;
        let (program, place) = (machine.program, machine.place());
        let extent = |pointer, size| Some(Extent { start: machine.value(pointer).into(), size });
        let object = |pointer| Some(Pointer::from(machine.value(pointer)).object);
        let mut executed = Executed {
            place,
            depth: machine.frames.len(),
            returns_to: None,
            span: machine.span(),
            read: None,
            written: None,
            object: None,
            event: event(program, place),
        };
        match place.action(program) {
            Some(&Action::Load { pointer, access, .. }) => {
                executed.read = extent(pointer, access.bytes().into())
            }
            Some(&Action::Store { pointer, access, .. }) => {
                executed.written = extent(pointer, access.bytes().into())
            }
            Some(&Action::Fill { to, size, .. }) => {
                executed.written = extent(to, machine.value(size) as u64)
            }
            Some(&Action::Copy { to, from, size }) => {
                let size = machine.value(size) as u64;
                (executed.written, executed.read) = (extent(to, size), extent(from, size));
            }
            Some(
                &Action::Release { pointer }
                | &Action::Assert {
                    property:
                        Accessible { pointer, .. } | Written { pointer, .. } | Freeable(pointer),
                    ..
                },
            ) => executed.object = object(pointer),
            Some(_) => {}
            None if matches!(place.exit(program), Exit::Return(_)) => {
                executed.returns_to = machine.calls().next_back()
            }
            None => {}
        }
        if let (Some(Event::Released), Some(number)) = (executed.event, executed.object) {
            let object = machine.memory.object(number);
            let is_block = object.is_callers() || machine.memory.heap_site(object).is_some();
            executed.event = executed.event.filter(|_| is_block);
        }
        executed
    }

    pub fn after(&mut self, machine: &Machine<'_>) {
        let program = machine.program;
        // Only now are all the elements known that the condition reads.
        if let (Some(Event::Branched(taken)), Some(condition)) =
            (&mut self.event, self.place.exit(program).term())
        {
            *taken = machine.value(condition) != 0;
        }
        let action = self.returns_to.unwrap_or(self.place).action(program);
        let Some(target) = action.and_then(Action::target) else { return };
        if matches!(action, Some(Action::Allocate { .. })) {
            self.object = Some(Pointer::from(machine.variable(target)).object);
        }
        let place = self.returns_to.unwrap_or(self.place);
        let is_set = self.returns_to.is_some() || !matches!(action, Some(Action::Call { .. }));
        if is_set && program.variables[target].shown.is_some() && place.span(program).is_some() {
            self.event = Some(match program.variables[target].sort {
                Sort::Array => Event::Stored,
                _ => Event::Assigned(target, machine.variable(target)),
            });
            self.span = place.span(program);
        }
    }
}

/// What users see of a statement or an exit, other than an assignment.
fn event(program: &Program, place: Place) -> Option<Event> {
    let is_source = place.span(program).is_some();
    match place.action(program) {
        Some(Action::Call { callee, .. }) if program.procedures[*callee].function.is_some() => {
            is_source.then_some(Event::Called)
        }
        Some(Action::Allocate { site, .. }) if program.sites[*site].storage == Storage::Heap => {
            Some(Event::Allocated)
        }
        Some(Action::Release { .. }) => Some(Event::Released),
        Some(
            Action::Store { .. }
            | Action::Copy { .. }
            | Action::Fill { .. }
            | Action::Clobber { .. }
            | Action::Annotation(Annotation::Overwrite { .. }),
        ) => Some(Event::Stored),
        Some(_) => None,
        None => match place.exit(program) {
            Exit::Branch { .. } if is_source => Some(Event::Branched(true)),
            Exit::Return(_) if is_source => Some(Event::Returned),
            _ => None,
        },
    }
}

impl Machine<'_> {
    /// The steps that end in the failure of `check`, and how many of `executed` they leave out.
    pub(super) fn trace(
        &self,
        executed: &[Executed],
        check: CheckId,
        leaked: Option<u32>,
    ) -> (Vec<Step>, u64) {
        let matters = slice(self.program, executed, leaked);
        let mut steps: Vec<Step> = Vec::new();
        for (statement, matters) in executed.iter().zip(matters) {
            let (Some(span), Some(event)) = (statement.span, statement.event) else { continue };
            match steps.last_mut() {
                // One piece of source may take several statements, or a loop in a library function.
                Some(last) if last.span == span && !matches!(last.event, Event::Assigned(..)) => {
                    (last.event, last.matters) = (event, last.matters || matters)
                }
                _ => steps.push(Step { span, event, matters }),
            }
        }
        steps.push(Step {
            span: self.program.checks[check].span,
            event: Event::Failed,
            matters: true,
        });
        let omitted = steps.len().saturating_sub(MAX_STEPS);
        (steps.split_off(omitted), omitted as u64)
    }

    /// The steps of source that the blocks entered so far hold.
    pub(super) fn steps_shown_so_far(&self) -> u64 {
        let program = self.program;
        let is_shown = |place: Place| {
            let target = place.action(program).and_then(Action::target);
            let is_named = target.is_some_and(|target| program.variables[target].shown.is_some());
            place.span(program).is_some() && (is_named || event(program, place).is_some())
        };
        let entered = self.code.blocks.iter().zip(self.visits()).filter(|(_, visits)| **visits > 0);
        let steps = entered.map(|(block, &visits)| {
            let first = self.code.places[block.start as usize];
            let count = program.procedures[first.procedure].blocks[first.block].statements.len();
            let places = (0..=count as u32).map(|index| Place { index, ..first });
            places.filter(|&place| is_shown(place)).count() as u64 * u64::from(visits)
        });
        steps.sum()
    }
}
