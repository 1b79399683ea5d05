//! Samples the standard normal distribution with the Irwin–Hall approximation.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Draws an approximately standard normal value as the sum of 12 uniform values minus 6.
pub fn draw_standard_normal(rng: &mut Xoshiro256PlusPlus) -> f64 {
    (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0
}
