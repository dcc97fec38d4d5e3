//! Scopes, and the jumps that enter and leave them.

use quod_c_syntax::Span;
use quod_c_syntax::tree::{LabelId, SymbolId};
use quod_ir::{Action, BlockId, Exit};
use quod_logic::Term;
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::acsl::Departure;

/// What ends when a scope is left. The last two kinds run from a declaration to its block's end.
#[derive(Clone, Copy)]
pub(super) enum Owned<'a> {
    Locals(&'a [SymbolId]),
    /// A variable-length array.
    Array(Term),
    /// A variable with a `cleanup` attribute.
    Cleanup(SymbolId),
}

/// An index into the tree of a function's scopes; an inner scope has a greater one.
/// `None` is the scope of the parameters.
pub(super) type ScopeId = Option<usize>;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub block: BlockId,
    pub scope: ScopeId,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// Each scope, and the one around it.
    tree: Vec<(Owned<'a>, ScopeId)>,
    pub current: ScopeId,
    labels: FxHashMap<LabelId, Target>,
    /// Empty blocks that are to lead to a label, once all labels are placed.
    jumps: Vec<(Target, LabelId, Option<Span>)>,
}

impl<'a> Lowerer<'a> {
    pub fn open_scope(&mut self, owned: Owned<'a>) {
        let scopes = &mut self.frame.scopes;
        scopes.tree.push((owned, scopes.current));
        scopes.current = Some(scopes.tree.len() - 1);
        self.begin(owned);
    }

    /// Leaves the scopes that were opened since `outer` was the current one.
    pub fn close_scopes(&mut self, outer: ScopeId) {
        self.cross(self.frame.scopes.current, outer);
        self.frame.scopes.current = outer;
    }

    pub fn target_here(&mut self) -> Target {
        Target { block: self.new_block(), scope: self.frame.scopes.current }
    }

    pub fn jump(&mut self, target: Target) {
        self.depart(Departure::To(target.block));
        self.cross(self.frame.scopes.current, target.scope);
        self.finish(Exit::Goto(target.block));
    }

    pub fn place_label(&mut self, label: LabelId) {
        let target = self.target_here();
        self.fall_into(target.block);
        self.frame.scopes.labels.insert(label, target);
        self.mark_label(label);
    }

    /// A block that leads from the current scope to `label`.
    pub fn way_to(&mut self, label: LabelId) -> BlockId {
        let from = self.target_here();
        self.frame.scopes.jumps.push((from, label, self.frame.span));
        from.block
    }

    pub fn resolve_jumps(&mut self) {
        for (from, label, span) in std::mem::take(&mut self.frame.scopes.jumps) {
            // A label may be missing only in an operand that is never evaluated.
            if let Some(&to) = self.frame.scopes.labels.get(&label) {
                (self.frame.current, self.frame.span) = (from.block, span);
                self.cross(from.scope, to.scope);
                self.connect(self.frame.current, to.block);
            }
        }
    }

    /// The variables whose cleanup functions a `return` from here calls, in order.
    pub fn pending_cleanups(&self) -> Vec<SymbolId> {
        let tree = &self.frame.scopes.tree;
        std::iter::successors(self.frame.scopes.current, |&scope| tree[scope].1)
            .filter_map(|scope| match tree[scope].0 {
                Owned::Cleanup(symbol) => Some(symbol),
                _ => None,
            })
            .collect()
    }

    /// Ends the scopes that only `from` is in, and begins those that only `to` is in.
    fn cross(&mut self, mut from: ScopeId, mut to: ScopeId) {
        let mut entered = Vec::new();
        while let Some(inner) = from.max(to).filter(|_| from != to) {
            let (owned, outer) = self.frame.scopes.tree[inner];
            if from > to {
                self.end(owned);
                from = outer;
            } else {
                entered.push(owned);
                to = outer;
            }
        }
        entered.into_iter().rev().for_each(|owned| self.begin(owned));
    }

    fn begin(&mut self, owned: Owned<'a>) {
        if let Owned::Locals(locals) = owned {
            self.silently(|this| locals.iter().for_each(|&local| this.begin_local(local)));
        }
    }

    fn end(&mut self, owned: Owned<'a>) {
        match owned {
            Owned::Locals(locals) => {
                self.silently(|this| locals.iter().rev().for_each(|&local| this.end_local(local)))
            }
            Owned::Array(pointer) => self.silently(|this| this.emit(Action::Release { pointer })),
            Owned::Cleanup(symbol) => self.call_cleanup(symbol),
        }
    }
}
