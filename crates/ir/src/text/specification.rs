//! Reading logic declarations, contracts, and the statements that apply formulas.

use quod_logic::Sort;

use super::declarations::{Parser, find};
use super::formulas::{label, logic_type};
use super::line::{Line, Parsed};
use super::names::name_of;
use crate::*;

fn labels(line: &mut Line) -> Parsed<u32> {
    Ok(line.optional("labels", Line::integer)?.unwrap_or(0))
}

pub(super) fn snapshot(line: &mut Line) -> Parsed<SnapshotId> {
    let number = |text: &str| text.strip_prefix('s')?.parse().ok().map(SnapshotId);
    line.take("a snapshot such as s0", |token| number(&token.text))
}

impl Parser {
    /// The rest of a declaration that starts with `keyword`.
    pub(super) fn specification(&mut self, keyword: &str, line: &mut Line) -> Parsed {
        let specification = &mut self.program.specification;
        match keyword {
            "lemmas-on-demand" => specification.lemmas_on_demand = true,
            "access-alignment" => specification.access_alignment = line.integer()?,
            "abstract-type" => {
                specification.logic.abstract_types.push(name_of(&line.name()?).into())
            }
            "logic" => self.function(line)?,
            "case" => {
                let (name, labels) = (name_of(&line.name()?).into(), labels(line)?);
                let case = Case { name, labels, formula: self.closed(line)? };
                match self.program.specification.logic.functions.values_mut().last() {
                    Some(Function { meaning: Meaning::Inductive(cases), .. }) => cases.push(case),
                    _ => return Err("no inductive predicate comes before it".into()),
                }
            }
            "fact" => {
                let fact = Fact {
                    name: name_of(&line.name()?).into(),
                    check: line.optional("check", |line| self.check_named(line))?,
                    is_usable: !line.eat("unusable"),
                    labels: labels(line)?,
                    formula: self.closed(line)?,
                    span: self.span(line)?,
                };
                self.program.specification.logic.facts.push(fact);
            }
            "contract" => {
                let wrapper = find(&self.procedures, "procedure", line)?;
                let body =
                    line.expect("body").and_then(|()| find(&self.procedures, "procedure", line))?;
                let calls =
                    line.optional("calls", |line| line.list(|line| self.check_named(line)))?;
                let contract = Contract {
                    body,
                    calls: calls.unwrap_or_default(),
                    is_trusted: line.eat("trusted"),
                    has_result_place: line.eat("result-place"),
                    terminates: line.optional("terminates", |line| self.check_named(line))?,
                };
                self.program.specification.contracts.insert(wrapper, contract);
            }
            other => self.cycles(other, line)?,
        }
        Ok(())
    }

    fn cycles(&mut self, keyword: &str, line: &mut Line) -> Parsed {
        match keyword {
            "cycles-checked" => self.program.cycles.are_checked = true,
            "hidden" | "conditional" => {
                let (check, cycles) = (self.check_named(line)?, &mut self.program.cycles);
                let set =
                    if keyword == "hidden" { &mut cycles.hidden } else { &mut cycles.conditional };
                set.insert(check);
            }
            "ends" => {
                let check = self.check_named(line)?;
                let procedure = |line: &mut Line| find(&self.procedures, "procedure", line);
                let repetition = match &*line.name()? {
                    "loop" => Repetition::Loop(procedure(line)?, BlockId(line.integer()?)),
                    "recursion" => Repetition::Recursion(procedure(line)?),
                    "construct" => Repetition::Construct(self.check_named(line)?),
                    other => return Err(format!("`{other}` is not something that ends")),
                };
                self.program.cycles.checks.insert(check, repetition);
            }
            other => return Err(format!("`{other}` is not a declaration")),
        }
        Ok(())
    }

    /// `= formula`, with no variable in scope.
    fn closed(&mut self, line: &mut Line) -> Parsed<Formula> {
        line.expect("=").and_then(|()| self.formula(line, &mut Vec::new(), 0))
    }

    fn function(&mut self, line: &mut Line) -> Parsed {
        let scope = &mut Vec::new();
        let (name, parameters) = (name_of(&line.name()?).into(), self.binders(line, scope)?);
        let (result, labels) = (line.expect("->").and_then(|()| logic_type(line))?, labels(line)?);
        let meaning = if line.eat("=") {
            Meaning::Defined(self.formula(line, scope, 0)?)
        } else if line.eat("inductive") {
            Meaning::Inductive(Vec::new())
        } else {
            let read = |line: &mut Line| Ok((label(line)?, self.region(line, scope, 0)?));
            Meaning::Declared { reads: line.optional("reads", |line| line.list(read))? }
        };
        let function =
            Function { name, labels, parameters, result, meaning, span: self.span(line)? };
        self.program.specification.logic.functions.push(function);
        Ok(())
    }

    pub(super) fn role(&mut self, line: &mut Line) -> Parsed<Role> {
        let with_check = match &*line.name()? {
            "assume" => return Ok(Role::Assume),
            "precondition" => return Ok(Role::Precondition),
            "given" => return Ok(Role::Given),
            "assert" => Role::Assert,
            "observe" => Role::Observe,
            "claim" => Role::Claim,
            "invariant" => Role::Invariant,
            "variant" => Role::Variant,
            "cut" => Role::Cut,
            other => return Err(format!("`{other}` is not a role")),
        };
        self.check_named(line).map(with_check)
    }

    pub(super) fn applied(&self, line: &mut Line) -> Parsed<Applied> {
        let logic = &self.program.specification.logic;
        let function = find(&self.functions, "logic function", line)?;
        let parameters = logic.functions.get(function).into_iter().flat_map(|it| &it.parameters);
        let mut sorts = parameters.map(|&parameter| match logic.binders[parameter].ty {
            Type::Integer => Some(Sort::Int),
            Type::Machine { bits: bits @ 1..=128, .. } => Some(Sort::Bits(bits)),
            _ => None,
        });
        let arguments = line.list(|line| self.term(line, sorts.next().flatten()))?;
        let moment = |line: &mut Line| match line.eat("now") {
            true => Ok(Moment::Now),
            false => snapshot(line).map(Moment::Snapshot),
        };
        let moments = line.optional("in", |line| line.list(moment))?.unwrap_or_default();
        Ok(Applied { function, moments, arguments })
    }
}
