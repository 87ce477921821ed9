from typing import Any

from rest_framework import exceptions, parsers


class JSONParser(parsers.JSONParser):
    """DRF's own takes JSON that is nested too deeply for a fault of the server."""

    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().parse(*arguments, **options)
        except RecursionError as error:
            raise exceptions.ParseError("The JSON is nested too deeply.") from error
