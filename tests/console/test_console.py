import math

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.rig.signatures import card, genuine

MARKUP = "<img src=x onerror=alert(1)>"


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def choose(page, *files, name="Signature"):
    payloads = [{"name": "a.png", "mimeType": "image/png", "buffer": f} if isinstance(f, bytes) else f for f in files]
    page.get_by_label(f"{name} files").last.set_input_files(payloads)


def drag(page, element, points):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    for step, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if step == 0:
            page.mouse.down()
    page.mouse.up()


def decision(page):
    return page.locator(".decision h2")


@pytest.fixture
def look(page, tmp_path):
    """Check a screen at both widths. Its pictures are left in the test's folder, for people to see."""

    def check(name):
        expect(page.get_by_text("Loading…")).to_have_count(0)
        for device, width in (("tablet", 800), ("desktop", 1360)):
            page.set_viewport_size({"width": width, "height": 860})
            page.screenshot(path=tmp_path / f"{name}-{device}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        found = Axe().run(page).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == [], name

    return check


def test_a_teller_opens_an_account_on_the_pad_and_validates_on_it(page, sign_in, demo):
    def sign(pad, wobble):
        turns = [step / 2.5 for step in range(40)]
        loops = [
            (70 + 12 * t + 30 * math.cos(t), 0.45 + (0.25 + wobble * math.sin(t / 3)) * math.sin(t)) for t in turns
        ]
        drag(page, pad, [(x / pad.bounding_box()["width"], y) for x, y in loops])

    sign_in("teller", "open")
    page.get_by_label("Account number").fill("pad")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    for wobble in (0.1, -0.1):
        sign(page.get_by_label("Reference pad"), wobble)
        press(page, "Use this signature")
    expect(page.get_by_alt_text("Reference 2")).to_be_visible()
    press(page, "Open the account")
    page.get_by_role("link", name="Validate a signature").click()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    sign(page.get_by_label("Signature pad"), 0.05)
    press(page, "Validate")
    expect(decision(page)).to_be_visible()
    [stored] = demo.callers["teller"].read("/accounts/pad/validations")["items"]
    expect(decision(page)).to_have_text(stored["decision"].title())


def test_the_odd_sample_is_pointed_out_and_a_joint_account_gets_its_mandate(page, sign_in, demo, look):
    sign_in("teller", "open")
    page.get_by_label("Account number").fill("joint")
    choose(page, *card(1), genuine(2, 0), name="Reference")
    odd = page.locator(".item").filter(has_text="unlike the others")
    expect(odd.get_by_alt_text("Reference 5")).to_be_visible()
    page.get_by_text("imitate the signature").click()
    choose(page, genuine(1, 50, drift=2), name="Forgery")
    press(page, "Add an existing customer")
    page.get_by_label("Customer number", exact=True).fill("C1003")
    page.get_by_label("Who must sign").select_option("All together")
    look("open")
    press(odd, "Remove")
    press(page, "Open the account")
    expect(page.get_by_text("Account joint is open")).to_be_visible()
    new, existing = demo.callers["teller"].read("/accounts/joint/profile")["signatories"]
    assert (len(new["references"]), len(new["forgeries"]), existing["id"]) == (4, 1, "C1003")


def test_a_cheques_box_is_shown_and_can_be_redrawn(page, sign_in, demo, look):
    sign_in("teller", "validate/1001")
    page.get_by_label("A whole cheque").check()
    choose(page, demo.files / "1001-cheque.jpg")
    expect(page.locator(".box:not(.drawn)")).to_have_count(1)
    press(page, "Validate")
    expect(decision(page)).to_have_text("Accept")
    look("cheque")
    typed = page.get_by_label("Drag on the page")
    found = typed.input_value()
    drag(page, page.locator(".page"), [(0.05, 0.3), (0.3, 0.4), (0.6, 0.62)])
    expect(typed).not_to_have_value(found)
    expect(decision(page)).to_have_count(0)
    page.errors.clear()  # The browser logs a 422 if the payee's line is no usable signature.


def test_a_verdict_is_contested_by_a_teller_and_approved_by_a_supervisor(page, sign_in, demo, look):
    sign_in("teller", "validate/1001")
    choose(page, demo.files / "1001-forged.png")
    press(page, "Validate")
    expect(decision(page)).to_have_text("Reject")
    look("validate")
    press(page, "Contest this verdict")
    page.get_by_label("The signature is really").select_option("forged")
    page.get_by_label("How do you know?").fill(MARKUP)
    press(page, "Send for approval")
    expect(page.get_by_text("Contested.")).to_be_visible()

    sign_in("supervisor", "approvals")
    waiting = page.locator(".card").filter(has_text=MARKUP)
    look("approvals")
    press(waiting, "Approve")
    expect(waiting).to_have_count(0)
    page.goto("/#accounts/1001")
    expect(page.get_by_alt_text("Forgery 1")).to_be_visible()
    look("account")


def test_the_review_queue_is_worked_from_the_keyboard(page, sign_in, demo, look):
    second = demo.callers["supervisor"].read("/reviews")["items"][1]
    sign_in("supervisor", "reviews")
    look("reviews")
    page.keyboard.press("j")
    expect(page.get_by_role("link", name=f"Account {second['account_id']}")).to_be_visible()
    expect(page.get_by_text("Loading…")).to_have_count(0)
    page.keyboard.press("o")
    expect(page.locator("dialog img")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("r")
    page.keyboard.type("A forgery.\n")
    expect(page.locator("dialog")).to_have_count(0)
    resolved = demo.callers["supervisor"].read(f"/reviews/{second['validation_id']}")
    assert (resolved["resolution"], resolved["note"]) == ("reject", "A forgery.")


def test_a_batch_is_uploaded_followed_and_downloaded(page, sign_in, demo, look):
    sign_in("supervisor", "batches")
    look("batches")
    page.get_by_label("X9 cash letter").set_input_files(demo.files / "batch.zip")
    press(page, "Upload")
    expect(page.get_by_text("13 of 13 items")).to_be_visible()
    page.get_by_label("Show").select_option("failed")
    expect(page.get_by_text("There is no account '9999'")).to_be_visible()
    look("batch")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert len(download.value.path().read_text().splitlines()) == 14
    expect(page.get_by_role("columnheader", name="Expected loss")).to_be_visible()

    page.get_by_role("link", name="Review its held items").click()
    page.get_by_label("Reason").select_option("account_not_found")
    expect(page.get_by_text("Nothing of this item was checked.")).to_be_visible()
    expect(page.get_by_alt_text("The whole front")).to_be_visible()
    look("failed-item")
    press(page, "Reject")
    page.keyboard.type("Not ours.\n")
    expect(page.get_by_text("Nothing is waiting for review.")).to_be_visible()
    [returned] = demo.callers["supervisor"].read("/reviews", status="resolved", reason="account_not_found")["items"]
    assert (returned["disposition"], returned["return_reason"]) == ("return", "E")


def test_a_signer_is_identified_and_the_overview_shows_the_volumes(page, sign_in, demo, look):
    sign_in("supervisor", "identify")
    choose(page, demo.files / "1001-genuine-2.png")
    press(page, "Identify")
    expect(page.get_by_text("This looks like Demo customer 1001.")).to_be_visible()
    look("identify")
    for screen in ("Accounts", "Overview"):
        page.get_by_role("link", name=screen).click()
        expect(page.get_by_role("heading", name=screen)).to_be_visible()
        look(screen.lower())
    assert page.locator("rect.accept").count() == 30


def test_the_camera_and_a_paste_give_images_and_an_unusable_one_says_why(page, sign_in):
    sign_in("teller", "validate")
    page.evaluate(
        """bytes => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File([new Uint8Array(bytes)], "a.png"));
            document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        list(genuine(1, 0)),
    )
    expect(page.get_by_text("✓ Clear")).to_be_visible()
    press(page, "Camera")
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    press(page, "Take the photo")
    expect(page.locator(".item")).to_have_count(2)
    choose(page, b"not an image")
    expect(page.locator(".item").last.get_by_role("alert")).to_be_visible()
    assert all("422" in error for error in page.errors)
    page.errors.clear()


@pytest.mark.parametrize(
    ("role", "screens"),
    [
        ("teller", ["Validate", "Open an account", "Accounts"]),
        ("auditor", ["Accounts", "Review", "Approve", "Batches", "Overview"]),
    ],
)
def test_a_role_sees_only_what_it_may_do_and_its_key_is_not_kept(page, sign_in, look, role, screens):
    sign_in(role, "identify")
    expect(page.locator("nav a")).to_have_text(screens)
    page.goto("/#approvals")
    expect(page.get_by_text("Loading…")).to_have_count(0)
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    assert page.context.storage_state() == {"cookies": [], "origins": []}
    page.reload()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    look("sign-in")


def test_swagger_ui_uploads_several_files_with_nothing_from_outside(page, demo):
    page.goto("/docs")
    press(page, "Authorize")
    page.locator(".auth-container input").fill(demo.callers["teller"].key)
    press(page, "Apply credentials")
    press(page, "Close")
    operation = page.locator("#operations-Accounts-open_account")
    operation.locator(".opblock-summary-control").click()
    operation.locator("[data-property-name=account_id] input").fill("swagger")
    references = operation.locator("[data-property-name=references]")
    for number in (1, 2, 3):
        references.locator(".json-schema-form-item-add").click()
        references.locator("input[type=file]").last.set_input_files(demo.files / f"new-customer-{number}.png")
    page.wait_for_timeout(500)  # Swagger UI takes its fields' values after a pause.
    press(operation, "Execute")
    expect(operation.locator(".live-responses-table .response")).to_contain_text("201")
    [person] = demo.callers["teller"].read("/accounts/swagger/profile")["signatories"]
    assert (len(person["references"]), person["name"]) == (3, None)
