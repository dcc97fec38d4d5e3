//! `sprintf` and `snprintf` with a literal format, which is taken apart here so that no engine has
//! to interpret it.

use quod_logic::Term;

use super::format::{Directive, Piece, Precision, literal_text, pieces};
use super::{Argument, Call, Lowerer, ModelCall, Outcome, Shape};

impl<'a> Lowerer<'a> {
    pub(super) fn formatting_model(
        &mut self,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, sized, pointer) = (self.terms, self.size_shape(), Shape::Pointer);
        let first = 2 + ["sprintf", "snprintf"].iter().position(|&it| it == model.name)?;
        let pieces = pieces(literal_text(self.tree, call.arguments.get(first - 1)?.source?)?)?;
        let mut given = call.arguments[first..].iter();
        let with_argument = |piece| match piece {
            Piece::Text(_) => Some((piece, None)),
            Piece::Directive(it) => {
                Some((piece, Some(*given.next().filter(|given| self.suits(it, given))?)))
            }
        };
        let pieces = pieces.into_iter().map(with_argument).collect::<Option<Vec<_>>>()?;
        let [to, size] = match first {
            2 => [self.arguments(call, [pointer])?[0], terms.ones(self.width)],
            _ => self.arguments(call, [pointer, sized])?,
        };
        let room = terms.ite(terms.is_zero(size), size, terms.sub(size, self.size(1)));
        let (mut at, mut unknown) = (self.size(0), self.size(0));
        let number = |number: i128| (terms.int(32, number), Shape::INT);
        for (piece, argument) in pieces {
            let place = [(to, pointer), (room, sized), (at, sized)];
            let (name, rest) = match (piece, argument) {
                (Piece::Directive(it), Some(Argument { value, shape, .. })) => {
                    let flag = |flag: &u8| {
                        b"-+ #0'".iter().position(|it| it == flag).map_or(0, |bit| 1 << bit)
                    };
                    let (flags, width) = (
                        number(it.flags.iter().map(flag).fold(0, |a, b| a | b)),
                        number(it.width.unwrap_or(0).into()),
                    );
                    let precision = number(if let Precision::Fixed(most) = it.precision {
                        most.into()
                    } else {
                        -1
                    });
                    let (value, kind) = ((value, shape), number(it.kind.into()));
                    match (it.kind, self.integer_size(it)) {
                        (b's', _) => ("__quod_put_string", vec![value, flags, width, precision]),
                        (b'c', _) => ("__quod_put_character", vec![value, flags, width]),
                        (_, Some(size)) => (
                            "__quod_put_integer",
                            vec![value, number(size.into()), kind, flags, width, precision],
                        ),
                        _ => {
                            let arguments =
                                [kind, number((it.modifier == b"L").into()), width, precision];
                            unknown = terms.add(
                                unknown,
                                self.call_library("__quod_longest_text", model, arguments, sized),
                            );
                            continue;
                        }
                    }
                }
                (Piece::Text(text), _) => (
                    "__quod_put_text",
                    vec![(self.literal(text, 1), pointer), (self.size(text.len() as u64), sized)],
                ),
                _ => unreachable!("each directive has an argument"),
            };
            at = self.call_library(name, model, place.into_iter().chain(rest), sized);
        }
        if self.formats_roughly(model.name, call) {
            self.trust("no-body", model.name.to_owned(), Some(call.span));
        }
        let arguments: [(Term, Shape); 4] =
            [(to, pointer), (size, sized), (at, sized), (unknown, sized)];
        Some((self.call_library("__quod_end_text", model, arguments, Shape::INT), Shape::INT))
    }

    /// The bytes of its argument that it prints, if that is an integer.
    fn integer_size(&self, directive: Directive) -> Option<u64> {
        let target = self.user.target();
        b"diuoxX".contains(&directive.kind).then_some(match directive.modifier {
            b"hh" => 1,
            b"h" => 2,
            b"" => target.int.size,
            b"l" => target.long.size,
            b"z" | b"t" => target.pointer.size,
            _ => 8,
        })
    }

    /// If not, the model that reads the format says what is wrong.
    fn suits(&self, directive: Directive, argument: &Argument) -> bool {
        let is_fixed = directive.width.is_some() && directive.precision != Precision::Given;
        is_fixed
            && match (directive.kind, argument.shape) {
                (b's' | b'p', shape) => shape == Shape::Pointer,
                (b'c', shape) => matches!(shape, Shape::Int(_)),
                (_, Shape::Int(integer)) => {
                    self.integer_size(directive).is_some_and(|size| 8 * size <= integer.bits.into())
                }
                (_, Shape::Float(format)) => {
                    self.integer_size(directive).is_none()
                        && (directive.modifier == b"L") == (format.width() > 64)
                }
                _ => false,
            }
    }
}
