//! The choice of patterns, and of the instances that no pattern would find.
//!
//! A universal formula is only ever replaced by instances of itself, so a poor choice here can lose
//! a proof, but never give a wrong one.

use num_traits::Signed;

use super::{Cost, Expr, Pool, Quantified, Shape, Sort};

const MAX_CANDIDATES: usize = 10;
/// The most terms in one pattern, and the most such patterns for one quantifier.
const MAX_TERMS: usize = 3;
const MAX_JOINT_PATTERNS: usize = 3;
/// Trying the ends of each range gives three copies for each variable.
const MAX_GUESSED_VARIABLES: usize = 3;

/// A pattern in the making. Each argument that Z3 cannot match has become a variable.
struct Flattening<'a> {
    pool: &'a Pool,
    variables: &'a [Expr],
    /// Whether a number in a term of the user's may match any other, if it is not needed to find
    /// the variables. `∀v. count(0, n, v) = 1` is then used for the `v` of any `count`.
    is_loose: bool,
    matched: Vec<Expr>,
    /// Those that a predicate earlier in the pattern has matched.
    settled: Vec<Expr>,
    /// Terms that are zero when the match is exact.
    equations: Vec<Expr>,
}

impl Pool {
    /// A consequence of `fact` in which the quantifiers that need instances have patterns.
    pub fn with_triggers(&self, fact: Expr) -> Expr {
        self.triggered(fact, true)
    }

    fn triggered(&self, expr: Expr, is_positive: bool) -> Expr {
        if !self.has_quantifier(expr) {
            return expr;
        } else if let Some(&known) = self.triggered.borrow().get(&(expr, is_positive)) {
            return known;
        }
        let (shape, same) = (self.shape(expr), |operand| self.triggered(operand, is_positive));
        let new = match *shape {
            Shape::Not(inner) => self.not(self.triggered(inner, !is_positive)),
            Shape::And(_) | Shape::Or(_) => self.rebuild(&shape, same).unwrap_or(expr),
            Shape::Eq(a, b) if self.sort(a) == Sort::Bool => {
                same(self.and([self.implies(a, b), self.implies(b, a)]))
            }
            Shape::Ite(condition, a, b) => {
                same(self.and([self.implies(condition, a), self.or([condition, b])]))
            }
            Shape::Quantified(ref it)
                if it.is_universal != is_positive || !it.patterns.is_empty() =>
            {
                self.quantified(Quantified { body: same(it.body), ..it.clone() })
            }
            Shape::Quantified(ref it) if it.is_universal => {
                self.instances(&it.variables, it.body, it.cost)
            }
            Shape::Quantified(ref it) => self.not(self.witnesses(&it.variables, self.not(it.body))),
            _ => expr,
        };
        self.triggered.borrow_mut().insert((expr, is_positive), new);
        new
    }

    /// For an existential that is to be proved: its witness is often at an end of its range, or is
    /// the witness of a like formula.
    fn witnesses(&self, variables: &[Expr], denial: Expr) -> Expr {
        let mut all = vec![self.instances(variables, denial, Cost::Plain)];
        for &variable in variables.iter().filter(|_| variables.len() <= MAX_GUESSED_VARIABLES) {
            let others: Vec<_> = variables.iter().copied().filter(|&it| it != variable).collect();
            for condition in self.juncts(self.not(denial), true) {
                let zero = match *self.shape(condition) {
                    Shape::NonNegative(sum) => sum,
                    Shape::Eq(a, b) if self.sort(a) == Sort::Int => self.sub(a, b),
                    _ => continue,
                };
                if let Some(end) =
                    self.solve(zero, variable).filter(|&it| !self.mentions(it, &others))
                {
                    all.push(self.witnesses(&others, self.substitute(denial, &[variable], &[end])));
                }
            }
        }
        self.and(all)
    }

    /// A value of `variable` for which `zero` is zero, if there is one and it occurs only as a part.
    pub fn solve(&self, zero: Expr, variable: Expr) -> Option<Expr> {
        let factor = self.as_sum(zero).factor(variable)?.clone();
        let rest = self.sub(zero, self.times(variable, factor.clone()));
        let value = self.div(self.times(rest, -factor.signum()), self.number(factor.abs()));
        (!self.mentions(rest, &[variable])).then_some(value)
    }

