//! `assigns` and `loop assigns`: what code may write, and that the rest is unchanged.

use std::collections::BTreeSet;
use std::rc::Rc;

use quod_c_syntax::acsl::{self, Assigns, TermKind};
use quod_c_syntax::tree::{Definition, StmtId, Storage, SymbolId};
use quod_ir::{Formula, Node, Quantifier, Region, Type};

use super::build::*;
use super::memory::root;
use super::state::When;
use super::translator::{Capture, Translator, lost};
use crate::lower::Lowerer;
use crate::lower::locals::Local;
use crate::reach::Reach;
use crate::shape::Shape;
use crate::survey::Survey;

impl Lowerer<'_> {
    /// The functions and static objects that surveyed code leads to.
    pub(super) fn reached_by(&mut self, survey: &Survey) -> BTreeSet<SymbolId> {
        let (tree, mut reach) = (self.user, Reach::default());
        let roots = survey.uses.iter().chain(&survey.addressed).copied();
        reach.extend(tree, self.links, &mut self.surveys, roots);
        // The library calls back too.
        let is_library = |&id: &SymbolId| {
            matches!(tree[id].definition, Definition::None)
                && matches!(&tree[tree[id].name], "qsort" | "bsearch" | "exit")
        };
        if survey.calls_indirectly || reach.calls_indirectly || reach.symbols.iter().any(is_library)
        {
            reach.extend(tree, self.links, &mut self.surveys, self.reach.addressed.iter().copied());
        }
        reach.symbols
    }

    /// It holds `function` itself only if that is recursive.
    pub(super) fn reached_from(&mut self, function: SymbolId) -> Rc<BTreeSet<SymbolId>> {
        self.annotations.reached.get(&function).cloned().unwrap_or_else(|| {
            let survey = self.surveys.get(self.user, function);
            let reached = Rc::new(self.reached_by(&survey));
            self.annotations.reached.insert(function, reached.clone());
            reached
        })
    }

    /// The static objects that these functions may write by name.
    fn statics_written(&mut self, functions: impl Iterator<Item = SymbolId>) -> BTreeSet<SymbolId> {
        let (tree, mut written) = (self.user, BTreeSet::new());
        for function in functions {
            let survey = self.surveys.get(tree, function);
            let statics = survey.assigned.iter().filter(|&&id| tree[id].storage == Storage::Static);
            written.extend(statics.map(|&id| self.links.resolve(id)));
        }
        written
    }

    pub(super) fn written_by_call(&mut self, function: SymbolId) -> BTreeSet<SymbolId> {
        let reached = self.reached_from(function);
        self.statics_written(reached.iter().copied().chain([function]))
    }

    /// The variables that a statement may write by name, but for those that it declares.
    pub(super) fn written_by_statement(&mut self, statement: StmtId) -> BTreeSet<SymbolId> {
        let survey = Survey::of_statement(self.user, statement);
        let reached = self.reached_by(&survey);
        let mut written = self.statics_written(reached.into_iter());
        let outer = survey.assigned.iter().filter(|id| !survey.declared.contains(id));
        written.extend(outer.map(|&id| self.links.resolve(id)));
        written
    }
}

impl Translator<'_, '_> {
    /// The regions of a clause that are in the caller's memory.
    pub fn listed_regions(&mut self, assigns: &Assigns) -> Vec<Region> {
        let mut regions = Vec::new();
        for region in &assigns.regions {
            match *root(self.tree, region.place) {
                TermKind::Parameter(_) | TermKind::Result => {}
                TermKind::Symbol(symbol) if self.lowerer.variable_of(symbol).is_some() => {}
                _ => regions.push(self.region(region)),
            }
        }
        regions
    }

    /// That nothing has changed since a state, but for what the clause lists. Of the variables that
    /// are not in memory, only those in `written` can have.
    pub fn unchanged(
        &mut self,
        assigns: &Assigns,
        since: When,
        written: &BTreeSet<SymbolId>,
    ) -> Formula {
        let mut except = self.listed_regions(assigns);
        except.extend(self.padding_regions(assigns));
        if let Some((place, Shape::Aggregate { size, .. })) = self.view.result {
            let start =
                self.capture(Capture::Value(place), "&\\result", Type::Pointer { align: 1 });
            let (guard, size) = (Formula::truth(true), Formula::integer(size));
            except.push(Region { binders: Vec::new(), guard, start, size });
        }
        let memory = match (self.label(since), self.label(When::Now)) {
            (Some(since), Some(until)) => Node::Unchanged { since, until, except }.into(),
            _ => lost(since, Type::Bool),
        };
        let mut parts = vec![memory];
        for &symbol in written {
            parts.extend(self.variable_unchanged(assigns, since, symbol));
        }
        all(parts.into_iter().map(|part| self.spanned(part, assigns.span)))
    }

    fn variable_unchanged(
        &mut self,
        assigns: &Assigns,
        since: When,
        symbol: SymbolId,
    ) -> Option<Formula> {
        let (tree, variable) = (self.tree, self.lowerer.variable_of(symbol)?);
        let mut excuses = Vec::new();
        for region in &assigns.regions {
            match &tree[region.place].kind {
                &TermKind::Symbol(listed) if self.lowerer.links.resolve(listed) == symbol => {
                    let (binders, guard) = self.members(region);
                    if is_constant(&guard, true) {
                        return None;
                    }
                    excuses.push(quantified(Quantifier::Exists, binders, guard));
                }
                TermKind::Unmodelled(what) => excuses.push(unmodelled(what, Type::Bool)),
                _ => {}
            }
        }
        // A float is compared by its bits.
        let bits = self.lowerer.program.variables[variable].sort.width() as u8;
        let ty = self.lowerer.modelled_type(acsl::Type::C(tree[symbol].ty));
        let ty = ty.unwrap_or(Type::Machine { bits, is_signed: false });
        let [now, then] = [When::Now, since].map(|when| self.variable_at(variable, when, ty));
        let mut same = vec![equal(now, then)];
        // Whatever an unwritten variable holds, a first write changes it.
        if let Some(&Local::Variable { written: Some(flag), .. }) =
            self.lowerer.frame.locals.get(&symbol)
        {
            let [now, then] =
                [When::Now, since].map(|when| self.variable_at(flag, when, Type::Bool));
            same.push(equal(now, then));
        }
        excuses.push(all(same));
        Some(any(excuses))
    }
}
