//! The order in which ways to prove a goal are tried: the cheap before the dear, and those that use
//! no lemma before those that do.

use quod_ledger::Cause;
use quod_solver::Unknown;
use quod_solver::quantified::{Expr, Search};

use super::{Context, Failure, Lemmas, Outcome, Part, Proof, Strategy, Worker};
use crate::wp::theory::Treatment;

const PLAIN: [Strategy; 2] =
    [Strategy::new(Lemmas::None, Search::Shallow), Strategy::new(Lemmas::Hard, Search::Shallow)];
const NARROW: [Strategy; 4] = [
    Strategy::new(Lemmas::None, Search::Polynomial),
    Strategy::new(Lemmas::Hard, Search::Polynomial),
    Strategy::new(Lemmas::None, Search::Narrow),
    Strategy::new(Lemmas::Hard, Search::Narrow),
];
const THOROUGH: [Strategy; 4] = [
    Strategy::new(Lemmas::None, Search::Deep),
    Strategy::new(Lemmas::All, Search::Shallow),
    Strategy::new(Lemmas::Hard, Search::Deep),
    Strategy::new(Lemmas::Hard, Search::ModelBased),
];

const EFFORT_FOR_PAIRS: u32 = 300;
const EFFORT_FOR_EVERYTHING: u32 = 1_000;

/// The search for the proof of one part.
struct Attempts<'w, 'a> {
    worker: &'w mut Worker<'a>,
    context: &'w Context,
    may_yield: bool,
}

impl From<Unknown> for Failure {
    fn from(halt: Unknown) -> Failure {
        Failure::Halted(halt)
    }
}

impl Worker<'_> {
    pub fn prove(&mut self, context: &Context, whole: &Part) -> Outcome {
        let (goal, parts) = {
            let theory = &self.knowledge().theory;
            (whole.goal(theory), whole.conjuncts(theory))
        };
        if parts.len() > 1 {
            let mut attempts = Attempts { worker: self, context, may_yield: false };
            if let Some(proof) = attempts.first(&[goal], &PLAIN[..1])? {
                return Ok(proof);
            }
            // A conjunction may be inductive where no conjunct is.
            let outcome = attempts.worker.prove_all(context, &parts);
            if let Err(Failure::Unproved { part, cause, may_yield }) = outcome {
                let may_yield = |attempts: &Attempts<'_, '_>| may_yield || attempts.may_yield;
                return attempts.by_induction(whole)?.ok_or_else(|| Failure::Unproved {
                    part,
                    cause,
                    may_yield: may_yield(&attempts),
                });
            }
            return outcome;
        }
        self.prove_all(context, &parts)
    }

    /// With no more than the cheapest strategies.
    pub fn prove_plainly(&mut self, context: &Context, part: &Part) -> Option<Proof> {
        let goal = part.goal(&self.knowledge().theory);
        Attempts { worker: self, context, may_yield: false }.first(&[goal], &PLAIN).ok()?
    }

    /// With a few queries, for a goal that may well be false.
    pub fn prove_briefly(
        &mut self,
        context: &Context,
        part: &Part,
    ) -> Result<Option<Proof>, Unknown> {
        let goal = part.goal(&self.knowledge().theory);
        let mut attempts = Attempts { worker: self, context, may_yield: false };
        if let Some(proof) = attempts.first(&[goal], &PLAIN)? {
            return Ok(Some(proof));
        }
        let strategies = if attempts.may_yield { &NARROW[..] } else { &[] };
        if let Some(proof) = attempts.first(&[goal], strategies)? {
            return Ok(Some(proof));
        }
        let guessed = attempts.worker.knowledge().with_witnesses(context, goal);
        match attempts.first(&[guessed], &PLAIN[..1])? {
            None if !attempts.may_yield => attempts.first(&[goal], &THOROUGH[..1]),
            proof => Ok(proof),
        }
    }

    fn prove_all(&mut self, context: &Context, parts: &[Part]) -> Outcome {
        let mut proof = Proof::default();
        for part in parts {
            proof.absorb(self.prove_conjunct(context, part)?);
        }
        Ok(proof)
    }

    fn prove_conjunct(&mut self, context: &Context, part: &Part) -> Outcome {
        let goal = part.goal(&self.knowledge().theory);
        let mut attempts = Attempts { worker: self, context, may_yield: false };
        if let Some(proof) = attempts.first(&[goal], &PLAIN)? {
            return Ok(proof);
        }
        let is_cut_short = attempts.may_yield;
        let guessed = attempts.worker.knowledge().with_witnesses(context, goal);
        let pairs = match is_cut_short && attempts.worker.effort >= EFFORT_FOR_PAIRS {
            true => attempts.worker.knowledge().pairs_of_lemmas(context, goal),
            false => Vec::new(),
        };
        // While the plain search has not come to its end, more effort is the better bet.
        let all_is_worth = !is_cut_short || attempts.worker.effort >= EFFORT_FOR_EVERYTHING;
        let mut proof = attempts.first(&[goal], if is_cut_short { &NARROW } else { &[] })?;
        if proof.is_none() && (all_is_worth || context.hypotheses.is_empty()) {
            proof = attempts.by_induction(part)?;
        }
        let later: [(_, &[Strategy]); 4] = [
            (guessed, &PLAIN),
            (goal, &THOROUGH[..1]),
            (goal, &pairs),
            (goal, if all_is_worth { &THOROUGH[1..] } else { &[] }),
        ];
        for (goal, strategies) in later {
            if proof.is_none() {
                proof = attempts.first(&[goal], strategies)?;
            }
        }
        if let Some(proof) = proof {
            return Ok(proof);
        }
        let had_hope = attempts.may_yield;
        let unfolded = part.unfolded(&self.knowledge().theory, Treatment::Folded);
        match unfolded.map(|parts| self.prove_all(context, &parts)) {
            Some(Err(Failure::Unproved { part, cause, may_yield })) => {
                Err(Failure::Unproved { part, cause, may_yield: may_yield || had_hope })
            }
            Some(outcome) => outcome,
            None => {
                // A search that ended by itself says more than a deeper one that did not.
                let is_exhausted = matches!(self.attempt(context, goal, PLAIN[1])?, Err(false));
                let plain = if is_exhausted { Cause::DoesNotFollow } else { Cause::TooHard };
                let cause = self.knowledge().doubt(context, goal).unwrap_or(plain);
                Err(Failure::Unproved { part: Box::new(part.clone()), cause, may_yield: had_hope })
            }
        }
    }
}

impl Attempts<'_, '_> {
    /// The first proof of any of the goals.
    fn first(&mut self, goals: &[Expr], strategies: &[Strategy]) -> Result<Option<Proof>, Unknown> {
        for (&strategy, &goal) in
            strategies.iter().flat_map(|it| goals.iter().map(move |goal| (it, goal)))
        {
            match self.worker.attempt(self.context, goal, strategy)? {
                Ok(proof) => return Ok(Some(proof)),
                Err(may_yield) => self.may_yield |= may_yield,
            }
        }
        Ok(None)
    }

    fn by_induction(&mut self, part: &Part) -> Result<Option<Proof>, Unknown> {
        let steps = {
            let knowledge = self.worker.knowledge();
            knowledge.inductions(&part.variables, part.goal(&knowledge.theory))
        };
        self.first(&steps, &[&NARROW[..], &PLAIN].concat())
    }
}
