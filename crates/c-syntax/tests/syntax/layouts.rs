use std::process::Command;

use fastrand::Rng;
use quod_c_syntax::Target;

use crate::support::*;

const INTEGERS: &[(&str, u32)] = &[
    ("_Bool", 1),
    ("char", 8),
    ("unsigned short", 16),
    ("int", 32),
    ("long", 32),
    ("long long", 64),
];
const OTHERS: &[&str] =
    &["double", "long double", "void *", "float _Complex", "_Atomic long long", "loose", "strict"];
const TYPEDEFS: &str = "typedef int loose __attribute__((aligned(2))); typedef short strict __attribute__((aligned(8)));\n";

fn attributes(rng: &mut Rng) -> String {
    match rng.u32(..14) {
        0 | 1 => "__attribute__((packed))".into(),
        2 => format!("__attribute__((aligned({})))", 1 << rng.u32(..5)),
        3 => format!("__attribute__((packed, aligned({})))", 1 << rng.u32(..4)),
        _ => String::new(),
    }
}

/// Defines the type `t{index}`, and objects whose bytes show its layout. Their names go to `names`.
fn record(rng: &mut Rng, index: usize, names: &mut Vec<String>) -> String {
    let mut members = String::new();
    let mut facts = format!("sizeof(t{index}), _Alignof(t{index})");
    let mut objects = String::new();
    for member in 0..rng.usize(1..7) {
        let (integer, bits) = INTEGERS[rng.usize(..INTEGERS.len())];
        let is_bit_field = rng.bool();
        members += &match (is_bit_field, rng.u32(..6)) {
            (true, 0) => {
                format!("{integer} : {}; {integer} m{member} : 1", rng.u32(..=bits) * rng.u32(..2))
            }
            (true, 1) => format!("{integer} m{member} : {}", 1 << rng.u32(..=bits.ilog2())),
            (true, _) => format!("{integer} m{member} : {}", rng.u32(1..=bits)),
            (false, 0) if index > 0 => format!("t{} m{member}", rng.usize(..index.min(20))),
            (false, 1 | 2) => format!("{} m{member}", OTHERS[rng.usize(..OTHERS.len())]),
            (false, 3) => format!("{integer} m{member}[{}]", rng.u32(..4)),
            (false, _) => format!("{integer} m{member}"),
        };
        members += &format!(" {}; ", attributes(rng));
        if is_bit_field {
            names.push(format!("bits{index}_{member}_"));
            objects += &format!("t{index} bits{index}_{member}_ = {{.m{member} = -1}}; ");
        } else {
            facts += &format!(", __builtin_offsetof(t{index}, m{member})");
        }
    }
    names.push(format!("facts{index}_"));
    let keyword = if rng.u32(..5) == 0 { "union" } else { "struct" };
    let pack = if rng.u32(..4) == 0 { 1 << rng.u32(..5) } else { 0 };
    format!(
        "#pragma pack(push, {pack})\n/* pack {pack} */ typedef {keyword} {{ {members}}} {} t{index}; \
         int facts{index}_[] = {{{facts}}}; {objects}\n#pragma pack(pop)\n",
        attributes(rng)
    )
}

#[test]
fn generated_records_are_laid_out_as_by_gcc() {
    for (seed, target) in (1..).zip(&TARGETS) {
        let (mut rng, mut names) = (Rng::with_seed(seed), Vec::new());
        let records: String = (0..400).map(|index| record(&mut rng, index, &mut names)).collect();
        assert_same_bytes(target, &format!("{TYPEDEFS}{records}"), &names);
    }
}

/// clang and gcc differ on packed and aligned bit-fields, so these records have no attributes.
#[test]
fn generated_records_are_laid_out_for_embedded_targets_as_by_their_compilers() {
    const TYPES: [(&str, u32); 7] = [
        ("char", 8),
        ("short", 16),
        ("int", 16),
        ("long", 32),
        ("long long", 64),
        ("enum small", 0),
        ("long double", 0),
    ];
    for (seed, target) in (1..).zip(Target::ALL.iter().filter(|it| !it.is_x86())) {
        let (mut rng, mut text) = (Rng::with_seed(seed), String::from("enum small { A = 200 };\n"));
        for index in 0..200 {
            let member = |number| match (TYPES[rng.usize(..TYPES.len())], rng.u32(..4)) {
                ((ty, bits @ 1..), 0) => format!("{ty} : {};", rng.u32(..=bits) * rng.u32(..2)),
                ((ty, bits @ 1..), 1 | 2) => format!("{ty} m{number} : {};", rng.u32(1..=bits)),
                ((ty, _), _) => format!("{ty} m{number};"),
            };
            text += &format!(
                "struct {{ char first; {} char last; }} s{index};\n",
                String::from_iter((0..4).map(member))
            );
        }
        let program = parse_for(target, &text);
        for index in 0..200 {
            let (types, ty) = (&program.types, symbol(&program, &format!("s{index}")).ty);
            let (size, align) = (types.size_of(ty).unwrap(), types.align_of(ty));
            let last = types.as_record(ty).unwrap().fields.last().unwrap().offset;
            let s = format!("__typeof__(s{index})");
            text += &format!(
                "_Static_assert(sizeof({s}) == {size} && _Alignof({s}) == {align} && __builtin_offsetof({s}, last) == {last}, \"\");\n"
            );
        }
        let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
        std::fs::write(&file, text).unwrap();
        // Before version 15, clang does not pack bit-fields for AVR as gcc does.
        let is_avr = target.triple == "avr";
        let mut compiler = Command::new(if is_avr { "avr-gcc" } else { "clang" });
        compiler.args((!is_avr).then(|| format!("--target={}", target.triple)));
        compiler.args(target.has_short_enums.then_some("-fshort-enums"));
        let output = compiler.args(["-fsyntax-only", "-w"]).arg(file.path()).output().unwrap();
        assert!(
            output.status.success(),
            "{}: {}",
            target.triple,
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
