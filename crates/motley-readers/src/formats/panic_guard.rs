//! Converts panics to errors, because the format crates panic on some corrupt files.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::{CorruptionCause, ReaderError};

thread_local! {
    static IS_CATCHING_PANICS: Cell<bool> = const { Cell::new(false) };
}

/// Returns whether a panic on this thread would now be returned as [`ReaderError::Corrupt`].
///
/// The panic hook runs even for such a panic, and this crate does not replace it. A program's own
/// hook can call this function to print no message for a corrupt file.
pub fn is_catching_panics() -> bool {
    IS_CATCHING_PANICS.get()
}

/// Runs `read` and catches any panic.
///
/// # Errors
/// Returns the error of `read`, or a corrupt-file error if it panics.
pub fn catch_reader_panic<T>(
    read: impl FnOnce() -> Result<T, ReaderError>,
) -> Result<T, ReaderError> {
    IS_CATCHING_PANICS.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CATCHING_PANICS.set(false);
    result.unwrap_or(Err(ReaderError::Corrupt(CorruptionCause::Panic)))
}
