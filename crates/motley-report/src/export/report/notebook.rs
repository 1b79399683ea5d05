//! The HTML fragment that a notebook displays: the report's headline, cluster cards and map.

use maud::{Html, html};
use motley_analysis::session::Session;

use super::{render_cluster_card, render_figure, render_headline};
use crate::export::{ExportContext, ExportError, plots};
use crate::text::get_embedding_caption;

/// The report's rules, nested in one class so that they do not restyle the notebook. The background
/// is set because the plots have a light theme.
const STYLE_SHEET: &str = concat!(
    ".motley-result { max-width: 980px; padding: 16px; background: #fff; color: #1b1f27;",
    "font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;",
    include_str!("report.css"),
    "h1, h2, h3 { color: inherit; } h1 { font-size: 20px; } .cards { margin: 16px 0; } }",
);

/// Renders the selected clustering of `session`. The map is omitted unless the session's goal
/// includes embeddings.
///
/// # Errors
/// Returns an error if `session` has no clustering result.
pub fn render_notebook_html(session: &mut Session) -> Result<String, ExportError> {
    let context = ExportContext::from_selected_clustering(session)?;
    let caption = (context.get_embedding())
        .map_or("", |embedding| get_embedding_caption(embedding, context.method.embedding));
    let profiles = context.explanation.clusters.iter().enumerate();
    let fragment = html! {
        style { (Html::from_already_escaped_const(STYLE_SHEET)) }
        // MathJax would otherwise typeset the text between two dollar signs.
        div class="motley-result mathjax_ignore tex2jax_ignore" {
            (render_headline(&context))
            div.cards { @for (cluster, profile) in profiles { (render_cluster_card(&context, cluster, profile)) } }
            p.secondary-text { "The groups are numbered as in exports. Their labels in Python count from 0." }
            (render_figure(plots::draw_labeled_embedding(&context), caption))
        }
    };
    Ok(fragment.into_string())
}
