from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Project
from evalhub.core.declared_fields import Declared
from evalhub.core.rest import EditableField, ScopedView, validated
from evalhub.corpora.models import Corpus
from evalhub.engines import services
from evalhub.engines.models import Engine
from evalhub.jobs.api import JobSerializer, accepted
from evalhub.rankers.models import Ranker
from evalhub.systems.models import Submission
from evalhub_client.operations.engines import RUN


class EngineSerializer(serializers.ModelSerializer):
    system = serializers.CharField(read_only=True)
    key = serializers.CharField(write_only=True, required=False, help_text="Never shown again.")
    has_key = serializers.SerializerMethodField()

    class Meta:
        model = Engine
        fields = ["id", "system", *services.SETTINGS, "key", "has_key"]

    def get_has_key(self, engine: Engine) -> bool:
        return bool(engine.sealed_key)


class NewEngineSerializer(EngineSerializer):
    project = EditableField(queryset=Project.objects.all(), write_only=True)
    system = serializers.CharField(help_text="Its name. The system is made if it is new.")

    class Meta(EngineSerializer.Meta):
        fields = [*EngineSerializer.Meta.fields, "project"]


class RunOptions(Declared):
    options = RUN


class Translate(RunOptions):
    corpus = EditableField(queryset=Corpus.objects.all())


class TranslateBack(RunOptions):
    submission = EditableField(queryset=Submission.objects.all())


class TestEngine(serializers.Serializer):
    corpus = EditableField(
        queryset=Corpus.objects.all(), required=False, help_text="Needed if there are several."
    )


class EngineViewSet(ScopedView, viewsets.ModelViewSet):
    queryset = Engine.objects.select_related("system")
    filterset_fields = ["system__project", "kind"]

    def get_serializer_class(self) -> Any:
        return NewEngineSerializer if self.action == "create" else EngineSerializer

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = services.add_engine(**serializer.validated_data)

    def perform_update(self, serializer: Any) -> None:
        system = serializer.instance.system
        changes = serializer.validated_data
        serializer.instance = services.set_engine(system.project, system.name, **changes)

    @extend_schema(request=Translate, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def translate(self, request: Request, pk: str) -> Response:
        """Translate a corpus, and make a version if the output has changed."""
        return accepted(services.translate(self.get_object(), **validated(Translate, request)))

    @extend_schema(request=TranslateBack, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], url_path="translate-back")
    def translate_back(self, request: Request, pk: str) -> Response:
        """Make a version's back-translation, for rankers."""
        engine = self.get_object()
        options = validated(TranslateBack, request)
        output = options.pop("submission")
        return accepted(services.translate(engine, output.corpus, output, **options))

    @extend_schema(request=TestEngine, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Translate a corpus's first texts and store nothing. The job's reason has the result."""
        return accepted(services.try_out(self.get_object(), **validated(TestEngine, request)))


class LackingInputs(serializers.Serializer):
    submission = EditableField(queryset=Submission.objects.all())


class RankerInputsViewSet(ScopedView, viewsets.GenericViewSet):
    queryset = Ranker.objects.all()
    filter_backends: list[Any] = []
    pagination_class = None

    @extend_schema(request=LackingInputs, responses={202: JobSerializer(many=True)})
    @action(detail=True, methods=["post"], url_path="fetch-inputs")
    def fetch(self, request: Request, pk: str) -> Response:
        """Ask engines for the pseudo-references and back-translation that a version lacks."""
        return accepted(services.supply(self.get_object(), **validated(LackingInputs, request)))
