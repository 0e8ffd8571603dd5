// A validation, explained: the decision, the reasons, the score among its thresholds, and the pictures.

import { blob, may, post } from "./api.js";
import { ask, badge, button, field, fill, h, link, money, notice, save, select, table, when } from "./dom.js";
import { picture } from "./pictures.js";

const DECISIONS = {
  accept: ["✓", "Accept", "The signature may be honoured."],
  review: ["?", "Review", "Do not pay yet. A supervisor must look; it is in the review queue."],
  reject: ["✕", "Reject", "The signature is not to be honoured."],
};

export function decision(validation) {
  const [mark, word, advice] = DECISIONS[validation.decision];
  return h(
    `section.decision.${validation.decision}`,
    { role: "status" },
    h("span.mark", { "aria-hidden": "true" }, mark),
    h("div", h("h2", word), h("p", advice), reasons(validation)),
  );
}

export const reasons = (validation) =>
  h("ul", validation.reasons.map(({ message, subject_id }) =>
    h("li", message, subject_id?.startsWith("val_") && [" ", link("See the original", "validations", subject_id)])));

export const facts = (validation) =>
  h(
    "p.muted",
    link(`Account ${validation.account_id}`, "accounts", validation.account_id),
    [money(validation), validation.transaction_id, when(validation.created_at), `by ${validation.validated_by}`]
      .filter(Boolean)
      .map((fact) => ` · ${fact}`),
  );

export function evidence(validation) {
  const several = validation.results.length > 1;
  return validation.results.map((result, index) =>
    h(
      "section.card",
      h("h2", several ? [`Signature ${index + 1}, as `, link(result.signatory_id, "signatories", result.signatory_id), " ", badge(result.decision)] : "Evidence"),
      may("see_images") && h(
        "div.pair",
        picture(result.id, "Presented"),
        result.score !== null && picture(`${result.id}/overlay`, "Differences from the nearest reference"),
      ),
      may("see_images") && result.score !== null && ["timing", "pressure"].includes(result.channel) &&
        h("div.pair", picture(`${result.id}/speed`, "The pen's speed, beside the references'")),
      result.score === null ? notice("info", "During a lockout, only a reviewer sees how closely it matched.") : scale(result),
      may("see_images") && h("div.gallery", result.references.map((reference, number) => picture(
        reference.sample_id,
        `Reference ${number + 1}${reference.sample_id === result.nearest_sample_id ? ", nearest" : ""}`,
        h("span.muted", `Distance ${reference.manhattan_distance}, radius ${reference.radius}`),
      ))),
      result.cues.length > 0 && h("details", h("summary", "What the score is made of"), table(
        ["Cue", "Effect on the score"],
        result.cues.map((cue) => [cue.message, `${cue.contribution < 0 ? "−" : "+"}${Math.abs(cue.contribution).toFixed(1)}`]),
      )),
    ),
  );
}

// The thresholds stand at fixed places, so that a teller's eye learns them.
function scale({ score, thresholds: { accept, reject } }) {
  const band = accept - reject;
  const share = band ? (1 + (score - reject) / band) / 3 : 0.5 + score / 2;
  const zones = [h("span.reject", `Reject below ${reject.toFixed(1)}`), band > 0 && h("span.review", "Review"), h("span.accept", `Accept from ${accept.toFixed(1)}`)];
  const pointer = h("span.pointer", { style: { left: `${Math.min(Math.max(100 * share, 5), 95)}%` } }, `Score ${score.toFixed(1)}`);
  return h("div.scale", pointer, h("div.zones", zones));
}

export const whichSignature = (validation) =>
  select(Object.fromEntries(validation.results.map((result, index) => [result.id, `Signature ${index + 1}`])));

export function actions(validation, onContest = () => {}) {
  const said = h("div");

  function contest() {
    const actual = select({ genuine: "Genuine", forged: "Forged" });
    actual.value = validation.decision === "accept" ? "forged" : "genuine";
    const [which, note] = [whichSignature(validation), h("input", { required: true, maxlength: 2000 })];
    const fields = [validation.results.length > 1 && field("Which", which), field("The signature is really", actual), field("How do you know?", note)];
    ask("Contest this verdict", fields, "Send for approval", async () => {
      await post(`validations/${validation.id}/contests`, { actual: actual.value, result_id: which.value || null, note: note.value });
      fill(said, notice("success", "Contested. It takes effect when a supervisor approves it."));
      onContest();
    });
  }

  const download = async () => save(await blob(`validations/${validation.id}/dispute`), `${validation.id}.html`);
  return h(
    "div.stack",
    h("div.row", may("propose") && button("Contest this verdict", contest), may("oversee") && button("Download the evidence", download)),
    said,
  );
}
