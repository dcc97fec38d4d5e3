//! The states at loop heads, as terms for other engines.

use quod_domains::numeric::{DomainName, Fact, Product, Row, Space};
use quod_domains::{Domain, accumulate};
use quod_ir::{BlockId, ProcedureId};
use quod_ledger::Invariants;
use quod_logic::{Symbol, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Request;
use super::analysis::Finding;
use super::cases::Cases;

/// A solver pays for each relation with a wide sum, so only the simplest are handed on.
const MAX_RELATIONS: usize = 16;
/// The same for each side of a disjunction.
const MAX_FACTS_OF_CASE: usize = 10;
const MAX_CASES: usize = 6;
/// An inequality with a larger constant mostly repeats the limits of the types.
const MAX_CONSTANT: i128 = 1 << 29;

/// `None` if the engine was told to stop. A head that is never reached is left to `abstraction`.
pub fn collect(
    request: &Request<'_>,
    space: &Space,
    findings: Vec<Finding<'_>>,
) -> Option<Invariants> {
    let mut heads: FxHashMap<(ProcedureId, BlockId), Option<Cases<'_>>> = FxHashMap::default();
    for finding in findings {
        let Finding::Head(procedure, head, mut cases) = finding else { continue };
        (request.keep_going)().then_some(())?;
        let (variables, live) = (
            &request.subject.program.variables,
            request.subject.shape(procedure).liveness.at_start(head),
        );
        let is_visible = |symbol: Symbol| {
            variables
                .get(symbol.into())
                .is_some_and(|it| it.owner.is_none() || live.contains(symbol.into()))
        };
        cases.for_each(|state| state.retain(is_visible));
        accumulate(heads.entry((procedure, head)).or_default(), cases);
    }
    let (writer, mut at) = (Writer { space, terms: Terms::new() }, FxHashMap::default());
    for (point, cases) in heads {
        (request.keep_going)().then_some(())?;
        let facts = writer.describe(&cases?)?;
        at.extend((!facts.is_empty()).then_some((point, facts)));
    }
    Some(Invariants { terms: writer.terms.into_table(), at })
}

struct Writer<'a> {
    space: &'a Space,
    terms: Terms,
}

impl<'a> Writer<'a> {
    /// What all cases have in common, and that one of them holds.
    fn describe(&self, cases: &Cases<'_>) -> Option<Vec<Term>> {
        let all = cases.states().cloned().reduce(|mut all, state| {
            all.join(state);
            all
        })?;
        let mut known = Product::any(self.space, DomainName::PRODUCT);
        let mut facts = self.news(&all, &mut known);
        if (2..=MAX_CASES).contains(&cases.states().len()) {
            let sides = cases.states().map(|state| {
                let mut news = self.news(state, &mut known.clone());
                news.retain(|fact| !facts.contains(fact));
                self.terms.all(news.into_iter().take(MAX_FACTS_OF_CASE))
            });
            let disjunction = self.terms.any(sides);
            facts.extend((disjunction != Term::TRUE).then_some(disjunction));
        }
        Some(facts)
    }

    /// The facts of `state` that do not follow from `known` and simpler ones. It learns them.
    fn news(&self, state: &Product<'_>, known: &mut Product<'a>) -> Vec<Term> {
        let mut facts = state.facts();
        for fact in &mut facts {
            if let Fact::Within(symbol, range) = fact {
                *range = state.range(*symbol);
            }
        }
        facts.sort_by_key(weight);
        let (mut news, mut relations) = (Vec::new(), 0);
        for fact in &facts {
            let is_wanted = match fact {
                Fact::Within(..) => true,
                // One value is said by its range, if the domains have one.
                Fact::Among(symbol, values) => {
                    values.len() > 1
                        || !facts
                            .iter()
                            .any(|it| matches!(it, Fact::Within(other, _) if other == symbol))
                }
                Fact::AtMost(form) if form.constant.abs() > MAX_CONSTANT => false,
                _ => relations < MAX_RELATIONS,
            };
            if is_wanted && known.learn(fact) {
                news.extend(fact.terms(&self.terms, &|symbol| self.space.number(symbol)));
                relations += fact.symbols().len().min(2) / 2;
            }
        }
        let mut seen = FxHashSet::from_iter([Term::TRUE]);
        news.retain(|&fact| seen.insert(fact));
        news
    }
}

/// Ranges come first, then equations, then inequalities; among those, the smallest.
fn weight(fact: &Fact) -> (u8, i128) {
    let size =
        |form: &Row| form.terms().map(|term| term.1.abs()).sum::<i128>() + form.constant.abs();
    match fact {
        Fact::Within(..) => (0, 0),
        Fact::Among(..) => (1, 0),
        Fact::Zero(form) | Fact::WrapsToZero(form, _) => (2, size(form)),
        Fact::AtMost(form) => (3, size(form)),
    }
}
