//! What is known of the objects that one id stands for, if there are any.

use std::rc::Rc;

use quod_domains::numbers::Range;

use super::Contents;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    Ended,
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub life: Life,
    pub sizes: Range,
    /// While it is alive.
    pub contents: Rc<Contents>,
}

impl Object {
    /// With thresholds for `widening`, what has grown goes on to one of them or to its limit.
    pub fn join(&self, other: &Object, widening: Option<&[i128]>) -> Object {
        let contents = match (self.life, other.life) {
            (_, Life::Ended) => self.contents.clone(),
            (Life::Ended, _) => other.contents.clone(),
            _ if self.contents == other.contents => self.contents.clone(),
            _ => Rc::new(self.contents.join(&other.contents, widening)),
        };
        let sizes = self.sizes.join(other.sizes);
        Object {
            life: if self.life == other.life { self.life } else { Life::Either },
            sizes: if widening.is_some() { self.sizes.widen(sizes, &[]) } else { sizes },
            contents,
        }
    }
}
