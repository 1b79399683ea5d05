//! A synthetic table with three well-separated clusters, serialized in many CSV dialects.

use proptest::prelude::*;
use proptest::sample::select;

/// The number of data rows in the serialized table.
pub const ROW_COUNT: usize = 36;

/// The formatting options used to serialize the table. Every dialect encodes the same values.
#[derive(Clone, Debug)]
pub struct CsvDialect {
    pub separator: char,
    pub line_ending: &'static str,
    pub encoding: Encoding,
    pub has_sep_line: bool,
    pub has_title: bool,
    pub should_quote_all: bool,
    pub should_pad_cells: bool,
    pub has_empty_rows: bool,
    pub trailing_column_count: usize,
    pub has_total_row: bool,
    pub has_decimal_comma: bool,
    pub thousands_separator: ThousandsSeparator,
    /// The prefix and suffix of a currency amount.
    pub currency_affixes: (&'static str, &'static str),
    /// The prefix and suffix of a negative amount.
    pub negative_affixes: (&'static str, &'static str),
    pub unit: &'static str,
    /// The date pattern: `Y`, `M` and `D` are the numeric fields, and `B` is the abbreviated month
    /// name.
    pub date_format: &'static str,
    pub missing_marker: &'static str,
    pub should_vary_spelling: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
}

#[derive(Clone, Copy, Debug)]
pub enum ThousandsSeparator {
    None,
    /// A comma if the decimal separator is a point, and a point if it is a comma.
    PointOrComma,
    Custom(char),
}

/// Returns a proptest strategy that generates any combination of formatting options.
pub fn generate_dialects() -> impl Strategy<Value = CsvDialect> {
    use ThousandsSeparator::{Custom, PointOrComma};
    let file_options = (
        select(&[',', ';', '\t', '|'][..]),
        select(&["\n", "\r\n", "\r"][..]),
        select(&[Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16][..]),
        0..3_usize,
    );
    let cell_options = (
        select(
            &[
                ThousandsSeparator::None,
                PointOrComma,
                Custom(' '),
                Custom('\u{a0}'),
                Custom('\u{202f}'),
                Custom('\''),
            ][..],
        ),
        select(&[("", ""), ("$", ""), ("€ ", ""), ("", " €"), ("CHF ", ""), ("", " kr")][..]),
        select(&[("-", ""), ("−", ""), ("(", ")")][..]),
        select(&["", "kg", " kg", "%", " %"][..]),
        select(&["Y-M-D", "D/M/Y", "M/D/Y", "D.M.Y", "Y/M/D", "D B Y", "B D, Y", "D-B-Y"][..]),
        select(&["", "NA", "n/a", "?", "NULL", "#N/A", "."][..]),
    );
    (file_options, cell_options, any::<[bool; 8]>()).prop_map(
        |(file_options, cell_options, flags)| CsvDialect {
            separator: file_options.0,
            line_ending: file_options.1,
            encoding: file_options.2,
            trailing_column_count: file_options.3,
            thousands_separator: cell_options.0,
            currency_affixes: cell_options.1,
            negative_affixes: cell_options.2,
            unit: cell_options.3,
            date_format: cell_options.4,
            missing_marker: cell_options.5,
            has_sep_line: flags[0],
            has_title: flags[1],
            should_quote_all: flags[2],
            should_pad_cells: flags[3],
            has_empty_rows: flags[4],
            has_total_row: flags[5],
            has_decimal_comma: flags[6],
            should_vary_spelling: flags[7],
        },
    )
}

impl CsvDialect {
    /// Plain comma-separated UTF-8 with no extra formatting.
    pub const STANDARD: Self = Self {
        separator: ',',
        line_ending: "\n",
        encoding: Encoding::Utf8,
        has_sep_line: false,
        has_title: false,
        should_quote_all: false,
        should_pad_cells: false,
        has_empty_rows: false,
        trailing_column_count: 0,
        has_total_row: false,
        has_decimal_comma: false,
        thousands_separator: ThousandsSeparator::None,
        currency_affixes: ("", ""),
        negative_affixes: ("-", ""),
        unit: "",
        date_format: "Y-M-D",
        missing_marker: "",
        should_vary_spelling: false,
    };

