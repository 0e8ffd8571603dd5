import csv

import pytest

from app.imaging.files.pad import write_strokes
from app.matching.manhattan import distance
from app.settings import Settings
from app.synthetic.pads import signed
from app.synthetic.signatures import Signer
from tests.rig.branch import open_branch
from tests.rig.caller import ok
from tests.rig.signatures import card, forgery, genuine, zipped


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def test_a_folder_is_tried_imported_and_resumed_with_a_report(countersign, branch, tmp_path):
    files = {f"001/{number}.png": image for number, image in enumerate(card(1))}
    files |= {"001/forged/1.png": forgery(1), "001/Thumbs.db": b"x", "002/1.png": genuine(2, 0), "003/1.png": b"junk"}
    cards, report = write(tmp_path / "cards", files), tmp_path / "report.csv"
    assert "2 accounts would be opened (1 weak)" in countersign("import", cards, "--dry-run", status=1)
    assert branch.counts()["signatories"] == 0

    countersign("import", cards, "--report", report, status=1)
    rows = list(csv.DictReader(report.read_text("utf-8-sig").splitlines()))
    assert [(row["account"], row["outcome"]) for row in rows] == [("001", "opened"), ("002", "weak"), ("003", "failed")]
    assert "003/1.png" in rows[2]["message"]
    [person] = branch.teller.read("/accounts/001/profile")["signatories"]
    assert ([r["origin"] for r in person["references"]], len(person["forgeries"])) == (["imported"] * 4, 1)

    write(cards, {"003/1.png": genuine(3, 0)})
    assert "1 accounts opened (1 weak), 2 already there, 0 failed" in countersign("import", cards)


def test_a_manifest_opens_joint_accounts_and_enrols_a_person_once(countersign, branch, tmp_path):
    manifest = """Account;Image;Signatory;Name;Rule
        01;1-0.png;P1;Customer 1;
        01;1-1.png;P1;;
        02;;P1;;all
        02;2-0.png;P2;Customer 2;all
        02;2-1.png;P2;;all
        03;;P1;;
        03;;P2;;"""
    images = {f"{signer}-{number}.png": genuine(signer, number) for signer in (1, 2) for number in (0, 1)}
    write(tmp_path, {"cards.zip": zipped({"cards.csv": manifest, **images})})
    assert "03: failed: A joint account needs" in countersign("import", tmp_path / "cards.zip", status=1)
    assert branch.teller.read("/signatories/P1")["account_ids"] == ["01", "02"]
    assert branch.teller.validate("02", genuine(1, 10))["decision"] == "reject"


def test_the_papers_conversion_leaves_no_two_customers_balls_overlapping(countersign, branch, tmp_path):
    files = {f"{'AB'[number % 2]}/{number}.png": genuine(1, number) for number in range(6)}
    countersign("import", write(tmp_path / "cards", files), "--method=hausdorff", "--exclusive-balls")
    first, second = (branch.bank.profiles.get(person["id"]).profile for person in branch.teller.every("/signatories"))
    for one, its in zip(first.references, first.balls, strict=True):
        for other, theirs in zip(second.references, second.balls, strict=True):
            assert 0 < its.radius + theirs.radius < distance(one.specimen.pattern, other.specimen.pattern)


@pytest.mark.parametrize("name", ["export", "export.zip"])
def test_an_export_gives_the_same_decisions_on_the_other_database(
    countersign, branch, database, new_installation, tmp_path, name
):
    branch.teller.open("A", 1, [forgery(1, error=1)])
    branch.supervisor.open("B", 2, method="hausdorff")
    for image, actual in ((genuine(1, 20, drift=2), "genuine"), (forgery(1, 5), "forged")):
        branch.teach(branch.teller.validate("A", image), actual)
    joint = {"signatories": ["P1", "P2"], "bands": [{"rules": [{"signatories": "all"}]}]}
    ok(branch.teller.post("/accounts", {"account_id": "C", "mandate": joint}))
    assert "3 accounts exported" in countersign("export", tmp_path / name)

    def decisions(server):
        tries = [("A", genuine(1, 10)), ("A", forgery(1, 5)), ("B", genuine(2, 10)), ("C", genuine(2, 11))]
        answers = [server.teller.validate(*attempt) for attempt in tries]
        return [(a["decision"], a["score"], [r["radius"] for r in a["results"][0]["references"]]) for a in answers]

    with new_installation("sqlite" if database == "postgresql" else "postgresql") as other:
        countersign("import", tmp_path / name, **{"database_url": "", "encryption_key": ""} | other)
        with open_branch(Settings(**other)) as elsewhere:
            assert decisions(elsewhere) == decisions(branch)


def test_a_legal_hold_and_a_confirmation_survive_an_export_and_a_contests_forgery_can_be_retired(
    countersign, branch, database, new_installation, tmp_path
):
    ok(branch.teller.upload("/accounts", {"references": [*card(1), genuine(2, 0)]}, account_id="A", signatory_id="P1"))
    odd = branch.teller.read("/signatories/P1")["references"][4]["id"]
    branch.supervisor.approve(ok(branch.teller.post(f"/samples/{odd}/confirmation")))
    branch.teach(branch.teller.validate("A", forgery(1)), "forged")
    ok(branch.admin.request("PUT", "/signatories/P1/legal-hold"))
    countersign("export", tmp_path / "export")
    with new_installation(database) as other:
        countersign("import", tmp_path / "export", **other)
        with open_branch(Settings(**other)) as elsewhere:
            person = elsewhere.teller.read("/signatories/P1")
            assert (person["legal_hold"], person["warnings"]) == (True, [])
            elsewhere.supervisor.approve(
                ok(elsewhere.teller.post(f"/samples/{person['forgeries'][0]['id']}/retirement"))
            )
            assert elsewhere.teller.read("/signatories/P1")["forgeries"] == []


def test_a_folder_inside_an_accounts_folder_is_not_taken_for_an_account(countersign, branch, tmp_path):
    cards = write(tmp_path / "cards", {"001/1.png": genuine(1, 0), "001/fakes/1.png": forgery(1)})
    assert "001/fakes: failed: It lies inside" in countersign("import", cards, status=1)
    assert branch.counts()["accounts"] == 1


@pytest.mark.parametrize("database", ["sqlite"])
def test_traces_and_arrangements_survive_an_export(countersign, branch, new_installation, tmp_path):
    limit, stamp = {"up_to": "50", "currency": "USD"}, genuine(1, 10)
    *references, later = (write_strokes(signed(Signer(1), number)) for number in range(4))
    ok(branch.teller.upload("/accounts", {"references": references}, account_id="A"))
    branch.supervisor.approve(ok(branch.teller.upload("/accounts/A/facsimiles", {"image": [stamp]}, **limit)))
    branch.supervisor.approve(ok(branch.teller.post("/accounts/A/remotely-created", {"limit": limit})))
    countersign("export", tmp_path / "export")
    with new_installation("sqlite") as other:
        countersign("import", tmp_path / "export", **other)
        with open_branch(Settings(**other)) as elsewhere:
            [here], [there] = (server.teller.validate("A", later)["results"] for server in (branch, elsewhere))
            assert (there["channel"], there["score"]) == ("pressure", pytest.approx(here["score"], abs=0.01))
            assert (
                elsewhere.teller.validate("A", stamp, amount="50", currency="USD")["reasons"][0]["code"] == "facsimile"
            )
            assert elsewhere.teller.read("/accounts/A")["remotely_created"] == limit
