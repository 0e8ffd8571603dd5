import { form, post } from "../api.js";
import { card, field, fill, formOf, h, link, notice, select, submit } from "../dom.js";
import { picture } from "../pictures.js";
import { tray } from "../tray.js";

export function identify() {
  const outcome = h("div.stack");
  const reset = () => fill(outcome, h("p.empty.tall", "The likeliest customers appear here. Every search is audited, and none authorises a payment."));
  const signature = tray("Signature", { most: 1, onChange: reset });
  const search = select({ shortlist: "Shortlist, then strokes (best)", hausdorff: "Exact Manhattan distance", directed: "Directed enumeration" });

  async function send() {
    signature.require();
    const found = await post("identifications", form({ ...(await signature.fields("image")), search: search.value }));
    const [best] = found.candidates;
    fill(
      outcome,
      found.matched ? notice("success", `This looks like ${best.name ?? best.signatory_id}.`) : notice("warning", "No customer matches. Those below are only the least unlike."),
      card(
        "Candidates",
        h("div.gallery", found.candidates.map((candidate, index) => picture(
          candidate.sample_id,
          `${index + 1}. ${candidate.name ?? candidate.signatory_id}`,
          h("span.muted", `Score ${candidate.score.toFixed(1)}`),
          candidate.account_ids.map((id) => link(`Account ${id}`, "accounts", id)),
        ))),
        h("p.muted", `${found.references_checked} of ${found.references_total} references were compared in full.`),
      ),
    );
  }

  reset();
  return [h("h1", "Identify a signer"), h("div.columns", h("div.card", formOf(send, signature.element, h("div.row", field("Search", search), submit("Identify")))), outcome)];
}
