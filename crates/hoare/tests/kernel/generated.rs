//! Seeded programs over few enough inputs to run them all: the kernel closes just the valid triples.

use fastrand::Rng;

use crate::{finish, prover, start};

/// x, y, z, and then the elements of `a` from -8 on.
type State = [i64; 20];
type Term = (String, Box<dyn Fn(&State) -> i64>);
type Code = (String, Box<dyn Fn(&mut State)>);

const NAMES: [&str; 3] = ["x", "y", "z"];

fn place(index: i64) -> usize {
    (11 + index % 2) as usize
}

fn term(random: &mut Rng, depth: u32) -> Term {
    let (variable, number) = (random.usize(..3), random.i64(1..4));
    if depth == 0 {
        return match random.u8(..3) {
            0 => (number.to_string(), Box::new(move |_| number)),
            _ => (NAMES[variable].into(), Box::new(move |state| state[variable])),
        };
    }
    let ((a, left), (b, right)) = (term(random, depth - 1), term(random, 0));
    match random.u8(..7) {
        0 => (format!("({a} + {b})"), Box::new(move |it| left(it) + right(it))),
        1 => (format!("({b} - {a})"), Box::new(move |it| right(it) - left(it))),
        2 => (format!("(-{number} * {a})"), Box::new(move |it| -number * left(it))),
        3 => (format!("({a} / {number})"), Box::new(move |it| left(it) / number)),
        4 => (format!("({a} % -{number})"), Box::new(move |it| left(it) % -number)),
        5 => (format!("min({a}, {b})"), Box::new(move |it| left(it).min(right(it)))),
        _ => (format!("a[{b} % 2]"), Box::new(move |it| it[place(right(it))])),
    }
}

fn code(random: &mut Rng, depth: u32) -> Code {
    let (target, (a, value), (b, other)) = (random.usize(..3), term(random, 2), term(random, 0));
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 | 1 => (format!("{} := {a}", NAMES[target]), Box::new(move |it| it[target] = value(it))),
        2 => (format!("a[{b} % 2] := {a}"), Box::new(move |it| it[place(other(it))] = value(it))),
        kind => {
            let ((first, one), (second, two)) = (code(random, depth - 1), code(random, depth - 1));
            match kind {
                3 => (
                    format!("if {a} < {b} then {{ {first} }} else {{ {second} }}"),
                    Box::new(move |it| if value(it) < other(it) { one(it) } else { two(it) }),
                ),
                _ => (
                    format!("{first}; {second}"),
                    Box::new(move |it| [&one, &two].iter().for_each(|run| run(it))),
                ),
            }
        }
    }
}

#[test]
fn the_kernel_agrees_with_every_run() {
    let prover = &mut prover();
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let ((program, run), (result, value)) = (code(random, 2), term(random, 1));
        let results = (0..27).map(|inputs| {
            let mut state = [0; 20];
            state[..3].copy_from_slice(&[inputs % 3 - 1, inputs / 3 % 3 - 1, inputs / 9 - 1]);
            state[10..13].copy_from_slice(&[4, 5, 6]);
            run(&mut state);
            value(&state)
        });
        let most = results.max().unwrap();
        for (bound, is_valid) in [(most, true), (most - 1, false)] {
            let requires =
                "-1 <= x <= 1 && -1 <= y <= 1 && -1 <= z <= 1 && a[-1] = 4 && a[0] = 5 && a[1] = 6";
            let text = format!("requires {requires}; ensures {result} <= {bound}; {program}");
            let mut proof = start(&text);
            finish(&mut proof, 0, &Default::default(), prover);
            assert_eq!(proof.is_closed(), is_valid, "{text}");
        }
    }
}
