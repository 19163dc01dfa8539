import runpy

import pytest


@pytest.mark.slow
def test_the_optseg_demonstration(root, tmp_path):
    main = runpy.run_path(str(root / "analysis/optseg_demonstration.py"))["main"]
    table = main(tmp_path, None, 1, False)
    assert table["standard_error"].tolist() == pytest.approx([0.034, 0.015, 0.012, 0.006], rel=0.3)
    assert (
        table["power"][0] < 0.4 and min(table["power"][3], table["power_with_list_group"][0]) > 0.99
    )
    assert (tmp_path / "conditions.png").exists() and (tmp_path / "greedy/balance.csv").exists()
