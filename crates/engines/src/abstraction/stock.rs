//! The tables that are as large as the program. One entry's analysis hands them on to the next.

use std::sync::{Mutex, PoisonError};

use quod_logic::TermTable;

use super::context::Footprint;
use super::places::{self, Place};
use crate::Subject;

pub struct Stock {
    pub terms: TermTable,
    pub places: Vec<Place>,
    pub footprints: Vec<Footprint>,
}

#[derive(Default)]
struct Spare(Mutex<Vec<Stock>>);

impl Stock {
    pub fn take(subject: &Subject<'_>) -> Self {
        let spare = subject.memo::<Spare>().0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(|| Stock {
            terms: subject.program.terms.clone(),
            places: places::of_variables(subject.program),
            footprints: Vec::new(),
        })
    }

    /// All that an analysis has added is dropped.
    pub fn give_back(mut self, subject: &Subject<'_>) {
        self.terms.rewind_to(&subject.program.terms);
        self.places.truncate(subject.program.variables.len());
        self.footprints.truncate(self.terms.count());
        subject.memo::<Spare>().0.lock().unwrap_or_else(PoisonError::into_inner).push(self);
    }
}
