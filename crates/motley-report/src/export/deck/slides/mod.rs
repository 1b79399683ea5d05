//! Builds the content of the deck's slides, section by section.

mod appendix;
mod clusters;
mod outcomes;
mod plots;
mod rules;
mod summary;

use motley_analysis::settings::DeckSection;

use super::layout::Slide;
use crate::export::ExportContext;
use crate::export::findings::{OutcomeComparison, list_characteristics};

/// Builds the title slide and the sections that the settings select. A section that has no content,
/// such as the outcomes of a table without any, has no slide.
pub(crate) fn build_slides(context: &ExportContext) -> Vec<Slide> {
    let comparisons = OutcomeComparison::list_all(context);
    let characteristics = list_characteristics(context);
    let mut slides = vec![summary::build_title_slide(context)];
    for section in DeckSection::list_selected(&context.session.settings().slides) {
        match section {
            DeckSection::Summary => {
                slides.push(summary::build_summary_slide(context, &comparisons));
                slides.extend(summary::build_overview_slides(context, &characteristics));
            }
            DeckSection::Outcomes => {
                for comparison in &comparisons {
                    slides.extend(outcomes::build_outcome_slides(context, comparison));
                }
                slides.extend(plots::build_survival_slide(context));
            }
            DeckSection::Groups => {
                for (cluster, characteristics) in characteristics.iter().enumerate() {
                    slides.push(clusters::build_cluster_slide(
                        context,
                        cluster,
                        characteristics,
                        &comparisons,
                    ));
                }
            }
            DeckSection::Rules => slides.extend(rules::build_rule_slides(context)),
            DeckSection::Alternatives => slides.extend(summary::build_alternatives_slide(context)),
            DeckSection::Map => slides.extend(plots::build_embedding_slide(context)),
            DeckSection::Appendix => {
                slides.extend(appendix::build_method_slides(context));
                slides.extend(appendix::build_cluster_count_slide(context));
            }
        }
    }
    slides
}

/// Returns the caption of the control that selects `section`.
pub fn describe_deck_section(section: DeckSection) -> &'static str {
    match section {
        DeckSection::Summary => "Summary of the findings",
        DeckSection::Outcomes => "Outcomes by group, if you have set any",
        DeckSection::Groups => "One slide for each group",
        DeckSection::Rules => "Rules for assigning a group",
        DeckSection::Alternatives => "Alternative groupings",
        DeckSection::Map => "Map of the groups",
        DeckSection::Appendix => "Appendix: method and fit",
    }
}
