//! What the termination of a procedure rests on.

use quod_ir::analysis::{Termination, checks_of, termination};
use quod_ir::*;

/// In `procedures`, an assertion of a check named `v.assert.N` stands for a `Variant` claim.
fn program(procedures: &str) -> Program {
    let mut program = parse(&format!("quod-ir 1\nglobal c bool\n{procedures}")).unwrap();
    let blocks = program.procedures.values_mut().flat_map(|it| it.blocks.values_mut());
    for statement in blocks.flat_map(|block| &mut block.statements) {
        let is_variant = |&check: &CheckId| program.checks[check].name.starts_with("v.");
        if let Some(check) = statement.action.check().filter(is_variant) {
            let formula = Applied { function: FunctionId(0), moments: vec![], arguments: vec![] };
            let role = Role::Variant(check);
            statement.action = Action::Annotation(Annotation::Judge { formula, role });
        }
    }
    program
}

fn of_first(program: &Program) -> Termination {
    termination(program, ProcedureId(0), |_, _| true)
}

/// The numbers of loops and of recursive calls that have no variant.
fn unguarded(procedures: &str) -> (usize, usize) {
    let cycles = of_first(&program(procedures)).unguarded;
    let recursions = cycles.iter().filter(|cycle| cycle.is_recursion).count();
    (cycles.len() - recursions, recursions)
}

fn wrap(program: &mut Program, wrapper: u32, terminates: Option<CheckId>) {
    let body = ProcedureId(wrapper + 1);
    let contract = Contract {
        body,
        calls: Vec::new(),
        is_trusted: false,
        has_result_place: false,
        terminates,
    };
    program.specification.contracts.insert(ProcedureId(wrapper), contract);
}

fn nested(outer_latch: &str) -> String {
    format!(
        "procedure f() function f\n goto outer\nouter:\n branch c inner done\n\
         inner:\n branch c latch next\nlatch:\n assert v.assert.1 c\n goto inner\n\
         next:\n{outer_latch}\n goto outer\ndone:\n return\n"
    )
}

#[test]
fn each_loop_needs_a_variant_of_its_own() {
    assert_eq!(unguarded(&nested("assert v.assert.2 c")), (0, 0));
    assert_eq!(unguarded(&nested("")), (1, 0));
    assert_eq!(unguarded(&nested("assert v.assert.2 c\n call f()")), (1, 0));
    assert_eq!(unguarded(&nested("assert v.assert.2 c\n branch c outer skip\nskip:")), (1, 0));
    assert_eq!(unguarded(&nested("").replace(" function f", "")), (0, 0));
}

#[test]
fn each_call_of_a_recursion_needs_a_variant_of_its_own() {
    let f = |body: &str| format!("procedure f() function f\n{body}\n return\n");
    assert_eq!(unguarded(&f("assert v.assert.1 c\n call f()")), (0, 0));
    assert_eq!(unguarded(&f("assert v.assert.1 c\n call f()\n call f()")), (0, 1));
    let through =
        f("assert v.assert.1 c\n call g()") + "procedure g() function g\n call f()\n return\n";
    assert_eq!(unguarded(&through), (0, 1));
}

#[test]
fn it_stops_at_contracts_but_not_inside_a_recursion() {
    let mut program = program(
        "procedure f() function f\n call f_body()\n return\n\
         procedure f_body() function f\n call g()\n call h()\n return\n\
         procedure g() function g\n call g_body()\n return\n\
         procedure g_body() function g\n assert v.assert.1 c\n call f()\n return\n\
         procedure h() function h\n call h_body()\n return\n\
         procedure h_body() function h\n goto again\nagain:\n goto again\n",
    );
    let terminates = program.checks.push(program.checks[CheckId(0)].clone());
    for (id, check) in [(0, None), (2, None), (4, Some(terminates))] {
        wrap(&mut program, id, check);
    }
    let found = of_first(&program);
    assert_eq!(Vec::from_iter(found.contracts), [ProcedureId(4)]);
    assert_eq!(Vec::from_iter(found.variants), [CheckId(0)]);
    assert_eq!(found.unguarded.iter().map(|it| it.procedure).collect::<Vec<_>>(), [ProcedureId(1)]);
    assert!(checks_of(&program, ProcedureId(0)).contains(&terminates));
}

#[test]
fn undefined_behaviour_counts_in_loops_and_in_what_they_call() {
    let program = program(
        "procedure f() function f\n assert f.overflow.1 c\n goto head\n\
         head:\n assert f.overflow.2 c\n assert f.assert.1 c\n call g()\n branch c head done\n\
         done:\n assert f.overflow.3 c\n return\n\
         procedure g() function g\n assert g.pointer.1 c\n return\n",
    );
    let checks = of_first(&program).run_time_checks.into_iter();
    let names: Vec<_> = checks.map(|check| program.checks[check].name.as_str()).collect();
    assert_eq!(names, ["f.overflow.2", "g.pointer.1"]);
}
