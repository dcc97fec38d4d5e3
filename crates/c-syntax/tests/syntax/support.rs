use std::io::Write;
use std::process::{Command, Output, Stdio};

use quod_c_syntax::tree::*;
use quod_c_syntax::*;

pub const TARGETS: [Target; 2] = [Target::LP64, Target::ILP32];
pub const TYPES: &str = include_str!("../programs/types.c");
pub const FORMS: &str = include_str!("../programs/forms.c");

pub fn parse_for(target: &Target, text: &str) -> Program {
    parse_source("test.c", text, &Options::new(target.clone())).unwrap_or_else(|error| {
        let line = error.position.as_ref().and_then(|position| position.source_line.clone());
        panic!("{}: {error}\n{}", target.triple, line.unwrap_or_default())
    })
}

pub fn parse(text: &str) -> Program {
    parse_for(&Target::LP64, text)
}

pub fn refusal(text: &str) -> Error {
    parse_source("test.c", text, &Options::default()).map(drop).expect_err(text)
}

pub fn gcc(target: &Target, flags: &[&str], text: &str) -> Output {
    let mut child = Command::new("gcc")
        .args(target.cc_flags)
        .args(flags)
        .args(["-w", "-Wno-packed-bitfield-compat", "-x", "c", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

pub fn symbol<'a>(program: &'a Program, name: &str) -> &'a Symbol {
    program.symbols().map(|(_, s)| s).find(|s| &program[s.name] == name).expect(name)
}

pub fn function<'a>(program: &'a Program, name: &str) -> &'a Function {
    let Definition::Function(function) = &symbol(program, name).definition else {
        panic!("{name}")
    };
    function
}

pub fn statements<'a>(program: &'a Program, name: &str) -> Vec<&'a StmtKind> {
    let StmtKind::Block(body) = &program[function(program, name).body].kind else {
        panic!("{name}")
    };
    body.statements.iter().map(|&statement| &program[statement].kind).collect()
}

/// Every expression in the function `name`, operands first.
pub fn expressions(program: &Program, name: &str) -> Vec<ExprId> {
    fn expression(program: &Program, id: ExprId, found: &mut Vec<ExprId>) {
        if let ExprKind::Statements { block, .. } = &program[id].kind {
            block.statements.iter().for_each(|&inner| statement(program, inner, found));
        }
        program[id].kind.for_each_operand(|operand| expression(program, operand, found));
        found.push(id);
    }
    fn statement(program: &Program, id: StmtId, found: &mut Vec<ExprId>) {
        match &program[id].kind {
            StmtKind::Block(block) => {
                block.statements.iter().for_each(|&s| statement(program, s, found))
            }
            &StmtKind::Expr(value) | &StmtKind::Return(Some(value)) => {
                expression(program, value, found)
            }
            StmtKind::Declare { initializer: Some(initializer), .. } => {
                initializer.for_each_value(|value| expression(program, value, found))
            }
            &StmtKind::If { condition, then: body, .. }
            | &StmtKind::DoWhile { condition, body } => {
                expression(program, condition, found);
                statement(program, body, found);
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    statement(program, function(program, name).body, &mut found);
    found
}

/// The bytes of a static object whose initial values are all integers.
pub fn initial_bytes(program: &Program, name: &str) -> Vec<u8> {
    let object = symbol(program, name);
    let size = |ty| program.types.size_of(ty).unwrap();
    let mut bytes = vec![0u8; (size(object.ty) + object.extra_size) as usize];
    let items = match &object.definition {
        Definition::Initialized(Initializer::Parts { items, .. }) => items.clone(),
        &Definition::Initialized(Initializer::Value(value)) => {
            vec![InitItem { bit_offset: 0, bit_width: None, value }]
        }
        other => panic!("{name}: {other:?}"),
    };
    let mut end = 0;
    for item in items {
        assert!(item.bit_offset >= end, "the items of {name} overlap");
        end = item.bit_offset + item.bit_width.map_or(size(program[item.value].ty) * 8, u64::from);
        let value = program.integer_constant(item.value).unwrap();
        for (index, bit) in (item.bit_offset..end).enumerate() {
            bytes[bit as usize / 8] |= ((value >> index & 1) as u8) << (bit % 8);
        }
    }
    bytes
}

/// Checks that gcc gives the same bytes to each of the static objects `names`.
pub fn assert_same_bytes(target: &Target, text: &str, names: &[String]) {
    let program = parse_for(target, text);
    let expected: Vec<_> = names.iter().map(|name| initial_bytes(&program, name)).collect();
    let mut source = format!("{text}\nint main(void) {{\n");
    for (name, bytes) in names.iter().zip(&expected) {
        source += &format!("__builtin_printf(\"%d\", (int)sizeof {name});");
        source += &format!("for (int i = 0; i < {}; i++) ", bytes.len());
        source += &format!(
            "__builtin_printf(\" %d\", ((unsigned char *)&{name})[i]); __builtin_puts(\"\");\n"
        );
    }
    let directory = tempfile::tempdir().unwrap();
    let executable = directory.path().join("dump");
    let built = gcc(target, &["-o", executable.to_str().unwrap()], &(source + "}"));
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let output = String::from_utf8(Command::new(executable).output().unwrap().stdout).unwrap();
    assert_eq!(output.lines().count(), names.len());
    for ((name, bytes), line) in names.iter().zip(expected).zip(output.lines()) {
        let size = program.types.size_of(symbol(&program, name).ty).unwrap();
        let ours = bytes.iter().fold(size.to_string(), |line, byte| format!("{line} {byte}"));
        let definition = text.lines().find(|line| line.contains(name)).unwrap();
        assert_eq!(ours, line, "{name} on {}: {definition}", target.triple);
    }
}
