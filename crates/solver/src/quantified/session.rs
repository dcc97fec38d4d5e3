//! A Z3 process that answers one query after another.

use std::path::PathBuf;
use std::time::Duration;

use num_bigint::BigInt;

use super::{Query, Search};
use crate::pulse::Pulse;
use crate::smt::{Process, blame, dump_query, nonsense};
use crate::{KeepGoing, Tool, Unknown};

/// Z3 counts its own work, which makes answers repeatable. It does not count all of it, so there is
/// also a time limit, far above what the work should take.
const WORK_PER_EFFORT: u64 = 2_000;
const TIME_PER_EFFORT: Duration = Duration::from_millis(15);
const OVERHEAD: Duration = Duration::from_secs(1);
/// A query with more effort starts from a clean state, so that earlier ones cannot sway it.
const MAX_EFFORT_WITHOUT_RESET: u32 = 100;
const MAX_REPLY: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With the places of the tracked facts that the proof used.
    Unsat(Vec<usize>),
    /// Only for an exact search.
    Sat,
    /// No instance is left to try. The values are those of a candidate model, if Z3 has one; it may
    /// break a quantified fact.
    NoProof(Vec<BigInt>),
    Unknown(Unknown),
}

pub struct Prover {
    /// Or why there is none.
    path: Result<PathBuf, String>,
    pulse: Pulse,
    process: Option<Process>,
    /// Those that the process has.
    options: String,
}

impl Prover {
    /// It starts no process until there is a query.
    pub fn new(keep_going: KeepGoing) -> Self {
        Self {
            path: Tool::Z3.locate(),
            pulse: Pulse::new(keep_going),
            process: None,
            options: String::new(),
        }
    }

    /// A unit of `effort` is about a millisecond.
    pub fn check(&mut self, query: &Query, effort: u32) -> Verdict {
        let path = match &self.path {
            Ok(path) => path.clone(),
            Err(why) => return Verdict::Unknown(Unknown::Failed(why.clone())),
        };
        if self.process.is_none() {
            self.options.clear();
        }
        let start = || Process::solver(Tool::Z3, &path);
        let verdict = self.process.take().map_or_else(start, Ok).and_then(|process| {
            let verdict = self.converse(&process, query, effort)?;
            process.send("(pop 1)\n".into());
            self.process = Some(process);
            Ok(verdict)
        });
        verdict.unwrap_or_else(|unknown| {
            Verdict::Unknown(match unknown {
                Unknown::Failed(how) => Unknown::Failed(blame(Tool::Z3, &path, &how)),
                other => other,
            })
        })
    }

    fn converse(
        &mut self,
        process: &Process,
        query: &Query,
        effort: u32,
    ) -> Result<Verdict, Unknown> {
        let options = query.options();
        if options != self.options || effort > MAX_EFFORT_WITHOUT_RESET {
            process.send(format!("(reset)\n{options}"));
            self.options = options;
        }
        let mut patience = OVERHEAD + TIME_PER_EFFORT * effort;
        let mut ask =
            |request: &str| process.ask(request.into(), MAX_REPLY, &mut patience, &mut self.pulse);
        let work = WORK_PER_EFFORT * u64::from(effort);
        let request = format!(
            "(push 1)\n{}(set-option :rlimit {work})\n(check-sat)\n(set-option :rlimit 0)",
            query.text
        );
        dump_query(|| format!("{}{request}\n", self.options))?;
        let answer = ask(&request)?;
        match answer.trim() {
            "unsat" => {
                let core = ask("(get-unsat-core)")?;
                let places = words(&core).map(|word| word.strip_prefix('h')?.parse().ok());
                return places
                    .collect::<Option<_>>()
                    .map(Verdict::Unsat)
                    .ok_or_else(|| nonsense(&core));
            }
            "sat" if query.search == Search::Exact => return Ok(Verdict::Sat),
            "sat" => {}
            "unknown" if ask("(get-info :reason-unknown)")?.contains("incomplete") => {}
            "unknown" => return Ok(Verdict::Unknown(Unknown::OutOfEffort)),
            _ if answer.contains("resource limit") || answer.contains("canceled") => {
                return Err(Unknown::OutOfEffort);
            }
            _ => return Err(nonsense(&answer)),
        }
        if query.shown.is_empty() {
            return Ok(Verdict::NoProof(Vec::new()));
        }
        let reply = ask(&format!("(get-value ({}))", query.shown.join(" ")))?;
        Ok(Verdict::NoProof(values(&reply, &query.shown).unwrap_or_default()))
    }
}

fn words(reply: &str) -> impl Iterator<Item = &str> {
    reply.split(|c: char| c.is_whitespace() || "()".contains(c)).filter(|word| !word.is_empty())
}

fn values(reply: &str, names: &[String]) -> Option<Vec<BigInt>> {
    let mut words = words(reply);
    let values = names.iter().map(|name| {
        words.next().filter(|word| word == name)?;
        match words.next()? {
            "-" => words.next()?.parse::<BigInt>().ok().map(|value| -value),
            digits => digits.parse().ok(),
        }
    });
    values.collect()
}
