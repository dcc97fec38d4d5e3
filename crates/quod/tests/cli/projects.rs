//! Folders, compilation databases and quod.toml; the cache and shards.

use std::fs;

use serde_json::{Value, json};

use crate::native;
use crate::sandbox::{ENDLESS, OVERFLOWS, SAFE, Sandbox, check, first};

const CALLER: &str = "#include \"scale.h\"\nint main(void) { return 10 / scale(0); }\n";

fn library(offset: &str) -> Sandbox {
    Sandbox::with(CALLER)
        .and("include/scale.h", "int scale(unsigned char x);\n")
        .and(
            "lib/scale.c",
            format!(
                "#include \"scale.h\"\nint scale(unsigned char x) {{ return x + {offset}; }}\n"
            ),
        )
        .and("lib/half.c", SAFE)
}

fn proofs(report: &Value, member: &str, value: impl Into<Value>) -> Vec<String> {
    let (all, value) = (report["proofs"].as_array().unwrap().iter(), value.into());
    all.filter(|it| it[member] == value).map(|it| it["name"].as_str().unwrap().into()).collect()
}

fn database(entries: &[(&str, &str)]) -> String {
    let entry = |(file, flags): &(&str, &str)| json!({ "directory": "..", "file": file, "command": format!("./compiler {flags} -o -Dx.o -c {file}") });
    Value::from_iter(entries.iter().map(entry)).to_string()
}

#[test]
fn a_folder_is_a_proof_for_each_file_linked_with_what_it_calls() {
    let report = library("1").quod("check . --format json").exits(0).json();
    assert_eq!(proofs(&report, "verdict", "proved"), ["a.c", "lib/half.c", "lib/scale.c"]);
    assert_eq!(report["entries"], json!(["main", "half", "scale"]));

    let broken = library("0");
    let report = broken.quod("check . --format json").exits(1).json();
    assert_eq!(check(&report, "main.division.1")["proof"], "a.c");
    assert_eq!(native::faults(&report, broken.path()), [""; 0]);
    // The reproducer is no part of the project.
    broken.quod("check .").exits(1).prints("error[division]").prints("in 3 proofs");
}

#[test]
fn a_name_that_two_files_define_is_not_guessed() {
    let sandbox = library("1").and("lib/other.c", "int scale(unsigned char x) { return x; }\n");
    sandbox.quod("check .").exits(1).prints("functions with no body: scale");
}

#[test]
fn a_file_that_does_not_parse_is_reported_and_the_rest_is_checked() {
    let sandbox =
        Sandbox::with(SAFE).and("bad é.c", "int f(void) {\n  return 1 +;\n}\n").and("blank.c", "");
    let report = sandbox.quod("check . --format json").exits(2).json();
    assert_eq!(
        (&report["verdict"], &report["errors"][0]["file"], &report["errors"][0]["line"]),
        (&json!("open"), &json!("bad é.c"), &json!(2))
    );
    assert_eq!(proofs(&report, "verdict", "proved"), ["a.c"]);
    sandbox.quod("check .").exits(2).prints("--> bad é.c:2:").prints("1 of them not checked");
    sandbox.quod("check . --format junit").exits(2).prints("<error message=");
}

#[test]
fn functions_are_looked_for_in_every_file() {
    let sandbox = library("0");
    let report = sandbox.quod("check . --function half,scale --format json").exits(0).json();
    assert_eq!(report["entries"], json!(["half", "scale"]));
    sandbox.quod("check . --function halve").refuses("no file of the project defines `halve`");
    sandbox.quod("check . --proof lib/half.c").exits(0).prints("in 1 proof ");
    sandbox.quod("check . --proof lib/halve.c").refuses("did you mean `lib/half.c`?");
    sandbox.quod("check include").refuses("has no C file");
}

