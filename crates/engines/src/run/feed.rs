//! The oracle that turns a test case into choices.

use std::hash::BuildHasher;

use fastrand::Rng;
use quod_interpreter::{CallersPointer, ObjectName, Oracle, Placement};
use quod_ir::analysis::reachable_procedures;
use quod_ir::{Action, InputId, Origin, Program, Representation, Table};
use quod_logic::{BinaryOp, FloatFormat, Kind, Sort, Term, signed};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::annotated::Annotated;
use super::case::{Case, Choice, Style};
use super::values::{Policy, mix};
use crate::Task;

/// How many of an execution's first choices, and first unknown words, are remembered.
pub const MAX_TAKEN: usize = 512;
const MAX_WORDS: usize = 64;

/// What the program says about the values worth trying.
pub struct Alphabet {
    pub program: &'static Program,
    pub constants: Vec<i128>,
    /// Whether an execution may read the input's value. If not, it is no choice at all.
    is_read: Table<InputId, bool>,
    pub annotated: Option<Annotated>,
    /// Whether the entry lets the caller's pointers alias.
    pub places_pointers: bool,
}

/// The bits that the values worth trying have.
pub fn width(sort: Sort) -> u32 {
    if sort.is_unbounded() { 32 } else { sort.width() }
}

impl Alphabet {
    pub fn of(task: &Task<'_>) -> Alphabet {
        let program = task.subject.program;
        let (mut is_read, mut seen) = (program.inputs.map(|_| false), FxHashSet::default());
        let mut constants = Vec::new();
        let mut harvest = |root: Term| {
            let terms = &program.terms;
            terms.post_order(
                root,
                &mut seen,
                |seen, term| seen.contains(&term),
                |seen, term| {
                    seen.insert(term);
                    let format = match terms.kind(term) {
                        Kind::Binary(BinaryOp::Float(_, format), ..) => Some(format),
                        _ => None,
                    };
                    let parts = terms.kind(term).operands().chain([term]);
                    for (part, value) in parts.filter_map(|part| Some((part, terms.value(part)?))) {
                        constants.push(match (format, terms.sort(part)) {
                            (Some(FloatFormat::Single), _) => f32::from_bits(value as u32) as i128,
                            (Some(FloatFormat::Double), _) => f64::from_bits(value as u64) as i128,
                            (_, sort) => signed(value, sort.width()),
                        });
                    }
                },
            );
        };
        for id in reachable_procedures(program, program.entries[task.goal.entry].harness) {
            for (block_id, block) in program.procedures[id].blocks.iter() {
                block.exit.term().into_iter().for_each(&mut harvest);
                for (index, statement) in block.statements.iter().enumerate() {
                    statement.action.for_each_term(&mut harvest);
                    let Action::Havoc { target, input } = statement.action else { continue };
                    // Front ends havoc each variable at its declaration, and most are then assigned.
                    let variable = &program.variables[target];
                    is_read[input] = is_read[input]
                        || (program.inputs[input].origin != Origin::Unwritten
                            && variable.sort != Sort::Int)
                        || variable.owner.is_none()
                        || variable.sort.is_pointer()
                        || task
                            .subject
                            .shape(id)
                            .liveness
                            .before(program, block_id, index + 1)
                            .contains(target);
                }
            }
        }
        let (specification, entry) = (&program.specification, task.goal.entry);
        let is_annotated = !specification.is_empty() || task.subject.layout().has_unbounded;
        let annotated = is_annotated.then(|| Annotated::of(program, &mut constants));
        let places_pointers = specification.lemma_entry == Some(entry)
            || specification.entries_with_precondition.contains(&entry);
        constants.sort_unstable();
        constants.dedup();
        Alphabet { program, constants, is_read, annotated, places_pointers }
    }

    /// The bits that stand for `number` at an input.
    pub fn value(&self, input: InputId, sort: Sort, number: i128) -> u128 {
        match self.program.inputs[input].shown {
            Representation::Float(format) => {
                const SPECIAL: [f64; 4] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0];
                // Small numbers stay whole, so that the pools mean what they say.
                format.encode(match (number.unsigned_abs() >> 10, mix(number as u64, 0)) {
                    (0, _) => number as f64,
                    (_, random) if random % 16 == 0 => SPECIAL[(random >> 8) as usize % 4],
                    (_, random) if random % 16 < 4 => (number % 4096) as f64 / 1024.0,
                    (_, random) if random % 16 < 6 => f64::from_bits(random),
                    _ => number as f64,
                })
            }
            _ if sort == Sort::Int => number as i64 as u128,
            _ if sort.is_pointer() => (number != 0).into(),
            _ => sort.truncate(number as u128),
        }
    }
}

/// The state of one input in one execution.
#[derive(Clone, Copy)]
struct Stream {
    /// The execution that the rest is about.
    execution: u64,
    /// Where its next value is in [`Case::first`].
    next: Option<u32>,
    policy: Option<Policy>,
    count: u64,
}

