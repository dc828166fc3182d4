import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scene_checks import SAMPLES, load, needs_samples, refusal

import collisionlab as cl
from collisionlab.formats import load_scene

FILES = Path(__file__).parent / "meshes"
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 2 0\n"
FORMS = [
    ("obj", {}),
    ("stl", {}),
    ("stl_ascii", {}),
    ("ply", {}),
    ("ply", {"encoding": "ascii"}),
    ("off", {}),
    ("glb", {}),
]


def exported(kind, options):
    mesh = trimesh.creation.box((1, 2, 3))
    return mesh, mesh.export(file_type=kind, **options), "a." + kind[:3]


@pytest.mark.parametrize(("kind", "options"), FORMS)
def test_each_format_gives_its_triangles_in_order(tmp_path, kind, options):
    mesh, content, name = exported(kind, options)
    for called in [name.upper(), "download"][: 1 if kind == "stl" else 2]:
        scene = load(tmp_path, content, called)
        assert np.array_equal(scene.boxes, np.hstack([mesh.triangles.min(axis=1), mesh.triangles.max(axis=1)]))
        assert np.array_equal([shape.vertices for shape in scene.shapes], mesh.triangles)
        assert np.array_equal(scene.mesh.vertices[scene.mesh.faces], mesh.triangles)
        assert len(scene.mesh.vertices) == 8


def test_only_the_scene_of_a_mesh_file_has_a_mesh(tmp_path):
    scene = load(tmp_path, CORNERS + "v -0 0 0\nf 1 2 3\nf 4 3 2\n", "a.obj")
    assert len(scene.replace(name="other").mesh.vertices) == 3
    for other in (scene.with_movers(1), scene.replace(shaped=False), scene.replace(shape_of=None)):
        with pytest.raises(ValueError, match="scene 'a' has no mesh"):
            _ = other.mesh


@pytest.mark.parametrize(("kind", "options"), FORMS[1:])
def test_a_file_cut_short_is_refused(tmp_path, kind, options):
    _, content, name = exported(kind, options)
    for cut in range(1, len(content) - 4, 23):
        assert refusal(tmp_path, content[:cut], name)


def test_a_scene_graph_places_each_instance(tmp_path):
    scene = trimesh.Scene()
    for x in (0, 10):
        scene.add_geometry(trimesh.creation.box(), transform=trimesh.transformations.translation_matrix((x, 0, 0)))
    for name, content in scene.export(file_type="gltf").items():
        (tmp_path / name).write_bytes(content)
    boxes = load_scene(tmp_path / "model.gltf").boxes
    assert (len(boxes), boxes[:, 0].min(), boxes[:, 3].max()) == (24, -0.5, 10.5)


def test_obj_keeps_the_files_order_and_counts_negative_corners_from_where_they_stand(tmp_path):
    text = f"mtllib gone.mtl\n{CORNERS}usemtl a\nf -3/1 -2/1 -1/1\n"
    text += "usemtl b\n v\t0 0 5 # top\nf 1//1 2//1 \\\n -1//1 3//1"
    boxes = load(tmp_path, text.replace("\n", "\r\n").encode("utf-8-sig"), "a.obj").boxes
    assert boxes[:, 3:].tolist() == [[1, 2, 0], [1, 0, 5], [0, 2, 5]]


@pytest.mark.parametrize(
    "line", ["f 1 2", "f 1 2 4", "f 0 1 2", "f 1 2 x", "v 1 2", "v 1 2 nan", "v 1,5 2 3", "v1 2 3", "surf 0 1"]
)
def test_a_broken_obj_line_is_named(tmp_path, line):
    assert refusal(tmp_path, f"{CORNERS}f 1 2 3\n{line}", "a.obj").startswith("line 5: ")


def test_no_triangles_and_absurd_counts(tmp_path):
    assert refusal(tmp_path, CORNERS, "a.obj") == "holds no triangles"
    assert "promises 3 vertices and 99,999,999,999 faces" in refusal(tmp_path, "OFF\n3 99999999999 0\n", "a.off")


def triangles(scene):
    return np.array([shape.vertices for shape in scene.shapes])


