//! The symbols of path conditions. Each stands for one place among the choices, in every run.

use std::cell::RefCell;
use std::rc::Rc;

use quod_ir::Representation;
use quod_ledger::{Choices, ObjectName};
use quod_logic::{ArrayId, Model, Sort, Symbol, Term, Terms, Valuation};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The nth value of the inputs with this name.
    Input(Rc<str>, usize),
    /// Unknown bytes from this offset of an object, in this epoch.
    Word(ObjectName, u32, u64),
    /// The array of the nth `Havoc` of one.
    Array(u32),
}

#[derive(Default)]
pub struct Symbols {
    pub terms: Terms,
    slots: RefCell<Vec<(Slot, Sort, Representation)>>,
    numbers: RefCell<FxHashMap<(Slot, Sort), Symbol>>,
}

/// The values that some choices give to the symbols.
pub struct Chosen<'a> {
    pub symbols: &'a Symbols,
    pub choices: &'a Choices,
}

impl Symbols {
    pub fn term(&self, slot: Slot, sort: Sort, shown: Representation) -> Term {
        let mut numbers = self.numbers.borrow_mut();
        let symbol = *numbers.entry((slot.clone(), sort)).or_insert_with(|| {
            let mut slots = self.slots.borrow_mut();
            slots.push((slot, sort, shown));
            Symbol(slots.len() as u32 - 1)
        });
        self.terms.symbol(symbol, sort)
    }

    pub fn kind(&self, symbol: Symbol) -> (Sort, Representation) {
        let (_, sort, shown) = self.slots.borrow()[symbol.0 as usize];
        (sort, shown)
    }

    /// Gives `symbols` their values in `model`, and leaves all other choices as they are.
    pub fn apply(&self, model: &Model, symbols: &[Symbol], choices: &mut Choices) {
        let slots = self.slots.borrow();
        for &symbol in symbols {
            let (slot, sort, _) = &slots[symbol.0 as usize];
            let value = sort.truncate(model.symbol(symbol));
            match *slot {
                Slot::Input(ref name, position) => set_input(choices, name, position, value, 0),
                Slot::Word(ref object, epoch, offset) => {
                    for (at, byte) in (offset..).zip(value.to_le_bytes()).take(bytes_of(*sort)) {
                        choices.memory.set_byte(object, epoch, at, byte);
                    }
                }
                Slot::Array(array) => {
                    let elements = &mut choices.memory.elements;
                    elements.retain(|&(other, _), _| other != array);
                    let own = model.cells.iter().filter(|((other, _), _)| *other == symbol);
                    elements.extend(own.map(|(&(_, index), &value)| ((array, index), value)));
                }
            }
        }
    }
}

/// Earlier values of that name that are missing become `default`.
pub fn set_input(choices: &mut Choices, name: &str, position: usize, value: u128, default: u128) {
    let values = choices.inputs.entry(name.into()).or_default();
    values.resize(values.len().max(position + 1), default);
    values[position] = value;
}

fn bytes_of(sort: Sort) -> usize {
    sort.width() as usize / 8
}

impl Valuation for Chosen<'_> {
    fn symbol(&self, symbol: Symbol) -> u128 {
        let (slot, sort, _) = &self.symbols.slots.borrow()[symbol.0 as usize];
        match *slot {
            Slot::Input(ref name, position) => {
                let values = self.choices.inputs.get(&**name);
                values.and_then(|values| values.get(position)).copied().unwrap_or(0)
            }
            Slot::Word(ref object, epoch, offset) => {
                let bytes = (offset..offset + bytes_of(*sort) as u64).rev();
                let byte = |at| u128::from(self.choices.memory.byte(object, epoch, at));
                bytes.fold(0, |word, at| word << 8 | byte(at))
            }
            Slot::Array(_) => 0,
        }
    }

    fn element(&self, _: ArrayId, _: u128) -> u128 {
        0
    }

    fn cell(&self, array: Symbol, index: u128) -> u128 {
        let Slot::Array(array) = self.symbols.slots.borrow()[array.0 as usize].0 else { return 0 };
        self.choices.memory.elements.get(&(array, index)).copied().unwrap_or(0)
    }
}
