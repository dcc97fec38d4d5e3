//! The states that labels stand for, and the old values that are kept for them.

use std::rc::Rc;

use quod_c_syntax::acsl::State;
use quod_c_syntax::tree::{LabelId, SymbolId};
use quod_ir::{Action, Annotation, BlockId, Id, Moment, SnapshotId, Statement, VariableId};
use quod_logic::Term;
use rustc_hash::FxHashMap;

use crate::lower::Lowerer;
use crate::shape::{Prototype, Shape};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum When {
    Now,
    /// The last time that control passed this point of the procedure.
    At(usize),
    /// A label of a logic function or fact.
    Formal(u32),
    Init,
    /// Nothing is kept of it.
    #[default]
    Lost,
}

/// What the labels, the parameters and the result mean in a clause.
#[derive(Clone, Default)]
pub struct View {
    pub here: When,
    pub pre: When,
    pub old: When,
    pub loop_entry: When,
    pub loop_current: When,
    /// The arguments of the function. A structure is a pointer to the caller's bytes.
    pub parameters: Rc<[(Term, Shape)]>,
    pub result: Option<(Term, Shape)>,
    pub exit_status: Option<Term>,
}

impl View {
    /// Just before a call.
    pub fn before(parameters: impl IntoIterator<Item = (Term, Shape)>) -> Self {
        let parameters = parameters.into_iter().collect();
        Self { here: When::Now, pre: When::Now, old: When::Now, parameters, ..Self::default() }
    }

    /// The same call, once it has gone on from `start`.
    pub fn since(&self, start: When) -> Self {
        Self { pre: start, old: start, ..self.clone() }
    }

    pub fn at(&self, here: When) -> Self {
        Self { here, ..self.clone() }
    }
}

/// A block that gets a statement whenever a later clause turns out to need an old value.
pub struct Point {
    name: String,
    block: BlockId,
    snapshot: Option<SnapshotId>,
    olds: FxHashMap<VariableId, VariableId>,
}

impl Lowerer<'_> {
    /// The state in which control is now.
    pub(super) fn mark(&mut self, name: &str) -> When {
        let (block, next) = (self.new_block(), self.new_block());
        self.fall_into(block);
        self.fall_into(next);
        let points = &mut self.frame.notes.points;
        points.push(Point { name: name.to_owned(), block, snapshot: None, olds: <_>::default() });
        When::At(points.len() - 1)
    }

    /// Starts a body of the user's, whose parameters have been received.
    pub fn mark_start(&mut self, function: SymbolId) {
        if self.tree.acsl.is_empty() {
            return;
        }
        let Prototype { parameters: shapes, result, .. } = Prototype::of(self.tree, function);
        let variables = self.program.procedures[self.frame.procedure].parameters.clone();
        let mut parameters = Vec::new();
        if self.tree.acsl.contract(function).is_some() {
            for (&variable, shape) in
                variables.iter().skip(result.is_aggregate().into()).zip(shapes)
            {
                parameters.push((self.snapshot(self.read(variable)), shape));
            }
        }
        self.frame.notes.view = View::before(parameters).since(self.mark("Pre"));
        self.frame.notes.function = Some(function);
    }

    pub fn mark_label(&mut self, label: LabelId) {
        if let (Some(_), Some(name)) = (self.frame.notes.function, self.tree[label].name) {
            let when = self.mark(&self.tree[name]);
            self.frame.notes.labels.insert(label, when);
        }
    }

    pub fn mark_declaration(&mut self, local: SymbolId) {
        let notes = &mut self.frame.notes;
        if notes.function.is_some() {
            notes.declared.insert(local, notes.points.len());
        }
    }

    /// Whether a variable had not been declared in that state.
    pub(super) fn is_too_early(&self, symbol: SymbolId, when: When) -> bool {
        let declared = self.frame.notes.declared.get(&symbol);
        matches!((when, declared), (When::At(point), Some(&first)) if point < first)
    }

    pub(super) fn when_is(&self, state: State, view: &View) -> When {
        match state {
            State::Here => view.here,
            State::Pre => view.pre,
            State::Old => view.old,
            State::Post => When::Now,
            State::LoopEntry => view.loop_entry,
            State::LoopCurrent => view.loop_current,
            State::Init => When::Init,
            State::Label(label) => self.frame.notes.labels.get(&label).copied().unwrap_or_default(),
            State::Formal(index) => When::Formal(index),
        }
    }

    fn note_read(&mut self, point: usize) {
        let notes = &mut self.frame.notes;
        notes.points_read.push(notes.points[point].block);
    }

    fn keep_at(&mut self, point: usize, action: Action) {
        let block = self.frame.notes.points[point].block;
        self.frame.blocks[block.index()].statements.push(Statement { action, span: None });
    }

    /// A value of `variable`, and its name in reports.
    pub(super) fn value_at(&mut self, variable: VariableId, when: When) -> Option<(Term, String)> {
        let name = self.program.variables[variable].name.clone();
        let point = match when {
            When::Now => return Some((self.read(variable), name)),
            When::At(point) => point,
            When::Init => {
                let value = self.globals.initial_values.get(&variable);
                return value.map(|&value| (value, format!("\\at({name}, Init)")));
            }
            When::Formal(_) | When::Lost => return None,
        };
        self.note_read(point);
        let name = format!("\\at({name}, {})", self.frame.notes.points[point].name);
        let old =
            self.frame.notes.points[point].olds.get(&variable).copied().unwrap_or_else(|| {
                let target = self.variable(&name, self.program.variables[variable].sort, None);
                self.keep_at(point, Action::Assign { target, value: self.read(variable) });
                self.frame.notes.points[point].olds.insert(variable, target);
                self.align_like(target, variable);
                target
            });
        Some((self.read(old), name))
    }

    /// In an instance of a lemma, a label that has been given no point is the present.
    pub(super) fn moment(&mut self, when: When) -> Moment {
        let When::At(point) = when else { return Moment::Now };
        self.note_read(point);
        Moment::Snapshot(self.frame.notes.points[point].snapshot.unwrap_or_else(|| {
            let id = SnapshotId(self.annotations.snapshots);
            self.annotations.snapshots += 1;
            self.keep_at(point, Action::Annotation(Annotation::Snapshot(id)));
            self.frame.notes.points[point].snapshot = Some(id);
            id
        }))
    }
}
