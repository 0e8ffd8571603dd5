// An account's page, and the two pages that it leads to: one signatory, and one past validation.

import { call, form, get, may, post } from "../api.js";
import { arrangements } from "../arrangements.js";
import { disposition } from "../disposition.js";
import { ask, badge, button, card, count, empty, field, fill, h, link, loading, money, notice, paged, when, words } from "../dom.js";
import { groupSelect, mandateEditor, mandateInWords } from "../mandate.js";
import { picture, wholeCheque } from "../pictures.js";
import { tray } from "../tray.js";
import { actions, decision, evidence, facts } from "../verdict.js";

const PROPOSED = "Proposed. It takes effect when a supervisor approves it.";

export const account = (id) => [
  h("h1", `Account ${id}`),
  loading(async (reload) => {
    const [account, profile] = await Promise.all([get(`accounts/${id}`), get(`accounts/${id}/profile`)]);
    const names = Object.fromEntries(account.signatories.map((person) => [person.id, person.name]));
    const [said, isOpen] = [h("div"), account.status === "open"];
    const lift = () => call("DELETE", `accounts/${id}/lockout`).then(reload);
    const close = () => ask("Close this account?", h("p", "It cannot be opened again. Its history is kept."), "Close the account", () => post(`accounts/${id}/closure`).then(reload));
    return [
      h("p.row", badge(account.status), h("span.muted", `Opened ${when(account.opened_at)} by ${account.opened_by} · ${account.method}`), isOpen && may("validate") && link("Validate a signature", "validate", id)),
      account.locked_until && notice("error", `After repeated failures, nothing is accepted automatically until ${when(account.locked_until)}. `, may("supervise") && button("Lift the lockout", lift)),
      account.warnings.map((warning) => notice("warning", warning.message)),
      profile.signatories.map(profileCard),
      card("History", paged(
        (cursor) => get(`accounts/${id}/validations`, { cursor, limit: 10 }),
        ["When", "Decision", "Disposition", "Score", "Amount", "Main reason", "Details"],
        (v) => [when(v.created_at), badge(v.decision), badge(v.disposition), v.score?.toFixed(1), money(v), words(v.reasons[0].code), link(may("propose") ? "See or contest" : "See", "validations", v.id)],
        "Nothing has been validated on this account yet.",
      )),
      card(
        "Mandate",
        mandateInWords(account.mandates[account.mandate_version - 1], names),
        account.coming_versions.map((version) => [h("h3", "Coming"), mandateInWords(account.mandates[version - 1], names)]),
        isOpen && h("div.row", may("propose") && button("Propose a new mandate", () => proposeMandate(account, said)), may("supervise") && button("Close the account", close)),
        said,
      ),
      arrangements(account, reload),
    ];
  }),
];

export const signatory = (id) => [
  h("h1", "Signatory"),
  loading(async () => {
    const person = await get(`signatories/${id}`);
    return [
      h("p.row", "Signs on:", person.account_ids.length ? person.account_ids.map((name) => link(name, "accounts", name)) : "no account"),
      person.warnings.map((warning) => notice("warning", warning.message)),
      person.resembles && h("p", "Resembles ", link(person.resembles, "signatories", person.resembles)),
      profileCard(person),
    ];
  }),
];

export const validation = (id) => [
  h("h1", "Validation"),
  loading(async () => {
    const validation = await get(`validations/${id}`);
    const review = (validation.decision === "review" || (validation.batch_id && validation.decision === "reject")) && (await get(`reviews/${id}`).catch(unlessMissing));
    const contests = loading(async () => (await get("contests", { validation_id: id })).items.map(contestLine));
    return h(
      "div.stack.medium",
      facts(validation),
      h("p", "Now: ", disposition(validation)),
      review?.resolution && notice("info", `Resolved as ${review.resolution} by ${review.resolved_by}: ${review.note}`),
      decision(validation),
      contests,
      actions(validation, contests.reload),
      review && may("oversee") && wholeCheque(review),
      evidence(validation),
    );
  }),
];

// A reject has no review where the policy returns it at once.
const unlessMissing = (error) => (error.code === "review_not_found" ? null : Promise.reject(error));

function contestLine(contest) {
  const line = notice("info", `${contest.proposed_by} contested this as ${contest.actual}: ${contest.status}. `);
  const reverse = () => propose("Reverse this contest", `contests/${contest.id}/reversal`, () => line.replaceWith(notice("success", PROPOSED)));
  if (contest.status === "approved" && may("propose")) line.append(button("Reverse", reverse));
  return line;
}

function propose(title, path, done) {
  const note = h("input", { required: true, maxlength: 2000 });
  ask(title, field("Why?", note), "Send for approval", () => post(path, { note: note.value }).then(done));
}

function profileCard(person) {
  if (person.erased_at) return card(person.id, empty(`This person's signatures were erased on ${when(person.erased_at)}.`));
  const said = h("div");
  const done = () => fill(said, notice("success", PROPOSED));

  function sample(label, { id, origin, radius, redundant, usefulness, vouched_by, made_by }, index) {
    const caption = `${label} ${index + 1}`;
    const details = [
      radius != null && h("span", `Radius ${radius}${redundant ? " (inside another)" : ""} · nearest ${count(usefulness, "time")}`),
      h("span.muted", `${words(origin)}, by ${made_by ?? vouched_by}`),
      may("propose") && person.warnings.some(({ code, subject_id }) => code === "inconsistent_reference" && subject_id === id) &&
        button("Confirm", () => propose(`Confirm that ${caption.toLowerCase()} is theirs`, `samples/${id}/confirmation`, done), { class: "quiet", "aria-label": `Confirm ${caption}` }),
      may("propose") && origin !== "ex_customer" &&
        button("Retire", () => propose(`Retire ${caption.toLowerCase()}`, `samples/${id}/retirement`, done), { class: "quiet", "aria-label": `Retire ${caption}` }),
    ];
    return may("see_images") ? picture(id, caption, details) : h("figure", h("figcaption", h("strong", caption), details));
  }

  function addReference() {
    const taken = tray("Reference", { most: 1 });
    ask("Add a reference that you witnessed", taken.element, "Send for approval", async () => {
      taken.require();
      await post(`signatories/${person.id}/references`, form(await taken.fields("image"))).then(done);
    });
  }

  return card(
    [person.name ?? "Signatory", " ", h("small.muted", person.id)],
    h("div.gallery.samples", person.references.map((reference, index) => sample("Reference", reference, index))),
    person.forgeries.length > 0 && [h("h3", "Known forgeries"), h("div.gallery.samples.forged", person.forgeries.map((forgery, index) => sample("Forgery", forgery, index)))],
    may("propose") && h("div", button("Add a reference", addReference)),
    said,
  );
}

function proposeMandate(account, said) {
  const [editor, list, rows] = [mandateEditor(), h("div.stack"), []];
  function addRow(person) {
    rows.push({ id: h("input", { value: person?.id, size: 32 }), group: groupSelect() });
    list.append(h("div.row", field(person?.name ?? "Customer number", rows.at(-1).id), field("Group", rows.at(-1).group)));
  }
  account.signatories.forEach(addRow);
  const content = [h("p.muted", "Clear a customer's number to take them off the account."), list, h("div", button("Add an enrolled customer", () => addRow())), editor.element];
  ask("Propose a new mandate", content, "Send for approval", async () => {
    const people = rows.filter((row) => row.id.value.trim()).map((row) => ({ id: row.id.value.trim(), group: row.group.value }));
    await post(`accounts/${account.account_id}/mandates`, { mandate: editor.value(people) });
    fill(said, notice("success", PROPOSED));
  });
}
