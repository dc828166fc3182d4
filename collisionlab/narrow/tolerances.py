"""Every tolerance of the narrow phase, with its reason.

`intersects` is exact: there a tolerance only chooses between floating point and exact arithmetic. Times of impact and
casts do count a tiny overlap as a mere touch. That depth is the *slack*, and it follows the size of the coordinates.
"""

# Bounds on the errors of floating point
ROUNDING = 2.0**-46  # This share is far more than a few dozen operations can lose.
UNDERFLOW = 1e-300  # This amount is more than results that are too small for a float can lose.
OUTLINE_SLACK = ROUNDING / 16  # Corners that were rounded off a line by this share are still on it.

# Angles
PARALLEL = 1e-9  # Directions that differ by so many radians are one. It is far above the rounding of a unit vector.
ROTATION_ERROR = 1e-4  # A matrix that was computed in single precision is still a rotation.
QUARTER_TURN_ERROR = 1e-12  # A huge angle has few digits, and must not be snapped to a quarter turn for that.
FULL_TURN_ERROR = 0.003  # The turns of a convex ring add up to 2 pi, and those of any other ring to far more.

# The slack
SLACK = 16 * ROUNDING  # As a share of the coordinates. A shape that was moved to its impact lands far closer.
# A shape that starts in an overlap is given a wider slack, to see whether that is only rounding too.
SINKING_SLACK = 2.0**-35  # Each step of a long slide, or each angle of a long turn, may round the same way.
FLOAT32_SLACK = 2.0**-16  # The same for a position that was kept in single precision.
GREATEST_SLACK = 2.0**-12  # As a share of a shape's size. It limits the wider slacks far from the origin.
MARGIN = 8  # A length is clearly greater than another when it is so many times as long.

# Shapes that turn
GREATEST_SPIN = 1e6  # In radians. Each turn may cost a few rounds.
ADVANCEMENT_ROUNDS = 50_000_000  # They take some seconds. Then there is an error, and never a guess.
