//! The displayed clustering and the selection that the parts of the Groups view share.

use leptos::prelude::*;
use motley_analysis::explanation::Explanation;
use motley_analysis::scheduler::Cached;
use motley_analysis::session::ClusteringSummary;
use motley_analysis::session::query::{
    DescribeRowQuery, ExplainClustersQuery, GetAnchorsQuery, RowDetails, RowSelection,
};
use motley_analysis::settings::{Anchor, Mark, MethodId, Settings};
use motley_report::text::format_cluster_title;

use super::view_state::ViewState;
use crate::app::App;
use crate::views::workspace::Workspace;
use crate::widgets::{Screen, render_swatch};

/// The displayed clustering and the user's selection in it.
#[derive(Clone, Copy)]
pub struct ClusterContext {
    pub app: App,
    pub screen: Screen,
    pub method: MethodId,
    pub clusters: Memo<Option<ClusteringSummary>>,
    pub explanation: ReadSignal<Option<Cached<Explanation>>>,
    /// Shared by the embedding plot, the cards and the table of rows.
    pub selection: RwSignal<RowSelection>,
    /// The index of the row whose details are displayed.
    pub focused_row: RwSignal<Option<usize>>,
    /// Whether the focused row was selected in the table of rows rather than in the embedding plot.
    pub is_focus_in_table: RwSignal<bool>,
    pub row_details: ReadSignal<Option<RowDetails>>,
    pub cluster_count: usize,
    pub view_state: ViewState,
}

impl ClusterContext {
    /// Creates the context for the `clusters` of `method`, and requests their explanation.
    pub fn new(
        Workspace { app, screen, .. }: Workspace,
        method: MethodId,
        clusters: Memo<Option<ClusteringSummary>>,
        cluster_count: usize,
        view_state: ViewState,
        selection: RwSignal<RowSelection>,
    ) -> Self {
        let rule_count = Memo::new(move |_| app.settings.read().rule_count);
        let explanation = app.create_query_signal(move || {
            rule_count.track();
            app.table_report.with(|_| Some(ExplainClustersQuery(method)))
        });
        let focused_row = RwSignal::new(None);
        let row_details =
            app.create_query_signal(move || Some(DescribeRowQuery(method, focused_row.get()?)));
        let is_focus_in_table = RwSignal::new(false);
        Self {
            app,
            screen,
            method,
            clusters,
            explanation,
            selection,
            focused_row,
            is_focus_in_table,
            row_details,
            cluster_count,
            view_state,
        }
    }

    /// Shows the details of `row`. `is_in_table` is true if it was selected in the table of rows.
    pub fn focus_row(self, row: Option<usize>, is_in_table: bool) {
        self.is_focus_in_table.set(is_in_table);
        self.focused_row.set(row);
    }

    /// Returns the user's name for `cluster`, or else the name generated from its distinguishing
    /// features.
    pub fn get_cluster_name(self, cluster: usize) -> String {
        let find_name =
            || Some(self.explanation.read().as_ref()?.clusters.get(cluster)?.name.clone());
        find_name().unwrap_or_else(|| format!("Group {}", self.get_cluster_tag(cluster)))
    }

    /// Resolves the indices in `clusters` to row-based references and passes them to `update` with
    /// the settings.
    pub fn update_settings(
        self,
        clusters: Vec<usize>,
        update: impl FnOnce(&mut Settings, Vec<Anchor>) + 'static,
    ) {
        if let Some(Some(ClusteringSummary { predictions, .. })) = self.clusters.try_get_untracked()
        {
            let query =
                GetAnchorsQuery { method: self.method, predictions_id: predictions.id(), clusters };
            self.app.update_settings_with_clusters(query, update);
        }
    }

    /// Sets the name of `cluster` to `name`. `unmatched_annotation` is the annotation that the name
    /// came from, if any, and is removed.
    pub fn rename_cluster(self, cluster: usize, name: String, unmatched_annotation: Option<Mark>) {
        self.update_settings(vec![cluster], move |settings, mut cluster_refs| {
            settings.marks.retain(|annotation| Some(annotation) != unmatched_annotation.as_ref());
            Mark::naming(cluster_refs.remove(0), &name).add_to(&mut settings.marks);
            // Naming a cluster implies that the name should appear in the labeled table.
            settings.labelling.names = true;
        });
    }

    /// Returns the tag of `cluster`, such as `3` or `3a`.
    pub fn get_cluster_tag(self, cluster: usize) -> String {
        self.clusters
            .read()
            .as_ref()
            .and_then(|clusters| clusters.tags.get(cluster).cloned())
            .unwrap_or_default()
    }

    /// Returns the number of outlier rows, or `None` if there are none.
    pub fn get_outlier_count(self) -> Option<usize> {
        Some(self.clusters.read().as_ref()?.outliers.as_ref()?.count)
            .filter(|&row_count| row_count > 0)
    }

    /// Returns the tag and name of `cluster`, such as `2. Families`.
    pub fn format_cluster_title(self, cluster: usize) -> String {
        format_cluster_title(&self.get_cluster_tag(cluster), &self.get_cluster_name(cluster))
    }

    /// Returns the palette index of `cluster`.
    pub fn get_color_index(self, cluster: usize) -> usize {
        self.clusters
            .read()
            .as_ref()
            .and_then(|clusters| clusters.colors.get(cluster).copied())
            .unwrap_or(cluster)
    }

    /// Renders the color swatch, tag and name of `cluster`.
    pub fn render_cluster_label(self, cluster: usize) -> impl IntoView {
        let name = move || self.format_cluster_title(cluster);
        view! { <span class="cluster-label" title=name>{move || render_swatch(self.screen, self.get_color_index(cluster))}<span>{name}</span></span> }
    }
}
