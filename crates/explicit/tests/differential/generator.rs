//! Small, finite models from a seed, with every kind of statement and of formula.

use std::ops::Range;

use fastrand::Rng;

/// `QUOD_SEEDS=0..500` gives others.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("QUOD_SEEDS") else { return usual };
    let (first, end) = text.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// With `for_spin`, it avoids what SPIN lacks or means otherwise: `assume`, and fairness that is
/// only to some processes or to a rendezvous.
pub fn model(seed: u64, for_spin: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let is_fair = random.u8(..5) < 2;
    Generator {
        may_fail: random.u8(..4) == 0,
        has_rendezvous: random.u8(..3) == 0 && !(is_fair && for_spin),
        has_next: random.u8(..4) == 0,
        sharing: random.u8(1..8),
        processes: random.usize(2..4),
        own: 0,
        atoms: Vec::new(),
        is_fair,
        for_spin,
        random,
    }
    .model()
}

struct Generator {
    random: Rng,
    may_fail: bool,
    has_rendezvous: bool,
    has_next: bool,
    is_fair: bool,
    for_spin: bool,
    /// In tenths, how often a process uses a shared variable. The less, the more can be reduced.
    sharing: u8,
    processes: usize,
    /// The process that is being written.
    own: usize,
    atoms: Vec<String>,
}

impl Generator {
    fn pick(&mut self, choices: &[&str]) -> String {
        self.random.choice(choices).unwrap().to_string()
    }

    fn model(mut self) -> String {
        let capacity = self.random.u8(1..3);
        let mut text = format!(
            "var x, y : 0..2;\nvar a[2] : 0..2;\nchannel c[2](0..2) capacity {capacity};\nchannel r(0..2, bool);\n"
        );
        for number in 0..self.processes {
            self.own = number;
            let is_fair = self.is_fair && (self.for_spin || self.random.u8(..4) > 0);
            let body = format!(
                "{}; mark: {}; {}",
                self.statement(2),
                self.statement(1),
                self.statement(1)
            );
            let body = match self.random.u8(..8) {
                0 | 1 => body,
                2 => format!("{}; while true do {{ {body} }}", self.statement(0)),
                3 => format!("end: while {} do {{ {body} }}", self.condition()),
                _ => format!("while true do {{ {body} }}"),
            };
            text += &format!(
                "{}process P{number} {{\n  var u, v : 0..2;\n  {body}\n}}\n",
                if is_fair { "fair " } else { "" }
            );
        }
        if self.random.u8(..8) == 0 && !(self.is_fair && self.for_spin) {
            text += "action poke(k : 0..2) returns was : 0..2 { await k != y; was := y; y := k }\n";
        }
        for number in 0..3 {
            self.atoms = (0..self.random.u8(1..4)).map(|_| self.atom()).collect();
            text += &format!("ltl f{number} : {};\n", self.property());
        }
        text + &self.pick(&[
            "",
            "",
            "",
            "x := 1",
            "a[1] := 2; y := 1",
            "havoc x",
            "send c[0](1)",
            "havoc y; assume y != 1",
        ])
    }

    fn variable(&mut self) -> String {
        match self.random.u8(..10) < self.sharing {
            true if self.may_fail && self.random.u8(..12) == 0 => "a[u]".into(),
            true => self.pick(&["x", "x", "y", "a[0]", "a[1]", "a[u % 2]"]),
            false => self.pick(&["u", "v"]),
        }
    }

    fn value(&mut self) -> String {
        let (a, b) = (self.variable(), self.variable());
        match self.random.u8(..12) {
            0..3 => self.random.u8(..3).to_string(),
            3 | 4 => a,
            5 if self.may_fail => self.pick(&[&format!("{a} + 1"), &format!("2 / {a}")]),
            6 => format!("2 - {a}"),
            7 => format!("min({a}, {b})"),
            8 => format!("({a} + {b}) % 3"),
            _ => format!("({a} + 1) % 3"),
        }
    }

    fn condition(&mut self) -> String {
        let (left, relation) = (self.variable(), self.pick(&["=", "!=", "!=", "<=", ">=", "<"]));
        match self.random.u8(..16) {
            0 => format!("len(c[{}]) {relation} 1", self.random.u8(..2)),
            1 if !(self.for_spin && self.has_rendezvous) => {
                format!("!P{}@mark", self.random.usize(..self.processes))
            }
            2 => format!(
                "({} {} {})",
                self.condition(),
                self.pick(&["&&", "||", "->"]),
                self.condition()
            ),
            3 => format!("P0.u {relation} {left}"),
            _ => format!("{left} {relation} {}", self.value()),
        }
    }

