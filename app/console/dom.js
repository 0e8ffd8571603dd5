// Build elements. Strings become text nodes, never markup.

const SVG = new Set(["svg", "rect", "line", "text", "title", "g"]);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  if (attributes?.constructor !== Object) [attributes, children] = [{}, [attributes, ...children]];
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value); // The content policy forbids the attribute.
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));
export const choice = (label, control) => h("label.choice", control, label);
export const select = (options, attributes = {}) =>
  h("select", attributes, Object.entries(options).map(([value, label]) => h("option", { value }, label)));
export const link = (text, ...path) => h("a", { href: `#${path.join("/")}` }, text);
export const notice = (kind, ...text) => h(`p.notice.${kind}`, { role: kind === "error" ? "alert" : "status" }, text);
export const empty = (...text) => h("p.empty", text);
export const card = (title, ...content) => h("section.card", h("h2", title), content);
export const badge = (word) => h(`span.badge.${word}`, words(word));
export const words = (code) => code.replaceAll("_", " ");
export const when = (moment) => new Date(moment).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const money = ({ amount, currency }) => (amount ? `${amount}\u00a0${currency ?? ""}` : "");
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function table(headings, rows) {
  const body = h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", [cell])))));
  const head = h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading))));
  return h("div.scroll", { tabindex: 0 }, h("table", head, body));
}

// Shows that it is loading, then what `render` gives, or the error with a way to try again.
export function loading(render) {
  const place = h("div.stack", h("p.empty.loading", { role: "status" }, "Loading…"));
  let latest = 0;
  place.reload = async () => {
    const mine = ++latest;
    const content = await render(place.reload).catch((error) => [
      notice("error", error.message),
      h("div", button("Try again", place.reload)),
    ]);
    if (mine === latest) fill(place, content);
  };
  place.reload();
  return place;
}

// Runs one action at a time for a control, and shows its error beside it.
async function act(control, work) {
  if (control.ariaBusy === "true") return;
  const place = control.closest("form, .card, main") ?? control;
  place.querySelector(":scope > .failure")?.remove();
  control.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    const failure = notice("error", error.message);
    failure.classList.add("failure");
    place.append(failure);
    failure.scrollIntoView({ block: "nearest" });
  } finally {
    control.ariaBusy = null;
  }
}

export function button(label, work, attributes = {}) {
  const control = h("button", { type: "button", ...attributes, onclick: () => act(control, work) }, label);
  return control;
}

export function formOf(work, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    act(element, work);
  };
  const element = h("form.stack", { onsubmit }, content);
  return element;
}

export const submit = (label) => h("button.primary", { type: "submit" }, label);

export function dialog(title, ...content) {
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() });
  fill(element, h("div.row.spread", h("h2", title), button("Close", () => element.close())), content);
  document.body.append(element);
  element.showModal();
  element.querySelector("input, select")?.focus();
  return element;
}

// A dialog with a form. It closes once the work succeeds.
export function ask(title, content, verb, work) {
  const element = dialog(title, formOf(async () => {
    await work();
    element.close();
  }, content, h("div", submit(verb))));
}

// A table that fetches further pages on demand.
export function paged(fetchPage, headings, toCells, whenEmpty) {
  return loading(async () => {
    const place = h("div.stack");
    const rows = [];
    async function more(cursor) {
      const page = await fetchPage(cursor);
      rows.push(...page.items.map(toCells));
      const next = page.next_cursor && h("div", button("Show more", () => more(page.next_cursor)));
      fill(place, rows.length ? table(headings, rows) : empty(whenEmpty), next);
    }
    await more();
    return place;
  });
}

export function save(content, name) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