#[test]
fn each_file_of_a_database_has_its_own_flags_and_nothing_is_run() {
    let with = |offset: &str| {
        let own = format!("@flags -Wp,-DOFFSET={offset} -fplugin=./compiler -wrapper ./compiler");
        library("OFFSET").and_script("compiler", "touch ran").and("flags", "-I 'include'").and(
            "build/compile_commands.json",
            database(&[
                ("a.c", "-Iinclude -DOFFSET=7"),
                ("lib/scale.c", &own),
                ("lib/scale.c", &own),
                ("b.cpp", ""),
            ]),
        )
    };
    let (sound, broken) = (with("1"), with("0"));
    sound.quod("check build/compile_commands.json").exits(0).prints("in 2 proofs");
    sound.quod("check . -DOFFSET=0").exits(1);
    let report = broken.quod("check . --format json").exits(1).json();
    assert_eq!(native::faults(&report, broken.path()), [""; 0]);
    assert!(!sound.path().join("ran").exists() && !broken.path().join("ran").exists());
}

#[test]
fn flags_that_change_types_are_obeyed_or_refused() {
    let with = |flags| {
        Sandbox::with("long wide(int x) { return x + 1L; }\n")
            .and("build/compile_commands.json", database(&[("a.c", flags)]))
    };
    with("-O2").quod("check .").exits(0);
    with("-m32").quod("check .").exits(1).prints("i386");
    with("-fpack-struct")
        .quod("check .")
        .exits(2)
        .prints("`-fpack-struct`, which Quod does not model");
    with("-mthumb").quod("check . --data-model LP64").exits(0);
    Sandbox::with(SAFE)
        .and("x.json", "[{}]")
        .quod("check x.json")
        .refuses("not a compilation database: missing field");
}

#[test]
fn a_manifest_has_defaults_and_a_table_for_each_proof() {
    let manifest = "\u{feff}include = \"include\"\r\ntimeout = 20\r\nfiles = [\"a.c\", \"lib/scale.c\"]\r\n\
        [proof.one]\r\ndefine = [\"OFFSET=1\"]\r\n\
        [proof.\"../zero\"]\r\ndefine = [\"OFFSET=0\"]\r\n\
        [proof.stubbed]\r\ndefine = [\"OFFSET=0\"]\r\nharness = \"main\"\r\nstubs = [\"stub.c\"]\r\n";
    let sandbox = library("OFFSET")
        .and("quod.toml", manifest)
        .and("stub.c", "int scale(unsigned char x) { return 2; }\n");
    let report = sandbox.quod("check . --format json").exits(1).json();
    assert_eq!(proofs(&report, "verdict", "proved"), ["one", "stubbed"]);
    assert!(
        first(&report, "refuted")["counterexample"]["reproducer"]
            .as_str()
            .unwrap()
            .starts_with("quod-out/___zero.")
    );
    sandbox.shell("cd lib && \"$QUOD\" check ../quod.toml --proof one").exits(0);
    sandbox
        .and("stub.c", "int scale(unsigned char x) { return 0; }\n")
        .quod("check . --proof stubbed")
        .exits(1);
}

#[test]
fn a_manifest_with_no_proofs_narrows_the_folder() {
    library("0")
        .and("quod.toml", "exclude = [\"a.c\"]\n")
        .quod("check .")
        .exits(0)
        .prints("in 2 proofs");
    library("0")
        .and("quod.toml", "files = \"lib\"\n")
        .quod("check .")
        .exits(0)
        .prints("in 2 proofs");
    library("0").and("quod.toml", "files = \"lob\"\n").quod("check .").refuses("has no C file at");
}

#[test]
fn a_mistake_in_the_manifest_is_shown_where_it_is() {
    for (text, place, words) in [
        ("\ntimeot = 5", "2:1", "did you mean `timeout`?"),
        ("[proof.a]\n  stub = []", "2:3", "did you mean `stubs`?"),
        ("[proofs.a]", "1:2", "did you mean `proof`?"),
        ("cc = \"sh\"", "1:1", "unknown key `cc`"),
        ("timeout = \"5\"", "1:11", "not a number"),
        ("checks = [\"overflw\"]", "1:10", "the kinds are"),
        ("define = [1]", "1:11", "a word is missing"),
        ("[proof.a]\nharness = \"h\"", "1:8", "has no files"),
        ("[proof.a]\nfiles = \"a.c\"\nenforce-contract = \"f\"", "1:8", "--harness"),
        ("files = [", "1:", "TOML"),
    ] {
        Sandbox::with(SAFE)
            .and("quod.toml", text)
            .quod("check .")
            .refuses(words)
            .complains(&format!("quod.toml:{place}"));
    }
}

