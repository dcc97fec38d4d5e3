//! The dialogue with one solver process.

use std::cell::RefCell;
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use num_bigint::BigInt;
use quod_logic::{
    ArrayId, BinaryOp, Evaluator, Kind, Model, Sort, Symbol, Term, TermTable, Valuation, integer,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::process::{Process, nonsense};
use super::script::{self, Script};
use crate::pulse::Pulse;
use crate::{Answer, Tool, Unknown};

/// No solver needs more to print one value with its name.
const BYTES_PER_VALUE: usize = 256;
/// Nor more for the digits of an integer that has a code.
const BYTES_PER_INTEGER: usize = integer::MAX_BITS as usize / 3;

pub struct Session {
    tool: Tool,
    process: Process,
    script: Script,
    /// How many of the facts it has been sent.
    asserted: usize,
}

impl Session {
    pub fn start(tool: Tool, path: &Path) -> Result<Session, Unknown> {
        let process = Process::solver(tool, path)?;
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
        let names = wanted.iter().map(|observed| match *observed {
            Observed::Term(term) => self.script.define(table, term, pulse),
            Observed::Cell(array, index) => self.script.define_cell(table, array, index, pulse),
        });
        let names = names.collect::<Result<Vec<_>, _>>()?;
        // Z3's incremental core is far slower on floats than its tactic that blasts them.
        let blasts = self.tool == Tool::Z3 && self.script.has_floats;
        request += if blasts { "(check-sat-using qffpbv)" } else { "(check-sat)" };
        let verdict = self.ask(&request, "unknown\r\n".len(), &mut patience, pulse)?;
        let answer = match verdict.trim() {
            "unsat" => Answer::Unsat,
            "unknown" => return Err(Unknown::Failed("could not decide a query".into())),
            "sat" => {
                let values = self.values(&names, table.has_unbounded(), &mut patience, pulse)?;
                let model = model(table, &wanted, &values);
                let mut evaluator = Evaluator::new(model.clone());
                if !roots.iter().all(|&root| evaluator.holds(table, root)) {
                    return Err(match evaluator.is_exact() {
                        true => Unknown::Failed("gave a wrong model".into()),
                        false => Unknown::TooLarge,
                    });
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
        self.process.ask(std::mem::take(&mut self.script.text) + request, limit, patience, pulse)
    }

    fn values(
        &mut self,
        names: &[String],
        has_integers: bool,
        patience: &mut Duration,
        pulse: &mut Pulse,
    ) -> Result<Vec<u128>, Unknown> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let request = format!("(get-value ({}))", names.join(" "));
        let each = BYTES_PER_VALUE + if has_integers { BYTES_PER_INTEGER } else { 0 };
        let reply = self.ask(&request, each * names.len(), patience, pulse)?;
        let mut words = reply
            .split(|c: char| c.is_whitespace() || "()".contains(c))
            .filter(|word| !word.is_empty());
        let values = names.iter().map(|name| {
            words.next().filter(|word| word == name)?;
            match words.next()? {
                "false" => Some(0),
                "true" => Some(1),
                "-" => Some(integer::encode(&-words.next()?.parse::<BigInt>().ok()?)),
                word if !word.starts_with('#') => Some(integer::encode(&word.parse().ok()?)),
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

/// A part of a model.
#[derive(Clone, Copy)]
enum Observed {
    /// A symbol or a select.
    Term(Term),
    /// What an array symbol has at an index.
    Cell(Term, Term),
}

/// What the values of the roots depend on, operands first.
fn observed(table: &TermTable, roots: &[Term]) -> Vec<Observed> {
    let (mut seen, mut leaves) = (FxHashSet::default(), Vec::new());
    // For each array, the symbols that it is made from.
    let mut origins: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    for &root in roots {
        table.post_order(
            root,
            &mut seen,
            |seen, term| seen.contains(&term),
            |seen, term| {
                seen.insert(term);
                match (table.kind(term), table.sort(term)) {
                    (Kind::Symbol(_), Sort::Array) => _ = origins.insert(term, vec![term]),
                    (kind, Sort::Array) => {
                        let parts = kind.operands().filter_map(|part| origins.get(&part));
                        let mut symbols: Vec<_> = parts.flatten().copied().collect();
                        symbols.sort();
                        symbols.dedup();
                        origins.insert(term, symbols);
                    }
                    (Kind::Symbol(_) | Kind::Select(..), _) => leaves.push(Observed::Term(term)),
                    (Kind::Binary(BinaryOp::Read, array, index), _) => {
                        leaves.extend(origins[&array].iter().map(|&it| Observed::Cell(it, index)))
                    }
                    _ => {}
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

    fn cell(&self, array: Symbol, index: u128) -> u128 {
        self.0.borrow().cell(array, index)
    }
}

fn model(table: &TermTable, observed: &[Observed], numbers: &[u128]) -> Model {
    let model = Growing::default();
    let mut evaluator = Evaluator::new(&model);
    for (&observed, &number) in observed.iter().zip(numbers) {
        let (Observed::Term(term) | Observed::Cell(term, _)) = observed;
        let value = script::value(table.sort(term), number);
        match (table.kind(term), observed) {
            (Kind::Symbol(symbol), Observed::Cell(_, index)) => {
                let index = evaluator.value(table, index);
                model.0.borrow_mut().cells.insert((symbol, index), value)
            }
            (Kind::Symbol(symbol), _) => model.0.borrow_mut().symbols.insert(symbol, value),
            (Kind::Select(array, index), _) => {
                let index = evaluator.value(table, index);
                model.0.borrow_mut().elements.insert((array, index), value)
            }
            _ => None,
        };
    }
    model.0.take()
}
