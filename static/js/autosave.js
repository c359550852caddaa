// Saves a part of the draft as it is edited, and lets nobody leave an unsaved edit unawares.

import { checkConnection } from "./notices.js";
import { RETRY_PAUSE } from "./ordering.js";

const PAUSE = 500;
const form = document.getElementById("part");
let timer;
let edits = 0;
let sent = 0;
let saved = 0;
let isInFlight = false;
let afterSaving = null;

function say(text) {
  const state = document.querySelector("#save-state > .muted");
  if (state) state.textContent = text;
}

function save() {
  clearTimeout(timer);
  htmx.trigger(form, "save");
}

form.addEventListener("input", ({ target }) => {
  if (target !== form && target.form !== form) return;
  edits += 1;
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE);
  say("Saving…");
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  save();
});

const isSave = ({ detail }) => detail.target?.id === "save-state";

form.addEventListener("htmx:beforeRequest", (event) => {
  if (isSave(event)) [sent, isInFlight] = [edits, true];
});

// On the document, since the button that overwrites another's edit is gone by now.
document.addEventListener("htmx:afterRequest", (event) => {
  if (!isSave(event)) return;
  isInFlight = false;
  const { xhr } = event.detail;
  if (!checkConnection(xhr.status) || xhr.status >= 500) {
    say("Not saved yet. Trying again…");
    clearTimeout(timer);
    timer = setTimeout(save, RETRY_PAUSE);
  } else if (xhr.status >= 400) say("Not saved.");
  const isSaved = xhr.getResponseHeader("HX-Trigger")?.includes('"saved"');
  if (isSaved) saved = sent;
  if (sent < edits) return;
  const next = afterSaving;
  afterSaving = null;
  next?.();
});

// Whatever leads away waits for the save. If that fails, the browser asks before leaving.
function waitForSave(event, repeat) {
  if (!isInFlight && sent === edits) return;
  event.preventDefault();
  event.stopPropagation();
  afterSaving = () => setTimeout(repeat);
  if (sent < edits) save();
}

document.addEventListener(
  "click",
  (event) => {
    const link = event.target.closest("a[href]:not([target]), button[hx-get]");
    if (link?.matches("[data-leaves]")) saved = edits;
    else if (link?.href) waitForSave(event, () => location.assign(link.href));
    else if (link) waitForSave(event, () => link.click());
  },
  true,
);

document.addEventListener("submit", (event) => {
  if (event.target !== form) waitForSave(event, () => event.target.requestSubmit(event.submitter));
});

addEventListener("beforeunload", (event) => saved < edits && event.preventDefault());
