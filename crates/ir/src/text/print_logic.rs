//! The specification, its formulas and the statements that apply them, as text.

use std::fmt::{Formatter, Result};

use super::names::{Keyword, machine, spelled};
use super::print::{Printer, label, optional, shifted};
use crate::*;

/// The binders in scope, outermost first, with their labels.
type Scope = Vec<(BinderId, String)>;

fn labelled(count: u32) -> String {
    optional("labels", Some(count).filter(|&count| count > 0))
}

impl Printer<'_> {
    pub(super) fn specification(&self, f: &mut Formatter<'_>) -> Result {
        let specification = &self.program.specification;
        if specification.lemmas_on_demand {
            writeln!(f, "lemmas-on-demand")?;
        }
        if specification.access_alignment > 0 {
            writeln!(f, "access-alignment {}", specification.access_alignment)?;
        }
        for name in &specification.logic.abstract_types {
            writeln!(f, "abstract-type {}", spelled(name, 1))?;
        }
        for (id, function) in specification.logic.functions.iter() {
            self.function(f, id, function)?;
        }
        for fact in &specification.logic.facts {
            let (name, labels) = (spelled(&fact.name, 1), labelled(fact.labels));
            let check = optional("check", fact.check.map(|check| label(&self.checks, check)));
            let unusable = if fact.is_usable { "" } else { " unusable" };
            let (formula, at) = (self.formula(&fact.formula, &mut Vec::new()), self.at(fact.span));
            writeln!(f, "fact {name}{check}{unusable}{labels} = {formula}{at}")?;
        }
        for (&wrapper, contract) in &specification.contracts {
            let [wrapper, body] = [wrapper, contract.body].map(|id| label(&self.procedures, id));
            let calls: Vec<_> = contract.calls.iter().map(|&id| label(&self.checks, id)).collect();
            let trusted = if contract.is_trusted { " trusted" } else { "" };
            let place = if contract.has_result_place { " result-place" } else { "" };
            let terminates =
                optional("terminates", contract.terminates.map(|id| label(&self.checks, id)));
            let calls = calls.join(", ");
            writeln!(
                f,
                "contract {wrapper} body {body} calls ({calls}){trusted}{place}{terminates}"
            )?;
        }
        self.cycles(f)
    }

    fn cycles(&self, f: &mut Formatter<'_>) -> Result {
        let cycles = &self.program.cycles;
        if cycles.are_checked {
            writeln!(f, "cycles-checked")?;
        }
        for (&check, &repetition) in &cycles.checks {
            let what = match repetition {
                Repetition::Loop(id, head) => {
                    format!("loop {} {}", label(&self.procedures, id), head.0)
                }
                Repetition::Recursion(id) => format!("recursion {}", label(&self.procedures, id)),
                Repetition::Construct(it) => format!("construct {}", label(&self.checks, it)),
            };
            writeln!(f, "ends {} {what}", label(&self.checks, check))?;
        }
        for (keyword, checks) in [("hidden", &cycles.hidden), ("conditional", &cycles.conditional)]
        {
            checks
                .iter()
                .try_for_each(|&it| writeln!(f, "{keyword} {}", label(&self.checks, it)))?;
        }
        Ok(())
    }

    fn function(&self, f: &mut Formatter<'_>, id: FunctionId, function: &Function) -> Result {
        let scope = &mut Vec::new();
        let (name, parameters) = (&self.functions[id], self.bind(&function.parameters, scope));
        let (result, labels) = (type_name(function.result), labelled(function.labels));
        let meaning = match &function.meaning {
            Meaning::Defined(body) => format!(" = {}", self.formula(body, scope)),
            Meaning::Inductive(_) => " inductive".into(),
            Meaning::Declared { reads: None } => String::new(),
            Meaning::Declared { reads: Some(reads) } => {
                let read = |(Label(label), region): &(Label, Region)| {
                    format!("L{label} {}", self.region(region, scope))
                };
                format!(" reads ({})", reads.iter().map(read).collect::<Vec<_>>().join(", "))
            }
        };
        let at = self.at(function.span);
        writeln!(f, "logic {name}{parameters} -> {result}{labels}{meaning}{at}")?;
        if let Meaning::Inductive(cases) = &function.meaning {
            for Case { name, labels, formula } in cases {
                let formula = self.formula(formula, &mut Vec::new());
                writeln!(f, "  case {}{} = {formula}", spelled(name, 1), labelled(*labels))?;
            }
        }
        Ok(())
    }

    /// `listed` is the text of its arguments.
    pub(super) fn annotation(&self, annotation: &Annotation, listed: &str) -> String {
        let applied = |Applied { function, moments, .. }: &Applied| {
            let moment = |moment: &Moment| match moment {
                Moment::Now => "now".into(),
                Moment::Snapshot(SnapshotId(number)) => format!("s{number}"),
            };
            let moments = moments.iter().map(moment).collect::<Vec<String>>().join(", ");
            let moments = optional("in", (!moments.is_empty()).then(|| format!("({moments})")));
            format!("{}({listed}){moments}", label(&self.functions, *function))
        };
        match annotation {
            Annotation::Judge { formula, role } => {
                let check = role.check().map(|check| label(&self.checks, check) + " ");
                let role = format!("{role:?}").to_lowercase();
                let role = role.split('(').next().unwrap_or_default();
                format!("judge {role} {}{}", check.unwrap_or_default(), applied(formula))
            }
            Annotation::Evaluate { formula, .. } => format!("evaluate {}", applied(formula)),
            Annotation::Snapshot(SnapshotId(number)) => format!("snapshot s{number}"),
            Annotation::Overwrite { frame, input } => {
                format!("overwrite {} {}", label(&self.inputs, *input), applied(frame))
            }
        }
    }

    /// Puts the binders in scope, and gives their declarations.
    fn bind(&self, binders: &[BinderId], scope: &mut Scope) -> String {
        let table = &self.program.specification.logic.binders;
        let declare = |&id: &BinderId| {
            let Some(Binder { name, ty }) = table.get(id) else { return format!("?{}", id.0) };
            let namesakes = scope.iter().filter(|(other, _)| table[*other].name == *name).count();
            let label = spelled(name, namesakes as u32 + 1);
            scope.push((id, label.clone()));
            format!("{label} {}", type_name(*ty))
        };
        format!("({})", binders.iter().map(declare).collect::<Vec<_>>().join(", "))
    }

    /// The binders, then the formulas in their scope.
    fn scoped(&self, binders: &[BinderId], formulas: &[&Formula], scope: &mut Scope) -> String {
        let outer = scope.len();
        let mut text = self.bind(binders, scope);
        formulas.iter().for_each(|formula| text += &format!(" {}", self.formula(formula, scope)));
        scope.truncate(outer);
        text
    }

    fn region(&self, region: &Region, scope: &mut Scope) -> String {
        format!("(region {})", self.scoped(&region.binders, &region.formulas(), scope))
    }

    fn formula(&self, formula: &Formula, scope: &mut Scope) -> String {
        let at = self.at(formula.span);
        let at = at.strip_prefix(' ').unwrap_or_default();
        let atom = |text: String| if at.is_empty() { text } else { format!("(just {text}{at})") };
        let (mut text, operands) = match &*formula.node {
            Node::Bool(value) => return atom(value.to_string()),
            Node::Integer(value) => return atom(value.to_string()),
            Node::Null => return atom("null".into()),
            Node::Static(id) => return atom(format!("@{}", id.object())),
            Node::Variable(id) => {
                let found = scope.iter().rfind(|(other, _)| other == id);
                return atom(found.map_or(format!("?{}", id.0), |(_, label)| label.clone()));
            }
            Node::Let(binder, value, body) => {
                let value = self.formula(value, scope);
                (format!("let {value} {}", self.scoped(&[*binder], &[body], scope)), Vec::new())
            }
            Node::Quantified(quantifier, binders, body) => {
                let rest = self.scoped(binders, &[body], scope);
                (format!("{} {rest}", quantifier.keyword()), Vec::new())
            }
            Node::Unchanged { since, until, except } => {
                let mut text = format!("unchanged L{} L{}", since.0, until.0);
                except.iter().for_each(|it| text += &format!(" {}", self.region(it, scope)));
                (text, Vec::new())
            }
            node => (self.head(node), formula.operands()),
        };
        for operand in operands {
            text += " ";
            text += &self.formula(operand, scope);
        }
        format!("({text}{at})")
    }

    /// What comes before the operands.
    fn head(&self, node: &Node) -> String {
        match node {
            Node::Not(_) => "not".into(),
            Node::Binary(operator, ..) => operator.keyword(),
            Node::Ite(..) => "ite".into(),
            Node::Apply { function, labels, .. } => {
                let labels: Vec<_> = labels.iter().map(|label| format!("L{}", label.0)).collect();
                let labels = (!labels.is_empty()).then(|| format!("({})", labels.join(", ")));
                format!("apply {}{}", label(&self.functions, *function), optional("in", labels))
            }
            Node::Wrap { bits, is_signed, .. } => format!("wrap {}", machine(*bits, *is_signed)),
            Node::Base(_) => "base".into(),
            Node::Offset(_) => "offset".into(),
            Node::Load { label, access, ty, .. } => {
                format!("load L{} {}{}", label.0, type_name(*ty), shifted(*access))
            }
            Node::SizeOf(label, _) => format!("size-of L{}", label.0),
            Node::Bytes { state, label, .. } => format!("{} L{}", state.keyword(), label.0),
            Node::Freeable(label, _) => format!("freeable L{}", label.0),
            Node::Separated(..) => "separated".into(),
            Node::Unmodelled(name, ty) => {
                format!("unmodelled {} {}", spelled(name, 1), type_name(*ty))
            }
            other => unreachable!("{other:?} is an atom, or binds variables"),
        }
    }
}

fn type_name(ty: Type) -> String {
    match ty {
        Type::Bool => "bool".into(),
        Type::Integer => "int".into(),
        Type::Machine { bits, is_signed } => machine(bits, is_signed),
        Type::Pointer { align } => format!("pointer.{align}"),
        Type::Array => "array".into(),
        Type::Abstract(number) => format!("abstract.{number}"),
    }
}
