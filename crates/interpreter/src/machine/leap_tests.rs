//! Skipping rounds against running them, on seeded loops.

use quod_ir::{EntryId, InputId};
use quod_logic::Sort;

use crate::{Interpreter, ObjectName, Oracle};

const STEPS: u64 = 900_000;

struct NoChoices;

impl Oracle for NoChoices {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        0
    }

    fn byte(&mut self, _: &ObjectName, _: u32, _: u64) -> u8 {
        0
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        None
    }
}

/// The numbers are such that counters wrap, change sign and cross each other within the steps.
fn program(random: &mut fastrand::Rng) -> String {
    let width = [18, 20, 32][random.usize(..3)];
    let variable = |random: &mut fastrand::Rng| ["x", "y", "z"][random.usize(..3)];
    let constant = |random: &mut fastrand::Rng| {
        let edge = [0, 1 << (width - 1)][random.usize(..2)];
        format!("{}:b{width}", (edge + random.i64(-150_000..150_000)).rem_euclid(1 << width))
    };
    let small = |random: &mut fastrand::Rng| format!("{}:b{width}", random.u32(1..5));
    let condition = |random: &mut fastrand::Rng| {
        let op = ["slt", "ult", "eq", "addoverflows", "suboverflows"][random.usize(..5)];
        let (a, b) = (variable(random), variable(random));
        match random.u32(..6) {
            0 => format!("({op} {a} {b})"),
            1 => format!(
                "(eq ({} {a} {}) 1:b{width})",
                ["and", "urem", "srem"][random.usize(..3)],
                small(random)
            ),
            2 => format!("(slt (sext:b64 {a}) (zext:b64 (mul {b} {})))", small(random)),
            _ => format!("({op} {a} {})", constant(random)),
        }
    };
    let statement = |random: &mut fastrand::Rng| {
        let (to, other) = (variable(random), variable(random));
        match random.u32(..10) {
            0 => format!("{to} = (add {to} {other})"),
            1 => format!("{to} = (neg {other})"),
            2 => format!("{to} = call step({other})"),
            3 => format!("{to} = (ite {} (add {to} {}) {to})", condition(random), small(random)),
            4..7 => format!("{to} = (sub {to} {})", small(random)),
            _ => format!("{to} = (add {to} {})", small(random)),
        }
    };
    let [x, y, z] = [(); 3].map(|()| constant(random));
    let [a, b, c] = [(); 3].map(|()| statement(random));
    let (test, limit) = (condition(random), constant(random));
    let text = format!(
        "quod-ir 1; entry main; global x b{width}; global y b{width}; global z b{width}
        procedure main(); b0:; x = {x}; y = {y}; z = {z}; goto b1
        b1:; {a}; assume (not (eq x {limit})); branch {test} b2 b3
        b2:; {b}; goto b1; b3:; {c}; goto b1
        procedure step(n b{width}) -> b{width}; b0:; return (add n 3:b{width})"
    );
    text.replace(';', "\n")
}

#[test]
fn skipping_rounds_gives_the_state_that_running_them_does() {
    let mut hastened = 0;
    for seed in 0..150 {
        let text = program(&mut fastrand::Rng::with_seed(seed));
        let program = quod_ir::parse(&text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
        let interpreter = Interpreter::new(&program);
        let [(slow, slices), (fast, leaps)] = [false, true].map(|hastens| {
            let (mut machine, mut ending, mut calls) = (interpreter.machine(), None, 0);
            machine.start(EntryId(0));
            while ending.is_none() && machine.steps() <= STEPS + 10 {
                calls += 1;
                ending = match hastens && machine.steps() < STEPS {
                    true => machine.hasten(&mut NoChoices, STEPS),
                    false => machine.advance(&mut NoChoices, STEPS + 10),
                };
            }
            let counts = (machine.steps(), machine.statements(), machine.visits().to_vec());
            ((ending, machine.globals().to_vec(), counts), calls)
        });
        assert_eq!(slow, fast, "seed {seed}:\n{text}");
        if leaps < slices {
            hastened += 1;
        }
    }
    assert!(hastened > 30, "only {hastened} loops were skipped");
}
