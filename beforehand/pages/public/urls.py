from collections.abc import Callable

from django.http import HttpResponseBase
from django.urls import path

from beforehand.pages.public import (
    crawling,
    downloads,
    front,
    listing,
    own_prior,
    reviewing,
    track_record,
    trial,
    verifying,
)

# Each is served to a session under /trials/ID/, and to a reviewer's link under /review/TOKEN/.
_UNDER_EITHER: list[tuple[str, Callable[..., HttpResponseBase], str]] = [
    ("audit/", reviewing.trail, "trail"),
    ("audit.csv", downloads.trail_csv, "trail_csv"),
    ("prior/", own_prior.own_prior, "own_prior"),
    ("cite/", trial.cite, "cite"),
    ("versions/<int:number>/", trial.version, "version"),
    ("files/<str:sha256>/", downloads.file, "file"),
    ("bundle.zip", downloads.bundle, "bundle"),
]

urlpatterns = [
    path("", front.home, name="home"),
    path("verify/", verifying.verify, name="verify"),
    path("verify/<str:filename>", verifying.wheel, name="verifier_wheel"),
    path("robots.txt", crawling.robots, name="robots"),
    path("sitemap.xml", crawling.index, name="sitemap"),
    path("sitemap-<int:number>.xml", crawling.part, name="sitemap_part"),
    path("trials/", listing.registry, name="registry"),
    path("track-record/", track_record.track_record, name="track_record"),
    path("dashboard/track-record/", track_record.my_track_record, name="my_track_record"),
    path("trials/<str:trial_id>/", trial.trial, name="trial"),
    path("trials/<str:trial_id>/review/", reviewing.reviewer, name="reviewer"),
    path("review/<str:token>/", reviewing.reviewer, name="review_reviewer"),
    path("review/<str:token>/record/", trial.trial, name="review_trial"),
    *(path(f"trials/<str:trial_id>/{rest}", view, name=name) for rest, view, name in _UNDER_EITHER),
    *(path(f"review/<str:token>/{rest}", view, name=f"review_{name}") for rest, view, name in _UNDER_EITHER),
]
