//! The dialogue with one solver process.

use std::cell::RefCell;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use quod_logic::{ArrayId, Evaluator, Kind, Model, Symbol, Term, TermTable, Valuation};
use rustc_hash::FxHashSet;

use super::process::Process;
use super::script::{self, Script};
use crate::pulse::Pulse;
use crate::{Answer, Tool, Unknown};

/// It is echoed after each request, so that a reply is known to be whole and to be to that request.
const END: &str = "end-of-reply";
/// No solver needs more to print one value with its name.
const BYTES_PER_VALUE: usize = 256;

pub struct Session {
    tool: Tool,
    process: Process,
    script: Script,
    /// How many of the facts it has been sent.
    asserted: usize,
}

fn nonsense(reply: &str) -> Unknown {
    if reply.contains("memory") || reply.contains("bad_alloc") {
        return Unknown::TooLarge;
    }
    let excerpt: String = reply.trim().chars().take(120).collect();
    Unknown::Failed(format!("answered {excerpt:?}"))
}

impl Session {
    pub fn start(tool: Tool, path: &Path) -> Result<Session, Unknown> {
        let arguments: &[&str] = match tool {
            Tool::Z3 => &["-in", "-smt2", "-memory:1024"],
            Tool::Cvc5 => &["--lang=smt2", "--incremental", "--fp-exp"],
        };
        let process = Process::start(path, arguments)?;
        Ok(Session { tool, process, script: Script::new(Some(tool)), asserted: 0 })
    }

    /// After an error, the session must not be used again.
    pub fn check(
        &mut self,
        table: &TermTable,
        facts: &[Term],
        assumptions: &[Term],
        mut patience: Duration,
        pulse: &mut Pulse,
    ) -> Result<Answer, Unknown> {
        for &fact in &facts[self.asserted..] {
            self.script.assert(table, fact, pulse)?;
        }
        self.asserted = facts.len();
        // Definitions go outside the scope of the query, so that each is sent once.
        let (roots, mut request) = ([facts, assumptions].concat(), String::from("(push 1)\n"));
        for &assumption in assumptions {
            let _ = writeln!(request, "(assert {})", self.script.define(table, assumption, pulse)?);
        }
        let wanted = observed(table, &roots);
        let names = wanted.iter().map(|&term| self.script.define(table, term, pulse));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        // Z3's incremental core is far slower on floats than its tactic that blasts them.
        let blasts = self.tool == Tool::Z3 && self.script.has_floats;
        request += if blasts { "(check-sat-using qffpbv)" } else { "(check-sat)" };
        let verdict = self.ask(&request, "unknown\r\n".len(), &mut patience, pulse)?;
        let answer = match verdict.trim() {
            "unsat" => Answer::Unsat,
            "unknown" => return Err(Unknown::Failed("could not decide a query".into())),
            "sat" => {
                let values = self.values(&names, &mut patience, pulse)?;
                let model = model(table, &wanted, &values);
                let mut evaluator = Evaluator::new(model.clone());
                if !roots.iter().all(|&root| evaluator.holds(table, root)) {
                    return Err(Unknown::Failed("gave a wrong model".into()));
                }
                Answer::Sat(model)
            }
            _ => return Err(nonsense(&verdict)),
        };
        self.script.text += "(pop 1)\n";
        Ok(answer)
    }

    /// Sends the pending text and `request`, and reads a reply of at most `limit` bytes.
    fn ask(
        &mut self,
        request: &str,
        limit: usize,
        patience: &mut Duration,
        pulse: &mut Pulse,
    ) -> Result<String, Unknown> {
        let _ = writeln!(self.script.text, "{request}\n(echo \"{END}\")");
        self.process.send(std::mem::take(&mut self.script.text));
        let mut reply = String::new();
        loop {
            let line = self.process.line(patience, pulse)?;
            if line.trim().trim_matches('"') == END {
                return Ok(reply);
            }
            reply += &line;
            if reply.len() > limit {
                return Err(nonsense(&reply));
            }
        }
    }

    fn values(
        &mut self,
        names: &[String],
        patience: &mut Duration,
        pulse: &mut Pulse,
    ) -> Result<Vec<u128>, Unknown> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let request = format!("(get-value ({}))", names.join(" "));
        let reply = self.ask(&request, BYTES_PER_VALUE * names.len(), patience, pulse)?;
        let mut words = reply
            .split(|c: char| c.is_whitespace() || "()".contains(c))
            .filter(|word| !word.is_empty());
        let values = names.iter().map(|name| {
            words.next().filter(|word| word == name)?;
            match words.next()? {
                "false" => Some(0),
                "true" => Some(1),
                word => match word.split_at_checked(2)? {
                    ("#b", digits) => u128::from_str_radix(digits, 2).ok(),
                    ("#x", digits) => u128::from_str_radix(digits, 16).ok(),
                    _ => None,
                },
            }
        });
        values.collect::<Option<_>>().ok_or_else(|| nonsense(&reply))
    }
}

/// The symbols and selects under the roots, operands first.
fn observed(table: &TermTable, roots: &[Term]) -> Vec<Term> {
    let (mut seen, mut leaves) = (FxHashSet::default(), Vec::new());
    for &root in roots {
        table.post_order(
            root,
            &mut seen,
            |seen, term| seen.contains(&term),
            |seen, term| {
                seen.insert(term);
                if matches!(table.kind(term), Kind::Symbol(_) | Kind::Select(..)) {
                    leaves.push(term);
                }
            },
        );
    }
    leaves
}

/// A model that grows while indices are evaluated in it.
#[derive(Default)]
struct Growing(RefCell<Model>);

impl Valuation for &Growing {
    fn symbol(&self, symbol: Symbol) -> u128 {
        self.0.borrow().symbol(symbol)
    }

    fn element(&self, array: ArrayId, index: u128) -> u128 {
        self.0.borrow().element(array, index)
    }
}

fn model(table: &TermTable, observed: &[Term], numbers: &[u128]) -> Model {
    let model = Growing::default();
    let mut evaluator = Evaluator::new(&model);
    for (&term, &number) in observed.iter().zip(numbers) {
        let value = script::value(table.sort(term), number);
        match table.kind(term) {
            Kind::Symbol(symbol) => model.0.borrow_mut().symbols.insert(symbol, value),
            Kind::Select(array, index) => {
                let index = evaluator.value(table, index);
                model.0.borrow_mut().elements.insert((array, index), value)
            }
            _ => None,
        };
    }
    model.0.take()
}
