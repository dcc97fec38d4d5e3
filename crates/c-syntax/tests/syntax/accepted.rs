use quod_c_syntax::{Options, parse_source};

use crate::support::*;

const HEADERS: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp \
    signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads \
    time uchar wchar wctype alloca arpa/inet dirent dlfcn fcntl getopt glob netdb netinet/in poll pthread \
    pwd regex sched semaphore strings sys/epoll sys/ioctl sys/mman sys/resource sys/select sys/socket \
    sys/stat sys/time sys/types sys/wait syslog termios unistd";

#[test]
fn types_and_constants_are_those_of_gcc() {
    for target in &TARGETS {
        let output = gcc(target, &["-fsyntax-only", "-fpermissive"], TYPES);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        parse_for(target, TYPES);
    }
}

#[test]
fn what_gcc_accepts_is_accepted() {
    for target in &TARGETS {
        let output = gcc(target, &["-fsyntax-only", "-fpermissive"], FORMS);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(function(&parse_for(target, FORMS), "everything").labels.len(), 6);
    }
}

#[test]
fn system_headers_and_their_macros_parse() {
    let includes: String =
        HEADERS.split_whitespace().map(|name| format!("#include <{name}.h>\n")).collect();
    let uses = "int main(void) {
        atomic_int n = 0; fd_set set; FD_ZERO(&set); FD_SET(1, &set);
        _Static_assert(sizeof sqrt(1.0f) == 4 && sizeof pow(1.0f, 2) == 8 && sizeof fabs(I) == 4, \"\");
        pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; struct sockaddr_in address;
        assert(isnan(NAN) && isdigit('1') && fpclassify(HUGE_VAL) && atomic_fetch_add(&n, 1));
        atomic_store(&n, atomic_load(&n));
        return bind(errno, &address, htons(offsetof(struct tm, tm_min))) + WEXITSTATUS(1);
    }";
    for target in &TARGETS {
        for prefix in ["", "#define _GNU_SOURCE\n"] {
            let program = parse_for(target, &format!("{prefix}{includes}{uses}"));
            assert!(symbol(&program, "printf").is_system && !symbol(&program, "main").is_system);
        }
    }
}

#[test]
fn the_header_of_x86_intrinsics_parses() {
    let program =
        parse("#include <emmintrin.h>\n__m128i twice(__m128i x) { return _mm_add_epi32(x, x); }");
    assert!(function(&program, "_mm_add_epi32").inline_only);
}

#[test]
fn the_standard_decides_the_keywords() {
    let text = "int inline, restrict, typeof, asm;";
    let options = Options { standard: Some("c89".into()), ..Options::default() };
    assert_eq!(parse_source("old.c", text, &options).unwrap().symbols().len(), 4);
    refusal(text);
}
