//! Finds the clause that the refuted check stands for, and judges it where the lowering does.

use quod_c_syntax::acsl::*;
use quod_c_syntax::tree::{Definition, ExprId, ExprKind, Linkage, StmtId, Storage, SymbolId};
use quod_c_syntax::{Name, Span};
use quod_ir::CheckKind;

use super::formula::{Compiler, all, any, implies};
use super::site::{self, Site};
use super::{Point, Writer};
use crate::reproducer::text;

/// That `new` is below `old`, in the lexicographic order of the natural numbers.
fn decreases(old: Vec<String>, new: Vec<String>) -> String {
    old.iter().zip(&new).rev().fold("0".into(), |later, (old, new)| {
        let falls = all(&[format!("0 <= {old}"), format!("{new} < {old}")]);
        any(&[falls, all(&[format!("{new} == {old}"), later])])
    })
}

impl<'a> Writer<'a> {
    pub(super) fn carry_check(&mut self) {
        let (tree, kind) = (self.tree, self.check.kind);
        if kind == CheckKind::Lemma {
            self.carry_lemma();
        } else if kind != CheckKind::Assert && !CheckKind::ANNOTATIONS.contains(&kind) {
            return;
        }
        for statement in tree.statement_ids() {
            if let Some(clause) = tree.acsl.assertions.get(&statement)
                && self.is_check(CheckKind::Assert, clause.span)
            {
                self.judge(Site::within(tree, statement, Point::At(statement)), |it| {
                    it.clause(clause)
                });
            }
            if let Some(annotation) = tree.acsl.loops.get(&statement) {
                self.carry_loop(statement, annotation);
            }
            if let Some(contract) = tree.acsl.statement_contracts.get(&statement) {
                let site = |now| Site {
                    old: Point::Before(statement),
                    ..Site::within(tree, statement, now)
                };
                self.carry_contract(
                    contract,
                    site(Point::Before(statement)),
                    site(Point::After(statement)),
                );
            }
        }
        for (id, _) in tree.symbols().filter(|&(id, _)| site::definition(tree, id).is_some()) {
            if let Some(contract) = tree.acsl.contract(id) {
                let site = |now| Site { old: Point::Start(id), ..Site::at(now, Some(id)) };
                let end = if kind == CheckKind::Exits { Point::Exit(id) } else { Point::End(id) };
                self.carry_contract(contract, site(Point::Start(id)), site(end));
            }
        }
        for (call, expr) in tree.expressions() {
            if let (ExprKind::Call { callee, .. }, CheckKind::Requires | CheckKind::Variant) =
                (&expr.kind, kind)
                && self.is_check(kind, expr.span)
            {
                self.carry_call(call, tree.callee(*callee));
            }
        }
        self.write_logic_functions();
        if !self.logic.is_used() && kind != CheckKind::Assert {
            self.note_blind_spot("this check");
        }
    }

    pub(super) fn is_check(&self, kind: CheckKind, span: Span) -> bool {
        self.check.kind == kind && self.is_check_place(span)
    }

    pub(super) fn judge(&mut self, site: Site, compile: impl FnOnce(&mut Compiler) -> String) {
        let (now, function) = (site.now, site.function);
        let formula = compile(&mut Compiler::new(self, site));
        let failure = text::string(format!("{}: {}", self.check.failure, self.check.text));
        self.logic.hook(now).code += &format!("    quod_judge({formula},\n        {failure});\n");
        if let Some(function) = function.filter(|it| !self.logic.framed.contains(it)) {
            self.logic.framed.push(function);
        }
    }

    fn carry_loop(&mut self, statement: StmtId, annotation: &LoopAnnotation) {
        let tree = self.tree;
        let site = |now| Site { repeated: Some(statement), ..Site::within(tree, statement, now) };
        for clause in &annotation.invariants {
            if self.is_check(CheckKind::Invariant, clause.span) {
                self.judge(site(Point::Head(statement)), |it| it.clause(clause));
            }
        }
        for assigns in &annotation.assigns {
            if self.is_check(CheckKind::Assigns, assigns.span) {
                let body = site::loop_body(&tree[statement].kind).expect("it is a loop");
                let locals = site::visible_locals(tree, tree[body].span.start());
                self.judge(site(Point::Head(statement)), |it| {
                    let applies = it.applies(&assigns.behaviors, assigns.span);
                    implies(applies, it.frame(assigns, Point::Entry(statement), &locals))
                });
            }
        }
        if let Some(measure) =
            annotation.variant.as_ref().filter(|it| self.is_check(CheckKind::Variant, it.span))
        {
            self.judge(site(Point::Latch(statement)), |it| {
                let old = it.saved_measure(measure, site(Point::Current(statement)));
                implies(it.must_terminate(), decreases(old, it.measure(measure)))
            });
        }
    }

