// Moving between pages without loading them, the keys, and what the bar at the top says.

import {hasUnsentText, refill} from "./forms.js";
import * as outbox from "./outbox.js";

const HEARTBEAT = 15_000; // ms. It renews this page's claim on its answer, and brings in others' progress
const $ = selector => document.querySelector(selector), here = () => location.pathname + location.search;
const undoKey = `undo:${document.body.dataset.book}`, undoable = () => JSON.parse(sessionStorage[undoKey] ?? "[]");
let moving = false, shown = 0, unreachable = "";

async function fetched(url) {
  let response;
  try {
    response = await fetch(url, {headers: {"X-Tab": outbox.tab}, signal: AbortSignal.timeout(60_000)});
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    unreachable = response.ok ? "" : page.querySelector("p").textContent;
    if (response.ok && page.body.dataset.book !== document.body.dataset.book) unreachable = "Another folder is being served now. Reload this page.";
    return unreachable ? null : {page, url: response.redirected ? response.url : url};
  } catch {
    unreachable = "The server does not answer. If cpsy review has stopped, start it again.";
  } finally {
    showStatus();
  }
}

async function show(url, {isNew = true} = {}) {
  const found = await fetched(url);
  if (!found) return;
  const typed = isNew ? [] : [...document.querySelectorAll("main form[data-save]:not([data-autosave]) :is(textarea, input:not([type]))")]
    .filter(field => field.value !== field.defaultValue);
  for (const old of document.querySelectorAll("details[id]")) found.page.getElementById(old.id)?.toggleAttribute("open", old.open);
  shown++;
  document.title = found.page.title;
  $("main").replaceWith(found.page.querySelector("main"));
  for (const field of typed) {
    const again = document.getElementById(field.form.id)?.elements[field.name];
    if (again) again.value = field.value;
  }
  if (isNew) {
    history.pushState(null, "", found.url);
    scrollTo(0, 0);
    document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }
  arrive();
}

function arrive() {
  refill();
  localTimes();
  showStatus();
}

function localTimes() {
  for (const time of document.querySelectorAll("time")) time.textContent = new Date(time.dateTime).toLocaleString();
}

// Nothing moves on until everything is saved.
async function move(step) {
  if (moving) return;
  moving = true;
  $("main").ariaBusy = "true";
  try {
    if (await outbox.flush()) await step();
    else $("#trouble").animate({backgroundColor: ["#000", "#a82a21"]}, 400);
  } finally {
    moving = false;
    $("main").ariaBusy = null;
  }
}

const go = url => (!hasUnsentText() || confirm("Leave without saving what you typed?")) && move(() => show(url));

// Only the parts that a person does not type in.
async function freshen() {
  const before = shown, found = !moving && await fetched(here());
  if (!found || before !== shown || moving) return;
  for (const part of found.page.querySelectorAll("[data-live]")) document.getElementById(part.id)?.replaceWith(part);
  localTimes();
}

function showStatus() {
  const entries = outbox.entries(), stuck = entries.find(entry => entry.trouble), trouble = stuck?.trouble;
  const [text, tone] = stuck ? ["Not saved", "none"] : entries.length ? ["Saving…", "part"] : ["Saved", "full"];
  Object.assign($("#status"), {textContent: text, className: `pill ${tone}`});
  $("#trouble").hidden = !stuck && !unreachable;
  $("#trouble span").textContent = stuck
    ? `Not saved. ${trouble.text}${trouble.isFinal ? "" : " This browser keeps your change, and keeps trying."}` : unreachable;
  Object.assign($("#trouble a"), {hidden: !stuck || stuck.page === here(), href: stuck?.page ?? "/"});
  $("#insist").hidden = !trouble?.theirs || stuck.url === "/undo";
  $("#discard").hidden = !trouble?.isFinal;
  $("#undo").disabled = !undoable().length && !entries.length;
}

