//! A structurally hashed graph of gates, which folds constants as it grows.

use std::hash::BuildHasher;
use std::ops::Not;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn negate_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }

    fn positive(self) -> Bit {
        Bit(self.0 & !1)
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negate_if(true)
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Bit {
        Bit(value.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    False,
    Input,
    And(Bit, Bit),
    /// A conjunction of three or more bits; see [`Circuit::conjuncts`].
    All {
        start: u32,
        length: u32,
    },
    Xor(Bit, Bit),
    Ite(Bit, Bit, Bit),
    Majority(Bit, Bit, Bit),
    /// The parity of the operands of this `Majority`: the two make a full adder.
    Sum(Bit),
}

pub struct Circuit {
    gates: Vec<Gate>,
    /// How many gates read each gate, up to 255.
    readers: Vec<u8>,
    conjuncts: Vec<Bit>,
    index: HashTable<Bit>,
}

impl Default for Circuit {
    fn default() -> Self {
        let (gates, readers) = (vec![Gate::False], vec![0]);
        Self { gates, readers, conjuncts: Vec::new(), index: HashTable::new() }
    }
}

impl Circuit {
    pub fn len(&self) -> usize {
        self.gates.len()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        32 * self.gates.len() + 4 * self.conjuncts.len()
    }

    pub fn gate(&self, bit: Bit) -> Gate {
        self.gates[bit.gate()]
    }

    pub fn is_shared(&self, bit: Bit) -> bool {
        self.readers[bit.gate()] > 1
    }

    pub fn conjuncts(&self, start: u32, length: u32) -> &[Bit] {
        &self.conjuncts[start as usize..][..length as usize]
    }

    pub fn input(&mut self) -> Bit {
        self.push(Gate::Input)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (a.min(b), a.max(b));
        if a == Bit::FALSE || a == !b {
            return Bit::FALSE;
        }
        if a == Bit::TRUE || a == b {
            return b;
        }
        // Only the younger gate can read the older.
        if let Gate::And(x, y) = self.gate(b) {
            match (b.is_negated(), a == x || a == y, a == !x || a == !y) {
                (false, true, _) => return b,
                (false, _, true) => return Bit::FALSE,
                (true, _, true) => return a,
                _ => {}
            }
        }
        self.intern(Gate::And(a, b), &[a, b])
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn all(&mut self, mut bits: Vec<Bit>) -> Bit {
        bits.retain(|&bit| bit != Bit::TRUE);
        bits.sort_unstable();
        bits.dedup();
        match bits[..] {
            [] => return Bit::TRUE,
            [only] | [only @ Bit::FALSE, ..] => return only,
            [a, b] => return self.and(a, b),
            _ if bits.windows(2).any(|pair| pair[0] == !pair[1]) => return Bit::FALSE,
            _ => {}
        }
        let hash = FxBuildHasher.hash_one(&bits[..]);
        let same = |&known: &Bit| matches!(self.gate(known), Gate::All { start, length } if self.conjuncts(start, length) == bits);
        if let Some(&known) = self.index.find(hash, same) {
            return known;
        }
        let gate = Gate::All { start: self.conjuncts.len() as u32, length: bits.len() as u32 };
        self.conjuncts.extend(&bits);
        self.insert(hash, gate, &bits)
    }

    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        !self.all(bits.iter().map(|&bit| !bit).collect())
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (a.min(b).positive(), a.max(b).positive());
        let positive = match self.gate(b) {
            _ if a == b => Bit::FALSE,
            _ if a == Bit::FALSE => b,
            Gate::Xor(x, y) if x == a => y,
            Gate::Xor(x, y) if y == a => x,
            _ => self.intern(Gate::Xor(a, b), &[a, b]),
        };
        positive.negate_if(negate)
    }

    pub fn ite(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_negated() {
            self.ite(!condition, otherwise, then)
        } else if condition == Bit::FALSE || then == otherwise {
            otherwise
        } else if then == Bit::TRUE || then == condition {
            self.or(condition, otherwise)
        } else if then == Bit::FALSE || then == !condition {
            self.and(!condition, otherwise)
        } else if otherwise == Bit::TRUE || otherwise == !condition {
            self.or(!condition, then)
        } else if otherwise == Bit::FALSE || otherwise == condition {
            self.and(condition, then)
        } else if then == !otherwise {
            self.xor(condition, otherwise)
        } else {
            let negate = then.is_negated();
            let (a, b) = (then.negate_if(negate), otherwise.negate_if(negate));
            self.intern(Gate::Ite(condition, a, b), &[condition, a, b]).negate_if(negate)
        }
    }

    pub fn majority(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        match sorted(a, b, c) {
            [Bit::FALSE, a, b] => self.and(a, b),
            [Bit::TRUE, a, b] => self.or(a, b),
            [a, b, other] | [other, a, b] if a.gate() == b.gate() => {
                if a == b {
                    a
                } else {
                    other
                }
            }
            bits => {
                let negate = bits[0].is_negated();
                let [a, b, c] = bits.map(|bit| bit.negate_if(negate));
                self.intern(Gate::Majority(a, b, c), &[a, b, c]).negate_if(negate)
            }
        }
    }

    pub fn parity(&mut self, a: Bit, b: Bit, c: Bit) -> Bit {
        match sorted(a, b, c) {
            [a, b, other] | [other, a, b] if a.gate() == b.gate() => other.negate_if(a != b),
            [k, a, b] if k.is_constant() => self.xor(a, b).negate_if(k == Bit::TRUE),
            _ => {
                // Both outputs of a full adder flip when all its inputs do.
                let carry = self.majority(a, b, c);
                self.intern(Gate::Sum(carry.positive()), &[a, b, c]).negate_if(carry.is_negated())
            }
        }
    }

    fn intern(&mut self, gate: Gate, operands: &[Bit]) -> Bit {
        let hash = FxBuildHasher.hash_one(gate);
        match self.index.find(hash, |&known| self.gate(known) == gate) {
            Some(&known) => known,
            None => self.insert(hash, gate, operands),
        }
    }

    fn insert(&mut self, hash: u64, gate: Gate, operands: &[Bit]) -> Bit {
        for operand in operands {
            self.readers[operand.gate()] = self.readers[operand.gate()].saturating_add(1);
        }
        let bit = self.push(gate);
        let Self { gates, conjuncts, index, .. } = self;
        index.insert_unique(hash, bit, |known| match gates[known.gate()] {
            Gate::All { start, length } => {
                FxBuildHasher.hash_one(&conjuncts[start as usize..][..length as usize])
            }
            gate => FxBuildHasher.hash_one(gate),
        });
        bit
    }

    fn push(&mut self, gate: Gate) -> Bit {
        self.gates.push(gate);
        self.readers.push(0);
        Bit(2 * (self.gates.len() as u32 - 1))
    }
}

fn sorted(a: Bit, b: Bit, c: Bit) -> [Bit; 3] {
    let (low, high) = (a.min(b), a.max(b));
    [low.min(c), c.clamp(low, high), high.max(c)]
}
