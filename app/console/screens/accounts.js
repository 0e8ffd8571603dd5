import { get } from "../api.js";
import { badge, field, h, link, paged, when } from "../dom.js";

export function accounts() {
  const prefix = h("input", { type: "search", autofocus: true, oninput: () => list.reload() });
  const list = paged(
    (cursor) => get("accounts", { prefix: prefix.value.trim(), cursor }),
    ["Account", "Status", "Method", "Opened"],
    (account) => [
      link(account.account_id, "accounts", account.account_id),
      badge(account.locked_until ? "locked" : account.status),
      account.method,
      when(account.opened_at),
    ],
    "No account matches. Check the number, or open an account.",
  );
  return [h("h1", "Accounts"), h("div.card", field("Account number begins with", prefix), list)];
}
