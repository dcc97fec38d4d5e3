//! Deductive verification by weakest preconditions (Floyd, 1967; Hoare, 1969; Dijkstra, 1975).
//!
//! Each procedure with a contract is proved once, from its annotations. All goals get a little
//! effort before any gets more, so a hard one holds up no other.

pub mod conditions;
mod judge;
mod lemmas;
pub mod proof;
pub mod publish;
pub mod reliance;
mod rounds;
pub mod theory;
pub mod unit;
mod vacuity;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, TryLockError};
use std::time::Duration;

use quod_ir::{CheckId, ProcedureId, Program, World};
use quod_ledger::Support;
use quod_solver::Unknown;

use self::conditions::Survey;
pub use self::judge::Judged;
use self::proof::{Knowledge, Team};
use self::unit::Unit;
use crate::inference::{Search, Written};
use crate::{DEDUCTIVE, Engine, Task};

/// Of each query, in each round.
pub const EFFORTS: [u32; 5] = [60, 300, 1_500, 6_000, 30_000];
/// The other engines wait for this many rounds.
const ROUNDS_ALONE: usize = 2;

pub struct WeakestPreconditions;

/// What is kept from one entry to the next.
#[derive(Default)]
struct Memo {
    shared: OnceLock<(Mutex<Knowledge>, Survey)>,
    /// By root, and by whether it is for a tableau.
    units: Mutex<BTreeMap<(ProcedureId, bool), Arc<Unit>>>,
    lemmas: Mutex<BTreeMap<CheckId, lemmas::Standing>>,
    /// A run that has been told to stop may still be at work when the next one starts.
    turn: Mutex<()>,
}

/// The work on one entry.
pub struct Session<'a> {
    pub task: &'a Task<'a>,
    memo: &'a Memo,
    pub survey: &'a Survey,
    pub team: Team<'a>,
    published: Mutex<BTreeMap<CheckId, Support>>,
}

impl Engine for WeakestPreconditions {
    fn name(&self) -> &'static str {
        DEDUCTIVE
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        12
    }

    fn applies(&self, program: &Program) -> bool {
        !program.specification.is_empty() || program.terms.has_unbounded()
    }

    fn leads(&self, program: &Program) -> bool {
        self.applies(program)
    }

    fn run(&self, task: &Task<'_>) {
        Session::hold(task, |session| session.run());
    }
}

impl<'a> Session<'a> {
    /// Does `work` once the definitions have their axioms, and no other session is under way.
    pub fn hold(task: &'a Task<'a>, work: impl FnOnce(&Session<'a>) -> Result<(), Unknown>) {
        let (program, memo) = (task.subject.program, task.subject.memo::<Memo>());
        let _turn = loop {
            match memo.turn.try_lock() {
                Ok(turn) => break turn,
                Err(TryLockError::Poisoned(turn)) => break turn.into_inner(),
                Err(_) if (task.keep_going)() => std::thread::sleep(Duration::from_millis(1)),
                Err(_) => return,
            }
        };
        let (knowledge, survey) =
            memo.shared.get_or_init(|| (Mutex::new(Knowledge::new(program)), Survey::of(program)));
        let team = Team::new(knowledge, task.keep_going.clone());
        let session = Session { task, memo, survey, team, published: Mutex::default() };
        let established = session.team.alone(EFFORTS[1], |worker| worker.establish_definitions());
        let outcome = established.and_then(|()| {
            session.prove_easy_lemmas(EFFORTS[0]);
            work(&session)
        });
        // A plain program does not need the solver, so its absence is no obstacle.
        if let (Err(halt), true) = (outcome, task.engine == DEDUCTIVE) {
            task.wanted().into_iter().for_each(|check| session.note_halt(check, &halt));
        }
    }

    pub fn program(&self) -> &'static Program {
        self.task.subject.program
    }

    pub fn keep_going(&self) -> Result<(), Unknown> {
        (self.task.keep_going)().then_some(()).ok_or(Unknown::Interrupted)
    }

    /// The annotations as they are written come first, unless no loop has any. Inference takes over
    /// where they are missing, and gets a step after each round where they may only be hard.
    fn run(&self) -> Result<(), Unknown> {
        let mut search = (!self.task.options.as_written).then(|| Search::new(self));
        let written = Written::of(self.task);
        if let (Some(search), Written::Nowhere) = (&mut search, written) {
            search.try_each_tier()?;
            if let Some(units) = search
                .units()
                .filter(|_| self.task.wanted().is_empty() && !self.task.ledger.has_refutation())
            {
                self.warn_of_vacuity(units);
                return search.conclude();
            }
        }
        let as_written = self.units_as_written()?;
        for (round, effort) in EFFORTS.into_iter().enumerate() {
            let may_yield = self.round(&as_written, effort)?;
            if round == 0 {
                self.warn_of_vacuity(&as_written[0]);
                self.cast_doubt(&as_written[0]);
            }
            let is_stuck = !may_yield
                || round + 1 == EFFORTS.len()
                || search.is_some() && written != Written::Everywhere;
            if round + 1 >= ROUNDS_ALONE || is_stuck {
                match search.as_mut().filter(|_| self.has_weak_loops(&as_written[0])) {
                    Some(search) if is_stuck => search.try_everything()?,
                    Some(search) => _ = search.step()?,
                    None => {}
                }
                self.task.ledger.open_to_all(self.task.goal.entry);
            }
            if !may_yield {
                break;
            }
        }
        search.map_or(Ok(()), |mut search| search.conclude())
    }
}
