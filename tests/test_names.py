"""A column's name is never ignored where it could change the answer, in a file or in memory."""

import ast
import io
import math
import re
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from scene_checks import load, refusal

import collisionlab as cl
from collisionlab.boxes import as_boxes
from collisionlab.points import as_vector

pytestmark = pytest.mark.filterwarnings("error")


def frame(text):
    return pd.read_csv(io.StringIO(text))


def hints(message):
    """The values of `columns` that an error proposes."""
    return [ast.literal_eval(hint) for hint in re.findall(r"columns=(\{.*?\})", message)]


@pytest.mark.parametrize(
    "text",
    [
        "x,y,bbox_xmin,bbox_ymin,bbox_xmax,bbox_ymax,width,height\n20,20,10,10,30,30,20,20",
        "x,y,BoxLeft,BoxTop,w,h\n20,20,10,10,20,20",
        "x,y,xmax,ymax,w,h\n20,20,30,30,20,20",
        "x_px,y_px,width_px,height_px\n10,10,20,20",
        "x1,y1,x2,y2,cx,cy,w,h\n10,10,30,30,20,20,20,20",
        "xmin,ymin,xmax,ymax,length,heading\n10,10,30,30,25,1.2",
        "cx,cy,radius,heading\n20,20,10,1.2",
        "x,y,w,h,rotation,yaw_deg,qw,qz\n10,10,20,20,0,0.0,1,0",
    ],
)
def test_what_is_certain_is_used(tmp_path, text):
    assert load(tmp_path, text).boxes.tolist() == as_boxes(frame(text)).tolist() == [[10, 10, 30, 30]]


@pytest.mark.parametrize(
    "others",
    [
        "vx,vy,mass",
        "vel_x,vel_y,vel_z,ax,ay,fx,fy,dx,dy",
        "VelocityX,VelocityY,angular_velocity,yaw_rate,omega,top_speed",
        "xvel,yvel,speedx,speedy,lifetime,temperature (deg)",
        "heading (deg/s),x (m/s),y (m/s)",
        "note,score,hp,density,area,z_order,line_width",
        "image_width,image_height,target_x,target_y,team_id",
        "z_index,flip_x,flip_y,lives_left,respawn_time,timezone,sprite_frame,text_length,frontSightDistance",
    ],
)
def test_velocities_masses_and_notes_load_without_a_word(tmp_path, others):
    count = others.count(",") + 1
    text = f"x,y,w,h,{others}\n0,0,1,1{',3' * count}\n5,5,1,1{',4' * count}"
    assert load(tmp_path, text).boxes.tolist() == as_boxes(frame(text)).tolist() == [[0, 0, 1, 1], [5, 5, 6, 6]]


@pytest.mark.parametrize(
    ("header", "doubtful"),
    [
        ("X,Y,Width,Height", "BX,BY"),
        ("x,y,w,h", "xtl,ytl"),
        ("x,y,w,h", "origin_x,origin_y"),
        ("x,y,w,h", "x2,y2"),
        ("x,y,w,h", "top"),
        ("x,y,w,h", "start_x,start_y"),
        ("x,y,r", "body_width"),
        ("cx,cy,w,h", "turn (deg)"),
        ("cx,cy,w,h", "sprite_rotationangle"),
        ("cx,cy,width,height", "length"),
        ("cx,cy,w,h", "scale_x,scale_y"),
        ("x,y,radius", "altitude"),
        ("xmin,ymin,xmax,ymax", "z_bottom,z_top"),
        *(("cx,cy,w,h", angle) for angle in ["rotation", "yaw", "heading", "theta", "pitch_deg", "bodyAngle", "q0,qz"]),
        ("cx,cy,cz,width,height,depth", "yaw_deg"),
        ("x,y,w,h", "time"),
        ("x,y,w,h", "sim_time_ms"),
        *(("cx,cy,w,h", other) for other in ["rigid_body_angle", "rectangle_angle", "sprite_scale", "sx,sy", "ts"]),
        *(("x,y,r", other) for other in ["radius_y", "grid_z", "pz", "Slice"]),
        ("xmin,ymin,xmax,ymax", "filename"),
        ("id,x,y,w,h", "image_id"),
    ],
)
def test_a_column_in_doubt_is_refused_with_the_argument_that_settles_it(tmp_path, header, doubtful):
    count = f"{header},{doubtful}".count(",") + 1
    text = "\n".join([f"{header},{doubtful}", ",".join("1" * count), ",".join("2" * count)])
    ignore = hints(refusal(tmp_path, text))[-1]
    assert set(ignore) <= set(doubtful.split(",")) and not any(ignore.values())
    assert len(load(tmp_path, text, columns=ignore)) == 2
    with pytest.raises(ValueError, match=r"may give|another frame"):
        cl.find_pairs(frame(text))


def test_a_word_for_the_centre_raises_a_doubt(tmp_path):
    assert "'anchor' may give a corner" in refusal(tmp_path, "x,y,w,h,anchor\n0,0,2,2,center")
    assert len(load(tmp_path, "x,y,w,h,anchor\n0,0,2,2,top-left")) == 1


