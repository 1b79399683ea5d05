//! The sentences that explain a column's type and role.

use motley_analysis::settings::{ColumnExclusion, ColumnRedundancy, Role};
use motley_table::read::{TypeReason, UnsuitableReason};

use super::formatting::quote_names;
use super::read_notices::format_quoted_list;
use super::{Describe, format_list, format_thousands, pluralize};

impl Describe for TypeReason {
    fn describe(&self) -> String {
        let sentence = match self {
            Self::Declared => "The file declares this type.",
            Self::SetByUser => "You chose this type.",
            Self::Derived(formula) => return formula.describe(),
            Self::Formula(Some(formula)) => return format!("It is derived: {formula}."),
            Self::Formula(None) => "It is a percentage of the row's total.",
            Self::Unsuitable(reason) => return reason.describe(),
            Self::Numbers => "It holds numbers.",
            Self::NumbersWithUnit(symbol) => return format!("It holds numbers in {symbol}."),
            Self::Sums => "It holds numbers. Entries such as 88+2 are read as their sum.",
            Self::FeetAndInches => "It holds lengths in feet and inches.",
            Self::QuantitiesOrCodes => {
                "Its numbers could be quantities or category codes. They are treated as quantities."
            }
            Self::Dates(None) => "It holds dates.",
            Self::Dates(Some(order)) => return format!("It holds dates, written {order}."),
            Self::TimesOfDay => "It holds times of day.",
            Self::TimesOrDurations => "It holds times of day or durations.",
            Self::Durations { .. } => "It holds durations.",
            Self::Circular { cycle, .. } => return cycle.describe(),
            Self::Rankings => "Its cells rank several options.",
            Self::RankInList => {
                "It is this option's rank. An option that is not listed ranks last."
            }
            Self::Levels { level_count } => {
                return format!("It holds {}.", pluralize(*level_count, "distinct value"));
            }
            Self::LeadingZeros => "Its numbers have leading zeros, so they are read as codes.",
            Self::ZeroOrOne => "It holds only 0 and 1, which are read as two categories.",
            Self::OneOrTwo => "It holds only 1 and 2, which are read as two categories.",
            Self::NominalName => "Its name suggests that its numbers are category codes.",
            Self::DeclaredNominal => "The file declares it as nominal.",
            Self::LabeledValues => "Each of its numbers has a label.",
            Self::Binarized { code } => {
                return format!("It is read as two categories: {code}, and any other value.");
            }
            Self::Checkbox => {
                "It is a checkbox: a blank means “not ticked”, unless the whole question was \
                 skipped."
            }
            Self::MultiSelect => "Its cells list several answers.",
            Self::MultiSelectOption => "It shows whether the row lists this answer.",
            Self::DeclaredOrdinal => "The file declares it as ordinal.",
            Self::OrdinalLabels => "Its value labels have a natural order.",
            Self::BatteryItem => "It uses the same rating scale as the adjacent columns.",
            Self::KnownScale(levels) => {
                return format!(
                    "Its categories have a natural order: {}.",
                    format_quoted_list(levels)
                );
            }
            Self::DeclaredOrder(levels) => {
                return format!("The file orders its categories: {}.", format_quoted_list(levels));
            }
            Self::OrderedByUser => "You set the order of its categories.",
            Self::DominantSentinel { code } => {
                return format!(
                    "Most of its cells hold the code {code}, so only the order of its values is used."
                );
            }
        };
        sentence.to_owned()
    }
}

impl Describe for UnsuitableReason {
    fn describe(&self) -> String {
        let sentence = match self {
            Self::Empty => "It is empty.",
            Self::Constant { value } => {
                return format!("It is constant: every non-missing value is “{value}”.");
            }
            Self::NearlyEmpty { observed_count, row_count } => {
                return format!(
                    "It is nearly empty: it has a value in only {} of {}.",
                    format_thousands(observed_count),
                    pluralize(*row_count, "row")
                );
            }
            Self::TableIndex => "It is the table's index.",
            Self::RowNumbers => "It only numbers the rows.",
            Self::UniqueIntegers => {
                "It holds a different whole number in every row, as an identifier does."
            }
            Self::UniqueValues => "Every row has a different value.",
            Self::NearlyUniqueValues => "Nearly every row has a different value.",
            Self::NumericIdentifier => {
                "Its name suggests an identifier, and most of its values are unique."
            }
            Self::TextIdentifier => "Its name suggests an identifier, and has many values.",
            Self::RepeatedIdentifier => "Its name suggests an identifier.",
            Self::Urls => "It holds web addresses.",
            Self::FreeText => {
                "It holds free text, whose most distinctive words are shown for each group."
            }
            Self::TooManyLevels { level_count, observed_count } => {
                return format!(
                    "It has too many distinct values: {} in {}.",
                    format_thousands(level_count),
                    pluralize(*observed_count, "cell")
                );
            }
            Self::TypeSetByUser(kind) => return format!("You set its type to {kind}."),
            Self::DerivedText(formula) => return formula.describe(),
            Self::CollectionMetadata => "It records when or how the row was collected.",
            Self::SurveyWeight => "It looks like a survey weight.",
            Self::SplitIntoOptions => {
                "It is split into a yes/no column for each answer that occurs at least twice."
            }
            Self::SplitIntoRanks => "It is split into a column of ranks for each option.",
            Self::HasOptionColumns { first_column } => {
                return format!(
                    "Its answers are already in separate columns, starting at “{first_column}”."
                );
            }
        };
        sentence.to_owned()
    }
}

impl Describe for ColumnExclusion {
    fn describe(&self) -> String {
        match self {
            Self::Unsuitable(reason) => reason.describe(),
            Self::ByUser => "You excluded it.".to_owned(),
            Self::Hidden => "It is hidden in the sheet.".to_owned(),
            Self::NoVariation => "Its values do not vary.".to_owned(),
            Self::ZeroWeight => "Its weight is 0.".to_owned(),
            Self::ZeroBalance => {
                "The balance of numbers and categories gives it a weight of 0.".to_owned()
            }
            Self::Redundant(redundancy) => {
                format!("{}, and would count the same information twice.", redundancy.describe())
            }
            Self::SourceNotSplit { source_column } => {
                format!("“{source_column}” is not split into its answers.")
            }
            Self::NotInModel => "The saved model does not use it.".to_owned(),
        }
    }
}

/// The text is the start of a sentence, without final punctuation.
impl Describe for ColumnRedundancy {
    fn describe(&self) -> String {
        match self {
            Self::Column(column) => format!("It duplicates “{column}”"),
            Self::DateComponent(column) => format!("It duplicates a part of “{column}”"),
            Self::Levels { levels, columns } => format!(
                "For {}, it duplicates {}",
                format_list(&quote_names(levels)),
                format_list(&quote_names(columns))
            ),
        }
    }
}

/// Returns the sentence that explains why a column with `role` is not a feature, or `None` if it is
/// one.
pub fn describe_unused_role(role: &Role) -> Option<String> {
    let sentence = match role {
        Role::Used => return None,
        Role::Excluded(exclusion) => return Some(exclusion.describe()),
        Role::Outcome => "It is an outcome.",
        Role::Truth => "It holds the known classes.",
        Role::Descriptive => "It only describes the groups.",
        Role::Survival => "It is part of the survival outcome.",
        Role::RowWeights => "It holds the row weights.",
    };
    Some(sentence.to_owned())
}
