import io

import arviz_base
import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.readers.files import File
from ppc_core.scenarios.sources import DrawFiles

Y = xr.DataArray([3.0, 1, 4], {"town": ["Reno", "Waco", "Erie"]})
GRID = xr.DataArray(np.arange(9.0).reshape(3, 3), {"rat": list("abc"), "week": [1, 2, 3]})


def draws_of(array):
    """Every replicate equals the observations, so any wrong pairing shows."""
    return array.expand_dims(chain=2, draw=5)


def saved(replicates, observed=None, name="fit.nc"):
    groups = {"posterior_predictive": xr.Dataset(replicates)}
    if observed:
        groups["observed_data"] = xr.Dataset(observed)
    return File(name, bytes(xr.DataTree.from_dict(groups).to_netcdf(engine="h5netcdf")))


def test_arviz_files_with_its_own_dimensions_are_all_read(tmp_path):
    y_rep = np.random.default_rng(0).normal(size=(4, 10, 3))
    for at, chains in enumerate(np.split(y_rep, 2)):
        groups = {"posterior_predictive": {"fev_rep": chains}, "observed_data": {"age": Y.values + 1, "fev": Y.values}}
        arviz_base.from_dict(groups).to_netcdf(tmp_path / f"{at}.nc", engine="h5netcdf")
    found = ppc.read_draws(sorted(tmp_path.iterdir()))
    assert (found.chains, found.variable, found.design.name, found.y.tolist()) == (4, "fev_rep", "fev", [3, 1, 4])
    assert np.array_equal(found.y_rep, y_rep.reshape(40, 3))


@settings(max_examples=15)
@given(st.permutations(["chain", "draw", "rat", "week"]), st.permutations(range(3)), st.permutations(range(3)))
def test_any_order_of_dimensions_and_labels_pairs_rightly(dimensions, rats, weeks):
    shuffled = draws_of(GRID.isel(rat=rats, week=weeks)).transpose(*dimensions)
    found = ppc.read_draws([saved({"y": shuffled}, {"y": GRID}), saved({"y": draws_of(GRID)}, {"y": GRID.T})])
    assert found.y_rep.shape == (20, 9)
    assert (found.y_rep == np.arange(9)).all() and (found.y == np.arange(9)).all()


def test_an_unrelated_observed_variable_must_be_named():
    file = saved({"y_rep": draws_of(Y)}, {"age": Y})
    with pytest.raises(ppc.InputError, match=r"no observed_data named after y_rep.* age"):
        ppc.read_draws(file)
    assert ppc.read_draws(file, "age").design.name == "age"


def test_own_values_pair_by_their_labels():
    file = saved({"y": draws_of(Y)}, {"y": Y})
    table = pd.DataFrame({"town": ["Erie", "Reno", "Waco"], "y": [4.0, 3, 1]})
    assert (ppc.read_draws(file, table["y"], data=table).y_rep == [4, 3, 1]).all()
    assert (ppc.read_draws(file, table.set_index("town")["y"]).y_rep == [4, 3, 1]).all()
    with pytest.raises(ppc.InputError, match="in another order"):
        ppc.read_draws(file, table["y"])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([({"y": draws_of(Y)}, {"y": Y.assign_coords(town=list("abc"))})], "different labels along town"),
        ([({"y": draws_of(Y[:2])}, {"y": Y})], "do not match"),
        ([({"y": draws_of(Y)}, {"y": Y}), ({"y": draws_of(Y)}, {"y": Y + 1})], "different observed values"),
        ([({"y": draws_of(Y)}, {"y": Y}), ({"z": draws_of(Y)}, {"z": Y})], "no posterior_predictive variable “y”"),
        ([({"a": draws_of(Y), "b": draws_of(Y)}, {"a": Y, "b": Y})], "Name one of: a, b"),
        ([({"mu": draws_of(Y)}, {"y": Y})], "Only mu could"),
        ([({}, {"y": Y})], "no draws"),
    ],
)
def test_files_that_do_not_pair_are_refused(files, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.read_draws([saved(*groups) for groups in files])


def test_an_upload_cannot_point_to_other_files(tmp_path):
    np.zeros(3).tofile(other := tmp_path / "other")
    with h5py.File(stream := io.BytesIO(saved({"y": draws_of(Y)}).content), "a") as root:
        root.create_dataset("observed_data/y", (3,), float, external=[(str(other), 0, 24)])
    with pytest.raises(ppc.InputError, match="in other files"):
        ppc.read_draws(File("fit.nc", stream.getvalue()))


def test_the_page_adds_a_second_file_and_its_script_reads_both(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = DrawFiles()
    for name in ("a.nc", "b.nc"):
        file = saved({"y_rep": draws_of(Y)}, {"y": Y}, name)
        (tmp_path / name).write_bytes(file.content)
        source = source.with_draws([file])
    exec(source.dataset().code, script := {"ppc": ppc})
    assert script["replicates"].y_rep.shape == source.dataset().imported.y_rep.shape == (20, 3)
