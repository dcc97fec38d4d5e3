//! Reading the blocks of a procedure.

use quod_logic::{Sort, Term};

use super::ParseError;
use super::declarations::{Labels, Parser, access, define, find, whole};
use super::line::{Line, Parsed};
use super::specification::snapshot;
use crate::*;

impl Parser {
    /// `lines` starts with the heading, which has been read.
    pub(super) fn body(&mut self, id: ProcedureId, lines: &mut [Line]) -> Result<(), ParseError> {
        self.scope = Some(id);
        self.lets.clear();
        let is_local = |line: &&Line| line.has(0, "local") && !line.has(1, "=");
        let (heading, locals) = (lines[0].number, lines[1..].iter().take_while(is_local).count());
        let (locals, lines) = lines[1..].split_at_mut(locals);
        for line in locals {
            whole(line, |line| line.expect("local").and_then(|()| self.declare(line)))?;
        }
        let blocks: Vec<_> = lines.chunk_by_mut(|_, next| next.block_label().is_none()).collect();
        if blocks.is_empty() {
            return Err(ParseError { line: heading, cause: "the procedure has no block".into() });
        }
        let mut labels = Labels::default();
        for (number, lines) in (0..).zip(&blocks) {
            if let Some(label) = lines[0].block_label() {
                let defined = define(&mut labels, label.into(), BlockId(number));
                defined.map_err(|cause| ParseError { line: lines[0].number, cause })?;
            }
        }
        for lines in blocks {
            let (last, lines) = lines.split_last_mut().expect("no chunk is empty");
            let mut statements = Vec::new();
            for line in lines.iter_mut().filter(|line| line.block_label().is_none()) {
                statements.extend(whole(line, |line| self.statement(line))?);
            }
            let (exit, span) =
                whole(last, |line| Ok((self.exit(line, id, &labels)?, self.span(line)?)))?;
            self.program.procedures[id].blocks.push(Block { statements, exit, span });
        }
        Ok(())
    }

    fn exit(&self, line: &mut Line, id: ProcedureId, labels: &Labels<BlockId>) -> Parsed<Exit> {
        let block = |line: &mut Line| find(labels, "block", line);
        if line.eat("goto") {
            block(line).map(Exit::Goto)
        } else if line.eat("branch") {
            let condition = self.term(line, Some(Sort::Bool))?;
            Ok(Exit::Branch { condition, then: block(line)?, otherwise: block(line)? })
        } else if line.eat("return") {
            let result = self.program.procedures[id].result;
            result.map(|sort| self.term(line, Some(sort))).transpose().map(Exit::Return)
        } else if line.eat("stop") {
            (!line.is_done()).then(|| self.term(line, None)).transpose().map(Exit::Stop)
        } else {
            line.expected("goto, branch, return or stop to end the block")
        }
    }

    /// `None` for a `let`.
    fn statement(&mut self, line: &mut Line) -> Parsed<Option<Statement>> {
        let action = if line.has(1, "=") {
            let target = self.variable(&line.name()?)?;
            line.expect("=").and_then(|()| self.assignment(line, target))?
        } else if line.eat("let") {
            let label = line.take("a name such as $1", |token| {
                token.text.starts_with('$').then(|| token.text.clone())
            })?;
            let term = line.expect("=").and_then(|()| self.term(line, None))?;
            return define(&mut self.lets, label, term).map(|()| None);
        } else {
            self.effect(line)?
        };
        Ok(Some(Statement { action, span: self.span(line)? }))
    }

