//! From text to a model. Families, functions, procedures and quantifiers are written out here.

mod declarations;
mod flow;
mod formula;
mod guards;
mod liveness;
mod meetings;
mod narrowing;
mod statements;
mod term;

use std::path::Path;

use quod_while::syntax::{self as written, MAIN, Name, Position, model as syntax};
use rustc_hash::FxHashMap;

use crate::*;

type Result<T = ()> = std::result::Result<T, Error>;

/// How deep calls and the terms within them may nest, as they are written out.
const MAX_DEPTH: usize = 2_000;
/// The label of the end of each process.
const DONE: &str = "done";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Other values for constants.
    pub constants: Vec<(String, i64)>,
    /// Whether every process is weakly fair, and not only those that are declared so.
    pub is_fair: bool,
}

/// What a name in a term stands for.
#[derive(Clone)]
enum Meaning {
    Value(term::Typed),
    Variable(VariableId),
    Channel(ChannelId),
}

#[derive(Clone, Copy)]
enum Callee<'s> {
    Function(&'s written::Function),
    Procedure(&'s syntax::Procedure),
    Action(ActionId, &'s syntax::Action),
}

/// One process of a family, or the only one of its name.
struct Instance<'s> {
    id: ProcessId,
    index: Option<i64>,
    syntax: &'s syntax::Process,
    locals: Scope<'s>,
}

/// Innermost last.
type Scope<'s> = Vec<(&'s str, Meaning)>;

#[derive(Default)]
struct Compiler<'s> {
    model: Model,
    globals: FxHashMap<&'s str, Meaning>,
    types: FxHashMap<&'s str, Domain>,
    callees: FxHashMap<&'s str, Callee<'s>>,
    instances: Vec<Instance<'s>>,
    scope: Scope<'s>,
    /// The process that is being compiled.
    owner: Option<ProcessId>,
    /// What names its checks.
    function: &'s str,
    /// The procedures that are being written out.
    calls: Vec<&'s str>,
    /// Whether a name that is not known is a new shared variable.
    declares_by_use: bool,
    /// Within a property.
    is_claim: bool,
    /// Within an `ensures`: the assignments that keep its `old` values.
    olds: Option<Vec<Operation>>,
    checks: FxHashMap<(Kind, Span), CheckId>,
    size: usize,
    cells: usize,
    depth: usize,
}

/// `text` has no byte-order mark. It takes up to 64 MiB of stack.
pub fn compile(path: &Path, text: &str, options: &Options) -> Result<Model> {
    let syntax = quod_while::parse::model(text)?;
    let model = Model { path: path.into(), text: text.into(), ..Model::default() };
    let mut compiler = Compiler { model, function: MAIN, ..Compiler::default() };
    compiler.deadlock(&syntax);
    compiler.declarations(&syntax, options)?;
    compiler.declares_by_use = syntax.variables.is_empty();
    compiler.setup(&syntax)?;
    compiler.processes(&syntax)?;
    compiler.declares_by_use = false;
    compiler.properties(&syntax)?;
    compiler.pair_meetings()?;
    let mut model = compiler.model;
    narrowing::start_within_assumptions(&mut model);
    liveness::find_dead_variables(&mut model);
    name_checks(&mut model);
    model.assumptions.sort();
    model.assumptions.dedup();
    for id in model.processes.ids() {
        model.processes[id].is_fair |= options.is_fair;
    }
    Ok(model)
}

impl<'s> Compiler<'s> {
    /// It is shown at the first process.
    fn deadlock(&mut self, syntax: &syntax::Model) {
        let processes = syntax.processes.iter().map(|it| &it.name);
        let mut names = processes.chain(syntax.actions.iter().map(|it| &it.name));
        let start = Position { offset: 0, line: 1, column: 1 };
        let span = names.next().map_or(Span { start, end: start }, |name| name.span);
        let check = self.check(Kind::Deadlock, span, "no process can move, and not all have ended");
        self.model.checks[check].text = "some process can move, or all have ended".into();
    }

    fn check(&mut self, kind: Kind, span: Span, failure: &str) -> CheckId {
        if self.is_claim {
            return Model::UNDEFINED;
        }
        *self.checks.entry((kind, span)).or_insert_with(|| {
            let (function, text, failure) =
                (self.function.into(), self.model.text_at(span), failure.into());
            self.model.checks.push(Check {
                name: String::new(),
                kind,
                function,
                span,
                text,
                failure,
            })
        })
    }

