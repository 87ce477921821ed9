"""Running a campaign to its end: shares, substitutes, open links, and answers that cross."""

from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from benchmarks import attention
from evalhub.judging import counts
from evalhub.judging.analysis import standings
from evalhub.judging.models import Assignment
from evalhub.judging.session import links
from evalhub.judging.setup import services
from tests.service.conftest import GOOD, POOR, submit, with_token
from tests.service.judges import Browser, result, start


def standing(campaign, *fields):
    return [tuple(one[name] for name in fields) for one in standings.overview(campaign)["judges"]]


def judges_of_each_item(campaign):
    counted = Assignment.objects.filter(state="done", kind="first", judge__excluded=False)
    found = Counter(counted.values_list("item", flat=True))
    return {found[item] for item in campaign.items.values_list("pk", flat=True)}


@pytest.mark.parametrize(("names", "per_item"), [("ab", 1), ("abc", 2), ("abcde", 3), ("ab", 2)])
def test_the_first_judge_takes_only_their_share(corpus, names, per_item):
    campaign, *judges = start(corpus, ["da"], names, per_item=per_item, sample=15)
    promised = standing(campaign, "share")
    for judge in judges:
        judge.finish()
    assert standing(campaign, "done") == promised == [(30 * per_item / len(names),)] * len(names)
    assert judges_of_each_item(campaign) == {per_item}


def test_the_manager_sees_who_is_behind_and_can_let_the_others_help(corpus, api):
    campaign, quick, slow, _ = start(corpus, ["da"], "abc", sample=15)
    quick.finish()
    slow.rate()
    found = api.get(f"/api/v1/campaigns/{campaign.pk}/progress/").json()["judges"]
    assert [(x["status"], x["done"], x["share"], bool(x["last_active"])) for x in found] == [
        ("finished", 10, 10, True),
        ("working", 1, 10, True),
        ("not started", 0, 10, False),
    ]
    api.patch(f"/api/v1/campaigns/{campaign.pk}/", {"equal_shares": False}, "application/json")
    quick.look()
    quick.finish()
    assert quick.reply["done"] == 27  # all but one answer, and the two items in others' hands


def test_a_judge_who_is_added_or_removed_midway_changes_the_shares(corpus):
    campaign, first, second = start(corpus, ["da"], "ab", per_item=2, sample=20)
    for _ in range(10):
        first.rate()
    third = Browser(services.add_judge(campaign, "c"))
    for _ in range(5):
        third.rate()
        second.rate()
    services.change_judge(second.judge, active=False)
    for judge in (first, third, first):
        judge.look()
        judge.finish()
    assert judges_of_each_item(campaign) == {2}


def test_a_substitute_gets_an_excluded_judges_work(corpus):
    campaign, careless, careful = start(corpus, ["da"], "ab", per_item=2, sample=5)
    careful.finish()
    for _ in range(7):
        careless.rate()
    services.change_judge(careless.judge, excluded=True)
    assert careless.look().json()["status"] == "finished"
    overview = standings.overview(campaign)
    assert (overview["judgments_done"], overview["judgments_wanted"]) == (10, 20)
    assert "Too few judges" in overview["problems"][0]
    Browser(services.add_judge(campaign, "c")).finish()
    assert judges_of_each_item(campaign) == {2}
    assert standing(campaign, "status") == [("excluded",), ("finished",), ("finished",)]


def test_including_a_judge_again_takes_their_work_out_of_the_pool(corpus):
    campaign, judge = start(corpus, ["da"], sample=5)
    for _ in range(4):
        judge.rate()
    for excluded in (True, True, False):
        services.change_judge(judge.judge, excluded=excluded)
    assert campaign.items.filter(open__gt=0).count() == 6
    judge.look()
    judge.finish()
    assert judges_of_each_item(campaign) == {1}


def test_an_item_that_all_have_skipped_is_named_as_a_problem(corpus):
    campaign, judge = start(corpus, ["da"], sample=1)
    judge.answer(skip=True, comment="no")
    judge.finish()
    assert "none of these judges can give: 1" in standings.overview(campaign)["problems"][0]


def test_the_draft_quotes_the_answers_that_are_then_given(corpus):
    campaign, *judges = start(corpus, ["adequacy", "da"], "ab", checks=10)
    quoted = counts.progress(campaign)["answers_wanted"]
    for judge in judges:
        judge.finish()
    assert counts.judgment_count(campaign) == pytest.approx(quoted, rel=0.02)


def test_the_count_ends_on_its_total_and_leaves_skips_out(corpus):
    _, judge, _ = start(corpus, ["da"], "ab", sample=40, checks=10)
    judge.answer(skip=True, comment="no")
    seen = []
    while judge.item:
        seen.append((judge.item["number"], judge.reply["total"]))
        judge.rate()
    assert [number for number, _ in seen] == list(range(1, len(seen) + 1))
    assert seen[-1] == (len(seen), len(seen)) == (judge.reply["done"],) * 2
    assert all(abs(total - len(seen)) <= 2 for _, total in seen)


