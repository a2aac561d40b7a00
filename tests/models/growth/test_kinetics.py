from dataclasses import replace

import numpy as np
import pytest

from models.growth.kinetics import Forcing, Physiology, grow, haldane, monod


def steady(days=60, temperature=26.0, flushing=0.0):
    return Forcing(*(np.full(days, value) for value in (temperature, 18.0, 0.0, flushing, 0.0)))


def test_limitation_curves_have_their_textbook_points():
    assert monod(6, 6) == 0.5
    supply = np.arange(1.0, 100)
    assert supply[np.argmax([haldane(each, 4, 100) for each in supply])] == 20


def test_without_losses_phosphorus_is_conserved_and_caps_the_bloom():
    cell = replace(Physiology(), loss=0, recruitment=0)
    cells, phosphorus = grow(cell, steady(), 100, 10)
    np.testing.assert_allclose(phosphorus + (cells - 100) / cell.cell_yield, 10)
    assert cells[-1] == pytest.approx(100 + 10 * cell.cell_yield, rel=0.01)


@pytest.mark.parametrize("hostile", [{"temperature": 5.0}, {"flushing": 0.6}])
def test_cold_or_flushing_prevents_a_bloom(hostile):
    assert grow(Physiology(), steady(), 100, 30)[0].max() > 20_000
    assert grow(Physiology(), steady(**hostile), 100, 30)[0].max() < 200
