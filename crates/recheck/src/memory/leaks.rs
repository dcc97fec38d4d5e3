//! Which blocks of the heap may be lost.

use std::collections::BTreeMap;

use quod_ir::{CheckId, Storage};

use super::{Memory, Object, Shape, Space};
use crate::smt::Expr;
use crate::terms::Value;

/// A pointer that is further into its object, or is not aligned, is taken to keep nothing.
const SCANNED: u64 = 1024;

impl Memory {
    /// For each block from number `first` on, its `leak` check and whether it is alive.
    pub fn blocks(&self, space: &Space<'_>, first: u32) -> Vec<(u32, CheckId, Expr)> {
        let leak = |it: &Object| space.program.sites[it.site?].leak;
        self.objects
            .range(first..)
            .filter_map(|(&number, it)| Some((number, leak(it)?, it.alive)))
            .collect()
    }

    /// For each block, a condition under which pointers surely lead to it from `roots`, or from an
    /// object that is not of the heap.
    pub fn reached(&self, space: &Space<'_>, roots: &[Expr]) -> BTreeMap<u32, Expr> {
        let exprs = space.exprs;
        let is_heap = |it: &Object| it.is_in(space, Storage::Heap);
        let mut reached: BTreeMap<_, _> =
            self.objects.iter().map(|(&number, it)| (number, Expr::truth(!is_heap(it)))).collect();
        let mut links = Vec::new();
        let mut link = |from: Option<u32>, is_there: Expr, object: Expr| {
            // An unknown pointer surely leads nowhere.
            for &to in space
                .targets(object)
                .numbers
                .iter()
                .filter(|it| self.objects.get(it).is_some_and(is_heap))
            {
                links.push((
                    from,
                    exprs.and(is_there, exprs.eq(object, Value::object_number(to))),
                    to,
                ));
            }
        };
        roots.iter().for_each(|&object| link(None, Expr::TRUE, object));
        let stride = u64::from(space.bytes_of(Shape::Pointer));
        for (&number, holder) in self.objects.iter().filter(|it| it.1.is_writable) {
            let end = holder.size.value().map_or(SCANNED, |size| SCANNED.min(size as u64));
            for at in (1..=end / stride).map(|it| it * stride) {
                let cell =
                    holder.contents.load(space, space.offset(at - stride).into(), Shape::Pointer);
                link(
                    Some(number),
                    exprs.and(holder.alive, exprs.ule(space.offset(at), holder.size)),
                    cell.value.object(),
                );
            }
        }
        let start = reached.clone();
        for _ in self.objects.values().filter(|it| is_heap(it)) {
            let mut next = start.clone();
            for &(from, condition, to) in &links {
                let leads = exprs.and(from.map_or(Expr::TRUE, |it| reached[&it]), condition);
                next.entry(to).and_modify(|it| *it = exprs.or(*it, leads));
            }
            space.spend(links.len() as u64);
            if std::mem::replace(&mut reached, next) == reached || space.is_exhausted() {
                break;
            }
        }
        reached
    }
}
