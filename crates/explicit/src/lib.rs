//! The explicit-state engine: it lists the states of a model, and looks among them for failures and cycles.
//!
//! Invariants:
//! - A check is proved only by a search that has left nothing out.
//! - Every counterexample is replayed by the model's interpreter, which shares no evaluation with this crate.
//! - States are numbered as one thread would number them, so no result depends on the cores.

mod components;
mod cycles;
mod expansion;
mod layout;
mod machine;
mod reduction;
mod search;
mod store;
mod witness;

use std::sync::atomic::Ordering;
use std::time::Instant;

use quod_model::automaton::Automaton;
use quod_model::outcome::{Board, Exploration, Obstacle, Status};
use quod_model::promela::Extents;
use quod_model::{CheckId, Expr, Kind, Model, Temporal};

use crate::layout::Widths;
use crate::search::{Bounds, End, Search};

pub const ENGINE: &str = "explicit";

/// Each search first gets this many states, so that no long one hides what a short one finds.
const FIRST_LOOK: usize = 20_000;
/// The least that is spent on finding a shorter counterexample than a reduced search has.
const SHORTENING: usize = 2_000_000;

pub struct Settings<'a> {
    /// In bytes.
    pub memory: usize,
    pub reduces: bool,
    pub deadline: Option<Instant>,
    pub keep_going: &'a (dyn Fn() -> bool + Sync),
}

/// What one search looks for.
struct Job {
    /// The checks that it can refute.
    checks: Vec<CheckId>,
    invariants: Vec<(CheckId, Expr)>,
    /// It accepts what breaks the only check.
    watcher: Option<Automaton>,
    has_next: bool,
}

struct Engine<'a> {
    model: &'a Model,
    board: &'a Board,
    settings: &'a Settings<'a>,
    /// What one search learns of the data serves the next.
    widths: Widths,
}

/// Works on the checks that are open on `board`, on the current pool of threads.
pub fn check(model: &Model, board: &Board, settings: &Settings) {
    let mut engine = Engine { model, board, settings, widths: Widths::new(model) };
    let (jobs, too_large) = jobs(model, &board.outcome().open());
    too_large
        .iter()
        .for_each(|&check| board.post(check, Status::Open(vec![Obstacle::FormulaTooLarge])));
    let mut ends: Vec<Option<End>> = vec![None; jobs.len()];
    // Where data keeps growing no search ends, so each has a share of the time before any has all.
    for (states, is_shared) in [(FIRST_LOOK, false), (usize::MAX, true), (usize::MAX, false)] {
        for (number, job) in jobs.iter().enumerate() {
            if !matches!(ends[number], None | Some(End::Paused)) {
                continue;
            }
            let waiting =
                ends[number..].iter().filter(|it| matches!(it, None | Some(End::Paused))).count();
            let share = settings.deadline.filter(|_| is_shared).map(|end| {
                Instant::now() + end.saturating_duration_since(Instant::now()) / waiting as u32
            });
            ends[number] =
                Some(engine.run(job, number, Bounds { states, share, reduces: settings.reduces }));
            for &check in job.checks.iter().filter(|it| !too_large.contains(it)) {
                let mut own = jobs.iter().zip(&ends).filter(|it| it.0.checks.contains(&check));
                if own.all(|it| it.1 == &Some(End::Complete)) && board.outcome().is_open(check) {
                    board.post(check, Status::Proved { engine: ENGINE });
                }
            }
        }
    }
    for job in &jobs {
        engine.shorten(job);
    }
}

/// How far the data of a model reaches, if it is finite and its numbers have 32 bits.
pub fn extents(model: &Model, settings: &Settings) -> Option<Extents> {
    if model.is_finite() {
        return Some(Extents::default());
    }
    // It looks for a check that nothing fails, and reads all that the properties do.
    let atoms = model.properties.iter().flat_map(|it| it.1.atoms());
    let invariants = atoms.map(|it| (Model::DEADLOCK, it.clone())).collect();
    let job = Job { checks: vec![Model::UNDEFINED], invariants, watcher: None, has_next: false };
    let mut engine = Engine {
        model,
        board: &Board::new([Model::UNDEFINED]),
        settings,
        widths: Widths::new(model),
    };
    let end = engine.run(&job, 0, Bounds { states: usize::MAX, share: None, reduces: false });
    engine.widths.extents().filter(|_| end == End::Complete)
}

