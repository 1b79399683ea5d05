//! The sections of the slide deck that the user can select.

use std::collections::BTreeSet;

use motley_table::choices;

choices! {
    /// A section of the slide deck. The sections appear in this order, after the title slide.
    #[derive(PartialOrd, Ord)]
    DeckSection {
        /// The main findings, and a table of all clusters.
        Summary = "summary",
        /// Each outcome, total and survival endpoint by cluster.
        Outcomes = "outcomes",
        /// One slide for each cluster.
        Groups = "groups",
        Rules = "rules",
        Alternatives = "alternatives",
        /// The 2-D embedding.
        Map = "map",
        /// The selection of the number of clusters, and the method.
        Appendix = "appendix",
    }
}

impl DeckSection {
    /// Returns the sections that the setting `slides` selects. If it is empty, these are all but the
    /// map and the appendix.
    pub fn list_selected(slides: &BTreeSet<Self>) -> BTreeSet<Self> {
        match slides.is_empty() {
            true => [Self::Summary, Self::Outcomes, Self::Groups, Self::Rules, Self::Alternatives]
                .into(),
            false => slides.clone(),
        }
    }
}
