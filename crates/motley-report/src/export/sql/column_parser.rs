//! Generates SQL that parses database columns into the values that Motley's reader produces,
//! whether they are stored as text or as native types.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use motley_analysis::pipeline::Dataset;
use motley_table::data::{Column, Cycle, CycleUnit, Kind, Values, normalize_level, question};
use motley_table::read::{
    DecimalMark, ParsedColumn, Typing, UnitConversion, has_hours_name, has_response,
    is_checked_cell, multi_select, read_column,
};

use super::derived_columns::render_derivation;
use super::expression::Expr;
use super::numeric_cast::flush_to_zero;
use super::program::SqlProgram;
use super::syntax::{format_double, render_case, render_sum};
use super::{SqlDialect, dates, durations, number_formats};
use crate::export::ExportError;
use crate::presentation::SuppressedRows;
use crate::text::quote_name;

/// Maximum number of distinct cells on which a column's candidate formulas are compared.
const FORMULA_SAMPLE_SIZE: usize = 300;
/// Maximum number of distinct cells that the formula parses incorrectly and that get their own
/// `CASE` arm.
const MAX_EXCEPTION_COUNT: usize = 200;
/// Spellings of true (index 0) and false (index 1) that CSV loaders accept or databases print.
const BOOLEAN_SPELLINGS: [[&str; 6]; 2] =
    [["true", "t", "yes", "y", "1", "1.0"], ["false", "f", "no", "n", "0", "0.0"]];

/// Builds and memoizes the SQL that parses each column of a dataset.
pub(crate) struct ColumnParser<'a> {
    pub dataset: &'a Dataset,
    pub dialect: SqlDialect,
    pub program: SqlProgram,
    /// Rows whose cell text must not appear in the SQL.
    suppressed_rows: Option<&'a SuppressedRows<'a>>,
    /// Caveats about column parsing, to be shown to the user.
    pub notices: Vec<String>,
    text_cache: HashMap<usize, String>,
    value_cache: HashMap<usize, String>,
    response_flag_cache: HashMap<usize, String>,
    normalized_list_cache: HashMap<usize, String>,
}

impl<'a> ColumnParser<'a> {
    /// Creates a parser for `dataset` in `dialect`, with an empty program. Cell text of
    /// `suppressed_rows` is never emitted.
    pub(crate) fn new(
        dataset: &'a Dataset,
        dialect: SqlDialect,
        suppressed_rows: Option<&'a SuppressedRows<'a>>,
    ) -> Self {
        let (program, notices, text_cache, value_cache, response_flag_cache, normalized_list_cache) =
            Default::default();
        Self {
            dataset,
            dialect,
            program,
            suppressed_rows,
            notices,
            text_cache,
            value_cache,
            response_flag_cache,
            normalized_list_cache,
        }
    }

    /// Returns SQL for the numeric value or level code of `column`. It evaluates to NULL for a
    /// missing value and to −1 for an unseen level.
    ///
    /// # Errors
    /// Returns an error if more than [`MAX_EXCEPTION_COUNT`] distinct cells do not match the
    /// column's formula.
    pub(crate) fn parse_column(&mut self, column: usize) -> Result<String, ExportError> {
        if let Some(cached_sql) = self.value_cache.get(&column) {
            return Ok(cached_sql.clone());
        }
        if let Some(applied) = self.dataset.find_derivation(column) {
            let inputs: Vec<_> = applied
                .input_indices
                .iter()
                .map(|&index| self.parse_column(index))
                .try_collect()?;
            let values =
                render_derivation(applied, &inputs, self.dataset, self.dialect, &mut self.program);
            for (index, value) in applied.output_indices.clone().zip(values) {
                self.value_cache.insert(index, self.program.define_value(value));
            }
            return Ok(self.value_cache[&column].clone());
        }
        let parsed_column = &self.dataset.columns[column];
        let value = match parsed_column.values {
            _ if let Some(option) = self.dataset.source_table.get_option_column(column) => {
                self.render_multi_select_option(column, option.multi_select_option.joint)
            }
            _ if parsed_column.is_tick_box => self.render_checkbox(column),
            Values::Levels { .. } => self.render_level_code(column),
            _ => self.render_adjusted_value(column)?,
        };
        let value = self.program.define_value(value);
        Ok(self.value_cache.entry(column).or_insert(value).clone())
    }

