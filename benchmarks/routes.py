"""An address for every route, so that a new one is timed and tested with no change."""

import re
from collections.abc import Iterator

from django.urls import URLPattern, URLResolver, get_resolver, reverse

NO_ROW = {"number": 1, "app_label": "corpora", "content_type_id": 1}
NO_ROW |= {"key": "forged", "uidb64": "MQ", "token": "forged"}


def routes(resolver: URLResolver | None = None, namespace: str = "") -> Iterator[tuple]:
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry, f"{entry.namespace}:" if entry.namespace else namespace)
        elif entry.name:
            yield namespace + entry.name, entry


def address(name: str, entry: URLPattern, ids: dict[str, int], old: str, new: str) -> str:
    """`ids` has a row of each model, by its name. `old` and `new` are versions to compare."""
    view = getattr(entry.callback, "cls", None)
    model = getattr(getattr(view, "queryset", None), "model", None)
    model = model or getattr(getattr(entry.callback, "model_admin", None), "model", None)
    own = dict.fromkeys(["pk", "object_id", "id"], ids[model._meta.model_name if model else "user"])
    known = ids | own | NO_ROW
    path = reverse(name, kwargs={key: known[key] for key in entry.pattern.regex.groupindex})
    if "comparing" in name:
        return f"{path}?old={old}&new={new}"
    if name in ("history", "system-results-history", "new-campaign"):
        return f"{path}?corpus={ids['corpus']}"
    return f"{path}?project={ids['project']}" if re.match("new-|invite", name) else path


def first_rows() -> dict[str, int]:
    from django.apps import apps

    models = [model for model in apps.get_models() if model._meta.pk.name == "id"]
    rows = {
        m._meta.model_name: m._default_manager.order_by("pk").values_list("pk", flat=True)
        for m in models
    }
    return {name: next(iter(ids[:1]), 0) for name, ids in rows.items()}
