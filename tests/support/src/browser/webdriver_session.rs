//! A headless browser instance per test, controlled through WebDriver and closed on drop.

use std::path::Path;
use std::process::Command;

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::wd::WebDriverCompatibleCommand;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::{self, Runtime};
use url::Url;

use super::driver::WebDriverServer;

const CHROMIUM_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--window-size=1280,900",
    // Chromium exits when this pipe closes, so it cannot outlive its driver.
    "--remote-debugging-pipe",
    // Disable the browser's background network traffic.
    "--no-first-run",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// A WebDriver session with a blocking interface.
pub struct Browser {
    pub client: Client,
    runtime: Runtime,
    _driver: WebDriverServer,
}

impl Browser {
    pub fn start_chromium() -> Self {
        Self::start_session(
            WebDriverServer::start_server("chromedriver", &[], "started successfully on port "),
            build_chromium_capabilities(),
        )
    }

    /// Starts headless Firefox, which saves downloads in `download_directory`.
    pub fn start_firefox(download_directory: &Path) -> Self {
        let download_preferences =
            json!({ "browser.download.folderList": 2, "browser.download.dir": download_directory });
        let mut options = json!({ "args": ["-headless", "--width=1280", "--height=900"], "prefs": download_preferences });
        if let Ok(binary) = which::which("firefox-esr") {
            options["binary"] = json!(binary);
        }
        let driver = WebDriverServer::start_server(
            "geckodriver",
            &["--websocket-port=0"],
            "Listening on 127.0.0.1:",
        );
        Self::start_session(driver, json!({ "moz:firefoxOptions": options }))
    }

    /// Starts WebKitGTK's MiniBrowser on a virtual display.
    pub fn start_webkit() -> Self {
        Self::start_session(WebDriverServer::start_webkit(), json!({}))
    }

    fn start_session((driver, url): (WebDriverServer, String), capabilities: Value) -> Self {
        let runtime = runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(serde_json::from_value(capabilities).unwrap());
        let client = runtime.block_on(builder.connect(&url)).expect("the browser should start");
        Self { client, runtime, _driver: driver }
    }

    /// Blocks until the WebDriver `command` completes, and returns its result, which may be an
    /// error.
    pub fn try_run_command<T>(&self, command: impl Future<Output = T>) -> T {
        self.runtime.block_on(command)
    }

    /// Blocks until the WebDriver `command` completes, and returns its value. Panics if it fails.
    #[track_caller]
    pub fn run_command<T>(&self, command: impl Future<Output = Result<T, CmdError>>) -> T {
        self.try_run_command(command).unwrap()
    }

    /// Calls the Chrome DevTools Protocol `method` with `params`, and returns its result.
    #[track_caller]
    pub fn call_devtools(&self, method: &str, params: Value) -> Value {
        let body = json!({ "cmd": method, "params": params });
        self.run_command(self.client.issue_cmd(CustomCommand::new_post("goog/cdp/execute", body)))
    }

    /// Returns the entries added to the log `log_type` (`browser` or `performance`) since the last
    /// call.
    pub fn drain_log(&self, log_type: &str) -> Vec<Value> {
        let command = CustomCommand::new_post("se/log", json!({ "type": log_type }));
        serde_json::from_value(self.run_command(self.client.issue_cmd(command))).unwrap()
    }

    /// Returns the computed accessible name of `element`, or `None` if the command fails.
    pub fn get_accessible_name(&self, element: &Element) -> Option<String> {
        let path = format!("element/{}/computedlabel", element.element_id());
        let name =
            self.try_run_command(self.client.issue_cmd(CustomCommand { path, body: None })).ok()?;
        Some(name.as_str()?.trim().to_owned())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // If this fails, killing the driver still ends the browser.
        let _ = self.try_run_command(self.client.clone().close());
    }
}

fn build_chromium_capabilities() -> Value {
    let mut flags = CHROMIUM_FLAGS.to_vec();
    // Chromium will not start its sandbox as root.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        flags.push("--no-sandbox");
    }
    let mut options = json!({ "args": flags });
    // Prefer Chrome, because Ubuntu's AppArmor profile permits its sandbox but not Chromium's. If
    // neither is on `PATH`, the driver searches Chrome's default locations.
    if let Ok(binary) = which::which("google-chrome").or_else(|_| which::which("chromium")) {
        options["binary"] = json!(binary);
    }
    json!({
        "goog:chromeOptions": options,
        "goog:loggingPrefs": { "browser": "ALL", "performance": "ALL" },
    })
}

/// A WebDriver session command for which fantoccini has no method.
#[derive(Debug)]
struct CustomCommand {
    path: String,
    body: Option<Value>,
}

impl CustomCommand {
    fn new_post(path: &str, body: Value) -> Self {
        Self { path: path.to_owned(), body: Some(body) }
    }
}

impl WebDriverCompatibleCommand for CustomCommand {
    fn endpoint(&self, base: &Url, session: Option<&str>) -> Result<Url, url::ParseError> {
        base.join(&format!("session/{}/{}", session.unwrap_or_default(), self.path))
    }

    fn method_and_body(&self, _: &Url) -> (http::Method, Option<String>) {
        match &self.body {
            Some(body) => (http::Method::POST, Some(body.to_string())),
            None => (http::Method::GET, None),
        }
    }
}
