//! Output. It is printed when a program is run; when it is checked, it only reads its arguments.

use quod_c_syntax::tree::{ExprId, ExprKind};
use quod_ir::{Action, CheckKind, Property};
use quod_logic::Term;

use super::format::{Precision, Printed, literal_text, printed};
use super::{Argument, Call, Lowerer, ModelCall, NOTHING, Outcome, Shape};
use crate::Purpose;

pub(super) const NAMES: &[&str] = &[
    "printf", "fprintf", "puts", "fputs", "putchar", "putc", "fputc", "fflush", "vprintf",
    "vfprintf", "perror",
];

impl<'a> Lowerer<'a> {
    pub(super) fn output_model(
        &mut self,
        name: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let is_run = self.options.purpose == Purpose::Run;
        if !(NAMES.contains(&name) || is_run && name == "fwrite") {
            return None;
        }
        if self.frame.model.is_none() {
            self.check_output(name, model, call)?;
        }
        if is_run {
            return self.print(name, model, call);
        }
        self.trust("no-body", name.to_owned(), Some(call.span));
        Some(match call.is_used {
            true => (self.any_result(model.symbol?, call.result, call), call.result),
            false => NOTHING,
        })
    }

    /// Checks what an output function reads.
    fn check_output(&mut self, name: &str, model: ModelCall<'a>, call: &Call) -> Option<()> {
        let at = usize::from(name.ends_with("fprintf"));
        let stream = match name {
            "fputs" | "putc" | "fputc" => call.arguments.get(1..2),
            "fflush" => call.arguments.get(..1),
            _ => call.arguments.get(..at),
        };
        let arguments = stream?.to_vec();
        self.require_streams(model.symbol?, &Call { arguments, ..Call::implicit([], call.span) });
        if !name.ends_with("printf") && !matches!(name, "puts" | "fputs" | "perror") {
            return Some(());
        }
        let &text = call.arguments.get(at)?;
        if text.shape != Shape::Pointer {
            return None;
        }
        match name {
            "puts" | "fputs" => self.read_string(text, None, model),
            "perror" => self.when(self.truth(text.value, text.shape), |this| {
                this.read_string(text, None, model)
            }),
            // A list can be read only once, and a run reads it to print it.
            "vprintf" | "vfprintf" if self.options.purpose == Purpose::Run => {}
            _ => self.read_format(&call.arguments[at..], name.starts_with('v'), model),
        }
        Some(())
    }

    /// Reads a format, which is the first argument, and what it asks of the others or of their list.
    pub(super) fn read_format(
        &mut self,
        arguments: &[Argument],
        has_list: bool,
        model: ModelCall<'a>,
    ) {
        let literal = arguments[0].source.and_then(|source| literal_text(self.tree, source));
        match literal.and_then(printed).filter(|_| !has_list) {
            Some(uses) => self.read_arguments(&uses, &arguments[1..], model),
            // With no checks to make, only a literal `%n` is worth following.
            None if !self.checks_reads() && literal.is_none() => {}
            None => {
                let name = if has_list { "__quod_read_list" } else { "__quod_read_arguments" };
                let all = arguments.iter().map(|argument| (argument.value, argument.shape));
                self.call_library(name, model, all, Shape::Void);
            }
        }
    }

    fn checks_reads(&self) -> bool {
        self.options.is_on(CheckKind::Pointer) || self.options.is_on(CheckKind::Uninit)
    }

    fn read_arguments(&mut self, uses: &[Printed], arguments: &[Argument], model: ModelCall<'a>) {
        let terms = self.terms;
        for (index, &printed) in uses.iter().enumerate() {
            let (precision, text) = match (printed, arguments.get(index)) {
                (Printed::String(precision), Some(&text)) if text.shape == Shape::Pointer => {
                    (precision, text)
                }
                (Printed::String(_), _) | (_, None) => return self.mismatched_format(model),
                _ => continue,
            };
            let most = match precision {
                Precision::None => None,
                Precision::Fixed(most) => Some(self.size(most)),
                // A negative precision is none, and becomes a size that no object has.
                Precision::Given => {
                    let given = terms.resize(arguments[index - 1].value, 32, true);
                    Some(terms.resize(given, self.width, true))
                }
            };
            self.read_string(text, most, model);
        }
    }

