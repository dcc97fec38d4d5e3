//! Names for types, in code that comes after the user's.

use quod_c_syntax::Program as Tree;
use quod_c_syntax::tree::{Definition, Storage};
use quod_c_syntax::types::{TypeId, TypeKind};
use rustc_hash::FxHashMap;

const ANONYMOUS: [&str; 3] = ["struct <anonymous>", "union <anonymous>", "enum <anonymous>"];

pub struct TypeNames<'a> {
    tree: &'a Tree,
    /// The `typedef` names that declarations use for types with no tag.
    typedefs: FxHashMap<TypeId, String>,
}

impl<'a> TypeNames<'a> {
    pub fn of(tree: &'a Tree) -> Self {
        let mut names = Self { tree, typedefs: FxHashMap::default() };
        let functions = tree.symbols().filter_map(|(_, symbol)| match &symbol.definition {
            Definition::Function(function) if !symbol.is_system => Some(&function.parameters),
            _ => None,
        });
        for symbol in
            functions.flatten().map(|&id| &tree[id]).filter(|it| it.storage == Storage::Parameter)
        {
            let base = names.base(symbol.ty);
            let mut before = std::iter::successors(tree.sources.token_before(symbol.span), |it| {
                tree.sources.token_before(it.0)
            });
            let is_qualifier = |word: &[u8]| {
                [&b"const"[..], b"volatile", b"restrict", b"__restrict"].contains(&word)
            };
            let mut stars = 0;
            let word = before.find(|&(_, word)| {
                if word == b"*" {
                    stars += 1;
                }
                word != b"*" && !is_qualifier(word)
            });
            // The name is that of the base only if the declarator has all the pointers.
            let depth =
                std::iter::successors(tree.types.pointee(symbol.ty), |&it| tree.types.pointee(it))
                    .count();
            let word = word
                .map(|it| String::from_utf8_lossy(it.1))
                .filter(|it| it.starts_with(|c: char| c == '_' || c.is_alphabetic()));
            if let Some(word) = word.filter(|_| stars == depth) {
                names.typedefs.entry(base).or_insert_with(|| word.into());
            }
        }
        names
    }

    fn base(&self, mut ty: TypeId) -> TypeId {
        while let TypeKind::Pointer(inner) | TypeKind::Array(inner, _) = self.tree.types.kind(ty) {
            ty = inner;
        }
        self.tree.types.unqualified(ty)
    }

    /// A declaration of `name`; with no name, the type. `None` if the type cannot be named.
    pub fn declaration(&self, ty: TypeId, name: &str) -> Option<String> {
        let (types, base) = (&self.tree.types, self.base(ty));
        let mut text = types.declaration(ty, name, &self.tree.names);
        if let Some(anonymous) = ANONYMOUS.iter().find(|&it| text.contains(it)) {
            let integer = types
                .integer(base)
                .map(|it| crate::reproducer::scalar_type(crate::shape::Shape::Int(it)));
            text = text.replacen(anonymous, self.typedefs.get(&base).or(integer.as_ref())?, 1);
        }
        (!text.contains(['<', ':']) && !text.contains("[*]")).then_some(text)
    }

    /// Whether two pointer types differ only in qualifiers.
    pub fn points_to_same(&self, a: TypeId, b: TypeId) -> bool {
        let pointee = |ty| self.tree.types.pointee(ty).map(|it| self.tree.types.unqualified(it));
        pointee(a) == pointee(b)
    }
}
