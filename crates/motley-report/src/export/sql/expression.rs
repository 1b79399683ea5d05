//! Expressions over a cell's text that can be both rendered as SQL and evaluated in Rust, so that
//! the SQL can be verified against every cell without a database.

use std::collections::HashMap;
use std::ops::{Add, Div, Mul, Range, Sub};
use std::rc::Rc;

use super::program::SqlProgram;
use super::syntax::format_double;
use super::{SqlDialect, numeric_cast};

/// A node of an expression DAG. Shared nodes are evaluated and rendered only once.
#[derive(Clone)]
pub(crate) struct Expr(Rc<Operation>);

enum Operation {
    Cell,
    Constant(Option<f64>),
    Call(TextFunction, Expr),
    Floor(Expr),
    Arithmetic(Operator, [Expr; 2]),
    AtLeast(Expr, f64),
    If([Expr; 3]),
    Coalesce([Expr; 2]),
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Sub,
    Mul,
    Div,
}

/// A function of one text argument.
enum TextFunction {
    Lower,
    Trim(String),
    TrimStart(String),
    Replace(char, &'static str),
    Like(String),
    Number,
    LeadingDigits,
}

#[derive(Clone)]
enum SqlValue {
    Null,
    Text(String),
    /// A number, or a Boolean as 0 or 1.
    Number(f64),
}

type NodeCache<T> = HashMap<*const Operation, T>;

impl Expr {
    /// Creates an expression for the text of the input cell.
    pub(crate) fn from_cell() -> Self {
        Self(Operation::Cell.into())
    }

    /// Creates the NULL constant.
    pub(crate) fn new_null() -> Self {
        Self(Operation::Constant(None).into())
    }

    /// Converts the text to lowercase, like SQL's `LOWER`.
    pub(crate) fn to_lowercase(&self) -> Self {
        self.apply_function(TextFunction::Lower)
    }

    /// Removes any of `characters` from both ends of the text.
    pub(crate) fn trim(&self, characters: &str) -> Self {
        self.apply_function(TextFunction::Trim(characters.to_owned()))
    }

    /// Removes any of `characters` from the start of the text.
    pub(crate) fn trim_start(&self, characters: &str) -> Self {
        self.apply_function(TextFunction::TrimStart(characters.to_owned()))
    }

    /// Replaces every `character` in the text with `replacement`.
    pub(crate) fn replace(&self, character: char, replacement: &'static str) -> Self {
        self.apply_function(TextFunction::Replace(character, replacement))
    }

    /// Tests the text against the SQL `LIKE` `pattern`, which must have no uppercase letters
    /// because SQLite's `LIKE` ignores case.
    pub(crate) fn is_like(&self, pattern: impl Into<String>) -> Self {
        self.apply_function(TextFunction::Like(pattern.into()))
    }

    /// Parses the text as a decimal numeral; any other text yields NULL.
    pub(crate) fn parse_number(&self) -> Self {
        self.apply_function(TextFunction::Number)
    }

    /// Parses the leading digits of the text; text without any yields NULL.
    pub(crate) fn parse_leading_digits(&self) -> Self {
        self.apply_function(TextFunction::LeadingDigits)
    }

    /// Rounds the value down to an integer.
    pub(crate) fn floor(&self) -> Self {
        Self(Operation::Floor(self.clone()).into())
    }

    /// Tests whether the value is greater than or equal to `threshold`.
    pub(crate) fn is_at_least(&self, threshold: f64) -> Self {
        Self(Operation::AtLeast(self.clone(), threshold).into())
    }

    /// Yields the value if it is within the half-open `range`, and NULL otherwise.
    pub(crate) fn restrict_to(&self, range: Range<f64>) -> Self {
        let below_end = self.is_at_least(range.end).select_branch(Self::new_null(), self.clone());
        self.is_at_least(range.start).select_branch(below_end, Self::new_null())
    }

