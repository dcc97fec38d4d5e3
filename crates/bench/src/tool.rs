//! How each verifier is asked, and what its answer means.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::measure::{Run, measure};
use crate::task::{Task, Verdict};

/// Quod keeps its own deadline, and is ended only if it overruns by this much.
const GRACE: Duration = Duration::from_secs(1);

pub enum Tool {
    Quod(PathBuf),
    Cbmc(PathBuf),
}

pub struct Outcome {
    pub verdict: Verdict,
    pub time: Duration,
    /// The peak of resident memory.
    pub bytes: u64,
}

impl Tool {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Quod(_) => "Quod",
            Self::Cbmc(_) => "CBMC",
        }
    }

    /// The run with the median time, or the first that misses the expected verdict.
    pub fn median(&self, task: &Task, runs: u32, timeout: Duration) -> io::Result<Outcome> {
        let out = tempfile::tempdir()?;
        let mut outcomes = Vec::new();
        for _ in 0..runs {
            let run = measure(self.command(task, timeout, out.path()), timeout + GRACE)?;
            let outcome = Outcome { verdict: self.verdict(&run), time: run.time, bytes: run.bytes };
            if outcome.verdict != task.expected {
                return Ok(outcome);
            }
            outcomes.push(outcome);
        }
        outcomes.sort_by_key(|outcome| outcome.time);
        Ok(outcomes.swap_remove(outcomes.len() / 2))
    }

    /// CBMC has no check for unwritten values, and Quod none for forming a stray pointer.
    fn command(&self, task: &Task, timeout: Duration, out: &Path) -> Command {
        let (Self::Quod(program) | Self::Cbmc(program)) = self;
        let mut command = Command::new(program);
        match self {
            Self::Quod(_) => command
                .args(["check", "--checks", "-uninit", "--timeout", &timeout.as_secs().to_string()])
                .arg("--out")
                .arg(out),
            Self::Cbmc(_) => command
                .args(["--memory-leak-check", "--no-pointer-primitive-check"])
                .args(["--unwinding-assertions", "--unwind", &task.unwind.to_string()]),
        };
        command.arg(&task.path);
        command
    }

    fn verdict(&self, run: &Run) -> Verdict {
        let is_fault =
            |line: &str| line.ends_with(": FAILURE") && !line.contains("unwinding assertion");
        match (self, run.code) {
            (_, Some(0)) => Verdict::Proved,
            (Self::Quod(_), Some(1)) => Verdict::Refuted,
            (Self::Quod(_), Some(3)) => Verdict::Open,
            (Self::Cbmc(_), Some(10)) if run.stdout.lines().any(is_fault) => Verdict::Refuted,
            (Self::Cbmc(_), Some(10)) => Verdict::Open,
            (Self::Cbmc(_), None) if run.is_late => Verdict::Open,
            _ => Verdict::Failed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_that_is_too_small_is_no_refutation() {
        let verdict = |stdout: &str| {
            let (time, stdout) = (Duration::ZERO, stdout.into());
            let run = Run { code: Some(10), is_late: false, stdout, time, bytes: 0 };
            Tool::Cbmc("cbmc".into()).verdict(&run)
        };
        let bound = "[main.unwind.0] line 9 unwinding assertion loop 0: FAILURE\n";
        assert_eq!(verdict(bound), Verdict::Open);
        let fault = format!("{bound}[main.assertion.1] line 4 assertion x > 0: FAILURE\n");
        assert_eq!(verdict(&fault), Verdict::Refuted);
    }
}
