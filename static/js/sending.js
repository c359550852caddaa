// Each change that a person makes is sent once, in its turn, with the values that it was made with.
// data-retries: keep trying while the server is away. data-last: the reply leads to another page.
// data-holds-keys: the next key needs the page as this change leaves it.
import { takeKeptText } from "./kept.js";
import { holdKeys } from "./keys.js";
import { hasSeenMasking } from "./masking.js";
import { checkConnection, clearReadNotices, notify } from "./notices.js";
import { allDone, inOrder, unfinishedTasks, untilAnswered } from "./ordering.js";
import { refresh } from "./refresh.js";

// A page that is still here after this long was stopped from leaving.
const LONGEST_LEAVING = 30_000;
const NOT_SENT = { status: 410, getResponseHeader: () => null };

const submitted = new Set();
// Whatever would leave the page is called off if a change ahead of it fails.
let failures = 0;

// Gives the finished request that `issue` has htmx make. An element that is gone makes none.
async function replyTo(issue) {
  let xhr;
  const note = ({ detail }) => (xhr = detail.xhr);
  document.addEventListener("htmx:beforeSend", note);
  issue();
  document.removeEventListener("htmx:beforeSend", note);
  if (xhr) await new Promise((resolve) => xhr.addEventListener("loadend", resolve));
  return xhr ?? NOT_SENT;
}

const isAccepted = (xhr) => xhr.status >= 200 && xhr.status < 300 && !xhr.getResponseHeader("Refused");

function send({ elt, etc, issueRequest }) {
  etc.values = htmx.values(elt);
  const seesMasking = hasSeenMasking(etc.values);
  const settleText = takeKeptText(etc.values);
  const issue = () => replyTo(() => issueRequest(true));
  const failuresBefore = failures;
  return inOrder(async () => {
    let xhr = NOT_SENT;
    if ((await seesMasking) && !(elt.matches("[data-last]") && failures > failuresBefore)) {
      xhr = await (elt.matches("[data-retries]") ? untilAnswered(issue) : issue());
    }
    settleText(isAccepted(xhr));
    if (xhr.getResponseHeader("HX-Trigger")?.includes("refresh")) elt.closest("dialog")?.close();
    if (!isAccepted(xhr)) failures += 1;
    // The page may show what was not saved.
    if (!isAccepted(xhr) && !xhr.getResponseHeader("HX-Redirect")) refresh();
    return xhr;
  });
}

// Or a second change to one line would name the old text, and be refused.
const redrawn = async (sent) => isAccepted(await sent) && allDone();

document.addEventListener("htmx:confirm", async (event) => {
  const { elt, verb, target, triggeringEvent, question } = event.detail;
  // Polls are nobody's change, and an element with hx-sync orders its own requests.
  if (!triggeringEvent || elt.closest("[hx-sync]")) return;
  const dialog = elt.closest("dialog");
  const opensDialog = !dialog && target.matches("dialog") && verb === "get";
  if (verb === "get" && !opensDialog) return;
  event.preventDefault();
  const isOnce = triggeringEvent.type === "submit" && !elt.matches("[data-repeats]");
  if (submitted.has(elt) || (question && !confirm(question))) return;
  if (isOnce || elt.matches("[data-last]")) submitted.add(elt);
  clearReadNotices();
  const sent = send(event.detail);
  // Keys that are pressed meanwhile were meant for what comes next.
  if (opensDialog) holdKeys(sent.then(isAccepted));
  else if (elt.closest("dialog, [data-holds-keys]")) holdKeys(redrawn(sent).then(() => !dialog?.open));
  else if (elt.matches("[data-last]")) holdKeys(sent.then(() => false));
  if (!(await sent).getResponseHeader("HX-Redirect")) submitted.delete(elt);
});

// The browser checked the form when it was submitted, and its text has been taken since.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.triggeringEvent?.type === "submit") detail.errors.length = 0;
});

function report({ detail: { xhr, requestConfig } }) {
  const { elt, verb } = requestConfig;
  if (xhr.getResponseHeader("HX-Redirect")) leave();
  const isTriedAgain = elt.matches("[hx-trigger*=every], [data-retries]");
  if (checkConnection(xhr.status) ? xhr.status < 400 : isTriedAgain) return;
  const outcome = verb === "get" ? "could not be loaded" : "was not saved";
  const reason = xhr.getResponseHeader("Reason");
  if (reason) notify(`That ${outcome}. ${reason}`);
  else notify(`That ${outcome} (${xhr.statusText || "no answer from the server"}).`);
}

document.addEventListener("htmx:afterOnLoad", report);
document.addEventListener("htmx:sendError", report);

function leave() {
  holdKeys(new Promise((resolve) => setTimeout(resolve, LONGEST_LEAVING)).then(() => submitted.clear()));
}

// Whatever leads to another page waits for this one's changes.
async function afterChanges(event, proceed) {
  event.preventDefault();
  const failuresBefore = failures;
  await allDone();
  if (failures === failuresBefore) proceed();
  else holdKeys(false);
}

// On the window, so that every other listener has had its say.
addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.method === "dialog" || submitter?.closest("[data-downloads]")) return;
  if (submitted.has(form)) return event.preventDefault();
  leave();
  if (unfinishedTasks()) afterChanges(event, () => form.requestSubmit(submitter));
  else if (form.method === "post") submitted.add(form);
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target], [href^='#'])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (link.matches("[data-key], .row-link")) leave();
  if (unfinishedTasks()) afterChanges(event, () => location.assign(link.href));
});
// The request under way outlives the page; those behind it would not.
addEventListener("beforeunload", (event) => unfinishedTasks() > 1 && event.preventDefault());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// The second click of a double click would press whatever has taken the button's place.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
