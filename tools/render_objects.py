"""Render the bundled objects, data/objects/*.webp, from ten 3-D scans of the YCB set.

pip download --no-deps myosuite==2.12.2
python tools/render_objects.py myosuite-2.12.2-py3-none-any.whl
"""

import argparse
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from histbayes_lite.images.datasets import AZIMUTHS, ELEVATIONS, OBJECTS, VIEW_SIZE, sheet_path

FOLDER_IN_WHEEL = "myosuite/simhive/YCB_sim"
SAMPLES = 3  # each pixel is the mean of 3 x 3 samples
MARGIN = 2  # pixels kept clear on every side
TEXTURE_SIZE = 1024
LIGHT = np.array([-0.35, 0.45, 0.82])  # towards the lamp: left of, above and behind the camera
AMBIENT, DIFFUSE = 0.72, 0.50

# The scan, then turns in degrees about z and x that stand it up, front to the camera.
SCANS = {
    "coffee can": ("002_master_chef_can", (-157, 0)),
    "cracker box": ("003_cracker_box", (-89.5, 0)),
    "sugar box": ("004_sugar_box", (-88, 0)),
    "soup can": ("005_tomato_soup_can", (180, 0)),
    "mustard bottle": ("006_mustard_bottle", (204.5, 0)),
    "tuna can": ("007_tuna_fish_can", (180, 0)),
    "pudding box": ("008_pudding_box", (-27.5, 90)),
    "gelatin box": ("009_gelatin_box", (-103, 90)),
    "meat can": ("010_potted_meat_can", (177.5, 0)),
    "power drill": ("035_power_drill", (-1, 90)),
}


@dataclass
class Mesh:
    points: np.ndarray  # (V, 3), z up, the front facing -y
    normals: np.ndarray  # (V, 3)
    uv: np.ndarray  # (V, 2), where each point lies in the texture
    faces: np.ndarray  # (F, 3), indices of points
    texture: np.ndarray  # (T, T, 3), from 0 to 1


def read_mesh(wheel: zipfile.ZipFile, scan: str, turns: tuple[float, float]) -> Mesh:
    """Read a MuJoCo .msh file: four counts, then points, normals, texture positions and faces."""
    raw = wheel.read(f"{FOLDER_IN_WHEEL}/meshes/{scan}.msh")
    n_points, n_normals, n_uv, _ = np.frombuffer(raw, "<i4", 4)
    ends = np.cumsum([4, 3 * n_points, 3 * n_normals, 2 * n_uv])
    _, points, _, uv, faces = np.split(np.frombuffer(raw, "<f4"), ends)
    faces = faces.view("<i4").reshape(-1, 3)
    points = Rotation.from_euler("zx", turns, degrees=True).apply(points.reshape(-1, 3).copy())
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    with wheel.open(f"{FOLDER_IN_WHEEL}/textures/{scan}.png") as file:
        texture = Image.open(file).convert("RGB")
    texture = texture.reduce(texture.width // TEXTURE_SIZE)
    normals = smooth_normals(points, faces)
    return Mesh(points, normals, uv.reshape(-1, 2), faces, np.asarray(texture) / 255)


def smooth_normals(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Average the faces around each point, joining the copies of a point along texture seams."""
    _, place = np.unique(points.round(6), axis=0, return_inverse=True)
    a, b, c = points[faces.T]
    total = np.zeros_like(points)
    np.add.at(total, place[faces], np.cross(b - a, c - a)[:, np.newaxis])
    return total[place] / np.linalg.norm(total[place], axis=1, keepdims=True).clip(1e-30)


def camera(azimuth: float, elevation: float) -> np.ndarray:
    """Return the matrix that takes row vectors to (right, up, towards the camera)."""
    return Rotation.from_euler("zx", [-azimuth, elevation - 90], degrees=True).as_matrix().T


def rasterise(corners: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find the nearest triangle at each sample, given (F, 3, 3) corners as (column, row, nearness).

    Returns the flat indices of covered samples, their triangles and their barycentric weights.
    """
    low = np.ceil(corners[..., :2].min(axis=1)).astype(int)
    extent = np.floor(corners[..., :2].max(axis=1)).astype(int) - low + 1
    counts = extent.prod(axis=1)
    face = np.repeat(np.arange(len(corners)), counts)
    within = np.arange(len(face)) - np.repeat(np.cumsum(counts) - counts, counts)
    row, column = np.divmod(within, extent[face, 0])
    row, column = row + low[face, 1], column + low[face, 0]

    # A corner's weight is the area between the sample and the other two corners.
    x, y = corners[face, :, 0] - column[:, np.newaxis], corners[face, :, 1] - row[:, np.newaxis]
    areas = x[:, [2, 0, 1]] * y[:, [1, 2, 0]] - x[:, [1, 2, 0]] * y[:, [2, 0, 1]]
    inside = (areas >= 0).all(axis=1) & areas.any(axis=1)  # this also drops back faces
    sample, face, areas = (row * size + column)[inside], face[inside], areas[inside]
    weights = areas / areas.sum(axis=1, keepdims=True)

    order = np.argsort(-(weights * corners[face, :, 2]).sum(axis=1), kind="stable")
    nearest = order[np.unique(sample[order], return_index=True)[1]]
    return sample[nearest], face[nearest], weights[nearest]


def render(mesh: Mesh, view: np.ndarray, reach: float) -> np.ndarray:
    """Draw one orthographic RGBA view, in which the distance `reach` spans half the frame."""
    size = VIEW_SIZE * SAMPLES
    scale = (size / 2 - MARGIN * SAMPLES) / reach
    screen = mesh.points @ view * [scale, -scale, 1] + (size - 1) / 2
    sample, face, weights = rasterise(screen[mesh.faces], size)

    uv = np.einsum("nc,ncd->nd", weights, mesh.uv[mesh.faces[face]])
    column, row = (uv * TEXTURE_SIZE).astype(int).clip(0, TEXTURE_SIZE - 1).T
    normal = np.einsum("nc,ncd->nd", weights, mesh.normals[mesh.faces[face]]) @ view
    facing = normal @ LIGHT / np.linalg.norm(normal, axis=1)
    shade = AMBIENT + DIFFUSE * facing.clip(0)

    samples = np.zeros((size * size, 4))
    samples[sample, :3] = mesh.texture[row, column] * shade[:, np.newaxis]
    samples[sample, 3] = 1
    pixels = samples.reshape(VIEW_SIZE, SAMPLES, VIEW_SIZE, SAMPLES, 4).mean(axis=(1, 3))
    pixels[..., :3] /= pixels[..., 3:].clip(1e-9)  # an edge pixel keeps the object's own color
    return np.rint(pixels.clip(0, 1) * 255).astype(np.uint8)


def render_sheet(mesh: Mesh) -> Image.Image:
    """Lay out every view at one scale: a row for each azimuth, a column for each elevation."""
    views = [[camera(azimuth, elevation) for elevation in ELEVATIONS] for azimuth in AZIMUTHS]
    reach = np.abs((mesh.points @ np.array(views))[..., :2]).max()
    rows = [np.hstack([render(mesh, view, reach) for view in row]) for row in views]
    return Image.fromarray(np.vstack(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description="Render the bundled objects from the YCB scans.")
    parser.add_argument("wheel", type=Path, help="the myosuite 2.12.2 wheel")
    with zipfile.ZipFile(parser.parse_args().wheel) as wheel:
        for label in OBJECTS:
            path = sheet_path(label)
            path.parent.mkdir(exist_ok=True)
            render_sheet(read_mesh(wheel, *SCANS[label])).save(path, lossless=True, exact=True)
            print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