    fn spend(&mut self, size: usize, span: Span) -> Result {
        self.size += size;
        if self.size <= MAX_SIZE {
            return Ok(());
        }
        Err(Error::at(span, format!("written out, the model has more than {MAX_SIZE} terms"))
            .help("make its families, quantifiers and channels smaller"))
    }

    fn deeper<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(1, span)?;
        if self.depth >= MAX_DEPTH {
            return Err(Error::at(
                span,
                format!("written out, this nests more than {MAX_DEPTH} deep"),
            )
            .help("in a model, a function may recur only on constants; use a loop"));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// With only these local names in sight.
    fn within<T>(
        &mut self,
        (function, scope): (&'s str, Scope<'s>),
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = (
            std::mem::replace(&mut self.function, function),
            std::mem::replace(&mut self.scope, scope),
        );
        let result = work(self);
        (self.function, self.scope) = outer;
        result
    }

    fn find(&self, name: &str) -> Option<&Meaning> {
        let local = self.scope.iter().rev().find(|(other, _)| *other == name);
        local.map(|(_, meaning)| meaning).or_else(|| self.globals.get(name))
    }

    /// `shape` is how it is used.
    fn meaning(&mut self, name: &'s Name, shape: Shape) -> Result<Meaning> {
        if let Some(meaning) = self.find(&name.text) {
            return Ok(meaning.clone());
        } else if !self.declares_by_use {
            let known = self.scope.iter().map(|it| it.0).chain(self.globals.keys().copied());
            let help = match &*name.text {
                "next" if self.is_claim => "for the operator, write `next (F)`",
                _ if self.is_claim => {
                    "a property can name only what is declared, or what some statement uses"
                }
                _ => "a model that declares one shared variable declares them all",
            };
            return Err(Error::at(name.span, format!("`{name}` is not declared"))
                .suggest(&name.text, known, help));
        }
        let variable = self.variable(name, Role::Named, Domain::default(), shape)?;
        (self.model.variables[variable].owner, self.model.variables[variable].start) = (None, None);
        self.globals.insert(&name.text, Meaning::Variable(variable));
        Ok(Meaning::Variable(variable))
    }

    /// It belongs to the process that is being compiled, if there is one.
    fn variable(
        &mut self,
        name: &Name,
        role: Role,
        domain: Domain,
        shape: Shape,
    ) -> Result<VariableId> {
        self.cells += shape.length().unwrap_or(1);
        if self.cells > MAX_CELLS {
            return Err(Error::at(
                name.span,
                format!("the model has more than {MAX_CELLS} variables and elements"),
            )
            .help("make its arrays, channels and families smaller"));
        }
        let (span, name, start) = (name.span, name.text.clone(), Some(domain.default_value()));
        let (owner, is_transient) = (self.owner, false);
        Ok(self.model.variables.push(Variable {
            name,
            span,
            role,
            owner,
            domain,
            shape,
            start,
            is_transient,
        }))
    }

    /// The variables that `work` declares last only as long as its operations.
    fn in_one_step<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (first, result) = (self.model.variables.len(), work(self));
        let declared = self.model.variables.values_mut().skip(first);
        declared.for_each(|it| it.is_transient = it.start.is_some());
        result
    }

    fn hidden(&mut self, text: &str, span: Span, domain: Domain) -> Result<VariableId> {
        self.variable(&Name { text: text.into(), span }, Role::Hidden, domain, Shape::Scalar)
    }
}

fn name_checks(model: &mut Model) {
    let mut order: Vec<_> = model.checks.ids().collect();
    order.sort_by_key(|&check| model.checks[check].span);
    let mut counts: FxHashMap<String, u32> = FxHashMap::default();
    for id in order {
        let check = &mut model.checks[id];
        let stem = format!("{}.{}", check.function, check.kind.name());
        let count = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        check.name = format!("{stem}.{count}");
    }
}

fn check_count(name: &Name, what: &str, expected: usize, found: usize) -> Result {
    if expected == found {
        return Ok(());
    }
    let plural = if expected == 1 { "" } else { "s" };
    Err(Error::at(name.span, format!("`{name}` has {expected} {what}{plural}, not {found}"))
        .help("give one for each in its declaration"))
}