    /// Mostly, a channel has one sender and one receiver.
    fn transfer(&mut self) -> String {
        let (sends, is_usual) = (self.random.bool(), self.random.u8(..6) > 0);
        let index = if is_usual {
            ((self.own + usize::from(sends)) % 2).to_string()
        } else {
            self.pick(&["0", "1", "v % 2"])
        };
        match self.random.u8(..5) {
            _ if sends => format!("send c[{index}]({})", self.value()),
            0 => format!("receive c[{index}](= {})", self.value()),
            1 => format!("receive c[{index}](_)"),
            _ => format!("receive c[{index}]({})", self.variable()),
        }
    }

    fn rendezvous(&mut self) -> String {
        match self.random.u8(..6) {
            0..3 => format!("send r({}, {})", self.value(), self.pick(&["true", "true", "u = 0"])),
            3 => format!("receive r({}, _)", self.variable()),
            4 => format!("receive r(= {}, _)", self.value()),
            _ => format!("atomic {{ receive r({}, true); {} }}", self.variable(), self.effect()),
        }
    }

    /// It never waits.
    fn effect(&mut self) -> String {
        match self.random.u8(..16) {
            0 => format!("havoc {}", self.variable()),
            1 if self.may_fail => format!("assert {} || {}", self.condition(), self.condition()),
            2 if !self.for_spin => format!("assume {} || {}", self.condition(), self.condition()),
            3 => "skip".into(),
            _ => format!("{} := {}", self.variable(), self.value()),
        }
    }

    fn indivisible(&mut self) -> String {
        let (a, b, test) = (self.effect(), self.effect(), self.condition());
        match self.random.u8(..8) {
            0 => format!("await {test}; {a}"),
            1 => format!("{}; {a}", self.transfer()),
            2 => format!("if {test} then {} else {a}", self.transfer()),
            3 => format!("choose {{ {a} }} or {{ await {test}; {b} }}"),
            4 => format!("v := {}; await {test}; {a}", self.value()),
            5 => "while u > 0 do { u := u - 1; v := (v + 1) % 3 }".into(),
            6 => format!("choose {{ {a} }} or {{ if {test} then {b} }}"),
            _ => format!("{a}; {b}"),
        }
    }

    fn statement(&mut self, depth: u8) -> String {
        match self.random.u8(..if depth == 0 { 11 } else { 17 }) {
            0 => format!("await {}", self.condition()),
            1 => self.transfer(),
            2 | 3 if self.has_rendezvous => format!(
                "choose {{ {} }} or {{ {} }}",
                self.rendezvous(),
                self.pick(&["skip", "await x = 1", "receive r(_, _)"])
            ),
            4 | 5 => format!("atomic {{ {} }}", self.indivisible()),
            11 => format!(
                "if {} then {{ {} }} else {{ {} }}",
                self.condition(),
                self.statement(depth - 1),
                self.statement(depth - 1)
            ),
            12 => format!("while {} do {{ {} }}", self.condition(), self.statement(depth - 1)),
            13 | 14 => format!(
                "choose {{ {} }} or {{ {} }}",
                self.statement(depth - 1),
                self.statement(depth - 1)
            ),
            15 => format!("choose {{ {} }} or {{ {} }}", self.transfer(), self.transfer()),
            16 => format!("{{ {}; {} }}", self.statement(depth - 1), self.statement(depth - 1)),
            _ => self.effect(),
        }
    }

    fn atom(&mut self) -> String {
        let (process, value) = (self.random.usize(..self.processes), self.random.u8(..3));
        match self.random.u8(..10) {
            0..3 => format!("P{process}@mark"),
            3 => format!("P{process}@done"),
            4 => format!("P{process}.v = {value}"),
            5 => "len(c[0]) > 0".into(),
            _ => format!(
                "{} {} {value}",
                self.pick(&["x", "y", "a[0]"]),
                self.pick(&["=", "!=", "<="])
            ),
        }
    }

    fn property(&mut self) -> String {
        let (a, b) = (self.formula(0), self.formula(0));
        match self.random.u8(..10) {
            0 => format!("always ({a} || {b})"),
            1 | 2 => format!("always ({a} -> eventually {b})"),
            3 => format!("always eventually {a}"),
            4 => format!("eventually {a}"),
            5 => format!("always {}", self.formula(2)),
            _ => self.formula(3),
        }
    }

    fn formula(&mut self, depth: u8) -> String {
        if depth == 0 {
            let sign = self.pick(&["", "", "!"]);
            return format!("{sign}({})", self.random.choice(&self.atoms).unwrap());
        }
        let shallower = self.random.u8(..depth);
        let (a, b) = (self.formula(depth - 1), self.formula(shallower));
        match self.random.u8(..12) {
            0..3 if self.has_next => format!("(next {a})"),
            0 | 3 => format!("(always {a})"),
            1 | 4 | 5 => format!("(eventually {a})"),
            2 | 6 => format!("({a} until {b})"),
            7 => format!("!{a}"),
            8 if depth == 1 => format!("({a} <-> {b})"),
            _ => format!("({b} {} {a})", self.pick(&["&&", "||", "->"])),
        }
    }
}
