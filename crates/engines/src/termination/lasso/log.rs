//! The writes of one period, at known addresses.

use quod_ir::Access;
use quod_logic::Term;

/// An object and an offset.
pub type Address = (u32, u64);

pub enum Write {
    Store {
        at: Address,
        access: Access,
        value: Term,
    },
    Copy {
        to: Address,
        from: Address,
        size: u64,
    },
    /// Bytes that are the same in each period: a fixed filling, or those of a new object.
    Fixed {
        to: Address,
        size: u64,
    },
    /// A function with no body has written what it chose to these objects, and to what they reach.
    Clobber(Vec<u32>),
}

/// Where the value of a load comes from.
pub enum Source {
    Stored(Term),
    /// It is, or can be chosen to be, the same in each period.
    Fixed,
    /// It was at this address when the period began.
    Start(Address),
}

/// `None` if the bits come from more than one write.
pub fn source(log: &[Write], mut at: Address, access: Access) -> Option<Source> {
    let bytes = u64::from(access.bytes());
    for write in log.iter().rev() {
        let (to, size) = match *write {
            Write::Store { at: to, access, .. } => (to, access.bytes().into()),
            Write::Copy { to, size, .. } | Write::Fixed { to, size } => (to, size),
            Write::Clobber(ref objects) => return objects.contains(&at.0).then_some(Source::Fixed),
        };
        let end = to.1.saturating_add(size);
        if to.0 != at.0 || end <= at.1 || at.1.saturating_add(bytes) <= to.1 {
            continue;
        }
        match *write {
            _ if at.1 < to.1 || at.1.saturating_add(bytes) > end => return None,
            Write::Store { access: stored, value, .. } => {
                return (to == at && stored == access).then_some(Source::Stored(value));
            }
            Write::Copy { from, .. } => at = (from.0, from.1 + (at.1 - to.1)),
            _ => return Some(Source::Fixed),
        }
    }
    Some(Source::Start(at))
}
