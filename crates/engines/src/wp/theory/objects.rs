//! Objects: their sizes, their lives, and which of their bytes are written.

use quod_ir::{StaticId, object};
use quod_solver::quantified::{Cost, Expr, Sort};

use super::{BuiltIn, Memory, Theory};

/// The offset is in bytes, and does not wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub object: Expr,
    pub offset: Expr,
}

impl Theory {
    /// The IR's number for an object. A caller's null is null like any other.
    pub fn object(&self, number: u32) -> Expr {
        let pool = &self.pool;
        let Some(id) = self.program.static_of(number) else {
            return pool.number(if number == object::CALLER_NULL { object::NULL } else { number });
        };
        self.built_in(BuiltIn::Static(number), &[], Sort::Int, |_, it| self.static_axioms(id, it))
    }

    fn static_axioms(&self, id: StaticId, object: Expr) -> Vec<Expr> {
        let (pool, declared) = (&self.pool, &self.program.statics[id]);
        let memory = self.memory(|sort| pool.variable(sort));
        let alive = self.is_alive(&memory, object);
        vec![
            pool.eq(object, pool.number(id.object())),
            pool.eq(self.size(object), pool.number(declared.size)),
            pool.eq(self.is_read_only(object), declared.read_only.into()),
            pool.not(self.is_freeable(object)),
            pool.rule(&[memory.0[Memory::ALIVE]], alive, &[alive], Cost::Free),
        ]
    }

    pub fn is_object(&self, number: Expr) -> Expr {
        let pool = &self.pool;
        let is_callers_null = pool.eq(number, pool.number(object::CALLER_NULL));
        pool.and([
            pool.non_negative(number),
            pool.not(is_callers_null),
            pool.le(number, pool.number(u32::MAX)),
        ])
    }

    pub fn is_allocated(&self, object: Expr) -> Expr {
        let first = object::FIRST_STATIC as usize + self.program.statics.len();
        self.pool.le(self.pool.number(first), object)
    }

    pub fn is_null(&self, pointer: Pointer) -> Expr {
        let (pool, zero) = (&self.pool, self.pool.number(0));
        pool.and([
            pool.eq(pointer.object, pool.number(object::NULL)),
            pool.eq(pointer.offset, zero),
        ])
    }

    pub fn size(&self, object: Expr) -> Expr {
        let pool = &self.pool;
        self.built_in(BuiltIn::Size, &[object], Sort::Int, |variables, size| {
            let bounded = pool.within(size, &0.into(), &self.program.max_size().into());
            vec![pool.rule(variables, bounded, &[size], Cost::Free)]
        })
    }

    pub fn is_read_only(&self, object: Expr) -> Expr {
        self.built_in(BuiltIn::IsReadOnly, &[object], Sort::Bool, |_, _| Vec::new())
    }

    /// Whether it is on the heap, or the caller's.
    pub fn is_freeable(&self, object: Expr) -> Expr {
        self.built_in(BuiltIn::IsFreeable, &[object], Sort::Bool, |_, _| Vec::new())
    }

    /// The address of its start.
    pub fn address(&self, object: Expr) -> Expr {
        let pool = &self.pool;
        self.built_in(BuiltIn::Address, &[object], Sort::Int, |variables, address| {
            let is_null = pool.eq(variables[0], pool.number(object::NULL));
            let typed = self.fits(address, self.program.pointer_width, false);
            let laws = pool.and([typed, pool.implies(is_null, pool.eq(address, pool.number(0)))]);
            vec![pool.rule(variables, laws, &[address], Cost::Free)]
        })
    }

    pub fn is_alive(&self, memory: &Memory, object: Expr) -> Expr {
        let (pool, arguments) = (&self.pool, [memory.0[Memory::ALIVE], object]);
        self.built_in(BuiltIn::IsAlive, &arguments, Sort::Bool, |variables, alive| {
            let is_real = pool.le(pool.number(object::FIRST_STATIC), variables[1]);
            vec![pool.rule(variables, pool.implies(alive, is_real), &[alive], Cost::Free)]
        })
    }

