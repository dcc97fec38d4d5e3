//! Z3 and cvc5 as long-lived child processes.

mod dump;
mod floats;
mod process;
mod script;
mod session;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use quod_logic::{Term, Terms};

pub(crate) use self::dump::{Dumping, dump_directory, dump_query};
pub use self::process::kill_children;
pub(crate) use self::process::{Process, nonsense};
pub(crate) use self::script::{View, integer_operation, name, sort_name};
use self::session::Session;
use crate::pulse::Pulse;
use crate::{Answer, KeepGoing, Solver, Tool, Unknown};

/// What one conflict of effort buys, and what every query gets on top for starting and parsing.
const CONFLICT: Duration = Duration::from_micros(100);
const OVERHEAD: Duration = Duration::from_millis(200);

pub(crate) struct External {
    /// Or why there is none.
    program: Result<(Tool, PathBuf), String>,
    pulse: Pulse,
    facts: Vec<Term>,
    /// It is ended after any query that it did not answer, and the next query starts another.
    session: Option<Session>,
}

impl External {
    pub fn new(program: Result<(Tool, PathBuf), String>, keep_going: KeepGoing) -> Self {
        Self { program, pulse: Pulse::new(keep_going), facts: Vec::new(), session: None }
    }
}

impl Solver for External {
    fn assert(&mut self, _: &Terms, fact: Term) {
        self.facts.push(fact);
    }

    fn check(&mut self, terms: &Terms, assumptions: &[Term], effort: Option<u32>) -> Answer {
        let (tool, path) = match &self.program {
            Ok((tool, path)) => (*tool, path),
            Err(why) => return Answer::Unknown(Unknown::Failed(why.clone())),
        };
        let patience = effort.map_or(Duration::MAX, |effort| OVERHEAD + CONFLICT * effort);
        let session = self.session.take().map_or_else(|| Session::start(tool, path), Ok);
        let answer = session.and_then(|mut session| {
            let answer = session.check(
                &terms.table(),
                &self.facts,
                assumptions,
                patience,
                &mut self.pulse,
            )?;
            self.session = Some(session);
            Ok(answer)
        });
        answer.unwrap_or_else(|unknown| {
            Answer::Unknown(match unknown {
                Unknown::Failed(how) => Unknown::Failed(blame(tool, path, &how)),
                other => other,
            })
        })
    }
}

pub(crate) fn blame(tool: Tool, path: &Path, how: &str) -> String {
    format!("{} ({}) {how}; set {} to use another", tool.name(), path.display(), tool.variable())
}

/// The number in the first line that the program prints for `--version`.
pub(crate) fn version(tool: Tool, path: &Path) -> Result<String, String> {
    let (mut patience, mut pulse) = (Duration::from_secs(5), Pulse::new(Arc::new(|| true)));
    let line = Process::start(path, &["--version"])
        .and_then(|child| child.line(&mut patience, &mut pulse));
    let how = match line {
        Ok(line) => match line
            .split_whitespace()
            .find(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        {
            Some(version) if line.contains(tool.name()) => return Ok(version.into()),
            _ => "did not give its version".into(),
        },
        Err(Unknown::Failed(how)) => how,
        Err(_) => "did not answer".into(),
    };
    Err(blame(tool, path, &how))
}
