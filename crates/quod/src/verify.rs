//! Runs the driver against the clock.

use std::collections::BTreeSet;
use std::time::Duration;

use quod_driver::{Collaboration, Ending, Results, Settings};
use quod_ir::{CheckId, CheckKind, Compromises, Program};
use quod_ledger::{Status, Verified};

use crate::clock::Clock;
use crate::exit::Error;
use crate::progress::ProgressLine;

/// How long after the run is over the driver is waited for.
const GRACE: Duration = Duration::from_millis(250);

pub fn verify(
    program: &'static Program,
    settings: Settings,
    clock: &Clock,
) -> Result<Results, Error> {
    let start = clock.start;
    let work = move || {
        let mut line = ProgressLine::new(start);
        quod_driver::verify(program, &settings, &mut |progress| line.update(program, progress))
    };
    match clock.race("driver", GRACE, work)? {
        Ok(results) => results.map_err(|failure| Error::Internal(failure.to_string())),
        Err(ending) => Ok(all_open(program, ending)),
    }
}

/// Likewise, under `compromises` and on top of what is `known` and `refuted`.
pub fn collaborate(
    program: &'static Program,
    (compromises, known, refuted): (Compromises, Verified, BTreeSet<CheckId>),
    settings: Settings,
    clock: &Clock,
) -> Result<Collaboration, Error> {
    let (start, verified) = (clock.start, known.clone());
    let work = move || {
        let mut line = ProgressLine::new(start);
        let progress = &mut |progress: quod_driver::Progress| line.update(program, progress);
        quod_driver::collaborate(program, (&compromises, &known), &refuted, &settings, progress)
    };
    match clock.race("driver", GRACE, work)? {
        Ok(found) => found.map_err(|failure| Error::Internal(failure.to_string())),
        Err(ending) => {
            let mut results = all_open(program, ending);
            results.show(&verified);
            Ok(Collaboration { results, verified, beyond: Vec::new() })
        }
    }
}

/// For a program so large that the run was over before the driver had set itself up.
fn all_open(program: &Program, ending: Ending) -> Results {
    let shown = program.checks.iter().filter(|(id, check)| {
        check.kind != CheckKind::Unmodelled && !program.cycles.hidden.contains(id)
    });
    let open = Status::Open { obstacles: Vec::new(), bound: None };
    Results::new(shown.map(|(id, _)| (id, open.clone())).collect(), ending)
}