    /// Returns the database name of `column`. All loaders except DuckDB's keep whitespace around a
    /// header. A blank header, or one that the database cannot distinguish from an earlier one,
    /// becomes `column_N`.
    fn resolve_column_name(&mut self, column: usize) -> String {
        let (dialect, headers) = (self.dialect, self.dataset.source_table.headings());
        let header =
            if dialect == SqlDialect::DuckDb { headers[column].trim() } else { &headers[column] };
        let is_duplicate = headers[..column]
            .iter()
            .any(|other| dialect.is_same_identifier(other.trim(), header.trim()));
        if is_duplicate || header.trim().is_empty() {
            let (name, fallback_name) = (
                &self.dataset.source_table.column_names()[column],
                format!("column_{}", column + 1),
            );
            self.notices.push(format!("Load {} under the name {fallback_name}.", quote_name(name)));
            return fallback_name;
        }
        if header != header.trim() {
            self.notices.push(format!("The heading {} keeps its spaces.", quote_name(header)));
        }
        header.to_owned()
    }

    fn render_text(&mut self, column: usize) -> String {
        if let Some(cached_sql) = self.text_cache.get(&column) {
            return cached_sql.clone();
        }
        let identifier = self.dialect.quote_identifier(&self.resolve_column_name(column));
        let text =
            self.program.define_value(format!("TRIM({})", self.dialect.cast_to_text(&identifier)));
        self.text_cache.entry(column).or_insert(text).clone()
    }

    /// Returns the distinct cell texts of `column` with their parsed values, skipping suppressed
    /// rows. Only spaces are trimmed, as by SQL's `TRIM`.
    fn collect_spellings(&self, column: usize) -> Vec<(&'a str, Option<f64>)> {
        self.collect_spellings_of(column, &self.dataset.columns[column])
    }

    /// Implements [`Self::collect_spellings`], with the values of `parsed_column`.
    fn collect_spellings_of(
        &self,
        column: usize,
        parsed_column: &Column,
    ) -> Vec<(&'a str, Option<f64>)> {
        let source_table = &self.dataset.source_table;
        let read_cell = |row| {
            (
                source_table.get_cell(row, source_table.get_source_index(column)).trim_matches(' '),
                parsed_column.get_written_value(row),
            )
        };
        let is_disclosed =
            |&row: &usize| self.suppressed_rows.is_none_or(|rows| !rows.contains(row));
        (0..source_table.row_count())
            .filter(is_disclosed)
            .map(read_cell)
            .unique_by(|&(text, _)| text)
            .collect()
    }

