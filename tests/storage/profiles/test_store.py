import pytest
from sqlalchemy import event, select, update

from app.storage.tables import profiles
from tests.rig.signatures import forgery, genuine, zip_batch


def figures(server):
    [result] = server.teller.validate("A", genuine(1, 10))["results"]
    return result["score"], result["references"], result["cues"]


def test_a_profile_gives_the_same_figures_cached_stored_and_rebuilt_for_a_new_method_version(start, branch):
    branch.teller.open("A", 1, [forgery(1, error=1)])
    cached = figures(branch)
    assert figures(start()) == cached

    branch.execute(update(profiles).values(recipe="0/an older method", derived=b"unreadable"))
    upgraded = start()
    assert figures(upgraded) == cached
    upgraded.upkeep()
    assert upgraded.rows(select(profiles.c.recipe)) == [(upgraded.bank.profiles.recipe,)]
    assert figures(start()) == cached


@pytest.mark.parametrize("database", ["sqlite"])
def test_no_list_makes_more_queries_for_a_longer_page(branch):
    for signer in (1, 2, 3):
        branch.teller.open(f"A{signer}", signer)
        branch.teller.contest(branch.teller.validate("A1", genuine(1, signer)), "genuine")
        branch.admin.post("/policy", {"policy": {}})
        batch = branch.system.submit(zip_batch([("404", b"x")] * 3 * signer))
    queries = []
    event.listen(branch.bank.ledger.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def cost(path, limit):
        queries.clear()
        assert len(branch.admin.read(path, limit=limit)["items"]) == limit
        return len(queries)

    lists = "accounts accounts/A1/validations signatories signatories/P1/samples contests changes reviews batches"
    for path in [*lists.split(), "keys", "events", "audit", f"batches/{batch['id']}/items"]:
        assert cost(f"/{path}", 1) >= cost(f"/{path}", 3), path
