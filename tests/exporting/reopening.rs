//! Tests for opening an updated table, another sheet, or a saved project or model while a table is
//! open.

use itertools::Itertools;
use motley_analysis::formats::link;
use motley_analysis::session::Notice;
use motley_analysis::session::query::{
    CompareSnapshotsQuery, ExcludeRowsQuery, ManageSnapshotsQuery, Query, RowSelection,
};
use motley_analysis::settings::{Edit, MethodId, Role};
use motley_report::export::ExportFormat;
use motley_table::read::{Header, ReadOptions};
use motley_test_support::generator::{SyntheticTable, TableSpec};
use motley_test_support::paths::read_case_file;
use motley_test_support::session::get_method_id;

use crate::simulated_page::{SimulatedPage, SourceFiles};

const ORDERS_CSV: &str = include_str!("../../samples/invented-orders.csv");
const LATER_ORDERS_CSV: &str = include_str!("../../samples/invented-orders-later.csv");
const PENGUINS_CSV: &str = include_str!("../../samples/penguins.csv");
const CLUSTER_NAMES: [&str; 3] = ["First", "Second", "Third"];

fn create_table() -> SyntheticTable {
    TableSpec::new_well_separated(&[90, 60, 40]).generate_table(1)
}

/// Creates a table with the same three clusters as `create_table`, in different proportions and
/// with no identical row.
fn create_later_table() -> SyntheticTable {
    let mut table = create_table();
    table.rows.drain(..70);
    for row in &mut table.rows {
        row[0] += "1";
    }
    table
}

fn open_with_named_clusters(table: &SyntheticTable) -> SimulatedPage {
    let mut page =
        SimulatedPage::from_source(SourceFiles::new("table.csv", table.to_csv()), "truth=class");
    for (cluster, name) in CLUSTER_NAMES.into_iter().enumerate() {
        page.rename_cluster(cluster, name);
    }
    page
}

/// Returns the custom name and the color index of the cluster that contains each ground-truth
/// class.
fn describe_classes(page: &SimulatedPage) -> Vec<(Option<String>, usize)> {
    let (session, clusters) = (&page.session, page.get_clusters());
    let labels = session
        .get_assignment(page.get_selected_method())
        .unwrap()
        .collect_row_labels(session.get_prepared_data().unwrap());
    let source_table = &session.dataset().source_table;
    let class_column = source_table.find_column("class").unwrap();
    let pairs = (0..source_table.row_count())
        .map(|row| (source_table.get_cell(row, class_column), labels[row].unwrap()));
    let describe_cluster =
        |cluster: usize| (clusters.custom_names[cluster].clone(), clusters.colors[cluster]);
    pairs.unique().sorted().map(|(_, label)| describe_cluster(label.into())).collect()
}

fn add_column(table: &mut SyntheticTable) {
    table.header.insert(0, "added".to_owned());
    for (index, row) in table.rows.iter_mut().enumerate() {
        row.insert(0, format!("{}", index * 37 % 11));
    }
}

#[test]
fn updated_table_keeps_user_changes() {
    let updates: [fn(&mut SyntheticTable); 5] = [
        |table| table.rows[5][0] = table.rows[6][0].clone(),
        add_column,
        |table| {
            for row in &mut table.rows {
                row[1] += "1";
            }
        },
        |table| table.rows.extend(create_later_table().rows),
        |table| *table = create_later_table(),
    ];
    for (index, update) in updates.into_iter().enumerate() {
        let mut table = create_table();
        let mut page = open_with_named_clusters(&table);
        let cluster_ref = page.session.create_anchor(page.get_selected_method(), 1).unwrap();
        page.update_settings(|settings| settings.edits.push(Edit::Split(cluster_ref)));
        page.rename_cluster(1, "Half");
        update(&mut table);
        assert_eq!(page.drop_table(SourceFiles::new("table.csv", table.to_csv())), Ok(true));
        assert_eq!(page.list_custom_names(), ["First", "Half", "Third"], "update {index}");
        assert_eq!(page.get_clusters().sizes.len(), 4, "update {index}");
        assert_eq!(page.session.settings().truth.as_deref(), Some("class"));
    }
}

#[test]
fn replaced_name_is_not_saved() {
    let mut table = create_table();
    let mut page = open_with_named_clusters(&table);
    table.rows.extend(create_later_table().rows);
    page.drop_table(SourceFiles::new("table.csv", table.to_csv())).unwrap();
    let names = &page.get_clusters().custom_names;
    let cluster = names.iter().position(|name| name.as_deref() == Some("First")).unwrap();
    page.rename_cluster(cluster, "Renamed");
    let saved_json = String::from_utf8(page.export_bytes(ExportFormat::Settings)).unwrap();
    assert!(saved_json.contains("\"Renamed\"") && !saved_json.contains("\"First\""));
}

