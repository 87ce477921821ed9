from rest_framework import mixins, serializers, viewsets

from evalhub.accounts.rest import ScopedView
from evalhub.corpora.models import Corpus


class CorpusSerializer(serializers.ModelSerializer):
    references: serializers.Field = serializers.SlugRelatedField("name", many=True, read_only=True)
    domains = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Corpus
        editable = ["description", "tokeniser", "lowercase", "normalise"]
        read_only_fields = [
            "id",
            "project",
            "name",
            "source_language",
            "target_language",
            "segment_count",
            "document_count",
            "documents_marked",
            "has_source",
            "has_references",
            "fingerprint",
            "created",
        ]
        fields = [*read_only_fields, "references", "domains", *editable]


class CorpusViewSet(
    ScopedView, mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    queryset = Corpus.objects.prefetch_related("references")
    serializer_class = CorpusSerializer
    filterset_fields = ["project", "name", "source_language", "target_language"]
