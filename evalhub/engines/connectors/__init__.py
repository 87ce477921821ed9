"""Each kind of engine, as its own documentation describes it."""

from evalhub.engines.connectors.apy import Apy
from evalhub.engines.connectors.base import Connector
from evalhub.engines.connectors.command import Command
from evalhub.engines.connectors.deepl import DeepL
from evalhub.engines.connectors.libretranslate import LibreTranslate
from evalhub.engines.connectors.openai import OpenAi

CONNECTORS: dict[str, type[Connector]] = {
    "command": Command,
    "apy": Apy,
    "libretranslate": LibreTranslate,
    "deepl": DeepL,
    "openai": OpenAi,
}
