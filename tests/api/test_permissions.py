import re

from sqlalchemy import select

from app.storage.tables import api_keys
from tests.rig.caller import Caller, ok, refused

ROLES = {"system", "teller", "supervisor", "auditor", "admin"}
# Written out from the design's table of roles, not derived from the code.
WHO_MAY = {
    "system teller supervisor auditor admin": """
        get_caller get_metrics list_accounts get_account get_account_profile list_validations get_validation
        list_signatories get_signatory list_samples list_contests get_contest list_changes get_change get_review""",
    "system teller supervisor admin": """
        open_account enrol_signatory check_card validate_signature extract_signatures compare_signatures
        contest_validation propose_reversal propose_reference propose_confirmation propose_retirement
        propose_mandate propose_facsimile propose_remote_rule""",
    "system supervisor admin": "submit_batch cancel_batch retry_batch",
    "system supervisor auditor admin": """
        list_events list_batches get_batch list_batch_items export_batch get_batch_totals get_final_file
        get_forecast""",
    "teller supervisor auditor admin": "get_image get_overlay get_speed",
    "supervisor auditor admin": "list_reviews get_policy get_overview export_dispute get_cheque get_shadow_changes",
    "supervisor admin": """
        claim_review release_review resolve_review approve_contest decline_contest approve_change decline_change
        identify_signer lift_lockout close_account withdraw_facsimile""",
    "auditor admin": "list_audit_events export_audit_log get_audit_checkpoint list_keys",
    "admin": "create_key revoke_key propose_policy erase_signatory place_legal_hold lift_legal_hold",
}
ALLOWED = {name: set(roles.split()) for roles, names in WHO_MAY.items() for name in names.split()}


def test_every_route_answers_every_role_and_no_key_as_the_table_says(branch):
    routes = {
        operation["operationId"]: (method, re.sub(r"{\w+}", "x", path))
        for path, operations in branch.http.get("/openapi.json").json()["paths"].items()
        for method, operation in operations.items()
    }
    assert routes.keys() - ALLOWED.keys() == {"check_liveness", "check_readiness"}
    for name, allowed in ALLOWED.items():
        method, path = routes[name]
        assert refused(branch.http.request(method, path)) == (401, "key_required"), name
        assert method == "get" or "auditor" not in allowed
        for role in ROLES:
            reply = branch.http.request(method, path, headers={"Authorization": f"Bearer {branch.caller(role).key}"})
            assert reply.status_code in ((200, 404, 415, 422) if role in allowed else (403,)), (name, role)


def test_a_key_is_stored_as_a_hash_and_stops_working_when_revoked_or_expired(branch):
    tomorrow = branch.bank.ledger.now().replace(year=branch.bank.ledger.now().year + 1, day=1).isoformat()
    issued = [ok(branch.admin.post("/keys", {"person": "p", "role": "teller", "expires_at": tomorrow})) for _ in "12"]
    first, second = (Caller(branch.http, key["key"]) for key in issued)
    assert first.read("/me")["role"] == "teller"
    assert first.key not in str(branch.rows(select(api_keys))) + branch.admin.get("/keys").text

    ok(branch.admin.request("DELETE", f"/keys/{issued[0]['id']}"))
    assert refused(first.get("/me")) == (401, "key_revoked")
    assert second.get("/me").is_success
    branch.wait(days=400)
    assert refused(second.get("/me")) == (401, "key_expired")
    assert refused(Caller(branch.http, "cs_guess").get("/me")) == (401, "unknown_key")
