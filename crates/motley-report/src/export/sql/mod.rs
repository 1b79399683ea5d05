//! Compiles a cluster assignment into a single SQL expression that computes each row's cluster.

mod column_parser;
mod dates;
mod decision_tree;
mod derived_columns;
mod distances;
mod durations;
mod expression;
mod mixtures;
mod number_formats;
mod numeric_cast;
mod prediction;
mod preprocessing;
mod program;
mod syntax;

use itertools::Itertools;
use motley_analysis::explanation::{MIN_REPORTABLE_ROW_COUNT, RuleTree};
pub use syntax::SqlDialect;

use self::column_parser::ColumnParser;
use self::syntax::{render_case, render_sum};
use super::{ExportContext, ExportError};
use crate::text::format_percent;

/// Generated SQL, with a notice for the user.
pub(crate) struct SqlExport {
    pub text: String,
    /// States how closely the SQL reproduces the clusters, with any caveats.
    pub notice: String,
}

/// Generates the SQL expression in `dialect` for the clusters of `context`. A model with no exact
/// SQL form is approximated by a decision tree.
///
/// # Errors
/// Returns an error if a column cannot be parsed in SQL, the expression exceeds the database's
/// column limit or every cluster is suppressed.
pub(crate) fn generate_sql(
    context: &ExportContext,
    dialect: SqlDialect,
) -> Result<SqlExport, ExportError> {
    let (dataset, preprocessor) = (context.session.dataset(), &context.prepared_data.preprocessor);
    let mut parser = ColumnParser::new(dataset, dialect, None);
    let row = preprocessing::render_preprocessed_row(preprocessor, &mut parser, true)?;
    let cluster = prediction::render_prediction(
        context.model,
        &context.assignment.label_mapping,
        &row,
        &mut parser,
    );
    let exact_sql = cluster.and_then(|cluster| render_tag(context, cluster, &row, &mut parser));
    let has_tiny_cluster_centers = exact_sql.is_some() && context.suppressed_rows.is_some();
    let (expression, accuracy_notice) = match exact_sql {
        Some(exact_sql) => {
            (exact_sql, "The SQL gives each row the same group as Motley does.".to_owned())
        }
        None => {
            parser = ColumnParser::new(dataset, dialect, context.suppressed_rows.as_ref());
            let row = preprocessing::render_preprocessed_row(preprocessor, &mut parser, false)?;
            let labels =
                (0..context.clusters.tags.len()).map(|label| label.to_string()).collect_vec();
            let (cluster, agreement) = decision_tree::render_decision_tree(
                context,
                RuleTree::fit_surrogate,
                &labels,
                &mut parser,
            )?;
            let privacy_notice = context.suppressed_rows.is_some().then(|| {
                format!(" For privacy, a group of fewer than {MIN_REPORTABLE_ROW_COUNT} rows has no rule.")
            });
            let accuracy_notice = format!(
                "This grouping's model cannot be written in SQL, so the SQL is a set of rules. It agrees with Motley on {} of the rows.{}",
                format_percent(agreement),
                privacy_notice.unwrap_or_default()
            );
            let expression = render_tag(context, cluster, &row, &mut parser);
            (
                expression.ok_or(ExportError::TooWideForSql(dialect.get_display_name()))?,
                accuracy_notice,
            )
        }
    };
    let exclusion_notice = (context.prepared_data.row_counts.count_excluded() > 0)
        .then(|| "It excludes no rows, so add any filter to your own WHERE clause.".to_owned());
    let mut notices =
        [accuracy_notice].into_iter().chain(exclusion_notice).chain(parser.notices).collect_vec();
    let text = format!("{}\n{expression}\n", render_header_comment(context, dialect, &notices));
    // This warning is for the user who exports the SQL, so it is not in the header comment.
    if has_tiny_cluster_centers {
        notices.push(format!(
            "Like a saved model, it contains the centre of every group, and the centre of a group of fewer than {MIN_REPORTABLE_ROW_COUNT} rows reveals those rows. Protect it as you would the table."
        ));
    }
    Ok(SqlExport { text, notice: notices.join(" ") })
}

/// Generates the SQL expression in `dialect` for the rules of the clusters of `context`. It gives every
/// row a cluster.
///
/// # Errors
/// Returns an error if a column cannot be parsed in SQL, or every cluster is suppressed.
pub(crate) fn generate_rule_sql(
    context: &ExportContext,
    dialect: SqlDialect,
) -> Result<SqlExport, ExportError> {
    let mut parser =
        ColumnParser::new(context.session.dataset(), dialect, context.suppressed_rows.as_ref());
    let tags = format_tag_literals(&context.clusters.tags, dialect);
    let (tag, agreement) =
        decision_tree::render_decision_tree(context, RuleTree::fit, &tags, &mut parser)?;
    let expression = parser
        .program
        .render_sql(&tag, dialect)
        .ok_or(ExportError::TooWideForSql(dialect.get_display_name()))?;
    let accuracy_notice = format!(
        "This is a set of rules. It agrees with Motley on {} of the rows.",
        format_percent(agreement)
    );
    let notices = [accuracy_notice].into_iter().chain(parser.notices).collect_vec();
    let text = format!("{}\n{expression}\n", render_header_comment(context, dialect, &notices));
    Ok(SqlExport { text, notice: notices.join(" ") })
}

/// Renders the complete expression, which maps the index `cluster` to its tag, or to NULL if every
/// cell of `row` is missing. Returns `None` if it exceeds the database's column limit.
fn render_tag(
    context: &ExportContext,
    cluster: String,
    row: &[String],
    parser: &mut ColumnParser,
) -> Option<String> {
    let indicators = row.iter().map(|cell| format!("CASE WHEN {cell} IS NULL THEN 0 ELSE 1 END"));
    let [non_null_count, cluster] =
        [render_sum(indicators), cluster].map(|sql| parser.program.define_value(sql));
    let tags = format_tag_literals(&context.clusters.tags, parser.dialect).into_iter().enumerate();
    let arms = tags.map(|(index, tag)| (format!("{cluster} = {index}"), tag));
    let arms = [(format!("{non_null_count} = 0"), "NULL".to_owned())].into_iter().chain(arms);
    parser.program.render_sql(&render_case(arms, "NULL"), parser.dialect)
}

/// Returns `tags` as literals in `dialect`. A `CASE` has one result type, so they are numeric only
/// if every tag is an integer.
fn format_tag_literals(tags: &[String], dialect: SqlDialect) -> Vec<String> {
    if tags.iter().all(|tag| tag.parse::<usize>().is_ok()) {
        tags.to_vec()
    } else {
        tags.iter().map(|tag| dialect.quote_string(tag)).collect()
    }
}

fn render_header_comment(
    context: &ExportContext,
    dialect: SqlDialect,
    notices: &[String],
) -> String {
    let (version, method) = (env!("CARGO_PKG_VERSION"), context.method.title);
    let title = format!(
        "Each row's group in {}, by Motley {version} ({method}).",
        dialect.get_display_name()
    );
    let usage = "Use it as: SELECT *, <this expression> AS cluster FROM your_table".to_owned();
    let names = context
        .explanation
        .clusters
        .iter()
        .map(|profile| format!("{}: {}", profile.tag, profile.name));
    // A line break in a name would end the SQL comment, and in Spark a trailing backslash would
    // continue it.
    let format_comment = |line: String| {
        format!(
            "-- {}",
            line.replace(|character: char| character.is_control() || character == '\\', " ")
        )
    };
    [title, usage].into_iter().chain(notices.to_vec()).chain(names).map(format_comment).join("\n")
}
