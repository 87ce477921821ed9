"""schemathesis against our own OpenAPI schema. No worker runs, so no job reaches an address.

EVALHUB_TEST_EXAMPLES makes the run longer.
"""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks
from schemathesis.core.failures import FailureGroup

from evalhub.accounts import services as accounts
from tests.service.everything import SECRET, add_everything

EXAMPLES = int(os.environ.get("EVALHUB_TEST_EXAMPLES", 2))
CHECKS = [
    checks.not_a_server_error,
    checks.response_schema_conformance,
    checks.content_type_conformance,
]


@pytest.fixture
def schema():
    for signal in (request_started, request_finished):  # or the test's transaction would be closed
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/schema/?format=json", get_wsgi_application())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def aim_at_real_rows(case, ids):
    """Random ids would only ever find nothing."""
    by_name = {model._meta.model_name: pk for model, pk in ids.items()} | {
        "old": SECRET,
        "new": SECRET,
    }
    if "id" in (case.path_parameters or {}):
        case.path_parameters["id"] = ids[resolve(case.path.format(id=1)).func.cls.queryset.model]
    for part in (case.body, case.query):
        if isinstance(part, dict):
            part |= {
                name: by_name[name] for name in part.keys() & by_name.keys() - {"system", "user"}
            }


@pytest.mark.parametrize("half", [0, 1])
def test_no_request_breaks_the_server_or_the_schema(schema, project, cast, half):
    ids, statuses, failures = add_everything(project, cast), [], []
    headers = {"Authorization": f"Bearer {accounts.create_token(cast.administrator, 'fuzz')[1]}"}
    quiet = {"phases": [Phase.generate], "suppress_health_check": list(HealthCheck)}

    for result in list(schema.get_all_operations())[half::2]:
        operation = result.ok()

        @settings(max_examples=EXAMPLES, **quiet)
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
        def attempt(case):
            aim_at_real_rows(case, ids)
            with transaction.atomic():
                statuses.append(case.call_and_validate(headers=headers, checks=CHECKS).status_code)
                transaction.set_rollback(True)

        try:
            attempt()
        except FailureGroup as group:
            failures.append(group.message)
    assert not failures, "\n".join(failures)
    assert statuses.count(200) > 20
