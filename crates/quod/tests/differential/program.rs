//! Random programs that end, and print a checksum of their state after each statement of `main`.

use fastrand::Rng;

use crate::expression::{FIELDS, FLOATS, Generator, VARIABLES};

const PURE_FUNCTIONS: usize = 3;
const STATEMENTS: usize = 120;

const PRELUDE: &str = "
int printf(const char *, ...);
static union {
    unsigned long long whole;
    unsigned char bytes[8];
    int halves[2];
    struct { int low : 11; unsigned high : 19; } bits;
} overlay = {0x0123456789abcdef};
static unsigned long long sum;
static long double tame(long double x) { return x > -1e9 && x < 1e9 ? x : 0.1L; }
static void mix(unsigned long long x) { sum = (sum ^ x) * 1099511628211u + (sum >> 29); }
";

pub fn generate(seed: u64, has_int128: bool) -> String {
    let rng = Rng::with_seed(2 * seed + u64::from(has_int128));
    let mut generator = Generator { rng, has_int128, pure_functions: 0 };
    let mut text = PRELUDE.to_owned() + &generator.globals();
    for index in 0..PURE_FUNCTIONS {
        let [result, a, b, c] = [(); 4].map(|()| generator.integer_type());
        text += &format!(
            "static {result} pure{index}({a} local0, {b} local1, struct record record) {{\n\
             {c} local2 = local0;\nrecord.field0 = local1;\nreturn {};\n}}\n",
            generator.integer(3)
        );
        generator.pure_functions += 1;
    }
    text += "int main(void) {\n";
    for index in 0..3 {
        text += &format!("{} local{index} = {};\n", generator.integer_type(), generator.constant());
    }
    for _ in 0..STATEMENTS {
        text += &generator.statement(2);
        text += " mix(local0), mix(local1), mix(local2), show(__LINE__);\n";
    }
    text + "}\n"
}

impl Generator {
    /// The state, and the function that shows it.
    fn globals(&mut self) -> String {
        let (mut text, mut mixes) = (String::from("struct record {\n"), String::new());
        for field in 0..FIELDS {
            let (ty, bits) = match self.rng.u32(..6) {
                0 => (self.pick(&["int", "unsigned"]), format!(": {}", self.rng.u32(1..=32))),
                1 => (
                    self.pick(&["signed char", "unsigned short"]),
                    format!(": {}", self.rng.u32(1..=8)),
                ),
                2 => (
                    self.pick(&["long long", "unsigned long long"]),
                    format!(": {}", self.rng.u32(1..=64)),
                ),
                _ => (self.integer_type(), String::new()),
            };
            text += &format!("    {ty} field{field}{bits};\n");
            mixes += &format!(
                "mix(record.field{field}); for (int i = 0; i < 3; i++) mix(records[i].field{field});\n"
            );
        }
        text += &format!(
            "    {} tail[2];\n}} {} record = {{{}, .field3 = {}}}, records[3] = {{[1].tail = {{1, 2}}}}, *pointer = records;\n",
            self.integer_type(),
            self.pick(&["", "", "__attribute__((packed))"]),
            self.constant(),
            self.constant()
        );
        text += &format!(
            "{} grid[2][3] = {{{{1}}, {}, {}}};\n",
            self.integer_type(),
            self.constant(),
            self.constant()
        );
        for index in 0..VARIABLES {
            text += &format!("{} global{index} = {};\n", self.integer_type(), self.constant());
            mixes += &format!("mix(global{index});\n");
        }
        for (index, ty) in FLOATS.iter().enumerate() {
            text += &format!("{ty} real{index} = {index}.1;\n");
        }
        text + &format!(
            "static void show(int line) {{\n{mixes}mix(overlay.whole), mix(sizeof record);\n\
             for (int i = 0; i < 6; i++) mix(grid[i / 3][i % 3]), mix(records[i / 2].tail[i % 2]);\n\
             printf(\"%d: %llx %a %a %.21Lg\\n\", line, sum, real0, real1, real2);\n}}\n"
        )
    }

    fn statement(&mut self, depth: u32) -> String {
        let (place, value) = (self.place(2), self.integer(3));
        let mut inner = || self.statement(depth.saturating_sub(1));
        let [a, b] = if depth == 0 { Default::default() } else { [inner(), inner()] };
        match self.rng.u32(..if depth == 0 { 10 } else { 15 }) {
            0..=1 => format!("{place} = {value};"),
            2 => format!("mix({place} {} {value});", self.pick(&["=", "^=", "|=", "&="])),
            3 => format!("{place} = (short){value}; mix({place} >>= 1);"),
            4 => {
                // A field of 31 bits without a sign is promoted to `int`, and must not overflow it.
                let update = self.pick(&["-= 77", "+= -3L", "*= 5u", "/= -2", "%= 7u", "++", "--"]);
                let field = self.rng.usize(..FIELDS);
                format!(
                    "record.field{field} = (signed char){value} & -2; mix(record.field{field} {update});"
                )
            }
            5 => format!("real{} = tame({});", self.rng.usize(..FLOATS.len()), self.float(3)),
            6 => format!("pointer = records + {};", self.index(2, 3)),
            7 => self
                .pick(&[
                    "*pointer = record;",
                    "record = records[1];",
                    "records[2] = (struct record){1, 2};",
                ])
                .into(),
            8..=9 => self.print(&value),
            10..=11 => format!("if ({value}) {{ {a} }} else {{ {b} }}"),
            12 => format!(
                "for (int i = 0; i < 3; i++) {{ {a} if ({value} & 1) {}; {b} }}",
                self.pick(&["break", "continue"])
            ),
            13 => format!("{{ int n = 2; do {{ {a} }} while (n-- && {value}); }}"),
            _ => format!(
                "switch ({value} & 7) {{ case 1: {a} case 2 ... 4: {b} break; default: mix(9); }}"
            ),
        }
    }

    fn print(&mut self, value: &str) -> String {
        let flags: String = "-+ #0".chars().filter(|_| self.rng.u32(..4) == 0).collect();
        let field =
            [self.pick(&["", "", "3", "12"]), self.pick(&["", "", ".0", ".1", ".5", ".20"])]
                .concat();
        let (conversion, argument) = match self.rng.u32(..8) {
            0..=1 => (self.pick(&["d", "u", "x", "X", "o", "hd", "hhu"]), format!("(int){value}")),
            2 => (self.pick(&["lld", "llu", "llx"]), format!("(long long){value}")),
            3 => (self.pick(&["ld", "zu"]), format!("(long){value}")),
            4 => ("s", format!("\"some text\" + {}", self.index(1, 10))),
            5 => (self.pick(&["Lf", "Le", "Lg"]), format!("tame({})", self.float(2))),
            _ => {
                (self.pick(&["f", "e", "g", "G", "a"]), format!("(double)tame({})", self.float(2)))
            }
        };
        format!(
            "mix(printf(\"[%{flags}{field}{conversion}] %c%%\\n\", {argument}, 'a' + {}));",
            self.index(1, 26)
        )
    }
}
