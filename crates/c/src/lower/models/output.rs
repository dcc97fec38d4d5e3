//! Output. It is printed when a program is run; when it is checked, it changes nothing.

use quod_c_syntax::tree::ExprKind;
use quod_ir::{Action, Fill};
use quod_logic::Term;

use super::{Call, Lowerer, ModelCall, NOTHING, Outcome, Shape};
use crate::Purpose;

pub(super) const NAMES: &[&str] = &[
    "printf", "fprintf", "puts", "fputs", "putchar", "putc", "fputc", "fflush", "vprintf",
    "vfprintf", "perror",
];
const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];
/// `sizeof(FILE)` in glibc for x86-64, which is more than for i386.
const FILE_SIZE: u64 = 216;

pub(in crate::lower) fn stream_number(name: &str) -> Option<usize> {
    STREAMS.iter().position(|&stream| stream == name)
}

impl<'a> Lowerer<'a> {
    /// The `FILE` of a standard stream.
    pub fn stream(&mut self, number: usize) -> Term {
        self.library_object(STREAMS[number], |this| {
            let id = this.new_static(&format!("*{}", STREAMS[number]), FILE_SIZE, 8, true);
            this.program.statics[id].fill = Fill::Any;
            id
        })
    }

    pub(super) fn output_model(
        &mut self,
        name: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        if !NAMES.contains(&name) || self.may_store_count(name, call) {
            return None;
        }
        if self.options.purpose == Purpose::Run {
            return self.print(name, call);
        }
        self.trust("no-body", name.to_owned(), Some(call.span));
        Some(match call.is_used {
            true => (self.any_result(model.symbol?, call.result, call), call.result),
            false => NOTHING,
        })
    }

    /// Whether the format is a literal with a `%n`.
    fn may_store_count(&self, name: &str, call: &Call) -> bool {
        let format = call
            .arguments
            .get(usize::from(name.contains("fprintf")))
            .filter(|_| name.ends_with("printf"));
        let Some(mut source) = format.and_then(|format| format.source) else { return false };
        while let ExprKind::Convert { operand, .. } | ExprKind::Decay(operand) =
            self.tree[source].kind
        {
            source = operand;
        }
        let ExprKind::String(string) = self.tree[source].kind else { return false };
        let mut bytes = self.tree.string(string).iter();
        while bytes.any(|&byte| byte == b'%') {
            if bytes.find(|byte| !b"0123456789$#-+ '.*hlLqjzt".contains(byte)) == Some(&b'n') {
                return true;
            }
        }
        false
    }

    fn print(&mut self, name: &str, call: &Call) -> Option<Outcome> {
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
                self.unmodelled(call.span, &format!("the output of `{name}`"));
                return Some((self.zero(Shape::INT), Shape::INT));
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
