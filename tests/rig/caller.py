"""One key's view of the API, in the bank's words."""

from tests.rig.signatures import card


def parts(**files):
    return [(field, ("upload", data)) for field, many in files.items() for data in many]


def ok(reply):
    assert reply.is_success, f"{reply.status_code} {reply.text}"
    return reply.json()


def refused(reply):
    assert reply.headers["content-type"] == "application/problem+json", reply.text
    return reply.status_code, reply.json()["code"]


def codes(answer, field="reasons"):
    return [reason["code"] for reason in answer[field]]


def paid_by(cause):
    """All that changes in a validation when the supervisor lets it be paid."""
    return {"disposition": "pay", "disposition_cause": cause, "disposed_by": "supervisor", "return_reason": None}


class Caller:
    """The methods named for HTTP give the raw reply; the others expect success and give its JSON."""

    def __init__(self, http, key):
        self.http, self.key = http, key

    def request(self, method, path, headers=None, **options):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.http.request(method, f"/v1{path}", headers=headers, **options)

    def get(self, path, **parameters):
        return self.request("GET", path, params=parameters)

    def post(self, path, json=None, **options):
        return self.request("POST", path, json=json, **options)

    def upload(self, path, files, key=None, **fields):
        return self.post(path, files=parts(**files), data=fields, headers=key and {"Idempotency-Key": key})

    def read(self, path, **parameters):
        return ok(self.get(path, **parameters))

    def issue(self, role, person=None):
        return Caller(self.http, ok(self.post("/keys", {"person": person or role, "role": role}))["key"])

    def open(self, account, signer, forgeries=(), references=4, **fields):
        """The signatory's id is `P<signer>`, unless the fields say otherwise."""
        files = {"references": card(signer, references), "forgeries": forgeries}
        return ok(self.upload("/accounts", files, **{"account_id": account, "signatory_id": f"P{signer}", **fields}))

    def enrol(self, *signers):
        return [ok(self.upload("/signatories", {"references": card(n)}, signatory_id=f"P{n}"))["id"] for n in signers]

    def validate(self, account, *images, **fields):
        return ok(self.upload(f"/accounts/{account}/validations", {"image": images}, **fields))

    def contest(self, validation, actual, **fields):
        return ok(self.post(f"/validations/{validation['id']}/contests", {"actual": actual, **fields}))

    def approve(self, proposal):
        return ok(self.post(f"/{'changes' if 'kind' in proposal else 'contests'}/{proposal['id']}/approval"))

    def identify(self, image, **fields):
        return ok(self.upload("/identifications", {"image": [image]}, **fields))

    def submit(self, data, **fields):
        return ok(self.upload("/batches", {"file": [data]}, **fields))

    def every(self, path, **parameters):
        page = self.read(path, **parameters)
        yield from page["items"]
        while page["next_cursor"] and page["items"]:
            page = self.read(path, **parameters | {"cursor": page["next_cursor"]})
            yield from page["items"]
