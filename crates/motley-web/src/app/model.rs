//! Operations on an open saved model and on its predictions for new rows.

use leptos::prelude::*;
use motley_analysis::session::PredictionSummary;
use motley_report::export::ExportFormat;
use motley_report::presentation::ModelCard;
use web_sys::{Blob, File};

use super::App;
use super::state::{ModelFiles, OpenModel, PendingSettings};

impl App {
    /// Predicts clusters for the rows of `sheet` in the latest file of new rows.
    pub fn predict_sheet(self, sheet: String) {
        let prediction = self.state.read_value().model_files.prediction.clone();
        if let Some((file, _)) = prediction {
            self.open_sheet(file, Some(sheet), None);
        }
    }

    /// Closes the model and opens `sheet` of the file of new rows as a table, with the clusters
    /// that the model predicts.
    pub fn open_predicted_table(self, sheet: Option<String>) {
        let ModelFiles { model, prediction } = self.state.read_value().model_files.clone();
        if let Some((file, _)) = prediction {
            self.close_model();
            self.open_sheet(file, sheet, model);
        }
    }

    /// Closes the open model and releases its files.
    pub fn close_model(self) {
        self.state.write_value().model_files = ModelFiles::default();
        self.model.set(None);
    }

    /// Downloads the labeled CSV of the new rows, named after `file_name`.
    pub fn download_predictions(self, file_name: &str) {
        if let Some((_, chunks)) = &self.state.read_value().model_files.prediction {
            self.download_file(file_name, ExportFormat::Csv.get_file_suffix(), chunks);
        }
    }

    /// Makes the model in `file`, summarized by `card`, the open model.
    pub(super) fn set_open_model(self, file: File, card: ModelCard) {
        self.state.write_value().model_files = ModelFiles { model: Some(file), prediction: None };
        self.model.set(Some(OpenModel { card, prediction: None }));
    }

    /// Ends the open operation and stores the prediction `summary` and the `chunks` of the labeled
    /// CSV.
    pub(super) fn show_predictions(self, summary: PredictionSummary, chunks: Vec<Blob>) {
        let Some(file) = self.end_open().map(|operation| operation.source.file) else { return };
        if let Some(model) = &mut *self.model.write() {
            model.prediction = Some((file.name(), summary));
        }
        self.state.write_value().model_files.prediction = Some((file, chunks));
        self.discard_queued_files();
    }

    fn open_sheet(self, file: File, sheet: Option<String>, model: Option<File>) {
        let mut pending_settings = PendingSettings::from_link("");
        pending_settings.project = model;
        if let Ok(settings) = &mut pending_settings.settings {
            settings.read.sheet = sheet;
        }
        self.open_file(file, None, Some(pending_settings));
    }
}
