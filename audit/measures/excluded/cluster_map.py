"""A map on which clusters do not overlap: each is a disc, and discs on like subjects lie near each other."""

import numpy as np
import pandas as pd

from ccaudit_core.text.arrays import Floats, Ints

COLUMNS = ["cluster", "x", "y", "disc_x", "disc_y", "disc_radius"]
_ROUNDS = 400
_SMALLEST_DISC = 0.55  # Of the largest one's radius, so that every disc has room for its name.
_GAP = 1.06
_SHAPE = np.array([0.985, 0.975])  # Each round draws the discs together, a little more from above and below.


def lay_out(coordinates: Floats, labels: Ints) -> pd.DataFrame:
    """Each document's place and disc. In a disc, documents lie by their own two principal components."""
    clusters, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    means = np.array([coordinates[own == number].mean(axis=0) for number in range(len(clusters))])
    radii = np.maximum(np.sqrt(sizes / sizes.max()), _SMALLEST_DISC)
    centres = _apart(_plane(means) * radii.sum(), radii * _GAP)
    places = np.zeros((len(labels), 2))
    for number, (centre, radius) in enumerate(zip(centres, radii, strict=True)):
        inside = _plane(coordinates[own == number])
        # Distances and angles become ranks, so that the documents fill the disc evenly.
        distances, angles = (
            (np.argsort(np.argsort(values, kind="stable")) + 0.5) / len(inside)
            for values in (np.hypot(*inside.T), np.arctan2(*inside.T))
        )
        reach, angles = 0.95 * radius * np.sqrt(distances), 2 * np.pi * angles
        places[own == number] = centre + reach[:, None] * np.column_stack((np.cos(angles), np.sin(angles)))
    columns = np.column_stack((places, centres[own], radii[own])).round(3)
    return pd.DataFrame({"cluster": labels} | dict(zip(COLUMNS[1:], columns.T, strict=True)))


def _plane(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    # An axis could point either way. Its largest loading decides, so that the map is always the same.
    return np.asarray((centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))).round(6))


def _apart(centres: Floats, radii: Floats) -> Floats:
    """Draws the discs together and pushes apart those that overlap; the last rounds only push."""
    turns = np.arange(len(centres))
    centres = centres + 1e-3 * np.column_stack((np.cos(turns), np.sin(turns)))  # No two start in one place.
    wanted = (radii[:, None] + radii) * ~np.eye(len(radii), dtype=np.bool_)
    for round_ in range(_ROUNDS):
        between = centres[:, None] - centres
        distances = np.maximum(np.linalg.norm(between, axis=2), 1e-9)
        pushes = np.maximum(wanted - distances, 0) / distances / 2
        centres = centres + (between * pushes[..., None]).sum(axis=1)
        if round_ < 0.8 * _ROUNDS:
            centres = (centres - centres.mean(axis=0)) * _SHAPE
    return np.asarray(centres)
