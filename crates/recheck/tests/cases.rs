//! Trying every value decides a product, and only where no value is left out.

use std::process::Command;
use std::time::Duration;

use quod_recheck::smt::{Expr, Exprs, Op, Sort};
use quod_recheck::{Judge, Solver};

/// Which of the products `x * y` can be, for `y` up to 20 and `x` likewise or `outlier`; and whether cases told.
fn products(outlier: u128, wanted: &[u128]) -> (Vec<u128>, bool) {
    let command = || {
        let mut command = Command::new("cvc5");
        command.arg("--lang=smt2");
        command
    };
    let solvers = [Solver { name: "cvc5", is_for_bits: false, command: Box::new(command) }];
    let (judge, exprs) = (Judge::new(&solvers, &|| true), Exprs::default());
    let [x, y] = ["x", "y"].map(|name| exprs.unknown(name, Sort::Bits(32)));
    let [few, other] = [x, y].map(|it| exprs.ule(it, Expr::bits(32, 20)));
    let guard = exprs.and(exprs.or(few, exprs.eq(x, Expr::bits(32, outlier))), other);
    let product = exprs.apply(Op::Mul, &[x, y]);
    let is = |&it: &u128| (it, exprs.and(guard, exprs.eq(product, Expr::bits(32, it))));
    let doubts =
        judge.doubts(&exprs, &Vec::from_iter(wanted.iter().map(is)), Duration::from_secs(60));
    (doubts.into_keys().collect(), judge.used().contains(&"cases"))
}

#[test]
fn every_value_is_tried() {
    assert_eq!(products(0, &[0, 23, 323, 400, 401]), (vec![0, 323, 400], true));
    assert_eq!(products(23, &[23, 29, 460]), (vec![23, 460], true));
}

#[test]
fn a_value_out_of_reach_is_left_to_the_solver() {
    assert_eq!(products(100_003, &[23, 100_003]), (vec![100_003], false));
}
