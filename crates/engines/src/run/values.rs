//! Endless streams of numbers, each a pure function of a few seeds.

use fastrand::Rng;

/// Where numbers are drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    Zero,
    One,
    /// From 0 up to this, exclusive.
    Below(u32),
    /// From 1 to this.
    Positive(u32),
    /// No further than this from 0.
    Around(u32),
    /// The ends of the type and of narrower ones, their halves, and the neighbours of those.
    Boundary,
    /// The program's constants and their neighbours.
    Constant,
    /// Every bit length is as likely as any other.
    Magnitude,
    Uniform,
}

/// How the nth number of a stream depends on n.
#[derive(Clone, Copy, Debug)]
enum Rhythm {
    Same,
    Fresh,
    /// It changes every so often.
    Sticky(u64),
    /// The same, except about once in so many times.
    Mostly(u64),
    /// Fresh numbers, about one in so many from the other pool.
    Blend(u64),
    /// One number so many times, and then another for ever.
    Switch(u64),
    /// Fresh numbers so many times, and then one from the other pool.
    Terminated(u64),
    Ramp(i8),
    /// It takes this step, or stays, at random.
    Stairs(i8),
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    key: u64,
    rhythm: Rhythm,
    usual: Pool,
    other: Pool,
}

/// SplitMix64's finaliser, over two words.
pub fn mix(a: u64, b: u64) -> u64 {
    let mut x = a.wrapping_add(b.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

impl Pool {
    pub fn random(rng: &mut Rng) -> Pool {
        let reach = if rng.bool() { rng.u32(2..=10) } else { 1 << rng.u32(1..=10) };
        match rng.u32(..20) {
            0 => Pool::Zero,
            1..=2 => Pool::One,
            3..=5 => Pool::Below(reach),
            6..=8 => Pool::Positive(reach),
            9..=10 => Pool::Around(reach),
            11..=12 => Pool::Boundary,
            13..=16 => Pool::Constant,
            17..=18 => Pool::Magnitude,
            _ => Pool::Uniform,
        }
    }

    /// The number that `random` picks, for a value of `width` bits.
    pub fn draw(self, random: u64, width: u32, constants: &[i128]) -> i128 {
        let below = |bound: u32| ((random >> 32) * u64::from(bound)) >> 32;
        let nudge = [0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0, 2, -2][random as usize % 16];
        let negated = |n: i128| if (random >> 4).is_multiple_of(4) { n.wrapping_neg() } else { n };
        match self {
            Pool::Zero => 0,
            Pool::One => 1,
            Pool::Below(bound) => below(bound).into(),
            Pool::Positive(most) => i128::from(below(most)) + 1,
            Pool::Around(most) => i128::from(below(2 * most + 1)) - i128::from(most),
            Pool::Boundary => {
                let (top, half) = (width - 1, width.saturating_sub(2));
                let bit =
                    [top, top, top, top, half, width / 2, 7, 8, 15, 16, 31, 32][below(12) as usize];
                negated(1 << bit).wrapping_add(nudge - i128::from(random >> 8 & 1))
            }
            Pool::Constant => {
                let constant = constants.get(below(constants.len() as u32) as usize);
                constant.unwrap_or(&0).wrapping_add(nudge)
            }
            Pool::Magnitude => negated((mix(random, 0) >> (63 - below(width.min(64)))).into()),
            Pool::Uniform => i128::from(random) | i128::from(mix(random, 0)) << 64,
        }
    }
}

impl Policy {
    pub const fn always(pool: Pool) -> Policy {
        Policy { key: 0, rhythm: Rhythm::Same, usual: pool, other: pool }
    }

    pub const fn fresh(pool: Pool) -> Policy {
        Policy { rhythm: Rhythm::Fresh, ..Policy::always(pool) }
    }

    /// Fresh numbers, one in three from the other pool.
    pub const fn mostly(usual: Pool, other: Pool) -> Policy {
        Policy { key: 0, rhythm: Rhythm::Blend(3), usual, other }
    }

    /// Sorted numbers, some of them equal.
    pub const fn stairs(start: Pool, step: i8) -> Policy {
        Policy { rhythm: Rhythm::Stairs(step), ..Policy::always(start) }
    }

    pub fn random(rng: &mut Rng, constants: &[i128]) -> Policy {
        const LONGEST: u128 = 1 << 23;
        let pool = [Pool::Positive(8), Pool::Positive(64), Pool::Constant, Pool::Magnitude]
            [rng.usize(..4)];
        let count = (pool.draw(rng.u64(..), 22, constants).unsigned_abs() % LONGEST).max(1) as u64;
        let rhythm = match rng.u32(..16) {
            0..=2 => Rhythm::Same,
            3..=8 => Rhythm::Fresh,
            9 => Rhythm::Sticky(count),
            10..=11 => Rhythm::Mostly(count + 1),
            12..=13 => Rhythm::Switch(count),
            14 => Rhythm::Terminated(count),
            _ => Rhythm::Ramp(if rng.bool() { 1 } else { -1 }),
        };
        // A zero is what ends most loops and strings.
        let usual = Pool::random(rng);
        let other = if usual != Pool::Zero && rng.bool() { Pool::Zero } else { Pool::random(rng) };
        Policy { key: rng.u64(..), rhythm, usual, other }
    }

    /// The same kind of stream, with other numbers.
    pub fn rekeyed(self, salt: u64) -> Policy {
        Policy { key: mix(self.key, salt), ..self }
    }

    /// The nth number. `seed` changes only what is drawn afresh.
    pub fn number(&self, seed: u64, n: u64, width: u32, constants: &[i128]) -> i128 {
        let fresh = |n| mix(self.key ^ seed, n);
        let (pool, random) = match self.rhythm {
            Rhythm::Fresh => (self.usual, fresh(n)),
            Rhythm::Sticky(period) => (self.usual, fresh(n / period)),
            Rhythm::Mostly(period) | Rhythm::Blend(period) if fresh(n).is_multiple_of(period) => {
                (self.other, fresh(!n))
            }
            Rhythm::Switch(count) if n >= count => (self.other, mix(self.key, 0)),
            Rhythm::Terminated(count) if n % (count + 1) == count => (self.other, fresh(n)),
            Rhythm::Terminated(_) | Rhythm::Blend(_) => (self.usual, fresh(n)),
            Rhythm::Ramp(step) => {
                let start = self.usual.draw(self.key, width, constants);
                return start.wrapping_add(i128::from(step) * i128::from(n));
            }
            Rhythm::Stairs(step) => {
                let (start, steps) =
                    (self.usual.draw(self.key, width, constants), fresh(0) | fresh(1));
                let (rounds, rest) = (i128::from(n as i64 >> 6), steps & ((1 << (n % 64)) - 1));
                let taken = rounds * i128::from(steps.count_ones()) + i128::from(rest.count_ones());
                return start.wrapping_add(i128::from(step) * taken);
            }
            Rhythm::Same | Rhythm::Mostly(_) | Rhythm::Switch(_) => (self.usual, self.key),
        };
        pool.draw(random, width, constants)
    }
}
