//! How Quod ends.

use std::sync::Arc;
use std::{panic, process, thread};

use quod_ledger::Verdict;
use quod_report::digest::Digest;
use quod_report::{Colour, Diagnostic};
use signal_hook::consts::SIGABRT;

use crate::output;

#[derive(Clone, Copy, Debug)]
pub struct Code(pub i32);

impl Code {
    pub const SUCCESS: Code = Code(0);
    pub const REFUTED: Code = Code(1);
    pub const BAD_INPUT: Code = Code(2);
    pub const OPEN: Code = Code(3);
    pub const INTERNAL: Code = Code(4);
    /// What a shell reports of a program that aborts.
    pub const ABORTED: Code = Code(134);
}

impl From<Verdict> for Code {
    fn from(verdict: Verdict) -> Code {
        match verdict {
            Verdict::Proved => Code::SUCCESS,
            Verdict::Refuted => Code::REFUTED,
            Verdict::Open => Code::OPEN,
        }
    }
}

#[derive(Debug)]
pub enum Error {
    Input(Box<Diagnostic>),
    /// A fault in Quod itself.
    Internal(String),
}

impl Error {
    pub fn input(cause: impl Into<String>, help: impl AsRef<str>) -> Self {
        Self::Input(Box::new(Diagnostic::error(cause).help(help)))
    }

    pub fn report(self) -> Code {
        let (diagnostic, code) = self.explain();
        output::diagnose(&diagnostic);
        code
    }

    /// For a report that goes on without this part.
    pub fn into_digest(self) -> Digest {
        let kind = if matches!(self, Self::Input(_)) { "input" } else { "internal" };
        Digest::failed(kind, &self.explain().0, Colour::On)
    }

    pub fn explain(self) -> (Diagnostic, Code) {
        match self {
            Self::Input(diagnostic) => (*diagnostic, Code::BAD_INPUT),
            Self::Internal(cause) => {
                let diagnostic = Diagnostic::error("internal error")
                    .note("cause", cause.lines())
                    .help("this is a fault in Quod, not in your program; please report it");
                (diagnostic, Code::INTERNAL)
            }
        }
    }
}

/// Exits at once. Engines may still be running, and dropping their formulas would take long.
pub fn with(code: Code) -> ! {
    quod_solver::kill_children();
    process::exit(code.0)
}

/// Makes an internal error of a panic on any thread, and of running out of memory or stack.
pub fn catch_crashes() {
    panic::set_hook(Box::new(|panic| {
        let (thread, message) = (thread::current(), panic.payload());
        let text = message.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| message.downcast_ref().copied()).unwrap_or("no message");
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let cause = format!("{text}\nin `{}`, at {place}", thread.name().unwrap_or("a thread"));
        with(Error::Internal(cause).report())
    }));
    let always = Arc::new(true.into());
    let _ = signal_hook::flag::register_conditional_shutdown(SIGABRT, Code::INTERNAL.0, always);
}
