// The review page: joins the player, the transcript and the form.

import { bind } from "./keys.js";
import { Player, clock } from "./player.js";
import { Transcript } from "./transcript.js";

const form = document.getElementById("form");
const comment = () => document.getElementById("comment");
let player;

const transcript = new Transcript(document.getElementById("transcript"), (line, plays) => {
  if (Number.isNaN(line.start)) return;
  if (!player) showTime(line.start);
  else if (plays) player.playFrom(line.start);
  else player.seek(line.start);
});

function loadRecording() {
  const root = document.getElementById("player");
  if (root && root === player?.root) player.load(transcript.timed);
  else player = root && new Player(root, transcript.timed, showTime);
}

function showTime(time) {
  transcript.follow(time);
  // A comment points at the moment when its writing began.
  const { moment, text } = comment()?.elements ?? {};
  if (moment && !(text.value && moment.dataset.isSet)) {
    moment.value = time.toFixed(1);
    moment.dataset.isSet = true;
    document.getElementById("moment").textContent = clock(time);
  }
}

let current;
let nextCue = 0;

const criteria = () => [...form.querySelectorAll(".criterion")].filter((each) => !each.hidden);
const isUnanswered = (criterion) => criterion.matches(":has(.choices):not(:has(:checked))");

// As `hidden_criteria` does on the server, whose reply would come too late for the next key.
function showWhatIsAsked() {
  for (const criterion of form.querySelectorAll("[data-asked-after]")) {
    const earlier = document.getElementById(`criterion-${criterion.dataset.askedAfter}`);
    const answer = earlier.querySelector(".choices :checked")?.value;
    criterion.hidden = earlier.hidden || !criterion.dataset.askedIf.split(" ").includes(answer);
  }
}

function turnTo(criterion, scrolls = true) {
  if (!criterion) return;
  if (criterion !== current) nextCue = 0;
  current?.classList.remove("current");
  current = criterion;
  current.classList.add("current");
  if (scrolls) current.scrollIntoView({ block: "nearest" });
  if (transcript.tools) transcript.tools.elements.key.value = current.dataset.criterion;
  transcript.highlight([...current.querySelectorAll(".cue[data-line]")]);
}

function step(by) {
  turnTo(criteria()[criteria().indexOf(current) + by]);
}

function playCue({ dataset }) {
  const line = dataset.line && transcript.line(dataset.line);
  if (line) {
    transcript.select(line);
    transcript.reveal(line);
  }
  const time = line ? line.start : Number(dataset.at);
  if (Number.isNaN(time)) return;
  if (player) player.playFrom(time);
  else showTime(time);
}

document.addEventListener("click", ({ target }) => {
  const cue = target.closest(":is(.summary, .moods) [data-line]");
  if (cue) playCue(cue);
});
form.addEventListener("click", ({ target }) => {
  turnTo(target.closest(".criterion"), false);
  if (target.closest(".cue")) playCue(target.closest(".cue"));
  // On click rather than change, since confirming the machine's answer is worth knowing too.
  if (!target.matches(".choices [type=radio]")) return;
  showWhatIsAsked();
  htmx.trigger(target.form, "answered");
});
form.addEventListener("focusin", ({ target }) => {
  if (target.matches(":focus-visible")) turnTo(target.closest(".criterion"), false);
});
document.addEventListener("htmx:afterSettle", () => turnTo(current, false));
document.addEventListener("refreshed", () => {
  transcript.read();
  loadRecording();
  if (current.isConnected && !current.hidden) turnTo(current, false);
  else turnTo(criteria().find(isUnanswered) ?? criteria()[0]);
});

bind("j", () => step(1));
bind("k", () => step(-1));
bind("e", () => {
  const cues = current.querySelectorAll(".cue");
  if (cues.length) playCue(cues[nextCue++ % cues.length]);
});
loadRecording();
turnTo(criteria()[0], false);

// A link can name a criterion or a line, as those from disputes and from search do.
const linked = location.hash && document.getElementById(location.hash.slice(1));
if (linked?.matches?.(".criterion:not([hidden])")) turnTo(linked);
else if (linked?.dataset?.id) playCue({ dataset: { line: linked.dataset.id } });

for (let number = 1; number <= 9; number++) {
  bind(String(number), ({ repeat }) => {
    const choice = current.querySelectorAll(".choices [type=radio]")[number - 1];
    if (!choice || repeat) return;
    choice.click();
    step(1);
  });
}
bind("u", () => {
  const following = criteria().slice(criteria().indexOf(current) + 1);
  turnTo([...following, ...criteria()].find(isUnanswered));
});
bind("Control+Enter", () => document.getElementById("submit")?.click());

// The server submits nothing but what the reviewer saw.
form.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.id !== "submit") return;
  const chosen = [...form.querySelectorAll(".choices :checked")];
  const shown = chosen.map((radio) => [radio.form.elements.key.value, radio.value]);
  detail.parameters.shown = JSON.stringify(Object.fromEntries(shown));
});

form.addEventListener("keydown", (event) => {
  if (event.target !== comment()?.elements.text || event.isComposing) return;
  if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  comment().requestSubmit();
  event.target.blur();
});
