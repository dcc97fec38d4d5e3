//! What a round of a loop changes in memory, and a memory in which that is forgotten.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::contents::Write;
use super::{Memory, Shape, Source, Space};
use crate::smt::{Expr, Sort};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Contents(u32),
    Cell(u32, u64, Shape),
    Life(u32),
    ContentsOutside,
    /// An object outside may end, or one that was made in the round may join them.
    LifeOutside,
    /// What was written may be so no longer.
    Unwriting,
}

impl Memory {
    pub fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.objects, &other.objects)
            && self.outside.is(&other.outside)
            && self.life == other.life
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        for (&number, old) in earlier.objects.iter() {
            let new = self.objects.get(&number);
            changes
                .extend(new.is_none_or(|it| it.alive != old.alive).then_some(Change::Life(number)));
            match new.map_or(Some(BTreeSet::new()), |it| it.contents.cells_since(&old.contents)) {
                Some(cells) => changes
                    .extend(cells.into_iter().map(|(at, shape)| Change::Cell(number, at, shape))),
                None => changes.push(Change::Contents(number)),
            }
        }
        let has_grown = self.objects.keys().any(|it| !earlier.objects.contains_key(it));
        changes.extend((has_grown || self.life != earlier.life).then_some(Change::LifeOutside));
        changes.extend((!self.outside.is(&earlier.outside)).then_some(Change::ContentsOutside));
        changes
    }

    /// All that a procedure could do to it.
    pub fn all_changes(&self) -> BTreeSet<Change> {
        let known = self.objects.keys().flat_map(|&it| [Change::Contents(it), Change::Life(it)]);
        known.chain([Change::LifeOutside, Change::Unwriting]).collect()
    }

    pub fn forget(&mut self, space: &Space<'_>, changes: &BTreeSet<Change>) {
        let (exprs, stays_written) = (space.exprs, !changes.contains(&Change::Unwriting));
        for &change in changes {
            let number = match change {
                Change::Contents(number) | Change::Cell(number, ..) | Change::Life(number) => {
                    number
                }
                Change::ContentsOutside => {
                    self.outside.forget(space, stays_written);
                    continue;
                }
                Change::LifeOutside => {
                    self.life = exprs.new_name("alive").into();
                    self.outside.forget(space, false);
                    continue;
                }
                Change::Unwriting => continue,
            };
            let Some(object) = self.objects_mut().get_mut(&number).filter(|it| it.is_writable)
            else {
                continue;
            };
            match change {
                Change::Contents(_) => object.contents.forget(space, stays_written),
                Change::Cell(_, at, shape) if !changes.contains(&Change::Contents(number)) => {
                    let (at, mut cell) = (space.offset(at).into(), space.any_cell(shape));
                    if stays_written {
                        cell.written =
                            space.at_least(object.contents.load(space, at, shape).written);
                    }
                    let (size, source) =
                        (space.offset(space.bytes_of(shape).into()), Rc::new(Source::Cell(cell)));
                    object.contents.write(Write { condition: Expr::TRUE, at, size, source });
                }
                Change::Life(_) if object.site.is_some() => {
                    object.alive = exprs.and(object.alive, exprs.unknown("alive", Sort::Bool))
                }
                _ => {}
            }
        }
    }
}
