// The workbench. The next sentences are already in the page, and answers are sent behind them.

import { isPlaying, play, stop } from "./clips.js";
import { bind } from "./keys.js";
import { notify } from "./notices.js";
import { inOrder, unfinishedTasks, untilAnswered } from "./ordering.js";
import { latestChoice, pressInPalette } from "./palette.js";

const UNDO_DEPTH = 50;
const element = (id) => document.getElementById(id);
const { deal, token } = element("workbench").dataset;
const cards = element("cards");
const answered = [];
let shown, filling, nextLook;

const current = () => cards.firstElementChild;

function show() {
  const card = current();
  for (const each of cards.children) each.hidden = each !== card;
  const choice = card && latestChoice(card);
  const meaning = choice?.querySelector(".meaning").cloneNode(true).childNodes ?? [];
  element("meaning").replaceChildren(...meaning);
  element("save").disabled = !choice;
  element("none").disabled = element("skip").disabled = !card;
  element("play").disabled = !card?.dataset.clip;
  element("undo").disabled = !answered.length;
  const isEmpty = !card && !unfinishedTasks();
  element("filling").hidden = !isEmpty || filling === null;
  element("finished").hidden = !isEmpty || filling !== null;
  clearTimeout(nextLook);
  if (isEmpty) nextLook = setTimeout(() => send(deal), filling === null ? 20_000 : 1500);
  if (card === shown) return;
  shown = card;
  scrollTo(0, 0);
  stop();
  if (card?.dataset.clip && element("autoplay").checked) play(card.dataset.clip);
}

async function send(address, body = new URLSearchParams(), whenUnsaved = () => {}) {
  await inOrder(async () => {
    for (const card of cards.children) body.append("have", card.dataset.offer);
    const options = { method: "POST", redirect: "manual", keepalive: true, headers: { "X-CSRFToken": token } };
    const reply = await untilAnswered(() => fetch(address, { ...options, body }));
    // Signed out, or refused: the page that loads says which.
    if (reply.type === "opaqueredirect") location.reload();
    else if (reply.ok) take(await reply.json());
    else if (reply.status === 404) {
      notify("That sentence is no longer yours, so nothing was saved.");
      send(deal);
    } else {
      notify(`That was not saved (${reply.statusText}). Try again.`);
      whenUnsaved();
    }
  });
  show();
}

function take(reply) {
  const dealt = Object.assign(document.createElement("template"), { innerHTML: reply.cards });
  // With more requests on their way, the hand is behind the page, and has what was answered since.
  const ids = new Set([...cards.children, ...answered].map((card) => card.dataset.offer));
  cards.append(...[...dealt.content.children].filter((card) => !ids.has(card.dataset.offer)));
  for (const card of unfinishedTasks() === 1 ? [...cards.children] : []) {
    if (!reply.hand.includes(card.dataset.offer)) card.remove();
  }
  filling = reply.filling;
  element("filling").querySelector("progress").value = filling ?? 0;
  element("today").textContent = reply.today.toLocaleString();
}

function finish(action) {
  const card = current();
  const body = new URLSearchParams(new FormData(card));
  card.dataset.verdict = action === "skip" ? "skip" : "label";
  card.remove();
  answered.push(card);
  if (answered.length > UNDO_DEPTH) answered.shift();
  send(card.dataset[action], body, () => {
    if (answered.includes(card)) cards.prepend(...answered.splice(answered.indexOf(card), 1));
  });
}

const actions = {
  save: () => finish("answer"),
  skip: () => finish("skip"),
  none() {
    current().reset();
    finish("answer");
  },
  undo() {
    const card = answered.pop();
    cards.prepend(card);
    notify(`Took back your ${card.dataset.verdict} of this sentence.`, "info");
    send(card.dataset.undo, undefined, () => {
      // Its answer still stands.
      card.remove();
      answered.push(card);
    });
  },
  play: () => (isPlaying() ? stop() : play(current().dataset.clip)),
};
const keys = { save: "Enter", skip: "ArrowRight", none: "0", undo: "ArrowLeft", play: " " };

for (const [name, action] of Object.entries(actions)) {
  element(name).addEventListener("click", ({ detail: isByPointer }) => {
    // Or the next Enter would press this button again.
    if (isByPointer) element(name).blur();
    action();
    show();
  });
  // A key that is held down must not run through sentences unread.
  bind(keys[name], ({ repeat }) => repeat || element(name).click());
}
// Space ticks a box that was reached by Tab.
cards.addEventListener("keydown", (event) => {
  if (event.key === " " && event.target.matches(":focus-visible")) event.stopPropagation();
});
document.addEventListener("keydown", (event) => {
  if (current() && !document.querySelector("dialog[open]")) pressInPalette(current(), event);
});
element("workbench").addEventListener("click", ({ target, detail: isByPointer }) => {
  if (isByPointer && target.closest("label")) setTimeout(() => document.activeElement.blur());
});
cards.addEventListener("change", show);
cards.addEventListener("submit", (event) => event.preventDefault());

element("autoplay").checked = localStorage.autoplay === "true";
element("autoplay").addEventListener("change", ({ target }) => (localStorage.autoplay = target.checked));
send(deal);
