//! What went wrong on one execution, in words.

use quod_ir::{Action, CheckId, CheckKind, Property, Storage, object};
use quod_logic::{BinaryOp, Kind, Sort, Term, UnaryOp, signed};

use crate::Machine;
use crate::memory::{Maker, Pointer};

/// The most variables whose values a detail gives.
const MAX_VARIABLES: usize = 4;

pub(super) fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

impl Machine<'_> {
    pub(super) fn detail(&self, check: CheckId, leaked: Option<u32>) -> Option<String> {
        if let Some(object) = leaked {
            let fate = match self.program.leak_rule {
                quod_ir::LeakRule::Unreachable => "nothing points to it any more",
                quod_ir::LeakRule::Unfreed => "it is never freed",
            };
            return Some(format!(
                "a block of {} is allocated, and {fate}",
                bytes(self.memory.object(object).size)
            ));
        }
        let Action::Assert { property, .. } = self.place().action(self.program)? else {
            return None;
        };
        let pointer = |term| Pointer::from(self.value(term));
        match *property {
            Property::Holds(_) if self.program.checks[check].kind == CheckKind::Uninit => None,
            Property::Holds(condition) => {
                self.overflow(condition).or_else(|| self.variables(&[condition]))
            }
            Property::Written { pointer: at, .. } => {
                let (name, offset) = (self.describe(pointer(at).object), pointer(at).offset);
                Some(format!("{name} has not been written at offset {offset}"))
            }
            Property::Accessible { pointer: at, size, write } => {
                let (at, size) = (pointer(at), self.value(size) as u64);
                self.dangling(at).or_else(|| {
                    let (name, object) = (self.describe(at.object), self.memory.object(at.object));
                    if object.holds(at.offset, size) {
                        return Some(format!("{name} is read-only"));
                    }
                    let (verb, size, offset) =
                        (if write { "writes" } else { "reads" }, bytes(size), self.offset(at));
                    Some(format!(
                        "it {verb} {size} at offset {offset} of {name}, which has {}",
                        bytes(object.size)
                    ))
                })
            }
            Property::Freeable(at) => self.dangling(pointer(at)).or_else(|| {
                let at = pointer(at);
                let name = self.describe(at.object);
                Some(match self.memory.freeable(Pointer { offset: 0, ..at }) {
                    Ok(()) => format!("the pointer is at offset {} of {name}", self.offset(at)),
                    Err(_) => format!("{name} is not on the heap"),
                })
            }),
        }
    }

    /// Says why, if the pointer is in no live object.
    fn dangling(&self, at: Pointer) -> Option<String> {
        let object = self.memory.object(at.object);
        let how = match (at.object, object.maker) {
            _ if object.is_alive => return None,
            _ if at.is_null() => return Some("the pointer is null".into()),
            (object::WILD, _) => return Some("the pointer was never given a value".into()),
            (_, Maker::Nothing) => {
                return Some(format!("the pointer is null plus {}", self.offset(at)));
            }
            (_, Maker::Site(site)) if self.program.sites[site].storage == Storage::Stack => {
                "went out of scope"
            }
            _ => "was freed",
        };
        Some(format!("{} {how}{}", self.describe(at.object), self.line_of(at.object, 1)))
    }

    pub(super) fn describe(&self, number: u32) -> String {
        match self.memory.heap_site(self.memory.object(number)) {
            Some(site) => {
                format!(
                    "the block from `{}`{}",
                    self.program.sites[site].name,
                    self.line_of(number, 0)
                )
            }
            None if self.memory.object(number).is_callers() => {
                format!("the block that `{}` points to", self.object_name(number))
            }
            None => format!("`{}`", self.object_name(number)),
        }
    }

    /// Where an object started (0) or ended (1), if that is known.
    fn line_of(&self, number: u32, which: usize) -> String {
        let life = self.history.as_ref().and_then(|history| history.lives.get(number as usize));
        let Some(span) = life.and_then(|life| life[which]) else { return String::new() };
        let sources = &self.program.sources;
        let span = sources.spans[span];
        match self.span().is_some_and(|here| sources.spans[here].file == span.file) {
            true => format!(" at line {}", span.line),
            false => format!(" at {}:{}", sources.files[span.file].path.display(), span.line),
        }
    }

    fn offset(&self, at: Pointer) -> i128 {
        signed(at.offset.into(), self.program.pointer_width)
    }

    fn overflow(&self, condition: Term) -> Option<String> {
        let terms = &self.program.terms;
        let Kind::Unary(UnaryOp::Not, overflows) = terms.kind(condition) else { return None };
        let Kind::Binary(op, a, b) = terms.kind(overflows) else { return None };
        let [a, b] = [a, b].map(|term| signed(self.value(term), terms.sort(term).width()));
        let (symbol, exact) = match op {
            BinaryOp::AddOverflows => ('+', a.checked_add(b)?),
            BinaryOp::SubOverflows => ('-', a.checked_sub(b)?),
            BinaryOp::MulOverflows => ('*', a.checked_mul(b)?),
            _ => return None,
        };
        Some(format!("{a} {symbol} {b} is {exact}"))
    }

    /// The values of the named variables in some terms.
    pub(super) fn variables(&self, terms: &[Term]) -> Option<String> {
        let mut values = Vec::new();
        let mut show = |symbol: quod_logic::Symbol| {
            let variable = &self.program.variables[symbol.into()];
            let value = variable
                .shown
                .filter(|_| {
                    variable.sort != Sort::Array
                        && (terms.len() == 1 || !variable.sort.is_pointer())
                })
                .map(|shown| shown.display(variable.sort, self.variable(symbol.into())));
            let text = value.map(|value| format!("`{}` is {value}", variable.name));
            values.extend(text.filter(|text| !values.contains(text)));
        };
        terms.iter().for_each(|&term| self.program.terms.for_each_symbol(term, &mut show));
        (1..=MAX_VARIABLES).contains(&values.len()).then(|| values.join(", "))
    }
}
