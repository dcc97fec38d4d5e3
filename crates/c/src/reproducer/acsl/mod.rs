//! Makes a reproducer evaluate the annotation that was refuted, and replay trusted contracts.
//!
//! A formula becomes C in the reproducer's own file, where it reads everything by address and so
//! needs none of the user's declarations. A copy of the source calls it through *hooks*, which take
//! the addresses of the locals. What is read in a past state is saved when that state is passed: a
//! variable by its value, and anything else by a copy of memory. `logic.h` does the work.

mod checks;
mod formula;
mod hooks;
mod lemma;
mod memory;
mod quantifier;
mod site;
mod stubs;

use std::collections::BTreeMap;

use quod_c_syntax::acsl::FunctionId;
use quod_c_syntax::tree::{ExprId, StmtId, SymbolId};
use rustc_hash::FxHashSet;

use super::Writer;

pub const RUNTIME: &str = include_str!("logic.h");

/// Where a hook is called.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Point {
    /// Before `main`.
    Init,
    Start(SymbolId),
    End(SymbolId),
    /// The program exits during a call of the function.
    Exit(SymbolId),
    /// This call, when it is of that function.
    Call(ExprId, SymbolId),
    /// A function with a contract and no body.
    Stub(SymbolId),
    /// Around a statement with a contract.
    Before(StmtId),
    After(StmtId),
    /// An assertion or a label.
    At(StmtId),
    /// At the head of a loop: the first time, or else after a round; then each time; and last.
    Entry(StmtId),
    Latch(StmtId),
    Head(StmtId),
    Current(StmtId),
    Lemma,
}

#[derive(Default)]
struct Hook {
    number: usize,
    /// The addresses that it takes, as C where it is called.
    addresses: Vec<String>,
    code: String,
    /// The slot of its copy of memory.
    copy: Option<usize>,
}

/// All that has been compiled of the annotations.
#[derive(Default)]
pub(super) struct Logic {
    hooks: BTreeMap<Point, Hook>,
    /// The functions whose calls have frames.
    framed: Vec<SymbolId>,
    /// How many slots a frame has.
    slots: usize,
    copies_memory: bool,
    /// The static objects and functions that have a `quod_static_N`.
    statics: Vec<SymbolId>,
    functions: FxHashSet<FunctionId>,
    /// The logic functions that are used and not yet written.
    pending: Vec<FunctionId>,
    /// What a run may not be able to evaluate.
    blind_spots: Vec<String>,
    /// The functions whose stub is called by one that replays their contract.
    pub stubbed: Vec<SymbolId>,
    /// C that must come before all hooks, and C that may call them.
    prototypes: String,
    code: String,
}

impl Logic {
    pub fn is_used(&self) -> bool {
        !self.hooks.is_empty()
    }

    pub fn copies_memory(&self) -> bool {
        self.copies_memory
    }

    /// What `logic.h` needs to know.
    pub fn settings(&self) -> String {
        let (slots, copies) = (self.slots.max(1), u8::from(self.copies_memory));
        format!("#define QUOD_SLOTS {slots}\n#define QUOD_COPIES_MEMORY {copies}\n")
    }

    fn slot(&mut self) -> usize {
        self.slots += 1;
        self.slots - 1
    }

    fn hook(&mut self, point: Point) -> &mut Hook {
        let number = self.hooks.len() + 1;
        self.hooks.entry(point).or_insert_with(|| Hook { number, ..Hook::default() })
    }
}

impl Writer<'_> {
    /// It comes before the stubs of functions with no body, which its own may call.
    pub(super) fn supply_annotations(&mut self, is_judged_already: bool) {
        if self.tree.acsl.is_empty() {
            return;
        } else if !is_judged_already {
            self.carry_check();
        }
        let blind_spots = std::mem::take(&mut self.logic.blind_spots);
        self.supply_contracts();
        self.write_logic_functions();
        self.place_hooks();
        self.brace_blocks();
        if !blind_spots.is_empty() {
            let (text, place) = (&self.check.text, self.place(self.check.span));
            self.notes.push(format!(
                "a native run may not be able to evaluate {}: look at `{text}` at {place} in a debugger",
                blind_spots.join(", or ")
            ));
        }
    }

    fn note_blind_spot(&mut self, what: &str) {
        if !self.logic.blind_spots.iter().any(|known| known == what) {
            self.logic.blind_spots.push(what.to_owned());
        }
    }
}
