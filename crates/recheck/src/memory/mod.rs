//! The objects of one state, and what can be asked of them.

mod change;
mod contents;
mod leaks;
mod space;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use change::Change;
pub use contents::{Cell, Shape, Source};
use contents::{Contents, Write};
use quod_ir::{Access, Fill, Relation, SiteId, Storage, object};
pub use space::Space;

use crate::smt::{Expr, Sort};
use crate::terms::{Value, constant};

#[derive(Clone)]
pub struct Memory {
    /// One that is missing has ended.
    objects: Rc<BTreeMap<u32, Object>>,
    outside: Contents,
    /// The name of the function that says which of the objects outside are alive.
    life: Rc<str>,
}

#[derive(Clone)]
struct Object {
    size: Expr,
    alive: Expr,
    is_writable: bool,
    site: Option<SiteId>,
    contents: Contents,
}

impl Object {
    fn is_in(&self, space: &Space<'_>, storage: Storage) -> bool {
        self.site.is_some_and(|site| space.program.sites[site].storage == storage)
    }
}

impl Memory {
    pub fn initial(space: &Space<'_>, has_initial_statics: bool) -> Self {
        let (program, exprs) = (space.program, space.exprs);
        let mut memory = Self {
            objects: Rc::default(),
            outside: Contents::filled(space, Fill::Caller),
            life: "alive".into(),
        };
        for (id, it) in program.statics.iter() {
            let is_initial = has_initial_statics || it.read_only;
            let contents = Contents::filled(space, if is_initial { it.fill } else { Fill::Caller });
            let object = Object {
                size: space.offset(it.size),
                alive: Expr::TRUE,
                is_writable: true,
                site: None,
                contents,
            };
            memory.objects_mut().insert(id.object(), object);
            for initial in it.contents.iter().filter(|_| is_initial) {
                let (value, sort) = (
                    program.terms.value(initial.value).unwrap_or_default(),
                    program.terms.sort(initial.value),
                );
                let pointer =
                    Value::pointer(Value::object_number(id.object()), space.offset(initial.offset));
                memory.store(space, pointer, constant(exprs, value, sort), initial.access);
            }
            memory
                .objects_mut()
                .entry(id.object())
                .and_modify(|object| object.is_writable = !it.read_only);
        }
        memory
    }

    fn objects_mut(&mut self) -> &mut BTreeMap<u32, Object> {
        Rc::make_mut(&mut self.objects)
    }

    /// The objects that it may be, each with the condition that it is.
    fn candidates(&self, space: &Space<'_>, object: Expr) -> Vec<(u32, Expr)> {
        let targets = space.targets(object);
        let below = self.objects.range(..targets.all_below).map(|it| *it.0);
        let named = targets
            .numbers
            .range(targets.all_below..)
            .copied()
            .filter(|it| self.objects.contains_key(it));
        let found = Vec::from_iter(
            below.chain(named).map(|it| (it, space.exprs.eq(object, Value::object_number(it)))),
        );
        space.spend(found.len() as u64);
        found
    }

