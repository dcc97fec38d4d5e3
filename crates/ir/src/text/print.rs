//! Programs as text. An id that leads nowhere is printed as `?`, so invalid programs can be read.

use std::fmt::{Display, Formatter, Result};

use quod_logic::{Term, TermTable};
use rustc_hash::FxHashMap;

use super::names::{Keyword, Labeller, quoted};
use super::{MAX_NESTING, VERSIONS};
use crate::*;

/// A part that occurs twice in a term gets a `let` if it is larger than this.
const REPEATED_SIZE: usize = 16;

pub(super) struct Printer<'a> {
    pub program: &'a Program,
    variables: Table<VariableId, String>,
    pub procedures: Table<ProcedureId, String>,
    pub functions: Table<FunctionId, String>,
    pub checks: Table<CheckId, String>,
    pub inputs: Table<InputId, String>,
    sites: Table<SiteId, String>,
    /// The terms that this procedure has named, and the `let` lines that are yet to be written.
    named: FxHashMap<Term, usize>,
    lets: String,
}

fn labels<'a, I: Id, T>(
    table: &'a Table<I, T>,
    name: impl Fn(&'a T) -> &'a str,
) -> Table<I, String> {
    let mut labeller = Labeller::default();
    table.values().map(|item| labeller.label(name(item))).collect()
}

pub(super) fn label<I: Id>(labels: &Table<I, String>, id: I) -> String {
    labels.get(id).cloned().unwrap_or_else(|| format!("?{}", id.index()))
}

/// ` key value`, or nothing.
pub(super) fn optional(key: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" {key} {value}")).unwrap_or_default()
}

pub(super) fn shifted(access: Access) -> String {
    optional("shift", Some(access.shift).filter(|&shift| shift > 0))
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut owned: FxHashMap<Option<ProcedureId>, Vec<VariableId>> = FxHashMap::default();
        self.variables
            .iter()
            .for_each(|(id, variable)| owned.entry(variable.owner).or_default().push(id));
        let owned = |owner| owned.get(&owner).map_or(&[][..], Vec::as_slice);
        let mut printer = Printer {
            program: self,
            variables: self.variables.map(|variable| format!("?{}", variable.name)),
            procedures: labels(&self.procedures, |procedure| &procedure.name),
            functions: labels(&self.specification.logic.functions, |function| &function.name),
            checks: labels(&self.checks, |check| &check.name),
            inputs: labels(&self.inputs, |input| &input.name),
            sites: labels(&self.sites, |site| &site.name),
            named: FxHashMap::default(),
            lets: String::new(),
        };
        printer.declarations(f)?;
        printer.specification(f)?;
        let mut globals = Labeller::default();
        for &id in owned(None) {
            printer.variables[id] = globals.label(&self.variables[id].name);
            writeln!(f, "global {}", printer.declared(id))?;
        }
        for (id, procedure) in self.procedures.iter() {
            let mut locals = owned(Some(id)).to_vec();
            locals.retain(|local| !procedure.parameters.contains(local));
            let mut scope = globals.clone();
            for &local in procedure.parameters.iter().chain(&locals) {
                if let Some(variable) = self.variables.get(local) {
                    printer.variables[local] = scope.label(&variable.name);
                }
            }
            printer.procedure(f, id, &locals)?;
        }
        Ok(())
    }
}

