//! Types as C spells them.

use super::*;
use crate::{Name, Names};

/// Typedefs can describe a type whose spelling is exponentially long.
const MAX_PARAMETER_DEPTH: u32 = 3;

impl Types {
    /// The type name, such as `const char *`.
    pub fn display(&self, ty: TypeId, names: &Names) -> String {
        self.declaration(ty, "", names)
    }

    /// A declaration of `name` with this type, such as `int (*name)[3]`.
    pub fn declaration(&self, ty: TypeId, name: &str, names: &Names) -> String {
        self.spell(ty, name.to_owned(), names, 0)
    }

    fn spell(&self, mut ty: TypeId, mut inner: String, names: &Names, depth: u32) -> String {
        let tagged = |keyword: &str, tag: Option<Name>| {
            format!("{keyword} {}", tag.map_or("<anonymous>", |tag| &names[tag]))
        };
        let base = loop {
            match self.kind(ty) {
                TypeKind::Pointer(pointee) => {
                    inner = format!("*{}{inner}", spell_qualifiers(self.qualifiers(ty)));
                    if self.is_array(pointee) || self.is_function(pointee) {
                        inner = format!("({})", inner.trim_end());
                    }
                    ty = pointee;
                }
                TypeKind::Array(element, length) => {
                    inner += &match length {
                        ArrayLength::Fixed(length) => format!("[{length}]"),
                        ArrayLength::Unknown => "[]".to_owned(),
                        ArrayLength::Variable(_) | ArrayLength::Unspecified => "[*]".to_owned(),
                    };
                    ty = element;
                }
                TypeKind::Function(id) => {
                    let signature = &self.signatures[id.index()];
                    inner += &format!("({})", self.spell_parameters(signature, names, depth));
                    ty = signature.result;
                }
                TypeKind::Void => break "void".to_owned(),
                TypeKind::Int(kind) => break INT_NAMES[kind as usize].to_owned(),
                TypeKind::Float(kind) => break FLOAT_NAMES[kind as usize].to_owned(),
                TypeKind::BitInt(Integer { bits, signed }) => {
                    break format!("{}:{bits}", if signed { "signed" } else { "unsigned" });
                }
                TypeKind::Complex(part) => break format!("_Complex {}", self.display(part, names)),
                TypeKind::Vector(element, size) => {
                    let element = self.display(element, names);
                    break format!("{element} __attribute__((vector_size({size})))");
                }
                TypeKind::Enum(id) => break tagged("enum", self.enumeration(id).tag),
                TypeKind::Record(id) => {
                    let record = self.record(id);
                    break tagged(if record.is_union { "union" } else { "struct" }, record.tag);
                }
            }
        };
        format!("{}{base} {inner}", spell_qualifiers(self.qualifiers(ty))).trim_end().to_owned()
    }

    fn spell_parameters(&self, signature: &Signature, names: &Names, depth: u32) -> String {
        if depth == MAX_PARAMETER_DEPTH || !signature.has_prototype {
            return String::new();
        }
        let spell = |&ty| self.spell(ty, String::new(), names, depth + 1);
        let mut parts: Vec<_> = signature.parameters.iter().map(spell).collect();
        if signature.variadic {
            parts.push("...".to_owned());
        }
        if parts.is_empty() { "void".to_owned() } else { parts.join(", ") }
    }
}

fn spell_qualifiers(qualifiers: Qualifiers) -> String {
    [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ]
    .into_iter()
    .filter_map(|(qualifier, word)| qualifiers.contains(qualifier).then_some(word))
    .collect()
}

const INT_NAMES: [&str; IntKind::ALL.len()] = [
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "__int128",
    "unsigned __int128",
];

const FLOAT_NAMES: [&str; FloatKind::ALL.len()] = [
    "_Float16",
    "float",
    "_Float32",
    "_Float32x",
    "double",
    "_Float64",
    "_Float64x",
    "long double",
    "_Float128",
];
