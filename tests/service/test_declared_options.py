"""An option that an operation declares is on its page, its endpoint and its command."""

from argparse import ArgumentParser

import pytest

from evalhub.core.validation import settled
from evalhub.judging.api import NewCampaign
from evalhub.judging.setup.forms import CampaignForm
from evalhub_client.cli.arguments import add_options, values_of
from evalhub_client.operations.judging import CREATE_CAMPAIGN
from evalhub_client.options import Option
from scoring import InputError

BREAKS = Option("break_after", "Items between breaks.", "integer", default=50, low=5)
EXTENDED = [*CREATE_CAMPAIGN, BREAKS]


def test_the_page_offers_and_checks_it(corpus, monkeypatch):
    monkeypatch.setattr(CampaignForm, "options", EXTENDED)
    assert 'name="break_after" value="50"' in str(CampaignForm(corpus)["break_after"])
    assert (
        "greater than or equal to 5"
        in CampaignForm(corpus, {"break_after": 4}).errors["break_after"][0]
    )


def test_the_endpoint_takes_and_checks_it(monkeypatch):
    monkeypatch.setattr(NewCampaign, "options", EXTENDED)
    sent = NewCampaign(data={"break_after": 4})
    assert not sent.is_valid() and "greater than or equal to 5" in sent.errors["break_after"][0]


def test_the_command_takes_it():
    parser = ArgumentParser()
    add_options(parser, EXTENDED)
    arguments = parser.parse_args(
        ["name", "--criterion", "da", "--break-after", "7", "--first-come"]
    )
    given = {
        name: value for name, value in values_of(arguments, EXTENDED).items() if value is not None
    }
    assert given == {"name": "name", "criteria": ["da"], "break_after": 7, "equal_shares": False}


def test_the_service_gets_its_default_and_its_check():
    assert settled(EXTENDED, {})["break_after"] == 50
    with pytest.raises(InputError, match="Break after must be 5 or more"):
        settled(EXTENDED, {"break_after": 4})
