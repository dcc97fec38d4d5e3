use quod_c_syntax::tree::StmtKind;
use quod_c_syntax::{Options, parse_files};

use super::*;
use crate::support::{parse, statements};

#[test]
fn a_contract_has_all_its_clauses() {
    let program = parse(
        "int g;
        /*@ requires valid: \\valid(p + (0..n-1));
          @ terminates n < 9; decreases n, g;
          @ assigns p[0..n-1], \\result, n \\from indirect: g; assigns g;
          @ allocates \\nothing;
          @ check ensures \\result == \\old(*p) + n;
          @ behavior empty: assumes n == 0; exits \\exit_status > 0;
          @ behavior default: assumes n > 0; admit ensures \\false;
          @ complete behaviors; disjoint behaviors default, empty; @*/
        int f(int *p, int n);",
    );
    let [contract] = &program.acsl.contracts[..] else { panic!() };
    let [main, empty, default] = &contract.behaviors[..] else { panic!() };
    let shown = |clauses: &[Clause]| show(&program, clauses[0].predicate);
    assert_eq!(&program[main.requires[0].names[0]], "valid");
    assert_eq!(shown(&main.requires), "Valid(*$0 x $1)");
    assert_eq!(shown(&main.ensures), "(Result Eq ([*[$0]@Pre]@Pre Add [$1]@Pre))");
    assert_eq!(
        show_regions(&program, &main.assigns.as_ref().unwrap().regions),
        "*[$0]@Pre x [$1]@Pre, g"
    );
    assert_eq!(shown(&empty.exits), "(ExitStatus Gt 0)");
    assert_eq!((main.ensures[0].usage, default.ensures[0].usage), (Usage::Check, Usage::Admit));
    assert_eq!(contract.decreases.as_ref().unwrap().terms.len(), 2);
    assert_eq!(contract.complete[0].behaviors, [1, 2]);
    assert_eq!(contract.disjoint[0].behaviors, [2, 1]);
    assert_eq!(contract.unmodelled[0].what, "`allocates`");
}

#[test]
fn loops_and_statements_carry_their_annotations() {
    let program = parse(
        "/*@ behavior b: assumes n > 0; */ void f(int n) {
            //@ ensures n == \\old(n) + 1;
            n++;
            //@ loop invariant \\at(i, LoopEntry) <= i;
            /*@ for b: check loop invariant n > 0; loop assigns n;
                loop variant (n - i, i); */
            for (int i = 0; i < n; i++) //@ for b: assert i == \\at(i, LoopCurrent);
                ;
        }",
    );
    let (statement, contract) = program.acsl.statement_contracts.iter().next().unwrap();
    assert_eq!(program.sources.text(program[*statement].span), "n++;");
    assert_eq!(
        show(&program, contract.behaviors[0].ensures[0].predicate),
        "(n Eq ([n]@Old Add 1))"
    );
    let (statement, annotation) = program.acsl.loops.iter().next().unwrap();
    assert!(matches!(program[*statement].kind, StmtKind::For { .. }));
    assert_eq!(show(&program, annotation.invariants[0].predicate), "([i]@LoopEntry Le i)");
    assert_eq!(&program[annotation.assigns[0].behaviors[0]], "b");
    assert_eq!(annotation.variant.as_ref().unwrap().terms.len(), 2);
    assert_eq!(assertions(&program), ["(i Eq [i]@LoopCurrent)"]);
}

#[test]
fn overloads_and_implicit_labels_are_resolved() {
    let program = parse(
        "/*@ predicate even(integer n) = n == 0 || odd(n - 1);
             predicate odd(integer n) = n != 0 && even(n - 1);
             logic integer first(int *p) = second(p - 1);
             logic integer second(int *p) = p[1];
             logic integer id(integer n) = n;
             logic int id(int n) = n;
             predicate same{K, L}(int *p) = first{K}(p) == \\at(first(p), L) && even(2);
             axiomatic A { type token; logic token pick; logic integer size(char *s) reads s[0..]; }
             inductive zeros(int *p, integer n) {
                case none: \\forall int *p; zeros(p, 0);
             }
             lemma pure: even(0);
             check lemma reading: \\forall int *p; first(p) == *p; */
        void f(int *p, char c) { //@ assert id(*p) + id(c) + id(*p + 1) == first(p) && same{Pre, Here}(p);
        }",
    );
    let labels: Vec<_> = program.acsl.functions.iter().map(|function| function.labels).collect();
    assert_eq!(labels, [0, 0, 1, 1, 0, 0, 2, 0, 1, 0]);
    let facts: Vec<_> = program.acsl.facts.iter().map(|fact| (fact.labels, fact.kind)).collect();
    assert_eq!(facts, [(0, FactKind::Lemma), (1, FactKind::CheckLemma)]);
    let Meaning::Defined(same) = program.acsl.functions[6].meaning else { panic!() };
    assert_eq!(show(&program, same), "((first#2@0(p) Eq first#2@1(p)) And even#0(2))");
    let sum = "((id#5(*p) Add id#5(c)) Add id#4((*p Add 1)))";
    assert_eq!(assertions(&program), [format!("(({sum} Eq first#2(p)) And same#6@Pre(p))")]);
}

