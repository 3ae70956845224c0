"""What keeps large uploads quick and bounded, shown on small ones with the limits lowered."""

import io
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.progress import reporting_to
from ppc_core.readers import column_types, draw_tables, files, grid, r_data
from ppc_core.readers.files import File
from ppc_core.scenarios import reading, sources, workspace
from ppc_core.scenarios import visit as visit_module
from ppc_core.scenarios.cache import MOST_READINGS, Cache
from ppc_core.scenarios.fields import FORMULA
from ppc_core.scenarios.sources import TableFile
from ppc_core.scenarios.study_sources import StudyFile
from ppc_core.scenarios.visit import Visit
from ppc_core.scenarios.workload import CACHE
from ppc_core.scenarios.workspace import Step, Workspace, Workspaces


def numbers(seed=0, rows=2000):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 5)), columns=list("yabcd"))


def upload(seed=0, name="big.csv"):
    return File(name, numbers(seed).to_csv(index=False, float_format="%+.6f").encode())


SIZE = len(upload().content)


def test_a_table_in_many_results_is_weighed_once():
    table, cache = numbers().assign(label="north"), Cache(10**6)
    cache.put("table", table)
    alone = cache.size
    assert alone == pytest.approx(table.memory_usage(deep=True).sum(), rel=0.05)
    for number in range(20):
        cache.put(f"model {number}", {"data": table.rename(columns=str)[:1000]})
    assert cache.size < 1.2 * alone
    cache.discard("")
    assert cache.size == 0


def test_only_readings_push_out_readings():
    cache = Cache(25_000, readings_capacity=250_000)
    for key in "ab":
        cache.put(key, np.zeros(12_000), read_from=key)
    for number in range(100):
        cache.put(f"result {number}", np.zeros(1000))
    assert cache.get("a") and cache.get("b") and not cache.get("result 0")
    cache.put("c", np.zeros(12_000), read_from="c")
    assert [bool(cache.get(key)) for key in "abc"] == [False, True, True]
    for number in range(10):
        cache.put(f"setting {number}", np.zeros(200), read_from="d")
    assert sum(bool(cache.get(f"setting {number}")) for number in range(10)) == MOST_READINGS


def test_a_file_is_read_once_whatever_is_clicked(monkeypatch):
    readings, survey = [], sources.survey
    monkeypatch.setattr(sources, "survey", lambda file: readings.append(file) or survey(file))
    monkeypatch.setattr(CACHE, "capacity", 1000)
    file, visit = upload(1), Visit(Workspace())
    visit.arrive("check", {"draws": "200"})
    for ordered in (False, True):
        visit.use_table(source := TableFile(file, ordered=ordered))
        source.sheets(), source.outer_rows(), visit.scenario().check()
    assert len(readings) == 1


def test_a_large_file_is_not_read_by_the_action_but_a_corrected_one_gets_its_settings_back(monkeypatch):
    monkeypatch.setattr(visit_module, "are_large", bool)
    visit, formula = Visit(Workspace()), f"{numbers(2).columns[0]} ~ {numbers(2).columns[1]}"
    visit.arrive("your_data", {})
    visit.use_table(TableFile(upload(2)))
    visit.use_table(replace(visit.source(TableFile), ordered=True))
    visit.change({FORMULA: formula})
    for file, is_correction in ((upload(4, "corrected.csv"), True), (File("corrected.csv", b"p,q\n1,2\n3,4"), False)):
        with monkeypatch.context() as patched:
            patched.setattr(sources, "read_upload", None)
            visit.use_table(visit.source(TableFile).with_file(file))
        assert (visit.source(TableFile), visit.query().text(FORMULA)) == (TableFile(file), "")
        assert visit.is_on_unnoticed_correction() == is_correction
        visit.restore_settings()
        assert visit.source(TableFile) == TableFile(file, ordered=is_correction)
        assert visit.query().text(FORMULA) == (formula if is_correction else "")


def test_a_process_of_its_own_reads_the_same_table(monkeypatch):
    monkeypatch.setattr(reading, "LARGE_BYTES", 0)
    table = TableFile(upload(3)).table()
    np.testing.assert_allclose(table, numbers(3), atol=1e-6)
    assert table.attrs["rows"].still_name(table)


def test_that_process_ends_on_a_stop_or_when_it_takes_too_much_memory(monkeypatch):
    children, start = [], reading.start
    monkeypatch.setattr(reading, "start", lambda module: children.append(start(module)) or children[-1])
    monkeypatch.setattr(reading, "LARGE_BYTES", 0)
    endless = partial(reading.read_upload, [upload()], partial(time.sleep, 600))
    with pytest.raises(ZeroDivisionError), reporting_to(lambda share, stage: 1 / 0):
        endless()
    monkeypatch.setattr(reading, "resident_bytes", lambda process: 2 * 10**9)
    with pytest.raises(ppc.InputError, match="more memory"):
        endless()
    assert [child.poll() is None for child in children] == [False, False]


