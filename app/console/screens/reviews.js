import { call, get, may, post } from "../api.js";
import { ask, button, choice, empty, field, fill, h, loading, notice, when, words } from "../dom.js";
import { evidence, facts, reasons, whichSignature } from "../verdict.js";

export function reviews(_, signal) {
  const [queue, detail] = [h("ol.queue"), h("div.stack")];
  const overdue = h("input", { type: "checkbox", onchange: () => screen.reload() });
  let [items, current, shown, held] = [[], 0, null, null];
  let claims = Promise.resolve(); // In order, or a quick reviewer's release could overtake the claim.

  function hold(id) {
    const next = async () => {
      if (held && held !== id) await call("DELETE", `reviews/${held}/claim`).catch(() => {});
      held = null;
      if (id && may("supervise")) held = (await call("PUT", `reviews/${id}/claim`)).validation_id;
    };
    const claim = claims.then(next);
    claims = claim.catch(() => {});
    return claim;
  }

  function choose(index) {
    if (!items[index]) return;
    [current, shown] = [index, null];
    fill(queue, items.map((item, place) => h("li", button(
      [h("strong", item.account_id), h("span", words(item.reason)), h(new Date(item.deadline) < new Date() ? "span.late" : "span.muted", `Due ${when(item.deadline)}`)],
      () => choose(place),
      { "aria-current": place === index && "true" },
    ))));
    queue.children[index].scrollIntoView({ block: "nearest" });
    const id = items[index].validation_id;
    fill(detail, loading(async () => {
      const [validation, refusal] = await Promise.all([get(`validations/${id}`), hold(id).catch((error) => error)]);
      const mine = may("supervise") && !refusal;
      if (mine && items[current]?.validation_id === id) shown = validation;
      return [
        h(
          "div.card",
          facts(validation),
          reasons(validation),
          refusal && notice("warning", refusal.message),
          mine && h("div.row", button("Accept", () => resolve("accept"), { class: "accept" }), button("Reject", () => resolve("reject"), { class: "reject" })),
        ),
        evidence(validation),
      ];
    }));
  }

  function resolve(resolution) {
    if (!shown) return;
    const [validation, note, learn] = [shown, h("input", { required: true, maxlength: 2000 }), h("input", { type: "checkbox" })];
    const which = whichSignature(validation);
    const amount = h("input", { inputmode: "decimal" });
    const needsAmount = resolution === "accept" && validation.mandate.needs_amount;
    const verb = resolution === "accept" ? "Accept" : "Reject";
    const content = [
      field("Why?", note),
      needsAmount && [notice("warning", validation.mandate.message), field("The amount in that currency", amount)],
      choice(`Also propose that the profile learn it as ${resolution === "accept" ? "genuine" : "a forgery"}`, learn),
      validation.results.length > 1 && field("Which to learn", which),
    ];
    ask(`${verb} on account ${validation.account_id}`, content, verb, async () => {
      await post(`reviews/${validation.id}/resolution`, { resolution, note: note.value, learn: learn.checked, result_id: which.value || null, amount: amount.value.trim() || null });
      held = null;
      await screen.reload();
    });
  }

  const enlarge = (which) => detail.querySelectorAll(".pair figure")[which]?.querySelector(".zoom")?.click();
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
    event.preventDefault();
    keys[event.key]();
  };
  document.addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => hold(null));

  const screen = loading(async () => {
    ({ items } = await get("reviews", { unclaimed: may("supervise"), overdue: overdue.checked, limit: 100 }));
    shown = null;
    if (!items.length) return empty("Nothing is waiting for review. New items appear when you refresh.");
    choose(Math.min(current, items.length - 1));
    return h("div.columns.list", queue, detail);
  });
  const help = [["J", "next"], ["K", "previous"], ["Z", "zoom"], ["O", "overlay"], ...(may("supervise") ? [["A", "accept"], ["R", "reject"]] : [])];
  return [
    h("div.row.spread", h("h1", "Review queue"), h("div.row", choice("Overdue only", overdue), button("Refresh", screen.reload))),
    h("p.row.muted", help.map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`))),
    screen,
  ];
}
