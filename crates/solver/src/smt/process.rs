//! A child process that is spoken to in lines. No call here waits on it without a limit.

use std::cell::Cell;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::pulse::Pulse;
use crate::{Tool, Unknown, time};

/// A longer line is read in pieces.
const MAX_LINE: u64 = 1 << 20;
/// It is echoed after each request, so that a reply is known to be whole and to be to that request.
const END: &str = "end-of-reply";
const WAIT: Duration = Duration::from_millis(2);
/// Z3 counts its own work, and does about this much in a microsecond.
const WORK_RATE: u128 = 3;
/// No other engine works during a counted query, so it gets at most this part of the budget.
const BUDGET_PARTS: u32 = 8;
/// Z3 does not count all that it does, so a counted query ends when it has taken this many times too long.
const SLOWEST: u32 = 100;

/// `None` once Quod is about to exit.
static CHILDREN: Mutex<Option<Vec<Weak<Mutex<Child>>>>> = Mutex::new(Some(Vec::new()));

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every child process now, and lets no other start; for just before Quod exits.
pub fn kill_children() {
    for child in lock(&CHILDREN).take().into_iter().flatten().filter_map(|child| child.upgrade()) {
        let _ = lock(&child).kill();
    }
}

pub fn nonsense(reply: &str) -> Unknown {
    if reply.contains("memory") || reply.contains("bad_alloc") {
        return Unknown::TooLarge;
    }
    let excerpt: String = reply.trim().chars().take(120).collect();
    Unknown::Failed(format!("answered {excerpt:?}"))
}

pub struct Process {
    child: Arc<Mutex<Child>>,
    input: Sender<String>,
    output: Receiver<String>,
    /// For Z3, the work that it has told of.
    counted: Option<Cell<u128>>,
}

impl Process {
    /// A solver that reads SMT-LIB.
    pub fn solver(tool: Tool, path: &Path) -> Result<Process, Unknown> {
        let arguments = match tool {
            Tool::Z3 => ["-in", "-smt2", "-memory:1024"],
            Tool::Cvc5 => ["--lang=smt2", "--incremental", "--fp-exp"],
        };
        let counted = (tool == Tool::Z3).then(Cell::default);
        Self::start(path, &arguments).map(|mut process| {
            process.counted = counted;
            process
        })
    }

    pub fn start(path: &Path, arguments: &[&str]) -> Result<Process, Unknown> {
        let mut children = lock(&CHILDREN);
        let children = children.as_mut().ok_or(Unknown::Interrupted)?;
        let mut command = crate::tethered(path);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child =
            command.spawn().map_err(|error| Unknown::Failed(format!("did not start: {error}")))?;
        #[cfg(target_os = "linux")]
        {
            const ADDRESS_SPACE: u64 = 2 << 30;
            // This fails only if the limit is lower already, or the child has ended.
            let limit = Some((ADDRESS_SPACE, ADDRESS_SPACE));
            let _ = rlimit::prlimit(child.id() as i32, rlimit::Resource::AS, limit, None);
        }
        let mut stdin = child.stdin.take().expect("it is piped");
        let mut stdout = BufReader::new(child.stdout.take().expect("it is piped"));
        let ((input, to_write), (lines, output)) = (channel::<String>(), sync_channel(1024));
        thread::spawn(move || {
            to_write.iter().try_for_each(|text| stdin.write_all(text.as_bytes()))
        });
        thread::spawn(move || {
            let mut line = Vec::new();
            while matches!(stdout.by_ref().take(MAX_LINE).read_until(b'\n', &mut line), Ok(1..))
                && lines.send(String::from_utf8_lossy(&line).into_owned()).is_ok()
            {
                line.clear();
            }
        });
        let child = Arc::new(Mutex::new(child));
        children.retain(|child| child.strong_count() > 0);
        children.push(Arc::downgrade(&child));
        Ok(Process { child, input, output, counted: None })
    }

    /// If the child has ended, the next read says so.
    pub fn send(&self, text: String) {
        let _ = self.input.send(text);
    }

    /// Sends `request`, and reads a reply of at most `limit` bytes.
    pub fn ask(
        &self,
        request: String,
        limit: usize,
        patience: &mut Duration,
        pulse: &mut Pulse,
    ) -> Result<String, Unknown> {
        let Some(budget) = time::budget() else {
            return self.converse(request, limit, patience, pulse);
        };
        let allowed = (*patience).min(budget / BUDGET_PARTS);
        let (work, mut longest) =
            (1 + allowed.as_micros() * WORK_RATE, SLOWEST * (allowed + WAIT * SLOWEST));
        let unwatched = &mut Pulse::new(Arc::new(|| true));
        let Some(counted) = &self.counted else {
            return self.converse(request, limit, &mut longest, unwatched);
        };
        let request = format!(
            "(set-option :rlimit {})\n{request}\n(set-option :rlimit 0)\n(get-info :rlimit)",
            work.min(u32::MAX.into())
        );
        let reply = self.converse(request, limit + MAX_LINE as usize, &mut longest, unwatched)?;
        let (reply, total) = reply.rsplit_once("(:rlimit ").ok_or_else(|| nonsense(&reply))?;
        let total: u128 =
            total.trim().trim_end_matches(')').parse().map_err(|_| nonsense(total))?;
        // A reset starts the count again.
        let used = total.checked_sub(counted.replace(total)).unwrap_or(total);
        let spent = Duration::from_micros((used.min(work) / WORK_RATE) as u64);
        *patience = patience.saturating_sub(spent);
        pulse.spend(spent)?;
        if used >= work { Err(Unknown::OutOfEffort) } else { Ok(reply.into()) }
    }

    fn converse(
        &self,
        request: String,
        limit: usize,
        patience: &mut Duration,
        pulse: &mut Pulse,
    ) -> Result<String, Unknown> {
        self.send(format!("{request}\n(echo \"{END}\")\n"));
        let mut reply = String::new();
        loop {
            let line = self.line(patience, pulse)?;
            if line.trim().trim_matches('"') == END {
                return Ok(reply);
            }
            reply += &line;
            if reply.len() > limit {
                return Err(nonsense(&reply));
            }
        }
    }

    /// The next line, with its end. The wait is taken from `patience`; time in `pulse` is not.
    pub fn line(&self, patience: &mut Duration, pulse: &mut Pulse) -> Result<String, Unknown> {
        loop {
            pulse.poll()?;
            let start = Instant::now();
            let received = self.output.recv_timeout(WAIT);
            *patience = patience.saturating_sub(start.elapsed());
            match received {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) if patience.is_zero() => {
                    return Err(Unknown::OutOfEffort);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Unknown::Failed("ended without an answer".into()));
                }
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = lock(&self.child);
        let _ = child.kill();
        let _ = child.wait();
    }
}
