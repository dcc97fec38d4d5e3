//! The functions of `library/interfaces.txt`. Like those of `environment`, each is trusted and has a
//! stub in a reproducer.

use quod_c_syntax::tree::SymbolId;
use quod_c_syntax::types::{TypeId, TypeKind};
use quod_ir::{Access, Action, Assumed, Fill, Property, Storage, is_null};
use quod_logic::Term;

use super::{Call, Lowerer, ModelCall, Outcome, Shape};
use crate::Source;
use crate::compiled::Delivery;

const INTERFACES: &str = include_str!("library/interfaces.txt");
/// What the library owns starts this far into its block, so that `free` fails on it.
const MARGIN: u64 = 16;
/// The size of a stream or a folder. It has room for any `FILE`, and for any `struct dirent`.
const HANDLE: u64 = 1280;
/// The values that the standards allow in members of these names.
const MEMBERS: [(&str, i128, i128); 10] = [
    ("tm_sec", 0, 60),
    ("tm_min", 0, 59),
    ("tm_hour", 0, 23),
    ("tm_mday", 1, 31),
    ("tm_mon", 0, 11),
    ("tm_wday", 0, 6),
    ("tm_yday", 0, 365),
    ("tv_nsec", 0, 999_999_999),
    ("tv_usec", 0, 999_999),
    ("st_size", 0, i64::MAX as i128),
];

/// The codes of its arguments, and that of its result.
fn interface(name: &str) -> Option<(Vec<&'static str>, &'static str)> {
    let mut lines =
        INTERFACES.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.split_once(':'));
    let (arguments, result) =
        lines.find(|it| it.0.split(' ').any(|it| it == name))?.1.split_once("->")?;
    Some((arguments.split_whitespace().collect(), result.trim()))
}

