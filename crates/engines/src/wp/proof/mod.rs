//! Proving one formula from others.
//!
//! Terms are built under one lock, and solved outside it, so that goals are proved in parallel.

mod diagnosis;
mod frames;
mod induction;
mod inductive;
mod library;
mod parts;
mod query;
mod recursion;
mod tactics;
mod witnesses;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use quod_ir::{Program, SpanId};
use quod_ledger::Cause;
use quod_solver::quantified::{Expr, Prover, Query, Search, Verdict};
use quod_solver::{KeepGoing, Unknown};
use rustc_hash::FxHashMap;

pub use self::library::Library;
pub use self::parts::Part;
pub use self::query::{Lemmas, Strategy};
use super::reliance::Reliance;
use super::theory::Theory;

/// Terms and formulas are walked by recursion.
const WORKER_STACK: usize = 64 << 20;
const MAX_WORKERS: usize = 8;

/// All that proofs share.
pub struct Knowledge {
    pub theory: Theory,
    pub library: Library,
    /// With the effort that each got.
    answers: FxHashMap<Query, (Verdict, u32)>,
}

#[derive(Clone)]
pub struct Hypothesis {
    pub holds: Expr,
    pub reliance: Reliance,
    pub span: Option<SpanId>,
}

/// What a goal may be proved from.
#[derive(Clone, Default)]
pub struct Context {
    pub hypotheses: Vec<Hypothesis>,
    /// The lemmas among the first so many facts of the program may be used.
    pub lemmas: usize,
    /// The claims and lemmas that may not.
    pub avoided: Arc<[quod_ir::CheckId]>,
}

#[derive(Clone, Default)]
pub struct Proof {
    pub reliance: Reliance,
    /// Of the hypotheses and axioms that it used.
    pub spans: Vec<SpanId>,
}

#[derive(Clone)]
pub enum Failure {
    /// The conjunct that is left, and whether more effort might prove it.
    Unproved { part: Box<Part>, cause: Cause, may_yield: bool },
    /// The solver was stopped, is missing, or has failed.
    Halted(Unknown),
}

pub type Outcome = Result<Proof, Failure>;

/// The solvers of one run of the engine.
pub struct Team<'a> {
    knowledge: &'a Mutex<Knowledge>,
    keep_going: KeepGoing,
    idle: Mutex<Vec<Prover>>,
}

pub struct Worker<'a> {
    knowledge: &'a Mutex<Knowledge>,
    prover: Prover,
    /// For each query.
    pub effort: u32,
}

/// What was recorded stays true if a thread panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Knowledge {
    pub fn new(program: &'static Program) -> Self {
        let theory = Theory::new(program);
        Self { library: Library::new(&theory), theory, answers: FxHashMap::default() }
    }
}

impl Hypothesis {
    pub fn plain(holds: Expr) -> Self {
        Self { holds, reliance: Reliance::default(), span: None }
    }
}

impl Proof {
    fn absorb(&mut self, other: Proof) {
        self.reliance.absorb(&other.reliance);
        self.spans.extend(other.spans);
    }
}

impl<'a> Team<'a> {
    pub fn new(knowledge: &'a Mutex<Knowledge>, keep_going: KeepGoing) -> Self {
        Self { knowledge, keep_going, idle: Mutex::default() }
    }

    pub fn knowledge(&self) -> MutexGuard<'a, Knowledge> {
        lock(self.knowledge)
    }

    pub fn alone<T>(&self, effort: u32, job: impl FnOnce(&mut Worker<'a>) -> T) -> T {
        let prover = lock(&self.idle).pop().unwrap_or_else(|| Prover::new(self.keep_going.clone()));
        let mut worker = Worker { knowledge: self.knowledge, prover, effort };
        let result = job(&mut worker);
        lock(&self.idle).push(worker.prover);
        result
    }

    /// Does `job` for each item, on as many cores as there are, until the engine must stop.
    pub fn each<I: Sync>(
        &self,
        items: &[I],
        effort: u32,
        job: impl Fn(&mut Worker<'a>, &I) + Sync,
    ) {
        let next = AtomicUsize::new(0);
        let work = || {
            self.alone(effort, |worker| {
                let claim = || {
                    items.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| (self.keep_going)())
                };
                std::iter::from_fn(claim).for_each(|item| job(worker, item))
            })
        };
        let cores = crate::time::cores();
        std::thread::scope(|scope| {
            for _ in 1..cores.min(items.len()).min(MAX_WORKERS) {
                // With no more threads, this one does all the work.
                let _ =
                    std::thread::Builder::new().stack_size(WORKER_STACK).spawn_scoped(scope, work);
            }
            work();
        });
    }
}

impl<'a> Worker<'a> {
    pub fn knowledge(&self) -> MutexGuard<'a, Knowledge> {
        lock(self.knowledge)
    }

    /// No query is solved twice with the same effort.
    fn solve(&mut self, query: Query, effort: u32) -> Verdict {
        match self.knowledge().answers.get(&query) {
            Some((Verdict::Unknown(_), had)) if *had < effort => {}
            Some((verdict, _)) => return verdict.clone(),
            None => {}
        }
        let verdict = self.prover.check(&query, effort);
        if !matches!(verdict, Verdict::Unknown(Unknown::Interrupted | Unknown::Failed(_))) {
            self.knowledge().answers.insert(query, (verdict.clone(), effort));
        }
        verdict
    }

    /// One query. `Ok(Err(true))` if there is no proof yet, but more effort might find one.
    pub fn attempt(
        &mut self,
        context: &Context,
        goal: Expr,
        strategy: Strategy,
    ) -> Result<Result<Proof, bool>, Unknown> {
        if goal == Expr::TRUE {
            return Ok(Ok(Proof::default()));
        }
        let Ok((query, tracked)) = self.knowledge().query(context, goal, strategy, &[]) else {
            return Ok(Err(false));
        };
        let effort = self.effort.min(strategy.most_effort());
        match self.solve(query, effort) {
            Verdict::Unsat(core) => {
                let mut proof = Proof::default();
                for used in core.into_iter().filter_map(|place| tracked.get(place)) {
                    proof.reliance.absorb(&used.reliance);
                    proof.spans.extend(used.span);
                }
                Ok(Ok(proof))
            }
            Verdict::Sat | Verdict::NoProof(_) | Verdict::Unknown(Unknown::TooLarge) => {
                Ok(Err(false))
            }
            Verdict::Unknown(Unknown::OutOfEffort) => Ok(Err(effort < strategy.most_effort())),
            Verdict::Unknown(halt) => Err(halt),
        }
    }

    /// Whether the facts and the axioms surely can all hold.
    pub fn has_model(&mut self, facts: &[Expr]) -> Result<bool, Unknown> {
        let Some(query) = self.knowledge().exact_query(facts) else { return Ok(false) };
        match self.solve(query, self.effort) {
            Verdict::Unknown(halt @ (Unknown::Interrupted | Unknown::Failed(_))) => Err(halt),
            verdict => Ok(verdict == Verdict::Sat),
        }
    }

    /// Whether one plain query proves `goal`.
    pub fn proves(&mut self, context: &Context, goal: Expr) -> Result<Option<Proof>, Unknown> {
        Ok(self.attempt(context, goal, Strategy::new(Lemmas::None, Search::Shallow))?.ok())
    }
}
