// From a form to the outbox, and back.

import * as outbox from "./outbox.js";

const PAUSE = 1500; // ms without typing, after which a comment is saved
let own = [], timer; // the actions of this page since it was shown

export function enter(form, {button = null, isDraft = false} = {}) {
  const fields = {}, earlier = outbox.entryOf(form.id), action = outbox.fresh();
  for (const [name, value] of new FormData(form, button)) (fields[name] ??= []).push(value);
  // A change that waited through a reload has seen no more than it had before.
  const seen = earlier?.seen ?? Number(document.querySelector("main").dataset.seen);
  const known = [...new Set([...own, ...earlier?.known ?? [], earlier?.action])].filter(Boolean);
  const page = location.pathname + location.search, staysOpen = "autosave" in form.dataset;
  if (!isDraft) own.push(action);
  outbox.put({form: form.id, url: form.dataset.save, page, fields, action, seen, known, isDraft, staysOpen});
  clearTimeout(timer);
  if (!isDraft) outbox.flush();
}

outbox.events.addEventListener("saved", ({detail}) => own.push(detail.action, ...detail.known));

// Call when a page has been shown: what still waits goes back into its form.
export function refill() {
  own = [];
  for (const {form, fields} of outbox.entries()) {
    for (const field of document.getElementById(form)?.elements ?? []) {
      const values = fields[field.name] ?? [];
      if (field.type === "checkbox") field.checked = values.includes(field.value);
      else if (["text", "textarea"].includes(field.type)) field.value = values[0] ?? "";
    }
  }
}

document.addEventListener("input", ({target}) => {
  const form = target.form;
  if (!form || !("autosave" in form.dataset)) return;
  if (target.name === "item") form.querySelector("[name=item][value='']").checked = false;
  enter(form, {isDraft: target.type !== "checkbox"});
  // Points wait until they are whole: "15" begins as "1".
  if (target.type === "textarea") timer = setTimeout(outbox.flush, PAUSE);
});

document.addEventListener("change", ({target}) => "autosave" in (target.form?.dataset ?? {}) && outbox.flush());

document.addEventListener("click", ({target}) => {
  const button = target.closest("[data-tick]");
  if (!button) return;
  const all = button.dataset.tick === "all";
  for (const box of button.form.querySelectorAll("[name=item]")) {
    box.checked = all ? "earns" in box.dataset : box.value === "";
  }
  button.form.elements.points.value = "";
  enter(button.form);
});

document.addEventListener("submit", event => {
  if (!event.target.dataset.save) return;
  event.preventDefault();
  enter(event.target, {button: event.submitter});
});

// A form with a Save button is not saved until that is pressed, so leaving it filled in needs a question.
export const hasUnsentText = () => [...document.querySelectorAll("main form[data-save]:not([data-autosave])")]
  .some(form => !outbox.entryOf(form.id) && [...form.elements].some(field =>
    ["text", "textarea"].includes(field.type) && field.value !== field.defaultValue));
