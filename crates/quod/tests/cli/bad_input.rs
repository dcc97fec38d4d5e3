//! Bad input is exit 2, with the cause.

use crate::sandbox::{SAFE, Sandbox};

#[test]
fn faults_in_the_source_are_shown_at_their_line() {
    for (text, cause) in [
        ("int main(void) {\n    return 1 +;\n}\n", "expected"),
        ("int main(void) {\n    return missing;\n}\n", "`missing`"),
        ("struct s { int a; } s;\nint main(void) { return s * 2; }\n", "struct s"),
        ("\n#include \"missing.h\"\n", "-I"),
    ] {
        Sandbox::with(text).quod("check a.c").refuses(cause).complains("a.c:2:");
    }
}

#[test]
fn what_is_not_a_c_file_is_refused() {
    let sandbox = Sandbox::with(SAFE)
        .and("a.rs", SAFE)
        .and("folder.c/b.c", SAFE)
        .and("empty.c", "")
        .and("object.c", b"\x7fELF\x02\x01\x01\0\0\0");
    for command in ["check", "run"] {
        for (file, cause) in [
            ("missing.c", "cannot read missing.c"),
            ("a.rs", "unknown extension"),
            ("folder.c", "is a directory"),
            ("empty.c", "is empty"),
            ("object.c", "is binary"),
        ] {
            sandbox.quod(&format!("{command} a.c {file}")).refuses(cause).complains("help");
        }
    }
}

#[test]
fn bad_usage_names_the_argument() {
    let sandbox = Sandbox::with(SAFE);
    for (arguments, cause) in [
        ("", "Usage"),
        ("check", "FILE"),
        ("prove a.c", "prove"),
        ("check a.c --fast", "--fast"),
        ("check a.c --format yaml", "yaml"),
        ("check a.c --engine guess", "guess"),
        ("check a.c --checks -leaks", "the kinds are"),
        ("check a.c --timeout -1", "seconds"),
        ("check a.c --timeout nan", "seconds"),
        ("check a.c --unwind many", "many"),
        ("check a.c -std=c++17", "the standards are"),
        ("check a.c --target x86_64-pc-windows-msvc", "the targets are"),
        ("check a.c --target i686-linux-gnu --data-model LP64", "disagree"),
        ("check a.c --function nowhere", "nowhere"),
        ("check a.c --function half --harness half", "cannot be used with"),
        ("check a.c --out a.c/out", "cannot write to a.c/out"),
        ("check a.c -DX --cc ./no-compiler", "--cc"),
        ("run a.c", "main"),
    ] {
        sandbox.quod(arguments).refuses(cause);
    }
}

#[test]
fn other_properties_are_refused() {
    for (text, cause) in [
        ("\nCHECK( init(main()), LTL(G ! data-race) )", "p.prp:2: Quod does not know"),
        ("COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )", "asks for tests"),
        ("PROVE( init(main()) )", "not a `CHECK"),
        ("CHECK( init(main()), LTL(G valid-free) )", "one whole property"),
        ("", "one whole property"),
    ] {
        Sandbox::with(SAFE).and("p.prp", text).quod("check a.c --property p.prp").refuses(cause);
    }
    Sandbox::with(SAFE).quod("check a.c --property p.prp").refuses("cannot read p.prp");
}