    pub(super) fn mismatched_format(&mut self, model: ModelCall<'a>) {
        if self.options.is_on(CheckKind::Pointer) {
            self.require(CheckKind::Pointer, model.span, Property::Holds(Term::FALSE), || {
                format!("`{}` lacks an argument or a pointer that its format asks for", model.name)
            });
        }
    }

    /// Reads a string to its end, or `most` characters of it.
    pub(super) fn read_string(&mut self, text: Argument, most: Option<Term>, model: ModelCall<'a>) {
        if self.checks_reads() && !text.source.is_some_and(|source| self.is_literal(source)) {
            let name = if most.is_some() { "strnlen" } else { "strlen" };
            let most = most.map(|most| (most, self.size_shape()));
            let arguments = [(text.value, text.shape)].into_iter().chain(most);
            self.call_library(name, model, arguments, Shape::Void);
        }
    }

    /// Whether the expression is a string literal, or a choice among them.
    fn is_literal(&self, id: ExprId) -> bool {
        match self.tree[id].kind {
            ExprKind::Conditional { then, otherwise, .. } => {
                self.is_literal(then) && self.is_literal(otherwise)
            }
            _ => literal_text(self.tree, id).is_some(),
        }
    }

    /// Whether this is `sprintf` or its like, with a format whose text may not be worked out.
    pub(super) fn formats_roughly(&self, name: &str, call: &Call) -> bool {
        let format = call.arguments.get(1 + usize::from(name.ends_with("nprintf")));
        let uses = || printed(literal_text(self.tree, format?.source?)?);
        self.options.purpose == Purpose::Check
            && name.ends_with("printf")
            && uses().is_none_or(|uses| uses.contains(&Printed::Roughly))
    }

    fn print(&mut self, name: &str, model: ModelCall<'a>, call: &Call) -> Option<Outcome> {
        let (terms, pointer) = (self.terms, Shape::Pointer);
        let rest =
            |from: usize| call.arguments[from..].iter().map(|argument| argument.value).collect();
        let (file, format, arguments): (_, _, Vec<Term>) = match name {
            "printf" => (None, self.arguments(call, [pointer])?[0], rest(1)),
            "fprintf" => {
                let [file, format] = self.arguments(call, [pointer, pointer])?;
                (Some(file), format, rest(2))
            }
            "puts" => (None, self.literal(b"%s\n\0", 1), self.arguments(call, [pointer])?.into()),
            "fputs" => {
                let [text, file] = self.arguments(call, [pointer, pointer])?;
                (Some(file), self.literal(b"%s\0", 1), vec![text])
            }
            "putchar" => {
                (None, self.literal(b"%c\0", 1), self.arguments(call, [Shape::INT])?.into())
            }
            "putc" | "fputc" => {
                let [character, file] = self.arguments(call, [Shape::INT, pointer])?;
                (Some(file), self.literal(b"%c\0", 1), vec![character])
            }
            "perror" => (
                Some(self.stream(2)),
                self.literal(b"%s\n\0", 1),
                self.arguments(call, [pointer])?.into(),
            ),
            "fflush" => return Some((self.zero(Shape::INT), Shape::INT)),
            _ => {
                let (function, result) = match name {
                    "fwrite" => ("__quod_print_items", self.size_shape()),
                    _ => ("__quod_print_list", Shape::INT),
                };
                let file = (name == "vprintf").then(|| (self.stream(1), pointer));
                let given = call.arguments.iter().map(|given| (given.value, given.shape));
                let arguments = file.into_iter().chain(given);
                return Some((self.call_library(function, model, arguments, result), result));
            }
        };
        let count = self.temporary(self.sort(Shape::INT));
        for stream in [1, 2] {
            let is_chosen = match file {
                Some(file) => terms.eq(file, self.stream(stream.into())),
                None => terms.constant(quod_logic::Sort::Bool, (stream == 1).into()),
            };
            let print =
                Action::Print { target: Some(count), stream, format, arguments: arguments.clone() };
            self.when(is_chosen, |this| this.emit(print));
        }
        let result = match name {
            "putchar" | "putc" | "fputc" => terms.and(arguments[0], terms.bits(32, 0xff)),
            _ => self.read(count),
        };
        Some((result, Shape::INT))
    }
}
