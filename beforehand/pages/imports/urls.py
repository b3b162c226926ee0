from django.urls import path

from beforehand.pages.imports import analyses, studies, tables

urlpatterns = [
    path("trials/import/", studies.import_ctgov, name="import_ctgov"),
    path("trials/<str:trial_id>/results/clinicaltrials-gov/", analyses.ctgov_results, name="ctgov_results"),
    path("trials/<str:trial_id>/results/upload/", tables.upload_results, name="upload_results"),
    path("trials/<str:trial_id>/results/template/", tables.results_template_file, name="results_template"),
    path("trials/<str:trial_id>/draft/upload/", tables.upload_hypotheses, name="upload_hypotheses"),
    path("hypotheses-template/", tables.hypotheses_template_file, name="hypotheses_template"),
]