    fn carry_contract(&mut self, contract: &Contract, before: Site, after: Site) {
        let applies = |it: &mut Compiler| it.applies(&contract.for_behaviors, contract.span);
        for (sets, is_complete) in [(&contract.complete, true), (&contract.disjoint, false)] {
            for set in sets {
                if self.is_check(CheckKind::Behaviors, set.span) {
                    self.judge(before.clone(), |it| {
                        implies(applies(it), it.cover(contract, set, is_complete))
                    });
                }
            }
        }
        for behavior in &contract.behaviors {
            let kinds = [
                (CheckKind::Requires, &behavior.requires, &before),
                (CheckKind::Ensures, &behavior.ensures, &after),
                (CheckKind::Exits, &behavior.exits, &after),
            ];
            for (kind, clauses, site) in kinds {
                for clause in clauses {
                    if self.is_check(kind, clause.span) {
                        self.judge(site.clone(), |it| {
                            implies(applies(it), it.under(behavior, clause))
                        });
                    }
                }
            }
            if let Some(assigns) =
                behavior.assigns.as_ref().filter(|it| self.is_check(CheckKind::Assigns, it.span))
            {
                let locals = match after.now {
                    Point::After(statement) => {
                        site::visible_locals(self.tree, self.tree[statement].span.start())
                    }
                    _ => Vec::new(),
                };
                self.judge(after.clone(), |it| {
                    let premise = all(&[applies(it), it.assumes(behavior, before.now)]);
                    implies(premise, it.frame(assigns, before.now, &locals))
                });
            }
        }
    }

    /// A precondition, or the measure of a recursive call. An indirect call may be of any function.
    fn carry_call(&mut self, call: ExprId, direct: Option<SymbolId>) {
        let tree = self.tree;
        let Some(caller) = site::function_around(tree, tree[call].span) else { return };
        let mut callees: Vec<_> = tree.acsl.contract_of.keys().copied().collect();
        callees.retain(|&it| direct.map_or(tree[it].address_taken, |direct| direct == it));
        callees.sort();
        for callee in callees {
            let contract = tree.acsl.contract(callee).expect("it is among them");
            let site = Site::at(Point::Call(call, callee), Some(caller));
            let is_named = self.check.failure.contains(&format!("`{}`", self.name(callee)));
            for behavior in contract.behaviors.iter().filter(|_| is_named) {
                for clause in &behavior.requires {
                    let text = tree.sources.text(clause.span);
                    let words = text.split_whitespace().filter(|&word| word != "@");
                    if words.eq(self.check.text.split_whitespace()) {
                        self.judge(site.clone(), |it| it.under(behavior, clause));
                    }
                }
            }
            let own = tree.acsl.contract(caller).and_then(|contract| contract.decreases.as_ref());
            if let (CheckKind::Variant, Some(old), Some(new)) =
                (self.check.kind, own, &contract.decreases)
            {
                self.judge(site, |it| {
                    let old = it.saved_measure(old, Site::at(Point::Start(caller), Some(caller)));
                    implies(it.must_terminate(), decreases(old, it.measure(new)))
                });
            }
        }
    }
}

impl Compiler<'_, '_> {
    fn clause(&mut self, clause: &Clause) -> String {
        implies(self.applies(&clause.behaviors, clause.span), self.term(clause.predicate))
    }

    fn under(&mut self, behavior: &Behavior, clause: &Clause) -> String {
        implies(self.assumes(behavior, self.site.old), self.term(clause.predicate))
    }

    /// What `compile` gave when the point of `site` was last passed.
    fn saved(&mut self, site: Site, compile: impl FnOnce(&mut Self) -> String) -> String {
        let point = site.now;
        let value = self.at(site, compile);
        if point == self.site.now || value == "1" {
            return value;
        }
        let slot = self.writer.logic.slot();
        self.writer.logic.hook(point).code += &format!("    quod_save({slot}, {value});\n");
        format!("quod_saved({slot})")
    }

