//! Engines for what lies too many rounds away to unroll.

mod acceleration;
mod explicit;
mod jumps;
mod observed;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::bmc::sizes;
use crate::transitions::SystemSearch;

const DELAY: Duration = Duration::from_millis(50);

/// Finds faults behind counting loops, and in small arrays.
pub const DEEP: SystemSearch = SystemSearch {
    name: "bmc",
    share: 1,
    delay: DELAY,
    search: |task, system| {
        jumps::search(task, system);
        let _halted = sizes::search(task);
    },
};

/// Visits a program's states one by one, if they are few.
pub const EXPLICIT_VALUES: SystemSearch = SystemSearch {
    name: "cegar",
    share: 1,
    delay: DELAY,
    search: |task, system| _ = explicit::search(task, system),
};
