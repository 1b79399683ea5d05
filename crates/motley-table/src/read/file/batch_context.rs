//! The position of a batch within a file that is read in batches.

use crate::read::DecimalMark;

/// Describes a batch that consists of the first lines of a file followed by a later range of lines.
/// The default describes a whole file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BatchContext {
    /// The number of leading lines that are repeated only for header detection. They yield no rows.
    pub prefix_line_count: usize,
    /// The number of lines of the file between the prefix and the rest of the batch.
    pub omitted_line_count: usize,
    /// Whether the file continues after this batch, in which case its last lines are not a footer.
    pub has_more: bool,
    /// The decimal mark that was inferred from the first lines of the file. It applies to every
    /// batch.
    pub decimal_mark: Option<DecimalMark>,
}

impl BatchContext {
    /// Converts a 1-based `line` of the batch to its line number in the file.
    pub(crate) fn to_file_line(self, line: usize) -> usize {
        if line > self.prefix_line_count { line + self.omitted_line_count } else { line }
    }
}
