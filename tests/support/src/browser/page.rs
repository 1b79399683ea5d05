//! The page object for the browser tests. Methods that look up a single element poll until it
//! exists or the timeout expires.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use fantoccini::Locator;
use fantoccini::elements::Element;
use fantoccini::key::Key;
use itertools::Itertools;
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::webdriver_session::Browser;
use super::{StaticServer, get_dist_directory};

/// The default timeout of every wait. The environment variable `TIMEOUT_SECONDS` overrides it.
const TIMEOUT_SECONDS: u64 = 180;

/// A browser tab with its own static server and temporary download and upload directories.
pub struct Page {
    browser: Browser,
    pub server: StaticServer,
    download_directory: TempDir,
    upload_directory: TempDir,
    console_log: RefCell<Vec<Value>>,
    network_log: RefCell<Vec<Value>>,
}

/// A file downloaded by the browser.
pub struct Download {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Startup and navigation.
impl Page {
    /// Starts Chromium on a blank tab, and a dedicated server for the built site.
    pub fn start_chromium() -> Self {
        Self::with_site_directory(get_dist_directory())
    }

    /// Starts Firefox. Only opening, picking files, clicking, reading text and downloading are
    /// supported, because the other actions need Chromium's driver.
    pub fn start_firefox() -> Self {
        Self::new(get_dist_directory(), Browser::start_firefox)
    }

    /// Starts WebKit, with the same limits as [`Self::start_firefox`]. In addition, downloads are
    /// not saved.
    pub fn start_webkit() -> Self {
        Self::new(get_dist_directory(), |_| Browser::start_webkit())
    }

    fn new(site_directory: PathBuf, start_browser: impl FnOnce(&Path) -> Browser) -> Self {
        let download_directory = TempDir::new().unwrap();
        Self {
            browser: start_browser(download_directory.path()),
            server: StaticServer::serve_directory(site_directory),
            download_directory,
            upload_directory: TempDir::new().unwrap(),
            console_log: RefCell::default(),
            network_log: RefCell::default(),
        }
    }

    /// Starts Chromium with clipboard and download access, and a server for `site_directory`.
    pub fn with_site_directory(site_directory: PathBuf) -> Self {
        let page = Self::new(site_directory, |_| Browser::start_chromium());
        let clipboard_permissions =
            json!({ "permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"] });
        page.browser.call_devtools("Browser.grantPermissions", clipboard_permissions);
        let download_behavior =
            json!({ "behavior": "allow", "downloadPath": page.download_directory.path() });
        page.browser.call_devtools("Browser.setDownloadBehavior", download_behavior);
        page.browser
            .call_devtools("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        page
    }

    /// Opens the site from its server and waits for it to start. `fragment` is a URL fragment such
    /// as `#k=4`, or empty.
    pub fn open_site(&self, fragment: &str) {
        self.navigate_to(&format!("{}{fragment}", self.server.get_base_url()));
        self.wait_for_element("main[data-state]");
    }

    /// Opens `motley.html` from disk with the URL `fragment`, and waits for it to start.
    pub fn open_single_file(&self, fragment: &str) {
        let file = Url::from_file_path(get_dist_directory().join("motley.html")).unwrap();
        self.navigate_to(&format!("{file}{fragment}"));
        self.wait_for_element("main[data-state]");
    }

    pub fn navigate_to(&self, url: &str) {
        // Load a blank page first, because changing only the fragment does not reload the page.
        self.browser.run_command(self.browser.client.goto("about:blank"));
        self.browser.run_command(self.browser.client.goto(url));
    }
}

/// Device emulation.
impl Page {
    pub fn set_viewport(&self, width: u32, height: u32, pixel_ratio: f64) {
        let metrics = json!({
            "width": width, "height": height, "deviceScaleFactor": pixel_ratio, "mobile": false,
        });
        self.browser.call_devtools("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn set_network_throughput(&self, bytes_per_second: f64) {
        let conditions = json!({ "offline": false, "latency": 20, "downloadThroughput": bytes_per_second, "uploadThroughput": bytes_per_second });
        self.browser.call_devtools("Network.enable", json!({}));
        self.browser.call_devtools("Network.emulateNetworkConditions", conditions);
    }

    /// Registers `script` to run before the scripts of every page that is opened afterwards.
    pub fn add_init_script(&self, script: &str) {
        self.browser
            .call_devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script }));
    }

    pub fn set_dark_mode(&self, is_dark: bool) {
        let scheme = if is_dark { "dark" } else { "light" };
        let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
        self.browser.call_devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// Sets `navigator.hardwareConcurrency` to `core_count`. Must be called before the site is
    /// opened.
    pub fn set_core_count(&self, core_count: u32) {
        let params = json!({ "hardwareConcurrency": core_count });
        self.browser.call_devtools("Emulation.setHardwareConcurrencyOverride", params);
    }
}

