//! Blocks of columns on the same scale, whose cluster means can be plotted on one axis.

use itertools::Itertools;
use motley_analysis::explanation::{ColumnProfile, ColumnScale};
use motley_table::data::question;

use crate::text::extract_subject;

const MIN_BLOCK_COLUMN_COUNT: usize = 3;
const MAX_BLOCK_COLUMN_COUNT: usize = 60;
/// The upper limits of a percentage axis below 100%. Each divides into four whole steps.
const AXIS_END_PERCENTAGES: [f64; 6] = [4.0, 8.0, 20.0, 40.0, 60.0, 80.0];

/// Columns on the same scale, with their cluster means.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnBlock {
    pub title: String,
    /// The axis labels, evenly spaced from one end of the axis to the other.
    pub ticks: Vec<String>,
    /// Each column's title, with each cluster's position on the axis from 0 to 1.
    pub columns: Vec<(String, Vec<Option<f64>>)>,
}

/// Partitions the used columns in `profiles` into blocks: one per rating scale, one per checkbox
/// question, and one for other 0/1 columns.
pub fn build_column_blocks(profiles: &[ColumnProfile]) -> Vec<ColumnBlock> {
    let create_member = |profile: &ColumnProfile| {
        let scale = profile.scale?;
        let question_option =
            question::split_name(&profile.title).filter(|_| scale == ColumnScale::Checkbox);
        let (title, rating_scale) = match (scale, question_option) {
            (ColumnScale::Rating(scale), _) => (
                format!("Mean rating, from {} to {}", scale.min, scale.max),
                Some([scale.min, scale.max]),
            ),
            (ColumnScale::Checkbox, Some((question, _))) => {
                (format!("Percentage who ticked: {}", extract_subject(question)), None)
            }
            (ColumnScale::Checkbox, None) => ("Percentage who ticked".to_owned(), None),
            (ColumnScale::Binary, _) => ("Percentage with the value 1".to_owned(), None),
        };
        let [low, high] = rating_scale.unwrap_or([0.0, 1.0]);
        let positions = profile.lines[0]
            .cells
            .iter()
            .dropping_back(1)
            .map(|cell| Some((cell.value? - low) / (high - low)));
        let name = question_option
            .map_or_else(|| extract_subject(&profile.title), |(_, option)| option.to_owned());
        Some((
            (title, rating_scale.map(|_| [low as u8, high as u8])),
            (name, positions.collect_vec()),
        ))
    };
    let members = profiles
        .iter()
        .filter(|profile| profile.is_used)
        .sorted_by_key(|profile| profile.index)
        .filter_map(create_member)
        .collect_vec();
    let build_block = |key @ (title, scale): &(String, Option<[u8; 2]>)| {
        let columns = members.iter().filter(|member| member.0 == *key);
        let columns = columns.map(|member| member.1.clone()).take(MAX_BLOCK_COLUMN_COUNT).collect();
        let title = title.clone();
        match *scale {
            Some([low, high]) => {
                let ticks = (low..=high).map(|step| step.to_string()).collect();
                ColumnBlock { title, ticks, columns }
            }
            None => build_proportion_block(title, columns),
        }
    };
    members
        .iter()
        .map(|member| &member.0)
        .unique()
        .map(build_block)
        .filter(|block| block.columns.len() >= MIN_BLOCK_COLUMN_COUNT)
        .collect()
}

/// Builds a block of the proportions in `columns`, on the shortest axis that contains them.
fn build_proportion_block(
    title: String,
    mut columns: Vec<(String, Vec<Option<f64>>)>,
) -> ColumnBlock {
    let proportions = columns.iter().flat_map(|(_, proportions)| proportions).flatten();
    let max_percentage = 100.0 * proportions.copied().fold(0.0, f64::max);
    let axis_end =
        AXIS_END_PERCENTAGES.into_iter().find(|&end| end >= max_percentage).unwrap_or(100.0);
    for proportion in columns.iter_mut().flat_map(|(_, proportions)| proportions).flatten() {
        *proportion *= 100.0 / axis_end;
    }
    let ticks = (0..=4).map(|step| format!("{}%", axis_end * f64::from(step) / 4.0)).collect();
    ColumnBlock { title, ticks, columns }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn proportion_axis_fits_its_data() {
        let columns = vec![("a".to_owned(), vec![Some(0.1), None, Some(0.3)])];
        let block = build_proportion_block(String::new(), columns);
        assert_eq!(block.ticks, ["0%", "10%", "20%", "30%", "40%"]);
        assert_eq!(block.columns[0].1, [Some(0.25), None, Some(0.75)]);
    }
}
