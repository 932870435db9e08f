import numpy as np
import pytest

from histbayes_lite.images.datasets import Dataset, load_backgrounds, load_objects
from histbayes_lite.images.scenes import make_scene

# Each block's color is its label, so a scene's truth can be read from its pixels.
LEVELS = [50, 100, 150, 200]
BLOCKS = Dataset([np.full((90, 70), level) for level in LEVELS], LEVELS, [True] * 4)
BLACK = Dataset([np.zeros((300, 400))], ["black"], [True])


@pytest.mark.parametrize("seed", range(10))
def test_the_truth_matches_the_pixels(seed):
    scene = make_scene(BLOCKS, BLACK, seed=seed)
    assert len(set(scene.labels)) == 3
    np.testing.assert_array_equal(scene.image[..., 0], np.append(scene.labels, 0)[scene.truth])
    for number, (top, left, bottom, right) in enumerate(scene.boxes):
        assert (bottom - top, right - left) == (90, 70)
        seen = (scene.truth[top:bottom, left:right] == number).mean()
        assert 0.63 <= seen <= 0.8 and seen == pytest.approx(scene.visible[number])


def test_the_seed_decides_the_scene():
    objects, backgrounds = load_objects().test, load_backgrounds().test
    a, b, c = (make_scene(objects, backgrounds, seed=seed).image for seed in (1, 1, 2))
    assert np.array_equal(a, b) and not np.array_equal(a, c)


def test_no_objects_and_no_occlusion():
    empty = make_scene(BLOCKS, BLACK, count=0)
    assert empty.boxes.shape == (0, 4) and (empty.truth == -1).all()
    assert make_scene(BLOCKS, BLACK, count=1, occlusion=0).visible.tolist() == [1]


def test_impossible_scenes_are_refused():
    with pytest.raises(ValueError, match="count must be from 0 to 4"):
        make_scene(BLOCKS, BLACK, count=5)
    for shape in [(50, 500), (100, 100)]:
        with pytest.raises(ValueError, match="do not fit"):
            make_scene(BLOCKS, BLACK, shape=shape)
    with pytest.raises(TypeError, match="two data sets"):
        make_scene(BLOCKS.images, BLACK)
