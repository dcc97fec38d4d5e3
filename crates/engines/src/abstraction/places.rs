//! The quantities that a state describes: the program's variables, and ghosts.

use quod_domains::numbers::Reading;
use quod_domains::numeric::Number;
use quod_ir::*;
use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp};

use super::memory::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Global,
    Local(ProcedureId),
    /// What a load would give, while a note says from where. The fields only tell ghosts apart.
    Content(Term, Access),
    /// The size of an object. Where the object does not exist, these three are just numbers.
    Size(ObjectId),
    /// A number of bytes from the object's start, all of which have been stored to.
    Prefix(ObjectId),
    /// The offset of a zero byte in the object, which ends any string that starts before it.
    Terminator(ObjectId),
    /// An argument of a summarised call.
    Passed(VariableId),
    /// The argument that the summarised procedure now running was given.
    Entered(VariableId),
    Result(ProcedureId),
    /// Some named variable of a frame that a summarised call has put aside.
    Hidden,
    /// A new value, while the old one is still needed.
    Scratch(Reading),
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub role: Role,
    pub sort: Sort,
    /// The number that it stands for in relations. Either is sound.
    pub reading: Reading,
    /// Whether it is seldom assigned, so that relations do best to replace it by its value.
    pub is_alias: bool,
}

impl Place {
    pub fn number(self) -> Number {
        Number { sort: self.sort, reading: self.reading }
    }
}

/// The places of the program's variables, in order.
pub fn of_variables(program: &Program) -> Vec<Place> {
    let terms = &program.terms;
    let variable = |term| match terms.kind(term) {
        Kind::Symbol(symbol) => Some(VariableId::from(symbol)),
        _ => None,
    };
    let mut writes = program.variables.map(|_| 0_u32);
    let mut is_unsigned = program.variables.map(|v| v.shown == Some(Representation::Unsigned));
    let mut seen = vec![false; terms.count()];
    // A temporary is read as the operators and variables that take its value read it.
    let mut mark = |term: Term, is_unsigned: &mut Table<VariableId, bool>| {
        terms.post_order(
            term,
            &mut seen,
            |seen, term| seen[term.index()],
            |seen, term| {
                use BinaryOp::*;
                seen[term.index()] = true;
                let kind = terms.kind(term);
                if let Kind::Binary(Ult | UDiv | URem, ..) | Kind::Unary(UnaryOp::ZeroExtend, _) =
                    kind
                {
                    for operand in kind.operands().filter_map(variable) {
                        is_unsigned[operand] |= program.variables[operand].shown.is_none();
                    }
                }
            },
        )
    };
    for procedure in program.procedures.values() {
        procedure.parameters.iter().for_each(|&parameter| writes[parameter] += 1);
        for block in procedure.blocks.values() {
            block.exit.term().into_iter().for_each(|term| mark(term, &mut is_unsigned));
            for Statement { action, .. } in &block.statements {
                action.for_each_term(|term| mark(term, &mut is_unsigned));
                action.target().into_iter().for_each(|target| writes[target] += 1);
                if let Action::Assign { target, value } = *action
                    && let Some(source) = variable(value)
                {
                    let either = is_unsigned[target] || is_unsigned[source];
                    for end in [target, source] {
                        is_unsigned[end] |= either && program.variables[end].shown.is_none();
                    }
                }
            }
        }
    }
    let places = program.variables.iter().map(|(id, variable)| Place {
        role: variable.owner.map_or(Role::Global, Role::Local),
        sort: variable.sort,
        reading: if is_unsigned[id] && variable.sort != Sort::Int {
            Reading::Unsigned
        } else {
            Reading::Signed
        },
        is_alias: writes[id] <= 1,
    });
    places.collect()
}
