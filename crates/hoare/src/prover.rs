//! First-order goals, decided by Z3.

use std::collections::{BTreeSet, HashMap};

use num_bigint::BigInt;
use quod_solver::quantified::{self, Query, Search, Verdict};
use quod_solver::{KeepGoing, Unknown};

use crate::convert::reached;
use crate::expr::{Expr, Head, Op, Operator, Relation, Shape, Sort};
use crate::script::Script;
use crate::unfold::unfoldings;
use crate::{Goal, Problem};

/// Efforts count work, not time, so a saved proof replays on any machine.
const ATTEMPTS: [(Search, u32); 3] =
    [(Search::Shallow, 100), (Search::Exact, 300), (Search::Polynomial, 600)];
const MAX_REMEMBERED: usize = 4_096;
const MAX_SHOWN: usize = 24;
/// A measure of a recursion may fall this far.
const FLOOR: i32 = -1000;
const MAX_MEASURED: usize = 6;

pub struct Prover {
    z3: quantified::Prover,
    verdicts: HashMap<Query, Verdict>,
    trouble: Option<String>,
    keep_going: KeepGoing,
}

/// Why a goal stays open.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// The first part of the conclusion that is not proved.
    pub conjunct: Expr,
    /// Terms, and values on which it fails.
    pub state: Vec<(Expr, BigInt)>,
    /// If not, the solver has only failed to rule the state out.
    pub is_certain: bool,
}

impl Prover {
    pub fn new(keep_going: KeepGoing) -> Prover {
        Prover {
            z3: quantified::Prover::new(keep_going.clone()),
            verdicts: HashMap::new(),
            trouble: None,
            keep_going,
        }
    }

