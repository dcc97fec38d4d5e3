//! Which variables may be related (after Blanchet and others, 2003): those that meet in a
//! statement, or change in one loop. Inner loops choose first, and no pack grows past a limit.

use std::cmp::Reverse;

use quod_ir::*;
use quod_logic::{Sort, Symbol, Term};

use super::outline::is_condition;
use crate::Subject;

/// Only globals and the variables that are live at a loop head count: the others soon die.
const MAX_WEIGHT: u32 = 14;

/// A forest of disjoint sets.
struct Packs {
    parents: Table<VariableId, VariableId>,
    weights: Table<VariableId, u32>,
}

impl Packs {
    fn root(&mut self, mut variable: VariableId) -> VariableId {
        while self.parents[variable] != variable {
            self.parents[variable] = self.parents[self.parents[variable]];
            variable = self.parents[variable];
        }
        variable
    }

    fn unite(&mut self, group: &[VariableId]) {
        for pair in group.windows(2) {
            let (a, b) = (self.root(pair[0]), self.root(pair[1]));
            if a != b && self.weights[a] + self.weights[b] <= MAX_WEIGHT {
                self.parents[b] = a;
                self.weights[a] += self.weights[b];
            }
        }
    }
}

/// The pack of each variable, for the executions of these procedures.
pub fn of(subject: &Subject<'_>, procedures: &[ProcedureId]) -> Vec<u32> {
    let program = subject.program;
    let weights = program.variables.map(|variable| variable.owner.is_none().into());
    let mut packs = Packs { parents: program.variables.ids().collect(), weights };
    let (mut meetings, mut loops) = (Vec::new(), Vec::new());
    for &procedure in procedures {
        let (shape, blocks) = (subject.shape(procedure), &program.procedures[procedure].blocks);
        // The loops that hold the block: where each ends, and what it changes.
        let mut around: Vec<(u32, Vec<VariableId>)> = Vec::new();
        for (position, &block) in shape.order.blocks.iter().enumerate() {
            while let Some((_, changed)) = around.pop_if(|(end, _)| *end as usize <= position) {
                loops.push(changed);
            }
            if let Some(range) = shape.order.loops[block] {
                shape.liveness.at_start(block).iter().for_each(|live| packs.weights[live] = 1);
                around.push((range.end, Vec::new()));
            }
            let groups = groups_of(program, &blocks[block]).into_iter();
            meetings.extend(groups.map(|group| (Reverse(around.len()), group)));
            for statement in &blocks[block].statements {
                if let Action::Assign { target, .. } = statement.action {
                    around.iter_mut().rev().take(2).for_each(|(_, changed)| changed.push(target));
                }
            }
        }
        loops.extend(around.into_iter().rev().map(|(_, changed)| changed));
    }
    loops.iter_mut().for_each(|changed| changed.retain(|&it| packs.weights[it] > 0));
    meetings.sort_by_key(|meeting| meeting.0);
    for mut group in meetings.into_iter().map(|meeting| meeting.1).chain(loops) {
        group.retain(|&it| !matches!(program.variables[it].sort, Sort::Bool | Sort::Array));
        packs.unite(&group);
    }
    program.variables.ids().map(|variable| packs.root(variable).0).collect()
}

/// The variables that meet in each statement of the block, and in its exit.
fn groups_of(program: &Program, block: &Block) -> Vec<Vec<VariableId>> {
    let (mut groups, mut annotated) = (Vec::new(), Vec::new());
    let mut meet = |target: Option<VariableId>, term: Term| {
        let mut group = Vec::from_iter(target.filter(|_| !is_condition(&program.terms, term)));
        program.terms.for_each_symbol(term, |symbol| group.push(symbol.into()));
        groups.extend((group.len() > 1).then_some(group));
    };
    for Statement { action, .. } in &block.statements {
        match *action {
            Action::Assign { target, value } => meet(Some(target), value),
            Action::Assume { property: Property::Holds(condition), .. }
            | Action::Assert { property: Property::Holds(condition), .. } => meet(None, condition),
            Action::Call { target, callee, ref arguments } => {
                let callee = &program.procedures[callee];
                let passed = callee.parameters.iter().zip(arguments);
                passed.for_each(|(&parameter, &argument)| meet(Some(parameter), argument));
                for exit in
                    callee.blocks.values().map(|block| block.exit).filter(|_| target.is_some())
                {
                    if let Exit::Return(Some(value)) = exit {
                        meet(target, value);
                    }
                }
            }
            Action::Annotation(_) => {
                let mut group = Vec::from_iter(action.target());
                let mut read = |symbol: Symbol| group.push(symbol.into());
                action.for_each_term(|term| program.terms.for_each_symbol(term, &mut read));
                annotated.push(group);
            }
            _ => {}
        }
    }
    block.exit.term().into_iter().for_each(|term| meet(None, term));
    groups.extend(annotated);
    groups
}
