//! Terms and places.

use quod_c_syntax::acsl::{self, Conversion, MemoryPredicate, Operator, Region, TermId, TermKind};

use super::{Code, MAX_TEXT, POSTFIX, PREFIX, Plain, When};

const CONDITIONAL: u8 = 3;

impl Plain<'_> {
    /// A term whose being larger or smaller says nothing of the whole.
    pub(super) fn operand(&mut self, id: TermId) -> Option<Code> {
        self.with_sign(None, id)
    }

    fn with_sign(&mut self, is_positive: Option<bool>, id: TermId) -> Option<Code> {
        let outer = std::mem::replace(&mut self.is_positive, is_positive);
        let code = self.term(id);
        self.is_positive = outer;
        code
    }

    fn negation(&mut self, id: TermId) -> Option<Code> {
        Some(self.with_sign(self.is_positive.map(|it| !it), id)?.not())
    }

    pub(super) fn term(&mut self, id: TermId) -> Option<Code> {
        let (tree, term) = (self.tree, &self.tree[id]);
        let code = match term.kind {
            TermKind::Bool(value) => Code::new(if value { "1" } else { "0" }, POSTFIX),
            TermKind::Int(value) => match (i64::try_from(value), u64::try_from(value)) {
                (Ok(i64::MIN), _) => Code::new(format!("{} - 1", i64::MIN + 1), 12),
                (Ok(value), _) => {
                    Code::new(value.to_string(), if value < 0 { PREFIX } else { POSTFIX })
                }
                (_, Ok(value)) if self.has_128_bits() => {
                    Code::new(format!("{value}ULL"), POSTFIX).widened()
                }
                _ => return None,
            },
            TermKind::Null => Code::new("0", POSTFIX),
            TermKind::Variable(binder) => {
                self.bindings.iter().rfind(|it| it.0 == binder)?.1.clone()
            }
            TermKind::Result => Code { is_late: true, ..Code::new("quod_result", POSTFIX) },
            TermKind::Read(place, _) if self.is_parameter(place) => self.place(place)?,
            TermKind::Read(place, state) => self.read(place, self.when(state)?)?,
            TermKind::AddressOf(place) => self.address(place, Some(term.ty))?,
            TermKind::Field { base, field, .. } => {
                let whole = self.operand(base)?;
                self.member(whole, ".", base, field)?
            }
            TermKind::Convert(conversion, operand) => self.convert(conversion, operand, term.ty)?,
            TermKind::Not(operand) => self.negation(operand)?,
            TermKind::Binary(operator, a, b) => self.binary(operator, a, b)?,
            TermKind::Advance { pointer, index, .. }
                if matches!(tree[index].kind, TermKind::Int(0)) =>
            {
                self.operand(pointer)?
            }
            TermKind::Advance { pointer, index, .. } => {
                infix(self.operand(pointer)?, "+", 12, self.operand(index)?)
            }
            TermKind::Difference { left, right, .. } => {
                infix(self.operand(left)?, "-", 12, self.operand(right)?)
            }
            TermKind::Conditional(condition, a, b) => {
                let (condition, a, b) = (self.operand(condition)?, self.term(a)?, self.term(b)?);
                let [c, x, y] = [&condition, &a, &b].map(|part| part.at(CONDITIONAL + 1));
                let code = Code::of(format!("{c} ? {x} : {y}"), CONDITIONAL, &[&condition, &a, &b]);
                Code { is_wide: a.is_wide || b.is_wide, ..code }
            }
            TermKind::Let(binder, value, body) => {
                let value = self.operand(value)?;
                self.bindings.push((binder, value));
                let code = self.term(body);
                self.bindings.pop();
                code?
            }
            TermKind::Quantified(quantifier, ref binders, body) => {
                self.quantified(quantifier, binders, body)?
            }
            TermKind::Fold { fold, low, high, binder, body } => {
                self.fold(fold, [low, high], binder, body)?
            }
            TermKind::Apply { function, ref states, ref arguments } => {
                self.apply(function, states, arguments)?
            }
            // Without a sanitizer it is only told from null, which must not make a claim fail.
            TermKind::Memory(
                MemoryPredicate::Valid | MemoryPredicate::ValidRead,
                state,
                ref regions,
            ) if self.is_positive == Some(true) && self.when(state)? == When::Now => {
                let valid =
                    regions.iter().map(|region| Some(call("quod_valid", &self.bytes(region)?)));
                valid.reduce(|all, next| Some(all?.and(&next?)))??
            }
            TermKind::Separated(ref sets) => {
                let sets = sets.iter().map(|set| set.iter().map(|it| self.bytes(it)).collect());
                let sets: Vec<Vec<_>> = sets.collect::<Option<_>>()?;
                let pairs = sets.iter().enumerate().flat_map(|(index, set)| {
                    let later = sets[index + 1..].iter().flatten();
                    later
                        .flat_map(move |b| set.iter().map(move |a| [a.clone(), b.clone()].concat()))
                });
                pairs.map(|pair| call("quod_apart", &pair)).reduce(|all, next| all.and(&next))?
            }
            _ => return None,
        };
        (code.text.len() <= MAX_TEXT).then_some(code)
    }

    fn has_128_bits(&self) -> bool {
        self.tree.target().pointer_bits() == 64
    }

    fn convert(&mut self, conversion: Conversion, operand: TermId, to: acsl::Type) -> Option<Code> {
        let code = self.operand(operand)?;
        let cast = |ty: String| Code::of(format!("({ty}){}", code.at(PREFIX)), PREFIX, &[&code]);
        Some(match (conversion, self.tree[operand].ty, to) {
            (Conversion::Widen, acsl::Type::C(from), acsl::Type::Integer) => {
                let integer = self.tree.types.integer(from)?;
                match (integer.signed, integer.bits, self.has_128_bits()) {
                    (false, 64, false) | (_, 65.., _) => return None,
                    (false, 32.., _) => code.widened(),
                    _ => code,
                }
            }
            (Conversion::FromBoolean, ..) => code,
            (Conversion::Pointer, acsl::Type::C(from), acsl::Type::C(to))
                if self.names.points_to_same(from, to) =>
            {
                code
            }
            _ => cast(self.type_name(to)?),
        })
    }

    fn binary(&mut self, operator: Operator, a: TermId, b: TermId) -> Option<Code> {
        let (sign, level) = match operator {
            Operator::And => return Some(self.term(a)?.and(&self.term(b)?)),
            Operator::Or => return Some(self.term(a)?.or(&self.term(b)?)),
            Operator::Implies => return Some(self.negation(a)?.or(&self.term(b)?)),
            Operator::Eq => ("==", 9),
            Operator::Ne => ("!=", 9),
            Operator::Lt => ("<", 10),
            Operator::Le => ("<=", 10),
            Operator::Gt => (">", 10),
            Operator::Ge => (">=", 10),
            Operator::Add => ("+", 12),
            Operator::Sub => ("-", 12),
            Operator::Mul | Operator::Shl => ("*", 13),
            Operator::Div => ("/", 13),
            Operator::Rem => ("%", 13),
            Operator::Shr => (">>", 11),
            Operator::BitAnd => ("&", 8),
            Operator::BitXor => ("^", 7),
            Operator::BitOr => ("|", 6),
        };
        let (left, mut right) = (self.operand(a)?, self.operand(b)?);
        Some(match (operator, &self.tree[a].kind, &self.tree[b].kind) {
            (Operator::Sub, TermKind::Int(0), &TermKind::Int(1..=0x7fff_ffff)) => {
                Code::new(format!("-{}", right.text), PREFIX)
            }
            _ if matches!(level, 9 | 10) => Code::of(
                format!("{} {sign} {}", left.at(11), right.at(11)),
                level,
                &[&left, &right],
            ),
            _ => {
                if operator == Operator::Shl {
                    right = infix(Code::new("1", POSTFIX).widened(), "<<", 11, right).wide();
                }
                let is_wide = right.is_wide && operator != Operator::Shr;
                infix(if is_wide { left } else { left.widened() }, sign, level, right).wide()
            }
        })
    }

    /// Whether it is a parameter or a member of one, which a call does not change.
    fn is_parameter(&self, place: TermId) -> bool {
        match self.tree[place].kind {
            TermKind::Member { base, .. } => self.is_parameter(base),
            ref kind => matches!(kind, TermKind::Parameter(_)),
        }
    }

    fn place(&mut self, id: TermId) -> Option<Code> {
        let tree = self.tree;
        match tree[id].kind {
            TermKind::Symbol(symbol) => {
                let name = &tree[tree[symbol].name];
                // A logic function may speak of a global that a name here hides.
                let is_hidden =
                    self.bindings.iter().any(|(_, code)| code.text == name && code.is_late)
                        || self.parameters.contains(&name)
                            && tree[symbol].storage == quod_c_syntax::tree::Storage::Static;
                (!is_hidden).then(|| Code::new(name, POSTFIX))
            }
            TermKind::Parameter(index) => {
                Some(Code::new(*self.parameters.get(index as usize)?, POSTFIX))
            }
            TermKind::Deref(pointer) => Some(match tree[pointer].kind {
                TermKind::Advance { pointer, index, .. } => {
                    element(&self.operand(pointer)?, &self.operand(index)?)
                }
                _ => {
                    let pointer = self.operand(pointer)?;
                    Code::of(format!("*{}", pointer.at(PREFIX)), PREFIX, &[&pointer])
                }
            }),
            TermKind::Member { base, field, .. } => {
                let (whole, sign) = match tree[base].kind {
                    TermKind::Deref(pointer)
                        if !matches!(tree[pointer].kind, TermKind::Advance { .. }) =>
                    {
                        (self.operand(pointer)?, "->")
                    }
                    _ => (self.place(base)?, "."),
                };
                self.member(whole, sign, base, field)
            }
            _ => None,
        }
    }

    fn member(&self, whole: Code, sign: &str, base: TermId, field: u32) -> Option<Code> {
        let acsl::Type::C(ty) = self.tree[base].ty else { return None };
        let text = match self.tree.types.as_record(ty)?.fields[field as usize].name {
            Some(name) => format!("{}{sign}{}", whole.at(POSTFIX), &self.tree[name]),
            None if sign == "." => return Some(whole),
            None => format!("(*{})", whole.at(PREFIX)),
        };
        Some(Code::of(text, POSTFIX, &[&whole]))
    }

    /// `ty` is that of the pointer, which for an array may be to its first element.
    fn address(&mut self, place: TermId, ty: Option<acsl::Type>) -> Option<Code> {
        let (tree, types) = (self.tree, &self.tree.types);
        if let (acsl::Type::C(own), Some(acsl::Type::C(pointer))) = (tree[place].ty, ty)
            && types.is_array(own)
            && types.pointee(pointer).map(|it| types.size_of(it)) != Some(types.size_of(own))
        {
            return self.place(place);
        }
        if let TermKind::Deref(pointer) = tree[place].kind {
            let is_array = matches!(tree[place].ty, acsl::Type::C(own) if types.is_array(own));
            return self.operand(pointer).filter(|_| !is_array);
        }
        let is_array = matches!(tree[place].ty, acsl::Type::C(own) if types.is_array(own));
        let code = self.place(place).filter(|_| !is_array || ty.is_none())?;
        Some(Code::of(format!("&{}", code.at(PREFIX)), PREFIX, &[&code]))
    }

    /// The start of a region, and its number of elements.
    pub(super) fn range(&mut self, region: &Region) -> Option<(Code, Code)> {
        let start = self
            .address(region.place, None)
            .filter(|_| region.binders.is_empty() && region.guard.is_none())?;
        Some((
            start,
            region.count.map_or(Some(Code::new("1", POSTFIX)), |count| self.count(count))?,
        ))
    }

    /// `a[0 .. n - 1]` has `n - 1 - 0 + 1` elements, which people write as `n`.
    fn count(&mut self, count: TermId) -> Option<Code> {
        let (mut rest, mut constant) = (count, 0_i128);
        while let TermKind::Binary(operator @ (Operator::Add | Operator::Sub), a, b) =
            self.tree[rest].kind
            && let TermKind::Int(number @ 0..=0xffff) = self.tree[b].kind
        {
            (rest, constant) =
                (a, if operator == Operator::Add { constant + number } else { constant - number });
        }
        self.operand(if constant == 0 { rest } else { count })
    }

    fn bytes(&mut self, region: &Region) -> Option<Vec<Code>> {
        let (start, count) = self.range(region)?;
        let size = Code::of(format!("sizeof *{}", start.at(PREFIX)), PREFIX, &[&start]);
        let size =
            if count.text == "1" { size } else { infix(count.widened(), "*", 13, size.widened()) };
        Some(vec![start, size])
    }

    fn read(&mut self, place: TermId, when: When) -> Option<Code> {
        let (tree, code) = (self.tree, self.place(place)?);
        if when == When::Now {
            return Some(Code { is_late: code.is_late || self.is_after, ..code });
        }
        let acsl::Type::C(ty) = tree[place].ty else { return None };
        let ty = self
            .names
            .declaration(tree.types.unqualified(ty), "")
            .filter(|_| tree.types.is_scalar(ty))?;
        let mut root = place;
        while let TermKind::Member { base, .. } = tree[root].kind {
            root = base;
        }
        let TermKind::Deref(pointer) = tree[root].kind else {
            return Some(self.keep(&ty, code.text));
        };
        if !code.is_late {
            // The clause may be about it only where it is valid.
            let pointer = self.operand(pointer)?;
            let guard = format!("quod_valid({}, sizeof *{})", pointer.text, pointer.at(PREFIX));
            let is_valid = self.count_of(&pointer.text) == Some("1");
            return Some(self.keep(
                &ty,
                if is_valid { code.text } else { format!("{guard} ? {} : 0", code.text) },
            ));
        }
        // An element whose index is not known before the call: all of them are kept.
        let TermKind::Advance { pointer, index, .. } = tree[pointer].kind else { return None };
        let (array, index) =
            (self.operand(pointer).filter(|it| !it.is_late)?, self.operand(index)?);
        let count = self.count_of(&array.text)?;
        let copy = format!(
            "quod_copy({}, (quod_int)({count}) * (quod_int)sizeof *{})",
            array.text,
            array.at(PREFIX)
        );
        let (whole, old) = (
            element(&array, &index),
            self.keep(&format!("__typeof__(&*{})", array.at(PREFIX)), copy),
        );
        Some(Code::of(
            code.text.replacen(&whole.text, &element(&old, &index).text, 1),
            POSTFIX,
            &[&index],
        ))
    }
}

fn infix(left: Code, sign: &str, level: u8, right: Code) -> Code {
    // Few know how the bitwise operators and the shifts bind.
    let least = if level < 12 { PREFIX } else { level };
    let text = format!("{} {sign} {}", left.at(least), right.at(least.max(level + 1)));
    Code::of(text, level, &[&left, &right])
}

fn element(array: &Code, index: &Code) -> Code {
    Code::of(format!("{}[{}]", array.at(POSTFIX), index.text), POSTFIX, &[array, index])
}

pub(super) fn call(name: &str, arguments: &[Code]) -> Code {
    let texts: Vec<_> = arguments.iter().map(|it| it.text.as_str()).collect();
    Code::of(format!("{name}({})", texts.join(", ")), POSTFIX, &Vec::from_iter(arguments))
}
