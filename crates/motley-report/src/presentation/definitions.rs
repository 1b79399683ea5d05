//! One-line definitions of the statistics on the page.

/// The name of a statistic, and its definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub name: &'static str,
    pub definition: &'static str,
}

macro_rules! define_terms {
    ($($constant:ident $name:literal $definition:literal)*) => {
        impl Term {
            $(#[doc = $definition] pub const $constant: Self = Self { name: $name, definition: $definition };)*
        }
    };
}

define_terms! {
    NAME "Group names"
        "A generated name is true of at least two thirds of the group, and not always of every member."
    P_VALUE "p"
        "A p-value under 0.05 means that the groups are further apart than is likely in a table without distinct groups."
    REPRODUCIBILITY "Reproducibility"
        "How closely the whole result is repeated on random samples of the rows, from 0 (chance) to 1 (exactly)."
    STABILITY "Stability"
        "How closely one group is found again in random samples of the rows, from 0 to 1. From 0.75 it is stable."
    EFFECT "Bars on a card"
        "A longer bar marks a larger difference from the other groups. An outcome's dot is the group, and its vertical line is the whole table."
    CONFIDENCE_INTERVAL "95% CI"
        "The 95% confidence interval: the range of values that are consistent with the data."
    IMPORTANCE "Importance"
        "How well a column alone separates the groups, from 0% (not at all) to 100% (completely)."
    MEDIAN "Median" "The middle value: half of the values are lower, and half are higher."
    HISTOGRAM "Small histograms"
        "The dark bars are the distribution in the group, and the pale bars that in the whole table."
    TOP_TWO "Top two" "The percentage of the answers that are one of the two highest ratings."
    CONFIDENCE "Confidence"
        "How clearly a row belongs to its group and not to the next best one, up to 100%."
    SILHOUETTE "Silhouette"
        "How much closer rows are to their own group than to the next one, from −1 to 1. Higher is better."
    DAVIES_BOULDIN "Davies–Bouldin"
        "The spread within groups, relative to the distance between them. Lower is better."
    CALINSKI_HARABASZ "Calinski–Harabasz"
        "The variance between groups, relative to the variance within them. Higher is better."
    ARI "ARI"
        "The adjusted Rand index: the agreement of two groupings, from 0 (chance) to 1 (identical)."
    AMI "AMI"
        "The adjusted mutual information: another measure of agreement, from 0 (chance) to 1 (identical)."
    LOG_LIKELIHOOD "Log-likelihood" "How probable the data are under the model. Higher is better."
    BIC "BIC"
        "The Bayesian information criterion: a model's lack of fit plus a penalty for its size. Lower is better."
    AIC "AIC and adjusted BIC" "Like the BIC, with smaller penalties. Lower is better."
    ENTROPY "Entropy" "How certain the model's assignments to groups are, from 0 to 1. Higher is better."
    BOOTSTRAP_P "Bootstrap p"
        "A p-value under 0.05 means that this number of classes fits better than one class fewer."
    K_SCORE "Score" "The criterion by which Motley chose the number of groups. Higher is better."
    CROSS_VALIDATION "Cross-validation"
        "Accuracy is measured on rows that were left out while the rules or questions were chosen."
    HELD_OUT "Held-out rows"
        "A random half of the rows, whose goal values were not used to choose the grouping."
    INDEX "Index" "A group's percentage divided by that of the whole table, times 100. 100 is average."
    SMD "SMD"
        "The standardised mean difference: a difference in standard deviations. Under 0.1 is negligible."
    LOG_RANK "Log-rank test" "A p-value under 0.05 means that the groups' survival curves differ."
    SAMPLE "(sample)" "The statistic was computed on a random sample of the rows."
}
