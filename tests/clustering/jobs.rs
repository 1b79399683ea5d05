//! The job graph: cache invalidation, failure isolation, and independence of results from
//! scheduling.

use itertools::Itertools;
use motley_analysis::pipeline::{ComputationGoal, JobSpec, JobStage, MAX_FIT_ROWS};
use motley_analysis::scheduler::{JobError, JobFailure, JobOutput};
use motley_analysis::session::{Notice, Session};
use motley_test_support::assert_has_notice;
use motley_test_support::generator::TableSpec;
use motley_test_support::session::{
    TestSession, get_method_id, iter_method_names, open_session, parse_settings,
};

fn open_overlapping_clusters(fragment: &str) -> TestSession {
    let spec = TableSpec {
        separation: 1.5,
        random_level_rate: 0.6,
        ..TableSpec::new_well_separated(&[60, 50, 40])
    };
    open_session(spec.generate_table(1).to_csv(), parse_settings(fragment))
}

/// Runs all jobs sequentially and returns their stages. A job fails if `should_fail` holds for
/// its stage.
fn run_jobs(session: &mut Session, should_fail: impl Fn(JobStage) -> bool) -> Vec<JobStage> {
    let mut stages = Vec::new();
    while let Some(scheduled_job) = session.dispatch_next_job() {
        let stage = session.list_running_stages().remove(0);
        let result = if should_fail(stage) {
            Err(JobFailure::Panicked(None))
        } else {
            Ok(scheduled_job.spec.run())
        };
        session.finish_job(scheduled_job.id, result, 0.0);
        stages.push(stage);
    }
    assert!(session.is_done());
    stages
}

#[test]
fn settings_change_reruns_only_dependent_jobs() {
    let TestSession(mut session) = open_overlapping_clusters("k=3&truth=class");
    run_jobs(&mut session, |_| false);
    let mut apply_settings_and_run = |fragment| {
        session.apply_settings(parse_settings(fragment));
        run_jobs(&mut session, |_| false)
    };
    let gamma_stages = apply_settings_and_run("k=3&truth=class&gamma=3");
    let post_fit_stages = [
        JobStage::PredictRows,
        JobStage::ScoreClusters,
        JobStage::FitOutlierBounds,
        JobStage::FlagOutliers,
    ];
    assert_eq!(gamma_stages[0], JobStage::FitMethod(get_method_id("k-prototypes")));
    assert_eq!(gamma_stages[1..], post_fit_stages);
    assert!(apply_settings_and_run("k=3&ignore=class").is_empty());
    let k_stages = apply_settings_and_run("k=4&ignore=class");
    let is_reusable = |stage: &JobStage| {
        matches!(
            stage,
            JobStage::ComputeEmbedding(_) | JobStage::BuildNeighborGraph | JobStage::SelectK
        )
    };
    assert!(!k_stages.is_empty() && !k_stages.iter().any(is_reusable), "{k_stages:?}");
}

#[test]
fn scheduler_prioritizes_first_clustering_over_longest_jobs() {
    let TestSession(mut session) =
        open_overlapping_clusters("k=3&method=gower,famd,umap-dice,umap-mixed");
    while session.dispatch_next_job().is_some() {}
    let stages = session.list_running_stages();
    assert_eq!(stages[0], JobStage::FitMethod(get_method_id("gower")));
    let expected_kinds = ["umap-mixed", "umap-dice"].map(|name| get_method_id(name).embedding);
    assert_eq!(stages[2..4], expected_kinds.map(JobStage::ComputeEmbedding));
}

#[test]
fn nested_count_job_blocks_verdict_but_not_clusters() {
    let TestSession(mut session) = open_overlapping_clusters("truth=class");
    let mut deferred_job = None;
    while let Some(scheduled_job) = session.dispatch_next_job() {
        match *scheduled_job.spec {
            JobSpec::FindNestedClusterCountsJob(_) => deferred_job = Some(scheduled_job),
            _ => session.finish_job(scheduled_job.id, Ok(scheduled_job.spec.run()), 0.0),
        }
    }
    assert!(
        session.report().selected_method.is_some() && session.report().get_structure().is_none()
    );
    let scheduled_job = deferred_job.unwrap();
    session.finish_job(scheduled_job.id, Ok(scheduled_job.spec.run()), 0.0);
    assert!(session.report().get_structure().is_some() && session.is_done());
}

