//! The worker side of the message channel.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::Envelope;
use super::error::WorkerError;

/// Installs a panic hook and calls `handler` with each message from the page, in order.
///
/// Must be called before the module's start function returns, because messages may already be
/// queued.
pub fn serve_requests<In: DeserializeOwned>(mut handler: impl FnMut(Envelope<In>) + 'static) {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        report_error(&WorkerError::Panic(panic.payload_as_str().unwrap_or("a panic").to_owned()));
    }));

    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        match Envelope::from_js_value(event.data()) {
            Ok(envelope) => handler(envelope),
            Err(error) => report_error(&error),
        }
    });
    get_worker_scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}

/// Posts `envelope` to the page immediately, so a long-running job can report progress.
pub fn send_reply(envelope: Envelope<impl Serialize>) {
    let result = envelope
        .post_with(|data, buffers| get_worker_scope().post_message_with_transfer(data, buffers));
    if let Err(error) = result {
        report_error(&error);
    }
}

fn report_error(error: &WorkerError) {
    if let Ok(report) = serde_wasm_bindgen::to_value(error) {
        // If posting fails too, there is no other channel on which to report the error.
        let _ = get_worker_scope().post_message(&report);
    }
}

fn get_worker_scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}
