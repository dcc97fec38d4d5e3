//! Prototypes for functions that a program uses without declaring them.

const STANDARD: &str = include_str!("prelude.h");

/// Functions of `<math.h>`, each with forms for `float` and `long double`. `T` is the real type.
const MATH: &[(&str, &str)] = &[
    (
        "T NAME(T)",
        "acos asin atan cos sin tan acosh asinh atanh cosh sinh tanh exp exp2 expm1 log log10 \
         log1p log2 logb cbrt fabs sqrt erf erfc lgamma tgamma ceil floor nearbyint rint round trunc",
    ),
    ("T NAME(T, T)", "atan2 hypot pow fmod remainder copysign nextafter fdim fmax fmin"),
    ("T NAME(T, T, T)", "fma"),
    ("T NAME(T, int)", "ldexp scalbn powi"),
    ("T NAME(T, int *)", "frexp"),
    ("T NAME(T, T *)", "modf"),
    ("T NAME(const char *)", "nan"),
    ("int NAME(T)", "ilogb"),
    ("long NAME(T)", "lrint lround"),
    ("long long NAME(T)", "llrint llround"),
    ("T NAME(T _Complex)", "creal cimag cabs carg"),
    ("T _Complex NAME(T _Complex)", "conj csqrt cexp clog"),
];

/// The declaration of `name`, which may spell the type `size_t`.
pub(crate) fn prototype(name: &str, extra: &str) -> Option<String> {
    let plain = name.strip_prefix("__builtin_").unwrap_or(name);
    let text = (declared_in(extra, name, name))
        .or_else(|| declared_in(STANDARD, name, name))
        .or_else(|| declared_in(extra, plain, name))
        .or_else(|| declared_in(STANDARD, plain, name))
        .or_else(|| Some(format!("{} {name}(void);", nondet_type(name)?)))
        .or_else(|| math(plain, name))?;
    let words = text.split_inclusive(|c| !is_word_char(c));
    let expanded = words.map(|word| match word.strip_prefix("size_t") {
        Some(rest) if !rest.starts_with(is_word_char) => format!("__typeof__(sizeof 0){rest}"),
        _ => word.to_owned(),
    });
    Some(expanded.collect())
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The line of `prelude` that declares `wanted`, made to declare `name`.
fn declared_in(prelude: &str, wanted: &str, name: &str) -> Option<String> {
    memchr::memmem::find_iter(prelude.as_bytes(), &format!("{wanted}(")).find_map(|at| {
        let before = prelude[..at].rsplit('\n').next()?;
        let after = prelude[at + wanted.len()..].lines().next()?;
        let is_declared = before.ends_with([' ', '*']);
        is_declared.then(|| format!("{before}{name}{after}"))
    })
}

fn nondet_type(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("__VERIFIER_nondet_")? {
        "bool" | "_Bool" => "_Bool",
        "char" => "char",
        "schar" | "s8" => "signed char",
        "uchar" | "u8" | "unsigned_char" => "unsigned char",
        "short" | "s16" => "short",
        "ushort" | "u16" | "unsigned_short" => "unsigned short",
        "int" | "s32" => "int",
        "uint" | "u32" | "unsigned" | "unsigned_int" => "unsigned",
        "long" => "long",
        "ulong" | "pthread_t" | "unsigned_long" => "unsigned long",
        "longlong" | "s64" | "loff_t" => "long long",
        "ulonglong" | "u64" | "sector_t" => "unsigned long long",
        "int128" => "__int128",
        "uint128" => "unsigned __int128",
        "size_t" => "size_t",
        "float" => "float",
        "double" => "double",
        "pointer" => "void *",
        "pchar" | "charp" => "char *",
        _ => return None,
    })
}

fn math(wanted: &str, name: &str) -> Option<String> {
    [("", "double"), ("f", "float"), ("l", "long double")].iter().find_map(|(suffix, real)| {
        let stem = wanted.strip_suffix(suffix)?;
        let (shape, _) =
            MATH.iter().find(|(_, names)| names.split(' ').any(|name| name == stem))?;
        Some(shape.replace('T', real).replace("NAME", name) + ";")
    })
}