#[test]
fn an_edit_rechecks_what_depends_on_it() {
    let fresh = |sandbox: &Sandbox, options: &str, code| {
        proofs(
            &sandbox.quod(&format!("check . --format json {options}")).exits(code).json(),
            "cached",
            false,
        )
    };
    let sandbox =
        library("OFFSET").and("include/scale.h", "#define OFFSET 1\nint scale(unsigned char x);\n");
    assert_eq!(fresh(&sandbox, "", 0).len(), 3);
    assert_eq!(fresh(&sandbox, "", 0), [""; 0]);
    for options in ["--no-cache", "--timeout 50", "--checks -overflow", "--data-model ILP32"] {
        assert_eq!(fresh(&sandbox, options, 0).len(), 3, "{options}");
    }
    fresh(&sandbox, "", 0);
    let sandbox = sandbox.and("include/scale.h", "#define OFFSET 0\nint scale(unsigned char x);\n");
    assert_eq!(fresh(&sandbox, "", 1), ["a.c", "lib/scale.c"]);
    assert_eq!(fresh(&sandbox, "", 1), [""; 0]);
    sandbox.shell("rm quod-out/*/*.c").exits(0);
    assert_eq!(fresh(&sandbox, "", 1), ["a.c"]);
}

#[test]
fn a_damaged_cache_is_rebuilt_and_two_runs_can_share_one() {
    let sandbox = library("0");
    sandbox.shell("\"$QUOD\" check . >one & \"$QUOD\" check . >two; [ $? = 1 ] && { wait $!; [ $? = 1 ]; }").exits(0);
    let damages: [fn(String) -> String; 2] = [
        |it| it.replace("refuted", "proved").replace("\"a", "\"b"),
        |it| it[..it.len() / 2].into(),
    ];
    for damage in damages {
        for file in fs::read_dir(sandbox.path().join("quod-out/.cache"))
            .unwrap()
            .map(|it| it.unwrap().path())
        {
            fs::write(&file, damage(fs::read_to_string(&file).unwrap())).unwrap();
        }
        assert_eq!(
            proofs(&sandbox.quod("check . --format json").exits(1).json(), "cached", true),
            [""; 0]
        );
        assert_eq!(
            proofs(&sandbox.quod("check . --format json").exits(1).json(), "cached", false),
            [""; 0]
        );
    }
}

#[test]
fn shards_divide_the_proofs_and_their_ledgers_merge() {
    let sandbox = library("1").and("lib/half.c", "int half(int x) { return x < 9 ? x + 1 : 0; }\n");
    let shard = |number| {
        proofs(
            &sandbox
                .quod(&format!("check . --shard {number}/2 --ledger {number}.json --format json"))
                .exits(0)
                .json(),
            "cached",
            false,
        )
    };
    assert_eq!([shard(1), shard(2)], [vec!["a.c", "lib/scale.c"], vec!["lib/half.c"]]);
    // The engine `test` proves nothing.
    sandbox
        .quod("check . --engine test --timeout 3 --ledger all.json --ledger 1.json --ledger 2.json")
        .exits(0);
    sandbox.quod("check . --engine test --timeout 3 --ledger 1.json").exits(3);
    sandbox.quod("check . --shard 3/2").refuses("from 1/4");
    sandbox.quod("check a.c --shard 1/2").refuses("only for checking a project");
}

#[test]
fn a_proof_that_never_ends_leaves_time_for_the_others() {
    let sandbox = Sandbox::with(ENDLESS).and("b.c", OVERFLOWS);
    let report = sandbox.quod("check . --timeout 5 --format json").exits(1).json();
    assert_eq!(
        (&report["ending"], &check(&report, "next.overflow.1")["status"]),
        (&json!("timeout"), &json!("refuted"))
    );
}

