//! The text that identifies a method in a model file. It is part of the file format, and does not
//! follow the method's display title.

use crate::settings::MethodId;

/// Each method's name, with the text that is stored for it. A method without an entry is stored by
/// its name.
const STORED_NAMES: &[(&str, &str)] = &[
    ("recommended", "Recommended"),
    ("density", "Density"),
    ("famd", "FAMD"),
    ("gower", "Gower"),
    ("hierarchical", "Hierarchical"),
    ("kamila", "KAMILA"),
    ("latent-class", "Latent class"),
    ("louvain", "Louvain"),
    ("mixture", "Mixture"),
    ("one-hot", "One-hot"),
    ("spectral", "Spectral"),
    ("umap-dice", "UMAP, Dice"),
    ("umap-mixed", "UMAP, mixed"),
];

/// Returns the text that identifies `method` in a model file.
pub(crate) fn get_stored_name(method: MethodId) -> &'static str {
    let entry = STORED_NAMES.iter().find(|(name, _)| *name == method.name);
    entry.map_or(method.name, |(_, stored_name)| stored_name)
}

/// Returns the method that `stored_name` identifies, or `None` if it is unknown.
pub(crate) fn find_stored_method(stored_name: &str) -> Option<MethodId> {
    MethodId::all().find(|&method| get_stored_name(method) == stored_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_names_identify_their_methods() {
        for method in MethodId::all() {
            assert_eq!(find_stored_method(get_stored_name(method)), Some(method));
        }
        for (name, stored_name) in STORED_NAMES {
            assert_eq!(find_stored_method(stored_name), Some(name.parse().unwrap()));
        }
    }
}