/// Bytes that a call chooses for one of its arguments.
struct Staged {
    index: usize,
    code: char,
    from: Term,
    size: Term,
    is_given: Term,
    ty: Option<TypeId>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn interface_model(
        &mut self,
        symbol: SymbolId,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, function) = (self.terms, &self.user[symbol]);
        let (codes, result) =
            interface(model.name).filter(|_| function.is_system || function.is_implicit)?;
        let signature = self.user.types.signature(function.ty)?;
        let fits = |(index, &code): (usize, &&str)| match call.arguments.get(index) {
            // A null buffer asks `getcwd` to allocate.
            Some(given) if code.starts_with('z') => {
                given.shape == Shape::Pointer && given.value != self.null()
            }
            Some(given) => {
                (code == "_" || given.shape == Shape::Pointer) && index < signature.parameters.len()
            }
            None => false,
        };
        let gives_number = matches!(result, "any" | "time") || result.contains("..");
        if !codes.iter().enumerate().all(fits) || gives_number == (call.result == Shape::Pointer) {
            return None;
        }
        self.trust("no-body", model.name.to_owned(), Some(call.span));
        self.note_precondition(symbol, call.span);
        let pointee = |ty| self.user.types.pointee(ty);
        let (types, returned) = (
            Vec::from_iter(signature.parameters.iter().map(|&ty| pointee(ty))),
            pointee(signature.result),
        );
        let staged: Vec<_> = (0..codes.len())
            .filter_map(|at| self.take_argument((at, codes[at], types[at]), model, call))
            .collect();
        let mut pointers = Vec::from_iter(staged.iter().map(|it| (it.from, Some(it.index))));
        let argument = result.strip_prefix('=').and_then(|it| it.parse().ok());
        let (value, succeeds) = if gives_number {
            self.clobber(symbol, call, pointers, Delivery::InPlace);
            self.number_within(symbol, result, call)
        } else {
            let owned = argument.is_none().then(|| self.owned_object(result, model, call));
            pointers.extend(owned.map(|(start, _)| (start, Some(0))));
            if model.name == "ctime" {
                // It calls `localtime`.
                pointers.push((self.owned_object("tm/64", model, call).0, None));
            }
            let delivery = argument
                .or((result == "entry").then_some(0))
                .map_or(Delivery::Owned { is_stream: result == "stream" }, Delivery::Returned);
            self.clobber(symbol, call, pointers, delivery);
            let choice = self.any_result(symbol, Shape::Bool, call);
            let is_text = returned.is_some_and(|it| self.user.types.size_of(it) == Some(1));
            match (result, owned) {
                ("stream" | "folder", _) | (_, None) => {}
                (_, Some((start, size))) if is_text => self.assume_ends_in_zero(start, size),
                (_, Some((start, _))) => self.assume_well_formed(returned, start),
            }
            let given =
                owned.map_or_else(|| call.arguments[argument.unwrap_or(0)].value, |it| it.0);
            let succeeds = self.truth(choice, Shape::Bool);
            (terms.ite(succeeds, given, self.null()), succeeds)
        };
        for Staged { index, code, from, size, is_given, ty } in staged {
            let is_written = match code {
                'u' => Term::TRUE,
                'f' => terms.not(succeeds),
                'c' => terms.and(succeeds, terms.not(terms.is_zero(value))),
                _ => succeeds,
            };
            self.when(terms.and(is_given, is_written), |this| {
                let mut size = size;
                match code {
                    'z' => {
                        this.assume(
                            Property::Holds(terms.not(terms.is_zero(size))),
                            Assumed::Stated,
                        );
                        size = terms.add(
                            this.any_up_to(terms.sub(size, this.size(1)), model),
                            this.size(1),
                        );
                        this.assume_ends_in_zero(from, size);
                    }
                    'w' | 'f' => this.assume_well_formed(ty, from),
                    _ => {}
                }
                this.emit(Action::Copy { to: call.arguments[index].value, from, size });
            });
        }
        if let Some(closed) = codes.iter().position(|&code| code == "H") {
            self.emit(Action::Release { pointer: call.arguments[closed].value });
        }
        Some((value, call.result))
    }

    /// Checks an argument, and gives what stands for it if it is written.
    fn take_argument(
        &mut self,
        (index, code, ty): (usize, &str, Option<TypeId>),
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Staged> {
        let (terms, argument) = (self.terms, call.arguments[index]);
        let (kind, is_optional) =
            (code.chars().next().filter(|&it| it != '_')?, code.ends_with('?'));
        let is_given =
            if is_optional { terms.not(is_null(terms, argument.value)) } else { Term::TRUE };
        let whole = match model.name {
            // glibc declares its `struct timezone` as `void`.
            "gettimeofday" if index == 1 => 2 * self.user.target().int.size,
            _ => ty.and_then(|ty| self.user.types.size_of(ty)).unwrap_or(1),
        };
        let size =
            match (kind, code[1..].parse::<usize>().ok().and_then(|at| call.arguments.get(at))) {
                (_, Some(count)) => {
                    self.convert(count.value, count.shape, self.size_shape(), call.span)
                }
                ('h' | 'H', _) => self.size(1),
                ('p', _) => self.size(2 * whole),
                _ => self.size(whole),
            };
        let writes = "wuzpfc".contains(kind);
        self.when(is_given, |this| match kind {
            's' => this.read_string(argument, None, model),
            'h' | 'H' => this.require_stream(&argument, model.name, call.span),
            _ => this.when(terms.not(terms.is_zero(size)), |this| {
                this.require_range(argument.value, size, writes, model.name, call.span)
            }),
        });
        let is_given =
            terms.and(is_given, terms.or(terms.not(terms.is_zero(size)), (kind == 'z').into()));
        (writes && is_given != Term::FALSE).then(|| Staged {
            index,
            code: kind,
            from: self.scratch(size, Fill::Zero, model),
            size,
            is_given,
            ty,
        })
    }

    /// The result, and whether it means success.
    fn number_within(&mut self, symbol: SymbolId, range: &str, call: &Call) -> (Term, Term) {
        let (terms, result) = (self.terms, self.any_result(symbol, call.result, call));
        if range == "time" {
            return (result, terms.ne(result, terms.ones(terms.width(result))));
        }
        let (Some((low, high)), true) = (range.split_once(".."), call.result.is_signed()) else {
            return (result, Term::TRUE);
        };
        let number = |text: &str| text.parse().ok().map(|it| terms.int(terms.width(result), it));
        let bounds = [
            number(low).map(|it| terms.sle(it, result)),
            number(high).map(|it| terms.sle(result, it)),
        ];
        self.assume(Property::Holds(terms.all(bounds.into_iter().flatten())), Assumed::Stated);
        (result, terms.not(self.sign_of(result)))
    }

    /// The start and the size of an object that the library keeps.
    fn owned_object(
        &mut self,
        kind: &'static str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> (Term, Term) {
        if let Some((name, Ok(size))) = kind.split_once('/').map(|it| (it.0, it.1.parse())) {
            let start =
                self.library_object(name, |this| this.new_static(name, size, MARGIN, false));
            return (start, self.size(size));
        }
        let size = match kind {
            "entry" => return (call.arguments[0].value, self.size(HANDLE)),
            "text" => {
                let length = self.any_up_to(self.size(self.longest() - MARGIN), model);
                self.terms.add(length, self.size(1))
            }
            _ => self.size(HANDLE),
        };
        (self.library_block(size, Fill::Zero, model), size)
    }

    /// `size` bytes that the program must not free, and cannot leak.
    pub(super) fn library_block(&mut self, size: Term, fill: Fill, model: ModelCall<'a>) -> Term {
        let site = self.stack_site(
            model.name,
            fill,
            MARGIN,
            Source { symbol: None, span: Some(model.span) },
        );
        self.program.sites[site].storage = Storage::Heap;
        let block = self.allocate(site, self.terms.add(size, self.size(MARGIN)));
        self.terms.advance(block, self.size(MARGIN))
    }

    /// Keeps the executions in which a structure holds what the library can put there.
    fn assume_well_formed(&mut self, ty: Option<TypeId>, start: Term) {
        let (terms, tree) = (self.terms, self.user);
        for field in
            ty.and_then(|ty| tree.types.as_record(ty)).into_iter().flat_map(|it| &it.fields)
        {
            let (at, name) = (
                terms.advance(start, self.size(field.offset)),
                field.name.map_or("", |it| &tree[it]),
            );
            match (tree.types.kind(field.ty), Shape::of(tree, field.ty)) {
                (TypeKind::Record(_), _) => self.assume_well_formed(Some(field.ty), at),
                (TypeKind::Array(TypeId::CHAR, _), Shape::Aggregate { size: size @ 1.., .. })
                    if name.ends_with("name")
                        || ["release", "version", "machine"].contains(&name) =>
                {
                    self.assume_ends_in_zero(at, self.size(size))
                }
                (_, shape @ Shape::Int(integer)) => {
                    let Some(&(_, low, high)) = MEMBERS.iter().find(|it| it.0 == name) else {
                        continue;
                    };
                    let value = self.load_bits(at, Access::whole(integer.bits), shape);
                    let bound = |number: i128| {
                        terms.int(integer.bits, number.min((1 << (integer.bits - 1)) - 1))
                    };
                    let is_within =
                        terms.and(terms.sle(bound(low), value), terms.sle(value, bound(high)));
                    self.assume(Property::Holds(is_within), Assumed::Stated);
                }
                _ => {}
            }
        }
    }
}