#[test]
fn an_interrupted_project_reports_what_it_has_and_caches_none_of_it() {
    let sandbox = Sandbox::with(ENDLESS).and("b.c", SAFE);
    let line = "\"$QUOD\" check . --timeout 0 --format json & until [ -d quod-out/.cache ]; do sleep 0.05; done; sleep 0.5; kill $!; wait $!";
    let report = sandbox.shell(line).json();
    assert_eq!(proofs(&report, "ending", "interrupted"), ["a.c", "b.c"]);
    assert_ne!(report["verdict"], "proved");
    sandbox.shell("! ls quod-out/.cache/*.report").exits(0);
}

#[test]
fn a_file_that_changes_a_program_with_no_call_is_linked() {
    for (program, other) in [
        ("__attribute__((weak)) int n(void) { return 1; }", "int n(void) { return VALUE; }"),
        ("int g; static int n(void) { return g - 5; }", "int g = 5 + VALUE;"),
        (
            "int g = 1; static int n(void) { return g; }",
            "extern int g; __attribute__((constructor)) static void set(void) { g = VALUE; }",
        ),
        ("int shared, n(void);", "int shared; int n(void) { return VALUE; }"),
    ] {
        let sandbox = Sandbox::with(format!("{program}\nint main(void) {{ return 10 / n(); }}\n"))
            .and("b.c", other);
        sandbox.quod("check . -DVALUE=2").exits(0);
        sandbox.quod("check . -DVALUE=0").exits(1);
    }
}

#[test]
fn no_source_is_left_out_in_silence() {
    let sandbox =
        Sandbox::with("static int f(int x) { return 1 / x; }\nint (*const op)(int) = f;\n")
            .and(".real/b.c", OVERFLOWS);
    sandbox.quod("check .").prints("1 function not reached");
    sandbox
        .shell("ln -s .real src && ln -s . circle && ln -s gone nowhere && \"$QUOD\" check .")
        .exits(1)
        .prints("in 2 proofs");
}

#[test]
fn no_flag_of_a_database_is_changed_in_silence() {
    let with = |command: &str| {
        let entries = json!([{ "directory": ".", "file": "a.c", "command": command }]).to_string();
        Sandbox::with("#include \"n.h\"\nint main(void) { return 1 / N; }\n")
            .and("i/n.h", "#define N 1\n")
            .and("q/n.h", "#define N 0\n")
            .and("compile_commands.json", entries)
            .quod("check .")
    };
    with("cc -Ii -idirafter q a.c").exits(0);
    with("cc -Ii -iquote q a.c").exits(1);
    with("cc -Ii @gone a.c").exits(2).prints("`@gone`, which cannot be read");
    with("cc -Ii -std=c2y a.c").exits(2).prints("`-std=c2y`");
    with("ccache /opt/m68k-elf-gcc -Ii a.c")
        .exits(2)
        .prints("m68k-elf-gcc`, which Quod does not model");
}

#[test]
fn the_cache_has_no_report_of_other_text_or_with_another_reproducer() {
    // This compiler edits the file between the survey and the proof.
    let editing = "cc \"$@\" && if [ -e fixed.txt ]; then mv fixed.txt a.c; fi";
    let [broken, fixed] =
        [0, 1].map(|n| format!("#define N {n}\nint main(void) {{ int n = N; return 1 / n; }}\n"));
    let sandbox = Sandbox::with(&broken).and("fixed.txt", fixed).and_script("editing", editing);
    sandbox.quod("check . --cc ./editing").exits(0);
    sandbox.and("a.c", broken).quod("check . --cc ./editing").exits(1);

    let sandbox = Sandbox::with("int f(int x) { return x > 0 && x < 9 ? 1 / (x - N) : 0; }\n");
    let reports =
        [3, 7, 3].map(|n| sandbox.quod(&format!("check . -DN={n} --format json")).exits(1).json());
    assert_eq!(native::faults(&reports[2], sandbox.path()), [""; 0]);
}
