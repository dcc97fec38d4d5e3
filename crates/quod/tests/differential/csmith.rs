//! Csmith's programs end with a checksum of their variables, which each engine must agree on.
//! They have no inputs, so some get one that changes their first values: the engines then merge two executions.

use std::fs;
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

use crate::{output, quod, seeds};

/// In place of Csmith's own, whose CRC would be most of each run.
const HEADER: &str = r#"
#include <limits.h>
#include <stdint.h>
#define STATIC static
#define FUNC_NAME(x) (safe_##x)
#define LOG_EXEC
#define LOG_INDEX
#define UNDEFINED(value) (value)
#define UNSAFE_FLOAT
#include <csmith/safe_math.h>
int printf(const char *, ...), __VERIFIER_nondet_int(void);
void assert(int);
static uint32_t crc32_context;
static int choice;
#define crc32_gentab()
#define transparent_crc(value, name, flag) (crc32_context = crc32_context * 31 + (uint32_t)((uint64_t)(value) % 4294967291u))
#ifdef SUM
static void right(uint32_t sum) { assert(sum == (choice ? OTHER_SUM : SUM)); }
static void wrong(uint32_t sum) { assert(sum != (choice ? OTHER_SUM : SUM)); }
#define platform_main_begin() if (HAS_INPUT && __VERIFIER_nondet_int()) CHANGE
#define platform_main_end(sum, flag) (__VERIFIER_nondet_int() ? right(sum) : wrong(sum))
#else
#define platform_main_begin() if (IS_CHANGED) CHANGE
#define platform_main_end(sum, flag) printf("%lu", (unsigned long)(sum))
#endif
"#;

/// A statement that changes the first few numbers among the globals.
fn change(program: &str) -> String {
    let names = program.lines().filter_map(|line| match Vec::from_iter(line.split(' '))[..] {
        ["static", ty, name, "=", ..]
            if ty.ends_with("_t") && name.starts_with('g') && !name.contains('[') =>
        {
            Some(name)
        }
        _ => None,
    });
    format!("choice = 1{}", String::from_iter(names.take(3).map(|it| format!(", {it} ^= 1"))))
}

/// What is wrong; `None` for a program that gcc's executable does not soon finish.
fn faults(seed: u64) -> Option<Vec<String>> {
    let directory = tempfile::tempdir().unwrap();
    let (path, source) = (directory.path(), directory.path().join("a.c"));
    // A volatile object holds anything, for Quod.
    let options = format!("--seed {seed} --no-volatiles --no-argc --max-funcs 4 --max-array-dim 2");
    let program =
        output(Command::new("csmith").args(options.split(' ')).current_dir(path), &source);
    fs::write(path.join("csmith.h"), format!("#define CHANGE {}{HEADER}", change(&program)))
        .unwrap();
    fs::write(&source, program).unwrap();
    let (model, flag) = [("LP64", "-m64"), ("ILP32", "-m32")][seed as usize % 2];
    let native = |is_changed| {
        output(Command::new("cc").args([flag, is_changed, "-w", "a.c"]).current_dir(path), &source);
        let ran =
            Command::new("timeout").args(["0.5", "./a.out"]).current_dir(path).output().unwrap();
        ran.status.success().then(|| String::from_utf8(ran.stdout).unwrap())
    };
    let sum = native("-DIS_CHANGED=0")?;
    let other = (seed % 8 < 2).then(|| native("-DIS_CHANGED=1")).flatten();
    let (has_input, other) = (u8::from(other.is_some()), other.unwrap_or("0".into()));

    let ran = quod(path, &format!("run a.c --data-model {model} --checks assert -DIS_CHANGED=0"));
    let mut faults = Vec::new();
    if ran.stdout != sum.as_bytes() {
        faults
            .push(format!("`run` does not print {sum}: {}", String::from_utf8_lossy(&ran.stderr)));
    }
    for engine in ["bmc", "abstract", "induction"] {
        let options = format!(
            "--data-model {model} --checks assert --engine {engine} -DSUM={sum}u -DOTHER_SUM={other}u -DHAS_INPUT={has_input}"
        );
        let ran = quod(path, &format!("check a.c {options} --timeout 1 --format json"));
        let report: Value = serde_json::from_slice(&ran.stdout).unwrap_or_default();
        let statuses = Vec::from_iter(
            report["checks"].as_array().into_iter().flatten().map(|it| it["status"].as_str()),
        );
        if !matches!(statuses[..], [Some("proved" | "open"), Some("refuted" | "open")]) {
            faults.push(format!(
                "{engine} says {statuses:?} {}",
                String::from_utf8_lossy(&ran.stderr)
            ));
        }
    }
    Some(faults.into_iter().map(|it| format!("csmith {options}, on {model}: {it}")).collect())
}

#[test]
fn the_interpreter_and_the_engines_agree_with_gcc_on_csmith() {
    let all = Vec::from_iter(seeds(8));
    let compared: Vec<_> = all.par_iter().filter_map(|&seed| faults(seed)).collect();
    println!("{} of {} programs ended, and were compared", compared.len(), all.len());
    assert!(
        compared.len() * 2 > all.len() && compared.concat().is_empty(),
        "{}",
        compared.concat().join("\n")
    );
}
