//! The alignment that a program's own arithmetic guarantees. A program without annotations promises
//! none, and an array is far easier to reason about by elements than by bytes.

use quod_ir::{Action, Exit, ProcedureId, Program, Table, VariableId};
use quod_logic::{BinaryOp, Kind, Term, UnaryOp, pointer_parts};

/// No access is wider than two to this power.
const MOST: u32 = 4;
const MAX_DEPTH: u32 = 12;

/// How many low bits are zero in every value of each variable, or in the offset of a pointer.
pub struct Alignments {
    variables: Table<VariableId, u32>,
    results: Table<ProcedureId, u32>,
}

impl Alignments {
    /// A greatest fixed point, since every variable starts at zero.
    pub fn of(program: &Program) -> Self {
        let (variables, results) =
            (program.variables.map(|_| MOST), program.procedures.map(|_| MOST));
        let mut alignments = Self { variables, results };
        while alignments.lower(program) {}
        alignments
    }

    pub fn of_variable(&self, variable: VariableId) -> u32 {
        1 << self.variables[variable]
    }

    pub fn of_term(&self, program: &Program, term: Term) -> u32 {
        1 << self.zeros(program, term, 0)
    }

    /// One pass over all statements. Gives whether anything changed.
    fn lower(&mut self, program: &Program) -> bool {
        let mut has_changed = false;
        let mut meet = |known: &mut u32, zeros: u32| {
            has_changed |= zeros < *known;
            *known = zeros.min(*known);
        };
        for (id, procedure) in program.procedures.iter() {
            for block in procedure.blocks.values() {
                for action in block.statements.iter().map(|it| &it.action) {
                    let zeros = match action {
                        Action::Assign { value, .. } => self.zeros(program, *value, 0),
                        Action::Allocate { .. } => MOST,
                        Action::Call { callee, arguments, .. } => {
                            for (&parameter, &argument) in
                                program.procedures[*callee].parameters.iter().zip(arguments)
                            {
                                let zeros = self.zeros(program, argument, 0);
                                meet(&mut self.variables[parameter], zeros);
                            }
                            self.results[*callee]
                        }
                        _ => 0,
                    };
                    action.target().into_iter().for_each(|it| meet(&mut self.variables[it], zeros));
                }
                if let Exit::Return(Some(value)) = block.exit {
                    let zeros = self.zeros(program, value, 0);
                    meet(&mut self.results[id], zeros);
                }
            }
        }
        has_changed
    }

    fn zeros(&self, program: &Program, term: Term, depth: u32) -> u32 {
        use UnaryOp::*;
        let zeros = |it| self.zeros(program, it, depth + 1);
        let sort = program.terms.sort(term);
        MOST.min(match program.terms.kind(term) {
            _ if depth > MAX_DEPTH
                || !matches!(sort, quod_logic::Sort::Bits(_)) && !sort.is_pointer() =>
            {
                0
            }
            Kind::Const(value) if sort.is_pointer() => pointer_parts(value).1.trailing_zeros(),
            Kind::Const(value) => value.trailing_zeros(),
            Kind::Symbol(symbol) => self.variables[symbol.into()],
            Kind::Unary(Neg | ZeroExtend | SignExtend | Extract(0) | OffsetOf, a)
            | Kind::Binary(BinaryOp::Pointer, _, a) => zeros(a),
            Kind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) | Kind::Ite(_, a, b) => {
                zeros(a).min(zeros(b))
            }
            Kind::Binary(BinaryOp::Mul, a, b) => zeros(a) + zeros(b),
            Kind::Binary(BinaryOp::Shl, a, b) => {
                zeros(a) + program.terms.value(b).map_or(0, |it| it.min(MOST.into()) as u32)
            }
            Kind::Binary(BinaryOp::Concat, _, low) => {
                zeros(low).min(program.terms.sort(low).width())
            }
            _ => 0,
        })
    }
}
