//! CaDiCaL under a lazy bit-blaster, with lemmas on demand (Brummayer and Biere, "Lemmas on demand
//! for the extensional theory of arrays").

mod blast;
mod candidate;
mod circuit;
mod clauses;
mod products;
mod refine;
mod words;

use quod_logic::{Evaluator, Model, Term, TermTable};

use self::blast::Blaster;
use self::candidate::Candidate;
use self::circuit::Bit;
use self::clauses::Clauses;
use self::refine::{Fault, Refiner};
use crate::pulse::Pulse;
use crate::{Answer, KeepGoing, Unknown};

/// After this many rounds of a query, faults are mended whether or not they matter to the model.
const SELECTIVE_ROUNDS: u32 = 8;

pub(crate) struct Embedded {
    pulse: Pulse,
    facts: Vec<Term>,
    /// Made for the first query that needs it, and again after it has grown too large.
    encoding: Option<Encoding>,
    /// The positions of the assumptions that the last answer of `Unsat` needed.
    pub core: Option<Vec<usize>>,
}

#[derive(Default)]
struct Encoding {
    blaster: Blaster,
    clauses: Clauses,
    candidate: Candidate,
    refiner: Refiner,
    /// How many of the facts the clauses hold.
    asserted: usize,
}

impl Embedded {
    pub fn new(keep_going: KeepGoing) -> Self {
        Self { pulse: Pulse::new(keep_going), facts: Vec::new(), encoding: None, core: None }
    }

    pub fn assert(&mut self, fact: Term) {
        if fact != Term::TRUE {
            self.facts.push(fact);
        }
    }

    /// `None` if the answer depends on what floating operators compute. No term is unbounded.
    pub fn decide(
        &mut self,
        table: &TermTable,
        assumptions: &[Term],
        effort: Option<u32>,
    ) -> Option<Answer> {
        if let Some(at) = assumptions.iter().position(|&term| term == Term::FALSE) {
            self.core = Some(vec![at]);
            return Some(Answer::Unsat);
        }
        if self.facts.is_empty() && assumptions.iter().all(|&term| term == Term::TRUE) {
            return Some(Answer::Sat(Model::default()));
        }
        loop {
            let is_fresh = self.encoding.is_none();
            let encoding = self.encoding.get_or_insert_default();
            match encoding.search(table, &self.facts, assumptions, effort, &mut self.pulse) {
                Ok(Some(Answer::Unsat)) => {
                    self.core = Some(encoding.clauses.failed());
                    return Some(Answer::Unsat);
                }
                Ok(answer) => return answer,
                // Earlier queries may be what fills it.
                Err(Unknown::TooLarge) => self.encoding = None,
                Err(unknown) => return Some(Answer::Unknown(unknown)),
            }
            if is_fresh {
                return Some(Answer::Unknown(Unknown::TooLarge));
            }
        }
    }
}

impl Encoding {
    fn search(
        &mut self,
        table: &TermTable,
        facts: &[Term],
        assumptions: &[Term],
        mut effort: Option<u32>,
        pulse: &mut Pulse,
    ) -> Result<Option<Answer>, Unknown> {
        let Self { blaster, clauses, candidate, refiner, asserted } = self;
        for &fact in &facts[*asserted..] {
            let bit = blaster.blast(table, fact, pulse)?;
            clauses.assert(&blaster.circuit, bit);
            *asserted += 1;
        }
        let assumed = assumptions.iter().map(|&term| blaster.blast(table, term, pulse));
        let assumed = assumed.collect::<Result<Vec<Bit>, _>>()?;
        let (mut roots, mut round) = (Vec::new(), 0);
        while clauses.solve(&blaster.circuit, &assumed, &mut effort, pulse)? {
            if round == 0 {
                roots = [facts, assumptions].concat();
                candidate.set_roots(table, &roots);
            }
            round += 1;
            candidate.read(table, blaster, clauses, pulse)?;
            let mut faults = Vec::new();
            // A free term outside its bounds can make the circuit and the terms disagree.
            if roots.iter().all(|&root| candidate.value(root) != 0) {
                let needed = candidate.justification(table, &roots);
                faults = refine::faults(table, blaster, candidate, &needed);
                if faults.is_empty() {
                    return Ok(Some(Answer::Sat(refine::model(table, candidate, &needed))));
                }
            }
            let can_mend = |faults: &[Fault]| faults.iter().any(|f| !matches!(f, Fault::Float));
            if faults.is_empty() || (round > SELECTIVE_ROUNDS && can_mend(&faults)) {
                faults = refine::faults(table, blaster, candidate, candidate.cone());
            }
            if faults.is_empty() {
                return Err(Unknown::Failed("the embedded solver gave a wrong model".into()));
            }
            if !can_mend(&faults) {
                // The true values of the floating operators may serve as well.
                let model = refine::model(table, candidate, candidate.cone());
                let mut evaluator = Evaluator::new(model.clone());
                let holds = roots.iter().all(|&root| evaluator.holds(table, root));
                return Ok(holds.then_some(Answer::Sat(model)));
            }
            for fault in faults {
                pulse.poll()?;
                blaster.check_size()?;
                if let Some(lemma) = refiner.lemma(table, blaster, fault) {
                    clauses.assert(&blaster.circuit, lemma);
                }
            }
            // Rounds without conflicts are work too.
            effort =
                effort.map(|left| left.checked_sub(1).ok_or(Unknown::OutOfEffort)).transpose()?;
        }
        Ok(Some(Answer::Unsat))
    }
}
