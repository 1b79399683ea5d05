//! Collects all inferences about a table, and converts them to parse options.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::blanks::{self, BlankEvidence};
use super::{
    ColumnInference, Inference, Suggestion, cluster_labels, location, rankings, ratings, shapes,
    units,
};
use crate::data::Kind;
use crate::read::{ParsedColumn, SourceTable, Typing};

/// The inferences and suggestions for one table. They do not depend on the user's settings.
#[derive(Clone, Debug, Default)]
pub struct TableInferences {
    pub inferences: Vec<ColumnInference>,
    pub suggestions: Vec<Suggestion>,
    /// Sets of nested location columns, each of which counts as one column if it is used.
    pub hierarchies: Vec<Vec<usize>>,
    /// The inferred parse options, by column index.
    parse_options: HashMap<usize, (Inference, Typing)>,
}

impl TableInferences {
    /// Infers what the `columns` of `source_table` mean together. They must have been parsed with the
    /// default options. A table that was built in code has no inferences.
    pub fn new(source_table: &SourceTable, columns: &[ParsedColumn]) -> Self {
        let mut result = Self::default();
        if source_table.is_file() {
            result.infer_parse_options(source_table, columns);
            result.suggestions.splice(..0, shapes::suggest_shape(source_table, columns));
            result.suggestions.extend(units::suggest_conversions(columns));
        } else if source_table.get_derivation(0).is_none() {
            return result;
        }
        let labels = cluster_labels::find_cluster_labels(columns);
        let location = location::find_location(columns, &labels);
        result.hierarchies = location.hierarchies;
        result.add_inference(Inference::ClusterLabels, labels);
        result.add_inference(Inference::Location, location.descriptive_columns);
        result
    }

    /// Returns the user's `parse_options` for `column`, with the inferred ones added. Nothing is added
    /// if the inference is `disabled`, or if the user chose the missing values or another type.
    pub fn complete_parse_options(
        &self,
        column: usize,
        parse_options: Typing,
        disabled: &BTreeSet<Inference>,
    ) -> (Typing, Option<Inference>) {
        match self.parse_options.get(&column) {
            Some((inference, inferred_options))
                if !disabled.contains(inference)
                    && parse_options.gap_markers.is_none()
                    && parse_options.blank_value.is_none()
                    && parse_options.recodes.is_empty()
                    && parse_options.kind.is_none_or(|kind| {
                        *inference == Inference::MissingZeros || inferred_options.kind == Some(kind)
                    }) =>
            {
                let Typing { kind, gap_markers, blank_value, ranked_with, .. } =
                    inferred_options.clone();
                let kind = parse_options.kind.or(kind);
                (
                    Typing { kind, gap_markers, blank_value, ranked_with, ..parse_options },
                    Some(*inference),
                )
            }
            _ => (parse_options, None),
        }
    }

    /// Returns whether an inference that is not `disabled` makes `column` descriptive.
    pub fn is_descriptive(&self, column: usize, disabled: &BTreeSet<Inference>) -> bool {
        self.inferences.iter().any(|ColumnInference { kind, columns }| {
            kind.is_descriptive()
                && !disabled.contains(kind)
                && columns.binary_search(&column).is_ok()
        })
    }

    fn infer_parse_options(&mut self, source_table: &SourceTable, columns: &[ParsedColumn]) {
        let fill_blanks = |blank_value| Typing {
            kind: Some(Kind::Number),
            blank_value: Some(blank_value),
            ..Typing::default()
        };
        let list_names =
            |block: &[usize]| block.iter().map(|&index| columns[index].name.clone()).collect_vec();
        let ranking = Typing { kind: Some(Kind::Ranking), ..Typing::default() };
        self.add_parse_options(
            Inference::Rankings,
            rankings::find_list_rankings(source_table),
            |_| ranking.clone(),
        );
        for (block, last_rank) in rankings::find_partial_rankings(columns) {
            let ranked_with = list_names(&block);
            self.add_parse_options(Inference::BlankRanks, block, |_| Typing {
                ranked_with: ranked_with.clone(),
                ..fill_blanks(last_rank)
            });
        }
        match blanks::find_sparse_amounts(columns, |index| self.parse_options.contains_key(&index))
        {
            Some((block, BlankEvidence::Strong)) => {
                self.add_parse_options(Inference::BlankZeros, block, |_| fill_blanks(0.0));
            }
            Some((block, BlankEvidence::Weak)) => {
                self.suggestions.push(Suggestion::FillBlanks(list_names(&block)))
            }
            None => {}
        }
        self.add_parse_options(
            Inference::MissingZeros,
            ratings::find_missing_zeros(columns),
            |index| {
                let markers =
                    columns[index].missing_markers.iter().cloned().chain(["0".to_owned()]);
                Typing { gap_markers: Some(markers.collect()), ..Typing::default() }
            },
        );
    }

    fn add_parse_options(
        &mut self,
        kind: Inference,
        columns: Vec<usize>,
        build_options: impl Fn(usize) -> Typing,
    ) {
        self.parse_options
            .extend(columns.iter().map(|&index| (index, (kind, build_options(index)))));
        self.add_inference(kind, columns);
    }

    fn add_inference(&mut self, kind: Inference, columns: Vec<usize>) {
        match self.inferences.iter_mut().find(|inference| inference.kind == kind) {
            Some(inference) => inference.columns.extend(columns),
            None if columns.is_empty() => {}
            None => self.inferences.push(ColumnInference { kind, columns }),
        }
    }
}
