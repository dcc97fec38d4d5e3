//! One line on the terminal that says how a long run is going.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use quod_ir::Program;
use quod_ledger::Status;
use quod_model::outcome::Outcome;
use quod_report::{grouped, printable};

use crate::output::print_aside;

const FIRST: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(250);
const ERASE_LINE: &str = "\r\x1b[K";

/// The line is erased when this is dropped.
pub struct ProgressLine {
    start: Instant,
    due: Duration,
    is_shown: bool,
}

impl ProgressLine {
    pub fn new(start: Instant) -> Self {
        Self { start, due: FIRST, is_shown: false }
    }

    /// `text` is asked for only if it is to be shown.
    fn show(&mut self, text: impl FnOnce() -> String) {
        let elapsed = self.start.elapsed();
        if elapsed < self.due {
            return;
        }
        if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|t| t == "dumb") {
            self.due = Duration::MAX;
            return;
        }
        print_aside(&format!("{ERASE_LINE}{} s{}", elapsed.as_secs(), text()));
        (self.due, self.is_shown) = (elapsed + INTERVAL, true);
    }

    pub fn update(&mut self, program: &Program, progress: quod_driver::Progress<'_>) {
        self.show(|| {
            let statuses = progress.ledger.statuses();
            let count = |is: fn(&Status) -> bool| statuses.iter().filter(|(_, s)| is(s)).count();
            let open = count(|status| matches!(status, Status::Open { .. }));
            let refuted = count(|status| matches!(status, Status::Refuted { .. }));
            let (entry, total) =
                (printable(&program.entries[progress.entry].function), statuses.len());
            match progress.is_stalled {
                true => {
                    format!(": {open} open, not following from the annotations; Ctrl-C says why")
                }
                false => {
                    format!(", in {entry:.24}: {open} of {total} checks open, {refuted} refuted")
                }
            }
        });
    }

    pub fn update_project(&mut self, proof: &str, done: usize, total: usize) {
        self.show(|| format!(", in {:.40}: {done} of {total} proofs done", printable(proof)));
    }

    pub fn update_model(&mut self, outcome: &Outcome) {
        self.show(|| {
            let states = grouped(outcome.explorations.iter().map(|it| it.states).sum());
            let memory = outcome.explorations.iter().map(|it| it.bytes >> 20).max().unwrap_or(0);
            format!(
                ": {states} states, {memory} MiB; {} of {} checks open",
                outcome.open().len(),
                outcome.statuses.len()
            )
        });
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.is_shown {
            print_aside(ERASE_LINE);
        }
    }
}
