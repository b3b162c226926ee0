"""How someone who has only Python gets the verifier, and runs it."""

from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from audit.evidence import current_vkey
from beforehand.runtime.verifier_wheel import verifier_wheel
from reports.exports.files import ZIP, File


class Steps(NamedTuple):
    slug: str
    system: str
    commands: str
    is_likely: bool


def steps_to_verify(request: HttpRequest, bundle: str) -> list[Steps]:
    """In an environment of its own, since many systems refuse pip any other. PowerShell may refuse to activate one."""
    wheel = request.build_absolute_uri(reverse("verifier_wheel", args=[verifier_wheel().filename]))
    key = current_vkey() or "KEY"
    is_windows = "Windows" in request.headers.get("User-Agent", "")

    def commands(python: str, programs: str) -> str:
        return (
            f"{python} -m venv verifier\n"
            f'{programs}python -m pip install "{wheel}"\n'
            f'{programs}beforehand verify {bundle} --key "{key}"'
        )

    return [
        Steps("windows", "Windows", commands("py", ".\\verifier\\Scripts\\"), is_windows),
        Steps("unix", "macOS or Linux", commands("python3", "verifier/bin/"), not is_windows),
    ]


@require_safe
def verify(request: HttpRequest) -> HttpResponse:
    return render(request, "public/verify.html", {"steps": steps_to_verify(request, "bundle.zip")})


@require_safe
def wheel(request: HttpRequest, filename: str) -> HttpResponse:
    packed = verifier_wheel()
    if filename != packed.filename:
        raise Http404
    return File(filename, ZIP, packed.content).response()
