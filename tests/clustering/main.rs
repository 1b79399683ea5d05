//! Integration tests of the clustering core, from file bytes to clusters.

mod calibration;
mod column_choice;
mod column_types;
mod edge_cases;
mod explanations;
mod exported_files;
mod file_formats;
mod filters;
mod invariance;
mod jobs;
mod method_contract;
mod neighbors;
mod overview;
mod presentation;
mod public_api;
mod recommendation;
mod redundancy;
mod reference_values;
mod reported_claims;
mod scipy;
mod segmentation;
mod settings_changes;
mod structure;
mod table_kinds;
mod verdict;
mod weights;
