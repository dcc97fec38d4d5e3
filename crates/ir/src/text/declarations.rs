//! Reading a program, and all of it that is outside procedures.

use quod_logic::{Term, Terms};
use rustc_hash::FxHashMap;

use super::line::{Line, Parsed};
use super::names::name_of;
use super::{ParseError, VERSIONS};
use crate::*;

pub(super) type Labels<I> = FxHashMap<String, I>;

#[derive(Default)]
pub(super) struct Parser {
    pub program: Program,
    pub terms: Terms,
    pub variables: FxHashMap<(Option<ProcedureId>, String), VariableId>,
    pub procedures: Labels<ProcedureId>,
    pub functions: Labels<FunctionId>,
    pub checks: Labels<CheckId>,
    pub inputs: Labels<InputId>,
    pub sites: Labels<SiteId>,
    pub statics: Labels<StaticId>,
    pub lets: Labels<Term>,
    pub scope: Option<ProcedureId>,
}

pub(super) fn define<I>(labels: &mut Labels<I>, label: String, id: I) -> Parsed {
    let cause = format!("`{label}` is defined twice");
    labels.insert(label, id).map_or(Ok(()), |_| Err(cause))
}

pub(super) fn find<I: Copy>(labels: &Labels<I>, what: &str, line: &mut Line) -> Parsed<I> {
    let label = line.name()?;
    labels.get(&label).copied().ok_or_else(|| format!("there is no {what} `{label}`"))
}

/// Reads all of one line.
pub(super) fn whole<T>(
    line: &mut Line,
    read: impl FnOnce(&mut Line) -> Parsed<T>,
) -> Result<T, ParseError> {
    let result = read(line).and_then(|value| line.finish().map(|()| value));
    result.map_err(|cause| ParseError { line: line.number, cause })
}

/// Reads the text form. What it gives may still fail [`validate`].
pub fn parse(text: &str) -> Result<Program, ParseError> {
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let line = Line::new(number, text).map_err(|cause| ParseError { line: number, cause })?;
        lines.extend(Some(line).filter(|line| !line.is_empty()));
    }
    let Some((first, rest)) = lines.split_first_mut() else {
        return Err(ParseError { line: 1, cause: "expected `quod-ir 2`".into() });
    };
    whole(first, |line| {
        line.expect("quod-ir")?;
        line.take("version 1 or 2", |token| VERSIONS.contains(&&*token.text).then_some(()))
    })?;
    let mut parser = Parser::default();
    parser.program.pointer_width = 64;
    let is_heading = |line: &Line| line.has(0, "procedure") && !line.has(1, "=");
    let (declarations, procedures) =
        rest.split_at_mut(rest.iter().position(is_heading).unwrap_or(rest.len()));
    let mut procedures: Vec<_> = procedures.chunk_by_mut(|_, next| !is_heading(next)).collect();
    // A procedure or a logic function may be named before it is read.
    for (id, lines) in (0..).zip(&procedures) {
        let mut line = lines[0].clone();
        let label = line.expect("procedure").and_then(|()| line.name());
        let defined =
            label.and_then(|label| define(&mut parser.procedures, label, ProcedureId(id)));
        defined.map_err(|cause| ParseError { line: line.number, cause })?;
    }
    for (id, line) in (0..).zip(declarations.iter().filter(|line| line.has(0, "logic"))) {
        let mut line = line.clone();
        let label = line.expect("logic").and_then(|()| line.name());
        let defined = label.and_then(|label| define(&mut parser.functions, label, FunctionId(id)));
        defined.map_err(|cause| ParseError { line: line.number, cause })?;
    }
    for line in declarations {
        whole(line, |line| parser.declaration(line))?;
    }
    for lines in &mut procedures {
        whole(&mut lines[0], |line| parser.heading(line))?;
    }
    for (id, lines) in (0..).zip(procedures) {
        parser.body(ProcedureId(id), lines)?;
    }
    Ok(Program { terms: parser.terms.into_table(), ..parser.program })
}

