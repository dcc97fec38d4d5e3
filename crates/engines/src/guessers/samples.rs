//! The concrete states that were seen at one site: a column for each word, a row for each state.

use quod_ir::analysis::reachable_procedures;
use quod_ir::{Program, Representation, VariableId};
use quod_logic::{ArrayId, Evaluator, Sort, Symbol, Term, Terms, Valuation, integer, signed};
use rustc_hash::FxHashSet;

use crate::Task;
use crate::symbolic::{Recursions, Site, Word};

const MAX_VARIABLES: usize = 20;
const MAX_SITES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub word: Word,
    pub symbol: Symbol,
    pub sort: Sort,
    pub is_signed: bool,
}

/// Each value is a number as its column reads it. A pointer is its offset.
pub type Row = Vec<i128>;

pub struct Samples {
    pub site: Site,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// For each row, whether nothing seems to have wrapped around on the way to it.
    pub is_tame: Vec<bool>,
}

impl Column {
    /// `None` for an integer that is too large to compute with.
    pub fn number(self, value: u128) -> Option<i128> {
        match self.sort {
            Sort::Int => integer::small(value).filter(|it| it.unsigned_abs() < 1 << 64),
            sort if self.is_signed => Some(signed(value, sort.width())),
            _ => Some(value as i128),
        }
    }
}

impl Samples {
    /// With no rows yet, for each loop and summarised procedure that the entry may reach.
    pub fn for_all_sites(task: &Task<'_>, recursions: &Recursions) -> Vec<Samples> {
        let program = task.subject.program;
        let mut all = Vec::new();
        for procedure in reachable_procedures(program, program.entries[task.goal.entry].harness) {
            let (shape, recursion) = (task.subject.shape(procedure), recursions.0.get(&procedure));
            if !shape.order.has_loops() && recursion.is_none() {
                continue;
            }
            let globals = globals_used(program, procedure);
            let at = |locals: Vec<VariableId>| {
                let mut variables = [locals, globals.clone()].concat();
                variables.retain(|&id| column(program, Word::Now(id), id).is_some());
                variables.sort_by_key(|&id| program.variables[id].shown.is_none());
                variables.truncate(MAX_VARIABLES);
                variables
            };
            let columns = |variables: &[VariableId], word: fn(VariableId) -> Word| -> Vec<_> {
                variables.iter().filter_map(|&id| column(program, word(id), id)).collect()
            };
            let mut add = |site, columns| {
                all.push(Samples { site, columns, rows: Vec::new(), is_tame: Vec::new() })
            };
            for (head, _) in shape.order.loops.iter().filter(|(_, range)| range.is_some()) {
                let variables = at(shape.liveness.at_start(head).iter().collect());
                let both = [columns(&variables, Word::Now), columns(&variables, Word::Earlier)];
                add(Site::Head(procedure, head), both.concat());
            }
            if let Some(recursion) = recursion {
                let inputs = at(program.procedures[procedure].parameters.clone());
                add(Site::Call(procedure), columns(&inputs, Word::Now));
                let changed: Vec<_> =
                    inputs.iter().copied().filter(|id| recursion.changed.contains(id)).collect();
                let mut all =
                    [columns(&inputs, Word::Earlier), columns(&changed, Word::Now)].concat();
                all.extend(result_column(program, procedure));
                add(Site::Return(procedure), all);
            }
        }
        all.truncate(MAX_SITES);
        all
    }

    /// For each condition, whether it holds in each row.
    pub fn truths(&self, terms: &Terms, conditions: &[Term]) -> Vec<Vec<bool>> {
        let (table, mut truths) = (terms.table(), vec![Vec::new(); conditions.len()]);
        for row in &self.rows {
            let mut evaluator = Evaluator::new(State(&self.columns, row));
            for (truth, &condition) in truths.iter_mut().zip(conditions) {
                truth.push(evaluator.holds(&table, condition));
            }
        }
        truths
    }

    /// Those of the conditions that hold in every row.
    pub fn weed(&self, terms: &Terms, mut conditions: Vec<Term>) -> Vec<Term> {
        let table = terms.table();
        for row in &self.rows {
            let mut evaluator = Evaluator::new(State(&self.columns, row));
            conditions.retain(|&condition| evaluator.holds(&table, condition));
        }
        conditions
    }
}

struct State<'a>(&'a [Column], &'a Row);

impl Valuation for State<'_> {
    fn symbol(&self, symbol: Symbol) -> u128 {
        let position = self.0.iter().position(|column| column.symbol == symbol);
        position.map_or(0, |position| self.1[position] as u128)
    }

    fn element(&self, _: ArrayId, _: u128) -> u128 {
        0
    }
}

fn column(program: &Program, word: Word, id: VariableId) -> Option<Column> {
    let variable = &program.variables[id];
    let is_number = match variable.sort {
        Sort::Bits(width) => {
            width <= 64 && !matches!(variable.shown, Some(Representation::Float(_)))
        }
        // In C, these are the measures of annotations.
        Sort::Int => variable.shown.is_some() || program.specification.is_empty(),
        Sort::Bool | Sort::Pointer(_) => true,
        Sort::Array => false,
    };
    let is_signed = variable.sort != Sort::Bool && variable.shown != Some(Representation::Unsigned);
    is_number.then_some(Column {
        word,
        symbol: word.symbol(program),
        sort: variable.sort,
        is_signed,
    })
}

/// The IR does not say whether a result is signed, so it is taken to be like the first parameter.
fn result_column(program: &Program, id: quod_ir::ProcedureId) -> Option<Column> {
    let procedure = &program.procedures[id];
    let sort =
        procedure.result.filter(|it| matches!(it, Sort::Bits(..=64) | Sort::Int | Sort::Bool))?;
    let shown = procedure.parameters.first().and_then(|&first| program.variables[first].shown);
    let is_signed = sort != Sort::Bool && shown != Some(Representation::Unsigned);
    Some(Column { word: Word::Result, symbol: Word::Result.symbol(program), sort, is_signed })
}

/// The globals that the procedure, or one that it calls, reads or writes.
fn globals_used(program: &Program, root: quod_ir::ProcedureId) -> Vec<VariableId> {
    let mut used = FxHashSet::default();
    for procedure in reachable_procedures(program, root) {
        super::atoms::for_each_term(program, procedure, |term| {
            program.terms.for_each_symbol(term, |symbol| _ = used.insert(symbol.into()));
        });
    }
    let mut globals =
        Vec::from_iter(used.into_iter().filter(|&id| program.variables[id].owner.is_none()));
    globals.sort();
    globals
}
