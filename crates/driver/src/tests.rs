//! The order in which engines get their turns, with engines that follow a script.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use quod_engines::{Engine, Task};
use quod_ir::{CheckId, CheckKind, EntryId, Program, World};
use quod_ledger::{Obstacle, Status, Support};

use crate::supervisor::supervise;
use crate::{Ending, EngineOptions, Results, Settings};

const CLAIM: CheckId = CheckId(0);
const LEMMA: CheckId = CheckId(1);
const MAIN: EntryId = EntryId(0);

struct Scripted(&'static str, fn(&Task<'_>));

impl Engine for Scripted {
    fn name(&self) -> &'static str {
        self.0
    }

    fn worlds(&self) -> &'static [World] {
        &[World::Any]
    }

    fn share(&self) -> u32 {
        1
    }

    fn leads(&self, _: &Program) -> bool {
        self.0 == "wp"
    }

    fn run(&self, task: &Task<'_>) {
        self.1(task)
    }
}

type Log = Mutex<Vec<&'static str>>;

fn log(task: &Task<'_>, event: &'static str) {
    task.subject.memo::<Log>().lock().unwrap().push(event);
}

fn has_logged(task: &Task<'_>, event: &str) -> bool {
    task.subject.memo::<Log>().lock().unwrap().contains(&event)
}

fn wait_until(task: &Task<'_>, is_done: impl Fn() -> bool) {
    while (task.keep_going)() && !is_done() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// `main` has a claim, and the last entry a lemma on demand.
fn verify(engines: &'static [Scripted], as_written: bool) -> Results {
    verify_within(engines, as_written, Some(Duration::from_secs(120)))
}

fn verify_within(
    engines: &'static [Scripted],
    as_written: bool,
    timeout: Option<Duration>,
) -> Results {
    let text = "quod-ir 1\nentry main\nentry lemmas\n\
                procedure main()\n assert main.assert.1 true\n stop\n\
                procedure lemmas()\n assert lemmas.assert.1 true\n stop\n";
    let mut program = quod_ir::parse(text).unwrap();
    program.checks[LEMMA].kind = CheckKind::Lemma;
    program.specification.lemma_entry = Some(EntryId(1));
    program.specification.lemmas_on_demand = true;
    let settings = Settings {
        deadline: timeout.map(|timeout| Instant::now() + timeout),
        options: EngineOptions { as_written, ..EngineOptions::default() },
        ..Settings::default()
    };
    let engines = engines.iter().map(|engine| engine as &dyn Engine).collect();
    supervise(Box::leak(Box::new(program)), &settings, engines, &mut |_| {}).unwrap()
}

fn prover(results: &Results) -> Option<&'static str> {
    match results.statuses[0].1 {
        Status::Proved { engine } => engine,
        _ => None,
    }
}

const ENDLESS: Scripted = Scripted("bmc", |task| wait_until(task, || false));

#[test]
fn only_runs_go_on_beside_the_leader_and_it_gets_the_credit() {
    const ENGINES: &[Scripted] = &[
        Scripted("wp", |task| {
            wait_until(task, || has_logged(task, "run"));
            if task.wanted() == [CLAIM] && !has_logged(task, "bmc") {
                task.ledger.deduce(MAIN, CLAIM, "wp", Support::default());
            }
        }),
        Scripted("run", |task| {
            task.prove([CLAIM]);
            log(task, "run");
        }),
        Scripted("bmc", |task| log(task, "bmc")),
    ];
    assert_eq!(prover(&verify(ENGINES, false)), Some("wp"));
}

#[test]
fn the_others_start_when_the_leader_lets_them() {
    const ENGINES: &[Scripted] = &[
        Scripted("wp", |task| {
            task.ledger.open_to_all(task.goal.entry);
            wait_until(task, || false);
        }),
        Scripted("bmc", |task| task.prove([CLAIM])),
    ];
    let results = verify(ENGINES, false);
    assert_eq!((prover(&results), results.ending), (Some("bmc"), Ending::Finished));
}

#[test]
fn as_written_no_other_proof_counts_and_the_search_is_short() {
    const GIVES_UP: Scripted = Scripted("wp", |_| {});
    const PROVING: &[Scripted] = &[GIVES_UP, Scripted("bmc", |task| task.prove([CLAIM]))];
    for engines in [PROVING, &[GIVES_UP, ENDLESS]] {
        let results = verify(engines, true);
        assert_eq!((prover(&results), results.ending), (None, Ending::Finished));
    }
}

#[test]
fn a_lemma_gets_its_turn_before_the_others_go_on_with_what_rests_on_it() {
    const ENGINES: &[Scripted] = &[
        Scripted("wp", |task| {
            for check in task.wanted() {
                let checks = if check == CLAIM { vec![LEMMA] } else { Vec::new() };
                task.ledger.deduce(MAIN, check, "wp", Support { checks, ..Support::default() });
            }
        }),
        Scripted("bmc", |task| {
            let start = Instant::now();
            wait_until(task, || start.elapsed() > Duration::from_secs(60));
            task.prove((task.keep_going)().then_some(CLAIM));
        }),
    ];
    let results = verify(ENGINES, false);
    assert_eq!((prover(&results), results.statuses.len()), (Some("wp"), 2));
}

#[test]
fn a_search_that_decides_nothing_after_deduction_ends_before_the_deadline() {
    const ENGINES: &[Scripted] = &[Scripted("wp", |_| {}), ENDLESS];
    let results = verify_within(ENGINES, false, Some(Duration::from_secs(25)));
    assert_eq!((prover(&results), results.ending), (None, Ending::Stalled));
}

#[test]
fn without_a_solver_the_search_ends_even_with_no_deadline() {
    const LACKS_SOLVER: Scripted = Scripted("wp", |task| {
        task.ledger.note_obstacle(MAIN, CLAIM, Obstacle::Solver("Z3 was not found".into()));
    });
    assert_eq!(verify_within(&[LACKS_SOLVER, ENDLESS], false, None).ending, Ending::Stalled);
}
