//! Runs a computation without the GIL, on a thread that Ctrl-C can abandon.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use motley::runner::get_panic_message;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::prelude::*;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The stack size of a main thread on Linux, where the CLI runs the same code.
const STACK_BYTES: usize = 8 << 20;

/// A flag that is set once the caller no longer waits for the result.
#[derive(Clone, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    /// Returns whether the computation should stop.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Returns an error if the computation should stop.
    pub fn check(&self) -> PyResult<()> {
        if self.is_cancelled() { Err(PyKeyboardInterrupt::new_err(())) } else { Ok(()) }
    }
}

/// Runs `compute` on a new thread and waits for it, with the GIL released.
///
/// # Errors
/// Returns the error of `compute`, a `RuntimeError` if it panics, or the exception that a signal
/// handler raises. In the last case, `compute` is cancelled and not awaited.
pub fn run_interruptibly<T: Send + 'static>(
    py: Python,
    compute: impl FnOnce(&CancellationToken) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (token, (sender, receiver)) = (CancellationToken::default(), mpsc::channel());
    let worker_token = token.clone();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let result = panic::catch_unwind(AssertUnwindSafe(|| compute(&worker_token)));
        // The receiver is gone after a cancellation.
        _ = sender.send(result.map_err(get_panic_message));
    })?;
    // `detach` requires its closure's captures to be `Sync`.
    let receiver = Mutex::new(receiver);
    loop {
        let receive = || {
            receiver
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .recv_timeout(SIGNAL_POLL_INTERVAL)
        };
        let panic_message = match py.detach(receive) {
            Ok(Ok(result)) => return result,
            Ok(Err(message)) => message.unwrap_or_default(),
            Err(RecvTimeoutError::Disconnected) => "the worker thread exited".to_owned(),
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| token.0.store(true, Ordering::Relaxed))?;
                continue;
            }
        };
        return Err(PyRuntimeError::new_err(format!("internal error in Motley: {panic_message}")));
    }
}
