"""Work, times and marks reach the right student, or are refused."""

import pytest

from tests.grader.term import DAY_LATE, GRADEBOOK, ON_TIME, TWO_DAYS_LATE, moodle, work, worksheet


def folders(term):
    return sorted(path.parent.name for path in term.home.glob(f"submitted/*/{term.assignment}"))


@pytest.mark.parametrize(
    ("file", "folder"),
    [
        ("team_1_1042_9001_ps1.ipynb", "team-1-1042"),
        ("team_1_LATE_1042_9001_ps1.ipynb", "team-1-1042"),
        ("team_12_1042_text.html", "team-12-1042"),
        ("20231234_1077_9002_ps1.ipynb", "20231234-1077"),
        ("20231234_LATE_1077_9002_7_ps1.ipynb", "20231234-1077"),
        ("leeann_1042_9001_20231234_ps1.ipynb", "leeann-1042"),
        ("leeann_late_12_9001_20231234_ps1.ipynb", "leeann-12"),
        ("_1042_9001_ps1.ipynb", "1042"),
    ],
)
def test_numbers_in_canvas_names(term, file, folder):
    term.collect({file: "a"})
    assert folders(term) == [folder]


def test_the_rest_of_the_download_or_the_roster_settles_a_name(term):
    others = {f"s{n}x_{n}_{9000 + n}_ps1.ipynb": "b" for n in (20, 21, 22)}
    term.collect(
        others | {"ann_12_9001_20231234_ps1.ipynb": "a", "team_301_23_9023_ps1.ipynb": "c"}
    )
    assert {"ann-12", "team-301-23"} < set(folders(term))

    term.assignment, doubtful = "ps2", {"team_1_7_9_ps2.ipynb": "a", "bo_2_8_ps2.ipynb": "b"}
    assert term.collect(doubtful) == 1
    assert "user 1 or 7" in term.printed
    assert folders(term) == ["bo-2"]
    term.ok("roster", term.write("g.csv", "Student,ID\nCy,7\nBo,2\n"), "--force")
    assert term.collect(doubtful) == 0
    assert folders(term) == ["bo-2", "cy-7"]


@pytest.mark.parametrize("start", ["assignment_1", "hw_01", "stat_2027", "ps1_1"])
@pytest.mark.parametrize("size", [2, 5])
def test_plain_names_are_not_taken_for_one_canvas_user(term, start, size):
    files = {f"{start}_{48211 + 166 * n}_student{'abcde'[n]}.ipynb": str(n) for n in range(size)}
    assert term.collect(files) == 2
    assert "as if both" in term.printed
    assert not folders(term)


def test_one_student_may_hand_in_two_notebooks(term):
    files = {"ann_101_7_draft.ipynb": "a", "ann_101_8_final.ipynb": "b", "bo_102_9_ps1.ipynb": "c"}
    assert term.collect(files) == 0
    assert folders(term) == ["ann-101", "bo-102"]


@pytest.mark.parametrize(
    "name", ["leeann-101", "101", "alee", "0041_ps1", "Ann Lee", "ps1_LEEANN-101"]
)
def test_a_file_named_for_a_student_is_their_resubmission(marked, name):
    marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    marked.ok("collect", "ps1", marked.write(f"mail/{name}.ipynb", "emailed").parent)
    assert "1 resubmitted" in marked.printed
    assert folders(marked) == ["leeann-101", "wubo-102"]


@pytest.mark.parametrize(
    ("name", "listed", "said"),
    [
        ("Cy Roe", True, "could be from roecy-103, roecy-104"),
        ("ann_final", True, "Is it from leeann-101?"),
        ("Ann Lee", False, "Is it from leeann-101?"),
        ("zed", True, "no one's on the roster"),
    ],
)
def test_a_doubtful_file_is_left_out_with_its_candidates(marked, name, listed, said):
    if listed:
        marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    before = marked.submitted()
    assert marked.run("collect", "ps1", marked.write(f"{name}.ipynb", "emailed")) == 1
    assert said in marked.printed.replace(" (Roe, Cy)", "").replace(" (Lee, Ann)", "")
    assert marked.submitted() == before


