from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from accounts.rate_limits import spend
from audit.evidence import NOT_SIGNED_YET, NotSignedYet
from beforehand.pages.common import access_for, error_page
from beforehand.reads import large
from beforehand.reads.records import sound_record
from registry.records.file_contents import read_file
from reports.exports.files import ANY_BYTES, File
from reports.review.files import bundle_file, trail_file


@require_safe
def trail_csv(request: HttpRequest, **address: str) -> HttpResponse:
    access = access_for(request, **address)
    return trail_file(access, sound_record(request, access)).response()


@require_safe
def file(request: HttpRequest, sha256: str, **address: str) -> HttpResponse:
    access = access_for(request, **address)
    name, content = read_file(access, sound_record(request, access), sha256)
    return File(name, ANY_BYTES, content).response()


@require_safe
def bundle(request: HttpRequest, **address: str) -> HttpResponseBase:
    spend("render", request)
    access = access_for(request, **address)
    try:
        with large.working_on(request, access):
            return bundle_file(access).response()
    except NotSignedYet:
        return error_page(request, 503, [NOT_SIGNED_YET])
