import { get, may, post, session } from "../api.js";
import { limitInWords, remoteRule } from "../arrangements.js";
import { ask, button, card, empty, field, h, link, loading, notice, table, when, words } from "../dom.js";
import { mandateInWords } from "../mandate.js";
import { picture } from "../pictures.js";

const TITLES = {
  add_reference: "Add a reference",
  confirm_reference: "Confirm a reference that is unlike the others",
  retire_reference: "Retire a sample",
  reverse_contest: "Reverse a contest",
  mandate: "New mandate",
  policy: "New policy",
  facsimile: "Authorise a facsimile",
  remotely_created: "New rule for remotely created cheques",
};
const AT_ONCE = 10; // Of each kind. Every picture shown is an audited view.

export const approvals = () => [
  h("h1", "Waiting for a second person"),
  loading(async (reload) => {
    const pages = await Promise.all(["contests", "changes"].map((family) => get(family, { status: "pending", limit: AT_ONCE })));
    const cards = [...pages[0].items.map((item) => entry("contests", item, reload)), ...pages[1].items.map((item) => entry("changes", item, reload))];
    if (!cards.length) return empty("Nothing is waiting. Contests and changes that others propose appear here.");
    return h("div.stack.medium", cards, pages.some((page) => page.next_cursor) && notice("info", "More are waiting; they appear as these are decided."));
  }),
];

function entry(family, proposal, reload) {
  const own = proposal.proposed_by === session.caller.person;
  const approve = () => post(`${family}/${proposal.id}/approval`).then(reload);
  const decline = () => {
    const note = h("input", { required: true, maxlength: 2000 });
    ask("Decline", field("Why?", note), "Decline", () => post(`${family}/${proposal.id}/decline`, { note: note.value }).then(reload));
  };
  return card(
    TITLES[proposal.kind] ?? `Contest: the signature is ${proposal.actual}`,
    h(
      "p.row",
      h("span.muted", `Proposed by ${proposal.proposed_by}, ${when(proposal.proposed_at)}`),
      proposal.account_id && link(`Account ${proposal.account_id}`, "accounts", proposal.account_id),
      proposal.signatory_id && link("Signatory", "signatories", proposal.signatory_id),
      proposal.validation_id && link("Validation", "validations", proposal.validation_id),
    ),
    proposal.note && h("blockquote", proposal.note),
    proposal.warnings?.map(({ message }) => notice("warning", message)),
    substance(proposal),
    may("supervise") && h(
      "div.row",
      own ? h("span.muted", "You proposed this, so another person must approve it.") : button("Approve", approve, { class: "primary" }),
      button("Decline", decline),
    ),
  );
}

function substance({ id, kind, result_id, sample_id, signatory_id, contest_id, mandate, policy, limit }) {
  if (kind === "facsimile") return [h("div.pair", picture(id, `To sign up to ${limitInWords(limit)}`)), profile(signatory_id)];
  if (kind === "remotely_created") return h("p", remoteRule(limit));
  if (result_id) return [h("div.pair", picture(result_id, "Contested"), picture(`${result_id}/overlay`, "Over the nearest reference")), profile(signatory_id)];
  if (kind === "confirm_reference") return [h("div.pair", picture(sample_id, "To confirm")), profile(signatory_id)];
  if (sample_id) return h("div.gallery", picture(sample_id, "To retire"));
  if (contest_id) return loading(async () => substance(await get(`contests/${contest_id}`)));
  if (mandate) return mandateInWords(mandate);
  if (policy) return loading(async () => policyChanges((await get("policy")).policy, policy));
  return kind === "add_reference" && [h("div.pair", picture(id, "Proposed")), profile(signatory_id)];
}

// Whose profile would change. A contest may name another person than the one whom the signature was matched to.
const profile = (id) => loading(async () => {
  const { name, references } = await get(`signatories/${id}`);
  return [
    h("h3", `For the profile of ${name ?? id}`),
    h("div.gallery", references.map((reference, index) => picture(reference.id, `Reference ${index + 1}`))),
  ];
});

function policyChanges(before, after) {
  const flat = (value, path = []) =>
    value && typeof value === "object" ? Object.entries(value).flatMap(([key, inner]) => flat(inner, [...path, key])) : [[words(path.join(" › ")), String(value ?? "none")]];
  const [old, proposed] = [before, after].map((policy) => Object.fromEntries(flat(policy)));
  const changed = Object.keys({ ...old, ...proposed }).filter((name) => old[name] !== proposed[name]);
  return changed.length ? table(["Rule", "Now", "Proposed"], changed.map((name) => [name, old[name] ?? "none", proposed[name] ?? "none"])) : empty("It is the same as the policy in force.");
}
