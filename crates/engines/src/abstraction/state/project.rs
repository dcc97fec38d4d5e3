//! Taking states apart and together: for summarised calls, and for invariants.

use std::rc::Rc;

use quod_domains::numbers::Reading;
use quod_ir::ProcedureId;
use quod_logic::{Sort, Symbol};

use super::State;
use crate::abstraction::memory::ObjectId;
use crate::abstraction::places::Role;

impl State<'_> {
    /// The latest objects that were allocated under the summarised procedures that pass the test.
    pub fn latest_objects(&self, test: impl Fn(ProcedureId) -> bool) -> Vec<ObjectId> {
        let allocation = |id| self.context.allocation(ObjectId(id)).filter(|a| a.is_latest);
        let is_wanted = |id, _: &_| allocation(id).and_then(|a| a.path.root).is_some_and(&test);
        self.objects.keys_where(is_wanted).into_iter().map(ObjectId).collect()
    }

    /// What a summarised procedure starts from: all but the frames of its callers.
    pub fn shared_part(&self) -> Self {
        let (context, mut shared) = (self.context, self.clone());
        let is_private = |symbol| {
            use Role::*;
            matches!(context.place(symbol).role, Local(_) | Content(..) | Entered(_) | Result(_))
        };
        let hidden = context.ghost(Role::Hidden, Sort::Bool, Reading::Signed);
        let mut holders: Vec<_> = (self.holders.iter())
            .filter(|pair| !is_private(pair.1) || self.is_named(pair.1))
            .map(|&(object, holder)| (object, if is_private(holder) { hidden } else { holder }))
            .collect();
        holders.sort();
        holders.dedup();
        (shared.notes, shared.holders) = (Rc::default(), Rc::new(holders));
        shared.forget_all(is_private);
        shared
    }

    /// What a summarised procedure hands back.
    pub fn returned_part(mut self) -> Self {
        let context = self.context;
        let is_private = |s| matches!(context.place(s).role, Role::Local(_) | Role::Content(..));
        self.notes = Rc::default();
        self.retain_holders(|_, holder| !is_private(holder));
        self.forget_all(is_private);
        self
    }

    /// There are no notes.
    fn forget_all(&mut self, test: impl Fn(Symbol) -> bool) {
        self.unrelate_all(&test);
        self.numbers
            .keys_where(|key, _| test(Symbol(key)))
            .into_iter()
            .for_each(|key| _ = self.numbers.set(key, None));
        self.targets
            .keys_where(|key, _| test(Symbol(key)))
            .into_iter()
            .for_each(|key| _ = self.targets.set(key, None));
    }

    fn unrelate_all(&mut self, test: impl Fn(Symbol) -> bool) {
        let aliases = self.relations.aliases().iter().map(|alias| alias.0);
        let symbols: Vec<_> =
            aliases.chain(self.relations.symbols()).filter(|&s| test(s)).collect();
        symbols.into_iter().for_each(|symbol| self.unrelate(symbol));
    }

    /// Goes on after a summarised call that ended in `exit`. The two meet in the passed arguments.
    pub fn resume(&mut self, exit: &Self) -> Option<()> {
        let (context, mut exit) = (self.context, exit.clone());
        let role = |symbol| context.place(symbol).role;
        // An object's size does not change, so the caller's word for it stands.
        let keeps_size =
            |symbol| matches!(role(symbol), Role::Size(id) if self.object(id).is_some());
        exit.forget_all(keeps_size);
        let objects = self.objects.clone();
        let is_kept = |symbol| match role(symbol) {
            Role::Local(_) | Role::Entered(_) | Role::Passed(_) | Role::Hidden => true,
            Role::Size(id) => objects.get(id.0).is_some(),
            _ => false,
        };
        for (ghost, ..) in self.contents().collect::<Vec<_>>() {
            self.forget(ghost);
        }
        self.retain_notes(is_kept);
        self.unrelate_all(|symbol| !is_kept(symbol));
        self.retain_holders(|_, holder| is_kept(holder));

        exit.retain_holders(|_, holder| matches!(role(holder), Role::Global | Role::Result(_)));
        Rc::make_mut(&mut exit.holders).extend(self.holders.iter());
        Rc::make_mut(&mut self.relations).meet(&exit.relations);
        (exit.notes, exit.relations) = (self.notes.clone(), self.relations.clone());
        for key in self.targets.keys_where(|key, _| is_kept(Symbol(key))) {
            exit.targets.set(key, self.targets.get(key).cloned());
        }
        for key in self.numbers.keys_where(|key, _| is_kept(Symbol(key))) {
            let range = self.range(Symbol(key)).meet(exit.range(Symbol(key)));
            exit.numbers.set(key, Some(Some(range).filter(|range| !range.is_empty())?));
        }
        *self = exit;
        let related = self.relations.symbols();
        self.propagate(&related)
    }

    /// The ranges and targets, and the relations between the symbols that pass the test.
    pub fn variables_only(&self, test: impl Fn(Symbol) -> bool) -> Self {
        let mut state = State::unknown(self.context);
        (state.numbers, state.targets) = (self.numbers.clone(), self.targets.clone());
        state.relations = self.relations.clone();
        state.unrelate_all(|symbol| !test(symbol));
        state
    }

    /// The symbols of which something may be known.
    pub fn symbols(&self) -> Vec<Symbol> {
        self.numbers.keys_where(|_, _| true).into_iter().map(Symbol).collect()
    }
}
