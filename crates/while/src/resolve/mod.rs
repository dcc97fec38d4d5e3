//! Names, types and effects. Whatever passes can be lowered.

mod effects;
mod expression;
mod statement;
mod symbols;

use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::symbols::*;
use crate::error::{Error, Result};
use crate::syntax::*;

/// Where an expression stands, which says what it may mention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Context {
    #[default]
    Code,
    /// A function, an axiom or a lemma.
    Logic,
    /// The start of a procedure: `requires`, its variant, or inside `old`.
    Start,
    Annotation,
    Midcondition,
}

struct Resolver<'f> {
    file: &'f File,
    symbols: Symbols,
    globals: FxHashMap<&'f str, Slot>,
    /// The variables that hide globals, the innermost last.
    scope: Vec<Slot>,
    context: Context,
    effects: Effects,
    /// The result of the procedure at hand.
    result: Option<Slot>,
    /// That of the innermost loop whose variant is one term.
    measure: Option<Slot>,
    /// Each `V0` in a midcondition, and its measure.
    measure_names: Vec<(&'f Name, Slot)>,
    /// Variables that are compared, which may both be arrays.
    compared: Vec<[&'f Name; 2]>,
}

pub(crate) fn file(file: &File) -> Result<Symbols> {
    statement::assumption_names(file)?;
    let mut resolver = Resolver::new(file);
    resolver.declare()?;
    for procedure in file.routines() {
        resolver.procedure(procedure)?;
    }
    (resolver.context, resolver.result) = (Context::Logic, None);
    resolver.scope.clear();
    file.facts.iter().try_for_each(|fact| resolver.expect(&fact.formula, Type::Bool))?;
    resolver.functions()?;
    let mut symbols = resolver.finish()?;
    effects::close(&mut symbols);
    effects::refuse_aliasing(file, &symbols)?;
    effects::match_variants(file, &symbols).and(Ok(symbols))
}

pub(crate) fn automaton(automaton: &Automaton) -> Result<Symbols> {
    let ends = automaton.edges.iter().flat_map(|edge| [&edge.from, &edge.to]);
    let locations: FxHashSet<_> = ends.map(|name| name.text.as_str()).collect();
    // A misspelt location would make every check hold.
    let mut named = [&automaton.initial].into_iter().chain(&automaton.bad);
    if let Some(name) = named.find(|name| !locations.is_empty() && !locations.contains(&*name.text))
    {
        let error = Error::at(name.span, format!("no edge starts or ends at `{name}`"));
        return Err(error.suggest(&name.text, locations.into_iter(), "add an edge for it"));
    }
    let file = File::default();
    let mut resolver = Resolver::new(&file);
    automaton.edges.iter().try_for_each(|edge| resolver.statements(&edge.statements))?;
    resolver.finish()
}

fn distinct<'n>(names: impl Iterator<Item = &'n Name>) -> Result {
    let mut names: Vec<_> = names.collect();
    names.sort_by_key(|name| name.span);
    let mut seen = FxHashMap::default();
    names.into_iter().try_for_each(|name| match seen.insert(&name.text, name.span) {
        None => Ok(()),
        Some(first) => Err(Error::at(name.span, format!("`{name}` is defined twice"))
            .help(format!("the first is at {}; rename one", first.start))),
    })
}

impl<'f> Resolver<'f> {
    fn new(file: &'f File) -> Self {
        Self {
            file,
            symbols: Symbols::default(),
            globals: FxHashMap::default(),
            scope: Vec::new(),
            context: Context::Code,
            effects: Effects::default(),
            result: None,
            measure: None,
            measure_names: Vec::new(),
            compared: Vec::new(),
        }
    }

    fn declare(&mut self) -> Result {
        let File { functions, procedures, facts, top_level, .. } = self.file;
        let main = procedures.iter().find(|procedure| procedure.name.text == MAIN);
        if let Some(main) = main.filter(|_| top_level.is_some()) {
            return Err(Error::at(main.name.span, "`main` is the name of the top level")
                .help("rename the procedure, or leave out the statements outside procedures"));
        }
        distinct(functions.iter().map(|it| &it.name).chain(procedures.iter().map(|it| &it.name)))?;
        distinct(facts.iter().filter_map(|fact| fact.name.as_ref()))?;
        for (index, function) in functions.iter().enumerate() {
            self.symbols.function_names.insert(function.name.text.clone(), index);
            self.symbols.results.push(None);
            self.symbols.functions.push(Effects::default());
            distinct(function.parameters.iter().map(|it| &it.name))?;
            self.parameters(&function.parameters, Storage::Bound);
        }
        for (index, Procedure { name, parameters, result, .. }) in procedures.iter().enumerate() {
            self.symbols.procedure_names.insert(name.text.clone(), index);
            distinct(parameters.iter().map(|it| &it.name).chain(result))?;
            self.parameters(parameters, Storage::Local);
            if let Some(result) = result {
                self.define(result, Storage::Local, Some(Type::Integer));
            }
        }
        while self.infer_results() {}
        Ok(())
    }

