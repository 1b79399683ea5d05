//! Candidate formulas that parse a duration to seconds.

use std::iter::successors;

use itertools::Itertools;

use super::expression::Expr;
use super::numeric_cast::DIGITS;

const UNIT_CHARACTERS: &str = " ,abcdefghijklmnopqrstuvwxyz";

/// Returns formulas for `1:06:07` and `49:43`, and for `1h 20m`. If `starts_with_hours`, two integer
/// fields are hours and minutes. `cells` are the valid cells of the column.
pub(super) fn build_candidate_formulas<'a>(
    mut cells: impl Iterator<Item = &'a str>,
    starts_with_hours: bool,
) -> Vec<Expr> {
    let text = Expr::from_cell().to_lowercase();
    let sign = text.is_like("-%").select_branch(-1.0, 1.0);
    let unsigned_text = text.trim_start("-");
    let mut fields = parse_fields(&unsigned_text, starts_with_hours);
    // A loader may type minutes and seconds as times of day, and then prints `5:26` as `05:26:00`.
    if !starts_with_hours && cells.all(could_be_time_of_day) {
        fields = text.is_like("__:__:00").select_branch(fields.clone() / 60.0, fields);
    }
    [fields, parse_units(&unsigned_text)].map(|seconds| sign.clone() * seconds).into()
}

fn could_be_time_of_day(cell: &str) -> bool {
    cell.split_once(':').is_some_and(|(first, rest)| {
        rest.len() == 2 && first.parse().is_ok_and(|hour: u8| hour <= 24)
    })
}

fn parse_fields(text: &Expr, starts_with_hours: bool) -> Expr {
    let skip_field = |rest: &Expr| rest.trim_start(DIGITS).trim_start(":");
    let (second_field, first) = (skip_field(text), text.parse_leading_digits());
    let parse_last = |rest: &Expr| rest.replace(',', ".").parse_number().restrict_to(0.0..60.0);
    let minutes = second_field.parse_leading_digits().restrict_to(0.0..60.0);
    let three_fields =
        first.clone() * 3_600.0 + minutes * 60.0 + parse_last(&skip_field(&second_field));
    let two_fields =
        (first * 60.0 + parse_last(&second_field)) * if starts_with_hours { 60.0 } else { 1.0 };
    text.is_like("%:%:%").select_branch(
        three_fields,
        text.is_like("%:%").select_branch(two_fields, Expr::new_null()),
    )
}

/// Parses integer hours, minutes and seconds, any of which may be absent.
fn parse_units(text: &Expr) -> Expr {
    let skip_field = |rest: &Expr| Some(rest.trim_start(DIGITS).trim_start(UNIT_CHARACTERS));
    let fields = successors(Some(text.trim_start("pt")), skip_field).take(3);
    let parse_field = |rest: Expr| {
        let unit = rest.trim_start(DIGITS).trim_start(" ");
        let unit_seconds = [("s%", 1.0), ("m%", 60.0), ("h%", 3_600.0), ("d%", 86_400.0)]
            .into_iter()
            .fold(Expr::new_null(), |others, (pattern, seconds)| {
                unit.is_like(pattern).select_branch(seconds, others)
            });
        rest.parse_leading_digits() * unit_seconds
    };
    let fields = fields.map(parse_field).collect_vec();
    fields[0].clone() + fields[1].coalesce(0.0) + fields[2].coalesce(0.0)
}