/// User input.
impl Page {
    /// Writes `content` to the temporary file `name` and returns its path. The file is deleted with
    /// the page object.
    pub fn write_upload_file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.upload_directory.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    pub fn pick_file(&self, file: &Path) {
        self.browser.run_command(
            self.wait_for_element("input[type=file]").send_keys(&resolve_absolute_path(file)),
        );
    }

    /// Simulates dragging `file` from the desktop and dropping it at the center of the window.
    pub fn drop_file(&self, file: &Path) {
        self.drop_files(&[file]);
    }

    pub fn drop_files(&self, files: &[&Path]) {
        let files: Vec<_> = files.iter().map(|file| resolve_absolute_path(file)).collect();
        let center = self.execute_script("return [innerWidth / 2, innerHeight / 2]");
        let data = json!({ "items": [], "files": files, "dragOperationsMask": 1 });
        for event_type in ["dragEnter", "dragOver", "drop"] {
            let event = json!({ "type": event_type, "x": center[0], "y": center[1], "data": data });
            self.browser.call_devtools("Input.dispatchDragEvent", event);
        }
    }

    /// Pastes `text` into the focused element through the browser's clipboard.
    pub fn paste_text(&self, text: &str) {
        let copy_expression = format!("navigator.clipboard.writeText({})", json!(text));
        let copy_params =
            json!({ "expression": copy_expression, "userGesture": true, "awaitPromise": true });
        let copy_result = self.browser.call_devtools("Runtime.evaluate", copy_params);
        assert!(copy_result["exceptionDetails"].is_null(), "could not copy: {copy_result}");
        let paste_event = json!({ "type": "keyDown", "commands": ["paste"] });
        self.browser.call_devtools("Input.dispatchKeyEvent", paste_event);
    }

    /// Moves the mouse through `path`, whose points are fractions of the width and height of the
    /// element at `selector`.
    pub fn move_mouse(&self, selector: &str, path: &[[f64; 2]]) {
        for point in self.compute_viewport_points(selector, path) {
            self.dispatch_mouse_event("mouseMoved", point, "none");
        }
    }

    /// Drags with the left mouse button through `path`, whose points are fractions of the size of
    /// the element at `selector`. A single point produces a click.
    pub fn drag_mouse(&self, selector: &str, path: &[[f64; 2]]) {
        let path: Vec<_> = self.compute_viewport_points(selector, path).collect();
        self.dispatch_mouse_event("mousePressed", path[0], "left");
        for &point in &path[1..] {
            self.dispatch_mouse_event("mouseMoved", point, "left");
        }
        self.dispatch_mouse_event("mouseReleased", path[path.len() - 1], "left");
    }

    /// Performs a multi-touch gesture on the element at `selector`, with one simultaneous touch
    /// point for each of `paths`.
    pub fn perform_touch_gesture(&self, selector: &str, paths: &[&[[f64; 2]]]) {
        let paths: Vec<Vec<_>> = paths
            .iter()
            .map(|path| self.compute_viewport_points(selector, path).collect())
            .collect();
        for step in 0..paths[0].len() {
            let to_touch_point = |(id, path): (usize, &Vec<[f64; 2]>)| json!({ "id": id, "x": path[step][0], "y": path[step][1] });
            let touch_points: Vec<_> = paths.iter().enumerate().map(to_touch_point).collect();
            let kind = if step == 0 { "touchStart" } else { "touchMove" };
            self.browser.call_devtools(
                "Input.dispatchTouchEvent",
                json!({ "type": kind, "touchPoints": touch_points }),
            );
        }
        self.browser.call_devtools(
            "Input.dispatchTouchEvent",
            json!({ "type": "touchEnd", "touchPoints": [] }),
        );
    }