    fn parameters(&mut self, parameters: &[Parameter], storage: Storage) {
        for Parameter { name, is_array } in parameters {
            self.define(name, storage, Some(if *is_array { Type::Array } else { Type::Integer }));
        }
    }

    fn define(&mut self, name: &Name, storage: Storage, ty: Option<Type>) -> Slot {
        let slot = self.new_variable(Variable { name: name.clone(), storage, ty });
        self.symbols.uses.insert(name.span, slot);
        slot
    }

    fn new_variable(&mut self, variable: Variable) -> Slot {
        self.symbols.variables.push(variable);
        Slot(self.symbols.variables.len() - 1)
    }

    /// Gives whether the shape of some body showed what its function gives.
    fn infer_results(&mut self) -> bool {
        let mut is_new = false;
        for (index, function) in self.file.functions.iter().enumerate() {
            if self.symbols.results[index].is_none() {
                self.symbols.results[index] = function.body.as_ref().and_then(|it| self.shape(it));
                is_new |= self.symbols.results[index].is_some();
            }
        }
        is_new
    }

    /// An uninterpreted function gives what its uses need, so bodies of unknown type come last.
    fn functions(&mut self) -> Result {
        let mut pending: Vec<_> = self.file.functions.iter().enumerate().rev().collect();
        while !pending.is_empty() {
            let is_known = |index: usize| self.symbols.results[index].is_some();
            let at = pending.iter().rposition(|it| is_known(it.0)).unwrap_or(pending.len() - 1);
            let (index, function) = pending.remove(at);
            let Some(body) = &function.body else { continue };
            let result = self.symbols.results[index].or(self.shape(body)).unwrap_or(Type::Integer);
            self.symbols.results[index] = Some(result);
            self.scope = function.parameters.iter().map(|it| self.symbols.slot(&it.name)).collect();
            self.effects = Effects::default();
            self.expect(body, result)?;
            self.symbols.functions[index] = take(&mut self.effects);
        }
        Ok(())
    }

    fn procedure(&mut self, procedure: &'f Procedure) -> Result {
        let Specification { requires, ensures, modifies, variant } = &procedure.specification;
        self.result = procedure.result.as_ref().map(|name| self.symbols.slot(name));
        let parameters = procedure.parameters.iter().map(|it| self.symbols.slot(&it.name));
        self.scope = parameters.chain(self.result).collect();
        requires.iter().try_for_each(|it| self.expect_in(Context::Start, it, Type::Bool))?;
        ensures.iter().try_for_each(|it| self.expect_in(Context::Annotation, it, Type::Bool))?;
        variant.iter().try_for_each(|it| self.expect_in(Context::Start, it, Type::Integer))?;
        for name in modifies.iter().flat_map(|(names, _)| names) {
            self.variable(name)?;
        }
        self.statements(&procedure.body)?;
        self.symbols.routines.push(take(&mut self.effects));
        Ok(())
    }

    /// Settles what depends on the whole file.
    fn finish(mut self) -> Result<Symbols> {
        for (name, measure) in take(&mut self.measure_names) {
            let global = self.globals.get(&*name.text).copied();
            self.symbols.uses.insert(name.span, global.unwrap_or(measure));
            self.give_type(name, Type::Integer)?;
        }
        let mut pending = take(&mut self.compared);
        loop {
            let count = pending.len();
            for pair in take(&mut pending) {
                let known = |name: &&Name| self.symbols.variable(self.symbols.slot(name)).ty;
                match pair.iter().find_map(known) {
                    Some(ty) => pair.iter().try_for_each(|name| self.give_type(name, ty))?,
                    None => pending.push(pair),
                }
            }
            if pending.len() == count {
                return Ok(self.symbols);
            }
        }
    }
}