pub struct Feed<'a> {
    pub alphabet: &'a Alphabet,
    pub case: Case,
    execution: u64,
    streams: Table<InputId, Stream>,
    /// For each of [`Case::first`], the next one for the same input.
    links: Vec<Option<u32>>,
    /// The first choices of this execution, and how many it has made in all.
    pub taken: Vec<Choice>,
    pub count: u64,
    /// The hashed places of the first unknown words that it read.
    pub words: Vec<u64>,
    pub word_values: Vec<i128>,
}

impl<'a> Feed<'a> {
    pub fn new(alphabet: &'a Alphabet) -> Self {
        let unused = Stream { execution: 0, next: None, policy: None, count: 0 };
        Feed {
            alphabet,
            case: Case::zero(),
            execution: 0,
            streams: alphabet.is_read.map(|_| unused),
            links: Vec::new(),
            taken: Vec::new(),
            count: 0,
            words: Vec::new(),
            word_values: Vec::new(),
        }
    }

    /// Goes back to the start of the case.
    pub fn rewind(&mut self) {
        (self.execution, self.count) = (self.execution + 1, 0);
        self.taken.clear();
        self.words.clear();
        self.word_values.clear();
        self.links.resize(self.case.first.len(), None);
        for index in (0..self.case.first.len()).rev() {
            self.links[index] =
                self.stream(self.case.first[index].input).next.replace(index as u32);
        }
    }

    fn stream(&mut self, input: InputId) -> &mut Stream {
        let stream = &mut self.streams[input];
        if stream.execution != self.execution {
            *stream = Stream { execution: self.execution, next: None, policy: None, count: 0 };
        }
        stream
    }

    fn next_value(&mut self, input: InputId, sort: Sort) -> u128 {
        self.stream(input).count += 1;
        let (stream, case, alphabet) = (&mut self.streams[input], &self.case, self.alphabet);
        if let Some(index) = stream.next {
            stream.next = self.links[index as usize];
            return case.first[index as usize].value;
        }
        let n = stream.count - 1;
        if let Origin::AllocationFails(_) = alphabet.program.inputs[input].origin {
            let chance = mix(case.seed, self.count);
            return (chance.checked_rem(case.failure_period) == Some(0)).into();
        }
        let policy = stream.policy.get_or_insert_with(|| {
            let own = case.policies.iter().find(|(other, _)| *other == input);
            match (own, case.style) {
                (Some(&(_, policy)), _) | (_, Style::Identical(policy)) => policy,
                (_, Style::Alike(policy)) => policy.rekeyed(input.0.into()),
                (_, Style::Various(seed)) => Policy::random(
                    &mut Rng::with_seed(mix(seed, input.0.into())),
                    &alphabet.constants,
                ),
            }
        });
        alphabet.value(input, sort, policy.number(case.seed, n, width(sort), &alphabet.constants))
    }

    /// The word at `index` of the stream with this key.
    fn word(&mut self, key: u64, index: u64, width: u32) -> i128 {
        let (case, place) = (&self.case, mix(key, index));
        let own = case.words.iter().find(|(other, _)| *other == place);
        let word = own.map(|&(_, word)| word).unwrap_or_else(|| {
            case.memory.rekeyed(key).number(case.seed, index, width, &self.alphabet.constants)
        });
        if self.words.len() < MAX_WORDS && self.words.last() != Some(&place) {
            self.words.push(place);
            self.word_values.push(word);
        }
        word
    }
}

impl Oracle for Feed<'_> {
    fn input(&mut self, input: InputId, sort: Sort) -> u128 {
        if !self.alphabet.is_read[input] {
            return 0;
        } else if sort.is_pointer() && self.alphabet.places_pointers {
            return 1;
        }
        let value = self.next_value(input, sort);
        self.count += 1;
        if self.taken.len() < MAX_TAKEN {
            self.taken.push(Choice { input, sort, value });
        }
        value
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        let (key, bytes) = (FxBuildHasher.hash_one((object, epoch)), self.case.word_bytes);
        (self.word(key, offset / bytes, 8 * bytes as u32) >> (8 * (offset % bytes))) as u8
    }

    fn element(&mut self, array: u32, index: u128) -> u128 {
        self.word(mix(array.into(), 0), index as u64, width(Sort::Int)) as i64 as u128
    }

    fn overwritten(&mut self, nth: u32, object: &ObjectName, offset: u64) -> u8 {
        self.byte(object, u32::MAX - nth, offset)
    }

    fn placement(
        &mut self,
        pointer: &CallersPointer,
        earlier: &[CallersPointer],
    ) -> Option<Placement> {
        let statics = self.alphabet.annotated.as_ref().map_or(&[][..], |it| &it.statics);
        Some(self.case.layout.place(pointer, earlier, statics))
    }

    fn address(&mut self, object: &ObjectName) -> Option<u64> {
        let random = mix(self.case.seed, FxBuildHasher.hash_one(object));
        let slot = random.checked_rem(self.case.addresses)?;
        let base = mix(self.case.seed, slot);
        Some(base >> (64 - self.alphabet.program.pointer_width) & !15)
    }
}
