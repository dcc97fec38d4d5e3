//! A few linear inequalities between symbols, over mathematical integers.
//!
//! The set is never closed under consequence. Each question gets a short search by Fourier-Motzkin
//! elimination instead, and any inequality may be dropped to keep the set small.

mod join;

pub use join::Search;
pub use quod_domains::linear::{Envelope, INFINITE, Linear, finite};
use quod_logic::Symbol;

const MAX_FACTS: usize = 64;
const MAX_ALIASES: usize = 48;
/// How many forms one search derives.
const MAX_DERIVED: usize = 48;

/// The least and greatest value of each symbol, which another domain keeps.
pub type Bounds<'a> = &'a dyn Fn(Symbol) -> (i128, i128);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Relations {
    /// Each is at most zero. The oldest come first.
    facts: Vec<Linear>,
    /// Symbols that equal a form, and occur in no fact or other alias. They keep chains of copies
    /// out of the search.
    aliases: Vec<(Symbol, Linear)>,
}

/// The symbol's bounds, as forms that are at most zero.
fn limits(symbol: Symbol, bounds: Bounds<'_>) -> Vec<Linear> {
    let (own, (low, high)) = (Linear::symbol(symbol), bounds(symbol));
    let above = finite(high).map(|high| own.offset(-high));
    above.into_iter().chain(finite(low).map(|low| own.negated().offset(low))).collect()
}

impl Relations {
    pub fn facts(&self) -> &[Linear] {
        &self.facts
    }

    pub fn aliases(&self) -> &[(Symbol, Linear)] {
        &self.aliases
    }

    pub fn alias(&self, symbol: Symbol) -> Option<Linear> {
        self.aliases.iter().find(|alias| alias.0 == symbol).map(|alias| alias.1)
    }

    /// What stands for the symbol in facts and questions.
    pub fn form(&self, symbol: Symbol) -> Linear {
        self.alias(symbol).unwrap_or(Linear::symbol(symbol))
    }

    /// `form` with no alias in it.
    pub fn expand(&self, form: &Linear) -> Option<Linear> {
        form.terms().try_fold(Linear::constant(form.constant), |sum, (symbol, factor)| {
            sum.combine(1, &self.form(symbol), factor)
        })
    }

    pub fn mentions(&self, symbol: Symbol) -> bool {
        self.facts.iter().any(|fact| fact.factor(symbol) != 0)
            || self.aliases.iter().any(|(alias, form)| *alias == symbol || form.factor(symbol) != 0)
    }

    pub fn symbols(&self) -> Vec<Symbol> {
        let forms = self.facts.iter().chain(self.aliases.iter().map(|alias| &alias.1));
        let mut symbols: Vec<_> = forms.flat_map(Linear::terms).map(|term| term.0).collect();
        symbols.extend(self.aliases.iter().map(|alias| alias.0));
        symbols.sort();
        symbols.dedup();
        symbols
    }

    /// An upper bound of `form`. The search ends early at one that is `enough`.
    pub fn maximum(&self, form: &Linear, enough: i128, bounds: Bounds<'_>) -> i128 {
        /// `form`, times `scale`, is at most this one. The bits mark the symbols that were
        /// eliminated or passed over, so that no combination is tried in two orders.
        struct Derived {
            form: Linear,
            scale: i128,
            eliminated: u128,
            passed: u128,
        }
        let bit = |symbol: Symbol| 1_u128 << (symbol.0 % 128);
        let mut best = form.maximum(bounds);
        if best <= enough || self.facts.is_empty() {
            return best;
        }
        let mut queue = vec![Derived { form: *form, scale: 1, eliminated: 0, passed: 0 }];
        let mut next = 0;
        while let Some(&Derived { form, scale, eliminated, mut passed }) = queue.get(next) {
            next += 1;
            for (symbol, factor) in form.terms() {
                if passed & bit(symbol) != 0 {
                    continue;
                }
                for fact in self.facts.iter().filter(|fact| fact.factor(symbol) * factor > 0) {
                    if fact.terms().any(|term| eliminated & bit(term.0) != 0) {
                        continue;
                    }
                    let Some((form, times)) = form.eliminate(symbol, fact) else { continue };
                    let (scale, most) = (scale * times, form.maximum(bounds));
                    best = best.min(if scale == 1 || most == INFINITE {
                        most
                    } else {
                        most.div_euclid(scale)
                    });
                    if best <= enough {
                        return best;
                    }
                    if queue.len() < MAX_DERIVED && scale < 1 << 32 {
                        let eliminated = eliminated | bit(symbol);
                        queue.push(Derived { form, scale, eliminated, passed });
                    }
                }
                passed |= bit(symbol);
            }
        }
        best
    }

