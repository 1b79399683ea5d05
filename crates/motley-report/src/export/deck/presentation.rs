//! Assembles a .pptx package from slides, with one slide master, one layout and a theme.

use std::io::Write;

use itertools::Itertools;

use super::shapes::{BoundingBox, Shape};
use crate::export::ExportError;
use crate::export::package::{PackageWriter, SCHEMA_BASE_URL};
use crate::plot::{Theme, format_css_color};

/// Bounds of the title placeholder.
pub(crate) const TITLE_AREA: BoundingBox = BoundingBox([48.0, 20.0, 864.0, 52.0]);

/// Writes `slides`, each a list of shapes, to `writer` as a .pptx file.
///
/// # Errors
/// Returns an error if chart data exceeds a worksheet limit or writing fails.
pub(crate) fn write_presentation(
    slides: &[Vec<Shape>],
    writer: &mut impl Write,
) -> Result<(), ExportError> {
    let chart_count =
        slides.iter().flatten().filter(|shape| matches!(shape, Shape::Chart(..))).count();
    let fixed_parts = [
        ("presentation", "presentationml.presentation.main"),
        ("slideMasters/slideMaster1", "presentationml.slideMaster"),
        ("slideLayouts/slideLayout1", "presentationml.slideLayout"),
        ("theme/theme1", "theme"),
        ("presProps", "presentationml.presProps"),
        ("viewProps", "presentationml.viewProps"),
    ];
    let content_types = (fixed_parts.map(|(path, kind)| (path.to_owned(), kind)).into_iter())
        .chain(
            (1..=slides.len())
                .map(|number| (format!("slides/slide{number}"), "presentationml.slide")),
        )
        .chain(
            (1..=chart_count).map(|number| (format!("charts/chart{number}"), "drawingml.chart")),
        );
    let mut package = PackageWriter::new(
        writer,
        &content_types.map(|(path, kind)| (format!("ppt/{path}.xml"), kind)).collect_vec(),
    )?;
    add_shared_parts(&mut package, slides.len())?;

    let mut chart_number = 0;
    for (slide_number, shapes) in (1..).zip(slides) {
        let (mut relationships, mut xml) =
            (vec![("slideLayout", "../slideLayouts/slideLayout1.xml".to_owned())], String::new());
        for (id, shape) in (2..).zip(shapes) {
            if let Shape::Chart(_, chart) = shape {
                chart_number += 1;
                relationships.push(("chart", format!("../charts/chart{chart_number}.xml")));
                let chart_relationships =
                    [("package", format!("../embeddings/data{chart_number}.xlsx"))];
                package.add_part(
                    &format!("ppt/charts/chart{chart_number}.xml"),
                    &chart.to_xml(),
                    &chart_relationships,
                )?;
                package
                    .start_part(&format!("ppt/embeddings/data{chart_number}.xlsx"))?
                    .write_all(&chart.build_workbook()?)?;
            }
            xml += &shape.to_xml(id, relationships.len());
        }
        package.add_part(
            &format!("ppt/slides/slide{slide_number}.xml"),
            &render_part("sld", "", &render_shape_tree(&xml)),
            &relationships,
        )?;
    }
    Ok(package.finish()?)
}

