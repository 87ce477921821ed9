from typing import Any

from drf_spectacular.plumbing import resolve_type_hint
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.comparing import gate, results, segments
from evalhub.comparing.texts import pair_named
from evalhub.core.declared_fields import Declared
from evalhub.core.rest import ScopedView, paged, validated
from evalhub.corpora.models import Corpus
from evalhub_client.operations.results import PAIR
from scoring.checks.faults import FAULTS


class PairQuery(Declared):
    options = PAIR


class ComparisonQuery(PairQuery):
    fail_if_worse = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=[],
        help_text="Metrics or criteria, for which `failures` then has a sentence if they fell.",
    )


class GatedComparison(results.Comparison):
    failures: list[str]
    check_labels: dict[str, str]


class ChangesQuery(PairQuery):
    show = serializers.ChoiceField(segments.CHOICES["show"], default="changed")
    search = serializers.CharField(default="")
    domain = serializers.CharField(default="")
    document = serializers.CharField(default="")
    length = serializers.ChoiceField(segments.CHOICES["length"], required=False)
    frequency = serializers.ChoiceField(segments.CHOICES["frequency"], required=False)
    page = serializers.IntegerField(required=False)
    page_size = serializers.IntegerField(required=False)


class ComparisonViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = Corpus.objects.all()
    filter_backends: list[Any] = []

    @extend_schema(
        parameters=[ComparisonQuery], responses={200: resolve_type_hint(GatedComparison)}
    )
    @action(detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        corpus = self.get_object()
        query = validated(ComparisonQuery, request)
        measures = query.pop("fail_if_worse")
        found = results.compare(pair_named(corpus, **query))
        failures = list(gate.failures(found, measures))
        return Response({**found, "failures": failures, "check_labels": FAULTS})

    @extend_schema(parameters=[ChangesQuery], responses={200: paged(segments.ChangedSegment)})
    @action(detail=True)
    def changes(self, request: Request, pk: str) -> Response:
        """The segments that changed, worst first."""
        corpus = self.get_object()
        query = validated(ChangesQuery, request)
        pair = pair_named(corpus, query["old"], query["new"], query.get("metric", ""))
        numbers: Any = segments.matching(pair, segments.Filter.of(query))
        return self.get_paginated_response(
            segments.described(pair, self.paginate_queryset(numbers) or [])
        )
