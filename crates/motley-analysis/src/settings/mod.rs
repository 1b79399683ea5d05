//! User settings: their types, text syntax and validation. [`crate::selection`] applies them to a
//! table.

mod annotation;
mod cluster_count;
mod cluster_ref;
mod cluster_size;
mod column_choice;
mod column_names;
mod deck_section;
mod edit;
mod endpoint;
mod method_id;
mod options;
mod role;
mod settings_error;
mod validation_error;

pub use annotation::Mark;
pub use cluster_count::ClusterCountRange;
pub use cluster_ref::{Anchor, MatchBy};
pub use cluster_size::GroupSize;
pub use deck_section::DeckSection;
pub use edit::Edit;
pub use endpoint::Endpoint;
pub use method_id::{MethodId, UnknownMethod, iter_all_parameters};
pub use options::{ColumnSettings, Labelling, Settings};
pub use role::{ColumnExclusion, ColumnRedundancy, Role};
pub use settings_error::{MAX_QUESTION_COUNT, MAX_RULE_COUNT, SettingsError};
pub use validation_error::{InvalidWeight, RowWeightError, SurvivalError, ValidationError};