    /// Serializes the table in this dialect. Row `i` belongs to cluster `i % 3`.
    pub fn serialize_table(&self) -> Vec<u8> {
        let header = ["customer", "balance", "weight", "joined", "town", "rating"];
        let mut lines = Vec::new();
        lines.extend(self.has_sep_line.then(|| format!("sep={}", self.separator)));
        if self.has_title {
            lines.extend(["Customers, spring survey".to_owned(), String::new()]);
        }
        lines.push(self.format_line(&header));
        for row in 0..ROW_COUNT {
            lines.push(self.format_line(&self.format_row_cells(row)));
            lines
                .extend((self.has_empty_rows && row % 17 == 1).then(|| self.format_line(&[""; 6])));
        }
        lines.extend(
            self.has_total_row.then(|| self.format_line(&["Total", "90210", "", "", "", ""])),
        );
        let text = lines.join(self.line_ending) + self.line_ending;
        match self.encoding {
            Encoding::Utf8 => text.into_bytes(),
            Encoding::Utf8WithBom => format!("\u{feff}{text}").into_bytes(),
            Encoding::Utf16 => {
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
        }
    }

    fn format_row_cells(&self, row: usize) -> [String; 6] {
        let (cluster, jitter) = (row % 3, (row * 37 % 23) as i64);
        let cents = [-250_000, 40_000, 123_400_000][cluster] + jitter * 1_013;
        let weight = self.format_decimal([5_500, 7_500, 9_800][cluster] + jitter * 15) + self.unit;
        [
            format!("C-{}", 500 + 7 * row),
            self.format_amount(cents),
            if row % 11 == 4 { self.missing_marker.to_owned() } else { weight },
            self.format_date(2015 + 3 * cluster, 1 + row % 4, 1 + row * 5 % 28),
            self.vary_spelling(["Besançon", "São Paulo", "York, \"old\""][cluster], row),
            self.vary_spelling(["low", "medium", "high"][cluster], row),
        ]
    }

    fn format_decimal(&self, hundredths: i64) -> String {
        let (decimal_separator, grouping_separator) =
            if self.has_decimal_comma { (',', '.') } else { ('.', ',') };
        let mut integer_part = (hundredths / 100).to_string();
        for index in (1..integer_part.len()).rev().skip(2).step_by(3) {
            match self.thousands_separator {
                ThousandsSeparator::None => {}
                ThousandsSeparator::PointOrComma => integer_part.insert(index, grouping_separator),
                ThousandsSeparator::Custom(separator) => integer_part.insert(index, separator),
            }
        }
        format!("{integer_part}{decimal_separator}{:02}", hundredths % 100)
    }

    fn format_amount(&self, cents: i64) -> String {
        let (sign_prefix, sign_suffix) = if cents < 0 { self.negative_affixes } else { ("", "") };
        let (currency_prefix, currency_suffix) = self.currency_affixes;
        format!(
            "{sign_prefix}{currency_prefix}{}{currency_suffix}{sign_suffix}",
            self.format_decimal(cents.abs())
        )
    }

    fn format_date(&self, year: usize, month: usize, day_of_month: usize) -> String {
        self.date_format
            .replace('Y', &year.to_string())
            .replace('M', &format!("{month:02}"))
            .replace('D', &format!("{day_of_month:02}"))
            .replace('B', ["Jan", "Feb", "Mar", "Apr"][month - 1])
    }

    fn vary_spelling(&self, level: &str, row: usize) -> String {
        match row % 7 {
            1 if self.should_vary_spelling => level.to_uppercase(),
            2 if self.should_vary_spelling => {
                level.replace('ç', "c\u{327}").replace('ã', "a\u{303}") + " "
            }
            _ => level.to_owned(),
        }
    }

    fn format_line(&self, cells: &[impl AsRef<str>]) -> String {
        let format_cell = |cell: &str| {
            let padding = if self.should_pad_cells { " " } else { "" };
            if self.should_quote_all || cell.contains([self.separator, '"']) {
                format!("{padding}\"{}\"", cell.replace('"', "\"\""))
            } else {
                format!("{padding}{cell}")
            }
        };
        let mut cells: Vec<_> = cells.iter().map(|cell| format_cell(cell.as_ref())).collect();
        cells.resize(cells.len() + self.trailing_column_count, String::new());
        cells.join(&self.separator.to_string())
    }
}