    /// Yields `then_branch` if this condition is true, and `else_branch` if it is false or NULL.
    pub(crate) fn select_branch(
        &self,
        then_branch: impl Into<Self>,
        else_branch: impl Into<Self>,
    ) -> Self {
        Self(Operation::If([self.clone(), then_branch.into(), else_branch.into()]).into())
    }

    /// Yields the value, or `fallback` if it is NULL.
    pub(crate) fn coalesce(&self, fallback: impl Into<Self>) -> Self {
        Self(Operation::Coalesce([self.clone(), fallback.into()]).into())
    }

    fn apply_function(&self, function: TextFunction) -> Self {
        Self(Operation::Call(function, self.clone()).into())
    }

    fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// Evaluates the expression for the text `cell` as a database would. Returns `None` unless the
    /// result is a number.
    pub(crate) fn evaluate_cell(&self, cell: &str) -> Option<f64> {
        self.evaluate_cached(cell, &mut NodeCache::new()).as_number()
    }

    fn evaluate_cached(&self, cell: &str, cache: &mut NodeCache<SqlValue>) -> SqlValue {
        if let Some(result) = cache.get(&Rc::as_ptr(&self.0)) {
            return result.clone();
        }
        let mut evaluate = |expr: &Self| expr.evaluate_cached(cell, cache);
        let result = match &*self.0 {
            Operation::Cell => return SqlValue::Text(cell.to_owned()),
            Operation::Constant(value) => return (*value).into(),
            Operation::Call(function, expr) => match evaluate(expr) {
                SqlValue::Text(text) => function.evaluate_text(&text),
                SqlValue::Null | SqlValue::Number(_) => SqlValue::Null,
            },
            Operation::Floor(expr) => evaluate(expr).as_number().map(f64::floor).into(),
            Operation::Arithmetic(operator, [a, b]) => {
                let operands = evaluate(a).as_number().zip(evaluate(b).as_number());
                SqlValue::from(operands.map(|(a, b)| match operator {
                    Operator::Add => a + b,
                    Operator::Sub => a - b,
                    Operator::Mul => a * b,
                    Operator::Div => a / b,
                }))
            }
            Operation::AtLeast(expr, threshold) => {
                evaluate(expr).as_number().map(|value| f64::from(value >= *threshold)).into()
            }
            Operation::If([condition, then_branch, else_branch]) => {
                match evaluate(condition).as_number() {
                    Some(1.0) => evaluate(then_branch),
                    _ => evaluate(else_branch),
                }
            }
            Operation::Coalesce([first, second]) => match evaluate(first) {
                SqlValue::Null => evaluate(second),
                result => result,
            },
        };
        if self.is_shared() {
            cache.insert(Rc::as_ptr(&self.0), result.clone());
        }
        result
    }

    /// Renders the expression in `dialect`, with the SQL `cell` as its input text. Shared nodes are
    /// defined in `program`.
    pub(crate) fn render_sql(
        &self,
        cell: &str,
        program: &mut SqlProgram,
        dialect: SqlDialect,
    ) -> String {
        SqlRenderer { cell, program, dialect, cache: NodeCache::new() }.render_node(self)
    }
}

struct SqlRenderer<'a> {
    cell: &'a str,
    program: &'a mut SqlProgram,
    dialect: SqlDialect,
    cache: NodeCache<String>,
}

