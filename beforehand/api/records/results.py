from django.http import HttpResponse, HttpResponseBase
from rest_framework.request import Request

from beforehand.api.base import ApiView, operation
from beforehand.api.bodies import answer, answer_list
from beforehand.api.paging import Page, PageQuery, page_of
from beforehand.api.records import examples, shapes
from beforehand.api.records.conditions import if_unchanged
from registry.actions.results import PreparedResults, prepare_results, store_results
from registry.inputs.result import ResultInput
from reports.exports.record_json import result_json


class Results(ApiView):
    tag = "results"

    @operation("List results", query=PageQuery, answers={200: Page[shapes.Result]})
    def get(self, request: Request, trial_id: str) -> HttpResponse:
        """Every look and correction that you may see, oldest first."""
        return page_of(request, self.query, self.record().results, lambda pair: result_json(*pair))

    def prepare(self, request: Request, trial_id: str) -> PreparedResults:
        return prepare_results(trial_id=trial_id, results=request.data, by=self.viewer)

    @operation(
        "Submit results",
        body=ResultInput | list[ResultInput],
        example=examples.RESULT,
        answers={201: shapes.Result | list[shapes.Result]},
        writes=True,
        conditional=True,
        prepare=prepare,
    )
    def post(self, request: Request, trial_id: str) -> HttpResponseBase:
        """One result or a list, all or nothing. The answer has the same shape, with each result's assessment."""
        with if_unchanged(self):
            stored = store_results(self.prepared())
        shown = (result_json(result, hypothesis) for hypothesis, result in stored)
        return answer_list(shown, len(stored), 201) if isinstance(request.data, list) else answer(next(shown), 201)
