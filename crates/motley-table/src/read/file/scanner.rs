//! The grammar of delimited text: where cells and records start and end. The tokenizer and the
//! batch reader both use it, so a batch never ends inside a record.
//!
//! Well-formed CSV is split as the `csv` crate splits it. That crate is not used because it
//! silently merges all rows after an unterminated quote into one cell, and parses `a, "b, c"` as
//! three cells.

use std::ops::Range;

use memchr::{memchr, memchr3};

use super::lines::find_last_line_start;

const UTF8_BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// An open quote ends a batch only after the first `1 / MIN_BATCH_LENGTH_DIVISOR` of the text.
const MIN_BATCH_LENGTH_DIVISOR: usize = 16;

/// A cursor over delimited text in any ASCII-compatible encoding. It returns byte ranges and copies
/// nothing.
pub(crate) struct Scanner<'a> {
    text: &'a [u8],
    offset: usize,
    /// The delimiter byte, or `None` if cells are separated by runs of spaces and tabs.
    delimiter: Option<u8>,
}

/// How a cell is quoted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quoting {
    Unquoted,
    /// The cell is enclosed in quotes, which its range excludes.
    Quoted,
    /// The cell starts with a quote that nothing closes, so it is scanned as if it were unquoted.
    Unclosed,
    /// Like `Unclosed`, but the search reached the end of the text, so more text may close it.
    UnclosedAtEnd,
}

impl<'a> Scanner<'a> {
    /// Creates a scanner at the start of `text`. If `delimiter` is `None`, cells are separated by
    /// runs of spaces and tabs.
    pub(crate) fn new(text: &'a [u8], delimiter: Option<u8>) -> Self {
        Self { text, offset: 0, delimiter }
    }

    /// Returns whether all of the text has been consumed.
    pub(crate) fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// Advances to the start of the next record, and returns the number of line breaks skipped.
    pub(crate) fn skip_line_breaks(&mut self) -> usize {
        let mut line_break_count = 0;
        loop {
            self.skip_whitespace_delimiter();
            let cr_count = self.skip_while(|byte| byte == b'\r');
            if self.text.get(self.offset) == Some(&b'\n') {
                // Any run of CRs before an LF is one line break, because Windows doubles the CR
                // when a program writes CRLF to a text stream.
                self.offset += 1;
                line_break_count += 1;
            } else if cr_count > 0 {
                line_break_count += cr_count;
            } else {
                return line_break_count;
            }
        }
    }

    /// Consumes the current line and returns its range, if it has no quotes, so that every
    /// delimiter in it separates two cells.
    pub(crate) fn scan_unquoted_line(&mut self) -> Option<Range<usize>> {
        self.delimiter?;
        let start = self.offset;
        let end = find_quote_or_line_break(&self.text[start..])
            .map_or(self.text.len(), |length| start + length);
        if self.text.get(end) == Some(&b'"') {
            return None;
        }
        self.offset = end;
        Some(start..end)
    }

    /// Consumes the next cell, and returns its range and quoting. Quotes within the range are still
    /// escaped.
    pub(crate) fn scan_cell(&mut self) -> (Range<usize>, Quoting) {
        let start = self.offset;
        let first_offset = self.find_non_space(start);
        let mut quoting = Quoting::Unquoted;
        if self.text.get(first_offset) == Some(&b'"') {
            match self.find_closing_quote(first_offset + 1) {
                Ok(end) => {
                    self.offset = self.find_padding_end(end + 1);
                    return (first_offset + 1..end, Quoting::Quoted);
                }
                Err(unclosed_quoting) => quoting = unclosed_quoting,
            }
        }
        let length = self.text[start..].iter().position(|&byte| self.is_cell_end(byte));
        self.offset = length.map_or(self.text.len(), |length| start + length);
        (start..self.offset, quoting)
    }

    /// Advances past the delimiter to the next cell. Returns `false` at the end of the record.
    pub(crate) fn consume_delimiter(&mut self) -> bool {
        self.skip_whitespace_delimiter();
        if self.text.get(self.offset).is_none_or(|&byte| is_line_break(byte)) {
            return false;
        }
        self.offset += usize::from(self.delimiter.is_some());
        true
    }

    /// Consumes the current record. Returns `false` if the text ends inside one of its quotes. A
    /// quote that would enclose nearly all of the text is taken to be unterminated instead, so that
    /// a batch never ends before its first rows.
    fn skip_record(&mut self) -> bool {
        if self.scan_unquoted_line().is_some() {
            return true;
        }
        loop {
            let (cell, quoting) = self.scan_cell();
            if quoting == Quoting::UnclosedAtEnd
                && cell.start >= self.text.len() / MIN_BATCH_LENGTH_DIVISOR
            {
                return false;
            }
            if !self.consume_delimiter() {
                return true;
            }
        }
    }

