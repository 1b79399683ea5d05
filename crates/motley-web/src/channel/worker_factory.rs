//! Spawns workers that run the page's WebAssembly module.
//!
//! Each worker starts from a Blob URL and receives the compiled module in a message. It therefore
//! inherits the page's content security policy, needs no network and works from `file://`.

use js_sys::Array;
use leptos::prelude::document;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;
use web_sys::{Blob, BlobPropertyBag, Url};

use super::error::WorkerError;
use super::{Envelope, Worker};

/// Instantiates the module on the first message. Instantiation is synchronous, so the Rust message
/// handler is installed before the second message. A trap is posted as a message, and returning
/// `true` suppresses its `error` event, which could arrive before earlier replies.
const BOOTSTRAP_SCRIPT: &str = "
onmessage = ({ data }) => wasm_bindgen.initSync({ module: data });
onerror = (message) => { postMessage({ Uncaught: message }); return true; };
";

/// Spawns workers. One instance lasts for the lifetime of the page.
pub struct WorkerFactory {
    script_url: Result<String, JsValue>,
}

impl WorkerFactory {
    /// Creates the worker script's Blob URL. A failure is reported later, by `spawn_worker`.
    pub fn new() -> Self {
        Self { script_url: create_script_url() }
    }

    /// Starts a worker whose messages are passed to `on_message`. If the worker panics, traps or
    /// runs out of memory, it is terminated and `on_crash` receives a user-facing message. Neither
    /// callback is called after that.
    ///
    /// Callbacks are called only from the event loop, never synchronously from this method or from
    /// sending a message.
    ///
    /// # Errors
    /// Returns a user-facing message if the browser cannot create the worker.
    pub fn spawn_worker<Out: Serialize, In: DeserializeOwned>(
        &self,
        on_message: impl Fn(Envelope<In>) + 'static,
        on_crash: impl Fn(String) + 'static,
    ) -> Result<Worker<Out>, String> {
        let worker = (self.script_url.clone())
            .and_then(|url| web_sys::Worker::new(&url))
            .and_then(|worker| worker.post_message(&wasm_bindgen::module()).map(|()| worker))
            .map_err(|_| WorkerError::NotStarted.format_message())?;
        Ok(Worker::new(worker, on_message, on_crash))
    }
}

/// Returns a Blob URL for the wasm-bindgen glue code followed by the bootstrap script.
/// `xtask/src/assemble.rs` writes the `#glue` element.
fn create_script_url() -> Result<String, JsValue> {
    let glue = document().get_element_by_id("glue").and_then(|glue| glue.text_content());
    let parts = Array::of2(&glue.into(), &BOOTSTRAP_SCRIPT.into());
    let options = BlobPropertyBag::new();
    options.set_type("text/javascript");
    Url::create_object_url_with_blob(&Blob::new_with_str_sequence_and_options(&parts, &options)?)
}
