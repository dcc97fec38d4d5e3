//! The procedure being built: its blocks, variables and statements.

use std::rc::Rc;

use quod_c_syntax::Span;
use quod_c_syntax::tree::{ExprId, LabelId, SymbolId};
use quod_ir::*;
use quod_logic::{Kind, Sort, Term};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::function::{ModelCall, Returning};
use super::locals::Local;
use super::scope::{Scopes, Target};
use crate::Source;
use crate::shape::Shape;
use crate::survey::Survey;

pub(super) struct Frame<'a> {
    pub procedure: ProcedureId,
    /// The user's function that its checks belong to.
    pub function: &'a str,
    /// For a library model, the user's call that it was cloned for.
    pub model: Option<ModelCall<'a>>,
    /// Static initialisers are evaluated by the compiler, and have no run-time checks.
    pub is_unchecked: bool,
    pub blocks: Vec<Block>,
    pub current: BlockId,
    /// The source of the statements being emitted.
    pub span: Option<Span>,
    pub survey: Rc<Survey>,
    pub locals: FxHashMap<SymbolId, Local>,
    pub scopes: Scopes<'a>,
    pub labels: &'a [LabelId],
    pub break_target: Option<Target>,
    pub continue_target: Option<Target>,
    pub returning: Returning,
    /// The buffer that holds a variadic function's extra arguments.
    pub extra_arguments: Option<Term>,
    /// The objects that end with the full expressions being lowered.
    pub temporaries: Vec<Term>,
    pub effects: FxHashMap<ExprId, super::order::Effects>,
    pub notes: super::acsl::Notes<'a>,
}

fn empty_block() -> Block {
    Block { statements: Vec::new(), exit: Exit::Stop(None), span: None }
}

impl<'a> Frame<'a> {
    pub fn new(procedure: ProcedureId, function: &'a str) -> Self {
        Self {
            procedure,
            function,
            model: None,
            is_unchecked: false,
            blocks: vec![empty_block()],
            current: BlockId::START,
            span: None,
            survey: Rc::default(),
            locals: FxHashMap::default(),
            scopes: Scopes::default(),
            labels: &[],
            break_target: None,
            continue_target: None,
            returning: Returning::default(),
            extra_arguments: None,
            temporaries: Vec::new(),
            effects: FxHashMap::default(),
            notes: Default::default(),
        }
    }
}

impl<'a> Lowerer<'a> {
    /// A procedure with no body yet. A name that is taken gets a number.
    pub fn new_procedure(&mut self, name: &str) -> ProcedureId {
        let count = self.procedure_names.entry(name.to_owned()).or_default();
        *count += 1;
        self.program.procedures.push(Procedure {
            name: if *count == 1 { name.to_owned() } else { format!("{name}.{count}") },
            function: None,
            span: None,
            parameters: Vec::new(),
            result: None,
            blocks: Table::default(),
        })
    }

    /// Gives `frame`'s procedure the blocks that `fill` makes.
    pub fn build(&mut self, frame: Frame<'a>, fill: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.frame, frame);
        fill(self);
        self.forget_bypassed_states();
        let frame = std::mem::replace(&mut self.frame, outer);
        self.program.procedures[frame.procedure].blocks = frame.blocks.into_iter().collect();
    }

    /// Until it is given an exit, it aborts.
    pub fn new_block(&mut self) -> BlockId {
        self.frame.blocks.push(empty_block());
        BlockId(self.frame.blocks.len() as u32 - 1)
    }

    /// Whether `block` is the newest, is current and has nothing in it.
    pub fn is_untouched(&self, block: BlockId) -> bool {
        self.frame.current == block
            && block.index() + 1 == self.frame.blocks.len()
            && self.frame.blocks[block.index()].statements.is_empty()
    }

    pub fn emit(&mut self, action: Action) {
        self.check_frame(&action);
        let new = action.target().filter(|_| matches!(action, Action::Allocate { .. }));
        let span = self.current_span();
        self.frame.blocks[self.frame.current.index()].statements.push(Statement { action, span });
        new.into_iter().for_each(|new| self.may_watch(new));
    }

    /// Runs `emit` with no source span: for bookkeeping, which traces do not show.
    pub fn silently(&mut self, emit: impl FnOnce(&mut Self)) {
        let span = self.frame.span.take();
        emit(self);
        self.frame.span = span;
    }

    pub fn set_exit(&mut self, block: BlockId, exit: Exit) {
        let span = self.current_span();
        let block = &mut self.frame.blocks[block.index()];
        (block.exit, block.span) = (exit, span);
    }

    /// Ends the current block. What follows is dead until something jumps there.
    pub fn finish(&mut self, exit: Exit) {
        self.set_exit(self.frame.current, exit);
        self.frame.current = self.new_block();
    }

    /// Joins `from` to `to`, by an edge that is no step of the source.
    pub fn connect(&mut self, from: BlockId, to: BlockId) {
        self.frame.blocks[from.index()].exit = Exit::Goto(to);
    }

    /// Goes on in `block`.
    pub fn fall_into(&mut self, block: BlockId) {
        self.connect(self.frame.current, block);
        self.frame.current = block;
    }

