//! What the engines have found, as facts of a certificate.

use std::collections::BTreeMap;
use std::sync::Arc;

use quod_engines::guessed::{self, Cell, Guesses, Word, cells_of};
use quod_ir::{Binder, BinderId, Clause, EntryId, Formula, Inferred, Label, ProcedureId, Program};
use quod_ledger::Finding;
use quod_logic::{Kind, Symbol, Term, TermTable};
use quod_recheck::smt::{Expr, Exprs};
use quod_recheck::{Induction, Question, Reader, Site, Time, Translator, Value, Vocabulary, apply};
use rustc_hash::FxHashMap;

const MAX_TEXT: usize = 20_000;

pub type Evidence = BTreeMap<Site, Induction>;

/// Writes facts about one procedure.
pub struct Speaker<'a> {
    pub program: &'a Program,
    pub exprs: Exprs,
    procedure: ProcedureId,
    vocabulary: Vocabulary,
}

/// Adds what is known of `program`, at the sites of `read_back`.
pub fn gather(
    evidence: &mut Evidence,
    (program, read_back): (&Program, &Program),
    entry: EntryId,
    facts: &[(EntryId, Arc<Guesses>)],
    findings: &[Finding],
) {
    let (cells, mut speakers) = (cells_of(program), FxHashMap::default());
    let twins = BTreeMap::from_iter(read_back.procedures.iter().map(|(id, it)| (&it.name, id)));
    let site =
        |id: ProcedureId, head| Site { procedure: twins[&program.procedures[id].name], head };
    for guesses in facts.iter().filter(|it| it.0 == entry).map(|it| &it.1) {
        for guess in &guesses.list {
            let (procedure, head) = match guess.site {
                guessed::Site::Head(procedure, head) => (procedure, Some(head)),
                guessed::Site::Call(procedure) | guessed::Site::Return(procedure) => {
                    (procedure, None)
                }
            };
            let speaker =
                speakers.entry(procedure).or_insert_with(|| Speaker::new(program, procedure));
            let known = evidence.entry(site(procedure, head)).or_default();
            let list = if matches!(guess.site, guessed::Site::Return(_)) {
                &mut known.summary
            } else {
                &mut known.invariants
            };
            speaker.add(
                list,
                speaker
                    .term(&guesses.terms, guess.term, &|it| speaker.word(it, &cells))
                    .map(|it| it.plain),
            );
        }
    }
    for inferred in findings.iter().map(|it| &it.annotation) {
        let (procedure, head) = (inferred.procedure, inferred.head);
        let speaker = speakers.entry(procedure).or_insert_with(|| Speaker::new(program, procedure));
        let known = evidence.entry(site(procedure, head)).or_default();
        let (list, formulas) = match &inferred.clause {
            Clause::Invariant(formula) => (&mut known.invariants, formula.conjuncts()),
            Clause::Variant(parts) => (&mut known.ranking, parts.iter().collect()),
            Clause::Frame { .. } => continue,
        };
        speaker.add(list, formulas.into_iter().map(|it| speaker.formula(inferred, it)));
    }
}

impl<'a> Speaker<'a> {
    pub fn new(program: &'a Program, procedure: ProcedureId) -> Self {
        Self {
            program,
            exprs: Exprs::default(),
            procedure,
            vocabulary: Vocabulary::of(program, procedure),
        }
    }

    pub fn add(&self, list: &mut Vec<String>, facts: impl IntoIterator<Item = Expr>) {
        for text in facts
            .into_iter()
            .filter(|&it| it != Expr::TRUE)
            .filter_map(|it| self.exprs.term(it, MAX_TEXT))
        {
            list.extend((!list.contains(&text)).then_some(text));
        }
    }

    pub fn variable(&self, id: quod_ir::VariableId, time: Time) -> Option<Value> {
        self.vocabulary.variable(&self.exprs, self.program, id, time)
    }

    pub fn cell(&self, cell: &Cell, time: Time) -> Option<Expr> {
        let pointer =
            self.term(&self.program.terms, cell.address, &|it| self.variable(it.into(), time))?;
        let bytes = Question::Number(cell.access.bytes()).spelled(&self.exprs, time, pointer);
        Some(self.exprs.extract(bytes, cell.access.shift.into(), cell.access.width.into()))
    }

    fn word(&self, symbol: Symbol, cells: &[Cell]) -> Option<Value> {
        match Word::of(symbol, self.program) {
            Word::Now(id) => self.variable(id, Time::Now),
            Word::Earlier(id) => self.variable(id, Time::Old),
            Word::Result => Some(Vocabulary::result(
                &self.exprs,
                self.program.procedures[self.procedure].result?,
            )),
            Word::Cell { number, is_earlier } => self
                .cell(cells.get(number as usize)?, if is_earlier { Time::Old } else { Time::Now })
                .map(Value::from),
        }
    }

    pub fn term(
        &self,
        table: &TermTable,
        root: Term,
        word: &dyn Fn(Symbol) -> Option<Value>,
    ) -> Option<Value> {
        let mut values = FxHashMap::<Term, Option<Value>>::default();
        table.post_order(
            root,
            &mut values,
            |done, term| done.contains_key(&term),
            |done, term| {
                let (kind, sort) = (table.kind(term), table.sort(term));
                let value = match kind {
                    Kind::Symbol(symbol) => {
                        word(symbol).filter(|it| it.plain.sort == Value::sort_for(sort))
                    }
                    _ if kind.operands().any(|it| done[&it].is_none()) => None,
                    _ => Some(apply(&self.exprs, kind, sort, |it| {
                        done[&it].unwrap_or(Expr::FALSE.into())
                    })),
                };
                done.insert(term, value);
            },
        );
        values[&root]
    }

    fn formula(&self, inferred: &Inferred, formula: &Formula) -> Expr {
        let value = |(binder, _, word)| match word {
            quod_ir::Word::Value(id, time) => {
                Some((binder, self.variable(id, time_of(time.label()))?))
            }
            quod_ir::Word::Bound => None,
        };
        let values = Vec::from_iter(inferred.vocabulary.iter().filter_map(value));
        let labels = quod_ir::Time::ALL.len() as u32;
        Translator::new(self.program, &self.exprs, &Words(self, inferred))
            .translate(formula, &values, labels)
    }
}

fn time_of(label: Label) -> Time {
    match quod_ir::Time::of(label) {
        quod_ir::Time::Here => Time::Now,
        quod_ir::Time::Pre => Time::Start,
        quod_ir::Time::LoopEntry => Time::Old,
    }
}

struct Words<'a>(&'a Speaker<'a>, &'a Inferred);

impl Reader for Words<'_> {
    fn ask(&self, label: Label, question: Question, pointer: Value) -> Expr {
        question.spelled(&self.0.exprs, time_of(label), pointer)
    }

    fn binder(&self, id: BinderId) -> &Binder {
        self.1.vocabulary.binder(&self.0.program.specification.logic, id)
    }

    fn is_strict(&self) -> bool {
        false
    }
}
