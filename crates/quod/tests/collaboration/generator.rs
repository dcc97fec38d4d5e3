//! Random programs over `x`, `y` and `z`, each from 0 to 3, that often break what a compromise assumes.

use fastrand::Rng;

const C_PRELUDE: &str = "
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void);
int g, h, cells[2];
int depth(int n) { return n <= 0 ? 0 : depth(n - 1) + 1; }
";
const C_CONTRACTS: &str = "
/*@ requires \\valid(p) && \\valid(q); ensures *p == 1; */
void set(int *p, int *q) { *p = 1; *q = 2; }
/*@ assigns g; */
void touch(int n) { g = n; if (n == 2) h = 1; }
";
const C_START: &str = "
int main(void) {
unsigned x = __VERIFIER_nondet_uint();
unsigned y = __VERIFIER_nondet_uint();
unsigned z = __VERIFIER_nondet_uint();
if (x > 3 || y > 3 || z > 3) return 0;
int a = x, b = y, c = 0, i0 = 0, i1 = 0; unsigned u = z; unsigned char w = 250;
";

struct Generator {
    rng: Rng,
    has_contracts: bool,
    names: u32,
}

pub fn c(seed: u64) -> String {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), has_contracts: seed.is_multiple_of(3), names: 0 };
    let contracts = if generator.has_contracts { C_CONTRACTS } else { "" };
    let body: String = (0..6).map(|_| generator.c_statement(0) + "\n").collect();
    format!("{C_PRELUDE}{contracts}{C_START}{body}{}\nreturn 0;\n}}\n", generator.c_assertion())
}

pub fn small(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), has_contracts: false, names: 0 };
    let body: String = (0..4).map(|_| generator.small_statement(0) + ";\n").collect();
    let start = "assume 0 <= x <= 3 && 0 <= y <= 3 && 0 <= z <= 3; a := x; b := y; c := 0; i0 := 0; i1 := 0;";
    format!("ensures c != {};\n{start}\n{body}assert c < 4 || i0 < 3\n", 2 + seed % 5)
}

impl Generator {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.rng.usize(..options.len())].into()
    }

    fn condition(&mut self) -> String {
        format!(
            "{} {} {}",
            self.pick(&["a", "b", "c", "c", "i0", "i1"]),
            self.pick(&["<", "<=", "!="]),
            self.rng.u8(2..5)
        )
    }

    fn c_assertion(&mut self) -> String {
        let holds = match self.rng.u8(..4) {
            0 => self.pick(&["u < 100", "w >= 250", "h == 0", "cells[0] != 2"]),
            _ => self.condition(),
        };
        match self.rng.u8(..3) {
            0 if self.has_contracts => format!("/*@ assert {holds}; */ ;"),
            1 => format!("assert({holds});"),
            _ => format!("if (!({holds})) reach_error();"),
        }
    }

    fn c_statement(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 2 { 9 } else { 14 }) {
            0 | 1 => self.pick(&["c++;", "c += a;", "c = c + 1;"]),
            2 => self.pick(&[
                "g = a * 1000000000;",
                "g = -(b - 2147483647 - 1);",
                "g = 2147483645, g += b;",
            ]),
            3 => self.pick(&[
                "u--;",
                "u = u - y;",
                "u *= 2000000000u;",
                "w += 2 * a;",
                "w = w + 3 * b;",
            ]),
            4 => self.pick(&["c = depth(a);", "c += depth(b);"]),
            5 if self.has_contracts => self.pick(&[
                "set(cells, cells + (a & 1));",
                "set(cells, b ? &g : cells);",
                "touch(b);",
            ]),
            6 if self.has_contracts => {
                self.names += 1;
                format!("{{ /*@ assumed {} as s{}; */ }}", self.condition(), self.names)
            }
            5..=8 => self.c_assertion(),
            9 => format!("if ({}) {{ {} }}", self.condition(), self.c_statement(depth + 1)),
            _ => {
                let (i, limit) =
                    (format!("i{depth}"), self.pick(&["a", "b", "(int)z", "(int)(x + y)"]));
                let body =
                    format!("{} {}", self.c_statement(depth + 1), self.c_statement(depth + 1));
                self.names += 1;
                let (label, jump) =
                    (format!("again{}", self.names), self.pick(&["break", "continue"]));
                match self.rng.u8(..5) {
                    0 => format!("{i} = 0; do {{ {body} }} while (++{i} < {limit});"),
                    1 => format!("{i} = 0; {label}: ; {body} if (++{i} < {limit}) goto {label};"),
                    2 => format!(
                        "for ({i} = 0; {i} < {limit}; {i}++) {{ if (c == 1) {jump}; {body} }}"
                    ),
                    3 => format!(
                        "{i} = 0; if (z == 1) goto {label}; while ({i} < {limit}) {{ {body} {label}: {i}++; }}"
                    ),
                    _ => format!("for ({i} = 0; {i} < {limit}; {i}++) {{ {body} }}"),
                }
            }
        }
    }

    fn small_statement(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 2 { 5 } else { 9 }) {
            0..=2 => self.pick(&["c := c + 1", "c := c + 1", "c := c + a"]),
            3 => format!("assert {}", self.condition()),
            4 => {
                self.names += 1;
                format!("assumed {} as s{}", self.condition(), self.names)
            }
            5 => format!("if {} then {}", self.condition(), self.small_statement(depth + 1)),
            _ => {
                let (limit, body) = (self.pick(&["a", "b", "z"]), self.small_statement(depth + 1));
                format!(
                    "{{ i{depth} := 0; while i{depth} < {limit} do {{ {{ {body} }}; i{depth} := i{depth} + 1 }} }}"
                )
            }
        }
    }
}
