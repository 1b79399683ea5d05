//! Data validation in a worksheet (ECMA-376, part 1, 18.3.1.32).

use crate::export::package::escape_xml;
use crate::text::truncate_with_ellipsis;

/// Excel rejects a workbook whose validation message has more UTF-16 code units than this.
const MAX_MESSAGE_LENGTH: usize = 255;

/// A data validation rule for a range of cells.
pub(crate) struct DataValidation {
    /// The cells that it applies to, such as `A2:A201`.
    pub range: String,
    pub constraint: ValidationConstraint,
    /// Shown when a cell is selected, and when an entry is rejected.
    pub message: String,
}

/// The values that a validation rule accepts.
pub(crate) enum ValidationConstraint {
    /// An integer within the inclusive minimum and maximum.
    Integer([f64; 2]),
    Decimal([f64; 2]),
    /// A reference to the cells that hold the choices.
    List(String),
}

/// Returns the `dataValidations` element, or an empty string if `validations` is empty.
pub(crate) fn to_xml(validations: &[DataValidation]) -> String {
    if validations.is_empty() {
        return String::new();
    }
    let elements: String = validations.iter().map(DataValidation::to_xml).collect();
    format!(r#"<dataValidations count="{}">{elements}</dataValidations>"#, validations.len())
}

impl DataValidation {
    fn to_xml(&self) -> String {
        let format_bounds =
            |[min, max]: &[f64; 2]| format!("<formula1>{min}</formula1><formula2>{max}</formula2>");
        let (kind, formulas) = match &self.constraint {
            ValidationConstraint::Integer(bounds) => ("whole", format_bounds(bounds)),
            ValidationConstraint::Decimal(bounds) => ("decimal", format_bounds(bounds)),
            ValidationConstraint::List(reference) => {
                ("list", format!("<formula1>{reference}</formula1>"))
            }
        };
        let surrogate_count =
            self.message.chars().filter(|character| character.len_utf16() == 2).count();
        let max_length = MAX_MESSAGE_LENGTH - surrogate_count.min(MAX_MESSAGE_LENGTH / 2 + 1);
        let message = escape_xml(&truncate_with_ellipsis(&self.message, max_length));
        format!(
            r#"<dataValidation type="{kind}" allowBlank="1" showInputMessage="1" showErrorMessage="1" errorTitle="Invalid answer" error="{message}" prompt="{message}" sqref="{}">{formulas}</dataValidation>"#,
            self.range
        )
    }
}
