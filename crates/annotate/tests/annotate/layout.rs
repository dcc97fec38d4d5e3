//! Where clauses go, and that nothing else changes.

use quod_annotate::Annotated;

use super::*;

/// `0 <= i`, `i <= n`, a frame and `n - i` for each loop, and with `recursive`, for each procedure.
fn guesses(program: &Program, recursive: bool) -> Vec<Inferred> {
    let mut all = Vec::new();
    let bodies = program
        .procedures
        .iter()
        .filter(|(id, _)| !program.specification.contracts.contains_key(id));
    for (procedure, code) in bodies.filter(|(_, it)| it.function.is_some()) {
        let mut vocabulary = Vocabulary::new(&program.specification.logic);
        let find = |name: &str| {
            let is_it =
                |it: &Variable| it.name == name && it.owner.is_none_or(|owner| owner == procedure);
            program.variables.iter().find(|(_, it)| is_it(it)).map(|(id, _)| id)
        };
        let (Some(counter), Some(end)) = (find("i"), find("n")) else { continue };
        let [i, n] = [counter, end].map(|it| {
            Formula::from(Node::Variable(vocabulary.value(it, Time::Here, "", Type::Integer)))
        });
        let clauses = [
            Clause::Variant(vec![Formula::binary(Operator::Sub, n.clone(), i.clone())]),
            Clause::Invariant(Formula::binary(Operator::Le, i.clone(), n)),
            Clause::Frame { variables: vec![counter], regions: Vec::new() },
            Clause::Invariant(Formula::binary(Operator::Le, Formula::integer(0), i)),
        ];
        let (order, vocabulary) = (analysis::Order::of(code), Arc::new(vocabulary));
        let heads =
            order.blocks.iter().filter(|&&it| order.loops[it].is_some()).map(|&it| Some(it));
        for head in heads.chain(recursive.then_some(None)) {
            all.extend(clauses.clone().map(|clause| Inferred {
                procedure,
                head,
                clause,
                vocabulary: vocabulary.clone(),
            }));
        }
    }
    all
}

fn annotate_c(bytes: &[u8], recursive: bool) -> Annotated {
    let compiled = c(&String::from_utf8_lossy(bytes));
    let annotated = Source::c(&compiled).annotate(
        Path::new("a.c"),
        bytes,
        &guesses(&compiled.program, recursive),
    );
    c(&String::from_utf8_lossy(&annotated.text));
    annotated
}

fn annotate_while(text: &str, recursive: bool) -> String {
    let program = small(text);
    let annotated = Source::small(&program).annotate(
        Path::new("a.while"),
        text.as_bytes(),
        &guesses(&program, recursive),
    );
    let text = String::from_utf8(annotated.text).unwrap();
    small(&text);
    text
}

/// What is to be inserted stands between `«` and `»`.
fn before_and_after(marked: &str) -> (String, String) {
    (marked.split(['«', '»']).step_by(2).collect(), marked.replace(['«', '»'], ""))
}

fn assert_c(marked: &str, recursive: bool) {
    for line_end in ["\n", "\r\n"] {
        let (before, after) = before_and_after(&marked.replace('\n', line_end));
        assert_eq!(
            String::from_utf8(annotate_c(before.as_bytes(), recursive).text).unwrap(),
            after
        );
    }
}

#[test]
fn a_loop_gets_a_comment_at_its_own_indentation() {
    assert_c(
        "\u{feff}void f(int i, int n) { // café
\t«/*@ loop invariant 0 <= i <= n;
\t    loop assigns i;
\t    loop variant n - i; */
\t»while (1) {
\t\t«/*@ loop invariant 0 <= i <= n;
\t\t    loop assigns i;
\t\t    loop variant n - i; */
\t\t»for (; i < n; i++) do {} while (0);
\t}
}
void g(int i, int n) { /* é */ «/*@ loop invariant 0 <= i <= n; loop assigns i; loop variant n - i; */ »do i++; while (i < n); }",
        false,
    );
}

#[test]
fn clauses_join_the_comment_that_is_there() {
    assert_c(
        "void f(int i, int n) {
  /*@
    @ loop invariant n > 0;«
    @ loop invariant 0 <= i <= n;
    @ loop assigns i;
    @ loop variant n - i;»
    @*/
  while (i < n) i++;
  /*@ «loop invariant 0 <= i <= n;
      loop assigns i;
      »loop variant i; */
  while (i > 0) i--;
  //@ loop assigns i, n;« loop invariant 0 <= i <= n; loop variant n - i;»
  while (i < n) i++;
}",
        false,
    );
}

#[test]
fn a_measure_goes_after_the_precondition() {
    assert_c(
        "/*@ requires i <= n;«
    decreases n - i;»
    ensures \\result == n; */
int f(int i, int n) { return i < n ? f(i + 1, n) : i; }
/*@ «decreases n - i;
    »assigns \\nothing; */
int g(int i, int n) { return i < n ? g(i + 1, n) : i; }",
        true,
    );
}

#[test]
fn bytes_that_are_not_utf8_stay() {
    let annotated =
        annotate_c(b"void f(int i, int n) { /* \xe9t\xe9 */ while (i < n) i++; }", false);
    assert!(
        annotated.text.starts_with(b"void f(int i, int n) { /* \xe9t\xe9 */ /*@ loop invariant")
    );
    assert!(annotated.text.ends_with(b"n - i; */ while (i < n) i++; }"));
}

#[test]
fn what_has_no_place_is_listed() {
    for text in [
        "#define forever_up_to(n) while (i < n)\nvoid f(int i, int n) { forever_up_to(n) i++; }\n",
        "void f(int i, int n) { again: if (i < n) { i++; goto again; } }\n",
    ] {
        let annotated = annotate_c(text.as_bytes(), false);
        assert_eq!((annotated.text, annotated.added), (text.as_bytes().to_vec(), 0));
        assert_eq!(annotated.omitted[0].clause.as_deref(), Some("loop invariant 0 <= i <= n"));
    }
}

#[test]
fn while_gets_its_clauses_between_the_condition_and_do() {
    for line_end in ["\n", "\r\n"] {
        let before = "\u{feff}while (i ≤ n) do {\n  while i < n // up\n    invariant n > 0 // stays\n    variant n\n  do i := i + 1\n}";
        let after = "\u{feff}while (i ≤ n)\n  invariant 0 <= i <= n\n  variant n - i\ndo {\n  while i < n // up\n    \
                     invariant n > 0 // stays\n    invariant 0 <= i <= n\n    variant n\n  do i := i + 1\n}";
        assert_eq!(
            annotate_while(&before.replace('\n', line_end), false),
            after.replace('\n', line_end)
        );
    }
}

#[test]
fn the_invariant_of_a_tableau_stays_one() {
    let text = annotate_while("requires n > 0; (| n > 0 |) while i < n do i := i + 1", false);
    assert!(text.contains("i < n\n  invariant n > 0\n  invariant 0 <= i <= n\n"), "{text}");
}

#[test]
fn a_while_procedure_gets_its_variant_last() {
    let text = annotate_while(
        "procedure p(i, n) // {\n  requires i <= n;\n{ if i < n then p(i + 1, n) }",
        true,
    );
    assert!(text.contains("requires i <= n;\n  variant n - i;\n{ if"), "{text}");
}
