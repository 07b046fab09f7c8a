import os
import unicodedata
import zipfile

import pytest

from autograder import limits
from autograder.lms import archives
from tests.grader.course_shell import read_csv, zipped

EARLY, LATER = {"when": (2027, 2, 1, 0, 0, 0)}, {"when": (2027, 2, 9, 0, 0, 0)}


def account(room):
    rows = read_csv(room.home / "attempts/moments/last-download.csv", "file")
    return {file: row["what became of it"] for file, row in rows.items()}


def attempts(room, student):
    files = (room.home / "attempts/moments" / student).rglob("*.ipynb")
    return [path.read_text() for path in sorted(files)]


def test_canvas_download_accounts_for_every_file(room):
    files = {
        "leeann_101_9001_moments.ipynb": "a",
        "leeann_101_9002_helper-1.py": "b",
        "leeann_LATE_102_9003_moments-1.ipynb": "c",
        "王芳_103_9004_hw_1_2_final.ipynb": "d",
        "शर्माअनु_104_text.html": "e",
        "LATE_anon_x7Ab2_9005_moments.ipynb": "f",
        "__MACOSX/._leeann_101_9001_moments.ipynb": "",
        ".DS_Store": "",
        "notes.txt": "",
    }
    assert room.collect(files) == 1
    assert room.submitted() == {
        "leeann-101/moments.ipynb": "a",
        "leeann-101/helper.py": "b",
        "leeann-102/moments.ipynb": "c",
        "王芳-103/hw_1_2_final.ipynb": "d",
        "शर्माअनु-104/text.html": "e",
        "anon_x7Ab2/moments.ipynb": "f",
    }
    assert account(room).keys() == files.keys()
    assert "Flagged LATE by Canvas:\n  anon_x7Ab2\n  leeann-102\n" in room.printed
    assert "no notebook:\n  शर्माअनु-104" in room.printed
    assert "notes.txt: left out" in room.printed


@pytest.mark.parametrize("joint", ["/", "_/", "_", "\\"])
@pytest.mark.parametrize("wrapper", ["", "PML-Moments-77/"])
def test_moodle_layouts(room, joint, wrapper):
    names = {"Ann Lee_11": "a", "Ann Lee_12": "b", unicodedata.normalize("NFD", "José O'N_13"): "c"}
    files = {f"{wrapper}{n}_assignsubmission_file{joint}moments.ipynb": t for n, t in names.items()}
    assert room.collect(files) == 0
    assert room.submitted() == {
        "ann-lee-11/moments.ipynb": "a",
        "ann-lee-12/moments.ipynb": "b",
        "josé-o-n-13/moments.ipynb": "c",
    }


def test_utf8_names_without_the_zip_flag(room):
    packed = zipped({"zoXX_5_6_moments.ipynb": "a"}).replace(b"zoXX", "zoë".encode())
    room.run("collect", "moments", room.write("d.zip", packed))
    assert list(room.submitted()) == ["zoë-5/moments.ipynb"]


def test_plain_folder(room):
    files = {
        "ann.ipynb": "a",
        "ann.pdf": "b",
        "moments_bob.ipynb": "c",
        "cy/moments/moments.ipynb": "d",
        "di.zip": zipped({"work/moments.ipynb": "e", "work/data/x.csv": "f"}),
        "Ed Wu.ipynb": "g",
        "Ed-Wu.ipynb": "h",
    }
    for name, content in files.items():
        room.write(f"inbox/{name}", content)
    (room.outside / "inbox/eve.ipynb").symlink_to(room.outside / "inbox/ann.ipynb")
    assert room.run("collect", "moments", room.outside / "inbox") == 1
    assert room.submitted() == {
        "ann/ann.ipynb": "a",
        "ann/ann.pdf": "b",
        "bob/moments_bob.ipynb": "c",
        "cy/moments.ipynb": "d",
        "di/moments.ipynb": "e",
        "di/data/x.csv": "f",
        "Ed-Wu/Ed Wu.ipynb": "g",
        "Ed-Wu-2/Ed-Wu.ipynb": "h",
    }
    assert "eve.ipynb: left out: it is a link" in room.printed


