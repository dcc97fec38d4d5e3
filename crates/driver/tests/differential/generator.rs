//! Random C programs over three input bits, with pointers, punning, loops and the heap.
//! Most operations are valid, so that executions get far; a few are not.

use fastrand::Rng;

pub const INPUT_BITS: u32 = 3;

const PRELUDE: &str = "
_Bool __VERIFIER_nondet_bool(void);
void reach_error(void);
struct item { unsigned key; unsigned char tag[3]; unsigned low : 3, high : 9; unsigned *link; short last; };
union word { unsigned long long wide; unsigned half[2]; unsigned short quarter[4]; unsigned char byte[8]; };
unsigned g = 5, table[8] = {3, 1, 4, 1, 5};
struct item shared[3];
unsigned mix(unsigned *cell, unsigned by) { if (by & 1) return *cell += by; g++; return by >> 1; }
unsigned depth(unsigned n) { unsigned own = n; return n & 3 ? depth((n & 3) - 1) + mix(&own, n) : 1; }
int main(void) {
  unsigned x = __VERIFIER_nondet_bool(), y = __VERIFIER_nondet_bool(), z = __VERIFIER_nondet_bool();
  unsigned u = x + 2 * y, v = y + 3 * z, w = 2, i0 = 0, i1 = 0, i2 = 0;
  int n = 1;
  unsigned local[8] = {x, 7}, partial[4], *p = local, *q = table, *block = 0;
  struct item one = {1, {2}, 3, 4, table, 5}, two = one, *s = &one;
  union word word = {0x0807060504030201};
  partial[0] = partial[1] = 9;
  shared[0] = shared[1] = shared[2] = one;
";

struct Generator {
    rng: Rng,
    labels: u32,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), labels: 0 };
    let count = generator.rng.usize(3..10);
    let mut text = format!("{PRELUDE}{}", generator.statements(count, 0));
    text += "unsigned h = u + v + w + g";
    for _ in 0..6 {
        text += &format!(" + {}", generator.place(1, true));
    }
    text += ";\nh = (h ^ h >> 5 ^ h >> 11 ^ h >> 22) & 31;\n";
    // Which of these can fail tells the values of `h` apart; the other executions go on to the end.
    for value in 0..24 {
        text += &format!("if (h == {value}) reach_error();\n");
    }
    text + if generator.rng.u8(..4) > 0 { "free(block);\n}\n" } else { "}\n" }
}

