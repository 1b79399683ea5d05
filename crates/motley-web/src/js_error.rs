//! Logs JavaScript exceptions, whose messages are not meant for the user.

use wasm_bindgen::JsValue;

/// Writes `exception` to the console, and returns `message`, which the user sees in its place.
pub fn replace_js_error(exception: &JsValue, message: impl Into<String>) -> String {
    leptos::logging::warn!("{exception:?}");
    message.into()
}