    pub fn press_keys(&self, selector: &str, keys: &str) {
        self.browser.run_command(self.wait_for_element(selector).send_keys(keys));
    }

    fn compute_viewport_points(
        &self,
        selector: &str,
        path: &[[f64; 2]],
    ) -> impl Iterator<Item = [f64; 2]> {
        self.wait_for_element(selector);
        let bounds = self.execute_script(&format!(
            "const element = document.querySelector({});
             element.scrollIntoView({{ block: 'center' }});
             const {{ x, y, width, height }} = element.getBoundingClientRect();
             return [x, y, width, height];",
            json!(selector)
        ));
        let [x, y, width, height]: [f64; 4] = serde_json::from_value(bounds).unwrap();
        path.iter().map(move |point| [x + point[0] * width, y + point[1] * height])
    }

    fn dispatch_mouse_event(&self, event_type: &str, [x, y]: [f64; 2], button: &str) {
        let event =
            json!({ "type": event_type, "x": x, "y": y, "button": button, "clickCount": 1 });
        self.browser.call_devtools("Input.dispatchMouseEvent", event);
    }

    /// Clicks the button, link, tab, summary, checkbox or radio button whose accessible name is
    /// `name`.
    pub fn click_control(&self, name: &str) {
        let clickable_selector =
            "button, a, summary, [role=tab], input:is([type=checkbox], [type=radio])";
        self.wait_until(&format!("{name:?} to be clickable"), || {
            let element = self.find_enabled_by_name(clickable_selector, name)?;
            // Center the element first, because the driver's automatic scrolling can leave it under
            // the top bar.
            let scroll_script = "arguments[0].scrollIntoView({ block: 'center' })";
            self.browser
                .try_run_command(self.browser.client.execute(scroll_script, vec![json!(element)]))
                .ok()?;
            self.browser.try_run_command(element.click()).ok()
        });
    }

    /// Sets the field whose accessible name is `label` to `value`: selects the option with that
    /// text, or replaces the text and presses Tab.
    pub fn set_field(&self, label: &str, value: &str) {
        let field = self.wait_until(&format!("a field labeled {label:?}"), || {
            self.find_enabled_by_name("input, select, textarea", label)
        });
        if self.browser.run_command(field.tag_name()) == "select" {
            self.browser.run_command(field.select_by_label(value));
        } else {
            let modifier = if cfg!(target_os = "macos") { Key::Command } else { Key::Control };
            let keys = format!("{modifier}a{}{}{value}{}", Key::Null, Key::Backspace, Key::Tab);
            self.browser.run_command(field.send_keys(&keys));
        }
    }

    /// Executes `body` as a JavaScript function body in the page, and returns its result, awaiting
    /// it if it is a promise.
    pub fn execute_script(&self, body: &str) -> Value {
        self.browser.run_command(self.browser.client.execute(body, Vec::new()))
    }
}

/// Queries and waits on the page content.
impl Page {
    pub fn wait_for_element(&self, selector: &str) -> Element {
        self.wait_until(selector, || self.find_elements(selector).into_iter().next())
    }

    pub fn wait_for_state(&self, state: &str) {
        self.wait_for_element(&format!("main[data-state={state}]"));
    }

    pub fn wait_for_text(&self, text: &str) {
        self.wait_for_text_in("body", text);
    }

    /// Waits until the first element that matches `selector` contains `text`.
    pub fn wait_for_text_in(&self, selector: &str, text: &str) {
        self.wait_until(&format!("{text:?} in {selector}"), || {
            self.get_text(selector).contains(text).then_some(())
        });
    }

    /// Waits for an element that matches `selector`, and returns the visible text of the first
    /// match.
    pub fn get_text(&self, selector: &str) -> String {
        self.wait_until(selector, || {
            self.browser.try_run_command(self.find_elements(selector).first()?.text()).ok()
        })
    }

    /// Returns the visible text of every element that currently matches `selector`, without
    /// waiting.
    pub fn get_texts(&self, selector: &str) -> Vec<String> {
        self.find_elements(selector)
            .iter()
            .map(|element| self.browser.run_command(element.text()))
            .collect()
    }

