//! Tests of the PowerPoint deck, as rendered by LibreOffice Impress.

use itertools::Itertools;
use motley_analysis::settings::DeckSection;
use motley_report::export::{ExportFormat, ExportOptions};
use motley_report::plot::Theme;
use motley_test_support::archives::read_text_entry;
use motley_test_support::session::{TestSession, open_session, parse_settings};

use crate::office::{RenderedPage, render_deck};

const TRIAL_CSV: &str = include_str!("../../samples/invented-trial.csv");

/// Creates a session with three clusters, of which the largest has the fewest events and therefore
/// the shortest survival series. Splitting cluster 1 also puts two short series before a longer one
/// in the embedding chart.
fn create_uneven_session() -> TestSession {
    let format_row = |row: usize| {
        let cluster = usize::from(row >= 90) + usize::from(row >= 170);
        let (x, y) = (cluster * 100 + row * 7 % 31, cluster % 2 * 100 + row * 11 % 29);
        let has_event = row % 10 < [1, 4, 9][cluster] + row % 2 * usize::from(x < 15) * 3;
        format!("{x},{y},{},{}\n", 5 + row * 37 % 401, u8::from(has_event))
    };
    let table = format!("x,y,days,dead\n{}", (0..240).map(format_row).join(""));
    open_session(
        table,
        parse_settings("k=3&method=famd&survival=days,dead=1&edit=split 1&slides=outcomes,map"),
    )
    .run_to_completion()
}

fn export_deck(session: &mut TestSession) -> Vec<u8> {
    session.export_bytes(ExportFormat::Deck, &ExportOptions::default()).0
}

/// Counts the pixels of `page` to the left of the legend that match `color` blended at `opacity`
/// over white.
fn count_plot_pixels(page: &RenderedPage, color: [u8; 3], opacity: f64) -> usize {
    let legend_words = page.words.iter().filter(|word| word.text == "1a.");
    let legend_left = legend_words.map(|word| word.bounds[0]).exactly_one().ok().unwrap();
    let plot_right = legend_left as usize - 50;
    let is_match = |pixel: &&[u8; 3]| {
        pixel.iter().zip(color).all(|(&actual, channel)| {
            (f64::from(actual) - (opacity * f64::from(channel) + (1.0 - opacity) * 255.0)).abs()
                < 6.0
        })
    };
    page.pixels.chunks(page.width).flat_map(|row| &row[..plot_right]).filter(is_match).count()
}

#[test]
#[ignore = "needs LibreOffice and Poppler; run `cargo xtask test`"]
fn embedding_and_survival_slides_plot_every_cluster() {
    let mut session = create_uneven_session();
    let pages = render_deck(&export_deck(&mut session));
    let colors = &session.get_clusters("famd").colors;
    assert_eq!(colors.len(), 4);
    let mut missing_series = Vec::new();
    for (title, &color) in
        ["Survival over time", "Map of the groups"].into_iter().cartesian_product(colors)
    {
        let page = pages.iter().find(|page| page.get_text().starts_with(title)).unwrap();
        let color = Theme::Light.get_palette_color(color);
        // Markers are translucent in the file, and some versions of LibreOffice draw them opaque.
        let counts =
            [1.0, 0.8].map(|opacity| count_plot_pixels(page, [color.0, color.1, color.2], opacity));
        if counts.iter().sum::<usize>() < 30 {
            missing_series.push((title, color));
        }
    }
    assert_eq!(missing_series, []);
}

#[test]
#[ignore = "needs LibreOffice and Poppler; run `cargo xtask test`"]
fn text_fits_for_many_clusters_and_long_names() {
    for (cluster_count, repetitions) in [(8, 0), (8, 12), (30, 40)] {
        let format_name = |tag: usize| {
            format!("&rename={tag}=N{tag}x {}", "WOMEN with moderate disease ".repeat(repetitions))
        };
        let names = (1..=cluster_count).filter(|_| repetitions > 0).map(format_name).join("");
        let sections = DeckSection::ALL.iter().join(",");
        let fragment = format!(
            "k={cluster_count}&method=famd&survival=follow_up_days,death=1&slides={sections}{names}"
        );
        let mut session = open_session(TRIAL_CSV, parse_settings(&fragment)).run_to_completion();
        let deck = session
            .export_bytes(
                ExportFormat::Deck,
                &ExportOptions { example_rows: true, ..ExportOptions::default() },
            )
            .0;
        let pages = render_deck(&deck);
        for (page, word) in
            pages.iter().flat_map(|page| page.words.iter().map(move |word| (page, word)))
        {
            let [left, top, right, bottom] = word.bounds;
            let is_inside_margins = left > 40.0 && top > 15.0 && right < 920.0 && bottom < 520.0;
            assert!(is_inside_margins, "{} at {:?} in {}", word.text, word.bounds, page.get_text());
        }
        let overview_title = format!("The {cluster_count} groups at a glance");
        for title in [&overview_title, "Survival over time", "Map of the groups"] {
            let texts =
                pages.iter().map(RenderedPage::get_text).filter(|text| text.starts_with(title));
            let text = texts.collect_vec().join(" ") + " ";
            // A legend of many clusters gives their tags without their names.
            let has_tag =
                |tag| text.contains(&format!("{tag}. ")) || text.contains(&format!("Group {tag} "));
            assert!((1..=cluster_count).all(has_tag), "{text}");
        }
    }
}

#[test]
fn package_has_presentation_and_view_properties() {
    let deck = export_deck(&mut create_uneven_session());
    let read_part = |path: &str| read_text_entry(&deck, path);
    for (name, root) in [("presProps", "presentationPr"), ("viewProps", "viewPr")] {
        assert!(read_part(&format!("ppt/{name}.xml")).contains(&format!("<p:{root} ")));
        assert!(read_part("[Content_Types].xml").contains(&format!("presentationml.{name}+xml")));
        let relationship = format!(r#"relationships/{name}" Target="{name}.xml""#);
        assert!(read_part("ppt/_rels/presentation.xml.rels").contains(&relationship));
    }
}
