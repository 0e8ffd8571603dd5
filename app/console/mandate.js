// Edit a mandate, and put one into words.

import { button, field, fill, h, select } from "./dom.js";

const RULES = {
  "Any one": { signatories: 1 },
  "All together": { signatories: "all" },
  "Any two": { signatories: 2 },
  "Any three": { signatories: 3 },
  "One of group A": { A: 1 },
  "Two of group A": { A: 2 },
  "One of A and one of B": { A: 1, B: 1 },
};

export const groupSelect = () => select({ "": "None", A: "A", B: "B" });

export function mandateEditor() {
  const bands = [];
  const list = h("div.stack");
  const currency = h("input", { size: 5, maxlength: 3, placeholder: "USD" });
  const [from, until] = [h("input", { type: "date" }), h("input", { type: "date" })];

  function show() {
    fill(list, bands.map((band) => h(
      "div.row",
      field("Who must sign", band.rule),
      field("For amounts up to", band.limit),
      bands.length > 1 && button("Remove", () => {
        bands.splice(bands.indexOf(band), 1);
        show();
      }),
    )));
  }

  function addBand() {
    const rule = select({ "": "Choose…", ...Object.fromEntries(Object.keys(RULES).map((name) => [name, name])) });
    bands.push({ rule, limit: h("input", { inputmode: "decimal", placeholder: "No limit" }) });
    show();
  }

  addBand();
  return {
    element: h(
      "div.stack",
      list,
      h("div", button("Add an amount band", addBand)),
      h("div.row", field("Currency of the limits", currency), field("From", from), field("Until", until)),
    ),
    touched: () => [currency, from, until, ...bands.flatMap(Object.values)].some((control) => control.value),
    check() {
      if (bands.some((band) => !band.rule.value)) throw new Error("Say who must sign, in each band of the mandate.");
    },
    value(people) {
      this.check();
      const members = (name) => people.filter((person) => person.group === name).map((person) => person.id);
      return {
        signatories: people.map((person) => person.id),
        groups: Object.fromEntries(["A", "B"].map((name) => [name, members(name)]).filter(([, ids]) => ids.length)),
        bands: bands.map((band) => ({ up_to: band.limit.value || null, rules: [RULES[band.rule.value]] })),
        currency: currency.value || null,
        valid_from: from.value || null,
        valid_until: until.value || null,
      };
    },
  };
}

export function mandateInWords(mandate, names = {}) {
  const people = (ids) => ids.map((id) => names[id] ?? id).join(", ");
  const rule = (counts) => Object.entries(counts).map(([group, count]) => `${count} of ${group === "signatories" ? "the" : "group"} ${group}`).join(" and ");
  const amounts = (band) => (band.up_to ? `Up to ${band.up_to} ${mandate.currency}` : mandate.bands.length > 1 ? "Above that" : "Any amount");
  return h("ul", [
    `Signatories: ${people(mandate.signatories)}`,
    ...Object.entries(mandate.groups).map(([group, ids]) => `Group ${group}: ${people(ids)}`),
    ...mandate.bands.map((band) => `${amounts(band)}: ${band.rules.map(rule).join(", or ")}`),
    mandate.valid_from && `From ${mandate.valid_from}`,
    mandate.valid_until && `Until ${mandate.valid_until}`,
  ].filter(Boolean).map((line) => h("li", line)));
}
