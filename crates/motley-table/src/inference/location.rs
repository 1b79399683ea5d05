//! Detects the columns that locate a row: a pair of coordinates, and places that are nested in others.

use itertools::Itertools;

use super::nesting::is_nested_in;
use super::place_names::are_place_names;
use crate::data::{Kind, find_min_max};
use crate::name_words::{has_name_word, split_name_words};
use crate::read::ParsedColumn;

/// With fewer other columns, the location is a substantial part of what the table says.
const MIN_OTHER_COLUMN_COUNT: usize = 3;
const LATITUDE_WORDS: &str = "lat latitude latitud latitudine breitengrad breite ylat";
const LONGITUDE_WORDS: &str = "lon long lng longitude longitud longitudine längengrad länge xlong";
const PROJECTED_WORDS: &str =
    "easting eastings northing northings xcoord ycoord coord coordinate utm";
const PLACE_WORDS: &str = "barrio borough bundesland canton cidade city ciudad commune comuna continent \
    country county departement département district estado gemeinde kreis landkreis locality \
    municipality municipio neighborhood neighbourhood pais país pays postal postcode prefecture \
    province provincia region región région stadt state subregion suburb territory town village ville \
    zip zipcode";

/// The location columns of a table.
pub(super) struct Location {
    /// The columns that only describe the clusters. Empty if the table has too few other columns.
    pub descriptive_columns: Vec<usize>,
    pub hierarchies: Vec<Vec<usize>>,
}

/// Finds the location among `columns`. Those at `excluded_indices` are not inputs.
pub(super) fn find_location(columns: &[ParsedColumn], excluded_indices: &[usize]) -> Location {
    let is_input = |index: &usize| {
        columns[*index].exclusion_reason.is_none() && !excluded_indices.contains(index)
    };
    let inputs = (0..columns.len()).filter(is_input).collect_vec();
    let categories =
        inputs.iter().copied().filter(|&index| columns[index].kind == Kind::Category).collect_vec();
    let places =
        categories.iter().copied().filter(|&index| is_place(&columns[index])).collect_vec();
    let mut hierarchies: Vec<Vec<usize>> = Vec::new();
    for &place in &places {
        // Any coarser column is an attribute of the place, but a finer one may be a product or a team.
        let contains_place =
            |&other: &usize| other == place || is_nested_in(&columns[place], &columns[other]);
        let mut members = categories.iter().copied().filter(contains_place).collect_vec();
        let overlapping = hierarchies
            .extract_if(.., |hierarchy| hierarchy.iter().any(|index| members.contains(index)));
        members.extend(overlapping.flatten().collect_vec());
        hierarchies.push(members.into_iter().sorted().dedup().collect());
    }
    hierarchies.retain(|hierarchy| hierarchy.len() > 1);

    let coordinates = find_coordinates(columns, &inputs);
    let located_places = places.into_iter().filter(|_| !coordinates.is_empty());
    let location =
        hierarchies.iter().flatten().copied().chain(located_places).chain(coordinates.clone());
    let mut descriptive_columns = location.sorted().dedup().collect_vec();
    if inputs.len() - descriptive_columns.len() < MIN_OTHER_COLUMN_COUNT {
        descriptive_columns.clear();
    }
    Location { descriptive_columns, hierarchies }
}

fn is_place(column: &ParsedColumn) -> bool {
    let title = column.title();
    // A long title is a question that only mentions a place.
    has_name_word(title, PLACE_WORDS) && split_name_words(title).len() <= 4
        || are_place_names(column.levels())
}

/// Returns the latitudes and longitudes, or projected coordinates, if there is at least one of each.
fn find_coordinates(columns: &[ParsedColumn], inputs: &[usize]) -> Vec<usize> {
    let find_named = |words: &str, max_magnitude: f64| {
        let is_coordinate = |&index: &usize| {
            let column = &columns[index];
            has_name_word(&column.name, words)
                && column.kind == Kind::Number
                && find_min_max(column.iter_numbers())
                    .is_some_and(|(min, max)| min.abs().max(max.abs()) <= max_magnitude)
        };
        inputs.iter().copied().filter(is_coordinate).collect_vec()
    };
    let angles = [find_named(LATITUDE_WORDS, 90.0), find_named(LONGITUDE_WORDS, 360.0)];
    let projected =
        Some(find_named(PROJECTED_WORDS, f64::MAX)).filter(|indices| indices.len() == 2);
    let angles = angles.iter().all(|indices| !indices.is_empty()).then(|| angles.concat());
    angles.into_iter().chain(projected).flatten().collect()
}
