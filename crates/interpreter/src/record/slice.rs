//! A dynamic backward slice (Korel and Laski, 1988): the statements that a failure depends on.

use quod_ir::{Action, BlockId, Exit, ProcedureId, Program, Table, VariableId};
use quod_logic::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::trace::{Executed, Extent};

/// The most reads of memory whose writes are looked for at once.
const MAX_EXTENTS: usize = 256;
/// Every earlier branch that could have left the function controls what follows. Only so many in a
/// row are kept, since the nearest explain the most.
const MAX_CONTROLLING: u32 = 2;

/// What the later statements that matter depend on.
struct Needs<'p> {
    program: &'p Program,
    /// Each with the depth of its frame; 0 for a global.
    variables: FxHashSet<(usize, VariableId)>,
    memory: Vec<Extent>,
    /// Whether a formula about memory matters. Which bytes it read is not kept.
    all_memory: bool,
    /// At each depth, the block whose controlling branch, or else whose call, is still to be found.
    /// With it, how many branches in a row led there.
    control: FxHashMap<usize, (BlockId, u32)>,
    /// For a block, whether each other block can leave the procedure without passing it.
    avoiders: FxHashMap<(ProcedureId, BlockId), Table<BlockId, bool>>,
}

/// Whether each statement matters to the failure of the last one, or to the leak of an object.
pub(super) fn slice(program: &Program, executed: &[Executed], leaked: Option<u32>) -> Vec<bool> {
    let mut needs = Needs {
        program,
        variables: FxHashSet::default(),
        memory: Vec::new(),
        all_memory: false,
        control: FxHashMap::default(),
        avoiders: FxHashMap::default(),
    };
    let object = leaked.or(executed.last().and_then(|last| last.object));
    let mut matters = vec![false; executed.len()];
    for (index, statement) in executed.iter().enumerate().rev() {
        let is_failure = leaked.is_none() && index + 1 == executed.len();
        let is_life = matches!(
            statement.place.action(program),
            Some(Action::Allocate { .. } | Action::Release { .. })
        );
        let is_wanted = is_failure || (is_life && statement.object == object);
        matters[index] = needs.pass(statement, is_wanted);
    }
    matters
}

impl Needs<'_> {
    /// Goes back over a statement, and gives whether it matters.
    fn pass(&mut self, statement: &Executed, is_wanted: bool) -> bool {
        let (program, &Executed { place, depth, .. }) = (self.program, statement);
        let mut branches = 0;
        let matters = match place.action(program) {
            Some(Action::Call { callee, arguments, .. }) => {
                let mut matters = self.control.remove(&(depth + 1)).is_some();
                for (&parameter, &argument) in
                    program.procedures[*callee].parameters.iter().zip(arguments)
                {
                    if self.meet(depth + 1, parameter) {
                        self.read(depth, argument);
                        matters = true;
                    }
                }
                self.variables.retain(|&(frame, _)| frame <= depth);
                matters
            }
            Some(action) => {
                let sets_variable = action.target().is_some_and(|target| self.meet(depth, target));
                let sets_memory = statement
                    .written
                    .is_some_and(|written| self.meet_memory(written) || self.all_memory);
                let matters = is_wanted || sets_variable || sets_memory;
                if matters {
                    if let Action::Annotation(annotation) = action {
                        self.all_memory |=
                            annotation.applied().is_some_and(|it| !it.moments.is_empty());
                    }
                    action.for_each_term(|term| self.read(depth, term));
                    self.memory.extend(statement.read.filter(|_| self.memory.len() < MAX_EXTENTS));
                }
                matters
            }
            None => {
                let exit = place.exit(program);
                let target = statement.returns_to.and_then(|call| call.action(program)?.target());
                let matters = match (exit, self.control.get(&depth)) {
                    (Exit::Branch { .. }, Some(&(later, count))) => {
                        branches = count + 1;
                        count < MAX_CONTROLLING
                            && self.can_avoid(place.procedure, place.block, later)
                    }
                    _ => target.is_some_and(|target| self.meet(depth - 1, target)),
                };
                exit.term().into_iter().filter(|_| matters).for_each(|term| self.read(depth, term));
                matters
            }
        };
        if matters {
            self.control.insert(depth, (place.block, branches));
        }
        matters
    }

    fn key(&self, depth: usize, variable: VariableId) -> (usize, VariableId) {
        (if self.program.variables[variable].owner.is_some() { depth } else { 0 }, variable)
    }

    fn read(&mut self, depth: usize, term: Term) {
        self.program.terms.for_each_symbol(term, |symbol| {
            self.variables.insert(self.key(depth, symbol.into()));
        });
    }

    /// Whether a write of the variable was needed.
    fn meet(&mut self, depth: usize, variable: VariableId) -> bool {
        self.variables.remove(&self.key(depth, variable))
    }

    fn meet_memory(&mut self, written: Extent) -> bool {
        let range =
            |extent: Extent| (extent.start.offset, extent.start.offset.saturating_add(extent.size));
        let ((start, end), mut is_needed) = (range(written), false);
        self.memory.retain(|&needed| {
            let (from, to) = range(needed);
            let overlaps = needed.start.object == written.start.object && from < end && start < to;
            is_needed |= overlaps;
            !(overlaps && start <= from && to <= end)
        });
        is_needed
    }

    /// Whether `later` does not post-dominate `block`.
    fn can_avoid(&mut self, procedure: ProcedureId, block: BlockId, later: BlockId) -> bool {
        let blocks = &self.program.procedures[procedure].blocks;
        self.avoiders.entry((procedure, later)).or_insert_with(|| {
            let mut predecessors = blocks.map(|_| Vec::new());
            for (id, block) in blocks.iter() {
                block.exit.successors().for_each(|next| predecessors[next].push(id));
            }
            let mut avoids = blocks.map(|_| false);
            let is_last = |&id: &BlockId| blocks[id].exit.successors().next().is_none();
            let mut pending: Vec<_> = blocks.ids().filter(is_last).collect();
            while let Some(id) = pending.pop() {
                if id != later && !std::mem::replace(&mut avoids[id], true) {
                    pending.extend(&predecessors[id]);
                }
            }
            avoids
        })[block]
    }
}
