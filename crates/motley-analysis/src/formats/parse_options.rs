//! The schema of a column's parse options, which settings and model files share.

use std::collections::BTreeMap;

use motley_table::{data, read};

use super::schema::{Schema, define_enum_schema, define_struct_schema, impl_schema_default};

define_struct_schema!(#[serde(default)] Typing for read::Typing {
    "kind" => kind: Option<Kind>,
    "order" => order: Vec<String>,
    "gap_markers" => gap_markers: Option<Vec<String>>,
    "date_order" => date_order: Option<DateOrder>,
    "decimal_mark" => decimal_mark: Option<DecimalMark>,
    "yes_no_code" => yes_no_code: Option<f64>,
    "tick_box" => tick_box: bool,
    "listed_in" => listed_in: Option<Listing>,
    "blank_value" => blank_value: Option<f64>,
    "ranked_with" => ranked_with: Vec<String>,
    "conversion" => conversion: Option<UnitConversion>,
    "recodes" => recodes: BTreeMap<String, String>,
    "cycle" => cycle: Option<Cycle>,
});

define_struct_schema!(UnitConversion for read::UnitConversion {
    "factor" => factor: f64,
    "limit" => limit: f64,
});

define_struct_schema!(Cycle for data::Cycle {
    "unit" => unit: CycleUnit,
    "start" => start: f64,
    "period" => period: f64,
    "origin" => origin: f64,
});

define_enum_schema!(CycleUnit for data::CycleUnit {
    "time-of-day" => TimeOfDay,
    "month" => Month,
    "degrees" => Degrees,
    "number" => Number,
});

define_struct_schema!(Listing for read::Listing {
    "column" => column: String,
    "joint" => joint: char,
    "option" => option: String,
});

impl_schema_default!(Typing for read::Typing);

define_enum_schema!(Kind for data::Kind {
    "number" => Number,
    "category" => Category,
    "ordered" => Ordered,
    "date" => Date,
    "duration" => Duration,
    "circular" => Circular,
    "ranking" => Ranking,
    "identifier" => Identifier,
    "text" => Text,
});

define_enum_schema!(DateOrder for read::DateOrder {
    "day-first" => DayFirst,
    "month-first" => MonthFirst,
    "year-first" => YearFirst,
});

define_enum_schema!(DecimalMark for read::DecimalMark { "point" => Point, "comma" => Comma });

define_enum_schema!(Aggregate for motley_table::aggregation::Aggregate {
    "count" => Count,
    "recency" => Recency,
    "total" => Total,
    "usual" => Usual,
    "mix" => Mix,
    "commonest" => Commonest,
});