@pytest.mark.parametrize("pattern", ["{}_2027_01_ps.ipynb", "{}/hw_1_2_a.ipynb"])
def test_plain_names_that_resemble_canvas_are_not_merged(room, pattern):
    room.collect({pattern.format(name): name for name in ("ann", "bob")})
    assert len({file.partition("/")[0] for file in room.submitted()}) == 2


def test_one_odd_name_does_not_recast_a_download(room):
    files = {"ann_1_7_Bob_2_assignsubmission_file_x.ipynb": "a", "bob_2_8_x.ipynb": "b"}
    room.collect(files)
    assert {file.partition("/")[0] for file in room.submitted()} == {"ann-1", "bob-2"}


def test_zips_within_zips(room):
    inner = zipped({"a/moments.ipynb": "a", "a/.ipynb_checkpoints/moments.ipynb": "old"})
    data = zipped({"x.csv": "1"})
    download = zipped({"ann_1_7_w.zip": zipped({"again.zip": inner}), "ann_1_8_data.zip": data})
    assert room.collect({"submissions.zip": download}) == 0
    assert room.submitted().keys() == {"ann-1/moments.ipynb", "ann-1/data.zip"}
    assert len(account(room)) == 6


def test_two_downloads_in_one_folder(room):
    old, new = zipped({"ann_1_7_moments.ipynb": "1"}), zipped({"ann_1_9_moments-1.ipynb": "2"})
    room.collect({"a.zip": zipped({"bob_2_8_x.ipynb": "b"}), "b.zip": new, "c.zip": old})
    assert room.submitted() == {"ann-1/moments.ipynb": "2", "bob-2/x.ipynb": "b"}
    assert attempts(room, "ann-1") == ["1"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ann_1_10_", "annlee_1_20_"),
        ("Ann_1_assignsubmission_file/",) * 2,
        ("ann-1/",) * 2,
    ],
)
def test_resubmission_replaces_all_and_an_older_download_never_returns(room, first, second):
    old = {f"{first}moments.ipynb": "1", f"{first}helper.py": "h"}
    new = {f"{second}moments.ipynb": "2"}
    room.collect(old, **EARLY)
    room.collect(new)
    for files, when, outcome in ((new, LATER, "1 unchanged"), (old, EARLY, "1 older")):
        room.collect(files, **when)
        assert outcome in room.printed
        assert room.submitted() == {"ann-1/moments.ipynb": "2"}
    for name, content in old.items():  # unpacked and copied, so that its dates are new
        os.utime(room.write(f"copied/{name}", content), (2e9, 2e9))
    room.run("collect", "moments", room.outside / "copied")
    assert "Not taken" in room.printed
    assert attempts(room, "ann-1") == ["1"]
    room.collect({f"{first}moments.ipynb": "never seen"}, **EARLY)
    assert room.submitted() == {"ann-1/moments.ipynb": "2"}
    assert attempts(room, "ann-1") == ["1", "never seen"]
    room.collect(old, "--force")
    assert room.submitted()["ann-1/moments.ipynb"] == "1"


def test_repeating_keeps_a_repair_and_restores_a_deleted_folder(room):
    files = {"ann_1_7_moments.ipynb": "broken", "bob_2_8_moments.ipynb": "b"}
    room.collect(files)
    (room.home / "submitted/ann-1/moments/moments.ipynb").write_text("mended")
    (room.home / "submitted/bob-2").rename(room.outside / "gone")
    room.collect(files)
    assert room.submitted() == {"ann-1/moments.ipynb": "mended", "bob-2/moments.ipynb": "b"}