def test_the_ten_columns_of_a_mot_file(tmp_path):
    header = "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z"
    scene = load(tmp_path, f"{header}\n1,1,10,20,4,6,1,-1,-1,-1\n2,1,11,20,4,6,1,-1,-1,-1")
    assert scene.frame(1).boxes.tolist() == [[11, 20, 15, 26]]
    assert "both ends on z" in refusal(tmp_path, "x,y,z,w,h\n0,0,0,1,1\n0,0,5,1,1")


def test_a_column_of_arrays_is_a_doubt_like_any_other():
    with pytest.raises(ValueError, match="'bbox' may give a corner"):
        cl.find_pairs(frame("x,y,w,h\n2,2,2,2").assign(bbox=[np.array([1, 1, 2, 2])]))


def test_four_corners_are_not_read_as_two(tmp_path):
    assert "too many for two corners" in refusal(tmp_path, "x1,y1,x2,y2,x3,y3,x4,y4\n0,1,1,2,2,1,1,0")


@pytest.mark.parametrize(
    ("name", "turn", "none", "columns"),
    [
        ("rotation_deg", "90", "0", None),
        ("Heading (°)", "-270", "", None),
        ("yaw [rad]", repr(math.pi / 2), "0", None),
        ("thetaDeg", "90", "360", None),
        ("qx,qy,qz,qw", "0,0,0.7071,0.7071", "0,0,0,1", None),
        ("rotation", "90", "0", {"rotation": "rotation_deg"}),
        ("spin (deg)", "90", "0", {"spin (deg)": "rotation"}),
    ],
)
def test_a_quarter_turn_is_exact(tmp_path, name, turn, none, columns):
    text = f"cx,cy,width,height,{name}\n0,0,10,1,{turn}\n0,4,1,1,{none}"
    scene = load(tmp_path, text, columns=columns)
    assert scene.boxes.tolist() == [[-0.5, -5, 0.5, 5], [-0.5, 3.5, 0.5, 4.5]] and not scene.shaped.any()
    assert columns or cl.find_pairs(frame(text)).tolist() == [[0, 1]]


def test_a_tilted_box_is_a_shape_that_turns_from_x_toward_y(tmp_path):
    scene = load(tmp_path, "cx,cy,w,h,angle_deg\n1,2,10,2,30\n5,4.3,0.2,0.2,0\n5,-0.3,0.2,0.2,0")
    reach = 5 * math.sqrt(3) / 2 + 0.5, 2.5 + math.sqrt(3) / 2
    assert scene.boxes[0] == pytest.approx([1 - reach[0], 2 - reach[1], 1 + reach[0], 2 + reach[1]])
    assert scene.shapes[0].box.tolist() == scene.boxes[0].tolist()
    assert sorted(cl.find_pairs(scene.boxes).tolist()) == [[0, 1], [0, 2]]
    assert scene.to_world().step().began.tolist() == [[0, 1]]


