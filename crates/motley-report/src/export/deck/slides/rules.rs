//! The slides of the rules that approximate the clusters.

use motley_analysis::explanation::RuleList;

use crate::export::ExportContext;
use crate::export::deck::layout::{
    BODY_AREA, MIN_BODY_FONT_SIZE, Slide, build_slide, get_cluster_color, paginate,
};
use crate::export::deck::shapes::{Shape, SlideTable};
use crate::presentation::{RuleRow, ShadedCell, ShadedTable, list_rule_rows};
use crate::text::{Title, format_list, format_percent};

pub(super) fn build_rule_slides(context: &ExportContext) -> Vec<Slide> {
    let Some(rule_list) = context.with_disclosed_table(RuleList::new) else { return Vec::new() };
    let (rules, profiles) = (list_rule_rows(&rule_list), &context.explanation.clusters);
    if rules.len() < 2 {
        return Vec::new();
    }
    let (row, rows) = (context.row_noun.singular(), context.row_noun.plural());
    let build_row = |RuleRow { cluster, conditions, share, precision }: &RuleRow| {
        let texts = [conditions, share, precision].map(|text| ShadedCell::from_text(text.clone()));
        (profiles[*cluster].format_title(), texts.into())
    };
    let build_table = |rules: &[RuleRow]| {
        let headers = ["Rule".to_owned(), format!("Share of {rows}"), "Correct".to_owned()];
        SlideTable::new(
            ShadedTable::from_headers(
                "Group",
                headers.into_iter(),
                rules.iter().map(build_row).collect(),
            ),
            rules.iter().map(|rule| Some(get_cluster_color(context, rule.cluster))).collect(),
        )
    };
    let subtitle = format!(
        "Each {row} meets exactly one of these {} rules. Tested on {rows} that were not used to make them, the rules give the right group for {}.",
        rules.len(),
        format_percent(rule_list.agreement)
    );
    let mut footnotes = vec![format!(
        "Correct: of the {rows} that meet the rule, the share that are in this group."
    )];
    let tags_without_rule = Vec::from_iter(
        (0..profiles.len())
            .filter(|&cluster| rules.iter().all(|rule| rule.cluster != cluster))
            .map(|cluster| &profiles[cluster].tag),
    );
    if !tags_without_rule.is_empty() {
        footnotes.push(format!("Groups without a rule: {}.", format_list(&tags_without_rule)));
    }
    paginate("Rules for assigning a group", &rules, |page| {
        build_table(page).can_fit(BODY_AREA, MIN_BODY_FONT_SIZE)
    })
    .into_iter()
    .map(|(title, page)| {
        build_slide(&title, &subtitle, [Shape::Table(BODY_AREA, build_table(page))], &footnotes)
    })
    .collect()
}
