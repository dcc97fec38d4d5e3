//! The terms of a certificate, and their meaning in a state.
//!
//! Objects are renumbered from one round of a loop to the next, so a fact may only compare them,
//! choose between them and ask memory about them. Only a static's number can be written down.

use quod_ir::{ProcedureId, Program, VariableId, object};
use quod_logic::OBJECT_BITS;
use rustc_hash::FxHashMap;

use crate::memory::{Memory, Shape, Space};
use crate::smt::{Expr, Exprs, Op, Sexp, Sort};
use crate::terms::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    Now,
    /// When the loop was entered, or the procedure that returns was called.
    Old,
    /// When the procedure was called.
    Start,
}

/// What is asked of memory about a pointer.
#[derive(Clone, Copy, Debug)]
pub enum Question {
    /// What so many bytes hold.
    Number(u32),
    /// The two parts of the pointer that is stored there.
    Object,
    Offset,
    Written(u32),
    /// Of its object.
    Size,
    Block,
    Readable(Expr),
    Writable(Expr),
}

/// The names by which facts about one procedure speak of its variables and the globals.
pub struct Vocabulary {
    names: FxHashMap<VariableId, String>,
    variables: FxHashMap<String, VariableId>,
}

impl Time {
    const ALL: [Self; 3] = [Self::Now, Self::Old, Self::Start];

    fn word(self) -> &'static str {
        ["now", "old", "start"][self as usize]
    }
}

impl Question {
    fn word(self) -> String {
        match self {
            Self::Number(bytes) => format!("number{bytes}"),
            Self::Written(bytes) => format!("written{bytes}"),
            Self::Object => "object".into(),
            Self::Offset => "offset".into(),
            Self::Size => "size".into(),
            Self::Block => "block".into(),
            Self::Readable(_) => "readable".into(),
            Self::Writable(_) => "writable".into(),
        }
    }

    pub(crate) fn answer(self, space: &Space<'_>, memory: &Memory, pointer: Value) -> Expr {
        match self {
            Self::Number(bytes) => memory.load(space, pointer, Shape::Bytes(bytes)).value.plain,
            Self::Written(bytes) => memory.load(space, pointer, Shape::Bytes(bytes)).written,
            Self::Object => memory.load(space, pointer, Shape::Pointer).value.object(),
            Self::Offset => memory.load(space, pointer, Shape::Pointer).value.plain,
            Self::Size => memory.size_of(space, pointer.object()),
            Self::Block => memory.is_block(space, pointer),
            Self::Readable(size) => memory.is_accessible(space, pointer, size, false),
            Self::Writable(size) => memory.is_accessible(space, pointer, size, true),
        }
    }

    /// As a fact asks it.
    pub fn spelled(self, exprs: &Exprs, time: Time, pointer: Value) -> Expr {
        let (sort, size) = match self {
            Self::Number(bytes) => (Sort::Bits(8 * bytes), None),
            Self::Object => (Sort::Bits(OBJECT_BITS), None),
            Self::Offset | Self::Size => (pointer.plain.sort, None),
            Self::Written(_) | Self::Block => (Sort::Bool, None),
            Self::Readable(size) | Self::Writable(size) => (Sort::Bool, Some(size)),
        };
        let arguments = Vec::from_iter([pointer.object(), pointer.plain].into_iter().chain(size));
        exprs.function(&format!("{} {}", time.word(), self.word()), &arguments, sort)
    }
}

impl Vocabulary {
    /// A second variable of one name is `name#2`.
    pub fn of(program: &Program, procedure: ProcedureId) -> Self {
        let (mut names, mut variables, mut counts) = Default::default();
        for owner in [None, Some(procedure)] {
            for (id, variable) in program.variables.iter().filter(|it| it.1.owner == owner) {
                let name =
                    variable.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '%', "_");
                let count: &mut u32 = FxHashMap::entry(&mut counts, name.clone()).or_default();
                *count += 1;
                let name = if *count == 1 { name } else { format!("{name}#{count}") };
                FxHashMap::insert(&mut variables, name.clone(), id);
                FxHashMap::insert(&mut names, id, name);
            }
        }
        Self { names, variables }
    }

    /// `None` for a local of another procedure.
    pub fn variable(
        &self,
        exprs: &Exprs,
        program: &Program,
        id: VariableId,
        time: Time,
    ) -> Option<Value> {
        Some(Self::word(
            exprs,
            &format!("{} {}", time.word(), self.names.get(&id)?),
            program.variables[id].sort,
        ))
    }

    pub fn result(exprs: &Exprs, sort: quod_logic::Sort) -> Value {
        Self::word(exprs, "result", sort)
    }

    fn word(exprs: &Exprs, name: &str, sort: quod_logic::Sort) -> Value {
        let object = sort
            .is_pointer()
            .then(|| exprs.function(&format!("{name}.object"), &[], Sort::Bits(OBJECT_BITS)));
        Value { object, plain: exprs.function(name, &[], Value::sort_for(sort)) }
    }
}

/// The variables and the memory at one time.
pub(crate) trait Moment {
    fn variable(&self, id: VariableId) -> Value;
    fn memory(&self) -> &Memory;
}

