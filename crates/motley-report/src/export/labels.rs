//! Builds the columns that are appended to an exported table: `cluster` and the optional output
//! columns.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::Itertools;
use motley_analysis::selection::ExclusionReason;
use motley_analysis::session::{MigrationStatus, Notice, PredictedRows, Session};
use motley_analysis::settings::MethodId;
use motley_cluster::embedding::EmbeddingTransform;
use motley_cluster::model::Prediction;
use motley_table::read::{DecimalMark, SourceTable};

use super::{ExportContext, ExportError, ExportOptions, csv};
use crate::text::Describe;

/// The columns to append to an exported table, each with its header.
pub struct LabelColumns {
    pub(crate) columns: Vec<(String, LabelColumn)>,
}

/// An appended column, with an optional value for every row of the table.
pub(crate) enum LabelColumn {
    /// The label of each row, and the tag of each cluster.
    Clusters(Vec<Option<u16>>, Vec<String>),
    /// Dictionary-encoded text: the code of each row, and the text of each code.
    Texts(Vec<Option<u16>>, Vec<String>),
    Numbers(Vec<Option<f32>>),
}

/// For each table row, its index in the prediction arrays, or `None` if it has no cluster.
#[derive(Clone, Copy)]
struct PredictionIndices<'a>(&'a [Option<u32>]);

