//! Random C programs whose ACSL claims speak of wide arithmetic, memory, labels and frames.

use std::fmt::Write;

use fastrand::Rng;

/// The function that has a contract.
pub const CALLEE: &str = "put";

const PRELUDE: &str = r"_Bool __VERIFIER_nondet_bool(void);
int a[4] = {1, 2, 3, 4}, b[2];
/*@ logic integer sum{L}(int *p, integer n) = n <= 0 ? 0 : p[n - 1] + sum{L}(p, n - 1); */
/*@ requires \valid(p) && \valid(q);
    assigns *p;
    ensures *p == \old(*q); */
static void put(int *p, int *q, int also) { *p = *q; if (also == 3) b[1] = 7; }
";
const START: &str = "int main(void) {
int x = __VERIFIER_nondet_bool() + 2 * __VERIFIER_nondet_bool();
int y = __VERIFIER_nondet_bool() ? 2147483647 : -1;
unsigned long long u = __VERIFIER_nondet_bool() ? -1ull : 5;
int local[2], *p = __VERIFIER_nondet_bool() ? a + 1 : b;
local[0] = 0;
L: ;
";

struct Generator {
    rng: Rng,
    text: String,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: format!("{PRELUDE}{START}") };
    (0..9).for_each(|_| generator.statement(2));
    generator.text + "}\n"
}

impl Generator {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.rng.usize(..options.len())]
    }

    fn index(&mut self) -> &'static str {
        self.pick(&["0", "1", "(x & 1)", "(x & 3)", "(y & 1)"])
    }

    fn pointer(&mut self) -> String {
        format!("({} + {})", self.pick(&["a", "a", "b", "p", "local"]), self.index())
    }

    /// Each has a value.
    fn term(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 4 } else { 11 }) {
            0 => self.pick(&["0", "1", "3", "-2", "2147483647", "18446744073709551615"]).into(),
            1 | 2 => self.pick(&["x", "y", "u", "*p", "b[1]"]).into(),
            3 => format!("a[{}]", self.index()),
            4..=6 => {
                let operator = self.pick(&["+", "-", "+", "&", "|", "^"]);
                format!("({} {operator} {})", self.term(depth - 1), self.term(depth - 1))
            }
            7 => format!(
                "({} {})",
                self.term(depth - 1),
                self.pick(&["* 3", "/ 2", "% 3", ">> 1", "<< (x & 3)"])
            ),
            8 => format!("\\at({}, L)", self.term(depth - 1)),
            9 => format!("({})({})", self.pick(&["int", "unsigned char"]), self.term(depth - 1)),
            _ => format!("sum(&a[0], {})", self.index()),
        }
    }

    fn comparison(&mut self, left: &str) -> String {
        format!("{left} {} {}", self.pick(&["==", "!=", "<", "<=", ">", ">="]), self.term(1))
    }

    fn claim(&mut self) -> String {
        let (pointer, last) = (self.pointer(), self.index());
        match self.rng.u8(..12) {
            0 => format!("(\\forall integer k; 0 <= k <= {last} ==> {})", self.comparison("a[k]")),
            1 => format!("(\\exists integer k; {last} <= k < 4 && {})", self.comparison("a[k]")),
            2 => format!("\\valid({pointer} + (0 .. {last}))"),
            3 => format!("\\initialized({pointer} + (0 .. {last}))"),
            4 => format!("\\separated({pointer} + (0 .. {last}), {})", self.pointer()),
            5 => format!("{pointer} == {}", self.pointer()),
            6 | 7 => {
                format!("({} {} {})", self.claim(), self.pick(&["==>", "||", "<==>"]), self.claim())
            }
            _ => {
                let left = self.term(2);
                self.comparison(&left)
            }
        }
    }

    fn statement(&mut self, depth: u32) {
        let line = match self.rng.u8(..if depth == 0 { 9 } else { 12 }) {
            0 => format!("a[{}] = {};", self.index(), self.pick(&["x", "y", "*p", "0"])),
            1 => self
                .pick(&["*p = x;", "local[1] = 1;", "p = a + (x & 1);", "x = (x + 1) % 4;", "u++;"])
                .into(),
            2 => format!("put(a + {}, p, x);", self.index()),
            3..=8 => format!("/*@ check {}; */", self.claim()),
            9 => {
                self.text += "if (x & 1) {\n";
                (0..2).for_each(|_| self.statement(depth - 1));
                "}".into()
            }
            _ => {
                let (invariant, i) = (self.claim(), format!("i{depth}"));
                let frame =
                    self.pick(&["a[0 .. 3], b[0 .. 1]", "a[0 .. 1], b[0 .. 1]", "a[1 .. x]"]);
                let measure = self.pick(&["3", "1", "u"]);
                let _ = writeln!(
                    self.text,
                    "/*@ loop invariant {invariant};\nloop assigns {i}, x, u, p, local[1], {frame};\n\
                     loop variant {measure} - {i}; */\nfor (int {i} = 0; {i} < 3 && {i} <= x; {i}++) {{"
                );
                (0..2).for_each(|_| self.statement(depth - 1));
                "}".into()
            }
        };
        let _ = writeln!(self.text, "{line}");
    }
}
