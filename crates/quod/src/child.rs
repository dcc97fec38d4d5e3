//! Runs Quod again, as a process of its own. What that allocates, and any fault in it, ends with it.

use std::ffi::OsString;
use std::io::{self, Read, Seek, Write};
use std::process::Output;
use std::time::Duration;
use std::{env, thread};

use rustix::process::{Pid, Signal, kill_process};

const TICK: Duration = Duration::from_millis(5);

/// Once it is no longer `wanted` it gets SIGTERM, and so ends its solvers and reports what it has.
pub fn run(
    words: &[OsString],
    input: &[u8],
    wanted: &mut dyn FnMut() -> bool,
) -> io::Result<Output> {
    // Files, unlike pipes, never fill up.
    let mut streams = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    streams[0].write_all(input)?;
    streams[0].rewind()?;
    let mut command = quod_solver::tethered(env::current_exe()?);
    command.args(words).env_remove("CLICOLOR_FORCE");
    let mut child = command
        .stdin(streams[0].try_clone()?)
        .stdout(streams[1].try_clone()?)
        .stderr(streams[2].try_clone()?)
        .spawn()?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        } else if !wanted() {
            kill_process(Pid::from_child(&child), Signal::TERM)?;
            break child.wait()?;
        }
        thread::sleep(TICK);
    };
    let [_, stdout, stderr] = streams.map(|mut stream| {
        let mut bytes = Vec::new();
        stream.rewind().and_then(|()| stream.read_to_end(&mut bytes)).map(|_| bytes)
    });
    Ok(Output { status, stdout: stdout?, stderr: stderr? })
}
