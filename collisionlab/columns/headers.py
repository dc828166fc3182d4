"""What a table's headers mean.

A header that spells a known column has that meaning. Any other header is split into words, to see whether it speaks
of something that could change the answer. If it does, it is kept under its topic, and the reading refuses it wherever
that topic is missing. So an unknown spelling leads to a question, and never to other geometry.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

Columns = Mapping[Any, str | None] | Sequence[str | None] | None

AXES = "xyz"
SIZES = ("width", "height", "depth")
QUATERNION = ("qx", "qy", "qz", "qw")
# Saved files end in this column, whose value is the version of the saved form.
FORMAT_COLUMN, FORMAT_VERSION = "collisionlab_format", "1"
ROW_COLUMN = "collisionlab_row"  # It tells saved objects apart where their ids do not.


def _spellings(axis: str, words: str) -> str:
    return " ".join(f"{axis}{word} {word}{axis}" for word in words.split())


# Each meaning has its other spellings, written as `Header.name` writes them.
_GEOMETRY = {"top": "", "bottom": "", "radius": "r rad", "diameter": "", "size": "side"}
_LOW_SIDES = ("left west minlon lonmin minlng minlongitude", "south minlat latmin minlatitude", "")
_HIGH_SIDES = ("right east maxlon lonmax maxlng maxlongitude", "north maxlat latmax maxlatitude", "")
for _axis, _size, _low, _high in zip(AXES, SIZES, _LOW_SIDES, _HIGH_SIDES, strict=True):
    _GEOMETRY |= {
        f"{_axis}min": _spellings(_axis, "min minimum low lo lower start") + f" {_low}",
        f"{_axis}max": _spellings(_axis, "max maximum high hi upper end") + f" {_high}",
        f"c{_axis}": _spellings(_axis, "c center centre mid"),
        _axis: _spellings(_axis, "pos position coord coordinate"),
        _size: f"{_size[0]} {_spellings(_axis, 'size')}",
        f"half_{_size}": f"h{_size[0]} half{_size[0]} h{_axis} {_spellings(_axis, 'half halfextent')}",
        **{_axis + digit: "" for digit in "0123"},
    }
_LABELS = {
    "rotation_deg": "",
    "rotation_rad": "",
    **{part: _spellings(part[1], "quat quaternion orientation") for part in QUATERNION},
    "id": "objid entityid entity bodyid uid",
    "frame": "frameid frameno framenr framenum framenumber frameidx frameindex tick step",
    "type": "objecttype",
    "name": "",
    "layer": "",
    "activity": "collisiontype",
    "active": "isactive",
    "static": "isstatic passive ispassive",
    "moving": "ismoving dynamic isdynamic",
    "enabled": "isenabled",
    "category": "categorybits",
    "mask": "maskbits",
    "tile_size": "",
}
# These stand in for a missing rotation, id, frame or type, and several columns may have the same one.
_STAND_INS = {
    "rotation": "angle rot yaw heading theta θ orientation " + _spellings("z", "rotation rot angle"),
    "track": "trackid trackerid trackingid objectid fid uuid guid",
    "time": "t timestamp timestep seconds",
    "kind": "class tag label",
}
_MEANINGS = {
    spelling: meaning
    for meaning, others in (_GEOMETRY | _LABELS | _STAND_INS | {FORMAT_COLUMN: "", ROW_COLUMN: ""}).items()
    for spelling in (meaning.replace("_", ""), *others.split())
}
MEANINGS = (*_GEOMETRY, *_LABELS, *_STAND_INS)

_PATH_OR_DOORS = "startx starty xstart ystart endx endy xend yend west south east north"
# Beside certain headers, these spellings lose their usual meaning.
_UNCLEAR = [
    ({"g", "b"}, "r"),  # It is a colour.
    ({"height", "depth"}, "yaw heading"),  # The y axis may be up, and the turn may then be about y.
    ({"x", "w"}, _PATH_OR_DOORS),
    ({"x", "width"}, _PATH_OR_DOORS),
]

# A header's topic is the first of these that has one of its words. "other" is for what never changes an answer.
_TOPICS = [
    (
        "other",
        "v|vel|velocity|speed|rate|dot|acc|accel|acceleration|force|momentum|impulse|torque|mass|gravity|damping|"
        "wind|normal|temp|temperature|lat|latitude|lon|longitude|notes?|comments?|description|colou?r|cluster|"
        "score|conf|confidence|err|error|std|sigma|var|variance|order|(^|z )index|unnamed|"
        "target ?[xyz]|goal|(re)?spawn|prev|previous|next|lives|flip|sight|vision|attack|border|"
        "lifetime|time ?zone|time (to|left)|cooldown|(sprite|anim|animation) (frame|image|file)|"
        "(image|img|frame|screen|page) ?(width|height)",
    ),
    (
        "angle",
        r"(?!rectangle|triangle)\w*(rotat|angle|yaw|heading|orientation)\w*|angular pos\w*|rot|ang|pitch|roll|"
        r"theta|phi|psi|ori|bearing|azimuth|hdg|course|tilt|euler|dir|direction|facing|cos|sin|quat|quaternion|"
        r"[qr][wxyz]|q \d|deg|degrees?|rad|radians?",
    ),
    ("other", "class|category|type|team|group|parent|material|texture|font|line|text"),
    (
        "length",
        r"\w*length|l|len|long|breadth|thickness|extents?|scale|s[xy]|dims?|dimensions?|major|minor|radius|diameter",
    ),
    ("third axis", "[cp]?z|z(min|max|lo|hi|top)|depth|near|far|front|back|alt|altitude|elev|elevation"),
    ("side", "width|height"),
    (
        "corner",
        "corner|left|right|top|bottom|west|south|origin|anchor|pivot|offset|centre|center|centroid|bbox|bounds|"
        "min (row|col)",
    ),
    ("moment", r"\w*(time|frame)\w*|\bts?\b|^ms|date|epoch|elapsed|clock|secs?|millis\w*|tick|step|iter|iteration"),
    ("image", "(image|img|file|page|slice) ?(id|no|num|number|name|path)?(?= $)"),
    (
        "identity",
        r"(?!solid|valid|grid|fluid|rigid)\w*id|ident|identifier|no|track|particle|agent|actor|body|obj|object|ped|"
        "vehicle|player|instance",
    ),
]
# Columns that come as a pair for x and y give a position, unless their symbol is that of a velocity, force or the like.
_OTHER_VECTOR = re.compile("[adfjknpuv][xy]|[xy][adv]")
_BOX_PREFIX = re.compile("^(bbox|boundingbox|bounds|hitbox|box|aabb|bb|rect)(?=.)")
_UNIT = re.compile(
    r"[(\[]([^()\[\]]*)[)\]]$| ([cmkun]?m|px|pixels?|ft|[mun]?s|sec|seconds|deg|degrees?|rad|radians?)$",
)


class Header(NamedTuple):
    words: str  # in lower case, with single spaces between them
    unit: str  # given in brackets or as a last word

    @property
    def name(self) -> str:
        return self.words.replace(" ", "")


@lru_cache(4096, typed=True)
def parse_header(cell: Any) -> Header:
    """Split a header into words, at punctuation and at capitals. One with levels, such as ("x", "min"), is joined."""
    text = " ".join(map(str, cell)) if isinstance(cell, tuple) else str(cell)
    text = unicodedata.normalize("NFKC", text).replace("°", " deg")
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", text).casefold().strip()
    unit = _UNIT.search(text)
    words = re.findall(r"\d+|[^\W\d]+", text[: unit.start()] if unit else text)
    return Header(" ".join(words), unit[0].strip("([ ])") if unit else "")


def _key(cell: Any) -> str:
    """Headers with one key are the same header, spelled in different ways."""
    header = parse_header(cell)
    return header.name + header.unit


def _meaning(header: Header) -> str | None:
    meaning = _MEANINGS.get(_BOX_PREFIX.sub("", header.name))
    if meaning == "rotation" and re.fullmatch("deg|degrees?|rad|radians?", header.unit):
        return f"rotation_{header.unit[:3]}"
    return None if "/" in header.unit else meaning  # A rate, such as x (m/s), is no geometry.


def meanings_of(header: Sequence[Any], columns: Columns) -> list[str | None]:
    """What each cell of a header means, if anything. The caller's own meanings in `columns` come first."""
    chosen = {_key(cell): meaning for cell, meaning in columns.items()} if isinstance(columns, Mapping) else {}
    parsed = [parse_header(cell) for cell in header]
    names = {each.name for each in parsed}
    unclear = [name for beside, spellings in _UNCLEAR if beside <= names for name in spellings.split()]
    meanings = []
    for cell, each in zip(header, parsed, strict=True):
        meaning = None if each.name in unclear else _meaning(each)
        if (given := chosen.get(_key(cell))) is not None:
            words, unit = parse_header(given)
            if not (meaning := _meaning(Header(words, unit or each.unit.partition("/")[0]))):
                raise ValueError(f"columns: {given!r} is not a known column, such as xmin, cx, width, type or frame")
        meanings.append(None if given is None and _key(cell) in chosen else meaning)
    return meanings


