"""What every route shares: who is asking, which parameters it takes, and how it says no."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from pydantic import ValidationError
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts import rate_limits
from accounts.tokens import Bearer, find_bearer
from beforehand.api import idempotency
from beforehand.api.bodies import JsonParser
from beforehand.api.idempotency import Unfinished
from beforehand.api.paging import Query
from beforehand.api.problems import Unauthorised, problem, problem_for
from beforehand.reads.records import sound_record
from registry.errors import FieldError, Invalid, NotFound, RegistryError
from registry.permissions import Access, Viewer, access_to, check_may_write
from registry.records.record import Record
from registry.sealing.ahead import one_write

Handler = Callable[..., Any]

_NO_QUERY = Query()


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Bearer] | None:
        header = request.META.get("HTTP_AUTHORIZATION")
        if not header:
            return None
        scheme, _, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorised("Send the token as `Authorization: Bearer TOKEN`.")
        bearer = find_bearer(secret.strip())
        if bearer is None:
            raise Unauthorised("This token is unknown, has expired or was revoked. Make a new one on your dashboard.")
        return bearer.user, bearer


class ApiView(APIView):
    """Each handler is decorated with `operation`, and may use `self.viewer` and `self.query`."""

    authentication_classes = [BearerAuthentication]
    parser_classes: Sequence[Any] = [JsonParser]
    permission_classes = ()  # the registry's actions decide
    renderer_classes = ()  # handlers return finished responses, so there is nothing to negotiate

    viewer: Viewer
    query: Any
    is_dry_run: bool
    preparation: Future[Any] | None = None
    trial_id: str | None  # a handler that creates a trial sets this, so that a replay can check access to it

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        bearer: Any = request.auth
        link_token = request.META.get("HTTP_REVIEWER_LINK") or None
        self.viewer = (
            Viewer(bearer.user, bearer.scope, bearer.trial, link_token) if bearer else Viewer(link_token=link_token)
        )
        self.trial_id = kwargs.get("trial_id")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # A link that hides names does not tell its holder the trial's id, so "-" stands for the link's own trial.
        if kwargs.get("trial_id") == "-" and request.META.get("HTTP_REVIEWER_LINK"):
            kwargs["trial_id"] = None
        return super().dispatch(request, *args, **kwargs)

    def prepared(self) -> Any:
        """Hands over what the route's `prepare` returned, or raises its refusal."""
        preparation, self.preparation = self.preparation, None
        assert preparation is not None
        return preparation.result()

    def access(self) -> Access:
        return access_to(self.trial_id, self.viewer)

    def record(self) -> Record:
        """For reading only."""
        return sound_record(self.request, self.access())

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return HttpResponse(status=204)

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, UnsupportedMediaType):
            return problem(415, f"Send the body with `Content-Type: {self.parser_classes[0].media_type}`.")
        response = problem_for(exc)
        if response is None:
            raise exc
        return response

    def standing(self, trial_id: str | None) -> list[str]:
        """What entitles the caller to see a trial. A stored answer is replayed only while all of it holds."""
        try:
            access = access_to(trial_id, self.viewer)
        except NotFound:
            return []
        return [*access.roles, *([] if access.stub else ["reader"])]


@dataclass(frozen=True)
class Operation:
    summary: str
    answers: Mapping[int, Any]
    body: Any
    form: Any
    example: Any
    query: type[Query]
    writes: bool
    needs_token: bool
    conditional: bool


def operation(
    summary: str,
    *,
    answers: Mapping[int, Any],
    body: Any = None,
    form: Any = None,
    example: Any = None,
    query: type[Query] = Query,
    writes: bool = False,
    needs_token: bool | None = None,
    conditional: bool = False,
    rate: str | None = None,
    prepare: Handler | None = None,
    show: Callable[[ApiView, int], HttpResponse] | None = None,
) -> Callable[[Handler], Handler]:
    """Declares a handler, both to run it and to describe it in the schema. Its docstring is the description.

    `answers` maps each status to a type that pydantic can describe, to a media type (or a tuple of them), or to None.
    `body` (JSON), `form` (multipart) and `example` only describe: the actions validate. `query` is validated here.
    `writes` adds dry runs and Idempotency-Key, and by default needs a token. `conditional` says that the handler
    honours ETags. `rate` names a bucket of `rate_limits`. `prepare` is called like the handler, before a write takes
    any lock, to do the work that needs none: the handler has its answer from `view.prepared()`. `show` makes the
    answer, once the lock is given up, for a handler that returns only `Unfinished(status=...)`.
    """
    token = writes if needs_token is None else needs_token
    bucket = rate or ("write" if writes else None)

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        def handle(view: ApiView, request: Request, **kwargs: Any) -> HttpResponseBase:
            if token and view.viewer.user is None:
                raise Unauthorised("This needs a token. Send it as `Authorization: Bearer TOKEN`.")
            if bucket:
                rate_limits.spend(bucket, request)
            view.query, view.is_dry_run = _read_query(request, query, writes)
            if not writes:
                return handler(view, request, **kwargs)

            def run() -> Any:
                check_may_write(view.viewer)
                return handler(view, request, **kwargs)

            def finish(response: HttpResponseBase) -> HttpResponseBase:
                return show(view, response.status_code) if show and isinstance(response, Unfinished) else response

            # Read now, so that a long body is parsed before any lock is taken.
            if request.data and body is None and form is None:
                raise Invalid("This route takes no body. Send the request without one.")
            if form and not request.data:
                raise Invalid("Attach the file in a multipart field called `file`.", "/file", code="missing")
            key = idempotency.key_of(request)
            with one_write():
                if prepare:
                    view.preparation = _called_now(partial(prepare, view, request, **kwargs))
                try:
                    if view.is_dry_run:
                        return idempotency.dry_run(lambda: finish(run()))
                    return finish(run()) if key is None else idempotency.write_once(view, key, run, finish)
                finally:
                    view.preparation = None  # the view lives on in a cycle, and need not keep a batch there

        handle.operation = Operation(  # type: ignore[attr-defined]
            summary, answers, body, form, example, query, writes, token, conditional
        )
        return handle

    return decorate


def _called_now(prepare: Callable[[], Any]) -> Future[Any]:
    """A refusal waits until the answer is asked for, since a retry is owed its first answer and not a conflict."""
    outcome: Future[Any] = Future()
    try:
        outcome.set_result(prepare())
    except RegistryError as refusal:
        outcome.set_exception(refusal)
    return outcome


def _read_query(request: Request, model: type[Query], writes: bool) -> tuple[Query, bool]:
    if model is Query and not request.META.get("QUERY_STRING"):
        return _NO_QUERY, False
    given, faults = {}, []
    known = [field.alias or name for name, field in model.model_fields.items()] + (["dry_run"] if writes else [])
    for name, values in request.query_params.lists():
        if name not in known:
            faults.append((name, f"is unknown. This route takes {', '.join(known) or 'none'}"))
        elif len(values) > 1:
            faults.append((name, "is given more than once"))
        elif "\0" in values[0]:
            faults.append((name, "holds a NUL character"))
        else:
            given[name] = values[0]
    dry_run = given.pop("dry_run", "false").lower()
    if dry_run not in ("true", "false", "1", "0"):
        faults.append(("dry_run", "must be true or false"))
    try:
        query = model.model_validate(given)
    except ValidationError as error:
        faults += [("".join(map(str, fault["loc"][:1])), f"is wrong. {fault['msg']}") for fault in error.errors()]
    if faults:
        raise Invalid(FieldError("", f"The query parameter `{name[:100]}` {what}.") for name, what in faults)
    return query, dry_run in ("true", "1")
