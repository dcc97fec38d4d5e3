//! Formulas in ACSL.

use quod_c_syntax::acsl;
use quod_ir::*;

use super::scope::Scope;
use crate::printer::{Dialect, Printer};
use crate::text::{Level, Text};

impl Dialect for Scope<'_> {
    const TRUTH: [&'static str; 2] = ["\\false", "\\true"];
    const EQUALS: &'static str = "==";
    const IMPLIES: &'static str = "==>";
    const EQUIVALES: &'static str = "<==>";

    fn name(&self, variable: VariableId) -> Option<String> {
        let (symbol, is_in_memory) = self.symbol(variable)?;
        let name = self.name_of(symbol)?;
        let is_array = self.compiled.syntax.types.is_array(self.compiled.syntax[symbol].ty);
        Some(if is_in_memory {
            format!("&{name}{}", if is_array { "[0]" } else { "" })
        } else {
            name
        })
    }

    fn is_taken(&self, name: &str) -> bool {
        self.declares(name)
    }

    fn at(term: &Text, time: Time) -> Option<Text> {
        Some(Text::atom(format!("\\at({term}, {})", label(time))))
    }

    fn binding(quantifier: Quantifier, variables: &[(String, Type)]) -> Option<String> {
        let word = if quantifier == Quantifier::Forall { "forall" } else { "exists" };
        Some(format!("\\{word} {};", declarations(variables)?))
    }

    fn conditional(parts: [Text; 3]) -> Text {
        let [condition, then, otherwise] = parts.map(|it| it.within(Level::Disjunction));
        Text::new(format!("{condition} ? {then} : {otherwise}"), Level::Whole)
    }

    fn other(printer: &mut Printer<'_, Self>, formula: &Formula) -> Option<Text> {
        use Operator::*;
        match &*formula.node {
            Node::Null => Some(Text::atom("\\null")),
            Node::Static(_) | Node::Binary(Advance, ..) => printer.pointer(formula, None),
            &Node::Load { label, ref pointer, access, .. } => printer
                .in_state(Time::of(label), |it| Some(it.scalar(pointer, access.width)?.text())),
            Node::Apply { function, labels, arguments } => {
                printer.application(*function, labels, arguments)
            }
            &Node::Wrap { ref value, bits, is_signed } => {
                let (ty, value) =
                    (type_name(Type::Machine { bits, is_signed })?, printer.text(value)?);
                Some(Text::new(format!("({ty}){}", value.within(Level::Postfix)), Level::Prefix))
            }
            Node::Base(pointer) => printer.built_in("base_addr", None, pointer),
            Node::Offset(pointer) => printer.built_in("offset", None, pointer),
            Node::SizeOf(label, pointer) => printer.built_in("block_length", Some(*label), pointer),
            Node::Freeable(label, pointer) => printer.built_in("freeable", Some(*label), pointer),
            Node::Bytes { state, label, pointer, size } => {
                let name = match state {
                    ByteState::Readable => "valid_read",
                    ByteState::Writable => "valid",
                    ByteState::Written => "initialized",
                };
                let (labels, addresses) =
                    (printer.labels(&[*label]), printer.locations(pointer, size, true)?);
                Some(Text::atom(format!("\\{name}{labels}({addresses})")))
            }
            Node::Separated([a, a_size], [b, b_size]) => {
                let (a, b) =
                    (printer.locations(a, a_size, true)?, printer.locations(b, b_size, true)?);
                Some(Text::atom(format!("\\separated({a}, {b})")))
            }
            Node::Binary(operator @ (BitAnd | BitOr | BitXor | Shl | Shr), a, b) => {
                let sign = match operator {
                    BitAnd => " & ",
                    BitOr => " | ",
                    BitXor => " ^ ",
                    Shl => " << ",
                    _ => " >> ",
                };
                Some(Text::joined(printer.each([a, b])?, sign, Level::Prefix, Level::Whole))
            }
            _ => printer.distance(formula).or_else(|| printer.quotient(formula)),
        }
    }

    /// `p <= q` says that they have one base.
    fn needed<'f>(
        conjuncts: Vec<&'f Formula>,
        printer: &mut Printer<'_, Self>,
    ) -> Vec<&'f Formula> {
        let mut pointers = |formula: &Formula, of_bases: bool| {
            let (Node::Binary(operator, a, b), mut found) = (&*formula.node, Vec::new()) else {
                return None;
            };
            for side in [a, b] {
                match (&*side.node, operator, of_bases) {
                    (Node::Base(it), Operator::Eq, true)
                    | (Node::Offset(it), Operator::Lt | Operator::Le, false) => {
                        found.push(printer.text(it)?.to_string())
                    }
                    _ => return None,
                }
            }
            found.sort();
            Some(found)
        };
        let ordered: Vec<_> = conjuncts.iter().filter_map(|it| pointers(it, false)).collect();
        conjuncts
            .into_iter()
            .filter(|it| pointers(it, true).is_none_or(|pair| !ordered.contains(&pair)))
            .collect()
    }

    fn sides(printer: &mut Printer<'_, Self>, sides: [&Formula; 2]) -> Option<[Text; 2]> {
        let [left, right] = match sides.map(|side| &*side.node) {
            [Node::Offset(a), Node::Offset(b)] => [a, b],
            _ => sides,
        };
        Some([printer.text(left)?, printer.text(right)?])
    }
}

