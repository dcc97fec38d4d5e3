use fastrand::Rng;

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
