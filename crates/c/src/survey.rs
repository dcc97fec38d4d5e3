//! What must be known of a definition before it is lowered: what it refers to, and how it jumps.

use quod_c_syntax::Program;
use quod_c_syntax::tree::*;
use quod_c_syntax::types::TypeId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mentions;

#[derive(Default)]
pub(crate) struct Survey {
    /// The functions that it calls by name, and the static objects that it names. Not resolved.
    pub uses: Vec<SymbolId>,
    /// The functions whose address it takes. Not resolved.
    pub addressed: Vec<SymbolId>,
    pub calls_indirectly: bool,
    /// The types that it converts pointers from and to, other than to pass them to the C library.
    pub conversions: FxHashSet<(TypeId, TypeId)>,
    /// The locals that are declared with no initialiser.
    pub uninitialised: FxHashSet<SymbolId>,
    /// The locals that may be read without their declaration having been completed.
    pub bypassed: FxHashSet<SymbolId>,
    /// False only if every return gives a value.
    pub may_return_nothing: bool,
    /// The variables that it may write by name. Not resolved.
    pub assigned: Vec<SymbolId>,
    /// The locals of its blocks.
    pub declared: Vec<SymbolId>,
}

/// The scope of a local, as a range of positions in the walk.
struct Extent {
    symbol: SymbolId,
    start: u32,
    end: u32,
    outer: Option<usize>,
}

struct Walker<'a> {
    tree: &'a Program,
    survey: Survey,
    labels: &'a [LabelId],
    position: u32,
    extents: Vec<Extent>,
    innermost: Option<usize>,
    label_extents: FxHashMap<LabelId, Option<usize>>,
    /// The first and last position that jumps to each label.
    jumps: FxHashMap<LabelId, (u32, u32)>,
    initialising: Vec<SymbolId>,
    /// Whether the innermost loop or switch has a `break`.
    breaks: bool,
}

impl Survey {
    pub fn of_statement(tree: &Program, statement: StmtId) -> Self {
        let mut walker = Walker::new(tree);
        walker.statement(statement);
        walker.survey
    }

    pub fn of(tree: &Program, symbol: SymbolId) -> Self {
        let mut walker = Walker::new(tree);
        if let Some(contract) = tree.acsl.contract(symbol) {
            let named = mentions::statics(tree, mentions::contract_terms(contract));
            // With no body, the contract says what it writes; it names all of that, or more.
            if matches!(tree[symbol].definition, Definition::None) {
                walker.survey.assigned.extend(&named);
            }
            walker.survey.uses.extend(named);
        }
        match &tree[symbol].definition {
            Definition::Function(function) => {
                walker.labels = &function.labels;
                walker.survey.may_return_nothing |= walker.statement(function.body);
                walker.mark_bypassed();
            }
            Definition::Initialized(values) => values.for_each_value(|e| walker.expression(e)),
            Definition::None | Definition::Zero => {}
        }
        walker.survey
    }
}

impl<'a> Walker<'a> {
    fn new(tree: &'a Program) -> Self {
        Self {
            tree,
            survey: Survey::default(),
            labels: &[],
            position: 0,
            extents: Vec::new(),
            innermost: None,
            label_extents: FxHashMap::default(),
            jumps: FxHashMap::default(),
            initialising: Vec::new(),
            breaks: false,
        }
    }

    /// Gives false only if control cannot run off the end of the statement.
    fn statement(&mut self, id: StmtId) -> bool {
        self.position += 1;
        let tree = self.tree;
        self.survey.uses.extend(mentions::statics(tree, mentions::statement_terms(tree, id)));
        match &tree[id].kind {
            StmtKind::Empty => {}
            &StmtKind::Expr(value) => {
                self.expression(value);
                if let ExprKind::Call { callee, .. } = tree[value].kind {
                    // A body might return in spite of the attribute.
                    return !tree.callee(callee).is_some_and(|callee| {
                        tree[callee].attributes.noreturn
                            && matches!(tree[callee].definition, Definition::None)
                    });
                }
            }
            StmtKind::Block(block) => return self.block(block, None),
            StmtKind::Declare { symbol, initializer } => {
                self.declare(*symbol, initializer.as_ref())
            }
            StmtKind::Bind(binding) => self.expression(binding.value),
            &StmtKind::If { condition, then, otherwise } => {
                self.expression(condition);
                return self.statement(then) | otherwise.is_none_or(|other| self.statement(other));
            }
            &StmtKind::While { condition, body } | &StmtKind::DoWhile { body, condition } => {
                return self.repetition(Some(condition), None, body);
            }
            &StmtKind::For { condition, step, body } => {
                return self.repetition(condition, step, body);
            }
            StmtKind::Switch { value, cases, default, body } => {
                self.expression(*value);
                cases.iter().map(|case| case.label).chain(*default).for_each(|to| self.jump(to));
                let (completes, breaks) = self.breakable(*body);
                return completes || breaks || default.is_none();
            }
            &StmtKind::Label(label) => _ = self.label_extents.insert(label, self.innermost),
            &StmtKind::Goto(label) => {
                self.jump(label);
                return false;
            }
            &StmtKind::ComputedGoto(pointer) => {
                self.expression(pointer);
                self.labels
                    .iter()
                    .filter(|&&to| tree[to].address_taken)
                    .for_each(|&to| self.jump(to));
                return false;
            }
            StmtKind::Break => {
                self.breaks = true;
                return false;
            }
            StmtKind::Continue => return false,
            &StmtKind::Return(value) => {
                match value {
                    Some(value) => self.expression(value),
                    None => self.survey.may_return_nothing = true,
                }
                return false;
            }
            StmtKind::Asm(asm) => {
                asm.outputs.iter().for_each(|output| self.assign(output.expr));
                asm.outputs.iter().chain(&asm.inputs).for_each(|o| self.expression(o.expr));
                asm.labels.iter().for_each(|&label| self.jump(label));
            }
        }
        true
    }

