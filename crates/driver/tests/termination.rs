//! Termination against the truth, on seeded programs of two bytes whose states can all be visited.
//!
//! `QUOD_SEEDS=FROM..TO` tries other programs.

use std::collections::HashMap;

use fastrand::Rng;
use quod_driver::{Settings, verify};
use quod_ledger::Verdict;

/// `a` is an `unsigned char`, and `b` a `signed char`.
type Values = [i32; 2];
const NAMES: [&str; 2] = ["a", "b"];

#[derive(Clone, Copy)]
struct Operation {
    left: usize,
    operator: &'static str,
    /// A variable, or else a constant.
    right: Result<usize, i32>,
}

enum Step {
    Assign(usize, Operation),
    /// Goes to this step if the test fails; with no test, if it chooses to.
    Unless(Option<Operation>, usize),
    Goto(usize),
}

impl Operation {
    fn random(random: &mut Rng, left: usize, operators: &[&'static str]) -> Operation {
        let operator = operators[random.usize(..operators.len())];
        let right = match operator {
            "/" | "%" | ">>" => Err(random.i32(1..4)),
            _ if random.u8(..4) == 0 => Ok(1 - left),
            "+" | "-" | "*" => Err(random.i32(1..4)),
            _ => Err([0, 0, 1, 5, 100, 127, 254][random.usize(..7)]),
        };
        Operation { left, operator, right }
    }

    fn value(self, values: Values) -> i32 {
        let (a, b) =
            (values[self.left], self.right.map_or_else(|constant| constant, |it| values[it]));
        match self.operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a / b,
            "%" => a % b,
            ">>" => a >> b,
            "&" => a & b,
            "^" => a ^ b,
            "<" => (a < b).into(),
            ">" => (a > b).into(),
            "<=" => (a <= b).into(),
            _ => (a != b).into(),
        }
    }

    fn text(self) -> String {
        let right = self.right.map_or_else(|constant| constant.to_string(), |it| NAMES[it].into());
        format!("{} {} {right}", NAMES[self.left], self.operator)
    }
}

fn test(random: &mut Rng, left: usize) -> Operation {
    Operation::random(random, left, &["<", ">", ">", "<=", "!="])
}

fn add_loop(random: &mut Rng, steps: &mut Vec<Step>, may_nest: bool) {
    let (head, counter) = (steps.len(), random.usize(..2));
    steps.push(Step::Goto(0));
    for is_last in [false, true] {
        let target = if is_last { counter } else { random.usize(..2) };
        let operators = ["+", "+", "-", "-", "-", "/", ">>", "*", "%", "&", "^"];
        match random.u8(..if is_last { 1 } else { 5 }) {
            1 if may_nest => add_loop(random, steps, false),
            2 => steps.push(Step::Unless(None, steps.len() + 2)),
            3 => steps.push(Step::Unless(Some(test(random, target)), steps.len() + 2)),
            _ => {}
        }
        steps.push(Step::Assign(target, Operation::random(random, target, &operators)));
    }
    steps.push(Step::Goto(head));
    steps[head] = Step::Unless(Some(test(random, counter)), steps.len());
}

/// In turn with variables, with cells of memory, and with a call for each jump to the start.
fn source(steps: &[Step], shape: u64) -> String {
    let mut body = String::new();
    for (at, step) in steps.iter().enumerate() {
        body += &match *step {
            Step::Assign(target, value) => {
                format!("l{at}: {} = {};\n", NAMES[target], value.text())
            }
            Step::Unless(Some(test), to) => format!("l{at}: if (!({})) goto l{to};\n", test.text()),
            Step::Unless(None, to) => format!("l{at}: if (any()) goto l{to};\n"),
            Step::Goto(0) if shape == 2 => format!("l{at}: f(a, b); return;\n"),
            Step::Goto(to) => format!("l{at}: goto l{to};\n"),
        };
    }
    let escape = if shape == 1 { "void *p = &a, *q = &b;" } else { "" };
    format!(
        "int any(void);\nvoid f(unsigned char a, signed char b) {{ {escape}\n{body}l{}:;\n}}\n\
         int main(void) {{ int a = any(), b = any();\n\
         if (0 <= a && a < 12 && -3 <= b && b < 9) f(a, b); }}\n",
        steps.len()
    )
}

/// Whether a cycle of states can be reached.
fn has_endless_execution(steps: &[Step]) -> bool {
    let mut is_on_path = HashMap::new();
    let mut stack: Vec<_> =
        (0..12).flat_map(|a| (-3..9).map(move |b| ((0, [a, b]), false))).collect();
    while let Some((state @ (at, mut values), is_leaving)) = stack.pop() {
        match is_on_path.insert(state, !is_leaving && !is_on_path.contains_key(&state)) {
            Some(true) if !is_leaving => return true,
            Some(_) => continue,
            None => stack.push((state, true)),
        }
        let next = match steps.get(at) {
            Some(&Step::Assign(target, value)) => {
                let value = value.value(values);
                values[target] =
                    if target == 0 { (value as u8).into() } else { (value as i8).into() };
                vec![at + 1]
            }
            Some(&Step::Unless(Some(test), to)) => {
                vec![if test.value(values) == 0 { to } else { at + 1 }]
            }
            Some(&Step::Unless(None, to)) => vec![to, at + 1],
            Some(&Step::Goto(to)) => vec![to],
            None => vec![],
        };
        stack.extend(next.into_iter().map(|at| ((at, values), false)));
    }
    false
}

#[test]
fn each_verdict_is_the_truth_and_most_programs_get_one() {
    let seeds = std::env::var("QUOD_SEEDS").unwrap_or("0..18".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let mut verdicts = Vec::new();
    for seed in from.parse::<u64>().unwrap()..to.parse().unwrap() {
        let mut steps = Vec::new();
        add_loop(&mut Rng::with_seed(seed), &mut steps, true);
        let text = source(&steps, seed % 3);
        let options =
            quod_c::Options { property: Some(quod_c::Property::Termination), ..Default::default() };
        let program =
            Box::leak(Box::new(quod_c::compile_source("t.c", &text, &options).unwrap().program));
        let settings = Settings {
            engines: vec!["infer".into()],
            stop_at_refutation: true,
            ..Settings::default()
        };
        let results = verify(program, &settings, &mut |_| {}).unwrap();
        let verdict = Verdict::of(results.statuses.iter().map(|(_, status)| status));
        let wrong = if has_endless_execution(&steps) { Verdict::Proved } else { Verdict::Refuted };
        assert_ne!(verdict, wrong, "seed {seed}:\n{text}");
        verdicts.push(verdict);
    }
    let count = |verdict| verdicts.iter().filter(|&&it| it == verdict).count();
    let counts = [Verdict::Proved, Verdict::Refuted, Verdict::Open].map(count);
    println!("proved, refuted, open: {counts:?}");
    assert!(counts[0] > 0 && counts[1] > 0 && counts[2] <= verdicts.len() / 4, "{counts:?}");
}
