//! Whether a program is well formed. Engines rely on all that is checked here.

macro_rules! require {
    ($condition:expr, $($cause:tt)*) => {
        if !$condition {
            return Err(format!($($cause)*));
        }
    };
}

mod annotations;
mod formulas;

use quod_logic::{Kind, Sort, Term};
use rustc_hash::FxHashSet;

use self::formulas::Typer;
use crate::*;

/// The first fault in a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub struct Invalid {
    /// Such as "procedure main, block b2, statement 3".
    pub place: String,
    pub cause: String,
}

type Checked<T = ()> = Result<T, String>;

pub fn validate(program: &Program) -> Result<(), Invalid> {
    fn at(result: Checked, place: impl FnOnce() -> String) -> Result<(), Invalid> {
        result.map_err(|cause| Invalid { place: place(), cause })
    }
    let mut validator = Validator { program, scope: None, visited: FxHashSet::default() };
    at(validator.tables(), || "program".into())?;
    at(validator.specification(), || "specification".into())?;
    let Specification { logic, contracts, .. } = &program.specification;
    for (id, function) in logic.functions.iter() {
        let result = Typer::new(program, function.labels).function(id, function);
        at(result, || format!("logic function {} ({id:?})", function.name))?;
    }
    for fact in &logic.facts {
        at(Typer::new(program, fact.labels).fact(fact), || format!("fact {}", fact.name))?;
    }
    for object in program.statics.values() {
        at(validator.contents(object), || format!("static {}", object.name))?;
    }
    for (id, procedure) in program.procedures.iter() {
        validator = Validator { program, scope: Some(id), visited: FxHashSet::default() };
        let name = &procedure.name;
        at(validator.heading(procedure), || format!("procedure {name}"))?;
        for (BlockId(number), block) in procedure.blocks.iter() {
            for (index, statement) in block.statements.iter().enumerate() {
                let result =
                    validator.span(statement.span).and(validator.action(&statement.action));
                at(result, || {
                    format!("procedure {name}, block b{number}, statement {}", index + 1)
                })?;
            }
            let result = validator.span(block.span).and(validator.exit(procedure, block.exit));
            at(result, || format!("procedure {name}, exit of block b{number}"))?;
            let result = annotations::invariants_come_first(block);
            at(result, || format!("procedure {name}, block b{number}"))?;
        }
    }
    for (&wrapper, contract) in contracts {
        at(validator.contract(wrapper, contract), || "contracts".into())?;
    }
    Ok(())
}

struct Validator<'a> {
    program: &'a Program,
    scope: Option<ProcedureId>,
    /// The terms that are well formed in this scope.
    visited: FxHashSet<Term>,
}

fn find<I: Id + std::fmt::Debug, T>(table: &Table<I, T>, id: I) -> Checked<&T> {
    table.get(id).ok_or_else(|| format!("{id:?} does not exist"))
}

fn distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a String>) -> Checked {
    let mut seen = FxHashSet::default();
    names
        .find(|&name| !seen.insert(name))
        .map_or(Ok(()), |name| Err(format!("two {what} are named {name}")))
}

fn well_sized(access: Access) -> Checked {
    let Access { shift, width } = access;
    require!(
        shift < 8 && width > 0 && access.bytes() <= 16,
        "an access has shift {shift} and width {width}"
    );
    Ok(())
}

