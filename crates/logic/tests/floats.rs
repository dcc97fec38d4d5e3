//! Floating conversions against the hardware.

use quod_logic::{FloatFormat, FloatUnary, Sort, UnaryOp, apply_unary, mask};

#[test]
fn a_truncation_that_does_not_fit_gives_zero() {
    let double = FloatFormat::Double;
    for width in 1..=128 {
        let half = 2_f64.powi(width as i32 - 1);
        let edges = [0.0, 1.0, half, -half, 2.0 * half, f64::INFINITY, f64::NAN];
        for x in edges.into_iter().flat_map(|edge| [-1.0, -0.5, 0.0, 0.5].map(|step| edge + step)) {
            let convert = |op| {
                let op = UnaryOp::Float(op, double);
                apply_unary(op, double.sort(), Sort::bits(width), x.to_bits().into())
            };
            let signed = if (-half..half).contains(&x.trunc()) { x as i128 } else { 0 };
            let unsigned = if x < 2.0 * half { x as u128 } else { 0 };
            assert_eq!(convert(FloatUnary::ToSigned), signed as u128 & mask(width), "{x} {width}");
            assert_eq!(convert(FloatUnary::ToUnsigned), unsigned, "{x} {width}");
        }
    }
}
