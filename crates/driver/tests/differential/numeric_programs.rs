//! Random C programs with laws that hold in short runs. Some fail later: a word wraps, or a round
//! or a call that small inputs never reach does something else.

use fastrand::Rng;

const ROUNDS: u32 = 6_000;
const TYPES: [&str; 7] =
    ["unsigned", "unsigned", "unsigned", "int", "long long", "unsigned short", "unsigned char"];

/// What a round does to two variables that start at 0, and what may then be true.
const LAWS: [(&str, [&str; 3]); 6] = [
    ("A += 2; B++;", ["A == 2 * B", "A % 2 == 0", "B <= A"]),
    ("A += 2 * i + 1; B += 1;", ["A == i * i", "A == B * B", "B <= i"]),
    ("A += w; B += i;", ["A == i * w", "2 * B + i == i * i", "A >= i"]),
    ("if (i & 1) A++; else B++;", ["A + B == i", "A <= B", "B <= A + 1"]),
    (
        "if (i < 50) A++; else B += 2;",
        ["A <= 50", "i < 50 || 2 * i == B + 100", "B == 0 || A == 50"],
    ),
    ("for (unsigned j = 0; j < w; j++) A++; B += w;", ["A == B", "A == w * i", "A <= 4 * i"]),
];

pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut late = || [7, ROUNDS - 500, ROUNDS - 1, ROUNDS + 1, ROUNDS + 1][rng.usize(..5)];
    let (odd_call, odd_step, odd_round) = (late(), late(), late());
    let (mut variables, mut body) = (String::new(), String::new());
    let mut claims = vec![
        "count(i, w) == i + w".to_string(),
        "times(w, i) == w * i && times(i, w) == w * i".into(),
        format!("(count(i, 0), calls < {})", [ROUNDS, 3 * ROUNDS][rng.usize(..2)]),
    ];
    for (a, b) in [("a", "b"), ("c", "d")] {
        let (round, laws) = LAWS[rng.usize(..LAWS.len())];
        let named = |text: &str| text.replace('A', a).replace('B', b);
        variables += &format!("  {} {a} = 0, {b} = 0;\n", TYPES[rng.usize(..TYPES.len())]);
        body += &format!("    {}\n", named(round));
        claims.extend(laws.map(named));
    }
    rng.shuffle(&mut claims);
    let checks = claims.iter().take(8).enumerate();
    let checks =
        checks.map(|(nth, it)| format!("  if (asked == {nth} && !({it})) reach_error();\n"));
    format!(
        "_Bool __VERIFIER_nondet_bool(void);
void reach_error(void);
static unsigned calls;
static unsigned count(unsigned n, unsigned from) {{
  calls++;
  return n == 0 ? from : count(n - 1, from) + (n == {odd_call} ? 2 : 1);
}}
static unsigned times(unsigned by, unsigned n) {{
  unsigned sum = 0;
  for (; n > 0; n--) sum += n == {odd_step} ? 0 : by;
  return sum;
}}
int main(void) {{
  unsigned asked = BIT, w = 1 + BIT, n = BIT ? {ROUNDS} : 20, i = 0;
  asked += 2 * BIT;
  asked += 4 * BIT;
{variables}  for (; i < n; i++) {{
{body}    if (i == {odd_round}) b++;
  }}
{}}}
",
        checks.collect::<String>()
    )
    .replace("BIT", "__VERIFIER_nondet_bool()")
}
