//! `quod completions` and `quod man`, both made from the command line's own definition.

use std::path::Path;
use std::{fs, io};

use clap_complete::Shell;
use clap_mangen::Man;

use crate::exit::{Code, Error};
use crate::{arguments, files, output};

pub fn completions(shell: Shell) -> Result<Code, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut arguments::definition(), "quod", &mut script);
    output::print(script).map(|()| Code::SUCCESS)
}

pub fn pages(directory: &Path) -> Result<Code, Error> {
    let mut quod = arguments::definition().disable_help_subcommand(true);
    quod.build();
    let write = |command: &clap::Command| -> io::Result<()> {
        let (page, mut text) = (Man::new(command.clone()), Vec::new());
        page.render(&mut text)?;
        fs::create_dir_all(directory)?;
        files::write(&directory.join(page.get_filename()), &text)
    };
    let written =
        quod.get_subcommands().filter(|it| !it.is_hide_set()).chain([&quod]).try_for_each(write);
    written.map(|()| Code::SUCCESS).map_err(|cause| {
        Error::input(
            format!("cannot write to {}: {cause}", directory.display()),
            "name a directory that you can write to",
        )
    })
}
