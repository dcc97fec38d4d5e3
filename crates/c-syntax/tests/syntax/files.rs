use std::fs;
use std::path::Path;

use quod_c_syntax::*;

use crate::support::*;

fn without_compiler() -> Options {
    Options { cc: "no-such-compiler".into(), ..Options::default() }
}

fn parse_file(name: &str, bytes: &[u8], options: &Options) -> Result<Program, Error> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(name);
    fs::write(&path, bytes).unwrap();
    parse_files(&[path], options)
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    for first_line in ["#define ONE 1", "enum { ONE = 1 };"] {
        let clean = format!("{first_line}\n// é\nint f(int a) {{\n /* é */ return a + ONE;\n}}\n");
        let variants: [Vec<u8>; 6] = [
            clean.clone().into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("\u{feff}{clean}").into(),
            clean.replace("\n ", "\n\t").trim_end().into(),
            clean.chars().map(|c| c as u8).collect(),
        ];
        for bytes in variants {
            let program = parse_file("-été \"1\".c", &bytes, &Options::default()).unwrap();
            let span = program[*expressions(&program, "f").last().unwrap()].span;
            let Location { file, line, column, end_column, .. } = program.sources.locate(span);
            assert_eq!(
                (line, column, end_column, &*program.sources.text(span)),
                (4, 17, 24, "a + ONE")
            );
            assert_eq!(program.sources.path(file).file_name().unwrap(), "-été \"1\".c");
            assert_eq!(program.sources.line(file, 5).unwrap(), "}");
        }
    }
}

#[test]
fn the_compiler_runs_only_when_it_could_change_something() {
    let needs_compiler =
        |name, text: &str| match parse_file(name, text.as_bytes(), &without_compiler()) {
            Ok(_) => false,
            Err(error) => {
                error.message.contains("cannot run `no-such-compiler`") && error.help.is_some()
            }
        };
    for text in ["int x; /* \n#define */", "# 7 \"a.c\"\n#pragma once\n#line 3\nint __VERIFIER_x;"]
    {
        assert!(parse_file("a.c", text.as_bytes(), &without_compiler()).is_ok(), "{text}");
    }
    for text in [
        "int x = __LINE__;",
        "__SIZE_TYPE__ n;",
        "in\\\nt x;",
        "/**/ #if 1\n#endif",
        "int x = __INT8_C(1);",
    ] {
        assert!(needs_compiler("a.c", text), "{text}");
        parse(text);
    }
    assert!(parse_file("a.i", b"# 1 \"a.c\"\nint __LINE__;", &without_compiler()).is_ok());
}

#[test]
fn flags_and_headers_reach_the_compiler() {
    let directory = tempfile::tempdir().unwrap();
    let include = directory.path().join("my headers é");
    fs::create_dir(&include).unwrap();
    fs::write(include.join("size.h"), "\n  char from_header[SIZE];").unwrap();
    let flags = vec![
        PreprocessorFlag::Define("SIZE=3".into()),
        PreprocessorFlag::IncludeDir(include.clone()),
    ];
    let options = Options { flags, ..Options::default() };
    assert!(parse_source("a.c", "char direct[SIZE];", &options).is_ok());
    let program = parse_source("a.c", "#include <size.h>", &options).unwrap();
    let array = symbol(&program, "from_header");
    let Location { file, line, column, .. } = program.sources.locate(array.span);
    assert_eq!(program.types.size_of(array.ty), Some(3));
    assert_eq!((program.sources.path(file), line, column), (&*include.join("size.h"), 2, 8));
}

#[test]
fn a_comment_does_not_change_preprocessing() {
    let text = "#define F(x) x\n#if 0\n/* c */ #else\n//@ note\nint F /* c */ (live);\n#endif\n";
    let program = parse(text);
    assert_eq!(program.types.size_of(symbol(&program, "live").ty), Some(4));
}

#[test]
fn faults_of_the_set_up_are_explained() {
    let error = refusal("\n#include <absent.h>\n");
    assert_eq!(error.to_string(), "test.c:2:10: cannot find the header `absent.h`");
    assert!(error.help.unwrap().contains("-I"));
    assert_eq!(refusal("#error stop here\n").to_string(), "test.c:1:2: #error stop here");
    let multilib = parse_source("a.c", "#include <bits/absent.h>", &Options::new(Target::ILP32));
    assert!(multilib.unwrap_err().help.unwrap().contains("gcc-multilib"));
    let missing = parse_files(&[Path::new("no/such.c")], &Options::default()).unwrap_err();
    assert!(missing.message.starts_with("cannot read no/such.c: "));
    let utf16 = parse_file("a.c", b"\xff\xfei\0", &Options::default()).unwrap_err();
    assert!(utf16.message.contains("UTF-16"));
}

#[test]
fn each_file_is_a_unit() {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["a.c", "b.c"].map(|name| directory.path().join(name));
    fs::write(&paths[0], "typedef int t; static t x; void f(void) { abort(); }").unwrap();
    fs::write(&paths[1], "#pragma pack(1)\n#include <stddef.h>\nstruct { char c; size_t t; } t;")
        .unwrap();
    let program = parse_files(&paths, &Options::default()).unwrap();
    assert_eq!(program.units.iter().map(|unit| unit.symbols.len()).collect::<Vec<_>>(), [3, 1]);
    assert_eq!(program.types.size_of(symbol(&program, "t").ty), Some(9));
}

#[test]
fn a_name_that_starts_with_an_at_sign_is_a_file() {
    let program = parse_file("@x.c", b"#define NAME x\nint NAME;", &Options::default()).unwrap();
    let location = program.sources.locate(symbol(&program, "x").span);
    assert_eq!((location.line, location.column), (2, 5));
    assert!(program.sources.path(location.file).ends_with("@x.c"));
}
