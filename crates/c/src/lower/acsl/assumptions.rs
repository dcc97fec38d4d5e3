//! Assumptions that are formulas: `assumed`, the results that name them, and `no-aliasing`.

use quod_c_syntax::acsl::{self, Clause};
use quod_c_syntax::tree::{Definition, StmtId, Storage, SymbolId};
use quod_c_syntax::types::Qualifiers;
use quod_c_syntax::{Error, Name, Span};
use quod_ir::*;
use quod_logic::{Sort, Term};

use super::build::{any, equal, implies, not};
use super::state::View;
use super::translator::{Capture, Translator};
use crate::compiled::Made;
use crate::lower::Lowerer;
use crate::lower::globals::Global;
use crate::shape::Shape;

impl<'a> Lowerer<'a> {
    /// Names are the whole program's, so a result may name an assumption that comes later.
    pub fn declare_assumptions(&mut self) -> Result<(), Error> {
        let (tree, sources) = (self.user, &self.user.sources);
        let mut clauses: Vec<_> = tree.acsl.assertions.iter().collect();
        clauses.sort_by_key(|(_, clause)| clause.span);
        for &(&statement, clause) in &clauses {
            let Some((name, span)) = clause.assumed_as else { continue };
            let place = self.span_id(clause.span);
            if let Some(earlier) = self.program.stated_assumption(&tree[name]) {
                // Each unit that includes a header has a copy of its functions.
                let spans = &self.program.sources.spans;
                let first = spans[self.program.assumptions[earlier].span];
                if first == spans[place] {
                    continue;
                }
                let message = format!("there is already an assumption `{}`", &tree[name]);
                let help = format!("it is on line {}; give each a name of its own", first.line);
                return Err(sources.error(span, message).with_help(help));
            }
            let text = self.clause_text(clause.span);
            let text = text.strip_prefix("assumed").unwrap_or(&text).trim().to_owned();
            let place = (self.function_around(span), place);
            let (id, _) = self.program.add_marked_assumption(Err(&tree[name]), place, text, None);
            self.origins.assumptions.insert(id, Made::Stated(statement));
        }
        let contracts = tree.acsl.contracts.iter().chain(tree.acsl.statement_contracts.values());
        let ensures = contracts.flat_map(|it| &it.behaviors).flat_map(|it| &it.ensures);
        let decorated = clauses.into_iter().map(|(_, clause)| clause).chain(ensures);
        decorated.flat_map(|it| it.verified.iter().flatten()).try_for_each(|&it| self.track(it))
    }

