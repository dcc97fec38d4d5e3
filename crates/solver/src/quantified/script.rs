//! Queries as SMT-LIB text. Every symbol is numbered by its first use, so no text of the user's is
//! in it, and renaming changes nothing.

use std::fmt::Write;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cost, Expr, Name, Pool, Quantified, Shape, Sort};
use crate::Unknown;

/// Terms under a quantifier are written out in full, which sharing can make very long.
const MAX_BYTES: usize = 32 << 20;
/// The fuel of a chain of instances that are made at once, and of those made when nothing else helps.
const EAGER_FUEL: u32 = 40;
const FUEL: u32 = 100;

/// How far Z3 looks for instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Search {
    Narrow,
    /// Narrow, with Z3's older arithmetic if there are products: it is quicker on their equalities.
    Polynomial,
    Shallow,
    Deep,
    /// Shallow, and also the instances that a candidate model breaks.
    ModelBased,
    /// The facts as they are, with no patterns chosen, so that a model is a model of them.
    Exact,
}

/// Whether some facts can all hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    pub(super) text: String,
    /// The names of the terms whose values are wanted.
    pub(super) shown: Vec<String>,
    pub(super) search: Search,
}

struct Script<'a> {
    pool: &'a Pool,
    search: Search,
    text: String,
    sorts: FxHashMap<u32, usize>,
    names: FxHashMap<Name, usize>,
    defined: FxHashMap<Expr, String>,
    /// The terms that are constants of their own, as those in patterns must be.
    pinned: FxHashSet<Expr>,
    bound: Vec<Expr>,
    has_products: bool,
    symbols: usize,
    written: usize,
}

impl Query {
    /// A core lists places in `tracked`. The values of the `shown` numbers come with a model.
    pub fn new(
        pool: &Pool,
        facts: &[Expr],
        tracked: &[Expr],
        shown: &[Expr],
        search: Search,
    ) -> Result<Query, Unknown> {
        let is_speculative = |it: &Expr| matches!(&*pool.shape(*it), Shape::Quantified(it) if it.cost == Cost::Speculative);
        let facts: Vec<_> = facts
            .iter()
            .copied()
            .filter(|it| search == Search::Deep || !is_speculative(it))
            .collect();
        let all: Vec<_> = facts
            .iter()
            .chain(tracked)
            .map(|&it| if search == Search::Exact { it } else { pool.with_triggers(it) })
            .collect();
        let mut script = Script {
            pool,
            search,
            text: String::new(),
            sorts: FxHashMap::default(),
            names: FxHashMap::default(),
            defined: FxHashMap::default(),
            pinned: FxHashSet::default(),
            bound: Vec::new(),
            has_products: false,
            symbols: 0,
            written: 0,
        };
        for (index, &fact) in all.iter().enumerate() {
            let fact = script.term(fact)?;
            let _ = match index.checked_sub(facts.len()) {
                Some(place) => writeln!(script.text, "(assert (! {fact} :named h{place}))"),
                None => writeln!(script.text, "(assert {fact})"),
            };
        }
        let shown = shown.iter().map(|&it| script.pin(it)).collect::<Result<_, _>>()?;
        let search = if search == Search::Polynomial && !script.has_products {
            Search::Narrow
        } else {
            search
        };
        Ok(Query { text: script.text, shown, search })
    }

    /// Commands of the caller's own, with no text of the user's in them. `shown` are integer constants.
    pub fn written(text: String, shown: Vec<String>, search: Search) -> Query {
        Query { text, shown, search }
    }

    pub(super) fn options(&self) -> String {
        format!(
            "(set-option :produce-unsat-cores true)\n(set-option :smt.auto_config false)\n\
             (set-option :smt.mbqi {})\n(set-option :smt.qi.eager_threshold {EAGER_FUEL})\n\
             (set-option :smt.qi.lazy_threshold {FUEL})\n(set-option :smt.arith.solver {})\n",
            matches!(self.search, Search::ModelBased | Search::Exact),
            if self.search == Search::Polynomial { 2 } else { 6 }
        )
    }
}

fn numeral(value: &BigInt) -> String {
    if value.is_negative() { format!("(- {})", value.abs()) } else { value.to_string() }
}