pub(crate) struct Scene<'a> {
    pub space: &'a Space<'a>,
    pub vocabulary: &'a Vocabulary,
    /// By [`Time`].
    pub moments: [&'a dyn Moment; 3],
    pub result: Option<Value>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Plain(Expr),
    Object(Expr),
}

impl Scene<'_> {
    /// `None` if it is not well formed.
    pub fn evaluate(&self, fact: &Sexp) -> Option<Expr> {
        self.plain(fact, &[])
    }

    fn plain(&self, term: &Sexp, bound: &[(&str, Expr)]) -> Option<Expr> {
        if let Meaning::Plain(plain) = self.meaning(term, bound)? { Some(plain) } else { None }
    }

    fn end_of_statics(&self) -> u128 {
        u128::from(object::FIRST_STATIC) + self.space.program.statics.len() as u128
    }

    fn object(&self, meaning: Meaning) -> Option<Expr> {
        let end = self.end_of_statics();
        match meaning {
            Meaning::Object(object) => Some(object),
            Meaning::Plain(number) => {
                (number.width() == OBJECT_BITS && number.value()? < end).then_some(number)
            }
        }
    }

    fn meaning(&self, term: &Sexp, bound: &[(&str, Expr)]) -> Option<Meaning> {
        let exprs = self.space.exprs;
        self.space.spend(1);
        if let Some(constant) = term.constant() {
            return Some(Meaning::Plain(constant));
        }
        let (head, operands) = match term {
            Sexp::Atom(name) => {
                return bound
                    .iter()
                    .rfind(|it| it.0 == name)
                    .map(|it| Meaning::Plain(it.1))
                    .or_else(|| self.word(name));
            }
            Sexp::List(items) => items.split_first()?,
        };
        if let (Some("forall"), [binders, body]) = (head.atom(), operands) {
            let [binder] = binders.list()? else { return None };
            let [name, sort] = binder.list()? else { return None };
            let body = |variable| self.plain(body, &[bound, &[(name.atom()?, variable)]].concat());
            return exprs.forall(sort.sort()?, body).map(Meaning::Plain);
        }
        let meanings =
            operands.iter().map(|it| self.meaning(it, bound)).collect::<Option<Vec<_>>>()?;
        let plain = |it: &Meaning| if let Meaning::Plain(plain) = *it { Some(plain) } else { None };
        match (
            head.operator(),
            meanings.iter().map(plain).collect::<Option<Vec<_>>>(),
            &meanings[..],
        ) {
            (Some(op), Some(operands), _) => exprs.checked(op, &operands).map(Meaning::Plain),
            (Some(Op::Eq), None, &[a, b]) => {
                Some(Meaning::Plain(exprs.eq(self.object(a)?, self.object(b)?)))
            }
            (Some(Op::Ult), None, &[Meaning::Object(a), Meaning::Plain(b)])
                if b.value()? <= self.end_of_statics() =>
            {
                exprs.checked(Op::Ult, &[a, b]).map(Meaning::Plain)
            }
            (Some(Op::Ite), None, &[Meaning::Plain(condition), a, b]) => exprs
                .checked(Op::Ite, &[condition, self.object(a)?, self.object(b)?])
                .map(Meaning::Object),
            (None, _, [object, rest @ ..]) => self.ask(
                head.atom()?,
                self.object(*object)?,
                &rest.iter().map(plain).collect::<Option<Vec<_>>>()?,
            ),
            _ => None,
        }
    }

    fn at_time<'n>(&self, name: &'n str) -> Option<(&dyn Moment, &'n str)> {
        let (time, rest) = name.split_once(' ')?;
        Some((self.moments[Time::ALL.iter().position(|it| it.word() == time)?], rest))
    }

    fn word(&self, name: &str) -> Option<Meaning> {
        let whole = name.strip_suffix(".object");
        let value = match whole.unwrap_or(name) {
            "result" => self.result?,
            name => self.at_time(name).and_then(|(moment, name)| {
                Some(moment.variable(*self.vocabulary.variables.get(name)?))
            })?,
        };
        if whole.is_some() {
            value.object.map(Meaning::Object)
        } else {
            Some(Meaning::Plain(value.plain))
        }
    }

    fn ask(&self, name: &str, object: Expr, numbers: &[Expr]) -> Option<Meaning> {
        let (moment, word) = self.at_time(name)?;
        numbers.iter().all(|it| it.width() == self.space.program.pointer_width).then_some(())?;
        let known = match *numbers {
            [_] => (1..=16)
                .flat_map(|it| [Question::Number(it), Question::Written(it)])
                .chain([Question::Object, Question::Offset, Question::Size, Question::Block])
                .collect(),
            [_, size] => vec![Question::Readable(size), Question::Writable(size)],
            _ => return None,
        };
        let question = known.into_iter().find(|it| it.word() == word)?;
        let answer =
            question.answer(self.space, moment.memory(), Value::pointer(object, numbers[0]));
        Some(if matches!(question, Question::Object) {
            Meaning::Object(answer)
        } else {
            Meaning::Plain(answer)
        })
    }
}