    fn instances(&self, variables: &[Expr], body: Expr, cost: Cost) -> Expr {
        let variables: Vec<_> =
            variables.iter().copied().filter(|&it| self.mentions(body, &[it])).collect();
        if variables.is_empty() {
            return self.triggered(body, true);
        }
        let candidates = self.candidates(&variables, body);
        let version = |terms: &[Expr], is_loose| self.version(&variables, body, terms, is_loose);
        let (chosen, is_looping) =
            self.choose(&variables, &candidates, |terms| version(terms, false));
        let cost = if is_looping { cost.max(Cost::Looping) } else { cost };
        let mut versions: Vec<Quantified> = Vec::new();
        for new in chosen.iter().filter_map(|terms| version(terms, true)) {
            match versions
                .iter_mut()
                .find(|old| old.body == new.body && old.variables == new.variables)
            {
                Some(old) => old.patterns.extend(new.patterns),
                None => versions.push(Quantified { cost, ..new }),
            }
        }
        if versions.is_empty() {
            let patterns = Vec::new();
            versions.push(Quantified { is_universal: true, variables, body, patterns, cost });
        }
        self.and(versions.into_iter().map(|version| {
            self.quantified(Quantified { body: self.triggered(version.body, true), ..version })
        }))
    }

    /// The applications that mention the variables, and none that is bound further in.
    fn candidates(&self, variables: &[Expr], body: Expr) -> Vec<Expr> {
        let in_scope = self.free_variables(body);
        let mut found = self.applications(body);
        found.retain(|&(_, term)| {
            self.mentions(term, variables)
                && !self.has_quantifier(term)
                && self.free_variables(term).iter().all(|free| in_scope.contains(free))
        });
        found.sort_by_key(|&(name, term)| (!self.is_users(name), self.sort(term) != Sort::Bool));
        found.into_iter().take(MAX_CANDIDATES).map(|(_, term)| term).collect()
    }

    /// The smallest sets of candidates that determine all variables, and whether they loop.
    fn choose(
        &self,
        variables: &[Expr],
        candidates: &[Expr],
        version: impl Fn(&[Expr]) -> Option<Quantified>,
    ) -> (Vec<Vec<Expr>>, bool) {
        let mut singles: Vec<_> =
            candidates.iter().copied().filter(|&term| version(&[term]).is_some()).collect();
        let all = singles.clone();
        singles.retain(|&term| {
            !self.applications(term)[1..].iter().any(|(_, inner)| all.contains(inner))
        });
        let loops = |term| candidates.iter().any(|&other| self.begets(term, other, variables));
        let is_looping = singles.iter().all(|&term| loops(term));
        if !singles.is_empty() {
            singles.retain(|&term| is_looping || !loops(term));
            return (singles.into_iter().map(|term| vec![term]).collect(), is_looping);
        }
        let mut sets: Vec<Vec<usize>> = (0..candidates.len()).map(|index| vec![index]).collect();
        for _ in 2..=MAX_TERMS {
            sets = (sets.iter())
                .flat_map(|set| {
                    (set[set.len() - 1] + 1..candidates.len())
                        .map(|next| [&set[..], &[next]].concat())
                })
                .collect();
            let terms =
                sets.iter().map(|set| set.iter().map(|&at| candidates[at]).collect::<Vec<_>>());
            // Each variable beyond the formula's own stands for a match that may be in vain.
            let mut found: Vec<_> =
                terms.filter_map(|terms| Some((version(&terms)?.variables.len(), terms))).collect();
            found.sort_by_key(|(count, terms)| (self.reads_among(terms), *count));
            if let Some(fewest) = found.first().map(|(_, terms)| self.reads_among(terms)) {
                found.retain(|(_, terms)| self.reads_among(terms) == fewest);
                let best = found.into_iter().take(MAX_JOINT_PATTERNS).map(|(_, terms)| terms);
                let best: Vec<Vec<Expr>> = best.collect();
                let begets = |terms: &Vec<Expr>| {
                    let mut others = candidates.iter().filter(|it| !terms.contains(it));
                    others
                        .any(|&other| terms.iter().any(|&term| self.begets(term, other, variables)))
                };
                let is_looping = best.iter().any(begets);
                return (best, is_looping);
            }
        }
        (Vec::new(), false)
    }

