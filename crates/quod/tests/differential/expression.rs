//! Random expressions that have no side effect and no undefined behaviour.

use fastrand::Rng;

#[rustfmt::skip]
const INTEGERS: [&str; 14] = [
    "_Bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
    "long", "unsigned long", "long long", "unsigned long long", "__int128", "unsigned __int128",
];
pub const FLOATS: [&str; 3] = ["float", "double", "long double"];
pub const VARIABLES: usize = 8;
pub const FIELDS: usize = 7;

pub struct Generator {
    pub rng: Rng,
    pub has_int128: bool,
    /// The functions `pure0` and up that may be called.
    pub pure_functions: usize,
}

impl Generator {
    pub fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    pub fn integer_type(&mut self) -> &'static str {
        self.pick(&INTEGERS[..if self.has_int128 { 14 } else { 12 }])
    }

    pub fn constant(&mut self) -> String {
        let near =
            (1_u64 << self.rng.choice([0, 7, 8, 15, 16, 31, 32, 63]).unwrap()) - self.rng.u64(..2);
        let value = if self.rng.bool() { near } else { self.rng.u64(..) >> self.rng.u32(..64) };
        match self.pick(&["", "", "u", "l", "ul", "ll", "ull"]) {
            suffix if value >> 63 != 0 || self.rng.bool() => format!("{value:#x}{suffix}"),
            suffix => format!("{value}{suffix}"),
        }
    }

    pub fn index(&mut self, depth: u32, length: u32) -> String {
        format!("(unsigned){} % {length}", self.integer(depth.saturating_sub(1)))
    }

    /// An integer lvalue, which is in bounds.
    pub fn place(&mut self, depth: u32) -> String {
        let (variable, field) = (self.rng.usize(..VARIABLES), self.rng.usize(..FIELDS));
        match self.rng.u32(..if depth == 0 { 6 } else { 12 }) {
            0..=1 => format!("global{variable}"),
            2..=3 => format!("local{}", variable % 3),
            4 => format!("record.field{field}"),
            5 => format!("pointer->field{field}"),
            6 => format!("records[{}].field{field}", self.index(depth, 3)),
            7 => format!("grid[{}][{}]", self.index(depth, 2), self.index(depth, 3)),
            8 => format!("(*(&grid[1][3] - 1 - {}))", self.index(depth, 3)),
            9 => format!("overlay.bytes[{}]", self.index(depth, 8)),
            10 => {
                format!("overlay.{}", self.pick(&["whole", "halves[1]", "bits.low", "bits.high"]))
            }
            _ => format!("pointer->tail[{}]", self.index(depth, 2)),
        }
    }

    /// An integer of any type, in parentheses or otherwise fit to be any operand.
    pub fn integer(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.rng.u32(..4) == 0 { self.constant() } else { self.place(0) };
        }
        let (a, b, ty) = (self.integer(depth - 1), self.integer(depth / 2), self.integer_type());
        let ring = self.pick(&["+", "-", "*"]);
        let comparison = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.u32(..18) {
            0 => self.place(depth),
            1 => format!("(({ty}){a})"),
            2 => format!("({}{a})", self.pick(&["~", "!", "+"])),
            3 => format!("({a} {} {b})", self.pick(&["&", "|", "^", "^", "&&", "||"])),
            4 => format!("({a} {comparison} {b})"),
            5 => format!("((unsigned){a} {ring} (int){b})"),
            6 => format!("((long long){a} {ring} (unsigned long long){b})"),
            7 => format!("((short){a} {ring} (unsigned char){b})"),
            8 => format!("((long long)(int){a} {ring} -(short){b})"),
            9 => {
                let sign = self.pick(&["+", "-"]);
                format!("({a} {} {sign}((int)({b} & 63) + 2))", self.pick(&["/", "%"]))
            }
            10 => format!("({a} >> ({b} & 31))"),
            11 => format!(
                "((unsigned {}){a} << ({b} & 15))",
                self.pick(&["char", "short", "int", "long"])
            ),
            12 => format!("({} ? {a} : {b})", self.integer(depth - 1)),
            13 => format!(
                "(({})tame({}))",
                self.pick(&["int", "long", "long long"]),
                self.float(depth - 1)
            ),
            14 => format!("({} {comparison} {})", self.float(depth - 1), self.float(0)),
            15 => format!(
                "(pointer {} &records[{}])",
                self.pick(&["-", "<", "=="]),
                self.index(depth, 4)
            ),
            16 if self.pure_functions > 0 => {
                format!("pure{}({a}, {b}, record)", self.rng.usize(..self.pure_functions))
            }
            _ => format!("({a} ^ sizeof({b} + 0))"),
        }
    }

    pub fn float(&mut self, depth: u32) -> String {
        let (ty, deeper) = (self.pick(&FLOATS), depth.saturating_sub(1));
        match self.rng.u32(..if depth == 0 { 2 } else { 6 }) {
            0 => format!("real{}", self.rng.usize(..FLOATS.len())),
            1 => {
                let (digits, exponent) = (self.rng.u32(..10000), self.rng.i32(-8..3));
                format!("{digits}.5e{exponent}{}", self.pick(&["", "f", "L"]))
            }
            2 => format!("(({ty}){})", self.integer(deeper)),
            3 => format!("(({ty})-{})", self.float(deeper)),
            _ => {
                let operator = self.pick(&["+", "-", "*", "/"]);
                let divisor = if operator == "/" { "3.7f".into() } else { self.float(deeper) };
                format!("({} {operator} {divisor})", self.float(deeper))
            }
        }
    }
}
