//! The output formats that only native programs write, because their encoders would enlarge the page.

mod parquet;
mod pictures;

pub use self::parquet::encode_parquet;
pub use self::pictures::write_pictures;
