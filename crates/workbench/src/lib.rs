//! `quod serve`: the workbench's page, and the requests behind it.
//!
//! Invariants:
//! - It keeps no user's state. Each request has the program and the proof so far, which is replayed
//!   through the kernel, so a reload or a restart loses nothing and the page cannot close a goal.
//! - It listens on loopback, answers only its own page, and writes only to temporary folders.
//! - Of the user's files, it reads only those in its folder.
//! - Checks and views run in a child process, so no program can bring the server down.

mod commands;
mod folder;
mod guard;
mod includes;
mod proofs;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Json};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::folder::Folder;

const MAX_BODY: usize = 1 << 20;
/// For the work of one request.
const TIME: Duration = Duration::from_secs(10);
const MAX_AT_ONCE: usize = 4;
/// The parsers and the kernel recurse.
const STACK: usize = 64 << 20;

pub struct Workbench {
    /// The executable that checks and explains.
    quod: PathBuf,
    folder: Folder,
    /// The file of the folder to open first.
    first: Option<String>,
    provers: proofs::Provers,
}

/// Why a request was not done, in words for the user.
#[derive(Debug, Default, Serialize)]
struct Fault {
    message: String,
    help: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
}

type Reply = Result<Value, Fault>;

impl Fault {
    fn new(message: impl ToString) -> Fault {
        Fault { message: message.to_string(), ..Fault::default() }
    }
}

impl From<quod_hoare::Error> for Fault {
    fn from(quod_hoare::Error { message, span, help }: quod_hoare::Error) -> Fault {
        Fault {
            message,
            help,
            line: span.map(|it| it.start.line),
            column: span.map(|it| it.start.column),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Fault {
        Fault::new(cause)
    }
}

impl Workbench {
    /// `path` is a folder, or a file in the folder.
    pub fn new(quod: PathBuf, path: PathBuf) -> io::Result<Workbench> {
        let path = path.canonicalize()?;
        let first =
            path.file_name().filter(|_| !path.is_dir()).map(|it| it.to_string_lossy().into_owned());
        let folder = Folder(path.parent().filter(|_| first.is_some()).unwrap_or(&path).into());
        Ok(Workbench { quod, folder, first, provers: Default::default() })
    }

    /// Port 0 is any that is free.
    pub fn listen(port: u16) -> io::Result<TcpListener> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))
    }

    pub fn serve(self, listener: TcpListener) -> io::Result<()> {
        let (bench, port) = (Arc::new(self), listener.local_addr()?.port());
        let asset = |kind: &'static str, text: &'static str| {
            get(move || async move { ([(CONTENT_TYPE, kind)], text) })
        };
        let routes = Router::new()
            .route("/", asset("text/html; charset=utf-8", include_str!("../assets/index.html")))
            .route(
                "/workbench.css",
                asset("text/css; charset=utf-8", include_str!("../assets/workbench.css")),
            )
            .route(
                "/workbench.js",
                asset("text/javascript; charset=utf-8", include_str!("../assets/workbench.js")),
            )
            .route("/api/start", job(&bench, Workbench::start))
            .route("/api/open", job(&bench, folder::open))
            .route("/api/check", job(&bench, commands::check))
            .route("/api/explain", job(&bench, commands::explain))
            .route("/api/step", job(&bench, commands::step))
            .route("/api/proof", job(&bench, proofs::act))
            .route("/api/load", job(&bench, proofs::load))
            .layer(DefaultBodyLimit::max(MAX_BODY))
            .layer(middleware::from_fn(
                move |request: axum::extract::Request, next: middleware::Next| {
                    guard::admit(port, request, next)
                },
            ));
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        listener.set_nonblocking(true)?;
        let runtime = runtime
            .enable_all()
            .max_blocking_threads(MAX_AT_ONCE)
            .thread_stack_size(STACK)
            .build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await
        })
    }

    fn start(&self, _: Value) -> Reply {
        let views: Vec<_> = quod_explain::view_names()
            .map(|(name, about)| json!({ "name": name, "about": about }))
            .collect();
        Ok(
            json!({ "files": self.folder.names(), "examples": folder::examples(), "views": views, "first": self.first }),
        )
    }
}

fn job<T: DeserializeOwned + Send + 'static>(
    bench: &Arc<Workbench>,
    work: fn(&Workbench, T) -> Reply,
) -> MethodRouter {
    let bench = bench.clone();
    post(move |Json(request): Json<T>| async move {
        match tokio::task::spawn_blocking(move || work(&bench, request)).await {
            Ok(Ok(reply)) => Json(reply).into_response(),
            Ok(Err(fault)) => refuse(StatusCode::UNPROCESSABLE_ENTITY, fault),
            Err(_) => refuse(
                StatusCode::INTERNAL_SERVER_ERROR,
                Fault::new("this is a fault in Quod; please report it"),
            ),
        }
    })
}

fn refuse(status: StatusCode, fault: Fault) -> Response {
    (status, Json(fault)).into_response()
}
