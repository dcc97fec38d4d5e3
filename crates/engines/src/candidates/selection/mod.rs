//! Chooses, among the guesses that no sample refutes, a few that are inductive and enough.
//!
//! It runs the program from changed samples that the chosen guesses allow. If a check or a chosen
//! guess then fails, that state is a counterexample to induction, and a guess that excludes it is
//! chosen too. If there is none, the guess that failed is given up. This is Sorcar (Neider et al.,
//! 2019), with executions in place of the solver.

mod extras;
mod mutation;
mod pool;

use fastrand::Rng;
use quod_ir::{CheckId, CheckKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expr::Expr;
use super::guesses::{Breadth, falls, frames, guesses, simple_bounds, variants};
use super::simulation::{Event, Machine, Simulator, Value};
use super::site::Site;
use mutation::Mutator;
use pool::Pool;

/// The mutants of each loop that must pass in a row, and the work for all, in a narrow search.
const PATIENCE: u32 = 500;
const WORK: u64 = 12_000_000;
const MAX_CHOSEN: usize = 24;
const MAX_VISITS: usize = 200;
/// After so many failures that no guess explains, a check is left to the solver.
const MAX_UNEXPLAINED: u32 = 4;

pub struct Selection<'s> {
    simulator: &'s Simulator<'s>,
    pub loops: Vec<Choice<'s>>,
    lessons: Vec<Lesson>,
    unexplained: FxHashMap<CheckId, u32>,
    broken: &'s FxHashSet<CheckId>,
    breadth: Breadth,
    rng: Rng,
}

pub struct Choice<'s> {
    pub site: &'s Site<'s>,
    /// They are stated as long as they need no support.
    pub bounds: Vec<Expr>,
    pub chosen: Vec<Expr>,
    /// No execution has needed these. They too are dropped if they fail.
    extras: Vec<Expr>,
    /// Of these, the first is in force.
    pub frames: Vec<Expr>,
    pub variants: Vec<Vec<Expr>>,
    pool: Pool<'s>,
    mutator: Mutator<'s>,
    /// Mutants that have passed, which are changed further.
    allowed: Vec<Machine>,
}

/// What failed. The numbers are those of loops.
#[derive(Clone, PartialEq)]
enum Goal {
    Check(CheckId),
    Invariant(usize, Expr),
    Frame(usize),
    Variant(usize),
}

/// The last visit to each loop before a goal failed. One of these states must be excluded.
struct Lesson {
    visits: Vec<(usize, Machine)>,
    goal: Goal,
}

impl Choice<'_> {
    pub fn invariants(&self) -> impl Iterator<Item = &Expr> {
        self.bounds.iter().chain(&self.chosen).chain(&self.extras)
    }

    fn allows(&self, state: &Machine) -> bool {
        self.invariants()
            .chain(self.frames.first())
            .all(|it| state.satisfies(self.site.simulator, it))
    }
}

