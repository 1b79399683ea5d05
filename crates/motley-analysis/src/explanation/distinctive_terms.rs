//! The terms that distinguish a cluster's free text, by their log-odds ratio with an informative
//! Dirichlet prior (Monroe, Colaresi and Quinn, 2008).

use itertools::Itertools;
use motley_cluster::labels::Label;
use serde::{Deserialize, Serialize};

use super::{MIN_REPORTABLE_ROW_COUNT, TextIndex};

const MAX_TERM_COUNT: usize = 6;
/// The one-sided 1% point of the normal distribution.
const MIN_Z_SCORE: f64 = 2.33;
/// The prior has the table's term frequencies, and the weight of at most this many occurrences.
const MAX_PRIOR_SIZE: f64 = 500.0;
/// A phrase replaces its word if it accounts for this proportion of the word's rows.
const MIN_PHRASE_COVERAGE: f64 = 0.7;
const MAX_TYPICAL_ANSWER_COUNT: usize = 3;

/// The distinctive terms of one cluster in one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnTerms {
    pub column: String,
    /// The display title of the column.
    pub title: String,
    /// The terms, most distinctive first. Each is used by at least five of the cluster's rows.
    pub terms: Vec<DistinctiveTerm>,
}

/// A word or phrase that a cluster uses more than the other rows do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DistinctiveTerm {
    pub text: String,
    /// The unweighted proportions of the cluster's answers, and of the others, that contain it.
    pub proportions: [f64; 2],
}

/// The number of answers that contain each term, in one cluster and in the other labeled rows.
struct TermCounts {
    counts: Vec<[f64; 2]>,
    answer_counts: [f64; 2],
}

impl TextIndex {
    /// Returns the most distinctive terms of `cluster` under the row `labels`.
    pub(super) fn find_distinctive_terms(
        &self,
        labels: &[Option<Label>],
        cluster: usize,
    ) -> Vec<DistinctiveTerm> {
        let term_counts = self.count_terms(labels, cluster);
        let (TermCounts { counts, answer_counts }, z_scores) =
            (&term_counts, term_counts.compute_z_scores());
        let candidates = (0..counts.len())
            .filter(|&term| {
                z_scores[term] >= MIN_Z_SCORE && counts[term][0] >= MIN_REPORTABLE_ROW_COUNT as f64
            })
            .sorted_by(|&a, &b| {
                let get_tiebreak =
                    |term: usize| (self.terms[term].split(' ').count(), &self.terms[term]);
                z_scores[b].total_cmp(&z_scores[a]).then(get_tiebreak(a).cmp(&get_tiebreak(b)))
            })
            .take(10 * MAX_TERM_COUNT)
            .collect_vec();
        let iter_words = |term: usize| self.terms[term].split(' ');
        let is_covered_by_phrase = |word: usize| {
            candidates.iter().any(|&phrase| {
                phrase != word
                    && iter_words(phrase).contains(&&*self.terms[word])
                    && counts[phrase][0] >= MIN_PHRASE_COVERAGE * counts[word][0]
            })
        };
        let mut selected_terms: Vec<usize> = Vec::new();
        for &term in candidates.iter().filter(|&&term| !is_covered_by_phrase(term)) {
            let get_ends = |term: usize| [iter_words(term).next(), iter_words(term).next_back()];
            let shares_word =
                |&other: &usize| get_ends(other).iter().any(|word| get_ends(term).contains(word));
            selected_terms.extend((!selected_terms.iter().any(shares_word)).then_some(term));
        }
        let build_term = |&term: &usize| DistinctiveTerm {
            text: self.terms[term].clone(),
            proportions: [0, 1].map(|side| counts[term][side] / answer_counts[side]),
        };
        selected_terms.iter().take(MAX_TERM_COUNT).map(build_term).collect()
    }

    /// Returns the rows of `cluster` whose answers use its vocabulary most, no two with the same terms.
    pub(crate) fn find_typical_rows(&self, labels: &[Option<Label>], cluster: usize) -> Vec<usize> {
        let z_scores = self.count_terms(labels, cluster).compute_z_scores();
        // Dividing by the square root favors neither one-word answers nor essays.
        let compute_score = |terms: &[u32]| {
            terms.iter().map(|&term| z_scores[term as usize]).sum::<f64>()
                / (terms.len() as f64).sqrt()
        };
        let answers = self.answers.iter().filter(|(row, _)| labels[*row] == Some(cluster as Label));
        let scored_answers = answers.map(|(row, terms)| (compute_score(terms), *row, terms));
        let mut selected_answers: Vec<(usize, &Vec<u32>)> = Vec::new();
        for (_, row, terms) in
            scored_answers.filter(|answer| answer.0 > 0.0).sorted_by(|a, b| b.0.total_cmp(&a.0))
        {
            let is_similar = |(_, other_terms): &(usize, &Vec<u32>)| {
                3 * terms.iter().filter(|term| other_terms.contains(term)).count() > terms.len()
            };
            if selected_answers.len() < MAX_TYPICAL_ANSWER_COUNT
                && !selected_answers.iter().any(is_similar)
            {
                selected_answers.push((row, terms));
            }
        }
        selected_answers.into_iter().map(|(row, _)| row).collect()
    }

    fn count_terms(&self, labels: &[Option<Label>], cluster: usize) -> TermCounts {
        let (mut counts, mut answer_counts) = (vec![[0.0; 2]; self.terms.len()], [0.0; 2]);
        for (row, terms) in &self.answers {
            let Some(label) = labels[*row] else { continue };
            let side = usize::from(usize::from(label) != cluster);
            answer_counts[side] += 1.0;
            for &term in terms {
                counts[term as usize][side] += 1.0;
            }
        }
        TermCounts { counts, answer_counts }
    }
}

impl TermCounts {
    /// Returns the z-score of each term's log-odds ratio, or 0 if it is undefined.
    fn compute_z_scores(&self) -> Vec<f64> {
        let totals = [0, 1].map(|side| self.counts.iter().map(|counts| counts[side]).sum::<f64>());
        let total = totals[0] + totals[1];
        let prior_size = total.min(MAX_PRIOR_SIZE);
        let compute_z_score = |counts: &[f64; 2]| {
            let prior = prior_size * (counts[0] + counts[1]) / total;
            let [cluster_log_odds, other_log_odds] = [0, 1].map(|side| {
                libm::log(
                    (counts[side] + prior) / (totals[side] + prior_size - counts[side] - prior),
                )
            });
            let variance = 1.0 / (counts[0] + prior) + 1.0 / (counts[1] + prior);
            Some((cluster_log_odds - other_log_odds) / variance.sqrt())
                .filter(|z| z.is_finite())
                .unwrap_or(0.0)
        };
        self.counts.iter().map(compute_z_score).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn z_score_matches_hand_calculation() {
        // The priors are 40 and 60: ln(70 / 80) − ln(50 / 100) over √(1/70 + 1/50).
        let counts =
            TermCounts { counts: vec![[30.0, 10.0], [20.0, 40.0]], answer_counts: [50.0; 2] };
        assert!((counts.compute_z_scores()[0] - 3.022_27).abs() < 1e-4);
    }
}
