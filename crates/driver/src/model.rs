//! Decides the checks of a model: by listing its states, and where those may not end, by the engines
//! for programs beside that.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use quod_engines::{Engine, Hinted};
use quod_ledger as ledger;
use quod_model::lower::{Lowered, lower};
use quod_model::outcome::{Board, Counterexample, Obstacle, Outcome, Status};
use quod_model::promela::Extents;
use quod_model::replay::Run;
use quod_model::{CheckId, Model};

use crate::supervisor::supervise;
use crate::{Ending, Failure, Settings};

/// Terms are walked by recursion. Only the pages that are touched cost memory.
const STACK: usize = 256 << 20;
const TICK: Duration = Duration::from_millis(5);
/// How long the states of a model whose data has grown are listed before the other engines start.
const HEAD_START: Duration = Duration::from_millis(50);
/// If it has not, they get one short try, after a longer wait. Both are parts of the time.
const WAIT: f64 = 0.25;
const TRY: f64 = 0.1;
/// What those are parts of where there is no deadline.
const USUAL_TIME: Duration = Duration::from_secs(60);
const GLANCE: Duration = Duration::from_millis(80);

/// For the `explicit` engine.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// In bytes.
    pub memory: usize,
    pub reduces: bool,
}

impl Default for Listing {
    fn default() -> Self {
        Self { memory: 2 << 30, reduces: true }
    }
}

/// How far the data of a model reaches, if it can be shown to be finite.
pub fn extents(model: &Model, settings: &Settings) -> Result<Option<Extents>, Failure> {
    let (interrupt, deadline) = (&*settings.interrupt, settings.deadline);
    list(Listing::default(), (interrupt, deadline), |settings| {
        quod_explicit::extents(model, settings)
    })
}

fn list<T: Send>(
    Listing { memory, reduces }: Listing,
    (stop, deadline): (&AtomicBool, Option<Instant>),
    work: impl FnOnce(&quod_explicit::Settings) -> T + Send,
) -> Result<T, Failure> {
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK)
        .thread_name(|_| quod_explicit::ENGINE.into())
        .build();
    let keep_going =
        &|| !stop.load(Ordering::Relaxed) && deadline.is_none_or(|it| Instant::now() < it);
    let settings = quod_explicit::Settings { memory, reduces, deadline, keep_going };
    Ok(pool.map_err(|cause| Failure::Thread(cause.to_string()))?.install(|| work(&settings)))
}

/// One of the two methods, on a thread of its own.
enum Worker {
    Waiting,
    Working(mpsc::Receiver<Result<(), Failure>>),
    Done,
}

impl Worker {
    fn start(work: impl FnOnce() -> Result<(), Failure> + Send + 'static) -> Result<Self, Failure> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let thread = thread::Builder::new()
            .name("model".into())
            .stack_size(STACK)
            .spawn(move || sender.send(work()));
        thread.map(|_| Self::Working(receiver)).map_err(|cause| Failure::Thread(cause.to_string()))
    }

    fn wait(&mut self) -> Result<(), Failure> {
        if let Self::Working(receiver) = self {
            match receiver.recv_timeout(TICK) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                ended => {
                    *self = ended.unwrap_or(Err(Failure::Engine("model"))).map(|()| Self::Done)?
                }
            }
        }
        Ok(())
    }
}

/// Decides `checks`, calling `progress` many times a second. Like [`verify`](crate::verify), it returns
/// at the deadline whatever the engines do.
pub fn verify_model(
    model: &'static Model,
    checks: &[CheckId],
    (settings, listing): (&Settings, Listing),
    progress: &mut dyn FnMut(&Outcome),
) -> Result<(Outcome, Ending), Failure> {
    let (board, start, deadline) =
        (Arc::new(Board::new(checks.iter().copied())), Instant::now(), settings.deadline);
    let own = Settings { interrupt: Arc::default(), ..settings.clone() };
    let is_chosen = |is_explicit| {
        settings.engines.is_empty()
            || settings.engines.iter().any(|it| (it == quod_explicit::ENGINE) == is_explicit)
    };
    let (mut explicit, mut symbolic) =
        (Worker::Done, if is_chosen(false) { Worker::Waiting } else { Worker::Done });
    if is_chosen(true) {
        let (board, stop) = (board.clone(), own.interrupt.clone());
        explicit = Worker::start(move || {
            list(listing, (&stop, None), |it| {
                quod_explicit::check(model, &board, &quod_explicit::Settings { deadline, ..*it })
            })
        })?;
    }
    let time = deadline.map_or(USUAL_TIME, |it| it.saturating_duration_since(start));
    let (mut is_trying, mut has_tried) = (false, false);
    let ending = loop {
        explicit.wait()?;
        symbolic.wait()?;
        let (outcome, is_listed) = (board.outcome().clone(), matches!(explicit, Worker::Done));
        progress(&outcome);
        if is_trying && matches!(symbolic, Worker::Done) {
            (symbolic, is_trying, has_tried) = (Worker::Waiting, false, true);
        }
        let is_needed =
            is_listed || board.has_grown.load(Ordering::Relaxed) && start.elapsed() >= HEAD_START;
        let is_worth_a_try = !has_tried && start.elapsed() >= time.mul_f64(WAIT);
        if is_listed && (outcome.open().is_empty() || matches!(symbolic, Worker::Done)) {
            break Ending::Finished;
        } else if settings.interrupt.load(Ordering::Relaxed) {
            break Ending::Interrupted;
        } else if deadline.is_some_and(|it| Instant::now() >= it) {
            break if outcome.open().is_empty() { Ending::Finished } else { Ending::Deadline };
        } else if matches!(symbolic, Worker::Waiting) && (is_needed || is_worth_a_try) {
            is_trying = !is_needed;
            let deadline =
                if is_trying { Some(Instant::now() + time.mul_f64(TRY)) } else { deadline };
            let (board, settings) = (board.clone(), Settings { deadline, ..own.clone() });
            symbolic = Worker::start(move || prove(model, &board, &settings))?;
        }
    };
    own.interrupt.store(true, Ordering::Relaxed);
    if let Some(&(check, [proved_by, refuted_by])) = board.contradiction.get() {
        return Err(Failure::Contradiction {
            check: model.checks[check].name.clone(),
            proved_by,
            refuted_by,
        });
    }
    let unlisted = match explicit {
        Worker::Done => (!is_chosen(true)).then_some(Obstacle::NeedsStates),
        _ => Some(Obstacle::Time),
    };
    checks
        .iter()
        .for_each(|&check| board.post(check, Status::Open(unlisted.iter().cloned().collect())));
    Ok((board.outcome().clone(), ending))
}

