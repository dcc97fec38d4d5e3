//! C's `printf`, as glibc has it.

mod float;

use quod_ir::Access;
use quod_logic::{FloatFormat, Sort, mask, signed};

use crate::memory::{Memory, Pointer};
use crate::{Doubt, Oracle};

/// The greatest width or precision.
const MAX_FIELD: usize = 1 << 24;

#[derive(Clone, Copy, Default)]
struct Conversion {
    left: bool,
    plus: bool,
    space: bool,
    alternate: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
    /// The bits of an integer, unless it is a long one.
    narrowed: Option<u32>,
    is_long: bool,
    letter: u8,
}

type Arguments<'a> = &'a mut dyn Iterator<Item = (Sort, u128)>;

pub(crate) fn printf(
    memory: &mut Memory<'_>,
    oracle: &mut dyn Oracle,
    format: Pointer,
    arguments: Arguments<'_>,
) -> Result<Vec<u8>, Doubt> {
    let format = string(memory, oracle, format, 1, usize::MAX)?;
    let (mut rest, mut text) = (&format[..], Vec::new());
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        text.extend(&rest[..start]);
        let whole = &rest[start..];
        rest = &whole[1..];
        let conversion = Conversion::parse(&mut rest, arguments)?;
        if !b"diouxXcspnaAeEfFgG".contains(&conversion.letter) {
            let written = &whole[..whole.len() - rest.len()];
            text.extend(if conversion.letter == b'%' { b"%" } else { written });
            continue;
        }
        let (sort, mut value) = arguments.next().unwrap_or((Sort::Bits(32), 0));
        let pointer = if sort.is_pointer() { value.into() } else { Pointer::NULL };
        if sort.is_pointer() && !b"sn".contains(&conversion.letter) {
            value = memory.take_address(pointer, oracle)?.into();
        }
        let unpadded = Conversion { zeros: false, ..conversion };
        let width = conversion.narrowed.unwrap_or(sort.width()).min(sort.width());
        text.extend(match conversion.letter {
            b'c' => unpadded.pad("", &[value as u8]),
            b's' if pointer.is_null() => unpadded.pad("", b"(null)"),
            b's' => {
                let (unit, most) = (if conversion.is_long { 4 } else { 1 }, conversion.precision);
                unpadded
                    .pad("", &string(memory, oracle, pointer, unit, most.unwrap_or(usize::MAX))?)
            }
            b'p' if value == 0 => unpadded.pad("", b"(nil)"),
            b'p' => {
                Conversion { alternate: true, letter: b'x', ..conversion }.integer(value, width)
            }
            b'n' => {
                let access = Access::whole(conversion.narrowed.unwrap_or(32));
                memory.store(pointer, access, text.len() as u128, oracle)?;
                continue;
            }
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => {
                conversion.integer(value & mask(width), width)
            }
            _ => {
                let format = FloatFormat::ALL.into_iter().find(|format| format.sort() == sort);
                conversion.float(format.unwrap_or(FloatFormat::Double), value)
            }
        });
    }
    text.extend(rest);
    Ok(text)
}

/// The low byte of each of the first `most` characters, which take `unit` bytes each.
fn string(
    memory: &mut Memory<'_>,
    oracle: &mut dyn Oracle,
    start: Pointer,
    unit: u8,
    most: usize,
) -> Result<Vec<u8>, Doubt> {
    let mut text = Vec::new();
    while text.len() < most {
        match memory.load_word(start.plus(text.len() as u64 * u64::from(unit)), unit, oracle)? {
            0 => break,
            character => text.push(character as u8),
        }
    }
    Ok(text)
}

impl Conversion {
    /// Reads what follows a `%`.
    fn parse(rest: &mut &[u8], arguments: Arguments<'_>) -> Result<Conversion, Doubt> {
        fn take(rest: &mut &[u8], any_of: &[u8]) -> Option<u8> {
            rest.first().filter(|byte| any_of.contains(byte))?;
            rest.split_off_first().copied()
        }
        let mut number = |rest: &mut &[u8]| {
            let number = match take(rest, b"*") {
                Some(_) => arguments.next().map_or(0, |(_, value)| signed(value, 32)),
                None => std::iter::from_fn(|| take(rest, b"0123456789"))
                    .fold(0_i128, |n, digit| {
                        n.saturating_mul(10).saturating_add((digit - b'0').into())
                    }),
            };
            if number.abs() <= MAX_FIELD as i128 { Ok(number) } else { Err(Doubt::OutOfMemory) }
        };
        let flags: Vec<_> = std::iter::from_fn(|| take(rest, b"-+ #0'")).collect();
        let width = number(rest)?;
        let precision = take(rest, b".").map(|_| number(rest)).transpose()?;
        let length: Vec<_> = std::iter::from_fn(|| take(rest, b"hlLqjzt")).collect();
        let letter = rest.split_off_first().copied().unwrap_or(0);
        Ok(Conversion {
            left: flags.contains(&b'-') || width < 0,
            plus: flags.contains(&b'+'),
            space: flags.contains(&b' '),
            alternate: flags.contains(&b'#'),
            zeros: flags.contains(&b'0'),
            width: width.unsigned_abs() as usize,
            precision: precision.and_then(|precision| precision.try_into().ok()),
            narrowed: match &length[..] {
                b"hh" => Some(8),
                b"h" => Some(16),
                b"" if letter != b'p' => Some(32),
                _ => None,
            },
            is_long: length == b"l",
            letter,
        })
    }

    fn integer(self, value: u128, width: u32) -> Vec<u8> {
        let number = signed(value, width);
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(number < 0), number.unsigned_abs().to_string()),
            b'o' => ("", format!("{value:o}")),
            b'x' => (if self.alternate && value != 0 { "0x" } else { "" }, format!("{value:x}")),
            b'X' => (if self.alternate && value != 0 { "0X" } else { "" }, format!("{value:X}")),
            _ => ("", value.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len());
        let zeros = zeros.max((self.letter == b'o' && self.alternate).into());
        let field = Conversion { zeros: self.zeros && self.precision.is_none(), ..self };
        field.pad(prefix, ("0".repeat(zeros) + digits).as_bytes())
    }

    fn sign(self, is_negative: bool) -> &'static str {
        match (is_negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn pad(self, prefix: &str, body: &[u8]) -> Vec<u8> {
        let (prefix, room) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        match (self.left, self.zeros) {
            (true, _) => [prefix, body, &vec![b' '; room]].concat(),
            (_, true) => [prefix, &vec![b'0'; room], body].concat(),
            _ => [&vec![b' '; room], prefix, body].concat(),
        }
    }
}
