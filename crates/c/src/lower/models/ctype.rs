//! `<ctype.h>` in the C locale: its functions, and the tables that glibc's macros read.

use quod_ir::{Access, Initial};
use quod_logic::Term;

use super::{Call, Lowerer, Outcome, Shape};

pub(super) const NAMES: &[&str] = &[
    "isupper",
    "islower",
    "isalpha",
    "isdigit",
    "isxdigit",
    "isspace",
    "isprint",
    "isgraph",
    "isblank",
    "iscntrl",
    "ispunct",
    "isalnum",
    "tolower",
    "toupper",
    "__ctype_b_loc",
    "__ctype_tolower_loc",
    "__ctype_toupper_loc",
];

/// The members of each class, as pairs of first and last characters. The order is that of `NAMES`,
/// and of glibc's bits.
const CLASSES: [&[u8]; 12] = [
    b"AZ",
    b"az",
    b"AZaz",
    b"09",
    b"09AFaf",
    b"\t\r  ",
    b" ~",
    b"!~",
    b"\t\t  ",
    b"\0\x1f\x7f\x7f",
    b"!/:@[`{~",
    b"09AZaz",
];

impl Lowerer<'_> {
    pub(super) fn ctype_model(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        let index = NAMES.iter().position(|&known| known == name)?;
        if name.ends_with("_loc") {
            return Some((self.ctype_table(NAMES[index]), Shape::Pointer));
        }
        let [c] = self.arguments(call, [Shape::INT])?;
        let result = match index < CLASSES.len() {
            true => self.class_bit(c, index),
            false => self.change_case(c, name == "toupper"),
        };
        Some((result, Shape::INT))
    }

    fn is_in_class(&self, c: Term, class: usize) -> Term {
        let terms = self.terms;
        let character = |byte: u8| terms.bits(32, byte.into());
        let ranges = CLASSES[class].chunks(2);
        terms.any(ranges.map(|range| {
            terms.and(terms.sle(character(range[0]), c), terms.sle(c, character(range[1])))
        }))
    }

    /// The class's bit in glibc's table if `c` is in it, and otherwise 0.
    fn class_bit(&self, c: Term, class: usize) -> Term {
        let bit =
            if self.program.is_big_endian { 1 << class } else { (1u16 << class).swap_bytes() };
        self.terms.ite(
            self.is_in_class(c, class),
            self.terms.bits(32, bit.into()),
            self.terms.bits(32, 0),
        )
    }

    fn change_case(&self, c: Term, to_upper: bool) -> Term {
        let terms = self.terms;
        terms.ite(self.is_in_class(c, usize::from(to_upper)), terms.xor(c, terms.bits(32, 0x20)), c)
    }

    /// A pointer to a pointer to entry 0 of a table that runs from -128 to 255.
    fn ctype_table(&mut self, name: &'static str) -> Term {
        self.library_object(name, |this| {
            let (terms, step) = (this.terms, if name == "__ctype_b_loc" { 2 } else { 4 });
            let table = this.new_static("(character table)", 384 * step, step, true);
            for (c, offset) in
                (-128..256).map(|c| terms.int(32, c)).zip((0..).step_by(step as usize))
            {
                let value = match step {
                    2 => (0..CLASSES.len()).fold(terms.bits(32, 0), |all, class| {
                        terms.or(all, this.class_bit(c, class))
                    }),
                    _ => this.change_case(c, name.contains("upper")),
                };
                let width = step as u32 * 8;
                let (access, value) = (Access::whole(width), terms.resize(value, width, false));
                let pieces = this.stored_form(offset, access, value);
                this.program.statics[table].contents.extend(pieces);
            }
            let value = terms.advance(this.static_address(table), this.size(128 * step));
            let bytes = u64::from(this.width / 8);
            let pointer = this.new_static(name, bytes, bytes, true);
            let access = Access::whole(this.width);
            this.program.statics[pointer].contents.push(Initial { offset: 0, access, value });
            pointer
        })
    }
}