    /// Waits for a completed download, removes it from the download directory, and returns it.
    pub fn take_download(&self) -> Download {
        // Each browser names partial downloads differently, and Firefox also creates an empty
        // placeholder file.
        let name = self.wait_until("a download", || {
            let file = fs::read_dir(self.download_directory.path())
                .unwrap()
                .flatten()
                .exactly_one()
                .ok()?;
            let name = file.file_name().into_string().ok()?;
            let is_partial =
                name.starts_with('.') || name.ends_with(".crdownload") || name.ends_with(".part");
            (!is_partial && file.metadata().ok()?.len() > 0).then_some(name)
        });
        let path = self.download_directory.path().join(&name);
        let bytes = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        Download { name, bytes }
    }

    pub fn read_clipboard(&self) -> String {
        serde_json::from_value(self.execute_script("return navigator.clipboard.readText()"))
            .unwrap()
    }

    /// Captures the viewport as a PNG image.
    pub fn capture_screenshot(&self) -> Vec<u8> {
        self.browser.run_command(self.browser.client.screenshot())
    }

    /// Calls `poll` until it returns `Some`, and returns the value. On timeout, prints the page
    /// text and panics with `description` and the console errors.
    pub fn wait_until<T>(&self, description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
        let timeout_seconds =
            std::env::var("TIMEOUT_SECONDS").ok().and_then(|text| text.parse().ok());
        let deadline =
            Instant::now() + Duration::from_secs(timeout_seconds.unwrap_or(TIMEOUT_SECONDS));
        while Instant::now() < deadline {
            if let Some(value) = poll() {
                return value;
            }
            thread::sleep(Duration::from_millis(50));
        }
        // Only Chromium's driver supports the console log, so print the page text before requesting
        // it.
        eprintln!(
            "timed out waiting for {description}\npage: {:?}",
            self.get_texts("body").concat()
        );
        panic!("timed out waiting for {description}\nconsole: {:?}", self.collect_console_errors());
    }

    fn find_elements(&self, selector: &str) -> Vec<Element> {
        self.browser.run_command(self.browser.client.find_all(Locator::Css(selector)))
    }

    fn find_enabled_by_name(&self, selector: &str, name: &str) -> Option<Element> {
        let is_enabled =
            |element: &Element| self.browser.try_run_command(element.is_enabled()).ok();
        self.find_elements(selector).into_iter().find(|element| {
            self.browser
                .get_accessible_name(element)
                .is_some_and(|accessible_name| accessible_name == name)
                && is_enabled(element).unwrap_or(false)
        })
    }
}

/// Browser logs, accumulated since startup.
impl Page {
    /// Returns every URL that the page has requested, except `blob:` and `data:` URLs, which cause
    /// no network traffic. Requests from workers appear only in the server's request log.
    pub fn collect_requested_urls(&self) -> Vec<String> {
        let mut entries = self.network_log.borrow_mut();
        entries.extend(self.browser.drain_log("performance"));
        entries
            .iter()
            .filter_map(|entry| serde_json::from_str::<Value>(entry["message"].as_str()?).ok())
            .filter(|event| event["message"]["method"] == "Network.requestWillBeSent")
            .filter_map(|event| Some(event["message"]["params"]["request"]["url"].as_str()?.into()))
            .filter(|url: &String| !url.starts_with("blob:") && !url.starts_with("data:"))
            .collect()
    }

    /// Returns the severe console messages: logged errors, uncaught exceptions, failed loads and
    /// Content Security Policy violations.
    pub fn collect_console_errors(&self) -> Vec<String> {
        let mut entries = self.console_log.borrow_mut();
        entries.extend(self.browser.drain_log("browser"));
        entries
            .iter()
            .filter(|entry| entry["level"] == "SEVERE")
            .filter_map(|entry| Some(entry["message"].as_str()?.to_owned()))
            .collect()
    }

    pub fn collect_csp_violations(&self) -> Vec<String> {
        let mut errors = self.collect_console_errors();
        errors.retain(|error| error.contains("Content Security Policy"));
        errors
    }
}

fn resolve_absolute_path(file: &Path) -> String {
    file.canonicalize().unwrap().to_str().unwrap().to_owned()
}
