//! What the literal formats of `printf` and `scanf` ask of their arguments.

use quod_c_syntax::tree::{Conversion, ExprId, ExprKind};
use quod_c_syntax::{Program, Target};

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

/// A part of a format of `printf`.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a [u8]),
    Directive(Directive<'a>),
}

#[derive(Clone, Copy)]
pub struct Directive<'a> {
    pub flags: &'a [u8],
    /// `None` if an argument gives it.
    pub width: Option<u64>,
    pub precision: Precision,
    pub modifier: &'a [u8],
    pub kind: u8,
}

/// `None` for a format with `%n`, `%m`, wide characters, numbered arguments or a mistake.
pub fn pieces(format: &[u8]) -> Option<Vec<Piece<'_>>> {
    let (mut cursor, mut pieces) = (Cursor(format), Vec::new());
    while !cursor.0.is_empty() {
        if !cursor.eat(b'%') {
            let (text, rest) =
                cursor.0.split_at(cursor.0.iter().take_while(|&&it| it != b'%').count());
            cursor.0 = rest;
            pieces.push(Piece::Text(text));
            continue;
        } else if cursor.eat(b'%') {
            pieces.push(Piece::Text(b"%"));
            continue;
        }
        let flags = cursor.span(b"-+ #0'");
        let width = (!cursor.eat(b'*')).then(|| cursor.number().unwrap_or(0));
        let precision = match cursor.eat(b'.') {
            false => Precision::None,
            true if cursor.eat(b'*') => Precision::Given,
            true => Precision::Fixed(cursor.number().unwrap_or(0)),
        };
        let (modifier, kind) = (cursor.span(b"hlLqjzt"), cursor.byte()?);
        let is_known =
            b"diuoxXaAeEfFgGp".contains(&kind) || b"sc".contains(&kind) && modifier.is_empty();
        pieces.push(is_known.then_some(Piece::Directive(Directive {
            flags,
            width,
            precision,
            modifier,
            kind,
        }))?);
    }
    Some(pieces)
}

/// As [`pieces`], for each argument.
pub fn printed(format: &[u8]) -> Option<Vec<Printed>> {
    let mut arguments = Vec::new();
    for piece in pieces(format)? {
        let Piece::Directive(Directive { width, precision, kind, .. }) = piece else { continue };
        let given = [width.is_none(), precision == Precision::Given];
        arguments.extend(given.into_iter().filter(|&it| it).map(|_| Printed::Exactly));
        arguments.push(match kind {
            b's' => Printed::String(precision),
            _ if b"cdiuoxX".contains(&kind) => Printed::Exactly,
            _ => Printed::Roughly,
        });
    }
    Some(arguments)
}

/// `None` for a format with `%n`, `%m`, wide characters, numbered arguments or a mistake.
pub fn scanned(format: &[u8], target: &Target) -> Option<Vec<Scanned>> {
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
            (b'p', b"") => Scanned::Bytes(target.pointer.size),
            (_, b"") if is_float => Scanned::Bytes(4),
            (_, b"l") if is_float => Scanned::Bytes(target.double.size),
            (_, b"L") if is_float => {
                Scanned::Bytes(if target.is_x86() { 10 } else { target.long_double.size })
            }
            _ if !b"diuoxX".contains(&kind) => return None,
            (_, b"hh") => Scanned::Bytes(1),
            (_, b"h") => Scanned::Bytes(2),
            (_, b"") => Scanned::Bytes(target.int.size),
            (_, b"l") => Scanned::Bytes(target.long.size),
            (_, b"z" | b"t") => Scanned::Bytes(target.pointer.size),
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
        assert_eq!(
            scanned(b"%*d %hhu %9[^]%d] %s %lf %ld %3c", &Target::ILP32),
            Some(wanted.into())
        );
        assert_eq!(scanned(b"%ms", &Target::LP64), None);
    }
}
