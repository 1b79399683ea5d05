//! The built-in sample tables.

use std::borrow::Cow;

/// A built-in CSV table that can be opened from the start screen.
pub struct SampleTable {
    /// The identifier used in links.
    pub name: &'static str,
    pub file_name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub credit: &'static str,
    /// The sample's settings, in URL fragment syntax.
    pub settings: &'static str,
    pub csv: &'static str,
}

/// A later table with the same columns as a sample, for prediction with that sample's model.
pub struct FollowUpSampleTable {
    pub file_name: &'static str,
    pub title: &'static str,
    pub csv: &'static str,
}

const SYNTHETIC_DATA_CREDIT: &str = "Invented data, from a seeded generator.";

/// The sample that opens on the comparison of the article's eight methods.
pub const ARTICLE_SAMPLE_NAME: &str = "article";
const PENGUINS: SampleTable = SampleTable {
    name: "penguins",
    file_name: "penguins.csv",
    title: "Penguins",
    description: "Checks groups against known classes: can the species of 344 penguins be found from their measurements?",
    credit: "Gorman and Palmer Station LTER; packaged by Horst, Hill and Gorman. CC0.",
    settings: "truth=species&ignore=year&row-noun=penguins",
    csv: include_str!("../../../samples/penguins.csv"),
};

/// The samples, in the order shown on the start screen.
pub const SAMPLE_TABLES: &[SampleTable] = &[
    PENGUINS,
    SampleTable {
        name: "customers",
        file_name: "invented-customers.csv",
        title: "Customers",
        description: "Shows customer segments, from the age, income, spending and loyalty of 1,200 customers.",
        credit: SYNTHETIC_DATA_CREDIT,
        settings: "row-noun=customers",
        csv: include_str!("../../../samples/invented-customers.csv"),
    },
    SampleTable {
        name: "patients",
        file_name: "invented-patients.csv",
        title: "Patients",
        description: "Shows how missing values and graded symptoms are handled, in 600 asthma patients.",
        credit: SYNTHETIC_DATA_CREDIT,
        settings: "row-noun=patients",
        csv: include_str!("../../../samples/invented-patients.csv"),
    },
    SampleTable {
        name: "survey",
        file_name: "invented-survey.csv",
        title: "Survey",
        description: "Shows survey weights, crosstabs and open answers, in 600 people's ratings of holidays.",
        credit: SYNTHETIC_DATA_CREDIT,
        settings: "row-noun=respondents",
        csv: include_str!("../../../samples/invented-survey.csv"),
    },
    SampleTable {
        name: "trial",
        file_name: "invented-trial.csv",
        title: "Trial",
        description: "Shows survival curves and Table 1, for 360 patients with heart failure.",
        credit: SYNTHETIC_DATA_CREDIT,
        settings: "row-noun=patients",
        csv: include_str!("../../../samples/invented-trial.csv"),
    },
    SampleTable {
        name: "orders",
        file_name: "invented-orders.csv",
        title: "Orders",
        description: "Shows how a year of order lines is summarised to one row per customer.",
        credit: SYNTHETIC_DATA_CREDIT,
        settings: "",
        csv: include_str!("../../../samples/invented-orders.csv"),
    },
    SampleTable {
        name: ARTICLE_SAMPLE_NAME,
        title: "Eight methods compared",
        description: "Repeats “The Ultimate Guide for Clustering Mixed Data” on the penguins: eight methods, their maps, and how well each finds the species.",
        settings: "truth=species&ignore=year&row-noun=penguins&k=3&method=recommended,gower,famd,umap-mixed,one-hot,k-modes,umap-dice,louvain,k-prototypes",
        ..PENGUINS
    },
];

/// The follow-up tables offered when a saved model is open.
pub const FOLLOW_UP_SAMPLE_TABLES: &[FollowUpSampleTable] = &[
    FollowUpSampleTable {
        file_name: "invented-trial-second-cohort.csv",
        title: "Try the sample trial's second cohort",
        csv: include_str!("../../../samples/invented-trial-second-cohort.csv"),
    },
    FollowUpSampleTable {
        file_name: "invented-orders-later.csv",
        title: "Try the sample orders, a month later",
        csv: include_str!("../../../samples/invented-orders-later.csv"),
    },
];

impl SampleTable {
    /// Returns the table that a link of `link_version` refers to. Before version 4 the survey had no
    /// open question, and a link identified rows by all of their cells.
    pub fn get_csv(&self, link_version: Option<u32>) -> Cow<'static, str> {
        let remove_last_cell =
            |line: &'static str| [line.rsplit_once(',').map_or(line, |parts| parts.0), "\n"];
        match (self.name, link_version) {
            ("survey", Some(..4)) => self.csv.lines().flat_map(remove_last_cell).collect(),
            _ => self.csv.into(),
        }
    }

    /// Returns the sample whose link identifier is `name`.
    pub fn find_by_name(name: &str) -> Option<&'static Self> {
        SAMPLE_TABLES.iter().find(|sample| sample.name == name)
    }
}

impl FollowUpSampleTable {
    /// Returns whether the CSV header contains `column_name`.
    pub fn has_column(&self, column_name: &str) -> bool {
        self.csv
            .lines()
            .take(1)
            .flat_map(|header| header.split(','))
            .any(|header_name| header_name == column_name)
    }
}
