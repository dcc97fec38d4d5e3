//! How much memory Quod and its child processes hold, as Linux tells it.

use std::fs;

/// In bytes. `None` on a system that does not say.
pub fn resident() -> Option<u64> {
    resident_under("self")
}

fn resident_under(process: &str) -> Option<u64> {
    let sizes = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
    let own = sizes.split(' ').nth(1)?.parse::<u64>().ok()? * rustix::param::page_size() as u64;
    let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let children = String::from_iter(
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()),
    );
    Some(own + children.split_whitespace().filter_map(resident_under).sum::<u64>())
}
