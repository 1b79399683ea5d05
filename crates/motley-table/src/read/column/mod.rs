//! Column parsing and type inference: the data type, the missing values, and whether the column is
//! suitable for clustering.

mod adjustments;
mod bipolar_scales;
mod checkboxes;
mod circular;
mod dates;
mod decimal_mark;
mod durations;
mod education_levels;
mod exclusion;
mod frequency_scales;
mod level_order;
mod levels;
mod likert_scales;
mod measurement_level;
mod name_hints;
mod notation;
mod numbers;
mod ordinal_scales;
mod parsed_column;
mod ranks;
mod reasons;
mod semantic_type;
mod sentinels;
mod source;
mod survey_weights;
mod type_inference;
mod unit;

pub use checkboxes::{has_response, is_checked_cell};
pub(crate) use name_hints::find_entity_noun;
pub use name_hints::has_hours_name;
pub use notation::adapt_parse_options;
pub use numbers::has_leading_zero;
pub use ordinal_scales::is_ascending_scale;
pub use parsed_column::{ParsedColumn, SemanticType};
pub use reasons::{TypeReason, UnsuitableReason};
pub use type_inference::read_column;
