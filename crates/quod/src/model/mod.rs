//! The commands, on a model of processes.

mod check;
mod run;
mod suite;

use std::path::PathBuf;

pub use check::check;
use quod_c::PreprocessorFlag;
use quod_model::{Model, Options};
use quod_while::Language;
pub use run::run;

use crate::arguments::ProgramArguments;
use crate::exit::Error;
use crate::input;

/// The file of a model, which has been read but not compiled.
pub struct Source {
    path: PathBuf,
    text: String,
    options: Options,
}

impl Source {
    /// `None` for any other program, and for files that cannot be read: the usual way says why.
    pub fn find(arguments: &ProgramArguments, is_fair: bool) -> Result<Option<Self>, Error> {
        let [path] = &arguments.files[..] else { return Ok(None) };
        let is_while = Language::of(path) == Some(Language::While) && input::vet(path).is_ok();
        let text = is_while.then(|| input::read_text(path).ok()).flatten();
        let Some(text) = text.filter(|it| quod_while::parse::is_model(it)) else { return Ok(None) };
        let mut options = arguments.options()?;
        let constants =
            options.syntax.flags.extract_if(.., |it| matches!(it, PreprocessorFlag::Define(_)));
        let constants = constants.map(constant).collect::<Result<_, _>>()?;
        input::refuse_options_for_c(path, &options)?;
        Ok(Some(Self { path: path.clone(), text, options: Options { constants, is_fair } }))
    }

    /// The model lives until the process ends.
    pub fn compile(&self) -> Result<&'static Model, Error> {
        let compiled = quod_model::compile(&self.path, &self.text, &self.options);
        Ok(Box::leak(compiled.map_err(|it| self.describe(it))?.into()))
    }

    pub fn describe(&self, error: quod_model::Error) -> Error {
        input::describe_small(error, &self.path, &self.text)
    }

    /// The `quod run` that means the same model.
    fn command(&self) -> Vec<String> {
        let constants =
            self.options.constants.iter().map(|(name, value)| format!("-D{name}={value}"));
        crate::replay::start(&self.path).into_iter().chain(constants).collect()
    }
}

fn constant(flag: PreprocessorFlag) -> Result<(String, i64), Error> {
    let PreprocessorFlag::Define(text) = flag else { unreachable!("only definitions are taken") };
    let (name, value) = text.split_once('=').unwrap_or((&text, "1"));
    let value = value.parse().or_else(|_| value.parse::<bool>().map(i64::from));
    let refusal = || {
        Error::input(
            format!("`-D {text}` does not give an integer"),
            "set a model's constant as in `-D N=5`",
        )
    };
    Ok((name.into(), value.map_err(|_| refusal())?))
}

fn refuse_options(given: &[(&str, bool)]) -> Result<(), Error> {
    match given.iter().find(|it| it.1) {
        None => Ok(()),
        Some((option, _)) => Err(Error::input(
            format!("`{option}` has no meaning for a model of processes"),
            "leave the option out",
        )),
    }
}
