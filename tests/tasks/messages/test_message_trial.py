from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from stillhere.tasks.advising.outbox import Outbox
from stillhere.tasks.advising.store import Store
from stillhere.tasks.messages import trial
from stillhere.tasks.settings.messages import MessageSettings
from stillhere.tasks.simulation import TINY, responses
from stillhere.tasks.simulation.world import World
from support.messages import LIKELY_TO_MISS, SENDING, a_class, chosen, hand_in, night
from support.outreach import SUNDAY, add_activity, after
from support.report import night as report

STUDENTS = [f"s{n:03}" for n in range(120)]


def test_each_message_is_drawn_afresh_and_the_wording_apart_from_the_arm(tmp_path):
    (tmp_path / "gone_quiet.b.txt").touch()
    days = [SUNDAY + timedelta(7 * week) for week in range(40)]
    rows = pl.DataFrame({"as_of": days}).join(pl.DataFrame({"student_id": STUDENTS}), how="cross")
    settings = MessageSettings(holdout_share=0.25, templates=tmp_path)
    drawn = trial.with_arms(rows.with_columns(kind=pl.lit("gone quiet")), settings)
    shares = drawn.group_by("wording").agg(pl.len(), pl.mean("is_held_out"))
    assert shares["len"].to_list() == pytest.approx([2400, 2400], abs=120)
    assert shares["is_held_out"].to_list() == pytest.approx([0.25, 0.25], abs=0.03)
    assert drawn.group_by("student_id").agg(pl.n_unique("is_held_out"))["is_held_out"].min() == 2
    other = trial.with_arms(rows.with_columns(kind=pl.lit("never began")), settings)
    assert other["wording"].null_count() == len(other)


@pytest.mark.parametrize("is_sent", [True, False])
def test_the_effect_is_of_the_week_after_and_only_of_nights_that_went_out(tmp_path, is_sent):
    (tmp_path / "deadline_near.b.txt").touch()
    toml = SENDING.format('holdout_share = 0.4\nmax_share = 1\ntemplates = "."')
    ctx = a_class(tmp_path, STUDENTS, toml)
    night(ctx, 0, dict.fromkeys(STUDENTS, LIKELY_TO_MISS))
    states, wordings = chosen(ctx, 0, "state"), chosen(ctx, 0, "wording")
    treated = [each for each in STUDENTS if states[each] == "ready"]
    box = Outbox(Store(ctx.settings.web_store))
    assert set(box.states(after(0))) == set(treated)
    for each in treated if is_sent else ():
        box.take(after(0), each, "sent")
    # Only wording b works. Everyone else is a day too late, and was last there on the night itself.
    heeded = [each for each in treated if wordings[each] == "b"]
    hand_in(ctx, "next", heeded, 7)
    hand_in(ctx, "next", set(STUDENTS) - set(heeded), 8)
    add_activity(ctx, [(each, "A", day) for each in STUDENTS for day in (0, 8)])
    assert trial.evaluate(ctx, after(6)).is_empty()
    night(ctx, 9, {})
    effects = ctx.db.connection.table("published.message_effects").pl()
    evidence = (report(ctx, after(9)) / "evidence.html").read_text()
    assert ("The effect of messages is unknown" in evidence) != is_sent
    assert ("Wording b raised handing in, compared with a." in evidence) == is_sent
    if not is_sent:
        assert effects.is_empty()
        return
    handing_in = effects.filter(outcome="handed_in")
    assert dict(handing_in.select("comparison", "effect").rows()) == pytest.approx(
        {
            "a message against none": len(heeded) / len(treated),
            "wording a against none": 0,
            "wording b against none": 1,
            "wording b against a": 1,
        }
    )
    assert handing_in["verdict"][-1] == "Wording b raised handing in, compared with a."
    assert effects.filter(outcome="returned")["verdict"].str.contains("unknown").all()


def test_intervals_cover_a_known_effect_though_each_student_has_many_messages():
    """Students respond alike every time, so intervals that took messages singly would be narrow."""
    rng, share, covered = np.random.default_rng(0), 0.5, []
    pool = responses.reminders(World.draw(TINY)).with_columns(kind=pl.lit("deadline near"))
    truth = share * (1 - pool["handed_in"].mean())
    for number in range(200):
        drawn = pool["student_id"].unique().sort().sample(80, with_replacement=True, seed=number)
        students = drawn.to_frame().with_row_index("new").join(pool, "student_id")
        students = students.with_columns(student_id="new", person_id="new")
        arms = trial.with_arms(students, MessageSettings(holdout_share=0.3, trial_name=f"{number}"))
        effects = trial.measure(responses.heeded(rng, arms, share))
        low, high = effects.filter(outcome="handed_in").select("low", "high").row(0)
        covered.append(low < truth < high)
    assert 0.91 <= np.mean(covered) <= 0.99
