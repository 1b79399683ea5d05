//! Tests of the Groups view, in which the embedding, the cluster cards and the row list share one
//! selection.

use motley_test_support::browser::Page;

const EMBEDDING_SELECTOR: &str = ".embedding-viewport canvas";
/// A lasso polygon around the left half of the canvas. FAMD puts the two clusters of the test table
/// at the left and right ends of the embedding.
const LEFT_HALF_POLYGON: [[f64; 2]; 4] = [[0.01, 0.01], [0.5, 0.01], [0.5, 0.99], [0.01, 0.99]];

/// Opens a page on a table with two clusters: 30 young renters and 20 older homeowners.
fn open_two_cluster_page() -> Page {
    let page = Page::start_chromium();
    let format_row = |row_index: usize| match row_index {
        0..30 => format!("P{row_index:03},{},rents,{}\n", 20 + row_index % 7, 30 + row_index % 5),
        _ => format!("P{row_index:03},{},owns,{}\n", 60 + row_index % 7, 90 + row_index % 5),
    };
    let table = format!("id,age,home,savings\n{}", (0..50).map(format_row).collect::<String>());
    page.cluster_table(&page.write_upload_file("people.csv", table), "#k=2&method=famd,gower");
    page.click_control("Advanced");
    page.set_field("Clustering method", "FAMD");
    page.wait_for_text("Younger");
    page.wait_for_canvas_change(EMBEDDING_SELECTOR, &[]);
    page
}

/// Returns the position of the leftmost point of the embedding, as fractions of the canvas size. It
/// searches for a colored 5 × 5 pixel block, which is thicker than any stroke of a text label.
fn find_leftmost_point(page: &Page) -> [f64; 2] {
    let position = page.execute_script(
        "const canvas = document.querySelector('.embedding-viewport canvas'), { width, height } = canvas;
         const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
         const isColored = (x, y) => Math.abs(data[4 * (y * width + x)] - data[4 * (y * width + x) + 2]) > 60;
         for (let x = 2; x < width; x++) for (let y = 2; y < height; y++) {
             const offsets = [-2, -1, 0, 1, 2];
             if (offsets.every((dx) => offsets.every((dy) => isColored(x + dx, y + dy)))) return [x / width, y / height];
         }",
    );
    serde_json::from_value(position).unwrap()
}

#[test]
fn cluster_card_summarizes_its_cluster() {
    let page = open_two_cluster_page();
    page.click_control("Details of group 2");
    let card = page.get_text(".card.selected");
    for expected_text in [
        "20 rows (40%)",
        "age: median 63 (other group: 23)",
        "home: owns for 100% (other group: 0%)",
        "100% of this group meet the rule",
    ] {
        assert!(card.contains(expected_text), "{card}");
    }
}

#[test]
fn embedding_point_reveals_its_row_details() {
    let page = open_two_cluster_page();
    let point = find_leftmost_point(&page);
    page.move_mouse(EMBEDDING_SELECTOR, &[point]);
    let tooltip = page.get_text(".tooltip");
    assert!(
        tooltip.contains("Younger") && tooltip.contains("rents") && tooltip.contains("P0"),
        "{tooltip}"
    );
    page.drag_mouse(EMBEDDING_SELECTOR, &[point]);
    let card = page.get_text(".row-card");
    assert!(
        card.contains("home is rents, which fits") && card.contains("Next closest group"),
        "{card}"
    );
    assert_eq!(page.collect_console_errors(), [""; 0]);
}