impl<'s> Selection<'s> {
    /// `broken` are the checks that real executions fail.
    pub fn new(
        simulator: &'s Simulator<'s>,
        sites: &'s [Site<'s>],
        broken: &'s FxHashSet<CheckId>,
        breadth: Breadth,
    ) -> Self {
        let mut rng = Rng::with_seed(2);
        let choice = |site: &'s Site<'s>| {
            let (bounds, frames, mutator) = (simple_bounds(site), frames(site), Mutator::new(site));
            let basics: Vec<_> = bounds.iter().chain(frames.first()).cloned().collect();
            let pool = Pool::new(site, guesses(site, breadth), &mutator, &basics, &mut rng);
            Choice {
                site,
                bounds,
                chosen: Vec::new(),
                extras: Vec::new(),
                frames,
                variants: variants(site),
                pool,
                mutator,
                allowed: Vec::new(),
            }
        };
        let loops = sites.iter().take_while(|_| simulator.has_time(u64::MAX)).map(choice).collect();
        let mut selection = Selection {
            simulator,
            loops,
            lessons: Vec::new(),
            unexplained: FxHashMap::default(),
            broken,
            breadth,
            rng,
        };
        let limit = simulator.work() + if breadth == Breadth::Wide { 3 * WORK } else { WORK };
        selection.search(limit);
        for _ in 0..2 {
            if selection.tighten() {
                selection.search(limit.max(simulator.work()) + WORK / 4);
            }
        }
        selection
    }

    /// Whether every failure of a check was explained, but for overflows, which large values cause anywhere.
    pub fn is_enough(&self) -> bool {
        self.unexplained
            .keys()
            .all(|&it| self.simulator.program.checks[it].kind == CheckKind::Overflow)
    }

    fn search(&mut self, limit: u64) {
        let (patience, mut quiet) =
            (PATIENCE * if self.breadth == Breadth::Wide { 3 } else { 1 }, 0);
        while quiet < patience && self.simulator.has_time(limit) {
            quiet += 1;
            for at in 0..self.loops.len() {
                let Some(state) = self.allowed_mutant(at) else { continue };
                let mut visits = vec![(at, state)];
                match self.follow(&mut visits) {
                    None => self.loops[at].allowed.push(visits.swap_remove(0).1),
                    Some(goal) => {
                        if self.learn(goal, visits) {
                            self.loops.iter_mut().for_each(|it| it.allowed.clear());
                            quiet = 0;
                        }
                    }
                }
            }
        }
    }

    fn allowed_mutant(&mut self, at: usize) -> Option<Machine> {
        let (choice, rng) = (&self.loops[at], &mut self.rng);
        (0..3).find_map(|_| {
            let earlier = rng.choice(&choice.allowed).filter(|_| rng.bool());
            let original = earlier.or_else(|| rng.choice(&choice.site.samples.states))?;
            choice.mutator.mutant(original, rng).filter(|it| choice.allows(it))
        })
    }

    /// Runs from the first visit until its loop is met again, and lists the heads on the way.
    fn follow(&mut self, visits: &mut Vec<(usize, Machine)>) -> Option<Goal> {
        let (simulator, (first, mut machine)) = (self.simulator, visits[0].clone());
        for _ in 0..MAX_VISITS {
            let at = match machine.advance(simulator, &mut self.rng) {
                Event::Head(place) => self.loops.iter().position(|it| it.site.place == place)?,
                Event::Failed(check) => {
                    let kind = simulator.program.checks[check].kind;
                    let is_hopeless = self.broken.contains(&check)
                        || self.unexplained.get(&check) >= Some(&MAX_UNEXPLAINED);
                    // The user's own invariants exclude this state.
                    let is_excluded = kind == CheckKind::Invariant
                        && visits.len() == 1
                        && machine.is_at(&visits[0].1);
                    match (is_hopeless, is_excluded || kind.is_run_time()) {
                        (true, false) => continue,
                        _ => return (!is_hopeless && !is_excluded).then_some(Goal::Check(check)),
                    }
                }
                Event::Ended => return None,
            };
            let choice = &self.loops[at];
            for formula in choice.invariants().chain(choice.frames.first()) {
                match machine.value(simulator, formula) {
                    Value::Int(0) if choice.frames.first() == Some(formula) => {
                        return Some(Goal::Frame(at));
                    }
                    Value::Int(0) => return Some(Goal::Invariant(at, formula.clone())),
                    Value::Unknown => return None,
                    _ => {}
                }
            }
            let before = visits
                .iter()
                .rfind(|it| it.0 == at)
                .filter(|it| it.1.round() + 1 == machine.round());
            if let Some((variant, (_, before))) = choice.variants.first().zip(before)
                && falls(simulator, variant, [before, &machine]) == Some(false)
            {
                return Some(Goal::Variant(at));
            } else if at == first {
                return None;
            }
            visits.push((at, machine.clone()));
        }
        None
    }

    /// Gives whether anything has changed.
    fn learn(&mut self, goal: Goal, mut visits: Vec<(usize, Machine)>) -> bool {
        if let Goal::Invariant(at, formula) = &goal
            && !self.loops[*at].chosen.contains(formula)
        {
            self.loops[*at].bounds.retain(|it| it != formula);
            self.loops[*at].extras.retain(|it| it != formula);
            return true;
        }
        // A proof knows of each loop only the last visit, and the nearest is the likeliest to blame.
        let mut seen = FxHashSet::default();
        visits.reverse();
        visits.retain(|it| seen.insert(it.0));
        let mut blame: Option<(u32, usize, Expr)> = None;
        for (distance, (at, state)) in (0..).step_by(2).zip(&visits) {
            let is_worth_asking = self.loops[*at].chosen.len() < MAX_CHOSEN
                && blame.as_ref().is_none_or(|it| it.0 > distance + 4);
            if let Some(found) = is_worth_asking.then(|| self.loops[*at].exclusion(state)).flatten()
                && blame.as_ref().is_none_or(|it| it.0 > distance + found.cost)
            {
                blame = Some((distance + found.cost, *at, found.formula));
            }
        }
        match (blame, goal) {
            (Some((_, at, formula)), goal) => {
                self.loops[at].chosen.push(formula);
                self.lessons.push(Lesson { visits, goal });
            }
            (None, Goal::Check(check)) => {
                *self.unexplained.entry(check).or_default() += 1;
                return false;
            }
            (None, Goal::Invariant(at, formula)) => {
                self.loops[at].chosen.retain(|it| *it != formula);
                self.loops[at].pool.banned.insert(formula);
            }
            // The last one is kept, since the solver may know what the simulation does not.
            (None, Goal::Frame(at)) if self.loops[at].frames.len() > 1 => {
                drop(self.loops[at].frames.remove(0))
            }
            (None, Goal::Variant(at)) if self.loops[at].variants.len() > 1 => {
                drop(self.loops[at].variants.remove(0))
            }
            (None, _) => return false,
        }
        true
    }

    /// Keeps only the guesses that the checks' lessons lead to, and the fewest for those.
    /// Gives whether any was dropped.
    fn tighten(&mut self) -> bool {
        let simulator = self.simulator;
        let before: Vec<_> =
            self.loops.iter_mut().map(|it| std::mem::take(&mut it.chosen)).collect();
        let excluders = |lesson: &Lesson| {
            let own = lesson.visits.iter().flat_map(|(at, state)| {
                before[*at].iter().filter(|it| !state.satisfies(simulator, it)).map(|it| (*at, it))
            });
            own.collect::<Vec<_>>()
        };
        let lessons = self
            .lessons
            .iter()
            .filter(|it| it.visits.iter().all(|(at, state)| self.loops[*at].allows(state)));
        let mut open: Vec<_> =
            lessons.map(|it| (&it.goal, excluders(it))).filter(|it| !it.1.is_empty()).collect();
        loop {
            let due = open.iter().filter(|it| match it.0 {
                Goal::Invariant(at, formula) => self.loops[*at].chosen.contains(formula),
                _ => true,
            });
            let uses =
                |guess: &&(usize, &Expr)| open.iter().filter(|it| it.1.contains(guess)).count();
            let hardest = due.min_by_key(|it| it.1.len());
            let Some(&best) = hardest.and_then(|it| it.1.iter().max_by_key(uses)) else { break };
            open.retain(|it| !it.1.contains(&best));
            self.loops[best.0].chosen.push(best.1.clone());
        }
        self.loops.iter().zip(&before).any(|(choice, before)| choice.chosen.len() < before.len())
    }
}

impl Choice<'_> {
    /// A guess that is not true in `state`, and is in every sample.
    fn exclusion(&mut self, state: &Machine) -> Option<pool::Exclusion> {
        loop {
            let found = self.pool.excluding(state, u32::MAX)?;
            if self.site.always(&found.formula) {
                return Some(found);
            }
            self.pool.banned.insert(found.formula);
        }
    }
}