    /// What kept the solver from answering the last query, if that was not the query.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    pub(crate) fn has_time(&self) -> bool {
        (self.keep_going)()
    }

    pub(crate) fn proves(&mut self, problem: &Problem, goal: &Goal) -> bool {
        match goal {
            Goal::Formula { hypotheses, conclusion } => {
                self.follows(problem, hypotheses, conclusion)
            }
            Goal::Triple(triple) => self.follows_at_once(problem, &triple.pre, &Expr::truth(false)),
        }
    }

    /// A conjunction that is too hard as a whole is proved part by part.
    pub(crate) fn follows(
        &mut self,
        problem: &Problem,
        hypotheses: &[Expr],
        conclusion: &Expr,
    ) -> bool {
        self.follows_at_once(problem, hypotheses, conclusion)
            || self.first_unproved(problem, hypotheses, conclusion).is_none()
    }

    pub(crate) fn follows_at_once(
        &mut self,
        problem: &Problem,
        hypotheses: &[Expr],
        conclusion: &Expr,
    ) -> bool {
        let facts = [hypotheses, &[conclusion.negated()]].concat();
        matches!(self.ask(problem, &facts, &[], ATTEMPTS[0]).0, Verdict::Unsat(_))
    }

    fn first_unproved(
        &mut self,
        problem: &Problem,
        hypotheses: &[Expr],
        conclusion: &Expr,
    ) -> Option<(Expr, bool)> {
        conclusion.conjuncts().into_iter().filter(|it| !hypotheses.contains(it)).find_map(
            |conjunct| {
                let facts = [hypotheses, &[conjunct.negated()]].concat();
                for attempt in ATTEMPTS {
                    match self.ask(problem, &facts, &[], attempt) {
                        (Verdict::Unsat(_), _) => return None,
                        (Verdict::Sat, is_exact) => return Some((conjunct, is_exact)),
                        _ => {}
                    }
                }
                Some((conjunct, false))
            },
        )
    }

    /// `None` if the solver proves the formula.
    pub fn doubt(
        &mut self,
        problem: &Problem,
        hypotheses: &[Expr],
        conclusion: &Expr,
    ) -> Option<Doubt> {
        if self.follows_at_once(problem, hypotheses, conclusion) {
            return None;
        }
        let (conjunct, is_false) = self.first_unproved(problem, hypotheses, conclusion)?;
        let (facts, mut shown) = ([hypotheses, &[conjunct.negated()]].concat(), Vec::new());
        let free = facts.iter().flat_map(Expr::free).collect::<BTreeSet<_>>();
        shown.extend(free.iter().filter(|it| it.sort == Sort::Integer).map(|it| it.term()));
        facts.iter().rev().for_each(|fact| gather_unknowns(fact, &mut shown));
        shown.truncate(MAX_SHOWN);
        let values = self.values(problem, &facts, &shown).unwrap_or_default();
        let is_quantified = |it: &Expr| it.contains(&|it| matches!(it, Shape::Quantified(..)));
        let is_certain = is_false && !facts.iter().chain(&problem.axioms).any(is_quantified);
        Some(Doubt { conjunct, state: shown.into_iter().zip(values).collect(), is_certain })
    }

    /// Of `terms`, in a state that may meet the `facts`. Small ones are preferred.
    pub(crate) fn values(
        &mut self,
        problem: &Problem,
        facts: &[Expr],
        terms: &[Expr],
    ) -> Option<Vec<BigInt>> {
        let inputs: BTreeSet<_> = facts
            .iter()
            .chain(terms)
            .flat_map(Expr::free)
            .filter(|it| it.sort == Sort::Integer)
            .collect();
        [Some(1), Some(9), None].into_iter().find_map(|bound| {
            let limits = bound.iter().flat_map(|&bound| {
                inputs.iter().map(move |it| {
                    Expr::apply(Op::Abs, [it.term()]).compare(Relation::Le, &Expr::integer(bound))
                })
            });
            match self
                .ask(
                    problem,
                    &Vec::from_iter(facts.iter().cloned().chain(limits)),
                    terms,
                    ATTEMPTS[0],
                )
                .0
            {
                Verdict::NoProof(values) if values.len() == terms.len() => Some(values),
                _ => None,
            }
        })
    }

    /// Also gives whether a model would be one of the user's definitions.
    fn ask(
        &mut self,
        problem: &Problem,
        facts: &[Expr],
        shown: &[Expr],
        attempt: (Search, u32),
    ) -> (Verdict, bool) {
        let (defined, given) = (self.well_founded(problem), problem.axioms.iter().chain(facts));
        let equations = unfoldings(problem, &defined, given.clone().chain(shown));
        self.ask_with(Script::new(problem, &defined), given.chain(&equations), shown, attempt)
    }

    fn ask_with<'e>(
        &mut self,
        mut script: Script<'_>,
        facts: impl Iterator<Item = &'e Expr>,
        shown: &[Expr],
        (search, effort): (Search, u32),
    ) -> (Verdict, bool) {
        facts.for_each(|fact| script.assert(fact));
        let shown = shown.iter().enumerate().map(|(number, it)| script.show(it, number)).collect();
        let (is_exact, query) = (!script.is_inexact, Query::written(script.text, shown, search));
        let verdict = match self.verdicts.get(&query) {
            Some(known) => known.clone(),
            None if self.has_time() => self.z3.check(&query, effort),
            None => Verdict::Unknown(Unknown::Interrupted),
        };
        self.trouble = match &verdict {
            Verdict::Unknown(Unknown::Failed(how)) => Some(how.clone()),
            Verdict::Unknown(Unknown::Interrupted) => Some("time ran out".into()),
            _ => None,
        };
        if self.verdicts.len() == MAX_REMEMBERED {
            self.verdicts.clear();
        }
        self.verdicts.extend(self.trouble.is_none().then(|| (query, verdict.clone())));
        (verdict, is_exact)
    }

    /// The definitions that are known to have a solution: those that use no later one that uses them,
    /// and whose own recursion ends. `f(n) = f(n) + 1` would prove anything.
    fn well_founded(&mut self, problem: &Problem) -> BTreeSet<String> {
        let mut settled: BTreeSet<_> = problem
            .functions
            .iter()
            .filter(|it| it.body.is_none())
            .map(|it| it.head.name.clone())
            .collect();
        loop {
            let count = settled.len();
            for (head, body) in
                problem.functions.iter().filter_map(|it| Some((&it.head, it.body.as_ref()?)))
            {
                let waits = |it: &Shape| matches!(it, Shape::Apply(Op::Function(other), _) if other != head && !settled.contains(&other.name));
                if !settled.contains(&head.name)
                    && !body.contains(&waits)
                    && self.ends(problem, &settled, head, body)
                {
                    settled.insert(head.name.clone());
                }
            }
            if settled.len() == count {
                return settled;
            }
        }
    }

    /// Whether a parameter, or a difference of two, falls at each recursive call.
    fn ends(
        &mut self,
        problem: &Problem,
        settled: &BTreeSet<String>,
        head: &Head,
        body: &Expr,
    ) -> bool {
        let mut calls = Vec::new();
        gather_calls(body, head, &Expr::truth(true), &mut calls);
        let is_quantified = body.contains(&|it| matches!(it, Shape::Quantified(..)));
        if calls.is_empty() || is_quantified {
            return calls.is_empty();
        }
        let numbers =
            head.parameters.iter().filter(|it| it.sort == Sort::Integer).map(|it| it.term());
        let sides: Vec<_> =
            [Expr::integer(0)].into_iter().chain(numbers.take(MAX_MEASURED)).collect();
        let pairs = sides.iter().flat_map(|low| {
            sides.iter().filter(move |&it| it != low).map(move |high| [high.clone(), low.clone()])
        });
        pairs.map(|pair| Expr::apply(Op::Arithmetic(Operator::Sub), pair)).any(|measure| {
            let falls = calls.iter().map(|(condition, arguments)| {
                let next = measure.substitute(
                    &head.parameters.iter().cloned().zip(arguments.iter().cloned()).collect(),
                );
                condition.implies(&Expr::all([
                    next.compare(Relation::Lt, &measure),
                    measure.compare(Relation::Gt, &Expr::integer(FLOOR)),
                ]))
            });
            let fails = Expr::all(falls).negated();
            matches!(
                self.ask_with(
                    Script::new(problem, settled),
                    [&fails].into_iter(),
                    &[],
                    ATTEMPTS[0]
                )
                .0,
                Verdict::Unsat(_)
            )
        })
    }
}

