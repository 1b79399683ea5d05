//! Streams a delimited text file of any length in batches of a few megabytes.
//!
//! Every batch is prefixed with the first records of the file, so that the same header and columns
//! are detected in each.

use std::io::{self, Read};

use super::file::{
    BatchContext, FileFormat, count_lines, detect_encoding, find_last_line_start,
    find_last_record_start,
};
use super::limits::MAX_FILE_BYTES;
use super::schema_matching::read_batch_with_columns;
use super::{BUILT_IN_READER, DecimalMark, Encoding, ReadError, ReadOptions, SourceTable, Typing};

const PREFIX_BYTES: usize = 1 << 18;
const BATCH_BYTES: usize = 1 << 22;

/// Splits the input from `R` into batches at record boundaries.
pub struct BatchReader<R> {
    source: R,
    /// Bytes that have been read from `source` but not yet assigned to a batch.
    pending_bytes: Vec<u8>,
    options: ReadOptions,
    /// The field delimiter, or `None` if the file cannot be split into batches.
    separator: Option<u8>,
    prefix: Vec<u8>,
    decimal_mark: Option<DecimalMark>,
    /// The number of lines in the batches returned so far.
    line_count: usize,
}

/// A chunk of a file that can be parsed independently.
pub struct FileBatch {
    bytes: Vec<u8>,
    batch_context: BatchContext,
    options: ReadOptions,
}

impl<R: Read> BatchReader<R> {
    /// Creates a reader and detects the layout of `source`, using the expected `columns`. Only
    /// delimited text in an ASCII-compatible encoding is split; any other file is a single batch.
    ///
    /// # Errors
    /// Returns any I/O error from `source`.
    pub fn new(source: R, options: ReadOptions, columns: &[(&str, &Typing)]) -> io::Result<Self> {
        let mut reader = Self::from_unsplit_source(source, options);
        reader.fill_buffer(BATCH_BYTES + PREFIX_BYTES)?;
        let is_large = reader.pending_bytes.len() == BATCH_BYTES + PREFIX_BYTES;
        if is_large && matches!(FileFormat::from_bytes(&reader.pending_bytes), FileFormat::Text) {
            let prefix = &reader.pending_bytes
                [..find_last_line_start(&reader.pending_bytes[..PREFIX_BYTES])];
            let batch_context = BatchContext { has_more: true, ..BatchContext::default() };
            let source_table = read_batch_with_columns(
                prefix,
                batch_context,
                &reader.options,
                columns,
                BUILT_IN_READER,
            );
            let layout =
                source_table.map(|source_table| source_table.layout().clone()).unwrap_or_default();
            let is_ascii_compatible =
                layout.encoding.is_some_and(|encoding| encoding.0.is_ascii_compatible());
            reader.separator = layout
                .separator
                .and_then(|separator| separator.byte())
                .filter(|_| is_ascii_compatible && !layout.is_transposed);
            if reader.separator.is_some() {
                (reader.options.separator, reader.options.header) =
                    (layout.separator, layout.header);
                reader.decimal_mark = layout.decimal_mark;
            }
        }
        Ok(reader)
    }

    /// Creates a reader that returns all of `source` as one batch.
    pub fn from_unsplit_source(source: R, options: ReadOptions) -> Self {
        Self {
            source,
            pending_bytes: Vec::new(),
            options,
            separator: None,
            prefix: Vec::new(),
            decimal_mark: None,
            line_count: 0,
        }
    }

    /// Returns whether the file is split into multiple batches. If not, the file size limits apply.
    pub fn has_multiple_batches(&self) -> bool {
        self.separator.is_some()
    }

    /// Reads the first batch, which exists even if the file is empty.
    ///
    /// # Errors
    /// Returns any I/O error from the source.
    pub fn read_first_batch(&mut self) -> io::Result<FileBatch> {
        let Some(separator) = self.separator else {
            self.fill_buffer(MAX_FILE_BYTES as usize + 1)?;
            let (bytes, options) = (std::mem::take(&mut self.pending_bytes), self.options.clone());
            return Ok(FileBatch { bytes, batch_context: BatchContext::default(), options });
        };
        let batch = self.split_off_batch(separator)?;
        self.prefix = batch.bytes[..find_last_record_start(
            &batch.bytes[..PREFIX_BYTES.min(batch.bytes.len())],
            separator,
        )]
            .to_vec();
        Ok(batch)
    }

    /// Reads the next batch, or returns `None` at the end of the file.
    ///
    /// # Errors
    /// Returns any I/O error from the source.
    pub fn read_next_batch(&mut self) -> io::Result<Option<FileBatch>> {
        self.separator
            .filter(|_| !self.pending_bytes.is_empty())
            .map(|separator| self.split_off_batch(separator))
            .transpose()
    }

    fn split_off_batch(&mut self, separator: u8) -> io::Result<FileBatch> {
        // Reading ahead guarantees that the last batch never contains only a footer.
        self.fill_buffer(BATCH_BYTES + PREFIX_BYTES)?;
        let has_more = self.pending_bytes.len() == BATCH_BYTES + PREFIX_BYTES;
        let end = match has_more {
            true => find_last_record_start(&self.pending_bytes[..BATCH_BYTES], separator),
            false => self.pending_bytes.len(),
        };
        let prefix_line_count = count_lines(&self.prefix);
        let batch_context = BatchContext {
            prefix_line_count,
            omitted_line_count: self.line_count - prefix_line_count,
            has_more,
            decimal_mark: self.decimal_mark,
        };
        let bytes = [&self.prefix, &self.pending_bytes[..end]].concat();
        self.line_count += count_lines(&self.pending_bytes[..end]);
        self.pending_bytes.drain(..end);
        let options = self.options.clone();
        if options.encoding.is_none() && !bytes.is_ascii() {
            self.options.encoding = Some(Encoding(detect_encoding(&bytes)));
        }
        Ok(FileBatch { bytes, batch_context, options })
    }

    fn fill_buffer(&mut self, target_length: usize) -> io::Result<()> {
        let remaining_bytes = target_length.saturating_sub(self.pending_bytes.len()) as u64;
        self.source.by_ref().take(remaining_bytes).read_to_end(&mut self.pending_bytes).map(drop)
    }
}

impl FileBatch {
    /// Returns the contents of the batch, which are the whole file unless it is split.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Parses the batch as a table with the expected `columns`.
    ///
    /// # Errors
    /// Returns a [`ReadError`] if the batch contains no valid table.
    pub fn parse_table(&self, columns: &[(&str, &Typing)]) -> Result<SourceTable, ReadError> {
        read_batch_with_columns(
            &self.bytes,
            self.batch_context,
            &self.options,
            columns,
            BUILT_IN_READER,
        )
    }
}
