//! How time and memory grow when a program is ten times as large.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use crate::measure::{Run, measure};

const SIZES: [usize; 2] = [500, 5_000];
const FUNCTION: &str = "int f#(int x) { return x < 0 || x > 999 ? 0 : 3 * x + #; }";

/// A name, what is repeated before `main`, and what in it. `#` is the number of the copy.
const SHAPES: [(&str, &str, &str); 6] = [
    ("Functions that `main` calls", FUNCTION, "a += f#(input());"),
    ("Functions that are entries", FUNCTION, ""),
    ("Statements", "", "if (a & #) b = 3 * b + #; else a ^= b;"),
    ("Checks", "", "a = input(); if (a < 100) table[a] = (int)a + #;"),
    ("Variables", "", "int v# = input() & 255; if (v# > 9) v# += #;"),
    ("Loops", "", "for (int i = 0, n = input(); i < n && i < 100; i++) table[i] = #;"),
];

fn program(outside: &str, inside: &str, size: usize) -> String {
    let copies = |text: &str| {
        String::from_iter((0..size).map(|it| text.replace('#', &it.to_string()) + "\n"))
    };
    let main = format!(
        "int main(void) {{\nunsigned a = input(), b = input();\n{}return 9 / (a | 1);\n}}\n",
        copies(inside)
    );
    format!(
        "int input(void), table[100];\n{}{}",
        copies(outside),
        if inside.is_empty() { "" } else { &main }
    )
}

/// Prints a Markdown table. Gives the number of programs that were not proved.
pub fn compare(quod: &Path, runs: u32, timeout: u32) -> io::Result<usize> {
    let (folder, mut failures) = (tempfile::tempdir()?, 0);
    let path = folder.path().join("scaled.c");
    println!("| 500 and 5,000 of | Seconds | Ratio | MB | Ratio |\n|---|---|--:|---|--:|");
    for (name, outside, inside) in SHAPES {
        let median = |size| -> io::Result<Run> {
            fs::write(&path, program(outside, inside, size))?;
            let run = |_| {
                let mut command = Command::new(quod);
                command.args(["check", "--timeout", "0"]).arg(&path);
                measure(command, Duration::from_secs(timeout.into()))
            };
            let mut all = (0..runs).map(run).collect::<io::Result<Vec<_>>>()?;
            all.sort_by_key(|it| it.time);
            Ok(all.swap_remove(all.len() / 2))
        };
        let both = [median(SIZES[0])?, median(SIZES[1])?];
        failures += both.iter().filter(|it| it.code != Some(0)).count();
        let ([a, b], [c, d]) =
            (both.each_ref().map(|it| it.time.as_secs_f64()), both.map(|it| it.bytes as f64 / 1e6));
        println!("| {name} | {a:.2}, {b:.2} | {:.1} | {c:.0}, {d:.0} | {:.1} |", b / a, d / c);
    }
    Ok(failures)
}
