from django.urls import URLPattern, URLResolver, include, path  # noqa: F401

# Fixed addresses under /trials/ come before `reading`, whose /trials/ID/ would match them.
urlpatterns: list[URLPattern | URLResolver] = [
    # account
    #
    # tools
    #
    # imports
    #
    # authoring
    #
    # reading
]
