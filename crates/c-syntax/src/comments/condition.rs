//! `#if` and its like, within an annotation.

use super::scan::{self, Mode};
use super::{Fault, Macros, Piece};
use crate::MAX_NESTING;
use crate::lex::Tok;
use crate::lex::literal::{self, Number};

struct Group<'p> {
    opening: &'p Piece,
    is_kept: bool,
    /// Whether no later branch can be kept.
    is_done: bool,
}

/// The pieces that the directives among them keep.
pub(super) fn select(text: &[u8], pieces: &[Piece], macros: &Macros) -> Result<Vec<Piece>, Fault> {
    let (mut kept, mut groups) = (Vec::with_capacity(pieces.len()), Vec::<Group>::new());
    for piece in pieces {
        let is_kept = groups.last().is_none_or(|group| group.is_kept);
        if piece.kind != Tok::Directive {
            kept.extend(is_kept.then(|| piece.clone()));
            continue;
        }
        let fault = |message: &str| (piece.bytes.clone(), message.to_owned());
        let words = scan::pieces(text, piece.bytes.start + 1..piece.bytes.end, Mode::Logic);
        let Some((keyword, rest)) = words.split_first() else { continue };
        let holds = || match (&*keyword.spelling, rest) {
            (b"ifdef", [name]) => Ok(macros.is_defined(&name.spelling)),
            (b"ifndef", [name]) => Ok(!macros.is_defined(&name.spelling)),
            (b"else", _) => Ok(true),
            _ => evaluate(rest, macros).ok_or_else(|| fault("this condition is not valid")),
        };
        match (&*keyword.spelling, groups.last_mut()) {
            (b"if" | b"ifdef" | b"ifndef", _) => {
                let holds = is_kept && holds()?;
                groups.push(Group { opening: piece, is_kept: holds, is_done: holds || !is_kept });
            }
            (b"elif" | b"else", Some(group)) => {
                group.is_kept = !group.is_done && holds()?;
                group.is_done |= group.is_kept;
            }
            (b"endif", Some(_)) => _ = groups.pop(),
            (b"elif" | b"else" | b"endif", None) => {
                return Err(fault("the `#if` of this directive must be in the same annotation"));
            }
            (b"warning", _) => {}
            _ if !is_kept => {}
            (b"error", _) => return Err(fault(String::from_utf8_lossy(&piece.spelling).trim())),
            _ => return Err(fault("this directive cannot be in an annotation")),
        }
    }
    match groups.pop() {
        Some(group) => Err((group.opening.bytes.clone(), "this has no `#endif`".into())),
        None => Ok(kept),
    }
}

fn evaluate(mut written: &[Piece], macros: &Macros) -> Option<bool> {
    let mut pieces = Vec::new();
    while let [first, rest @ ..] = written {
        let (name, rest) = match rest {
            _ if &*first.spelling != b"defined" => (None, rest),
            [open, name, _, rest @ ..] if open.kind == Tok::LParen => (Some(name), rest),
            [name, rest @ ..] => (Some(name), rest),
            [] => return None,
        };
        pieces.push(name.map_or(first.clone(), |name| {
            let digit = b'0' + u8::from(macros.is_defined(&name.spelling));
            Piece::new(Tok::Number, &[digit], name.bytes.clone())
        }));
        written = rest;
    }
    let pieces = macros.expand(pieces, Mode::Logic).ok()?;
    let mut rest = &pieces[..];
    let value = expression(&mut rest, 0, 0)?;
    rest.is_empty().then_some(value != 0)
}

fn expression(rest: &mut &[Piece], least: u8, depth: u32) -> Option<i128> {
    let first = rest.split_off_first().filter(|_| depth < MAX_NESTING)?;
    let mut left = match first.kind {
        Tok::Identifier => 0,
        Tok::Number => match literal::number(&first.spelling).ok()?.0 {
            Number::Integer { value, .. } => value.into(),
            Number::Float { .. } => return None,
        },
        Tok::Bang => (expression(rest, u8::MAX, depth + 1)? == 0).into(),
        Tok::Minus => expression(rest, u8::MAX, depth + 1)?.checked_neg()?,
        Tok::Tilde => !expression(rest, u8::MAX, depth + 1)?,
        Tok::LParen => {
            let inside = expression(rest, 0, depth + 1)?;
            rest.split_off_first().filter(|close| close.kind == Tok::RParen).and(Some(inside))?
        }
        _ => return None,
    };
    while let Some((precedence, apply)) =
        rest.first().and_then(|next| infix(next.kind)).filter(|found| found.0 >= least)
    {
        rest.split_off_first();
        left = apply(left, expression(rest, precedence + 1, depth + 1)?)?;
    }
    Some(left)
}

type Operation = fn(i128, i128) -> Option<i128>;

fn infix(token: Tok) -> Option<(u8, Operation)> {
    Some(match token {
        Tok::PipePipe => (1, |a, b| Some((a != 0 || b != 0).into())),
        Tok::AmpAmp => (2, |a, b| Some((a != 0 && b != 0).into())),
        Tok::Pipe => (3, |a, b| Some(a | b)),
        Tok::Caret => (4, |a, b| Some(a ^ b)),
        Tok::Amp => (5, |a, b| Some(a & b)),
        Tok::EqEq => (6, |a, b| Some((a == b).into())),
        Tok::Ne => (6, |a, b| Some((a != b).into())),
        Tok::Lt => (7, |a, b| Some((a < b).into())),
        Tok::Le => (7, |a, b| Some((a <= b).into())),
        Tok::Gt => (7, |a, b| Some((a > b).into())),
        Tok::Ge => (7, |a, b| Some((a >= b).into())),
        Tok::Shl => (8, |a, b| a.checked_shl(b.try_into().ok()?)),
        Tok::Shr => (8, |a, b| a.checked_shr(b.try_into().ok()?)),
        Tok::Plus => (9, i128::checked_add),
        Tok::Minus => (9, i128::checked_sub),
        Tok::Star => (10, i128::checked_mul),
        Tok::Slash => (10, i128::checked_div),
        Tok::Percent => (10, i128::checked_rem),
        _ => return None,
    })
}
