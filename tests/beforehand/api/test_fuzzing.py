"""Every route, with generated input, on real records. BEFOREHAND_TEST_EXAMPLES=100 makes a long run."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from beforehand.api.records import examples
from tests.factories import hypothesis

EXAMPLES = int(os.environ.get("BEFOREHAND_TEST_EXAMPLES", 3))
CONFORMANCE = [
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def real_ids(http):
    """A sealed trial with a result and an amendment under way, and a draft."""

    def post(path, body=None, **options):
        return http.post(path, json=body, **options).raise_for_status().json()

    exact = hypothesis("H2", effect_prior=[{"mean": -0.22, "sd": 0.15}], worthwhile=0.9)
    plan = examples.TRIAL | {"hypotheses": [examples.HYPOTHESIS, exact]}
    draft, sealed = (post("trials/", plan)["id"] for _ in range(2))
    trial = f"trials/{sealed}/"
    post(trial + "seal/", {"data_seen": "none"})
    post(trial + "results/", examples.RESULT | {"hypothesis": "H2"})
    post(trial + "draft/hypotheses/", hypothesis("H3"))
    experts = post(trial + "draft/hypotheses/H3/panel/", examples.PANEL)
    post(f"panel/{experts[0]['token']}/", {"prior": 0.2, "reason": "Experience"})
    return {
        "draft": draft,
        "trial_id": sealed,
        "key": "H3",
        "hypothesis": "H2",
        "name": "priors",
        "number": 1,
        "seat": experts[1]["id"],
        "token": experts[0]["token"],
        "sha256": post(trial + "draft/files/", data={"kind": "protocol"}, files={"file": b"words"})["sha256"],
        "member_id": http.get(trial + "members/").json()["results"][0]["id"],
        "invitation_id": post(trial + "members/", {"email": "new@example.org", "role": "editor"})["id"],
        "link_id": post(trial + "reviewer-links/", {})["id"],
    }


def snapshot(http, real_ids):
    parts = ("export.jsonl", "draft/", "draft/hypotheses/H3/panel/", "members/", "invitations/", "reviewer-links/")
    routes = ["me/trials/", "log/leaves.txt", *(f"trials/{real_ids['trial_id']}/{part}" for part in parts)]
    return [http.get(route).raise_for_status().content for route in routes]


def test_no_route_fails_or_departs_from_the_schema(site, http, real_ids):
    schema = schemathesis.openapi.from_dict(http.get("schema/").json())
    failures, served, before = [], set(), snapshot(http, real_ids)
    operations = [each.ok() for each in schema.get_all_operations()]
    for operation in operations:
        try:
            if fuzz(operation, site, real_ids):
                served.add(operation.label)
        except (AssertionError, BaseExceptionGroup) as failure:
            failures.append(f"{operation.label}: {failure}")
    assert not failures, "\n\n".join([*failures, site.server.output()[-5000:]])
    assert snapshot(http, real_ids) == before, "A dry run stored something"
    # Otherwise the run would have tested refusals alone.
    assert len(served) > 0.75 * len(operations), {operation.label for operation in operations} - served


def fuzz(operation, site, real_ids):
    """Whether any request was served."""
    described, statuses = operation.definition.raw, []
    example = described.get("requestBody", {}).get("content", {}).get("application/json", {}).get("example")
    path = {each["name"]: real_ids[each["name"]] for each in described["parameters"] if each["in"] == "path"}
    if described["summary"] in ("Seal a trial", "Change an unsealed trial", "Delete an unsealed trial"):
        path["trial_id"] = real_ids["draft"]
    # A dry run does all the work of a write, and leaves the records as the next request needs them.
    dry_run = {"dry_run": "true"} if any(each["name"] == "dry_run" for each in described["parameters"]) else {}

    def send(case):
        case.query = (case.query or {}) | dry_run
        response = case.call(base_url=site.server.url, headers={"Authorization": f"Bearer {site.secret}"})
        # No registry of trials can be reached from a test, and the schema allows for that.
        is_offline = response.status_code == 503 and "clinicaltrials-gov" in operation.path
        case.validate_response(response, checks=CONFORMANCE if is_offline else [not_a_server_error, *CONFORMANCE])
        statuses.append(response.status_code)

    send(
        operation.Case(
            path_parameters=path, **({"body": example, "media_type": "application/json"} if example is not None else {})
        )
    )

    @seed(EXAMPLES)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]), data=st.data())
    def generate(case, data):
        if not data.draw(st.sampled_from([False] * 7 + [True]), label="with made-up ids and headers"):
            case.path_parameters, case.headers = path, {}
        send(case)
        # Few generated bodies are sound throughout, so each field is also tried in one that is.
        if isinstance(example, dict) and isinstance(case.body, dict):
            for name, value in list(case.body.items()):
                send(operation.Case(path_parameters=path, body=example | {name: value}, media_type="application/json"))

    generate()
    return min(statuses) < 300