def test_later_work_from_the_exchange_stays(room):
    room.write("course/submitted/ann/moments/moments.ipynb", "exchange")
    room.write("course/submitted/ann/moments/timestamp.txt", "2027-02-08 10:00:00.000000 UTC")
    room.collect({"ann.ipynb": "emailed"}, **EARLY)
    assert room.submitted()["ann/moments.ipynb"] == "exchange"
    room.collect({"ann.ipynb": "emailed later"}, when=(2027, 2, 12, 0, 0, 0))
    assert (room.submitted(), attempts(room, "ann")[0]) == (
        {"ann/ann.ipynb": "emailed later"},
        "exchange",
    )


@pytest.mark.parametrize("name", ["../x.ipynb", "/x.ipynb", "a\\..\\..\\x.ipynb", "C:\\x.ipynb"])
def test_escaping_paths(room, name):
    assert room.collect({"ann_1_7_moments.ipynb": "a", name: "x"}) == 2
    assert "leads out of it" in room.printed
    assert not room.submitted()
    # One student's zip must not hold up the class.
    assert room.collect({"ann_1_7_moments.ipynb": "a", "bob_2_8_w.zip": zipped({name: "x"})}) == 1
    assert room.submitted().keys() == {"ann-1/moments.ipynb", "bob-2/w.zip"}
    assert not list(room.outside.rglob("x.ipynb"))


def test_size_and_depth_limits(room, monkeypatch):
    monkeypatch.setattr(archives, "DOWNLOAD_BYTES", 8 * limits.MB)
    monkeypatch.setattr(limits, "SUBMISSION_BYTES", limits.MB)
    assert room.collect({"ann_1_7_a.ipynb": bytes(9 * limits.MB)}) == 2
    assert "more than the 8 MB allowed" in room.printed
    deep = zipped({"a.ipynb": "a"})
    for _ in range(6):
        deep = zipped({"z.zip": deep})
    large = zipped({"a.ipynb": bytes(2 * limits.MB)})
    room.collect({"ann_1_7_a.zip": large, "bob_2_8_b.zip": deep, "cy_3_9_c.zip": "not a zip"})
    assert room.submitted().keys() == {"ann-1/a.zip", "bob-2/z.zip", "cy-3/c.zip"}
    assert room.printed.count("not unpacked") == 3


def test_awkward_names_cost_only_that_file(room):
    work = {"moments.ipynb": "a", "Timestamp.txt": "2020", "d": "", "d/e": "", "x" * 300: ""}
    assert room.collect({"ann_1_7_w.zip": zipped(work)}) == 1
    assert room.submitted().keys() == {"ann-1/moments.ipynb", "ann-1/d"}
    assert room.printed.count("left out") == 3


def test_a_damaged_download_leaves_earlier_work_whole(room):
    room.collect({"ann_1_7_moments.ipynb": "1"})
    with zipfile.ZipFile(room.outside / "d.zip", "w") as archive:
        archive.writestr("ann_1_8_moments.ipynb", "2")
        archive.writestr("ann_1_9_data.csv", "payload")
    whole = (room.outside / "d.zip").read_bytes()
    for damaged in (whole.replace(b"payload", b"PAYLOAD"), whole[:-30]):
        assert room.run("collect", "moments", room.write("d.zip", damaged)) == 2
        assert room.submitted() == {"ann-1/moments.ipynb": "1"}


def test_another_assignments_download_is_refused(room):
    room.write("course/source/ps2/ps2.ipynb", "{}")
    assert room.collect({"ann_1_7_ps2.ipynb": "a"}) == 2
    assert "named for ps2" in room.printed
    for start, status in ((10, 0), (20, 2)):
        names = enumerate(("Ann", "Bob"), start)
        files = {f"{name}_{n}_assignsubmission_file/w.ipynb": "" for n, name in names}
        assert room.collect(files) == status
    assert "another Moodle assignment" in room.printed


def test_what_is_no_download(room):
    for path in (room.home, room.outside / "absent", room.write("e.zip", zipped({"a.txt": ""}))):
        assert room.run("collect", "moments", path) == 2
        assert os.fspath(path) in room.printed
