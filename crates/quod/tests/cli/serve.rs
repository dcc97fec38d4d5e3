//! The workbench's server, on a port of its own. `web/tests` drives the page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

struct Server(Child, String);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Server {
    fn of(sandbox: &Sandbox) -> Server {
        let (mut child, mut line) = (
            sandbox.command("serve course --port 0").stdout(Stdio::piped()).spawn().unwrap(),
            String::new(),
        );
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Server(child, line.split('/').nth(2).unwrap().into())
    }

    fn send(&self, text: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.1).unwrap(), Vec::new());
        // It may answer, and hang up, before it has read all of a long request.
        let _ = stream.write_all(text.as_bytes());
        let _ = stream.read_to_end(&mut reply);
        String::from_utf8_lossy(&reply).into()
    }

    fn post_with(&self, headers: &str, path: &str, body: &str) -> String {
        let kind = "Content-Type: application/json\r\nConnection: close";
        self.send(&format!(
            "POST /api/{path} HTTP/1.1\r\n{headers}\r\n{kind}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    fn post(&self, path: &str, body: Value) -> String {
        self.post_with(&format!("Host: {}", self.1), path, &body.to_string())
    }
}

fn course() -> Sandbox {
    let sandbox = Sandbox::with("")
        .and("secret.h", "the answers")
        .and("course/lib/n.h", "#define N 0")
        .and("course/up.h", "#include \"../secret.h\"");
    std::os::unix::fs::symlink("../secret.h", sandbox.path().join("course/alias.h")).unwrap();
    sandbox
}

#[test]
fn only_its_own_page_is_answered() {
    let sandbox = course();
    let server = Server::of(&sandbox);
    let status = |headers: &str| server.post_with(headers, "start", "{}")[9..12].to_owned();
    let host = format!("Host: {}", server.1);
    assert_eq!(status(&format!("{host}\r\nOrigin: http://{}", server.1)), "200");
    for headers in [
        "Host: other.invalid".into(),
        format!("{host}\r\nOrigin: http://other.invalid"),
        format!("{host}\r\nOrigin: null"),
    ] {
        assert_eq!(status(&headers), "403", "{headers}");
    }
    assert!(
        server
            .send(&format!("GET / HTTP/1.1\r\n{host}\r\nConnection: close\r\n\r\n"))
            .contains("script-src 'self'")
    );
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let sandbox = course();
    let (server, secret) =
        (Server::of(&sandbox), sandbox.path().join("secret.h").display().to_string());
    let check =
        |name: &str, source: &str| server.post("check", json!({ "name": name, "source": source }));
    assert!(
        check("a.c", "#include \"lib/n.h\"\nint main(void) { return 1 / N; }")
            .contains("\"verdict\":\"refuted\"")
    );
    assert!(!server.post("start", json!({})).contains("alias.h"));
    for name in ["../secret.h", "alias.h", &secret] {
        assert!(
            server
                .post("open", json!({ "name": name, "example": false }))
                .contains("there is no file")
        );
    }
    for name in ["../secret.h", "alias.h", "up.h", &secret] {
        let reply = check("a.c", &format!("#include \"{name}\""));
        assert!(
            reply.starts_with("HTTP/1.1 422")
                && !reply.contains("`the`")
                && !reply.contains("answers"),
            "{reply}"
        );
    }
    assert!(check("../made.c", "int x;").starts_with("HTTP/1.1 422"));
}

#[test]
fn it_survives_bad_requests() {
    let sandbox = course();
    let server = Server::of(&sandbox);
    let proof = |source: String, steps: Value| {
        server.post("proof", json!({ "name": "a.while", "source": source, "steps": steps, "goal": 99, "action": "show" }))
    };
    assert!(server.send("\x01\x02 nonsense\r\n\r\n").starts_with("HTTP/1.1 400"));
    assert!(
        server.post_with(&format!("Host: {}", server.1), "proof", "{").starts_with("HTTP/1.1 400")
    );
    assert!(!proof(format!("skip{}", " ".repeat(2 << 20)), json!([])).contains("200 OK"));
    assert!(proof(format!("x := {}", "(".repeat(100_000)), json!([])).contains("nests more than"));
    assert!(
        proof("ensures false; skip".into(), json!([{ "rule": "close" }]))
            .contains("step 1 is rejected")
    );
    assert!(proof("skip".into(), json!([])).contains("\"rule\":\"exit\""));
}