def test_an_answer_replaces_only_the_one_that_its_sender_saw(corpus):
    _, judge = start(corpus, ["da"], sample=2)
    judge.answer(sequence=1, scores=[10], saved="")
    assert judge.answer(sequence=1, scores=[10], saved="").status_code == 200
    assert judge.answer(sequence=1, scores=[20], saved="").status_code == 409
    mark = judge.look("?sequence=1").json()["item"]["saved"]
    assert judge.answer(scores=[30], saved=mark).status_code == 200
    assert Assignment.objects.get(sequence=1).scores == [30]


@pytest.mark.parametrize("reason", ["others had finished", "had closed"])
def test_the_judge_and_the_manager_are_told_of_a_late_answer(corpus, pages, reason):
    campaign, sleeper, worker = start(corpus, ["da"], "ab", sample=2)
    if reason == "had closed":
        services.set_state(campaign, "closed")
    else:
        Assignment.objects.update(updated=F("updated") - timedelta(hours=1))
        worker.look()
        worker.finish()
    assert reason in sleeper.rate().json()["notice"]
    assert "1 answer came too late" in pages.get(f"/admin/campaign/{campaign.pk}/").text


def test_a_second_campaign_asks_about_other_segments_unless_it_has_a_seed(corpus):
    submit(corpus, "mt@1", GOOD)

    def sample(name, **seed):
        campaign = services.create_campaign(corpus, name, ["da"], sample=25, **seed)
        return set(campaign.items.values_list("number", flat=True))

    first, second, third = map(sample, "abc")
    assert not first & second
    assert (len(third), len(first | second | third)) == (25, 60)
    assert sample("d", seed=1) == first


def test_the_open_link_is_made_renewed_and_turned_off(corpus, api, cast):
    campaign, _ = start(corpus, ["da"], sample=2)
    path = f"/api/v1/campaigns/{campaign.pk}/"

    def link_after(**change):
        return api.patch(path, change, "application/json").json()["link"]

    first = link_after(open_link=True)
    assert link_after(open_link=True) == first
    for outsider in (with_token(cast.viewer), with_token(cast.owner, read_only=True)):
        assert outsider.get(path).json()["link"] is None
    second = link_after(new_link=True)
    assert [Client().get(link).status_code for link in (first, second)] == [403, 200]
    assert link_after(open_link=False) is None
    assert link_after(open_link=True) not in (first, second)
    assert Client().get(second).status_code == 403


def test_a_guest_comes_back_by_name_but_no_name_opens_an_invited_judges_link(corpus):
    campaign, _ = start(corpus, ["da"], ["invited"], sample=2, open_link=True)

    def join(**form):
        return Client().post(links.open_path(campaign), form)

    own = join(name="Guest One").url
    assert "Is that you?" in join(name=" guest  one").text
    assert join(name="guest one", again="").url == own
    assert "That name is taken" in join(name="Invited", again="").text
    assert "Please give your name" in join(name=" ").text
    assert campaign.judges.count() == 2


def test_random_judges_are_flagged_and_honest_ones_are_not_with_one_judgment_an_item(project):
    """A small run of the benchmark, with room for its chance."""
    flagged = attention.simulate(attention.make_corpus(project, 1440), "adequacy", 1, judges=12)
    assert flagged["random"] >= 10 / 12
    assert flagged["honest"] <= 1 / 12


def test_one_missed_control_raises_no_flag(corpus):
    campaign, judge = start(corpus, ["adequacy"], checks=10)
    while judge.item["translations"][0][1] in GOOD + POOR:
        judge.rate()
    judge.answer(scores=[5])
    [report] = result(campaign, "adequacy")["judges"]
    assert (report["controls"], report["controls_passed"], report["flags"]) == (1, 0, [])


def test_a_judge_who_nearly_always_gives_the_top_score_is_flagged(corpus):
    campaign, judge = start(corpus, ["adequacy"], checks=10)
    for score in [4] + [5] * 39:
        judge.answer(scores=[score])
    assert result(campaign, "adequacy")["judges"][0]["flags"] == ["misses most degraded controls"]


def test_a_slow_judges_count_allows_for_what_the_others_have_taken(corpus):
    _, slow, quick = start(corpus, ["da"], "ab", equal_shares=False)
    quick.finish()
    assert slow.look().json()["total"] == 1


def test_a_judge_who_joins_does_not_open_the_others_shares_of_fluency(corpus):
    campaign, first, _ = start(corpus, ["fluency"], "ab", sample=30)
    for _ in range(20):
        first.rate()
    joined = Browser(services.add_judge(campaign, "c"))
    promised = dict(standing(campaign, "judge", "share"))["c"]
    joined.finish()
    assert joined.reply["done"] == promised


def test_a_refused_action_is_told_on_the_campaigns_own_page(corpus, pages):
    campaign, _ = start(corpus, ["da"])
    reply = pages.post(f"/admin/campaign/{campaign.pk}/", {"name": "A"}, follow=True)
    assert "has a judge &#x27;a&#x27; already" in reply.text and "Personal link" in reply.text
