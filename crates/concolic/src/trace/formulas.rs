//! The symbolic side of annotations: preconditions steer the inputs, and claims are what to break.

use quod_engines::translate::{Aim as Purpose, Host, Translator, Truth, Unfolding};
use quod_interpreter::Ending;
use quod_ir::{Access, Annotation, Applied, Moment, Role};
use quod_ledger::Answers;
use quod_logic::{Sort, Term};

use super::statements::MAX_ELEMENTS;
use super::{Aim, Tracer};
use crate::guidance::Prospect;

/// How many claims of one execution are translated. Assumptions always are.
const MAX_TRANSLATIONS: u32 = 48;
/// A formula is unfolded this far past the number of values that the execution has.
const MARGIN: u32 = 6;
const MAX_UNFOLDING: u32 = 40;

impl Tracer<'_, '_> {
    /// The interpreter has run it, and has placed the pointers that its formula needs.
    pub(super) fn annotation(
        &mut self,
        annotation: &Annotation,
        arguments: Vec<Term>,
        ending: Option<Ending>,
    ) {
        let applied = annotation.applied().map(|it| Applied { arguments, ..it.clone() });
        match (annotation, applied) {
            (&Annotation::Snapshot(id), _) => {
                let state = self.memory.now.clone();
                self.frame_mut().snapshots.insert(id, state);
            }
            (&Annotation::Judge { role, .. }, Some(formula)) => {
                self.formula(&formula, role, ending)
            }
            _ if ending.is_some() => {}
            (&Annotation::Evaluate { target, .. }, Some(formula)) => {
                let sort = self.program.variables[target].sort;
                if self.setting.guidance.marked_by(target).is_some() {
                    let truth = self.truth(&formula);
                    self.mark(target, Some([truth.must, truth.may]));
                } else {
                    // In a program of bit-vectors, such a value is only a measure.
                    let is_code = sort == Sort::Bool || self.setting.scope.prefers_integers;
                    let value = is_code.then(|| self.translate(|it| it.value(&formula, sort).0));
                    self.assign(target, value);
                }
            }
            (Annotation::Overwrite { .. }, Some(frame)) => {
                let epoch = Answers::epoch_of_overwrite(self.overwrites);
                self.overwrites += 1;
                for extent in self.translate(|it| it.extents(&frame)) {
                    if let Some(start) =
                        extent.start.filter(|_| self.evaluate(extent.is_exact) != 0)
                    {
                        let (start, size) = (self.evaluate(start), self.evaluate(extent.size));
                        self.memory.overwrite(self.machine, start, size as u64, epoch);
                    }
                }
            }
            (_, None) => {}
        }
    }

    fn formula(&mut self, formula: &Applied, role: Role, ending: Option<Ending>) {
        let is_target = role.check().is_some_and(|check| self.meet(check));
        let is_assumed = matches!(role, Role::Assume | Role::Precondition | Role::Assert(_));
        if !is_assumed && (!is_target || self.translations >= MAX_TRANSLATIONS)
            || !self.is_symbolic()
        {
            return;
        }
        let truth = self.truth(formula);
        if ending.is_some() {
            let holds = if truth.must == Term::FALSE { truth.may } else { truth.must };
            let prospect = self.prospect_here();
            self.offer(Aim::Repair, holds, prospect);
            return;
        }
        if let Some(check) = role.check().filter(|_| is_target) {
            self.offer(Aim::Violate(check), self.terms.not(truth.may), Prospect::Unverified);
        }
        if is_assumed {
            self.require(truth.may);
        }
    }

    fn truth(&mut self, formula: &Applied) -> Truth {
        self.translations += 1;
        self.translate(|it| it.truth(formula, Purpose::Evaluate))
    }

    fn translate<T>(&mut self, work: impl FnOnce(&mut Translator) -> T) -> T {
        let memory = &self.evaluator.valuation().choices.memory;
        let words = memory.bytes.values().map(|bytes| bytes.len() / 2).max().unwrap_or(0);
        let rounds = self.trace.rounds.values().map(|it| it.0 as usize).max().unwrap_or(0);
        let size =
            [words, memory.placements.len(), memory.elements.len(), rounds].into_iter().max();
        let most = (size.unwrap_or(0) as u32).saturating_add(MARGIN).min(MAX_UNFOLDING);
        let (program, scope, terms) = (self.program, self.setting.scope, self.terms);
        work(&mut Translator::new(
            program,
            scope,
            terms,
            self,
            Unfolding { instances: most, depth: most },
        ))
    }

    fn known_object(&self, pointer: Term) -> Option<u32> {
        self.terms.value(self.terms.object_of(pointer)).map(|number| number as u32)
    }
}

impl Host for Tracer<'_, '_> {
    fn object(&mut self, pointer: Term) -> Option<(Term, Term)> {
        Some((self.terms.object_of(pointer), Term::TRUE))
    }

    fn size_of(&mut self, _: Moment, pointer: Term) -> Option<(Term, Term)> {
        Some((Tracer::size_of(self, self.known_object(pointer)?)?, Term::TRUE))
    }

    fn load(
        &mut self,
        at: Moment,
        pointer: Term,
        access: Access,
        sort: Sort,
    ) -> Option<(Term, Term)> {
        let (terms, object) = (self.terms, self.known_object(pointer)?);
        let state = match at {
            Moment::Now => None,
            Moment::Snapshot(id) => Some(self.frame().snapshots.get(&id)?.clone()),
        };
        let (offset, step) = (terms.offset_of(pointer), u64::from(access.bytes()));
        let (now, size) = (self.evaluate(offset) as u64, self.machine.object(object)?.size);
        let is_fixed = terms.value(offset).is_some() || sort.is_pointer();
        let count = if is_fixed { 0 } else { (size / step).min(MAX_ELEMENTS / 4) };
        let offsets = (0..count).map(|nth| nth * step + now % step).chain([now]);
        let options = offsets.filter(|&at| at <= self.program.max_size()).filter_map(|at| {
            let value =
                self.memory.load(self.machine, state.as_ref(), (object, at), (access, sort))?;
            Some((value, terms.eq(offset, terms.constant(terms.sort(offset), at.into()))))
        });
        options.reduce(|(rest, known), (value, is_there)| {
            (terms.ite(is_there, value, rest), terms.or(is_there, known))
        })
    }

    fn is_accessible(&mut self, _: Moment, pointer: Term, size: Term, write: bool) -> Truth {
        let Some(object) = self.known_object(pointer) else { return Truth::UNKNOWN };
        let (terms, offset) = (self.terms, self.terms.offset_of(pointer));
        match self.machine.object(object) {
            Some(facts) if facts.is_growing => {
                let (zero, end) = (terms.constant(terms.sort(size), 0), terms.add(offset, size));
                let whole = self.memory.sizes.entry(object).or_insert(zero);
                *whole = terms.ite(terms.slt(*whole, end), end, *whole);
                Truth::TRUE
            }
            Some(facts) if facts.is_alive && !(write && facts.is_read_only) => {
                self.fits(object, offset, size).map_or(Truth::UNKNOWN, Truth::exact)
            }
            _ => Truth::FALSE,
        }
    }
}
