//! What names and tags mean at the current point.

use crate::tree::SymbolId;
use crate::types::TypeId;
use crate::{Name, Span};

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Symbol(SymbolId),
    /// A parameter that has no symbol yet. Those of prototypes seldom need one.
    Parameter(TypeId, Span),
    Typedef(TypeId),
    Enumerator(i128, TypeId),
}

/// One declaration. A tag means its type, as a typedef does.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    /// Twice the name's index, plus one for a tag.
    key: usize,
    meaning: Meaning,
    /// The position of the declaration that it hides.
    hidden: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Scopes {
    /// The declarations of the open scopes, outermost first.
    declared: Vec<Declared>,
    /// By key, the position of the visible declaration.
    visible: Vec<Option<u32>>,
    /// Where each scope within the file's starts.
    starts: Vec<usize>,
}

fn key(name: Name) -> usize {
    name.index() * 2
}

fn tag_type(meaning: Meaning) -> Option<TypeId> {
    if let Meaning::Typedef(ty) = meaning { Some(ty) } else { None }
}

impl Scopes {
    pub fn open(&mut self) {
        self.starts.push(self.declared.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        for declared in self.declared.drain(start..).rev() {
            self.visible[declared.key] = declared.hidden;
        }
    }

    /// Closes a scope, and gives what `reopen` needs to open it again.
    pub fn close_keeping(&mut self) -> Vec<Declared> {
        let kept = self.declared[self.innermost_start()..].to_vec();
        self.close();
        kept
    }

    pub fn reopen(&mut self, kept: Vec<Declared>) {
        self.open();
        kept.into_iter().for_each(|declared| self.insert(declared.key, declared.meaning));
    }

    pub fn lookup(&self, name: Name) -> Option<Meaning> {
        self.find(key(name), 0)
    }

    /// All the meanings of `name`: the visible one, then each that the last hides.
    pub fn meanings(&self, name: Name) -> impl Iterator<Item = Meaning> {
        let visible = self.visible.get(key(name)).copied().flatten();
        std::iter::successors(visible, |&position| self.declared[position as usize].hidden)
            .map(|position| self.declared[position as usize].meaning)
    }

    /// The meaning of `name`, if the innermost scope declares it.
    pub fn innermost(&self, name: Name) -> Option<Meaning> {
        self.find(key(name), self.innermost_start())
    }

    pub fn declare(&mut self, name: Name, meaning: Meaning) {
        self.insert(key(name), meaning);
    }

    /// Changes the meaning of the visible declaration, if there is one.
    pub fn redefine(&mut self, name: Name, meaning: Meaning) {
        if let Some(&Some(position)) = self.visible.get(key(name)) {
            self.declared[position as usize].meaning = meaning;
        }
    }

    pub fn lookup_tag(&self, tag: Name) -> Option<TypeId> {
        self.find(key(tag) + 1, 0).and_then(tag_type)
    }

    pub fn innermost_tag(&self, tag: Name) -> Option<TypeId> {
        self.find(key(tag) + 1, self.innermost_start()).and_then(tag_type)
    }

    pub fn declare_tag(&mut self, tag: Name, ty: TypeId) {
        self.insert(key(tag) + 1, Meaning::Typedef(ty));
    }

    fn innermost_start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    fn find(&self, key: usize, from: usize) -> Option<Meaning> {
        let position = (*self.visible.get(key)?)? as usize;
        (position >= from).then(|| self.declared[position].meaning)
    }

    fn insert(&mut self, key: usize, meaning: Meaning) {
        if self.visible.len() <= key {
            self.visible.resize(key + 1, None);
        }
        let hidden = self.visible[key].replace(self.declared.len() as u32);
        self.declared.push(Declared { key, meaning, hidden });
    }
}