/// The value of one cell of a [`LabelColumn`].
pub(crate) enum LabelCell<'a> {
    Tag(&'a str),
    Text(&'a str),
    Number(f64),
}

impl LabelColumns {
    /// Builds the output columns that the settings request. Optional columns describe the selected
    /// clustering; cluster names are also included for any other method with annotated clusters.
    ///
    /// # Errors
    /// Returns [`ExportError::NoClusters`] if `session` has no clustering result.
    pub(crate) fn new(session: &mut Session) -> Result<Self, ExportError> {
        let output_columns = session.settings().labelling.clone();
        let selected_method = session.report().selected_method.ok_or(ExportError::NoClusters)?;
        let annotated_methods =
            session.settings().marks.iter().filter_map(|annotation| annotation.method);
        let annotated_methods = annotated_methods
            .filter(|&method| session.get_assignment(method).is_some())
            .collect_vec();
        let mut name_columns = Vec::new();
        for method in [selected_method]
            .into_iter()
            .chain(annotated_methods)
            .unique()
            .filter(|_| output_columns.names)
        {
            let context = ExportContext::new(session, method).ok_or(ExportError::NoClusters)?;
            let suffix =
                if method == selected_method { String::new() } else { format!("_{}", method.name) };
            let texts = LabelColumn::Texts(
                context.assignment.collect_row_labels(context.prepared_data),
                context.collect_cluster_names(),
            );
            name_columns.push((format!("group_name{suffix}"), texts));
        }

        let (prepared_data, assignment) = session
            .get_prepared_data()
            .zip(session.get_assignment(selected_method))
            .ok_or(ExportError::NoClusters)?;
        let compared_methods =
            MethodId::listed().filter(|_| session.settings().has_label_column_per_method());
        let compared_methods = compared_methods.map(|method| (format!("cluster_{method}"), method));
        let build_cluster_column = |(header, method)| {
            let method_assignment = session.get_assignment(method)?;
            Some((
                header,
                LabelColumn::Clusters(
                    method_assignment.collect_row_labels(prepared_data),
                    method_assignment.tags.clone(),
                ),
            ))
        };
        let methods = [("cluster".to_owned(), selected_method)].into_iter().chain(compared_methods);
        let mut columns =
            methods.filter_map(build_cluster_column).chain(name_columns).collect_vec();

        let (prediction_indices, dataset) =
            (PredictionIndices(&prepared_data.distinct_index_by_row), session.dataset());
        for (method, alternative) in
            session.iter_alternatives().filter(|_| output_columns.alternatives)
        {
            let labels = alternative.collect_row_labels(prepared_data);
            columns.push((
                method.name.replace('-', "_"),
                LabelColumn::Clusters(labels, alternative.tags.clone()),
            ));
        }
        if let Some(solution) =
            session.get_solution(selected_method).filter(|_| output_columns.probabilities)
        {
            let predict_chunk =
                |rows| solution.fit.model.predict_probabilities(rows, &assignment.label_mapping);
            let probabilities =
                prepared_data.chunks.iter().flat_map(|rows| predict_chunk(rows)).collect_vec();
            for (cluster, tag) in assignment.tags.iter().enumerate() {
                let cells =
                    prediction_indices.map_to_table_rows(&probabilities, |row| row[cluster]);
                columns.push((format!("probability_{tag}"), LabelColumn::Numbers(cells)));
            }
        }
        if output_columns.confidence {
            columns.push(prediction_indices.build_confidence_column(&assignment.predictions));
        }
        columns.extend(
            session
                .get_outlier_flags(selected_method)
                .filter(|_| output_columns.unusual)
                .map(|is_outlier| prediction_indices.build_outlier_column(is_outlier)),
        );
        if output_columns.unusual && !dataset.battery.is_empty() {
            let flags = (0..prepared_data.distinct_index_by_row.len())
                .map(|row| Some(dataset.is_straight_lined(row).into()));
            columns.push(("one_answer".to_owned(), LabelColumn::from_flags(flags.collect())));
        }
        if let Some(Ok(embedding)) = session
            .report()
            .embeddings
            .get(&selected_method.embedding)
            .filter(|_| output_columns.coordinates)
        {
            let transform = EmbeddingTransform::new(
                selected_method.embedding,
                embedding,
                &prepared_data.sample,
            );
            let mut points = prepared_data
                .chunks
                .iter()
                .flat_map(|rows| transform.transform_rows(rows))
                .collect_vec();
            for (&index, point) in prepared_data.sample_indices.iter().zip(embedding.points.iter())
            {
                points[index] = [point[0], point[1]];
            }
            columns.extend(prediction_indices.build_coordinate_columns(&points));
        }
        if let exclusion_reasons @ [_, ..] = &dataset.data_selection.exclusions[..] {
            let encode_reason = |&reason| {
                Some(ExclusionReason::ALL.iter().position(|&candidate| Some(candidate) == reason)?
                    as u16)
            };
            let reason_texts = ExclusionReason::ALL.map(|reason| reason.describe()).into();
            columns.push((
                "set_aside".to_owned(),
                LabelColumn::Texts(
                    exclusion_reasons.iter().map(encode_reason).collect(),
                    reason_texts,
                ),
            ));
        }
        Ok(Self { columns })
    }

    /// Builds the output columns for new rows from the `predictions` of a saved model.
    pub fn from_predictions(predictions: &PredictedRows) -> Self {
        let to_index = |(row, is_usable): (u32, &bool)| is_usable.then_some(row);
        let prediction_indices = (0..).zip(&predictions.is_usable).map(to_index).collect_vec();
        let prediction_indices = PredictionIndices(&prediction_indices);
        let labels = prediction_indices
            .map_to_table_rows(&predictions.predictions, |prediction| prediction.cluster);
        let saved_clusters = predictions
            .summary
            .clusters
            .iter()
            .map(|(cluster, _)| (cluster.tag.clone(), cluster.name.clone()));
        let (tags, names): (Vec<_>, _) = saved_clusters.unzip();
        let mut columns = vec![
            ("cluster".to_owned(), LabelColumn::Clusters(labels.clone(), tags.clone())),
            ("group_name".to_owned(), LabelColumn::Texts(labels, names)),
            prediction_indices.build_confidence_column(&predictions.predictions),
            prediction_indices.build_outlier_column(&predictions.is_outlier),
        ];
        columns.extend(prediction_indices.build_coordinate_columns(&predictions.points));
        if let Some(migrations) = &predictions.summary.migrations {
            let previous_labels = prediction_indices
                .map_to_table_rows(&migrations.entries, |migration| migration.previous_label)
                .into_iter()
                .map(Option::flatten);
            let status_codes = prediction_indices
                .map_to_table_rows(&migrations.entries, |migration| migration.get_status() as u16);
            columns.extend([
                (
                    "previous_cluster".to_owned(),
                    LabelColumn::Clusters(previous_labels.collect(), tags),
                ),
                (
                    "change".to_owned(),
                    LabelColumn::Texts(
                        status_codes,
                        MigrationStatus::ALL.map(|status| status.as_str().to_owned()).into(),
                    ),
                ),
            ]);
        }
        Self { columns }
    }

    /// Writes `source_table` to `writer` as CSV with these columns appended. Returns a notice if any
    /// cells were escaped.
    ///
    /// # Errors
    /// Returns an error if writing fails.
    pub fn write_csv(
        &self,
        source_table: &SourceTable,
        options: &ExportOptions,
        writer: &mut impl Write,
    ) -> Result<Option<Notice>, ExportError> {
        self.write_rows(source_table, 0..source_table.row_count(), options, writer)
    }

    /// Like [`Self::write_csv`], but writes only the given `rows`.
    pub(super) fn write_rows(
        &self,
        source_table: &SourceTable,
        rows: impl Iterator<Item = usize>,
        options: &ExportOptions,
        writer: &mut impl Write,
    ) -> Result<Option<Notice>, ExportError> {
        let decimal_mark = source_table.layout().get_output_decimal_mark();
        self.write_formatted_columns(decimal_mark, |added_columns| {
            csv::write_csv_table(source_table, rows, added_columns, options, writer)
        })
    }

    /// Like [`Self::write_csv`], but appends a later batch of rows in `format` and writes no
    /// header.
    ///
    /// # Errors
    /// Returns an error if writing fails.
    pub fn append_csv(
        &self,
        source_table: &SourceTable,
        format: csv::CsvFormat,
        writer: &mut impl Write,
    ) -> Result<Option<Notice>, ExportError> {
        self.write_formatted_columns(format.decimal_mark, |added_columns| {
            csv::append_rows(
                source_table,
                0..source_table.row_count(),
                added_columns,
                format,
                writer,
            )
        })
    }

    /// Calls `write` with these columns formatted as text, and converts the number of escaped cells
    /// that it returns into a notice.
    fn write_formatted_columns(
        &self,
        decimal_mark: DecimalMark,
        write: impl FnOnce(&[csv::AddedColumn]) -> io::Result<usize>,
    ) -> Result<Option<Notice>, ExportError> {
        let create_formatter = |column| {
            move |row| match LabelColumn::get_cell(column, row) {
                None => Cow::from(""),
                Some(LabelCell::Tag(text) | LabelCell::Text(text)) => text.into(),
                Some(LabelCell::Number(number)) => format!("{number:.3}")
                    .replace('.', decimal_mark.symbol().encode_utf8(&mut [0]))
                    .into(),
            }
        };
        let columns = self
            .columns
            .iter()
            .map(|(header, cells)| (header, create_formatter(cells)))
            .collect_vec();
        let added_columns = columns
            .iter()
            .map(|(header, format_cell)| -> csv::AddedColumn { (header.to_string(), format_cell) })
            .collect_vec();
        let escaped_count = write(&added_columns)?;
        Ok((escaped_count > 0).then_some(Notice::EscapedFormulas(escaped_count)))
    }
}

impl LabelColumn {
    /// Returns the value at `row`, or `None` if the cell is empty. Numbers are rounded to three
    /// decimals.
    pub(crate) fn get_cell(&self, row: usize) -> Option<LabelCell<'_>> {
        Some(match self {
            Self::Clusters(labels, tags) => LabelCell::Tag(&tags[usize::from(labels[row]?)]),
            Self::Texts(codes, texts) => LabelCell::Text(&texts[usize::from(codes[row]?)]),
            // Adding zero turns a rounded −0 into 0.
            Self::Numbers(numbers) => {
                LabelCell::Number((f64::from(numbers[row]?) * 1000.0).round() / 1000.0 + 0.0)
            }
        })
    }

    fn from_flags(flags: Vec<Option<u16>>) -> Self {
        Self::Texts(flags, ["no", "yes"].map(str::to_owned).into())
    }
}

impl PredictionIndices<'_> {
    /// Maps `values`, one per predicted row, to a cell for each table row by applying `to_cell`.
    fn map_to_table_rows<T, U>(self, values: &[T], to_cell: impl Fn(&T) -> U) -> Vec<Option<U>> {
        self.0.iter().map(|&index| Some(to_cell(&values[index? as usize]))).collect()
    }

    fn build_confidence_column(self, predictions: &[Prediction]) -> (String, LabelColumn) {
        let confidences = self.map_to_table_rows(predictions, |prediction| prediction.confidence);
        ("group_confidence".to_owned(), LabelColumn::Numbers(confidences))
    }

    fn build_outlier_column(self, flags: &[bool]) -> (String, LabelColumn) {
        (
            "unusual".to_owned(),
            LabelColumn::from_flags(self.map_to_table_rows(flags, |&is_outlier| is_outlier.into())),
        )
    }

    fn build_coordinate_columns(self, points: &[[f32; 2]]) -> [(String, LabelColumn); 2] {
        [("map_x", 0), ("map_y", 1)].map(|(header, axis)| {
            (
                header.to_owned(),
                LabelColumn::Numbers(self.map_to_table_rows(points, |point| point[axis])),
            )
        })
    }
}
