//! Random While programs with short loops, an array, and claims of every sort.

use std::fmt::Write;

use fastrand::Rng;

const VARIABLES: [&str; 4] = ["x", "y", "u", "v"];
const PRELUDE: &str = "\
function sum(n) = if n <= 0 then 0 else n + sum(n - 1);
function twice(n) = n + n;
procedure clamp(n) returns r { if n < 0 then r := 0 else if n > 3 then r := 3 else r := n }
procedure down(n) returns r { if n <= 0 || n > 3 then r := n else { r := down(n - 1); r := r + 2 } }
";

struct Generator {
    rng: Rng,
    text: String,
    loops: u32,
    /// The counters of the enclosing loops.
    counters: Vec<String>,
}

/// If it `is_bounded`, `x` and `y` start from -1 to 2, and there is no other input.
pub fn program(seed: u64, is_bounded: bool) -> String {
    let (rng, text) = (Rng::with_seed(seed), PRELUDE.into());
    let mut generator = Generator { rng, text, loops: 0, counters: Vec::new() };
    let assumption = if is_bounded { "-1 <= x <= 2 && -1 <= y <= 2" } else { "x >= -1" };
    let (promise, start) = (generator.claim(), generator.constant());
    let _ =
        writeln!(generator.text, "ensures {promise};\nassume {assumption};\nu := {start}; v := x;");
    generator.text += "a[-2] := 1; a[-1] := y; a[0] := 0; a[1] := x; a[2] := 2;\n";
    (0..6).for_each(|_| generator.statement(2));
    generator.text + "skip\n"
}

impl Generator {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.rng.usize(..options.len())]
    }

    fn constant(&mut self) -> String {
        match self.rng.u8(..24) {
            0 => self
                .pick(&["72057594037927935", "9223372036854775807", "(0 - 9223372036854775808)"])
                .into(),
            _ => format!("({})", self.rng.i8(-3..=6)),
        }
    }

    fn term(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 5 } else { 13 }) {
            0 => self.constant(),
            1 if !self.counters.is_empty() => {
                self.counters[self.rng.usize(..self.counters.len())].clone()
            }
            1..=4 => self.pick(&VARIABLES).into(),
            5..=8 => format!(
                "({} {} {})",
                self.term(depth - 1),
                self.pick(&["+", "-"]),
                self.term(depth - 1)
            ),
            9 => format!("({} * {})", self.term(depth - 1), self.constant()),
            10 => format!(
                "({} {} {})",
                self.term(depth - 1),
                self.pick(&["/", "%"]),
                self.pick(&["2", "3", "(-2)"])
            ),
            11 => format!("a[{} % 3]", self.term(depth - 1)),
            _ => format!(
                "{}({}, {})",
                self.pick(&["min", "max"]),
                self.term(depth - 1),
                self.term(0)
            ),
        }
    }

    fn comparison(&mut self, left: String) -> String {
        format!("{left} {} {}", self.pick(&["=", "!=", "!=", "<", "<=", ">", ">="]), self.term(1))
    }

    fn condition(&mut self) -> String {
        let left = self.term(1);
        let first = self.comparison(left);
        match self.rng.u8(..4) {
            0 => format!("({first} {} {})", self.pick(&["&&", "||", "||"]), self.condition()),
            _ => first,
        }
    }

    fn claim(&mut self) -> String {
        let limit = format!("{} % 3", self.term(0));
        let left = match self.rng.u8(..8) {
            0 => {
                return format!(
                    "(forall k : -2 <= k < {limit} -> {})",
                    self.comparison("a[k]".into())
                );
            }
            1 => {
                return format!(
                    "(exists k : {limit} <= k <= 2 && {})",
                    self.comparison("a[k]".into())
                );
            }
            2 => return format!("({} -> {})", self.claim(), self.claim()),
            3 => format!("sum({limit})"),
            4 => format!("twice({})", self.term(1)),
            _ => return self.condition(),
        };
        self.comparison(left)
    }

    fn block(&mut self, depth: u32) {
        self.text += "{\n";
        (0..self.rng.u8(1..4)).for_each(|_| self.statement(depth - 1));
    }

    fn statement(&mut self, depth: u32) {
        let target = self.pick(&VARIABLES);
        let line = match self.rng.u8(..if depth == 0 { 10 } else { 15 }) {
            // In a formula, a quotient by zero would have no value.
            0 if self.rng.bool() => {
                format!("{target} := {} {} y", self.term(0), self.pick(&["*", "/", "%"]))
            }
            0..=2 => format!("{target} := {}", self.term(2)),
            3..=5 => format!("{target} := {target} + {}", self.constant()),
            6 => format!("a[{} % 3] := {}", self.term(1), self.term(1)),
            7 => format!("{target} := {}({})", self.pick(&["clamp", "down"]), self.term(1)),
            8 | 9 => format!("assert {} || {}", self.claim(), self.condition()),
            10 | 11 => {
                self.text = format!("{}if {} then ", self.text.clone(), self.condition());
                self.block(depth);
                self.text += "} else ";
                self.block(depth);
                "}".into()
            }
            _ => self.repetition(depth),
        };
        let _ = writeln!(self.text, "{line};");
    }

    fn repetition(&mut self, depth: u32) -> String {
        self.loops += 1;
        let (counter, limit) = (format!("i{}", self.loops), format!("n{}", self.loops));
        let rounds = self.term(0);
        let _ = writeln!(
            self.text,
            "{counter} := 0; {limit} := {rounds} % 4 + 1;\nwhile {counter} < {limit}"
        );
        self.counters.push(counter.clone());
        for _ in 0..self.rng.u8(..3) {
            let invariant = self.claim();
            let _ = writeln!(self.text, "invariant {invariant}");
        }
        if self.rng.bool() {
            let measure = self.pick(&[&limit, &limit, "1", "x"]);
            let _ = writeln!(self.text, "variant {measure} - {counter}");
        }
        self.text += "do ";
        self.block(depth);
        self.counters.pop();
        format!("{counter} := {counter} + 1 }}")
    }
}
