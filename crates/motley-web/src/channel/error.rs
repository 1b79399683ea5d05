//! Worker failures and their user-facing messages.

use serde::{Deserialize, Serialize};

/// The reason why a worker stopped.
#[derive(Debug, Serialize, Deserialize)]
pub enum WorkerError {
    Panic(String),
    /// An uncaught exception, such as a WebAssembly trap.
    Uncaught(String),
    Undeliverable(String),
    NotStarted,
}

impl WorkerError {
    /// Returns a description for the user. The browser's own message goes to the console.
    pub fn format_message(&self) -> String {
        leptos::logging::warn!("{self:?}");
        match self {
            Self::Uncaught(error) if is_out_of_memory_error(error) => {
                "The browser ran out of memory. Close other tabs, or use fewer rows or columns."
            }
            Self::Panic(_) | Self::Uncaught(_) => {
                "The calculation stopped on an internal error. Try other settings, or reload the page."
            }
            Self::Undeliverable(_) => {
                "The browser could not pass on the data. Close other tabs, and try again."
            }
            Self::NotStarted => {
                "The browser could not start the calculation. Reload the page, or try another browser."
            }
        }
        .to_owned()
    }
}

/// Returns whether the message `error` indicates memory exhaustion. A failed Rust allocation
/// executes the `unreachable` instruction with no message. A panic ends in the same trap, but the
/// panic hook has reported it before that. The other patterns match browser error messages.
fn is_out_of_memory_error(error: &str) -> bool {
    let error = error.to_lowercase();
    ["unreachable", "out of memory", "allocation failed"]
        .iter()
        .any(|pattern| error.contains(pattern))
}
