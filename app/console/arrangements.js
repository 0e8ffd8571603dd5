// What an account may pay with no handwritten signature: facsimiles, and remotely created cheques.

import { call, form, may, post } from "./api.js";
import { ask, button, card, field, fill, h, notice, select } from "./dom.js";
import { picture } from "./pictures.js";

export const remoteRule = (limit) => (limit ? `Remotely created cheques are paid up to ${limitInWords(limit)}.` : "Remotely created cheques are held for a person.");
export const limitInWords = ({ up_to, currency }) => `${up_to}\u00a0${currency}`;

export function arrangements(account, reload) {
  const [path, said] = [`accounts/${account.account_id}`, h("div")];
  const proposed = () => fill(said, notice("success", "Proposed. It takes effect when a supervisor approves it."));
  const limit = (required) => [h("input", { inputmode: "decimal", required }), h("input", { size: 3, maxlength: 3, required })];

  function proposeFacsimile() {
    const [image, [upTo, currency]] = [h("input", { type: "file", required: true }), limit(true)];
    const whose = select(Object.fromEntries(account.signatories.map(({ id, name }) => [id, name ?? id])));
    const fields = [field("An impression of the stamp", image), field("It stands for", whose), field("Up to", upTo), field("Currency", currency)];
    ask("Authorise a facsimile", fields, "Send for approval", () =>
      post(`${path}/facsimiles`, form({ image: image.files[0], signatory_id: whose.value, up_to: upTo.value.trim(), currency: currency.value })).then(proposed));
  }

  function proposeRule() {
    const [upTo, currency] = limit(false);
    ask("Remotely created cheques", [field("Pay up to", upTo, "Leave it empty to hold them all."), field("Currency", currency)], "Send for approval", () =>
      post(`${path}/remotely-created`, { limit: upTo.value.trim() ? { up_to: upTo.value.trim(), currency: currency.value } : null }).then(proposed));
  }

  const withdraw = (id) => () =>
    ask("Withdraw this facsimile?", h("p", "Cheques that bear it are held from now on."), "Withdraw", () => call("DELETE", `${path}/facsimiles/${id}`).then(reload));
  return card(
    "Without a handwritten signature",
    h("p", remoteRule(account.remotely_created)),
    h("div.gallery", account.facsimiles.map(({ id, limit }) => picture(id, `Facsimile, up to ${limitInWords(limit)}`, may("supervise") && button("Withdraw", withdraw(id))))),
    account.status === "open" && may("propose") && h("div.row", button("Authorise a facsimile", proposeFacsimile), button("Change the rule", proposeRule)),
    said,
  );
}
