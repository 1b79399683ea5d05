//! Tests that per-customer spend is aggregated correctly for any layout of price, quantity and
//! total columns.

use itertools::Itertools;
use motley_cluster::random::Seed;
use motley_table::aggregation::{AggregateFormula, AmountRule};
use motley_table::read::TypeReason;
use motley_test_support::paths::read_case_file;
use motley_test_support::session::{TestSession, get_method_id, open_session, parse_settings};
use rand::RngExt;

use crate::models::{predict_table, save_and_load_model};

const CUSTOMER_COUNT: usize = 30;

/// A simulated order line. `price` and `order_total` are in cents.
struct OrderLine {
    customer: usize,
    order: usize,
    product: usize,
    quantity: i64,
    price: i64,
    order_total: i64,
}

/// Simulates order lines from `seed`. If `has_catalog` is true, each product has a fixed price;
/// otherwise each line has a random price.
fn simulate_lines(seed: u64, has_catalog: bool) -> Vec<OrderLine> {
    let rng = &mut Seed(seed).create_rng();
    let catalog = (0..25).map(|_| rng.random_range(150..4000)).collect_vec();
    let mut lines: Vec<OrderLine> = Vec::new();
    for order in 0..4 * CUSTOMER_COUNT {
        let start = lines.len();
        for _ in 0..rng.random_range(1..=4) {
            let product = rng.random_range(0..catalog.len());
            let price = if has_catalog { catalog[product] } else { rng.random_range(150..4000) };
            let (customer, quantity) = (order % CUSTOMER_COUNT, rng.random_range(1..=9));
            lines.push(OrderLine { customer, order, product, quantity, price, order_total: 0 });
        }
        let order_total = lines[start..].iter().map(|line| line.quantity * line.price).sum();
        for line in &mut lines[start..] {
            line.order_total = order_total;
        }
    }
    lines
}

/// Formats `lines` as CSV. `layout` is a comma-separated list of `HEADER=FIELD` pairs, one for each
/// column after the customer ID and the date.
fn format_order_table(lines: &[OrderLine], layout: &str) -> String {
    let columns = layout.split(',').map(|column| column.split_once('=').unwrap()).collect_vec();
    let format_money = |cents: i64| format!("{:.2}", cents as f64 / 100.0);
    let format_line = |line: &OrderLine| {
        let mut cells = columns.iter().map(|&(_, field)| match field {
            "order" => format!("A{}", 7000 + line.order),
            "product" => format!("P{}", line.product),
            "quantity" => line.quantity.to_string(),
            "price" => format_money(line.price),
            "line_total" => format_money(line.price * line.quantity),
            "order_total" => format_money(line.order_total),
            "shipping" => format_money(300 + 150 * (line.order as i64 % 7)),
            other => panic!("unknown field {other}"),
        });
        let (month, day) = (1 + line.order / 10, 1 + line.order % 10);
        format!("C{},2025-{month:02}-{day:02},{}", line.customer, cells.join(","))
    };
    let headers = columns.iter().map(|(header, _)| header).join(",");
    format!("customer_id,date,{headers}\n{}\n", lines.iter().map(format_line).join("\n"))
}

#[track_caller]
fn get_cents(session: &TestSession, column: &str) -> Vec<i64> {
    let dataset = session.0.dataset();
    let Some(column) = dataset.find_column(column) else {
        panic!("no {column} among {:?}", dataset.source_table.column_names());
    };
    let rows = 0..dataset.source_table.row_count();
    rows.map(|row| (column.values.get(row).unwrap() * 100.0).round() as i64).collect()
}

#[test]
fn spend_is_the_same_in_every_layout() {
    // Each case is (layout, name of the total column, whether detection requires fixed product
    // prices).
    let layouts = [
        ("order_id=order,sku=product,qty=quantity,unit_price=price", "spend", false),
        ("order_id=order,qty=quantity,price=price", "spend", false),
        ("Quantity=quantity,Sales Price=price", "spend", false),
        ("Rechnung=order,Menge=quantity,Einzelpreis=price", "spend", false),
        ("order_id=order,amount=quantity,price=price", "spend", false),
        ("order_id=order,items=quantity,rate=price", "spend", false),
        ("order_id=order,qty=quantity,price=price,shipping_amount=shipping", "spend", false),
        ("order_id=order,qty=quantity,cost=price", "cost times qty", false),
        ("order_id=order,sku=product,qty=quantity,amount=price", "amount times qty", true),
        ("order_id=order,sku=product,qty=quantity,x=price", "x times qty", true),
        ("order_id=order,sku=product,qty=quantity,price=line_total", "price", false),
        ("order_id=order,qty=quantity,unit_price=line_total", "unit_price", false),
        ("order_id=order,qty=quantity,x=line_total", "x", false),
        ("order_id=order,qty=quantity,price=price,total_price=line_total", "total_price", false),
        ("order_id=order,qty=quantity,order_total=line_total", "order_total", false),
        ("order_id=order,qty=quantity,price=price,order_total=order_total", "order_total", false),
        ("order_id=order,sku=product,amount=order_total", "amount", false),
        ("order_id=order,sku=product,gross=order_total", "gross", false),
        ("ref=order,sku=product,revenue=order_total", "revenue", false),
        ("sku=product,total=order_total", "total", false),
    ];
    for (seed, has_catalog) in (0..3).cartesian_product([true, false]) {
        let lines = simulate_lines(seed, has_catalog);
        let mut expected = vec![0; CUSTOMER_COUNT];
        for line in &lines {
            expected[line.customer] += line.price * line.quantity;
        }
        for (layout, total, _) in layouts.iter().filter(|layout| has_catalog || !layout.2) {
            let session =
                open_session(format_order_table(&lines, layout), parse_settings("per=customer_id"));
            assert_eq!(get_cents(&session, total), expected, "{layout}, seed {seed}");
        }
    }
}

