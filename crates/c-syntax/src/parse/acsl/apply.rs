//! Applications of logic functions, and the choice among overloads.

use super::{Overload, Parser, Result, Value, Wanted};
use crate::acsl::*;
use crate::lex::Tok;
use crate::{Error, Name, Span};

impl Parser<'_> {
    pub(super) fn application(&mut self) -> Result<Value> {
        let start = self.at;
        let (name, _) = self.identifier()?;
        let mut states = self.label_arguments()?;
        let values = match (self.peek(), self.peek_at(1)) {
            (Tok::LParen, Tok::RParen) => self.skip_group().and(Ok(Vec::new()))?,
            (Tok::LParen, _) => self.parenthesized(|it| it.list(|it| it.term_for(Wanted::Set)))?,
            _ => Vec::new(),
        };
        let span = self.span_from(start);
        let overloads = self.logic.functions[&name].clone();
        let unmodelled = overloads.iter().find_map(|overload| match overload {
            Overload::Unmodelled(what) => Some(*what),
            Overload::Function(_) => None,
        });
        let mut arguments = Vec::new();
        for value in values {
            arguments.push(match value {
                Value::Set(..) => return Ok(self.untyped_gap("a set as an argument", span)),
                value => self.rvalue(value)?,
            });
        }
        if let Some(what) = self.gap_among(&arguments) {
            return Ok(self.untyped_gap(what, span));
        }
        let function = match (self.best_overload(name, &overloads, &arguments, span), unmodelled) {
            (Err(_), Some(what)) => return Ok(self.untyped_gap(what, span)),
            (function, _) => function?,
        };
        let LogicFunction { labels, parameters, result, .. } = &self.program[function];
        let (labels, parameters, result) = (*labels as usize, parameters.clone(), *result);
        match (states.len(), labels) {
            (0, 1) => states.push(self.current_state()),
            (1, 0) => states.clear(),
            (given, wanted) if given != wanted => {
                let (name, plural) = (&self.program[name], if wanted == 1 { "" } else { "s" });
                return Err(
                    self.error(span, format!("`{name}` takes {wanted} label{plural}, not {given}"))
                );
            }
            _ => {}
        }
        for (argument, parameter) in arguments.iter_mut().zip(parameters) {
            *argument = self.coerce(*argument, self.program[parameter].ty)?;
        }
        Ok(Value::Term(self.node(TermKind::Apply { function, states, arguments }, result, span)))
    }

    /// The overload that needs the least conversion. If only one has as many parameters, it is that
    /// one, so that the fault is shown at the argument.
    fn best_overload(
        &self,
        name: Name,
        overloads: &[Overload],
        arguments: &[TermId],
        span: Span,
    ) -> Result<FunctionId> {
        let functions = overloads.iter().filter_map(|overload| match *overload {
            Overload::Function(function) => Some(function),
            Overload::Unmodelled(_) => None,
        });
        let functions: Vec<_> = functions.collect();
        let arity = |function: FunctionId| self.program[function].parameters.len();
        let sized: Vec<_> =
            functions.iter().copied().filter(|&it| arity(it) == arguments.len()).collect();
        let cost = |function: FunctionId| {
            let pairs = arguments.iter().zip(&self.program[function].parameters);
            pairs
                .map(|(&term, &it)| self.conversion_cost(term, self.program[it].ty))
                .sum::<Option<u32>>()
        };
        let mut fitting: Vec<_> = sized.iter().filter_map(|&it| Some((cost(it)?, it))).collect();
        fitting.sort();
        let (name, given) = (&self.program[name], arguments.len());
        let message = match (&fitting[..], &sized[..], &functions[..]) {
            ([best, next, ..], ..) if best.0 == next.0 => {
                format!("this use of `{name}` is ambiguous")
            }
            ([best, ..], ..) => return Ok(best.1),
            (_, &[only], _) if functions.len() == overloads.len() => return Ok(only),
            (_, [], &[only]) => {
                let (wanted, plural) = (arity(only), if arity(only) == 1 { "" } else { "s" });
                format!("`{name}` takes {wanted} argument{plural}, not {given}")
            }
            _ => {
                let types = arguments.iter().map(|&argument| self.program[argument].ty);
                format!("no `{name}` takes {}", self.type_list(types))
            }
        };
        Err(self.with_signatures(*self.error(span, message), &functions))
    }

    fn type_list(&self, types: impl Iterator<Item = Type>) -> String {
        let names: Vec<_> = types.map(|ty| self.described(ty).replace('`', "")).collect();
        format!("`({})`", names.join(", "))
    }

    fn with_signatures(&self, error: Error, functions: &[FunctionId]) -> Box<Error> {
        let signature = |&function: &FunctionId| {
            self.type_list(self.program[function].parameters.iter().map(|&it| self.program[it].ty))
        };
        let signatures: Vec<_> = functions.iter().map(signature).collect();
        Box::new(error.with_help(format!("it is declared for {}", signatures.join(" and "))))
    }
}
