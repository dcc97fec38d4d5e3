//! Asks solvers whether conditions can hold. Each query has a process of its own.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::smt::{Expr, Exprs, Sexp};
use crate::{algebra, cases};

const TICK: Duration = Duration::from_micros(500);
/// Each turn of the solvers is this many times as long as the one before.
const GROWTH: u32 = 5;
const FIRST_TURN: Duration = Duration::from_millis(200);
const MAX_REPLY: u64 = 16 << 20;

/// What a solver may take over so many expressions, even where they are easy.
pub fn reading_time(expressions: usize) -> Duration {
    Duration::from_micros(50 * expressions as u64)
}

pub struct Solver {
    pub name: &'static str,
    /// Whether it is asked only about bits, with no quantifier.
    pub is_for_bits: bool,
    /// It reads a script from its standard input.
    pub command: Box<dyn Fn() -> Command + Send + Sync>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    Impossible,
    /// With the positions of some conditions that hold together.
    Possible(Vec<usize>),
    Unknown,
}

/// How a solver is asked. The first two have instances in place of quantifiers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Integers,
    Bits,
    Quantified,
}

const FORMS: [Form; 3] = [Form::Integers, Form::Bits, Form::Quantified];

pub struct Judge<'a> {
    solvers: &'a [Solver],
    keep_going: &'a dyn Fn() -> bool,
    /// Positions in `solvers`, with the latest to answer first.
    order: RefCell<Vec<(usize, Form)>>,
    used: RefCell<BTreeSet<&'static str>>,
}

impl<'a> Judge<'a> {
    pub fn new(solvers: &'a [Solver], keep_going: &'a dyn Fn() -> bool) -> Self {
        Self {
            solvers,
            keep_going,
            order: RefCell::new(
                (0..solvers.len())
                    .flat_map(|it| FORMS.map(|form| (it, form)))
                    .filter(|it| it.1 == Form::Bits || !solvers[it.0].is_for_bits)
                    .collect(),
            ),
            used: RefCell::default(),
        }
    }