impl Printer<'_> {
    fn declarations(&mut self, f: &mut Formatter<'_>) -> Result {
        let program = self.program;
        let is_unbounded = |it: &Variable| it.sort.is_unbounded();
        let is_new =
            !program.specification.is_empty() || program.variables.values().any(is_unbounded);
        let version = VERSIONS[usize::from(is_new)];
        writeln!(
            f,
            "quod-ir {version}\ntarget {} {}{}",
            quoted(&program.target),
            program.pointer_width,
            if program.is_big_endian { " big-endian" } else { "" }
        )?;
        writeln!(f, "leak-rule {}", program.leak_rule.keyword())?;
        for file in program.sources.files.values() {
            writeln!(f, "file {}", quoted(&file.path.to_string_lossy()))?;
        }
        for (id, check) in program.checks.iter() {
            let [function, text, failure] =
                [&check.function, &check.text, &check.failure].map(|text| quoted(text));
            let (name, kind, at) = (&self.checks[id], check.kind.name(), self.at(Some(check.span)));
            writeln!(
                f,
                "check {name} {kind} function {function} text {text} failure {failure}{at}"
            )?;
        }
        for (id, input) in program.inputs.iter() {
            let origin = match &input.origin {
                Origin::Call(function) => format!("call {}", quoted(function)),
                Origin::AllocationFails(function) => {
                    format!("allocation-fails {}", quoted(function))
                }
                other => format!("{other:?}").to_lowercase(),
            };
            writeln!(
                f,
                "input {} {} {origin}{}",
                self.inputs[id],
                input.shown.keyword(),
                self.at(input.span)
            )?;
        }
        for (id, site) in program.sites.iter() {
            let (storage, fill) = (site.storage.keyword(), site.fill.keyword());
            let leak = optional("leak", site.leak.map(|check| label(&self.checks, check)));
            writeln!(
                f,
                "site {} {storage} {fill} align {}{leak}{}",
                self.sites[id],
                site.align,
                self.at(site.span)
            )?;
        }
        let statics = labels(&program.statics, |object| &object.name);
        for (id, object) in program.statics.iter() {
            let Static { size, align, .. } = object;
            let (fill, at) = (object.fill.keyword(), self.at(object.span));
            let read_only = if object.read_only { " read-only" } else { "" };
            writeln!(
                f,
                "static {} {size} {fill} align {align}{read_only}{at} ; @{}",
                statics[id],
                id.object()
            )?;
            for initial in &object.contents {
                writeln!(
                    f,
                    "  initial {} {}{}",
                    initial.offset,
                    self.term(initial.value),
                    shifted(initial.access)
                )?;
            }
        }
        for (id, entry) in program.entries.iter() {
            let Specification { entries_with_precondition, lemma_entry, .. } =
                &program.specification;
            let required =
                if entries_with_precondition.contains(&id) { " precondition" } else { "" };
            let lemmas = if *lemma_entry == Some(id) { " lemmas" } else { "" };
            let statics = if entry.initial_statics { "" } else { " caller-statics" };
            let assuming = optional("assuming", entry.assumption.as_deref().map(quoted));
            let (function, harness) =
                (quoted(&entry.function), label(&self.procedures, entry.harness));
            writeln!(
                f,
                "entry {harness} function {function}{statics}{assuming}{required}{lemmas}{}",
                self.at(entry.span)
            )?;
        }
        for Trusted { kind, text, span } in &program.trusted {
            writeln!(f, "trusted {} {}{}", quoted(kind), quoted(text), self.at(*span))?;
        }
        program
            .unreached
            .iter()
            .try_for_each(|function| writeln!(f, "unreached {}", quoted(function)))
    }

    fn procedure(
        &mut self,
        f: &mut Formatter<'_>,
        id: ProcedureId,
        locals: &[VariableId],
    ) -> Result {
        let procedure = &self.program.procedures[id];
        self.named.clear();
        let parameters: Vec<_> = procedure.parameters.iter().map(|&id| self.declared(id)).collect();
        let function = optional("function", procedure.function.as_deref().map(quoted));
        let (result, at) = (optional("->", procedure.result), self.at(procedure.span));
        writeln!(
            f,
            "\nprocedure {}({}){result}{function}{at}",
            self.procedures[id],
            parameters.join(", ")
        )?;
        locals.iter().try_for_each(|&local| writeln!(f, "  local {}", self.declared(local)))?;
        for (BlockId(number), block) in procedure.blocks.iter() {
            writeln!(f, "b{number}:")?;
            for statement in &block.statements {
                let text = self.action(&statement.action);
                writeln!(
                    f,
                    "{}  {text}{}",
                    std::mem::take(&mut self.lets),
                    self.at(statement.span)
                )?;
            }
            let term =
                block.exit.term().map(|term| format!(" {}", self.term(term))).unwrap_or_default();
            let text = match block.exit {
                Exit::Goto(target) => format!("goto b{}", target.0),
                Exit::Branch { then, otherwise, .. } => {
                    format!("branch{term} b{} b{}", then.0, otherwise.0)
                }
                Exit::Return(_) => format!("return{term}"),
                Exit::Stop(_) => format!("stop{term}"),
            };
            writeln!(f, "{}  {text}{}", std::mem::take(&mut self.lets), self.at(block.span))?;
        }
        Ok(())
    }

    fn declared(&self, id: VariableId) -> String {
        let Some(variable) = self.program.variables.get(id) else { return format!("?{}", id.0) };
        let shown = optional("as", variable.shown.map(Keyword::keyword));
        let align = optional("align", self.program.specification.pointer_alignment.get(&id));
        format!("{} {}{shown}{align}", self.variables[id], variable.sort)
    }

    pub(super) fn at(&self, span: Option<SpanId>) -> String {
        let Some(span) = span.and_then(|span| self.program.sources.spans.get(span)) else {
            return String::new();
        };
        let Span { file: FileId(file), line, column, end_line, end_column } = span;
        format!("  at {file}:{line}:{column}-{end_line}:{end_column}")
    }

    fn action(&mut self, action: &Action) -> String {
        let mut terms = Vec::new();
        action.for_each_term(|term| terms.push(self.term(term)));
        let (spaced, listed) = (terms.join(" "), terms.join(", "));
        let property = |property: &Property| match *property {
            Property::Holds(_) => spaced.clone(),
            Property::Accessible { write: true, .. } => format!("writable {spaced}"),
            Property::Accessible { write: false, .. } => format!("readable {spaced}"),
            Property::Written { access, .. } => {
                format!("written {spaced} {}{}", access.width, shifted(access))
            }
            Property::Freeable(_) => format!("freeable {spaced}"),
        };
        let text = match action {
            Action::Annotation(annotation) => self.annotation(annotation, &listed),
            Action::Assign { .. } => spaced.clone(),
            Action::Havoc { input, .. } => format!("havoc {}", label(&self.inputs, *input)),
            Action::Assume { property: p, reason } => {
                format!("{} {}", reason.keyword(), property(p))
            }
            Action::Assert { check, property: p } => {
                format!("assert {} {}", label(&self.checks, *check), property(p))
            }
            Action::Call { callee, .. } => {
                format!("call {}({listed})", label(&self.procedures, *callee))
            }
            Action::Allocate { site, .. } => {
                format!("allocate {} {spaced}", label(&self.sites, *site))
            }
            Action::Release { .. } => format!("release {spaced}"),
            Action::Load { access, .. } => format!("load {spaced}{}", shifted(*access)),
            Action::Store { access, .. } => format!("store {spaced}{}", shifted(*access)),
            Action::Copy { .. } => format!("copy {spaced}"),
            Action::Fill { .. } => format!("fill {spaced}"),
            Action::Clobber { input, .. } => {
                format!("clobber {}({listed})", label(&self.inputs, *input))
            }
            Action::SizeOf { .. } => format!("size-of {spaced}"),
            Action::AddressOf { .. } => format!("address-of {spaced}"),
            Action::FromAddress { .. } => format!("from-address {spaced}"),
            Action::Compare { relation, .. } => format!("compare {} {spaced}", relation.keyword()),
            Action::Print { stream, .. } => format!("print {stream} ({listed})"),
        };
        match action.target() {
            Some(target) => format!("{} = {text}", label(&self.variables, target)),
            None => text,
        }
    }

    fn term(&mut self, root: Term) -> String {
        let terms = &self.program.terms;
        if root.index() >= terms.count() {
            return format!("?{root:?}");
        }
        for part in parts_to_name(terms, root, &self.named) {
            let (number, text) = (self.named.len() + 1, self.spelled(part));
            self.lets += &format!("  let ${number} = {text}\n");
            self.named.insert(part, number);
        }
        self.spelled(root)
    }

    fn spelled(&self, term: Term) -> String {
        let alias = |term| self.named.get(&term).map(|number| format!("${number}"));
        self.program.terms.display_with(
            term,
            &|symbol| label(&self.variables, symbol.into()),
            &alias,
        )
    }
}

/// The parts whose names keep the text linear in size and within the nesting limit, operands first.
fn parts_to_name(terms: &TermTable, root: Term, named: &FxHashMap<Term, usize>) -> Vec<Term> {
    let (mut order, mut uses) = (Vec::new(), FxHashMap::<Term, usize>::default());
    let done = |uses: &FxHashMap<_, _>, term| uses.contains_key(&term) || named.contains_key(&term);
    terms.post_order(root, &mut uses, done, |uses, term| {
        terms.kind(term).operands().for_each(|operand| *uses.entry(operand).or_default() += 1);
        uses.insert(term, 0);
        order.push(term);
    });
    let mut sizes = FxHashMap::<Term, usize>::default();
    order.retain(|&term| {
        let size =
            1 + terms.kind(term).operands().map(|a| sizes.get(&a).unwrap_or(&1)).sum::<usize>();
        let is_named = size > if uses[&term] > 1 { REPEATED_SIZE } else { MAX_NESTING / 2 };
        sizes.insert(term, if is_named { 1 } else { size });
        is_named
    });
    order
}
