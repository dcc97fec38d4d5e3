use quod_c_syntax::tree::*;

use crate::support::*;

const TYPES: &str = "struct p { char x; short y[2]; }; union u { char c; int i; struct p p; };
struct all { struct p a[2]; union u u; unsigned b : 3, : 2, c : 9; struct { char d, e[3]; }; };
struct flexible { int n; char tail[]; }; const struct p known = {1, {2, 3}};\n";

/// `@` is the name of the object.
const CASES: &[&str] = &[
    "int @ = {{5}}",
    "int @[] = {1, [4] = 2, 3, [1] = 4,}",
    "int @[2] = {1, 2, 3, {4}}",
    "int @[] = (int[]){1, 2}",
    "char @[][3] = {1, 2, 3, 4, {5}}",
    "char @[] = \"a\\0b\"",
    "char @[2] = {\"ab\"}",
    "char @[][4] = {\"abc\", {\"d\"}, [0] = \"e\", [1][2] = 7}",
    "unsigned short @[] = u\"é😀\"",
    "char @[] = {\"abc\"[1], 2}",
    "struct p @[] = {1, 2, 3, 4, [3].y = 5, 6, 7}",
    "struct p @ = {.y = {1, 2}, .y = {3}}",
    "struct p @ = {.y = {1, 2}, .y[0] = 3}",
    "struct p @[2] = {(struct p){.y[1] = 4}, {known.y[0]}}",
    "union u @ = {.i = -1, .c = 1}",
    "union u @ = {.p.x = 1, .p.y[1] = 2}",
    "union u @ = {.i = -1, .p.y[1] = 2}",
    "union u @[] = {1, 2, {.i = 3}, (union u)4}",
    "struct all @ = {1, 2, 3, 4, 5, 6, 7, 13, 300, 10, \"ab\"}",
    "struct all @ = {.e[1] = 1, 2, .c = 5, 6, .a[1].y[1] = 7, 8}",
    "struct all @ = {}",
    "short @[] = {[1 ... 3] = 7, 8, [2] = 9}",
    "char @[3][3] = {[0 ... 1][1 ... 2] = 1, 2}",
    "struct p @[3] = {[0].y[0] = 9, [0 ... 2].x = 1, [1 ... 2] = {2, {3}}}",
    "struct flexible @ = {1, {2, 3, 4}}",
    "struct flexible @ = {.tail = \"hello\"}",
];

#[test]
fn static_objects_get_the_bytes_that_gcc_gives_them() {
    let names: Vec<_> = (0..CASES.len()).map(|index| format!("v{index}_")).collect();
    let text = CASES
        .iter()
        .zip(&names)
        .fold(TYPES.to_owned(), |text, (case, name)| text + &case.replace('@', name) + ";\n");
    for target in &TARGETS {
        assert_same_bytes(target, &text, &names);
    }
}

#[test]
fn a_range_evaluates_its_value_once() {
    let program = parse("int g(void); void f(void) { int a[4] = {[0 ... 2] = g()}; }");
    let [StmtKind::Declare { initializer: Some(Initializer::Parts { bindings, items }), .. }] =
        statements(&program, "f")[..]
    else {
        panic!()
    };
    assert_eq!(bindings.len(), 1);
    assert_eq!(items.iter().map(|item| item.bit_offset).collect::<Vec<_>>(), [0, 32, 64]);
    assert!(items.iter().all(|item| matches!(program[item.value].kind, ExprKind::Load(_))));
}

#[test]
fn a_structure_value_fills_a_whole_member() {
    let program = parse(
        "struct p { int x, y; }; void f(struct p p) { struct { struct p a[2]; } s = {p, 1}; }",
    );
    let [StmtKind::Declare { initializer: Some(Initializer::Parts { items, .. }), .. }] =
        statements(&program, "f")[..]
    else {
        panic!()
    };
    let shape = items
        .iter()
        .map(|item| (item.bit_offset, program.types.size_of(program[item.value].ty).unwrap()));
    assert_eq!(shape.collect::<Vec<_>>(), [(0, 8), (64, 4)]);
}
