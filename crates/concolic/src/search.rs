//! The search at one entry: run a candidate, and keep it if it is new.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use quod_engines::translate::Scope;
use quod_interpreter::{Ending, Interpreter, Machine, Player};
use quod_ir::{AssumptionId, BlockId, CheckId, CheckKind, EntryId, ProcedureId};
use quod_ledger::{Choices, Counterexample};
use rustc_hash::FxHashSet;

use crate::coverage::Decision;
use crate::frontier::{Candidate, Parent, Start, Worth};
use crate::guidance::{Guidance, Points};
use crate::planner::{Planner, Ran};
use crate::shapes::Shapes;
use crate::solving::Solving;
use crate::symbols::Symbols;
use crate::trace::{Aim, Setting, Trace, trace};
use crate::{MAX_STEPS, Outcome, Request};

/// The search ends when its terms take about 200 MB.
const MAX_TERMS: usize = 3_000_000;
/// The inputs of one test, where it need not run to its end.
const MAX_INPUTS_OF_ENDLESS: usize = 512;
/// What an execution may spend on one formula, and on large integers in all.
const FORMULA_WORK: u64 = 1 << 17;
const LARGE_INTEGERS: u64 = 64 << 20;

/// A reason to keep an execution as a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Feature {
    Breaks(AssumptionId),
    /// And whether it is where no result applies.
    Meets(CheckId, bool),
    Takes(Decision),
    /// A loop, with no round, one, or more.
    Laps(ProcedureId, BlockId, u64),
    IsCutOff,
}

/// An execution that may become a test.
pub struct Run {
    pub choices: Choices,
    pub trace: Trace,
    pub outcome: Outcome,
    pub undecided: Vec<CheckId>,
    pub features: BTreeSet<Feature>,
    pub counterexample: Option<Arc<Counterexample>>,
}

/// What the searches at all entries share.
pub struct Shared<'a> {
    pub request: &'a Request<'a>,
    pub interpreter: &'a Interpreter<'a>,
    pub scope: Scope,
    pub refuted: BTreeSet<CheckId>,
    pub refutations: Vec<Arc<Counterexample>>,
    pub passes: BTreeMap<CheckId, u64>,
}

pub struct Search<'a> {
    pub entry: EntryId,
    pub guidance: Guidance<'a>,
    symbols: Symbols,
    solving: Solving,
    planner: Planner,
    features: FxHashSet<Feature>,
    met: Points,
    pub kept: Vec<Run>,
    /// How many candidates have been tried, and how many had been when something was last new.
    pub attempts: u64,
    pub last_new: u64,
}

impl<'a> Search<'a> {
    pub fn new(shared: &Shared<'a>, entry: EntryId) -> Self {
        let request = shared.request;
        let mut guidance = Guidance::new(request.program, request.verified, entry, &shared.refuted);
        guidance.is_everywhere |= request.covers_everything;
        let mut planner = Planner::default();
        if guidance.has_work() {
            planner
                .frontier
                .hurry(Candidate { start: Start::Ready(Choices::default()), repairs: 0 });
        }
        Search {
            entry,
            met: guidance.nothing(),
            guidance,
            symbols: Symbols::default(),
            solving: Solving::new(request.backend, request.keep_going.clone()),
            planner,
            features: FxHashSet::default(),
            kept: Vec::new(),
            attempts: 0,
            last_new: 0,
        }
    }

    /// Tries the next candidate, and gives whether it was run. `None` if there is no more to do.
    pub fn advance(&mut self, shared: &mut Shared) -> Option<bool> {
        let is_done = !self.guidance.is_everywhere
            && self.guidance.unproved().all(|check| shared.refuted.contains(&check));
        if is_done || self.symbols.terms.count() > MAX_TERMS {
            return None;
        }
        let Planner { frontier, decisions, broken, .. } = &mut self.planner;
        let Candidate { start, repairs } = frontier.pop(|aim, is_unverified| match aim {
            Aim::Violate(check) | Aim::Approach(check) if shared.refuted.contains(&check) => {
                Worth::None
            }
            Aim::Violate(_) | Aim::Approach(_) => Worth::Assumption,
            Aim::Break(id) if !broken.contains(&id) => Worth::Assumption,
            Aim::Take(decision) if !decisions.contains(&(decision, is_unverified)) => Worth::New,
            Aim::Repair | Aim::Vary => Worth::New,
            Aim::Break(_) | Aim::Take(_) => Worth::Known,
        })?;
        self.attempts += 1;
        let choices = match start {
            Start::Ready(choices) => Some(choices),
            Start::Turn { parent, prefix, condition } => self.solving.solve(
                &self.symbols,
                (&parent.path[..prefix], condition),
                &parent.choices,
            ),
        };
        Some(choices.map(|choices| self.run(shared, choices, repairs, None)).is_some())
    }

