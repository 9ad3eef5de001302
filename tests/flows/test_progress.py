from types import SimpleNamespace

import pytest

from stillhere.flows import orchestration, progress
from stillhere.flows.progress import Tracker


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


def test_the_time_left_follows_the_pace_of_the_outermost_loop(clock):
    told = []
    track = Tracker(lambda pace: told.append(f"{pace.label}: {pace}"))
    for _ in track(range(4), "Dates"):
        for _ in track(range(2), "Fits"):
            clock.seconds += 30
    assert told == [
        "Dates: 25%, about 3 min left",
        "Dates: 50%, about 2 min left",
        "Dates: 75%, about 60 s left",
        "Dates: done",
    ]


def test_one_long_item_shows_how_far_it_has_got_and_admits_to_being_late(clock):
    paces = []
    track = Tracker(paces.append)
    for _ in track(["a set"], "Dates", least=1):
        clock.seconds += 10
        track.partway(0.25)
        assert str(paces[0]) == "25%, about 30 s left"
        clock.seconds += 40
        assert str(paces[0]) == "25%, and taking longer than expected"
    assert str(paces[0]) == "done"


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_is_shown_the_bar(clock, monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(progress, "_watched", lambda: is_terminal)
    monkeypatch.setattr(progress, "_STDERR", progress.Console(stderr=True, force_terminal=True))
    assert list(Tracker()("abc", "Dates")) == ["a", "b", "c"]
    assert ("working out the time left" in capsys.readouterr().err) == is_terminal


def test_prefect_gets_one_bar_for_a_long_loop_and_none_for_a_short_one(clock, monkeypatch):
    sent = []
    monkeypatch.setattr(orchestration.FlowRunContext, "get", lambda: True)
    monkeypatch.setattr(
        orchestration,
        "create_progress_artifact",
        lambda *a, **k: sent.append((*a, *k.values())) or 7,
    )
    monkeypatch.setattr(orchestration, "update_progress_artifact", lambda *a: sent.append(a) or 7)
    track = Tracker(orchestration.ProgressBar())
    for seconds in (0.1, 3):
        for _ in track(range(5), "Dates"):
            clock.seconds += seconds
    assert sent == [
        (40, "Dates: 40%, about 9 s left"),
        (7, 80, "Dates: 80%, about 3 s left"),
        (7, 100, "Dates: done"),
    ]
