//! `tableau`, `proof` and `wp`: the Hoare calculus.

use quod_driver::{Results, Settings};
use quod_hoare::{
    Derivation, Dialect, Doubt, Expr, Goal, Line as Step, Problem, Proof, Prover, Rule, Saved,
    finish,
};
use quod_ir::{CheckId, FileId, Role};
use quod_ledger::{Premise, Status};

use super::counted;
use crate::document::{Line, Text, Tone};
use crate::{Document, Request, Result, advice, keep_going, refusal, source};

const PRINTED: Dialect = Dialect::Printed;
const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
const MAX_UNROLLED: u32 = 40;

/// The proof that the tactics find, with inferred invariants where the source has too few.
pub struct Session {
    proof: Proof,
    prover: Prover,
}

impl Session {
    pub fn of(request: &Request<'_>) -> Result<Session> {
        let language = request.language.ok_or_else(|| {
            refusal("this view is for While and `.key` programs", "for C, see `vc` and `infer`")
        })?;
        let problem = Problem::read(language, &request.program.sources.files[FileId(0)].text)?;
        let (mut proof, mut prover) =
            (Proof::new(problem.into()), Prover::new(keep_going(&request.settings)));
        finish(&mut proof, 0, &Default::default(), &mut prover);
        let is_unwound = proof.steps().contains(&Some(Rule::Unwind));
        if (is_unwound || !proof.is_closed()) && !request.settings.options.as_written {
            let mut advised = Proof::new(proof.problem().clone());
            finish(&mut advised, 0, &advice(request.program, &request.settings), &mut prover);
            proof = if advised.is_closed() || !proof.is_closed() { advised } else { proof };
        }
        match prover.trouble().filter(|_| !proof.is_closed() && keep_going(&request.settings)()) {
            Some(cause) => Err(refusal(cause, "`quod doctor` says what is installed")),
            None => Ok(Session { proof, prover }),
        }
    }

    pub fn invariant_at(&self, line: u32, column: u32) -> Option<String> {
        Derivation::of(&self.proof).ok()?.invariant_at(line, column).map(|it| PRINTED.text(it))
    }

    fn doubt(&mut self, given: &Expr, needed: &Expr) -> Option<Doubt> {
        self.prover.doubt(self.proof.problem(), &given.conjuncts(), needed)
    }

    pub fn conditions(&mut self, document: &mut Document) -> Result<()> {
        let (derivation, mut rows) = (Derivation::of(&self.proof)?, Vec::new());
        for (_, premise, given, needed) in derivation.conditions() {
            let verdict = self
                .doubt(given, needed)
                .map_or(Tone::Good.of("valid"), |it| Tone::Bad.of(fails(PRINTED, &it)));
            rows.push(vec![
                premise.into(),
                PRINTED.text(given).into(),
                PRINTED.text(needed).into(),
                verdict,
            ]);
        }
        document.heading("Conditions");
        document.table(["Premise", "If", "Then", "Solver"], rows);
        Ok(())
    }
}

fn fails(dialect: Dialect<'_>, doubt: &Doubt) -> String {
    let state = source::state(
        doubt.state.iter().map(|(term, value)| (dialect.text(term), value.to_string())),
    );
    format!(
        "`{}` {} at {state}",
        dialect.text(&doubt.conjunct),
        if doubt.is_certain { "is false" } else { "may fail" }
    )
}

pub fn as_written(request: &Request<'_>) -> Result<Results> {
    let mut settings = request.settings.clone();
    settings.options.as_written = true;
    quod_driver::verify(request.program, &settings, &mut |_| {})
        .map_err(|it| refusal(it.to_string(), "this is a fault in Quod; please report it"))
}

