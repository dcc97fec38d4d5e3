//! The checker against guesses that are wrong in each way that it must notice.

use std::sync::Arc;

use quod_ir::{BlockId, EntryId, ProcedureId, Program, World};
use quod_ledger::{Goal, Ledger};
use quod_logic::{Sort, Term, Terms};

use super::{EFFORT, accept, conclude};
use crate::symbolic::{Guess, Guesses, Site, Word};
use crate::{Options, Subject, Task};

/// Work on the entry `main` of this IR.
pub fn task(procedures: &str) -> Task<'static> {
    let program = quod_ir::parse(&format!("quod-ir 2\nentry main\n{procedures}")).unwrap();
    let program: &Program = Box::leak(Box::new(program));
    Task {
        engine: "infer",
        subject: Box::leak(Box::new(Subject::new(program))),
        goal: Goal { entry: EntryId(0), world: World::Any },
        ledger: Box::leak(Box::new(Ledger::new(program))),
        options: Options::default(),
        keep_going: Arc::new(|| true),
    }
}

struct Bench {
    task: Task<'static>,
    terms: Terms,
}

impl Bench {
    fn new(procedures: &str) -> Self {
        Self { task: task(procedures), terms: Terms::new() }
    }

    fn procedure(&self, name: &str) -> ProcedureId {
        self.task.subject.program.procedures.iter().find(|it| it.1.name == name).unwrap().0
    }

    fn head(&self, name: &str, nth: usize) -> Site {
        let (id, subject) = (self.procedure(name), self.task.subject);
        let mut heads = subject.shape(id).order.loops.iter().filter(|it| it.1.is_some());
        Site::Head(id, heads.nth(nth).unwrap().0)
    }

    /// `x` is a variable now, and `x'` is its earlier value.
    fn word(&self, name: &str) -> Term {
        let (program, plain) = (self.task.subject.program, name.trim_end_matches('\''));
        let (id, variable) = program.variables.iter().find(|it| it.1.name == plain).unwrap();
        let word = if plain == name { Word::Now(id) } else { Word::Earlier(id) };
        self.terms.symbol(word.symbol(program), variable.sort)
    }

    fn words<const N: usize>(&self, names: [&str; N]) -> [Term; N] {
        names.map(|name| self.word(name))
    }

    fn number(&self, value: i128) -> Term {
        self.terms.int(32, value)
    }

    /// Submits all the guesses together. Just those marked true must be accepted.
    #[track_caller]
    fn expect(&self, guesses: &[(Site, Term, bool)]) {
        let list = Vec::from_iter(guesses.iter().map(|&(site, term, _)| Guess { site, term }));
        let submitted = Guesses { terms: self.terms.table().clone(), list: list.clone() };
        let accepted = accept(&self.task, submitted, EFFORT, |_, _| {}).unwrap();
        let verdicts = Vec::from_iter(list.iter().map(|guess| accepted.list.contains(guess)));
        assert_eq!(verdicts, Vec::from_iter(guesses.iter().map(|guess| guess.2)));
    }

    fn proves_all(&self) -> bool {
        conclude(&self.task, 0, EFFORT).unwrap();
        self.task.wanted().is_empty()
    }
}

const COUNTERS: &str = "
procedure main() function \"main\"
  local x b32 as unsigned
  local y b32 as unsigned
  local dead b32 as unsigned
  local go bool
  dead = 7
  goto head
head:
  go = havoc
  branch go body done
body:
  x = (add x 1)
  y = (add y 2)
  dead = 9
  goto head
done:
  assert main.assert.1 (eq y (mul x 2))
  stop";

#[test]
fn a_guess_must_hold_at_first_and_after_each_round_with_wrap_around() {
    let bench = Bench::new(COUNTERS);
    let (terms, head, [x, y]) = (&bench.terms, bench.head("main", 0), bench.words(["x", "y"]));
    let double = terms.add(x, x);
    bench.expect(&[
        (head, terms.eq(y, terms.add(double, bench.number(1))), false),
        (head, terms.eq(x, y), false),
        (head, terms.ule(x, y), false),
        (head, Term::FALSE, false),
    ]);
    assert!(!bench.proves_all());
    bench.expect(&[(head, terms.eq(y, double), true)]);
    assert!(bench.proves_all());
}

#[test]
fn a_guess_that_rests_on_a_wrong_one_goes_with_it() {
    let bench = Bench::new(COUNTERS);
    let (terms, head, [x, y]) = (&bench.terms, bench.head("main", 0), bench.words(["x", "y"]));
    let mut guesses = Vec::from_iter((1..60).map(|k| (head, terms.ne(x, bench.number(k)), false)));
    guesses.push((head, terms.is_zero(terms.extract(y, 0, 1)), true));
    bench.expect(&guesses);
}

#[test]
fn a_guess_that_the_executor_would_not_judge_is_refused() {
    let bench = Bench::new(COUNTERS);
    let (terms, head, main) = (&bench.terms, bench.head("main", 0), bench.procedure("main"));
    let x = Word::Now(quod_ir::VariableId(0)).symbol(bench.task.subject.program);
    bench.expect(&[
        (head, terms.ne(bench.word("dead"), bench.number(8)), false),
        (head, terms.is_zero(terms.symbol(x, Sort::Bits(8))), false),
        (head, bench.word("x"), false),
        (Site::Head(main, BlockId::START), Term::FALSE, false),
        (Site::Return(main), Term::FALSE, false),
    ]);
}