    fn function_around(&self, span: Span) -> &'a str {
        let mut symbols = self.user.symbols().map(|(_, symbol)| symbol);
        let around = symbols.find(|symbol| {
            matches!(&symbol.definition, Definition::Function(it) if it.span.to(span) == it.span)
        });
        around.map_or("", |symbol| &self.user[symbol.name])
    }

    fn track(&mut self, (name, span): (Name, Span)) -> Result<(), Error> {
        let name = &self.user[name];
        let Some(id) = self.program.stated_assumption(name) else {
            let error = self.user.sources.error(span, format!("there is no assumption `{name}`"));
            return Err(error.with_help(format!("state it with `//@ assumed P as {name};`")));
        };
        self.annotations.broken.entry(id).or_insert_with(|| {
            let name = format!("{name}.broken");
            self.program.variables.push(Variable {
                name,
                sort: Sort::Bool,
                owner: None,
                shown: None,
            })
        });
        Ok(())
    }

    /// `a := a && P`.
    pub(super) fn assumed(&mut self, statement: StmtId, name: Name) {
        let clause = &self.tree.acsl.assertions[&statement];
        let id = self.program.stated_assumption(&self.tree[name]).expect("it is declared");
        let marker = self.program.assumptions[id].marker().expect("it is marked");
        let formula = self.applied(&self.frame.notes.view.clone(), clause.span, |it| {
            implies(it.applies(&clause.behaviors), it.term(clause.predicate))
        });
        let Some(&broken) = self.annotations.broken.get(&id) else {
            return self.emit(Action::Annotation(Annotation::Evaluate { target: marker, formula }));
        };
        let target = self.temporary(Sort::Bool);
        self.emit(Action::Annotation(Annotation::Evaluate { target, formula: formula.clone() }));
        self.emit(Action::Annotation(Annotation::Evaluate { target: marker, formula }));
        self.assign(broken, self.terms.or(self.read(broken), self.terms.not(self.read(target))));
    }

    /// Assumes that each result of `clause` is right, just before it is judged as `check`.
    pub(super) fn trust_results(
        &mut self,
        (check, clause): (CheckId, &Clause),
        view: &View,
        translate: impl FnOnce(&mut Translator<'_, 'a>) -> Formula,
    ) {
        if clause.verified.is_empty() {
            return;
        }
        let (terms, mut is_covered) = (self.terms, Term::FALSE);
        for names in &clause.verified {
            let ids =
                names.iter().filter_map(|it| self.program.stated_assumption(&self.user[it.0]));
            let result = (check, ids.collect::<Vec<_>>());
            let broken = result.1.iter().map(|id| self.read(self.annotations.broken[id]));
            is_covered = terms.or(is_covered, terms.not(terms.any(broken)));
            if !self.program.given_results.contains(&result) {
                self.program.given_results.push(result);
            }
        }
        self.trust_at("verified", self.clause_text(clause.span), clause.span);
        self.when(is_covered, |this| this.judge(Role::Assume, view, [clause.span; 2], translate));
    }

    /// At the start of a function with a contract: no two of its pointers lead into one object, nor
    /// into a global that it names. Two that only read cannot disturb each other.
    pub(super) fn assume_no_aliasing(&mut self, function: SymbolId, view: &View) {
        let tree = self.user;
        let Definition::Function(definition) = &tree[function].definition else { return };
        if !self.makes(Compromise::NoAliasing) {
            return;
        }
        let is_data = |id: SymbolId| {
            tree.types.pointee(tree[id].ty).is_some_and(|to| !tree.types.is_function(to))
        };
        let only_reads = |id: SymbolId| {
            let pointee = tree.types.pointee(tree[id].ty);
            pointee.is_some_and(|to| tree.types.qualifiers(to).contains(Qualifiers::CONST))
        };
        let arguments = definition.parameters.iter().zip(view.parameters.iter());
        let pointers =
            arguments.filter(|&(&id, &(_, shape))| shape == Shape::Pointer && is_data(id));
        let pointers: Vec<_> = pointers.map(|(&id, &(term, _))| (id, term)).collect();
        let mut globals = self.surveys.get(tree, function).uses.clone();
        globals.retain(|&id| tree[id].storage == Storage::Static && !self.is_constant(id));
        globals.sort();
        globals.dedup();
        let name = |id: SymbolId| &tree[tree[id].name];
        let capture = |it: &mut Translator, (id, term): (SymbolId, Term)| {
            let ty = it.lowerer.logic_type(acsl::Type::C(tree.types.unqualified(tree[id].ty)));
            it.capture(Capture::Value(term), name(id), ty)
        };
        let is_null = |pointer: &Formula| equal(pointer.clone(), Node::Null.into());
        let base = |pointer: &Formula| Formula::from(Node::Base(pointer.clone()));
        for (index, &first) in pointers.iter().enumerate() {
            for &second in &pointers[index + 1..] {
                if only_reads(first.0) && only_reads(second.0) {
                    continue;
                }
                let text = format!(
                    "{} and {} point into different objects",
                    name(first.0),
                    name(second.0)
                );
                self.assume_apart(function, [first.0, second.0], text, view, |it| {
                    let [a, b] = [first, second].map(|pointer| capture(it, pointer));
                    any([is_null(&a), is_null(&b), not(equal(base(&a), base(&b)))])
                });
            }
            for &global in &globals {
                let Global::Object(object) = self.global(self.links.resolve(global)) else {
                    continue;
                };
                let text = format!("{} does not point into {}", name(first.0), name(global));
                self.assume_apart(function, [first.0, global], text, view, |it| {
                    let pointer = capture(it, first);
                    any([
                        is_null(&pointer),
                        not(equal(base(&pointer), Node::Static(object).into())),
                    ])
                });
            }
        }
    }

    fn assume_apart(
        &mut self,
        function: SymbolId,
        pair: [SymbolId; 2],
        text: String,
        view: &View,
        translate: impl FnOnce(&mut Translator<'_, 'a>) -> Formula,
    ) {
        let (made, span) = (Made::Apart(function, pair), self.user[function].span);
        let target = self.marker((Compromise::NoAliasing, made), span, text, None);
        let formula = self.applied(view, span, translate);
        self.emit(Action::Annotation(Annotation::Evaluate { target, formula }));
    }
}