    fn reads_among(&self, terms: &[Expr]) -> usize {
        let is_read =
            |term| matches!(*self.shape(term), Shape::Apply(name, _) if !self.is_users(name));
        terms.iter().filter(|&&term| is_read(term)).count()
    }

    /// Whether an instance for `term` has in `other` a new term that matches it again.
    fn begets(&self, term: Expr, other: Expr, variables: &[Expr]) -> bool {
        let (Shape::Apply(f, xs), Shape::Apply(g, ys)) = (&*self.shape(term), &*self.shape(other))
        else {
            return false;
        };
        let may_match = |(&x, &y): (&Expr, &Expr)| x == y || self.mentions(x, variables);
        let is_new = |(&x, &y): (&Expr, &Expr)| x != y && !variables.contains(&y);
        f == g && xs.iter().zip(ys).all(may_match) && xs.iter().zip(ys).any(is_new)
    }

    /// The formula over the variables that a match of `terms` gives, if they determine the others.
    fn version(
        &self,
        variables: &[Expr],
        body: Expr,
        terms: &[Expr],
        is_loose: bool,
    ) -> Option<Quantified> {
        let (matched, equations) = (Vec::new(), Vec::new());
        let mut flattening =
            Flattening { pool: self, variables, is_loose, matched, settled: Vec::new(), equations };
        let pattern = terms.iter().map(|&term| {
            let flat = flattening.application(term);
            if self.sort(term) == Sort::Bool {
                flattening.settled.clone_from(&flattening.matched);
            }
            flat
        });
        let pattern: Vec<_> = pattern.collect();
        let Flattening { mut matched, mut equations, .. } = flattening;
        let mut unknown: Vec<_> =
            variables.iter().copied().filter(|it| !matched.contains(it)).collect();
        let (mut solved, mut values) = (Vec::new(), Vec::new());
        while !unknown.is_empty() {
            let (index, variable, value) =
                equations.iter().enumerate().find_map(|(index, &zero)| {
                    let variable = *unknown.iter().find(|&&it| self.mentions(zero, &[it]))?;
                    let value = self.solve(zero, variable)?;
                    (!self.mentions(value, &unknown)).then_some((index, variable, value))
                })?;
            equations.remove(index);
            equations.iter_mut().for_each(|it| *it = self.substitute(*it, &[variable], &[value]));
            unknown.retain(|&it| it != variable);
            solved.push(variable);
            values.push(value);
        }
        // As two inequalities, which Z3 does not solve for the variable again.
        let zero = self.number(0);
        let inexact = equations.iter().flat_map(|&it| [self.lt(it, zero), self.lt(zero, it)]);
        let body = self.or(inexact.chain([self.substitute(body, &solved, &values)]));
        matched.sort();
        matched.dedup();
        let (patterns, cost) = (vec![pattern], Cost::Plain);
        Some(Quantified { is_universal: true, variables: matched, body, patterns, cost })
    }
}

impl Flattening<'_> {
    fn application(&mut self, term: Expr) -> Expr {
        let Shape::Apply(name, arguments) = &*self.pool.shape(term) else { return term };
        let is_loose =
            self.is_loose && self.pool.is_users(*name) && self.pool.sort(term) != Sort::Bool;
        let arguments: Vec<_> = arguments.iter().map(|&it| self.argument(it, is_loose)).collect();
        self.pool.apply(*name, arguments)
    }

    fn argument(&mut self, term: Expr, is_loose: bool) -> Expr {
        let pool = self.pool;
        let is_number = pool.sort(term) == Sort::Int;
        let is_needed = |it: &Expr| self.variables.contains(it) && !self.settled.contains(it);
        let is_wild = is_loose && is_number && !pool.free_variables(term).iter().any(is_needed);
        match *pool.shape(term) {
            _ if is_wild => {}
            _ if pool.free_variables(term).is_empty() => return term,
            Shape::Variable(_) => {
                self.matched.extend(self.variables.contains(&term).then_some(term));
                return term;
            }
            Shape::Apply(..) => return self.application(term),
            _ => {}
        }
        let stand_in = pool.variable(pool.sort(term));
        self.matched.push(stand_in);
        if is_number && !is_wild {
            self.equations.push(pool.sub(stand_in, term));
        }
        stand_in
    }
}