#[test]
fn declarations_that_are_not_modelled_are_skipped() {
    let program = parse(
        "struct s { int a; /*@ ghost int seen; */ } v;
        //@ ghost integer total = 0;
        /*@ type list<A> = Nil | Cons(A, list<A>);
            logic integer length<A>(list<A> l) = \\match l { case Nil: 0 case Cons(_, t): 1 };
            logic real half(real x) = \\let y = x; y / 2;
            type number = integer;
            global invariant positive: v.a > 0;
            type invariant small(struct s x) = x.a < 9;
            model struct s { integer size; };
            predicate kept(number n) = n > 0; */
        void f(void) { //@ ghost total += 1;
            /*@ assert length(Nil) == 0; assert half(1) > 0; assert v.size == v.seen;
                assert total > 0; assert kept(1); */ }",
    );
    let expected = [
        "<a sum, record or polymorphic type>",
        "<real or floating-point numbers>",
        "<a ghost or model field>",
        "<a ghost variable with a type of the logic>",
        "kept#0(1)",
    ];
    assert_eq!(assertions(&program), expected);
    assert!(program.acsl.unmodelled.iter().any(|skipped| skipped.what == "a global invariant"));
}

#[test]
fn ghost_code_is_code_that_is_marked() {
    let program = parse(
        "//@ ghost int calls, log[4];
        /*@ ghost /@ ensures \\result == n; @/ int copy(int n) { return n; } */
        void g(int a) /*@ ghost (int \\ghost *count) */ { /*@ ghost ++*count; */ }
        void f(int n) {
            /*@ ghost int i = copy(n);
                /@ loop invariant i >= 0; @/
                while (i) { if (i > 3) break; log[i--] = n; //@ assert i < 4;
                } */
            if (n) n++; /*@ ghost else calls++; */
            g(n) /*@ ghost (&calls) */;
        }",
    );
    let mut ghosts: Vec<_> =
        program.acsl.ghost_symbols.iter().map(|&it| &program[program[it].name]).collect();
    ghosts.sort();
    assert_eq!(ghosts, ["calls", "copy", "count", "i", "log", "n"]);
    assert!(matches!(statements(&program, "f")[2], StmtKind::If { otherwise: Some(_), .. }));
    let acsl = &program.acsl;
    assert_eq!((acsl.ghost_statements.len(), acsl.loops.len(), acsl.contracts.len()), (4, 1, 1));
    assert_eq!(assertions(&program), ["(i Lt 4)"]);
}

#[test]
fn a_header_is_read_once_and_its_contracts_reach_every_unit() {
    let directory = tempfile::tempdir().unwrap();
    let files = [
        (
            "f.h",
            "struct s { int a; };\n/*@ axiomatic A { type t; logic t key(struct s *p); } lemma l: 1 > 0; */\n\
                 //@ requires key(p) == key(p);\nint f(struct s *p);\n",
        ),
        ("caller.c", "int f();\nint main(void) { return f(0); }\n"),
        ("user.c", "#include \"f.h\"\n"),
        (
            "f.c",
            "#include \"f.h\"\n//@ ensures renamed->a;\nint f(struct s *renamed) { return 0; }\n",
        ),
    ];
    let paths = files.map(|(name, text)| {
        let path = directory.path().join(name);
        std::fs::write(&path, text).map(|()| path).unwrap()
    });
    let program = parse_files(&paths[1..], &Options::default()).unwrap();
    let acsl = &program.acsl;
    assert_eq!((acsl.functions.len(), acsl.facts.len(), acsl.abstract_types.len()), (1, 1, 1));
    let [contract] = &acsl.contracts[..] else { panic!() };
    assert_eq!((contract.behaviors.len(), acsl.contract_of.len()), (2, 3));
    assert_eq!(show(&program, contract.behaviors[1].ensures[0].predicate), "(*[$0]@Pre.0 Ne 0)");
}
