import pytest
from pydantic import BaseModel

from app.domain.errors import Misconfigured
from app.storage.records import Format


class Old(BaseModel):
    name: str


class New(Old):
    initial: str


FIRST, SECOND = Format(Old), Format(New, (lambda old: old | {"initial": old["name"][0]},))


@pytest.mark.parametrize("stored", ['{"name": "tea"}', FIRST.as_text(Old(name="tea")), FIRST.as_json(Old(name="tea"))])
def test_a_record_gains_a_required_field_through_its_upgrade(stored):
    assert SECOND.read(stored) == New(name="tea", initial="t")


def test_a_current_record_is_not_upgraded_and_a_newer_one_is_refused():
    record = New(name="tea", initial="x")
    assert SECOND.read(SECOND.as_text(record)) == record
    with pytest.raises(Misconfigured, match="newer"):
        FIRST.read(SECOND.as_json(record))
