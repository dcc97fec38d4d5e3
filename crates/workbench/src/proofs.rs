//! One action on a proof, and what the page shows of the result.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use quod_hoare::{Advice, Expr, Goal, Problem, Proof, Prover, Rule, Saved, finish, hints};
use quod_while::Language;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Fault, Reply, TIME, Workbench};

/// How much of a goal a row of the tree gets.
const MAX_ROW: usize = 240;

/// One for the steps of proofs, which must be quick, and one for slow questions about them.
#[derive(Default)]
pub struct Provers([Mutex<Option<Timed>>; 2]);

type Timed = (Prover, Arc<Mutex<Instant>>);

#[derive(Deserialize)]
pub struct Act {
    name: String,
    source: String,
    /// Empty for a new proof.
    steps: Vec<Option<Rule>>,
    goal: usize,
    action: Action,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Show,
    Apply(Rule),
    Prune,
    Finish,
    Save,
    Diagnose,
    Hints,
}

#[derive(Deserialize)]
pub struct Load {
    text: String,
}

impl Provers {
    fn with(&self, is_slow: bool, work: impl FnOnce(&mut Prover) -> Reply) -> Reply {
        let mut slot = self.0[usize::from(is_slow)].lock().unwrap_or_else(PoisonError::into_inner);
        let (mut prover, deadline) = slot.take().unwrap_or_else(|| {
            let deadline = Arc::new(Mutex::new(Instant::now()));
            let own = deadline.clone();
            (
                Prover::new(Arc::new(move || own.lock().is_ok_and(|it| Instant::now() < *it))),
                deadline,
            )
        });
        *deadline.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now() + TIME;
        let reply = work(&mut prover);
        *slot = Some((prover, deadline));
        reply
    }
}

pub fn load(bench: &Workbench, Load { text }: Load) -> Reply {
    let saved = Saved::parse(&text)?;
    bench.provers.with(false, |prover| Ok(json!({ "name": saved.name, "source": saved.source, "steps": saved.replay(prover)?.steps() })))
}

pub fn act(bench: &Workbench, Act { name, source, steps, goal, action }: Act) -> Reply {
    let language = Language::of(Path::new(&name))
        .ok_or_else(|| Fault::new("Hoare proofs are for While and `.key` programs"))?;
    let problem = Arc::new(Problem::read(language, &source)?);
    bench.provers.with(matches!(action, Action::Diagnose | Action::Hints), |prover| {
        let mut proof = if steps.is_empty() {
            Proof::new(problem)
        } else {
            Proof::replay(problem, &steps, prover)?
        };
        let mut goal = goal.min(proof.nodes().len() - 1);
        match &action {
            Action::Show => {}
            // Its place would be in the typed formula, not in the program.
            Action::Apply(rule) => proof
                .apply(goal, rule.clone(), prover)
                .map_err(|it| Fault { line: None, ..it.into() })?,
            Action::Prune => proof.prune(goal),
            Action::Finish => finish(&mut proof, goal, &Advice::default(), prover),
            Action::Save => {
                return Ok(json!({ "text": Saved::of(&name, &source, &proof).to_text() }));
            }
            Action::Diagnose => return diagnose(&proof, goal, prover),
            Action::Hints => return help(&proof, goal, &advice(language, &name, &source)?, prover),
        }
        if matches!(action, Action::Apply(_) | Action::Finish) {
            goal = proof
                .open_goals(0)
                .find(|&it| it >= goal)
                .or(proof.open_goals(0).next())
                .unwrap_or(0);
        }
        Ok(shown(&proof, goal))
    })
}

fn shown(proof: &Proof, selected: usize) -> Value {
    let dialect = proof.problem().dialect();
    let nodes = proof.nodes().iter().enumerate().map(|(index, node)| {
        let (text, is_closed) = (
            String::from_iter(dialect.goal(&node.goal).chars().take(MAX_ROW)),
            proof.open_goals(index).next().is_none(),
        );
        json!({ "depth": node.depth, "premise": node.premise, "text": text, "closed": is_closed })
    });
    let goal = match &*proof.nodes()[selected].goal {
        Goal::Triple(triple) => json!({
            "pre": dialect.text(&Expr::all(triple.pre.clone())),
            "update": dialect.update(triple),
            "program": dialect.program(&triple.program),
            "post": dialect.text(&triple.post),
        }),
        Goal::Formula { hypotheses, conclusion } => json!({
            "hypotheses": Vec::from_iter(hypotheses.iter().map(|it| dialect.text(it))),
            "conclusion": dialect.text(conclusion),
        }),
    };
    json!({
        "steps": proof.steps(),
        "nodes": Vec::from_iter(nodes),
        "total": proof.problem().is_total,
        "selected": selected,
        "goal": goal,
        "rules": proof.rules_for(selected),
    })
}

fn diagnose(proof: &Proof, index: usize, prover: &mut Prover) -> Reply {
    let Goal::Formula { hypotheses, conclusion } = &*proof.nodes()[index].goal else {
        return Ok(json!({ "valid": proof.can_close(index, prover) }));
    };
    let dialect = proof.problem().dialect();
    let Some(doubt) = prover.doubt(proof.problem(), hypotheses, conclusion) else {
        return Ok(json!({ "valid": true }));
    };
    prover.trouble().map_or(Ok(()), |cause| Err(Fault::new(cause)))?;
    let state: Vec<_> =
        doubt.state.iter().map(|(term, value)| [dialect.text(term), value.to_string()]).collect();
    Ok(
        json!({ "valid": false, "conjunct": dialect.text(&doubt.conjunct), "state": state, "certain": doubt.is_certain }),
    )
}

fn advice(language: Language, name: &str, source: &str) -> Result<Advice, Fault> {
    let program = quod_while::compile(language, Path::new(name), source, &Default::default())?;
    let settings =
        quod_driver::Settings { deadline: Some(Instant::now() + TIME), ..Default::default() };
    Ok(quod_explain::advice(Box::leak(Box::new(program)), &settings))
}

fn help(proof: &Proof, index: usize, advice: &Advice, prover: &mut Prover) -> Reply {
    let found = hints(proof, index, advice, prover)
        .ok_or_else(|| Fault::new("hints are for an open goal that starts with a loop"))?;
    let (rule, conjunct) = found.solution.unzip();
    Ok(json!({ "table": found.table, "tips": found.tips, "conjunct": conjunct, "rule": rule }))
}
