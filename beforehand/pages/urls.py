from django.urls import URLPattern, URLResolver, include, path

# Fixed addresses under /trials/ come before `reading`, whose /trials/ID/ would match them.
urlpatterns: list[URLPattern | URLResolver] = [
    # account
    #
    # tools
    #
    path("", include("beforehand.pages.imports.urls")),
    #
    # authoring
    #
    path("", include("beforehand.pages.reading.urls")),
]