def test_turns_in_3d(tmp_path):
    header = "cx,cy,cz,size_x,size_y,size_z"
    assert load(tmp_path, f"{header},yaw_deg\n0,0,0,2,4,6,90").boxes.tolist() == [[-2, -1, -3, 2, 1, 3]]
    # This quaternion takes x to y, y to z and z to x.
    assert load(tmp_path, f"{header},qw,qx,qy,qz\n0,0,0,2,4,6,.5,.5,.5,.5").boxes.tolist() == [[-3, -1, -2, 3, 1, 2]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,w,h,rotation_deg\n0,0,4,1,30", "columns={'x': 'cx', 'y': 'cy'} if those are the centres"),
        ("x1,y1,x2,y2,rotation_deg\n0,0,4,1,30", "needs their centres"),
        ("cx,cy,w,h,qx,qy,qz,qw\n0,0,4,1,0.6,0,0,0.8", "line 2: the box turns out of its plane"),
        ("cx,cy,w,h,rotation_deg\n0,0,4,1,30°", "line 2, column 'rotation_deg': '30°' is not a number"),
    ],
)
def test_a_turn_that_cannot_be_applied_is_refused(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


TRACKS = "x,y,w,h\n0,1,0,0,1,1\n0,2,5,0,1,1\n1,2,6,0,1,1\n1,3,9,0,1,1"


@pytest.mark.parametrize("labels", ["frame,track_id", "time_s,track_id", "Frame No,TrackID", "t (ms),uuid"])
def test_tracks_are_objects_and_times_are_frames(tmp_path, labels):
    scene = load(tmp_path, f"{labels},{TRACKS}")
    assert (scene.n_frames, scene.ids.tolist(), scene.change(1).moved.tolist()) == (2, [1, 2, 3], [1])
    with pytest.raises(ValueError, match="begins another frame"):
        cl.find_pairs(frame(f"{labels},{TRACKS}"))


@pytest.mark.parametrize(
    "labels",
    [f"frame,{name}" for name in ["player_id", "particle", "playerid", "target_id", "fish"]]
    + ["sim_time,id", "image_id,track_id"],
)
def test_a_vaguer_id_or_time_is_asked_about(tmp_path, labels):
    proposed = hints(refusal(tmp_path, f"{labels},{TRACKS}"))[0]
    scene = load(tmp_path, f"{labels},{TRACKS}", columns=proposed)
    assert (scene.n_frames, scene.ids.tolist()) == (2, [1, 2, 3])


def test_a_recording_without_ids_may_have_columns_that_are_no_ids(tmp_path):
    text = "frame,x,y,r,charge,energy\n0,0,0,1,1,.1\n0,5,0,1,1,.2\n1,1,0,1,1,.3\n1,6,0,1,1,.4"
    assert load(tmp_path, text).change(1).moved.tolist() == [0, 1]


def test_a_rows_own_number_does_not_hide_the_frames(tmp_path):
    assert "'time' may give the frame" in refusal(tmp_path, "id,time,track_id,x,y,r\n1,0,7,0,0,1\n2,1,7,0,0,1")


@pytest.mark.parametrize("labels", ["frame,id", "time,track_id", "timestep,mass"])
def test_an_object_is_no_neighbour_of_its_own_past(labels):
    track = frame(f"{labels},x,y\n0,1,0,0\n1,1,0.5,0")
    for table in (track, track.set_index(labels.split(","))):
        with pytest.raises(ValueError, match="begins another frame"):
            cl.find_neighbors(table, 1)
    assert cl.Polyline(track).points.tolist() == [[0, 0], [0.5, 0]]
    assert cl.find_neighbors(track.iloc[[0, 0]], 1).tolist() == [[0, 1]]


def test_neighbours_pass_over_other_data_of_any_shape():
    assert cl.find_neighbors({"x": [0, 0], "y": [0, 0], "mass": 3, "vel": np.eye(2)}, 1).tolist() == [[0, 1]]


def test_a_recording_with_two_kinds_of_id_is_asked_about(tmp_path):
    text = "frame,id,track_id,x,y,w,h\n0,1,7,0,0,1,1\n1,2,7,1,0,1,1"
    assert load(tmp_path, text, columns=hints(refusal(tmp_path, text))[0]).ids.tolist() == [7]


@pytest.mark.parametrize(
    "up",
    [
        pd.DataFrame({"y": [3], "x": [0]}),
        pd.Series({"y": 3, "x": 0}),
        pd.Series([0, 3]),
        {"dy": 3, "dx": 0},
        [{"center_y": 3, "center_x": 0, "mass": 7}],
        namedtuple("Velocity", "vy vx")(3, 0),
        pd.DataFrame({"id": [7], "lat": [3], "lon": [0]}),
        {"decimalLatitude": 3, "decimalLongitude": 0},
        {"northing": 3, "easting": 0},
    ],
)
def test_centres_offsets_and_motions_are_read_by_name(up):
    ball, world = cl.Circle((0, 0), 1), cl.World()
    world.place([world.add(ball)], up)
    assert cl.Circle(up, 1).box.tolist() == ball.placed(up).box.tolist() == world.shape(0).box.tolist() == [-1, 2, 1, 4]
    assert cl.swept_boxes(ball.box, up).tolist() == [[-1, -1, 1, 4]]
    assert as_vector("motion", up, 2).tolist() == [0, 3]


@pytest.mark.parametrize(
    "text",
    [
        "vx,vy,cx,cy\n0,0,0,0\n9,9,0,0\n0,0,5,0",
        "cx,cy,radius\n0,0,1\n0,0,9\n5,0,1",
        "id,lon,lat\n1,0,0\n9,0,0\n1,0,5",
        "x,y,z_pos\n0,0,0\n0,0,0\n0,0,5",
    ],
)
def test_neighbours_are_found_by_name(text):
    assert cl.find_neighbors(frame(text), 1).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "header",
    [
        "x,y,altitude",
        "x,y,cz",
        "x (m),y (mm)",
        "index,a,b",
        "a,b,radius",
        "id,a,b",
        "x,mass",
        "r,theta",
        "xmin,ymin,xmax,ymax",
    ],
)
def test_points_in_doubt_are_refused(header):
    with pytest.raises(ValueError, match="which of the columns"):
        cl.find_neighbors(pd.DataFrame(1, [0], header.split(",")), 1)


def test_a_tables_positions_are_not_taken_for_its_motions():
    table = frame("x,y,w,h,vx,vy\n1,1,1,1,5,0")
    with pytest.raises(ValueError, match="motions: which of the columns"):
        cl.swept_boxes(table, table)
    assert cl.swept_boxes(table, table[["vy", "vx"]]).tolist() == [[1, 1, 7, 2]]


@pytest.mark.parametrize(
    ("vector", "cause"),
    [
        ((0, math.nan), "holds NaN"),
        ((0.5, 2**53 + 1), "would be rounded"),
        (np.array([0, 1e200]), "beyond"),
        ((1, 2, 3), "needs 2 numbers"),
        ([(1, 2), (3, 4)], "one point or one displacement"),
    ],
)
def test_the_quick_check_of_a_vector_lets_no_fault_through(vector, cause):
    with pytest.raises(ValueError, match=cause):
        as_vector("motion", vector, 2)
