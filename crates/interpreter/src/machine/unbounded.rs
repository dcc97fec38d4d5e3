//! The operators on unbounded integers and on arrays.

use quod_logic::{BinaryOp, Kind, integer};

use crate::arrays::{Arrays, Base};
use crate::code::Unbounded;
use crate::{Doubt, Oracle};

/// `allowance` is for how many more bytes large results may take. Gives the effort.
#[inline(never)]
pub(super) fn compute(
    op: &Unbounded,
    registers: &mut [u64],
    (arrays, allowance): (&mut Arrays, &mut u64),
    oracle: &mut dyn Oracle,
) -> Result<u64, Doubt> {
    let [a, b, c] = op.operands.map(|operand| operand.read(registers));
    let (value, effort) = match op.kind {
        Kind::Binary(BinaryOp::Integer(op), ..) => {
            let is_large = |code| integer::small(code).is_none();
            let result = op.apply(a, b).ok_or(Doubt::TooLarge)?;
            let bytes = if is_large(result) { 100 + integer::decode(result).bits() / 8 } else { 0 };
            *allowance = allowance.checked_sub(bytes).ok_or(Doubt::TooLarge)?;
            (result, 1 + bytes + if is_large(a) || is_large(b) { 100 } else { 0 })
        }
        Kind::Binary(..) => (arrays.read(a, b, oracle)?, 4),
        Kind::Const(value) => (arrays.add(Base::Constant(value))?, 4),
        _ => arrays.store(a, b, c)?,
    };
    op.to.write(registers, value);
    Ok(effort)
}
