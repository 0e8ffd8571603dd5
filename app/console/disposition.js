// Pay, hold or return, in words.

import { badge, h } from "./dom.js";

export const RETURN_REASONS = {
  L: "L: signature irregular",
  K: "K: signature missing",
  Z: "Z: forgery",
  Y: "Y: duplicate",
  P: "P: outside the limit",
  Q: "Q: not authorised",
  D: "D: closed account",
  E: "E: no such account",
  R: "R: wrong bank",
  U: "U: unusable image",
  S: "S: refer to maker",
};
const CAUSES = { decision: "by the decision", reviewer: "by reviewer", contest: "by a contest,", budget: "within budget", deadline: "at the deadline" };

export const disposition = (item) => [
  badge(item.disposition),
  h("span.muted", ` ${CAUSES[item.disposition_cause]} ${item.disposed_by ?? ""}`),
  item.disposition === "return" && ` ${RETURN_REASONS[item.return_reason]}`,
];

export const sum = (number) => number.toLocaleString([], { minimumFractionDigits: 2, maximumFractionDigits: 2 });
