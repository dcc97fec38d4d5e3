//! How results add up to a status.

use quod_ir::{CheckId, EntryId, Program, World};
use quod_ledger::{Assumption, Counterexample, Goal, Ledger, Obstacle, Status};

/// Two entries share `shared`; only the first has a construct that is not modelled.
const PROGRAM: &str = r#"quod-ir 1
entry first
entry second assuming "p is valid"
procedure first()
  assert first.assert.1 true
  assert first.unmodelled.1 false
  assert first.assert.2 true
  call shared()
  stop
procedure second()
  assert second.assert.1 true
  call shared()
  stop
procedure shared()
  assert shared.assert.1 true
  return
"#;

const FIRST: Goal = Goal { entry: EntryId(0), world: World::Separate };
const SECOND: Goal = Goal { entry: EntryId(1), world: World::Separate };
const SECOND_IN_ANY_WORLD: Goal = Goal { world: World::Any, ..SECOND };

struct Fixture(Program, Ledger);

impl Fixture {
    fn new() -> Self {
        let program = quod_ir::parse(PROGRAM).unwrap();
        let ledger = Ledger::new(&program);
        Self(program, ledger)
    }

    fn id(&self, name: &str) -> CheckId {
        self.0.checks.iter().find(|(_, check)| check.name == name).unwrap().0
    }

    fn prove(&self, goal: Goal, name: &str, bound: Option<Assumption>) {
        self.1.prove(goal, [self.id(name)], "test", bound);
    }

    fn refute(&self, goal: Goal, name: &str) {
        let counterexample = Counterexample {
            entry: goal.entry,
            check: self.id(name),
            detail: None,
            inputs: Vec::new(),
            trace: Vec::new(),
            omitted_steps: 0,
            calls: Vec::new(),
            memory: Default::default(),
            recurrence: None,
        };
        self.1.refute(counterexample, "test");
    }

    fn status(&self, name: &str) -> Status {
        self.1.statuses().into_iter().find(|(id, _)| *id == self.id(name)).unwrap().1
    }

    fn assumptions(&self, name: &str) -> Vec<Vec<Assumption>> {
        let Status::Conditional { assuming, .. } = self.status(name) else {
            panic!("not conditional")
        };
        assuming.into_iter().map(Vec::from_iter).collect()
    }
}

#[test]
fn only_a_users_bound_makes_a_check_conditional() {
    let fixture = Fixture::new();
    for rounds in [2, 8, 4] {
        fixture.prove(FIRST, "first.assert.1", Some(Assumption::OwnBound(rounds)));
    }
    assert!(matches!(fixture.status("first.assert.1"), Status::Open { bound: Some(8), .. }));
    fixture.prove(FIRST, "first.assert.1", Some(Assumption::UserBound(3)));
    assert_eq!(fixture.assumptions("first.assert.1"), [[Assumption::UserBound(3)]]);
    assert!(fixture.1.wanted(FIRST).contains(&fixture.id("first.assert.1")));
    fixture.prove(FIRST, "first.assert.1", None);
    assert!(matches!(fixture.status("first.assert.1"), Status::Proved { .. }));
}

#[test]
fn a_check_after_an_unmodelled_construct_waits_for_it() {
    let fixture = Fixture::new();
    fixture.prove(FIRST, "first.assert.2", None);
    let Status::Open { obstacles, .. } = fixture.status("first.assert.2") else {
        panic!("not open")
    };
    assert_eq!(obstacles, [Obstacle::Unmodelled(fixture.id("first.unmodelled.1"))]);
    fixture.prove(FIRST, "first.unmodelled.1", Some(Assumption::UserBound(1)));
    assert_eq!(fixture.assumptions("first.assert.2"), [[Assumption::UserBound(1)]]);
    fixture.prove(FIRST, "first.unmodelled.1", None);
    assert!(matches!(fixture.status("first.assert.2"), Status::Proved { .. }));
}

#[test]
fn a_shared_check_needs_a_proof_at_every_entry() {
    let fixture = Fixture::new();
    fixture.prove(FIRST, "first.unmodelled.1", None);
    fixture.prove(FIRST, "shared.assert.1", None);
    assert!(matches!(fixture.status("shared.assert.1"), Status::Open { .. }));
    fixture.prove(SECOND, "shared.assert.1", None);
    assert_eq!(fixture.assumptions("shared.assert.1"), [[Assumption::Entry(EntryId(1))]]);
    assert!(!fixture.1.wanted(SECOND).contains(&fixture.id("shared.assert.1")));
    assert!(fixture.1.wanted(SECOND_IN_ANY_WORLD).contains(&fixture.id("shared.assert.1")));
    fixture.prove(SECOND_IN_ANY_WORLD, "shared.assert.1", None);
    assert!(matches!(fixture.status("shared.assert.1"), Status::Proved { .. }));
}

#[test]
fn a_refutation_contradicts_only_an_unbounded_proof_at_its_own_entry() {
    let fixture = Fixture::new();
    fixture.prove(FIRST, "shared.assert.1", None);
    fixture.prove(SECOND, "shared.assert.1", Some(Assumption::UserBound(1)));
    fixture.refute(SECOND, "shared.assert.1");
    assert!(matches!(fixture.status("shared.assert.1"), Status::Refuted { .. }));
    assert!(fixture.1.contradiction().is_none());
    fixture.prove(SECOND, "shared.assert.1", None);
    assert!(fixture.1.contradiction().is_some());
}
