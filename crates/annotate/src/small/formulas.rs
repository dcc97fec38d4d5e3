//! Formulas in While.

use quod_ir::{Formula, Node, Operator, Program, Quantifier, Time, Type, VariableId};
use quod_while::syntax::File;

use crate::printer::{Dialect, Printer};
use crate::text::{Level, Text};

pub struct Words<'a> {
    pub program: &'a Program,
    pub file: &'a File,
}

impl Dialect for Words<'_> {
    const TRUTH: [&'static str; 2] = ["false", "true"];
    const EQUALS: &'static str = "=";
    const IMPLIES: &'static str = "->";
    const EQUIVALES: &'static str = "<->";

    fn name(&self, variable: VariableId) -> Option<String> {
        let variable = &self.program.variables[variable];
        variable.shown.map(|_| variable.name.clone())
    }

    fn is_taken(&self, name: &str) -> bool {
        self.program.variables.values().any(|it| it.name == name)
            || self.file.functions.iter().any(|it| it.name.text == name)
            || self.file.procedures.iter().any(|it| it.name.text == name)
    }

    fn at(term: &Text, time: Time) -> Option<Text> {
        (time == Time::Pre).then(|| Text::atom(format!("old({term})")))
    }

    fn binding(quantifier: Quantifier, variables: &[(String, Type)]) -> Option<String> {
        let names =
            variables.iter().map(|(name, ty)| (*ty == Type::Integer).then_some(name.as_str()));
        let word = if quantifier == Quantifier::Forall { "forall" } else { "exists" };
        Some(format!("{word} {} :", names.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    fn conditional(parts: [Text; 3]) -> Text {
        let [condition, then, otherwise] = parts;
        let (then, otherwise) = (then.within(Level::Sum), otherwise.within(Level::Sum));
        Text::new(
            format!("if {} then {then} else {otherwise}", condition.within(Level::Disjunction)),
            Level::Whole,
        )
    }

    fn other(printer: &mut Printer<'_, Self>, formula: &Formula) -> Option<Text> {
        match &*formula.node {
            Node::Binary(Operator::Element, array, index) => {
                let array = printer.text(array)?.within(Level::Postfix);
                Some(Text::atom(format!("{array}[{}]", printer.text(index)?)))
            }
            Node::Apply { function, arguments, .. } => {
                let mut arguments = printer.each(arguments)?;
                let logic = &printer.program.specification.logic;
                let Some(declared) = printer.dialect.file.functions.get(function.0 as usize) else {
                    // The one function that is built in.
                    return Some(Text::new(
                        format!("{}!", arguments.first()?.within(Level::Postfix)),
                        Level::Prefix,
                    ));
                };
                // The variables that its body mentions are passed too, and cannot be named at a use.
                let count = declared.parameters.len();
                let mut mentioned = logic.functions[*function].parameters[count..]
                    .iter()
                    .zip(arguments.split_off(count));
                let are_current = mentioned
                    .all(|(&binder, value)| logic.binders[binder].name == value.to_string());
                are_current
                    .then(|| Text::atom(format!("{}({})", declared.name, Text::list(arguments))))
            }
            _ => printer.quotient(formula),
        }
    }
}
