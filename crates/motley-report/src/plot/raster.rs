//! Software rasterization of scatter markers, which is much faster than drawing circles on an HTML
//! canvas.

use plotters::style::RGBColor;

use super::Point;

/// A circular scatter marker.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub(crate) center: Point,
    pub(crate) radius: f32,
    pub(crate) color: RGBColor,
    pub(crate) opacity: f32,
}

/// Renders anti-aliased `markers` on `background` and returns row-major RGBA bytes. `pixel_ratio`
/// is the number of output pixels per marker unit.
pub fn rasterize_markers(
    markers: &[Marker],
    [width, height]: [usize; 2],
    pixel_ratio: f32,
    background: RGBColor,
) -> Vec<u8> {
    let mut pixels = vec![[background.0, background.1, background.2, u8::MAX]; width * height];
    for marker in markers {
        let ([x, y], outer_radius) = (
            marker.center.map(|coordinate| coordinate * pixel_ratio),
            marker.radius * pixel_ratio + 0.5,
        );
        // Float-to-integer casts saturate, so a marker outside the image gets an empty range.
        let compute_pixel_range = |coordinate: f32, end: usize| {
            (coordinate - outer_radius) as usize
                ..((coordinate + outer_radius + 1.0) as usize).min(end)
        };
        for row in compute_pixel_range(y, height) {
            let dy = row as f32 + 0.5 - y;
            for column in compute_pixel_range(x, width) {
                let dx = column as f32 + 0.5 - x;
                let coverage = (outer_radius - (dx * dx + dy * dy).sqrt()).clamp(0.0, 1.0);
                let alpha = (coverage * marker.opacity * 256.0) as i32;
                let pixel = &mut pixels[row * width + column];
                for (destination, source) in
                    pixel.iter_mut().zip([marker.color.0, marker.color.1, marker.color.2])
                {
                    *destination = (i32::from(*destination)
                        + (i32::from(source) - i32::from(*destination)) * alpha / 256)
                        as u8;
                }
            }
        }
    }
    pixels.into_flattened()
}

#[cfg(test)]
mod tests {
    use plotters::style::{BLACK, WHITE};

    use super::*;

    #[test]
    fn marker_coverage_matches_area_after_clipping() {
        let measure_coverage = |center| {
            let marker = Marker { center, radius: 5.0, color: WHITE, opacity: 1.0 };
            let pixels = rasterize_markers(&[marker], [40, 40], 2.0, BLACK);
            pixels.iter().step_by(4).map(|&red| f32::from(red) / 255.0).sum::<f32>()
        };
        assert!((measure_coverage([10.0, 10.0]) - 314.2).abs() < 3.0);
        assert!((measure_coverage([0.0, 0.0]) - 314.2 / 4.0).abs() < 1.0);
        assert_eq!(measure_coverage([-50.0, 900.0]), 0.0);
    }
}
