//! Calls. A procedure that is called while it is active is the head of a cycle, whose rounds lead
//! from its start to such a call. Any other is inlined.

use quod_ir::{ProcedureId, Repetition};
use quod_logic::{Sort, Term};

use super::Summary;
use super::cycles::Frame;
use super::memory::Node;
use super::state::{RESULT, State, Value};
use super::walk::Walk;

impl<'a> Walk<'a> {
    /// The state after the call, with its [`RESULT`], if some execution gets there.
    pub fn call(
        &mut self,
        state: State<'a>,
        callee: ProcedureId,
        arguments: Vec<Value>,
    ) -> Option<Option<State<'a>>> {
        let (repetition, mut start) = (Repetition::Recursion(callee), state.clone());
        start
            .variables
            .extend(self.program.procedures[callee].parameters.iter().copied().zip(arguments));
        let active =
            self.active.iter().copied().find(|&it| self.cycles[it].repetition == repetition);
        let cycle = match active {
            Some(cycle) => {
                self.heads[cycle].back.push(start.clone());
                cycle
            }
            None if self.calls.contains(&callee) => {
                self.frames.of.entry(repetition).or_default();
                self.frames.grew = true;
                return Some(None);
            }
            None if self.frames.of.contains_key(&repetition) => {
                self.recursion(callee, start.clone())?
            }
            None => return self.body(callee, start),
        };
        Some(Some(self.after_call(cycle, callee, start, state)))
    }

    /// Executes one call that stands for all those within the call from `start`.
    fn recursion(&mut self, procedure: ProcedureId, start: State<'a>) -> Option<usize> {
        let (cycle, general) = self.open(Repetition::Recursion(procedure), start);
        let inputs: Vec<_> = self.cycles[cycle].changing.iter().map(|it| it.symbol).collect();
        let outputs = self.outputs(cycle, procedure, &mut general.clone());
        let parameters = [inputs.clone(), outputs].concat();
        let returned = (Term::FALSE, parameters.clone());
        self.cycles[cycle].summary =
            Some(Summary { parameters, inputs: inputs.len(), returned, calls: Vec::new() });
        if let Some(mut state) = self.body(procedure, general)? {
            self.widen_frame(cycle, &state);
            let mut values = [inputs, self.values(&self.globals(cycle), &mut state)].concat();
            if let Some(sort @ (Sort::Bits(_) | Sort::Int)) =
                self.program.procedures[procedure].result
            {
                let result = state.get(RESULT, sort).term;
                values.push(if sort == Sort::Int {
                    result
                } else {
                    state.ranges.read(result, sort.width(), true)
                });
            }
            self.cycles[cycle].summary.as_mut()?.returned = (state.guard(), values);
        }
        // One execution may make several of the calls, so a new choice tells them apart.
        let mut calls = std::mem::take(&mut self.heads[cycle].back);
        let mut back = calls.pop();
        while let Some((mut a, mut b)) = calls.pop().and_then(|next| Some((next, back.take()?))) {
            let choice = self.symbols.fresh(Sort::Bool);
            let shared = a.guard.iter().zip(&b.guard).take_while(|(a, b)| a == b).count();
            a.guard.insert(shared, choice);
            b.guard.insert(shared, self.terms.not(choice));
            back = self.join(vec![a, b]);
        }
        self.close(cycle, back);
        Some(cycle)
    }

    /// The part of the cycle's frame that a caller sees.
    fn globals(&self, cycle: usize) -> Frame {
        let mut frame = self.heads[cycle].frame.clone();
        frame.variables.retain(|&id, _| self.program.variables[id].owner.is_none());
        frame
    }

    /// Gives `state` new globals and a new result, and gives those that a summary speaks of.
    fn outputs(&self, cycle: usize, procedure: ProcedureId, state: &mut State<'a>) -> Vec<Term> {
        let globals = self.generalise(&self.globals(cycle).variables, state);
        let mut outputs: Vec<_> = globals.into_iter().map(|(symbol, ..)| symbol).collect();
        let result = match self.program.procedures[procedure].result {
            Some(sort @ (Sort::Bits(_) | Sort::Int)) => {
                outputs.push(match sort {
                    Sort::Int => self.symbols.fresh(sort),
                    _ => self.symbols.changing(self.symbols.epoch(), sort.width(), true),
                });
                outputs.last().map(|&it| it.into())
            }
            sort => sort.map(|sort| state.any(sort, true)),
        };
        state.variables.extend(result.map(|result| (RESULT, result)));
        outputs
    }

    fn after_call(
        &mut self,
        cycle: usize,
        callee: ProcedureId,
        mut start: State<'a>,
        mut state: State<'a>,
    ) -> State<'a> {
        let frame = self.heads[cycle].frame.clone();
        let values =
            [self.values(&frame, &mut start), self.outputs(cycle, callee, &mut state)].concat();
        let summary = self.symbols.fresh(Sort::Bool);
        self.cycles[cycle]
            .summary
            .iter_mut()
            .for_each(|it| it.calls.push((summary, values.clone())));
        state.guard.push(summary);
        self.active
            .clone()
            .into_iter()
            .for_each(|outer| self.add_written(outer, frame.written.clone()));
        state.memory = self.add_node(Node::Rounds { older: state.memory, cycle, is_head: false });
        state
    }
}