#[test]
fn a_behaviour_that_is_switched_off_may_be_assumed() {
    let step = "assume-switched-off (not (addoverflows y 2))\n  x = (add x 1)";
    let bench = Bench::new(&COUNTERS.replace("x = (add x 1)", step));
    let (terms, head, [x, y]) = (&bench.terms, bench.head("main", 0), bench.words(["x", "y"]));
    let is_natural = terms.sle(bench.number(0), x);
    bench.expect(&[(head, terms.sle(x, y), true), (head, is_natural, true)]);
}

#[test]
fn a_guess_in_a_callee_must_hold_in_every_call() {
    let bench = Bench::new(
        "procedure main() function \"main\"
           local input b32
           local product b32
           input = havoc
           product = call times(3, input)
           product = call times(input, input)
           assert main.assert.1 (eq product (mul input input))
           stop
         procedure times(a b32, b b32) -> b32
           local sum b32
           goto head
         head:
           branch (eq b 0) done body
         body:
           sum = (add sum a)
           b = (sub b 1)
           goto head
         done:
           return sum",
    );
    let (terms, head) = (&bench.terms, bench.head("times", 0));
    let [a, b, first, sum, input] = bench.words(["a", "b", "b'", "sum", "input"]);
    bench.expect(&[
        (head, terms.eq(a, bench.number(3)), false),
        (head, terms.eq(first, input), false),
        (head, terms.eq(sum, terms.mul(a, terms.sub(b, first))), false),
        (head, terms.eq(sum, terms.mul(a, terms.sub(first, b))), true),
    ]);
    assert!(bench.proves_all());
    assert!(bench.task.ledger.invariants(EntryId(0)).iter().all(|it| it.at.is_empty()));
}

#[test]
fn an_inner_loop_is_judged_in_all_rounds_of_the_outer() {
    let bench = Bench::new(
        "procedure main() function \"main\"
           local i int
           local j int
           goto outer
         outer:
           j = 0:int
           goto inner
         inner:
           branch (int.lt j i) body next
         body:
           j = (int.add j 1:int)
           goto inner
         next:
           i = (int.add i 1:int)
           goto outer",
    );
    let (terms, [i, j]) = (&bench.terms, bench.words(["i", "j"]));
    let (outer, inner) = (bench.head("main", 0), bench.head("main", 1));
    bench.expect(&[
        (outer, terms.int_le(terms.integer(0), i), true),
        (inner, terms.int_le(j, i), true),
        (inner, terms.int_le(j, terms.integer(1_i64 << 40)), false),
    ]);
}

#[test]
fn a_loop_that_is_entered_past_its_head_has_no_earlier_values() {
    let bench = Bench::new(
        "procedure main() function \"main\"
           local x b32
           local go bool
           go = havoc
           branch go left right
         left:
           x = (or x 1)
           goto right
         right:
           x = (or x 2)
           goto left",
    );
    let (terms, head, [x, first]) = (&bench.terms, bench.head("main", 0), bench.words(["x", "x'"]));
    bench.expect(&[
        (head, terms.ule(first, x), false),
        (head, terms.ule(x, bench.number(2)), false),
        (head, terms.ule(x, bench.number(3)), true),
    ]);
}

const RECURSION: &str = "
global calls b32
procedure main() function \"main\"
  local input b32
  local output b32
  input = havoc
  output = call count(input)
  assert main.assert.1 (eq output calls)
  stop
procedure count(n b32) -> b32
  local rest b32
  branch (eq n 0) base step
base:
  return 0
step:
  calls = (add calls 1)
  rest = call count((sub n 1))
  return (add rest 1)";

fn summaries(bench: &Bench, are_true: bool) -> [(Site, Term, bool); 5] {
    let (terms, count) = (&bench.terms, bench.procedure("count"));
    let result = terms.symbol(Word::Result.symbol(bench.task.subject.program), Sort::Bits(32));
    let [n, calls, before] = bench.words(["n'", "calls", "calls'"]);
    [
        (Site::Return(count), terms.eq(result, n), are_true),
        (Site::Return(count), terms.eq(calls, terms.add(before, n)), are_true),
        (Site::Return(count), terms.eq(calls, before), false),
        (Site::Return(count), terms.ult(result, bench.number(1_000)), false),
        (Site::Call(count), terms.is_zero(calls), false),
    ]
}

#[test]
fn a_summary_must_hold_at_every_depth() {
    let bench = Bench::new(RECURSION);
    assert!(!bench.proves_all());
    bench.expect(&summaries(&bench, true));
    assert!(bench.proves_all());
}

#[test]
fn a_recursion_that_writes_memory_has_no_summary() {
    let writing = RECURSION.replace("  return 0", "  store @cell n\n  return 0");
    let bench = Bench::new(&format!("static cell 4 zero align 4{writing}"));
    bench.expect(&summaries(&bench, false));
    assert!(!bench.proves_all());
}
