//! The page side of the message channel.

use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use web_sys::{ErrorEvent, Event, MessageEvent};

use super::Envelope;
use super::error::WorkerError;

/// A handle to a running worker that receives messages of type `Out`.
///
/// Dropping the handle terminates the worker, even during a job, and no callback is called
/// afterwards. It is safe to drop the handle inside one of its callbacks.
pub struct Worker<Out> {
    connection: Rc<Connection>,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn(Event)>,
    message_type: PhantomData<fn(Out)>,
}

impl<Out: Serialize> Worker<Out> {
    /// Wraps `worker` and installs `on_envelope` and `on_crash` as its event handlers.
    pub(super) fn new<In: DeserializeOwned>(
        worker: web_sys::Worker,
        on_envelope: impl Fn(Envelope<In>) + 'static,
        on_crash: impl Fn(String) + 'static,
    ) -> Self {
        let connection =
            Rc::new(Connection { worker, on_crash: Cell::new(Some(Box::new(on_crash))) });

        let on_message = Closure::<dyn Fn(MessageEvent)>::new({
            let connection = Rc::clone(&connection);
            move |event: MessageEvent| match Envelope::from_js_value(event.data()) {
                Ok(envelope) => on_envelope(envelope),
                Err(error) => connection.handle_crash(&error),
            }
        });
        let on_error = Closure::<dyn Fn(Event)>::new({
            let connection = Rc::clone(&connection);
            move |event: Event| connection.handle_crash(&classify_error_event(&event))
        });
        connection.worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        connection.worker.set_onmessageerror(Some(on_error.as_ref().unchecked_ref()));
        connection.worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));

        Self { connection, _on_message: on_message, _on_error: on_error, message_type: PhantomData }
    }

    /// Sends `envelope` to the worker. Messages arrive in order, including those sent before the
    /// worker has started. A failure to send is treated as a crash.
    pub fn send_message(&self, envelope: Envelope<Out>) {
        let worker = &self.connection.worker;
        let result =
            envelope.post_with(|data, buffers| worker.post_message_with_transfer(data, buffers));
        if let Err(error) = result {
            self.connection.terminate_worker();
            // Deferred, because the caller may have borrowed state that `on_crash` needs.
            let connection = Rc::clone(&self.connection);
            spawn_local(async move { connection.handle_crash(&error) });
        }
    }
}

impl<Out> Drop for Worker<Out> {
    fn drop(&mut self) {
        self.connection.terminate_worker();
        self.connection.on_crash.take();
    }
}

/// State shared between a worker's handle and its event handlers.
struct Connection {
    worker: web_sys::Worker,
    /// `None` after the callback has been called or the handle has been dropped.
    on_crash: Cell<Option<CrashCallback>>,
}

type CrashCallback = Box<dyn FnOnce(String)>;

impl Connection {
    fn terminate_worker(&self) {
        self.worker.set_onmessage(None);
        self.worker.set_onmessageerror(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }

    fn handle_crash(&self, error: &WorkerError) {
        self.terminate_worker();
        if let Some(on_crash) = self.on_crash.take() {
            on_crash(error.format_message());
        }
    }
}

fn classify_error_event(event: &Event) -> WorkerError {
    if let Some(error) = event.dyn_ref::<ErrorEvent>() {
        WorkerError::Uncaught(error.message())
    } else if event.type_() == "messageerror" {
        WorkerError::Undeliverable("the browser could not unpack it".to_owned())
    } else {
        WorkerError::NotStarted
    }
}
