import numpy as np
import pytest
from joblib import delayed

from optseg.analysis.parallel import run_in_parallel


@pytest.mark.slow
def test_processes_get_large_arrays_though_the_temporary_folder_has_an_accent(
    tmp_path, monkeypatch
):
    (folder := tmp_path / "Zoë").mkdir()
    monkeypatch.setenv("JOBLIB_TEMP_FOLDER", str(folder))
    tasks = [delayed(np.sum)(np.full(500_000, number)) for number in (1, 2)]
    assert run_in_parallel(tasks, 2, lambda share: None) == [500_000, 1_000_000]