def written(form, points, faces):
    """The content and name of a file with these polygons."""
    rows = "".join(f"{x!r} {y!r} {z!r}\n" for x, y, z in np.asarray(points, dtype=float).tolist())
    if form == "obj":
        lines = [f"v {row}" for row in rows.splitlines()] + ["f " + " ".join(str(k + 1) for k in f) for f in faces]
        return "\n".join(lines), "a.obj"
    if form == "off":
        rows += "".join(f"{len(face)} {' '.join(map(str, face))} 255 0 0\n" for face in faces)
        return f"OFF\n{len(points)} {len(faces)} 0\n{rows}", "a.off"
    header = f"ply\nformat {form} 1.0\ncomment end_header is below\nelement vertex {len(points)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty short flags\nproperty list uchar int vertex_indices\n"
    header += "property list ushort float texcoord\nend_header\n"
    if form == "ascii":
        return header + rows + "".join(f"7 {len(f)} {' '.join(map(str, f))} 1 0.5\n" for f in faces), "a.ply"
    order = ">" if "big" in form else "<"
    body = b"".join(struct.pack(f"{order}hB{len(f)}iHf", 7, len(f), *f, 1, 0.5) for f in faces)
    return header.encode() + np.asarray(points, order + "f8").tobytes() + body, "a.ply"


POLYGON_FORMS = ["obj", "off", "ascii", "binary_little_endian", "binary_big_endian"]
CONCAVE = {
    "L": [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)],
    "dart": [(0, 0), (2, 1), (4, 0), (2, 3)],
    "U with a corner on an edge": [(0, 0), (2, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)],
    "keyhole": [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)],
}


@pytest.mark.parametrize("form", POLYGON_FORMS)
@pytest.mark.parametrize("name", CONCAVE)
def test_a_concave_face_is_filled_exactly_in_any_plane_from_any_corner(tmp_path, form, name):
    shapely = pytest.importorskip("shapely")
    ring, rng = np.array(CONCAVE[name], dtype=float), np.random.default_rng(1)
    outline = shapely.make_valid(shapely.Polygon(ring))
    planes = [np.eye(3)[[k, k - 1]] for k in range(3)] + [np.linalg.qr(rng.normal(size=(3, 2)))[0].T for _ in range(3)]
    for turn, plane in enumerate(planes * 2):
        face, scale = np.roll(np.arange(len(ring)), turn)[:: 1 if turn < 6 else -1], 10.0 ** (3 * turn - 15)
        flat = triangles(load(tmp_path, *written(form, (ring @ plane + 5) * scale, [face]))) / scale - 5
        pieces = shapely.polygons((flat @ plane.T).round(9))
        assert shapely.area(pieces).sum() == pytest.approx(outline.area)
        assert shapely.union_all(pieces).symmetric_difference(outline).area < 1e-9
        assert all(piece.exterior.is_ccw == (turn < 6) for piece in pieces if piece.area)


@pytest.mark.parametrize("form", POLYGON_FORMS)
def test_convex_faces_of_mixed_length_keep_the_files_order(tmp_path, form):
    points = np.array([(0, 0, 0), (1, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)])
    faces = [[0, 2, 3, 4], [0, 1, 2, 3, 4], [1, 3, 4], [1, 2, 3, 4]]  # as many bytes as four quads
    expected = [[0, 2, 3], [0, 3, 4], [0, 1, 2], [0, 2, 3], [0, 3, 4], [1, 3, 4], [1, 2, 3], [1, 3, 4]]
    assert np.array_equal(triangles(load(tmp_path, *written(form, points, faces))), points[expected])


def test_a_bent_quad_and_a_crossed_ring_keep_their_fan(tmp_path):
    for points in ([(0, 0, 0), (2, 1, 1), (4, 0, 0), (2, 3, 0)], [(0, 0, 0), (3, 3, 0), (3, 0, 0), (0, 1, 0)]):
        scene = load(tmp_path, *written("obj", points, [range(4)]))
        assert np.array_equal(triangles(scene), np.array(points)[[[0, 1, 2], [0, 2, 3]]])