impl Script<'_> {
    fn sort(&mut self, sort: Sort) -> String {
        let Sort::Opaque(number) = sort else { return format!("{sort:?}") };
        let next = self.sorts.len();
        let number = *self.sorts.entry(number).or_insert(next);
        if number == next {
            let _ = writeln!(self.text, "(declare-sort S{number} 0)");
        }
        format!("S{number}")
    }

    fn name(&mut self, name: Name) -> String {
        let next = self.names.len();
        let number = *self.names.entry(name).or_insert(next);
        if number == next {
            let signature = self.pool.signature(name);
            let parameters: Vec<_> = signature.parameters.iter().map(|&it| self.sort(it)).collect();
            let (parameters, result) = (parameters.join(" "), self.sort(signature.result));
            let _ = writeln!(self.text, "(declare-fun f{number} ({parameters}) {result})");
        }
        format!("f{number}")
    }

    fn constant(&mut self, sort: Sort) -> String {
        let sort = self.sort(sort);
        self.symbols += 1;
        let _ = writeln!(self.text, "(declare-fun c{} () {sort})", self.symbols);
        format!("c{}", self.symbols)
    }

    /// A constant that equals `expr`, which mentions no bound variable.
    fn pin(&mut self, expr: Expr) -> Result<String, Unknown> {
        let text = self.term(expr)?;
        if self.pinned.insert(expr) {
            let constant = self.constant(self.pool.sort(expr));
            let _ = writeln!(self.text, "(assert (= {constant} {text}))");
            self.defined.insert(expr, constant);
        }
        Ok(self.defined[&expr].clone())
    }

    fn term(&mut self, expr: Expr) -> Result<String, Unknown> {
        let (shape, sort) = (self.pool.shape(expr), self.pool.sort(expr));
        if self.pool.mentions(expr, &self.bound) {
            return match self.bound.iter().rposition(|&variable| variable == expr) {
                Some(depth) => Ok(format!("x{depth}")),
                None => self.spell(&shape),
            };
        } else if let Some(known) = self.defined.get(&expr) {
            return Ok(known.clone());
        }
        let text = match *shape {
            Shape::Variable(_) => self.constant(sort),
            _ if shape.operands().is_empty() => self.spell(&shape)?,
            _ => {
                let outer = std::mem::take(&mut self.bound);
                let (value, sort) = (self.spell(&shape)?, self.sort(sort));
                self.bound = outer;
                self.symbols += 1;
                let _ = writeln!(self.text, "(define-fun t{} () {sort} {value})", self.symbols);
                format!("t{}", self.symbols)
            }
        };
        self.defined.insert(expr, text.clone());
        Ok(text)
    }

    fn spell(&mut self, shape: &Shape) -> Result<String, Unknown> {
        let operator = match shape {
            Shape::Bool(value) => return Ok(value.to_string()),
            Shape::Quantified(quantified) => return self.quantifier(quantified),
            Shape::Apply(name, _) => self.name(*name),
            Shape::Sum(_) => "+".into(),
            Shape::Product(_) => {
                self.has_products = true;
                "*".into()
            }
            Shape::Div(..) => "div".into(),
            Shape::Mod(..) => "mod".into(),
            Shape::NonNegative(_) => "<= 0".into(),
            Shape::Eq(..) => "=".into(),
            Shape::Not(_) => "not".into(),
            Shape::And(_) => "and".into(),
            Shape::Or(_) => "or".into(),
            Shape::Ite(..) => "ite".into(),
            Shape::Variable(_) => unreachable!("variables are named where they are met"),
        };
        let mut operands: Vec<_> =
            shape.operands().into_iter().map(|it| self.term(it)).collect::<Result<_, _>>()?;
        if let Shape::Sum(sum) = shape {
            for (text, (_, factor)) in operands.iter_mut().zip(&sum.parts) {
                if !factor.is_one() {
                    *text = format!("(* {} {text})", numeral(factor));
                }
            }
            if operands.is_empty() || !sum.constant.is_zero() {
                operands.push(numeral(&sum.constant));
            }
            if operands.len() == 1 {
                return Ok(operands.remove(0));
            }
        }
        self.written += 4 * (operands.len() + 1);
        match operands.is_empty() {
            _ if self.written > MAX_BYTES => Err(Unknown::TooLarge),
            true => Ok(operator),
            false => Ok(format!("({operator} {})", operands.join(" "))),
        }
    }

    fn quantifier(&mut self, quantified: &Quantified) -> Result<String, Unknown> {
        let depth = self.bound.len();
        let mut text =
            String::from(if quantified.is_universal { "(forall (" } else { "(exists (" });
        for &variable in &quantified.variables {
            let sort = self.sort(self.pool.sort(variable));
            let _ = write!(text, "(x{} {sort})", self.bound.len());
            self.bound.push(variable);
        }
        let weight = match (quantified.cost, self.search) {
            (Cost::Free, _) => 1,
            (Cost::Speculative, _) => 45,
            (Cost::Plain, Search::Narrow | Search::Polynomial) => 32,
            (Cost::Looping, Search::Narrow | Search::Polynomial) => 40,
            (Cost::Plain, Search::Deep) => 8,
            (Cost::Looping, Search::Deep) => 14,
            (Cost::Plain, _) => 18,
            (Cost::Looping, _) => 28,
        };
        let _ = write!(text, ") (! {} :weight {weight}", self.term(quantified.body)?);
        for terms in &quantified.patterns {
            let terms: Vec<_> =
                terms.iter().map(|&it| self.pattern(it)).collect::<Result<_, _>>()?;
            let _ = write!(text, " :pattern ({})", terms.join(" "));
        }
        self.bound.truncate(depth);
        Ok(text + "))")
    }

    fn pattern(&mut self, expr: Expr) -> Result<String, Unknown> {
        let (shape, is_fixed) = (self.pool.shape(expr), !self.pool.mentions(expr, &self.bound));
        match &*shape {
            _ if shape.operands().is_empty() => self.term(expr),
            _ if is_fixed => self.pin(expr),
            Shape::Apply(name, arguments) => {
                let all: Vec<_> =
                    arguments.iter().map(|&it| self.pattern(it)).collect::<Result<_, _>>()?;
                Ok(format!("({} {})", self.name(*name), all.join(" ")))
            }
            _ => self.term(expr),
        }
    }
}
