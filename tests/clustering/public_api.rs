//! Clustering through the public Rust API only.

use itertools::Itertools;
use motley::{
    Column, Edit, ErrorKind, Filter, Kind, Settings, Table, TableError, Values, cluster,
    cluster_by, cluster_file,
};
use motley_test_support::generator::TableSpec;

#[test]
fn typed_table_clusters_identically_to_csv() {
    let synthetic_table =
        TableSpec { missing_rate: 0.1, ..TableSpec::new_well_separated(&[60, 40, 30]) }
            .generate_table(1);
    let settings = Settings { truth: Some("class".to_owned()), ..Settings::default() };
    let clustering = cluster(&synthetic_table.to_table(), &settings).unwrap();
    let csv_clustering = cluster_file(synthetic_table.to_csv().as_bytes(), &settings).unwrap();
    assert_eq!(
        (&clustering.labels, &clustering.groups),
        (&csv_clustering.labels, &csv_clustering.groups)
    );
    assert_eq!(
        clustering.groups.iter().map(|cluster_summary| cluster_summary.size).collect_vec(),
        [60, 40, 30]
    );
    assert_eq!(clustering.assign(&synthetic_table.to_table()), Ok(clustering.labels));
}

#[test]
fn typed_columns_bypass_type_inference() {
    // If parsed from text, `id` would be inferred as an identifier and 999 as a missing-value code.
    let id = Column::numbers("id", (1..=40).map(f64::from));
    let pay = Column::numbers(
        "pay",
        (0..40).map(|row| if row < 30 { f64::from(row % 9) } else { 999.0 }),
    );
    let clustering = cluster_by("gower", &Table::new([id, pay]).unwrap(), 2).unwrap();
    assert_eq!(clustering.labels, [[Some(0); 30].as_slice(), &[Some(1); 10]].concat());
    assert!(
        clustering.groups[1].traits.iter().any(|sentence| sentence.starts_with("Median id is "))
    );
}

#[test]
fn column_and_value_labels_appear_in_descriptions() {
    let pain = Column::numbers("q7", (0..20).map(|row| f64::from(1 + row / 12 * 2)))
        .with_label("Pain")
        .with_value_labels([(1.0, "none"), (3.0, "severe")]);
    let table = Table::new([pain]).unwrap();
    let clustering = cluster_by("gower", &table, 2).unwrap();
    assert_eq!(clustering.groups[1].name, "Pain: severe");
    assert_eq!(clustering.groups[1].traits, ["Median Pain is severe (other group: none)"]);

    let mut settings = Settings { k: Some(2), ..Settings::default() };
    settings.column_mut("q7").retype(Some(Kind::Category));
    let retyped_clustering = cluster(&table, &settings).unwrap();
    assert_eq!(retyped_clustering.groups[1].traits, ["100% have Pain: severe (other group: 0%)"]);
}

#[test]
fn column_constructors_normalize_levels() {
    let pets = Column::categories("pet", ["dog", " Cat", "", "cat", "DOG "]);
    assert_eq!((pets.levels(), pets.gaps()), (&["Cat", "DOG"].map(String::from)[..], 1));
    let sizes = Column::ordered("size", ["small", "large"], ["Large", "huge", "small"]);
    assert_eq!([0, 1, 2].map(|row| sizes.values.get(row)), [Some(1.0), None, Some(0.0)]);
}

#[test]
fn invalid_table_returns_specific_error() {
    let create_column =
        |name: &str, row_count| Column::numbers(name, (0..row_count).map(f64::from));
    assert_eq!(Table::new([]), Err(TableError::Empty));
    assert_eq!(
        Table::new([create_column("a", 3), create_column("a", 3)]),
        Err(TableError::RepeatedName("a".into()))
    );
    assert_eq!(
        Table::new([create_column("a", 3), create_column("b", 4)]),
        Err(TableError::UnequalLength("b".into()))
    );
    let mut invalid_column = Column::categories("c", ["x"]);
    invalid_column.values = Values::Levels { levels: Vec::new(), codes: vec![0] };
    assert_eq!(Table::new([invalid_column]), Err(TableError::UnsuitableValues("c".into())));

    let table = Table::new([create_column("a", 3)]).unwrap();
    for weights in [&[1.0, 1.0][..], &[1.0, 0.0, 1.0], &[1.0, -1.0, 1.0], &[1.0, f64::NAN, 1.0]] {
        assert_eq!(
            table.clone().with_weights(weights.iter().copied()),
            Err(TableError::BadWeights)
        );
    }
}

#[test]
fn too_many_clusters_error_has_counts_and_message() {
    let table = Table::new([Column::numbers("a", [0.0, 1.0, 2.0])]).unwrap();
    let error = cluster_by("gower", &table, 4).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::TooManyClusters { requested: 4, distinct_row_count: 3 });
    assert_eq!(
        error.to_string(),
        "Cannot make 4 groups: the table has only 3 distinct rows. Choose 3 groups or fewer."
    );
}

#[test]
fn error_kind_identifies_invalid_settings() {
    const TABLE_CSV: &str = "size,kind\n1,a\n2,a\n3,a\n11,b\n12,b\n14,b\n";
    let edit: Edit = "split 7".parse().unwrap();
    let filter: Filter = "kind=z".parse().unwrap();
    let create_settings =
        || Settings { k: Some(2), methods: vec!["gower".parse().unwrap()], ..Settings::default() };
    for (settings, expected) in [
        (Settings { k: Some(0), ..create_settings() }, ErrorKind::InvalidSettings),
        (
            Settings { truth: Some("other".into()), ..create_settings() },
            ErrorKind::UnknownColumn { name: "other".into() },
        ),
        (
            Settings { row_weights: Some("kind".into()), ..create_settings() },
            ErrorKind::InvalidColumn { name: "kind".into() },
        ),
        (
            Settings { filters: vec![filter.clone()], ..create_settings() },
            ErrorKind::InvalidFilter { filter },
        ),
        (
            Settings { edits: vec![edit.clone()], ..create_settings() },
            ErrorKind::InvalidEdit { edit },
        ),
    ] {
        assert_eq!(*cluster_file(TABLE_CSV.as_bytes(), &settings).unwrap_err().kind(), expected);
    }
}

#[test]
fn error_kind_identifies_invalid_input() {
    for (text, expected) in
        [("%PDF-1.7", ErrorKind::UnreadableFile), ("a,b\n1,2\n", ErrorKind::NothingToCluster)]
    {
        let error = cluster_file(text.as_bytes(), &Settings::default()).unwrap_err();
        assert_eq!(*error.kind(), expected);
    }
    let create_table = |name| Table::new([Column::numbers(name, [0.0, 1.0, 8.0, 9.0])]).unwrap();
    let error = cluster_by("magic", &create_table("a"), 2).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::UnknownMethod { name: "magic".into() });
    let clustering = cluster_by("gower", &create_table("a"), 2).unwrap();
    let error = clustering.assign(&create_table("b")).unwrap_err();
    assert_eq!(*error.kind(), ErrorKind::MissingColumns { names: vec!["a".into()] });
}