#[test]
fn only_updated_table_inherits_cluster_names() {
    let mut table = create_table();
    table.rows.pop();
    for (file_name, text, expected) in [
        ("copy.csv", table.to_csv(), true),
        ("later.csv", create_later_table().to_csv(), false),
        ("table.csv", PENGUINS_CSV.to_owned(), false),
    ] {
        let mut page = open_with_named_clusters(&create_table());
        assert_eq!(page.drop_table(SourceFiles::new(file_name, text)), Ok(expected), "{file_name}");
        assert_eq!(page.list_custom_names().is_empty(), !expected);
    }
}

#[test]
fn project_cluster_names_persist_after_refit() {
    let mut page = open_with_named_clusters(&create_table());
    let (expected, project) = (describe_classes(&page), page.export_bytes(ExportFormat::Project));
    let mut table = create_later_table();
    add_column(&mut table);
    page.drop_project(SourceFiles::new("later.csv", table.to_csv()), &project).unwrap();
    assert_eq!(describe_classes(&page), expected);
    assert!(matches!(page.session.build_table_report().columns[0].role, Role::Excluded(_)));
    page.update_settings(|settings| settings.seed = 1);
    assert_eq!(describe_classes(&page), expected);
    assert_eq!(page.session.build_table_report().columns[0].role, Role::Used);
}

#[test]
fn project_opens_without_ground_truth_column() {
    let mut table = create_table();
    let mut page = open_with_named_clusters(&table);
    let project = page.export_bytes(ExportFormat::Project);
    *table.header.last_mut().unwrap() = "other".to_owned();
    page.drop_project(SourceFiles::new("later.csv", table.to_csv()), &project).unwrap();
    assert_eq!(page.list_custom_names(), CLUSTER_NAMES);
    let notice = Notice::SavedColumnsNotFound(vec!["class".to_owned()]);
    assert!(page.session.report().notices.contains(&notice));
}

#[test]
fn incompatible_project_or_prose_keeps_table_open() {
    let mut page = open_with_named_clusters(&create_table());
    let project = page.export_bytes(ExportFormat::Project);
    assert!(page.drop_project(SourceFiles::new("penguins.csv", PENGUINS_CSV), &project).is_err());
    for letter in [
        "Dear all,\nthe meeting has moved.\nSee you there.\n",
        "Dear Sir or Madam,\n\nThank you for your letter of 3 May.\nWe have looked into it, and agree.\nYours faithfully,\nThe office\n",
        "Hello\nPlease find the data attached.\nIt covers last year.\nLet me know.\nThanks\nBye\n",
    ] {
        assert!(page.drop_table(SourceFiles::new("letter.txt", letter)).is_err(), "{letter}");
    }
    assert_eq!(page.list_custom_names(), CLUSTER_NAMES);
}

#[test]
fn aggregated_model_applies_over_an_open_table() {
    let mut page =
        SimulatedPage::from_source(SourceFiles::new("orders.csv", ORDERS_CSV), "per=customer_id");
    let (model, expected) =
        (page.export_bytes(ExportFormat::Model), page.get_clusters().sizes.clone());
    page.explore_model(SourceFiles::new("orders.csv", ORDERS_CSV), &model).unwrap();
    assert!(page.session.get_loaded_model().is_some());
    assert_eq!(page.get_clusters().sizes, expected);
    page.explore_model(SourceFiles::new("later.csv", LATER_ORDERS_CSV), &model).unwrap();
    assert!(page.session.get_loaded_model().is_some());
}

#[test]
fn column_overrides_persist_across_sheets_and_headers() {
    let source = SourceFiles::new("book.xlsx", read_case_file("faults/five-sheets.xlsx"));
    let mut page =
        SimulatedPage::from_source(source, "ignore=Visits&truth=Segment&type.Store=number&k=3");
    let expected = page.get_settings();
    let select_sheet =
        |name: &str| ReadOptions { sheet: Some(name.to_owned()), ..Default::default() };
    page.reread_table(select_sheet("Stores"));
    assert_eq!(page.session.settings().truth, None);
    page.reread_table(select_sheet("2023"));
    assert_eq!(page.get_settings(), expected);
    for header in [Header::None, Header::Line(3)] {
        page.reread_table(ReadOptions { header: Some(header), ..Default::default() });
    }
    assert_eq!(page.get_settings(), expected);
}