def axis_groups(names: Sequence[str]) -> list[list[str]]:
    """The names that differ only in their axis, such as vx, vy and vz, each group in the order of the axes."""
    groups = []
    for name in names:
        for x in re.finditer("x", name):
            group = [name[: x.start()] + axis + name[x.end() :] for axis in AXES]
            if group[1] in names:
                groups.append(group if group[2] in names else group[:2])
    return groups


def topics_of(header: Sequence[Any]) -> list[str | None]:
    """What each cell of a header speaks of, among the things that could change an answer."""
    parsed = [parse_header(cell) for cell in header]
    paired = {name for group in axis_groups([each.name for each in parsed]) for name in group[:2]}
    topics = []
    for each in parsed:
        # An axis may be written on to a word, as in velx.
        text = f"{each.words} {each.unit}"
        found = [topic for topic, words in _TOPICS if re.search(rf"\b[xyz]?({words})[xyz]?\b", text)]
        if each.name in paired and not _OTHER_VECTOR.fullmatch(each.name):
            found.append("corner")
        topics.append("other" if "/" in each.unit else next(iter(found), None))
    return topics


def coordinate_columns(meanings: Iterable[str | None]) -> list[str]:
    """Those of `meanings` that are coordinates or sizes."""
    return [meaning for meaning in meanings if meaning in _GEOMETRY]


