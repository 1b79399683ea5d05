//! `motley._native`, the extension module behind the Python package.
//!
//! It converts arguments and results, and holds no clustering logic. A table arrives as the bytes of
//! an in-memory Parquet file, so it is read by the same code as on the page. Results leave as lists,
//! JSON text or the bytes of a file. `python/motley/_native.pyi` declares the interface.

mod analysis;
mod distances;
mod errors;
mod exports;
mod model;
mod parameters;
mod summary;
mod worker;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::analysis::Analysis;
    #[pymodule_export]
    use crate::distances::GowerKernel;
    #[pymodule_export]
    use crate::model::{Model, split_document};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