impl Validator<'_> {
    fn tables(&self) -> Checked {
        let program = self.program;
        let width = program.pointer_width;
        require!((8..=64).contains(&width), "pointers have {width} bits");
        distinct("procedures", program.procedures.values().map(|procedure| &procedure.name))?;
        distinct("checks", program.checks.values().map(|check| &check.name))?;
        for span in program.sources.spans.values() {
            find(&program.sources.files, span.file)?;
        }
        for variable in program.variables.values() {
            self.sort(variable.sort)?;
            variable.owner.map(|owner| find(&program.procedures, owner)).transpose()?;
        }
        for site in program.sites.values() {
            self.span(site.span)?;
            require!(
                site.align.is_power_of_two(),
                "site {} has alignment {}",
                site.name,
                site.align
            );
            site.leak.map(|leak| find(&program.checks, leak)).transpose()?;
        }
        for entry in program.entries.values() {
            self.span(entry.span)?;
            let harness = find(&program.procedures, entry.harness)?;
            require!(harness.parameters.is_empty(), "harness {} has parameters", harness.name);
        }
        program.checks.values().try_for_each(|check| self.span(Some(check.span)))?;
        program.inputs.values().try_for_each(|input| self.span(input.span))?;
        program.trusted.iter().try_for_each(|trusted| self.span(trusted.span))
    }

    fn contents(&mut self, object: &Static) -> Checked {
        self.span(object.span)?;
        require!(object.size <= self.program.max_size(), "it is too large");
        require!(object.align.is_power_of_two(), "its alignment is {}", object.align);
        require!(matches!(object.fill, Fill::Zero | Fill::Any), "its fill is {:?}", object.fill);
        let mut ranges = Vec::new();
        for &Initial { offset, access, value } in &object.contents {
            let sort = self.term(value)?;
            self.accessed(sort, access)?;
            require!(
                self.program.terms.value(value).is_some(),
                "the value at {offset} is not a constant"
            );
            let start = 8 * u128::from(offset) + u128::from(access.shift);
            let end = start + u128::from(access.width);
            require!(end <= 8 * u128::from(object.size), "the value at {offset} is past the end");
            ranges.push((start, end));
        }
        ranges.sort_unstable();
        let overlap = ranges.windows(2).find(|pair| pair[0].1 > pair[1].0);
        overlap.map_or(Ok(()), |pair| Err(format!("values overlap at {}", pair[1].0 / 8)))
    }

    fn heading(&self, procedure: &Procedure) -> Checked {
        self.span(procedure.span)?;
        require!(!procedure.blocks.is_empty(), "it has no block");
        let mut seen = FxHashSet::default();
        for &parameter in &procedure.parameters {
            let Variable { name, owner, .. } = find(&self.program.variables, parameter)?;
            require!(*owner == self.scope, "parameter {name} is not its own variable");
            require!(seen.insert(parameter), "parameter {name} is repeated");
        }
        procedure.result.map_or(Ok(()), |sort| self.sort(sort))
    }

    fn exit(&mut self, procedure: &Procedure, exit: Exit) -> Checked {
        exit.successors().try_for_each(|block| find(&procedure.blocks, block).map(drop))?;
        match (exit, procedure.result) {
            (Exit::Branch { condition, .. }, _) => self.expect(condition, Sort::Bool),
            (Exit::Return(Some(value)), Some(sort)) => self.expect(value, sort),
            (Exit::Return(Some(_)), None) => Err("it returns a value, and has no result".into()),
            (Exit::Return(None), Some(_)) => Err("it returns no value".into()),
            (Exit::Stop(Some(status)), _) => {
                require!(matches!(self.term(status)?, Sort::Bits(_)), "the status is not bits");
                Ok(())
            }
            (Exit::Goto(_) | Exit::Return(None) | Exit::Stop(None), _) => Ok(()),
        }
    }

    fn action(&mut self, action: &Action) -> Checked {
        let program = self.program;
        let (pointer_sort, word) = (program.pointer_sort(), Sort::bits(program.pointer_width));
        let target = action.target().map(|target| self.variable(target)).transpose()?;
        let gives = |sort: Sort| match target {
            Some(target) if target != sort => Err(format!("the target is {target}, not {sort}")),
            _ => Ok(()),
        };
        match *action {
            Action::Annotation(ref annotation) => self.annotation(annotation),
            Action::Assign { value, .. } => gives(self.term(value)?),
            Action::Havoc { input, .. } => find(&program.inputs, input).map(drop),
            Action::Assume { property, .. } => self.property(property),
            Action::Assert { check, property } => {
                find(&program.checks, check).and(self.property(property))
            }
            Action::Call { callee, ref arguments, .. } => {
                let Procedure { name, parameters, result, .. } = find(&program.procedures, callee)?;
                let (given, taken) = (arguments.len(), parameters.len());
                require!(given == taken, "{name} takes {taken} arguments, not {given}");
                for (&argument, &parameter) in arguments.iter().zip(parameters) {
                    self.expect(argument, find(&program.variables, parameter)?.sort)?;
                }
                require!(target.is_none() || result.is_some(), "{name} has no result");
                result.map_or(Ok(()), gives)
            }
            Action::Allocate { size, site, .. } => {
                find(&program.sites, site).and(self.expect(size, word)).and(gives(pointer_sort))
            }
            Action::Release { pointer } => self.pointers(&[pointer]),
            Action::Load { target, pointer, access } => {
                self.pointers(&[pointer]).and(self.accessed(self.variable(target)?, access))
            }
            Action::Store { pointer, value, access } => {
                let sort = self.term(value)?;
                self.pointers(&[pointer]).and(self.accessed(sort, access))
            }
            Action::Copy { to, from, size } => {
                self.pointers(&[to, from]).and(self.expect(size, word))
            }
            Action::Fill { to, byte, size } => self
                .pointers(&[to])
                .and(self.expect(byte, Sort::Bits(8)))
                .and(self.expect(size, word)),
            Action::Clobber { ref pointers, input } => {
                find(&program.inputs, input).and(self.pointers(pointers))
            }
            Action::SizeOf { pointer, .. } | Action::AddressOf { pointer, .. } => {
                self.pointers(&[pointer]).and(gives(word))
            }
            Action::FromAddress { address, .. } => {
                self.expect(address, word).and(gives(pointer_sort))
            }
            Action::Compare { relation, left, right, .. } => {
                let sort = if relation == Relation::Distance { word } else { Sort::Bool };
                self.pointers(&[left, right]).and(gives(sort))
            }
            Action::Print { format, ref arguments, .. } => {
                require!(matches!(target, None | Some(Sort::Bits(_))), "the target is not bits");
                arguments.iter().try_for_each(|&argument| self.term(argument).map(drop))?;
                self.pointers(&[format])
            }
        }
    }

    fn property(&mut self, property: Property) -> Checked {
        match property {
            Property::Holds(condition) => self.expect(condition, Sort::Bool),
            Property::Accessible { pointer, size, .. } => self
                .pointers(&[pointer])
                .and(self.expect(size, Sort::bits(self.program.pointer_width))),
            Property::Written { pointer, access } => {
                self.pointers(&[pointer]).and(well_sized(access))
            }
            Property::Freeable(pointer) => self.pointers(&[pointer]),
        }
    }

    fn accessed(&self, sort: Sort, access: Access) -> Checked {
        well_sized(access)?;
        let fits =
            matches!(sort, Sort::Bits(_) | Sort::Pointer(_)) && sort.width() == access.width.into();
        require!(fits, "an access of {} bits has a value of sort {sort}", access.width);
        require!(!sort.is_pointer() || access.shift == 0, "a pointer is accessed with a shift");
        Ok(())
    }

    fn span(&self, span: Option<SpanId>) -> Checked {
        span.map_or(Ok(()), |span| find(&self.program.sources.spans, span).map(drop))
    }

    fn sort(&self, sort: Sort) -> Checked {
        let exists = matches!(sort, Sort::Bool | Sort::Bits(1..=128) | Sort::Int | Sort::Array);
        require!(exists || sort == self.program.pointer_sort(), "there is no sort {sort} here");
        Ok(())
    }

    fn variable(&self, id: VariableId) -> Checked<Sort> {
        let Variable { name, sort, owner, .. } = find(&self.program.variables, id)?;
        require!(owner.is_none() || *owner == self.scope, "{name} belongs to another procedure");
        Ok(*sort)
    }

    fn pointers(&mut self, pointers: &[Term]) -> Checked {
        pointers.iter().try_for_each(|&pointer| self.expect(pointer, self.program.pointer_sort()))
    }

    fn expect(&mut self, term: Term, sort: Sort) -> Checked {
        let found = self.term(term)?;
        require!(found == sort, "a term is {found}, not {sort}");
        Ok(())
    }

    fn term(&mut self, root: Term) -> Checked<Sort> {
        let terms = &self.program.terms;
        require!(root.index() < terms.count(), "{root:?} does not exist");
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            if !self.visited.insert(term) {
                continue;
            }
            let (kind, sort) = (terms.kind(term), terms.sort(term));
            self.sort(sort)?;
            let fits = match kind {
                Kind::Const(value) => sort.truncate(value) == value,
                Kind::Symbol(symbol) => self.variable(symbol.into())? == sort,
                Kind::Unary(op, a) => op.accepts(terms.sort(a), sort),
                Kind::Binary(op, a, b) => op.result(terms.sort(a), terms.sort(b)) == Some(sort),
                Kind::Ite(c, a, b) => {
                    [c, a, b].map(|term| terms.sort(term)) == [Sort::Bool, sort, sort]
                }
                Kind::Store(a, i, v) => {
                    [a, i, v, term].map(|term| terms.sort(term))
                        == [Sort::Array, Sort::Int, Sort::Int, Sort::Array]
                }
                Kind::Select(..) => return Err("a term reads an array".into()),
            };
            require!(fits, "{kind:?} cannot have the sort {sort}");
            pending.extend(kind.operands());
        }
        Ok(terms.sort(root))
    }
}
