//! Follows all paths from a point to the next loop heads. A result of `None` gives the system up.

use std::collections::BTreeMap;

use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, BlockId, Exit, ProcedureId, VariableId};
use quod_logic::{Symbol, Term};

use super::build::{Builder, Point};
use super::path::{Paths, merge_into};

/// Calls nest no deeper, which bounds the walk's own stack.
const MAX_DEPTH: usize = 100;
const STATEMENT_WORK: usize = 20;
/// Where a procedure's result is, between its return and its caller.
const RESULT: Symbol = Symbol(u32::MAX);

/// The paths that wait at each position of a procedure's order.
type Waiting = BTreeMap<u32, Option<Paths>>;

impl Builder<'_> {
    /// From a loop's head, and on through the callers.
    pub fn walk_on(&mut self, mut point: Point, mut paths: Paths) -> Option<()> {
        loop {
            let returned = self.walk(point.context, Some((point, paths)), Waiting::new())?;
            let (Some(returned), Some(call)) = (returned, self.contexts[point.context].call) else {
                return Some(());
            };
            paths = returned;
            self.take_result(&mut paths, call);
            point = Point { index: call.index + 1, ..call };
        }
    }

    /// From the start of a procedure. It gives the paths that return.
    pub fn walk_call(&mut self, context: usize, paths: Paths) -> Option<Option<Paths>> {
        let mut waiting = Waiting::new();
        self.jump(context, BlockId::START, paths, &mut waiting)?;
        self.walk(context, None, waiting)
    }

    /// Only an edge to a loop's head goes back in the order, so each block is walked once.
    fn walk(
        &mut self,
        context: usize,
        mut first: Option<(Point, Paths)>,
        mut waiting: Waiting,
    ) -> Option<Option<Paths>> {
        let procedure = self.contexts[context].procedure;
        let order = &self.task.subject.shape(procedure).order;
        let mut returned = None;
        while let Some((point, mut paths)) = first.take().or_else(|| {
            let (position, paths) = waiting.pop_first()?;
            Some((Point { context, block: order.blocks[position as usize], index: 0 }, paths?))
        }) {
            if !self.walk_statements(point, &mut paths)? {
                continue;
            }
            match self.program.procedures[procedure].blocks[point.block].exit {
                Exit::Goto(next) => self.jump(context, next, paths, &mut waiting)?,
                Exit::Branch { condition, then, otherwise } => {
                    let holds = self.evaluate(&paths, condition);
                    let sides = [(then, holds), (otherwise, self.system.terms.not(holds))];
                    for ((next, condition), mut side) in
                        sides.into_iter().zip([paths.clone(), paths])
                    {
                        if side.restrict(&self.system.terms, condition) {
                            self.jump(context, next, side, &mut waiting)?;
                        }
                    }
                }
                Exit::Return(result) => {
                    let result = result.map(|result| self.evaluate(&paths, result));
                    paths.values.retain(|&symbol, _| self.local_of(procedure, symbol).is_none());
                    paths.values.extend(result.map(|result| (RESULT, result)));
                    self.end_stack_objects(&mut paths, context);
                    merge_into(&self.system.terms, &mut returned, paths);
                }
                Exit::Stop(_) => {}
            }
        }
        Some(returned)
    }

    fn jump(
        &mut self,
        context: usize,
        block: BlockId,
        mut paths: Paths,
        waiting: &mut Waiting,
    ) -> Option<()> {
        self.spend(STATEMENT_WORK + paths.values.len())?;
        let procedure = self.contexts[context].procedure;
        let shape = self.task.subject.shape(procedure);
        let live = shape.liveness.at_start(block);
        let is_live = |symbol| self.local_of(procedure, symbol).is_none_or(|it| live.contains(it));
        paths.values.retain(|&symbol, _| is_live(symbol));
        let merged = match shape.order.loops[block] {
            Some(_) => {
                let location = self.location(Point { context, block, index: 0 })?;
                self.block.arrivals.entry(location).or_default()
            }
            None => waiting.entry(shape.order.position[block]).or_default(),
        };
        merge_into(&self.system.terms, merged, paths);
        Some(())
    }

    fn local_of(&self, procedure: ProcedureId, symbol: Symbol) -> Option<VariableId> {
        let variable = self.program.variables.get(symbol.into())?;
        (variable.owner == Some(procedure)).then(|| symbol.into())
    }

    /// To the end of the block. It gives whether some execution gets there.
    fn walk_statements(&mut self, start: Point, paths: &mut Paths) -> Option<bool> {
        let procedure = &self.program.procedures[self.contexts[start.context].procedure];
        let statements = &procedure.blocks[start.block].statements;
        for (index, statement) in statements.iter().enumerate().skip(start.index) {
            self.spend(STATEMENT_WORK + self.layout.count())?;
            let point = Point { index, ..start };
            let goes_on = match statement.action {
                Action::Call { callee, ref arguments, .. } => {
                    self.call(point, callee, arguments, paths)?
                }
                ref action => self.perform(point, action, paths),
            };
            if !goes_on {
                return Some(false);
            }
        }
        Some(true)
    }

    fn call(
        &mut self,
        call: Point,
        callee: ProcedureId,
        arguments: &[Term],
        paths: &mut Paths,
    ) -> Option<bool> {
        let calls = std::iter::successors(Some(call), |at| self.contexts[at.context].call);
        let active: Vec<_> = calls.map(|at| self.contexts[at.context].procedure).collect();
        if active.len() > MAX_DEPTH {
            return None;
        } else if active.contains(&callee) {
            self.skip_recursion(callee, paths)?;
        } else {
            let values: Vec<_> = arguments.iter().map(|&it| self.evaluate(paths, it)).collect();
            let parameters = self.program.procedures[callee].parameters.iter();
            paths.values.extend(parameters.map(|&it| Symbol::from(it)).zip(values));
            let context = self.context_of(call, callee)?;
            match self.walk_call(context, std::mem::take(paths))? {
                Some(returned) => *paths = returned,
                None => return Some(false),
            }
        }
        self.take_result(paths, call);
        Some(true)
    }

    fn take_result(&self, paths: &mut Paths, call: Point) {
        let blocks = &self.program.procedures[self.contexts[call.context].procedure].blocks;
        let target = blocks[call.block].statements[call.index].action.target();
        if let (Some(result), Some(target)) = (paths.values.remove(&RESULT), target) {
            paths.values.insert(target.into(), result);
        }
    }

    /// Forgets all that the call may change. That it returns at all is unknown too.
    fn skip_recursion(&mut self, callee: ProcedureId, paths: &mut Paths) -> Option<()> {
        self.system.has_recursion = true;
        for procedure in reachable_procedures(self.program, callee) {
            for block in self.program.procedures[procedure].blocks.values() {
                self.spend(1 + block.statements.len())?;
                for target in block.statements.iter().filter_map(|it| it.action.target()) {
                    if self.program.variables[target].owner.is_none() {
                        self.forget(paths, target.into());
                    }
                }
            }
        }
        self.forget_contents(paths);
        self.forget_lives(paths);
        let result = self.program.procedures[callee].result;
        paths.values.extend(result.map(|sort| (RESULT, self.system.fresh(sort))));
        paths.restrict(&self.system.terms, self.system.fresh(quod_logic::Sort::Bool));
        Some(())
    }
}