impl SqlRenderer<'_> {
    fn render_node(&mut self, expr: &Expr) -> String {
        if let Some(name) = self.cache.get(&Rc::as_ptr(&expr.0)) {
            return name.clone();
        }
        let sql = match &*expr.0 {
            Operation::Cell => return self.cell.to_owned(),
            Operation::Constant(value) => return value.map_or("NULL".to_owned(), format_double),
            // The guards of the cast repeat its operand, so the operand is defined once.
            Operation::Call(TextFunction::Number, operand)
                if !operand.is_shared() && !matches!(*operand.0, Operation::Cell) =>
            {
                let operand = self.render_node(operand);
                TextFunction::Number.render_sql(&self.program.define_value(operand), self.dialect)
            }
            Operation::Call(function, expr) => {
                function.render_sql(&self.render_node(expr), self.dialect)
            }
            Operation::Floor(expr) => format!("FLOOR({})", self.render_node(expr)),
            Operation::Arithmetic(operator, [a, b]) => {
                let symbol = match operator {
                    Operator::Add => '+',
                    Operator::Sub => '-',
                    Operator::Mul => '*',
                    Operator::Div => '/',
                };
                format!("({} {symbol} {})", self.render_node(a), self.render_node(b))
            }
            Operation::AtLeast(expr, threshold) => {
                format!("({} >= {})", self.render_node(expr), format_double(*threshold))
            }
            Operation::If(operands) => {
                let [condition, then_branch, else_branch] =
                    operands.each_ref().map(|expr| self.render_node(expr));
                format!("CASE WHEN {condition} THEN {then_branch} ELSE {else_branch} END")
            }
            Operation::Coalesce([a, b]) => {
                format!("COALESCE({}, {})", self.render_node(a), self.render_node(b))
            }
        };
        if !expr.is_shared() {
            return sql;
        }
        let name = self.program.define_value(sql);
        self.cache.insert(Rc::as_ptr(&expr.0), name.clone());
        name
    }
}

impl TextFunction {
    fn evaluate_text(&self, text: &str) -> SqlValue {
        let is_in_set = |characters: &str, character: char| characters.contains(character);
        SqlValue::Text(match self {
            Self::Lower => text.to_ascii_lowercase(),
            Self::Trim(characters) => {
                text.trim_matches(|character| is_in_set(characters, character)).to_owned()
            }
            Self::TrimStart(characters) => {
                text.trim_start_matches(|character| is_in_set(characters, character)).to_owned()
            }
            Self::Replace(character, replacement) => text.replace(*character, replacement),
            Self::Like(pattern) => return Some(f64::from(is_like_match(text, pattern))).into(),
            Self::Number => return numeric_cast::parse_number(text).into(),
            Self::LeadingDigits => return numeric_cast::parse_leading_digits(text).into(),
        })
    }

    fn render_sql(&self, input: &str, dialect: SqlDialect) -> String {
        match self {
            Self::Lower => format!("LOWER({input})"),
            Self::Trim(characters) => dialect.render_trim(input, characters),
            Self::TrimStart(characters) => dialect.render_trim_start(input, characters),
            Self::Replace(character, replacement) => {
                format!(
                    "REPLACE({input}, {}, {})",
                    dialect.quote_string(&character.to_string()),
                    dialect.quote_string(replacement)
                )
            }
            Self::Like(pattern) => format!("({input} LIKE {})", dialect.quote_string(pattern)),
            Self::Number => numeric_cast::render_safe_cast(input, dialect),
            Self::LeadingDigits => numeric_cast::render_leading_digits(input, dialect),
        }
    }
}

fn is_like_match(text: &str, pattern: &str) -> bool {
    let (mut pattern_chars, mut text_chars) = (pattern.chars(), text.chars());
    match (pattern_chars.next(), text_chars.next()) {
        (Some('%'), next) => {
            is_like_match(text, pattern_chars.as_str())
                || next.is_some() && is_like_match(text_chars.as_str(), pattern)
        }
        (Some(expected), Some(actual)) if expected == '_' || expected == actual => {
            is_like_match(text_chars.as_str(), pattern_chars.as_str())
        }
        (expected, actual) => expected.is_none() && actual.is_none(),
    }
}

impl SqlValue {
    fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl From<Option<f64>> for SqlValue {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Null, Self::Number)
    }
}

impl From<f64> for Expr {
    fn from(constant: f64) -> Self {
        Self(Operation::Constant(Some(constant)).into())
    }
}

macro_rules! impl_arithmetic_operators {
    ($($name:ident $function:ident),*) => {
        $(impl<T: Into<Expr>> $name<T> for Expr {
            type Output = Self;

            fn $function(self, other: T) -> Self {
                Self(Operation::Arithmetic(Operator::$name, [self, other.into()]).into())
            }
        })*
    };
}

impl_arithmetic_operators!(Add add, Sub sub, Mul mul, Div div);
