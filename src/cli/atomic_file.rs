//! Writes a file atomically, and deletes its temporary file if the user interrupts the process.

use std::io::{self, Write};
use std::path::Path;
use std::process;
use std::sync::{Mutex, MutexGuard, PoisonError};

use atomic_write_file::AtomicWriteFile;

/// The exit status that shells report for a process ended by SIGINT.
const INTERRUPTED_EXIT_STATUS: i32 = 130;

/// The file being written, shared with the interrupt handler. Dropping it deletes the temporary file.
static PENDING_FILE: Mutex<Option<AtomicWriteFile>> = Mutex::new(None);

/// Installs a Ctrl-C handler that deletes the temporary file of an unfinished write and exits.
///
/// # Errors
/// Returns an error if a handler is already installed or the operating system rejects it.
pub fn install_interrupt_handler() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        // The lock is held until the exit, so no write or commit can follow.
        let mut pending_file = lock_pending_file();
        pending_file.take();
        process::exit(INTERRUPTED_EXIT_STATUS);
    })
}

/// Atomically replaces `path` with the output of `write`. On failure, an existing file at `path` is
/// unchanged. Calls must not run concurrently.
///
/// # Errors
/// Returns the error from `write`, or any I/O error.
pub fn write_atomically<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    lock_pending_file().replace(AtomicWriteFile::open(path)?);
    let result = write(&mut PendingFileWriter);
    let mut pending_file = lock_pending_file();
    let (file, output) = (pending_file.take(), result?);
    file.map(AtomicWriteFile::commit).transpose()?;
    Ok(output)
}

fn lock_pending_file() -> MutexGuard<'static, Option<AtomicWriteFile>> {
    PENDING_FILE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writer that locks [`PENDING_FILE`] per call, so that the interrupt handler can run while the
/// process blocks on input.
struct PendingFileWriter;

impl Write for PendingFileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock_pending_file().as_mut().ok_or(io::ErrorKind::NotFound)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