def test_a_group_is_not_the_participant_with_its_number(term):
    files = {moodle("Team A", 12): work()}
    rows = [(12, "Cy Roe", "cy", ON_TIME, "Other"), (21, "Di Ott", "di", DAY_LATE, "The As")]
    sheet = term.write("sheet.csv", worksheet(*rows, (22, "Ed Wu", "ed", DAY_LATE, "The As")))
    assert term.collect(files, "--times", sheet) == 2
    assert "who is Cy Roe" in term.printed
    assert not folders(term)
    term.collect(files)
    term.grade()
    before = sheet.read_text()
    assert "who is Cy Roe" in term.refused("export", "ps1", "--into", sheet)
    assert sheet.read_text() == before

    term.ok("roster", sheet, "--assignment", "ps1", "--force")
    assert "who is Cy Roe" in term.refused("export", "ps1", "--feedback", term.outside / "f.zip")
    groups = term.write("groups.csv", "group,student\nTeam A,di\nTeam A,22\n")
    term.ok("groups", "ps1", groups, "--reason", "renamed since")
    assert term.collect(files, "--times", sheet) == 0, term.printed
    assert term.filled(before) == ["", "5.40", "5.40"]


def test_moodle_groups_share_a_time_and_an_extension(term):
    rows = [(1, "Cy", "cy", "", "Team 1.1"), (2, "Di", "di", DAY_LATE, "Team 11")]
    sheet = worksheet(*rows, (3, "Ed", "ed", DAY_LATE, "Team 11"))
    term.collect({moodle("Team 11", 1): work()}, "--times", term.write("times.csv", sheet))
    term.grade()
    assert term.filled(sheet) == ["", "5.40", "5.40"]
    term.extend("ps1,ed@example.org,1 day")
    assert term.filled(sheet) == ["", "6.00", "6.00"]


def test_canvas_groups(term):
    term.collect({"team1_101_9001_ps1.ipynb": work(), "team2_104_9002_ps1.ipynb": work("wrong")})
    term.grade()
    assert term.filled(GRADEBOOK) == ["6.00", "", "", "0.00"]
    assert "probbook groups" in term.printed
    term.ok("roster", term.write("gradebook.csv", GRADEBOOK))
    rows = "name,canvas_user_id,login_id,group_name\nA,101,,Team 1\nB,102,,team 1\nC,103,,\n"
    term.ok("groups", "ps1", term.write("groups.csv", rows), "--reason", "pairs")
    assert term.filled(GRADEBOOK) == ["6.00", "6.00", "", "0.00"]
    assert term.marks() == {"team1-101": 6, "wubo-102": 6, "team2-104": 0}

    term.collect({"team1_102_9050_ps1.ipynb": work("wrong")})  # now named for the other member
    term.grade()
    term.ok("excuse", "ps1", "alee", "--reason", "ill")
    assert term.filled(GRADEBOOK) == ["EX", "0.00", "", "0.00"]
    twice = term.write("groups.csv", rows + "A,101,,Team 2\n")
    assert "line 5" in term.refused("groups", "ps1", twice, "--reason", "pairs")


def test_canvas_groups_by_whichever_id_a_row_has(term):
    sheet = GRADEBOOK.replace("0044", "101")  # one student's SIS id is another's Canvas id
    term.ok("roster", term.write("gradebook.csv", sheet))
    term.collect({"team1_101_9001_ps1.ipynb": work()})
    term.grade()
    rows = "canvas_user_id,user_id,login_id,group_name,canvas_group_id,group_id\n"
    rows += "101,,,Team 1,,\n,0042,,Team 1,,\n,,croe,Team 1,,\n"
    term.ok("groups", "ps1", term.write("groups.csv", rows), "--reason", "threes")
    assert term.filled(sheet) == ["6.00", "6.00", "6.00", ""]
    nameless = term.write("groups.csv", rows + "104,,,,45,\n")
    assert "45 has no name" in term.refused("groups", "ps1", nameless, "--reason", "fours")


