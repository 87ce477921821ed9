import langcodes

from evalhub.engines.connectors.base import HttpConnector, TooMany
from evalhub.engines.languages import LIBRETRANSLATE
from evalhub.outbound import http


class LibreTranslate(HttpConnector):
    """Each server sets its own limits, and counts every text of a batch as a request."""

    batch_texts = 25

    def source_code(self, language: langcodes.Language) -> str:
        return LIBRETRANSLATE.source(language)

    def target_code(self, language: langcodes.Language) -> str:
        return LIBRETRANSLATE.target(language)

    def translate(self, texts: list[str]) -> list[str]:
        body = {"q": texts, "source": self.source, "target": self.target, "format": "text"}
        body |= {"api_key": self.key} if self.key else {}
        return self.post("/translate", json=body)["translatedText"]

    def check_refusal(self, reply: http.Reply, excerpt: str) -> None:
        if reply.status == 400 and "exceeds text limit" in reply.text:
            raise TooMany(f"it is too long for the engine: {excerpt}")
        if reply.status == 429:  # its limits are by the minute, and it bans those who insist
            raise http.Unavailable(
                f"LibreTranslate answered 429: {excerpt}", reply.retry_after or 60
            )
