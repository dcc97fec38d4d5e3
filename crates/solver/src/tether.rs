//! Ties child processes to this one, so that none outlives it, however it ends.
//!
//! They join the process group of a shell that waits on a pipe. Only this process holds the other
//! end, so the shell wakes when it dies, even by SIGKILL, and kills the group.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

static WATCHER: LazyLock<Option<Child>> = LazyLock::new(|| {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read -r _; kill -s KILL 0"]).process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
});

pub fn tethered(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    if let Some(watcher) = &*WATCHER {
        command.process_group(watcher.id() as i32);
    }
    command
}
