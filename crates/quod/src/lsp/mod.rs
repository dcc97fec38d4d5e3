//! `quod lsp`: the language server. All its work is done by other Quods, which an edit ends.

mod diagnostics;
mod snapshot;
mod text;
mod values;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, Scope};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
pub use values::values;

use self::snapshot::Snapshot;
use crate::arguments::{self, LspArguments, ValuesArguments};
use crate::exit::{Code, Error};

const ANNOTATE: &str = "quod.annotate";
/// Each change sends the whole text.
const FULL_SYNC: u8 = 1;

struct Server<'scope, 'env> {
    connection: &'env Connection,
    scope: &'scope Scope<'scope, 'env>,
    options: &'env [OsString],
    /// For the copies of the documents.
    scratch: PathBuf,
    documents: BTreeMap<String, Arc<Snapshot>>,
}

pub fn serve(LspArguments { options, .. }: LspArguments) -> Result<Code, Error> {
    parse(&options)?;
    let scratch = tempfile::tempdir()
        .map_err(|cause| Error::Internal(format!("cannot make a temporary directory: {cause}")))?;
    let (connection, _) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": FULL_SYNC, "save": true },
        "hoverProvider": true,
        "codeActionProvider": true,
        "executeCommandProvider": { "commands": [ANNOTATE] },
    });
    let misuse = |cause: lsp_server::ProtocolError| {
        Error::input(cause.to_string(), "`quod lsp` is for an editor to start")
    };
    connection.initialize(capabilities).map_err(misuse)?;
    thread::scope(|scope| {
        let mut server = Server {
            connection: &connection,
            scope,
            options: &options,
            scratch: scratch.path().into(),
            documents: BTreeMap::new(),
        };
        let ending = server.listen();
        server.documents.values().for_each(|it| it.outdate());
        ending.map_err(misuse)
    })
}

/// The options must suit every command that the server runs.
fn parse(options: &[OsString]) -> Result<ValuesArguments, Error> {
    let parsed =
        arguments::parse_as("values", &[options, &["--line=1".into(), "a.c".into()]].concat());
    parsed.map(|it| it.0).map_err(|cause| {
        Error::input(cause, "give only options that say how to read and check a program")
    })
}

fn send(connection: &Connection, message: impl Into<Message>) {
    // If the editor has gone, the main loop ends.
    let _ = connection.sender.send(message.into());
}

fn notify(connection: &Connection, method: &str, parameters: Value) {
    send(connection, Notification::new(method.into(), parameters));
}

impl Server<'_, '_> {
    fn listen(&mut self) -> Result<Code, lsp_server::ProtocolError> {
        for message in &self.connection.receiver {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => {
                    return Ok(Code::SUCCESS);
                }
                Message::Request(request) => self.answer(request),
                Message::Notification(Notification { method, params }) => {
                    self.heed(&method, &params).unwrap_or_default()
                }
                Message::Response(_) => {}
            }
        }
        // As the protocol has it for an exit with no shutdown.
        Ok(Code(1))
    }

    /// `None` if it is not about a document that Quod reads.
    fn heed(&mut self, method: &str, parameters: &Value) -> Option<()> {
        let (document, uri) =
            (&parameters["textDocument"], parameters["textDocument"]["uri"].as_str()?);
        match method {
            "textDocument/didOpen" => {
                self.start(uri, &document["version"], document["text"].as_str()?)
            }
            "textDocument/didChange" => self.start(
                uri,
                &document["version"],
                parameters["contentChanges"].as_array()?.last()?["text"].as_str()?,
            ),
            // The others may include it.
            "textDocument/didSave" if uri.ends_with(".h") => {
                let others =
                    Vec::from_iter(self.documents.values().filter(|it| it.uri != uri).cloned());
                others.iter().try_for_each(|it| self.start(&it.uri, &it.version, &it.text))
            }
            "textDocument/didClose" => {
                self.documents.remove(uri)?.outdate();
                notify(
                    self.connection,
                    "textDocument/publishDiagnostics",
                    json!({ "uri": uri, "diagnostics": [] }),
                );
                Some(())
            }
            _ => None,
        }
    }

    fn start(&mut self, uri: &str, version: &Value, text: &str) -> Option<()> {
        let snapshot = Arc::new(Snapshot::new((uri, version, text), &self.scratch, self.options)?);
        if let Some(old) = self.documents.insert(uri.into(), snapshot.clone()) {
            old.outdate();
        }
        let connection = self.connection;
        self.scope.spawn(move || {
            snapshot.check(&|diagnostics| notify(connection, "textDocument/publishDiagnostics", json!({ "uri": snapshot.uri, "version": snapshot.version, "diagnostics": diagnostics })))
        });
        Some(())
    }

    fn answer(&self, Request { id, method, params }: Request) {
        let uri = params["textDocument"]["uri"].as_str().or(params["arguments"][0].as_str());
        let (snapshot, connection) =
            (uri.and_then(|it| self.documents.get(it)).cloned(), self.connection);
        self.scope.spawn(move || {
            let result = match &*method {
                "textDocument/hover" => snapshot.zip(params["position"]["line"].as_u64()).and_then(|(it, line)| it.hover(u32::try_from(line).ok()?.checked_add(1)?)).map(|text| json!({ "contents": { "kind": "plaintext", "value": text } })),
                "textDocument/codeAction" => snapshot.filter(|it| it.can_annotate()).map(|it| json!([{ "title": "Insert the inferred annotations", "command": ANNOTATE, "arguments": [it.uri] }])),
                "workspace/executeCommand" if params["command"] == ANNOTATE => {
                    match snapshot.ok_or("the document is not open".into()).and_then(|it| it.annotate()) {
                        Ok(edit) => send(connection, Request::new(format!("edit {id}").into(), "workspace/applyEdit".into(), json!({ "label": "Inferred annotations", "edit": edit }))),
                        Err(why) => notify(connection, "window/showMessage", json!({ "type": diagnostics::INFORMATION, "message": format!("Quod: {why}") })),
                    }
                    None
                }
                _ => return send(connection, Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("Quod does not answer {method}"))),
            };
            send(connection, Response::new_ok(id, result));
        });
    }
}
