//! Random IR programs with loops, calls and recursion, over four bits or unbounded integers.

use fastrand::Rng;

const VARIABLES: [&str; 5] = ["a", "b", "c", "d", "g"];

struct Writer {
    random: Rng,
    is_unbounded: bool,
    text: String,
    labels: u32,
    checks: u32,
    /// The calls that are left to write in this procedure.
    calls: u32,
}

pub fn program(seed: u64) -> String {
    let (random, is_unbounded) = (Rng::with_seed(seed), seed % 3 == 2);
    let sort = if is_unbounded { "int" } else { "b4" };
    let unsigned = if is_unbounded { "signed" } else { "unsigned" };
    let text = format!("quod-ir 2\nglobal g {sort} as signed\nentry main\n");
    let mut writer = Writer { random, is_unbounded, text, labels: 0, checks: 0, calls: 0 };
    let locals =
        format!("local c {sort} as {unsigned}\nlocal d {sort} as {unsigned}\nlocal t bool");

    writer.line(format!("procedure f(a {sort}, b {sort}) -> {sort} function \"f\"\n{locals}"));
    writer.calls = u32::from(seed.is_multiple_of(4));
    writer.statements(3, 1);
    let result = writer.number(1);
    writer.line(format!("return {result}\nprocedure main() function \"main\"\n{locals}"));
    writer.line(format!("local a {sort} as signed\nlocal b {sort} as signed\na = havoc"));
    writer.calls = 2;
    writer.statements(2, 0);
    writer.repeat(1);
    writer.statements(3, 1);
    // This keeps them all live, so that loop heads have facts.
    let add = writer.operator("add");
    VARIABLES.iter().for_each(|it| writer.line(format!("g = ({add} g {it})")));
    writer.line("stop".into());
    writer.text
}

impl Writer {
    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.random.usize(..words.len())]
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn constant(&mut self) -> String {
        let value = self.random.i32(-3..=7);
        match self.is_unbounded {
            // Past the ends that ranges keep.
            true if self.random.u32(..12) == 0 => {
                format!("{}:int", i128::from(value) << self.random.u32(53..64))
            }
            true => format!("{value}:int"),
            false => format!("{value}:b4"),
        }
    }

    fn operator(&self, name: &str) -> String {
        if self.is_unbounded { format!("int.{name}") } else { name.into() }
    }

    fn number(&mut self, depth: u32) -> String {
        let kind = self.random.u32(..if depth == 0 { 4 } else { 14 });
        match kind {
            0 => return self.constant(),
            1..4 => return self.pick(&VARIABLES).into(),
            _ => {}
        }
        let (a, b, k) = (self.number(depth - 1), self.number(0), self.constant());
        let extension = self.pick(&["zext", "sext"]);
        match (kind, self.is_unbounded) {
            (4..7, _) => format!("({} {a} {b})", self.operator("add")),
            (7..9, _) => format!("({} {a} {b})", self.operator("sub")),
            (9, _) => format!("({} {a} {k})", self.operator("mul")),
            (10, _) => format!("(ite {} {a} {b})", self.condition(0)),
            (11, true) => format!("(int.mul (int.rem {a} 5:int) {b})"),
            (_, true) => format!("({} {a} {b})", self.pick(&["int.div", "int.rem"])),
            (11, false) => format!("({extension}:b4 (extract.{}:b3 {a}))", self.random.u32(..2)),
            (_, false) => {
                let names =
                    ["mul", "sdiv", "udiv", "srem", "urem", "and", "or", "shl", "lshr", "ashr"];
                format!("({} {a} {b})", self.pick(&names))
            }
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (a, b) = (self.number(depth), self.number(0));
        let test = match (self.random.u32(..9), self.is_unbounded) {
            (0, _) if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.pick(&["and", "or", "xor"]),
                    self.condition(0),
                    self.condition(0)
                )
            }
            (1, _) if depth > 0 => "t".into(),
            (0..4, _) => format!("(eq {a} {b})"),
            (_, true) => format!("(int.lt {a} {b})"),
            (4, false) => {
                let [first, second] = [(); 2].map(|()| self.pick(&["zext", "sext"]));
                format!("(slt (mul ({first}:b7 {a}) 3) ({second}:b7 {b}))")
            }
            (5, false) => format!(
                "({} {a} {b})",
                self.pick(&["addoverflows", "suboverflows", "muloverflows"])
            ),
            (_, false) => format!("({} {a} {b})", self.pick(&["slt", "ult"])),
        };
        if self.random.bool() { format!("(not {test})") } else { test }
    }

    fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            let target = self.pick(&VARIABLES);
            let line = match self.random.u32(..if depth == 0 { 12 } else { 17 }) {
                0..4 => {
                    format!("{target} = ({} {target} {})", self.operator("add"), self.constant())
                }
                4..7 => format!("{target} = {}", self.number(2)),
                7 => format!("{target} = havoc"),
                8 => format!("t = {}", self.condition(1)),
                9 => format!("assume (or {} {})", self.condition(1), self.condition(0)),
                10 if self.calls > 0 => {
                    self.calls -= 1;
                    let (condition, [call, end]) =
                        (self.condition(0), [(); 2].map(|()| self.label()));
                    let call_line =
                        format!("{target} = call f({}, {})", self.number(1), self.number(0));
                    format!(
                        "branch {condition} {call} {end}\n{call}:\n{call_line}\ngoto {end}\n{end}:"
                    )
                }
                10 | 11 => {
                    self.checks += 1;
                    let (check, first) = (self.checks, self.condition(1));
                    format!("assert main.assert.{check} (or {first} {})", self.condition(0))
                }
                12..15 => {
                    self.choose(depth - 1);
                    continue;
                }
                _ => {
                    self.repeat(depth - 1);
                    continue;
                }
            };
            self.line(line);
        }
    }

    fn choose(&mut self, depth: u32) {
        let (condition, [then, otherwise, end]) =
            (self.condition(1), [(); 3].map(|()| self.label()));
        self.line(format!("branch {condition} {then} {otherwise}"));
        for arm in [then, otherwise] {
            self.line(format!("{arm}:"));
            self.statements(2, depth);
            self.line(format!("goto {end}"));
        }
        self.line(format!("{end}:"));
    }

    /// One loop in six can also be entered in the middle.
    fn repeat(&mut self, depth: u32) {
        let [head, body, middle, end] = [(); 4].map(|()| self.label());
        let (side, condition, counter) =
            (self.condition(0), self.condition(1), self.pick(&VARIABLES));
        let is_irreducible = self.random.u32(..6) == 0;
        self.line(if is_irreducible {
            format!("branch {side} {middle} {head}")
        } else {
            format!("goto {head}")
        });
        self.line(format!("{head}:\nbranch {condition} {body} {end}\n{body}:"));
        self.statements(2, depth);
        self.line(format!(
            "goto {middle}\n{middle}:\n{counter} = ({} {counter} 1)",
            self.operator("add")
        ));
        self.statements(1, 0);
        self.line(format!("goto {head}\n{end}:"));
    }
}
