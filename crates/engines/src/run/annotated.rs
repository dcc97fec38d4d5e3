//! Cases for programs with annotations. Most faults against a contract show on a few small values
//! (the small scope hypothesis), and those also meet most preconditions.

use fastrand::Rng;
use quod_ir::{Action, Annotation, CheckId, CheckKind, Node, Program, Role, StaticId};
use rustc_hash::FxHashSet;

use super::case::{Case, Style};
use super::feed::{Alphabet, Feed};
use super::layout::Layout;
use super::values::{Policy, Pool};

/// What the annotations say about the cases worth trying, and about what they can prove.
pub struct Annotated {
    /// The sizes in bytes that memory is read in, each as often as it is.
    word_sizes: Vec<u64>,
    /// The statics that a caller can point into.
    pub statics: Vec<StaticId>,
    /// The checks that need more than to be true on every execution.
    pub unprovable: FxHashSet<CheckId>,
}

impl Annotated {
    /// Adds the constants of the formulas to `constants`.
    pub fn of(program: &Program, constants: &mut Vec<i128>) -> Annotated {
        let is_deductive = |id: &CheckId| {
            matches!(program.checks[*id].kind, CheckKind::Lemma | CheckKind::Termination)
        };
        let mut unprovable: FxHashSet<_> = program.checks.ids().filter(is_deductive).collect();
        let mut accesses = Vec::new();
        let blocks = program.procedures.values().flat_map(|procedure| procedure.blocks.values());
        for statement in blocks.flat_map(|block| &block.statements) {
            match statement.action {
                Action::Annotation(Annotation::Judge { role: Role::Cut(check), .. }) => {
                    unprovable.insert(check);
                }
                Action::Load { target, access, .. }
                    if !program.variables[target].sort.is_pointer() =>
                {
                    accesses.push(access)
                }
                _ => {}
            }
        }
        let functions = program.specification.logic.functions.values();
        for formula in functions.flat_map(|function| function.meaning.formulas()) {
            formula.walk(&mut |part| match &*part.node {
                Node::Integer(number) => constants.extend(i128::try_from(number).ok()),
                Node::Load { access, ty: quod_ir::Type::Machine { .. }, .. } => {
                    accesses.push(*access)
                }
                _ => {}
            });
        }
        let sizes = accesses.into_iter().map(|access| u64::from(access.bytes()));
        let statics = program.statics.iter().filter(|(_, it)| !it.read_only && it.size > 0);
        Annotated {
            word_sizes: sizes.filter(|size| size.is_power_of_two() && *size <= 8).collect(),
            statics: statics.map(|(id, _)| id).collect(),
            unprovable,
        }
    }

    /// A case whose numbers are about as large as `scope` at most.
    pub fn small_case(&self, rng: &mut Rng, scope: u32) -> Case {
        let (reach, variety) = (rng.u32(scope.div_ceil(2)..=scope), rng.u32(1..=scope));
        let scalars = match rng.u32(..8) {
            0..=3 => Policy::fresh(Pool::Below(reach + 1)),
            4 | 5 => Policy::fresh(Pool::Around(reach)),
            6 => Policy::mostly(Pool::Below(reach + 1), Pool::Boundary),
            _ => Policy::mostly(Pool::Below(reach + 1), Pool::Constant),
        };
        let memory = match rng.u32(..16) {
            0..=5 => Policy::fresh(Pool::Below(variety + 1)),
            6..=8 => Policy::fresh(Pool::Around(variety)),
            9..=11 => Policy::stairs(Pool::Below(2), 1),
            12 => Policy::stairs(Pool::Below(reach + 2), -1),
            13 => Policy::always(Pool::Below(reach + 1)),
            14 => Policy::mostly(Pool::Below(variety + 1), Pool::Boundary),
            _ => Policy::fresh(Pool::Boundary),
        };
        Case {
            style: Style::Alike(scalars.rekeyed(rng.u64(..))),
            seed: rng.u64(..),
            failure_period: if rng.u32(..8) == 0 { 2 } else { 0 },
            word_bytes: rng.choice(&self.word_sizes).copied().unwrap_or(4),
            layout: Layout::random(rng),
            ..Case::uniform(memory.rekeyed(rng.u64(..)))
        }
    }
}

/// The feed's case, changed so that a comparison of `culprits` may come out the other way: a choice
/// that equals one side moves to the other (Aschermann et al., 2019).
pub fn repaired(
    rng: &mut Rng,
    alphabet: &Alphabet,
    feed: &Feed<'_>,
    culprits: (i64, i64),
) -> Option<Case> {
    let mut case = Case { first: feed.taken.clone(), ..feed.case.clone() };
    let choices = case.first.iter().map(|choice| (choice.value as i128, choice.sort.width()));
    let words = feed.word_values.iter().map(|&word| (word, 8 * case.word_bytes as u32));
    let all: Vec<_> = choices.chain(words).collect();
    let (from, to) = if rng.bool() { culprits } else { (culprits.1, culprits.0) };
    let is_side = |&index: &usize| (all[index].0 ^ i128::from(from)) << (128 - all[index].1) == 0;
    let sides: Vec<_> = (0..all.len()).filter(is_side).collect();
    // A side may be a sum, which moves with any of its terms.
    let index = rng.choice(sides).or_else(|| rng.choice(0..all.len()))?;
    let distance = i128::from(to) - i128::from(from) + [0, 0, 1, -1][rng.usize(..4)];
    let number = all[index].0.wrapping_add(distance);
    match case.first.get_mut(index) {
        Some(choice) => choice.value = alphabet.value(choice.input, choice.sort, number),
        None => case.set_word(feed.words[index - feed.taken.len()], number),
    }
    Some(case)
}