@pytest.fixture
def server(monkeypatch):
    """With room for two uploads, and both taken: by "here", and by "gone", who closed the tab a minute ago."""
    monkeypatch.setattr(workspace, "MAX_WORKSPACES_BYTES", 2.5 * SIZE)
    monkeypatch.setattr(workspace, "LARGE_UPLOAD_BYTES", SIZE / 2)
    spaces = Workspaces(is_open=lambda tab: tab == "here")
    here, gone = (spaces.of(name, name) for name in ("here", "gone"))
    for seed, each in enumerate((here, gone), 4):
        each.record(Step(source := TableFile(upload(seed))))
        each.keep("upload", source.dataset().models[0])
        each.seen -= 60
    return spaces, here, gone


def is_read(space):
    return any(digest in key for key in CACHE._entries for source in space.sources() for digest in source.digests)


def test_those_who_left_lose_their_tables_soon_and_large_files_later(server):
    spaces, here, gone = server
    spaces.sweep()
    assert (is_read(here), is_read(gone), gone.size()) == (True, False, SIZE)
    here.seen = gone.seen = time.monotonic() - 11 * 60
    spaces.sweep()
    assert (here.size(), gone.size(), len(gone.models("upload"))) == (SIZE, 0, 1)


def test_a_full_server_drops_only_the_files_of_those_who_left(server):
    spaces, here, gone = server
    with pytest.raises(ppc.InputError, match="taken"):
        spaces.require_room(2 * SIZE)
    assert gone.size() == SIZE  # since that would not have been enough
    spaces.require_room(SIZE)
    assert (here.size(), gone.size()) == (SIZE, 0)


def test_tables_count_toward_the_servers_bound(server, monkeypatch):
    spaces, here, _ = server
    monkeypatch.setattr(CACHE, "readings_capacity", numbers().to_numpy().nbytes)
    with pytest.raises(ppc.InputError, match="taken"):
        spaces.require_room(100)
    here.used -= 3600
    spaces.require_room(100)
    assert (is_read(here), here.size()) == (False, SIZE)


def test_listed_studies_count_toward_a_browsers_bound(monkeypatch):
    monkeypatch.setattr(workspace, "MOST_BYTES", 2.5 * SIZE)
    space, (first, second, third) = Workspace(), (StudyFile(upload(seed)) for seed in range(3))
    for study in (first, second):
        space.require_room_to_list(study)
        space.enlist(study.listed_as, study)
    space.require_room_to_list(StudyFile(second.file, levels=3))
    with pytest.raises(ppc.InputError, match="Remove one"):
        space.require_room_to_list(third)


def test_too_many_cells_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(grid, "MAX_CELLS", 5000)
    monkeypatch.setattr(draw_tables, "MAX_CELLS", 15_000)
    monkeypatch.setattr(r_data, "MAX_R_TEXTS", 50)
    for file in (upload(), File("big.parquet", numbers().to_parquet())):
        with pytest.raises(ppc.InputError, match="more cells"):
            ppc.read_table(file)
    assert ppc.read_draws(upload(), np.zeros(5)).draws == 2000
    with pytest.raises(ppc.InputError, match="more values"):
        ppc.read_draws([upload(0), upload(1)], np.zeros(5))
    rdata.write_rds(tmp_path / "words.rds", pd.DataFrame({"word": pd.Series(["a", "é", None] * 20, dtype=object)}))
    with pytest.raises(ppc.InputError, match="cells of text"):
        ppc.read_table(tmp_path / "words.rds")


@given(st.text("a\r\n"))
def test_lines_are_the_same_in_pieces(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "PIECE_CHARACTERS", 2)
        assert list(files.lines_of(text)) == list(io.StringIO(text, newline=None))


CELLS = st.sampled_from(["", "NA", "0", "-3", "007", "1.5", "1.234", "0.125", "1,5", "1,234", "1e3", "2,5e-1", "é\xa0"])


@settings(max_examples=15)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=3))
def test_batches_and_the_shortcut_for_plain_numbers_change_nothing(rows):
    def outcome():
        try:
            table = ppc.read_table(io.StringIO("\n".join(map(";".join, [("a", "b"), *rows]))))
        except ppc.InputError as error:
            return str(error)
        return table.to_csv(), table.dtypes.tolist(), table.attrs["notes"]

    usual = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(column_types, "plain_numbers", lambda cells: None)
        patch.setattr(grid, "BATCH_CELLS", 1)
        assert outcome() == usual
