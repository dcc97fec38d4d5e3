//! The engine against the interpreter: no execution breaks a proved check, or a fact at a loop head.

use fastrand::Rng;
use quod_domains::fixpoint::{Extrapolation, Iteration, Phase};
use quod_interpreter::{Ending, Interpreter, ObjectName, Oracle};
use quod_ir::*;
use quod_logic::{Sort, Term, TermTable, Terms};

use crate::Subject;
use crate::numeric::{Effort, Outcome, Request, Settings, analyse};

const RUNS: u64 = 60;
const STEPS: u64 = 400;

struct Inputs(Rng);

impl Oracle for Inputs {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        self.0.i128(-8..8) as u128
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        0
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }
}

pub fn soundness(mut settings: Settings) {
    let (mut facts, mut proofs, mut narrowings) = (0, 0, 0);
    for seed in super::seeds(120) {
        let text = super::programs::program(seed);
        let program = &*Box::leak(Box::new(parse(&text).unwrap_or_else(|e| panic!("{e}\n{text}"))));
        validate(program).unwrap();

        use Iteration::*;
        let mut random = Rng::with_seed(!seed);
        settings.order = [Recursive, Recursive, Kleene, RoundRobin, Worklist][random.usize(..5)];
        settings.widening = [Extrapolation::Plain, Extrapolation::Thresholds][random.usize(..2)];
        settings.narrows = random.u32(..4) > 0;
        let effort =
            Effort { steps: 1_000_000, inlines_all: random.bool(), keeps_paths: random.bool() };
        let (subject, entry) = (&Subject::new(program), EntryId(0));
        let request = Request { subject, entry, settings, effort, keep_going: &|| true };
        let outcome = analyse(&request, &crate::numeric::space_of(&request), &mut |_, _, step| {
            if step.phase == Phase::Descending {
                assert!(settings.narrows);
                narrowings += 1;
            }
        });
        let outcome = outcome.unwrap_or_else(|| panic!("seed {seed}: it does not end\n{text}"));
        facts += outcome.invariants.at.len();
        proofs += outcome.proved.len();

        let checked = with_facts(program, &outcome);
        let interpreter = Interpreter::new(&checked);
        let mut machine = interpreter.machine();
        for run in 0..RUNS {
            machine.start(entry);
            if let Some(Ending::Failed(check)) =
                machine.advance(&mut Inputs(Rng::with_seed(run)), STEPS)
            {
                let is_doubted =
                    program.checks.get(check).is_some() && !outcome.proved.contains(&check);
                assert!(is_doubted, "seed {seed}: {} fails\n{checked}", checked.checks[check].name);
            }
        }
    }
    // Guards alone find little, and have nothing to narrow.
    assert!(proofs >= 10 && facts + narrowings > 0, "{facts} facts, {proofs} proofs");
}

/// The program with each fact asserted at its loop head.
fn with_facts(program: &Program, outcome: &Outcome) -> Program {
    let (mut checked, terms) = (program.clone(), Terms::from(program.terms.clone()));
    for (&(procedure, head), facts) in &outcome.invariants.at {
        for &fact in facts {
            let (name, kind) = (format!("fact.assert.{}", checked.checks.len()), CheckKind::Assert);
            let [function, text, failure] = Default::default();
            let check =
                checked.checks.push(Check { name, kind, function, span: SpanId(0), text, failure });
            let property = Property::Holds(copy(&outcome.invariants.terms, fact, &terms));
            let statement = Statement { action: Action::Assert { check, property }, span: None };
            checked.procedures[procedure].blocks[head].statements.insert(0, statement);
        }
    }
    Program { terms: terms.into_table(), ..checked }
}

fn copy(from: &TermTable, term: Term, to: &Terms) -> Term {
    to.rebuild(from.kind(term), from.sort(term), |operand| copy(from, operand, to))
}