fn add_shared_parts(
    package: &mut PackageWriter<impl Write>,
    slide_count: usize,
) -> std::io::Result<()> {
    let slide_ids = (1..=slide_count)
        .map(|number| format!(r#"<p:sldId id="{}" r:id="rId{}"/>"#, 255 + number, 2 + number))
        .join("");
    let presentation = format!(
        r#"<p:sldMasterIdLst><p:sldMasterId id="2147483648" r:id="rId1"/></p:sldMasterIdLst><p:sldIdLst>{slide_ids}</p:sldIdLst><p:sldSz cx="12192000" cy="6858000"/><p:notesSz cx="6858000" cy="9144000"/>"#
    );
    let relationships = [
        ("slideMaster", "slideMasters/slideMaster1.xml".to_owned()),
        ("theme", "theme/theme1.xml".to_owned()),
    ];
    let relationships = (relationships.into_iter())
        .chain((1..=slide_count).map(|number| ("slide", format!("slides/slide{number}.xml"))))
        .chain(["presProps", "viewProps"].map(|name| (name, format!("{name}.xml"))));
    package.add_part(
        "ppt/presentation.xml",
        &render_part("presentation", "", &presentation),
        &relationships.collect_vec(),
    )?;
    package.add_part("ppt/presProps.xml", &render_part("presentationPr", "", ""), &[])?;
    package.add_part("ppt/viewProps.xml", &render_part("viewPr", "", ""), &[])?;

    let title = render_shape_tree(&Shape::Title(TITLE_AREA, "Title".to_owned(), 26.0).to_xml(2, 0));
    let accents = (1..=6).map(|number| format!(r#" accent{number}="accent{number}""#)).join("");
    let master = format!(
        r#"{title}<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2"{accents} hlink="hlink" folHlink="folHlink"/><p:sldLayoutIdLst><p:sldLayoutId id="2147483649" r:id="rId1"/></p:sldLayoutIdLst><p:txStyles><p:titleStyle><a:lvl1pPr algn="l"><a:defRPr sz="2600" b="1"><a:latin typeface="+mj-lt"/></a:defRPr></a:lvl1pPr></p:titleStyle></p:txStyles>"#
    );
    let relationships = [
        ("slideLayout", "../slideLayouts/slideLayout1.xml".to_owned()),
        ("theme", "../theme/theme1.xml".to_owned()),
    ];
    package.add_part(
        "ppt/slideMasters/slideMaster1.xml",
        &render_part("sldMaster", "", &master),
        &relationships,
    )?;
    let relationships = [("slideMaster", "../slideMasters/slideMaster1.xml".to_owned())];
    package.add_part(
        "ppt/slideLayouts/slideLayout1.xml",
        &render_part("sldLayout", r#" type="titleOnly""#, &title),
        &relationships,
    )?;
    package.add_part("ppt/theme/theme1.xml", &render_theme(), &[])
}

fn render_part(root: &str, attributes: &str, content: &str) -> String {
    format!(
        r#"<p:{root} xmlns:a="{SCHEMA_BASE_URL}/drawingml/2006/main" xmlns:r="{SCHEMA_BASE_URL}/officeDocument/2006/relationships" xmlns:p="{SCHEMA_BASE_URL}/presentationml/2006/main"{attributes}>{content}</p:{root}>"#
    )
}

fn render_shape_tree(shapes: &str) -> String {
    format!(
        r#"<p:cSld><p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{shapes}</p:spTree></p:cSld>"#
    )
}

/// Renders the theme part with the colors of the web page's light theme. ECMA-376 requires three
/// entries in each style list.
fn render_theme() -> String {
    let theme = Theme::Light;
    let base_colors = [
        ("dk1", theme.get_text_color()),
        ("lt1", theme.get_background_color()),
        ("dk2", theme.get_muted_color()),
        ("lt2", theme.get_grid_color()),
    ];
    let colors = (base_colors.map(|(name, color)| (name.to_owned(), color)).into_iter())
        .chain((0..6).map(|index| (format!("accent{}", index + 1), theme.get_palette_color(index))))
        .chain(["hlink", "folHlink"].map(|name| (name.to_owned(), theme.get_palette_color(0))))
        .map(|(name, color)| {
            format!(r#"<a:{name}><a:srgbClr val="{}"/></a:{name}>"#, &format_css_color(color)[1..])
        })
        .join("");
    let font = r#"<a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/>"#;
    let fill = r#"<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>"#;
    let [fills, lines, effects] = [
        fill,
        &format!(r#"<a:ln w="9525">{fill}</a:ln>"#),
        "<a:effectStyle><a:effectLst/></a:effectStyle>",
    ]
    .map(|style| style.repeat(3));
    format!(
        r#"<a:theme xmlns:a="{SCHEMA_BASE_URL}/drawingml/2006/main" name="Motley"><a:themeElements><a:clrScheme name="Motley">{colors}</a:clrScheme><a:fontScheme name="Motley"><a:majorFont>{font}</a:majorFont><a:minorFont>{font}</a:minorFont></a:fontScheme><a:fmtScheme name="Motley"><a:fillStyleLst>{fills}</a:fillStyleLst><a:lnStyleLst>{lines}</a:lnStyleLst><a:effectStyleLst>{effects}</a:effectStyleLst><a:bgFillStyleLst>{fills}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"#
    )
}
