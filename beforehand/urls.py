from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("beforehand.api.urls")),
    path("", include("beforehand.pages.urls")),
]
