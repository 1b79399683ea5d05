//! Queries for a page of the table's rows, and for the details of one row.

use std::cmp::Ordering;

use itertools::Itertools;
use motley_cluster::labels::Label;
use motley_cluster::model::Prediction;
use motley_table::data::Values;
use serde::{Deserialize, Serialize};

use super::{Query, RowSelection};
use crate::explanation::{DistinguishingFeature, select_example_rows};
use crate::pipeline::{ClusterAssignment, PreparedData};
use crate::selection::ExclusionReason;
use crate::session::Session;
use crate::settings::MethodId;

/// The number of rows in a [`RowPage`].
pub const ROWS_PER_PAGE: usize = 20;
/// The maximum number of cells that are returned for a row.
const MAX_DISPLAYED_CELL_COUNT: usize = 120;
/// The maximum number of characters that are returned for a cell.
const MAX_CELL_CHARACTERS: usize = 200;
/// The maximum number of distinguishing features in a [`RowDetails`].
const MAX_REASON_COUNT: usize = 5;

/// The category of rows to list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowFilter {
    All,
    Typical,
    Borderline,
    Excluded,
    StraightLined,
}

/// The value that rows are sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SortKey {
    Line,
    Cluster,
    Confidence,
    Column(usize),
}

/// A query for one page of the rows that match `selection`, `filter` and `search`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListRowsQuery {
    pub method: MethodId,
    pub selection: RowSelection,
    pub filter: RowFilter,
    /// Text that some cell of the row must contain, ignoring case.
    pub search: String,
    /// The sort key, and whether the order is descending.
    pub sort: Option<(SortKey, bool)>,
    pub page_index: usize,
}

/// One page of a row listing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowPage {
    /// The number of matching rows across all pages.
    pub total_row_count: usize,
    pub rows: Vec<RowRecord>,
}

/// A table row with its prediction, for display.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowRecord {
    pub row_index: usize,
    /// The row's line number in the file.
    pub line_number: usize,
    pub prediction: Option<Prediction>,
    pub exclusion: Option<ExclusionReason>,
    /// The unparsed text of the cells, trimmed and truncated.
    pub cells: Vec<String>,
}

/// A query for the details of the row at this index, under this method's clustering.
#[derive(Serialize, Deserialize)]
pub struct DescribeRowQuery(pub MethodId, pub usize);

/// A row, with the reasons for its cluster assignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowDetails {
    pub row: RowRecord,
    /// The index of the row's embedding point, if it is in the sample.
    pub point_index: Option<usize>,
    /// The top distinguishing features of the row's cluster, each with the row's cell and whether
    /// the row has the feature (`None` if the value is missing).
    pub reasons: Vec<(DistinguishingFeature, String, Option<bool>)>,
}

impl Query for ListRowsQuery {
    type Output = RowPage;

    fn execute(&self, session: &mut Session) -> Option<RowPage> {
        let (total_row_count, rows) =
            self.find_first_rows(session, (self.page_index + 1) * ROWS_PER_PAGE)?;
        let (prepared_data, assignment) =
            (session.get_prepared_data()?, session.get_assignment(self.method)?);
        let page_rows = rows.into_iter().skip(self.page_index * ROWS_PER_PAGE);
        Some(RowPage {
            total_row_count,
            rows: page_rows
                .map(|row| build_row_record(session, prepared_data, assignment, row))
                .collect(),
        })
    }
}

impl ListRowsQuery {
    /// Returns the total number of matching rows, and the indices of the first `max_row_count` of
    /// them in sort order.
    pub fn find_first_rows(
        &self,
        session: &mut Session,
        max_row_count: usize,
    ) -> Option<(usize, Vec<usize>)> {
        let is_selected = self.selection.select_rows(session, self.method)?;
        let session = &*session;
        let (prepared_data, assignment, dataset) =
            (session.get_prepared_data()?, session.get_assignment(self.method)?, session.dataset());
        let source_table = &dataset.source_table;
        let mut rows = match self.filter {
            RowFilter::All => (0..source_table.row_count()).collect_vec(),
            RowFilter::Excluded => {
                dataset.data_selection.exclusions.iter().positions(Option::is_some).collect()
            }
            RowFilter::StraightLined => (0..source_table.row_count())
                .filter(|&row| dataset.is_straight_lined(row))
                .collect(),
            RowFilter::Typical | RowFilter::Borderline => {
                self.find_example_rows(session, prepared_data)?
            }
        };
        let search = self.search.trim().to_lowercase();
        let matches_search = |row| {
            (0..source_table.column_names().len())
                .any(|column| contains_ignoring_case(source_table.get_cell(row, column), &search))
        };
        rows.retain(|&row| is_selected[row] && (search.is_empty() || matches_search(row)));

        let total_row_count = rows.len();
        if let Some((sort_key, is_descending)) = self.sort {
            let comparator = |&a: &usize, &b: &usize| {
                compare_rows(session, prepared_data, assignment, sort_key, is_descending, [a, b])
            };
            rows = rows
                .into_iter()
                .k_smallest_relaxed_by(max_row_count.min(total_row_count), comparator)
                .collect();
        }
        rows.truncate(max_row_count);
        Some((total_row_count, rows))
    }

