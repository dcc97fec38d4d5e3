//! The wall time and peak memory of one process.

use std::io::{self, Seek};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use wait4::Wait4;

pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    /// Whether it was ended at the limit.
    pub is_late: bool,
    pub stdout: String,
    pub time: Duration,
    /// The peak of resident memory, in the process or in any one of its children.
    pub bytes: u64,
}

pub fn measure(mut command: Command, limit: Duration) -> io::Result<Run> {
    let mut output = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn()?;
    let (pid, (done, is_done)) = (Pid::from_child(&child), mpsc::channel());
    let watchdog = thread::spawn(move || {
        is_done.recv_timeout(limit).is_err() && kill_process(pid, Signal::KILL).is_ok()
    });
    let ended = child.wait4();
    let time = start.elapsed();
    let _ = done.send(());
    let (ended, is_late) = (ended?, watchdog.join().unwrap_or(false));
    output.rewind()?;
    let stdout = io::read_to_string(output)?;
    Ok(Run { code: ended.status.code(), is_late, stdout, time, bytes: ended.rusage.maxrss })
}