    pub fn assumes(&mut self, behavior: &Behavior, start: Point) -> String {
        let site = Site { now: start, old: start, ..self.site.clone() };
        self.saved(site, |it| {
            all(&behavior
                .assumes
                .iter()
                .map(|clause| it.term(clause.predicate))
                .collect::<Vec<_>>())
        })
    }

    /// The condition of a clause that starts with `for a, b:`.
    fn applies(&mut self, names: &[Name], span: Span) -> String {
        if names.is_empty() {
            return "1".into();
        }
        let contracts = site::contracts_around(self.writer.tree, span);
        let found = names.iter().filter_map(|&name| {
            contracts.iter().find_map(|&(contract, start)| {
                Some((contract.behaviors.iter().find(|it| it.name == Some(name))?, start))
            })
        });
        any(&found.map(|(behavior, start)| self.assumes(behavior, start)).collect::<Vec<_>>())
    }

    fn cover(&mut self, contract: &Contract, set: &BehaviorSet, is_complete: bool) -> String {
        let cases =
            set.behaviors.iter().map(|&at| self.assumes(&contract.behaviors[at], self.site.now));
        let cases: Vec<_> = cases.collect();
        let pairs =
            (0..cases.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let overlaps: Vec<_> = pairs.map(|pair| all(&pair.map(|at| cases[at].clone()))).collect();
        if is_complete { any(&cases) } else { format!("!{}", any(&overlaps)) }
    }

    fn measure(&mut self, measure: &Measure) -> Vec<String> {
        measure.terms.iter().map(|&term| self.term(term)).collect()
    }

    fn saved_measure(&mut self, measure: &Measure, site: Site) -> Vec<String> {
        measure.terms.iter().map(|&term| self.saved(site.clone(), |it| it.term(term))).collect()
    }

    /// The `terminates` condition of the function that this is in.
    fn must_terminate(&mut self) -> String {
        let (tree, function) = (self.writer.tree, self.site.function.expect("it is in a function"));
        match tree.acsl.contract(function).and_then(|contract| contract.terminates.as_ref()) {
            Some(clause) => self.saved(Site::at(Point::Start(function), Some(function)), |it| {
                it.term(clause.predicate)
            }),
            None => "1".into(),
        }
    }

    /// That nothing but what is listed has changed: on the heap, among the static objects, in the
    /// callers' frames, or among `locals`.
    fn frame(&mut self, assigns: &Assigns, since: Point, locals: &[SymbolId]) -> String {
        let tree = self.writer.tree;
        let (listing, state) = (self.list(&assigns.regions), self.copy_at(since));
        let stack = self.passed("(char *)__builtin_frame_address(0) + 2 * sizeof(void *)".into());
        let mut kept = vec![
            format!("quod_heap_unchanged({state})"),
            format!("quod_unchanged({state}, {stack}, quod_stack_end - (char *){stack})"),
        ];
        for &id in locals {
            let name = self.writer.name(id);
            let (start, size) = (
                self.passed(format!("(void *)&{name}")),
                self.passed(format!("(void *)sizeof {name}")),
            );
            kept.push(format!("quod_unchanged({state}, {start}, (quod_word){size})"));
        }
        for (id, symbol) in self
            .writer
            .used_symbols()
            .filter(|it| it.1.storage == Storage::Static && !it.1.is_system)
        {
            let is_defined = !matches!(symbol.definition, Definition::None)
                || self.writer.origins.undefined_objects.contains(&id);
            match tree.types.size_of(symbol.ty) {
                _ if !is_defined || self.writer.name(id).starts_with('(') => {}
                Some(size)
                    if symbol.linkage != Linkage::None && !symbol.attributes.thread_local =>
                {
                    kept.push(format!(
                        "quod_unchanged({state}, {}, {size})",
                        self.writer.static_address(id)
                    ));
                }
                _ => self.writer.note_blind_spot("changes to a `static` local"),
            }
        }
        // With a doubt about what is listed, no change is known to be wrong.
        format!("(quod_listed_count = 0, {listing} && !quod_doubt && {})", all(&kept))
    }
}
