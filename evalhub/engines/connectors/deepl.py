import langcodes

from evalhub.engines.connectors.base import HttpConnector
from evalhub.engines.languages import DEEPL
from evalhub.outbound import http
from scoring import InputError


class DeepL(HttpConnector):
    """A request holds 50 texts and 128 KiB at most."""

    batch_texts = 50
    at_once = 2

    def source_code(self, language: langcodes.Language) -> str:
        return DEEPL.source(language)

    def target_code(self, language: langcodes.Language) -> str:
        return DEEPL.target(language)

    def address(self) -> str:
        host = "api-free.deepl.com" if self.key.endswith(":fx") else "api.deepl.com"
        return self.engine.url or f"https://{host}"

    def translate(self, texts: list[str]) -> list[str]:
        source = self.source.partition("-")[0]  # only a target may name a variety
        body = {"text": texts, "source_lang": source.upper(), "target_lang": self.target.upper()}
        headers = {"Authorization": f"DeepL-Auth-Key {self.key}"}
        answer = self.post("/v2/translate", headers, json=body)
        return [one["text"] for one in answer["translations"]]

    def check_refusal(self, reply: http.Reply, excerpt: str) -> None:
        if reply.status == 456:
            raise InputError("DeepL's quota of characters is used up.")
