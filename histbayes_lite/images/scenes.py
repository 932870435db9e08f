"""Cluttered scenes in which the truth is known: objects, partly hidden, on a photograph."""

from dataclasses import dataclass

import numpy as np

from .arrays import as_image, mask_of
from .changes import Seed, backdrop, occlude, on_background
from .datasets import Dataset

MAX_OVERLAP = 0.15  # the share of an object's box that later objects' boxes may cover


@dataclass(frozen=True, eq=False)
class Scene:
    """A picture of n objects, and the right answers.

    image    (H, W, 3)
    labels   (n,)
    boxes    (n, 4) as (top, left, bottom, right), round the whole object, hidden part included
    truth    (H, W), the index into `labels` of the object seen at each pixel, or -1 for none
    visible  (n,), the share of each object that can be seen
    """

    image: np.ndarray
    labels: np.ndarray
    boxes: np.ndarray
    truth: np.ndarray
    visible: np.ndarray


def make_scene(
    objects: Dataset,
    backgrounds: Dataset,
    count: int = 3,
    seed: Seed = 0,
    *,
    shape: tuple[int, int] = (256, 384),
    occlusion: float = 0.2,
) -> Scene:
    """Put random views of `count` different objects on a random crop of a random background.

    A card, cut from elsewhere in the photograph, hides the share `occlusion` of each object.
    Objects may also overlap a little.

    >>> from .datasets import load_backgrounds, load_objects
    >>> scene = make_scene(load_objects().test, load_backgrounds().test)
    >>> scene.image.shape, scene.boxes.shape, np.unique(scene.truth).tolist()
    ((256, 384, 3), (3, 4), [-1, 0, 1, 2])
    """
    if not (isinstance(objects, Dataset) and isinstance(backgrounds, Dataset) and backgrounds):
        raise TypeError("Pass two data sets, such as load_objects() and load_backgrounds().")
    if not 0 <= count <= len(objects.classes):
        raise ValueError(f"count must be from 0 to {len(objects.classes)}, the number of classes.")
    rng = np.random.default_rng(seed)
    photo = backgrounds.images[rng.integers(len(backgrounds))]
    image, truth = backdrop(photo, shape, rng), np.full(shape, -1)
    labels = rng.choice(objects.classes, count, replace=False)
    chosen = [rng.choice(np.flatnonzero(objects.labels == label)) for label in labels]
    views = [as_image(objects.images[i]) for i in chosen]
    views = [view[_bounds(mask_of(view))] for view in views]
    boxes = _place(np.array([view.shape[:2] for view in views], dtype=int), shape, rng)

    for number, (view, (top, left, bottom, right)) in enumerate(zip(views, boxes, strict=True)):
        pixels, owners = image[top:bottom, left:right], truth[top:bottom, left:right]
        pixels[...] = on_background(view, pixels)
        owners[mask_of(view)] = number
        card = _bounds(mask_of(view) & ~mask_of(occlude(view, occlusion, rng)))
        pixels[card], owners[card] = backdrop(photo, owners.shape, rng)[card], -1
    visible = [np.sum(truth == number) / mask_of(view).sum() for number, view in enumerate(views)]
    return Scene(image, labels, boxes, truth, np.array(visible))


def _bounds(mask: np.ndarray) -> tuple[slice, slice]:
    """Return the smallest rectangle that holds every True."""
    rows, columns = np.nonzero(mask)
    if not len(rows):
        return slice(0), slice(0)
    return slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)


def _place(sizes: np.ndarray, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """Return (n, 4) boxes: each goes to a random place where it covers little of the others."""
    for _ in range(50 if np.all(sizes.reshape(-1, 2) <= shape) else 0):
        boxes, covered = np.empty((0, 4), dtype=int), np.empty(0)
        for size in sizes:
            starts = rng.integers(shape - size, size=(200, 1, 2), endpoint=True)
            sides = np.minimum(starts + size, boxes[:, 2:]) - np.maximum(starts, boxes[:, :2])
            shares = covered + sides.clip(0).prod(axis=2) / sizes[: len(boxes)].prod(axis=1)
            free = np.flatnonzero((shares <= MAX_OVERLAP).all(axis=1))
            if not len(free):
                break
            start, covered = starts[free[0], 0], np.append(shares[free[0]], 0)
            boxes = np.vstack([boxes, [*start, *(start + size)]])
        else:
            return boxes
    raise ValueError(
        f"{len(sizes)} of these objects do not fit in a scene of shape {shape}. "
        "Lower count, or give a larger shape."
    )