#[test]
fn lasso_selects_enclosed_rows() {
    let page = open_two_cluster_page();
    page.click_control("Rows");
    page.click_control("Lasso");
    for is_touch in [false, true] {
        let unselected_colors = page.count_canvas_colors(EMBEDDING_SELECTOR);
        if is_touch {
            page.perform_touch_gesture(EMBEDDING_SELECTOR, &[&LEFT_HALF_POLYGON])
        } else {
            page.drag_mouse(EMBEDDING_SELECTOR, &LEFT_HALF_POLYGON)
        }
        let card = page.get_text(".selection");
        assert!(
            card.contains("30 rows (60%)") && card.contains("median 23 (others: 63)"),
            "{card}"
        );
        page.wait_for_text("1 to 20 of 30 rows");
        page.click_control("Next");
        page.wait_for_text("21 to 30 of 30 rows");
        page.click_control("Download these rows");
        assert_eq!(String::from_utf8(page.take_download().bytes).unwrap().lines().count(), 31);
        let dimmed_colors = page.wait_for_canvas_change(EMBEDDING_SELECTOR, &unselected_colors);
        page.click_control("Clear the selection");
        page.wait_for_text("1 to 20 of 50 rows");
        page.wait_for_canvas_change(EMBEDDING_SELECTOR, &dimmed_colors);
    }
}

#[test]
fn embedding_is_navigable_without_mouse() {
    let page = open_two_cluster_page();
    let unzoomed_colors = page.count_canvas_colors(EMBEDDING_SELECTOR);
    page.perform_touch_gesture(
        EMBEDDING_SELECTOR,
        &[&[[0.05, 0.5], [0.05, 0.5]], &[[0.3, 0.5], [0.5, 0.5]]],
    );
    let zoomed_colors = page.wait_for_canvas_change(EMBEDDING_SELECTOR, &unzoomed_colors);
    page.press_keys(".embedding-viewport", "0");
    assert_eq!(page.wait_for_canvas_change(EMBEDDING_SELECTOR, &zoomed_colors), unzoomed_colors);

    let left_arrow_keys =
        char::from(motley_test_support::browser::Key::Left).to_string().repeat(12);
    page.press_keys(".embedding-viewport", &format!("++{left_arrow_keys}sn"));
    assert!(page.get_text(".selection").contains("30 rows"));
    assert!(page.get_text(".row-card").contains("Younger"));
}

#[test]
fn embedding_redraws_when_display_option_changes() {
    let page = open_two_cluster_page();
    page.click_control("Map options");
    let mut color_counts = page.count_canvas_colors(EMBEDDING_SELECTOR);
    for (field, value, expected_caption) in [
        ("Colour by", "Confidence", "100% sure"),
        ("Colour by", "savings", "94"),
        ("Colour by", "home", "rents"),
        ("Layout", "UMAP on Gower", "distances between them"),
    ] {
        page.set_field(field, value);
        color_counts = page.wait_for_canvas_change(EMBEDDING_SELECTOR, &color_counts);
        assert!(page.get_text(".embedding-panel figcaption").contains(expected_caption), "{value}");
    }
}

#[test]
fn row_list_updates_when_query_changes() {
    let page = open_two_cluster_page();
    page.click_control("Details of group 2");
    page.click_control("Rows");
    page.wait_until("only owners", || {
        page.get_texts(".row-table tbody tr").iter().all(|row| row.contains("owns")).then_some(())
    });
    page.click_control("age");
    page.click_control("age");
    page.wait_until("the oldest first", || {
        page.get_text(".row-table tbody tr").contains(" 66 ").then_some(())
    });
    page.set_field("Show", "The most typical");
    page.wait_until("five rows", || (page.get_text(".pagination span") == "5 rows").then_some(()));
    page.set_field("Show", "Every row");
    page.set_field("Search", "p041");
    page.click_control("Explain line 43");
    page.wait_for_text("The row on line 43");
}

#[test]
fn renamed_cluster_appears_in_download() {
    let page = open_two_cluster_page();
    page.click_control("Rename group 2");
    page.set_field("Name of group 2", "Settled, \"safe\"");
    page.wait_until("the name in the profiles", || {
        page.get_text(".profiles thead").contains("2. Settled").then_some(())
    });
    let csv = String::from_utf8(page.download_labeled_csv()).unwrap();
    let lines: Vec<_> = csv.lines().collect();
    assert!(lines[0].contains(",group_name"), "{}", lines[0]);
    assert!(
        lines[50].ends_with(",\"Settled, \"\"safe\"\"\"") && lines[1].contains("Younger"),
        "{csv}"
    );
}
