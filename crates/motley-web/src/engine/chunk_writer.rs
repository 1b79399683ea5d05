//! Streams a file from a worker to the page in chunks.

use std::io::{self, BufWriter, Write};

use js_sys::Uint8Array;

use super::protocol::{Reply, ReplySender};
use crate::channel::Envelope;
use crate::files::{BlobChunk, CHUNK_SIZE_BYTES};

/// Calls `write` with a buffered writer that sends its output to the page in chunks.
///
/// # Errors
/// Returns the error from `write` or from flushing the writer.
pub fn write_in_chunks<T, E: From<io::Error>>(
    send_reply: ReplySender,
    write: impl FnOnce(&mut BufWriter<ChunkWriter>) -> Result<T, E>,
) -> Result<T, E> {
    let mut writer = BufWriter::with_capacity(
        CHUNK_SIZE_BYTES,
        ChunkWriter { send_reply, buffer: Uint8Array::new_with_length(CHUNK_SIZE_BYTES as u32) },
    );
    let result = write(&mut writer)?;
    writer.flush()?;
    Ok(result)
}

/// A writer that posts each chunk to the page as a Blob.
pub struct ChunkWriter<'a> {
    send_reply: ReplySender<'a>,
    /// Reused for every chunk, because separate buffers would not be garbage-collected until the
    /// whole file is written.
    buffer: Uint8Array,
}

impl Write for ChunkWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.len().min(CHUNK_SIZE_BYTES);
        let chunk = self.buffer.subarray(0, length as u32);
        chunk.copy_from(&bytes[..length]);
        (self.send_reply)(Envelope::new(Reply::FileChunk(BlobChunk::from_bytes(&chunk))));
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
