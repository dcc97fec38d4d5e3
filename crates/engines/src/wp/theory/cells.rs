//! The views of memory: one array of cells for each shape of access that the program has.
//!
//! Nothing is assumed about types. The views overlap, so a store through one forgets the cells of
//! the others that it touches. A view that no goal reads never gets into a query.

use quod_ir::{Access, Action, Formula, Node, Operator, Program, Type};

use super::Alignments;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells {
    pub access: Access,
    pub is_pointer: bool,
    /// The bytes from one cell to the next.
    pub grain: u32,
    /// How the numbers in it are kept: as most formulas read them.
    pub is_signed: bool,
    /// Whether formulas read it with both signs.
    pub is_mixed: bool,
}

/// The index of the view of single bytes, which every program has.
pub const BYTES: usize = 0;

/// Arrays are read under quantifiers, where a conversion costs most.
const ELEMENT_WEIGHT: u32 = 100;

impl Cells {
    pub(super) fn all_in(program: &Program, alignments: Option<&Alignments>) -> Vec<Cells> {
        // Each view, with the votes for reading it as unsigned and as signed.
        let mut found = vec![((Access::whole(8), false), [0, 0])];
        let mut note = |view, vote: Option<(bool, u32)>| {
            let at = found.iter().position(|(other, _)| *other == view).unwrap_or_else(|| {
                found.push((view, [0, 0]));
                found.len() - 1
            });
            vote.into_iter().for_each(|(sign, weight)| found[at].1[usize::from(sign)] += weight);
        };
        let logic = &program.specification.logic;
        let defined = logic.functions.values().flat_map(|function| function.meaning.formulas());
        for formula in defined.chain(logic.facts.iter().map(|fact| &fact.formula)) {
            formula.walk(&mut |part: &Formula| match *part.node {
                Node::Load { access, ty: Type::Machine { is_signed, .. }, ref pointer, .. } => {
                    let is_element = matches!(&*pointer.node,
                        Node::Binary(Operator::Advance, _, by) if !matches!(*by.node, Node::Integer(_)));
                    note((access, false), Some((is_signed, if is_element { ELEMENT_WEIGHT } else { 1 })))
                }
                Node::Load { access, .. } => note((access, true), None),
                _ => {}
            });
        }
        let mut evident = Vec::new();
        let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
        for statement in blocks.flat_map(|block| &block.statements) {
            let (pointer, access, sort) = match statement.action {
                Action::Load { target, pointer, access } => {
                    (pointer, access, program.variables[target].sort)
                }
                Action::Store { pointer, value, access } => {
                    (pointer, access, program.terms.sort(value))
                }
                _ => continue,
            };
            note((access, sort.is_pointer()), None);
            evident.extend(
                alignments.map(|it| ((access, sort.is_pointer()), it.of_term(program, pointer))),
            );
        }
        let views = found.into_iter().map(|((access, is_pointer), [unsigned, signed])| {
            let is_whole =
                access == Access::whole(8 * access.bytes()) && access.bytes().is_power_of_two();
            let least =
                evident.iter().filter(|it| it.0 == (access, is_pointer)).map(|it| it.1).min();
            let aligned =
                access.bytes().min(program.specification.access_alignment.max(least.unwrap_or(0)));
            Cells {
                access,
                is_pointer,
                grain: if is_whole { aligned.max(1) } else { 1 },
                is_signed: signed >= unsigned,
                is_mixed: signed > 0 && unsigned > 0,
            }
        });
        views.collect()
    }

    pub fn index_of(all: &[Cells], access: Access, is_pointer: bool) -> Option<usize> {
        all.iter().position(|cells| (cells.access, cells.is_pointer) == (access, is_pointer))
    }
}