pub fn tableau(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let statements = request
        .program
        .procedures
        .values()
        .flat_map(|it| it.blocks.values())
        .flat_map(|it| &it.statements);
    if { statements }.any(|it| matches!(it.action.role(), Some(Role::Cut(_)))) {
        return written_tableau(request, document);
    }
    let mut session = Session::of(request)?;
    let (derivation, mut lines) = (Derivation::of(&session.proof)?, Vec::new());
    for (depth, step) in &derivation.lines {
        lines.push(match step {
            Step::Code(code) => Line::new(*depth, code, ""),
            Step::Condition(it) | Step::Consequence(it, _) => {
                Line::new(*depth, Tone::Accent.of(format!("(| {} |)", PRINTED.text(it))), "")
            }
        });
    }
    for (index, _, given, needed) in derivation.conditions() {
        let doubt = session.doubt(given, needed);
        document.has_gap |= doubt.is_some();
        lines[index].note = doubt.map_or(Tone::Good.of("// implied"), |it| {
            Tone::Bad.of(format!("// not implied: {}", fails(PRINTED, &it)))
        });
    }
    document.listing(lines);
    document.say(match document.has_gap {
        false => Tone::Good.of("Every implication is valid, so the program is partially correct."),
        true => Tone::Bad.of("An implication is not proved."),
    });
    if session.proof.problem().is_total && !session.proof.is_closed() {
        document.has_gap = true;
        document.say(Tone::Bad.of(
            "The file asks for total correctness, and that is not proved: see the view `proof`.",
        ));
    }
    say_what_is_left_out(session.proof.problem(), document);
    Ok(())
}

fn say_what_is_left_out(problem: &Problem, document: &mut Document) {
    if !problem.left_out.is_empty() {
        document.say(Tone::Accent.of(format!(
            "This says nothing of the file's {}. `quod check` does.",
            problem.left_out.join(" or ")
        )));
    }
}

/// The `wp` engine checks each midcondition from the one before it.
fn written_tableau(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let (program, results) = (request.program, as_written(request)?);
    let line_of = |check: CheckId| source::line(program, program.checks[check].span);
    let wrong = results
        .statuses
        .iter()
        .filter(|it| matches!(it.1, Status::Refuted { .. } | Status::Open { .. }));
    let premise = |check| results.remarks.get(check).and_then(|it| it.diagnosis.as_ref());
    let first = wrong.min_by_key(|(check, _)| {
        (premise(check).is_some_and(|it| it.premise == Premise::Preserved), line_of(*check))
    });
    let lines = program.sources.files[FileId(0)]
        .text
        .lines()
        .zip(1..)
        .filter(|it| !it.0.trim().is_empty() && !it.0.trim().starts_with("//"));
    document.listing(lines.map(|(text, number)| {
        let own: Vec<_> = results.statuses.iter().filter(|it| line_of(it.0) == number).collect();
        let note = match own
            .iter()
            .all(|it| matches!(it.1, Status::Proved { .. } | Status::Conditional { .. }))
        {
            _ if own.is_empty() => Text::default(),
            true => Tone::Good.of("// follows"),
            false if first.is_some_and(|it| line_of(it.0) == number) => {
                Tone::Bad.of("// the first wrong step")
            }
            false => Tone::Bad.of("// does not follow"),
        };
        let tone =
            if text.trim_start().starts_with(['(', '⦇']) { Tone::Accent } else { Tone::Plain };
        Line::new(
            text.replace('\t', "  ").chars().take_while(|it| *it == ' ').count() / 2,
            tone.of(text),
            note,
        )
    }));
    let Some((check, status)) = first else {
        document.say(Tone::Good.of("Every step follows from the one before it."));
        return Ok(());
    };
    let part = premise(check)
        .and_then(|it| it.conjuncts.first().copied())
        .unwrap_or(program.checks[*check].span);
    let state = match (premise(check).filter(|it| !it.state.is_empty()), status) {
        (Some(diagnosis), _) => {
            format!("does not follow at {}", source::state(diagnosis.state.clone()))
        }
        (_, Status::Refuted { counterexample, .. }) => format!(
            "is false on the run from {}",
            source::state(source::inputs(program, counterexample))
        ),
        _ => "is not proved".into(),
    };
    document.has_gap = true;
    document.say(Tone::Bad.of(format!(
        "The first wrong step is at line {}: `{}` {state}.",
        line_of(*check),
        source::text(program, part)
    )));
    Ok(())
}