#[test]
fn method_failure_affects_only_that_method() {
    let mut test_session = open_overlapping_clusters("k=3&truth=class");
    run_jobs(&mut test_session.0, |stage| stage == JobStage::FitMethod(get_method_id("famd")));
    for result in &test_session.0.report().results {
        let failure = JobError::Failed(JobFailure::Panicked(None));
        assert_eq!(
            result.clusters.clone().err(),
            (result.method == get_method_id("famd")).then_some(failure)
        );
    }
    assert_eq!(
        (test_session.0.report().find_failure(), test_session.0.report().compute_progress()),
        (None, 1.0)
    );
}

#[test]
fn results_are_invariant_to_job_completion_order() {
    let (expected, mut test_session) = (
        open_overlapping_clusters("truth=class").run_to_completion(),
        open_overlapping_clusters("truth=class"),
    );
    while !test_session.0.has_reached(ComputationGoal::ALL) {
        let scheduled_jobs =
            std::iter::from_fn(|| test_session.0.dispatch_next_job()).collect_vec();
        for scheduled_job in scheduled_jobs.into_iter().rev() {
            // Encode the job and its result, as for a worker.
            let result = JobSpec::run_encoded(scheduled_job.spec.to_bytes())
                .map(JobOutput::Encoded)
                .map_err(JobFailure::Worker);
            test_session.0.finish_job(scheduled_job.id, result, 0.0);
        }
    }
    assert_eq!(test_session.0.report().selected_method, expected.0.report().selected_method);
    assert!(
        iter_method_names()
            .all(|method| test_session.get_labels(method) == expected.get_labels(method))
    );
}

#[test]
fn canceled_job_is_rescheduled() {
    let TestSession(mut session) = open_overlapping_clusters("k=3&method=gower");
    let scheduled_job = session.dispatch_next_job().unwrap();
    assert_eq!(session.cancel_all_jobs(), [scheduled_job.id]);
    session.finish_job(scheduled_job.id, Err(JobFailure::Panicked(None)), 0.0);
    assert_eq!(session.dispatch_next_job().unwrap().id, scheduled_job.id);
}

#[test]
fn subsample_fit_labels_every_row() {
    let table = TableSpec::new_well_separated(&[MAX_FIT_ROWS, 3_000, 1_000]).generate_table(1);
    let test_session =
        open_session(table.to_csv(), parse_settings("k=3&truth=class&method=famd,louvain"))
            .run_to_completion();
    assert_has_notice!(test_session.get_notices(), Notice::Sampled { sample_size: 10_000, .. });
    let famd = test_session.get_clusters("famd");
    assert!(famd.class_agreement.as_ref().unwrap().ari > 0.99);
    assert_eq!(test_session.get_clusters("louvain").sizes.iter().sum::<usize>(), table.rows.len());
}

#[test]
fn comparison_methods_defer_prediction_until_shown() {
    let table = TableSpec::new_well_separated(&[MAX_FIT_ROWS, 3_000, 1_000]).generate_table(1);
    let mut test_session = open_session(table.to_csv(), parse_settings("k=3&truth=class"));
    let mut run_jobs_until = |is_ready: &dyn Fn(&Session) -> bool| {
        while !is_ready(&test_session.0) {
            let scheduled_job = test_session.0.dispatch_next_job().unwrap();
            test_session.0.finish_job(scheduled_job.id, Ok(scheduled_job.spec.run()), 0.0);
        }
        test_session.0.report().clone()
    };
    let selected_clustering_report = run_jobs_until(&Session::is_done);
    assert_eq!(
        (
            selected_clustering_report.count_pending_methods(),
            selected_clustering_report.compute_progress()
        ),
        (selected_clustering_report.results.len() - 1, 1.0)
    );

    let comparison_report =
        run_jobs_until(&|session| session.report().get_clusters(get_method_id("famd")).is_some());
    let sizes = &comparison_report.get_clusters(get_method_id("famd")).unwrap().sizes;
    assert!(sizes.iter().zip([MAX_FIT_ROWS, 3_000, 1_000]).all(|(a, b)| a.abs_diff(b) < 100));
    assert!(test_session.0.get_assignment(get_method_id("famd")).is_none());

    test_session.0.apply_settings(parse_settings("k=3&truth=class&shown=famd"));
    while !test_session.0.is_done() {
        let scheduled_job = test_session.0.dispatch_next_job().unwrap();
        assert!(
            !test_session
                .0
                .list_running_stages()
                .contains(&JobStage::FitMethod(get_method_id("famd")))
        );
        test_session.0.finish_job(scheduled_job.id, Ok(scheduled_job.spec.run()), 0.0);
    }
    assert_eq!(
        test_session.0.get_assignment(get_method_id("famd")).unwrap().sizes.iter().sum::<usize>(),
        table.rows.len()
    );
}
