import { blob, form, get, may, post } from "../api.js";
import { disposition, sum } from "../disposition.js";
import { badge, button, card, choice, field, formOf, h, link, loading, money, notice, paged, save, select, submit, table, when } from "../dom.js";

let repeated = null; // The batch whose file has just been sent a second time.

export function batches() {
  const file = h("input", { type: "file", required: true });
  const shows = select({ signature: "Signatures", cheque: "Whole cheques" });
  const shadow = h("input", { type: "checkbox" });
  const send = async () => {
    const sent = await post("batches", form({ file: file.files[0], document: shows.value, shadow: shadow.checked }));
    repeated = sent.repeated && sent.id;
    location.hash = `batches/${sent.id}`;
  };
  return [
    h("h1", "Batches"),
    may("run_batches") && card("Send a file", formOf(send, h(
      "div.row",
      field("X9 cash letter, or ZIP with a CSV manifest", file),
      field("A ZIP's images show", shows),
      choice("Only rehearse it, as a shadow", shadow),
      submit("Upload"),
    ))),
    card("Sent so far", paged(
      (cursor) => get("batches", { cursor, limit: 20 }),
      ["Sent", "By", "Status", "Items", "Accepted", "Review", "Rejected", "Failed"],
      (b) => [link(when(b.submitted_at), "batches", b.id), b.submitted_by, [badge(b.status), b.shadow && [" ", badge("shadow")]], b.total, b.accept, b.review, b.reject, b.failed],
      "No batch has been sent yet.",
    )),
  ];
}

export function batch(id) {
  const outcome = select({ review: "For review", reject: "Rejected", failed: "Failed", accept: "Accepted", "": "All" }, { onchange: () => items.reload() });
  const items = paged(
    (cursor) => get(`batches/${id}/items`, { outcome: outcome.value, order: "risk", cursor }),
    ["Record", "Account", "Amount", "Risk", "Outcome", "Disposition", "Why"],
    (item) => [
      item.validation_id ? link(item.record, "validations", item.validation_id) : item.record,
      item.account_id,
      money(item),
      sum(item.risk),
      badge(item.outcome),
      disposition(item),
      item.message,
    ],
    "No item has this outcome. Choose another.",
  );
  let [timer, wasRunning] = [null, false];
  const progress = loading(async (reload) => {
    const batch = await get(`batches/${id}`);
    const running = !batch.finished_at;
    clearTimeout(timer);
    if (running) timer = setTimeout(() => progress.isConnected && reload(), 1000);
    else if (wasRunning) items.reload();
    wasRunning = running;
    const download = (format) => async () => save(await blob(`batches/${id}/export?format=${format}`), `${id}.${format}`);
    const final = async () => save(await blob(`batches/${id}/final`), `${id}-final.csv`);
    const totals = { Accepted: batch.accept, "For review": batch.review, Rejected: batch.reject, Failed: batch.failed };
    return [
      h("p.row", badge(batch.status), `${batch.processed} of ${batch.total} items`, h("span.muted", `Sent ${when(batch.submitted_at)} by ${batch.submitted_by}`)),
      h("progress", { max: batch.total || 1, value: batch.total ? batch.processed : 1, "aria-label": "Items processed" }),
      h("dl.tiles", Object.entries(totals).map(([name, total]) => h("div", h("dt", name), h("dd", total)))),
      repeated === id && notice("warning", "This file has been sent before."),
      batch.shadow && notice("info", "This is a shadow. Nothing in it is to be paid or returned, and its file can still go live."),
      batch.findings.map((finding) => notice("warning", finding.message)),
      h(
        "div.row",
        button("Download CSV", download("csv")),
        button("Download JSON Lines", download("jsonl")),
        !running && !batch.shadow && button("Download the final file", final),
        batch.status === "done" && !batch.shadow && batch.failed > 0 && may("run_batches") && button("Try failed items again", () => post(`batches/${id}/retry`).then(reload)),
        running && may("run_batches") && button("Cancel the rest", () => post(`batches/${id}/cancellation`).then(reload)),
        !batch.shadow && may("oversee") && link("Review its held items", "reviews", id),
      ),
      !running && (await accounts(id)),
    ];
  });
  return [h("h1", "Batch"), h("div.card", progress), card("Items", field("Show", outcome), items)];
}

async function accounts(id) {
  const [{ totals, sample }, { budgets }] = await Promise.all([get(`batches/${id}/totals`), get(`batches/${id}/forecast`)]);
  return [
    h("h2", "Totals"),
    table(["Disposition", "Items", "Amount"], totals.map((total) => [badge(total.disposition), total.items, money(total)])),
    sample.drawn > 0 && h("p", `Of the items paid within budget, ${sample.drawn} were drawn for review. Reviewed: ${sample.reviewed}. Returned: ${sample.returned}.`),
    h("h2", "Forecast"),
    table(["Review budget", "Items held", "Money held", "Expected loss"], budgets.map((one) => [one.budget, one.items_held, sum(one.money_held), sum(one.expected_loss)])),
  ];
}
