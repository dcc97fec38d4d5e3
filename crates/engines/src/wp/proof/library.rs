//! The program's axioms and lemmas, and what is known of its recursive definitions.

use quod_ir::Fact;
use quod_solver::Unknown;
use quod_solver::quantified::{Expr, Name};
use rustc_hash::FxHashMap;

use super::inductive::Case;
use super::{Hypothesis, Knowledge, Part, Worker};
use crate::wp::reliance::Reliance;
use crate::wp::theory::{Theory, Treatment};

pub struct Library {
    /// As in the program.
    pub facts: Vec<Statement>,
    pub(super) measures: FxHashMap<Name, Measure>,
    pub(super) cases: FxHashMap<Name, Vec<Case>>,
    /// How many functions, in order, have got their axioms.
    established: usize,
}

pub struct Statement {
    pub source: &'static Fact,
    pub hypothesis: Hypothesis,
    /// The user's functions in it.
    pub names: Vec<Name>,
    /// Whether it follows from the definitions at once, so that few proofs gain by it.
    pub is_easy: bool,
}

/// What falls at each recursive call of a function.
pub(super) struct Measure {
    pub parameters: Vec<Expr>,
    pub value: Expr,
    /// The places of the parameters that change.
    pub changing: Vec<usize>,
}

impl Library {
    pub(super) fn new(theory: &Theory) -> Self {
        let (pool, logic) = (&theory.pool, &theory.program.specification.logic);
        let statement = |source: &'static Fact| {
            let scope = theory.any_state(source.labels);
            let holds = pool.forall(&scope.variables, theory.condition(&source.formula, &scope));
            let mut reliance =
                Reliance { checks: source.check.into_iter().collect(), ..Reliance::default() };
            reliance.trusted.extend(source.span.filter(|_| source.check.is_none()));
            let names = pool
                .applications(holds)
                .into_iter()
                .map(|(name, _)| name)
                .filter(|&it| pool.is_users(it));
            Statement {
                source,
                hypothesis: Hypothesis { holds, reliance, span: source.span },
                names: names.collect(),
                is_easy: false,
            }
        };
        Self {
            facts: logic.facts.iter().map(statement).collect(),
            measures: FxHashMap::default(),
            cases: FxHashMap::default(),
            established: 0,
        }
    }
}

impl Knowledge {
    /// The fact at this place, as a goal.
    pub fn lemma(&self, index: usize) -> Part {
        let (theory, source) = (&self.theory, self.library.facts[index].source);
        let scope = theory.any_state(source.labels);
        let mut part = Part::written(theory, source.formula.clone(), scope.clone());
        part.variables = scope.variables;
        part
    }

    /// A lemma that ties a predicate to a recursive function stays in use however easy it is, since
    /// it brings up applications that nothing else would.
    pub fn note_easy(&mut self, lemma: usize) {
        let (pool, Library { facts, measures, .. }) = (&self.theory.pool, &mut self.library);
        let all = pool.applications(facts[lemma].hypothesis.holds);
        let is_bridge = all.iter().any(|(name, _)| measures.contains_key(name))
            && all.iter().any(|&(_, it)| self.theory.unfold(it).is_some());
        facts[lemma].is_easy = !is_bridge;
    }
}

impl Worker<'_> {
    /// Gives the functions that stay symbols their axioms, each once.
    pub fn establish_definitions(&mut self) -> Result<(), Unknown> {
        let program = self.knowledge().theory.program;
        let logic = &program.specification.logic;
        let established = self.knowledge().library.established;
        for (id, function) in logic.functions.iter().skip(established) {
            if self.knowledge().theory.functions.treatments[id] == Treatment::Symbol {
                match &function.meaning {
                    quod_ir::Meaning::Defined(_) => self.define_recursive(id)?,
                    quod_ir::Meaning::Inductive(cases) => {
                        self.knowledge().define_inductive(id, cases)
                    }
                    quod_ir::Meaning::Declared { reads } => reads
                        .iter()
                        .for_each(|regions| self.knowledge().frame_declared(id, regions)),
                }
            }
            self.knowledge().library.established = id.0 as usize + 1;
        }
        Ok(())
    }
}
