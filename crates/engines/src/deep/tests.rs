use super::{explicit, jumps};
use crate::transitions::fixture::{Verdict, run};

fn by_values(source: &str) -> Verdict {
    run(source, |task, system| _ = explicit::search(task, system))
}

fn by_jumps(source: &str) -> Verdict {
    run(source, |task, system| _ = jumps::search(task, system))
}

#[test]
fn explicit_values_decide_a_state_machine() {
    let [right, wrong] = [
        include_str!("../../../../tests/programs/cegar/mutex.c"),
        include_str!("../../../../tests/programs/cegar/mutex_broken.c"),
    ];
    assert_eq!((by_values(right), by_values(wrong)), (Verdict::Proved, Verdict::Refuted));
}

#[test]
fn the_difference_of_two_unknown_values_is_explicit() {
    let source = |lead| {
        format!(
            "int main(void) {{
                unsigned sent = any(), seen = sent, phase = 0;
                for (;;) {{
                    if (phase < 3) {{ sent++; phase++; }}
                    else if (sent != seen + {lead}) reach_error();
                    else {{ seen = sent = any(); phase = 0; }}
                }} }}"
        )
    };
    assert_eq!((by_values(&source(3)), by_values(&source(2))), (Verdict::Proved, Verdict::Refuted));
}

#[test]
fn a_jump_does_not_pass_an_exit_in_the_middle_of_its_range() {
    let source = |last| {
        format!(
            "int main(void) {{
                unsigned i = 0;
                while (any()) {{ if ((i & 0xfffff) == 70000) break; i++; }}
                if (i == {last}) reach_error(); }}"
        )
    };
    assert_eq!(
        (by_jumps(&source(70_000)), by_jumps(&source(70_002))),
        (Verdict::Refuted, Verdict::Open)
    );
}

#[test]
fn a_counter_may_wrap_in_the_last_round_of_a_jump() {
    let source =
        "int main(void) { unsigned x = 10; while (x >= 10) x += 2; if (x == 0) reach_error(); }";
    assert_eq!(by_jumps(source), Verdict::Refuted);
}