impl Parser {
    fn declaration(&mut self, line: &mut Line) -> Parsed {
        let align =
            |line: &mut Line| Parsed::Ok(line.optional("align", Line::integer)?.unwrap_or(1));
        match &*line.name()? {
            "target" => {
                self.program.target = line.name()?;
                let width = |text: &str| text.parse().ok().filter(|width| (8..=64).contains(width));
                self.program.pointer_width =
                    line.take("a width from 8 to 64", |token| width(&token.text))?;
                self.program.is_big_endian = line.eat("big-endian");
            }
            "leak-rule" => self.program.leak_rule = line.keyword()?,
            "file" => {
                self.program
                    .sources
                    .files
                    .push(SourceFile { path: line.name()?.into(), text: String::new() });
            }
            "check" => {
                let (label, kind) = (line.name()?, line.keyword()?);
                self.check(label, kind, line)?;
            }
            "input" => {
                let (label, shown) = (line.name()?, line.keyword()?);
                let origin = match &*line.name()? {
                    "call" => Origin::Call(line.name()?),
                    "allocation-fails" => Origin::AllocationFails(line.name()?),
                    "parameter" => Origin::Parameter,
                    "global" => Origin::Global,
                    "unwritten" => Origin::Unwritten,
                    "volatile" => Origin::Volatile,
                    "internal" => Origin::Internal,
                    other => return Err(format!("`{other}` is not an origin")),
                };
                let input =
                    Input { name: name_of(&label).into(), origin, shown, span: self.span(line)? };
                define(&mut self.inputs, label, self.program.inputs.push(input))?;
            }
            "site" => {
                let label = line.name()?;
                let site = Site {
                    name: name_of(&label).into(),
                    storage: line.keyword()?,
                    fill: line.keyword()?,
                    align: align(line)?,
                    leak: line.optional("leak", |line| self.check_named(line))?,
                    span: self.span(line)?,
                };
                define(&mut self.sites, label, self.program.sites.push(site))?;
            }
            "static" => {
                let label = line.name()?;
                let object = Static {
                    name: name_of(&label).into(),
                    size: line.integer()?,
                    fill: line.keyword()?,
                    align: align(line)?,
                    read_only: line.eat("read-only"),
                    span: self.span(line)?,
                    contents: Vec::new(),
                };
                define(&mut self.statics, label, self.program.statics.push(object))?;
            }
            "initial" => {
                let (offset, value) = (line.integer()?, self.term(line, None)?);
                let access = access(line, self.terms.width(value))?;
                let object =
                    self.program.statics.values_mut().last().ok_or("no static comes before it")?;
                object.contents.push(Initial { offset, access, value });
            }
            "entry" => {
                let name = line.clone().name()?;
                let entry = Entry {
                    harness: find(&self.procedures, "procedure", line)?,
                    function: line.optional("function", Line::name)?.unwrap_or(name),
                    initial_statics: !line.eat("caller-statics"),
                    assumption: line.optional("assuming", Line::name)?,
                    span: None,
                };
                let id = self.program.entries.push(entry);
                let specification = &mut self.program.specification;
                specification
                    .entries_with_precondition
                    .extend(line.eat("precondition").then_some(id));
                if line.eat("lemmas") {
                    specification.lemma_entry = Some(id);
                }
                self.program.entries[id].span = self.span(line)?;
            }
            "trusted" => {
                let trusted =
                    Trusted { kind: line.name()?, text: line.name()?, span: self.span(line)? };
                self.program.trusted.push(trusted);
            }
            "unreached" => self.program.unreached.push(line.name()?),
            "global" => drop(self.declare(line)?),
            other => self.specification(other, line)?,
        }
        Ok(())
    }