/// With the checks whose formulas are too large.
fn jobs(model: &Model, open: &[CheckId]) -> (Vec<Job>, Vec<CheckId>) {
    let is_of_steps = |it: &CheckId| {
        model.checks[*it].kind.is_run_time() || model.checks[*it].kind == Kind::Deadlock
    };
    let mut safety = Job {
        checks: open.iter().copied().filter(is_of_steps).collect(),
        invariants: Vec::new(),
        watcher: None,
        has_next: false,
    };
    let (mut jobs, mut too_large) = (Vec::new(), Vec::new());
    let properties = model.properties.iter().filter(|it| open.contains(&it.0));
    for (check, part) in properties
        .flat_map(|(check, it)| Temporal::conjuncts(it).into_iter().map(|it| (*check, it)))
    {
        if let Some(formula) = part.invariant() {
            safety.checks.extend((!safety.checks.contains(&check)).then_some(check));
            safety.invariants.push((check, formula.clone()));
        } else if let watcher @ Some(_) = Automaton::against(&part) {
            jobs.push(Job {
                checks: vec![check],
                invariants: Vec::new(),
                watcher,
                has_next: part.has_next(),
            });
        } else {
            too_large.push(check);
        }
    }
    jobs.splice(0..0, (!safety.checks.is_empty()).then_some(safety));
    (jobs, too_large)
}

impl Engine<'_> {
    /// `number` is its place among the explorations on the board.
    fn run(&mut self, job: &Job, number: usize, bounds: Bounds) -> End {
        let (board, subject) = (self.board, job.watcher.as_ref().map(|_| job.checks[0]));
        if board.outcome().explorations.len() <= number {
            board.outcome().explorations.push(Exploration { subject, ..Exploration::default() });
        }
        let show = |now: Exploration| {
            let shown = &mut board.outcome().explorations[number];
            if now.states >= shown.states || now.is_complete {
                *shown = Exploration { subject, ..now };
            }
        };
        let (end, obstacles) =
            self.search(job, bounds, &|check| board.outcome().is_open(check), &show);
        job.checks.iter().for_each(|&check| board.post(check, Status::Open(obstacles.clone())));
        end
    }

    /// It starts again whenever the data outgrows its place in a state.
    fn search(
        &mut self,
        job: &Job,
        bounds: Bounds,
        is_wanted: &dyn Fn(CheckId) -> bool,
        show: &dyn Fn(Exploration),
    ) -> (End, Vec<Obstacle>) {
        loop {
            match Search::run(self, job, bounds, is_wanted, show) {
                Ok(ended) => return ended,
                Err(growth) => self.widths.grow(growth),
            }
            if let Some(variable) = self.widths.runaway {
                let grows = Obstacle::Grows(self.model.variables[variable].name.clone());
                job.checks
                    .iter()
                    .for_each(|&it| self.board.post(it, Status::Open(vec![grows.clone()])));
            }
            self.board.has_grown.store(self.widths.may_have_no_bound, Ordering::Relaxed);
        }
    }

    /// The order of a reduced search is not that of length, so its counterexamples are looked for again.
    fn shorten(&mut self, job: &Job) {
        let board = self.board;
        let is_long = |check| match board.outcome().statuses.get(&check) {
            Some(Status::Refuted { counterexample, .. }) => {
                !counterexample.is_shortest
                    && counterexample.run().schedule.cycle.is_none()
                    && (job.watcher.is_none() || !counterexample.run().is_over)
            }
            _ => false,
        };
        let most = board.outcome().explorations.iter().map(|it| it.states).max().unwrap_or(0);
        let bounds = Bounds { states: SHORTENING.max(most), share: None, reduces: false };
        self.search(job, bounds, &is_long, &drop);
    }
}
