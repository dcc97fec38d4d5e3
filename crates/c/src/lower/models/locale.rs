//! `localeconv`, in the C locale.

use quod_ir::{Access, Initial, StaticId};

use super::{Call, Lowerer, Outcome, Shape};

/// `struct lconv` is so many strings, of which `decimal_point` is the first, and then so many `char`s.
const STRINGS: u64 = 10;
const NUMBERS: u64 = 14;

impl Lowerer<'_> {
    pub(super) fn locale_model(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        (name == "localeconv").then_some(())?;
        let tree = self.user;
        if self
            .reach
            .symbols
            .iter()
            .any(|&id| ["setlocale", "uselocale"].contains(&&tree[tree[id].name]))
        {
            self.unmodelled(call.span, "the conventions of a locale that may have been changed");
        }
        Some((self.library_object("localeconv", Self::conventions), Shape::Pointer))
    }

    fn conventions(&mut self) -> StaticId {
        let (terms, bytes) = (self.terms, u64::from(self.width / 8));
        let (point, empty) = (
            self.new_static("(decimal point)", 2, 1, true),
            self.new_static("(empty string)", 1, 1, true),
        );
        let character = |offset, value: u8| Initial {
            offset,
            access: Access::whole(8),
            value: terms.bits(8, value.into()),
        };
        self.program.statics[point].contents.push(character(0, b'.'));
        let strings = (0..STRINGS).map(|nth| Initial {
            offset: nth * bytes,
            access: Access::whole(self.width),
            value: self.static_address(if nth == 0 { point } else { empty }),
        });
        let not_available = if self.user.target().char_is_signed { i8::MAX as u8 } else { u8::MAX };
        let contents = strings
            .chain((0..NUMBERS).map(|nth| character(STRINGS * bytes + nth, not_available)))
            .collect();
        let all = self.new_static(
            "(locale)",
            (STRINGS * bytes + NUMBERS).next_multiple_of(bytes),
            bytes,
            true,
        );
        self.program.statics[all].contents = contents;
        all
    }
}