pub fn wp(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let mut session = Session::of(request)?;
    let derivation = Derivation::of(&session.proof)?;
    let post = derivation.lines.last().and_then(|it| match &it.1 {
        Step::Condition(post) | Step::Consequence(post, _) => {
            Some(vec![Tone::Faint.of("the postcondition"), "ψ".into(), PRINTED.text(post).into()])
        }
        Step::Code(_) => None,
    });
    let steps = derivation.steps.iter().map(|(statement, rule, pre)| {
        vec![statement.into(), rule.into(), PRINTED.text(pre).into()]
    });
    document.say("From the last statement to the first:");
    document
        .table(["Statement", "Rule", "What must hold before it"], post.into_iter().chain(steps));
    for (heading, levels) in derivation
        .unrollings(request.settings.options.unwind.unwrap_or(3).min(MAX_UNROLLED) as usize)
    {
        let name = |index: usize| {
            "L".chars()
                .chain(index.to_string().bytes().map(|it| SUBSCRIPTS[usize::from(it - b'0')]))
                .collect::<String>()
        };
        document.heading(format!("Unrolling `{heading}`"));
        document.say("L₀ is ψ ∧ ¬b. Each next one is (¬b → ψ) ∧ (b → the weakest precondition of the body for the one before).");
        document.table(
            ["Rounds", "The loop ends within them, in ψ"],
            levels
                .iter()
                .enumerate()
                .map(|(index, it)| vec![name(index).into(), PRINTED.text(it).into()]),
        );
    }
    session.conditions(document)
}

pub fn proof(request: &Request<'_>, document: &mut Document) -> Result<()> {
    let Session { proof, mut prover } = Session::of(request)?;
    tree(&proof, &mut prover, document);
    Ok(())
}

/// Replays it through the kernel.
pub fn saved_proof(text: &str, settings: &Settings) -> Result<Document> {
    let (saved, mut prover) = (Saved::parse(text)?, Prover::new(keep_going(settings)));
    let mut document = Document::new(format!("Proof tree: {}", saved.name));
    tree(&saved.replay(&mut prover)?, &mut prover, &mut document);
    Ok(document)
}

fn tree(proof: &Proof, prover: &mut Prover, document: &mut Document) {
    let (dialect, mut lines, mut indents) =
        (proof.problem().dialect(), Vec::new(), Vec::<usize>::new());
    for node in proof.nodes() {
        indents.truncate(node.depth);
        let mut indent = indents.last().copied().unwrap_or(0);
        if !node.premise.is_empty() {
            lines.push(Line::new(indent, Tone::Accent.of(format!("{}:", node.premise)), ""));
            indent += 1;
        }
        indents.push(indent);
        let note = match (&node.rule, &*node.goal) {
            (Some(Rule::Close), _) => Tone::Good.of("closed"),
            (Some(rule), _) => Tone::Faint.of(rule.name()),
            (None, _) => Tone::Bad.of("open"),
        };
        lines.push(Line::new(indent, dialect.goal(&node.goal), note));
        lines.extend(match (&node.rule, &*node.goal) {
            (Some(Rule::Invariant { invariant, variant }), _) => {
                let variant = if variant.is_empty() {
                    String::new()
                } else {
                    format!(", and the variant {variant}")
                };
                Some(Line::new(
                    indent,
                    Tone::Faint.of(format!("with the invariant {invariant}{variant}")),
                    "",
                ))
            }
            (None, Goal::Formula { hypotheses, conclusion }) => prover
                .doubt(proof.problem(), hypotheses, conclusion)
                .map(|it| Line::new(indent, Tone::Bad.of(fails(dialect, &it)), "")),
            _ => None,
        });
    }
    document.listing(lines);
    document.has_gap = !proof.is_closed();
    document.say(match (proof.open_goals(0).count(), proof.problem().is_total) {
        (0, true) => Tone::Good.of("The proof is closed: the program is totally correct."),
        (0, false) => Tone::Good.of("The proof is closed: the program is partially correct."),
        (open, _) => Tone::Bad.of(format!("The proof has {}.", counted(open, "open goal"))),
    });
    say_what_is_left_out(proof.problem(), document);
}
