//! What the oracle is asked, and how executions end, on programs in the IR's text form.

use quod_interpreter::{Doubt, Ending, Interpreter, ObjectName, Oracle};
use quod_ir::{EntryId, InputId, Program};
use quod_ledger::Counterexample;
use quod_logic::Sort;

const DONE: Ending = Ending::Stopped(None);

/// Every input is 1, and an unknown byte is its offset plus one.
#[derive(Default)]
struct Script {
    address: Option<u64>,
    asked: Vec<(ObjectName, u32, u64)>,
}

impl Oracle for Script {
    fn input(&mut self, _: InputId, _: Sort) -> u128 {
        1
    }

    fn byte(&mut self, object: &ObjectName, epoch: u32, offset: u64) -> u8 {
        self.asked.push((object.clone(), epoch, offset));
        (offset as u8).wrapping_add(1)
    }

    fn address(&mut self, _: &ObjectName) -> Option<u64> {
        self.address
    }
}

/// `body` is that of `main`, with `;` between lines. `P+N` is pointer `P` moved by `N` bytes.
fn program(body: &str) -> Program {
    let word = |word: &str| match word.split_once('+') {
        Some((p, n)) if !p.starts_with('@') => {
            format!("(pointer (object:b32 {p}) (add (offset:b64 {p}) {n}))")
        }
        _ => word.to_owned(),
    };
    let line = |line: &str| line.split_whitespace().map(word).collect::<Vec<_>>().join(" ") + "\n";
    let head = "quod-ir 1; check main.leak.1 leak; input writes unsigned call f
        site block heap unwritten align 16 leak main.leak.1; site local stack unwritten; entry main
        procedure main(); local p p64; local q p64; local r p64
        local b bool; local bits b3; local c b8; local x b64; local y b64";
    let text: String = format!("{head}\n{body}").split([';', '\n']).map(line).collect();
    let program = quod_ir::parse(&text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    quod_ir::validate(&program).unwrap();
    program
}

fn run(body: &str, script: &mut Script) -> Ending {
    let program = program(body);
    let interpreter = Interpreter::new(&program);
    let mut machine = interpreter.machine();
    machine.start(EntryId(0));
    std::iter::repeat_with(|| machine.advance(script, u64::MAX)).flatten().next().unwrap()
}

fn ending(body: &str) -> Ending {
    run(body, &mut Script::default())
}

fn replay(body: &str, steps: u64) -> Vec<Counterexample> {
    let (program, mut script) = (program(body), Script::default());
    Interpreter::new(&program)
        .replay(EntryId(0), &mut script, steps, &|_| true, &|| true)
        .counterexamples
}

#[test]
fn copies_of_unknown_bytes_ask_for_the_first_place() {
    for size in [64_u64, 2000, 1 << 40] {
        let mut script = Script::default();
        let body = format!(
            "p = allocate local {size}; q = allocate local {size}; r = allocate local {size}
             copy q p+8 {}; copy r+4 q {}; release p; release q; c = load r+20; assume (eq c 25); stop",
            size - 8,
            size - 4,
        );
        assert_eq!(run(&body, &mut script), DONE);
        assert_eq!(script.asked, [(ObjectName::Allocated(0), 0, 24)]);
    }
}

#[test]
fn clobbering_follows_pointers_and_starts_an_epoch() {
    let mut script = Script::default();
    let body =
        "p = allocate local 8; q = allocate local 8; r = allocate local 1; store p q; copy r q 1
        clobber writes(p); assume written q 8; c = load q+2; c = load r; stop";
    assert_eq!(run(body, &mut script), DONE);
    assert_eq!(script.asked, [(ObjectName::Allocated(1), 1, 2), (ObjectName::Allocated(1), 0, 0)]);
}

#[test]
fn bits_are_written_one_by_one() {
    let start =
        "p = allocate local 2; store p 5:b3 shift 6; bits = load p shift 6; assume (eq bits 5)";
    let mut script = Script::default();
    assert_eq!(run(&format!("{start}; assume written p 3 shift 6; stop"), &mut script), DONE);
    assert_eq!(script.asked, []);
    assert_eq!(ending(&format!("{start}; assume written p 3 shift 5; stop")), Ending::LeftOut);
    assert_eq!(ending(&format!("{start}; c = load p; assume (eq c 0x41); stop")), DONE);
}

#[test]
fn a_pointer_survives_copying_in_pieces_without_an_address() {
    let body = "p = allocate local 16; q = allocate local 1024; store p p+-3
        copy q+512 p+3 5; copy q+509 p 3; r = load q+509; assume (eq r p+-3 )
        r = from-address 0x500; assume (eq (object:b32 r) 2); stop";
    assert_eq!(run(body, &mut Script { address: Some(0x500), ..Script::default() }), DONE);
}

#[test]
fn a_byte_of_a_pointer_is_a_byte_of_its_address() {
    let body = "p = allocate local 512; store p p+0x20; store p 0:b8; c = load p+1; assume (eq c 0x51); stop";
    assert_eq!(run(body, &mut Script { address: Some(0x50f0), ..Script::default() }), DONE);
}

#[test]
fn only_legal_addresses_are_taken_from_the_oracle() {
    let both =
        "p = allocate block 8; q = allocate block 8; release p; x = address-of p; y = address-of q";
    let in_turn =
        "p = allocate block 8; release p; q = allocate block 8; x = address-of p; y = address-of q";
    let with = |address, body: &str| {
        run(body, &mut Script { address: Some(address), ..Script::default() })
    };
    assert_eq!(with(0x500, &format!("{both}; assume (eq x 0x500); assume (ne x y); stop")), DONE);
    assert_eq!(with(0x500, &format!("{in_turn}; b = compare equal p q; assume b; stop")), DONE);
    assert_eq!(with(0x500, &format!("{in_turn}; r = from-address x; assume (eq r q); stop")), DONE);
    for illegal in [0, 0x501, u64::MAX - 15] {
        let body =
            format!("p = allocate block 16; x = address-of p; assume (ne x {illegal}); stop");
        assert_eq!(with(illegal, &body), DONE);
    }
}

#[test]
fn the_callers_pointers_are_the_same_at_each_reading() {
    let mut script = Script::default();
    let body =
        "p = havoc; q = load p+8; r = load p+8; assume (eq q r); assume (ne q p); c = load q; stop";
    assert_eq!(run(body, &mut script), DONE);
    let reached = ObjectName::Reached(Box::new(ObjectName::Allocated(0)), 8);
    assert_eq!(script.asked.last(), Some(&(reached, 0, 0)));
    assert_eq!(ending("p = havoc; assert main.pointer.1 readable p+-1 1; stop"), Ending::LeftOut);
    let freed = ending("p = havoc; release p; assert main.pointer.1 readable p 1; stop");
    assert!(matches!(freed, Ending::Failed(_)));
}

#[test]
fn what_cannot_be_followed_is_inconclusive() {
    for (body, doubt) in [
        ("p = from-address 64; assert main.pointer.1 readable p 1; stop", Doubt::FixedAddress),
        ("p = from-address 64; assert main.free.1 freeable p; stop", Doubt::FixedAddress),
        ("p = allocate local 1; x = load p; stop", Doubt::UncheckedAccess),
        ("call main(); return", Doubt::TooDeep),
        ("goto more; more:; p = allocate block 512; store p x; goto more", Doubt::OutOfMemory),
    ] {
        assert_eq!(ending(body), Ending::Inconclusive(doubt), "{body}");
    }
}

#[test]
fn a_block_leaks_when_nothing_leads_to_it() {
    let leaks = |body: &str| replay(&format!("p = allocate block 8; {body}"), 1000).len();
    assert_eq!(leaks("stop"), 1);
    assert_eq!(leaks("store p p; stop"), 1);
    assert_eq!(leaks("q = allocate local 8; store q p+100; stop"), 0);
    assert_eq!(leaks("q = allocate local 8; store q p; release q; stop"), 1);
    assert_eq!(leaks("x = address-of p; stop"), 0);
    assert_eq!(leaks("assume false; stop"), 1);
    assert_eq!(leaks("assume false; release p; stop"), 0);
    assert_eq!(leaks("goto idle; idle:; goto idle"), 1);
    assert_eq!(leaks("goto idle; idle:; store p x; goto idle"), 0);
}

#[test]
fn a_counterexample_holds_every_choice() {
    let body = "x = havoc; p = allocate local 8; c = load p+3; assert main.assert.1 (eq c 0); stop";
    let [found] = &replay(body, u64::MAX)[..] else { panic!("one check fails") };
    assert_eq!(found.inputs.iter().map(|input| input.value).collect::<Vec<_>>(), [1]);
    let bytes: Vec<_> = found.memory.objects.values().flat_map(|object| &object.bytes).collect();
    assert_eq!(bytes, [(&(0, 3), &4)]);
}
