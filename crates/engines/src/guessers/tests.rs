use super::equalities::fit;
use super::pool::Guesser;
use crate::checker::tests::task;

#[test]
fn the_null_space_has_each_relation_once_and_no_multiples() {
    let rows = Vec::from_iter(
        (0..120_i128)
            .map(|k| (k % 12, k * k % 17))
            .map(|(n, other)| vec![n, other, n * (n + 1) / 2, 3 * n - other]),
    );
    let (sums, independent) = fit(&rows, &[0, 1, 2, 3], 3, &|| true);
    let linear = vec![(-3, vec![0]), (1, vec![1]), (1, vec![3])];
    let square = vec![(1, vec![0]), (-2, vec![2]), (1, vec![0, 0])];
    assert_eq!((sums, independent), (vec![linear, square], vec![0, 1, 2]));
}

#[test]
fn a_sum_of_odd_numbers_is_proved_by_the_first_guesser() {
    let task = task(
        "procedure main() function \"main\"
           local n b32 as unsigned
           local i b32 as unsigned
           local sum b32 as unsigned
           n = havoc
           goto head
         head:
           branch (ult i n) body done
         body:
           sum = (add sum (add (mul i 2) 1))
           i = (add i 1)
           goto head
         done:
           assert main.assert.1 (eq sum (mul n n))
           stop",
    );
    let (mut guessers, mut has_product) = (Vec::new(), false);
    let outcome = super::infer(&task, &mut |round| {
        guessers.push(round.guesser);
        let terms = round.terms.clone().into();
        has_product |= round.dropped.is_empty()
            && round.assumed.iter().any(|guess| super::atoms::has_product(&terms, guess.term));
    });
    guessers.dedup();
    assert_eq!((outcome, guessers), (Ok(()), vec![Guesser::Equalities]));
    assert!(has_product && task.wanted().is_empty());
}
