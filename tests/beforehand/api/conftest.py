import re
import shutil
import subprocess
from functools import cache

import jsonschema_rs
import orjson
import pytest
from django.test import Client
from django.urls import resolve

from accounts.tokens import issue_token
from beforehand.api import schema
from tests.servers import CHECKOUT, installation

ROOT = "/api/v1/"


@cache
def openapi():
    return orjson.loads(schema.schema_bytes())


@cache
def validator(route, method, status):
    described = openapi()["paths"][route][method]["responses"][str(status)]
    if "$ref" in described:
        described = openapi()["components"]["responses"][described["$ref"].rpartition("/")[2]]
    [content] = described["content"].values()
    return jsonschema_rs.Draft202012Validator({**content["schema"], "components": openapi()["components"]})


class Api:
    """A client that holds every JSON answer to the schema."""

    def __init__(self, viewer=None, **limits):
        self.headers = {}
        if viewer and viewer.user:
            self.headers["Authorization"] = f"Bearer {issue_token(viewer.user, name='Test', **limits)}"
        elif viewer and viewer.link_token:
            self.headers["Reviewer-Link"] = viewer.link_token

    def call(self, method, path, body=None, *, status=None, form=None, **headers):
        address = path if "://" in path else ROOT + path
        headers = self.headers | {name.replace("_", "-"): value for name, value in headers.items()}
        if form:
            response = Client().post(address, form, headers=headers)
        else:
            content = b"" if body is None else orjson.dumps(body)
            response = Client().generic(method.upper(), address, content, "application/json", headers=headers)
        assert response.status_code == status if status else response.status_code < 400, response.content
        if response.get("Content-Type", "").endswith("json"):
            response.data = orjson.loads(response.getvalue())
            route = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", resolve(response.request["PATH_INFO"]).route)
            validator(f"/{route}", method, response.status_code).validate(response.data)
        return response

    def get(self, path, **options):
        return self.call("get", path, **options)

    def post(self, path, body=None, **options):
        return self.call("post", path, body, **options)

    def patch(self, path, body, **options):
        return self.call("patch", path, body, **options)

    def delete(self, path, **options):
        return self.call("delete", path, **options)

    def every(self, path):
        rows = []
        while path:
            page = self.get(path).data
            rows += page["results"]
            path = page["next"]
        return rows


@pytest.fixture
def api_for(db):
    return Api


@pytest.fixture
def api(owner):
    return Api(owner)


@pytest.fixture
def anyone(db):
    return Api()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A real server, which its tests share."""
    with installation(tmp_path_factory.mktemp("api"), RATE_LIMITS="off") as site:
        site.server, site.secret = site.serve(), site.token()
        yield site


@pytest.fixture(scope="session")
def http(site):
    with site.server.client(site.secret) as client:
        client.base_url = site.server.url + ROOT
        yield client


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    """A library that holds the R package."""
    wanted = "c('curl', 'jsonlite', 'emmeans', 'MASS', 'sandwich', 'survival')"
    if (
        not shutil.which("R")
        or subprocess.run(["Rscript", "-e", f"lapply({wanted}, find.package)"], capture_output=True).returncode
    ):
        pytest.skip(f"R, or one of {wanted}, is not installed")
    library = tmp_path_factory.mktemp("r")
    install = ["R", "CMD", "INSTALL", "--no-docs", "--no-byte-compile", "--no-test-load"]
    subprocess.run([*install, f"--library={library}", CHECKOUT / "clients/r"], capture_output=True, check=True)
    return library