    /// The methods that have shown something impossible.
    pub fn used(&self) -> Vec<&'static str> {
        self.used.borrow().iter().copied().collect()
    }

    /// The keys with a condition that is not ruled out, each with whether one is shown to be possible.
    /// No solver gets longer than `patience` at a time.
    pub fn doubts<Key: Copy + Ord>(
        &self,
        exprs: &Exprs,
        conditions: &[(Key, Expr)],
        patience: Duration,
    ) -> BTreeMap<Key, bool> {
        let all = Vec::from_iter(conditions.iter().map(|it| it.1));
        if let Some(possible) = cases::decide(self, exprs, &all).filter(|_| self.note("cases")) {
            let doubts = conditions.iter().zip(possible).filter(|it| it.1);
            return doubts.map(|(it, _)| (it.0, true)).collect();
        }
        let is_identity = |condition| {
            (self.keep_going)()
                && algebra::rules_out(self, exprs, condition)
                && self.note("normal form")
        };
        let mut groups = vec![(
            Vec::from_iter(conditions.iter().copied().filter(|it| !is_identity(it.1))),
            FIRST_TURN + reading_time(exprs.cone(&all, |_| true).len()),
        )];
        let mut doubts = BTreeMap::new();
        while let Some((mut group, turn)) = groups.pop() {
            group.retain(|it| !doubts.contains_key(&it.0));
            match self.ask_each(
                exprs,
                &Vec::from_iter(group.iter().map(|it| it.1)),
                turn.min(patience),
            ) {
                Answer::Impossible => {}
                Answer::Possible(shown) if !shown.is_empty() => {
                    doubts.extend(shown.into_iter().map(|at| (group[at].0, true)));
                    groups.push((group, turn));
                }
                _ if group.len() > 1 && (self.keep_going)() => groups.extend(
                    group.chunks(group.len().div_ceil(4)).map(|part| (part.to_vec(), turn)),
                ),
                Answer::Unknown if turn < patience && (self.keep_going)() => {
                    groups.insert(0, (group, turn * GROWTH))
                }
                answer => doubts.extend(group.iter().map(|it| (it.0, answer != Answer::Unknown))),
            }
        }
        doubts
    }

    /// Whether the unknowns have so few values that all could be tried.
    pub fn has_few_cases(&self, exprs: &Exprs, conditions: &[Expr]) -> bool {
        cases::are_few(self, exprs, conditions)
    }

    pub(crate) fn has_time(&self) -> bool {
        (self.keep_going)()
    }

    fn note(&self, method: &'static str) -> bool {
        self.used.borrow_mut().insert(method);
        true
    }

    /// One turn of each solver.
    pub(crate) fn ask_each(&self, exprs: &Exprs, conditions: &[Expr], turn: Duration) -> Answer {
        if conditions.iter().all(|&it| it == Expr::FALSE) {
            return Answer::Impossible;
        } else if let Some(at) = conditions.iter().position(|&it| it == Expr::TRUE) {
            return Answer::Possible(vec![at]);
        }
        let is_quantified = conditions.iter().any(|&it| exprs.has(it).quantifier);
        let instances = Vec::from_iter(
            conditions
                .iter()
                .map(|&it| if is_quantified { exprs.without_quantifiers(it) } else { it }),
        );
        let (order, mut is_unconfirmed) = (self.order.borrow().clone(), false);
        for (place, &(index, form)) in order.iter().enumerate().filter(|_| (self.keep_going)()) {
            let (fact, conditions, is_exact) = match form {
                Form::Integers => match exprs.on_integers(&instances) {
                    Some(it) => (it.ranges, it.conditions, it.is_exact && !is_quantified),
                    None => continue,
                },
                Form::Bits => (Expr::TRUE, instances.clone(), !is_quantified),
                Form::Quantified if is_quantified => (Expr::TRUE, conditions.to_vec(), true),
                Form::Quantified => continue,
            };
            if is_unconfirmed && !is_exact {
                continue;
            }
            let answer =
                self.ask(&self.solvers[index], exprs.script(fact, &conditions), &conditions, turn);
            match answer {
                Answer::Unknown => {}
                Answer::Possible(_) if !is_exact => {
                    is_unconfirmed = is_quantified && form == Form::Bits
                }
                answer => {
                    self.order.borrow_mut()[..=place].rotate_right(1);
                    return answer;
                }
            }
        }
        Answer::Unknown
    }

    fn ask(&self, solver: &Solver, script: String, conditions: &[Expr], turn: Duration) -> Answer {
        let names = String::from_iter(conditions.iter().map(|it| format!("{it} ")));
        let script = format!(
            "(set-option :produce-models true)\n{script}(echo \"end\")\n(get-value ({names}))\n"
        );
        let reply = self.run(solver, &script, turn).unwrap_or_default();
        // Anything else before the end, such as an error, voids the answer.
        let mut lines = reply.splitn(3, '\n');
        match (lines.next(), lines.next().map(|it| it.trim_matches('"'))) {
            (Some("unsat"), Some("end")) if self.note(solver.name) => Answer::Impossible,
            (Some("sat"), Some("end")) => {
                let values = lines.next().and_then(Sexp::parse);
                let pairs = values
                    .as_ref()
                    .and_then(Sexp::list)
                    .unwrap_or_default()
                    .iter()
                    .take(conditions.len());
                let is_true =
                    |pair: &Sexp| pair.list().and_then(|it| it.last()?.atom()) == Some("true");
                Answer::Possible(
                    pairs.enumerate().filter(|it| is_true(it.1)).map(|it| it.0).collect(),
                )
            }
            _ => Answer::Unknown,
        }
    }

    /// What it has printed when it ends, or when its time does.
    fn run(&self, solver: &Solver, script: &str, turn: Duration) -> io::Result<String> {
        let (mut input, mut output, start) =
            (tempfile::tempfile()?, tempfile::tempfile()?, Instant::now());
        input.write_all(script.as_bytes())?;
        input.rewind()?;
        let mut child = (solver.command)()
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(Stdio::null())
            .spawn()?;
        while child.try_wait()?.is_none() {
            if start.elapsed() > turn
                || !(self.keep_going)()
                || output.metadata()?.len() > MAX_REPLY
            {
                child.kill()?;
            }
            thread::sleep(TICK);
        }
        let mut reply = String::new();
        output.rewind()?;
        output.take(MAX_REPLY).read_to_string(&mut reply).map(|_| reply)
    }
}
