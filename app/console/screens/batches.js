import { blob, form, get, may, post } from "../api.js";
import { badge, button, card, field, formOf, h, link, loading, money, notice, paged, save, select, submit, when } from "../dom.js";

const RETURN_REASONS = { K: "K: signature missing", L: "L: irregular", Z: "Z: forgery" };

export function batches() {
  const file = h("input", { type: "file", required: true });
  const shows = select({ signature: "Signatures", cheque: "Whole cheques" });
  const send = async () => {
    location.hash = `batches/${(await post("batches", form({ file: file.files[0], document: shows.value }))).id}`;
  };
  return [
    h("h1", "Batches"),
    may("run_batches") && card("Send a file", formOf(send, h(
      "div.row",
      field("X9 cash letter, or ZIP with a CSV manifest", file),
      field("A ZIP's images show", shows),
      submit("Upload"),
    ))),
    card("Sent so far", paged(
      (cursor) => get("batches", { cursor, limit: 20 }),
      ["Sent", "By", "Status", "Items", "Accepted", "Review", "Rejected", "Failed"],
      (b) => [link(when(b.submitted_at), "batches", b.id), b.submitted_by, badge(b.status), b.total, b.accept, b.review, b.reject, b.failed],
      "No batch has been sent yet.",
    )),
  ];
}

export function batch(id) {
  const outcome = select({ review: "For review", reject: "Rejected", failed: "Failed", accept: "Accepted", "": "All" }, { onchange: () => items.reload() });
  const items = paged(
    (cursor) => get(`batches/${id}/items`, { outcome: outcome.value, cursor }),
    ["Record", "Account", "Amount", "Outcome", "Return reason", "Why"],
    (item) => [
      item.validation_id ? link(item.record, "validations", item.validation_id) : item.record,
      item.account_id,
      money(item),
      [badge(item.outcome), item.resolution && [" → ", badge(item.resolution)]],
      RETURN_REASONS[item.return_reason],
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
    const totals = { Accepted: batch.accept, "For review": batch.review, Rejected: batch.reject, Failed: batch.failed };
    return [
      h("p.row", badge(batch.status), `${batch.processed} of ${batch.total} items`, h("span.muted", `Sent ${when(batch.submitted_at)} by ${batch.submitted_by}`)),
      h("progress", { max: batch.total || 1, value: batch.total ? batch.processed : 1, "aria-label": "Items processed" }),
      h("dl.tiles", Object.entries(totals).map(([name, total]) => h("div", h("dt", name), h("dd", total)))),
      batch.findings.map((finding) => notice("warning", finding.message)),
      h(
        "div.row",
        button("Download CSV", download("csv")),
        button("Download JSON Lines", download("jsonl")),
        running && may("run_batches") && button("Cancel the rest", () => post(`batches/${id}/cancellation`).then(reload)),
      ),
    ];
  });
  return [h("h1", "Batch"), h("div.card", progress), card("Items", field("Show", outcome), items)];
}
