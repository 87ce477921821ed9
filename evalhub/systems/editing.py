"""Corrections to systems and versions. They hold on every corpus."""

from typing import Any

from django.db import transaction

from evalhub.core.edits import edit
from evalhub.systems import order
from evalhub.systems.models import Version


@transaction.atomic
def edit_version(version: Version, **wanted: Any) -> list[str]:
    """Its label, date, note or metadata, or `after`, the version that it follows."""
    changed = edit(version, **{name: value for name, value in wanted.items() if name != "after"})
    if "date" in changed:
        version.ordered_by = Version.OrderedBy.DATE
        version.save(update_fields=["ordered_by"])
    if "date" in changed or "label" in changed:
        order.place(version)
    if "after" in wanted and wanted["after"] != order.previous(version):
        order.move(version, wanted["after"])
        changed.append("order")
    return changed
