use fastrand::Rng;
use quod_c_syntax::*;

use crate::support::*;

fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

fn in_function(body: String) -> String {
    format!("int f(int x, int *p) {{ {body} }}")
}

fn chains(links: usize) -> [String; 5] {
    [
        format!("{} x++;", "if (x) x--; else ".repeat(links)),
        format!("return x{};", " + x".repeat(links)),
        format!("return x{};", ", x".repeat(links)),
        format!("return {}1;", "x ? 0 : ".repeat(links)),
        format!("{}1;", "x = ".repeat(links)),
    ]
    .map(in_function)
}

#[test]
fn long_chains_are_accepted_up_to_the_limit() {
    on_large_stack(|| {
        for text in chains(MAX_CHAIN as usize - 10) {
            assert_eq!(statements(&parse(&text), "f").len(), 1);
        }
        for text in chains(MAX_CHAIN as usize + 10) {
            assert!(refusal(&text).message.contains("chain"));
        }
        let cases: String = (0..10_000).map(|value| format!("case {value}: ")).collect();
        let program = parse(&in_function(format!("switch (x) {cases};")));
        assert_eq!(function(&program, "f").labels.len(), 10_000);
    });
}

#[test]
fn nesting_is_accepted_up_to_the_limit() {
    on_large_stack(|| {
        let shapes = [
            ("", "(", "x", ")", ";"),
            ("", "{", "", "}", ""),
            ("", "- ", "x", "", ";"),
            ("", "(int)", "x", "", ";"),
            ("", "p[", "x", "]", ";"),
            ("", "while (x) ", ";", "", ""),
            ("", "if (x) {", "", "}", ""),
            ("int ", "*", "y", "", ";"),
            ("int ", "(", "y", ")", ";"),
            ("int y", "[1]", "", "", ";"),
            ("int y = ", "{", "1", "}", ";"),
            ("", "struct { ", "int a;", "} a;", ""),
        ];
        for (before, open, inside, close, after) in shapes {
            let text = |depth| {
                in_function(format!(
                    "{before}{}{inside}{}{after}",
                    open.repeat(depth),
                    close.repeat(depth)
                ))
            };
            parse(&text(MAX_NESTING as usize - 10));
            assert!(refusal(&text(20_000)).message.contains("nested"), "{open}");
        }
    });
}

#[test]
fn a_huge_range_is_refused_at_once() {
    assert!(refusal("char a[] = {[0 ... 1ll << 40] = 1};").message.contains("parts"));
}

#[test]
fn mangled_programs_are_parsed_or_refused_with_a_place() {
    let types = String::from_utf8(gcc(&Target::LP64, &["-E", "-P"], TYPES).stdout).unwrap();
    let mut rng = Rng::with_seed(7);
    let mut refused = 0;
    for text in [FORMS, &types] {
        let words: Vec<&str> =
            text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for _ in 0..1000 {
            let mut mangled = words.clone();
            for _ in 0..rng.usize(1..3) {
                let (at, other) = (rng.usize(..mangled.len()), words[rng.usize(..words.len())]);
                match rng.u32(..7) {
                    0 => mangled.truncate(at + 2),
                    1 | 2 => mangled[at] = "",
                    3 | 4 => mangled.insert(at, other),
                    _ => mangled[at] = other,
                }
            }
            if let Err(error) = parse_source("mangled.i", &mangled.concat(), &Options::default()) {
                assert!(error.position.is_some(), "{error}");
                refused += 1;
            }
        }
    }
    assert!((1000..2000).contains(&refused), "{refused}");
}
