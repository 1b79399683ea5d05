//! Tests that every view passes accessibility checks in the light and dark themes, and fits the
//! viewport.

use itertools::Itertools;
use motley_test_support::browser::Page;
use motley_test_support::paths::get_dataset_path;
use serde_json::json;

const VIEW_SELECTORS: [(&str, &str); 4] = [
    ("Compare", ".method-card"),
    ("Columns", ".column-list"),
    ("Export", ".export-grid"),
    ("Groups", ".card .size"),
];
const SECTION_SELECTORS: [(&str, &str); 5] = [
    ("Alternatives", ".solution"),
    ("Why this many?", ".alluvial-plot canvas"),
    ("Can I trust them?", ".methods-paragraph"),
    ("Rows", ".row-table td"),
    ("Who are they?", ".profiles td"),
];

/// Runs axe-core on `page`, and asserts that it finds no serious or critical violation. `view_name`
/// identifies the view in the failure message.
pub fn assert_accessible(page: &Page, view_name: &str) {
    let axe_path = std::env::var("AXE_SCRIPT")
        .expect("`cargo xtask test` installs axe-core and names its script");
    let violations = page.execute_script(&format!(
        "{};
         return axe.run(document, {{ resultTypes: ['violations'] }}).then(({{ violations }}) => violations
             .filter((violation) => ['serious', 'critical'].includes(violation.impact))
             .map((violation) => `${{violation.id}}: ${{violation.nodes[0].html}} ${{violation.nodes[0].failureSummary}}`));",
        std::fs::read_to_string(axe_path).unwrap()
    ));
    assert_eq!(violations, json!([]), "in {view_name}");
}

#[test]
fn views_have_no_serious_axe_violations() {
    let page = Page::start_chromium();
    for is_dark in [false, true] {
        page.set_dark_mode(is_dark);
        page.open_site("");
        assert_accessible(&page, "the first screen");
        page.cluster_table(&get_dataset_path("penguins.csv"), "#truth=species&k=3");
        page.click_control("Outcomes and totals");
        page.set_field("Add an outcome", "sex");
        page.click_control("Filters");
        page.set_field("Column to filter by", "island");
        page.wait_for_text("Share with sex");
        page.wait_for_state("done");
        page.click_control("Details of group 1");
        page.wait_for_element(".outcome");
        page.click_control("Split, merge or exclude");
        page.click_control("Split group 1");
        page.wait_for_element("[data-cluster='1b']");
        page.wait_for_element(".transition-table");
        page.click_control("Advanced");
        page.click_control("Methods to compare");
        page.click_control("Method parameters");
        page.click_control("Rows");
        page.click_control("Explain line 2");
        for (view, ready_selector) in SECTION_SELECTORS.into_iter().chain(VIEW_SELECTORS) {
            page.click_control(view);
            page.wait_for_element(ready_selector);
            assert_accessible(&page, view);
        }
    }
}

/// Builds a CSV table with 12 clusters and 90 columns, whose names are long or in non-Latin
/// scripts.
fn build_layout_stress_table() -> String {
    let names = [
        "How satisfied were you with the delivery of your most recent order",
        "顧客の年間購入金額の合計",
        "متوسط_الإنفاق_الشهري",
        "Продолжительность",
        "AVeryLongNameWithoutAnySpacesInItAtAllReally",
    ];
    let header = (0..90).map(|column| format!("{} {column}", names[column % 5])).join(",");
    let format_cell = |row: usize, column: usize| match column % 3 {
        0 => format!(
            "{} {}",
            names[(row % 12 + column) % 5].chars().take(22).collect::<String>(),
            ["ost", "west", "nord"][row % 12 / 5]
        ),
        _ => ((row % 12 * (column + 3)) % 13 * 100 + row * column % 37).to_string(),
    };
    format!(
        "{header}\n{}",
        (0..360).map(|row| (0..90).map(|column| format_cell(row, column)).join(",")).join("\n")
    )
}

/// JavaScript that returns up to three elements that overflow the viewport or their parent,
/// excluding those in scroll containers.
const FIND_OVERFLOW_SCRIPT: &str = "
    const isOverflowing = (element) => {
        const bounds = element.getBoundingClientRect(), parentBounds = element.parentElement.getBoundingClientRect();
        const canExceedParent = getComputedStyle(element).position !== 'static' || parentBounds.width === 0;
        return bounds.width > 0 && (bounds.right > innerWidth + 1 || bounds.left < -1 || !canExceedParent && bounds.right > parentBounds.right + 1);
    };
    const visibleElements = [...document.querySelectorAll('main *:not(.scroll-area *, svg *, option)')].filter((element) => element.checkVisibility());
    return visibleElements.filter(isOverflowing).slice(0, 3).map((element) => element.outerHTML.slice(0, 200));";

