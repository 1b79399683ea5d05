//! A WebDriver server process, which is killed when it is dropped.

use std::io::{self, BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

const START_POLL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_START_POLL_COUNT: usize = 600;

/// A running WebDriver server, with its virtual display if it needs one.
pub struct WebDriverServer {
    _process: ChildGuard,
    _display: Option<ChildGuard>,
    /// The temporary directory for the browser profile, which a killed driver would not delete.
    _temp_directory: TempDir,
}

impl WebDriverServer {
    /// Starts the driver `program` with `flags` on a free port, and returns the driver and its URL.
    /// The port is parsed from the driver's output, after `port_prefix`.
    pub fn start_server(program: &str, flags: &[&str], port_prefix: &str) -> (Self, String) {
        let temp_directory = TempDir::new().unwrap();
        let mut process = ChildGuard::spawn(
            Command::new(program).arg("--port=0").args(flags).env("TMPDIR", temp_directory.path()),
        );
        let port = process.read_output_after(port_prefix);
        let url = format!("http://127.0.0.1:{}", port.trim_end_matches('.'));
        (Self { _process: process, _display: None, _temp_directory: temp_directory }, url)
    }

    /// Starts WebKitWebDriver on an Xvfb display, and returns the driver and its URL. This driver
    /// does not print its port, so a free one is chosen in advance.
    pub fn start_webkit() -> (Self, String) {
        let temp_directory = TempDir::new().unwrap();
        let flags = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"];
        let mut display = ChildGuard::spawn(Command::new("Xvfb").args(flags));
        let display_number = display.read_output_after("");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let process = ChildGuard::spawn(
            Command::new("WebKitWebDriver")
                .arg(format!("--port={}", address.port()))
                .env("DISPLAY", format!(":{display_number}"))
                .env("GDK_BACKEND", "x11")
                .env("TMPDIR", temp_directory.path()),
        );
        let is_listening = (0..MAX_START_POLL_COUNT).any(|_| {
            thread::sleep(START_POLL_INTERVAL);
            TcpStream::connect(address).is_ok()
        });
        assert!(is_listening, "WebKitWebDriver did not listen on {address}");
        (
            Self { _process: process, _display: Some(display), _temp_directory: temp_directory },
            format!("http://{address}"),
        )
    }
}

struct ChildGuard(Child);

impl ChildGuard {
    fn spawn(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::piped()).spawn().expect("the program should be on PATH"))
    }

    /// Returns the text after `prefix` in the first line of standard output that contains it.
    fn read_output_after(&mut self, prefix: &str) -> String {
        let mut output = BufReader::new(self.0.stdout.take().unwrap());
        let mut lines = output.by_ref().lines().map_while(Result::ok);
        let line_suffix = lines.find_map(|line| Some(line.split_once(prefix)?.1.to_owned()));
        // Keep draining standard output, because a full pipe would block the process.
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        line_suffix.expect("the program should print its address")
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
