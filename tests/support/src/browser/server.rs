//! A static file server on the loopback interface, which sends no special headers and logs each
//! request that it answers.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use tiny_http::{Header, Response, ResponseBox};

/// The URL path of the site. It is not the root, so that an absolute URL in the site fails the
/// tests.
const BASE_PATH: &str = "/tools/motley/";

/// The simulated condition of the server.
#[derive(Clone, Copy)]
pub enum ServerStatus {
    Up,
    Unreachable,
    /// Responds to every request with status 503.
    Overloaded,
    Hanging,
}

/// An HTTP server that runs on a background thread until it is dropped.
pub struct StaticServer {
    http: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<String>>>,
    status: Arc<Mutex<ServerStatus>>,
}

impl StaticServer {
    /// Starts serving `root_directory` on a free port.
    pub fn serve_directory(root_directory: PathBuf) -> Self {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let status = Arc::new(Mutex::new(ServerStatus::Up));
        let server =
            Self { http: http.clone(), requests: requests.clone(), status: status.clone() };
        thread::spawn(move || {
            let mut pending_requests = Vec::new();
            for request in http.incoming_requests() {
                let response = match *status.lock().unwrap() {
                    ServerStatus::Up => build_file_response(&root_directory, request.url()),
                    ServerStatus::Overloaded => Some(Response::empty(503).boxed()),
                    ServerStatus::Hanging => {
                        pending_requests.push(request);
                        continue;
                    }
                    ServerStatus::Unreachable => {
                        // Conflicting `Content-Length` headers make the browser treat the response
                        // as a network error.
                        let malformed_response =
                            b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n";
                        let mut connection = request.into_writer();
                        let _ = connection
                            .write_all(malformed_response)
                            .and_then(|()| connection.flush());
                        continue;
                    }
                };
                requests.lock().unwrap().push(request.url().to_owned());
                // Ignore write errors, because the browser may have closed the connection.
                let _ = request.respond(response.unwrap_or_else(|| Response::empty(404).boxed()));
            }
        });
        server
    }

    pub fn set_status(&self, status: ServerStatus) {
        *self.status.lock().unwrap() = status;
    }

    /// Returns the base URL of the site, with a trailing slash.
    pub fn get_base_url(&self) -> String {
        format!("http://{}{BASE_PATH}", self.http.server_addr())
    }

    /// Returns the path and query of every request answered so far.
    pub fn get_requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for StaticServer {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

fn build_file_response(root_directory: &Path, url: &str) -> Option<ResponseBox> {
    let name = match url.split('?').next()?.strip_prefix(BASE_PATH)? {
        "" => "index.html",
        name if name.starts_with('/') || name.contains("..") => return None,
        name => name,
    };
    let mime_type = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        _ => "application/octet-stream",
    };
    let content_type = Header::from_bytes("Content-Type", mime_type).unwrap();
    Some(
        Response::from_data(fs::read(root_directory.join(name)).ok()?)
            .with_header(content_type)
            .boxed(),
    )
}
