//! Allocation, and the functions that copy and fill memory.

use quod_c_syntax::Span;
use quod_ir::*;
use quod_logic::{Sort, Term};

use super::{Call, Lowerer, ModelCall, NOTHING, Outcome, Shape, bad_access};
use crate::{Purpose, Source};

pub(super) const ALLOCATORS: &[&str] =
    &["malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "memalign", "posix_memalign"];
pub(super) const OTHERS: &[&str] = &[
    "free",
    "alloca",
    "memcpy",
    "mempcpy",
    "memmove",
    "memset",
    "bzero",
    "explicit_bzero",
    "bcopy",
];

const ENOMEM: u128 = 12;
const EINVAL: u128 = 22;

/// A block that is asked for.
#[derive(Clone, Copy)]
struct Request {
    size: Term,
    /// Whether the exact size is that of a possible object.
    fits: Term,
    fill: Fill,
    align: Option<Term>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn heap_model(
        &mut self,
        name: &str,
        model: ModelCall<'a>,
        call: &Call,
    ) -> Option<Outcome> {
        let (terms, size, pointer, span) =
            (self.terms, self.size_shape(), Shape::Pointer, call.span);
        let one = self.size(1);
        let result = match name {
            "malloc" => {
                let [bytes] = self.arguments(call, [size])?;
                self.allocate_block(self.request(bytes, one), model, |_, _| {})
            }
            "calloc" => {
                let [count, step] = self.arguments(call, [size, size])?;
                self.allocate_block(
                    Request { fill: Fill::Zero, ..self.request(count, step) },
                    model,
                    |_, _| {},
                )
            }
            "aligned_alloc" | "memalign" => {
                let [align, bytes] = self.arguments(call, [size, size])?;
                self.allocate_block(
                    Request { align: Some(align), ..self.request(bytes, one) },
                    model,
                    |_, _| {},
                )
            }
            "posix_memalign" => {
                let [place, align, bytes] = self.arguments(call, [pointer, size, size])?;
                return Some((self.posix_memalign(place, align, bytes, model), Shape::INT));
            }
            "realloc" => {
                let [old, bytes] = self.arguments(call, [pointer, size])?;
                self.reallocate(old, self.request(bytes, one), model)
            }
            "reallocarray" => {
                let [old, count, step] = self.arguments(call, [pointer, size, size])?;
                self.reallocate(old, self.request(count, step), model)
            }
            "free" => {
                let [pointer] = self.arguments(call, [pointer])?;
                self.require_freeable(pointer, span);
                self.emit(Action::Release { pointer });
                return Some(NOTHING);
            }
            "alloca" | "alloca_with_align" => {
                let [bytes] = self.arguments(call, [size])?;
                self.require_stack_space(
                    self.product_fits(bytes, one),
                    span,
                    "the size is negative or too large",
                );
                let source = Source { symbol: model.symbol, span: Some(span) };
                let site = self.stack_site(
                    "alloca",
                    Fill::Unwritten,
                    self.user.target().max_align,
                    source,
                );
                self.allocate(site, bytes)
            }
            "memcpy" | "mempcpy" | "memmove" | "bcopy" => {
                let [a, b, size] = self.arguments(call, [pointer, pointer, size])?;
                let (to, from) = if name == "bcopy" { (b, a) } else { (a, b) };
                self.require_range(from, size, false, name, span);
                self.require_range(to, size, true, name, span);
                if name.ends_with("cpy") {
                    self.require_disjoint(to, from, size, name, span);
                }
                self.emit(Action::Copy { to, from, size });
                if name == "mempcpy" { terms.advance(to, size) } else { to }
            }
            "memset" => {
                let [to, byte, size] = self.arguments(call, [pointer, Shape::INT, size])?;
                self.require_range(to, size, true, name, span);
                self.emit(Action::Fill { to, byte: terms.resize(byte, 8, false), size });
                to
            }
            "bzero" | "explicit_bzero" => {
                let [to, size] = self.arguments(call, [pointer, size])?;
                self.require_range(to, size, true, name, span);
                self.emit(Action::Fill { to, byte: terms.bits(8, 0), size });
                return Some(NOTHING);
            }
            _ => return None,
        };
        Some((result, pointer))
    }

    fn request(&self, count: Term, step: Term) -> Request {
        let (size, fits) = (self.terms.mul(count, step), self.product_fits(count, step));
        Request { size, fits, fill: Fill::Unwritten, align: None }
    }

    /// A fresh block, which `then` goes on to set up; or null.
    fn allocate_block(
        &mut self,
        request: Request,
        model: ModelCall<'a>,
        then: impl FnOnce(&mut Self, Term),
    ) -> Term {
        let (terms, span) = (self.terms, model.span);
        let source = Source { symbol: model.symbol, span: Some(span) };
        let mut succeeds = request.fits;
        if self.options.property.is_some() {
            self.assume(
                Property::Holds(std::mem::replace(&mut succeeds, Term::TRUE)),
                Assumed::Stated,
            );
        } else if self.options.purpose == Purpose::Check {
            let origin = Origin::AllocationFails(model.name.to_owned());
            let input = self.input(&self.text(span), origin, Shape::Bool, source);
            let fails = self.compute(Sort::Bool, |target| Action::Havoc { target, input });
            succeeds = terms.and(succeeds, terms.not(fails));
        }
        let known_align = request
            .align
            .and_then(|align| terms.value(align))
            .filter(|align| align.is_power_of_two());
        let align = self.user.target().max_align.max(known_align.unwrap_or(1) as u64);
        let site = self.heap_site(request.fill, align, model);

        let allocate = |this: &mut Self| {
            let block = this.allocate(site, request.size);
            if let Some(align) = request.align.filter(|_| known_align.is_none()) {
                let is_aligned = terms.is_zero(terms.urem(this.address_of(block), align));
                this.assume(
                    Property::Holds(terms.or(terms.is_zero(align), is_aligned)),
                    Assumed::Stated,
                );
            }
            then(this, block);
            block
        };
        self.choose(succeeds.into(), allocate, |this| {
            if this.uses_errno {
                let errno = this.errno();
                this.store_whole(errno, terms.bits(this.user.target().int_bits(), ENOMEM));
            }
            this.null()
        })
    }

    pub(super) fn heap_site(&mut self, fill: Fill, align: u64, model: ModelCall<'a>) -> SiteId {
        let source = Source { symbol: model.symbol, span: Some(model.span) };
        let site = self.stack_site(model.name, fill, align, source);
        let failure = || "the block is never freed".into();
        let leak = (self.options.is_on(CheckKind::Leak) && self.has_checks())
            .then(|| self.check_id(CheckKind::Leak, model.span, failure));
        let site_data = &mut self.program.sites[site];
        (site_data.storage, site_data.leak) = (Storage::Heap, leak);
        site
    }

    /// As in glibc, a size of zero frees the block and gives null.
    fn reallocate(&mut self, old: Term, request: Request, model: ModelCall<'a>) -> Term {
        let terms = self.terms;
        self.require_freeable(old, model.span);
        let exists = terms.not(is_null(terms, old));
        let only_frees = terms.all([exists, request.fits, terms.is_zero(request.size)]);
        let free = |this: &mut Self| {
            this.emit(Action::Release { pointer: old });
            this.null()
        };
        let move_contents = |this: &mut Self, to| {
            this.when(exists, |this| {
                let had = this.compute(Sort::bits(this.width), |target| Action::SizeOf {
                    target,
                    pointer: old,
                });
                let size = terms.ite(terms.ult(had, request.size), had, request.size);
                this.emit(Action::Copy { to, from: old, size });
                this.emit(Action::Release { pointer: old });
            })
        };
        self.choose(only_frees.into(), free, |this| {
            this.allocate_block(request, model, move_contents)
        })
    }

    fn posix_memalign(
        &mut self,
        place: Term,
        align: Term,
        bytes: Term,
        model: ModelCall<'a>,
    ) -> Term {
        let terms = self.terms;
        let is_valid = terms.and(
            terms.is_zero(terms.and(align, terms.sub(align, self.size(1)))),
            terms.ule(self.size(u64::from(self.width / 8)), align),
        );
        let request = Request { align: Some(align), ..self.request(bytes, self.size(1)) };
        let allocate = |this: &mut Self| {
            let block = this.allocate_block(request, model, |this, block| {
                this.store_through(place, block, model.span)
            });
            terms.ite(is_null(terms, block), terms.bits(32, ENOMEM), terms.bits(32, 0))
        };
        self.choose(is_valid.into(), allocate, |_| terms.bits(32, EINVAL))
    }

    pub(super) fn require_freeable(&mut self, pointer: Term, span: Span) {
        self.require(CheckKind::Free, span, Property::Freeable(pointer), || {
            "the pointer is already freed, or is not the start of an allocated block".into()
        });
    }

    pub(super) fn require_range(
        &mut self,
        pointer: Term,
        size: Term,
        write: bool,
        name: &str,
        span: Span,
    ) {
        self.require(
            CheckKind::Pointer,
            span,
            Property::Accessible { pointer, size, write },
            || bad_access(name),
        );
    }

    fn require_disjoint(&mut self, to: Term, from: Term, size: Term, name: &str, span: Span) {
        let terms = self.terms;
        let (a, b) = (terms.offset_of(to), terms.offset_of(from));
        // Both ranges are accessible, so these sums do not wrap.
        let is_disjoint = terms.any([
            terms.ne(terms.object_of(to), terms.object_of(from)),
            terms.ule(terms.add(a, size), b),
            terms.ule(terms.add(b, size), a),
        ]);
        self.require(CheckKind::Pointer, span, Property::Holds(is_disjoint), || bad_access(name));
    }
}
