//! The guesses that have been offered so far, each with a number. The simplest come first.

use std::fmt::Write;
use std::ops::Index;

use quod_ir::*;
use quod_logic::Sort;
use rustc_hash::FxHashMap;

use crate::wp::Session;
use crate::wp::theory::{Cells, Theory, Treatment};

pub type GuessId = usize;

/// The head of a loop, or with none a recursive procedure.
pub type Place = (ProcedureId, Option<BlockId>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// An invariant with no quantifier, product or recursive function, which costs a solver little.
    Ground,
    Quantified,
    Frame,
    Variant,
}

pub struct Guess {
    pub annotation: Inferred,
    pub kind: Kind,
    /// What it claims, or the parts of its measure.
    pub formulas: Vec<Formula>,
    /// Its free binders.
    pub words: Vec<BinderId>,
    pub speaks_of_writes: bool,
}

#[derive(Default)]
pub struct Guesses {
    all: Vec<Guess>,
    by_text: FxHashMap<(Place, String), GuessId>,
}

impl Index<GuessId> for Guesses {
    type Output = Guess;

    fn index(&self, id: GuessId) -> &Guess {
        &self.all[id]
    }
}

impl Guesses {
    pub fn ids(&self) -> std::ops::Range<GuessId> {
        0..self.all.len()
    }

    /// Gives whether any was new. Those that wp cannot read are left out.
    pub fn offer(&mut self, session: &Session<'_>, annotations: Vec<Inferred>) -> bool {
        let (theory, before) = (&session.team.knowledge().theory, self.all.len());
        for guess in annotations.into_iter().map(|it| Guess::new(theory, it)) {
            if guess.is_readable(session, theory) {
                self.by_text.entry((guess.place(), guess.text())).or_insert_with(|| {
                    self.all.push(guess);
                    self.all.len() - 1
                });
            }
        }
        self.all.len() > before
    }
}

impl Guess {
    fn new(theory: &Theory, annotation: Inferred) -> Guess {
        let (mut kind, formulas) = match &annotation.clause {
            Clause::Invariant(formula) => (Kind::Ground, vec![formula.clone()]),
            Clause::Variant(measure) => (Kind::Variant, measure.clone()),
            Clause::Frame { regions, .. } => {
                let (since, until) = (Time::LoopEntry.label(), Time::Here.label());
                let unchanged = Node::Unchanged { since, until, except: regions.clone() };
                (Kind::Frame, vec![unchanged.into()])
            }
        };
        let (mut words, mut is_costly, mut speaks_of_writes) = (Vec::new(), false, false);
        let functions = &theory.functions;
        let is_symbol = |it: &FunctionId| functions.treatments[*it] != Treatment::Inlined;
        for formula in &formulas {
            formula.walk(&mut |part| match *part.node {
                Node::Variable(id) if annotation.vocabulary.word(id) != Word::Bound => {
                    words.push(id)
                }
                Node::Quantified(..) | Node::Unchanged { .. } => is_costly = true,
                Node::Binary(Operator::Mul, ref a, ref b) => {
                    is_costly |= [a, b].iter().all(|it| !matches!(*it.node, Node::Integer(_)))
                }
                Node::Bytes { state: ByteState::Written, .. } => {
                    (is_costly, speaks_of_writes) = (true, true)
                }
                Node::Apply { function, .. } => {
                    is_costly |=
                        functions.reaches[function].iter().chain([&function]).any(is_symbol)
                }
                _ => {}
            });
        }
        if kind == Kind::Ground && is_costly {
            kind = Kind::Quantified;
        }
        words.sort();
        words.dedup();
        Guess { annotation, kind, formulas, words, speaks_of_writes }
    }

    pub fn place(&self) -> Place {
        (self.annotation.procedure, self.annotation.head)
    }

    /// Whether the conditions keep each variable that it reads, and have a view for each load.
    fn is_readable(&self, session: &Session<'_>, theory: &Theory) -> bool {
        let (program, (procedure, head)) = (session.program(), self.place());
        let (vocabulary, shape) =
            (&self.annotation.vocabulary, session.task.subject.shape(procedure));
        let live = shape.liveness.at_start(head.unwrap_or(BlockId::START));
        let is_kept = |&id: &BinderId| {
            let Word::Value(variable, _) = vocabulary.word(id) else { return true };
            let Variable { sort, owner, shown, .. } = program.variables[variable];
            let is_typed = match (vocabulary.binder(&program.specification.logic, id).ty, sort) {
                (Type::Machine { bits, .. }, Sort::Bits(_)) => sort.width() == u32::from(bits),
                (Type::Pointer { .. }, Sort::Pointer(_)) | (Type::Bool, Sort::Bool) => true,
                (Type::Integer, Sort::Int) | (Type::Array, Sort::Array) => true,
                _ => false,
            };
            is_typed
                && owner.is_none_or(|it| {
                    it == procedure && (shown.is_some() || live.contains(variable))
                })
        };
        let mut has_views = true;
        for formula in &self.formulas {
            formula.walk(&mut |part| {
                if let Node::Load { access, ty, .. } = *part.node {
                    let is_pointer = matches!(ty, Type::Pointer { .. });
                    has_views &= Cells::index_of(&theory.cells, access, is_pointer).is_some();
                }
            });
        }
        has_views
            && self.words.iter().all(is_kept)
            && (head.is_some() || self.kind == Kind::Variant)
    }

    /// The same for guesses that differ only in their vocabularies and the names that they bind.
    fn text(&self) -> String {
        let (mut text, mut bound) = (format!("{:?}", self.kind), Vec::new());
        for formula in &self.formulas {
            formula.walk(&mut |part| {
                let _ = match &*part.node {
                    &Node::Variable(id) => match self.annotation.vocabulary.word(id) {
                        Word::Bound => {
                            write!(text, "{:?} ", bound.iter().rposition(|&it| it == id))
                        }
                        word => write!(text, "{word:?} "),
                    },
                    Node::Quantified(quantifier, binders, _) => {
                        bound.extend(binders);
                        write!(text, "{quantifier:?}{} ", binders.len())
                    }
                    Node::Let(binder, ..) => {
                        bound.push(*binder);
                        write!(text, "Let ")
                    }
                    Node::Binary(operator, ..) => write!(text, "{operator:?} "),
                    Node::Unchanged { since, until, except } => {
                        bound.extend(except.iter().flat_map(|it| &it.binders));
                        write!(text, "Unchanged{since:?}{until:?}{} ", except.len())
                    }
                    _ => write!(
                        text,
                        "{:?} ",
                        part.rebuilt(&mut |_| Node::Null.into(), &|it| it).node
                    ),
                };
            });
        }
        text
    }
}