    /// Records that `fact`, which has no alias in it, is at most zero.
    pub fn add(&mut self, fact: Linear) {
        if fact.arity() < 2 {
            return;
        }
        let fact = fact.reduced();
        if let Some(old) = self.facts.iter_mut().find(|old| old.is_parallel(&fact)) {
            old.constant = old.constant.max(fact.constant);
            return;
        }
        if self.facts.len() >= MAX_FACTS {
            let longest = self.facts.iter().enumerate().rev().max_by_key(|(_, old)| old.arity());
            self.facts.remove(longest.map_or(0, |(index, _)| index));
        }
        self.facts.push(fact);
    }

    /// Turns the aliases that pass the test into facts.
    fn dissolve(&mut self, test: impl Fn(Symbol, &Linear) -> bool) {
        let aliases: Vec<_> = self.aliases.extract_if(.., |a| test(a.0, &a.1)).collect();
        for (symbol, form) in aliases {
            self.equate(symbol, &form.into());
        }
    }

    fn equate(&mut self, symbol: Symbol, value: &Envelope) {
        let symbol = Linear::symbol(symbol);
        let below = value.low.combine(1, &symbol, -value.scale);
        let above = symbol.combine(value.scale, &value.high, -1);
        below.into_iter().chain(above).for_each(|fact| self.add(fact));
    }

    /// Drops the symbol, and keeps what it implied of the others. Gives the implied facts that have
    /// a single symbol, for the caller's bounds.
    pub fn forget(&mut self, symbol: Symbol, bounds: Bounds<'_>) -> Vec<Linear> {
        self.aliases.retain(|alias| alias.0 != symbol);
        // An alias that only renames the symbol takes its place.
        let renames = |form: &Linear| form.arity() == 1 && form.factor(symbol).abs() == 1;
        if let Some(index) = self.aliases.iter().rposition(|alias| renames(&alias.1)) {
            let (heir, form) = self.aliases.remove(index);
            if let Some(zero) = form.minus(&Linear::symbol(heir)) {
                self.substitute(symbol, &zero);
                let limits = limits(symbol, bounds);
                return limits.iter().filter_map(|l| Some(l.eliminate(symbol, &zero)?.0)).collect();
            }
        }
        self.dissolve(|_, form| form.factor(symbol) != 0);
        let old: Vec<_> = self.facts.extract_if(.., |fact| fact.factor(symbol) != 0).collect();
        let is_equation = |a: &&Linear| old.contains(&a.negated());
        let equation = old.iter().filter(is_equation).min_by_key(|fact| fact.arity());
        let limits = limits(symbol, bounds);
        let all = || old.iter().chain(&limits);
        let implied: Vec<_> = match equation {
            Some(zero) => all().filter_map(|fact| fact.eliminate(symbol, zero)).collect(),
            None => all()
                .filter(|fact| fact.factor(symbol) > 0)
                .flat_map(|a| all().filter(|b| b.factor(symbol) < 0).map(move |b| (a, b)))
                .filter_map(|(a, b)| a.eliminate(symbol, b))
                .filter(|(fact, _)| fact.arity() == 2 || fact.maximum(bounds) > 0)
                .collect(),
        };
        implied.iter().for_each(|(fact, _)| self.add(*fact));
        implied.into_iter().map(|(fact, _)| fact).filter(|fact| fact.arity() == 1).collect()
    }

    /// Eliminates `symbol` by the equation `zero = 0`, in which its factor is 1 or -1.
    fn substitute(&mut self, symbol: Symbol, zero: &Linear) {
        let replace = |form: &mut Linear| {
            form.factor(symbol) == 0
                || form.eliminate(symbol, zero).map(|(new, _)| *form = new).is_some()
        };
        self.aliases.retain_mut(|(_, form)| replace(form));
        let old: Vec<_> = self.facts.extract_if(.., |fact| fact.factor(symbol) != 0).collect();
        for mut fact in old {
            if replace(&mut fact) {
                self.add(fact);
            }
        }
    }

    /// Gives `symbol`, which no relation mentions, a value in which it does not occur.
    pub fn define(&mut self, symbol: Symbol, value: &Envelope, as_alias: bool) {
        match value.exact() {
            Some(form) if as_alias && form.arity() > 0 && self.aliases.len() < MAX_ALIASES => {
                self.aliases.push((symbol, form))
            }
            _ => self.equate(symbol, value),
        }
    }

    /// Gives `symbol`, which no relation mentions, the place of `old`.
    pub fn rename(&mut self, old: Symbol, symbol: Symbol, as_alias: bool) {
        self.dissolve(|alias, _| alias == old && !as_alias);
        self.aliases.iter_mut().filter(|alias| alias.0 == old).for_each(|alias| alias.0 = symbol);
        if let Some(zero) = Linear::symbol(old).minus(&Linear::symbol(symbol)) {
            self.substitute(old, &zero);
        }
    }

    /// Adds all that `other` knows.
    pub fn meet(&mut self, other: &Relations) {
        let mut other = other.clone();
        other.dissolve(|_, _| true);
        for fact in &other.facts {
            self.expand(fact).into_iter().for_each(|fact| self.add(fact));
        }
    }
}
