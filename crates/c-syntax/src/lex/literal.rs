//! The values of numbers, characters and strings, from their spellings.

use crate::types::FloatKind;

pub(crate) enum Number<'a> {
    Integer { value: u64, is_decimal: bool, is_unsigned: bool, longs: u8 },
    Float { digits: &'a str, kind: FloatKind },
}

/// A number, and whether it has gcc's imaginary suffix.
pub(crate) fn number(spelling: &[u8]) -> Result<(Number<'_>, bool), &'static str> {
    const INVALID: &str = "this is not a valid number";
    let text = str::from_utf8(spelling).map_err(|_| INVALID)?;
    let (radix, prefix) = match spelling {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let skip = |from: usize, is_part: &dyn Fn(char) -> bool| {
        text[from..].find(|c| !is_part(c)).map_or(text.len(), |length| from + length)
    };
    let mut end = skip(prefix, &|c| c.is_digit(radix.max(10)) || c == '.');
    let has_exponent = text[end..].starts_with(if radix == 16 { ['p', 'P'] } else { ['e', 'E'] });
    if has_exponent {
        end += 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = skip(end, &|c| c.is_ascii_digit());
    }
    let mut suffix = text[end..].to_ascii_lowercase();
    let is_imaginary = suffix.find(['i', 'j']).map(|at| suffix.remove(at)).is_some();
    if has_exponent || text.contains('.') {
        let kind = match &suffix[..] {
            "d" => FloatKind::Double,
            "w" => FloatKind::LongDouble,
            other => FloatKind::of_suffix(other).ok_or(INVALID)?,
        };
        return Ok((Number::Float { digits: &text[..end], kind }, is_imaginary));
    }
    let (is_unsigned, longs) = match &suffix[..] {
        _ if end == prefix => return Err(INVALID),
        "" => (false, 0),
        "u" => (true, 0),
        "l" => (false, 1),
        "ul" | "lu" => (true, 1),
        "ll" => (false, 2),
        "ull" | "llu" => (true, 2),
        _ => return Err(INVALID),
    };
    // gcc keeps the low 64 bits of a constant that is too large, with a warning.
    let value = text[prefix..end].chars().try_fold(0u64, |value, c| {
        Some(value.wrapping_mul(radix.into()).wrapping_add(c.to_digit(radix)?.into()))
    });
    let value = value.ok_or(INVALID)?;
    Ok((Number::Integer { value, is_decimal: radix == 10, is_unsigned, longs }, is_imaginary))
}

/// The encoding prefix of a character or string literal, and what is between its quotes.
pub(crate) fn split(spelling: &[u8]) -> (&[u8], &[u8]) {
    let quote = spelling.iter().position(|byte| b"\"'".contains(byte)).unwrap_or(0);
    (&spelling[..quote], &spelling[quote + 1..spelling.len() - 1])
}

/// The code units, of `width` bytes each, that the inside of a literal stands for.
pub(crate) fn decode(mut text: &[u8], width: u64) -> Result<Vec<u32>, &'static str> {
    let mut units = Vec::with_capacity(text.len());
    loop {
        let (plain, rest) = text.split_at(memchr::memchr(b'\\', text).unwrap_or(text.len()));
        match width {
            1 => units.extend(plain.iter().map(|&byte| u32::from(byte))),
            _ => String::from_utf8_lossy(plain).chars().for_each(|c| encode(c, width, &mut units)),
        }
        let [_, escape, after @ ..] = rest else { return Ok(units) };
        text = after;
        let unit = match escape {
            b'0'..=b'7' => {
                text = &rest[1..];
                digits(&mut text, 8, 3).0
            }
            b'x' => match digits(&mut text, 16, usize::MAX) {
                (_, 0) => return Err("`\\x` needs hexadecimal digits"),
                (value, _) => value,
            },
            b'u' | b'U' => {
                let wanted = if *escape == b'u' { 4 } else { 8 };
                let (value, count) = digits(&mut text, 16, wanted);
                let character = char::from_u32(value).filter(|_| count == wanted);
                encode(character.ok_or("invalid universal character name")?, width, &mut units);
                continue;
            }
            b'\r' | b'\n' => {
                text = text.strip_prefix(b"\n").unwrap_or(text);
                continue;
            }
            b'a' => 7,
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'e' | b'E' => 27,
            &other => other.into(),
        };
        units.push(unit & (u32::MAX >> (32 - 8 * width)));
    }
}

/// Takes up to `limit` digits from the front of `text`; gives their value and their number.
fn digits(text: &mut &[u8], radix: u32, limit: usize) -> (u32, usize) {
    let (value, count) = (text.iter().take(limit))
        .map_while(|&byte| char::from(byte).to_digit(radix))
        .fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix) | digit, count + 1));
    *text = &text[count..];
    (value, count)
}

fn encode(character: char, width: u64, units: &mut Vec<u32>) {
    match width {
        1 => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
        2 => units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&u| u32::from(u))),
        _ => units.push(character.into()),
    }
}