    /// `known` is the counterexample that the choices are from.
    pub fn run(
        &mut self,
        shared: &mut Shared,
        choices: Choices,
        repairs: u32,
        known: Option<Arc<Counterexample>>,
    ) {
        let (request, program) = (shared.request, shared.request.program);
        let keep_going = if known.is_some() { &*request.may_finish } else { &*request.keep_going };
        let is_endless = request.covers_everything && known.is_none();
        let setting = Setting {
            program,
            entry: self.entry,
            scope: &shared.scope,
            symbols: &self.symbols,
            guidance: &self.guidance,
            met: &self.met,
            refuted: &|check| shared.refuted.contains(&check),
            max_inputs: if is_endless { MAX_INPUTS_OF_ENDLESS } else { usize::MAX },
            max_steps: MAX_STEPS,
            keep_going,
        };
        let (mut machine, mut player) =
            (shared.interpreter.machine(), Player::new(program, &choices));
        machine.economise(FORMULA_WORK, LARGE_INTEGERS);
        machine.pace_by(keep_going);
        let mut trace = trace(&setting, &choices, &mut machine, &mut player);
        let (failed, undecided) =
            (failures(shared, &mut machine, trace.ending), machine.undecided().to_vec());
        let is_left_out = trace.ending == Some(Ending::LeftOut) && failed.is_empty();
        let turns = std::mem::take(&mut trace.turns);
        let parent =
            Rc::new(Parent { choices: choices.clone(), path: std::mem::take(&mut trace.path) });
        let (typing, machine, player) = (request.typing, &machine, &player);
        let shapes = Shapes { program, typing, choices: &choices, trace: &trace, machine, player };
        let ran = Ran { shapes, parent, turns, repairs: is_left_out.then_some(repairs) };
        if self.planner.plan(&self.guidance, &self.symbols.terms, ran) {
            self.last_new = self.attempts;
        }
        let outcome = match (&known, trace.ending) {
            (Some(known), _) => Outcome::Failed(vec![known.check]),
            _ if !failed.is_empty() => Outcome::Failed(failed),
            (_, Some(Ending::Stopped(status))) => Outcome::Passed(status),
            // Natively, what follows would run on inputs that nothing has chosen, such as a function.
            (_, Some(Ending::Failed(_))) if !request.covers_everything => return,
            (_, Some(Ending::Failed(construct))) => {
                Outcome::Inconclusive(format!("it reaches {}", program.checks[construct].failure))
            }
            (_, Some(Ending::Inconclusive(doubt))) if keep_going() => {
                Outcome::Inconclusive(doubt.to_string())
            }
            (_, None) if keep_going() => Outcome::CutOff,
            _ => return,
        };
        let features = features(&trace, &outcome);
        self.judge(
            shared,
            Run { choices, trace, outcome, undecided, features, counterexample: known },
        );
    }

    /// Keeps a run that is the first to fail a check, or to have some feature.
    fn judge(&mut self, shared: &mut Shared, mut run: Run) {
        let failed = if let Outcome::Failed(checks) = &run.outcome { &checks[..] } else { &[] };
        for &check in run.trace.meets.keys() {
            self.met.extend(self.guidance.point_of(check));
            if !failed.contains(&check) && !run.undecided.contains(&check) {
                *shared.passes.entry(check).or_default() += 1;
            }
        }
        if run.counterexample.is_none() && !failed.is_empty() {
            let request = shared.request;
            let (mut player, is_new) = (Player::new(request.program, &run.choices), |check| {
                failed.contains(&check) && !shared.refuted.contains(&check)
            });
            if !failed.iter().any(|&check| is_new(check)) {
                return;
            }
            let replay = shared.interpreter.replay(
                self.entry,
                &mut player,
                2 * MAX_STEPS,
                &is_new,
                &*request.may_finish,
            );
            let found: Vec<_> = replay.counterexamples.into_iter().map(Arc::new).collect();
            let Some(last) = found.last() else { return };
            run.counterexample = Some(last.clone());
            shared.refuted.extend(found.iter().map(|it| it.check));
            shared.refutations.extend(found);
        }
        let count = self.features.len();
        // A test that fails stops short, so its branches are still to be covered by one that passes.
        let is_counted = |it: &&Feature| failed.is_empty() || matches!(it, Feature::Breaks(_));
        self.features.extend(run.features.iter().filter(is_counted));
        if self.features.len() > count || !failed.is_empty() {
            self.last_new = self.attempts;
            self.kept.push(run);
        }
    }
}

/// The checks that users see and that the execution has broken.
fn failures(shared: &Shared, machine: &mut Machine, ending: Option<Ending>) -> Vec<CheckId> {
    let program = shared.request.program;
    let mut failed = machine.broken_claims().to_vec();
    match ending {
        Some(Ending::Failed(check)) => failed.push(check),
        Some(Ending::Stopped(_)) if program.sites.values().any(|site| site.leak.is_some()) => {
            failed.extend(machine.leaks(true).iter().filter(|it| it.is_certain).map(|it| it.check))
        }
        _ => {}
    }
    let is_shown = |id: &CheckId| {
        program.checks[*id].kind != CheckKind::Unmodelled && !program.cycles.hidden.contains(id)
    };
    failed.into_iter().filter(is_shown).collect()
}

fn features(trace: &Trace, outcome: &Outcome) -> BTreeSet<Feature> {
    let meets = trace.meets.iter().flat_map(|(&check, &is_unverified)| {
        [Feature::Meets(check, false), Feature::Meets(check, is_unverified)]
    });
    let decisions = trace.decisions.iter().filter(|it| it.1).map(|it| Feature::Takes(it.0));
    let breaks = trace.breaks.iter().map(|&id| Feature::Breaks(id));
    let cut_off = (*outcome == Outcome::CutOff).then_some(Feature::IsCutOff);
    let laps = trace.laps.iter().filter(|it| it.1.1);
    let laps =
        laps.map(|(&(procedure, head), &(count, _))| Feature::Laps(procedure, head, count.min(3)));
    meets.chain(laps).chain(decisions).chain(breaks).chain(cut_off).collect()
}
