"""Prints the workbook on standard input as JSON: each sheet's name, then its rows.

It runs as a process of its own, under a cap on memory: the library holds a sheet as a full grid,
and a few bytes can describe an enormous one.
"""

import datetime
import json
import resource
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook, SheetVisibleEnum


def as_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # a spreadsheet's own precision
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


if __name__ == "__main__":
    with suppress(ValueError, OSError):  # a lower cap is in force already
        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
    workbook = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    for about in workbook.sheets_metadata:
        sheet = workbook.get_sheet_by_name(about.name)
        if about.visible == SheetVisibleEnum.Visible and sheet.start:
            print(json.dumps(about.name))
            for cells in sheet.iter_rows():
                print(json.dumps([as_text(cell) for cell in cells]))
