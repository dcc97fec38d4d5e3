//! Defines the hooks, and puts their calls into the copy of the source.

use quod_c_syntax::tree::*;
use quod_c_syntax::{Edit, Span};

use super::site::{self, definition};
use super::{Point, Writer};
use crate::reproducer::text;

const DECLARATIONS: &str = "char quod_enter(void);\nvoid quod_return(char *);\n\
                            int quod_round(int, int);\nextern int quod_is_inner;\n";

/// The frame that holds what is saved at a point.
pub(super) fn frame_of(point: Point) -> &'static str {
    if point == Point::Init { "quod_frames" } else { "quod_frame" }
}

/// A function that is called as one of the user's is, and needs none of the user's declarations.
pub(super) struct Likeness {
    pub result: String,
    pub parameters: String,
    /// The call that passes its arguments on to the function at `quod_next`.
    pub call: String,
}

impl Writer<'_> {
    pub(super) fn place_hooks(&mut self) {
        if !self.logic.is_used() {
            return;
        }
        self.declarations += DECLARATIONS;
        let mut hooks = String::new();
        for (&point, hook) in &self.logic.hooks {
            let head = format!("int quod_hook_{}(void **quod_at)", hook.number);
            let copy = hook
                .copy
                .map(|slot| format!("    quod_copy_memory(&{}[{slot}]);\n", frame_of(point)));
            hooks += &format!(
                "{head} {{\n{}{}    return 0;\n}}\n\n",
                copy.unwrap_or_default(),
                hook.code
            );
            self.declarations += &format!("{head};\n");
        }
        for function in self.logic.framed.clone() {
            self.add_prologue(function);
        }
        let mut loops = Vec::new();
        for point in self.logic.hooks.keys().copied().collect::<Vec<_>>() {
            let call = self.hook_call(point);
            match point {
                Point::Init => self.setup.insert_str(0, &format!("    {call};\n")),
                Point::Exit(_) => self.watch_exit(&call),
                Point::Call(expr, callee) => self.divert(expr, callee, &call),
                Point::Before(statement) => {
                    self.edit(self.tree[statement].span, format!("{call}; "), "")
                }
                Point::After(statement) => {
                    self.edit(self.tree[statement].span, "", format!(" {call};"))
                }
                Point::At(statement) => match self.tree[statement] {
                    Stmt { kind: StmtKind::Label(label), span } => {
                        self.edit(span, "", format!(": {call}; quod_label_{}", label.index()))
                    }
                    Stmt { span, .. } => self.edit(span, format!(" {call}; "), ""),
                },
                Point::Entry(it) | Point::Latch(it) | Point::Head(it) | Point::Current(it) => {
                    if !loops.contains(&it) {
                        loops.push(it);
                        self.watch_loop(it);
                    }
                }
                Point::Start(_) | Point::End(_) | Point::Stub(_) | Point::Lemma => {}
            }
        }
        let logic = &self.logic;
        self.definitions += &format!("{}\n{hooks}{}", logic.prototypes, logic.code);
    }

    fn edit(&mut self, span: Span, before: impl Into<String>, after: impl Into<String>) {
        self.edits.push(Edit { span, before: before.into(), after: after.into() });
    }

    /// An `int` expression, which does nothing if there is no hook at the point.
    pub(super) fn hook_call(&self, point: Point) -> String {
        match self.logic.hooks.get(&point) {
            None => "0".into(),
            Some(hook) if hook.addresses.is_empty() => format!("quod_hook_{}(0)", hook.number),
            Some(hook) => {
                format!("quod_hook_{}((void *[]){{{}}})", hook.number, hook.addresses.join(", "))
            }
        }
    }

    /// To see its own end, with its arguments as they were, a function calls itself once.
    fn add_prologue(&mut self, id: SymbolId) {
        let (tree, name) = (self.tree, self.name(id));
        let function = definition(tree, id).expect("an annotation is in it");
        let signature = tree.types.signature(tree[id].ty).expect("it is a function");
        let (start, end) = (self.hook_call(Point::Start(id)), self.hook_call(Point::End(id)));
        let mut code = format!(
            " char quod_frame __attribute__((cleanup(quod_return))) = quod_enter(); {start};"
        );
        let arguments: Vec<_> = function.parameters.iter().map(|&it| self.name(it)).collect();
        let call = format!("{name}({})", arguments.join(", "));
        let can_call =
            !signature.variadic && arguments.iter().all(|&it| it != name && !it.starts_with('('));
        if end != "0" && can_call {
            let rest = match tree.types.is_void(signature.result) {
                true => format!("{call}; {end}; return;"),
                false => format!("__auto_type quod_result = {call}; {end}; return quod_result;"),
            };
            code = format!(
                " if (!quod_is_inner) {{{code} quod_is_inner = 1; {rest} }} quod_is_inner = 0;"
            );
        } else if end != "0" {
            let place = self.place(self.check.span);
            self.notes.push(format!(
                "it does not see the end of `{name}`: look at {place} in a debugger"
            ));
        }
        self.edit(tree[function.body].span.start(), "", code);
    }

    fn watch_exit(&mut self, call: &str) {
        self.logic.prototypes += "static int quod_exit_status;\n";
        self.logic.code += &format!(
            "static void quod_exiting(int quod_status, void *quod_unused) {{\n    \
             quod_exit_status = quod_status;\n    \
             for (; quod_frame > quod_frames; quod_frame -= QUOD_SLOTS) {call};\n}}\n\n"
        );
        self.setup += "    quod_on_exit(quod_exiting, 0);\n";
    }

    fn watch_loop(&mut self, statement: StmtId) {
        let (tree, slot) = (self.tree, self.logic.slot());
        let points = [Point::Entry, Point::Latch, Point::Head, Point::Current];
        let [entry, latch, head, current] = points.map(|point| self.hook_call(point(statement)));
        let calls = format!("quod_round({slot}, 0) ? {entry} : {latch}, {head}, {current}");
        self.edit(tree[statement].span, format!("{{ quod_round({slot}, 1); "), " }");
        match tree[statement].kind {
            StmtKind::While { condition, .. }
            | StmtKind::For { condition: Some(condition), .. } => {
                self.edit(tree[condition].span, format!("({calls}, ("), "))")
            }
            ref kind => {
                let body = site::loop_body(kind).expect("it is a loop");
                self.edit(tree[body].span, format!("{{ {calls}; "), " }")
            }
        }
    }

    pub(super) fn likeness(&mut self, function: SymbolId) -> Likeness {
        /// How many words of the arguments for a `...` are passed on.
        const EXTRA: usize = 12;
        let tree = self.tree;
        let signature = tree.types.signature(tree[function].ty).expect("it is a function");
        let mut name_type = |ty| {
            let name = format!("quod_like_{}", self.logic.prototypes.len());
            self.logic.prototypes += &format!("typedef {} {name};\n", text::passed_type(tree, ty));
            name
        };
        let result = name_type(signature.result);
        let named: Vec<_> = match definition(tree, function).filter(|_| !signature.has_prototype) {
            Some(old_style) => old_style
                .parameters
                .iter()
                .map(|&it| name_type(tree.types.promoted_argument(tree[it].ty)))
                .collect(),
            None => signature.parameters.iter().map(|&ty| name_type(ty)).collect(),
        };
        let extra = std::iter::repeat_n("long", if signature.variadic { EXTRA } else { 0 });
        let (parameters, arguments): (Vec<_>, Vec<_>) =
            (named.iter().map(String::as_str).chain(extra).enumerate())
                .map(|(index, ty)| (format!("{ty} quod_{index}"), format!("quod_{index}")))
                .unzip();
        let types = named.join(", ") + if signature.variadic { ", ..." } else { "" };
        let call = format!("(({result} (*)({types}))quod_next)({})", arguments.join(", "));
        Likeness { result, parameters: parameters.join(", "), call }
    }

    /// Sends one call through a function that calls the hook first, when it is a call of `callee`.
    fn divert(&mut self, call: ExprId, callee: SymbolId, hook: &str) {
        let ExprKind::Call { callee: pointer, .. } = self.tree[call].kind else { return };
        let (Likeness { result, parameters, call }, target) =
            (self.likeness(callee), self.static_address(callee));
        let name = format!("quod_divert_{}_{}", pointer.index(), callee.index());
        self.logic.code += &format!(
            "static {result} {name}_to({parameters}) {{\n    void *quod_next = {target};\n    {hook};\n    return {call};\n}}\n\n\
             void *{name}(void *quod_callee) {{\n    return quod_callee == (void *){target} ? (void *){name}_to : quod_callee;\n}}\n\n"
        );
        self.declarations += &format!("void *{name}(void *);\n");
        let after = format!("); (__typeof__(quod_callee)){name}((void *)quod_callee); }})");
        self.edit(self.tree[pointer].span, "({ __auto_type quod_callee = (", after);
    }

    /// A statement may be one with an annotation or a label before it, as after `if (x)`. Once
    /// those are code, the two need braces.
    pub(super) fn brace_blocks(&mut self) {
        let tree = self.tree;
        let has_hook = |point| self.logic.hooks.contains_key(&point);
        let is_code =
            |it: &StmtId| tree.acsl.ghost_statements.contains(it) || has_hook(Point::At(*it));
        let mut blocks = Vec::new();
        for id in tree.statement_ids() {
            let StmtKind::Block(block) = &tree[id].kind else { continue };
            let declares = || {
                block.statements.iter().any(|&it| matches!(tree[it].kind, StmtKind::Declare { .. }))
            };
            let is_watched = has_hook(Point::Before(id)) || has_hook(Point::After(id));
            if is_watched && !declares() || block.statements.iter().any(is_code) {
                blocks.push(tree[id].span);
            }
        }
        // Of the edits of one span, the later is outside.
        blocks.into_iter().for_each(|span| self.edit(span, "{ ", " }"));
    }
}
