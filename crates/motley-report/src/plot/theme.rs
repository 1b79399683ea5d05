//! Plot colors. The background and text colors match those in the page's style sheet.

use plotters::style::RGBColor;

/// The light or dark color scheme.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Light,
    Dark,
}

/// The color-blind-safe palette of Okabe and Ito, followed by six colors that differ from it in
/// lightness. Each entry holds the light-theme and the dark-theme variant.
const CATEGORICAL_PALETTE: [[u32; 2]; 12] = [
    [0x0072b2, 0x3d9be0],
    [0xe69f00, 0xf0b030],
    [0x009e73, 0x1fb98c],
    [0xcc79a7, 0xe08fbe],
    [0x56b4e9, 0xa5dcff],
    [0xd55e00, 0xf0702a],
    [0x00505c, 0x2fd0e0],
    [0xb5b52a, 0xf0e442],
    [0x882255, 0xc0407c],
    [0x7fd1b9, 0xb0ecd9],
    [0x6b4a16, 0xa8834a],
    [0x2b2b2b, 0xf2f2f2],
];

/// The colors of high and of low values, which no cluster has. The page's style sheet repeats them.
const HIGH_COLOR: [u32; 2] = [0x8338ec, 0xb085ff];
const LOW_COLOR: [u32; 2] = [0x64748b, 0x8d99ab];

/// The stops of the sequential color ramp from low to high, evenly spaced in lightness and based on
/// viridis.
const RAMP_STOPS: [u32; 5] = [0x46327e, 0x365c8d, 0x1fa187, 0x6ccd5a, 0xe8d820];

impl Theme {
    /// Returns the background color.
    pub fn get_background_color(self) -> RGBColor {
        self.select_variant([0xffffff, 0x1a1d23])
    }

    /// Returns the primary text color.
    pub(crate) fn get_text_color(self) -> RGBColor {
        self.select_variant([0x1b1f27, 0xe8eaee])
    }

    /// Returns the secondary text color.
    pub(crate) fn get_muted_color(self) -> RGBColor {
        self.select_variant([0x596170, 0xa2a9b6])
    }

    /// Returns the color of grid lines.
    pub(crate) fn get_grid_color(self) -> RGBColor {
        self.select_variant([0xe0e3e8, 0x30353e])
    }

    /// Returns the color of points with a missing value.
    pub(crate) fn get_missing_color(self) -> RGBColor {
        self.select_variant([0xb4bac4, 0x5a616d])
    }

    /// Returns the palette color at `index`. Beyond the end of the palette the colors repeat,
    /// blended further toward the background in cycles of three.
    pub fn get_palette_color(self, index: usize) -> RGBColor {
        let cycle = (index / CATEGORICAL_PALETTE.len() % 3) as f32;
        blend_colors(
            self.select_variant(CATEGORICAL_PALETTE[index % CATEGORICAL_PALETTE.len()]),
            self.get_background_color(),
            0.3 * cycle,
        )
    }

    /// Returns the ramp color for `value`, which is clamped to 0 to 1.
    pub fn get_ramp_color(self, value: f32) -> RGBColor {
        let position = value.clamp(0.0, 1.0) * (RAMP_STOPS.len() - 1) as f32;
        let stop = (position as usize).min(RAMP_STOPS.len() - 2);
        let color = blend_colors(
            decode_rgb(RAMP_STOPS[stop]),
            decode_rgb(RAMP_STOPS[stop + 1]),
            position - stop as f32,
        );
        blend_colors(color, self.get_text_color(), if self == Self::Dark { 0.15 } else { 0.0 })
    }

    /// Returns the background color of a table cell for `strength` from −1 (gray) to 1 (purple).
    /// Text remains legible on it.
    pub(crate) fn get_shade_color(self, strength: f32) -> RGBColor {
        blend_colors(
            self.get_background_color(),
            self.select_variant(if strength < 0.0 { LOW_COLOR } else { HIGH_COLOR }),
            0.5 * strength.abs().min(1.0),
        )
    }

    /// Returns the palette color at `index`, with enough contrast for text.
    pub(crate) fn get_palette_text_color(self, index: usize) -> RGBColor {
        blend_colors(self.get_palette_color(index), self.get_text_color(), 0.25)
    }

    fn select_variant(self, [light, dark]: [u32; 2]) -> RGBColor {
        decode_rgb(match self {
            Self::Light => light,
            Self::Dark => dark,
        })
    }
}

/// Formats a color as a CSS hexadecimal string, `#rrggbb`.
pub fn format_css_color(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn decode_rgb(hex: u32) -> RGBColor {
    let [_, red, green, blue] = hex.to_be_bytes();
    RGBColor(red, green, blue)
}

fn blend_colors(from: RGBColor, to: RGBColor, fraction: f32) -> RGBColor {
    let blend_channel =
        |a: u8, b: u8| (f32::from(a) + fraction * (f32::from(b) - f32::from(a))).round() as u8;
    RGBColor(blend_channel(from.0, to.0), blend_channel(from.1, to.1), blend_channel(from.2, to.2))
}
