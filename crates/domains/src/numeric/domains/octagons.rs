//! Octagons (Miné, 2006), one for each pack. An operation is quadratic in the size of a pack.

use quod_logic::Symbol;

use super::octagon::Octagon;
use crate::Trie;
use crate::linear::INFINITE;
use crate::numbers::Range;
use crate::numeric::{Bounds, Fact, Numeric, Row, Space, Test, Value};

pub type Octagons = Trie<Octagon>;

impl Octagons {
    /// The octagon of these symbols' pack, with them as members if there is room.
    fn admit(&mut self, space: &Space, symbols: &[Symbol]) -> Option<&mut Octagon> {
        let octagon = self.entry(space.pack(*symbols.first()?))?;
        symbols.iter().for_each(|&symbol| octagon.admit(space, symbol));
        Some(octagon)
    }
}

impl Numeric for Octagons {
    fn meet(&mut self, other: &Self) -> Option<()> {
        self.meet_entries(other)
    }

    fn forget(&mut self, space: &Space, symbol: Symbol) {
        let pack = space.pack(symbol);
        if let Some(octagon) = self.get(pack).filter(|octagon| octagon.index(symbol).is_some()) {
            let rest = octagon.without(symbol);
            let has_members = rest.symbols().next().is_some();
            self.set(pack, has_members.then_some(rest));
        }
    }

    fn assign(&mut self, space: &Space, symbol: Symbol, value: &Value, bounds: Bounds<'_>) {
        if !space.number(symbol).is_linear() {
            return;
        }
        let (pack, none) = (space.pack(symbol), Octagon::default());
        let forms = value.exact.iter().flat_map(|number| [&number.low, &number.high]);
        for (source, _) in forms.flat_map(|form| form.terms()) {
            let is_missing = self.get(pack).is_none_or(|octagon| octagon.index(source).is_none());
            if is_missing && space.pack(source) == pack {
                self.admit(space, &[source]);
            }
        }
        // If it is empty, it is still sound to go on with nothing known.
        let assigned = self.get(pack).unwrap_or(&none).assigned(space, symbol, value, bounds);
        self.set(pack, assigned);
    }

    fn facts(&self, _: &Space, facts: &mut Vec<Fact>) {
        self.for_each(&mut |_, octagon| octagon.facts(facts));
    }

    fn range(&self, space: &Space, symbol: Symbol) -> Option<Range> {
        let (low, high) = self.get(space.pack(symbol))?.bounds(symbol)?;
        Some(space.number(symbol).between(low, high))
    }

    fn restrict(&mut self, space: &Space, symbol: Symbol, range: Range) -> Option<()> {
        let number = space.number(symbol);
        let old = self.get(space.pack(symbol)).and_then(|octagon| octagon.bounds(symbol));
        let (old, new) = (old.unwrap_or(number.limits()), number.bounds(range));
        if number.is_linear() && (new.0 > old.0 || new.1 < old.1) {
            self.admit(space, &[symbol]).map_or(Some(()), |it| it.confine(symbol, new))?;
        }
        Some(())
    }

    fn assume(&mut self, space: &Space, test: &Test, bounds: Bounds<'_>) -> Option<()> {
        let Test::AtMostZero(form) = test else { return Some(()) };
        for (count, a) in form.terms().enumerate() {
            for b in form.terms().take(count).filter(|b| space.pack(a.0) == space.pack(b.0)) {
                let octagon = self.admit(space, &[a.0, b.0]);
                octagon.map_or(Some(()), |octagon| octagon.bound_pair(form, [a, b], bounds))?;
            }
        }
        Some(())
    }

    fn maximum(&self, space: &Space, form: &Row, bounds: Bounds<'_>) -> i128 {
        let packs = || form.terms().map(|(symbol, _)| space.pack(symbol));
        // A pack helps only with two of the symbols, and is asked at the second.
        let shared = packs()
            .enumerate()
            .filter(|&(at, pack)| packs().take(at).filter(|&earlier| earlier == pack).count() == 1);
        let octagons = shared.filter_map(|(_, pack)| self.get(pack));
        octagons.map(|octagon| octagon.maximum(form, bounds)).min().unwrap_or(INFINITE)
    }

    fn neighbours(&self, space: &Space, symbol: Symbol, found: &mut Vec<Symbol>) {
        found.extend(self.get(space.pack(symbol)).into_iter().flat_map(Octagon::symbols));
    }
}
