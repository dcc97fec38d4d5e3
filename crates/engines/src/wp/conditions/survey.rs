//! What is read off the whole program once.

use quod_ir::*;
use quod_logic::{Kind, Term, pointer_parts};
use rustc_hash::FxHashMap;

use super::effects::Effects;
use super::signs::signs;

pub struct Survey {
    /// Whether each variable's bits are read as signed, where its uses tell.
    pub signs: Table<VariableId, Option<bool>>,
    /// The globals that have one value at all times; `None` is zero.
    pub constants: FxHashMap<VariableId, Option<Term>>,
    /// What a call of each procedure may do.
    pub effects: Table<ProcedureId, Effects>,
    pub midconditions: Vec<CheckId>,
    pub has_fixed_addresses: bool,
    pub has_unwritten_memory: bool,
    /// Whether a formula asks which bytes are written.
    pub speaks_of_writes: bool,
}

impl Survey {
    pub fn of(program: &Program) -> Survey {
        let (mut has_fixed_addresses, mut speaks_of_writes) = (false, false);
        let is_fixed = |term: Term| match program.terms.kind(term) {
            Kind::Const(value) if program.terms.sort(term).is_pointer() => {
                pointer_parts(value).0 == object::FIXED
            }
            Kind::Binary(quod_logic::BinaryOp::Pointer, number, _) => {
                program.terms.value(number) == Some(object::FIXED.into())
            }
            _ => false,
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let mut look = |root| {
            let visit = |seen: &mut rustc_hash::FxHashSet<_>, term| {
                seen.insert(term);
                has_fixed_addresses |= is_fixed(term);
            };
            program.terms.post_order(root, &mut seen, |seen, term| seen.contains(&term), visit)
        };
        let (mut converts, mut midconditions) = (false, Vec::new());
        for block in program.procedures.values().flat_map(|procedure| procedure.blocks.values()) {
            block.exit.term().into_iter().for_each(&mut look);
            for statement in &block.statements {
                statement.action.for_each_term(&mut look);
                if let Some(Role::Cut(check)) = statement.action.role() {
                    midconditions.push(check);
                }
                converts |= matches!(statement.action, Action::FromAddress { .. });
            }
        }
        program
            .statics
            .values()
            .flat_map(|it| &it.contents)
            .for_each(|initial| look(initial.value));
        let functions = program.specification.logic.functions.values();
        for formula in functions.flat_map(|function| function.meaning.formulas()) {
            formula.walk(&mut |part| {
                speaks_of_writes |=
                    matches!(*part.node, Node::Bytes { state: ByteState::Written, .. })
            });
        }
        Survey {
            signs: signs(program),
            constants: constants(program),
            effects: Effects::of_procedures(program),
            midconditions,
            has_fixed_addresses: has_fixed_addresses || converts,
            has_unwritten_memory: program.sites.values().any(|site| site.fill == Fill::Unwritten),
            speaks_of_writes,
        }
    }
}

/// A harness sets each global that its entry can reach, so one that only harnesses write, and all
/// to one constant, has that value wherever it is read.
fn constants(program: &Program) -> FxHashMap<VariableId, Option<Term>> {
    let globals = program.variables.iter().filter(|(_, variable)| variable.owner.is_none());
    let mut constants: FxHashMap<_, _> = globals.map(|(id, _)| (id, None)).collect();
    for (id, procedure) in program.procedures.iter() {
        let is_harness = program.entries.values().any(|entry| entry.harness == id);
        for statement in procedure.blocks.values().flat_map(|block| &block.statements) {
            let Some(target) = statement.action.target() else { continue };
            match (&statement.action, constants.get_mut(&target)) {
                (&Action::Assign { value, .. }, Some(known))
                    if is_harness
                        && program.terms.value(value).is_some()
                        && known.is_none_or(|known| known == value) =>
                {
                    *known = Some(value)
                }
                _ => drop(constants.remove(&target)),
            }
        }
    }
    constants
}
