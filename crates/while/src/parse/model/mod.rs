//! A model of processes: its declarations. The words that it adds to While are not reserved.

mod formula;
mod statement;

use super::Parser;
use super::lex::Kind;
use crate::error::{Error, Result};
use crate::syntax::model::*;
use crate::syntax::{Expression, ExpressionKind as E, Name};

impl Parser<'_> {
    pub(super) fn model(&mut self) -> Result<Model> {
        let mut model = Model::default();
        while self.peek().kind != Kind::End {
            if self.is_at("}") {
                return Err(self.expected("a statement").help("this `}` closes nothing"));
            } else if self.is_at_declaration() {
                self.model_declaration(&mut model)?;
            } else {
                model.setup.push(self.step()?);
                if !self.is_at_declaration() {
                    self.end_of_step()?;
                }
            }
        }
        Ok(model)
    }

    /// Whether `word` is next, with a name after it. A variable never has one.
    fn is_at_heading(&self, word: &str) -> bool {
        self.is_at_name(word) && self.ahead(1).kind == Kind::Name
    }

    fn eat_heading(&mut self, word: &str) -> bool {
        self.is_at_heading(word) && self.eat_name(word)
    }

    fn eat_name(&mut self, word: &str) -> bool {
        self.is_at_name(word).then(|| self.next += 1).is_some()
    }

    fn is_at_declaration(&self) -> bool {
        const RESERVED: [&str; 9] = [
            "process",
            "ltl",
            "function",
            "procedure",
            "requires",
            "ensures",
            "axiom",
            "lemma",
            "modifies",
        ];
        RESERVED.iter().any(|word| self.is_at(word))
            || ["const", "type", "var", "channel", "action"].iter().any(|it| self.is_at_heading(it))
            || self.is_at_name("fair") && self.ahead(1).kind == Kind::Fixed("process")
    }

    fn model_declaration(&mut self, model: &mut Model) -> Result {
        let (start, is_fair) = (self.peek().span, self.eat_name("fair"));
        if self.eat("process") {
            let (name, index) = (self.name()?, self.bracketed(Self::typed_name)?);
            if self.is_at("(") {
                return Err(self.expected("`{`").help("a family is written `process P[i : 0..2]`"));
            }
            model.processes.push(Process { name, index, is_fair, body: self.body()? });
        } else if self.eat_heading("action") {
            let (name, inputs) = (self.name()?, self.list(Self::typed_name)?);
            let outputs = match self.eat("returns") {
                true if self.is_at("(") => self.list(Self::typed_name)?,
                true => self.separated(Self::typed_name)?,
                false => Vec::new(),
            };
            model.actions.push(Action { name, inputs, outputs, body: self.body()? });
        } else if self.eat("procedure") {
            let (name, parameters) = (self.name()?, self.list(Self::parameter)?);
            let result = self.eat("returns").then(|| self.name()).transpose()?;
            if ["requires", "ensures", "modifies", "variant"].iter().any(|it| self.is_at(it)) {
                return Err(self.only_sequential("a procedure's specification"));
            }
            model.procedures.push(Procedure { name, parameters, result, body: self.body()? });
        } else if self.eat("function") {
            model.functions.push(self.rest_of_function(start)?);
            return self.end_of("a function");
        } else {
            self.clause(model)?;
            return self.end_of("a declaration");
        }
        self.eat(";");
        Ok(())
    }

    fn clause(&mut self, model: &mut Model) -> Result {
        if self.eat("ltl") {
            let name = self.name()?;
            self.expect(":", "a property is written `ltl NAME : always F;`")?;
            model.properties.push((name, self.temporal()?));
        } else if self.eat("requires") {
            model.requires.push(self.expression()?);
        } else if self.eat("ensures") {
            model.ensures.push(self.expression()?);
        } else if self.eat_heading("const") {
            let name = self.name()?;
            self.expect("=", "a constant is written `const N = 3;`")?;
            model.definitions.push((name, Definition::Constant(self.expression()?)));
        } else if self.eat_heading("type") {
            model.definitions.push((self.name()?, self.rest_of_type()?));
        } else if self.eat_heading("var") {
            model.variables.extend(self.rest_of_variables()?);
        } else if self.eat_heading("channel") {
            let (name, length) = (self.name()?, self.bracketed(Self::expression)?);
            if !self.is_at("(") {
                let help = "a channel is written `channel c(0..3, bool) capacity 2;`";
                return Err(self.expected("`(`").help(help));
            }
            let fields = self.list(Self::ty)?;
            let capacity = self.eat_name("capacity").then(|| self.expression()).transpose()?;
            model.channels.push(Channel { name, length, fields, capacity });
        } else {
            return Err(self.only_sequential(&format!("`{}`", self.peek().span.text(self.text))));
        }
        Ok(())
    }

    fn only_sequential(&self, what: &str) -> Error {
        Error::at(self.peek().span, format!("{what} has no meaning in a model"))
            .help("state what must hold with `assert` or `ltl`, and what is given with `assume`")
    }

    fn rest_of_type(&mut self) -> Result<Definition> {
        self.expect("=", "a type is written `type T = 0..3;` or `type T = { red, green };`")?;
        let opening = self.peek().span;
        if !self.eat("{") {
            return self.ty().map(Definition::Type);
        }
        let members = self.separated(Self::name)?;
        self.close("}", opening).and(Ok(Definition::Enumeration(members)))
    }

    fn rest_of_variables(&mut self) -> Result<Vec<Variable>> {
        let names: Vec<(Name, Option<Expression>)> =
            self.separated(|parser| Ok((parser.name()?, parser.bracketed(Self::expression)?)))?;
        self.expect(":", "a variable is declared as `var x : 0..3 := 1;`")?;
        let (ty, start) = (self.ty()?, self.eat(":=").then(|| self.expression()).transpose()?);
        let variable =
            |(name, length)| Variable { name, length, ty: ty.clone(), start: start.clone() };
        Ok(names.into_iter().map(variable).collect())
    }

    fn typed_name(&mut self) -> Result<(Name, Type)> {
        let name = self.name()?;
        self.expect(":", "give its type, as in `i : 0..3`")?;
        Ok((name, self.ty()?))
    }

    fn ty(&mut self) -> Result<Type> {
        let low = self.at_least(super::expression::Level::Sum)?;
        if self.eat("..") {
            return Ok(Type::Range([low, self.at_least(super::expression::Level::Sum)?].into()));
        }
        match low.kind {
            E::Variable(name) => Ok(Type::Named(name)),
            _ => {
                Err(self.expected("`..`").help("a type is a range such as `0..3`, `bool` or `int`"))
            }
        }
    }

    fn body(&mut self) -> Result<Body> {
        let (opening, mut variables) = (self.peek().span, Vec::new());
        self.expect("{", "put the statements between `{` and `}`")?;
        while self.eat_heading("var") {
            variables.extend(self.rest_of_variables()?);
            self.end_of("a declaration")?;
        }
        let statements = self.steps()?;
        self.close("}", opening).and(Ok(Body { variables, statements }))
    }
}