/// By the engines for programs. Each of the model's programs has an equal part of the time.
fn prove(model: &Model, board: &Board, settings: &Settings) -> Result<(), Failure> {
    let (open, sampled) = (board.outcome().open(), part(settings.deadline, 4));
    let keep_going = || {
        !settings.interrupt.load(Ordering::Relaxed) && sampled.is_none_or(|it| Instant::now() < it)
    };
    let all: &'static [Lowered] = lower(model, &open, &keep_going).leak();
    all.iter()
        .flat_map(|it| it.checks.values())
        .for_each(|&it| board.post(it, Status::Open(vec![Obstacle::NoInvariant])));
    for (number, lowered) in all.iter().enumerate() {
        let engines =
            settings.engines.iter().filter(|it| *it != quod_explicit::ENGINE).cloned().collect();
        let mut own = Settings {
            deadline: part(settings.deadline, all.len() - number),
            engines,
            ..settings.clone()
        };
        let mut engines = own.engines_for(&lowered.program);
        let hinted: &dyn Engine = Box::leak(Box::new(Hinted(lowered.hints.clone())));
        // A glance for a failure, and then the hints, which mostly suffice, come before anything costlier.
        let glance = Instant::now() + GLANCE;
        let searches = engines.iter().copied().filter(|it| ["run", "bmc"].contains(&it.name()));
        let deadline = Some(own.deadline.map_or(glance, |it| it.min(glance)));
        attempt(model, board, lowered, &Settings { deadline, ..own.clone() }, searches.collect())?;
        if engines.iter().any(|it| it.name() == hinted.name()) {
            attempt(
                model,
                board,
                lowered,
                &Settings { deadline: part(own.deadline, 2), ..own.clone() },
                vec![hinted],
            )?;
            engines.insert(0, hinted);
        }
        own.set_aside = lowered
            .checks
            .iter()
            .filter(|it| !board.outcome().is_open(*it.1))
            .map(|it| it.0)
            .collect();
        attempt(model, board, lowered, &own, engines)?;
    }
    Ok(())
}

/// When one of so many equal parts of the time will have passed.
fn part(deadline: Option<Instant>, parts: usize) -> Option<Instant> {
    deadline
        .map(|end| Instant::now() + end.saturating_duration_since(Instant::now()) / parts as u32)
}

/// It ends once the board has all its checks, from whichever engine.
fn attempt(
    model: &Model,
    board: &Board,
    lowered: &'static Lowered,
    settings: &Settings,
    engines: Vec<&'static dyn Engine>,
) -> Result<(), Failure> {
    if engines.is_empty() || !lowered.checks.values().any(|&it| board.outcome().is_open(it)) {
        return Ok(());
    }
    let own = Settings { interrupt: Arc::default(), ..settings.clone() };
    let results = supervise(&lowered.program, &own, engines, &mut |progress| {
        post(model, board, lowered, progress.ledger.statuses());
        let is_wanted = lowered.checks.values().any(|&it| board.outcome().is_open(it));
        own.interrupt
            .store(settings.interrupt.load(Ordering::Relaxed) || !is_wanted, Ordering::Relaxed);
    })?;
    post(model, board, lowered, results.statuses);
    Ok(())
}

fn post(
    model: &Model,
    board: &Board,
    lowered: &Lowered,
    statuses: Vec<(quod_ir::CheckId, ledger::Status)>,
) {
    for (check, status) in statuses {
        let check = lowered.checks[check];
        let status = match status {
            ledger::Status::Proved { engine } => {
                Status::Proved { engine: engine.unwrap_or("abstract") }
            }
            ledger::Status::Refuted { engine, counterexample } => {
                let schedule = lowered.schedule(&counterexample);
                let is_too_large = |it| {
                    Run::of(model, it)
                        .is_ok_and(|run| run.halt.is_some_and(|it| it.obstacle().is_some()))
                };
                match schedule.clone().and_then(|it| Counterexample::replay(model, check, it)) {
                    Some(counterexample) => Status::Refuted { engine, counterexample },
                    None if schedule.is_none_or(is_too_large) => {
                        Status::Open(vec![Obstacle::TooLarge(None)])
                    }
                    None => Status::Open(vec![Obstacle::NotReplayed]),
                }
            }
            ledger::Status::Conditional { .. } => continue,
            ledger::Status::Open { obstacles, .. } => {
                let of_solver = |it| {
                    if let ledger::Obstacle::Solver(message) = it {
                        Some(Obstacle::Solver(message))
                    } else {
                        None
                    }
                };
                Status::Open(obstacles.into_iter().filter_map(of_solver).collect())
            }
        };
        board.post(check, status);
    }
}
