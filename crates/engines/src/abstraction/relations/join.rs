//! Joining and widening relations: each inequality of one side is bounded on the other.

use quod_logic::Symbol;

use super::{Bounds, INFINITE, Linear, MAX_FACTS, Relations};

/// Widening loosens a bound to the first of these that covers it, before it gives the bound up.
const THRESHOLDS: [i128; 2] = [-1, 0];
/// How many moving quantities are paired in the search for new inequalities.
const MAX_MOVERS: usize = 10;
const MAX_STEP: i128 = 1 << 20;

/// Where a join looks for inequalities that neither side states.
#[derive(Clone, Copy)]
pub enum Search {
    /// Along the way that the symbols moved.
    Lines,
    /// In the order of each two of them.
    Orders,
}

impl Relations {
    /// What holds on both sides. `moved` are symbols whose bounds differ as a loop's round made them
    /// differ: new inequalities are sought among them.
    pub fn join(
        sides: [(&Relations, Bounds<'_>); 2],
        moved: &[Symbol],
        search: Search,
    ) -> Relations {
        let [(first, first_bounds), (second, second_bounds)] = sides;
        let (mut first, mut second) = (first.clone(), second.clone());
        first.dissolve(|symbol, form| !second.aliases.contains(&(symbol, *form)));
        second.dissolve(|symbol, form| !first.aliases.contains(&(symbol, *form)));
        let hull = |symbol| {
            let ((a, b), (c, d)) = (first_bounds(symbol), second_bounds(symbol));
            (a.min(c), b.max(d))
        };
        let mut joined = Relations { facts: Vec::new(), aliases: first.aliases.clone() };
        let mut candidates: Vec<_> = first.facts.iter().chain(&second.facts).copied().collect();
        if !moved.is_empty() {
            let sides = [(&first, first_bounds), (&second, second_bounds)];
            candidates.extend(match search {
                Search::Lines => lines(sides, moved),
                Search::Orders => orders(sides, moved),
            });
        }
        for (index, candidate) in candidates.iter().enumerate() {
            if joined.facts.len() == MAX_FACTS
                || candidates[..index].iter().any(|tried| tried.is_parallel(candidate))
            {
                continue;
            }
            let form = candidate.offset(-candidate.constant);
            let stated = |side: &Relations| {
                side.facts.iter().find(|fact| fact.is_parallel(&form)).map(|fact| -fact.constant)
            };
            let (a, b) = (stated(&first), stated(&second));
            let most = match (a, b) {
                (Some(a), Some(b)) if a == b => a,
                _ => {
                    let enough = if a.is_some() == b.is_some() { None } else { a.or(b) };
                    let floor = enough.unwrap_or(i128::MIN);
                    let one = first.maximum(&form, floor, first_bounds).max(floor);
                    one.max(second.maximum(&form, one, second_bounds))
                }
            };
            // One that the bounds imply is worth keeping if they may yet be widened.
            let may_matter = a.is_some() && b.is_some()
                || a.or(b).is_some_and(|bound| bound == most && !moved.is_empty());
            if most < INFINITE && (may_matter || most < form.maximum(hull)) {
                joined.add(form.offset(-most));
            }
        }
        joined
    }

    /// Keeps what `other` bears out, and gives whether anything was lost.
    pub fn widen(&mut self, other: &Relations, bounds: Bounds<'_>) -> bool {
        let old = self.clone();
        self.dissolve(|symbol, form| {
            !other.aliases.contains(&(symbol, *form)) && {
                let zero = form.minus(&Linear::symbol(symbol)).and_then(|zero| other.expand(&zero));
                !zero.is_some_and(|z| {
                    [z, z.negated()].iter().all(|z| other.maximum(z, 0, bounds) <= 0)
                })
            }
        });
        self.facts.retain_mut(|fact| {
            if other.facts.contains(fact) {
                return true;
            }
            let Some(form) = other.expand(fact) else { return false };
            let excess = other.maximum(&form, 0, bounds);
            let loosened = THRESHOLDS.into_iter().find(|&bound| excess - fact.constant <= bound);
            excess <= 0 || loosened.map(|bound| fact.constant = -bound).is_some()
        });
        *self != old
    }
}

/// For two quantities that moved by `p` and `q`, the forms `q * first - p * second` that would stay
/// bounded if they went on so.
fn lines(sides: [(&Relations, Bounds<'_>); 2], moved: &[Symbol]) -> Vec<Linear> {
    let [(first, before), (second, after)] = sides;
    let mut movers = Vec::new();
    for &symbol in moved.iter().filter(|&&symbol| first.alias(symbol).is_none()) {
        let ((a, b), (c, d)) = (before(symbol), after(symbol));
        movers.push((Linear::symbol(symbol), d - b));
        movers.extend((c - a != d - b).then_some((Linear::symbol(symbol), c - a)));
    }
    for fact in first.facts.iter().filter(|fact| first.facts.contains(&fact.negated())) {
        let is_leading = fact.terms().next().is_some_and(|(_, factor)| factor > 0);
        if let Some(later) = second.facts.iter().find(|other| is_leading && other.is_parallel(fact))
        {
            movers.push((*fact, fact.constant - later.constant));
        }
    }
    movers.retain(|(_, step)| (1..=MAX_STEP).contains(&step.abs()));
    movers.sort_by_key(|(_, step)| step.abs());
    movers.truncate(MAX_MOVERS);
    let pairs = (0..movers.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
    pairs
        .filter_map(|(i, j)| movers[i].0.combine(movers[j].1, &movers[j].0, -movers[i].1))
        .filter(|line| line.arity() > 1)
        .flat_map(|line| [line.reduced(), line.negated().reduced()])
        .collect()
}

/// The differences of two symbols that are at most 1 on both sides.
fn orders(sides: [(&Relations, Bounds<'_>); 2], moved: &[Symbol]) -> Vec<Linear> {
    let movers =
        moved.iter().filter(|&&symbol| sides[0].0.alias(symbol).is_none()).take(MAX_MOVERS);
    let pairs =
        movers.clone().flat_map(|a| movers.clone().filter(move |&b| a != b).map(move |b| (*a, *b)));
    let differences = pairs.filter_map(|(a, b)| Linear::symbol(a).minus(&Linear::symbol(b)));
    differences
        .filter(|form| sides.iter().all(|(side, bounds)| side.maximum(form, 1, bounds) <= 1))
        .collect()
}