    fn heading(&mut self, line: &mut Line) -> Parsed {
        self.scope = Some(ProcedureId::new(self.program.procedures.len()));
        line.expect("procedure")?;
        let procedure = Procedure {
            name: name_of(&line.name()?).into(),
            parameters: line.list(|line| self.declare(line))?,
            result: line.optional("->", Line::sort)?,
            function: line.optional("function", Line::name)?,
            span: self.span(line)?,
            blocks: Table::default(),
        };
        self.program.procedures.push(procedure);
        Ok(())
    }

    /// `name sort [as representation] [align N]`.
    pub(super) fn declare(&mut self, line: &mut Line) -> Parsed<VariableId> {
        let (label, sort, shown) =
            (line.name()?, line.sort()?, line.optional("as", Line::keyword)?);
        if self.variable(&label).is_ok() {
            return Err(format!("`{label}` is defined twice"));
        }
        let variable = Variable { name: name_of(&label).into(), sort, owner: self.scope, shown };
        let id = self.program.variables.push(variable);
        if let Some(align) = line.optional("align", Line::integer)? {
            self.program.specification.pointer_alignment.insert(id, align);
        }
        self.variables.insert((self.scope, label), id);
        Ok(id)
    }

    pub(super) fn variable(&self, label: &str) -> Parsed<VariableId> {
        let found = [self.scope, None]
            .into_iter()
            .find_map(|scope| self.variables.get(&(scope, label.into())));
        found.copied().ok_or_else(|| format!("there is no variable `{label}`"))
    }

    /// A name of the form `function.kind.N` declares its check, if nothing else has.
    pub(super) fn check_named(&mut self, line: &mut Line) -> Parsed<CheckId> {
        let label = line.name()?;
        if let Some(&check) = self.checks.get(&label) {
            return Ok(check);
        }
        let mut rest = Line::new(line.number, label.rsplit('.').nth(1).unwrap_or_default())?;
        let kind = rest.keyword().map_err(|_| format!("there is no check `{label}`"))?;
        self.check(label, kind, &mut rest)
    }

    fn check(&mut self, label: String, kind: CheckKind, line: &mut Line) -> Parsed<CheckId> {
        let mut field = |key, default: &str| {
            Parsed::Ok(line.optional(key, Line::name)?.unwrap_or(default.into()))
        };
        let check = Check {
            name: name_of(&label).into(),
            kind,
            function: field("function", label.split('.').next().unwrap_or_default())?,
            text: field("text", &label)?,
            failure: field("failure", "the check fails")?,
            span: self.span(line)?.unwrap_or_else(|| self.span_of_line(line.number as u32)),
        };
        let id = self.program.checks.push(check);
        define(&mut self.checks, label, id).map(|()| id)
    }

    /// A check must have a place, so one with no span gets that of its own line.
    fn span_of_line(&mut self, line: u32) -> SpanId {
        let sources = &mut self.program.sources;
        if sources.files.is_empty() {
            sources.files.push(SourceFile { path: "ir".into(), text: String::new() });
        }
        sources.spans.push(Span { file: FileId(0), line, column: 1, end_line: line, end_column: 1 })
    }

    pub(super) fn span(&mut self, line: &mut Line) -> Parsed<Option<SpanId>> {
        let read = |text: &str| {
            let numbers: Option<Vec<u32>> =
                text.split([':', '-']).map(|n| n.parse().ok()).collect();
            let [file, line, column, end_line, end_column] = numbers?[..] else { return None };
            let file = FileId(file);
            self.program.sources.files.get(file).map(|_| Span {
                file,
                line,
                column,
                end_line,
                end_column,
            })
        };
        let what = "a span in a declared file, such as 0:3:5-3:9";
        let span = line.optional("at", |line| line.take(what, |token| read(&token.text)))?;
        Ok(span.map(|span| self.program.sources.spans.push(span)))
    }
}

pub(super) fn access(line: &mut Line, width: u32) -> Parsed<Access> {
    Ok(Access { shift: line.optional("shift", Line::integer)?.unwrap_or(0), width: width as u8 })
}
