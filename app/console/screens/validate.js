import { form, get, idempotencyKey, post } from "../api.js";
import { button, choice, field, fill, formOf, h, submit } from "../dom.js";
import { tray } from "../tray.js";
import { actions, decision, evidence } from "../verdict.js";

export function validate(accountId) {
  const account = h("input", { required: true, autofocus: true, list: "accounts", autocomplete: "off", value: accountId, oninput: suggest });
  const [suggestions, holders] = [h("datalist", { id: "accounts" }), h("small", { "aria-live": "polite" }, "Type its number")];
  const amount = h("input", { inputmode: "decimal", size: 10, placeholder: "0.00" });
  const currency = h("input", { size: 4, maxlength: 3 });
  const transaction = h("input", { size: 10 });
  const cheque = h("input", { type: "radio", name: "document", onchange: () => signatures.reread() });
  const plain = h("input", { type: "radio", name: "document", checked: true, onchange: () => signatures.reread() });
  const kind = () => (cheque.checked ? "cheque" : "signature");
  const signatures = tray("Signature", { most: 10, kind, onChange: changed });
  const outcome = h("div.stack");
  let retryKey;

  // A decision must not stay on the screen beside a request that it was not about.
  function changed() {
    retryKey = idempotencyKey();
    fill(outcome, h("p.empty.tall", "The decision appears here, with its reasons and the references."));
  }

  async function suggest() {
    const prefix = account.value.trim();
    const search = /^[A-Za-z0-9][\w.:@-]{0,63}$/.test(prefix) ? get("accounts", { prefix, limit: 8 }) : Promise.reject();
    const { items } = await search.catch(() => ({ items: [] }));
    const exact = items[0]?.account_id === prefix && (await get(`accounts/${prefix}`).catch(() => null));
    if (account.value.trim() !== prefix) return;
    fill(suggestions, items.map((item) => h("option", { value: item.account_id })));
    const names = exact?.signatories.map((person) => person.name ?? person.id).join(", ");
    fill(holders, exact ? `${names}${exact.status === "closed" ? " (closed)" : ""}` : items.length || !prefix ? "Type its number" : "No such account");
  }

  async function send() {
    signatures.require();
    const fields = { ...(await signatures.fields("image")), document: kind(), transaction_id: transaction.value };
    const body = form({ ...fields, amount: amount.value, currency: currency.value });
    const asked = retryKey;
    const validation = await post(`accounts/${encodeURIComponent(account.value.trim())}/validations`, body, asked);
    if (asked !== retryKey) return;
    fill(outcome, decision(validation), evidence(validation), actions(validation));
    outcome.firstChild.scrollIntoView({ block: "nearest" });
  }

  function next() {
    signatures.clear();
    for (const control of [account, amount, transaction]) control.value = "";
    changed();
    suggest();
    account.focus();
  }

  const request = formOf(
    send,
    h("label.field", h("span", "Account"), account, holders),
    suggestions,
    h("div.row", field("Amount", amount), field("Currency", currency), field("Cheque or transaction", transaction)),
    h("fieldset.row", h("legend", "The image shows"), choice("A signature", plain), choice("A whole cheque", cheque)),
    signatures.element,
    h("div.row", submit("Validate"), button("Next customer", next)),
  );
  request.addEventListener("input", changed);
  changed();
  if (accountId) suggest();
  return [h("h1", "Validate a signature"), h("div.columns", h("div.card", request), outcome)];
}
