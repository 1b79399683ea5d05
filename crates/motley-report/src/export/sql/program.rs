//! Named intermediate values within a single SQL expression, which has no variables.
//!
//! Values are computed in steps. Each step is a one-row relation derived from the previous step,
//! and contains only the values that are still live.

use itertools::Itertools;

use super::SqlDialect;

/// Encloses a definition's index in a placeholder. It never occurs in a generated identifier or
/// literal.
const PLACEHOLDER_DELIMITER: char = '\0';
/// PostgreSQL's limit on the columns in a select list, the lowest of all dialects.
const MAX_STEP_COLUMN_COUNT: usize = 1_664;

/// A sequence of SQL definitions that refer to each other through placeholders.
#[derive(Default)]
pub(crate) struct SqlProgram {
    definitions: Vec<Definition>,
}

struct Definition {
    expression: String,
    step: usize,
}

impl SqlProgram {
    /// Registers `expression` and returns a placeholder for use in later expressions. An expression
    /// that references table columns must not contain placeholders.
    pub(crate) fn define_value(&mut self, expression: String) -> String {
        let step = self.find_earliest_step(&expression);
        self.definitions.push(Definition { expression, step });
        format!("{PLACEHOLDER_DELIMITER}{}{PLACEHOLDER_DELIMITER}", self.definitions.len() - 1)
    }

    /// Renders `result` and the definitions that it depends on as one expression in `dialect`.
    /// Returns `None` if a step exceeds the database's column limit.
    pub(crate) fn render_sql(&self, result: &str, dialect: SqlDialect) -> Option<String> {
        let steps = self.compute_live_sets(result);
        let has_subqueries = matches!(dialect, SqlDialect::PostgreSql | SqlDialect::Sqlite);
        let format_name =
            |index: usize| format!("{}v{index}", if has_subqueries { "" } else { "motley." });
        let substitute_placeholders = |expression: &str| {
            let parts =
                expression.split(PLACEHOLDER_DELIMITER).zip([false, true].into_iter().cycle());
            let substitute_part = |(part, is_placeholder): (&str, bool)| match part.parse() {
                Ok(index) if is_placeholder => format_name(index),
                _ => part.to_owned(),
            };
            parts.map(substitute_part).join("")
        };
        let render_row = |(step, live_indices): (usize, &Vec<usize>)| {
            let render_field = |&index: &usize| {
                let definition = &self.definitions[index];
                let value = if definition.step == step {
                    substitute_placeholders(&definition.expression)
                } else {
                    format_name(index)
                };
                match dialect {
                    SqlDialect::PostgreSql | SqlDialect::Sqlite => {
                        format!("\n  {value} AS v{index}")
                    }
                    SqlDialect::DuckDb => format!("\n  'v{index}': {value}"),
                    SqlDialect::Spark => format!("\n  'v{index}', {value}"),
                }
            };
            live_indices.iter().map(render_field).join(",")
        };
        let (rows, result) = (
            steps.iter().enumerate().map(render_row).collect_vec(),
            substitute_placeholders(result),
        );
        match dialect {
            _ if rows.is_empty() => Some(result),
            _ if has_subqueries
                && steps.iter().any(|live_indices| live_indices.len() > MAX_STEP_COLUMN_COUNT) =>
            {
                None
            }
            SqlDialect::PostgreSql | SqlDialect::Sqlite => {
                Some(render_common_table_expressions(&rows, &result))
            }
            SqlDialect::DuckDb => {
                let rows = rows.iter().map(|fields| format!("{{{fields}\n}}"));
                let later_steps = rows.clone().skip(1).chain([result]);
                let later_steps =
                    later_steps.map(|body| format!(".list_transform(lambda motley: {body})"));
                Some(format!("([{}]){}[1]", rows.clone().next()?, later_steps.format("")))
            }
            SqlDialect::Spark => {
                let mut rows = rows.iter().map(|fields| format!("named_struct({fields}\n)"));
                let first = format!("array({})", rows.next()?);
                let chain_step =
                    |previous, body| format!("transform({previous}, motley -> {body})");
                Some(format!("{}[0]", rows.chain([result]).fold(first, chain_step)))
            }
        }
    }

    /// Returns the earliest step at which all dependencies of `expression` are available.
    fn find_earliest_step(&self, expression: &str) -> usize {
        iter_dependencies(expression)
            .map(|index| self.definitions[index].step + 1)
            .max()
            .unwrap_or(0)
    }

    /// Returns the indices of the definitions that are live in each step when computing `result`.
    fn compute_live_sets(&self, result: &str) -> Vec<Vec<usize>> {
        let (step_count, mut last_use) =
            (self.find_earliest_step(result), vec![0; self.definitions.len()]);
        for index in iter_dependencies(result) {
            last_use[index] = step_count;
        }
        for (index, Definition { expression, step }) in self.definitions.iter().enumerate().rev() {
            if last_use[index] > 0 {
                for dependency in iter_dependencies(expression) {
                    last_use[dependency] = last_use[dependency].max(*step);
                }
            }
        }
        let is_live =
            |index: usize, step| (self.definitions[index].step..last_use[index]).contains(&step);
        (0..step_count)
            .map(|step| (0..self.definitions.len()).filter(|&index| is_live(index, step)).collect())
            .collect()
    }
}

fn iter_dependencies(expression: &str) -> impl Iterator<Item = usize> {
    expression
        .split(PLACEHOLDER_DELIMITER)
        .skip(1)
        .step_by(2)
        .filter_map(|number| number.parse().ok())
}

fn render_common_table_expressions(rows: &[String], result: &str) -> String {
    let render_step = |(index, fields): (usize, &String)| {
        let from =
            index.checked_sub(1).map_or(String::new(), |previous| format!("FROM step_{previous} "));
        // `LIMIT 1 OFFSET 0` prevents the optimizer from inlining each step into the next, which
        // would duplicate its expressions.
        format!("step_{index} AS (SELECT{fields}\n  {from}LIMIT 1 OFFSET 0)")
    };
    let steps = rows.iter().enumerate().map(render_step).join(",\n");
    format!("(WITH {steps}\nSELECT {result} FROM step_{})", rows.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constant_needs_no_step() {
        for dialect in SqlDialect::ALL {
            assert_eq!(SqlProgram::default().render_sql("1", dialect).as_deref(), Some("1"));
        }
    }

    #[test]
    fn definition_is_live_until_last_use() {
        let mut program = SqlProgram::default();
        let [a, b, _] = ["a", "b", "unused"].map(|column| program.define_value(column.to_owned()));
        let square = program.define_value(format!("{a} * {a}"));
        assert_eq!(program.compute_live_sets(&format!("{square} + {b}")), [[0, 1], [1, 3]]);
    }
}
