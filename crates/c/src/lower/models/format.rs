//! What the literal formats of `printf` and `scanf` ask of their arguments.

use quod_c_syntax::Program;
use quod_c_syntax::tree::{Conversion, ExprId, ExprKind};

/// The characters before the first zero, if the expression is a narrow string literal.
pub fn literal_text(tree: &Program, id: ExprId) -> Option<&[u8]> {
    match tree[id].kind {
        ExprKind::Convert { conversion: Conversion::Pointer, operand, .. }
        | ExprKind::Decay(operand) => literal_text(tree, operand),
        ExprKind::String(string) if tree.types.align_of(tree[id].ty) == 1 => {
            tree.string(string).split(|&byte| byte == 0).next()
        }
        _ => None,
    }
}

/// How `printf` uses one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printed {
    /// An integer, a character or a width.
    Exactly,
    /// A float or a pointer, whose text `sprintf`'s model does not work out.
    Roughly,
    /// It reads at most so many characters.
    String(Precision),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    None,
    Fixed(u64),
    /// The argument before.
    Given,
}

/// What `scanf` stores through one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scanned {
    Bytes(u64),
    /// At most so many characters, and a zero.
    String(Option<u64>),
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    /// Moves past the `%` of the next directive that is not `%%`.
    fn find_directive(&mut self) -> bool {
        while let Some(byte) = self.byte() {
            if byte == b'%' && !self.eat(b'%') {
                return true;
            }
        }
        false
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.0.first() == Some(&byte) && self.byte().is_some()
    }

    fn span(&mut self, set: &[u8]) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|b| set.contains(b)).count());
        self.0 = rest;
        taken
    }

    fn number(&mut self) -> Option<u64> {
        let add =
            |sum: u32, digit: &u8| sum.saturating_mul(10).saturating_add((digit - b'0').into());
        let digits = self.span(b"0123456789");
        (!digits.is_empty()).then(|| digits.iter().fold(0, add).min(i32::MAX as u32 - 1).into())
    }
}

/// `None` for a format with `%n`, `%m`, wide characters, numbered arguments or a mistake.
pub fn printed(format: &[u8]) -> Option<Vec<Printed>> {
    let (mut cursor, mut arguments) = (Cursor(format), Vec::new());
    while cursor.find_directive() {
        cursor.span(b"-+ #0'");
        if cursor.eat(b'*') {
            arguments.push(Printed::Exactly);
        }
        cursor.number();
        let precision = match cursor.eat(b'.') {
            false => Precision::None,
            true if cursor.eat(b'*') => {
                arguments.push(Printed::Exactly);
                Precision::Given
            }
            true => Precision::Fixed(cursor.number().unwrap_or(0)),
        };
        let is_plain = cursor.span(b"hlLqjzt").is_empty();
        arguments.push(match cursor.byte()? {
            b's' if is_plain => Printed::String(precision),
            b'c' if is_plain => Printed::Exactly,
            kind if b"diuoxX".contains(&kind) => Printed::Exactly,
            kind if b"aAeEfFgGp".contains(&kind) => Printed::Roughly,
            _ => return None,
        });
    }
    Some(arguments)
}

/// `word` is the size of a `long` and of a pointer. `None` for a format with `%n`, `%m`, wide
/// characters, numbered arguments or a mistake.
pub fn scanned(format: &[u8], word: u64) -> Option<Vec<Scanned>> {
    let (mut cursor, mut arguments) = (Cursor(format), Vec::new());
    while cursor.find_directive() {
        let is_dropped = cursor.eat(b'*');
        let width = cursor.number().filter(|&width| width > 0);
        let (modifier, kind) = (cursor.span(b"hlLqjzt"), cursor.byte()?);
        let is_float = b"aAeEfFgG".contains(&kind);
        let stored = match (kind, modifier) {
            (b'c', b"") => Scanned::Bytes(width.unwrap_or(1)),
            (b's', b"") => Scanned::String(width),
            (b'[', b"") => {
                cursor.eat(b'^');
                cursor.eat(b']');
                while cursor.byte()? != b']' {}
                Scanned::String(width)
            }
            (b'p', b"") => Scanned::Bytes(word),
            (_, b"") if is_float => Scanned::Bytes(4),
            (_, b"l") if is_float => Scanned::Bytes(8),
            (_, b"L") if is_float => Scanned::Bytes(10),
            _ if !b"diuoxX".contains(&kind) => return None,
            (_, b"hh") => Scanned::Bytes(1),
            (_, b"h") => Scanned::Bytes(2),
            (_, b"") => Scanned::Bytes(4),
            (_, b"l" | b"z" | b"t") => Scanned::Bytes(word),
            _ => Scanned::Bytes(8),
        };
        arguments.extend((!is_dropped).then_some(stored));
    }
    Some(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printf_formats() {
        let wanted = [
            Printed::Exactly,
            Printed::Exactly,
            Printed::String(Precision::Given),
            Printed::String(Precision::Fixed(0)),
            Printed::Roughly,
            Printed::Exactly,
        ];
        assert_eq!(printed(b"%%s %-*.*s %.s %5.2Lf %llu"), Some(wanted.into()));
        for format in ["%n", "%1$d", "%ls", "%"] {
            assert_eq!(printed(format.as_bytes()), None, "{format}");
        }
    }

    #[test]
    fn scanf_formats() {
        use Scanned::*;
        let wanted = [Bytes(1), String(Some(9)), String(None), Bytes(8), Bytes(4), Bytes(3)];
        assert_eq!(scanned(b"%*d %hhu %9[^]%d] %s %lf %ld %3c", 4), Some(wanted.into()));
        assert_eq!(scanned(b"%ms", 8), None);
    }
}
