//! Line splitting for any line terminator.

use memchr::{memchr, memchr_iter, memrchr};

/// Iterates over the lines of `text`, which may end in LF, CRLF or CR.
pub(crate) fn split_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Returns the offset after the last line break in `text`, or the length of `text` if it has none.
pub(crate) fn find_last_line_start(text: &[u8]) -> usize {
    memrchr(detect_terminator(text), text).map_or(text.len(), |index| index + 1)
}

/// Counts the terminated lines of `text`.
pub(crate) fn count_lines(text: &[u8]) -> usize {
    memchr_iter(detect_terminator(text), text).count()
}

/// Returns the last byte of each line of `text`: LF, or CR if there is no LF.
fn detect_terminator(text: &[u8]) -> u8 {
    if memchr(b'\n', text).is_some() { b'\n' } else { b'\r' }
}
