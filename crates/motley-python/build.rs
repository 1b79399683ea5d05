//! Lets macOS link the extension module without libpython, which maturin would otherwise arrange.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
