//! Offline caching of the site through a service worker.

use leptos::prelude::{document, window};

/// Registers the service worker, if one is available. The single-file build has none, and browsers
/// disable service workers over plain HTTP and in some private windows. The page works without it
/// while it stays open.
pub fn register_service_worker() {
    let script_url = document()
        .get_element_by_id("glue")
        .and_then(|element| element.get_attribute("data-offline"));
    let container = window().navigator().service_worker();
    if let Some(script_url) = script_url.filter(|_| !container.is_undefined()) {
        let registration = wasm_bindgen_futures::JsFuture::from(container.register(&script_url));
        leptos::task::spawn_local(async move { drop(registration.await) });
    }
}