#[test]
fn identical_lines_in_one_order_are_summed() {
    let mut lines = simulate_lines(0, true);
    let mut expected = vec![0; CUSTOMER_COUNT];
    for line in &mut lines {
        (line.product, line.price) = (line.order % 7, 1250 + 500 * (line.order as i64 % 7));
        expected[line.customer] += line.price;
    }
    let table = format_order_table(&lines, "order_id=order,show=product,amount=price");
    assert_eq!(
        get_cents(&open_session(table, parse_settings("per=customer_id")), "amount"),
        expected
    );
}

#[test]
fn returns_and_bulk_quantities_are_not_missing_values() {
    for extreme_quantity in [-1, 99] {
        let mut lines = simulate_lines(0, true);
        for line in lines.iter_mut().step_by(15) {
            line.quantity = extreme_quantity;
        }
        let table = format_order_table(&lines, "order_id=order,qty=quantity,price=price");
        let actual: i64 =
            get_cents(&open_session(table, parse_settings("per=customer_id")), "spend")
                .iter()
                .sum();
        assert_eq!(actual, lines.iter().map(|line| line.price * line.quantity).sum::<i64>());
    }
}

#[test]
fn explicit_totals_use_same_aggregation_rules() {
    let lines = simulate_lines(1, true);
    let table =
        format_order_table(&lines, "order_id=order,qty=quantity,price=price,shipping=shipping");
    let session = open_session(table, parse_settings("per=customer_id&total=shipping&total=price"));
    assert_eq!(session.0.get_error(), None);
    let shipping: i64 = (0..4 * CUSTOMER_COUNT as i64).map(|order| 300 + 150 * (order % 7)).sum();
    let spend = lines.iter().map(|line| line.price * line.quantity).sum();
    let sums = ["shipping", "price"].map(|column| get_cents(&session, column).iter().sum::<i64>());
    assert_eq!(sums, [shipping, spend]);
}

/// The expected values were computed in pandas, with `drop_duplicates("order_id")` and with
/// `Quantity * UnitPrice`.
#[test]
fn order_fixture_totals_match_pandas() {
    for (file, customer, total, column, rule) in [
        (
            "repeated-total",
            "customer_id",
            "order_total",
            "order_total",
            AmountRule::OncePer("order_id".to_owned()),
        ),
        (
            "price-quantity",
            "CustomerID",
            "spend",
            "UnitPrice",
            AmountRule::TimesQuantity("Quantity".to_owned()),
        ),
    ] {
        let table = read_case_file(&format!("faults/orders-{file}.csv"));
        let session = open_session(table, parse_settings(&format!("per={customer}")));
        let totals = get_cents(&session, total);
        assert_eq!((totals[0], totals[1], totals.iter().sum()), (1_716_794, 16_360, 40_426_282));
        assert_eq!(get_cents(&session, &format!("usual {total}"))[0], 136_268);
        let formula = AggregateFormula::Total { column: column.to_owned(), rule: Some(rule) };
        assert_eq!(
            session.0.dataset().find_column(total).unwrap().reason,
            TypeReason::Derived(formula)
        );
    }
}

#[test]
fn model_applies_saved_amount_rule_to_ambiguous_file() {
    let lines = simulate_lines(2, true);
    for (layout, new_lines, column, expected) in [
        (
            "order_id=order,sku=product,amount=order_total",
            "A1,P1,5\nC0,2025-12-30,A1,P2,5",
            "amount",
            "5",
        ),
        (
            "order_id=order,sku=product,qty=quantity,amount=price",
            "A1,P1,3,5",
            "amount times qty",
            "15",
        ),
    ] {
        let table = format_order_table(&lines, layout);
        let mut session = open_session(&table, parse_settings("per=customer_id&k=2&method=famd"))
            .run_to_completion();
        let header = table.lines().next().unwrap();
        let predictions = predict_table(
            &save_and_load_model(&mut session, get_method_id("famd")),
            format!("{header}\nC0,2025-12-30,{new_lines}\n"),
        );
        assert_eq!(predictions.get_column(column), [expected]);
    }
}
