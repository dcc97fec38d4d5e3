//! Targets other than x86: their compilers, their flags, and what cannot be done for them.

use crate::sandbox::{Sandbox, first};

const WIDTHS: &str = "#include <stdint.h>\n#include <limits.h>\nenum e { A };
_Static_assert(sizeof(int32_t) == 4 && sizeof(int64_t) == 8 && sizeof(uintptr_t) == sizeof(void *), \"\");
_Static_assert(INT_MAX == -1u >> 1 && (CHAR_MIN < 0) == ((char)-1 < 0), \"\");
int main(void) { return 1 / (int)(sizeof(enum e) - ENUM); }\n";

#[test]
fn the_headers_are_those_of_the_target() {
    for (options, size) in [
        ("--target thumbv7em-none-eabihf -mcpu=cortex-m4 -mthumb", 1),
        ("--target arm-none-eabi -fno-short-enums -fsigned-char", 4),
        ("--target arm-none-eabi --cc clang", 4),
        ("--target mips-linux-gnu", 4),
        ("--target riscv32-unknown-elf", 4),
        ("--target msp430", 2),
        ("--target avr -mmcu=atmega328p", 2),
        ("-funsigned-char -fshort-enums", 1),
    ] {
        Sandbox::with(WIDTHS).quod(&format!("check a.c {options} -DENUM={size}")).exits(1);
    }
}

#[test]
fn a_cross_compiler_brings_its_target() {
    let sandbox = Sandbox::with(WIDTHS)
        .and_script("msp430-elf-gcc", "exec clang --target=msp430 -ffreestanding \"$@\"");
    let report =
        sandbox.quod("check a.c --cc ./msp430-elf-gcc -DENUM=2 --format json").exits(1).json();
    assert_eq!(report["target"], "msp430-elf");
    let why = &first(&report, "refuted")["counterexample"]["reproducer_error"];
    assert!(why.as_str().unwrap().contains("msp430-elf"));
    sandbox.quod("run a.c --cc ./msp430-elf-gcc -DENUM=2").exits(134);
    sandbox
        .quod("test a.c --cc ./msp430-elf-gcc -DENUM=2 --out t")
        .refuses("tests cannot be built");
}

#[test]
fn what_does_not_fit_together_is_refused() {
    for (options, cause) in [
        ("--target arm-none-eabi --cc cc", "is not a compiler for arm-none-eabi"),
        ("--target avr --data-model ILP32", "disagree"),
        ("--target sparc-sun-solaris", "the targets are"),
        ("--target avr -mint8", "does not model `-mint8`"),
        ("-mthumb", "does not model `-mthumb`"),
        ("--target avr --mmio 0xfff0:32", "outside the addresses"),
        ("--mmio 0x100", "an address and a size"),
    ] {
        Sandbox::with(WIDTHS).quod(&format!("check a.c {options}")).refuses(cause);
    }
}

#[test]
fn a_database_names_the_target_and_its_compiler_is_not_run() {
    let check = |words: &str| {
        let database = format!(
            r#"[{{ "directory": ".", "file": "a.c", "command": "{words} -DENUM=1 -c a.c" }}]"#
        );
        let sandbox = Sandbox::with(WIDTHS)
            .and("compile_commands.json", database)
            .and_script("arm-none-eabi-gcc", "touch ran");
        let ran = sandbox.quod("check compile_commands.json");
        assert!(!sandbox.path().join("ran").exists());
        ran
    };
    check("./arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb").exits(1).prints("arm-none-eabi");
    check("clang --target=thumbv6m-none-eabi").exits(0).prints("arm-none-eabi");
    check("./arm-none-eabi-gcc -fshort-wchar").exits(2).prints("-fshort-wchar");
    check("xtensa-esp32-elf-gcc").exits(2).prints("xtensa");
}

#[test]
fn avr_libc_is_asked_for_assertions_that_can_be_told_from_aborts() {
    let header = "#ifdef __ASSERT_USE_STDERR
        void __assert(const char *, const char *, int, const char *);
        #define assert(e) ((e) ? (void)0 : __assert(__func__, __FILE__, __LINE__, #e))
        #else
        void abort(void);
        #define assert(e) ((e) ? (void)0 : abort())
        #endif\n";
    let text = format!("{header}int main(void) {{ assert(sizeof(int) == 4); }}");
    Sandbox::with(text).quod("check a.c --target avr").exits(1);
}

#[test]
fn no_object_lies_in_a_device() {
    let text = "int g; int main(void) { unsigned a = (unsigned)&g; *(int *)a = 1; return 1 / g; }";
    let options = "check a.c --target arm-none-eabi --mmio 0x4000:16";
    Sandbox::with(text).quod(options).exits(0);
    Sandbox::with(text.replace("= 1", "= 0")).quod(options).exits(1);
}

#[test]
fn optional_kinds_cover_negation_and_leave_a_callers_pointers_open() {
    Sandbox::with("unsigned f(unsigned u) { return -u; }")
        .quod("check a.c --checks unsigned-wrap")
        .exits(1);
    let options = "check a.c --checks pointer-arithmetic --timeout 1";
    Sandbox::with("int f(char *p, char *end) { return p < end; }").quod(options).exits(3);
    Sandbox::with("int f(char *p) { char own; return p && p < &own; }").quod(options).exits(1);
}