def test_mixed_faces_in_binary_ply():
    assert triangles(load_scene(FILES / "mixed_binary.ply"))[..., :2].tolist() == [
        [[0, 0], [1, 0], [1, 1]],
        [[0, 0], [1, 1], [0, 1]],
        [[1, 0], [2, 0], [1, 1]],
    ]


ROWS = "0 0 0\n1 0 0\n0 2 0\n"
PLY = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
PLY += f"element face 1\nproperty list uchar int vertex_index\nend_header\n{ROWS}3 0 1 2\n"
FACET = f"facet normal 0 0 1\nouter loop\n{CORNERS.replace('v', 'vertex')}endloop\nendfacet\n"
TEXTS = [
    ("obj", f"f 1 2 3\n{CORNERS}"),
    ("obj", "mtllib C:\\models\\\nv 0 0 0 1\nv 1 0 0 0.5 0.5 0.5\nv 0 2e0 0\nf 1 2 3"),
    ("off", f"# made by hand\nOFF\n\n3 1 0 # counts\n{ROWS}3 0 1 2"),
    ("obj", f"g a \\\nb2 c\n{CORNERS}vn 0 0 \\\n1\nf 1 2 3"),
    ("off", "OFF\n3 1 0\n0 0 0 1\n0 0 0 2\n0 3\n0 1\n2"),
    ("off", "OFF 3 1 0 0 0 0 1 0 0 0 2 0 3 0 1 2"),
    ("off", f"OFF\n3 1 0\n{ROWS}3 0 1\n2 255 0 0"),
    ("ply", PLY.replace("element vertex", "Created by hand\nelement vertex")),
    ("stl", f"solid a\n{FACET.replace('end', 'end ')}end solid a"),
    ("stl", f"solid a\n{FACET}END SOLID"),
    ("stl", " ".join(f"solid a {FACET} endsolid a".split())),
    ("off", f"OFF3 1 0\n{ROWS}3 0 1 2"),
    ("off", f"3 1\n{ROWS}3 0 1 2"),
    ("off", "CNOFF 3 1 3\n" + ROWS.replace("\n", " 0 0 1 9 9 9 1\n") + "3 0 1 2 0.5 0.5 0.5"),
    ("ply", PLY.replace("end_header\n", "\ncomment façade\nend_header\n\n")),
    ("stl", f"solid vertex 9 9 9 normal\n{FACET}endsolid vertex"),
    ("stl", f"solid empty\nendsolid\n SOLID Façade\n{FACET.upper()}ENDSOLID\n\n"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("kind", "text"), TEXTS)
def test_text_reads_alike_however_it_was_saved(tmp_path, kind, text):
    for end, encoding in [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "cp1252"), ("\r\n", "utf-16")]:
        scene = load(tmp_path, text.replace("\n", end).encode(encoding), f"a.{kind}")
        assert triangles(scene).tolist() == [[[0, 0, 0], [1, 0, 0], [0, 2, 0]]]


def test_text_ply_keeps_every_digit(tmp_path):
    text = PLY.replace(ROWS, "5400000.1 0 0\n5400000.2 0 0\n5400000.1 2 0\n")
    assert load(tmp_path, text, "a.ply").boxes.tolist() == [[5400000.1, 0, 0, 5400000.2, 2, 0]]


def test_several_solids_are_read_in_order(tmp_path):
    text = "".join(f"solid a\n{FACET.replace('0 2 0', f'0 {k} 0')}endsolid a\n" for k in range(9))
    assert load(tmp_path, text, "a.stl").boxes[:, 4].tolist() == list(range(9))


