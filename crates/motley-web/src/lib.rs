//! The browser application: the Leptos page and its web workers.

#![cfg(target_arch = "wasm32")]

mod app;
mod channel;
mod clipboard;
mod engine;
mod files;
mod js_error;
mod offline;
mod readers;
mod samples;
mod views;
mod web_page;
mod widgets;

use wasm_bindgen::prelude::wasm_bindgen;

/// The entry point of both the page and every worker, which all run the same module.
#[wasm_bindgen(start)]
fn start_application() {
    if web_sys::window().is_some() {
        // Without this hook, the console shows a panic only as "unreachable".
        std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
        leptos::mount::mount_to_body(|| views::render_app(app::App::new()));
    } else {
        let mut service = engine::WorkerService::default();
        channel::serve_requests(move |envelope| {
            service.handle_request(envelope, &channel::send_reply)
        });
    }
}