impl Generator {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.rng.usize(..options.len())].into()
    }

    fn below(&mut self, limit: u32, depth: u32) -> String {
        let limit = limit + u32::from(self.rng.u8(..40) == 0);
        match self.rng.u8(..3) {
            0 => self.rng.u32(..limit).to_string(),
            _ => format!("({} % {limit}u)", self.value(depth + 1)),
        }
    }

    fn place(&mut self, depth: u32, is_read: bool) -> String {
        let item = self.item(depth);
        match self.rng.u8(..if depth > 2 { 1 } else { 15 }) {
            0 | 1 => self.pick(&["u", "v", "w", "g"]),
            2 | 3 => format!("{}[{}]", self.pick(&["local", "table"]), self.below(8, depth)),
            4..=6 => format!("{}[{}]", self.pick(&["p", "q"]), self.below(2, depth)),
            7 => format!("((unsigned char *){})[{}]", self.pick(&["p", "q"]), self.below(8, depth)),
            8 => format!("{item}.{}", self.pick(&["key", "low", "high", "last"])),
            9 => format!("{item}.tag[{}]", self.below(3, depth)),
            10 => format!("(*{item}.link)"),
            11 => format!("word.byte[{}]", self.below(8, depth)),
            12 => format!("word.{}[{}]", self.pick(&["half", "quarter"]), self.below(2, depth)),
            13 => format!("partial[{}]", self.below(if is_read { 2 } else { 4 }, depth)),
            _ => "word.wide".into(),
        }
    }

    fn item(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth > 2 { 2 } else { 4 }) {
            0 => "(*s)".into(),
            1 => self.pick(&["one", "two"]),
            _ => format!("shared[{}]", self.below(3, depth + 1)),
        }
    }

    /// An `unsigned` expression with no side effect.
    fn value(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth > 2 { 3 } else { 8 }) {
            0 => format!("{}u", self.rng.u32(..9)),
            1 | 2 => self.pick(&["x", "y", "z", "u", "v", "w", "i0", "i1"]),
            3 | 4 => format!("(unsigned){}", self.place(depth + 1, true)),
            5 => format!(
                "({} ? {} : {})",
                self.condition(depth + 1),
                self.value(depth + 1),
                self.value(depth + 1)
            ),
            _ => {
                let operator = self.pick(&["+", "+", "-", "^", "&", "|"]);
                format!("({} {operator} {})", self.value(depth + 1), self.value(depth + 1))
            }
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.rng.u8(..8) {
            0..=2 => self.pick(&["x", "y", "!z", "x != y", "u > 1", "v < 2", "n < 3"]),
            3 => self.pick(&["s == &one", "block != 0", "s->link == table"]),
            4 if depth < 2 => {
                let operator = self.pick(&["&&", "||"]);
                format!("({} {operator} {})", self.condition(depth + 1), self.condition(depth + 1))
            }
            _ => {
                let operator = self.pick(&["<", "==", "!=", ">="]);
                format!("{} {operator} {}", self.value(depth + 1), self.value(depth + 1))
            }
        }
    }

    /// A pointer to at least two words, mostly.
    fn pointer(&mut self) -> String {
        match self.rng.u8(..9) {
            0..=2 => format!("{} + {}", self.pick(&["local", "table"]), self.below(7, 1)),
            3 => self.pick(&["p", "q", "word.half", "partial"]),
            4 => format!("{}.link", self.item(1)),
            5 | 6 => "(block ? block : local)".into(),
            7 => format!("(unsigned *)((unsigned long)table + 4 * {})", self.below(7, 1)),
            _ => format!("({} ? {} : {})", self.condition(1), self.pointer(), self.pointer()),
        }
    }

    fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn body(&mut self, depth: u32) -> String {
        let count = self.rng.usize(1..4);
        format!("{{\n{}}}", self.statements(count, depth + 1))
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth > 2 { 17 } else { 24 }) {
            0..=5 => format!(
                "{} {} {};",
                self.place(0, false),
                self.pick(&["=", "=", "^="]),
                self.value(0)
            ),
            6 | 7 => format!("{} = {};", self.pick(&["p", "q"]), self.pointer()),
            8 => format!("{}.link = {};", self.item(0), self.pointer()),
            9 => format!("s = &{};", self.item(0)),
            10 => format!("{} = {};", self.item(0), self.item(0)),
            11 => {
                let from = format!("(char *)({}) + {}", self.pointer(), self.below(3, 1));
                format!(
                    "memmove((char *)({}) + {}, {from}, {});",
                    self.pointer(),
                    self.below(3, 1),
                    self.below(7, 1)
                )
            }
            12 => format!("memset({}, {}, {});", self.pointer(), self.value(1), self.below(9, 1)),
            13 => match self.rng.u8(..5) {
                0 => "free(block); block = 0;".into(),
                1 => format!("block = realloc(block, 8 + 4 * {});", self.below(3, 1)),
                _ => format!("block = calloc(2 + {}, 4);", self.below(3, 1)),
            },
            14 => format!("w = mix({}, {});", self.pointer(), self.value(1)),
            15 => self.pick(&["v = depth(u);", "n++;", "n += 2;", "u += 2;", "n *= 300;"]),
            16 => format!("if ({} && {}) reach_error();", self.condition(1), self.condition(1)),
            17..=19 => {
                format!("if ({}) {} else {}", self.condition(0), self.body(depth), self.body(depth))
            }
            _ => self.repetition(depth),
        }
    }

    fn repetition(&mut self, depth: u32) -> String {
        let (counter, limit) =
            (format!("i{depth}"), self.rng.u32(2..if depth == 0 { 9 } else { 4 }));
        let (bound, body) = (format!("({} % {limit}u)", self.value(1)), self.body(depth));
        let jump = format!("if ({}) {};", self.condition(1), self.pick(&["break", "continue"]));
        self.labels += 1;
        let label = format!("inside{}", self.labels);
        match self.rng.u8(..5) {
            0 => {
                format!("for ({counter} = 0; {counter} < {limit}; {counter}++) {{ {jump} {body} }}")
            }
            1 => format!(
                "{counter} = 0; if ({}) goto {label}; while ({counter} < {bound}) {{ {body} {label}: {counter}++; }}",
                self.condition(1)
            ),
            2 => format!("{counter} = 0; do {{ {body} {jump} }} while (++{counter} < {bound});"),
            _ => format!("for ({counter} = 0; {counter} < {bound}; {counter}++) {body}"),
        }
    }
}