#[test]
fn excluded_rows_stay_excluded_or_are_reported() {
    let mut table = create_table();
    let mut page = open_with_named_clusters(&table);
    let rows = ExcludeRowsQuery::Row(7).execute(&mut page.session).unwrap();
    page.update_settings(|settings| settings.set_aside = rows);
    add_column(&mut table);
    page.drop_table(SourceFiles::new("table.csv", table.to_csv())).unwrap();
    assert_eq!(
        page.session
            .dataset()
            .data_selection
            .exclusions
            .iter()
            .positions(Option::is_some)
            .collect_vec(),
        [7]
    );
    table.rows[7][1] += "1";
    page.drop_table(SourceFiles::new("table.csv", table.to_csv())).unwrap();
    assert!(page.session.report().notices.contains(&Notice::ExcludedRowsNotFound(1)));
}

#[test]
fn links_and_models_preserve_colors() {
    let source = SourceFiles::new("table.csv", create_table().to_csv());
    let mut page = SimulatedPage::from_source(source.clone(), "truth=class&colour=1=5&colour=3=0");
    let expected = page.get_clusters().colors.clone();
    assert_eq!(expected, [5, 1, 0]);
    for dataset_name in [None, Some("penguins")] {
        let fragment = link::build_link(&page.get_settings_with_colors(), dataset_name).fragment;
        assert_eq!(
            SimulatedPage::from_source(source.clone(), &fragment).get_clusters().colors,
            expected
        );
    }
    let model = page.export_bytes(ExportFormat::Model);
    page.explore_model(source, &model).unwrap();
    assert_eq!(page.get_clusters().colors, expected);
}

#[test]
fn snapshot_selection_survives_removal_of_another_snapshot() {
    let mut page = open_with_named_clusters(&create_table());
    let [oldest_id, first_id, second_id] = [4, 3, 2].map(|k| {
        page.update_settings(|settings| settings.k = Some(k));
        let snapshots = ManageSnapshotsQuery::Add(page.get_selected_method())
            .execute(&mut page.session)
            .unwrap();
        snapshots.last().unwrap().id
    });
    let comparison =
        CompareSnapshotsQuery([first_id, second_id]).execute(&mut page.session).unwrap();
    let selection = RowSelection::BetweenSnapshots {
        snapshot_ids: [first_id, second_id],
        clusters: comparison.point_labels[0].map(Option::unwrap),
        points: Vec::new(),
    };
    let query = ExcludeRowsQuery::Selected(page.get_selected_method(), selection);
    let expected = query.execute(&mut page.session).unwrap();
    assert!(!expected.is_empty());

    ManageSnapshotsQuery::Remove(oldest_id).execute(&mut page.session).unwrap();
    assert_eq!(query.execute(&mut page.session), Some(expected));

    ManageSnapshotsQuery::Remove(second_id).execute(&mut page.session).unwrap();
    ManageSnapshotsQuery::Add(page.get_selected_method()).execute(&mut page.session).unwrap();
    assert_eq!(query.execute(&mut page.session), None);
}

#[test]
fn snapshots_show_current_cluster_names() {
    let mut page = open_with_named_clusters(&create_table());
    ManageSnapshotsQuery::Add(page.get_selected_method()).execute(&mut page.session).unwrap();
    page.rename_cluster(0, "Renamed");
    page.update_settings(|settings| settings.k = Some(2));
    let snapshots = ManageSnapshotsQuery::List.execute(&mut page.session).unwrap();
    let clusters = snapshots[0].clusters.iter().map(|cluster| (&*cluster.tag, &*cluster.name));
    assert_eq!(clusters.collect_vec(), [("1", "Renamed"), ("2", "Second"), ("3", "Third")]);
}

#[test]
fn comparison_methods_do_not_change_selected_clustering() {
    let mut page = open_with_named_clusters(&create_table());
    let project = page.export_bytes(ExportFormat::Project);
    page.drop_project(SourceFiles::new("later.csv", create_later_table().to_csv()), &project)
        .unwrap();
    let expected = page.export_bytes(ExportFormat::Csv);
    page.update_settings(|settings| settings.switch_method(get_method_id("famd"), false));
    assert_eq!(page.get_selected_method(), MethodId::RECOMMENDED);
    assert!(
        page.session.get_loaded_model().is_some()
            && page.export_bytes(ExportFormat::Csv) == expected
    );
    assert!(
        page.session.report().results.iter().all(|result| result.method != get_method_id("famd"))
    );
    let link_settings =
        link::parse_settings(&link::build_link(page.session.settings(), None).fragment).unwrap();
    assert_eq!(link_settings.methods, page.session.settings().methods);
}

#[test]
fn shown_method_in_link_becomes_selected_method() {
    let page = SimulatedPage::from_source(
        SourceFiles::new("table.csv", create_table().to_csv()),
        "shown=k-modes",
    );
    assert_eq!(page.get_selected_method(), get_method_id("k-modes"));
}