/// Each call of `head`, with the condition under which it matters.
fn gather_calls(term: &Expr, head: &Head, condition: &Expr, calls: &mut Vec<(Expr, Vec<Expr>)>) {
    let is_call = |it: &Shape| matches!(it, Shape::Apply(Op::Function(own), _) if **own == *head);
    if is_call(term.shape()) {
        calls.push((condition.clone(), term.operands().to_vec()));
    }
    for (index, operand) in term.operands().iter().enumerate().filter(|it| it.1.contains(&is_call))
    {
        let own = if let Shape::Apply(op, all) = term.shape() {
            reached(op, all, index)
        } else {
            Expr::truth(true)
        };
        gather_calls(operand, head, &Expr::all([condition.clone(), own]), calls);
    }
}

/// The elements and the values of functions that `term` has outside its quantifiers.
fn gather_unknowns(term: &Expr, found: &mut Vec<Expr>) {
    let Shape::Apply(op, operands) = term.shape() else { return };
    operands.iter().for_each(|operand| gather_unknowns(operand, found));
    let is_unknown =
        matches!(op, Op::Element | Op::Function(_) | Op::Factorial) && term.sort() == Sort::Integer;
    if is_unknown && found.len() < MAX_SHOWN && !found.contains(term) {
        found.push(term.clone());
    }
}
