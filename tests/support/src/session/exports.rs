//! Writes the exports of a test session.

use motley::runner::run_to_completion;
use motley_analysis::formats::Document;
use motley_analysis::settings::MethodId;
use motley_report::export::{ExportFormat, ExportOptions, SqlDialect};

use super::TestSession;

impl TestSession {
    pub fn list_methods(&self) -> Vec<MethodId> {
        self.0.report().results.iter().map(|result| result.method).collect()
    }

    /// Returns the selected clustering exported in `export_format`, and the export's notice, if
    /// any.
    pub fn export_bytes(
        &mut self,
        export_format: ExportFormat,
        options: &ExportOptions,
    ) -> (Vec<u8>, Option<String>) {
        let mut file = Vec::new();
        let notice = export_format.write_to(&mut self.0, options, &mut file).unwrap();
        (file, notice)
    }

    /// Makes `method` the selected method, and runs all jobs if that changes the selection.
    pub fn select_method(&mut self, method: MethodId) {
        if self.0.report().selected_method != Some(method) {
            let mut settings = self.0.settings().clone();
            settings.set_answer(method);
            self.0.apply_settings(settings);
            run_to_completion(&mut self.0, None, |_| ());
        }
    }

    /// Selects `method`, and returns its export in `export_format` as UTF-8 text.
    pub fn export_text(&mut self, export_format: ExportFormat, method: MethodId) -> String {
        self.select_method(method);
        String::from_utf8(self.export_bytes(export_format, &ExportOptions::default()).0).unwrap()
    }

    /// Selects `method`, and returns its SQL expression in `dialect`.
    pub fn export_sql(&mut self, dialect: SqlDialect, method: MethodId) -> String {
        self.export_text(ExportFormat::Sql(dialect), method)
    }

    /// Writes the export in `export_format`, and parses it as the document `D`.
    pub fn save_and_load<D: Document>(&mut self, export_format: ExportFormat) -> D {
        D::from_json(&self.export_bytes(export_format, &ExportOptions::default()).0).unwrap()
    }

    /// Returns each row's cluster tag under `method` as written in exports, or an empty string for
    /// an unlabeled row.
    pub fn get_cluster_tags(&self, method: MethodId) -> Vec<&str> {
        let tags = &self.0.report().get_clusters(method).unwrap().tags;
        let get_tag = |label: Option<u16>| label.map_or("", |label| &tags[usize::from(label)]);
        self.get_labels_by_id(method).into_iter().map(get_tag).collect()
    }

    /// Returns each row's 1-based cluster number under `method`, as written in exports.
    pub fn get_cluster_numbers(&self, method: MethodId) -> Vec<Option<u16>> {
        self.get_labels_by_id(method).into_iter().map(|label| Some(label? + 1)).collect()
    }
}