def test_a_binary_stl_may_begin_with_solid_and_be_padded_but_not_hide_a_facet(tmp_path):
    content = b"solid a\nfacet".ljust(80) + struct.pack("<I12fH", 1, *range(12), 0)
    for padded in (content + b"\r\n", content.ljust(512, b"\0"), content.ljust(512)):
        assert load(tmp_path, padded, "a.stl").boxes.tolist() == [[3, 4, 5, 9, 10, 11]]
    assert "1 binary triangles need 134" in refusal(tmp_path, b"x" + content[1:] + content[84:], "a.stl")


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("off", f"4OFF\n3 1 0\n{ROWS}3 0 1 2", "4OFF"),
        ("off", "OFF BINARY\n\0\0\0\3", "BINARY"),
        ("off", f"OFF\n3 1 0\n{ROWS}4 0 1 2", "but ends at line 6"),
        ("off", f"OFF\n3 1 0\n{ROWS}3 0 1 2\n3 2 1 0", "line 7: the file holds more than its header counts"),
        ("ply", PLY + "3 2 1 0", "line 14: the file holds more than its header counts"),
        ("ply", PLY.replace("end_header", "proprety int a\nend_header"), "line 9: cannot read"),
        ("off", f"OFF\n3 1 0\n{ROWS}3 1 2 3", "face 0: 3 is not one of the 3 vertices"),
        ("off", f"OFF\n3 1 0\n{ROWS}3 0 1 -1", "face 0: -1 is not"),
        ("ply", PLY.replace("1 0 0", "1 0"), "line 11: a vertex needs"),
        ("ply", PLY.replace("float z", "float w"), "properties x, y, z"),
        ("ply", PLY.replace("float z", "real z"), "line 6: cannot read 'property real z'"),
        ("ply", PLY.replace("element face", "element tristrips"), "tristrips"),
        ("ply", PLY.replace("face 1", "face 20000001"), "ends within its 20,000,001 rows"),
        ("stl", f"solid\n{FACET.replace('0 2 0', '0 2,5 0')}endsolid", "'2,5'"),
        ("stl", f"solid\n{FACET.replace('endloop', 'vertex 1 1 1')}endsolid", "three vertices each"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, kind, text, cause):
    assert cause in refusal(tmp_path, text, f"a.{kind}")


EDGE = "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header"
BINARY_HEADER = PLY.partition("end_header")[0].replace("ascii", "binary_little_endian") + EDGE + "\n"


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("off", f"OFF\n3 2 0\n{ROWS}3 0 1 2\n2 1 2"),
        ("obj", CORNERS + "f 1 2 3\nl 2 -1"),
        ("ply", PLY.replace("end_header", EDGE) + "1 2"),
        ("ply", BINARY_HEADER.encode() + struct.pack("<9fB5i", 0, 0, 0, 1, 0, 0, 0, 2, 0, 3, 0, 1, 2, 1, 2)),
    ],
)
def test_a_segment_is_an_object_that_collides(tmp_path, kind, content):
    face, segment = load(tmp_path, content, f"a.{kind}").shapes
    assert face.vertices.tolist() == [[0, 0, 0], [1, 0, 0], [0, 2, 0]]
    assert segment.vertices.tolist() == [[1, 0, 0], [0, 2, 0], [0, 2, 0]]
    assert cl.distance(segment, cl.Circle((0.5, 1, 3), 1)) == pytest.approx(2)
    assert cl.intersects(segment, cl.Mesh([(-9, 1, -1), (9, 1, -1), (0, 1, 9)], [[0, 1, 2]]))


def test_the_lines_and_points_of_an_obj_file(tmp_path):
    scene = load(tmp_path, CORNERS + "l 1 2 3\np 2 3", "a.obj")
    assert scene.boxes.tolist() == [[0, 0, 0, 1, 0, 0], [0, 0, 0, 1, 2, 0], [1, 0, 0, 1, 0, 0], [0, 2, 0, 0, 2, 0]]
    assert cl.distance(scene.mesh, cl.Circle((-3, 0, 4), 1)) == pytest.approx(4)
    assert "free-form" in refusal(tmp_path, CORNERS + "f 1 2 3\ncurv 0 1 1 2 3", "a.obj")


@needs_samples
@pytest.mark.parametrize(("name", "count"), [("teapot.obj", 6320), ("teapot.stl", 894), ("spot_control_mesh.obj", 372)])
def test_real_meshes(name, count):
    triangles = trimesh.load(SAMPLES / "mesh" / name, process=False).triangles
    boxes = load_scene(SAMPLES / "mesh" / name).boxes
    assert len(boxes) == count
    assert np.array_equal(boxes, np.hstack([triangles.min(axis=1), triangles.max(axis=1)]))