outbox.events.addEventListener("change", showStatus);
outbox.events.addEventListener("saved", ({detail: entry}) => {
  unreachable = "";
  if (!["/undo", "/publish"].includes(entry.url)) {
    sessionStorage[undoKey] = JSON.stringify([...undoable(), {action: entry.action, page: entry.page}].slice(-200));
  }
  showStatus();
  if (entry.staysOpen) return freshen();
  document.getElementById(entry.form)?.reset();
  if (!moving) show(here(), {isNew: false});
});

$("#insist").addEventListener("click", () => {
  const entry = outbox.entries().find(each => each.trouble);
  outbox.put({...entry, known: [...entry.known, entry.trouble.theirs], trouble: null});
  outbox.flush();
});

$("#discard").addEventListener("click", () => {
  const entry = outbox.entries().find(each => each.trouble);
  outbox.remove(entry);
  document.getElementById(entry.form)?.reset();
  show(here(), {isNew: false});
});

$("#undo").addEventListener("click", () => move(async () => {
  const stack = undoable(), last = stack.pop();
  if (!last) return;
  sessionStorage[undoKey] = JSON.stringify(stack);
  outbox.put({form: "undo", url: "/undo", page: last.page, fields: {undone: [last.action]}, action: outbox.fresh(), seen: 0, known: []});
  await outbox.flush();
  await show(last.page, {isNew: last.page !== here()});
}));

$("#names").addEventListener("change", ({target}) => {
  document.cookie = `cpsy-names=${target.checked ? "shown" : "hidden"}; path=/; samesite=strict`;
  move(() => show(here(), {isNew: false}));
});

function showMarker() {
  const name = decodeURIComponent(document.cookie.match(/(?:^|; )cpsy-marker=([^;]*)/)?.[1] ?? "");
  $("#marker").textContent = name;
  if (name) $("#who input").value = name;
  return name;
}

function askMarker() {
  $("#who").showModal();
  $("#who input").select();
}

$("#marker").addEventListener("click", askMarker);
$("#who").addEventListener("close", () => {
  document.cookie = `cpsy-marker=${encodeURIComponent($("#who input").value)}; path=/; samesite=strict; max-age=${2 ** 24}`;
  showMarker();
});

document.addEventListener("click", event => {
  const link = event.target.closest("a[href^='/']"), copy = event.target.dataset.copy;
  if (copy) navigator.clipboard.writeText(document.getElementById(copy).textContent);
  if (!link || link.closest(".prose") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});

const search = form => go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
document.addEventListener("change", ({target}) => target.matches("[role=search] select") && search(target.form));
document.addEventListener("submit", event => {
  if (event.target.role !== "search") return;
  event.preventDefault();
  search(event.target);
});

document.addEventListener("keydown", event => {
  const {target, key} = event, isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if ($("#who").open || event.isComposing) return;
  const isDone = key === "Escape" || key === "Enter" && target.form?.matches("[data-autosave]") && (target.type !== "textarea" || event.ctrlKey || event.metaKey);
  if (isTyping && isDone) {
    event.preventDefault();
    target.blur();
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const digit = event.code.match(/^Digit(\d)$/)?.[1]; // some keyboards need Shift for digits
  const bound = name => [...document.querySelectorAll("[data-key]")].find(each => each.dataset.key === name);
  const control = bound(key) ?? bound(key.toLowerCase()) ?? bound(digit);
  if (!control) return;
  event.preventDefault();
  if (moving || event.repeat) return; // a key is only ever meant for the answer on the screen
  if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
  else control.click();
});

addEventListener("popstate", () => outbox.flush().then(() => show(here(), {isNew: false})));
addEventListener("beforeunload", event => hasUnsentText() && event.preventDefault());
addEventListener("pagehide", () => fetch("/leave", {method: "POST", headers: {"X-Tab": outbox.tab}, keepalive: true}));
setInterval(freshen, HEARTBEAT);

const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);
if (!showMarker()) askMarker();
arrive();
outbox.flush().then(freshen);
