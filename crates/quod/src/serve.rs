//! `quod serve`: start the workbench.

use std::{env, panic};

use quod_workbench::Workbench;

use crate::arguments::ServeArguments;
use crate::exit::{Code, Error};
use crate::{input, output};

pub fn serve(ServeArguments { path, port }: ServeArguments) -> Result<Code, Error> {
    let internal = |cause: std::io::Error| Error::Internal(cause.to_string());
    let bench = Workbench::new(env::current_exe().map_err(internal)?, path.clone())
        .map_err(|cause| input::unreadable(&path, cause))?;
    let listener = Workbench::listen(port).map_err(|cause| {
        Error::input(
            format!("cannot listen on port {port}: {cause}"),
            "give another `--port`, or 0 for any",
        )
    })?;
    output::print(format!(
        "The workbench is at http://{}/ (Ctrl-C ends it)\n",
        listener.local_addr().map_err(internal)?
    ))?;
    // A panic now ends one request, and not the server.
    drop(panic::take_hook());
    bench.serve(listener).map_err(internal).map(|()| Code::SUCCESS)
}
