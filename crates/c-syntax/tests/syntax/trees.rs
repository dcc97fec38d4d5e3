use quod_c_syntax::tree::*;
use quod_c_syntax::{Options, Program, parse_source};

use crate::support::*;

fn show(program: &Program, id: ExprId) -> String {
    let Expr { kind, ty, .. } = &program[id];
    let spell = |ty| program.types.display(ty, &program.names);
    let head = match kind {
        ExprKind::Symbol(symbol) => return program[program[*symbol].name].to_owned(),
        ExprKind::Load(place) => return show(program, *place),
        ExprKind::Int(bits) => return bits.to_string(),
        ExprKind::Convert { .. } => format!("<{}>", spell(*ty)),
        ExprKind::Binary(op, ..) => format!("{op:?}"),
        ExprKind::Update { op, computation, .. } => format!("{op:?}=<{}>", spell(*computation)),
        other => {
            format!("{other:?}").split(|c: char| !c.is_alphabetic()).next().unwrap().to_owned()
        }
    };
    let mut operands = Vec::new();
    kind.for_each_operand(|operand| operands.push(show(program, operand)));
    format!("{head}({})", operands.join(", "))
}

#[test]
fn every_conversion_is_a_node() {
    let declarations =
        "char c; unsigned u; long l; float x; int *p, a[2]; void old(), new(long, ...);
        struct s { unsigned b : 3; struct { int m; }; } s, make(void);";
    for (text, tree) in [
        ("c + u", "Add(<unsigned int>(c), u)"),
        ("1 + 2", "Add(1, 2)"),
        ("c << l", "Shl(<int>(c), l)"),
        ("c = x", "Assign(c, <char>(x))"),
        ("c /= l", "Div=<long>(c, l)"),
        ("x++", "Add=<float>(x, <float>(1))"),
        ("p--", "PointerSub=<int *>(p, 1)"),
        ("c + p", "PointerAdd(p, <int>(c))"),
        ("1[a]", "Index(Decay(a), 1)"),
        ("p == 0", "Eq(p, Null())"),
        ("p = l", "Assign(p, <int *>(l))"),
        ("x && p", "And(x, p)"),
        ("s.b - 1", "Sub(<int>(Member(s)), 1)"),
        ("make().m", "Member(Member(Temporary(Call(Decay(make)))))"),
        ("old(c, x)", "Call(Decay(old), <int>(c), <double>(x))"),
        ("new(c, c)", "Call(Decay(new), <long>(c), <int>(c))"),
        ("c ? u : l", "Conditional(c, <long>(u), l)"),
        ("malloc(c)", "Call(Decay(malloc), <unsigned long>(c))"),
        ("sizeof(int[c])", "Bind(<unsigned long>(<int>(c)), SizeOf())"),
        ("x * 1.0i", "Unsupported(x, Unsupported(Float()))"),
    ] {
        let program = parse(&format!("{declarations} void f(void) {{ {text}; }}"));
        assert_eq!(show(&program, *expressions(&program, "f").last().unwrap()), tree);
    }
}

#[test]
fn uses_and_addresses_are_noted() {
    let program = parse(
        "int sized, read, array[1]; struct { int m; } whole; void called(void), passed(void);
         void f(void) { sizeof &sized; read; array[0]; &whole.m; called(); passed; }",
    );
    let facts = ["sized", "read", "array", "whole", "called", "passed"]
        .map(|name| (symbol(&program, name).is_used, symbol(&program, name).address_taken));
    assert_eq!(
        facts,
        [(false, false), (true, false), (true, true), (true, true), (true, false), (true, true)]
    );
}

#[test]
fn undeclared_functions_come_from_the_prelude() {
    let options =
        Options { prelude: "short rand(void);\nsize_t mine(char *);".into(), ..Options::default() };
    let text = "void f(void) { exit(rand()); mine(0); __VERIFIER_nondet_uchar(); __builtin_fabsf(1); other(); }";
    let program = parse_source("a.c", text, &options).unwrap();
    for (name, ty) in [
        ("rand", "short (void)"),
        ("mine", "unsigned long (char *)"),
        ("__VERIFIER_nondet_uchar", "unsigned char (void)"),
        ("__builtin_fabsf", "float (float)"),
        ("other", "int ()"),
    ] {
        assert_eq!(program.types.display(symbol(&program, name).ty, &program.names), ty);
        assert!(symbol(&program, name).is_implicit);
    }
    assert!(symbol(&program, "exit").attributes.noreturn);
}

#[test]
fn every_prototype_of_the_prelude_parses() {
    for line in include_str!("../../src/prelude.h").lines().filter(|line| line.ends_with(';')) {
        let line =
            line.replace("__attribute__((mode(DI)))", "").replace("__attribute__((mode(SI)))", "");
        let name = line.split('(').next().unwrap().rsplit([' ', '*']).next().unwrap();
        let name = format!("__builtin_{}", name.trim_start_matches("__builtin_"));
        let program = parse(&format!("void *p = {name};"));
        assert!(
            program.types.signature(symbol(&program, &name).ty).unwrap().has_prototype,
            "{name}"
        );
    }
}

#[test]
fn array_lengths_are_bound_before_their_use() {
    let program = parse("void f(int n, int flat[n], int rows[][n]) { int local[n + 1]; }");
    assert!(matches!(
        statements(&program, "f")[..],
        [StmtKind::Bind(_), StmtKind::Bind(_), StmtKind::Declare { .. }]
    ));
    let StmtKind::Block(body) = &program[function(&program, "f").body].kind else { panic!() };
    assert_eq!(body.locals.len(), 3);
}

#[test]
fn declarations_merge_as_for_a_linker() {
    let program = parse(
        "extern int declared; int tentative[]; static int hidden; extern int hidden;
         inline void c99(void) {} inline void kept(void) {} extern void kept(void);
         extern inline __attribute__((gnu_inline)) void gnu(void) {}",
    );
    assert!(matches!(symbol(&program, "declared").definition, Definition::None));
    assert!(matches!(symbol(&program, "tentative").definition, Definition::Zero));
    assert_eq!(program.types.size_of(symbol(&program, "tentative").ty), Some(4));
    assert_eq!(symbol(&program, "hidden").linkage, Linkage::Internal);
    assert_eq!(
        ["c99", "kept", "gnu"].map(|name| function(&program, name).inline_only),
        [true, false, true]
    );
}

#[test]
fn an_unevaluated_operand_leaves_no_label() {
    let program =
        parse("#include <assert.h>\nvoid f(int x) { assert(({ __label__ l; goto l; l: x; })); }");
    assert_eq!(function(&program, "f").labels.len(), 1);
}
