//! A scratch directory to run Quod in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const SAFE: &str = "int half(int x) { return x / 2 + 1; }\n";
pub const OVERFLOWS: &str = "int next(int x) {\n    return x + 1;\n}\n";
/// Its last division is by zero only if the Collatz sequence of some 64-bit number has this
/// length, which no run of the tests finds out. Its first is soon refuted.
pub const ENDLESS: &str = "\
unsigned long long input(void);
int main(void) {
    unsigned long long n = input(), steps = 0, unused = 1 / n;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return 1 / (steps - 123456789) > unused;
}
";

pub const CELL: &str = include_str!("../../../../examples/cell.c");

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Sandbox {
    /// It holds `text` as `a.c`.
    pub fn with(text: impl AsRef<[u8]>) -> Self {
        Self(tempfile::tempdir().unwrap()).and("a.c", text)
    }

    pub fn and(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn and_script(self, name: &str, body: &str) -> Self {
        let sandbox = self.and(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(sandbox.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
        sandbox
    }

    /// Adds an SV-COMP property as `p.prp`.
    pub fn and_property(self, name: &str) -> Self {
        let path = repository().join(format!("tests/properties/{name}.prp"));
        self.and("p.prp", fs::read(path).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Runs a command of the shell, with Quod as `$QUOD`.
    pub fn shell(&self, line: &str) -> Ran {
        let mut command = Command::new("sh");
        command.args(["-c", line]).env("QUOD", env!("CARGO_BIN_EXE_quod")).current_dir(self.path());
        command.output().unwrap().into()
    }

    /// `arguments` are split as by a shell.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quod"));
        command.current_dir(self.path()).args(shlex::split(arguments).unwrap());
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn quod(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Exit 2, nothing on standard output, and `cause` on standard error.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        assert_eq!(self.stdout, "");
        self.exits(2).complains(cause)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn last_line(&self) -> &str {
        self.stdout.lines().last().unwrap_or_default()
    }
}

/// The first check of a JSON report that has this status.
#[track_caller]
pub fn first<'a>(report: &'a Value, status: &str) -> &'a Value {
    let mut checks = report["checks"].as_array().unwrap().iter();
    checks.find(|check| check["status"] == status).unwrap_or_else(|| panic!("{report:#}"))
}

#[track_caller]
pub fn check<'a>(report: &'a Value, id: &str) -> &'a Value {
    let mut checks = report["checks"].as_array().unwrap().iter();
    checks.find(|check| check["id"] == id).unwrap_or_else(|| panic!("no {id} in {report:#}"))
}

/// The status of a check, or for a conditional one the texts of its first result's assumptions.
#[track_caller]
pub fn standing(report: &Value, id: &str) -> String {
    let (check, all) = (check(report, id), report["assumptions"].as_array().unwrap());
    let Some(ids) = check["assuming"][0].as_array() else {
        return check["status"].as_str().unwrap().into();
    };
    let text =
        |id: &Value| all.iter().find(|it| it["id"] == *id).unwrap()["text"].as_str().unwrap();
    Vec::from_iter(ids.iter().map(text)).join("; ")
}