    /// Asks whichever object the pointer is in: a known one, or one outside. `otherwise` is for none.
    fn ask<T: Copy>(
        &self,
        (space, object): (&Space<'_>, Expr),
        choose: impl Fn(Expr, T, T) -> T,
        known: impl Fn(&Object) -> T,
        outside: impl FnOnce() -> T,
        otherwise: impl FnOnce() -> T,
    ) -> T {
        if let Some(only) = object.value().and_then(|it| self.objects.get(&(it as u32))) {
            return known(only);
        }
        let mut answer = otherwise();
        if space.targets(object).all_below > 0 {
            answer = choose(space.is_outside(object), outside(), answer);
        }
        let candidates = self.candidates(space, object).into_iter();
        candidates.fold(answer, |rest, (number, is_it)| {
            choose(is_it, known(&self.objects[&number]), rest)
        })
    }

    /// For a question to which the answer is no if there is no object, and unknown at a fixed address.
    fn holds(
        &self,
        space: &Space<'_>,
        object: Expr,
        known: impl Fn(&Object) -> Expr,
        outside: impl FnOnce() -> Expr,
    ) -> Expr {
        let exprs = space.exprs;
        let if_fixed = || match space.targets(object).has(object::FIXED) {
            true => exprs.and(
                exprs.eq(object, Value::object_number(object::FIXED)),
                exprs.unknown("fixed", Sort::Bool),
            ),
            false => Expr::FALSE,
        };
        let outside = || exprs.and(exprs.function(&self.life, &[object], Sort::Bool), outside());
        self.ask(
            (space, object),
            |c, a, b| exprs.ite(c, a, b),
            |it| exprs.and(it.alive, known(it)),
            outside,
            if_fixed,
        )
    }

    fn size_outside(space: &Space<'_>, object: Expr) -> Expr {
        let size =
            space.exprs.function("size", &[object], Sort::Bits(space.program.pointer_width - 1));
        space.exprs.resize(size, space.program.pointer_width, false)
    }

    pub fn size_of(&self, space: &Space<'_>, object: Expr) -> Expr {
        let (exprs, zero) = (space.exprs, space.offset(0));
        let is_in_none = || exprs.ult(object, Value::object_number(object::FIRST_STATIC));
        let if_ended = || exprs.unknown("size", zero.sort);
        let known = |it: &Object| {
            if it.alive == Expr::TRUE { it.size } else { exprs.ite(it.alive, it.size, if_ended()) }
        };
        let outside = || Self::size_outside(space, object);
        self.ask(
            (space, object),
            |c, a, b| exprs.ite(c, a, b),
            known,
            outside,
            || exprs.ite(is_in_none(), zero, if_ended()),
        )
    }

    pub fn is_accessible(
        &self,
        space: &Space<'_>,
        pointer: Value,
        size: Expr,
        writes: bool,
    ) -> Expr {
        let (exprs, object) = (space.exprs, pointer.object());
        let fits = |whole| {
            exprs.and(exprs.ule(size, whole), exprs.ule(pointer.plain, exprs.sub(whole, size)))
        };
        let outside = || {
            let is_writable =
                exprs.or(Expr::truth(!writes), exprs.function("writable", &[object], Sort::Bool));
            exprs.and(is_writable, fits(Self::size_outside(space, object)))
        };
        self.holds(
            space,
            object,
            |it| exprs.and(Expr::truth(it.is_writable || !writes), fits(it.size)),
            outside,
        )
    }

    /// Whether it is the start of a live block of the heap.
    pub fn is_block(&self, space: &Space<'_>, pointer: Value) -> Expr {
        let (exprs, object) = (space.exprs, pointer.object());
        let at_start = |is_heap| exprs.and(is_heap, exprs.is_zero(pointer.plain));
        let is_heap = |it: &Object| it.is_in(space, Storage::Heap);
        self.holds(
            space,
            object,
            |it| at_start(Expr::truth(is_heap(it))),
            || at_start(exprs.function("heap", &[object], Sort::Bool)),
        )
    }

    pub fn compare(&self, space: &Space<'_>, relation: Relation, a: Value, b: Value) -> Expr {
        let (exprs, objects) = (space.exprs, [a.object(), b.object()]);
        let are_null = objects.map(|it| space.is_null_object(it));
        let is_one = exprs.or(exprs.eq(objects[0], objects[1]), exprs.all(are_null));
        let within = match relation {
            Relation::Equal => exprs.eq(a.plain, b.plain),
            Relation::Less => exprs.less(a.plain, b.plain),
            Relation::Distance => exprs.sub(a.plain, b.plain),
        };
        let are_alive =
            || exprs.all(objects.map(|it| self.holds(space, it, |_| Expr::TRUE, || Expr::TRUE)));
        let across = match relation {
            _ if is_one == Expr::TRUE => return within,
            Relation::Equal => exprs.not(exprs.or(exprs.any(are_null), are_alive())),
            _ => return exprs.ite(is_one, within, exprs.unknown("across", within.sort)),
        };
        let may_be_equal = if across == Expr::FALSE {
            across
        } else {
            exprs.and(across, exprs.unknown("across", Sort::Bool))
        };
        exprs.ite(is_one, within, may_be_equal)
    }

    pub fn load(&self, space: &Space<'_>, pointer: Value, shape: Shape) -> Cell {
        let known = |it: &Object| it.contents.load(space, pointer.plain.into(), shape);
        let outside = || self.outside.load(space, pointer, shape);
        self.ask(
            (space, pointer.object()),
            |c, a, b| space.choose(c, a, b),
            known,
            outside,
            || space.any_cell(shape),
        )
    }

    pub fn load_bits(&self, space: &Space<'_>, pointer: Value, access: Access) -> Cell {
        let whole = self.load(space, pointer, Shape::Bytes(access.bytes()));
        let value =
            space.exprs.extract(whole.value.plain, access.shift.into(), access.width.into());
        let written = if value.sort == whole.value.plain.sort {
            whole.written
        } else {
            space.at_least(whole.written)
        };
        Cell { value: value.into(), written }
    }

    pub fn store(&mut self, space: &Space<'_>, pointer: Value, value: Value, access: Access) {
        let (exprs, mut cell) = (space.exprs, Cell { value, written: Expr::TRUE });
        let (low, high, end) =
            (u32::from(access.shift), u32::from(access.shift + access.width), 8 * access.bytes());
        if low > 0 || high < end {
            let old = self.load(space, pointer, Shape::Bytes(access.bytes()));
            let kept =
                |low, end: u32| (low < end).then(|| exprs.extract(old.value.plain, low, end - low));
            let bits = kept(0, low).map_or(value.plain, |rest| exprs.concat(value.plain, rest));
            let bits = kept(high, end).map_or(bits, |rest| exprs.concat(rest, bits));
            cell = Cell { value: bits.into(), written: space.at_least(old.written) };
        }
        self.write(space, pointer, space.offset(access.bytes().into()), Source::Cell(cell));
    }

    pub fn write(&mut self, space: &Space<'_>, pointer: Value, size: Expr, source: Source) {
        let (targets, source) = (space.targets(pointer.object()), Rc::new(source));
        // A fixed address may lie in any object.
        if targets.has(object::FIXED) {
            return self.forget_contents(space, !matches!(*source, Source::Copy(..)));
        }
        for (number, condition) in self.candidates(space, pointer.object()) {
            if let Some(object) = self.objects_mut().get_mut(&number).filter(|it| it.is_writable) {
                object.contents.write(Write {
                    condition,
                    at: pointer.plain.into(),
                    size,
                    source: source.clone(),
                });
            }
        }
        if targets.all_below > 0 {
            self.outside.write(Write { condition: Expr::TRUE, at: pointer, size, source });
        }
    }

    pub fn forget_contents(&mut self, space: &Space<'_>, stays_written: bool) {
        space.spend(self.objects.len() as u64);
        let writable = self.objects_mut().values_mut().filter(|it| it.is_writable);
        writable.for_each(|it| it.contents.forget(space, stays_written));
        self.outside.forget(space, stays_written);
    }

    /// Any bytes, in the objects that the pointers are in. Numbers there may lead to all others.
    pub fn clobber(&mut self, space: &Space<'_>, pointers: &[Value]) {
        if pointers.iter().any(|it| space.is_null_object(it.object()) != Expr::TRUE) {
            self.forget_contents(space, true);
        }
    }

    pub fn allocate(&mut self, space: &Space<'_>, size: Expr, site: SiteId) -> Value {
        let number = space.next.replace(space.next.get() + 1);
        let contents = Contents::filled(space, space.program.sites[site].fill);
        self.objects_mut().insert(
            number,
            Object { size, alive: Expr::TRUE, is_writable: true, site: Some(site), contents },
        );
        Value::pointer(Value::object_number(number), space.offset(0))
    }

    pub fn release(&mut self, space: &Space<'_>, object: Expr) {
        let exprs = space.exprs;
        for (number, is_it) in self.candidates(space, object) {
            let objects = self.objects_mut();
            let Some(known) = objects.get_mut(&number).filter(|it| it.site.is_some()) else {
                continue;
            };
            known.alive = exprs.and(known.alive, exprs.not(is_it));
            if known.alive == Expr::FALSE {
                objects.remove(&number);
            }
        }
        if space.targets(object).all_below > 0 {
            self.life = exprs.new_name("alive").into();
        }
    }

    pub fn stack_from(&self, space: &Space<'_>, first: u32) -> Vec<u32> {
        let is_stack = |it: &Object| it.is_in(space, Storage::Stack);
        self.objects.range(first..).filter(|it| is_stack(it.1)).map(|it| *it.0).collect()
    }

    /// Ends the objects of the stack from this number on, and perhaps some that are outside.
    pub fn pop(&mut self, space: &Space<'_>, first: u32, has_stack_outside: bool) {
        for number in self.stack_from(space, first) {
            self.objects_mut().remove(&number);
        }
        if has_stack_outside {
            self.life = space.exprs.new_name("alive").into();
        }
    }

    /// Becomes `self` where the condition holds, and `other` elsewhere.
    pub fn merge(&mut self, space: &Space<'_>, condition: Expr, other: &Self) {
        let exprs = space.exprs;
        self.outside = Contents::choose(condition, &self.outside, &other.outside);
        if self.life != other.life {
            self.life = exprs.new_name("alive").into();
        }
        if Rc::ptr_eq(&self.objects, &other.objects) {
            return;
        }
        space.spend(other.objects.len() as u64 / 4);
        let objects = self.objects_mut();
        for (number, own) in objects.iter_mut() {
            let theirs = other.objects.get(number);
            own.alive = exprs.ite(condition, own.alive, theirs.map_or(Expr::FALSE, |it| it.alive));
            if let Some(theirs) = theirs {
                own.contents = Contents::choose(condition, &own.contents, &theirs.contents);
            }
        }
        for (&number, theirs) in other.objects.iter() {
            objects.entry(number).or_insert_with(|| Object {
                alive: exprs.and(exprs.not(condition), theirs.alive),
                ..theirs.clone()
            });
        }
    }
}
