//! `quod infer`, and what `quod check` says of the facts that it inferred.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{OVERFLOWS, SAFE, Sandbox};

const FILL: &str = r"/*@ requires n >= 0 && \valid(a + (0 .. n - 1));
    terminates \true;
    assigns a[0 .. n - 1];
    ensures \forall integer k; 0 <= k < n ==> a[k] == v; */
void fill(int *a, int n, int v) {
    int unused = 0; // café
    for (int i = 0; i < n; i++) {
        a[i] = v;
        unused = 1;
    }
}
";

const DOUBLE: &str = "requires n >= 0;
ensures y = 2 * n;
i := 0; y := 0;
while i < n do { i := i + 1; y := y + 2 }
";

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path().join(name)).unwrap()
}

#[test]
fn what_is_printed_is_proved_as_written_and_needs_each_invariant() {
    for (name, text) in [("b.c", FILL), ("b.while", DOUBLE)] {
        let sandbox = Sandbox::with("").and(name, text);
        let printed =
            sandbox.quod(&format!("infer {name}")).exits(0).complains("proved as written").stdout;
        assert_eq!(read(&sandbox, name), text);
        let check = |text: &str| {
            Sandbox::with("")
                .and(name, text)
                .quod(&format!("check {name} --as-written --engine wp"))
        };
        check(&printed).exits(0);
        let invariants: Vec<_> =
            printed.lines().filter_map(|line| line.split_once("invariant ")).collect();
        assert_eq!(invariants.len(), 2, "{printed}");
        for (_, formula) in invariants {
            check(&printed.replacen(formula, if name == "b.c" { "\\true;" } else { "true" }, 1))
                .exits(3);
        }
    }
}

#[test]
fn a_loop_in_c_gets_a_frame_and_the_variant_that_its_contract_asks_for() {
    let ran = Sandbox::with(FILL).quod("infer a.c").exits(0);
    ran.prints("loop invariant 0 <= i")
        .prints("loop assigns ")
        .prints("loop variant n - i; */\n    for");
}

#[test]
fn writing_keeps_line_ends_the_mark_the_mode_and_a_link_and_is_done_once() {
    let saved = format!("\u{feff}{}", FILL.replace('\n', "\r\n").replace("    ", "\t"));
    let sandbox = Sandbox::with("").and("src/é.c", &saved);
    let real = sandbox.path().join("src/é.c");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink(&real, sandbox.path().join("link.c")).unwrap();
    assert_eq!(sandbox.quod("infer link.c --write").exits(0).stdout, "");

    let written = read(&sandbox, "src/é.c");
    let (start, end) = (written.find("/*@ loop").unwrap(), written.find("for (").unwrap());
    assert_eq!(format!("{}{}", &written[..start], &written[end..]), saved);
    assert_eq!(written.matches('\n').count(), written.matches("\r\n").count());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(sandbox.path().join("link.c").is_symlink());
    assert_eq!(fs::read_dir(sandbox.path().join("src")).unwrap().count(), 1);

    sandbox.quod("infer link.c --write").exits(0).complains("nothing added");
    assert_eq!(read(&sandbox, "src/é.c"), written);
}

#[test]
fn a_file_that_is_read_only_or_has_changed_is_left_alone() {
    let sandbox = Sandbox::with(FILL);
    fs::set_permissions(sandbox.path().join("a.c"), Permissions::from_mode(0o444)).unwrap();
    sandbox.quod("infer a.c --write").refuses("cannot write a.c: it is read-only");
    assert_eq!(read(&sandbox, "a.c"), FILL);

    let editor = "case \"$*\" in *' -') echo '// mine' >> a.c ;; esac\nexec cc \"$@\"";
    let sandbox = Sandbox::with(format!("#define ONE 1\n{FILL}")).and_script("editor", editor);
    sandbox.quod("infer a.c --write --cc ./editor").refuses("it has changed since Quod read it");
    assert!(
        read(&sandbox, "a.c").ends_with("// mine\n") && !read(&sandbox, "a.c").contains("loop")
    );
}

#[test]
fn a_program_with_only_assertions_gets_invariants_too() {
    let text = "#include <assert.h>
void f(unsigned char n) {
    int x = 0, y = n;
    while (x < n) { x++; y--; }
    assert(y == 0);
}
";
    let printed = Sandbox::with(text).quod("infer a.c").exits(0).prints("loop invariant").stdout;
    Sandbox::with(printed).quod("check a.c --as-written").exits(0);
}

#[test]
fn a_file_with_nothing_to_infer_comes_back_as_it_is() {
    assert_eq!(
        Sandbox::with(SAFE).quod("infer a.c").exits(0).complains("nothing added").stdout,
        SAFE
    );
    let ran = Sandbox::with(OVERFLOWS).quod("infer a.c").exits(1).complains("error[overflow]");
    assert_eq!(ran.stdout, OVERFLOWS);
}

#[test]
fn what_cannot_be_annotated_is_refused() {
    let sandbox = Sandbox::with(SAFE).and("b.c", "int f( {").and("c.cfa", "init a;");
    sandbox.quod("infer a.c b.c").refuses("takes one file");
    sandbox.quod("infer c.cfa").refuses("no place for annotations");
    sandbox.quod("infer b.c --write").refuses("b.c:1");
    sandbox.quod("infer none.c").refuses("cannot read none.c");
}

#[test]
fn check_shows_the_facts_that_it_supplied() {
    let sandbox = Sandbox::with(FILL);
    sandbox.quod("check a.c").exits(0).prints("Quod supplied a missing fact").prints("a[k] == v");
    let report = sandbox.quod("check a.c --format json").json();
    let site = &report["inferred"][0];
    assert_eq!((&site["function"], &site["line"]), (&"fill".into(), &7.into()));
    assert!(site["needed"].to_string().contains("a[k] == v"), "{site:#}");
}

#[test]
fn an_open_loop_is_never_said_to_miss_a_bound_that_is_false() {
    let sandbox = Sandbox::with(
        r"/*@ requires 0 <= n && \valid_read(a + (0 .. n - 1)); ensures \result == 0; */
        unsigned twice(const unsigned *a, int n) {
            unsigned x = 0;
            for (int i = 0; i < n; i++) x ^= a[i];
            for (int i = 0; i < n; i++) x ^= a[i];
            return x;
        }",
    );
    let ran =
        sandbox.quod("check a.c --engine wp").exits(3).prints("inferred: loop invariant 0 <= i");
    let missing: Vec<_> = ran.stdout.lines().filter(|line| line.contains("missing:")).collect();
    assert!(
        !missing.is_empty() && missing.iter().all(|line| !line.contains("i <=")),
        "{}",
        ran.stdout
    );
}
