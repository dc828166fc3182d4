import sys
from fractions import Fraction

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.boxes import as_boxes, bounds, box_distance, boxes_overlap


def test_distance_is_between_closest_points():
    others = [(4, 5, 6, 6), (1, 1, 2, 2), (0.5, 3, 9, 4), (-5, -5, 5, 5)]
    assert box_distance((0, 0, 1, 1), others).tolist() == [5, 0, 2, 0]
    assert boxes_overlap((0, 0, 1, 1), others).tolist() == [False, True, False, True]
    assert box_distance((0, 1), (3, 4)) == 2


def test_bounds():
    assert bounds(as_boxes([(0, 5, 1, 6), (-2, 7, 0, 9)])).tolist() == [-2, 5, 1, 9]


@pytest.mark.parametrize("boxes", [np.zeros((2, 3)), np.zeros((2, 8)), np.zeros((2, 2, 2)), (0, 0, 1, 1), 3])
def test_a_wrong_shape_is_refused(boxes):
    with pytest.raises(ValueError, match="shape must be"):
        as_boxes(boxes)


def test_numbers_that_round_without_harm_are_taken():
    everything = (-sys.maxsize, -(10**30), sys.maxsize, 10**30)
    assert cl.make_index([(0, 0, Fraction(1, 3), 1)]).query(everything).tolist() == [0]
    with pytest.raises(ValueError, match="rounded"):
        cl.find_pairs([(10**30, 10**30 + 1), (10**30 + 5, 10**30 + 6)])
