//! Interned identifiers.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ids::id;

id! {
    /// An identifier; equal spellings have equal names, across translation units.
    Name
}

#[derive(Debug, Default)]
pub struct Names {
    spellings: Vec<Arc<str>>,
    index: FxHashMap<Arc<[u8]>, Name>,
}

impl Names {
    pub(crate) fn intern(&mut self, spelling: &[u8]) -> Name {
        if let Some(&name) = self.index.get(spelling) {
            return name;
        }
        let text: Arc<str> = String::from_utf8_lossy(spelling).into();
        let name = Name::push(&mut self.spellings, text.clone());
        self.index.insert(text.into(), name);
        name
    }

    /// The name with this spelling, if the program holds one.
    pub fn find(&self, spelling: &str) -> Option<Name> {
        self.index.get(spelling.as_bytes()).copied()
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.spellings[name.index()]
    }
}