def test_a_moodle_student_is_one_student_all_term(term):
    people = [("Ann Lee", "ann"), ("Ann Lee", "ann2"), ("Bo Wu", "bo")]
    for term.assignment, numbers in (("ps1", (11, 12, 13)), ("ps2", (23, 22, 21))):
        rows = [(n, *person, TWO_DAYS_LATE) for n, person in zip(numbers, people, strict=True)]
        files = {moodle(name, number): work() for number, name, *_ in rows}
        assert term.collect(files, "--times", term.write("w.csv", worksheet(*rows))) == 0
        assert folders(term) == ["ann-lee-11", "ann-lee-12", "bo-wu-13"]
        term.grade()
    term.extend("*,ann2,1 day,an accommodation", "ps2,ann2,1 hour", "ps2,21,2 days")
    assert term.marks() == {"ann-lee-11": 4.8, "ann-lee-12": 5.4, "bo-wu-13": 6}
    assert "every assignment, 1 day: an accommodation" in term.ok("status", "ann2@example.org")
    assert term.printed.count("5.4 / 10") == 2
    assert "ann-lee-11, ann-lee-12" in term.refused("status", "--student", "Ann Lee")
    with term.gradebook() as gradebook:
        bo = gradebook.find_student("bo-wu-13")
        assert (bo.first_name, bo.last_name, bo.email) == ("Bo", "Wu", "bo@example.org")


def test_a_roster_read_late_joins_the_work_before_it(term):
    for term.assignment, number in (("ps1", 11), ("ps2", 21)):
        term.collect({moodle("Bo Wu", number): work()}, *term.times(**{f"n{number}": DAY_LATE}))
        term.grade()
    term.extend("*,bo-wu-11,1 day")
    sheet = term.write("sheet.csv", worksheet((21, "Bo Wu", "bo"), (22, "Di Ott", "di")))
    assert "First run: probbook roster" in term.refused("export", "ps2", "--into", sheet)
    term.ok("roster", sheet)
    assert term.filled(sheet.read_text()) == ["6.00", ""]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (("ps1,102,1 day", "ps1,wubo-102,3 days"), "line 3: wubo-102 has a second"),
        (("*,bwu,1 day", "*,0042,2 days"), "has a second"),
        (("ps1,Cy Roe,1 day",), "could be roecy-103"),
        (("ps1,wubo-120,1 day",), "Is it wubo-102"),
        (("*,102,2027-02-09 12:00",), "give a length"),
        (("ps1,,1 day",), "left out"),
    ],
)
def test_doubtful_extensions_are_refused(marked, rows, said):
    marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    marked.extend(*rows)
    assert said in marked.refused("export", "ps1", "--output", marked.outside / "marks.csv")


def test_two_times_for_one_student_are_refused(marked):
    times = marked.write("t.csv", f"student,time\n102,{ON_TIME}\nwubo-102,{DAY_LATE}\n")
    assert marked.collect({"wubo_102_9002_ps1.ipynb": work()}, "--times", times) == 2
    assert "second time" in marked.printed


def test_a_name_entered_in_nbgrader_stays(marked):
    with marked.gradebook() as gradebook:
        gradebook.update_or_create_student("wubo-102", first_name="Robert", last_name="Wu")
    marked.ok("roster", marked.write("gradebook.csv", GRADEBOOK))
    with marked.gradebook() as gradebook:
        assert [s.first_name for s in gradebook.students] == ["Ann", "Robert"]


def test_a_worksheet_for_anonymous_marking(term):
    term.collect({moodle("Participant", 11): work(), moodle("Participant", 12): work("wrong")})
    term.grade()
    sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 12,In,,10\nParticipant 11,In,,10\n"
    assert term.filled(sheet) == ["0.00", "6.00"]
