"""Every public function and estimator, from a 25-pixel tile to a 12-megapixel photograph, and
from 2 classes to 1,000. Growth is the cost per unit of work at the largest size, divided by that
at the middle size: above 1, the cost grows faster than the work.
"""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PIL import Image
from timing import best_time, print_head, print_row

import histbayes_lite as hb

SIZES = ((25, 25), (1200, 900), (4000, 3000))
CLASSES = (2, 100, 1000)
RNG = np.random.default_rng(0)


def photo(size: tuple[int, int]) -> np.ndarray:
    return hb.changes.add_noise(
        np.asarray(Image.fromarray(hb.load_photo("coffee")).resize(size)), 4
    )


def as_jpeg(image: np.ndarray) -> bytes:
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def print_times(name: str, jobs: list[Callable[[], Any]], work: list[int]) -> None:
    times = [best_time(job, seconds=0.3)[0] for job in jobs]
    growth = (times[2] / work[2]) / (times[1] / work[1])
    print_row(name, *(f"{1000 * t:,.{0 if t > 0.01 else 2}f}" for t in times), f"{growth:.1f}")


def image_jobs() -> dict[str, Callable[[np.ndarray], Any]]:
    train = hb.load_objects().train
    six = hb.feature("dxdy", sigma=(1, 2, 4))
    models = [hb.HistogramBayes(bins=13), hb.NearestHistogram(bins=13), hb.Recognizer()]
    bayes, *_ = (model.fit(train.images, train.labels) for model in list(models))
    locator = hb.Locator().fit(train.images, train.labels)
    features = ("grey", "rgb", "hsv", "rg", "opponent", "dxdy", "angle", "maglap")
    amounts = {"brighten": 1.2, "tint": 0.5, "add_noise": 5, "rotate": 30, "rescale": 0.7}
    amounts |= {"occlude": 0.3, "shuffle": 0, "on_background": (9, 9, 9)}
    jobs = {
        f"`histogram`, {f}, 13 bins": partial(hb.histogram, features=f, bins=13) for f in features
    }
    return jobs | {
        "`sparse_histograms`, 6 axes of 23 bins": lambda image: hb.sparse_histograms(
            [image], six, 23
        ),
        "`to_grey`": hb.to_grey,
        "`feature_map`, rg": partial(hb.feature_map, features="rg"),
        "`bin_map`": partial(hb.bin_map, features="rgb", bins=13),
        "`measure`, k = 100": partial(hb.measure, k=100),
        "`gaussian_derivative`": lambda image: hb.gaussian_derivative(image[..., 0], 3, x=1),
        **{
            f"`changes.{n}`": lambda x, n=n, a=a: getattr(hb.changes, n)(x, a)
            for n, a in amounts.items()
        },
        **{f"`{type(m).__name__}.predict`": lambda x, m=m: m.predict([x]) for m in models},
        "`HistogramBayes.log_likelihood_map`": bayes.log_likelihood_map,
        "`Locator.locate`": locator.locate,
    }


def report() -> None:
    photos, pixels = [photo(size) for size in SIZES], [width * height for width, height in SIZES]
    print_head("Milliseconds for one image", "25 x 25", "1 MP", "12 MP", "Growth")
    print_times("`read_image`, JPEG", [partial(hb.read_image, as_jpeg(x)) for x in photos], pixels)
    for name, job in image_jobs().items():
        print_times(name, [partial(job, image) for image in photos], pixels)

    print()
    print_head("Milliseconds", *(f"{count:,} classes" for count in CLASSES), "Growth")
    corners = RNG.integers(0, 870, (2 * CLASSES[-1] + 200, 2))
    tiles = np.array([photos[1][y : y + 25, x : x + 25] for y, x in corners])
    rows = tiles.reshape(len(tiles), -1)[:, :9].astype(float)
    cases = [(hb.HistogramBayes, tiles), (hb.NearestHistogram, tiles), (hb.Recognizer, tiles)]
    for kind, data in [*cases, (hb.NormalBayes, rows)]:
        fits = [partial(kind().fit, data[: 2 * n], np.arange(2 * n) // 2) for n in CLASSES]
        print_times(f"`{kind.__name__}.fit`, 2 a class", fits, [*CLASSES])
        jobs = [partial(fit().predict, data[-200:]) for fit in fits]
        print_times(f"`{kind.__name__}.predict`, 200", jobs, [*CLASSES])
    tables = [RNG.dirichlet(np.ones(13**3), count) for count in CLASSES]
    measurements = RNG.integers(13**3, size=1000)
    for function in (hb.posterior, hb.posterior_steps):
        jobs = [partial(function, table, measurements) for table in tables]
        print_times(f"`{function.__name__}`, k = 1,000", jobs, [*CLASSES])
    print_times(
        "`compare`, one with all", [partial(hb.compare, t[0], t) for t in tables], [*CLASSES]
    )