    fn block(&mut self, block: &Block, value: Option<ExprId>) -> bool {
        let outer = self.innermost;
        let mut is_reached = true;
        self.survey.declared.extend(&block.locals);
        for &statement in &block.statements {
            let has_label = self.label_extents.len();
            let completes = self.statement(statement);
            is_reached = completes && (is_reached || self.label_extents.len() > has_label);
        }
        value.into_iter().for_each(|value| self.expression(value));
        while let Some(index) = self.innermost.filter(|_| self.innermost != outer) {
            self.extents[index].end = self.position;
            self.innermost = self.extents[index].outer;
        }
        is_reached
    }

    fn declare(&mut self, symbol: SymbolId, initializer: Option<&Initializer>) {
        self.survey.uses.extend(self.tree[symbol].attributes.cleanup);
        self.initialising.push(symbol);
        match initializer {
            Some(initializer) => initializer.for_each_value(|value| self.expression(value)),
            None => _ = self.survey.uninitialised.insert(symbol),
        }
        self.initialising.pop();
        let start = self.position + 1;
        self.extents.push(Extent { symbol, start, end: start, outer: self.innermost });
        self.innermost = Some(self.extents.len() - 1);
    }

    fn repetition(
        &mut self,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    ) -> bool {
        condition.into_iter().chain(step).for_each(|value| self.expression(value));
        let is_endless =
            condition.is_none_or(|value| matches!(self.tree[value].kind, ExprKind::Int(1..)));
        self.breakable(body).1 || !is_endless
    }

    /// Whether `body` may complete, and whether it has a `break`.
    fn breakable(&mut self, body: StmtId) -> (bool, bool) {
        let outer = std::mem::replace(&mut self.breaks, false);
        let completes = self.statement(body);
        (completes, std::mem::replace(&mut self.breaks, outer))
    }

    fn jump(&mut self, label: LabelId) {
        self.jumps.entry(label).or_insert((self.position, 0)).1 = self.position;
    }

    fn mark_bypassed(&mut self) {
        for (label, &(first, last)) in &self.jumps {
            let mut next = self.label_extents.get(label).copied().flatten();
            while let Some(extent) = next.map(|index| &self.extents[index])
                && (first < extent.start || last > extent.end)
            {
                self.survey.bypassed.insert(extent.symbol);
                next = extent.outer;
            }
        }
    }

    fn assign(&mut self, place: ExprId) {
        if let ExprKind::Symbol(symbol) = self.tree[place].kind {
            self.survey.assigned.push(symbol);
        }
    }

    fn expression(&mut self, id: ExprId) {
        let tree = self.tree;
        if let ExprKind::Assign { target, .. } | ExprKind::Update { target, .. } = tree[id].kind {
            self.assign(target);
        }
        match &tree[id].kind {
            &ExprKind::Symbol(symbol) => match tree[symbol].storage {
                Storage::Function => self.survey.addressed.push(symbol),
                Storage::Static => self.survey.uses.push(symbol),
                _ if self.initialising.contains(&symbol) => _ = self.survey.bypassed.insert(symbol),
                _ => {}
            },
            ExprKind::Call { callee, arguments } => {
                match tree.callee(*callee) {
                    Some(function) => self.survey.uses.push(function),
                    None => {
                        self.survey.calls_indirectly = true;
                        self.expression(*callee);
                    }
                }
                let is_library = tree.callee(*callee).is_some_and(|id| tree[id].is_system);
                for &argument in arguments {
                    self.expression(match tree[argument].kind {
                        ExprKind::Convert { operand, .. } if is_library => operand,
                        _ => argument,
                    });
                }
            }
            &ExprKind::Convert {
                conversion: Conversion::Pointer | Conversion::PointerToInt,
                operand,
                ..
            } => {
                self.survey.conversions.insert((tree[operand].ty, tree[id].ty));
                self.expression(operand);
            }
            ExprKind::Statements { block, value } => _ = self.block(block, *value),
            kind => kind.for_each_operand(|operand| self.expression(operand)),
        }
    }
}
