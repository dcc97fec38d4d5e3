//! The loop statement of a site, and the names that can be used there.

use quod_c::Compiled;
use quod_c_syntax::Program;
use quod_c_syntax::tree::{Definition, StmtId, StmtKind, Storage, SymbolId};
use quod_ir::VariableId;

use crate::{Site, loops};

pub struct Scope<'a> {
    pub compiled: &'a Compiled,
    pub function: SymbolId,
    /// `None` for a whole function, and for a loop that is made of `goto`.
    pub statement: Option<StmtId>,
    /// The parameters and the automatic variables, innermost last.
    locals: Vec<SymbolId>,
}

/// Each loop, with the variables that are declared at it. Inner loops come first.
type Loops = Vec<(StmtId, Vec<SymbolId>)>;

impl<'a> Scope<'a> {
    pub fn at(compiled: &'a Compiled, (procedure, head): Site) -> Option<Self> {
        let (tree, program) = (&compiled.syntax, &compiled.program);
        let function = *compiled.origins.functions.get(&procedure)?;
        let Definition::Function(definition) = &tree[function].definition else { return None };
        let (mut locals, mut all) = (definition.parameters.clone(), Loops::new());
        let mut statement = None;
        if let Some(head) = head {
            gather(tree, definition.body, &mut locals, &mut all);
            let holds = |index: usize, code: quod_ir::Span| {
                let it = tree.sources.locate(tree[all[index].0].span);
                tree.sources.path(it.file) == program.sources.files[code.file].path
                    && ((it.line, it.column)..(it.end_line, it.end_column))
                        .contains(&(code.line, code.column))
            };
            let indices: Vec<_> = (0..all.len()).collect();
            match loops::statements(program, procedure, &indices, holds).get(&head) {
                Some(&index) => {
                    (statement, locals) = (Some(all[index].0), all.swap_remove(index).1)
                }
                // It can only be shown, so any local may be named.
                None => {
                    let own = compiled
                        .origins
                        .locals
                        .iter()
                        .filter(|it| program.variables[*it.0].owner == Some(procedure));
                    locals = own.map(|(_, local)| local.symbol).collect();
                    locals.sort_by_key(|symbol| symbol.index());
                }
            }
        }
        Some(Self { compiled, function, statement, locals })
    }

    /// The symbol of a variable, and whether the variable holds its address.
    pub fn symbol(&self, variable: VariableId) -> Option<(SymbolId, bool)> {
        let origins = &self.compiled.origins;
        let global = || origins.globals.iter().find(|it| it.0 == variable).map(|it| (it.1, false));
        origins.locals.get(&variable).map(|it| (it.symbol, it.is_in_memory)).or_else(global)
    }

    /// `None` if the name is hidden, or means something else.
    pub fn name_of(&self, symbol: SymbolId) -> Option<String> {
        let tree = &self.compiled.syntax;
        let name = tree[symbol].name;
        let is_visible = match self.locals.iter().rfind(|&&local| tree[local].name == name) {
            Some(&local) => local == symbol,
            None => tree[symbol].storage == Storage::Static,
        };
        (is_visible && !tree[name].starts_with('(')).then(|| tree[name].to_owned())
    }

    pub fn declares(&self, name: &str) -> bool {
        let tree = &self.compiled.syntax;
        let shared = tree
            .symbols()
            .filter(|(_, it)| matches!(it.storage, Storage::Static | Storage::Function));
        shared
            .map(|(id, _)| id)
            .chain(self.locals.iter().copied())
            .any(|id| &tree[tree[id].name] == name)
            || tree.acsl.functions.iter().any(|function| &tree[function.name] == name)
    }
}

fn gather(tree: &Program, statement: StmtId, locals: &mut Vec<SymbolId>, all: &mut Loops) {
    match &tree[statement].kind {
        StmtKind::Block(block) => {
            let outer = locals.len();
            block.statements.iter().for_each(|&inner| gather(tree, inner, locals, all));
            locals.truncate(outer);
        }
        &StmtKind::Declare { symbol, .. } => locals.push(symbol),
        &StmtKind::If { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise).for_each(|arm| gather(tree, arm, locals, all))
        }
        &StmtKind::Switch { body, .. } => gather(tree, body, locals, all),
        &StmtKind::While { body, .. }
        | &StmtKind::DoWhile { body, .. }
        | &StmtKind::For { body, .. } => {
            gather(tree, body, locals, all);
            all.push((statement, locals.clone()));
        }
        _ => {}
    }
}
