//! Clauses that are not modelled. Each is a check that stays open, and that no proof uses.

use quod_c_syntax::Span;
use quod_c_syntax::acsl::Unmodelled;
use quod_c_syntax::tree::SymbolId;
use quod_ir::{CheckKind, Formula, Role, Type};

use super::build::unmodelled;
use super::state::View;
use crate::lower::{Lowerer, models};

fn is_about_the_heap(clause: &Unmodelled) -> bool {
    clause.what.contains("allocates") || clause.what.contains("frees")
}

impl Lowerer<'_> {
    pub(super) fn leave_open(&mut self, kind: CheckKind, what: &str, span: Span) {
        self.observe(kind, unmodelled(what, Type::Bool), span);
    }

    fn observe(&mut self, kind: CheckKind, formula: Formula, span: Span) {
        if self.options.is_on(kind) {
            let role = Role::Observe(self.clause_check(kind, span, span));
            self.judge(role, &View::default(), [span; 2], |_| formula);
        }
    }

    /// `function` is the one that the clauses are on, or in.
    pub(super) fn leave_all_open(&mut self, clauses: &[Unmodelled], function: Option<SymbolId>) {
        for clause in clauses {
            if self.leaves_the_heap_alone(clause) && function.is_some_and(|it| !self.uses_heap(it))
            {
                self.observe(CheckKind::Assigns, Formula::truth(true), clause.span);
            } else if is_about_the_heap(clause) {
                self.leave_open(CheckKind::Assigns, &clause.what, clause.span);
            } else {
                self.leave_open(CheckKind::Ensures, &clause.what, clause.span);
            }
        }
    }

    /// Whether it is `allocates \nothing` or `frees \nothing`.
    pub(super) fn leaves_the_heap_alone(&self, clause: &Unmodelled) -> bool {
        let text = self.clause_text(clause.span);
        let list = text.trim_end_matches([';', ' ']).strip_suffix("\\nothing");
        is_about_the_heap(clause)
            && list.is_some_and(|start| start.ends_with("allocates ") || start.ends_with("frees "))
    }

    fn uses_heap(&mut self, function: SymbolId) -> bool {
        let tree = self.user;
        self.reached_from(function).iter().any(|&callee| {
            let name = models::plain_name(&tree[tree[callee].name]);
            let mut skipped = tree.acsl.contract(callee).into_iter().flat_map(|it| &it.unmodelled);
            models::allocates(name)
                || name == "free"
                || skipped.any(|it| is_about_the_heap(it) && !self.leaves_the_heap_alone(it))
        })
    }
}
