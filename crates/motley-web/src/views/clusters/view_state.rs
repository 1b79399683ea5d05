//! The state of the Groups view's controls, which persists when the clustering changes.

use leptos::prelude::*;
use motley_analysis::session::Notice;
use motley_cluster::embedding::EmbeddingKind;

/// View state that persists when the clustering changes.
#[derive(Clone, Copy, Default)]
pub struct ViewState {
    pub embedding_choices: EmbeddingChoices,
    pub sort_key: RwSignal<SortKey>,
    pub section: RwSignal<DetailSection>,
    /// The notice that the clusters mainly reflect response style, if they do.
    pub response_style: RwSignal<Option<Notice>>,
    pub section_tabs: NodeRef<leptos::html::Nav>,
}

impl ViewState {
    /// Selects `section` and scrolls its tabs into view.
    pub fn show_section(self, section: DetailSection) {
        self.section.set(section);
        request_animation_frame(move || {
            _ = self
                .section_tabs
                .try_get_untracked()
                .flatten()
                .map(|element| element.scroll_into_view())
        });
    }
}

/// The sections that can be shown below the embedding plot and the cards.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DetailSection {
    #[default]
    Profiles,
    Solutions,
    ClusterCount,
    Validation,
    Rows,
    Rules,
    ClassModel,
    Crosstabs,
    TableOne,
    TypingTool,
}

/// The selected layout and color mode, which persist when the clustering changes.
#[derive(Clone, Copy, Default)]
pub struct EmbeddingChoices {
    pub layout: RwSignal<Option<EmbeddingKind>>,
    pub color_mode: RwSignal<ColorMode>,
}

/// The variable that determines the color of each point.
#[derive(Clone, Default, PartialEq)]
pub enum ColorMode {
    #[default]
    Cluster,
    Confidence,
    Column(String),
}

/// The title of the statistic by which the cards are sorted in descending order. `None` sorts by
/// tag.
pub type SortKey = Option<String>;
