//! A `.key` file of KeY-Hoare, as the tree of the While program that means the same.
//!
//! A Boolean variable becomes an integer that is true unless it is zero, and a constant such as `x0`
//! a variable that nothing assigns.

mod formula;
mod program;

use rustc_hash::FxHashMap;

use super::Parser;
use super::lex::Kind;
use crate::error::{Error, Result};
use crate::syntax::*;

const LAYOUT: &str = r"a triple is written `\hoare { { P } [ U ] \[{ program }\] { Q } }`";

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Int,
    Boolean,
    Array,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Variable,
    Constant,
    Function,
}

#[derive(Default)]
pub(super) struct Declarations {
    names: FxHashMap<String, (Type, Role)>,
    /// The first use of each `a.length`.
    lengths: Vec<Name>,
    /// Whether names that are not declared are left to the caller.
    is_open: bool,
}

impl Declarations {
    pub(super) fn of(triple: &Triple) -> Self {
        let names = triple.booleans.iter().map(|it| (it.clone(), (Type::Boolean, Role::Constant)));
        Self { names: names.collect(), lengths: Vec::new(), is_open: true }
    }
}

impl Parser<'_> {
    pub(super) fn key_file(&mut self) -> Result<File> {
        let (mut file, mut declared) = (File::default(), Declarations::default());
        while let Some(section) = [r"\functions", r"\predicates", r"\programVariables", r"\arrays"]
            .into_iter()
            .find(|it| self.eat(it))
        {
            let opening = self.peek().span;
            self.expect("{", "put the declarations between `{` and `}`")?;
            while !self.is_at("}") && self.peek().kind != Kind::End {
                self.key_declaration(section, &mut file, &mut declared)?;
            }
            self.close("}", opening)?;
        }
        let (start, is_total) = (self.peek().span, self.eat(r"\hoareTotal"));
        if !is_total {
            self.expect(r"\hoare", r"it follows `\functions`, `\arrays` and `\programVariables`")?;
        }
        let opening = self.peek().span;
        self.expect("{", LAYOUT)?;
        let mut requires = vec![self.key_condition(&mut declared)?];
        let mut body = self.key_update(&mut declared)?;
        let update = body.len();
        self.expect(r"\[", LAYOUT)?;
        body.extend(self.java_block(&mut declared)?);
        self.expect(r"\]", LAYOUT)?;
        let ensures = vec![self.key_condition(&mut declared)?];
        self.close("}", opening)?;
        if self.peek().kind != Kind::End {
            return Err(self.expected("the end of the file").help("a file has one triple"));
        }
        requires.extend(declared.lengths.iter().map(formula::is_not_negative));
        let booleans = declared.names.iter().filter(|it| it.1.0 == Type::Boolean);
        let booleans = booleans.map(|it| it.0.clone()).collect();
        file.triple = Some(Triple { is_total, update, booleans });
        file.top_level = Some(Procedure {
            name: Name { text: MAIN.into(), span: start },
            parameters: Vec::new(),
            result: None,
            specification: Specification { requires, ensures, ..Specification::default() },
            body,
            span: self.since(start),
        });
        Ok(file)
    }

    fn key_declaration(
        &mut self,
        section: &str,
        file: &mut File,
        declared: &mut Declarations,
    ) -> Result {
        let start = self.peek().span;
        let ty = if section == r"\predicates" { Type::Boolean } else { self.key_type()? };
        let has_variables = matches!(section, r"\programVariables" | r"\arrays");
        loop {
            let name = self.name()?;
            let mut role = if has_variables { Role::Variable } else { Role::Constant };
            let ty = self.key_brackets(ty)?;
            if !has_variables && self.is_at("(") {
                if ty == Type::Array {
                    return Err(Error::at(name.span, "a function cannot give an array")
                        .help("give it the index as one more parameter"));
                }
                let parameters = self.list(Self::key_parameter)?;
                let span = self.since(start);
                file.functions.push(Function { name: name.clone(), parameters, body: None, span });
                role = Role::Function;
            }
            if declared.names.insert(name.text.clone(), (ty, role)).is_some() {
                return Err(
                    Error::at(name.span, format!("`{name}` is declared twice")).help("rename one")
                );
            } else if !self.eat(",") {
                return self.end_of("a declaration");
            }
        }
    }

    /// A parameter has no name, so its place stands for one.
    fn key_parameter(&mut self) -> Result<Parameter> {
        let (span, ty) = (self.peek().span, self.key_type()?);
        if ty == Type::Boolean {
            return Err(Error::at(span, "a function cannot take a Boolean").help("pass an `int`"));
        }
        let name = Name { text: format!("p{}", span.start.offset), span };
        Ok(Parameter { name, is_array: ty == Type::Array })
    }

    fn key_type(&mut self) -> Result<Type> {
        let ty = match () {
            _ if self.is_at_name("int") => Type::Int,
            _ if self.is_at_name("boolean") => Type::Boolean,
            _ => {
                return Err(self
                    .expected("a type")
                    .help("the types are `int`, `boolean` and `int[]`"));
            }
        };
        self.next += 1;
        self.key_brackets(ty)
    }

    fn key_brackets(&mut self, ty: Type) -> Result<Type> {
        let opening = self.peek().span;
        if !self.eat("[") {
            return Ok(ty);
        }
        self.close("]", opening)?;
        (ty == Type::Int).then_some(Type::Array).ok_or_else(|| {
            Error::at(opening, "an array holds integers").help("declare it as `int[] a`")
        })
    }

    fn key_condition(&mut self, declared: &mut Declarations) -> Result<Expression> {
        let opening = self.peek().span;
        self.expect("{", LAYOUT)?;
        let formula = declared.typed(self.expression()?)?;
        self.close("}", opening).and(Ok(formula))
    }
}
