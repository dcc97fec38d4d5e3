//! Path conditions, kept as a tree so that joining paths undoes the branch that parted them.

use std::rc::Rc;

use quod_logic::{Term, Terms};

/// A conjunction. The guards of two states of one unrolling never hold together.
#[derive(Clone, Default)]
pub struct Guard(Option<Rc<Link>>);

struct Link {
    earlier: Guard,
    conjunct: Term,
    whole: Term,
    depth: u32,
}

impl Guard {
    pub fn term(&self) -> Term {
        self.0.as_ref().map_or(Term::TRUE, |link| link.whole)
    }

    fn depth(&self) -> u32 {
        self.0.as_ref().map_or(0, |link| link.depth)
    }

    fn is(&self, other: &Guard) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    fn earlier(&self) -> &Guard {
        self.0.as_ref().map_or(self, |link| &link.earlier)
    }

    pub fn and(&self, terms: &Terms, conjunct: Term) -> Guard {
        if conjunct == Term::TRUE {
            return self.clone();
        }
        let (whole, depth) = (terms.and(self.term(), conjunct), self.depth() + 1);
        Guard(Some(Rc::new(Link { earlier: self.clone(), conjunct, whole, depth })))
    }

    fn shared<'a>(&'a self, other: &'a Guard) -> &'a Guard {
        let (mut a, mut b) = (self, other);
        while !a.is(b) {
            if a.depth() >= b.depth() { a = a.earlier() } else { b = b.earlier() }
        }
        a
    }

    /// How many conjuncts the two have in common.
    pub fn shared_depth(&self, other: &Guard) -> u32 {
        self.shared(other).depth()
    }

    /// The conjuncts after `ancestor`, the earliest first.
    fn since(&self, ancestor: &Guard) -> Vec<Term> {
        let links = std::iter::successors(self.0.as_ref(), |link| link.earlier.0.as_ref());
        let later = links.take((self.depth() - ancestor.depth()) as usize);
        let mut conjuncts: Vec<_> = later.map(|link| link.conjunct).collect();
        conjuncts.reverse();
        conjuncts
    }

    /// The guard of either, and a condition that under it tells `self` from `other`.
    pub fn join(&self, terms: &Terms, other: &Guard) -> (Guard, Term) {
        let shared = self.shared(other);
        let (ours, theirs) = (self.since(shared), other.since(shared));
        let all = |conjuncts: &[Term]| terms.all(conjuncts.iter().copied());
        let (either, selector) = match (ours.split_first(), theirs.split_first()) {
            (Some((&a, ours)), Some((&b, theirs))) if terms.are_opposite(a, b) => {
                (terms.ite(a, all(ours), all(theirs)), a)
            }
            _ if theirs.len() < ours.len() => {
                (terms.or(all(&ours), all(&theirs)), terms.not(all(&theirs)))
            }
            _ => (terms.or(all(&ours), all(&theirs)), all(&ours)),
        };
        (shared.and(terms, either), selector)
    }
}

/// A guard may be millions of links long, too many to drop by recursion.
impl Drop for Link {
    fn drop(&mut self) {
        let mut next = self.earlier.0.take();
        while let Some(mut link) = next.and_then(Rc::into_inner) {
            next = link.earlier.0.take();
        }
    }
}
