//! What a program's annotations mean for an engine, worked out once.

use quod_ir::{Action, ByteState, Node, Program, Table, VariableId};
use quod_logic::{Kind, Sort};
use rustc_hash::FxHashSet;

pub struct Scope {
    pub has_annotations: bool,
    /// Whether the program's own numbers are unbounded, so that those of formulas are too.
    pub prefers_integers: bool,
    /// Whether a formula depends on what has been written.
    pub reads_memory: bool,
    sorts: Table<VariableId, Sort>,
}

impl Scope {
    pub const MEASURE: Sort = Sort::Bits(128);

    pub fn of(program: &Program) -> Scope {
        let logic = &program.specification.logic;
        let mut scope = Scope {
            has_annotations: !program.specification.is_empty(),
            prefers_integers: program.terms.has_unbounded()
                && !program.variables.values().any(|v| matches!(v.sort, Sort::Bits(_))),
            reads_memory: false,
            sorts: program.variables.map(|variable| variable.sort),
        };
        if !scope.has_annotations {
            return scope;
        }
        for formula in logic.functions.values().flat_map(|function| function.meaning.formulas()) {
            formula.walk(&mut |part| {
                scope.reads_memory |= matches!(
                    *part.node,
                    Node::Load { .. } | Node::Bytes { state: ByteState::Written, .. }
                )
            });
        }
        if !scope.prefers_integers {
            measures(program).into_iter().for_each(|id| scope.sorts[id] = Scope::MEASURE);
        }
        scope
    }

    /// The sort in which a variable's value may be kept. In a program of bit-vectors, an integer
    /// that only formulas write and read is a *measure*: it is kept in bits, and needs no Z3.
    pub fn sort(&self, variable: VariableId) -> Sort {
        self.sorts[variable]
    }
}

fn actions(program: &Program) -> impl Iterator<Item = &Action> {
    let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
    blocks.flat_map(|block| &block.statements).map(|statement| &statement.action)
}

fn measures(program: &Program) -> Vec<VariableId> {
    let (terms, mut plain) = (&program.terms, FxHashSet::default());
    let mut read = Vec::new();
    for action in actions(program) {
        let is_annotation = matches!(action, Action::Annotation(_));
        plain.extend(action.target().filter(|_| !is_annotation));
        action.for_each_term(|term| {
            if !is_annotation || !matches!(terms.kind(term), Kind::Symbol(_)) {
                read.push(term);
            }
        });
    }
    for procedure in program.procedures.values() {
        plain.extend(&procedure.parameters);
        read.extend(procedure.blocks.values().filter_map(|block| block.exit.term()));
    }
    for term in read {
        terms.for_each_symbol(term, |symbol| _ = plain.insert(symbol.into()));
    }
    let integers = program.variables.iter().filter(|(_, variable)| variable.sort == Sort::Int);
    integers.map(|(id, _)| id).filter(|id| !plain.contains(id)).collect()
}
