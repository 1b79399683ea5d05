//! End-to-end tests that drive the built site in a real browser.

mod appearance;
mod cli;
mod cluster_count;
mod cluster_view;
mod clustering;
mod column_choice;
mod columns;
mod deliverables;
mod downloads;
mod ease_of_use;
mod errors;
mod input_formats;
mod portability;
mod privacy;
mod recommendation;
mod segmentation;
mod solutions;
mod startup;
mod undo;
