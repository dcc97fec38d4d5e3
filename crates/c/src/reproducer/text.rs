//! Values, types and the user's text, spelled as C.

use std::fmt::Write;

use quod_c_syntax::Program as Tree;
use quod_c_syntax::types::{ArrayLength, Integer, TypeId, TypeKind};
use quod_logic::{FloatFormat, signed};

use crate::shape::Shape;

/// A comment, on one line, that no text can end early.
pub fn comment(text: &str) -> String {
    let text = text.replace(char::is_control, " ").replace("*/", "* /").replace("/*", "/ *");
    format!("/* {text} */")
}

/// A string literal. `?` is escaped too, since it could start a trigraph.
pub fn string(bytes: impl AsRef<[u8]>) -> String {
    let mut literal = String::from('"');
    for &byte in bytes.as_ref() {
        match byte {
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            _ => write!(literal, "\\{byte:03o}").expect("a string takes any text"),
        }
    }
    literal + "\""
}

/// Letters, digits and `_` stay, and so does any of `also`.
pub fn plain(name: &str, also: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !also.contains(c), "_")
}

pub fn scalar_type(shape: Shape) -> String {
    let name = match shape {
        Shape::Void | Shape::Aggregate { .. } => "void",
        Shape::Bool => "unsigned char",
        Shape::Int(Integer { bits, signed }) => {
            let size = match bits {
                ..=8 => "char",
                9..=16 => "short",
                17..=32 => "int",
                33..=64 => "long long",
                _ => "__int128",
            };
            let sign = if !signed {
                "unsigned "
            } else if bits <= 8 {
                "signed "
            } else {
                ""
            };
            return format!("{sign}{size}");
        }
        Shape::Float(FloatFormat::Half) => "_Float16",
        Shape::Float(FloatFormat::Single) => "float",
        Shape::Float(FloatFormat::Double) => "double",
        Shape::Float(FloatFormat::X87) => "long double",
        Shape::Float(FloatFormat::Quad) => "_Float128",
        Shape::Pointer => "void *",
    };
    name.into()
}

/// A type that is passed and returned as `ty` is, and needs none of the user's declarations.
pub fn passed_type(tree: &Tree, ty: TypeId) -> String {
    let Shape::Aggregate { size, align } = Shape::of(tree, ty) else {
        return scalar_type(Shape::of(tree, ty));
    };
    if tree.target().pointer.size < 8 || size > 16 {
        return format!("struct {{ char quod_bytes[{size}]; }} __attribute__((aligned({align})))");
    }
    if has_unaligned_member(tree, ty, 0) {
        // That sends it through memory, however small it is.
        let members = format!("char quod_0; short quod_1; char quod_bytes[{}];", size - 3);
        return format!("struct __attribute__((packed, aligned({align}))) {{ {members} }}");
    }
    // Each eight bytes go in a register, which is a floating-point one unless they hold an integer.
    let word = |index: u64| {
        let is_integer = holds_integer(tree, ty, 0, index);
        format!("{} quod_{index}; ", if is_integer { "long" } else { "double" })
    };
    format!("struct {{ {}}}", (0..size.div_ceil(8)).map(word).collect::<String>())
}

fn has_unaligned_member(tree: &Tree, ty: TypeId, offset: u64) -> bool {
    let types = &tree.types;
    match types.kind(ty) {
        TypeKind::Record(id) => {
            let mut fields = types.record(id).fields.iter().filter(|field| field.bits.is_none());
            fields.any(|field| has_unaligned_member(tree, field.ty, offset + field.offset))
        }
        TypeKind::Array(_, ArrayLength::Fixed(0)) | TypeKind::Complex(_) => false,
        TypeKind::Array(element, _) => {
            types.size_of(ty).is_some() && has_unaligned_member(tree, element, offset)
        }
        _ => types.size_of(ty).is_some_and(|size| size > 0 && !offset.is_multiple_of(size)),
    }
}

/// Whether a value of type `ty` at `offset` has an integer or a pointer in the nth eight bytes.
fn holds_integer(tree: &Tree, ty: TypeId, offset: u64, word: u64) -> bool {
    let (types, size) = (&tree.types, tree.types.size_of(ty).unwrap_or(0));
    match types.kind(ty) {
        _ if size == 0 || offset / 8 > word || (offset + size - 1) / 8 < word => false,
        TypeKind::Record(id) => {
            let mut fields = types.record(id).fields.iter();
            fields.any(|field| holds_integer(tree, field.ty, offset + field.offset, word))
        }
        TypeKind::Array(element, _) => {
            let mut starts = (0..size).step_by(types.size_of(element).unwrap_or(1) as usize);
            starts.any(|start| holds_integer(tree, element, offset + start, word))
        }
        kind => !matches!(kind, TypeKind::Float(_) | TypeKind::Complex(_)),
    }
}

pub fn literal(shape: Shape, bits: u128) -> String {
    let integer = |size: u128| match (size >> 64, size as u64) {
        (0, low) => format!("{low}{}", if low >> 31 == 0 { "" } else { "ULL" }),
        (high, low) => format!("((unsigned __int128){high}ULL << 64 | {low}ULL)"),
    };
    match shape {
        Shape::Int(Integer { bits: width, signed: true }) => match signed(bits, width) {
            number @ 0.. => integer(number as u128),
            number if number > i64::MIN.into() => {
                format!("{number}{}", if width > 32 { "LL" } else { "" })
            }
            number => format!("({})-{}", scalar_type(shape), integer(number.unsigned_abs())),
        },
        Shape::Float(format) => float(format, bits),
        Shape::Pointer if bits == 0 => "0".into(),
        Shape::Pointer => format!("(void *){bits:#x}UL"),
        _ => integer(bits),
    }
}

fn float(format: FloatFormat, bits: u128) -> String {
    let (sign, size) =
        (if bits & format.sign_bit() == 0 { "" } else { "-" }, bits & !format.sign_bit());
    let suffix = match format {
        FloatFormat::Half | FloatFormat::Single => "f",
        FloatFormat::Double => "",
        FloatFormat::X87 => "L",
        FloatFormat::Quad => "Q",
    };
    let digits = match size.cmp(&format.infinity()) {
        std::cmp::Ordering::Less => format.decimal(size),
        std::cmp::Ordering::Equal => return format!("{sign}__builtin_inf()"),
        std::cmp::Ordering::Greater => return format!("{sign}__builtin_nan(\"\")"),
    };
    format!("{sign}{digits}{}{suffix}", if digits.contains(['.', 'e', 'E']) { "" } else { ".0" })
}

/// The declaration of `quod_values`, in which a long run of one value is a range.
pub fn values(shape: Shape, values: &[u128]) -> String {
    const PER_LINE: usize = 10;
    let (mut items, mut index) = (Vec::new(), 0);
    for run in values.chunk_by(|a, b| a == b) {
        let value = literal(shape, run[0]);
        match run.len() {
            ..PER_LINE => items.extend(std::iter::repeat_n(value, run.len())),
            length => items.push(format!("[{index} ... {}] = {value}", index + length - 1)),
        }
        index += run.len();
    }
    let lines: Vec<_> = items.chunks(PER_LINE).map(|line| line.join(", ")).collect();
    format!(
        "    static {} quod_values[] = {{{}}};\n",
        scalar_type(shape),
        lines.join(",\n        ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_a_comment_or_a_string() {
        assert_eq!(comment("a*/b*\\\n/c"), "/* a* /b*\\ /c */");
        assert_eq!(string("\"\\\n??/é1"), r#""\"\\\012\?\?/\303\2511""#);
    }
}
