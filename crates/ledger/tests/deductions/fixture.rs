//! A ledger for a program in which each entry is a row of checks.

use quod_ir::{CheckId, CheckKind, EntryId, Fact, Formula, Program, World};
use quod_ledger::{Assumption, Counterexample, Goal, Ledger, Status, Support};

pub const MAIN: EntryId = EntryId(0);
pub const ANY: Goal = Goal { entry: MAIN, world: World::Any };
pub const SEPARATE: Goal = Goal { entry: MAIN, world: World::Separate };

/// Check n has the nth kind. `main` has all but the lemmas, which the last entry has.
pub fn program(kinds: &[CheckKind]) -> Program {
    let mut text = "quod-ir 1\n".to_string();
    text.extend((0..kinds.len()).map(|id| format!("check c{id} assert\n")));
    text += "entry main assuming \"p is valid\"\nentry lemmas\n";
    for (name, is_lemma) in [("main", false), ("lemmas", true)] {
        text += &format!("procedure {name}()\n");
        let ids = (0..kinds.len()).filter(|&id| (kinds[id] == CheckKind::Lemma) == is_lemma);
        text.extend(ids.map(|id| format!("  assert c{id} true\n")));
        text += "  stop\n";
    }
    let mut program = quod_ir::parse(&text).unwrap();
    program.specification.lemma_entry = Some(EntryId(1));
    for (id, &kind) in program.checks.ids().zip(kinds) {
        program.checks[id].kind = kind;
        if kind == CheckKind::Lemma {
            program.specification.logic.facts.push(Fact {
                name: String::new(),
                span: None,
                labels: 0,
                formula: Formula::truth(true),
                check: Some(id),
                is_usable: true,
            });
        }
    }
    program
}

pub fn support(checks: &[u32]) -> Support {
    Support { checks: checks.iter().copied().map(CheckId).collect(), ..Support::default() }
}

pub fn deduce(ledger: &Ledger, check: u32, from: &[u32]) {
    ledger.deduce(MAIN, CheckId(check), "wp", support(from));
}

pub fn refute(ledger: &Ledger, entry: EntryId, check: u32) {
    let counterexample = Counterexample {
        entry,
        check: CheckId(check),
        detail: None,
        inputs: Vec::new(),
        trace: Vec::new(),
        omitted_steps: 0,
        calls: Vec::new(),
        memory: Default::default(),
        recurrence: None,
    };
    ledger.refute(counterexample, "run");
}

pub fn status(ledger: &Ledger, check: u32) -> Status {
    ledger.statuses().into_iter().find(|(id, _)| id.0 == check).unwrap().1
}

/// The sets of assumptions under which it is proved: one empty set if outright, none if open.
pub fn assuming(ledger: &Ledger, check: u32) -> Vec<Vec<Assumption>> {
    match status(ledger, check) {
        Status::Proved { .. } => vec![Vec::new()],
        Status::Conditional { assuming, .. } => assuming.into_iter().map(Vec::from_iter).collect(),
        Status::Open { .. } | Status::Refuted { .. } => Vec::new(),
    }
}

pub fn claim(check: u32) -> Assumption {
    Assumption::Claim(CheckId(check))
}
