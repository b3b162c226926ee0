from django.urls import path

from beforehand.api.imports import ctgov, tables

urlpatterns = [
    path("trials/<str:trial_id>/results/upload/", tables.ResultsUpload.as_view(), name="upload_results"),
    path("trials/<str:trial_id>/results/template/", tables.ResultsTemplate.as_view(), name="results_template"),
    path("trials/<str:trial_id>/hypotheses/upload/", tables.HypothesesUpload.as_view(), name="upload_hypotheses"),
    path("imports/hypotheses-template/", tables.HypothesesTemplate.as_view(), name="hypotheses_template"),
    path("imports/clinicaltrials-gov/", ctgov.DraftFromRecord.as_view(), name="import_ctgov"),
    path("imports/clinicaltrials-gov/analyses/", ctgov.PostedAnalyses.as_view(), name="ctgov_analyses"),
    path("trials/<str:trial_id>/results/clinicaltrials-gov/", ctgov.AttachAnalyses.as_view(), name="ctgov_results"),
]
