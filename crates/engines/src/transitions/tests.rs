use super::fixture::run;
use super::{LocationId, Queries, System};
use crate::Task;

/// Whether a path of at most four edges leads to a failure.
fn can_fail(task: &Task<'_>, system: &System) -> bool {
    let mut queries = Queries::new(task, system, 1_000);
    let mut paths = vec![(LocationId::START, Vec::new())];
    while let Some((at, path)) = paths.pop() {
        for failure in system.failures_at(at, &task.wanted()) {
            let steps = path.iter().copied().chain([&failure.edge]).map(Into::into);
            let conditions: Vec<_> =
                queries.unroll(steps).unwrap().iter().map(|it| it.condition).collect();
            if queries.ask_apart(&conditions).unwrap().model().is_some() {
                return true;
            }
        }
        let longer = system.edges_from(at).filter(|_| path.len() < 4);
        paths.extend(longer.map(|(_, edge)| (edge.to, [&path[..], &[edge]].concat())));
    }
    false
}

#[test]
fn memory_is_followed_and_no_value_is_lost() {
    // What follows the statements may be the first number, and is never the second.
    let cases = [
        ("int a[4] = {0}; while (any()) a[any() % 2] = 5;", "a[1]", 5, Some(1)),
        ("static int a[3] = {1, 2, 3}; while (any()) a[2]++;", "a[any() % 3]", 5, Some(0)),
        ("int x = 0, y = 0, *p = &x; while (any()) { *p = 7; p = &y; }", "y", 7, None),
        ("int x = 0; while (any()) bump(&x);", "x", 2, Some(-1)),
        ("int x = 0; while (any()) ((char *)&x)[1] = 1;", "x", 256, None),
        ("struct { int a, b; } s = {1, 2}, t = {3, 4}; while (any()) s = t;", "s.b", 4, None),
        ("int x = 0; while (any()) unknown(&x);", "x", 9, None),
        ("int x = 0; long at = (long)&x; while (any()) *(int *)at = 3;", "x", 3, None),
        ("down(3);", "calls", 4, None),
    ];
    for (statements, value, possible, impossible) in cases {
        for (number, expected) in [(Some(possible), true), (impossible, false)] {
            let Some(number) = number else { continue };
            let source = format!(
                "void unknown(int *); int calls; void bump(int *p) {{ ++*p; }}
                void down(int n) {{ calls++; if (n) down(n - 1); }}
                int main(void) {{ {statements} if ({value} == {number}) reach_error(); }}"
            );
            run(&source, |task, system| assert_eq!(can_fail(task, system), expected, "{source}"));
        }
    }
}

#[test]
fn each_call_of_a_loop_is_a_location_of_its_own() {
    let source = "void wait(unsigned n) { while (n) n--; }
        int main(void) { wait(any()); while (any()) wait(any()); reach_error(); }";
    run(source, |_, system| {
        let outer: Vec<_> = system.locations.values().map(|location| location.outer).collect();
        assert_eq!(outer, [None, None, None, Some(LocationId(2))]);
    });
}

#[test]
fn undefined_behaviour_is_kept_apart_from_the_guard() {
    run("int main(void) { int i = any(); for (;;) i++; }", |_, system| {
        let (_, round) = system.edges_from(LocationId(1)).next().unwrap();
        assert_eq!(round.guard, quod_logic::Term::TRUE);
        assert_eq!(system.symbols_of([round.defined]), system.locations[round.from].state);
    });
}