#[test]
fn views_adapt_to_every_viewport() {
    let page = Page::start_chromium();
    page.cluster_table(
        &page.write_upload_file("crowded.csv", build_layout_stress_table()),
        "#k=12",
    );
    for (width, pixel_ratio) in [360, 1280, 2560].into_iter().cartesian_product([1.0, 2.0]) {
        page.set_viewport(width, 900, pixel_ratio);
        for (view, ready_selector) in VIEW_SELECTORS.into_iter().chain(SECTION_SELECTORS) {
            page.click_control(view);
            page.wait_for_element(ready_selector);
            assert_eq!(
                page.execute_script(FIND_OVERFLOW_SCRIPT),
                json!([]),
                "{view} at {width} px"
            );
            let resolution_check_script = "return [...document.querySelectorAll('canvas')].every((canvas) => canvas.width === canvas.clientWidth * devicePixelRatio)";
            page.wait_until("canvas sizes to match devicePixelRatio", || {
                (page.execute_script(resolution_check_script) == true).then_some(())
            });
        }
    }
}

/// JavaScript that returns up to three controls whose center is covered by another element once they
/// are scrolled into view.
const FIND_COVERED_SCRIPT: &str = "
    const isCovered = (control) => {
        control.scrollIntoView({ block: 'center', inline: 'center' });
        const { x, y, width, height } = control.getBoundingClientRect();
        const topmost = document.elementFromPoint(x + width / 2, y + height / 2);
        return !control.contains(topmost) && !control.closest('label')?.contains(topmost);
    };
    const controls = [...document.querySelectorAll('main :is(button, select, input, summary)')];
    return controls.filter((control) => control.checkVisibility() && isCovered(control)).slice(0, 3).map((control) => control.outerHTML.slice(0, 200));";

/// JavaScript that returns up to three elements of the result whose text is cut off.
const FIND_TRUNCATED_SCRIPT: &str = "
    const isTruncated = (element) => ['hidden', 'clip'].includes(getComputedStyle(element).overflowX)
        && element.clientWidth > 1 && element.innerText
        && (element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1);
    const elements = [...document.querySelectorAll(':is(.headline, .prompts, .cards, .profiles, .settings) *')];
    return elements.filter(isTruncated).slice(0, 3).map((element) => element.outerHTML.slice(0, 200));";

#[test]
fn no_control_is_covered_and_no_figure_is_truncated() {
    let page = Page::start_chromium();
    let find_faults =
        || [FIND_COVERED_SCRIPT, FIND_TRUNCATED_SCRIPT].map(|script| page.execute_script(script));
    for k in [2, 5, 8, 30] {
        let fragment = format!("#k={k}&outcome=owns_home&total=basket_value");
        page.cluster_table(&get_dataset_path("invented-customers.csv"), &fragment);
        page.wait_for_text_in(&format!("[data-cluster='{k}']"), "basket_value");
        page.wait_for_element(".profiles td");
        for width in [360, 1280, 2560] {
            page.set_viewport(width, 800, 1.0);
            assert_eq!(find_faults(), [json!([]), json!([])], "{k} groups at {width} px");
        }
    }

    page.execute_script(
        "document.querySelector('.card h3').style = 'max-width: 20px; overflow: hidden; white-space: nowrap';
         document.querySelector('.top-bar').style = 'height: 100vh; margin-bottom: -100vh'",
    );
    assert!(
        find_faults().iter().all(|faults| *faults != json!([])),
        "the checks must detect faults"
    );
}

#[test]
fn key_elements_are_visible_without_scrolling() {
    let page = Page::start_chromium();
    page.set_viewport(1280, 800, 1.0);
    page.cluster_table(&get_dataset_path("invented-customers.csv"), "#k=8");
    let count_in_viewport = |selector: &str| {
        page.wait_for_element(selector);
        page.execute_script(&format!(
            "return [...document.querySelectorAll('{selector}')].map((element) => element.getBoundingClientRect())
                 .filter(({{ top, bottom }}) => top >= 0 && bottom <= innerHeight).length"
        ))
    };
    page.wait_for_element("[data-cluster='8'] .size");
    assert_eq!([".card", ".embedding-viewport", ".headline h2"].map(count_in_viewport), [8, 1, 1]);
    page.set_field("Number of groups", "4");
    page.wait_for_text("You chose 4");
    page.wait_for_state("done");
    assert_eq!(count_in_viewport(".profiles thead"), 1);
    page.set_viewport(360, 740, 1.0);
    page.execute_script("document.querySelector('.settings').open = false; scrollTo(0, 0)");
    assert!(count_in_viewport(".card").as_u64() >= Some(2));
    page.set_viewport(1280, 800, 1.0);
    page.execute_script("document.querySelector('.settings').open = true");

    page.click_control("Rows");
    page.click_control("Explain line 20");
    page.pick_file(&page.write_upload_file("nothing.csv", ""));
    assert_eq!([".row-card", "[role=alert]"].map(count_in_viewport), [1, 1]);
    assert_eq!(count_in_viewport("[aria-label^=Number]"), 1);
}
