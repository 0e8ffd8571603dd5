import { call, get, may, post } from "../api.js";
import { disposition, RETURN_REASONS, sum } from "../disposition.js";
import { ask, button, choice, empty, field, fill, h, link, loading, money, notice, select, when, words } from "../dom.js";
import { wholeCheque } from "../pictures.js";
import { evidence, facts, reasons, whichSignature } from "../verdict.js";

const REASONS = `doubtful mismatch replay duplicate re_presented known_forgery passes_for_two signature_missing signature_unclear
  print_remains writing_unclear too_few_signatures unmatched_signature mandate_not_met amount_needs_review lockout
  remotely_created facsimile_over_limit account_not_found account_closed bad_on_us other_bank not_a_cheque internal_error`;

export function reviews(batch, signal) {
  const [queue, detail] = [h("ol.queue"), h("div.stack")];
  const onchange = () => {
    current = 0;
    screen.reload();
  };
  const overdue = h("input", { type: "checkbox", onchange });
  const [least, most] = [1, 2].map(() => h("input", { inputmode: "decimal", size: 8, onchange }));
  const reason = select({ "": "Any", ...Object.fromEntries(REASONS.split(/\s+/).map((code) => [code, words(code)])) }, { onchange });
  let [items, current, shown, held] = [[], 0, null, null];
  let claims = Promise.resolve(); // In order, or a quick reviewer's release could overtake the claim.

  function hold(id) {
    const next = async () => {
      if (held && held !== id) await call("DELETE", `reviews/${held}/claim`).catch(() => {});
      held = null;
      if (id && may("supervise")) held = (await call("PUT", `reviews/${id}/claim`)).id;
    };
    const claim = claims.then(next);
    claims = claim.catch(() => {});
    return claim;
  }

  function choose(index) {
    if (!items[index]) return;
    [current, shown] = [index, null];
    fill(queue, items.map((item, place) => h("li", button(
      [h("strong", money(item) || "No amount"), h("span", item.account_id ?? "No account"), h("span", words(item.reason), item.sampled && ", sample"), h("span.muted", `Risk ${sum(item.risk)}`), h(new Date(item.deadline) < new Date() ? "span.late" : "span.muted", `Due ${when(item.deadline)}`)],
      () => choose(place),
      { "aria-current": place === index && "true" },
    ))));
    queue.children[index].scrollIntoView({ block: "nearest" });
    const review = items[index];
    fill(detail, loading(async () => {
      const [validation, refusal] = await Promise.all([review.validation_id && get(`validations/${review.id}`), hold(review.id).catch((error) => error)]);
      const mine = may("supervise") && !refusal;
      if (mine && items[current]?.id === review.id) shown = { review, validation };
      return [
        h(
          "div.card",
          validation ? facts(validation) : h("p.muted", [`Account ${review.account_id ?? "unreadable"}`, money(review), review.transaction_id].filter(Boolean).join(" · ")),
          h("p", disposition(review), review.batch_id && [" · ", link(`Item ${review.position} of its batch`, "batches", review.batch_id)]),
          review.sampled && notice("info", "This was paid within budget, and drawn at random to measure what the budget misses."),
          validation ? reasons(validation) : notice("warning", `Nothing of this item was checked. ${review.message}`),
          refusal && notice("warning", refusal.message),
          mine && h("div.row", button("Accept", () => resolve("accept"), { class: "accept" }), button("Reject", () => resolve("reject"), { class: "reject" })),
        ),
        wholeCheque(review),
        validation && evidence(validation),
      ];
    }));
  }

  function resolve(resolution) {
    if (!shown) return;
    const { review, validation } = shown;
    const [note, learn, accepting] = [h("input", { required: true, maxlength: 2000 }), h("input", { type: "checkbox" }), resolution === "accept"];
    const which = validation && whichSignature(validation);
    const [amount, signers, account] = [h("input", { inputmode: "decimal" }), h("input"), h("input")];
    const returned = select({ "": "As suggested", ...RETURN_REASONS });
    const verb = accepting ? "Accept" : "Reject";
    const content = [
      field("Why?", note),
      accepting && validation?.mandate.needs_amount && [notice("warning", validation.mandate.message), field("The amount in that currency", amount)],
      accepting && validation?.results.length > 0 && validation.mandate.missing > 0 && field("Who else has signed?", signers, "Their ids, if you can see a signature that the service missed."),
      accepting && !review.account_id && field("Its account", account),
      accepting && !validation && !review.amount && field("Its amount", amount),
      !accepting && field("Return reason", returned),
      validation?.results.length > 0 && choice(`Also propose that the profile learn it as ${accepting ? "genuine" : "a forgery"}`, learn),
      validation?.results.length > 1 && field("Which to learn", which),
    ];
    ask(`${verb} on account ${review.account_id ?? "unreadable"}`, content, verb, async () => {
      await post(`reviews/${review.id}/resolution`, {
        resolution,
        note: note.value,
        learn: learn.checked,
        result_id: which?.value || null,
        amount: amount.value.trim() || null,
        account_id: account.value.trim() || null,
        signed_by: signers.value.split(/[\s,]+/).filter(Boolean),
        return_reason: returned.value || null,
      });
      held = null;
      await screen.reload();
    });
  }

  const enlarge = (which) => detail.querySelectorAll(".pair:not(.cheque) figure")[which]?.querySelector(".zoom")?.click();
  const keys = {
    j: () => choose(current + 1),
    k: () => choose(current - 1),
    a: () => resolve("accept"),
    r: () => resolve("reject"),
    z: () => enlarge(0),
    o: () => enlarge(1),
  };
  const onKey = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches("select, input:not([type=checkbox])")) return;
    event.preventDefault();
    keys[event.key]();
  };
  document.addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => hold(null));

  const screen = loading(async () => {
    ({ items } = await get("reviews", { unclaimed: may("supervise"), overdue: overdue.checked, batch_id: batch, reason: reason.value, min_amount: least.value.trim(), max_amount: most.value.trim(), limit: 100 }));
    shown = null;
    if (!items.length) return empty("Nothing is waiting for review. New items appear when you refresh.");
    choose(Math.min(current, items.length - 1));
    return h("div.columns.list", queue, detail);
  });
  const help = [["J", "next"], ["K", "previous"], ["Z", "zoom"], ["O", "overlay"], ...(may("supervise") ? [["A", "accept"], ["R", "reject"]] : [])];
  return [
    h("div.row.spread", h("h1", "Review queue"), h("div.row", choice("Overdue only", overdue), button("Refresh", screen.reload))),
    h("div.row", field("Reason", reason), field("Amount from", least), field("Amount up to", most), batch && h("p", "Of ", link("one batch", "batches", batch), ". ", link("Show all", "reviews"))),
    h("p.row.muted", help.map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`))),
    screen,
  ];
}
