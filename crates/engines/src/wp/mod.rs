//! Deductive verification by weakest preconditions (Floyd, 1967; Hoare, 1969; Dijkstra, 1975).
//!
//! Each procedure with a contract is proved once, from its annotations. All goals get a little
//! effort before any gets more, so a hard one holds up no other.

mod conditions;
mod judge;
mod lemmas;
mod proof;
mod publish;
mod reliance;
mod rounds;
mod theory;
mod unit;
mod vacuity;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use quod_ir::{CheckId, ProcedureId, Program, World};
use quod_ledger::Support;
use quod_solver::Unknown;

use self::conditions::{Settings, Survey};
pub use self::judge::Judged;
use self::proof::{Knowledge, Team};
use self::publish::Units;
use self::unit::Unit;
use crate::{DEDUCTIVE, Engine, Task};

/// Of each query, in each round.
const EFFORTS: [u32; 5] = [60, 300, 1_500, 6_000, 30_000];
/// The other engines wait for this many rounds.
const ROUNDS_ALONE: usize = 2;
/// How long the other engines get to find invariants, between rounds and after the last.
const PAUSE: Duration = Duration::from_millis(100);
const LAST_PAUSE: Duration = Duration::from_secs(2);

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
struct Session<'a> {
    task: &'a Task<'a>,
    memo: &'a Memo,
    survey: &'a Survey,
    team: Team<'a>,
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
        let (program, memo) = (task.subject.program, task.subject.memo::<Memo>());
        let _turn = proof::lock(&memo.turn);
        let (knowledge, survey) =
            memo.shared.get_or_init(|| (Mutex::new(Knowledge::new(program)), Survey::of(program)));
        let team = Team::new(knowledge, task.keep_going.clone());
        let session = Session { task, memo, survey, team, published: Mutex::default() };
        if let Err(halt) = session.run() {
            task.wanted().into_iter().for_each(|check| session.note_halt(check, &halt));
        }
    }
}

impl Session<'_> {
    fn program(&self) -> &'static Program {
        self.task.subject.program
    }

    fn keep_going(&self) -> Result<(), Unknown> {
        (self.task.keep_going)().then_some(()).ok_or(Unknown::Interrupted)
    }

    fn run(&self) -> Result<(), Unknown> {
        self.team.alone(EFFORTS[1], |worker| worker.establish_definitions())?;
        self.prove_easy_lemmas(EFFORTS[0]);
        let (as_written, mut strengthened) = (self.units_as_written()?, None);
        let may_strengthen =
            || !self.task.options.as_written && self.has_weak_loops(&as_written[0]);
        for (round, effort) in EFFORTS.into_iter().enumerate() {
            let mut may_yield = self.round(&as_written, effort, true)?;
            if round == 0 {
                self.warn_of_vacuity(&as_written[0]);
                self.cast_doubt(&as_written[0]);
            }
            if round + 1 >= ROUNDS_ALONE || !may_yield {
                self.task.ledger.open_to_all(self.task.goal.entry);
                if may_strengthen() {
                    may_yield |= self.strengthen(&mut strengthened, PAUSE, effort)?;
                }
            }
            if !may_yield && may_strengthen() {
                may_yield = self.strengthen(&mut strengthened, LAST_PAUSE, effort)?;
            }
            if !may_yield {
                break;
            }
        }
        Ok(())
    }

    /// A round with guessed bounds, and the other engines' invariants if they come in time. `known`
    /// keeps its conditions, with the number of invariants in them.
    fn strengthen(
        &self,
        known: &mut Option<(usize, Units)>,
        patience: Duration,
        effort: u32,
    ) -> Result<bool, Unknown> {
        let (start, invariants) =
            (Instant::now(), || self.task.ledger.invariants(self.task.goal.entry));
        while invariants().is_empty()
            && start.elapsed() < patience
            && !self.task.wanted().is_empty()
        {
            std::thread::sleep(Duration::from_millis(1));
            self.keep_going()?;
        }
        let settings = Settings {
            invariants: invariants(),
            failed_guesses: Some(Default::default()),
            ..Settings::default()
        };
        let count = settings.invariants.len();
        let units = match known.take().filter(|(had, _)| *had == count) {
            Some((_, units)) => units,
            None => {
                let all =
                    self.reach(|root| Unit::new(self, root, settings.clone()).map(Arc::new))?;
                Units::new(self, all, |check| !self.is_midcondition(check))
            }
        };
        self.round(std::slice::from_ref(&known.insert((count, units)).1), effort, false)
    }
}