impl Printer<'_, Scope<'_>> {
    /// With a `parameter`, it has that type.
    fn pointer(&mut self, formula: &Formula, parameter: Option<acsl::Type>) -> Option<Text> {
        let types = &self.dialect.compiled.syntax.types;
        let pointee = match parameter {
            Some(acsl::Type::C(ty)) => types.pointee(ty).filter(|&it| !types.is_void(it)),
            _ => None,
        };
        let is_wanted = |ty| match pointee {
            Some(wanted) => {
                types.size_of(ty) == types.size_of(wanted)
                    && types.is_scalar(ty) == types.is_scalar(wanted)
            }
            None => !types.is_array(ty),
        };
        Some(self.place(formula, |place| is_wanted(place.ty))?.address())
    }

    /// `p - q`, if that is what `formula` is.
    fn distance(&mut self, formula: &Formula) -> Option<Text> {
        let Node::Binary(Operator::Div, bytes, stride) = &*formula.node else { return None };
        let Node::Binary(Operator::Sub, left, right) = &*bytes.node else { return None };
        let (Node::Offset(left), Node::Offset(right)) = (&*left.node, &*right.node) else {
            return None;
        };
        let (types, stride) = (&self.dialect.compiled.syntax.types, self.sum(stride)?);
        let has_stride = |ty| types.size_of(ty).map(Into::into).as_ref() == stride.as_number();
        let [left, right] = [left, right].map(|it| self.place(it, |place| has_stride(place.ty)));
        let (left, right) =
            (left?.address().within(Level::Sum), right?.address().within(Level::Product));
        Some(Text::new(format!("{left} - {right}"), Level::Sum))
    }

    fn built_in(&mut self, name: &str, label: Option<Label>, pointer: &Formula) -> Option<Text> {
        Some(Text::atom(format!(
            "\\{name}{}({})",
            self.labels(label.as_slice()),
            self.text(pointer)?
        )))
    }

    /// Nothing, where ACSL's default is right.
    fn labels(&self, labels: &[Label]) -> String {
        match labels.iter().map(|&it| Time::of(it)).collect::<Vec<_>>()[..] {
            [] => String::new(),
            [only] if only == self.time => String::new(),
            ref times => {
                format!("{{{}}}", times.iter().map(|&it| label(it)).collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn application(
        &mut self,
        id: FunctionId,
        labels: &[Label],
        arguments: &[Formula],
    ) -> Option<Text> {
        let compiled = self.dialect.compiled;
        let Some(&index) = compiled.origins.logic_functions.get(&id) else {
            return self.fold(id, labels, arguments);
        };
        let (tree, declared) = (&compiled.syntax, &compiled.syntax.acsl.functions[index]);
        // A structure is passed as several scalars.
        (declared.parameters.len() == arguments.len()).then_some(())?;
        let mut texts = Vec::new();
        for (&parameter, argument) in declared.parameters.iter().zip(arguments) {
            texts.push(
                self.pointer(argument, Some(tree[parameter].ty)).or_else(|| self.text(argument))?,
            );
        }
        let unread = vec![self.time.label(); declared.labels as usize];
        let labels = self.labels(if labels.is_empty() { &unread } else { labels });
        let arguments =
            if texts.is_empty() { String::new() } else { format!("({})", Text::list(texts)) };
        Some(Text::atom(format!("{}{labels}{arguments}", &tree[declared.name])))
    }

    /// `\sum` and its like.
    fn fold(&mut self, id: FunctionId, labels: &[Label], arguments: &[Formula]) -> Option<Text> {
        let (function, element) = (
            &self.program.specification.logic.functions[id],
            self.dialect.compiled.origins.folds.get(&id)?,
        );
        let values: Vec<_> =
            function.parameters.iter().copied().zip(arguments.iter().cloned()).skip(2).collect();
        let element = element.instantiated(&values, &|label| labels[label.0 as usize]);
        let bounds = Text::list(self.each(&arguments[..2])?);
        let (index, element) =
            self.binding(&function.parameters[1..2], |this| this.text(&element))?;
        Some(Text::atom(format!(
            "{}({bounds}, \\lambda {}; {element})",
            function.name,
            declarations(&index)?
        )))
    }
}

fn label(time: Time) -> &'static str {
    match time {
        Time::Here => "Here",
        Time::Pre => "Pre",
        Time::LoopEntry => "LoopEntry",
    }
}

/// Such as `integer j, k, int v`.
pub fn declarations(variables: &[(String, Type)]) -> Option<String> {
    let groups = variables.chunk_by(|a, b| a.1 == b.1).map(|group| {
        let names: Vec<_> = group.iter().map(|(name, _)| name.as_str()).collect();
        Some(format!("{} {}", type_name(group[0].1)?, names.join(", ")))
    });
    Some(groups.collect::<Option<Vec<_>>>()?.join(", "))
}

fn type_name(ty: Type) -> Option<&'static str> {
    Some(match ty {
        Type::Bool => "boolean",
        Type::Integer => "integer",
        Type::Machine { bits, is_signed } => match (bits, is_signed) {
            (8, true) => "signed char",
            (8, false) => "unsigned char",
            (16, true) => "short",
            (16, false) => "unsigned short",
            (32, true) => "int",
            (32, false) => "unsigned",
            (64, true) => "long long",
            (64, false) => "unsigned long long",
            _ => return None,
        },
        Type::Pointer { .. } | Type::Array | Type::Abstract(_) => return None,
    })
}