    fn render_in_list(
        &self,
        text: &str,
        spellings: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> String {
        let spellings =
            spellings.into_iter().map(|spelling| self.dialect.quote_string(spelling.as_ref()));
        format!("{text} IN ({})", spellings.format(", "))
    }

    fn render_level_code(&mut self, column: usize) -> String {
        let (text, spellings) = (self.render_text(column), self.collect_spellings(column));
        let mut codes = BTreeMap::from([(String::new(), None)]);
        // Spellings in the table take precedence over forms that a database might print for another
        // level.
        for is_original_spelling in [true, false] {
            for &(cell, code) in &spellings {
                for form in if is_original_spelling {
                    list_lowercase_forms(cell)
                } else {
                    list_database_forms(cell)
                } {
                    codes.entry(form).or_insert(code.map(|code| code as usize));
                }
            }
        }
        let text = self.program.define_value(format!("LOWER(COALESCE({text}, ''))"));
        let build_arm = |(code, forms): (Option<usize>, Vec<String>)| {
            (
                self.render_in_list(&text, forms),
                code.map_or("NULL".to_owned(), |code| code.to_string()),
            )
        };
        let forms_by_code = codes.into_iter().map(|(form, code)| (code, form)).into_group_map();
        render_case(forms_by_code.into_iter().sorted().map(build_arm), "-1")
    }

    /// Returns SQL that is 1 for a checked checkbox, 0 for an unchecked one, and NULL if the whole
    /// question was skipped.
    fn render_checkbox(&mut self, column: usize) -> String {
        let name = &self.dataset.source_table.column_names()[column];
        let checked_flag = self.render_predicate(column, |cell| is_checked_cell(name, cell));
        match question::find_question_columns(self.dataset.source_table.column_names(), column) {
            Some(block) => {
                let response_count =
                    render_sum(block.into_iter().map(|other| self.render_response_flag(other)));
                format!("CASE WHEN {response_count} > 0 THEN {checked_flag} END")
            }
            None => checked_flag,
        }
    }

    fn render_response_flag(&mut self, column: usize) -> String {
        if let Some(cached_sql) = self.response_flag_cache.get(&column) {
            return cached_sql.clone();
        }
        let flag = self.render_predicate(column, has_response);
        self.response_flag_cache.entry(column).or_insert(flag).clone()
    }

    /// Returns SQL that is 0 if the cell of `column` is empty or is a known spelling that fails
    /// `predicate`, and 1 otherwise.
    fn render_predicate(&mut self, column: usize, predicate: impl Fn(&str) -> bool) -> String {
        let text = format!("COALESCE({}, '')", self.render_text(column));
        let cells = self.collect_spellings(column).into_iter().map(|(cell, _)| cell);
        let rejected_spellings: BTreeSet<_> =
            cells.filter(|cell| !predicate(cell)).chain([""]).collect();
        self.program.define_value(render_case(
            [(self.render_in_list(&text, rejected_spellings), "0".into())],
            "1",
        ))
    }

    /// Returns SQL that is 1 if a multi-select cell contains the option of `column`, 0 if it does
    /// not, and NULL if the cell holds no response. For a ranking, it is the option's rank.
    fn render_multi_select_option(&mut self, column: usize, delimiter: char) -> String {
        let (dialect, Dataset { source_table, .. }) = (self.dialect, self.dataset);
        let (source, spellings) =
            (source_table.get_source_index(column), self.collect_spellings(column));
        let (text, has_response) = (self.render_text(source), self.render_response_flag(source));
        // After wrapping a cell in delimiters and removing spaces, brackets and quotes, every
        // option is enclosed by two delimiters.
        let ignored_tokens = [" ", "[", "]", "'", "\""];
        let normalize = |cell: &str| {
            ignored_tokens
                .iter()
                .fold(format!("{delimiter}{cell}{delimiter}"), |normalized_text, token| {
                    normalized_text.replace(token, "")
                })
        };
        let delimiter_literal = dialect.quote_string(&delimiter.to_string());
        let normalized_list = self
            .normalized_list_cache
            .entry(source)
            .or_insert_with(|| {
                let delimited_sql = format!("{delimiter_literal} || {text} || {delimiter_literal}");
                self.program.define_value(
                    ignored_tokens.iter().fold(delimited_sql, |sql, token| {
                        format!("REPLACE({sql}, {}, '')", dialect.quote_string(token))
                    }),
                )
            })
            .clone();
        let option = source_table
            .get_option_column(column)
            .map(|option| normalize_level(&option.multi_select_option.option));
        let items =
            spellings.iter().flat_map(|(cell, _)| multi_select::split_items(cell, delimiter));
        let needles: BTreeSet<_> =
            items.filter(|item| Some(normalize_level(item)) == option).map(normalize).collect();
        let last_rank = self.dataset.columns[column].to_parse_options().blank_value;
        let compute_value = |cell: &str| {
            let list = normalize(cell);
            let offset = needles.iter().filter_map(|needle| list.find(needle)).min();
            match last_rank {
                Some(last_rank) => offset.map_or(last_rank, |offset| {
                    list[..offset].matches(delimiter).count() as f64 + 1.0
                }),
                None => offset.is_some().into(),
            }
        };
        let is_misread = |(cell, value): &&(&str, Option<f64>)| {
            value.is_some_and(|value| value != compute_value(cell))
        };
        let exceptions = spellings.iter().filter(is_misread).map(|&(cell, value)| {
            (self.render_in_list(&text, [cell]), format_double(value.unwrap_or_default()))
        });
        let match_arms = needles.iter().map(|needle| {
            (
                format!(
                    "REPLACE({normalized_list}, {}, '') <> {normalized_list}",
                    dialect.quote_string(needle)
                ),
                "1".to_owned(),
            )
        });
        let no_response_arm = (format!("{has_response} = 0"), "NULL".to_owned());
        let first_arms = [no_response_arm].into_iter().chain(exceptions).collect_vec();
        let Some(last_rank) = last_rank else {
            return render_case(first_arms.into_iter().chain(match_arms), "0");
        };
        // No function finds a substring in every dialect, so a pattern counts the delimiters before a
        // marker. The list has no quotes left, so one serves as the marker.
        let marker = dialect.quote_string(&format!("{delimiter}\"{delimiter}"));
        let mark_option = |sql, needle: &String| {
            format!("REPLACE({sql}, {}, {marker})", dialect.quote_string(needle))
        };
        let marked_list =
            self.program.define_value(needles.iter().fold(normalized_list.clone(), mark_option));
        let rank_arms = (1..=last_rank as usize).rev().map(|rank| {
            let pattern = format!("{}\"%", format!("{delimiter}%").repeat(rank));
            (format!("{marked_list} LIKE {}", dialect.quote_string(&pattern)), rank.to_string())
        });
        dialect.cast_to_double(&render_case(
            first_arms.into_iter().chain(rank_arms),
            &last_rank.to_string(),
        ))
    }

    /// Returns SQL for the number in `column`, with its unit converted, its blank filled and its cycle
    /// unwrapped.
    fn render_adjusted_value(&mut self, column: usize) -> Result<String, ExportError> {
        let (source_table, parsed_column) =
            (&self.dataset.source_table, &self.dataset.columns[column]);
        let options = parsed_column.to_parse_options();
        let unadjusted_options = Typing { blank_value: None, conversion: None, ..options.clone() };
        let unadjusted_column = (options.has_numeric_adjustments())
            .then(|| read_column(source_table, column, &unadjusted_options, true).ok())
            .flatten();
        let mut value =
            self.render_numeric_value(column, unadjusted_column.as_ref().unwrap_or(parsed_column))?;
        if let Some(UnitConversion { factor, limit }) = options.conversion {
            let (number, operator) =
                (self.program.define_value(value), if factor > 1.0 { "<" } else { ">=" });
            let [factor, limit] = [factor, limit].map(format_double);
            value = render_case(
                [(format!("{number} {operator} {limit}"), format!("{number} * {factor}"))],
                &number,
            );
        }
        if let Some(blank_value) = options.blank_value.map(format_double) {
            let rank_columns =
                options.ranked_with.iter().filter_map(|name| source_table.find_column(name));
            let flags = rank_columns.map(|other| self.render_response_flag(other)).collect_vec();
            let replacement = match flags.is_empty() {
                true => blank_value,
                false => format!("CASE WHEN {} > 0 THEN {blank_value} END", render_sum(flags)),
            };
            value = format!("COALESCE({value}, {replacement})");
        }
        if let Some(Cycle { period, origin, .. }) = options.cycle {
            let (number, [period, origin]) =
                (self.program.define_value(value), [period, origin].map(format_double));
            value = format!("{number} - {period} * FLOOR(({number} - {origin}) / {period})");
        }
        Ok(value)
    }

    fn render_numeric_value(
        &mut self,
        column: usize,
        parsed_column: &ParsedColumn,
    ) -> Result<String, ExportError> {
        let spellings = self.collect_spellings_of(column, parsed_column);
        let cycle = parsed_column.value_format.get_cycle();
        let parsed_cells =
            spellings.iter().filter_map(|&(cell, value)| Some((cell, value?))).collect_vec();
        let decimal_mark =
            parsed_column.to_parse_options().decimal_mark.unwrap_or(DecimalMark::Point);
        let (formulas, tolerance) = match parsed_column.kind {
            // Fractional seconds are ignored unless they are significant relative to the column's
            // range.
            Kind::Date => {
                let bounds = parsed_cells.iter().map(|cell| cell.1).minmax().into_option();
                let span = bounds.map_or(0.0, |(first, last)| last - first);
                (
                    dates::build_candidate_formulas(&parsed_cells),
                    (1.0 / motley_table::data::SECONDS_PER_DAY).min(span / 1e4),
                )
            }
            Kind::Duration => {
                let cells = parsed_cells.iter().map(|&(cell, _)| cell);
                (
                    durations::build_candidate_formulas(cells, has_hours_name(&parsed_column.name)),
                    1e-3,
                )
            }
            Kind::Circular if cycle.is_some_and(|cycle| cycle.unit == CycleUnit::TimeOfDay) => {
                (vec![dates::build_time_of_day_formula()], 1.0)
            }
            _ => (number_formats::build_candidate_formulas(&parsed_cells, decimal_mark), 0.0),
        };
        let is_close = |actual: Option<f64>, expected: Option<f64>| match actual.zip(expected) {
            Some((actual, expected)) => {
                let actual = cycle.map_or(actual, |cycle| cycle.to_written_value(actual));
                (actual - expected).abs() <= tolerance + 1e-12 * expected.abs()
            }
            None => actual == expected,
        };
        let sampled_cells =
            parsed_cells.iter().step_by(parsed_cells.len().div_ceil(FORMULA_SAMPLE_SIZE).max(1));
        let count_errors = |formula: &Expr| {
            sampled_cells
                .clone()
                .filter(|&&(cell, expected)| !is_close(formula.evaluate_cell(cell), Some(expected)))
                .count()
        };
        let formula =
            formulas.into_iter().min_by_key(count_errors).expect("`formulas` must not be empty");
        let missing_codes =
            parsed_column.missing_markers.iter().filter_map(|marker| formula.evaluate_cell(marker));
        let missing_codes = missing_codes.sorted_by(f64::total_cmp).dedup().collect_vec();
        let is_misread = |&&(cell, value): &&(&str, Option<f64>)| {
            !is_close(
                formula.evaluate_cell(cell).filter(|actual| !missing_codes.contains(actual)),
                value,
            )
        };
        let exceptions =
            spellings.iter().filter(is_misread).take(MAX_EXCEPTION_COUNT + 1).collect_vec();
        if let Some((example, _)) = exceptions.iter().find(|(_, value)| value.is_some()) {
            let (column, example) = (quote_name(&parsed_column.name), quote_name(example));
            self.notices.push(format!(
                "In {column}, cells such as {example} are recognised only if they are written exactly as in your table."
            ));
        }
        if let Some((example, _)) = exceptions.get(MAX_EXCEPTION_COUNT) {
            let (column, example) = (parsed_column.name.clone(), (*example).to_owned());
            return Err(ExportError::UnparsableInSql { column, example });
        }
        let text = self.render_text(column);
        let sql = formula.render_sql(&text, &mut self.program, self.dialect);
        let sql = missing_codes
            .iter()
            .fold(sql, |sql, &code| format!("NULLIF({sql}, {})", format_double(code)));
        let build_arm = |&(cell, value): &(&str, Option<f64>)| {
            (
                self.render_in_list(&text, [cell]),
                value.map(flush_to_zero).map_or("NULL".to_owned(), format_double),
            )
        };
        Ok(self.dialect.cast_to_double(&render_case(exceptions.into_iter().map(build_arm), &sql)))
    }
}

/// Returns the ASCII and the Unicode lowercase form of `cell`, because SQLite's `LOWER` converts
/// only ASCII.
fn list_lowercase_forms(cell: &str) -> Vec<String> {
    vec![cell.to_ascii_lowercase(), cell.to_lowercase()]
}

/// Returns the forms in which a database may print `cell` after loading it as a number or a
/// Boolean.
fn list_database_forms(cell: &str) -> Vec<String> {
    let value = cell.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
    let numeric_forms =
        value.into_iter().flat_map(|value| [format!("{value}"), format!("{value:?}")]);
    let boolean_forms = BOOLEAN_SPELLINGS
        .iter()
        .filter(|spellings| spellings.iter().any(|word| word.eq_ignore_ascii_case(cell)));
    numeric_forms
        .chain(
            boolean_forms.flat_map(|spellings| {
                [spellings[0], spellings[4], spellings[5]].map(str::to_owned)
            }),
        )
        .collect()
}
