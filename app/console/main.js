// Sign in, and show the screen that the address names.

import { may, session, signIn, signOut } from "./api.js";
import { button, card, field, fill, formOf, h, link, notice, submit } from "./dom.js";
import { account, signatory, validation } from "./screens/account.js";
import { accounts } from "./screens/accounts.js";
import { approvals } from "./screens/approvals.js";
import { batch, batches } from "./screens/batches.js";
import { identify } from "./screens/identify.js";
import { open } from "./screens/open.js";
import { overview } from "./screens/overview.js";
import { reviews } from "./screens/reviews.js";
import { validate } from "./screens/validate.js";

const SCREENS = {
  validate: { title: "Validate", needs: "validate", show: validate },
  open: { title: "Open an account", needs: "open", show: open },
  accounts: { title: "Accounts", needs: "read", show: (id) => (id ? account(id) : accounts()) },
  reviews: { title: "Review", needs: "oversee", show: reviews },
  approvals: { title: "Approve", needs: "oversee", show: approvals },
  batches: { title: "Batches", needs: "read_batches", show: (id) => (id ? batch(id) : batches()) },
  identify: { title: "Identify", needs: "supervise", show: identify },
  overview: { title: "Overview", needs: "oversee", show: overview },
  validations: { title: "Validation", needs: "read", show: validation, unlisted: true },
  signatories: { title: "Signatory", needs: "read", show: signatory, unlisted: true },
};

const [nav, main, who] = ["nav", "main", "#who"].map((selector) => document.querySelector(selector));
let leaving = new AbortController(); // Tells a screen to stop polling and listening.

function leave() {
  leaving.abort();
  leaving = new AbortController();
  document.querySelectorAll("dialog").forEach((element) => element.close());
}

function route() {
  if (!session.caller) return;
  leave();
  const allowed = Object.entries(SCREENS).filter(([, screen]) => may(screen.needs));
  // An id goes into API paths, so only what can be an id is taken from the address.
  const [, wanted, id] = location.hash.match(/^#(\w+)(?:\/(\w[\w.:@-]*))?$/) ?? [];
  const [name, screen] = allowed.find(([candidate]) => candidate === wanted) ?? allowed[0];
  fill(nav, allowed.filter(([, { unlisted }]) => !unlisted).map(([other, { title }]) => {
    const tab = link(title, other);
    tab.ariaCurrent = other === name ? "page" : null;
    return tab;
  }));
  document.title = `${screen.title} · Countersign`;
  fill(main, screen.show(name === wanted ? id : null, leaving.signal));
  (main.querySelector("[autofocus]") ?? main).focus();
}

function askForKey(problem) {
  leave();
  signOut();
  const key = h("input", { type: "password", required: true, autocomplete: "off" });
  const enter = async () => {
    await signIn(key.value.trim());
    fill(who, h("span", `${session.caller.person} (${session.caller.role})`), button("Sign out", () => askForKey()));
    route();
  };
  const hint = "It is kept only in this tab's memory. An administrator can give you one.";
  fill(nav);
  fill(who);
  fill(main, h("div.narrow.stack", h("h1", "Sign in"), problem && notice("error", problem.message), card(
    "With your key",
    formOf(enter, field("Key", key, hint), h("div", submit("Sign in"))),
  )));
  key.focus();
}

session.onExpired = askForKey;
addEventListener("hashchange", route);
askForKey();