    fn assignment(&mut self, line: &mut Line, target: VariableId) -> Parsed<Action> {
        let Variable { name, sort, shown, .. } = self.program.variables[target].clone();
        Ok(if line.eat("havoc") {
            let input = if line.is_done() {
                let plain = if sort.is_pointer() {
                    Representation::Pointer
                } else {
                    Representation::Signed
                };
                let origin = Origin::Call("havoc".into());
                self.program.inputs.push(Input {
                    name,
                    origin,
                    shown: shown.unwrap_or(plain),
                    span: None,
                })
            } else {
                find(&self.inputs, "input", line)?
            };
            Action::Havoc { target, input }
        } else if line.eat("call") {
            self.call(line, Some(target))?
        } else if line.has(2, "(") && line.eat("evaluate") {
            Action::Annotation(Annotation::Evaluate { target, formula: self.applied(line)? })
        } else if line.eat("print") {
            self.print(line, Some(target))?
        } else if line.eat("allocate") {
            Action::Allocate {
                target,
                site: find(&self.sites, "site", line)?,
                size: self.word(line)?,
            }
        } else if line.eat("load") {
            Action::Load {
                target,
                pointer: self.pointer(line)?,
                access: access(line, sort.width())?,
            }
        } else if line.eat("size-of") {
            Action::SizeOf { target, pointer: self.pointer(line)? }
        } else if line.eat("address-of") {
            Action::AddressOf { target, pointer: self.pointer(line)? }
        } else if line.eat("from-address") {
            Action::FromAddress { target, address: self.word(line)? }
        } else if line.eat("compare") {
            let relation = line.keyword()?;
            Action::Compare {
                target,
                relation,
                left: self.pointer(line)?,
                right: self.pointer(line)?,
            }
        } else {
            Action::Assign { target, value: self.term(line, Some(sort))? }
        })
    }

    fn effect(&mut self, line: &mut Line) -> Parsed<Action> {
        if let Ok(reason) = line.keyword() {
            return Ok(Action::Assume { reason, property: self.property(line)? });
        }
        Ok(match &*line.name()? {
            "assert" => {
                Action::Assert { check: self.check_named(line)?, property: self.property(line)? }
            }
            "judge" => {
                let role = self.role(line)?;
                Action::Annotation(Annotation::Judge { role, formula: self.applied(line)? })
            }
            "snapshot" => Action::Annotation(Annotation::Snapshot(snapshot(line)?)),
            "overwrite" => {
                let input = find(&self.inputs, "input", line)?;
                Action::Annotation(Annotation::Overwrite { input, frame: self.applied(line)? })
            }
            "call" => self.call(line, None)?,
            "print" => self.print(line, None)?,
            "release" => Action::Release { pointer: self.pointer(line)? },
            "store" => {
                let (pointer, value) = (self.pointer(line)?, self.term(line, None)?);
                Action::Store { pointer, value, access: access(line, self.terms.width(value))? }
            }
            "copy" => Action::Copy {
                to: self.pointer(line)?,
                from: self.pointer(line)?,
                size: self.word(line)?,
            },
            "fill" => {
                let (to, byte) = (self.pointer(line)?, self.term(line, Some(Sort::Bits(8)))?);
                Action::Fill { to, byte, size: self.word(line)? }
            }
            "clobber" => {
                let input = find(&self.inputs, "input", line)?;
                Action::Clobber { input, pointers: line.list(|line| self.pointer(line))? }
            }
            other => return Err(format!("`{other}` cannot start a statement inside a block")),
        })
    }

    fn call(&self, line: &mut Line, target: Option<VariableId>) -> Parsed<Action> {
        let callee = find(&self.procedures, "procedure", line)?;
        let parameters = self.program.procedures[callee].parameters.iter();
        let mut sorts = parameters.map(|&parameter| self.program.variables[parameter].sort);
        Ok(Action::Call {
            target,
            callee,
            arguments: line.list(|line| self.term(line, sorts.next()))?,
        })
    }

    fn print(&self, line: &mut Line, target: Option<VariableId>) -> Parsed<Action> {
        let (stream, terms) = (line.integer()?, line.list(|line| self.term(line, None))?);
        let (&format, arguments) = terms.split_first().ok_or("`print` needs a format")?;
        Ok(Action::Print { target, stream, format, arguments: arguments.to_vec() })
    }

    fn property(&self, line: &mut Line) -> Parsed<Property> {
        let write = line.eat("writable");
        Ok(if write || line.eat("readable") {
            Property::Accessible { pointer: self.pointer(line)?, size: self.word(line)?, write }
        } else if line.eat("written") {
            let (pointer, width) = (self.pointer(line)?, line.integer::<u8>()?);
            Property::Written { pointer, access: access(line, width.into())? }
        } else if line.eat("freeable") {
            Property::Freeable(self.pointer(line)?)
        } else {
            Property::Holds(self.term(line, Some(Sort::Bool))?)
        })
    }

    fn pointer(&self, line: &mut Line) -> Parsed<Term> {
        self.term(line, Some(self.program.pointer_sort()))
    }

    /// A size or an address.
    fn word(&self, line: &mut Line) -> Parsed<Term> {
        self.term(line, Some(Sort::bits(self.program.pointer_width)))
    }
}
