from django.urls import include, path
from django.views.generic import RedirectView

from beforehand.api import reference, schema
from beforehand.api.records import urls as records

app_name = "api"

urlpatterns = [
    *records.urlpatterns,
    path("", include("beforehand.api.calculations.urls")),
    path("", include("beforehand.api.base_rates")),
    path("", include("beforehand.api.imports.urls")),
    path("", include("beforehand.api.reports")),
    path("", include("beforehand.api.log")),
    path("schema/", schema.SchemaView.as_view(), name="schema"),
    path("docs/", reference.reference, name="docs"),
    path("docs/console/", RedirectView.as_view(pattern_name="api:docs", permanent=True), name="console"),
]
