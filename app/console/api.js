// The public API. The key lives only in this module's memory, so a reload signs out.

let key = null;
export const session = { caller: null, onExpired: () => {} };

export const may = (permission) => session.caller.permissions.includes(permission);

export class Problem extends Error {
  constructor({ code, detail, errors }) {
    super(detail);
    this.code = code;
    this.cause = errors?.[0]?.message ?? detail; // Without the field's name, for where the field is plain to see.
  }
}

export async function signIn(candidate) {
  key = candidate;
  session.caller = await get("me");
}

export function signOut() {
  key = session.caller = null;
}

async function send(method, path, body, headers = {}) {
  if (body && !(body instanceof FormData)) {
    body = JSON.stringify(body);
    headers["Content-Type"] = "application/json";
  }
  let response;
  try {
    response = await fetch(`v1/${path}`, { method, body, headers: { ...headers, Authorization: `Bearer ${key}` } });
  } catch {
    throw new Problem({ detail: "The service did not answer. Check the connection and try again." });
  }
  if (response.ok) return response;
  const problem = new Problem(await response.json().catch(() => ({ detail: `Error ${response.status}. Try again.` })));
  if (response.status === 401 && session.caller) session.onExpired(problem);
  throw problem;
}

const given = (fields) => Object.entries(fields).filter(([, value]) => value != null && value !== "");

export const call = async (method, path, body, headers) => (await send(method, path, body, headers)).json();
export const post = (path, body, headers) => call("POST", path, body, headers);
export const get = (path, query = {}) => call("GET", `${path}?${new URLSearchParams(given(query))}`);
export const blob = async (path) => (await send("GET", path)).blob();

export function form(fields) {
  const data = new FormData();
  for (const [name, values] of given(fields)) for (const value of [values].flat()) data.append(name, value);
  return data;
}

// Keep one for as long as the request is unchanged: a retry then cannot count twice.
export const idempotencyKey = () => ({ "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") });