    pub fn set_branch(
        &mut self,
        from: BlockId,
        condition: Term,
        then: BlockId,
        otherwise: BlockId,
    ) {
        let exit = match condition {
            Term::TRUE => Exit::Goto(then),
            Term::FALSE => Exit::Goto(otherwise),
            _ => Exit::Branch { condition, then, otherwise },
        };
        self.set_exit(from, exit);
    }

    /// Jumps to `target` if `condition` holds, and otherwise goes on.
    pub fn leave_if(&mut self, condition: Term, target: BlockId) {
        if condition != Term::FALSE {
            let next = self.new_block();
            self.set_branch(self.frame.current, condition, target, next);
            self.frame.current = next;
        }
    }

    /// Emits what `then` does, under a condition.
    pub fn when(&mut self, condition: Term, then: impl FnOnce(&mut Self)) {
        match condition {
            Term::FALSE => {}
            Term::TRUE => then(self),
            _ => {
                let after = self.new_block();
                self.leave_if(self.terms.not(condition), after);
                then(self);
                self.fall_into(after);
            }
        }
    }

    pub fn variable(
        &mut self,
        name: &str,
        sort: Sort,
        shown: Option<Representation>,
    ) -> VariableId {
        let owner = Some(self.frame.procedure);
        self.program.variables.push(Variable { name: name.to_owned(), sort, owner, shown })
    }

    pub fn named_variable(&mut self, name: &str, shape: Shape) -> VariableId {
        self.variable(name, self.sort(shape), Some(shape.representation()))
    }

    pub fn temporary(&mut self, sort: Sort) -> VariableId {
        self.variable("t", sort, None)
    }

    pub fn read(&self, variable: VariableId) -> Term {
        self.terms.symbol(variable.into(), self.program.variables[variable].sort)
    }

    pub fn assign(&mut self, target: VariableId, value: Term) {
        self.emit(Action::Assign { target, value });
    }

    /// The result of an action that writes a fresh temporary.
    pub fn compute(&mut self, sort: Sort, action: impl FnOnce(VariableId) -> Action) -> Term {
        let target = self.temporary(sort);
        self.emit(action(target));
        self.read(target)
    }

    /// The present value of `term`, in a form that no later statement changes.
    pub fn snapshot(&mut self, value: Term) -> Term {
        match self.terms.kind(value) {
            Kind::Const(_) => value,
            Kind::Symbol(symbol) if self.program.variables[symbol.into()].shown.is_none() => value,
            _ => self.compute(self.terms.sort(value), |target| Action::Assign { target, value }),
        }
    }

    pub fn input(&mut self, name: &str, origin: Origin, shape: Shape, source: Source) -> InputId {
        let span = source.span.map(|span| self.span_id(span));
        self.origins.inputs.push(source);
        let shown = shape.representation();
        self.program.inputs.push(Input { name: name.to_owned(), origin, shown, span })
    }

    /// Any scalar of this shape. A pointer is any address, or is wild if it is unwritten.
    pub fn arbitrary(&mut self, shape: Shape, input: InputId) -> Term {
        let sort = match shape {
            Shape::Bool => Sort::Bool,
            _ => Sort::bits(self.sort(shape).width()),
        };
        let bits = self.compute(sort, |target| Action::Havoc { target, input });
        match shape {
            Shape::Bool => self.terms.bool_to_bits(bits, 8),
            Shape::Pointer if self.program.inputs[input].origin == Origin::Unwritten => {
                wild_pointer(self.terms, bits)
            }
            Shape::Pointer => self.pointer_at(bits),
            _ => bits,
        }
    }

    /// Gives a scalar variable any value, as [`Self::arbitrary`] does.
    pub fn havoc(&mut self, target: VariableId, shape: Shape, input: InputId) {
        if matches!(shape, Shape::Bool | Shape::Pointer) {
            let value = self.arbitrary(shape, input);
            self.assign(target, value);
        } else {
            self.emit(Action::Havoc { target, input });
        }
    }

    pub fn stack_site(&mut self, name: &str, fill: Fill, align: u64, source: Source) -> SiteId {
        let span = source.span.map(|span| self.span_id(span));
        self.origins.sites.push(source);
        let (name, storage) = (name.to_owned(), Storage::Stack);
        self.program.sites.push(Site { name, span, storage, fill, align, leak: None })
    }

    pub fn allocate(&mut self, site: SiteId, size: Term) -> Term {
        self.compute(self.sort(Shape::Pointer), |target| Action::Allocate { target, size, site })
    }

    /// An unnamed object that ends with the current full expression.
    pub fn temporary_object(&mut self, size: u64, align: u64, fill: Fill) -> Term {
        let source = Source { symbol: None, span: self.frame.span.map(|span| self.blame(span)) };
        let site = self.stack_site("(temporary)", fill, align, source);
        let object = self.allocate(site, self.size(size));
        self.frame.temporaries.push(object);
        object
    }

    pub fn sort(&self, shape: Shape) -> Sort {
        shape.sort(self.width)
    }

    pub fn size(&self, bytes: u64) -> Term {
        self.terms.bits(self.width, bytes.into())
    }

    pub fn zero(&self, shape: Shape) -> Term {
        self.terms.constant(self.sort(shape), 0)
    }

    pub fn null(&self) -> Term {
        self.zero(Shape::Pointer)
    }
}