    fn find_example_rows(
        &self,
        session: &Session,
        prepared_data: &PreparedData,
    ) -> Option<Vec<usize>> {
        let clusters = session.report().get_clusters(self.method)?;
        let metric = prepared_data.sample.build_gower_metric();
        let is_selected_cluster = |cluster: &Label| !matches!(self.selection, RowSelection::Cluster(selected_cluster) if selected_cluster != *cluster);
        let find_cluster_examples = |cluster: Label| {
            let examples =
                select_example_rows(&prepared_data.sample, &metric, &clusters.predictions, cluster);
            if self.filter == RowFilter::Typical {
                examples.typical_indices
            } else {
                examples.borderline_indices
            }
        };
        Some(
            (0..clusters.sizes.len() as Label)
                .filter(is_selected_cluster)
                .flat_map(find_cluster_examples)
                .map(|point| prepared_data.points.row_indices[point] as usize)
                .collect(),
        )
    }
}

impl Query for DescribeRowQuery {
    type Output = RowDetails;

    fn execute(&self, session: &mut Session) -> Option<RowDetails> {
        let Self(method, row) = *self;
        let explanation = session.get_explanation(method)?;
        let (prepared_data, dataset) = (session.get_prepared_data()?, &session.dataset());
        let distinct_index = *prepared_data.distinct_index_by_row.get(row)?;
        let record = build_row_record(session, prepared_data, session.get_assignment(method)?, row);
        let features = record
            .prediction
            .iter()
            .flat_map(|prediction| &explanation.clusters[usize::from(prediction.cluster)].features);
        let create_reason = |feature: &DistinguishingFeature| {
            let (index, column) = (feature.column_index, &dataset.columns[feature.column_index]);
            let is_computed =
                dataset.find_derivation(index).is_some() || column.has_numeric_adjustments();
            let cell = match column.values.get(row) {
                value if is_computed => value.map_or(String::new(), |value| column.show(value)),
                _ => {
                    let cell = dataset
                        .source_table
                        .get_cell(row, dataset.source_table.get_source_index(index));
                    column.show_level(cell).to_owned()
                }
            };
            (
                feature.clone(),
                truncate_cell(&cell),
                feature.matches_row(&dataset.collect_columns(), row),
            )
        };
        Some(RowDetails {
            reasons: features.take(MAX_REASON_COUNT).map(create_reason).collect(),
            point_index: distinct_index.and_then(|distinct_index| {
                prepared_data.sample_indices.binary_search(&(distinct_index as usize)).ok()
            }),
            row: record,
        })
    }
}

fn build_row_record(
    session: &Session,
    prepared_data: &PreparedData,
    assignment: &ClusterAssignment,
    row: usize,
) -> RowRecord {
    let source_table = &session.dataset().source_table;
    let cells = (0..source_table.column_names().len().min(MAX_DISPLAYED_CELL_COUNT))
        .map(|column| truncate_cell(source_table.get_cell(row, column)));
    RowRecord {
        row_index: row,
        line_number: source_table.get_line_number(row),
        prediction: assignment.get_prediction(prepared_data, row),
        exclusion: session.dataset().data_selection.get_exclusion_reason(row),
        cells: cells.collect(),
    }
}

fn truncate_cell(cell: &str) -> String {
    cell.trim().chars().take(MAX_CELL_CHARACTERS).collect()
}

fn contains_ignoring_case(cell: &str, lowercase_needle: &str) -> bool {
    match cell.is_ascii() {
        true => cell
            .as_bytes()
            .windows(lowercase_needle.len())
            .any(|window| window.eq_ignore_ascii_case(lowercase_needle.as_bytes())),
        false => cell.to_lowercase().contains(lowercase_needle),
    }
}

/// Compares two `rows` by `sort_key`. Missing values come last in either direction, and ties keep
/// file order.
fn compare_rows(
    session: &Session,
    prepared_data: &PreparedData,
    assignment: &ClusterAssignment,
    sort_key: SortKey,
    is_descending: bool,
    rows: [usize; 2],
) -> Ordering {
    let apply_direction = |order: Ordering| if is_descending { order.reverse() } else { order };
    let get_column = |index: usize| session.dataset().columns.get(index);
    let get_sort_value = |row: usize| match sort_key {
        SortKey::Line => Some(row as f64),
        SortKey::Cluster => Some(assignment.get_prediction(prepared_data, row)?.cluster.into()),
        SortKey::Confidence => {
            Some(assignment.get_prediction(prepared_data, row)?.confidence.into())
        }
        SortKey::Column(index) => get_column(index)?.values.get(row),
    };
    let order = match (sort_key, rows.map(get_sort_value)) {
        (SortKey::Column(index), _)
            if get_column(index).is_some_and(|column| column.values == Values::Unread) =>
        {
            let [a, b] = rows.map(|row| {
                session
                    .dataset()
                    .source_table
                    .get_cell(row, index)
                    .chars()
                    .flat_map(char::to_lowercase)
            });
            apply_direction(a.cmp(b))
        }
        (_, [Some(a), Some(b)]) => apply_direction(a.total_cmp(&b)),
        (_, [a, b]) => b.is_some().cmp(&a.is_some()),
    };
    order.then(rows[0].cmp(&rows[1]))
}
