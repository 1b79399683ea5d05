//! Generates synthetic order lines of a wholesaler.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::normal::draw_standard_normal;

const CUSTOMER_COUNT: usize = 124;
/// Number of customers whose first order is in month 13.
const NEW_CUSTOMER_COUNT: usize = 4;
const PRODUCT_CATEGORIES: [&str; 3] = ["coffee", "tea", "equipment"];

struct CustomerClass {
    /// The monthly probability of an order in months 1 to 6, and in later months.
    order_probabilities: [f64; 2],
    median_amount: f64,
    category_weights: [u32; 3],
}

const CUSTOMER_CLASSES: [CustomerClass; 3] = [
    CustomerClass {
        order_probabilities: [0.8, 0.8],
        median_amount: 95.0,
        category_weights: [80, 17, 3],
    },
    CustomerClass {
        order_probabilities: [0.25, 0.25],
        median_amount: 640.0,
        category_weights: [15, 5, 80],
    },
    CustomerClass {
        order_probabilities: [0.45, 0.03],
        median_amount: 48.0,
        category_weights: [20, 78, 2],
    },
];

/// Generates the CSV text for the twelve months that end with `last_month`, where month 1 is
/// January 2025.
pub fn generate_orders_csv(last_month: usize) -> String {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(6);
    let mut text = "order_id,date,customer_id,region,category,amount\n".to_owned();
    let mut order_id = 10_000;
    for month in 1..=last_month {
        for customer in 1..=CUSTOMER_COUNT {
            let (class, is_new_customer) = (
                &CUSTOMER_CLASSES[customer % 7 % 3],
                customer > CUSTOMER_COUNT - NEW_CUSTOMER_COUNT,
            );
            let has_order = if is_new_customer {
                month > 12
            } else {
                rng.random_bool(class.order_probabilities[usize::from(month > 6)])
            };
            if !has_order {
                continue;
            }
            order_id += 1;
            let date = format!(
                "{}-{:02}-{:02}",
                2025 + (month - 1) / 12,
                (month - 1) % 12 + 1,
                rng.random_range(1..=28)
            );
            let region = ["north", "east", "south", "west"][customer % 4];
            for _ in 0..rng.random_range(1..=3) {
                let category = *[0, 1, 2]
                    .choose_weighted(rng, |&index| class.category_weights[index])
                    .expect("`category_weights` must contain a positive weight");
                let amount = class.median_amount * (0.35 * draw_standard_normal(rng)).exp();
                if month + 12 > last_month {
                    text += &format!(
                        "{order_id},{date},K-{customer:03},{region},{},{amount:.2}\n",
                        PRODUCT_CATEGORIES[category]
                    );
                }
            }
        }
    }
    text
}