    /// That `size` bytes, or with size 0 the place itself, are within a live object.
    pub fn is_accessible(
        &self,
        memory: &Memory,
        pointer: Pointer,
        size: Expr,
        write: bool,
    ) -> Expr {
        let (pool, Pointer { object, offset }) = (&self.pool, pointer);
        pool.and([
            self.is_alive(memory, object),
            pool.non_negative(offset),
            pool.le(pool.add(offset, size), self.size(object)),
            if write { pool.not(self.is_read_only(object)) } else { Expr::TRUE },
        ])
    }

    pub fn is_start_of_block(&self, memory: &Memory, pointer: Pointer) -> Expr {
        let is_start = self.pool.eq(pointer.offset, self.pool.number(0));
        self.pool.and([
            self.is_alive(memory, pointer.object),
            self.is_freeable(pointer.object),
            is_start,
        ])
    }

    /// Memory in which `law` holds of each object, and whether it was alive and now is.
    pub fn with_lives(&self, old: &Memory, law: impl FnOnce(Expr, Expr, Expr) -> Expr) -> Memory {
        let (mut new, object) = (old.clone(), self.pool.variable(Sort::Int));
        new.0[Memory::ALIVE] = self.constant(self.part_sort(Memory::ALIVE));
        let (was, is) = (self.is_alive(old, object), self.is_alive(&new, object));
        let law = self.pool.rule(&[object], law(object, was, is), &[is], Cost::Free);
        self.define(new.0[Memory::ALIVE], law);
        new
    }

    pub fn is_written(&self, memory: &Memory, byte: Pointer) -> Expr {
        let arguments = [memory.0[Memory::WRITTEN], byte.object, byte.offset];
        self.built_in(BuiltIn::IsWritten, &arguments, Sort::Bool, |_, _| Vec::new())
    }

    pub fn any_byte(&self) -> Pointer {
        Pointer { object: self.pool.variable(Sort::Int), offset: self.pool.variable(Sort::Int) }
    }

    pub fn is_within(&self, byte: Pointer, start: Pointer, size: Expr) -> Expr {
        self.contains(self.range(start, size), self.range(byte, self.pool.number(1)))
    }

    pub fn are_written(&self, memory: &Memory, start: Pointer, size: Expr) -> Expr {
        let byte = Pointer { object: start.object, ..self.any_byte() };
        let written = self.is_written(memory, byte);
        let fact = self.pool.implies(self.is_within(byte, start, size), written);
        self.pool.rule(&[byte.offset], fact, &[written], Cost::Free)
    }

    /// That all bytes are written, in the live objects that are `chosen`.
    pub fn objects_are_written(&self, memory: &Memory, chosen: impl FnOnce(Expr) -> Expr) -> Expr {
        let (pool, byte) = (&self.pool, self.any_byte());
        let exists = self.is_accessible(memory, byte, pool.number(1), false);
        let written = self.is_written(memory, byte);
        let fact = pool.implies(pool.and([chosen(byte.object), exists]), written);
        pool.rule(&[byte.object, byte.offset], fact, &[written], Cost::Free)
    }

    /// Memory in which each byte is written if `is_sure` says so of it.
    pub fn with_written(&self, old: &Memory, is_sure: impl FnOnce(Pointer) -> Expr) -> Memory {
        let (mut new, byte) = (old.clone(), self.any_byte());
        new.0[Memory::WRITTEN] = self.constant(self.part_sort(Memory::WRITTEN));
        let written = self.is_written(&new, byte);
        let law = self.pool.implies(is_sure(byte), written);
        let law = self.pool.rule(&[byte.object, byte.offset], law, &[written], Cost::Free);
        self.define(new.0[Memory::WRITTEN], law);
        new
    }
}
