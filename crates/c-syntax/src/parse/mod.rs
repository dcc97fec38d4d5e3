//! The grammar of C, by recursive descent. One pass: each construct is handed to
//! [`typing`](crate::typing) as soon as it is read.

mod acsl;
mod asm;
mod attribute;
mod builtin;
mod cbmc;
mod cursor;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod function;
mod initializer;
mod jump;
mod primary;
mod record;
mod specifier;
mod statement;

use rustc_hash::FxHashMap;

pub(crate) use acsl::Shared;
pub(crate) use attribute::Attributes;
pub(crate) use specifier::{Specifiers, StorageClass};

use crate::lex::{Dialect, Pragmas, Tok};
use crate::load::Loaded;
use crate::tree::*;
use crate::types::{RecordId, TypeId};
use crate::typing::{Linked, Meaning, Scopes};
use crate::{Error, Name, Options, Program};

pub(crate) type Result<T> = std::result::Result<T, Box<Error>>;

/// The state of one translation unit.
pub(crate) struct Parser<'a> {
    pub program: &'a mut Program,
    pub options: &'a Options,
    pub dialect: Dialect,
    pub unit: UnitId,
    /// The index of the next token.
    pub at: u32,
    first_token: u32,
    pragmas: Pragmas,
    nesting: u32,
    chain: u32,

    pub scopes: Scopes,
    /// The symbols with linkage, whether or not a declaration of them is in scope.
    pub linked: FxHashMap<Name, Linked>,
    /// The height of each expression's tree, from `first_expr` on.
    pub heights: Vec<u32>,
    pub first_expr: usize,
    /// The initial values of automatic `const` variables, which a static initialiser may use.
    pub const_values: FxHashMap<SymbolId, ExprId>,
    /// The array lengths that the declaration or type name being read must evaluate.
    pub bindings: Vec<Binding>,
    /// The automatic objects of the open blocks, outermost first.
    pub locals: Vec<SymbolId>,
    pub context: Context,
    function: Option<function::Body>,
    /// The records whose members are being read.
    open_records: Vec<RecordId>,
    va_list: Option<TypeId>,
    logic: acsl::Logic,
    contracts: Vec<cbmc::Contract>,
    shared: &'a mut Shared,
}

/// What surrounds the construct being read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// In the operand of `sizeof` or its like.
    pub is_unevaluated: bool,
    pub in_static_initializer: bool,
    pub in_parameters: bool,
    pub is_ghost: bool,
}

/// Adds the translation unit that was loaded to `program`.
pub(crate) fn unit(
    program: &mut Program,
    loaded: Loaded,
    options: &Options,
    shared: &mut Shared,
) -> std::result::Result<(), Error> {
    let Loaded { file, first_token, pragmas, annotations } = loaded;
    let unit = Unit { file, symbols: Vec::new(), assembly: Vec::new(), annotations };
    let mut parser = Parser {
        unit: UnitId::push(&mut program.units, unit),
        first_expr: program.exprs.len(),
        program,
        options,
        dialect: Dialect::new(options.standard.as_deref()),
        at: first_token,
        first_token,
        pragmas,
        nesting: 0,
        chain: 0,
        scopes: Scopes::default(),
        linked: FxHashMap::default(),
        heights: Vec::new(),
        const_values: FxHashMap::default(),
        bindings: Vec::new(),
        locals: Vec::new(),
        context: Context::default(),
        function: None,
        open_records: Vec::new(),
        va_list: None,
        logic: acsl::Logic::default(),
        contracts: Vec::new(),
        shared,
    };
    parser.translation_unit().map_err(|error| *error)
}

impl Parser<'_> {
    fn translation_unit(&mut self) -> Result<()> {
        use crate::types::IntKind::{Int128, UInt128};
        if self.program.target().has_int128 {
            for (name, kind) in [("__int128_t", Int128), ("__uint128_t", UInt128)] {
                let name = self.program.names.intern(name.as_bytes());
                self.scopes.declare(name, Meaning::Typedef(TypeId::int(kind)));
            }
        }
        let (size, difference) =
            (self.program.target().size_type, self.program.target().ptrdiff_type);
        for (name, kind) in
            [("size_t", size), ("ssize_t", difference), ("bool", crate::types::IntKind::Bool)]
        {
            let name = self.program.names.intern(format!("__CPROVER_{name}").as_bytes());
            self.scopes.declare(name, Meaning::Typedef(TypeId::int(kind)));
        }
        self.external_declarations(Tok::End)?;
        self.define_wrappers()?;
        self.link_contracts();
        for (name, target) in std::mem::take(&mut self.pragmas.weak) {
            if let Some(linked) = self.linked.get(&name) {
                let attributes = &mut self.program.symbols[linked.symbol.index()].attributes;
                attributes.weak = true;
                attributes.alias = target.or(attributes.alias);
            }
        }
        self.complete_tentative_definitions()
    }

    fn external_declarations(&mut self, end: Tok) -> Result<()> {
        loop {
            match self.peek() {
                next if next == end => return Ok(()),
                Tok::Semicolon | Tok::Extension => _ = self.bump(),
                Tok::AnnotationOpen => self.global_annotation()?,
                Tok::GhostOpen => {
                    self.ghost(|parser| parser.external_declarations(Tok::GhostClose))?
                }
                Tok::Asm => {
                    let start = self.at;
                    self.asm()?;
                    let span = self.span_from(start);
                    self.program.units[self.unit.index()].assembly.push(span);
                }
                _ if self.skip_logic_ghost()? => {}
                _ => self.declaration(&mut Vec::new())?,
            }
        }
    }

    pub fn in_function(&self) -> bool {
        self.function.is_some()
    }

    /// Runs `parse` in `context`.
    fn within<T>(
        &mut self,
        context: Context,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = parse(self);
        self.context = outer;
        result
    }

    /// Runs `parse` on an operand that is left out of the tree, and so are the labels in it.
    fn unevaluated<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let first_label = self.program.labels.len();
        let result = self.within(Context { is_unevaluated: true, ..self.context }, parse);
        if let Some(function) = &mut self.function {
            function.labels.forget_placed_since(first_label);
        }
        result
    }
}
