from pathlib import Path

import numpy as np
import pytest

from collisionlab.chapters.speedup import study as speedup
from collisionlab.chapters.speedup import views
from collisionlab.experiments import compare_counts, load_results
from collisionlab.paths import data_path
from collisionlab.scenes import Scene

ORIGINAL = Path(__file__).resolve().parents[3] / "shared/samples/brick_map/collisions.tmx"
CELLS = np.random.default_rng(0).random((25, 25)) < 0.4


def write_map(path, cells):
    size, data = 'width="25" height="25"', ",".join(map(str, cells.astype(int).ravel()))
    path.write_text(
        f'<map orientation="orthogonal" {size} tilewidth="8" tileheight="8">'
        '<tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="1"/>'
        f'<layer name="walls" {size}><data encoding="csv">{data}</data></layer></map>'
    )
    return path


@pytest.fixture
def study(tmp_path, monkeypatch):
    for name, value in {"REPEATS": 1, "FRAMES": 6, "FEW_FRAMES": 2, "MOVERS": (60,), "CROWD": 200}.items():
        monkeypatch.setattr(speedup, name, value)
    path = write_map(tmp_path / "small.tmx", CELLS)
    return lambda **options: speedup.speedup_study(path, "walls", **({"progress": False} | options))


def part(results, name, cast):
    return results[(results["part"] == name) & (results["cast"] == cast)].set_index("method")


def test_each_step_removes_the_work_that_it_claims_to(study):
    results = study()
    assert (results["status"] == "ok").all()
    steps, x = part(results, "steps", "player"), np.nonzero(CELLS)[1]
    on_x = np.triu(abs(x[:, None] - x) <= 1, 1).sum()
    assert steps["brick_tests"].tolist() == [on_x, on_x, 0, 0, 0, 0, 0, 0]
    assert steps["swaps"]["naive sweep"] == 0 < steps["swaps"]["coherent sorting"]
    assert steps["box_tests"]["skip passive pairs"] == pytest.approx(steps["box_tests"]["naive sweep"] - on_x)
    assert steps["box_tests"]["plain loop"] == CELLS.sum()
    assert steps["straddlers"]["tile-aligned splits"] <= 1 < steps["straddlers"]["quadtree"]
    assert steps["n"]["merged bricks"] < steps["n"]["quadtree"]
    assert (steps["pairs"] > 0).all()


def test_each_choice_changes_the_tree(study):
    flock = part(study(), "choices", "flock")
    visits = flock["node_visits"]
    assert visits["fresh buffers"] == visits["quadtree"] < visits["search from the root"] < visits["rebuilt each frame"]
    assert flock["nodes"]["compacted each frame"] < flock["nodes"]["quadtree"]


@pytest.mark.parametrize(("choice", "reused"), [("quadtree", True), ("fresh buffers", False)])
def test_fresh_buffers_are_fresh(choice, reused):
    index = speedup.CHOICES[choice].make_index(Scene([[0, 0, 1, 1], [1, 1, 2, 2]]))
    index.pairs()
    old = index._work.pairs
    assert index.pairs().tolist() == [[0, 1]]
    assert np.shares_memory(old, index._work.pairs) == reused


def test_as_many_pairs_but_other_ones_get_no_time(study, monkeypatch):
    class OffByOne(speedup.PlainLoop):
        def pairs(self):
            return super().pairs() ^ [1, 0]

    monkeypatch.setitem(speedup.STEPS, "plain loop", speedup.Setup(OffByOne))
    wrong = study().query("status != 'ok'")
    assert wrong["method"].tolist() == ["plain loop"]
    assert wrong["seconds"].isna().all()


def test_a_level_needs_tiles(tmp_path):
    with pytest.raises(ValueError, match="walls"):
        speedup.load_level(write_map(tmp_path / "empty.tmx", CELLS & False), "walls")
    with pytest.raises(ValueError, match="bricks"):
        speedup.load_level(write_map(tmp_path / "other.tmx", CELLS))


@pytest.mark.parametrize("cells", [CELLS, CELLS | True, np.arange(625) == 3], ids=["some", "full", "one brick"])
def test_a_level_of_ones_own_gets_its_own_run_and_every_view(study, tmp_path, cells):
    path = write_map(tmp_path / "mine.tmx", cells)
    (mine,) = speedup.runs_for(path, "walls")
    assert (mine["status"] == "ok").all()
    for table in (views.steps_table, views.gain_table, views.choices_table, views.reversal_table):
        assert table(mine).columns.names[0] == "your run for the level “mine”"
    assert views.steps_table(mine)["boxes"].iloc[0] == cells.sum() + 1
    assert "your run for the level “mine”" in [text.get_text() for text in views.steps_plot(mine).axes[0].texts]
    assert "your run for the level “mine”" in views.choices_plot(mine).get_suptitle()
    assert "your run for the level “mine”" in views.game_view(mine).text
    level = views.level_view(path, "walls", step=4)
    assert level.counters["box tests"] == cells.sum()


@pytest.mark.parametrize("call", [speedup.runs_for, views.level_view])
def test_a_missing_path_is_an_error(call, tmp_path):
    with pytest.raises(ValueError, match=r"nowhere\.tmx: no such file"):
        call(tmp_path / "nowhere.tmx")


def test_stored_results_go_with_their_level_under_any_name(tmp_path, monkeypatch):
    monkeypatch.setattr(speedup, "speedup_study", lambda path, layer: "measured")
    copy = tmp_path / "copy.tmx"
    copy.write_bytes(data_path("brick_level.tmx").read_bytes())
    (stored,) = speedup.runs_for(copy)
    assert stored.attrs["origin"] == "stored results"
    assert speedup.runs_for(copy, rerun=True)[1] == "measured"


def test_the_family_rule_counts_node_ancestors_and_descendants():
    low = np.random.default_rng(1).random((150, 2)) * 100
    index = Scene(np.hstack([low, low + 4]), activity=np.arange(150) % 2).make_index("quadtree", capacity=3)
    (tree,) = index.structure().layouts

    def lineage(node):
        return {node} | lineage(tree.parent[node]) if node else {0}

    homes = tree.home
    related = sum(a in lineage(b) or b in lineage(a) for a in homes[::2] for b in homes)
    assert speedup.family_tests(index) == related - 75


@pytest.mark.slow
@pytest.mark.parametrize(("name", "path"), [("speedup", None), ("speedup_original", ORIGINAL)])
def test_the_stored_steps_are_those_of_the_level(name, path, monkeypatch):
    if path and not path.exists():
        pytest.skip("the original map is not part of the repository")
    races = speedup._races
    monkeypatch.setattr(speedup, "REPEATS", 1)
    monkeypatch.setattr(speedup, "_races", lambda level: [next(races(level))])
    stored = load_results(data_path(f"reference/{name}.csv"))
    assert (stored["status"] == "ok").all()
    steps = speedup.speedup_study(path, progress=False)
    assert compare_counts(stored[stored["part"] == "steps"], steps)
    assert (steps["pairs"] > 0).all()  # or the check of the pairs would be an empty one
    if path:
        assert steps["brick_tests"][0] == 2_322_644
        assert speedup.with_player(speedup.load_level(path)).boxes[-1, :2].tolist() == [3161.63, 3170.84]
