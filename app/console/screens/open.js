import { form, idempotencyKey, post } from "../api.js";
import { button, card, count, field, fill, formOf, h, link, notice, submit } from "../dom.js";
import { groupSelect, mandateEditor } from "../mandate.js";
import { tray } from "../tray.js";

const ENOUGH = 4;

export function open() {
  const accountId = h("input", { required: true, autofocus: true, maxlength: 64, autocomplete: "off" });
  const [people, list, mandate] = [[], h("div.stack"), mandateEditor()];
  const terms = h("details", h("summary", "Mandate: who must sign, for which amounts"), mandate.element);
  let retryKey = idempotencyKey();
  const changed = () => (retryKey = idempotencyKey());

  function add(make) {
    const person = make(changed);
    const remove = () => {
      people.splice(people.indexOf(person), 1);
      section.remove();
    };
    const section = card(person.title, person.content, people.length > 0 && h("div", button("Remove this signatory", remove)));
    terms.open ||= people.push(person) > 1;
    list.append(section);
  }

  async function send() {
    const present = people.filter((person) => !person.blank());
    const fields = { account_id: accountId.value.trim() };
    if (present.length > 1 || mandate.touched() || present[0]?.existing) {
      if (present.length > 1 || mandate.touched()) mandate.check();
      const named = [];
      for (const person of present) named.push({ id: await person.enrol(), group: person.group.value });
      const alone = { signatories: named.map((person) => person.id), bands: [{ rules: [{ signatories: 1 }] }] };
      fields.mandate = JSON.stringify(mandate.touched() ? mandate.value(named) : alone);
    } else {
      Object.assign(fields, await (present[0] ?? people[0]).card());
    }
    const account = await post("accounts", form(fields), retryKey);
    fill(screen, h("h1", "Account opened"), card(
      `Account ${account.account_id} is open`,
      account.warnings.map((warning) => notice("warning", warning.message)),
      h("p.row", link("Validate a signature", "validate", account.account_id), link("See the account", "accounts", account.account_id)),
      h("div", button("Open another", () => screen.replaceWith(open()))),
    ));
  }

  add(newSignatory);
  const request = formOf(
    send,
    h("div.card", field("Account number", accountId)),
    list,
    h("div.row", button("Add a signatory", () => add(newSignatory)), button("Add an existing customer", () => add(existingSignatory))),
    h("div.card", terms),
    h("div", submit("Open the account")),
  );
  request.addEventListener("input", changed);
  const screen = h("div.stack.medium", h("h1", "Open an account"), request);
  return screen;
}

function newSignatory(changed) {
  const [name, id, group] = [h("input", { maxlength: 200, autocomplete: "off" }), h("input", { maxlength: 64 }), groupSelect()];
  const advice = h("div.stack");
  const [references, forgeries] = ["Reference", "Forgery"].map((label) => tray(label, { onChange: check }));
  let [enrolled, latest] = [null, 0];

  async function cardFields() {
    if (!references.items.length) throw new Error("A signatory needs reference signatures. Sign, then press “Use this signature”.");
    return { ...(await references.fields("references")), ...(await forgeries.fields("forgeries")), name: name.value, signatory_id: id.value };
  }

  // While the customer is still there to sign again.
  async function check() {
    changed();
    const [mine, taken] = [++latest, references.items.length];
    const more = `${count(taken, "reference")} so far. Ask for at least ${ENOUGH}, each signed afresh.`;
    fill(advice, notice(taken < ENOUGH ? "info" : "success", taken < ENOUGH ? more : `${taken} references: enough.`));
    const usable = [...references.items, ...forgeries.items].every((item) => item.found);
    if (!usable || taken < 2) return references.items.forEach((item) => references.warn(item, null));
    const { warnings } = await cardFields()
      .then((fields) => post("signatories/checks", form({ ...fields, signatory_id: null })))
      .catch((error) => ({ warnings: [error] }));
    if (mine !== latest) return;
    references.items.forEach((item, index) => references.warn(item, warnings.find((w) => w.subject_id === `references[${index}]`)?.message));
    advice.append(...warnings.filter((warning) => !warning.subject_id).map((warning) => notice("warning", warning.message)));
  }

  check();
  const content = h(
    "fieldset.stack",
    h("div.row", field("Name", name), field("Customer number (optional)", id), field("Mandate group", group)),
    references.element,
    advice,
    h("details", h("summary", "Optional: imitate the signature yourself, twice"), h(
      "div.stack",
      h("p.muted", "Your best imitations show the service what a forgery of this signature looks like. They are recorded as yours."),
      forgeries.element,
    )),
  );
  return {
    title: "New signatory",
    content,
    group,
    blank: () => !references.items.length && !name.value,
    card: () => (enrolled ? { mandate: JSON.stringify({ signatories: [enrolled], bands: [{ rules: [{ signatories: 1 }] }] }) } : cardFields()),
    async enrol() {
      enrolled ??= (await post("signatories", form(await cardFields()))).id;
      content.inert = true; // If the account then fails to open, this person is not enrolled twice.
      return enrolled;
    },
  };
}

function existingSignatory() {
  const [id, group] = [h("input", { required: true, maxlength: 64 }), groupSelect()];
  const content = h("div.row", field("Customer number", id), field("Mandate group", group));
  return { title: "Existing customer", content, group, existing: true, blank: () => false, enrol: () => id.value.trim() };
}