    /// Returns the offset of the quote that closes the cell whose content begins at `start`, or else
    /// the quoting of that cell. The search stops at a quote that opens another cell, which bounds
    /// both the effect of an unterminated quote and the running time.
    fn find_closing_quote(&self, start: usize) -> Result<usize, Quoting> {
        let mut offset = start;
        let mut has_unescaped_quote = false;
        loop {
            let length = self.text[offset..].iter().position(|&byte| byte == b'"');
            offset += length.ok_or(Quoting::UnclosedAtEnd)?;
            if self.text.get(offset + 1) == Some(&b'"') {
                offset += 2;
                continue;
            }
            let content = &self.text[start..offset];
            let next_byte = self.text.get(self.find_padding_end(offset + 1));
            if next_byte.is_none_or(|&byte| self.is_cell_end(byte)) {
                // Unescaped quotes are tolerated if the cell is on a single line.
                let is_invalid = has_unescaped_quote && content.iter().copied().any(is_line_break);
                return if is_invalid { Err(Quoting::Unclosed) } else { Ok(offset) };
            }
            let previous_byte =
                content.iter().rfind(|&&byte| byte != b' ' || self.delimiter.is_none());
            if previous_byte.is_some_and(|&byte| self.is_cell_end(byte)) {
                return Err(Quoting::Unclosed);
            }
            has_unescaped_quote = true;
            offset += 1;
        }
    }

    fn is_cell_end(&self, byte: u8) -> bool {
        is_line_break(byte)
            || self.delimiter.map_or(is_space_or_tab(byte), |delimiter| byte == delimiter)
    }

    fn find_non_space(&self, start: usize) -> usize {
        start + self.text[start..].iter().take_while(|&&byte| byte == b' ').count()
    }

    /// Returns the offset after any spaces at `start`, unless spaces delimit cells.
    fn find_padding_end(&self, start: usize) -> usize {
        if self.delimiter.is_some() { self.find_non_space(start) } else { start }
    }

    fn skip_whitespace_delimiter(&mut self) {
        if self.delimiter.is_none() {
            self.skip_while(is_space_or_tab);
        }
    }

    /// Consumes the bytes that satisfy `predicate`, and returns their number.
    fn skip_while(&mut self, predicate: impl Fn(u8) -> bool) -> usize {
        let count = self.text[self.offset..].iter().take_while(|&&byte| predicate(byte)).count();
        self.offset += count;
        count
    }
}

/// Returns the offset of the first quote, CR or LF in `text`. Text without any is one record, in
/// which every delimiter separates two cells.
#[inline]
pub fn find_quote_or_line_break(text: &[u8]) -> Option<usize> {
    memchr3(b'"', b'\r', b'\n', text)
}

/// Returns the offset at which the last, possibly incomplete, record of `text` starts. `text` must
/// begin at the start of a record. If the first record does not end, returns the start of the last
/// line.
pub(crate) fn find_last_record_start(text: &[u8], delimiter: u8) -> usize {
    if memchr(b'"', text).is_none() {
        return find_last_line_start(text);
    }
    let mut scanner = Scanner::new(text, Some(delimiter));
    if text.starts_with(UTF8_BYTE_ORDER_MARK) {
        scanner.offset = UTF8_BYTE_ORDER_MARK.len();
    }
    let mut last_start = None;
    while scanner.skip_record() {
        scanner.skip_line_breaks();
        if scanner.is_at_end() {
            break;
        }
        last_start = Some(scanner.offset);
    }
    last_start.unwrap_or_else(|| find_last_line_start(text))
}

fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_space_or_tab(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_record_start_is_outside_quotes() {
        let cases = [
            ("a,b\n", "1,2"),
            ("a,b\r\n", "1,\"x\r\ny\"\r"),
            ("a,b\n", "1,\"x\ny"),
            ("a,b\n", "1, \"x\ny"),
            ("a,b\n1,\"unclosed\n2,\"x\"\n", "3,y"),
            ("\u{feff}\"a\n\",b\n", "1,2\n"),
            ("\"unclosed\n1\n", "2"),
        ];
        for (complete_records, last_record) in cases {
            let text = format!("{complete_records}{last_record}");
            assert_eq!(
                find_last_record_start(text.as_bytes(), b','),
                complete_records.len(),
                "{text:?}"
            );
        }
    }

    #[test]
    fn unterminated_quote_in_first_row_does_not_end_batch() {
        for first_cell in ["\"Big\" Joe", " \"Joe", "\"Joe"] {
            let complete_rows = format!("name,x\n{first_cell},1\n{}", "Ann,2\n".repeat(100));
            let text = format!("{complete_rows}Bo");
            assert_eq!(find_last_record_start(text.as_bytes(), b','), complete_rows.len());
        }
    }
}