def find_columns(header: Sequence[Any], columns: Columns) -> dict[str, int]:
    """The position of each meaning in a header. `columns` renames headers, or replaces them all.

    A column that has only a topic, or that repeats a stand-in, gets a key such as "angle 4", which holds its position.
    """
    if columns is not None and not isinstance(columns, Mapping):
        if len(columns) != len(header):
            raise ValueError(f"columns has {len(columns)} names, but the table has {len(header)} columns")
        header, columns = range(len(header)), dict(enumerate(columns))
    chosen = {*map(_key, columns or ())}
    for name in chosen - {*map(_key, header)}:
        raise ValueError(f"columns names {name!r}, but the header is {listed(header)}")
    meanings = meanings_of(header, columns)
    taken = {meaning for cell, meaning in zip(header, meanings, strict=True) if _key(cell) in chosen}
    lacks_ids = "frame" in meanings and {"id", "track"}.isdisjoint(meanings)  # Any unknown column may then hold them.
    found: dict[str, int] = {}
    unknown = []
    for position, (cell, meaning, topic) in enumerate(zip(header, meanings, topics_of(header), strict=True)):
        if not meaning:
            if _key(cell) and _key(cell) not in chosen:
                unknown.append(cell)
                if topic != "other" and (topic or lacks_ids):
                    found[f"{topic or 'unknown'} {position}"] = position
        elif meaning in taken and _key(cell) not in chosen:
            continue  # The caller's choice wins over a header that means the same.
        elif meaning in found and meaning not in _STAND_INS:
            raise ValueError(
                f"columns {header[found[meaning]]!r} and {cell!r} both mean {meaning}; drop one with "
                f"columns={{{cell!r}: None}}, or give a list of all the columns' meanings"
            )
        else:
            found[f"{meaning} {position}" if meaning in found else meaning] = position
    coordinates = coordinate_columns(found)
    units = {parse_header(header[found[meaning]]).unit for meaning in coordinates} - {""}
    if len(units) > 1:
        raise ValueError(f"the header mixes the units {listed(sorted(units))}; convert to one")
    if not coordinates:
        raise ValueError(
            f"none of the columns {listed(header)} names a coordinate; "
            f"give all their meanings, as in columns=['xmin', 'ymin', 'xmax', 'ymax']"
        )
    # A table with no y is 1D only if no column is left that could be y under another name.
    if unknown and not re.search("y|top|bottom|height", " ".join(coordinates)):
        raise ValueError(
            f"no column gives y, and the meaning of {listed(unknown)} is unknown; say it as in "
            f"columns={{{unknown[0]!r:.40}: 'ymin'}}, with None for a column to ignore"
        )
    return found


def listed(names: Sequence[Any]) -> str:
    """Names for a message."""
    return ", ".join(f"{name!r:.40}" for name in names[:20]) + ", ..." * (len(names) > 20)
