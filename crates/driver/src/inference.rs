//! A second run, for the facts behind checks that are proved already.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quod_engines::guessed::Guesses;
use quod_ir::{CheckId, EntryId, Program};
use quod_ledger::Finding;

use crate::{EngineOptions, Settings, verify};

/// The run gets this part of the time that is left, and no more than [`LONGEST`].
const PART: u32 = 2;
const LONGEST: Duration = Duration::from_secs(10);

/// What the guessers find while they work on `checks` alone. A fault in them gives nothing.
pub fn infer_again(
    program: &'static Program,
    settings: &Settings,
    checks: &BTreeSet<CheckId>,
) -> (Vec<(EntryId, Arc<Guesses>)>, Vec<Finding>) {
    let now = Instant::now();
    let share = settings.deadline.map_or(LONGEST, |end| end.saturating_duration_since(now) / PART);
    let settings = Settings {
        deadline: Some(now + share.min(LONGEST)),
        engines: vec!["infer".into()],
        options: EngineOptions { keeps_invariants: true, ..settings.options },
        set_aside: program.checks.ids().filter(|it| !checks.contains(it)).collect(),
        ..settings.clone()
    };
    verify(program, &settings, &mut |_| {}).map(|it| (it.facts, it.findings)).unwrap_or_default()
}
