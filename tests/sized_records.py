"""A team's records at a chosen size, and every address that can be read about them."""

import re
from dataclasses import dataclass

from django.contrib.admindocs.views import extract_views_from_urlpatterns
from django.test import Client
from django.urls import get_resolver

from accounts.tokens import issue_token
from registry.actions.drafting import save_hypothesis
from registry.actions.files import add_file
from registry.actions.results import submit_results
from registry.actions.sealing import seal_trial
from tests import factories

_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
_COSTS = {"action": "Start phase III", "false_positive_cost": 4, "false_negative_cost": 1}


@dataclass
class Site:
    client: Client
    email: str
    token: str
    values: dict[str, object]

    def address(self, route):
        return _PARAMETER.sub(lambda match: str(self.values.get(match[1], 0)), route)

    def get(self, route):
        """The response, read to its end."""
        response = self.client.get(self.address(route), headers={"Authorization": f"Bearer {self.token}"})
        response.getvalue()
        return response


def routes():
    """Ours, that is: allauth's own pages show no rows of a record."""
    found = extract_views_from_urlpatterns(get_resolver().url_patterns)
    return [f"/{route}" for view, route, *_ in found if not view.__module__.startswith("allauth")]


def build(name, *, hypotheses, amendments, others):
    """One reported trial, with `others` more each of members, reviewer links, tokens and sibling records."""
    owner = factories.person(name)
    keys = [f"H{number}" for number in range(1, hypotheses + 1)]
    plan = (factories.hypothesis(key, consequences=_COSTS) for key in keys)
    cites = {"outside_ids": [f"REGISTRY-{name}"]}
    trial = factories.draft(owner, *plan, **cites)
    file = add_file(trial_id=trial, fields={"name": "protocol.txt", "kind": "protocol"}, content=b"Plan", by=owner)
    seal_trial(trial_id=trial, fields={"data_seen": "none"}, by=owner)
    for number in range(amendments):
        factories.amend(trial, owner, {"key": keys[number % hypotheses], "prior": 0.31 + number / 1000})
    for number in range(others):
        factories.member(trial, owner, "editor", factories.person(f"{name}-{number}"))
        factories.reviewer(trial, owner)
        factories.sealed(owner, **cites)
        issue_token(owner.user, name=f"Pipeline {number}")
    results = [factories.result(key, estimate=0.8 - index / 10_000, se=0.1) for index, key in enumerate(keys[:-1])]
    submit_results(trial_id=trial, results=results, by=owner)
    save_hypothesis(trial_id=trial, fields={"key": "H1", "prior": 0.9}, by=owner)

    client = Client(HTTP_HOST="127.0.0.1")
    client.force_login(owner.user)
    values = {"trial_id": trial, "token": factories.reviewer(trial, owner).link_token, "sha256": file["sha256"]}
    values |= {"key": "H1", "hypothesis": "H1", "number": 1, "name": "priors", "style": "bibtex"}
    return Site(client, owner.user.email, issue_token(owner.user, name="Reader"), values)
