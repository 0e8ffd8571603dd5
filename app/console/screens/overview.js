import { get } from "../api.js";
import { badge, card, empty, field, h, link, loading, paged, select, table } from "../dom.js";

const DECISIONS = ["accept", "review", "reject"];
const ERRORS = ["false_accept", "false_reject"];
const sum = (days, names) => days.reduce((total, day) => total + names.reduce((part, name) => part + day[name], 0), 0);

export function overview() {
  const period = select({ 7: "7 days", 30: "30 days", 90: "90 days", 365: "A year" }, { onchange: () => figures.reload() });
  period.value = 30;
  const figures = loading(async () => {
    const { days, open_reviews, overdue_reviews, pending_proposals } = await get("overview", { days: period.value });
    const total = sum(days, DECISIONS);
    const share = (name) => (total ? `${((100 * sum(days, [name])) / total).toFixed(1)}%` : "–");
    const tiles = {
      Validations: total.toLocaleString(),
      Accepted: share("accept"),
      "Sent to review": share("review"),
      Rejected: share("reject"),
      "To pay": sum(days, ["pay"]).toLocaleString(),
      Held: sum(days, ["held"]).toLocaleString(),
      "To return": sum(days, ["return"]).toLocaleString(),
      "Waiting for review": link(String(open_reviews), "reviews"),
      "Of those, overdue": overdue_reviews,
      "Waiting for approval": link(String(pending_proposals), "approvals"),
    };
    const busy = days.filter((day) => sum([day], [...DECISIONS, ...ERRORS])).reverse();
    return [
      h("dl.tiles", Object.entries(tiles).map(([name, value]) => h("div", h("dt", name), h("dd", [value])))),
      card("Decisions by day", total ? chart(days, DECISIONS, 200) : empty("Nothing was validated in this period. Choose a longer one.")),
      card(
        "Confirmed errors by day",
        h("p.muted", `From approved contests. Forgeries accepted: ${sum(days, ["false_accept"])}. Genuine signatures rejected: ${sum(days, ["false_reject"])}.`),
        sum(days, ERRORS) > 0 && chart(days, ERRORS, 90),
        busy.length > 0 && h("details", h("summary", "All figures, as a table"), table(
          ["Day", "Accepted", "Review", "Rejected", "Forgeries accepted", "Genuine rejected"],
          busy.map((day) => [day.day, ...[...DECISIONS, ...ERRORS].map((name) => day[name])]),
        )),
      ),
    ];
  });
  const flag = select({ often_in_review: "Often in review", stale: "Stale", resembles_another: "Resembling another customer" }, { onchange: () => flagged.reload() });
  const flagged = paged(
    (cursor) => get("signatories", { flag: flag.value, cursor, limit: 10 }),
    ["Signatory", "Flags"],
    (person) => [link(person.name ?? person.id, "signatories", person.id), person.flags.map(badge)],
    "No profile has this flag.",
  );
  return [h("div.row.spread", h("h1", "Overview"), field("Period", period)), figures, card("Profiles that need attention", field("Flag", flag), flagged)];
}

function chart(days, names, height) {
  const peak = Math.max(1, ...days.map((day) => sum([day], names)));
  const bars = days.map((day, index) => {
    let top = height;
    return names.map((name) => {
      const size = (height * Math.max(day[name], 0)) / peak;
      top -= size;
      return h(`rect.${name}`, { x: index + 0.12, y: top, width: 0.76, height: size }, h("title", `${day.day}: ${day[name]}`));
    });
  });
  const frame = { viewBox: `0 0 ${days.length} ${height}`, preserveAspectRatio: "none", height, role: "img", "aria-label": "Bars by day; the table below has the figures" };
  return h(
    "div.chart",
    h("div.row.spread", h("span.muted", `Up to ${peak} a day`), h("span.row", names.map(badge))),
    h("svg", frame, bars),
    h("div.row.spread.muted", h("span", days[0].day), h("span", days.at(-1).day)),
  );
}
