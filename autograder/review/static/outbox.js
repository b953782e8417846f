// Changes that the server has not yet confirmed. They wait in the browser's storage, so that neither a
// reload nor a stopped server loses one. Each holds a form's whole state, and replaces the one before it.

const RETRY = 1500; // ms
const book = document.body.dataset.book, prefix = `cpsy:${book}:`;
export const fresh = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
export const tab = sessionStorage.tab ??= fresh();
export const events = new EventTarget(); // "change", and "saved" with the entry

const waiting = new Map(Object.keys(localStorage).filter(key => key.startsWith(prefix))
  .map(key => JSON.parse(localStorage[key])).sort((a, b) => a.time - b.time)
  .map(entry => [entry.form, {...entry, isDraft: false, trouble: null}]));
let sending = Promise.resolve(), timer;

export const entries = () => [...waiting.values()];
export const entryOf = form => waiting.get(form);

export function put(entry) {
  waiting.set(entry.form, entry = {...entry, time: Date.now()});
  localStorage[prefix + entry.form] = JSON.stringify(entry);
  events.dispatchEvent(new Event("change"));
}

export function remove(entry) {
  if (waiting.get(entry.form) !== entry) return; // it has been changed since
  waiting.delete(entry.form);
  if (localStorage[prefix + entry.form]?.includes(entry.action)) localStorage.removeItem(prefix + entry.form);
  events.dispatchEvent(new Event("change"));
}

// Resolves to whether nothing is left.
export function flush(withDrafts = true) {
  return sending = sending.then(async () => {
    for (const entry of entries()) {
      if (waiting.get(entry.form) === entry && (withDrafts || !entry.isDraft) && !entry.trouble?.isFinal) await send(entry);
    }
    clearTimeout(timer);
    if (entries().some(entry => entry.trouble && !entry.trouble.isFinal)) timer = setTimeout(flush, RETRY, false);
    return !waiting.size;
  });
}

async function send(entry) {
  const {action, seen, known, fields} = entry;
  try {
    const response = await fetch(entry.url, {
      method: "POST",
      headers: {"Content-Type": "application/json", "X-Tab": tab},
      body: JSON.stringify({book, action, seen, known, fields}),
      signal: AbortSignal.timeout(entry.url === "/publish" ? 300_000 : 8000),
    });
    const reply = await response.json();
    if (reply.saved) {
      remove(entry);
      return events.dispatchEvent(new CustomEvent("saved", {detail: entry}));
    }
    entry.trouble = {text: reply.error, theirs: reply.theirs, isFinal: response.status < 500 && response.status !== 403};
  } catch {
    entry.trouble = {text: "The server does not answer. If cpsy review has stopped, start it again."};
  }
  events.dispatchEvent(new Event("change"));
}
