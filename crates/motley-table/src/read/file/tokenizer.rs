//! Tokenizes delimited text into records.

use std::borrow::Cow;

use super::fixed_width;
use super::lines::split_lines;
use super::records::Records;
use super::scanner::{Quoting, Scanner};
use crate::read::notice::{MAX_REPORTED_CASES, NoticeKind};
use crate::read::{ReadError, ReadNotice, Separator};

/// Splits `text` at `separator` into at most `max_record_count` records, skipping empty lines. Also
/// returns notices about unterminated quotes.
///
/// # Errors
/// Returns a [`ReadError`] if the table exceeds the size limits.
pub(crate) fn split_records(
    text: &str,
    separator: Separator,
    max_record_count: usize,
) -> Result<(Records, Vec<ReadNotice>), ReadError> {
    if separator == Separator::Aligned {
        return Ok((fixed_width::split_fixed_width(text, max_record_count)?, Vec::new()));
    }
    let text_for_capacity = if max_record_count < text.len() { "" } else { text };
    let mut records =
        Records::with_capacity_for(text_for_capacity, separator.byte().unwrap_or(b','));
    let mut tokenizer = Tokenizer {
        text,
        scanner: Scanner::new(text.as_bytes(), separator.byte()),
        line_number: 1,
    };
    let (mut notices, mut unterminated_count) = (Vec::new(), 0);
    let mut on_unterminated_quote = |line, position| {
        unterminated_count += 1;
        notices.extend(
            (unterminated_count <= MAX_REPORTED_CASES)
                .then_some(ReadNotice::UnterminatedQuote { line, position }),
        );
    };
    while records.len() < max_record_count
        && tokenizer.read_record(&mut records, &mut on_unterminated_quote)?
    {}
    if unterminated_count > MAX_REPORTED_CASES {
        notices.push(ReadNotice::MoreCases(
            NoticeKind::UnterminatedQuote,
            unterminated_count - MAX_REPORTED_CASES,
        ));
    }
    Ok((records.into_compact(), notices))
}

struct Tokenizer<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
    /// The 1-based number of the current line.
    line_number: usize,
}

impl<'a> Tokenizer<'a> {
    /// Appends the next record to `records`. Returns `false` at the end of the input.
    // Browsers apply optimized WebAssembly code only from the next call, so the per-line work is
    // not inlined.
    #[inline(never)]
    fn read_record(
        &mut self,
        records: &mut Records,
        on_unterminated_quote: &mut impl FnMut(usize, usize),
    ) -> Result<bool, ReadError> {
        self.line_number += self.scanner.skip_line_breaks();
        if self.scanner.is_at_end() {
            return Ok(false);
        }
        let line = self.line_number;
        match self.scanner.scan_unquoted_line() {
            Some(range) => records.push_delimited(&self.text[range])?,
            None => loop {
                let (cell, is_terminated) = self.read_cell();
                records.push_cell(&cell)?;
                if !is_terminated {
                    on_unterminated_quote(self.line_number, records.pending_cell_count());
                }
                if !self.scanner.consume_delimiter() {
                    break;
                }
            },
        }
        records.end_record(line).map(|()| true)
    }

    /// Consumes the next cell. Returns its text, and `false` if it starts with an unterminated
    /// quote.
    fn read_cell(&mut self) -> (Cow<'a, str>, bool) {
        let (range, quoting) = self.scanner.scan_cell();
        let cell = &self.text[range.clone()];
        match quoting {
            Quoting::Unquoted => (cell.into(), true),
            Quoting::Quoted => {
                // The closing quote is included so that a trailing line break is counted.
                self.line_number += split_lines(&self.text[range.start..=range.end]).count() - 1;
                let cell = if cell.contains('"') {
                    cell.replace("\"\"", "\"").into()
                } else {
                    cell.into()
                };
                (cell, true)
            }
            Quoting::Unclosed | Quoting::UnclosedAtEnd => {
                (cell.into(), cell.matches('"').count().is_multiple_of(2))
            }
        }
    }
}
